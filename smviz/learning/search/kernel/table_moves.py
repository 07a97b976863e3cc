"""Random mutations of a transition table: the proposals of the table annealer.

A move has a kind (redirect, merge, split, ...) and a scope, which selects the affected edges.
Both are drawn from `move_pool`. A guided move takes its new target from `similarity` instead of at
random. Throughout, `counts` holds how often the accepted words use each [state, letter].

Invariants:

- State 0 is the initial state, and the last row, the dead state, is never allocated.
- A move leaves `previous_table` and `live` unchanged, so that the caller can discard it.
- Every state that a move allocates is listed in `added`. Unreachable states are not freed here.
"""

from typing import NamedTuple

import numpy as np

from smviz.learning.search.kernel.chain import Array, Record, draw_boolean, draw_integer
from smviz.learning.search.kernel.similarity import find_most_similar_state
from smviz.learning.search.kernel.trie import Trie

START, REDIRECT, MERGE, SPLIT, SINK, COPY_LETTER, NEUTRAL, SPLIT_START = range(8)
"""The kinds of move."""
EDGE, CLASS, LETTER, SOURCE = range(4)
"""The scopes of a move. Among the edges to the selected edge's target, they select: that edge,
those from its source with equivalent letters, all with its letter, or all from its source."""

MOVE_DTYPE = np.dtype(
    [
        (name, "i8")
        for name in (
            *("kind", "scope", "state", "letter"),
            "other",  # the new target, or the letter to copy
            "added",  # the number of new states
            "rewired",  # whether an edge of the last new state was redirected too
            "rows",  # the number of table rows ever allocated
            "live",  # the number of reachable states before the move
        )
    ]
)


class TableProposal(NamedTuple):
    """A transition table under mutation, and the description of its latest move."""

    move: Record
    table: Array
    previous_table: Array
    live: Array
    """The first `move.live` entries are the states that were reachable before the move."""
    is_allocated: Array
    """By row: whether it holds a live state, or a state that this move added."""
    added: Array
    """Rows of (new state, copied state). The first `move.added` are in use."""
    move_pool: Array
    """Rows of (kind, scope, is_guided), drawn uniformly. A row is repeated to weight it."""
    guide_nodes: Array
    """Scratch buffer: the trie nodes of the walks that guide a move."""


def get_dead_state(proposal: TableProposal) -> int:
    """Return the walk code's target for rejected words on an edge that no accepted word uses."""
    return len(proposal.table) - 1


def _draw_state(chain: Record, proposal: TableProposal) -> int:
    """Return a random live state of `proposal`."""
    return int(proposal.live[draw_integer(chain, proposal.move.live)])


def _draw_letter(chain: Record, counts: Array, state: int) -> int:
    """Return a random letter, preferring one with a non-zero entry in `counts` for `state`."""
    letter = 0
    for _ in range(4):
        letter = draw_integer(chain, counts.shape[1] - 1)
        if counts[state, letter]:
            break
    return letter


def _are_letters_equivalent(proposal: TableProposal, first: int, second: int) -> bool:
    """Return whether letters `first` and `second` had equal targets in every live state."""
    for index in range(proposal.move.live):
        if (
            proposal.previous_table[proposal.live[index], first]
            != proposal.previous_table[proposal.live[index], second]
        ):
            return False
    return True


def _redirect_edges(
    proposal: TableProposal, scope: int, state: int, letter: int, target: int
) -> None:
    """Redirect the edge for `letter` from `state`, and the others in its `scope`, to `target`."""
    table = proposal.table
    old_target = proposal.table[state, letter]
    if scope == LETTER:
        for source in range(proposal.move.rows):
            if table[source, letter] == old_target and proposal.is_allocated[source]:
                table[source, letter] = target
    elif scope != EDGE:
        for other_letter in range(table.shape[1]):
            if table[state, other_letter] == old_target and (
                scope == SOURCE or _are_letters_equivalent(proposal, letter, other_letter)
            ):
                table[state, other_letter] = target
    table[state, letter] = target


def _fill_unused_edges(table: Array, counts: Array, state: int, source: int) -> None:
    """Overwrite each edge of `state` that no word uses with the corresponding edge of `source`."""
    for letter in range(table.shape[1]):
        if not counts[state, letter]:
            table[state, letter] = table[source, letter]


def _replace_target(proposal: TableProposal, old_target: int, new_target: int) -> None:
    """Redirect every edge into `old_target` to `new_target`."""
    for state in range(proposal.move.rows):
        for letter in range(proposal.table.shape[1]):
            if proposal.table[state, letter] == old_target:
                proposal.table[state, letter] = new_target


def _merge_states(proposal: TableProposal, counts: Array, absorbed: int, kept: int) -> None:
    """Merge `absorbed` into `kept` without folding. An edge of `kept` stays if a word uses it."""
    table = proposal.table
    _fill_unused_edges(table, counts, kept, absorbed)
    if absorbed == 0:  # the initial state must stay in row 0
        for letter in range(table.shape[1]):
            table[0, letter] = table[kept, letter]
        absorbed, kept = kept, absorbed
    _replace_target(proposal, absorbed, kept)


def _copy_state(proposal: TableProposal, original: int) -> int:
    """Allocate a copy of the state `original` and return it, or `original` if the table is full."""
    move = proposal.move
    state = 1
    while state < get_dead_state(proposal) and proposal.is_allocated[state]:
        state += 1
    if state == get_dead_state(proposal):
        return original
    proposal.is_allocated[state], move.rows = True, max(move.rows, state + 1)
    proposal.added[move.added, 0], proposal.added[move.added, 1] = state, original
    move.added += 1
    for letter in range(proposal.table.shape[1]):
        proposal.table[state, letter] = proposal.table[original, letter]
    return state


def _split_state(chain: Record, proposal: TableProposal, counts: Array) -> None:
    """Redirect the edges in the scope of `proposal.move` to a copy of their target.

    At random, also copy a path that leaves the target, and redirect the edge at the path's end.
    """
    move = proposal.move
    state = move.state
    letter = move.letter
    scope = move.scope
    for _ in range(len(proposal.added)):
        original = proposal.table[state, letter]
        copy = _copy_state(proposal, original)
        _redirect_edges(proposal, scope, state, letter, copy)
        for other_letter in range(proposal.table.shape[1] * draw_boolean(chain, 0.5)):
            if proposal.table[copy, other_letter] == original:
                proposal.table[copy, other_letter] = copy
        state = copy
        letter = _draw_letter(chain, counts, original)
        scope = EDGE
        if not draw_boolean(chain, 0.6):
            break
    move.rewired = draw_boolean(chain, 0.3)
    if move.rewired:
        _redirect_edges(proposal, move.scope & CLASS, state, letter, move.other)


def _add_sink(proposal: TableProposal) -> None:
    """Redirect the edges in the scope of `proposal.move` to a new state with only self-loops."""
    move = proposal.move
    sink = _copy_state(proposal, proposal.table[move.state, move.letter])
    for letter in range(proposal.table.shape[1]):
        proposal.table[sink, letter] = sink
    _redirect_edges(proposal, move.scope, move.state, move.letter, sink)


def _change_letter(chain: Record, proposal: TableProposal) -> None:
    """Make the letter of `proposal.move` neutral, or equivalent to a random letter, by its kind."""
    move = proposal.move
    move.other = draw_integer(chain, proposal.table.shape[1])
    for index in range(move.live):
        state = proposal.live[index]
        target = state if move.kind == NEUTRAL else proposal.table[state, move.other]
        proposal.table[state, move.letter] = target


def _select_guided_target(chain: Record, proposal: TableProposal, accepted: Trie) -> None:
    """Point `proposal.move` at an edge that `accepted` uses, and at a state similar to its target.

    The move stays random if 8 attempts find no such edge.
    """
    move = proposal.move
    counts = accepted.counts
    letter_count = proposal.table.shape[1]
    for _ in range(8):
        if counts[move.state, move.letter]:
            live_states = proposal.live[: move.live]
            target = proposal.table[move.state, move.letter]
            move.other = find_most_similar_state(
                chain, accepted, move.state, move.letter, live_states, proposal.guide_nodes
            )
            _fill_unused_edges(proposal.table, counts, move.other, target)
            if move.kind == MERGE:
                move.state = target
            return
        move.state, move.letter = _draw_state(chain, proposal), draw_integer(chain, letter_count)


def propose_move(chain: Record, proposal: TableProposal, accepted: Trie) -> None:
    """Apply one random move to `proposal`, guided by the trie of `accepted` words."""
    move = proposal.move
    pool_index = draw_integer(chain, len(proposal.move_pool))
    counts = accepted.counts
    move.kind, move.scope, move.added = (
        proposal.move_pool[pool_index, 0],
        proposal.move_pool[pool_index, 1],
        0,
    )
    move.state, move.other = _draw_state(chain, proposal), _draw_state(chain, proposal)
    move.letter = _draw_letter(chain, counts, move.state)
    if proposal.move_pool[pool_index, 2]:
        _select_guided_target(chain, proposal, accepted)
    if move.kind == REDIRECT:
        _redirect_edges(proposal, move.scope, move.state, move.letter, move.other)
    elif move.kind == MERGE:
        _merge_states(proposal, counts, move.state, move.other)
    elif move.kind == SPLIT:
        _split_state(chain, proposal, counts)
    elif move.kind == SINK:
        _add_sink(proposal)
    elif move.kind == SPLIT_START:
        _replace_target(proposal, 0, _copy_state(proposal, 0))
    else:
        _change_letter(chain, proposal)
