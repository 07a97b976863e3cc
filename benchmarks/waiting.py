"""Times whole `smviz` commands, from launch to exit, with an empty and with a filled kernel cache.

Each empty cache is a temporary XDG_CACHE_HOME, so this runs on Linux only.
"""

import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import click

import start
from benchmarks import markdown, process
from benchmarks.data import data_argument, get_instance

TIMEOUT_SECONDS = 90


def write_traces(path: Path, labels_by_word: dict[str, bool]) -> Path:
    """Write `labels_by_word`, whose letters are digits, to `path` in the Abbadingo format."""
    letter_count = len(set("".join(labels_by_word)))
    lines = [f"{len(labels_by_word)} {letter_count}"]
    lines += [" ".join([f"{label:d} {len(word)}", *word]) for word, label in labels_by_word.items()]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def generate_random_labels(letters: str, max_length: int) -> dict[str, bool]:
    """Return 10,000 distinct words over `letters`, of at most `max_length`, with random labels."""
    generator = random.Random(0)
    labels_by_word: dict[str, bool] = {}
    while len(labels_by_word) < 10_000:
        word = "".join(generator.choices(letters, k=generator.randint(1, max_length)))
        labels_by_word[word] = generator.random() < 0.5
    return labels_by_word


def measure_command(title: str, command: list[str], cache_directory: Path) -> dict[str, str]:
    with patch.dict(os.environ, XDG_CACHE_HOME=str(cache_directory)):
        result = process.run_command(command, TIMEOUT_SECONDS)
    if result.error:
        raise click.ClickException(f"{title}: {result.error}")
    seconds = f"{'> ' if result.timed_out else ''}{result.wall_seconds:.1f}"
    click.echo(f"{title}: {seconds}", err=True)
    return {"Work": title, "Seconds": seconds}


def measure_setup(cache_directory: Path) -> dict[str, str]:
    start_time = perf_counter()
    with (
        patch.dict(os.environ, XDG_CACHE_HOME=str(cache_directory)),
        patch.object(start, "PYTHON", Path(sys.executable)),
    ):
        start.compile_kernels()
    return {"Work": "Compilation in start.py", "Seconds": f"{perf_counter() - start_time:.1f}"}


@click.command(help=__doc__)
@data_argument
def main(data: Path) -> None:
    stamina = {number: get_instance(data, "stamina", str(number)).train for number in (1, 3, 24)}
    first_commands = {
        "DFA from STAMINA 3": process.build_learn_command(stamina[3], "prefix"),
        "Monoid from STAMINA 1": process.build_learn_command(stamina[1], "interfix"),
        "Search on STAMINA 1 for one second": process.build_learn_command(
            stamina[1], "search", "--seconds", "1"
        ),
    }
    samples = {
        "a⁰…a¹⁷⁰": {"0" * length: length == 170 for length in range(171)},
        "random labels, 2 letters, length ≤ 20": generate_random_labels("01", 20),
        "random labels, 4 letters, length ≤ 15": generate_random_labels("0123", 15),
    }
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        rows = [
            measure_command(f"{title}, empty cache", command, directory / f"empty{index}")
            for index, (title, command) in enumerate(first_commands.items())
        ]
        rows.append(measure_setup(directory / "filled"))
        files = {
            title: write_traces(directory / f"{index}.txt", labels_by_word)
            for index, (title, labels_by_word) in enumerate(samples.items())
        }
        commands = first_commands | {
            f"Monoid from {title}": process.build_learn_command(file, "interfix")
            for title, file in (files | {"STAMINA 24": stamina[24]}).items()
        }
        rows += [measure_command(*item, directory / "filled") for item in commands.items()]
    click.echo(markdown.format_table(rows))


if __name__ == "__main__":
    main()
