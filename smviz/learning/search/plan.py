"""The schedule of annealing runs, and the work budget of a search."""

from collections.abc import Iterable, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Ints
from smviz.learning.search.annealers import (
    Annealer,
    PatternAnnealer,
    SearchCandidate,
    TableAnnealer,
)
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.kernel.uniform import ACCEPT
from smviz.learning.search.move_text import PatternFormula
from smviz.learning.search.results import WordCode
from smviz.learning.search.selection import EDSM_ORDERS, SearchMethod

WORK_PER_SECOND = 1_000_000_000
"""The approximate number of work units that one core performs per second."""
ONE_STATE_TABLE = np.zeros((1, 0), np.int32)
MAX_COST_GAP_PER_WORD = 1.0
"""The gap, in nats per word, within which the uniform code is still tried on walk data."""
_RESUME_DESCRIPTION = (
    "Go on from an earlier automaton, now with edits of its table under this code.",
)
_RESTART_DESCRIPTION = ("Start again from one state.",)
_PREFIX_RESTART_DESCRIPTION = ("Start again, with a state for each of the most frequent prefixes.",)


class AnnealingRun(NamedTuple):
    """One run, in which the temperature falls geometrically."""

    annealer: Annealer
    work: float
    initial_temperature: float
    final_temperature: float


def _estimate_run_work(corpus: Corpus, code: WordCode) -> float:
    """Return the typical work of one run under `code`. Walk models are larger and take longer."""
    if code == "walk":
        return WORK_PER_SECOND * min(max(corpus.letter_count / 2000, 0.05), 1)
    return WORK_PER_SECOND * min(max(corpus.letter_count / 25_000, 0.1), 8) / 4


def compute_work_budget(corpus: Corpus) -> float:
    """Return the default number of work units per worker for `corpus`."""
    if corpus.has_geometric_lengths:
        return (
            17 * _estimate_run_work(corpus, "walk") * min(max(corpus.letter_count / 400_000, 1), 3)
        )
    return 30 * _estimate_run_work(corpus, "uniform")


def truncate_table(table: Ints, corpus: Corpus) -> Ints:
    """Return the first `corpus.max_state_count` rows. An edge to a later row becomes a loop."""
    rows = table[: corpus.max_state_count]
    return np.where(rows < len(rows), rows, np.arange(len(rows), dtype=np.int32)[:, None])


class AnnealingPlanner:
    """The schedule of one worker's runs, which depends on the best known model under each code."""

    def __init__(
        self, corpus: Corpus, seed: str, worker_index: int, starts: Iterable[SearchCandidate]
    ) -> None:
        self.corpus, self.worker_index, self.random = corpus, worker_index, Random(seed)
        self.best: dict[SearchMethod, SearchCandidate] = {}
        self.formula = PatternFormula()
        for candidate in starts:
            self.update_best(candidate)

    def get_label_leader(self) -> SearchCandidate | None:
        """Return the best candidate of any method under the label code."""
        candidates = (candidate for candidate in self.best.values() if candidate.code == "label")
        return min(candidates, key=lambda candidate: candidate.cost.total, default=None)

    def _rank_generative(self) -> list[SearchCandidate]:
        candidates = self.best["uniform"], self.best["walk"]
        return sorted(candidates, key=lambda candidate: candidate.cost.total)

    def update_best(self, candidate: SearchCandidate) -> None:
        """Keep `candidate` if it is its method's best. A blue-fringe result is always kept."""
        previous = self.best.get(candidate.method)
        if (
            previous is None
            or candidate.method in EDSM_ORDERS
            or candidate.cost.total < previous.cost.total - 1e-6
        ):
            self.best[candidate.method] = candidate
            if candidate.code == "uniform":
                self.formula = candidate.formula or self.formula

    def iter_runs(self) -> Iterator[AnnealingRun]:
        """Yield runs indefinitely: first under this worker's code, then mostly the cheaper code."""
        streams = {"uniform": self._iter_uniform_runs(), "walk": self._iter_walk_runs()}
        yield next(streams["walk" if self.worker_index else "uniform"])
        while True:
            leader, runner_up = self._rank_generative()
            yield next(streams[leader.code])
            if self._is_competitive(runner_up, leader):
                yield next(streams[runner_up.code])

    def _is_competitive(self, runner_up: SearchCandidate, leader: SearchCandidate) -> bool:
        """Return whether `runner_up` gets runs. The code that fits the lengths always does."""
        if runner_up.code == ("walk" if self.corpus.has_geometric_lengths else "uniform"):
            return True
        gap = runner_up.cost.total - leader.cost.total
        return self.corpus.has_geometric_lengths and bool(
            gap < MAX_COST_GAP_PER_WORD * self.corpus.weight.sum()
        )

    def _iter_walk_runs(self) -> Iterator[AnnealingRun]:
        """Yield walk-code runs that alternate between restarting and reheating the best model.

        Each has a random penalty for misclassified labels, and is followed by a low-temperature
        refinement with the full penalty.
        """
        base_work = _estimate_run_work(
            self.corpus, "walk" if self.corpus.has_geometric_lengths else "uniform"
        )
        run_work = base_work * min(max(self.corpus.letter_count / 20_000, 1), 3)
        yield AnnealingRun(
            self._create_annealer_from_best("walk", 3),
            min(_estimate_run_work(self.corpus, "uniform"), base_work),
            3,
            1,
        )
        for iteration in count(self.worker_index):
            penalty = 1 + 3 * self.random.random()
            if iteration % 2:
                annealer = self._create_annealer_from_best("walk", penalty)
            else:
                prefix_table = self.corpus.trees[ACCEPT].build_prefix_table(
                    self._draw_integer(60), self.corpus.width
                )
                annealer = TableAnnealer(
                    self.corpus,
                    "walk",
                    self._draw_seed(),
                    _PREFIX_RESTART_DESCRIPTION,
                    prefix_table,
                    penalty,
                )
            yield AnnealingRun(annealer, run_work, 2.5 + 2.5 * self.random.random(), 1.2)
            refinement = TableAnnealer(
                self.corpus, "walk", self._draw_seed(), _RESUME_DESCRIPTION, annealer.get_table()
            )
            yield AnnealingRun(refinement, run_work / 6, 1.2, 0.3)

    def _iter_uniform_runs(self) -> Iterator[AnnealingRun]:
        """Yield uniform-code runs over formulas and tables, from scratch and from the best."""
        base_work = _estimate_run_work(self.corpus, "uniform")
        for iteration in count():
            start = PatternFormula() if iteration else self.formula
            yield AnnealingRun(self._create_pattern_annealer(start), base_work, 8, 0.5)
            yield AnnealingRun(
                self._create_pattern_annealer(self.formula),
                base_work,
                8 if iteration % 2 else 3,
                0.5,
            )
            if (iteration + self.worker_index) % 2:
                restart = TableAnnealer(
                    self.corpus, "uniform", self._draw_seed(), _RESTART_DESCRIPTION, ONE_STATE_TABLE
                )
                yield AnnealingRun(restart, 1.5 * base_work, 4, 0.5)
            else:
                yield AnnealingRun(self._create_annealer_from_best("uniform"), base_work, 3, 0.5)

    def iter_label_table_runs(self) -> Iterator[AnnealingRun]:
        """Yield label-code runs from the best model of each method in turn, or from one state."""
        base_work = _estimate_run_work(self.corpus, "uniform")
        yield AnnealingRun(
            self._create_label_annealer(self.get_label_leader()), base_work / 8, 1, 0.3
        )
        while True:
            annealer = self._create_label_annealer(self._rank_generative()[0])
            yield AnnealingRun(annealer, base_work / 2, 2, 0.5)
            yield AnnealingRun(self._create_label_annealer(None), base_work, 4, 0.5)
            yield AnnealingRun(
                self._create_label_annealer(self.best.get("beam")), base_work, 2.5, 0.5
            )
            yield AnnealingRun(
                self._create_label_annealer(self.get_label_leader()), base_work, 3, 0.5
            )

    def iter_label_formula_runs(self) -> Iterator[AnnealingRun]:
        """Yield label-code runs over formulas, from scratch and from the uniform code's best."""
        run_work = _estimate_run_work(self.corpus, "uniform") / 4
        for iteration in count():
            start = self.formula if iteration % 2 else PatternFormula()
            yield AnnealingRun(self._create_pattern_annealer(start, "label"), run_work, 4, 0.5)

    def _create_label_annealer(self, start: SearchCandidate | None) -> TableAnnealer:
        table = start.automaton.minimize().table if start else ONE_STATE_TABLE
        return TableAnnealer(
            self.corpus,
            "label",
            self._draw_seed(),
            _RESUME_DESCRIPTION if start else _RESTART_DESCRIPTION,
            truncate_table(table, self.corpus),
            hardness=0.3 + 0.7 * self.random.random(),
        )

    def _draw_seed(self) -> int:
        return self._draw_integer(2**53)

    def _draw_integer(self, bound: int) -> int:
        return int(self.random.random() * bound)

    def _create_pattern_annealer(
        self, start: PatternFormula, code: WordCode = "uniform"
    ) -> PatternAnnealer:
        return PatternAnnealer(self.corpus, self._draw_seed(), _RESTART_DESCRIPTION, start, code)

    def _create_annealer_from_best(self, code: WordCode, penalty: float = 0) -> TableAnnealer:
        """Return an annealer that starts from the best model under `code`.

        With probability 0.5 it starts from the best under either code for the words instead.
        """
        use_leader = self.random.random() < 0.5
        automaton = (self._rank_generative()[0] if use_leader else self.best[code]).automaton
        automaton = automaton.minimize() if code == "uniform" else automaton
        table = truncate_table(automaton.table, self.corpus)
        return TableAnnealer(
            self.corpus, code, self._draw_seed(), _RESUME_DESCRIPTION, table, penalty
        )
