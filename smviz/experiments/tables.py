"""The tables of an experiment, for the window, the terminal, CSV and LaTeX."""

from collections.abc import Sequence
from typing import NamedTuple

from smviz.core.sentence import format_count
from smviz.drawing.latex import FALLBACK_MACRO, escape_text
from smviz.experiments.analysis import ExperimentAnalysis, FinishedRun, PairedComparison
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.outcomes import Measure, RunOutcome

RUN_COLUMNS = (
    *("source", "method", "heuristic", "variant", "seed"),
    *(field for field in RunOutcome._fields if field != "heuristic"),
)


def _use_minus_sign(number: str) -> str:
    return number.replace("-", "−")


class TextTable(NamedTuple):
    """Formatted cells. The first column holds names, and the others numbers."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def format_text(self) -> str:
        lines = [self.columns, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = (
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in lines
        )
        return "\n".join([self.caption, *aligned])

    def format_latex(self) -> str:
        # The braces keep a leading [ or * from being read as an argument of the preceding \\.
        header, *rows = (
            "{}" + " & ".join(map(escape_text, [name, *map(_use_minus_sign, cells)])) + r" \\"
            for name, *cells in (self.columns, *self.rows)
        )
        lines = [
            r"\begin{table}\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{escape_text(self.caption)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(self.columns) - 1)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def build_run_record(definition: ExperimentDefinition, run: FinishedRun) -> dict[str, object]:
    """Return the values of `run` by the names in `RUN_COLUMNS`."""
    (case, variant_index, _), outcome = run
    variant = definition.variants[variant_index]
    record = outcome._asdict() | {
        "source": definition.sources[case.source_index].name,
        "method": variant.method,
        "heuristic": outcome.heuristic
        or str((variant.settings and variant.settings.heuristic) or ""),
        "variant": variant.name,
        "seed": case.seed,
    }
    return {column: record[column] for column in RUN_COLUMNS}


def describe_statuses(analysis: ExperimentAnalysis) -> str:
    """Return a sentence that counts the runs, and those that did not succeed."""
    statuses: list[str] = [run.outcome.status for run in analysis.runs]
    parts = [
        f"{count:,} {text}"
        for status, text in (("timeout", "timed out"), ("failed", "failed"))
        if (count := statuses.count(status))
    ]
    return format_count(len(statuses), "run") + (f": {', '.join(parts)}." if parts else ".")


def build_summary_table(
    analysis: ExperimentAnalysis, measure: Measure, other_measures: Sequence[Measure]
) -> TextTable:
    """Return a row for each of `analysis.groups`, with the interval of `measure` only."""
    definition, rows = analysis.definition, []
    other_measures = [other for other in other_measures if other != measure]
    for (train_size, variant_index), runs in analysis.groups.items():
        success_count = sum(run.outcome.status == "ok" for run in runs)
        estimate = analysis.estimate_measure(runs, measure)
        interval = "–"
        if estimate and estimate.low is not None:
            interval = f"{measure.format_value(estimate.low)}–{measure.format_value(estimate.high)}"
        means = (analysis.estimate_measure(runs, other) for other in other_measures)
        rows.append(
            [
                definition.variant_labels[variant_index],
                *([f"{train_size:,}"] if train_size else []),
                f"{success_count:,}" + (f" of {len(runs):,}" if success_count < len(runs) else ""),
                measure.format_value(estimate.mean if estimate else None),
                interval,
                *(
                    other.format_value(mean.mean if mean else None)
                    for other, mean in zip(other_measures, means, strict=True)
                ),
            ]
        )
    columns = [
        "Algorithm",
        *(["Size"] if definition.train_sizes else []),
        *("Runs", measure.title, "95 % CI"),
        *(other.title for other in other_measures),
    ]
    return TextTable("Means over the successful runs", columns, rows)


def list_summary_measures(analysis: ExperimentAnalysis) -> list[Measure]:
    """Return the measures for a summary, which has room for one kind of accuracy."""
    minor_names = {"harmonic_bcr", "accuracy"} - {analysis.default_measure.name}
    return [measure for measure in analysis.measures if measure.name not in minor_names]


def _format_p_value(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value >= 0.001 else f"{max(p_value, 1e-300):.0e}"


def _describe_verdict(comparison: PairedComparison) -> str:
    if comparison.mean_difference is None:
        return "no pairs"
    if comparison.adjusted_p_value >= 0.05:
        return "not significant"
    return "better" if comparison.favours_variant else "worse"


def build_comparison_table(
    analysis: ExperimentAnalysis, measure: Measure, baseline_index: int
) -> TextTable:
    comparisons = analysis.compare_variants(measure, baseline_index)
    has_unpaired = any(comparison.unpaired for comparison in comparisons)
    rows = [
        [
            comparison.variant,
            *(f"{count:,}" for count in (comparison.wins, comparison.ties, comparison.losses)),
            *([f"{comparison.unpaired:,}"] if has_unpaired else []),
            measure.format_value(comparison.mean_difference, "+"),
            _format_p_value(comparison.p_value),
            _format_p_value(comparison.adjusted_p_value),
            _describe_verdict(comparison),
        ]
        for comparison in comparisons
    ]
    columns = [
        *("Algorithm", "Wins", "Ties", "Losses"),
        *(["Unpaired"] if has_unpaired else []),
        *("Difference", "p", "Holm p", "At 5 %"),
    ]
    baseline = analysis.definition.variant_labels[baseline_index]
    caption = f"{measure.title} against {baseline}, by Wilcoxon's signed-rank test"
    return TextTable(caption, columns, rows)


def build_tables(
    analysis: ExperimentAnalysis, measure: Measure, baseline_index: int
) -> list[TextTable]:
    """Return the summary, and the paired comparisons if there are several variants."""
    tables = [build_summary_table(analysis, measure, list_summary_measures(analysis))]
    if len(analysis.definition.variants) > 1:
        tables.append(build_comparison_table(analysis, measure, baseline_index))
    return tables


def format_latex_tables(tables: Sequence[TextTable]) -> str:
    """Return `tables` as LaTeX floats, for `\\input`."""
    body = "\n".join(table.format_latex() for table in tables)
    macro = f"{FALLBACK_MACRO}\n" if r"\smvizchar" in body else ""
    return f"% Needs \\usepackage{{amssymb}} and \\usepackage[T1]{{fontenc}}.\n{macro}{body}"
