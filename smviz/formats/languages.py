"""Reads the language of an automaton file or a saved model. `docs/automata.md` has the rules."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

from smviz.algebra.automaton import Automaton
from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.core.errors import InputError
from smviz.formats import flexfringe, model_file
from smviz.formats.att import parse_att
from smviz.formats.dot_automaton import parse_dot
from smviz.formats.dot_graph import apply_charset, is_digraph
from smviz.formats.fst_labels import read_symbol_table
from smviz.formats.generator_text import parse_generators
from smviz.formats.import_options import ImportOptions
from smviz.formats.jflap import parse_jflap
from smviz.formats.json_text import parse_json
from smviz.formats.parsed_automaton import ParsedAutomaton, format_states
from smviz.formats.text import (
    MAX_BYTES,
    attach_error_path,
    open_input_file,
    read_bytes,
    read_stream_lines,
)
from smviz.formats.transition_list import is_transition_list, parse_transition_list
from smviz.learning.model import Model

LANGUAGE_SUFFIXES = (".att", ".dot", ".gens", ".gv", ".jff", ".json")
PREVIEW_LINE_COUNT = 500
_INSPECTED_BYTE_COUNT = 32_768


@dataclass(frozen=True, eq=False)
class ImportedAutomaton(Automaton):
    """An automaton with the notices of its import, as a `Sample` has."""

    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class LanguageFile:
    """The content of an automaton file or a saved model."""

    source: Automaton | Model
    automaton: Automaton
    notices: tuple[str, ...] = ()
    """The readings that were chosen where the file allows several."""
    state_names: tuple[str, ...] = ()
    """The valid values of `start_state`; none for a saved model."""
    build_drawing: Callable[[], DrawnAutomaton] | None = None
    """Returns the automaton as the file declares it, or raises `TooLargeError`."""


@dataclass(frozen=True)
class LanguagePreview:
    """The result of an import attempt. Exactly one of `language` and `error` is None."""

    lines: tuple[str, ...]
    """The first `PREVIEW_LINE_COUNT` lines of the file."""
    state_names: tuple[str, ...]
    language: LanguageFile | None
    error: InputError | None


def is_language_file(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` is an automaton or a model, by its suffix.

    A regular `.txt` file is classified by its first bytes. A pipe is never read.
    """
    if (suffix := Path(path).suffix.lower()) != ".txt":
        return suffix in LANGUAGE_SUFFIXES
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            head = file.read(_INSPECTED_BYTE_COUNT)
        lines = read_stream_lines(BytesIO(head))
    except (InputError, OSError):
        return False
    if len(head) == _INSPECTED_BYTE_COUNT:
        lines.pop()  # truncated
    return is_transition_list(lines) or is_digraph(lines)


def read_language(
    path: str | os.PathLike[str], *, start_state: str | None = None
) -> ImportedAutomaton:
    """Return the complete DFA of an automaton file or a saved model. It is not minimised.

    Parameters
    ----------
    path
        An .att, .dot, .gens, .gv, .jff or .json file, or a transition list.
    start_state
        The name of the start state, overriding the file.

    Returns
    -------
    ImportedAutomaton
        An `Automaton` whose `notices` state the readings chosen where the file allows several.

    Raises
    ------
    InputError
        If the file cannot be read. `AmbiguousInputError` if it needs `start_state`.
    """
    language = import_language(path, ImportOptions(start_state=start_state))
    dfa = language.automaton
    return ImportedAutomaton(dfa.alphabet, dfa.table, dfa.accepting, language.notices)


def import_language(
    path: str | os.PathLike[str], options: ImportOptions | None = None
) -> LanguageFile:
    """Read an automaton file or a saved model. Every failure is an `InputError`."""
    with attach_error_path(path):
        return _build_language(_parse_lines(path, _read_lines(path)), options)


def preview_language(
    path: str | os.PathLike[str], options: ImportOptions | None = None
) -> LanguagePreview:
    """Attempt `import_language`, and return its `InputError` instead of raising it."""
    head: tuple[str, ...] = ()
    state_names: tuple[str, ...] = ()
    try:
        with attach_error_path(path):
            lines = _read_lines(path)
            head = tuple(lines[:PREVIEW_LINE_COUNT])
            if isinstance(parsed := _parse_lines(path, lines), ParsedAutomaton):
                state_names = tuple(parsed.state_names)
            return LanguagePreview(head, state_names, _build_language(parsed, options), None)
    except InputError as error:
        return LanguagePreview(head, state_names, None, error)


def _read_lines(path: str | os.PathLike[str]) -> list[str]:
    with open_input_file(path) as file:
        if Path(path).suffix.lower() in (".att", ".gens", ".jff", ".json"):
            return read_stream_lines(file)
        return read_stream_lines(BytesIO(apply_charset(read_bytes(file, MAX_BYTES + 1))))


def _parse_lines(path: str | os.PathLike[str], lines: list[str]) -> ParsedAutomaton | Model:
    match Path(path).suffix.lower():
        case ".att":
            return parse_att(lines, read_symbol_table(path))
        case ".dot" | ".gv":
            return parse_dot(lines)
        case ".gens":
            return _parse_generator_file(lines)
        case ".jff":
            return parse_jflap(lines)
        case ".json":
            if model_file.is_model(document := parse_json(lines)):
                return model_file.decode_model(document)
            return flexfringe.parse_document(document)
    if is_transition_list(lines):
        return parse_transition_list(lines)
    if is_digraph(lines[:PREVIEW_LINE_COUNT]):
        return parse_dot(lines)
    raise InputError(
        f"an automaton's file name must end in one of {', '.join(LANGUAGE_SUFFIXES)}, unless it "
        "is a transition list; from traces, learn a model first"
    )


def _parse_generator_file(lines: list[str]) -> ParsedAutomaton:
    drawing, is_chosen = parse_generators("\n".join(lines))
    parsed = ParsedAutomaton.from_drawing(drawing)
    if is_chosen:
        parsed.start_notice = (
            f"Starting in {format_states(parsed.start_states)} and accepting in "
            f"{format_states(list(parsed.accepting_states))}, the syntactic monoid is the whole "
            "generated monoid."
        )
    return parsed


def _build_language(parsed: ParsedAutomaton | Model, options: ImportOptions | None) -> LanguageFile:
    start_state = options.start_state if options else None
    if isinstance(parsed, Model):
        if start_state is not None:
            raise InputError("a saved model always starts at λ, so no start state can be chosen")
        return LanguageFile(parsed, parsed.automaton())
    start_state = None if start_state is None else str(start_state)
    automaton, notices = parsed.build_automaton(start_state)
    build_drawing = partial(parsed.build_drawing, start_state)
    return LanguageFile(automaton, automaton, notices, tuple(parsed.state_names), build_drawing)
