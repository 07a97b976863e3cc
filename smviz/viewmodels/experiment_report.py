"""What the Experiment page shows: the curves, and three tables whose rows each lead to a run."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from smviz.experiments.analysis import ExperimentAnalysis, FinishedRun, group_runs
from smviz.experiments.curves import CurveTarget, LearningCurves, compute_curves
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.outcomes import MEASURES, Measure, RunOutcome
from smviz.experiments.runner import list_pending_runs
from smviz.experiments.tables import (
    TextTable,
    build_comparison_table,
    build_summary_table,
    list_summary_measures,
)


class ReportOptions(NamedTuple):
    measure: str = ""
    """A key of `MEASURES`. The default measure replaces one that no run has."""
    baseline: str = ""
    source: str = ""
    """The name of the one source to show, or "" for all."""
    sort_column: str = ""
    is_descending: bool = False


class RunColumn(NamedTuple):
    title: str
    get_value: Callable[[FinishedRun], str | float | None]
    format_number: Callable[[float], str] = "{:,.0f}".format

    def format_cell(self, run: FinishedRun) -> str:
        value = self.get_value(run)
        return (
            "–" if value is None else value if isinstance(value, str) else self.format_number(value)
        )


class LinkedTable(NamedTuple):
    table: TextTable
    runs: Sequence[FinishedRun | None]
    """The run that each row opens."""


class ExperimentReport(NamedTuple):
    analysis: ExperimentAnalysis
    measure: Measure
    baseline_index: int
    pending_count: int
    curves: LearningCurves
    summary: LinkedTable
    comparisons: LinkedTable
    run_columns: Sequence[RunColumn]
    sorted_runs: Sequence[FinishedRun]

    def describe_target(self, target: CurveTarget) -> str:
        """Return the tooltip of a position in the chart."""
        (case, variant_index, _), outcome = target.run
        definition, measure = self.analysis.definition, self.measure
        label = definition.variant_labels[variant_index]
        if target.point:
            mean, low, high, count = target.point.estimate
            interval = f" ({measure.format_value(low)} to {measure.format_value(high)})"
            return (
                f"{label}: mean of {count:,} is {measure.format_value(mean)}"
                f"{'' if low is None else interval}. Click to open the run nearest to it."
            )
        source = definition.sources[case.source_index]
        return (
            f"{label} on {source.name}, {outcome.train_size:,} words, "
            f"seed {case.seed}: {measure.format_value(measure.get_value(outcome))}. Click to open."
        )


def _create_measure_column(measure: Measure) -> RunColumn:
    def format_number(value: float) -> str:
        if measure.is_binary:
            return "yes" if value else "no"
        is_count = measure.name in ("final_states", "first_wrong_step")
        return f"{value:,.0f}" if is_count else measure.format_value(value)

    return RunColumn(measure.title, lambda run: measure.get_value(run.outcome), format_number)


def _describe_cause(outcome: RunOutcome) -> str:
    return outcome.error if outcome.timeout is None else f"over {outcome.timeout:g} s"


def _list_run_columns(
    analysis: ExperimentAnalysis, measure: Measure, baseline_index: int
) -> list[RunColumn]:
    definition = analysis.definition
    sources, labels = definition.sources, definition.variant_labels
    source = RunColumn("Sample", lambda run: sources[run.plan.case.source_index].name)
    difference = RunColumn(
        "Difference",
        lambda run: analysis.compute_difference(run, baseline_index, measure),
        lambda value: measure.format_value(value, "+"),
    )
    status = RunColumn("Status", lambda run: run.outcome.status)
    cause = RunColumn("Cause", lambda run: _describe_cause(run.outcome))
    has_failures = any(run.outcome.status != "ok" for run in analysis.runs)
    return [
        RunColumn("Algorithm", lambda run: labels[run.plan.variant_index]),
        *([source] if sources[1:] else []),
        RunColumn("Size", lambda run: run.outcome.train_size),
        RunColumn("Seed", lambda run: run.plan.case.seed),
        *([status] if has_failures else []),
        _create_measure_column(measure),
        *([difference] if labels[1:] else []),
        *(
            _create_measure_column(item)
            for item in list_summary_measures(analysis)
            if item != measure
        ),
        *([cause] if has_failures else []),
    ]


def _sort_runs(
    runs: list[FinishedRun], column: RunColumn, is_descending: bool
) -> list[FinishedRun]:
    """Sort `runs` by `column`. Those without a value come last in both directions."""
    valued = [(value, run) for run in runs if (value := column.get_value(run)) is not None]
    valued.sort(key=lambda item: item[0], reverse=is_descending)
    return [run for _, run in valued] + [run for run in runs if column.get_value(run) is None]


def build_report(
    definition: ExperimentDefinition, outcomes: Mapping[str, RunOutcome], options: ReportOptions
) -> ExperimentReport:
    names, labels = [source.name for source in definition.sources], definition.variant_labels
    source_index = names.index(options.source) if options.source in names else None
    baseline_index = labels.index(options.baseline) if options.baseline in labels else 0
    analysis = ExperimentAnalysis(definition, outcomes, source_index)
    measure = MEASURES.get(options.measure)
    if measure is None or measure not in analysis.measures:
        measure = analysis.default_measure

    summary = LinkedTable(
        build_summary_table(analysis, measure, list_summary_measures(analysis)),
        [analysis.find_worst_run(runs, measure) for runs in analysis.groups.values()],
    )
    comparisons = LinkedTable(TextTable("", ["Algorithm"], []), [])
    if analysis.runs:
        by_variant = group_runs(analysis.runs, lambda plan: plan.variant_index)
        comparisons = LinkedTable(
            build_comparison_table(analysis, measure, baseline_index),
            [
                analysis.find_worst_run(by_variant[index], measure, baseline_index)
                if index in by_variant
                else None
                for index in range(len(labels))
                if index != baseline_index
            ],
        )
    columns, runs = _list_run_columns(analysis, measure, baseline_index), analysis.runs
    for column in columns:
        if column.title == options.sort_column:
            runs = _sort_runs(runs, column, options.is_descending)
    return ExperimentReport(
        analysis,
        measure,
        baseline_index,
        len(list_pending_runs(definition, outcomes)),
        compute_curves(analysis, measure),
        summary,
        comparisons,
        columns,
        runs,
    )
