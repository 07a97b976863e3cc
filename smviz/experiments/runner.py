"""Execution of the runs of an experiment that have no outcome yet."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from smviz.experiments.definition import ExperimentDefinition, PlannedRun
from smviz.experiments.outcomes import RunOutcome
from smviz.experiments.pool import count_usable_cores, execute_runs
from smviz.experiments.worker import WorkerSetup
from smviz.learning.blue_fringe import compiler

MAX_UNCOMPILED_RUN = 10_000
MAX_UNCOMPILED_TOTAL = {True: 100_000, False: 2_000_000}
"""The estimated factor counts up to which the Python kernel finishes first: in one run, and in all.

The key is whether the compiled kernel is in the disk cache.
"""


class ExperimentProgress(NamedTuple):
    finished_count: int
    """The runs that have an outcome, including those of an earlier call."""
    run_count: int
    is_compiling: bool = False


def list_pending_runs(
    definition: ExperimentDefinition, outcomes: Mapping[str, RunOutcome]
) -> list[PlannedRun]:
    return [
        run
        for run in definition.runs
        if run.key not in outcomes or outcomes[run.key].needs_rerun(definition.timeout)
    ]


def _should_compile(definition: ExperimentDefinition, runs: Sequence[PlannedRun]) -> bool:
    """Choose one kernel for all `runs`, so that their times are comparable."""
    run_counts = Counter(
        run.case[:2] for run in runs if definition.variants[run.variant_index].settings
    )
    total = 0.0
    for (source_index, train_size), run_count in run_counts.items():
        source = definition.sources[source_index]
        factor_count = source.estimate_factor_count(train_size, definition.draw_options)
        if factor_count > MAX_UNCOMPILED_RUN:
            return True
        total += run_count * factor_count
    return total > MAX_UNCOMPILED_TOTAL[compiler.is_cached()]


def _are_kernels_cached(definition: ExperimentDefinition, compiled: bool) -> bool:
    from smviz.learning import search

    has_search = any(variant.method == "search" for variant in definition.variants)
    return (not compiled or compiler.is_cached()) and (not has_search or search.is_cached())


def run_experiment(
    definition: ExperimentDefinition,
    outcomes: Mapping[str, RunOutcome],
    on_outcome: Callable[[PlannedRun, RunOutcome], object],
    on_progress: Callable[[ExperimentProgress], object] | None = None,
    job_count: int | None = None,
) -> None:
    """Execute the runs that `outcomes` lacks, and those that `RunOutcome.needs_rerun`.

    `definition` must pass `check_runnable`. `job_count` defaults to the number of cores. Either
    callback may raise to cancel.
    """
    job_count = job_count or count_usable_cores()
    runs = list_pending_runs(definition, outcomes)
    compiled = _should_compile(definition, definition.runs)
    is_cached = _are_kernels_cached(definition, compiled)
    finished_count = definition.run_count - len(runs)

    def report_outcome(run: PlannedRun, outcome: RunOutcome) -> None:
        nonlocal finished_count
        finished_count += 1
        on_outcome(run, outcome)
        if on_progress:
            on_progress(ExperimentProgress(finished_count, definition.run_count))

    if on_progress:
        is_compiling = bool(runs) and not is_cached
        on_progress(ExperimentProgress(finished_count, definition.run_count, is_compiling))
    setup = WorkerSetup(replace(definition), compiled)  # the copy has no cached `runs` to pickle
    execute_runs(setup, runs, job_count, is_cached, report_outcome)
