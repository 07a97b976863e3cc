"""Conditions that pause a run."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bools, Bytes
from smviz.debugging.target import is_wrong
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import StepLog, find_ties, format_score


class BreakpointHit(NamedTuple):
    step: int
    reason: str


@dataclass(frozen=True)
class Breakpoints:
    word: tuple[str, ...] | None = None
    """Pause when this word's state is joined to another, by a step's own pair or a forced pair."""
    score_below: float | None = None
    tie: bool = False
    wrong: bool = False

    def find_first_hit(
        self, steps: StepLog, first_step: int, grades: Bytes | None
    ) -> BreakpointHit | None:
        """Return the earliest hit at or after `first_step`. The `word` condition is not checked."""
        masks: dict[str, Bools] = {}
        if self.wrong and grades is not None:
            masks["the step is wrong"] = is_wrong(grades)
        if self.score_below is not None:
            is_low = (steps["red"] >= 0) & (steps["score"] < self.score_below)
            masks[f"the score is below {format_score(self.score_below)}"] = is_low
        if self.tie:
            masks["two merges tie"] = find_ties(steps)
        first_hits = [
            BreakpointHit(first_step + int(mask[first_step - 1 :].argmax()), reason)
            for reason, mask in masks.items()
            if mask[first_step - 1 :].any()
        ]
        return min(first_hits, default=None)


def find_next_merge(learner: Learner, state: int, first_step: int) -> int | None:
    """Return the first step taken, from `first_step` on, that joins `state` to another state."""
    if first_step > learner.position:
        return None
    merges = learner.log["merges"]
    union_index = learner.find_next_union(
        state, int(merges[first_step - 2]) if first_step > 1 else 0
    )
    if union_index is None:
        return None
    return int(np.searchsorted(merges, union_index, side="right")) + 1
