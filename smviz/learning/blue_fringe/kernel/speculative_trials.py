"""Tries upcoming blue states on a second thread, so that the learner can skip failing trials.

A follower, which is a second `KernelState`, replays the log of the leader with a small delay. For
a blue state that the leader has not reached, it counts how many red states, from rank 0 on, fail
with a conflict. It stores that count in the leader's `known_conflicts`.

Invariants:

- A label conflict or a conflict of two red states is permanent, so a stale count is still correct.
  The follower therefore runs no Alergia test and no user heuristic.
- The follower writes nothing else in the leader's arrays.
- The leader never waits for the follower, and takes the same steps with or without it.
"""

from smviz.learning.blue_fringe.kernel.fold import fold_pair, undo_trial
from smviz.learning.blue_fringe.kernel.fringe import ABSENT, find_next_blue, set_leaf
from smviz.learning.blue_fringe.kernel.main_loop import redo_steps
from smviz.learning.blue_fringe.kernel.memory import (
    BLUE_COUNT,
    INDEXED_COUNT,
    RED_COUNT,
    STEP_COUNT,
    Array,
    KernelState,
)
from smviz.learning.blue_fringe.kernel.refutation_index import (
    index_red_state,
    list_candidates,
    record_failed_trial,
)
from smviz.learning.jit.intrinsics import atomic_load

MIN_LOOKAHEAD = 6  # blue states to skip, because the leader would reach them first


def run_speculative_trials(follower: KernelState, leader: KernelState, halt_flag: Array) -> None:
    """Replay the log of `leader` in `follower`, and count conflicts until `halt_flag[0]` is set.

    Return early if `follower` cannot replay a step, or has no blue state left.
    """
    counters = follower.counters
    while not atomic_load(halt_flag, 0):
        last_step = min(atomic_load(leader.counters, STEP_COUNT), counters[STEP_COUNT] + 1000)
        for step in range(counters[STEP_COUNT], last_step):
            follower.log.blue[step], follower.log.red[step] = (
                leader.log.blue[step],
                leader.log.red[step],
            )
        redo_steps(follower, last_step)
        while counters[INDEXED_COUNT] < counters[RED_COUNT]:
            index_red_state(follower, counters[INDEXED_COUNT])
            counters[INDEXED_COUNT] += 1
        blue = find_next_blue(follower)
        if counters[STEP_COUNT] < last_step or blue < 0:
            return
        while blue >= 0 and leader.counters[BLUE_COUNT] - counters[BLUE_COUNT] < MIN_LOOKAHEAD:
            set_leaf(follower, blue, ABSENT)
            blue = find_next_blue(follower)
        if blue >= 0:
            set_leaf(follower, blue, ABSENT)
            leader.red_index.known_conflicts[blue] = follower.red_index.known_conflicts[blue] = (
                count_leading_conflicts(follower, blue)
            )


def count_leading_conflicts(follower: KernelState, blue: int) -> int:
    """Return the least rank of a red state that `blue` folds into, or `RED_COUNT` if none."""
    for i in range(list_candidates(follower, blue)):
        rank = follower.red_index.candidate_ranks[i]
        outcome = fold_pair(follower, follower.states.reds[rank], blue, -1, True)
        undo_trial(follower)
        if not outcome:
            return int(rank)
        record_failed_trial(follower, rank)
    return int(follower.counters[RED_COUNT])
