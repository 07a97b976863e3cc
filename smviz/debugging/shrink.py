"""Reduction of a sample to a small one that reproduces a wrong step or a divergence."""

from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

import numpy as np

from smviz.algebra.language import Language, to_automaton
from smviz.core.arguments import require_type
from smviz.core.cancelling import checkpoint
from smviz.core.construction import build_graph
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.debugging.comparison import find_first_difference
from smviz.debugging.target import Grader
from smviz.learning.blue_fringe.learner import Learner

DEFAULT_TIMEOUT = 30.0  # seconds
ShrinkProgressCallback = Callable[[int], None]
"""A function that receives the number of remaining traces. It may raise to cancel."""
Decision = tuple[tuple[str, ...], ...]
"""The symbols of a step's blue name, and of its red name if it is a merge."""


class ShrinkResult(NamedTuple):
    sample: Sample
    is_minimal: bool
    """Whether no single trace can be removed. This is false after a timeout."""


def shrink_sample(
    sample: Sample,
    predicate: Callable[[Sample], bool],
    progress: ShrinkProgressCallback = lambda _: None,
    seconds: float = DEFAULT_TIMEOUT,
) -> ShrinkResult:
    """Remove chunks of traces from `sample` while `predicate` holds, for at most `seconds`.

    The chunk size halves in each pass, and the longest words are tried first.
    """
    deadline = monotonic() + seconds
    kept = np.lexsort((sample.labels, -sample.word_ids))

    def select_traces(traces: np.ndarray) -> Sample:
        return sample.select_traces(np.isin(np.arange(len(sample)), traces))

    chunk_size = len(kept)
    while True:
        previous_count = len(kept)
        chunk_size = (min(chunk_size, previous_count) + 1) // 2
        index = 0
        while index < len(kept) > chunk_size:
            checkpoint()
            progress(len(kept))
            if monotonic() > deadline:
                return ShrinkResult(select_traces(kept), False)
            remaining = np.delete(kept, slice(index, index + chunk_size))
            if predicate(select_traces(remaining)):
                kept = remaining
            else:
                index += chunk_size
        if chunk_size == 1 and len(kept) == previous_count:
            return ShrinkResult(select_traces(kept), True)


def shrink_wrong_step(
    learner: Learner,
    language: Language,
    progress: ShrinkProgressCallback = lambda _: None,
    seconds: float = DEFAULT_TIMEOUT,
) -> ShrinkResult:
    """Reduce a run's sample while its first wrong step stays the same merge or promotion.

    Parameters
    ----------
    learner
        The run.
    language
        The target: any language.
    progress
        Called with the number of traces left. It may raise to cancel.
    seconds
        The time limit.

    Returns
    -------
    ShrinkResult

    Raises
    ------
    InputError
        If no step is wrong, or the wrong step comes from an override.
    TypeError
        If `learner` or `language` has another type.
    """
    require_type("learner", learner, Learner)
    language = to_automaton(language)

    def find_wrong_decision(run: Learner) -> Decision | None:
        grader = Grader(language, run.graph)
        while not (wrong_step := grader.first_wrong(run.log)) and not run.finished:
            run.advance(2 * run.position + 8)
            progress(len(run.graph.sample))
        return _get_decision(run, wrong_step) if wrong_step else None

    def reproduces_step(sample: Sample) -> bool:
        graph = build_graph(sample, learner.graph.method)
        return find_wrong_decision(Learner(graph, learner.settings)) == expected

    if (expected := find_wrong_decision(learner)) is None:
        raise InputError("no step of this run is wrong, so there is nothing to shrink to")
    return _verify_and_shrink(learner.graph.sample, reproduces_step, progress, seconds)


def shrink_difference(
    first: Learner,
    second: Learner,
    progress: ShrinkProgressCallback = lambda _: None,
    seconds: float = DEFAULT_TIMEOUT,
) -> ShrinkResult:
    """Reduce the sample of two runs while they diverge by the same two decisions.

    Parameters
    ----------
    first, second
        Two runs on one `Sample` object.
    progress
        Called with the number of traces left. It may raise to cancel.
    seconds
        The time limit.

    Returns
    -------
    ShrinkResult

    Raises
    ------
    InputError
        If the samples differ, the runs never diverge, or an override makes them diverge.
    TypeError
        If a run is not a `Learner`.
    """
    require_type("first", first, Learner)
    require_type("second", second, Learner)

    def find_diverging_decisions(*runs: Learner) -> list[Decision] | None:
        step = find_first_difference(runs[0], runs[1], lambda run: progress(len(run.graph.sample)))
        return [_get_decision(run, step) for run in runs] if step else None

    def reproduces_divergence(sample: Sample) -> bool:
        graph = build_graph(sample, first.graph.method)
        return (
            find_diverging_decisions(
                Learner(graph, first.settings), Learner(graph, second.settings)
            )
            == expected
        )

    if first.graph.sample is not second.graph.sample:
        raise InputError("the two runs must use the same sample")
    if (expected := find_diverging_decisions(first, second)) is None:
        raise InputError("these two runs never diverge, so there is nothing to shrink to")
    return _verify_and_shrink(first.graph.sample, reproduces_divergence, progress, seconds)


def _verify_and_shrink(
    sample: Sample,
    predicate: Callable[[Sample], bool],
    progress: ShrinkProgressCallback,
    seconds: float,
) -> ShrinkResult:
    if not predicate(sample):
        raise InputError("this comes from an override, which does not carry over to fewer traces")
    return shrink_sample(sample, predicate, progress, seconds)


def _get_decision(run: Learner, number: int) -> Decision:
    if number > len(run.log):
        return ()
    step, graph = run.step(number), run.graph
    states = [state for state in (step.blue, step.red) if state is not None]
    return tuple(graph.alphabet.decode_word(graph.get_word(q)) for q in states)
