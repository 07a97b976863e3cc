"""The trials of the blue states with the red states, for a step in which all blues compete."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Ints
from smviz.core.cancelling import checkpoint
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Step, get_score_elements
from smviz.learning.blue_fringe.trial import (
    Candidates,
    Outcome,
    sort_red_states,
    sort_states,
    try_reds,
)

MAX_STATES = 40  # of each colour
MAX_STATES_IN_LARGE_GRAPH = 12
LARGE_GRAPH_THRESHOLD = 50_000  # states; one trial can fold most of them


class ScoreMatrix(NamedTuple):
    blues: list[int]
    """The names of the blue states."""
    columns: list[Candidates]
    """The trials of each of `blues`. All have the same red states."""


def compute_score_matrix(learner: Learner, step: Step) -> ScoreMatrix:
    """Return the trials of the next `step`'s states and of the first others of each colour.

    The step's own states come first, followed by the others in the order of their best scores.
    """
    is_large = len(learner.graph) > LARGE_GRAPH_THRESHOLD
    limit = MAX_STATES_IN_LARGE_GRAPH if is_large else MAX_STATES
    reds: Ints = sort_red_states(learner)
    is_shown = np.arange(len(reds)) < limit
    if step.red is not None:
        is_shown |= reds == learner.find_representative(step.red)
    blue_roots = sort_states(learner, learner.find_blue_roots())[:limit]
    blues = list(dict.fromkeys([step.blue, *learner.get_names(blue_roots).tolist()]))
    columns = []
    for blue in blues:
        checkpoint()
        columns.append(try_reds(learner, reds[is_shown], blue))
    keys = [
        [
            get_score_elements(score) if outcome == Outcome.COMPATIBLE else ()
            for outcome, score in zip(column.outcome.tolist(), column.score.tolist(), strict=True)
        ]
        for column in columns
    ]
    row_order = _sort_by_best_score(columns[0].red.tolist(), zip(*keys, strict=True), step.red)
    column_order = _sort_by_best_score(blues, keys, step.blue)
    return ScoreMatrix(
        [blues[index] for index in column_order],
        [Candidates._make(part[row_order] for part in columns[index]) for index in column_order],
    )


def _sort_by_best_score(
    states: list[int], scores: Iterable[Sequence[tuple[float, ...]]], first_state: int | None
) -> list[int]:
    """Return the indices of `states`: `first_state`, then by the maximum of each one's `scores`."""
    keys = [(state == first_state, max(row)) for state, row in zip(states, scores, strict=True)]
    return sorted(range(len(states)), key=keys.__getitem__, reverse=True)
