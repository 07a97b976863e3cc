"""The search for a smallest consistent model, between a lower and an upper bound."""

from collections.abc import Callable
from contextlib import closing, suppress
from numbers import Real
from time import perf_counter
from typing import Literal, NamedTuple, Self

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.enumeration import MonoidTooLargeError
from smviz.core.arguments import make_type_error, require_type
from smviz.core.cancelling import cancelled_by
from smviz.core.construction import build_graph
from smviz.core.display import Displayable
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Sample
from smviz.core.word_graph import RIGHT, STRUCTURE_NAMES, WordGraph
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.minimal.candidates import build_candidate, build_initial_candidate, build_model
from smviz.learning.minimal.conflicts import ConflictGraph
from smviz.learning.minimal.encoding import Encoding
from smviz.learning.minimal.formula import Formula, FormulaLimitError
from smviz.learning.minimal.refinement import find_language
from smviz.learning.model import MINIMAL_METHODS, MinimalMethod, MinimalSettings, Model

MAX_GRAPH_STATES = 50_000
MAX_SYMBOLS = 100
MAX_WORD_LENGTH = 200
MAX_EDSM_STATES = 200
MAX_BOUND_ELEMENTS = 2_000
"""The largest syntactic monoid that is enumerated for an upper bound."""
MIN_COMPILED_STATES = 10_000
"""Below this, one uncompiled run of EDSM takes less time than loading the compiled kernel."""

StopReason = Literal["proved", "time limit", "formula limit"]


class Bounds(NamedTuple):
    """No consistent model is smaller than `lower`, and one of size `upper` is known."""

    lower: int
    upper: int


class _DeadlineError(Exception):
    """The time limit of a run has passed."""


class MinimalRun(Displayable):
    """A search for a smallest monoid or complete DFA that agrees with every labelled trace.

    Parameters
    ----------
    sample
        The traces. Unlabelled ones only add to the model's frequencies.
    method
        "minimal-monoid" or "minimal-dfa".
    seconds
        The time limit of `run`, or None for no limit.

    Attributes
    ----------
    lower_bound
        No consistent model has fewer states.
    stop_reason
        "proved", "time limit" or "formula limit", or None while the run is unfinished.
    seconds
        The time spent so far.

    Raises
    ------
    TooLargeError
        If `sample` exceeds a limit.
    InputError
        If labels contradict each other, or `method` or `seconds` is invalid.
    TypeError
        If `sample` or `seconds` has another type.
    """

    def __init__(
        self, sample: Sample, method: MinimalMethod = "minimal-monoid", seconds: float | None = None
    ) -> None:
        require_type("sample", sample, Sample, "find_minimal(traces) also takes a path")
        if method not in MINIMAL_METHODS:
            raise InputError(f"`method` must be {' or '.join(MINIMAL_METHODS)}, got {method!r}")
        if seconds is not None and not isinstance(seconds, Real):
            raise make_type_error("seconds", "a number or None", seconds)
        if seconds is not None and not seconds > 0:
            raise InputError(f"`seconds` must be > 0, got {seconds}")
        start_time = perf_counter()
        self.sample, self.method, self._time_limit = sample, method, seconds
        self._graph = self._build_graph()
        self._best = build_initial_candidate(self._graph)
        self.lower_bound = min(self._best.size, 2)
        self.stop_reason: StopReason | None = None
        self.seconds = perf_counter() - start_time

    def __repr__(self) -> str:
        size = f"{self.upper_bound:,}"
        if not self.is_minimal:
            size = f"between {self.lower_bound:,} and {size}"
        return f"<MinimalRun {self.method}: the minimum is {size}>"

    @property
    def upper_bound(self) -> int:
        """The size of the smallest consistent model found so far."""
        return self._best.size

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.lower_bound, self.upper_bound)

    @property
    def is_minimal(self) -> bool:
        """Whether it is proved that no consistent model is smaller than `model()`."""
        return self.lower_bound == self.upper_bound

    @property
    def finished(self) -> bool:
        """Whether the run has proved the minimum or reached a limit."""
        return self.stop_reason is not None

    def model(self) -> Model:
        """Return the smallest consistent model found so far.

        Returns
        -------
        Model
            A true monoid or a complete DFA. It is minimal only if `is_minimal` is true.
        """
        settings = MinimalSettings(self.lower_bound, self.is_minimal)
        return build_model(self._graph, self._best, self.method, settings)

    def run(self, progress: "Callable[[MinimalRun], None] | None" = None) -> Self:
        """Narrow the bounds until they meet or a limit is reached.

        After a cancellation the bounds and the model stay valid, and another call resumes.

        Parameters
        ----------
        progress
            Called after each change of the bounds. It may raise to cancel.

        Returns
        -------
        MinimalRun
            This run.

        Raises
        ------
        TooLargeError
            If EDSM's result for the sample is too large.
        """
        start_time, reported = perf_counter(), self.bounds

        def check_deadline() -> None:
            if self._time_limit is not None and perf_counter() - start_time > self._time_limit:
                raise _DeadlineError

        def report_bounds() -> None:
            nonlocal reported
            if progress and reported != self.bounds:
                reported = self.bounds
                progress(self)

        self.stop_reason = None
        try:
            with cancelled_by(check_deadline):
                self._narrow_bounds(report_bounds)
        except _DeadlineError:
            self.stop_reason = "time limit"
        except FormulaLimitError:
            self.stop_reason = "formula limit"
        finally:
            self.seconds += perf_counter() - start_time
            if self.is_minimal:
                self.stop_reason = "proved"
        return self

    def _narrow_bounds(self, report_bounds: Callable[[], None]) -> None:
        if self.is_minimal:
            return
        graph = self._graph
        is_monoid = graph.method == "interfix"
        self._offer_edsm_result(build_graph(self.sample, "prefix") if is_monoid else graph)
        conflicts = ConflictGraph(graph)
        clique = conflicts.find_clique()
        self.lower_bound = max(self.lower_bound, len(clique))
        if is_monoid and not self.is_minimal:
            self._offer_edsm_result(graph)
        report_bounds()
        with closing(Formula()) as formula:
            encoding = Encoding(formula, graph, conflicts, clique)
            while not self.is_minimal:
                encoding.extend_colours(self.lower_bound)
                if (language := find_language(formula, encoding, graph)) is None:
                    self.lower_bound += 1
                else:
                    self._best = build_candidate(graph, language, MAX_BOUND_ELEMENTS)
                    assert self.is_minimal
                report_bounds()

    def _offer_edsm_result(self, graph: WordGraph) -> None:
        """Run EDSM for an upper bound, but stop it at `MAX_EDSM_STATES` red states.

        Unless a model within that size is known, this predicts that the solver will not finish.
        """
        quantity = (
            f"EDSM leaves at least {{}} states of its {STRUCTURE_NAMES[graph.method].lower()}"
        )
        learner = Learner(graph, compiled=False if len(graph) < MIN_COMPILED_STATES else None)
        while not learner.finished:
            learner.advance()
            if learner.red_count > MAX_EDSM_STATES >= self.upper_bound:
                return
            self._require_at_most(quantity, learner.red_count, MAX_EDSM_STATES)
        self._offer_language(_complete_with_loops(learner.model()))

    def _offer_language(self, language: Automaton) -> None:
        """Keep the model of the consistent `language` if it is the smallest so far."""
        with suppress(MonoidTooLargeError):
            candidate = build_candidate(self._graph, language, MAX_BOUND_ELEMENTS)
            if candidate.size < self.upper_bound:
                self._best = candidate

    def _build_graph(self) -> WordGraph:
        sample = self.sample
        self._require_at_most("it has {} symbols", len(sample.alphabet), MAX_SYMBOLS)
        longest = int(sample.lengths.max(initial=0))
        self._require_at_most("its longest trace has {} symbols", longest, MAX_WORD_LENGTH)
        self._require_at_most(
            "it has {} distinct words", sample.distinct_word_count, MAX_GRAPH_STATES
        )
        sample.require_consistent()
        graph = build_graph(sample, "prefix")
        if self.method == "minimal-monoid" and len(graph) <= MAX_GRAPH_STATES:
            graph = build_graph(sample, "interfix")
        quantity = f"its {STRUCTURE_NAMES[graph.method].lower()} has {{}} states"
        self._require_at_most(quantity, len(graph), MAX_GRAPH_STATES)
        return graph

    def _require_at_most(self, quantity: str, value: int, limit: int) -> None:
        """Raise `TooLargeError` if `value` exceeds `limit`. `quantity` is a format string."""
        if value > limit:
            raise TooLargeError(
                f"the sample is too large for {self.method}: {quantity.format(f'{value:,}')}, "
                f"and the limit is {limit:,}. Use fewer or shorter traces, or the search",
                self.sample.source,
            )


def _complete_with_loops(model: Model) -> Automaton:
    """Return the right edges of `model` as a DFA. Missing edges become loops, to need no sink."""
    table = model.build_table(RIGHT)
    loops = np.arange(len(model), dtype=np.int32)[:, None]
    return Automaton(model.alphabet, np.where(table < 0, loops, table), model.accepting)
