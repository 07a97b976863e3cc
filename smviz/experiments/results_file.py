"""The CSV file of an experiment's runs, which is also the journal that it resumes from."""

import csv
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from io import StringIO
from pathlib import Path

from smviz.core.errors import ExistingFileError, InputError
from smviz.experiments.analysis import ExperimentAnalysis, FinishedRun
from smviz.experiments.definition import ExperimentDefinition, PlannedRun
from smviz.experiments.outcomes import RunOutcome, format_cell
from smviz.experiments.tables import RUN_COLUMNS, build_run_record
from smviz.formats.output import check_writable, write_text
from smviz.formats.spreadsheet import format_csv
from smviz.formats.text import open_input_file

CSV_COLUMNS = *RUN_COLUMNS, "run_key", "code_version"
_COMPUTING_PACKAGES = "core", "algebra", "learning", "debugging", "experiments"


@cache
def compute_code_version() -> str:
    """Return a digest of the source files that determine the outcome of a run."""
    digest = hashlib.sha256()
    for package in _COMPUTING_PACKAGES:
        for file in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(file.read_bytes())
    return f"code-{digest.hexdigest()[:12]}"


def _format_csv_cell(value: object) -> str:
    """Format `value`, with a leading apostrophe on text that a spreadsheet would evaluate."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else format_cell(value)


def _format_rows(definition: ExperimentDefinition, runs: Iterable[FinishedRun]) -> str:
    rows = (
        [*build_run_record(definition, run).values(), run.plan.key, compute_code_version()]
        for run in runs
    )
    return format_csv([*map(_format_csv_cell, row)] for row in rows)


def format_runs_csv(analysis: ExperimentAnalysis) -> str:
    return format_csv([CSV_COLUMNS]) + _format_rows(analysis.definition, analysis.runs)


def read_outcomes(
    path: str | os.PathLike[str], definition: ExperimentDefinition, overwrite: bool
) -> dict[str, RunOutcome]:
    """Return the outcomes in `path` that belong to `definition` and to this version of the code.

    Raise `ExistingFileError` if the file has any other content, unless `overwrite`.
    """
    if Path(path).suffix.lower() != ".csv":
        raise InputError("the name of the results file must end in .csv", os.fspath(path))
    check_writable(path)
    if not Path(path).exists():
        return {}
    with open_input_file(path) as file:
        text = file.read().decode(errors="replace")
    complete_text = text[: text.rfind("\n") + 1]  # a killed process can leave a partial row
    reader = csv.DictReader(StringIO(complete_text, newline=""))
    keys = {(run.key, compute_code_version()) for run in definition.runs}
    outcomes, foreign_count, cause = {}, 0, "the file exists already"
    try:
        if reader.fieldnames == list(CSV_COLUMNS):
            for row in reader:
                if (row["run_key"], row["code_version"]) in keys:
                    outcomes[row["run_key"]] = RunOutcome.from_cells(row)
                else:
                    foreign_count += 1
            if not foreign_count:
                return outcomes
            cause += (
                f", and {foreign_count:,} of its runs have other inputs or another version of smviz"
            )
    except (csv.Error, ValueError, TypeError):
        cause += ", and is damaged"
    if overwrite:
        return outcomes
    raise ExistingFileError(cause, os.fspath(path))


@contextmanager
def open_journal(
    path: str | os.PathLike[str], definition: ExperimentDefinition, outcomes: dict[str, RunOutcome]
) -> Iterator[Callable[[PlannedRun, RunOutcome], None]]:
    """Yield a function that adds an outcome to `outcomes` and appends it to `path`.

    On entry and after success, the file is rewritten with `outcomes` in the order of the runs.
    """

    def append_outcome(run: PlannedRun, outcome: RunOutcome) -> None:
        outcomes[run.key] = outcome
        try:
            with Path(path).open("a", encoding="utf-8", newline="") as file:
                file.write(_format_rows(definition, [FinishedRun(run, outcome)]))
        except OSError as error:
            cause = f"the file cannot be written: {str(error.strerror).lower()}"
            raise InputError(cause, os.fspath(path)) from None

    write_text(path, format_runs_csv(ExperimentAnalysis(definition, outcomes)))
    yield append_outcome
    write_text(path, format_runs_csv(ExperimentAnalysis(definition, outcomes)))
