"""Summaries and paired comparisons of the finished runs of an experiment."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, TypeVar

from smviz.core.cancelling import checkpoint
from smviz.experiments.definition import CaseKey, ExperimentDefinition, PlannedRun
from smviz.experiments.outcomes import MEASURES, Measure, RunOutcome
from smviz.experiments.statistics import Estimate, adjust_by_holm, estimate_mean, run_wilcoxon_test

K = TypeVar("K", bound=Hashable)


class FinishedRun(NamedTuple):
    plan: PlannedRun
    outcome: RunOutcome


class PairedComparison(NamedTuple):
    """One variant against the baseline, on the cases where both have a value."""

    variant: str
    baseline: str
    wins: int
    ties: int
    losses: int
    unpaired: int
    """The cases in which a run of the pair failed, timed out or has no value."""
    mean_difference: float | None
    p_value: float
    adjusted_p_value: float
    """`p_value` after Holm's adjustment over all variants."""
    favours_variant: bool
    """The direction of the test: whether the wins have the greater rank sum."""


def group_runs(
    runs: Iterable[FinishedRun], get_key: Callable[[PlannedRun], K]
) -> dict[K, list[FinishedRun]]:
    groups: dict[K, list[FinishedRun]] = defaultdict(list)
    for run in runs:
        groups[get_key(run.plan)].append(run)
    return dict(groups)


class ExperimentAnalysis:
    """The runs of `definition` that have an outcome, for one source or for all."""

    def __init__(
        self,
        definition: ExperimentDefinition,
        outcomes: Mapping[str, RunOutcome],
        source_index: int | None = None,
    ) -> None:
        self.definition = definition
        self.runs = [
            FinishedRun(plan, outcomes[plan.key])
            for plan in definition.runs
            if plan.key in outcomes and source_index in (None, plan.case.source_index)
        ]

    @cached_property
    def measures(self) -> list[Measure]:
        """The measures that some run has. The first is the default."""
        return [
            measure
            for measure in MEASURES.values()
            if any(measure.get_value(run.outcome) is not None for run in self.runs)
        ]

    @property
    def default_measure(self) -> Measure:
        return next(iter(self.measures or MEASURES.values()))

    @cached_property
    def groups(self) -> dict[tuple[int, int], list[FinishedRun]]:
        """The runs by training size (0 if there is none) and variant index, in that order."""
        groups = group_runs(self.runs, lambda plan: (plan.case.train_size or 0, plan.variant_index))
        return dict(sorted(groups.items()))

    @cached_property
    def _runs_by_case(self) -> dict[tuple[CaseKey, int], FinishedRun]:
        return {(run.plan.case, run.plan.variant_index): run for run in self.runs}

    def find_paired_run(self, run: FinishedRun, variant_index: int) -> FinishedRun | None:
        return self._runs_by_case.get((run.plan.case, variant_index))

    def compute_difference(
        self, run: FinishedRun, baseline_index: int, measure: Measure
    ) -> float | None:
        baseline = self.find_paired_run(run, baseline_index)
        return measure.compute_difference(run.outcome, baseline.outcome) if baseline else None

    def _average_by_replicate(self, values: Iterable[tuple[CaseKey, float | None]]) -> list[float]:
        """Average the values that share a source and a seed, since they are not independent."""
        replicates = defaultdict(list)
        for (source_index, _, seed), value in values:
            is_fixed = self.definition.has_fixed_samples(self.definition.sources[source_index])
            if value is not None:
                replicates[source_index, 0 if is_fixed else seed].append(value)
        return [fmean(replicate) for replicate in replicates.values()]

    def estimate_measure(self, runs: Iterable[FinishedRun], measure: Measure) -> Estimate | None:
        checkpoint()
        values = self._average_by_replicate(
            (plan.case, measure.get_value(outcome)) for plan, outcome in runs
        )
        return estimate_mean(values, measure) if values else None

    def compare_variants(self, measure: Measure, baseline_index: int) -> list[PairedComparison]:
        """Compare every other variant with the baseline, in the order of the variants."""
        labels, sign = self.definition.variant_labels, 1 if measure.is_higher_better else -1
        runs_by_variant = group_runs(self.runs, lambda plan: plan.variant_index)
        comparisons = []
        for index, label in enumerate(labels):
            if index == baseline_index:
                continue
            checkpoint()
            differences = [
                (run.plan.case, self.compute_difference(run, baseline_index, measure))
                for run in runs_by_variant.get(index, ())
            ]
            gains = [sign * value for _, value in differences if value is not None]
            means = [round(mean, 12) for mean in self._average_by_replicate(differences)]
            p_value, rank_excess = run_wilcoxon_test(means)
            comparisons.append(
                PairedComparison(
                    label,
                    labels[baseline_index],
                    wins=sum(gain > 0 for gain in gains),
                    ties=gains.count(0),
                    losses=sum(gain < 0 for gain in gains),
                    unpaired=len(differences) - len(gains),
                    mean_difference=fmean(means) if means else None,
                    p_value=p_value,
                    adjusted_p_value=p_value,
                    favours_variant=sign * rank_excess > 0,
                )
            )
        adjusted = adjust_by_holm([comparison.p_value for comparison in comparisons])
        return [
            comparison._replace(adjusted_p_value=p_value)
            for comparison, p_value in zip(comparisons, adjusted, strict=True)
        ]

    def find_worst_run(
        self, runs: list[FinishedRun], measure: Measure, baseline_index: int | None = None
    ) -> FinishedRun:
        """Return the run with the worst value, or with the largest loss against the baseline."""

        def get_gain(run: FinishedRun) -> tuple[bool, float]:
            value = measure.get_value(run.outcome)
            if baseline_index is not None:
                value = self.compute_difference(run, baseline_index, measure)
            return value is None, (value or 0) * (1 if measure.is_higher_better else -1)

        return min(runs, key=get_gain)
