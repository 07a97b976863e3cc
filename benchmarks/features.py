"""Times each feature on the command line and in Python, on each trace file.

The nth file comes with the nth of three expressions, whose monoids grow tenfold and more.
A cell has the seconds of the whole command, and in brackets those of the call in a warm process.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import click

import smviz
from benchmarks import markdown, process
from smviz.core.assets import get_asset_path
from smviz.learning import search
from smviz.learning.blue_fringe import learner

EXPRESSIONS = "(ab)*", "(a|b)*a(a|b){7}", "(a|b)*a(a|b){11}"
HOMEWORK = "(aa)*", "(ab)*", "(a|b)*aba(a|b)*"
REPEAT_THRESHOLD_SECONDS = 2.0  # shorter calls run three times, and the minimum is reported


class Feature(NamedTuple):
    title: str
    arguments: list[object]
    call: Callable[[], object] | None = None


def iter_trace_features(file: Path, output_directory: Path) -> Iterator[Feature]:
    model = output_directory / "model.json"
    user_heuristic = get_asset_path("samples/heuristics/evidence.py")
    yield Feature(
        "Learn the DFA", ["learn", file, "--method", "prefix"], lambda: smviz.learn(file, "prefix")
    )
    yield Feature(
        "Learn the monoid and save it",
        ["learn", file, "-o", model],
        lambda: smviz.save_model(smviz.learn(file).model(), model),
    )
    yield Feature(
        "Learn the DFA by your own heuristic",
        ["learn", file, "--method", "prefix", "--heuristic", user_heuristic],
        lambda: smviz.learn(file, "prefix", heuristic=user_heuristic),
    )
    yield Feature(
        "Search for 20,000 moves",
        ["learn", file, "--method", "search", "--moves", 20_000],
        lambda: smviz.search(file, moves=20_000),
    )
    yield Feature(
        "Score the saved monoid",
        ["evaluate", model, "--test", file],
        lambda: smviz.evaluate(smviz.load_model(model), smviz.read_sample(file)),
    )
    yield Feature(
        "Inspect it",
        ["inspect", model],
        lambda: smviz.analyse(smviz.read_language(model)).classes,
    )
    yield Feature(
        "Compare two DFA runs",
        ["compare", file, "--method", "prefix", "--heuristic", "edsm", "--heuristic", "future"],
        lambda: smviz.compare(
            smviz.learn(file, "prefix", heuristic="edsm"),
            smviz.learn(file, "prefix", heuristic="future"),
        ),
    )
    figure, slides = output_directory / "figure.svg", output_directory / "slides.pdf"
    yield Feature("Export SVG", ["export", file, "-o", figure], lambda: smviz.export(file, figure))
    yield Feature(
        "Export ten PDF slides",
        ["export", file, "-o", slides, "--method", "interfix", "--steps", "1-10"],
        lambda: smviz.export(file, slides, method="interfix", steps="1-10"),
    )


def iter_language_features(size_index: int, output_directory: Path) -> Iterator[Feature]:
    expression = EXPRESSIONS[size_index]
    exercise = HOMEWORK[size_index]
    figure = output_directory / "cayley.svg"
    dataset_size = ("small", "mid", "large")[size_index]
    yield Feature(
        "Inspect the expression",
        ["inspect", "--regex", expression],
        lambda: smviz.analyse(smviz.from_regex(expression)).classes,
    )
    yield Feature(
        "Export its Cayley graphs",
        ["export", "--regex", expression, "-o", figure],
        lambda: smviz.export(smviz.from_regex(expression), figure),
    )
    yield Feature(
        "Generate Small, Mid or Large sets",
        [
            "generate",
            "--regex",
            HOMEWORK[-1],
            "--size",
            dataset_size,
            "-o",
            output_directory,
            "--force",
        ],
        lambda: smviz.mlregtest_sets(smviz.from_regex(HOMEWORK[-1]), dataset_size, 0),  # type: ignore[arg-type]
    )
    yield Feature(
        "Ten worksheets",
        ["homework", "--regex", exercise, "-o", output_directory, "--force"],
        lambda: smviz.write_homework(
            smviz.worksheets(smviz.from_regex(exercise), 10), output_directory, True
        ),
    )
    yield Feature(
        "Check a key",
        ["check", output_directory / "sheet_01.txt", output_directory / "keys/steps_01.txt"],
    )


def measure_best_seconds(function: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 and min(times, default=0) < REPEAT_THRESHOLD_SECONDS:
        started = perf_counter()
        function()
        times.append(perf_counter() - started)
    return min(times)


def measure_feature(feature: Feature, timeout: float) -> str:
    def run_feature_command() -> None:
        run = process.run_command(
            [sys.executable, "-m", "smviz", *map(str, feature.arguments)], timeout
        )
        if not run.is_successful:
            raise click.ClickException(f"{feature.title}: {run.error or 'timed out'}")

    text = f"{measure_best_seconds(run_feature_command):.2f}"
    return f"{text} ({measure_best_seconds(feature.call):.3f})" if feature.call else text


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@process.limit_option
def main(files: tuple[Path, ...], limit: float) -> None:
    learner.load_compiled_kernel()
    search.load_compiled_kernel()
    click.echo(f"smviz --help: {measure_feature(Feature('Help', ['--help']), limit)} s\n")
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for size, file in enumerate(files):
        with TemporaryDirectory() as directory:
            output_directory = Path(directory)
            for feature in (
                *iter_trace_features(file, output_directory),
                *iter_language_features(min(size, 2), output_directory),
            ):
                table[feature.title][file.name] = text = measure_feature(feature, limit)
                click.echo(f"{file.name}: {feature.title}: {text}", err=True)
    if table:
        click.echo(
            markdown.format_table([{"Seconds": title} | row for title, row in table.items()])
        )


if __name__ == "__main__":
    main()
