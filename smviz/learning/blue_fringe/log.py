"""The log of a run, with one row per step, and the user's overrides."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smviz.core.arrays import Bools, Floats
from smviz.learning.blue_fringe.kernel.memory import NO_SCORE, SINK_STEP, UNTIED_STEP

STEP_DTYPE = np.dtype(
    [
        ("score", "f8"),  # the first element of a tuple, or -inf for a promotion
        ("runner_up", "f8"),  # the best score among the other legal merges, or -inf
        ("blue", "i4"),  # names, from before the step
        ("red", "i4"),  # -1 for a promotion
        ("evidence", "i4"),  # pairs of equal labels that were joined, whatever the heuristic
        ("merges", "i4"),  # totals, from after the step
        ("reds", "i4"),
        ("flags", "i4"),  # the bits SINK_STEP and UNTIED_STEP
    ],
    align=True,
)
StepLog = NDArray[Any]
"""An array of `STEP_DTYPE`."""


class Step(NamedTuple):
    """One step of a run. Each state is identified by its name: its shortlex-least graph state."""

    blue: int
    red: int | None
    """The red state of a merge, or None for a promotion."""
    score: float
    states_left: int
    reds: int


class Override(NamedTuple):
    """A user's decision that replaces or constrains the heuristic's.

    Parameters
    ----------
    step
        The step number, counted from 1.
    kind
        "merge" or "promote" for that step, or "forbid" to keep two states apart from that step on.
    blue
        The graph state index of the blue state.
    red
        The graph state index of the red state, or None for a promotion.
    """

    step: int
    kind: Literal["merge", "promote", "forbid"]
    blue: int
    red: int | None = None


class UnionRecord(NamedTuple):
    """The union in which a state stopped being a representative."""

    parent: int
    """The representative that absorbed the state."""
    union_index: int
    """The number of earlier unions in the run."""
    edges: tuple[int, int]
    """The two graph edges that forced the union, or (-1, -1) for a step's own pair."""


def read_step(steps: StepLog, number: int, state_count: int) -> Step:
    """Return step `number`, counted from 1, of a run on a graph with `state_count` states."""
    if not 1 <= number <= len(steps):
        raise IndexError(f"`number` must be a logged step from 1 to {len(steps)}, got {number}")
    score, _, blue, red, _, merges, reds, _ = steps[number - 1].item()
    if red < 0:
        return Step(blue, None, 0, state_count - merges, reds)
    return Step(blue, red, normalize_score(score), state_count - merges, reds)


def find_ties(steps: StepLog) -> Bools:
    """Return a mask of the merges in `steps` whose score equals the runner-up's."""
    tied: Bools = (steps["red"] >= 0) & (steps["score"] == steps["runner_up"])
    tied &= steps["flags"] & UNTIED_STEP == 0
    return tied


def find_sink_steps(steps: StepLog) -> Bools:
    """Return a mask of the `steps` whose blue state is a sink."""
    is_sink: Bools = steps["flags"] & SINK_STEP > 0
    return is_sink


def compute_score_margins(steps: StepLog) -> Floats:
    """Return each step's score minus the runner-up's, or NaN if there is no runner-up."""
    has_runner_up = np.isfinite(steps["runner_up"])
    margins = np.full(len(steps), np.nan)
    margins[has_runner_up] = steps["score"][has_runner_up] - steps["runner_up"][has_runner_up]
    return margins


class TupleScore(float):
    """A score with several `elements`. As a number, it is the first one."""

    elements: tuple[float, ...]


def read_score(elements: Sequence[float]) -> float:
    """Return the score with `elements`, which may be padded with `NO_SCORE`."""
    if len(elements) < 2 or elements[1] == NO_SCORE:
        return normalize_score(elements[0])
    score = TupleScore(elements[0])
    score.elements = tuple(normalize_score(x) for x in elements if x != NO_SCORE)
    return score


def get_score_elements(score: float) -> tuple[float, ...]:
    """Return the elements of `score`, which order it among other scores."""
    return score.elements if isinstance(score, TupleScore) else (score,)


def normalize_score(score: float) -> float:
    """Return a `TupleScore` unchanged, an integral `score` as an `int`, and others as a `float`."""
    if isinstance(score, TupleScore):
        return score
    return int(score) if float(score).is_integer() else float(score)


def format_score(score: float) -> str:
    if isinstance(score, TupleScore):
        return f"({', '.join(map(format_score, score.elements))})"
    return f"{score:,.0f}" if float(score).is_integer() or abs(score) >= 1e5 else f"{score:,.6g}"
