"""The results of an experiment, as Python users see them."""

import os
from collections.abc import Mapping
from typing import Any

from smviz.core.arguments import require_index
from smviz.core.errors import InputError
from smviz.core.tables import Table
from smviz.drawing.palette import LIGHT_THEME
from smviz.drawing.picture import Picture
from smviz.drawing.svg import render_svg
from smviz.experiments.analysis import ExperimentAnalysis, PairedComparison
from smviz.experiments.curves import build_curves_picture, compute_curves
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.measurement import learn_variant
from smviz.experiments.outcomes import Measure, RunOutcome, get_measure
from smviz.experiments.results_file import format_runs_csv
from smviz.experiments.sources import ExperimentCase
from smviz.experiments.statistics import Estimate
from smviz.experiments.tables import (
    RUN_COLUMNS,
    TextTable,
    build_run_record,
    build_tables,
    describe_statuses,
    format_latex_tables,
)
from smviz.formats.output import write_text
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.model import Model


def find_variant_index(definition: ExperimentDefinition, label: str | None) -> int:
    """Return the index of the variant called `label`, or 0 for None."""
    labels = definition.variant_labels
    if label is not None and label not in labels:
        choices = ", ".join(f"“{choice}”" for choice in labels)
        raise InputError(f"there is no variant “{label}”; choose {choices}")
    return 0 if label is None else labels.index(label)


class ExperimentResults:
    """The runs of an experiment, with their statistics. `experiment` returns one.

    A `measure` parameter takes the name of a numeric column, such as "is_exact". Its default is
    "balanced_accuracy", or "perplexity" for samples without rejected traces. A `baseline` parameter
    takes one of `variants`, by default the first.

    Parameters
    ----------
    definition
        The sources, variants, sizes and seeds.
    outcomes
        The outcome of each finished run, by its key.
    """

    def __init__(
        self, definition: ExperimentDefinition, outcomes: Mapping[str, RunOutcome]
    ) -> None:
        self.analysis = ExperimentAnalysis(definition, outcomes)
        self.definition = definition
        self.variants = definition.variant_labels
        self.rows: list[dict[str, Any]] = [
            build_run_record(definition, run) for run in self.analysis.runs
        ]
        """A dict for each run, with the columns of the CSV file."""

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<ExperimentResults: {describe_statuses(self.analysis).removesuffix('.')}>"

    def __str__(self) -> str:
        return self.format_text()

    def _repr_html_(self) -> str:
        tables = [
            Table(table.columns, table.rows).format_html(100, table.caption)
            for table in self._build_tables(None, None)
        ]
        return "".join(tables) + render_svg(self.draw_curves(), LIGHT_THEME)

    def _get_measure(self, name: str | None) -> Measure:
        return self.analysis.default_measure if name is None else get_measure(name)

    def _build_tables(self, measure: str | None, baseline: str | None) -> list[TextTable]:
        baseline_index = find_variant_index(self.definition, baseline)
        return build_tables(self.analysis, self._get_measure(measure), baseline_index)

    def to_dataframe(self) -> Any:
        """Return `rows` as a `pandas.DataFrame`. Raise `ImportError` without pandas."""
        return Table(RUN_COLUMNS, ([*row.values()] for row in self.rows)).to_dataframe()

    def summarize(self, measure: str | None = None) -> dict[tuple[str, int | None], Estimate]:
        """Return the `mean`, `low` and `high` of `measure`, by variant and training size."""
        selected = self._get_measure(measure)
        return {
            (self.variants[variant_index], train_size or None): estimate
            for (train_size, variant_index), runs in self.analysis.groups.items()
            if (estimate := self.analysis.estimate_measure(runs, selected))
        }

    def compare(
        self, measure: str | None = None, baseline: str | None = None
    ) -> list[PairedComparison]:
        """Return the wins, ties, losses and p-value of each other variant against `baseline`."""
        baseline_index = find_variant_index(self.definition, baseline)
        return self.analysis.compare_variants(self._get_measure(measure), baseline_index)

    def build_case(self, index: int) -> ExperimentCase:
        """Return the `training` sample, the `test` set and the `target` of row `index`."""
        plan = self.analysis.runs[require_index("index", index, len(self))].plan
        return self.definition.build_case(plan.case)

    def replay(self, index: int) -> Learner | Model:
        """Repeat the run of row `index`. A method that has no steps returns only its model."""
        training, plan = self.build_case(index).training, self.analysis.runs[index].plan
        variant = self.definition.variants[plan.variant_index]
        learned = learn_variant(variant, training, plan.case.seed)
        return learned.learner or learned.model

    def draw_curves(self, measure: str | None = None) -> Picture:
        return build_curves_picture(compute_curves(self.analysis, self._get_measure(measure)))

    def format_text(self, measure: str | None = None, baseline: str | None = None) -> str:
        """Return the summary and the paired comparisons as aligned text."""
        tables = [table.format_text() for table in self._build_tables(measure, baseline)]
        return "\n\n".join([describe_statuses(self.analysis), *tables])

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a row for each run to `path`. Raise `InputError` on failure."""
        write_text(path, format_runs_csv(self.analysis))

    def write_latex(
        self, path: str | os.PathLike[str], measure: str | None = None, baseline: str | None = None
    ) -> None:
        """Write the summary and the paired comparisons to `path` as LaTeX tables."""
        write_text(path, format_latex_tables(self._build_tables(measure, baseline)))
