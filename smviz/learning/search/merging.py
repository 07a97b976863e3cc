"""The state-merging tasks of a search: blue-fringe runs and beam searches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.construction import build_graph
from smviz.core.errors import TooLargeError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.search.annealers import SearchCandidate, evaluate_table
from smviz.learning.search.beam import BeamSearch, fits_memory
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.selection import EDSM_ORDERS, METHOD_NAMES, SearchMethod
from smviz.learning.search.worker import BatchResult

_WORK_PER_LEARNER_OPERATION = {True: 30, False: 6000}
"""By whether the blue-fringe kernel is compiled."""
_MIN_COMPILED_LETTERS = 1000
_WORK_PER_LETTER = 300
"""The work of building a prefix tree, or of evaluating a result under each code."""
_MAX_BEAM_WIDTH = 2**15
_BEAM_GROWTH = 4

MergingStep = tuple[int, Automaton | None, str]
"""The work done, and any result with its description."""


def needs_blue_fringe_kernel(sample: Sample) -> bool:
    """Return whether a search on `sample` runs the compiled blue-fringe kernel.

    The kernel affects the schedule, so the choice must not depend on what is cached.
    """
    has_both_labels = sample.has_rejected and sample.count_label(Label.ACCEPTED) > 0
    return has_both_labels and len(sample.letters) >= _MIN_COMPILED_LETTERS


class MergingTask(ABC):
    """A task that yields whole automata. Its work counts as no moves."""

    def __init__(self, corpus: Corpus, method: SearchMethod) -> None:
        self.corpus, self.method, self.is_finished = corpus, method, False
        self._steps = self._iter_steps()

    def run_batch(self, work: int, moves: int) -> BatchResult:
        """Run for about `work` units. A result is also evaluated under the codes for the words."""
        work_done = 0
        for step_work, automaton, description in self._steps:
            work_done += step_work
            if automaton is not None:
                work_done += _WORK_PER_LETTER * self.corpus.letter_count
                records = [(0, result) for result in self._evaluate(automaton, description)]
                return BatchResult(work_done, 0, records)
            if work_done >= work:
                break
        else:
            self.is_finished = True
        return BatchResult(work_done, 0, [])

    def _evaluate(self, automaton: Automaton, description: str) -> list[SearchCandidate]:
        table, sentence = automaton.minimize().table, (description,)
        if len(table) > self.corpus.max_state_count:
            return []
        return [
            evaluate_table(self.corpus, "label", table, sentence)._replace(method=self.method),
            evaluate_table(self.corpus, "uniform", table, sentence),
            evaluate_table(self.corpus, "walk", table, sentence),
        ]

    @abstractmethod
    def _iter_steps(self) -> Iterator[MergingStep]: ...


class BlueFringeTask(MergingTask):
    """One run of EDSM on the prefix tree, in the order that `method` names."""

    def _iter_steps(self) -> Iterator[MergingStep]:
        corpus, sample = self.corpus, self.corpus.sample
        is_included = np.isin(sample.word_ids, corpus.word_ids) & (
            sample.labels != Label.UNLABELLED
        )
        traces = sample.select_traces(is_included).resolve_contradictions("majority")
        if not len(traces):
            return
        try:
            graph = build_graph(traces, "prefix")
        except TooLargeError:
            return
        settings = Settings("edsm", "labels", EDSM_ORDERS[self.method])
        learner = Learner(graph, settings, compiled=needs_blue_fringe_kernel(sample))
        yield _WORK_PER_LETTER * corpus.letter_count, None, ""
        while not learner.finished:
            previous_work = learner.work
            learner.advance()
            if learner.red_count > corpus.max_state_count:
                return
            operation_count = learner.work - previous_work
            yield operation_count * _WORK_PER_LEARNER_OPERATION[learner.compiled], None, ""
        automaton = learner.model().automaton().extend_alphabet(sample.alphabet)
        yield 0, automaton, f"Take the result of {METHOD_NAMES[self.method]}."


class BeamTask(MergingTask):
    """Beam searches of increasing width, which assume that labels are wrong at `error_rate`."""

    def __init__(self, corpus: Corpus, error_rate: float) -> None:
        super().__init__(corpus, "beam")
        self._error_rate = error_rate

    def _iter_steps(self) -> Iterator[MergingStep]:
        if not fits_memory(self.corpus):
            return
        search, width, previous_work = BeamSearch(self.corpus, self._error_rate), 1, 0
        while width <= min(_MAX_BEAM_WIDTH, len(self.corpus.label) ** 2):
            hypotheses = format_count(width, "hypothesis", "hypotheses")
            description = f"Take the result of a beam search over merges, with {hypotheses}."
            for automaton in search.iter_steps(width):
                work = int(search.counters.work)
                yield work - previous_work, automaton, description
                previous_work = work
            width *= _BEAM_GROWTH if width < 1024 else 2
