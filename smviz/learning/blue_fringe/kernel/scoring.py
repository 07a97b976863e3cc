"""A complete trial: the fold, then the sinks and forbidden pairs, then the heuristic's hooks.

A hook is a C callback whose address is in the counters, so one compiled kernel serves every
heuristic. It writes its result to the row `HOOK_RESULT` of `scores`, and returns the first element,
or NaN to report an error. The trial hook reads the unions from `pairs`, and refuses a merge with
`NO_SCORE`.

Invariants:

- The trial hook sees only non-empty trials that passed every built-in check.
- It receives the unions in breadth-first order.
- No trial is pending while a hook runs, so the hook reads the graph as it was before the trial.
"""

from math import inf, isnan

from smviz.learning.blue_fringe.kernel.fold import (
    find_representative,
    fold_pair,
    score_union,
    undo_trial,
)
from smviz.learning.blue_fringe.kernel.memory import (
    ABORTED,
    COMPATIBLE,
    CONFLICT_FIRST,
    CONFLICT_SECOND,
    FORBIDDEN,
    HOOK_RESULT,
    IS_SINK,
    LOW_SCORE,
    MAX_SCORE_LENGTH,
    NO_SCORE,
    OUTCOME,
    PAIR_ACTION,
    PAIR_DEPTH,
    PAIR_FLAGS,
    PAIR_PARENT,
    PAIR_PREVIOUS,
    PAIR_ROOT,
    PAIR_VIEW,
    RED,
    REFUSED,
    SCORE,
    SINK,
    STEP_COUNT,
    TRIAL_HOOK,
    UNION_COUNT,
    VIEW_ADDRESS,
    WORK,
    KernelState,
)
from smviz.learning.jit.intrinsics import invoke_callback


def run_trial(
    kernel_state: KernelState, red: int, blue: int, is_prioritized: bool
) -> tuple[int, float]:
    """Try to merge `blue` into `red`, and return the outcome and the score's first element.

    `is_prioritized` is passed to `fold_pair`. `undo_trial` must follow, or else `commit_trial` if
    there is no trial hook.
    """
    counters = kernel_state.counters
    while True:
        outcome = fold_pair(
            kernel_state, red, blue, kernel_state.settings.alergia_depth, is_prioritized
        )
        if outcome or not (counters[TRIAL_HOOK] and counters[UNION_COUNT]):
            break
        is_forbidden = joins_forbidden_pair(kernel_state)
        undo_trial(kernel_state)
        if is_forbidden:
            outcome = FORBIDDEN
        if is_forbidden or not is_prioritized or counters[UNION_COUNT] == 1:
            break
        is_prioritized = False  # the hook requires breadth-first order
    score = float(counters[SCORE])
    if outcome == COMPATIBLE and counters[UNION_COUNT]:
        if not counters[TRIAL_HOOK] and joins_forbidden_pair(kernel_state):
            outcome = FORBIDDEN
        elif counters[IS_SINK] and not can_absorb_sink(kernel_state, red):
            outcome = SINK
        elif counters[TRIAL_HOOK]:
            write_pair_rows(kernel_state)
            score = call_hook(kernel_state, TRIAL_HOOK, counters[UNION_COUNT])
            outcome = ABORTED if isnan(score) else REFUSED if score == NO_SCORE else COMPATIBLE
        if outcome == COMPATIBLE and score < kernel_state.hooks.min_score[0]:
            outcome = LOW_SCORE
    counters[OUTCOME] = outcome
    return outcome, score


def bound_score(kernel_state: KernelState, red: int, blue: int) -> float:
    """Return an upper bound on the fold's score. It is finite if the states share no action."""
    arcs, flags = kernel_state.arcs, kernel_state.states.flags
    row = kernel_state.states.rank[red] * arcs.action_count
    edge = arcs.link[arcs.head_offset + blue]
    while edge:
        if arcs.rows[row + arcs.action[edge]]:
            return inf
        edge = arcs.link[edge]
    return float(score_union(flags[red], flags[blue]))


def can_absorb_sink(kernel_state: KernelState, state: int) -> bool:
    """Return whether a sink may merge into `state`: any but a red state that was not a sink."""
    return bool(kernel_state.hooks.is_sink[state] or not kernel_state.states.flags[state] & RED)


def call_hook(kernel_state: KernelState, hook: int, argument: int) -> float:
    """Call the address `counters[hook]` with `argument`. On an error, set `OUTCOME`."""
    counters = kernel_state.counters
    result = invoke_callback(counters[hook], counters[VIEW_ADDRESS], argument)
    counters[WORK] += 4
    if isnan(result):
        counters[OUTCOME] = ABORTED
    return result


def compare_scores(
    kernel_state: KernelState, score: float, other_score: float, row: int, other_row: int
) -> int:
    """Return the sign of the difference of two scores, in lexicographic order.

    `score` and `other_score` are the first elements. The others are in `row` and `other_row` of
    `scores`, and are ignored if `row` is negative.
    """
    if score == other_score and row >= 0:
        for i in range(1, MAX_SCORE_LENGTH):
            score = kernel_state.hooks.scores[row, i]
            other_score = kernel_state.hooks.scores[other_row, i]
            if score != other_score:
                break
    return 1 if score > other_score else -1 if score < other_score else 0


def copy_score(kernel_state: KernelState, row: int, target_row: int) -> None:
    """Copy `row` of `scores` to `target_row`, unless `row` is negative."""
    if row >= 0:
        for i in range(MAX_SCORE_LENGTH):
            kernel_state.hooks.scores[target_row, i] = kernel_state.hooks.scores[row, i]


def get_trial_score_row(kernel_state: KernelState) -> int:
    """Return the row of `scores` with the latest trial's score, or -1 if the fold scored it."""
    return HOOK_RESULT if kernel_state.counters[TRIAL_HOOK] else -1


def joins_forbidden_pair(kernel_state: KernelState) -> bool:
    """Return whether the pending trial unites a pair that is forbidden at the current step.

    If so, store that pair in `CONFLICT_FIRST` and `CONFLICT_SECOND`.
    """
    rows = kernel_state.settings.forbidden
    for i in range(len(rows)):
        first, second = rows[i, 1], rows[i, 2]
        if rows[i, 0] <= kernel_state.counters[STEP_COUNT] + 1 and find_representative(
            kernel_state.states, first
        ) == find_representative(kernel_state.states, second):
            kernel_state.counters[CONFLICT_FIRST] = first
            kernel_state.counters[CONFLICT_SECOND] = second
            return True
    return False


def write_pair_rows(kernel_state: KernelState) -> None:
    """Write the unions of the latest trial, which has been undone, to `pairs`."""
    record, pairs = kernel_state.fold, kernel_state.hooks.pairs
    union_by_pair = record.stack_next  # free once the fold has ended
    for i in range(kernel_state.counters[UNION_COUNT]):
        pair = record.union_pair[i]
        union_by_pair[pair] = i
        write_state_columns(kernel_state, i, 0, record.kept[i])
        write_state_columns(kernel_state, i, 1, record.absorbed[i])
        kernel_state.hooks.latest_union[record.kept[i]] = i
        pairs[i, PAIR_DEPTH] = record.depth[pair]
        pairs[i, PAIR_ACTION] = kernel_state.arcs.action[record.kept_edge[pair]]
        pairs[i, PAIR_PARENT] = union_by_pair[record.forced_by[pair]]
        pairs[i, PAIR_VIEW] = kernel_state.counters[VIEW_ADDRESS]
    pairs[0, PAIR_ACTION] = pairs[0, PAIR_PARENT] = -1
    kernel_state.counters[WORK] += kernel_state.counters[UNION_COUNT]


def write_state_columns(kernel_state: KernelState, union: int, offset: int, state: int) -> None:
    """Write `state` to the row `union` of `pairs`. `offset` is 0 if it is kept, and else 1."""
    pairs = kernel_state.hooks.pairs
    previous = kernel_state.hooks.latest_union[state]
    pairs[union, PAIR_ROOT + offset] = state
    # An entry of `latest_union` that an earlier trial left fails this test, so none is cleared.
    if previous < union and kernel_state.fold.kept[previous] == state:
        pairs[union, PAIR_PREVIOUS + offset] = previous
        pairs[union, PAIR_FLAGS + offset] = (
            pairs[previous, PAIR_FLAGS] | pairs[previous, PAIR_FLAGS + 1]
        )
    else:
        pairs[union, PAIR_PREVIOUS + offset] = -1
        pairs[union, PAIR_FLAGS + offset] = kernel_state.states.flags[state]
