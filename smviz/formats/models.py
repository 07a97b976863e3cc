"""Writes a language in the format that the path's suffix selects."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from smviz.algebra.automaton import Automaton
from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.algebra.language import Language
from smviz.core.alphabet import Alphabet
from smviz.core.errors import ExistingFileError, InputError
from smviz.formats.att import format_att
from smviz.formats.dot import format_dfa_dot, format_drawing_dot
from smviz.formats.drawn_files import DRAWING_FORMATS, format_jflap
from smviz.formats.export_graph import ExportGraph, build_export_graph
from smviz.formats.fst_labels import SYMBOL_TABLE_SUFFIXES, encode_symbol, format_symbol_table
from smviz.formats.graphml import format_graphml
from smviz.formats.model_file import format_model, require_model
from smviz.formats.output import check_writable, write_files
from smviz.formats.text import attach_error_path, read_lines


class _Format(NamedTuple):
    title: str
    format_graph: Callable[[ExportGraph], str]


def _format_graph_jflap(graph: ExportGraph) -> str:
    automaton = Automaton.from_table(graph.alphabet, graph.build_right_table(), graph.accepting)
    return format_jflap(DrawnAutomaton.from_automaton(automaton))


_FORMATS = {
    ".json": _Format("smviz model", lambda graph: format_model(require_model(graph))),
    ".dot": _Format("DFA in DOT, for AALpy", format_dfa_dot),
    ".gv": _Format("Graphviz drawing with left edges", format_drawing_dot),
    ".graphml": _Format("GraphML", format_graphml),
    ".att": _Format("AT&T automaton", format_att),
    ".jff": _Format("JFLAP automaton", _format_graph_jflap),
}
MODEL_SUFFIXES: dict[str, str] = {suffix: entry.title for suffix, entry in _FORMATS.items()}


def _get_format(path: str | os.PathLike[str]) -> _Format:
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise InputError(f"a model's file name must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


def get_output_paths(path: str | os.PathLike[str]) -> list[Path]:
    """Return every file that `write_model` writes: `path`, and for `.att` its symbol table."""
    if Path(path).suffix.lower() == ".att":
        return [Path(path), Path(path).with_suffix(SYMBOL_TABLE_SUFFIXES[0])]
    return [Path(path)]


def check_destination(path: str | os.PathLike[str]) -> None:
    """Raise `InputError` if the suffix is unknown or an output file is not writable."""
    with attach_error_path(path):
        _get_format(path)
    for output_path in get_output_paths(path):
        check_writable(output_path)


def write_model(
    model: Language, path: str | os.PathLike[str], *, replace_symbol_table: bool = False
) -> None:
    """Write `model` to `path` as .json, .dot, .gv, .graphml, .att or .jff, replacing it.

    Parameters
    ----------
    model
        Any language. `.json` requires a `Model`, or a finished `Learner` or `Search`.
    path
        An `.att` file gets a symbol table with the same stem and the suffix `.syms`.
    replace_symbol_table
        Whether to replace a `.syms` file that smviz did not write for `path`.

    Raises
    ------
    InputError
        If a file cannot be written. All existing files are then unchanged.
    """
    graph = build_export_graph(model)
    with attach_error_path(path):
        text = _get_format(path).format_graph(graph)
    _write_with_symbol_table(path, text, graph.alphabet, replace_symbol_table)


def write_drawing(
    drawing: DrawnAutomaton, path: str | os.PathLike[str], replace_symbol_table: bool = False
) -> None:
    """Write `drawing` in one of `DRAWING_FORMATS`. The other parameters are `write_model`'s."""
    with attach_error_path(path):
        if (suffix := Path(path).suffix.lower()) not in DRAWING_FORMATS:
            raise InputError(f"the file name must end in one of {', '.join(DRAWING_FORMATS)}")
        text = DRAWING_FORMATS[suffix][1](drawing)
    _write_with_symbol_table(path, text, drawing.alphabet, replace_symbol_table)


def _write_with_symbol_table(
    path: str | os.PathLike[str], text: str, alphabet: Alphabet, replace_symbol_table: bool
) -> None:
    model_path, *table_paths = get_output_paths(path)
    files = {model_path: text}
    for table_path in table_paths:
        files[table_path] = format_symbol_table(map(encode_symbol, alphabet.symbols))
        if not replace_symbol_table and not _is_replaceable(table_path, files[table_path], path):
            raise ExistingFileError(
                f"the symbol table of {model_path.name} would replace this unrelated file; "
                "move it, or choose another name",
                os.fspath(table_path),
            )
    write_files(files)


def _is_replaceable(table_path: Path, table: str, att_path: str | os.PathLike[str]) -> bool:
    """Return whether `table_path` is absent, equals `table`, or was generated for `att_path`."""
    if not os.path.lexists(table_path):
        return True
    try:
        existing = "\n".join(read_lines(table_path)) if table_path.is_file() else ""
        if existing == table:
            return True
        rows = [line.split("\t") for line in read_lines(att_path)]
    except InputError:
        return False
    labels = (row[2] for row in rows if len(row) == 4 and row[2] != "<eps>")
    return existing == format_symbol_table(labels)
