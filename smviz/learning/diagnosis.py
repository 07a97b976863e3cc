"""Detection of poor learning results, for the window and the command line."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from smviz.core.sentence import format_list
from smviz.learning.model import Model

MIN_CHANCE_SCORE, MAX_CHANCE_SCORE = 0.4, 0.6  # balanced accuracy; guessing scores 0.5

ProblemKind = Literal[
    "not_monoid", "accepts_everything", "accepts_nothing", "near_chance", "below_chance"
]


class Problem(NamedTuple):
    kind: ProblemKind
    predicate: str
    """The grammatical predicate of a sentence about the result, such as "is not a monoid"."""


def find_problems(model: Model, balanced_accuracies: Iterable[float | None] = ()) -> list[Problem]:
    """Return the problems of `model`. `balanced_accuracies` has one entry per test set."""
    problems = []
    if model.has_left_edges and not model.cayley.verdict.is_monoid:
        problems.append(Problem("not_monoid", "is not a monoid"))
    if not model.accepting.any():
        problems.append(Problem("accepts_nothing", "accepts no word"))
    elif model.accepting.all() and _is_complete(model):
        problems.append(Problem("accepts_everything", "accepts every word"))
    if scores := [score for score in balanced_accuracies if score is not None]:
        mean = fmean(scores)
        metric = "balanced accuracy" if len(scores) == 1 else "mean balanced accuracy"
        if mean < MIN_CHANCE_SCORE:
            problems.append(Problem("below_chance", f"scores below chance ({mean:.2f} {metric})"))
        elif mean < MAX_CHANCE_SCORE:
            problems.append(Problem("near_chance", f"scores near chance ({mean:.2f} {metric})"))
    return problems


def describe_problems(subject: str, problems: Sequence[Problem]) -> str:
    """Return one sentence that starts with `subject`, or "" if `problems` is empty."""
    if not problems:
        return ""
    return f"{subject} {''.join(format_list([problem.predicate for problem in problems]))}."


def _is_complete(model: Model) -> bool:
    """Return whether every state has a right edge for every symbol, without a dense table."""
    symbol_count = len(model.alphabet)
    right_edge_count = int(np.count_nonzero(model.edges.action < symbol_count))
    return right_edge_count == len(model) * symbol_count
