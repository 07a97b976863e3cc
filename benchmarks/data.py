"""The layout of a data directory: `data/stamina`, `data/pautomac` and `expected/*.tsv`."""

import csv
from pathlib import Path
from typing import NamedTuple

import click

Row = dict[str, str]
RESULTS = Path(__file__).parent / "results"

data_argument = click.argument(
    "data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)


class Instance(NamedTuple):
    train: Path
    scoring: tuple[str, ...]
    """The options with which `smviz learn` scores it."""


def get_instance(data: Path, competition: str, number: str) -> Instance:
    directory = data / "data" / competition
    if competition == "stamina":
        test = directory / f"{number}_test.txt"
        return Instance(directory / f"{number}_train.txt", ("--test", str(test)))
    stem = directory / f"{number}.pautomac"
    scoring = "--test", f"{stem}.test", "--solution", f"{stem}_solution.txt"
    return Instance(Path(f"{stem}.train"), scoring)


def read_expected_rows(data: Path, table: str, instances: set[int] | None = None) -> list[Row]:
    """Return the rows of `expected/{table}.tsv` for `instances`, or all rows if that is None."""
    path = data / "expected" / f"{table}.tsv"
    if not path.is_file():
        raise click.UsageError(f"{path} is missing")
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", restval="")
    return [row for row in rows if instances is None or int(row["instance"]) in instances]


def parse_instance_numbers(text: str) -> set[int]:
    numbers: set[int] = set()
    for part in text.split(","):
        first, _, last = part.partition("-")
        numbers.update(range(int(first), int(last or first) + 1))
    return numbers


instances_option = click.option(
    "--instances",
    type=parse_instance_numbers,
    metavar="LIST",
    help="Such as 1-5,8. All by default.",
)
