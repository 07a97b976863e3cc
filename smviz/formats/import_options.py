"""The options that select one reading of an ambiguous file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ImportOptions:
    """How to read a file. A field that is None is inferred from the file's content.

    A column is given by its header or by its number, counted from 1; "none" leaves the role
    without a column.

    Attributes
    ----------
    format
        The key of a trace format, such as "abbadingo".
    separator
        Between the fields of a row: a literal string, "tab", "space" or "none".
    symbol_separator
        Between the symbols of a word: a literal string, "space", or "none" for characters.
    id_column
        The column that groups events into traces.
    symbol_column
        The column of symbols if there is an id column, and otherwise of whole words.
    label_column
        The column of labels.
    count_column
        The column of repeat counts.
    time_column
        The column by which a trace's events are sorted.
    rejected
        The path of a second file, whose words are all rejected.
    start_state
        The name of an automaton's start state.
    """

    format: str | None = None
    separator: str | None = None
    symbol_separator: str | None = None
    id_column: str | None = None
    symbol_column: str | None = None
    label_column: str | None = None
    count_column: str | None = None
    time_column: str | None = None
    rejected: str | None = None
    start_state: str | None = None
