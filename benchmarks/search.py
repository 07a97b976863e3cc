"""Measures the search learner on public and random samples. An interrupted benchmark resumes."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click

import smviz
from benchmarks import markdown, process, search_cases
from benchmarks.data import RESULTS, data_argument
from benchmarks.markdown import format_number
from benchmarks.process import ProcessResult
from benchmarks.search_cases import Case, parse_language_name
from benchmarks.store import ResultStore
from smviz.algebra.generation import DatasetSize
from smviz.experiments.results_file import compute_code_version
from smviz.learning.search import load_compiled_kernel

MLREGTEST_SUITES = "tuning", "held-out", "fresh-small", "fresh-mid"
DIRECTORY_SUITES = "stamina_more", "signature", "composite"
SUITES = *MLREGTEST_SUITES, "stamina", *DIRECTORY_SUITES, *search_cases.RECIPES
SOLVED_ACCURACY = 0.99
TESTS = "SR", "LR", "SA", "LA"


class CaseRunner(NamedTuple):
    store: ResultStore
    options: str
    timeout: float

    def run_learner(self, case: Case, method: str, *options: str) -> ProcessResult:
        command = process.build_learn_command(case.train, method, *case.scoring, *options)
        if not (run := self.store.load_result(command, self.timeout)):
            self.store.save_result(command, run := process.run_command(command, self.timeout))
            click.echo(
                f"{case.name}, {method}: {run.error or markdown.format_seconds(run)}", err=True
            )
        if not run.is_successful:
            raise click.ClickException(f"{case.name}: {run.error or 'timed out'}")
        return run

    def run_search(self, case: Case) -> tuple[ProcessResult, Path]:
        """Run the search on `case`, and return the result and the path of the saved model."""
        name = re.sub(r"\W+", "-", f"{case.train.parent.name} {case.name} {self.options}")
        model = self.store.directory / f"models/{name}.json"
        model.parent.mkdir(parents=True, exist_ok=True)
        options = *case.options, *shlex.split(self.options), "-o", str(model), "--force"
        return self.run_learner(case, "search", *options), model


class CaseResult(NamedTuple):
    name: str
    run: ProcessResult
    accuracy: dict[str, float]
    """The accuracy on each non-empty test set, by set name."""
    is_exact: bool
    has_same_classes: bool


def evaluate_case(data: Path, case: Case, runner: CaseRunner) -> CaseResult:
    run, model = runner.run_search(case)
    learned, target = smviz.load_model(model).automaton(), search_cases.read_target(data, case.name)
    is_exact = smviz.shortest_difference(learned, target) is None
    has_same_classes = is_exact or smviz.analyse(learned).classes == smviz.analyse(target).classes
    accuracy = {Path(test["source"]).stem[-2:]: test["accuracy"] for test in run.output["tests"]}
    return CaseResult(case.name, run, accuracy, is_exact, has_same_classes)


def format_group_row(title: str, group: list[CaseResult]) -> dict[str, str]:
    scores = {
        test: [result.accuracy[test] for result in group if test in result.accuracy]
        for test in TESTS
    }
    return {
        "Languages": title,
        "Number": format_number(len(group)),
        **{
            test: format_number(mean(values) if values else None, 3)
            for test, values in scores.items()
        },
        "Mean": format_number(mean(mean(result.accuracy.values()) for result in group), 3),
        "Exact": format_number(sum(result.is_exact for result in group)),
        "Same classes": format_number(sum(result.has_same_classes for result in group)),
        "Mean wall seconds": format_number(mean(result.run.wall_seconds for result in group), 1),
        "Most wall seconds": format_number(max(result.run.wall_seconds for result in group), 1),
    }


def format_languages_table(results: list[CaseResult], per_language: bool) -> str:
    groups: dict[str, list[CaseResult]] = defaultdict(list, All=results)
    title_functions: list[Callable[[str], str]] = [
        lambda name: f"{int(parse_language_name(name)[0])} letters",
        lambda name: name if per_language else parse_language_name(name)[1],
    ]
    for get_title in title_functions:
        for result in results:
            groups[get_title(result.name)].append(result)
    return markdown.format_table([format_group_row(*group) for group in groups.items()])


def build_comparison_table(cases: list[Case], runner: CaseRunner) -> str:
    """Return a row for each case that compares the search with the better order of EDSM."""
    rows, tests, edsm_scores = [], [], []
    for case in cases:
        search = runner.run_search(case)[0]
        tests.append(search.output["tests"][0])
        edsm_runs = (
            runner.run_learner(case, "prefix", "--order", order) for order in ("paper", "edsm")
        )
        edsm_scores.append(max(run.output["tests"][0]["balanced_accuracy"] for run in edsm_runs))
        selection = search.output["selection"]
        estimate = selection["estimate"] and selection["estimate"]["balanced_accuracy"]
        rows.append(
            {
                "Instance": case.name,
                "Search": format_number(tests[-1]["balanced_accuracy"], 3),
                "Harmonic": format_number(tests[-1]["harmonic_bcr"], 3),
                "Estimate": format_number(estimate, 3),
                "EDSM": format_number(edsm_scores[-1], 3),
                "States": format_number(search.output["final_states"]),
                "Disagreements": format_number(len(search.output["disagreeing_lines"])),
                "Winner": selection["winner"],
                "Wall seconds": format_number(search.wall_seconds, 1),
            }
        )
    scores = [test["balanced_accuracy"] for test in tests]
    least_lead = min(score - edsm for score, edsm in zip(scores, edsm_scores, strict=True))
    return markdown.format_table(rows) + (
        f"\nMean balanced accuracy {mean(scores):.3f}, and {mean(edsm_scores):.3f} for EDSM. "
        f"Mean harmonic score {mean(test['harmonic_bcr'] for test in tests):.3f}. "
        f"The least lead over EDSM is {least_lead:+.3f}. Accuracy is at least {SOLVED_ACCURACY} on "
        f"{sum(test['accuracy'] >= SOLVED_ACCURACY for test in tests)} of {len(tests)}.\n"
    )


def list_cases(suite: str, data: Path, name_pattern: str, results: Path) -> list[Case]:
    if suite.startswith("fresh"):
        size: DatasetSize = "mid" if suite == "fresh-mid" else "small"
        names = [
            name
            for name in search_cases.list_unpublished_names(data, size)
            if re.search(name_pattern, name)
        ]
        return [search_cases.generate_case(data, name, size, results / "sets") for name in names]
    if suite in search_cases.RECIPES:
        return [
            search_cases.draw_case(name, *draw, results / "sets" / suite)
            for name, draw in search_cases.list_draws(suite).items()
            if re.search(name_pattern, name)
        ]
    if suite == "stamina":
        cases = search_cases.iter_stamina_cases(data)
    elif suite in DIRECTORY_SUITES:
        cases = search_cases.iter_directory_cases(data / "data" / suite)
    else:
        cases = search_cases.iter_published_cases(data, held_out=suite == "held-out")
    return [case for case in cases if re.search(name_pattern, case.name)]


@click.command(help=__doc__)
@data_argument
@click.option("--suite", "suites", type=click.Choice(SUITES), multiple=True, help="Default: all.")
@click.option("--only", default="", metavar="REGEX", help="Run only the cases whose names match.")
@click.option("--each", is_flag=True, help="A row for each language, instead of each class.")
@click.option("--options", default="", help="More options for the search, as one string.")
@process.limit_option
@click.option(
    "--results", type=click.Path(path_type=Path), default=RESULTS, help="The result directory."
)
def main(
    data: Path,
    suites: tuple[str, ...],
    only: str,
    each: bool,
    options: str,
    limit: float,
    results: Path,
) -> None:
    cases_by_suite = {suite: list_cases(suite, data, only, results) for suite in suites or SUITES}
    if not any(cases_by_suite.values()):
        raise click.UsageError("the suites have no such name")
    load_compiled_kernel()
    process.compile_kernel()
    version = compute_code_version()
    runner = CaseRunner(ResultStore(results, version), options, limit)
    click.echo(f"Code {version}, {f'options `{options}`' if options else 'default settings'}.")
    for suite, cases in cases_by_suite.items():
        if not cases:
            continue
        if suite not in MLREGTEST_SUITES:
            table = build_comparison_table(cases, runner)
        else:
            table = format_languages_table(
                [evaluate_case(data, case, runner) for case in cases], each
            )
        click.echo(f"\n### {suite}\n\n{table}")


if __name__ == "__main__":
    main()
