"""Files without a header: a word on each line, optionally with a label or a count."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Sample
from smviz.formats import csv_events, csv_traces
from smviz.formats.import_options import ImportOptions
from smviz.formats.labels import is_class_label, is_label
from smviz.formats.parse_context import NONE, ParseContext, decode_separator, encode_separator
from smviz.formats.table import EVENT_ROLES, TRACE_ROLES, DelimitedTable, iter_rows
from smviz.formats.text import COMMENT, NumberedRow, quote_excerpt
from smviz.formats.word_markup import EMPTY_WORD_NAMES, parse_section_heading
from smviz.formats.word_splitting import SEPARATORS, split_word

_HEAD_SIZE = 200
_NUMBER = re.compile(r"[-+−]?\d[\d.,]*(?:[eE][-+]?\d+)?")
# A token of prose, source code or a numeric table.
_FOREIGN_TOKEN = re.compile(
    r"""\w[=(){}\[\]<>";,!]|[=(\[<>"]\w|[^\W\d]{2}[.?]$|[a-z]{4}:$|^==?$|^-?\d+\.\d|\w/\w*/"""
    r"|:\d+:"
)
_QUOTED_CELL = re.compile(r'(?:^|\t)"[^"]*"(?:\t|$)', re.MULTILINE)
_MAX_SEGMENT_LENGTH = 3
_VALUE_MARKS = (":", "->", "=>", "→")


class WordListLayout(NamedTuple):
    separator: str = ""
    value_index: int | None = None
    """0 or -1 if only the first or the last field is split off, and the rest is the word."""

    def split_line(self, line: str) -> list[str]:
        """Return the cells of one line, without empty ones at the end."""
        if not self.separator:
            return [line.strip()]
        if self.value_index is not None:
            separator = None if self.separator == " " else self.separator
            text = line.strip().rstrip(self.separator if len(self.separator) == 1 else "")
            if self.value_index == 0:
                cells = [*text.split(separator, 1), ""][:2]
            else:
                cells = ["", *text.rsplit(separator, 1)][-2:]
        elif len(self.separator) == 1 and '"' in line:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        else:
            cells = line.split(self.separator)
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        return cells


def is_verdict_word(cell: str) -> bool:
    """Return whether `cell` is a label that cannot be mistaken for a segment or a number."""
    return len(cell) > 2 and cell[0].isalpha() and is_class_label(cell)


def _is_value(cell: str) -> bool:
    return is_label(cell) or bool(_NUMBER.fullmatch(cell))


def _is_majority(flags: list[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def _get_columns(rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows), default=0)
    return [[row[index] if index < len(row) else "" for row in rows] for index in range(width)]


def _has_value_at(lines: list[str], layout: WordListLayout) -> bool:
    """Return whether the split-off field is a label or a number, unlike the other tokens."""
    rows = [[*layout.split_line(line), "", ""][:2] for line in lines]
    values, words = zip(*rows, strict=True)
    if layout.value_index:
        values, words = words, values
    if not _is_majority(list(map(bool, words))):
        return False
    if _is_majority(list(map(is_verdict_word, values))):
        is_same_kind: Callable[[str], bool] = is_verdict_word
    elif _is_majority([_is_value(value) and not value.isalpha() for value in values]):
        is_same_kind = str.isdecimal
    else:
        return False
    return not any(is_same_kind(token) for word in words for token in re.split(r"[\s,;]", word))


def _apply_value_mark(lines: list[str], layout: WordListLayout) -> WordListLayout:
    """Return `layout` with a mark as its separator if one precedes every value, as in `ab: 1`."""
    if layout == WordListLayout(" ", -1):
        words = [layout.split_line(line)[0] for line in lines if has_value(line, layout)]
        for mark in _VALUE_MARKS:
            if all(word.endswith(mark) for word in words):
                return WordListLayout(mark, -1)
    return layout


def infer_layout(lines: list[str], options: ImportOptions) -> WordListLayout:
    """Infer the layout of `lines`, which are neither blank nor comments."""
    given = None if options.separator is None else decode_separator(options.separator)
    if given == "" or not lines:
        return WordListLayout()
    tables = []
    for separator in [given] if given else "\t;,":
        rows = list(map(WordListLayout(separator).split_line, lines))
        widths = [len(row) for row in rows if len(row) > 1]
        if 2 * len(widths) <= len(rows):
            continue
        is_rectangular = 5 * Counter(widths).most_common(1)[0][1] > 4 * len(widths)
        has_spaces = separator == "\t" and any(" " in cell for row in rows for cell in row)
        columns = _get_columns(rows)
        if separator == " " and not (is_rectangular and options.symbol_column):
            continue
        if _is_majority(list(map(is_verdict_word, columns[1]))) and len(columns[0]) > 1:
            return WordListLayout(separator)
        if is_rectangular or has_spaces:
            if any(_is_majority(list(map(_is_value, column))) for column in columns):
                return WordListLayout(separator)
            tables.append(WordListLayout(separator))
    for separator in [given] if given else "\t;, ":
        for layout in WordListLayout(separator, -1), WordListLayout(separator, 0):
            if _has_value_at(lines, layout):
                return layout if given else _apply_value_mark(lines, layout)
    return tables[0] if tables else WordListLayout(given or "")


def has_value(line: str, layout: WordListLayout) -> bool:
    """Return whether `line` has a label or a number, as a title or a header would not."""
    return any(map(_is_value, layout.split_line(line))) if layout.separator else False


def is_damaged_row(line: str, layout: WordListLayout) -> bool:
    """Return whether `line`, above the rows with values, has fields that are no column names."""
    cells = layout.split_line(line) if layout.separator in line.strip(" \t,;") else []
    is_name = re.compile(r"[^\W\d]{2}[\w ()-]*").fullmatch
    return len(cells) == 2 and layout.separator != " " and not all(map(is_name, cells))


def is_title(lines: list[str], other_lines: list[str], is_paragraph: bool) -> bool:
    """Return whether `lines`, above a list of plain words, consist of text that the list lacks."""
    text, other_text = " ".join(lines), " ".join(other_lines)
    long_word = rf"[^\W\d_]{{{_MAX_SEGMENT_LENGTH + 1},}}"
    words, other_words = set(re.findall(long_word, text)), set(re.findall(long_word, other_text))
    if not words or not other_lines or words & other_words or set(text) <= set(other_text):
        return False
    has_segments = not other_words and _is_majority([" " in line for line in other_lines])
    return has_segments or (is_paragraph and " " in lines[0].strip())


def is_plausible(lines: list[str], layout: WordListLayout) -> bool:
    """Return whether `lines` are words over an alphabet, unlike prose and source code."""
    lines = [
        line
        for line in lines
        if not (parse_section_heading(line) or line.strip() in EMPTY_WORD_NAMES)
    ]
    rows = list(map(layout.split_line, lines))
    if _is_majority([has_value(line, layout) for line in lines]):
        tokens = [[t for cell in row if not _is_value(cell) for t in cell.split()] for row in rows]
        is_foreign = [any(map(_FOREIGN_TOKEN.search, row)) for row in tokens]
        return layout.separator != " " or not _is_majority(is_foreign)
    words = [cell.strip('",;') for row in rows for cell in row]
    text = "\0".join(words)
    separators = [mark for mark in (*SEPARATORS, " ", "\t") if mark in text]
    for separator in separators or [" "]:
        split = [split_word(word, separator) for word in words]
        symbols = [symbol for word in split for symbol in word]
        foreign_count = sum(any(map(_FOREIGN_TOKEN.search, word)) for word in split)
        is_unspaced = _is_majority([len(word) == 1 for word in split]) and separator in " \t"
        has_segments = _is_majority([len(symbol) < _MAX_SEGMENT_LENGTH for symbol in symbols])
        recurs = 3 * len(set(symbols)) <= 2 * len(symbols) and len(set(symbols)) <= 3 * len(words)
        if 10 * foreign_count <= len(words) and (is_unspaced or has_segments or recurs):
            return True
    return False


def _iter_rows(lines: list[str], start: int, layout: WordListLayout) -> Iterator[NumberedRow]:
    head = "\n".join(lines[start : start + _HEAD_SIZE])
    is_quoted = layout.separator != "\t" or _QUOTED_CELL.search(head)
    if layout.separator and layout.value_index is None and is_quoted:
        return iter_rows(lines, start, layout.separator)
    numbered = iter_with_checkpoints(enumerate(lines[start:], start + 1))
    if layout.separator:
        return ((n, cells) for n, line in numbered if (cells := layout.split_line(line)))
    # A spreadsheet pads every row alike, and may quote it.
    filled = [line.rstrip() for line in lines[start : start + _HEAD_SIZE] if line.strip()]
    padding = next((mark for mark in ",;" if all(line.endswith(mark) for line in filled)), "")
    words = ((n, line.strip().rstrip(padding)) for n, line in numbered)
    return (
        (n, [word[1:-1].strip() if word[0] == word[-1] == '"' else word])
        for n, word in words
        if word.strip(",;")
    )


def _read_table(context: ParseContext) -> DelimitedTable:
    lines = [line for line in context.lines[context.start :][:_HEAD_SIZE] if line.strip(" \t,;")]
    uncommented = [line for line in lines if not line.lstrip(' "').startswith(COMMENT)]
    layout = infer_layout(uncommented or lines, context.options)
    context.resolve_option("separator", encode_separator(layout.separator))
    table = DelimitedTable(context, [])
    for line, cells in _iter_rows(context.lines, context.start, layout):
        is_remark = layout.separator and cells[0].startswith(COMMENT)
        if not (is_remark and not any(map(_is_value, cells[1:]))):
            table.rows.append(tuple(cells))
            table.line_numbers.append(line)
    widths = set(map(len, table.rows))
    width = max(widths, default=1)
    if len(widths) > 1:
        table.rows = [row + ("",) * (width - len(row)) for row in table.rows]
    table.names = [str(number) for number in range(1, width + 1)]
    table.remove_comments()
    return table


def _raise_ambiguity_error(table: DelimitedTable, cause: str, option: str) -> None:
    line = table.line_numbers[0]
    text = quote_excerpt(table.context.lines[line - 1])
    raise AmbiguousInputError(f"in {text}, {cause}", line=line, option=option)


def _has_header(context: ParseContext) -> bool:
    """Return whether the line above the words has two fields, which name unknown columns."""
    above = context.lines[context.start - 1] if context.start else ""
    layout = WordListLayout(decode_separator(context.resolved.separator or NONE))
    return not above.startswith(COMMENT) and len(layout.split_line(above)) == 2


def _infer_roles(table: DelimitedTable) -> None:
    """Assign the roles that the options leave open, from the cells."""
    options, roles = table.context.options, table.roles
    heads = {
        index: [row[index] for row in table.rows[:_HEAD_SIZE]] for index in range(len(table.names))
    }

    def get_free_columns() -> list[int]:
        used = table.get_used_columns()
        return [index for index, cells in heads.items() if index not in used and any(cells)]

    def is_numeric(index: int) -> bool:
        return _is_majority([bool(_NUMBER.fullmatch(cell)) for cell in heads[index]])

    if options.label_column is None and len(heads) > 1:
        free = get_free_columns()
        verdicts = [i for i in free if _is_majority(list(map(is_verdict_word, heads[i])))]
        if not verdicts and len(free) + ("trace" in roles) == 2:
            verdicts = [i for i in free if all(map(is_label, set(table.get_cells(i)) - {""}))][-1:]
        if len(verdicts) > 1:
            cause = "several columns may hold the label; choose the label column"
            _raise_ambiguity_error(table, cause, "label_column")
        if verdicts:
            roles["label"] = verdicts
    if "trace" not in roles:
        free = get_free_columns() or [0]
        texts = [index for index in free if not is_numeric(index)] or free
        if len(texts) > 1 and not ("label" in roles and texts[0] < roles["label"][0] < texts[1]):
            cause = (
                "several columns may hold the word; choose the symbol column "
                "(or the separator “none” if each field is a symbol)"
            )
            _raise_ambiguity_error(table, cause, "symbol_column")
        roles["trace"] = texts[:1]
    numbers = list(filter(is_numeric, get_free_columns()))
    if options.count_column is None and numbers:
        is_only_value = len(get_free_columns()) == 1 and "label" not in roles
        values = set(table.get_cells(numbers[0]))
        follows_word = numbers[0] > roles["trace"][0]
        if is_only_value and follows_word and "0" not in values and not _has_header(table.context):
            roles["count"] = numbers
        elif "label" not in roles or all(map(csv_traces.parse_count, values)):
            cause = f"column {numbers[0] + 1} may be a count; choose the count column, or “none”"
            _raise_ambiguity_error(table, cause, "count_column")


def _require_labels(table: DelimitedTable) -> None:
    """Raise for a row of one field: unlike an empty label cell, it is probably damaged."""
    separator = decode_separator(table.context.resolved.separator or NONE)
    for row, line in zip(table.rows, table.line_numbers, strict=True):
        if not any(row[1:]) and separator not in (text := table.context.lines[line - 1]):
            raise InputError(
                f"expected a word and a label, but found {quote_excerpt(text)}", line=line
            )


def parse_sample(context: ParseContext) -> Sample:
    options = context.options
    has_events = options.id_column not in (None, NONE)
    if has_events:
        unused = {
            "count_column": options.count_column,
            "symbol_separator": options.symbol_separator,
        }
    else:
        unused = {"time_column": options.time_column}
    for name, value in unused.items():
        if value not in (None, NONE):
            condition = "with" if has_events else "without"
            raise InputError(
                f"the {name.replace('_', ' ')} does not apply {condition} an id column"
            )
    table = _read_table(context)
    roles = EVENT_ROLES if has_events else TRACE_ROLES
    table.assign_given_roles(roles)
    if not has_events and options.symbol_column != NONE:
        _infer_roles(table)
    table.record_roles(roles)
    if "label" in table.roles:
        _require_labels(table)
    table.require_roles(roles)
    return csv_events.read_table(table) if has_events else csv_traces.read_table(table)
