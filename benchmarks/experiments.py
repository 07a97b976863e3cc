"""Measures an experiment of 1,200 runs on samples of 100 words, and the overhead of each run."""

import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click

import smviz
from benchmarks import markdown, process
from smviz.experiments.results import ExperimentResults
from smviz.experiments.runner import ExperimentProgress

EXPRESSIONS = "(a|b)*aba(a|b)*", "(a|ba)*", "(b*ab*a)*b*"
HEURISTICS = "edsm", "frequency", "future", "states-merged"


def time_command() -> float:
    """Return the wall time of `smviz experiment`, from its start to its printed tables."""
    with TemporaryDirectory() as directory:
        output = Path(directory, "runs.csv")
        command = [sys.executable, "-m", "smviz", "experiment", "-o", str(output)]
        command += ["--regex", *EXPRESSIONS, "--heuristic", *HEURISTICS]
        run = process.run_command([*command, "--train-size", "100", "--seeds", "100"], 110)
        if not run.is_successful:
            raise click.ClickException(run.error or "timed out")
        rows = csv.DictReader(output.read_text(encoding="utf-8").splitlines())
        if [row["status"] for row in rows] != ["ok"] * 1200:
            raise click.ClickException("some runs did not succeed")
    return run.wall_seconds


def time_direct_calls(results: ExperimentResults) -> float:
    """Return the seconds for learning and scoring the runs of `results` in a plain loop."""
    seconds = 0.0
    for index, row in enumerate(results.rows):
        training, test, _ = results.build_case(index)
        start_time = perf_counter()
        graph, settings = smviz.build_graph(training), smviz.Settings(row["heuristic"])
        smviz.evaluate(smviz.Learner(graph, settings, compiled=True).run(), test.sample)
        seconds += (perf_counter() - start_time) if index else 0  # the first loads the kernel
    return seconds


def measure_overhead(heuristics: tuple[str, ...]) -> float:
    """Return the seconds that one worker adds to a run, including drawing, grading and the CSV."""
    times: list[float] = []

    def record_time(_: ExperimentProgress) -> None:
        times.append(perf_counter())

    with TemporaryDirectory() as directory:
        results = smviz.experiment(
            [smviz.from_regex(expression) for expression in EXPRESSIONS],
            heuristics,
            train_sizes=100,
            seeds=100 // len(heuristics),
            jobs=1,
            output=Path(directory, "runs.csv"),
            progress=record_time,
        )
    return (times[-1] - times[1] - time_direct_calls(results)) / (len(results) - 1)


@click.command(help=__doc__)
def main() -> None:
    process.compile_kernel()
    rows = [{"Task": "1,200 runs, all cores", "Target": "15 s", "Time": f"{time_command():.1f} s"}]
    for heuristics in HEURISTICS, HEURISTICS[:1]:
        task = f"Overhead of a run, {len(heuristics)} on each drawn sample"
        time = f"{1000 * measure_overhead(heuristics):.1f} ms"
        rows.append({"Task": task, "Target": "5 ms", "Time": time})
    click.echo(markdown.format_table(rows))


if __name__ == "__main__":
    main()
