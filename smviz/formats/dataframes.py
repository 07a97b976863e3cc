"""Samples from pandas DataFrames, read by the rules of CSV tables."""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import count
from numbers import Number
from typing import Any

import numpy as np

from smviz.core.alphabet import Alphabet
from smviz.core.arguments import make_type_error
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.formats import csv_events, csv_traces
from smviz.formats.import_options import ImportOptions
from smviz.formats.parse_context import NONE, ParseContext
from smviz.formats.table import EVENT_ROLES, TRACE_ROLES, DelimitedTable, infer_roles
from smviz.formats.text import attach_error_path, quote_excerpt

SOURCE_NAME = "DataFrame"
_SEQUENCE_TYPES = list, tuple, np.ndarray


def is_dataframe(value: object) -> bool:
    """Return whether `value` is a pandas DataFrame, without importing pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def from_dataframe(
    frame: Any,
    *,
    symbol_column: str | None = None,
    label_column: str | None = None,
    count_column: str | None = None,
    id_column: str | None = None,
    time_column: str | None = None,
    symbol_separator: str | None = None,
) -> Sample:
    """Read a DataFrame with a row for each trace or event. An option that is None is inferred.

    Parameters
    ----------
    frame
        A `pandas.DataFrame`. A word is a string, or a list, tuple or array of symbols.
    symbol_column, label_column, count_column, id_column, time_column
        The column for each role, as in `read_sample`: a name, or "none".
    symbol_separator
        The separator in a word that is a string: a literal string, "space", or "none".

    Returns
    -------
    Sample
        The line of a trace is the position of its first row, counted from 1.

    Raises
    ------
    InputError
        If a column is missing or a value is invalid. `AmbiguousInputError` if an option is needed.
    TypeError
        If `frame` has another type.
    """
    if not is_dataframe(frame):
        raise make_type_error("frame", "a pandas DataFrame", frame)
    columns = id_column, symbol_column, label_column, count_column, time_column
    options = ImportOptions(None, None, symbol_separator, *map(_format_option, columns))
    # The header is "line 0", so errors about it name no line.
    table = DelimitedTable(ParseContext(options, start=-1), list(map(str, frame.columns)))
    with attach_error_path(SOURCE_NAME):
        if len(frame) == 0:
            raise InputError("there are no rows")
        sample = _read_table(table, frame)
    return replace(sample, source=SOURCE_NAME).with_notices(*table.context.notices)


def _format_option(column: object) -> str | None:
    return None if column is None else str(column)


def _format_value(value: object) -> str:
    """Return `value` as text. pandas turns a column of integers with a gap into floats."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _read_table(table: DelimitedTable, frame: Any) -> Sample:
    options = table.context.options
    values = frame.astype(object).where(frame.notna(), "").to_numpy().T.tolist()
    table.line_numbers = list(range(1, len(frame) + 1))
    roles = infer_roles(table.names, options)
    has_events = options.id_column not in (None, NONE) or (
        options.id_column is None
        and roles.keys() >= {"id", "symbol"}
        and not _has_sequences(values[roles["symbol"][0]])
    )
    for name in ("count_column", "symbol_separator") if has_events else ("time_column",):
        if getattr(options, name) not in (None, NONE):
            row = "event" if has_events else "trace"
            raise InputError(f"`{name}` does not apply to a table with a row for each {row}")
    table.assign_roles(EVENT_ROLES if has_events else TRACE_ROLES)
    symbols = None
    if not has_events:
        index = table.roles["trace"][0]
        if _has_sequences(values[index]):
            values[index], symbols = _tokenize_words(values[index])
            table.context.options = replace(options, symbol_separator="space")
        elif any(isinstance(value, Number) for value in values[index]):
            raise InputError(
                f"column {quote_excerpt(table.names[index])} holds numbers, which have lost any "
                "leading zeros; read it with dtype=str"
            )
    cells = (map(_format_value, column) for column in values)
    table.rows = list(iter_with_checkpoints(zip(*cells, strict=True)))
    sample = (csv_events if has_events else csv_traces).read_table(table)
    return sample if symbols is None else _restore_symbols(sample, symbols)


def _has_sequences(column: list[Any]) -> bool:
    return any(isinstance(value, _SEQUENCE_TYPES) for value in column)


def _tokenize_words(words: list[Any]) -> tuple[list[str], list[str]]:
    """Return `words` as text with the token "sN" for symbol N, and the symbols in that order.

    The reader of text would strip, split or normalise the symbols themselves.
    """
    indices: dict[str, int] = defaultdict(count().__next__)
    texts = []
    for line, word in iter_with_checkpoints(enumerate(words, 1)):
        if not isinstance(word, _SEQUENCE_TYPES):
            raise InputError(
                f"expected a list of symbols as in other rows, got {word!r}", line=line
            )
        texts.append(" ".join(f"s{indices[_format_value(symbol)]}" for symbol in word))
    return texts, list(indices)


def _restore_symbols(sample: Sample, symbols: list[str]) -> Sample:
    used = [symbols[int(token[1:])] for token in sample.alphabet.symbols]
    alphabet = Alphabet.from_symbols(used)
    letters = np.array([alphabet.index[symbol] for symbol in used], np.int32)
    return replace(sample, alphabet=alphabet, letters=letters[sample.letters])
