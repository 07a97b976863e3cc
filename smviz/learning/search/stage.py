"""One stage of a search: all methods, run on two threads over one corpus."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from smviz.learning.search.annealers import SearchCandidate
from smviz.learning.search.beam import EXACT_ERROR_RATE, HIGH_ERROR_RATE, LOW_ERROR_RATE
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.merging import BeamTask, BlueFringeTask
from smviz.learning.search.plan import AnnealingPlanner
from smviz.learning.search.selection import SearchMethod
from smviz.learning.search.worker import (
    AnnealingTask,
    BatchResult,
    SearchTask,
    SearchWorker,
    TaskWeights,
)


class SearchStage:
    """Each thread anneals under the codes for the words, and runs some label-only methods."""

    def __init__(self, corpus: Corpus, seed: str, starts: Sequence[SearchCandidate]) -> None:
        self.corpus = corpus
        self._planners = [
            AnnealingPlanner(corpus, f"{seed} {index}", index, starts) for index in range(2)
        ]
        # The primary thread begins with the code that suits the lengths of the words.
        primary, secondary = self._planners[:: -1 if corpus.has_geometric_lengths else 1]
        self._table_task = AnnealingTask(secondary, secondary.iter_label_table_runs)
        weights: dict[AnnealingPlanner, dict[SearchTask, TaskWeights]] = {
            primary: {AnnealingTask(primary, primary.iter_runs): TaskWeights(1, 1)},
            secondary: {AnnealingTask(secondary, secondary.iter_runs): TaskWeights(1, 0.1)},
        }
        if corpus.has_both_labels:
            weights[primary] |= {
                AnnealingTask(primary, primary.iter_label_formula_runs): TaskWeights(0.02, 0.2),
                BeamTask(corpus, EXACT_ERROR_RATE): TaskWeights(0.04, 1.5),
            }
            weights[secondary] |= {
                BlueFringeTask(corpus, "edsm-paper"): TaskWeights(1, 4),
                BlueFringeTask(corpus, "edsm-classic"): TaskWeights(0.05, 1),
                BeamTask(corpus, HIGH_ERROR_RATE): TaskWeights(0.02, 0.4),
                BeamTask(corpus, LOW_ERROR_RATE): TaskWeights(0.02, 0.4),
                self._table_task: TaskWeights(0.05, 1),
            }
        self._workers = [SearchWorker(weights[planner]) for planner in self._planners]

    @property
    def best(self) -> dict[SearchMethod, SearchCandidate]:
        """The best candidate of each method so far."""
        return self._planners[0].best

    def run_batch(self, work: int, moves: int, prioritizes_labels: bool) -> BatchResult:
        """Run `work` units on each thread and at most `moves` in all, then share the best models.

        The records are ordered as if the threads' moves had been interleaved.
        """
        first, second = self._workers
        with ThreadPoolExecutor(1, "smviz search") as pool:
            future = pool.submit(second.run_batch, work, moves // 2, prioritizes_labels)
            results = first.run_batch(work, moves - moves // 2, prioritizes_labels), future.result()
        records = []
        for offset, candidate in sorted(
            (*results[0].records, *results[1].records), key=lambda record: record[0]
        ):
            is_merged = candidate.method != candidate.code
            if is_merged and candidate.cost.total < self.best["label"].cost.total:
                self._table_task.restart_runs()
            for planner in self._planners:
                planner.update_best(candidate)
            records.append((sum(min(offset, result.move_count) for result in results), candidate))
        return BatchResult(work, sum(result.move_count for result in results), records)
