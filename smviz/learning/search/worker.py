"""The tasks of one thread of a search, and their scheduling."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Protocol

from smviz.learning.search.annealers import SearchCandidate
from smviz.learning.search.plan import AnnealingPlanner, AnnealingRun

_TEMPERATURE_STAGE_COUNT = 50
"""The number of temperature values in one annealing run."""
_RECORD_WORK = 100_000
_SLICES_PER_BATCH = 4


class BatchResult(NamedTuple):
    work: int
    move_count: int
    records: list[tuple[int, SearchCandidate]]
    """Each new candidate, after the number of moves that the batch had tried."""


class SearchTask(Protocol):
    is_finished: bool

    def run_batch(self, work: int, moves: int) -> BatchResult: ...


class AnnealingTask:
    """The endless series of runs that `iter_runs` yields."""

    is_finished = False

    def __init__(
        self, planner: AnnealingPlanner, iter_runs: Callable[[], Iterator[AnnealingRun]]
    ) -> None:
        self._planner, self._iter_runs = planner, iter_runs
        self.restart_runs()

    def restart_runs(self) -> None:
        self._runs = self._iter_runs()
        self._current_run: AnnealingRun | None = None

    def run_batch(self, work: int, moves: int) -> BatchResult:
        """Run up to `moves` moves or `work` units."""
        records: list[tuple[int, SearchCandidate]] = []
        work_done = move_count = 0
        while work_done < work and move_count < moves:
            self._current_run = self._current_run or next(self._runs)
            annealer, run_work, initial_temperature, final_temperature = self._current_run
            counters = annealer.counters
            work_before, moves_before = int(counters.work), int(counters.moves)
            if work_before >= run_work:
                self._current_run = None
                continue
            temperature = initial_temperature * (final_temperature / initial_temperature) ** (
                work_before / run_work
            )
            stage_work = min(work - work_done, int(run_work / _TEMPERATURE_STAGE_COUNT))
            record_threshold = self._planner.best[annealer.code].cost.total
            candidate = annealer.run_moves(
                stage_work, moves - move_count, temperature, record_threshold
            )
            work_done += int(counters.work) - work_before
            move_count += int(counters.moves) - moves_before
            if candidate:
                self._planner.update_best(candidate)
                records.append((move_count, candidate))
                work_done += _RECORD_WORK
        return BatchResult(work_done, move_count, records)


class TaskWeights(NamedTuple):
    """A task's share of its thread, relative to the other tasks."""

    default: float
    labels_prioritized: float
    """The weight while the methods that model only the labels are the more promising."""


class SearchWorker:
    """A stride scheduler: each task gets a share of the work in proportion to its weight."""

    def __init__(self, weights: Mapping[SearchTask, TaskWeights]) -> None:
        self._weights = weights
        self._virtual_times = dict.fromkeys(weights, 0.0)

    def run_batch(self, work: int, moves: int, prioritizes_labels: bool) -> BatchResult:
        """Run up to `moves` moves or about `work` units. One task must never finish."""
        records: list[tuple[int, SearchCandidate]] = []
        work_done = move_count = 0
        while work_done < work and move_count < moves:
            task = min(self._virtual_times, key=self._virtual_times.__getitem__)
            slice_moves = min(-(-moves // _SLICES_PER_BATCH), moves - move_count)
            result = task.run_batch(work // _SLICES_PER_BATCH, slice_moves)
            records += [(move_count + offset, candidate) for offset, candidate in result.records]
            work_done += result.work
            move_count += result.move_count
            self._virtual_times[task] += result.work / self._weights[task][prioritizes_labels]
            if task.is_finished:
                del self._virtual_times[task]
        return BatchResult(work_done, move_count, records)
