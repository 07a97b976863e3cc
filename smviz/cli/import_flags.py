"""The command-line options that make up an `ImportOptions`."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

import click

from smviz.formats.import_options import ImportOptions

_FLAGS = {
    "format": (
        "NAME",
        "Read all traces as abbadingo, flexfringe, stamina, pautomac, mlregtest, words, "
        "csv-traces, csv-events or xes. Default: detected per file.",
    ),
    "separator": ("SEP", 'Between the fields of a row: a string such as ";", tab, space or none.'),
    "symbol_separator": (
        "SEP",
        "Between the symbols of a word: a string, space, or none for single characters.",
    ),
    "id_column": ("COLUMN", "The column of trace ids: a header, a number from 1, or none."),
    "symbol_column": ("COLUMN", "The column of symbols, or of whole words if there is no id."),
    "label_column": ("COLUMN", "The column of labels."),
    "count_column": ("COLUMN", "The column of repeat counts."),
    "time_column": ("COLUMN", "The column by which a trace's events are sorted."),
    "rejected": ("FILE", "A second training file, whose words are all rejected."),
    "start_state": ("STATE", "The start state of an automaton file."),
}
"""The metavar and the help text for each field of `ImportOptions`."""

ALL_FIELDS = tuple(_FLAGS)
AUTOMATON_FIELDS = ("start_state",)
TRAINING_FIELDS = tuple(field for field in _FLAGS if field not in AUTOMATON_FIELDS)
TEST_FIELDS = tuple(field for field in TRAINING_FIELDS if field != "rejected")

Callback = Callable[..., None]


def format_flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def add_import_flags(fields: tuple[str, ...]) -> Callable[[Callback], Callback]:
    """Add an option for each of `fields`, and pass their values as `import_options`."""

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def run_command(**params: Any) -> None:
            values = {field: params.pop(field) for field in fields}
            command(import_options=ImportOptions(**values), **params)

        callback: Callback = run_command
        for field in reversed(fields):
            metavar, help_text = _FLAGS[field]
            callback = click.option(format_flag(field), metavar=metavar, help=help_text)(callback)
        return callback

    return decorate


def get_given_flags(options: ImportOptions, fields: tuple[str, ...]) -> dict[str, str]:
    """Return the value of each of `fields` that is set in `options`, by flag."""
    values = asdict(options)
    return {format_flag(field): values[field] for field in fields if values[field] is not None}


def reject_flags(options: ImportOptions, fields: tuple[str, ...], requirement: str) -> None:
    """Raise `UsageError` if one of `fields` is set, because `requirement` is not met."""
    for flag in get_given_flags(options, fields):
        raise click.UsageError(f"{flag} needs {requirement}")
