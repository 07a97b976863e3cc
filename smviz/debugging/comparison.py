"""The first divergence of two runs of one method, and the difference between their results."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from smviz.algebra.queries import find_language_difference
from smviz.core.arguments import require_type
from smviz.core.arrays import Ints, Longs
from smviz.core.errors import InputError
from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Override, StepLog
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.model import Model

LearnerProgressCallback = Callable[[Learner], None] | None


class RunDefinition(Protocol):
    graph: WordGraph
    settings: Settings
    overrides: tuple[Override, ...]


R = TypeVar("R", bound=RunDefinition)


class Comparison(NamedTuple):
    """The first divergence of two runs, and a word that distinguishes their results."""

    first_difference: int | None
    """The first step of either run that joins two words which the other run never joins."""
    word: tuple[str, ...] | None
    """A shortest word that exactly one of the two results accepts."""
    accepted_by: int | None
    """The index, 0 or 1, of the run whose result accepts `word`."""

    @classmethod
    def from_models(cls, divergence_step: int | None, first: Model, second: Model) -> "Comparison":
        difference = find_language_difference(first.automaton(), second.automaton())
        if difference is None:
            return cls(divergence_step, None, None)
        return cls(divergence_step, difference.symbols, difference.accepted_by)

    @property
    def headline(self) -> str:
        return describe_divergence(self.first_difference)


def describe_divergence(step: int | None) -> str:
    return f"The runs diverge at step {step:,}." if step else "The runs never diverge."


def compare(
    first: Learner, second: Learner, progress: LearnerProgressCallback = None
) -> Comparison:
    """Run two learners to their ends, and find where they diverge and how their results differ.

    Parameters
    ----------
    first, second
        Two runs of one method. Their samples may differ: states are matched by word.
    progress
        Called with either learner between batches. It may raise to cancel.

    Returns
    -------
    Comparison

    Raises
    ------
    InputError
        If the methods differ.
    TypeError
        If a run is not a `Learner`. `shortest_difference` compares any two languages.
    """
    for parameter, run in ("first", first), ("second", second):
        require_type(parameter, run, Learner, "shortest_difference compares any two languages")
    divergence_step = find_first_difference(first, second, progress)
    return Comparison.from_models(
        divergence_step, first.run(progress).model(), second.run(progress).model()
    )


def find_first_difference(
    first: Learner, second: Learner, progress: LearnerProgressCallback = None
) -> int | None:
    """Return the step at which the runs diverge, or None. Scores and merge order are ignored."""
    if first.graph.method != second.graph.method:
        raise InputError("two runs can be compared only on one structure")
    if have_same_blue_order(first, second):
        return find_first_different_decision(
            first, second, lambda run, steps: run.seek(max(steps, run.position), progress).log
        )
    first.run(progress)
    second.run(progress)
    return min(
        filter(
            None,
            [_find_first_unshared_merge(first, second), _find_first_unshared_merge(second, first)],
        ),
        default=None,
    )


def have_same_blue_order(first: RunDefinition, second: RunDefinition) -> bool:
    """Return whether both runs choose the same blue states until their decisions differ.

    Such a difference is permanent, since two red states are never joined.
    """
    orders = {first.settings.order, second.settings.order}
    is_same_input = first.graph is second.graph and not (first.overrides or second.overrides)
    is_reordered = any(r.settings.has_priorities or r.settings.has_sinks for r in (first, second))
    return is_same_input and not is_reordered and orders in ({"paper"}, {"rpni"})


def find_first_different_decision(
    first: R, second: R, get_log: Callable[[R, int], StepLog]
) -> int | None:
    """Return the first step at which two runs with the same blue order differ, or None.

    `get_log(run, n)` returns at least `n` steps of the run, or all if it has fewer.
    """
    min_length = 8
    while True:
        first_log, second_log = get_log(first, min_length), get_log(second, min_length)
        common_length = min(len(first_log), len(second_log))
        if len(
            differing := np.flatnonzero(
                first_log["red"][:common_length] != second_log["red"][:common_length]
            )
        ):
            return int(differing[0]) + 1
        if common_length < min_length:
            return None
        min_length *= 2


def _find_first_unshared_merge(run: Learner, other: Learner) -> int | None:
    merges = np.flatnonzero(run.log["red"] >= 0)
    blue, red = (
        _map_to_final_states(run.graph, run.log[side][merges], other) for side in ("blue", "red")
    )
    unshared = merges[(blue != red) & (blue >= 0) & (red >= 0)]
    return int(unshared[0]) + 1 if len(unshared) else None


def _map_to_final_states(graph: WordGraph, states: Ints, learner: Learner) -> Ints | Longs:
    """Return the state of `learner` that contains the word of each of `states`, or -1.

    `states` belong to `graph`, which may differ from `learner.graph`.
    """
    if graph is learner.graph:
        return learner.get_names(states)
    letters, offsets = graph.get_words(states.astype(np.int64))
    return learner.find_end_states(
        graph.alphabet.translate_letters(letters, learner.graph.alphabet), offsets
    )
