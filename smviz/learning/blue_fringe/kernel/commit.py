"""Applies a step permanently: a merge or a promotion.

A trial changes only union-find parents, flags and edge links, so that it is cheap to undo.
Committing it updates the rest: frequencies, stop counts, names, edge flows, the fringe, and the
history from which proofs are reconstructed.

Invariants after each step:

- An absorbed state has the flags `ABSORBED`, and its row of `history` records its union.
- Each edge of a red state is both in its row of `arcs.rows` and in its linked list.
- The fringe holds exactly the non-red targets of the red states' edges.
- The fold journal is empty.
- `STEP_COUNT` is stored last and atomically, so a thread that loads it can read that many log rows.
"""

from math import frexp

from smviz.learning.blue_fringe.kernel.fold import find_representative, fold_pair, undo_trial
from smviz.learning.blue_fringe.kernel.fringe import ABSENT, add_to_fringe, set_leaf
from smviz.learning.blue_fringe.kernel.memory import (
    ABSORBED,
    BLUE,
    DROPPED_EDGE,
    EVIDENCE_SHIFT,
    FILL_COUNT,
    HAS_LABEL_COUNTS,
    KEPT_EDGE,
    KIND_MASK,
    LABEL_COUNT,
    LABEL_MASK,
    LEVEL_SHIFT,
    MAX_EXPONENT,
    MERGE_COUNT,
    MERGED_INTO,
    MIN_EXPONENT,
    QUEUE_LENGTH,
    RED,
    RED_COUNT,
    SINK_STEP,
    STEP_COUNT,
    UNION_COUNT,
    UNION_INDEX,
    WRITE_COUNT,
    KernelState,
)
from smviz.learning.jit.intrinsics import atomic_store, prefetch_item

PREFETCH_DISTANCE = 12  # in unions


def apply_step(kernel_state: KernelState, blue: int, red: int, is_folded: bool) -> bool:
    """Merge `blue` into `red`, or promote `blue` if `red` is -1, and log the step.

    If `is_folded` is true, the merge is the pending trial. Return False, with the graph unchanged,
    if the fold has a conflict or is halted.
    """
    log = kernel_state.log
    counters = kernel_state.counters
    step = kernel_state.counters[STEP_COUNT]
    log.blue[step] = kernel_state.states.name[blue]
    if red < 0:
        log.red[step] = -1
        log.evidence[step] = 0
        if log.flags[step] & SINK_STEP:
            kernel_state.hooks.is_sink[blue] = 1
        promote_state(kernel_state, blue)
    else:
        if not is_folded and fold_pair(
            kernel_state, red, blue, -1, kernel_state.settings.alergia_depth == 0
        ):
            undo_trial(kernel_state)
            return False
        log.red[step] = kernel_state.states.name[red]
        log.evidence[step] = commit_trial(kernel_state)
    log.merges[step], log.reds[step] = counters[MERGE_COUNT], counters[RED_COUNT]
    atomic_store(counters, STEP_COUNT, step + 1)
    return True


def promote_state(kernel_state: KernelState, state: int) -> None:
    """Make `state` red with the next rank, fill its row, and add its successors to the fringe."""
    states = kernel_state.states
    arcs = kernel_state.arcs
    rank = kernel_state.counters[RED_COUNT]
    set_leaf(kernel_state, state, ABSENT)
    states.flags[state] |= RED
    states.rank[state], states.reds[rank] = rank, state
    kernel_state.counters[RED_COUNT] = rank + 1
    edge = arcs.link[arcs.head_offset + state]
    while edge:
        arcs.rows[rank * arcs.action_count + arcs.action[edge]] = edge
        add_to_fringe(kernel_state, find_representative(states, arcs.target[edge]))
        edge = arcs.link[edge]


def compute_flags(kernel_state: KernelState, flags: int, frequency: float) -> int:
    """Return `flags` with the evidence bits, and the level of `frequency`, recomputed."""
    flags &= KIND_MASK | RED | BLUE
    flags |= kernel_state.settings.evidence[flags & KIND_MASK] << EVIDENCE_SHIFT
    exponent = frexp(max(frequency, 2.0 ** (MIN_EXPONENT - 1)))[1]
    level = min(exponent, MAX_EXPONENT) - MIN_EXPONENT
    return int(flags | level << LEVEL_SHIFT)


def commit_trial(kernel_state: KernelState) -> int:
    """Make the pending trial permanent, and return how many of its unions joined equal labels."""
    states = kernel_state.states
    arcs = kernel_state.arcs
    record = kernel_state.fold
    counters = kernel_state.counters
    union_count = counters[UNION_COUNT]
    evidence = 0
    for i in range(union_count):
        if i + PREFETCH_DISTANCE < union_count:
            prefetch_counts(kernel_state, record.kept[i + PREFETCH_DISTANCE])
            prefetch_counts(kernel_state, record.absorbed[i + PREFETCH_DISTANCE])
        evidence += record.old_flags[i] & states.flags[record.absorbed[i]] & LABEL_MASK != 0
        merge_counts(kernel_state, i)
    for pair in range(1, counters[QUEUE_LENGTH]):
        arcs.flow[record.kept_edge[pair]] += arcs.flow[record.dropped_edge[pair]]
    if counters[HAS_LABEL_COUNTS]:
        merge_label_counts(kernel_state)
    for i in range(union_count - 1, -1, -1):
        if i >= PREFETCH_DISTANCE:
            prefetch_counts(kernel_state, record.kept[i - PREFETCH_DISTANCE])
            prefetch_item(states.flags, record.absorbed[i - PREFETCH_DISTANCE])
        kept = states.parent[record.absorbed[i]] = find_representative(states, record.kept[i])
        states.flags[record.absorbed[i]] = ABSORBED
        flags = states.flags[kept] = compute_flags(
            kernel_state, states.flags[kept], states.frequency[kept]
        )
        if flags & BLUE:
            add_to_fringe(kernel_state, kept)
    for i in range(counters[FILL_COUNT]):
        edge = arcs.rows[record.filled[i]]
        head = arcs.head_offset + states.reds[record.filled[i] // arcs.action_count]
        arcs.link[edge] = arcs.link[head]
        arcs.link[head] = edge
        add_to_fringe(kernel_state, find_representative(states, arcs.target[edge]))
    for i in range(counters[WRITE_COUNT]):
        record.mark[record.written[i]] = 0
    counters[MERGE_COUNT] += union_count
    counters[WRITE_COUNT] = counters[FILL_COUNT] = 0
    return evidence


def merge_label_counts(kernel_state: KernelState) -> None:
    """Merge the counts by label of the states and edges that the pending trial unites."""
    record, hooks = kernel_state.fold, kernel_state.hooks
    for label in range(LABEL_COUNT):
        for i in range(kernel_state.counters[UNION_COUNT]):
            kept = record.kept[i] * LABEL_COUNT + label
            absorbed = record.absorbed[i] * LABEL_COUNT + label
            hooks.label_frequency[kept] += hooks.label_frequency[absorbed]
            hooks.label_stops[kept] += hooks.label_stops[absorbed]
        for pair in range(1, kernel_state.counters[QUEUE_LENGTH]):
            dropped_flow = hooks.label_flow[record.dropped_edge[pair] * LABEL_COUNT + label]
            hooks.label_flow[record.kept_edge[pair] * LABEL_COUNT + label] += dropped_flow


def prefetch_counts(kernel_state: KernelState, state: int) -> None:
    """Prefetch the flags and the frequency of `state`."""
    prefetch_item(kernel_state.states.flags, state)
    prefetch_item(kernel_state.states.frequency, state)


def merge_counts(kernel_state: KernelState, union_index: int) -> None:
    """Merge the counts and names of the pending union `union_index`, and add it to `history`."""
    states = kernel_state.states
    record = kernel_state.fold
    history = kernel_state.history
    kept = record.kept[union_index]
    absorbed = record.absorbed[union_index]
    pair = record.union_pair[union_index]
    for state in (kept, absorbed):
        if states.flags[state] & (RED | BLUE) == BLUE:
            set_leaf(kernel_state, state, ABSENT)
    states.frequency[kept] += states.frequency[absorbed]
    states.stops[kept] += states.stops[absorbed]
    states.name[kept] = min(states.name[kept], states.name[absorbed])
    history[absorbed, MERGED_INTO], history[absorbed, UNION_INDEX] = (
        kept,
        kernel_state.counters[MERGE_COUNT] + union_index,
    )
    history[absorbed, KEPT_EDGE] = record.kept_edge[pair]
    history[absorbed, DROPPED_EDGE] = record.dropped_edge[pair]
