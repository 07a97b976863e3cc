"""Selects a promising new target for an edge, to guide the table annealer's moves.

It samples a few walks that take the edge, and continues each from every candidate state for up to
`COMPARED_DEPTH` letters. The state with the least total surprisal (negative log probability) is
selected. This only biases which moves are proposed: it modifies neither the trie nor any cost.
"""

import math

from smviz.learning.jit.intrinsics import find_lowest_bit
from smviz.learning.search.kernel.chain import Array, Record, draw_integer
from smviz.learning.search.kernel.trie import END, LETTER, Trie

COMPARED_DEPTH = 5
"""The maximum number of letters of a walk that are compared."""
UNSEEN_EDGE_SURPRISAL = 1.5
"""The surprisal charged for each remaining letter after an edge that no word uses."""


def _draw_node(chain: Record, trie: Trie, state: int, letter: int) -> int:
    """Return a random node of `trie` that reads `letter` in `state`. One must exist."""
    chunk_count = len(trie.stale)
    chunk = draw_integer(chain, chunk_count)
    while not trie.nodes_by_state[state, chunk] & trie.nodes_by_letter[letter, chunk]:
        chunk = chunk + 1 if chunk + 1 < chunk_count else 0
        chain.work += 1
    bits = trie.nodes_by_state[state, chunk] & trie.nodes_by_letter[letter, chunk]
    higher_bits = bits & (-1 << draw_integer(chain, 64))
    return 64 * chunk + find_lowest_bit(higher_bits if higher_bits else bits)


def _compute_suffix_surprisal(trie: Trie, node: int, state: int) -> float:
    """Return the surprisal of the first walk below `node`, if it continued from `state`."""
    surprisal, depth = 0.0, 0
    while depth < COMPARED_DEPTH and node + 1 < trie.nodes[node, END]:
        node, depth = node + 1, depth + 1
        letter = trie.nodes[node, LETTER]
        surprisal += trie.surprisal[state, letter]
        if not trie.counts[state, letter]:
            return float(surprisal + UNSEEN_EDGE_SURPRISAL * (COMPARED_DEPTH - depth))
        if letter < trie.table.shape[1]:
            state = trie.table[state, letter]
    return surprisal


def find_most_similar_state(
    chain: Record, trie: Trie, state: int, letter: int, live_states: Array, guide_nodes: Array
) -> int:
    """Return the one of `live_states` that best continues the walks via `letter` from `state`.

    The edge's current target is returned only if there is no other live state. `guide_nodes` is a
    scratch buffer, whose length bounds the number of sampled walks.
    """
    walk_count = 1 + draw_integer(chain, len(guide_nodes))
    for index in range(walk_count):
        guide_nodes[index] = _draw_node(chain, trie, state, letter)
    best_state = int(trie.table[state, letter])
    min_surprisal = math.inf
    for candidate in live_states:
        surprisal, index = 0.0, 0
        while (
            index < walk_count
            and surprisal < min_surprisal
            and candidate != trie.table[state, letter]
        ):
            surprisal += _compute_suffix_surprisal(trie, guide_nodes[index], candidate)
            index += 1
        if index and surprisal < min_surprisal:
            best_state = int(candidate)
            min_surprisal = surprisal
        chain.work += 2 + 12 * index
    return best_state
