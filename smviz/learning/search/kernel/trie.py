"""The words of one label as a prefix tree, updated incrementally as a transition table changes.

Each node is one letter of a prefix, and stores the automaton state in which that letter is read.
`set_edge` marks the nodes on a changed edge as stale. `update_stale_nodes` then recomputes the
states below them, skipping every subtree whose root keeps its state. So the cost of a move depends
on the nodes that it affects, not on the size of the sample.

Invariants:

- Nodes are in preorder, so a subtree is a contiguous range and a parent precedes its children.
- `counts[state, letter]` is the total weight of the nodes with that state and letter.
- `nodes_by_state` reflects the last commit, and `journal` lists every node changed since then.
  `commit_changes` or `roll_back_changes` must follow each `update_stale_nodes`.
"""

from typing import NamedTuple

from smviz.learning.jit.intrinsics import find_lowest_bit
from smviz.learning.search.kernel.chain import Array, Record

PARENT, END, LETTER, WEIGHT, STATE = range(5)
"""The columns of `Trie.nodes`. A subtree ends before `END`, and `LETTER` is read in `STATE`."""


class Trie(NamedTuple):
    """A prefix tree, and its mapping onto the states of `table`. Bit sets are in 64-bit chunks."""

    nodes: Array
    """By [node, column], in preorder. Each word ends in a leaf with an extra letter, the stop."""
    table: Array
    counts: Array
    """By [state, letter or stop]."""
    surprisal: Array
    """By [state, letter or stop]: an estimated cost in nats, used to prune and guide proposals."""
    nodes_by_state: Array
    """By state: a bit set of its nodes."""
    nodes_by_letter: Array
    """By letter or stop: a bit set of its nodes."""
    stale: Array
    """A bit set of the nodes on a changed edge."""
    journal: Array
    """Element [0, 0] is the number of entries. Each later row is a node and its previous state."""


def set_edge(chain: Record, trie: Trie, state: int, letter: int, target: int) -> None:
    """Set the edge for `letter` from `state` to `target`, and mark its nodes as stale."""
    trie.table[state, letter] = target
    if trie.counts[state, letter]:
        for chunk in range(len(trie.stale)):
            trie.stale[chunk] |= (
                trie.nodes_by_state[state, chunk] & trie.nodes_by_letter[letter, chunk]
            )
        chain.work += 10 + len(trie.stale) // 4


def _move_node(trie: Trie, node: int, state: int) -> None:
    """Assign `node` to `state`, and move its weight in `trie.counts` accordingly."""
    letter, weight = trie.nodes[node, LETTER], trie.nodes[node, WEIGHT]
    trie.counts[trie.nodes[node, STATE], letter] -= weight
    trie.counts[state, letter] += weight
    trie.nodes[node, STATE] = state


def _update_subtree(trie: Trie, root: int) -> float:
    """Recompute and journal the states below the node `root`; return the change in surprisal."""
    nodes = trie.nodes
    node = root + 1
    journal_length = trie.journal[0, 0]
    surprisal = 0.0
    while node < nodes[root, END]:
        parent, old_state = nodes[node, PARENT], nodes[node, STATE]
        new_state = trie.table[nodes[parent, STATE], nodes[parent, LETTER]]
        if new_state == old_state:
            node = nodes[node, END]
            continue
        journal_length += 1
        trie.journal[journal_length, 0] = node
        trie.journal[journal_length, 1] = old_state
        letter = nodes[node, LETTER]
        surprisal += nodes[node, WEIGHT] * (
            trie.surprisal[new_state, letter] - trie.surprisal[old_state, letter]
        )
        _move_node(trie, node, new_state)
        node += 1
    trie.journal[0, 0] = journal_length
    return surprisal


def update_stale_nodes(chain: Record, trie: Trie, max_increase: float) -> bool:
    """Update the subtrees of all stale nodes of `trie`, and return whether that was completed.

    Stop and return False once the surprisal has risen by more than `max_increase`. The caller must
    then roll back.
    """
    surprisal, root_count = 0.0, 0
    for chunk in range(len(trie.stale)):
        bits = trie.stale[chunk]
        trie.stale[chunk] = 0
        while bits and surprisal <= max_increase:
            surprisal += _update_subtree(trie, 64 * chunk + find_lowest_bit(bits))
            bits &= bits - 1
            root_count += 1
    chain.work += len(trie.stale) + 12 * root_count + 5 * trie.journal[0, 0]
    return surprisal <= max_increase


def commit_changes(chain: Record, trie: Trie) -> None:
    """Apply the journal of `trie` to `nodes_by_state`, and clear it."""
    for row in range(1, trie.journal[0, 0] + 1):
        node = trie.journal[row, 0]
        chunk, bit = node >> 6, 1 << (node & 63)
        trie.nodes_by_state[trie.journal[row, 1], chunk] ^= bit
        trie.nodes_by_state[trie.nodes[node, STATE], chunk] ^= bit
    chain.work += trie.journal[0, 0]
    trie.journal[0, 0] = 0


def roll_back_changes(trie: Trie) -> None:
    """Restore the nodes and the counts of `trie` from its journal. The caller restores `table`."""
    for row in range(1, trie.journal[0, 0] + 1):
        _move_node(trie, trie.journal[row, 0], trie.journal[row, 1])
    trie.journal[0, 0] = 0
