"""The overwrite policy of every command that writes files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from smviz.core.errors import InputError

_INPUT_PARAMETERS = "file", "tests", "solutions", "target", "rejected", "heuristic"


def check_outputs(paths: Iterable[str | Path], extra_inputs: Iterable[str] = ()) -> None:
    """Raise `InputError` if one of `paths` is an input, or exists and --force is not given.

    The inputs are `extra_inputs` and the files that the current command's parameters name.
    """
    from smviz.formats.output import check_overwrite

    params = click.get_current_context().params
    existing_paths = [path for path in paths if os.path.lexists(path)]
    for input_path in [*_get_input_paths(), *map(Path, extra_inputs)]:
        for path in existing_paths:
            with suppress(OSError):
                if Path(path).samefile(input_path):
                    raise InputError("the output would replace an input file", os.fspath(path))
    for path in existing_paths:
        check_overwrite(path, params["force"])


def _get_input_paths() -> list[Path]:
    """Return the files that the current command reads, including symbol tables."""
    from smviz.formats.models import get_output_paths

    params = click.get_current_context().params
    names: list[str | None] = []
    for parameter in _INPUT_PARAMETERS:
        value = params.get(parameter)
        names += value if isinstance(value, tuple) else [value]
    return [path for name in names if name for path in get_output_paths(name)]
