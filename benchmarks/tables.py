"""Regenerates the paper's STAMINA and PAutomaC tables, with our results beside the paper's."""

import resource
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmarks import markdown, process
from benchmarks.data import (
    RESULTS,
    Row,
    data_argument,
    get_instance,
    instances_option,
    read_expected_rows,
)
from benchmarks.markdown import format_number
from smviz.cli.arguments import build_settings
from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.options import algorithm_option, heuristic_option, parameter_option
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.entry_points import run_definition
from smviz.experiments.outcomes import MEASURES, RunOutcome
from smviz.experiments.results_file import compute_code_version
from smviz.experiments.runner import ExperimentProgress
from smviz.experiments.sources import TraceSource, compute_digest
from smviz.experiments.variants import Variant, describe_settings
from smviz.formats.testing_set import TestSet
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.settings import AUTHORS_ALERGIA


class StructureColumns(NamedTuple):
    title: str
    input_column: str
    """The paper's column for the size of the graph."""
    stem: str
    """The prefix of the paper's other columns for this structure."""


STRUCTURES = {
    "prefix": StructureColumns("DFA", "prefix_tree_states", "dfa"),
    "interfix": StructureColumns("monoid", "interfix_states", "monoid"),
}
COMPETITIONS = {"stamina": ("STAMINA", "balanced_accuracy"), "pautomac": ("PAutomaC", "perplexity")}


def read_source(data: Path, competition: str, number: str) -> TraceSource:
    train, scoring = get_instance(data, competition, number)
    paths = dict(zip(scoring[::2], scoring[1::2], strict=True))
    test = TestSet.from_file(paths["--test"])
    if "--solution" in paths:
        test = test.load_solution(paths["--solution"])
    return TraceSource(f"{competition} {number}", read_sample(train), test)


def print_progress(progress: ExperimentProgress) -> None:
    click.echo(f"{progress.finished_count} of {progress.run_count} runs finished", err=True)


def format_seconds(outcome: RunOutcome) -> str:
    if (seconds := outcome.learn_seconds) is not None:
        return format_number(seconds, 4 if seconds < 1 else 2)
    return "failed" if outcome.timeout is None else f"> {outcome.timeout:,.0f}"


def format_row(
    paper: Row, run: RunOutcome, structure: StructureColumns, measure: str
) -> dict[str, str]:
    def format_cells(
        title: str, smviz_value: str, column: str, decimals: int = 0
    ) -> dict[str, str]:
        paper_cells = (
            {f"Paper's {title}": format_number(paper[column], decimals)} if column in paper else {}
        )
        return {title.capitalize(): smviz_value, **paper_cells}

    stem = structure.stem
    true_perplexity = paper.get("true_perplexity")
    return {
        "Instance": paper["instance"],
        **format_cells("input", format_number(run.initial_states), structure.input_column),
        **format_cells("states", format_number(run.final_states), f"{stem}_states"),
        **format_cells("seconds", format_seconds(run), f"{stem}_seconds", 2),
        **format_cells(
            measure.replace("_", " "),
            format_number(MEASURES[measure].get_value(run), 2),
            f"{stem}_{measure}",
            2,
        ),
        **(
            {}
            if true_perplexity is None
            else {"True perplexity": format_number(true_perplexity, 2)}
        ),
    }


def format_summary(
    results: list[tuple[Row, RunOutcome]], structure: StructureColumns, measure: str
) -> str:
    column, sign = f"{structure.stem}_{measure}", -1 if measure == "perplexity" else 1
    scored = [
        (row, score)
        for row, run in results
        if (score := MEASURES[measure].get_value(run)) is not None
    ]
    matched_count = sum(
        sign * round(score, 2) >= sign * float(row[column]) for row, score in scored if row[column]
    )
    published_count = sum(bool(row[column]) for row, _ in results)
    text = (
        "At least as good as the paper, to its two decimals, "
        f"on {matched_count} of {published_count}."
    )
    if measure == "perplexity" and scored:
        excess = median(score / float(row["true_perplexity"]) - 1 for row, score in scored)
        text += f" The median is {excess:.1%} above the true perplexity."
    return text


@click.command(cls=ErrorReportingCommand, help=__doc__)
@data_argument
@click.option(
    "--table", "tables", type=click.Choice(list(COMPETITIONS)), multiple=True, help="Default: both."
)
@click.option(
    "--method", "methods", type=click.Choice(list(STRUCTURES)), multiple=True, help="Default: both."
)
@instances_option
@algorithm_option
@heuristic_option
@parameter_option
@click.option("--authors-alergia", is_flag=True, help="Test only as the paper's own code does.")
@click.option("--jobs", type=click.IntRange(1), default=1, help="Parallel runs.")
@process.limit_option
@click.option(
    "--results", type=click.Path(path_type=Path), default=RESULTS, help="The result directory."
)
def main(
    data: Path,
    tables: tuple[str, ...],
    methods: tuple[str, ...],
    instances: set[int] | None,
    algorithm: str | None,
    heuristic: str | None,
    parameters: tuple[str, ...],
    authors_alergia: bool,
    jobs: int,
    limit: float,
    results: Path,
) -> None:
    settings = build_settings(heuristic, algorithm=algorithm, parameters=parameters)
    if authors_alergia:
        settings = replace(settings, check="alergia", alergia=AUTHORS_ALERGIA)
    rows_by_table = {
        name: rows
        for name in tables or COMPETITIONS
        if (rows := read_expected_rows(data, f"paper_{name}", instances))
    }
    if not rows_by_table:
        raise click.UsageError("the tables have none of those instances")
    click.echo(f"{compute_code_version()}, settings: {describe_settings(settings)}.")
    results.mkdir(parents=True, exist_ok=True)
    errors = []
    for name, rows in rows_by_table.items():
        sources = tuple(read_source(data, name, row["instance"]) for row in rows)
        for method in methods or STRUCTURES:
            variant = Variant(describe_settings(settings), method, settings)
            definition = ExperimentDefinition(sources, (variant,), timeout=limit)
            digest = compute_digest(compute_code_version(), *(run.key for run in definition.runs))
            output = results / f"{name}-{method}-{digest}.csv"
            runs = run_definition(definition, output, False, jobs, print_progress).analysis.runs
            pairs = [(row, run.outcome) for row, run in zip(rows, runs, strict=True)]
            errors += [run.outcome.error for run in runs if run.outcome.error]
            (title, measure), structure = COMPETITIONS[name], STRUCTURES[method]
            table = [format_row(*pair, structure, measure) for pair in pairs]
            click.echo(f"\n### {title}: {structure.title}\n\n{markdown.format_table(table)}")
            click.echo(format_summary(pairs, structure, measure))
    if peak := resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / process.MAXRSS_PER_MB:
        click.echo(f"\nNo worker of this invocation needed over {peak:,.0f} MB.")
    if errors:
        raise click.ClickException(f"{len(errors)} runs failed, the first with: {errors[0]}")


if __name__ == "__main__":
    main()
