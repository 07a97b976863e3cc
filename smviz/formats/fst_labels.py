"""The arc labels of OpenFst, HFST and foma: reserved names and symbol tables."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from smviz.core.alphabet import Alphabet
from smviz.core.errors import InputError
from smviz.formats.text import COMMENT, UNREADABLE, attach_error_path, quote_excerpt, read_lines

SYMBOL_TABLE_SUFFIXES = (".syms", ".sym", ".isyms")
WEIGHT = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?)")

_RESERVED_EPSILON = frozenset(["", "<eps>", "<epsilon>", "@0@", "@_epsilon_symbol_@"])
_INFORMAL_EPSILON = frozenset(["ε", "ϵ", "eps", "epsilon"])
_POSSIBLE_EPSILON = ("λ", "ɛ")
"""Ordinary symbols too: ɛ is an IPA vowel."""
_ESCAPES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_COLON_@": ":"}
_ESCAPE = re.compile("|".join(_ESCAPES))
_SPECIAL = re.compile(r"@_[A-Z_]+_@|@[PNDRCUE]\.[^@]+@|<(?:rho|sigma|phi)>")
"""Wildcards, flag diacritics and failure arcs."""


class SymbolTable(NamedTuple):
    file_name: str
    ids: Mapping[str, int]
    """The integer label of each name. 0 is ε."""


def read_symbol_table(automaton_path: str | os.PathLike[str]) -> SymbolTable | None:
    """Read the table with the stem of `automaton_path`, if one exists."""
    for path in map(Path(automaton_path).with_suffix, SYMBOL_TABLE_SUFFIXES):
        if os.access(path, os.F_OK):
            try:
                with attach_error_path(path.name):
                    return SymbolTable(path.name, _parse_symbol_table(read_lines(path)))
            except InputError as error:
                raise InputError(f"its symbol table cannot be read: {error}") from None
    return None


def _parse_symbol_table(lines: list[str]) -> dict[str, int]:
    ids = {}
    for line_number, line in enumerate(lines, 1):
        fields = line.strip().rsplit(None, 1)
        if len(fields) == 2 and re.fullmatch("[0-9]{1,18}", fields[1]):
            ids[fields[0]] = int(fields[1])
        elif fields and not fields[0].startswith(COMMENT):
            raise InputError(
                f"expected a symbol and an integer, got {quote_excerpt(line)}", line=line_number
            )
    return ids


def format_symbol_table(labels: Iterable[str]) -> str:
    """Return OpenFst's table for `labels`, numbered from 1 in natural order."""
    names = ["<eps>", *Alphabet.from_symbols(labels).symbols]
    return "".join(f"{name}\t{index}\n" for index, name in enumerate(names))


def encode_symbol(symbol: str) -> str:
    """Return the label of `symbol`. It has no white space, at which `fstcompile` splits."""
    label = symbol.replace(" ", "@_SPACE_@").replace("\t", "@_TAB_@")
    if (
        label.lower() in _RESERVED_EPSILON
        or label != label.strip()
        or UNREADABLE.search(label)
        or _SPECIAL.fullmatch(symbol)
        or _unescape_label(label) != symbol
    ):
        raise InputError(f"a field of an .att file cannot hold {symbol!r}; save as .json")
    return label


def _unescape_label(label: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0]], label)


def decode_labels(
    labels: Collection[str], table: SymbolTable | None, find_line: Callable[[str], int | None]
) -> tuple[dict[str, str | None], list[str]]:
    """Return the symbol of each label (None for ε), and notices of the readings chosen.

    `find_line` gives the line number of a label, for errors.
    """
    names, notices = _resolve_names(labels, table)
    ids = table.ids if table else {}
    symbols: dict[str, str | None] = {}
    for label, name in names.items():
        if _SPECIAL.fullmatch(name) and name not in _ESCAPES and not _is_epsilon(name, ids):
            raise InputError(
                f"{quote_excerpt(name)} is a wildcard or a flag, not a symbol; "
                "write one arc for each symbol that it matches",
                line=find_line(label),
            )
        symbols[label] = None if _is_epsilon(name, ids) else _unescape_label(name)
        if name in _POSSIBLE_EPSILON and name not in ids:
            notices.append(
                f"{quote_excerpt(name)} is read as a symbol. If it means ε, write <eps>."
            )
        elif table and ids.get(name) == 0 and not _is_epsilon(name, {}):
            notices.append(
                f"{quote_excerpt(name)} is read as ε, because {table.file_name} numbers it 0."
            )
    return symbols, notices


def _is_epsilon(name: str, ids: Mapping[str, int]) -> bool:
    if name.lower() in _RESERVED_EPSILON:
        return True
    return ids[name] == 0 if name in ids else name.lower() in _INFORMAL_EPSILON


def _resolve_names(
    labels: Collection[str], table: SymbolTable | None
) -> tuple[dict[str, str], list[str]]:
    """Return the name of each label: itself, or the entry of `table` that it numbers."""
    names = {label: label.strip() or label for label in labels}
    values = set(names.values())
    if not values or not all(map(str.isdecimal, values)):
        return names, []
    if table is None:
        notice = (
            "The label 0 is read as a symbol, although OpenFst reads it as ε. For that reading, "
            "write <eps> or put a symbol table (.syms) of the same name beside the file."
        )
        return names, [notice] if "0" in values else []
    names_by_id = {str(index): name for name, index in table.ids.items()}
    are_names, are_ids = values <= table.ids.keys(), values <= names_by_id.keys()
    if are_ids and not are_names:
        resolved = {label: names_by_id[name] for label, name in names.items()}
        return resolved, [f"The integer labels are read as the numbers in {table.file_name}."]
    if not are_names:
        return names, [f"{table.file_name} lacks some labels, so all are read as symbol names."]
    if are_ids and any(names_by_id[name] != name for name in values):
        return names, [f"The integer labels are read as the symbol names in {table.file_name}."]
    return names, []
