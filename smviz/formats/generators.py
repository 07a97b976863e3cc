"""Writes a syntactic monoid's generating transformations as a GAP or libsemigroups program."""

import json
import os
from pathlib import Path

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language, to_automaton
from smviz.core.errors import InputError
from smviz.formats.output import check_writable, write_text

GENERATOR_SUFFIXES = {".g": "GAP", ".py": "libsemigroups_pybind11"}
_HEADER = "# The syntactic monoid of a regular language, acting on the states of its minimal DFA."


def _format_generators(automaton: Automaton, constructor: str, first_state: int) -> list[str]:
    """Return a line for each letter. JSON escapes keep each symbol inside its comment."""
    rows = (automaton.table.T + first_state).tolist()
    return [
        f"    {constructor}({images}),  # {json.dumps(symbol)}"
        for symbol, images in zip(automaton.alphabet.symbols, rows, strict=True)
    ]


def _format_gap(automaton: Automaton) -> list[str]:
    return [
        "generators := [",
        *_format_generators(automaton, "Transformation", 1),
        "];;",
        "initial_state := 1;;",
        f"accepting_states := {(automaton.accepting.nonzero()[0] + 1).tolist()};;",
        "M := Monoid(Concatenation(generators, [IdentityTransformation]));;",
    ]


def _format_libsemigroups(automaton: Automaton) -> list[str]:
    return [
        "from libsemigroups_pybind11 import FroidurePin, Transf",
        "",
        "generators = [",
        *_format_generators(automaton, "Transf", 0),
        "]",
        "initial_state = 0",
        f"accepting_states = {automaton.accepting.nonzero()[0].tolist()}",
        f"M = FroidurePin([*generators, Transf(list(range({len(automaton)})))])",
    ]


def check_generator_path(path: str | os.PathLike[str]) -> None:
    """Raise `InputError` if the suffix of `path` is unknown, or `path` is not writable."""
    if Path(path).suffix.lower() not in GENERATOR_SUFFIXES:
        cause = "the file name must end in .g for GAP, or in .py for libsemigroups"
        raise InputError(cause, os.fspath(path))
    check_writable(path)


def write_generators(language: Language, path: str | os.PathLike[str]) -> None:
    """Write a program that defines the syntactic monoid `M` by one transformation per letter.

    The monoid is not enumerated, so it may have any size.

    Parameters
    ----------
    language
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    path
        A `.g` file for GAP, or a `.py` file for libsemigroups_pybind11. It is replaced.

    Raises
    ------
    InputError
        If `path` has another suffix, or cannot be written.
    TypeError
        If `language` is not a language.
    """
    automaton = to_automaton(language).minimize()
    check_generator_path(path)
    is_gap = Path(path).suffix.lower() == ".g"
    lines = _format_gap(automaton) if is_gap else _format_libsemigroups(automaton)
    write_text(path, "\n".join([_HEADER, *lines, ""]))
