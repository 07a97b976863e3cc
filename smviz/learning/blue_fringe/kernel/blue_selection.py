"""Finds the blue states that a step may take, given the sinks and the heuristic's priorities.

A sink waits until every blue state is one. To reach the next blue state in the default order, the
current one is deferred: taken off the fringe until `restore_deferred_blues`.

Invariants:

- `IS_SINK` is set exactly if the blue states that the step may take are sinks.
- After an error in a hook, `OUTCOME` is `ABORTED` and the state returned is -1.
"""

from math import inf

from smviz.learning.blue_fringe.kernel.fringe import ABSENT, add_to_fringe, find_next_blue, set_leaf
from smviz.learning.blue_fringe.kernel.memory import (
    ABORTED,
    BEST_BLUE,
    DEFERRED_COUNT,
    HOOK_RESULT,
    IS_SINK,
    NO_SCORE,
    OUTCOME,
    PRIORITY_HOOK,
    SINK_HOOK,
    TIE_RATIO,
    KernelState,
)
from smviz.learning.blue_fringe.kernel.scoring import call_hook, compare_scores, copy_score


def is_sink(kernel_state: KernelState, blue: int) -> bool:
    """Return whether `blue` is less frequent than `sink_count`, or the heuristic marks it."""
    if kernel_state.states.frequency[blue] < kernel_state.settings.sink_count * TIE_RATIO:
        return True
    return kernel_state.counters[SINK_HOOK] != 0 and call_hook(kernel_state, SINK_HOOK, blue) > 0


def defer_blue(kernel_state: KernelState, blue: int) -> None:
    """Take `blue` off the fringe, until `restore_deferred_blues`."""
    kernel_state.deferred_blues[kernel_state.counters[DEFERRED_COUNT]] = blue
    kernel_state.counters[DEFERRED_COUNT] += 1
    set_leaf(kernel_state, blue, ABSENT)


def restore_deferred_blues(kernel_state: KernelState) -> None:
    for i in range(kernel_state.counters[DEFERRED_COUNT]):
        add_to_fringe(kernel_state, kernel_state.deferred_blues[i])
    kernel_state.counters[DEFERRED_COUNT] = 0


def find_eligible_blue(kernel_state: KernelState, is_first: bool) -> int:
    """Return the next blue state that the step may take, in the default order, or -1.

    If `is_first`, the step has had none so far. Then, if all are sinks, set `IS_SINK`.
    """
    counters = kernel_state.counters
    # By frequency alone, all the states after a sink are sinks too.
    are_sinks_last = not (counters[SINK_HOOK] or kernel_state.settings.shortlex)
    while True:
        blue = find_next_blue(kernel_state)
        if counters[IS_SINK]:
            return blue
        if blue >= 0:
            is_skipped = is_sink(kernel_state, blue)
            if counters[OUTCOME] == ABORTED:
                return -1
            if not is_skipped:
                return blue
            if not are_sinks_last:
                defer_blue(kernel_state, blue)
                continue
        if not is_first:
            return -1
        restore_deferred_blues(kernel_state)
        counters[IS_SINK] = True


def find_blue(kernel_state: KernelState, is_first: bool) -> int:
    """Return the next blue state to try, or -1. `is_first` is as for `find_eligible_blue`.

    If the heuristic has priorities that need no trials, this is the first state with the highest.
    """
    has_priorities = (
        kernel_state.counters[PRIORITY_HOOK] and not kernel_state.settings.prioritizes_by_merge
    )
    best_blue, best_priority = -1, NO_SCORE
    while best_priority < inf:
        blue = find_eligible_blue(kernel_state, is_first and best_blue < 0)
        if not has_priorities:
            return blue
        if blue < 0:
            break
        priority = call_hook(kernel_state, PRIORITY_HOOK, blue)
        if kernel_state.counters[OUTCOME] == ABORTED:
            break
        comparison = compare_scores(kernel_state, priority, best_priority, HOOK_RESULT, BEST_BLUE)
        if best_blue < 0 or comparison > 0:
            best_blue, best_priority = blue, priority
            copy_score(kernel_state, HOOK_RESULT, BEST_BLUE)
        defer_blue(kernel_state, blue)
    return -1 if kernel_state.counters[OUTCOME] == ABORTED else best_blue
