"""Removes the candidates that the conflict path of a failed trial refutes too.

The witness of a failed trial is the path of actions from its first pair to the conflict. The same
path usually refutes many of the blue state's other candidates, and following it from one of them
costs far less than a fold. The candidates advance together, one action at a time, so that their
cache misses overlap.

Invariants:

- A trial unites the states that one path reaches from its first pair. So a candidate is removed
  only if its trial would fail, whichever path is used, and whatever other checks the trial has.
- The remaining candidates keep their order.
"""

from smviz.learning.blue_fringe.kernel.fold import detect_conflict, resolve_target
from smviz.learning.blue_fringe.kernel.memory import (
    FILTER_BUDGET,
    LAST_PAIR,
    RED,
    UNION_COUNT,
    WORK,
    KernelState,
)

REFUTED = 0xFFFFFFFF  # replaces a rank in `candidate_ranks`
TRIAL_OVERHEAD = 2  # in unions
MAX_FILTER_BUDGET = 1000


def find_edge(kernel_state: KernelState, state: int, action: int) -> int:
    """Return the edge of the representative `state` with `action`, or 0."""
    arcs = kernel_state.arcs
    if kernel_state.states.flags[state] & RED:
        return int(arcs.rows[kernel_state.states.rank[state] * arcs.action_count + action])
    edge: int = arcs.link[arcs.head_offset + state]
    while edge and arcs.action[edge] < action:
        edge = arcs.link[edge]
    return edge if arcs.action[edge] == action else 0


def filter_candidates(kernel_state: KernelState, blue: int, start: int, end: int) -> int:
    """Filter `candidate_ranks[start:end]` by the latest trial's witness; return the new `end`.

    That trial must be undone. `FILTER_BUDGET` limits the edges followed to about the unions of the
    failed trials, both those that ran and those that the filter saved.
    """
    counters, ranks = kernel_state.counters, kernel_state.red_index.candidate_ranks
    trial_cost = counters[UNION_COUNT] + TRIAL_OVERHEAD
    counters[FILTER_BUDGET] += trial_cost
    if not 0 < end - start <= counters[FILTER_BUDGET]:
        return end
    filter_cost = mark_refuted_candidates(kernel_state, blue, start, end) + (end - start >> 1)
    new_end = start
    for position in range(start, end):
        rank = ranks[new_end] = ranks[position]
        new_end += rank != REFUTED
    budget = counters[FILTER_BUDGET] + (end - new_end) * trial_cost - filter_cost
    counters[FILTER_BUDGET] = min(budget, MAX_FILTER_BUDGET)
    counters[WORK] += filter_cost >> 1
    return new_end


def mark_refuted_candidates(kernel_state: KernelState, blue: int, start: int, end: int) -> int:
    """Set each of `candidate_ranks[start:end]` that the witness refutes to `REFUTED`.

    Return the number of edge lookups.
    """
    record, flags = kernel_state.fold, kernel_state.states.flags
    ranks = kernel_state.red_index.candidate_ranks
    witness, positions, cursors = record.stack_next, record.first, record.second
    pair = kernel_state.counters[LAST_PAIR]
    witness_length = record.depth[pair]
    for depth in range(witness_length - 1, -1, -1):
        witness[depth] = kernel_state.arcs.action[record.kept_edge[pair]]
        pair = record.forced_by[pair]
    cursor_count, lookup_count, blue_cursor = end - start, 0, blue
    for i in range(cursor_count):
        positions[i], cursors[i] = start + i, kernel_state.states.reds[ranks[start + i]]
    for depth in range(witness_length):
        action = witness[depth]
        edge = find_edge(kernel_state, blue_cursor, action)
        if not edge or not cursor_count:
            break
        blue_cursor = resolve_target(kernel_state, edge)
        blue_flags = flags[blue_cursor]
        lookup_count += cursor_count
        # Both loops compact without branches. The first turns the cursors from states into edges.
        edge_count = 0
        for i in range(cursor_count):
            edge = find_edge(kernel_state, cursors[i], action)
            positions[edge_count], cursors[edge_count] = positions[i], edge
            edge_count += edge != 0
        cursor_count = 0
        for i in range(edge_count):
            position, state = positions[i], resolve_target(kernel_state, cursors[i])
            is_distinct = state != blue_cursor
            is_refuted = is_distinct & (detect_conflict(flags[state], blue_flags) != 0)
            ranks[position] |= REFUTED * is_refuted
            positions[cursor_count], cursors[cursor_count] = position, state
            cursor_count += is_distinct != is_refuted
    return lookup_count
