"""Measures opening the largest PAutomaC instance, and a random file like MLRegTest's Mid size.

Building is the interfix graph with its edges and frequencies. Opening is reading the file,
building both graphs and creating both learners.
"""

import random
import string
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import markdown, process
from benchmarks.data import data_argument, get_instance, read_expected_rows
from benchmarks.markdown import format_number

SYMBOLS = string.ascii_letters + "áàǎéèěóòǒúùǔ"
LENGTHS = 20, 29


def write_random_traces(path: Path, trace_count: int) -> None:
    rng = random.Random(0)
    words = ("".join(rng.choices(SYMBOLS, k=rng.randint(*LENGTHS))) for _ in range(trace_count))
    lines = (f"{word}\t{rng.choice(['TRUE', 'FALSE'])}\n" for word in words)
    path.write_text("".join(lines), encoding="utf-8")


def measure_file(title: str, file: Path, repeats: int, timeout: float) -> dict[str, str]:
    """Return a table row with the minimum times and maximum memory of `repeats` runs on `file`."""
    command = [sys.executable, "-m", "benchmarks.opening", str(file)]
    runs = [process.run_command(command, timeout) for _ in range(repeats)]
    for run in runs:
        if not run.is_successful:
            raise click.ClickException(f"{title}: {run.error or 'timed out'}")
    row = {"File": title}
    for key in runs[0].output:
        decimals = 2 if key.endswith("seconds") else 0
        minimum = min(run.output[key] for run in runs)
        row[key.replace("_", " ").capitalize()] = format_number(minimum, decimals)
    return row | {"Peak MB": format_number(max(run.peak_mb for run in runs))}


@click.command(help=__doc__)
@data_argument
@click.option("--traces", type=click.IntRange(1), default=10_000, help="For the random file.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="The minimum time is reported.")
@process.limit_option
def main(data: Path, traces: int, repeats: int, limit: float) -> None:
    largest = max(
        read_expected_rows(data, "paper_pautomac"), key=lambda row: int(row["interfix_states"])
    )
    process.compile_kernel()
    with TemporaryDirectory() as directory:
        generated = Path(directory) / "random.txt"
        write_random_traces(generated, traces)
        files = {
            f"PAutomaC {largest['instance']}": get_instance(
                data, "pautomac", largest["instance"]
            ).train,
            "Random, MLRegTest form": generated,
        }
        click.echo(
            markdown.format_table([measure_file(*case, repeats, limit) for case in files.items()])
        )


if __name__ == "__main__":
    main()
