"""MLRegTest: `word<TAB>TRUE|FALSE` lines, with one character for each symbol."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.formats.labels import is_class_label, read_labels
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import COMMENT, PADDING, NumberedRow, iter_cell_rows, quote_excerpt
from smviz.formats.validation import find_comments
from smviz.formats.word_splitting import split_words

_BOOLEANS = ("true", "false")
_TESTS = ("SR", "LR", "SA", "LA")
_FILES = {"Train": "Train", "Dev": "Dev"} | {key: f"Test{key}" for key in _TESTS}


def get_dataset_paths(
    directory: str | os.PathLike[str], name: str, suffix: str = ".txt"
) -> dict[str, Path]:
    """Return the paths in `directory` of the six sets of language `name`, by set name."""
    return {key: Path(directory, f"{name}_{part}{suffix}") for key, part in _FILES.items()}


def sibling_tests(train_path: str | os.PathLike[str]) -> list[Path]:
    """Find the test files that accompany an MLRegTest training file.

    Parameters
    ----------
    train_path
        A file named `NAME_Train`, with any suffix.

    Returns
    -------
    list of Path
        The non-empty SR, LR, SA and LA files in the same directory. Empty for other names.
    """
    train = Path(train_path)
    if not train.stem.endswith("_Train"):
        return []
    paths = get_dataset_paths(train.parent, train.stem.removesuffix("_Train"), train.suffix)
    return [paths[key] for key in _TESTS if paths[key].is_file() and paths[key].stat().st_size]


class _RowLayout(NamedTuple):
    delimiter: str = "\t"
    label_first: bool = False
    extra_columns: bool = False


def _detect_layout(line: str) -> _RowLayout | None:
    """Return the layout of `line`, or None unless it has a word and a label."""
    for delimiter in "\t;, ":
        cells = [cell.strip(PADDING).lower() for cell in line.strip(PADDING).split(delimiter)]
        if len(cells) < 2:
            continue
        if len(cells) > 2 and cells[1] in _BOOLEANS and delimiter != " ":
            return _RowLayout(delimiter, extra_columns=True)
        if cells[0] in _BOOLEANS and cells[-1] not in _BOOLEANS:
            return _RowLayout(delimiter, label_first=True)
        if cells[-1] in _BOOLEANS or (delimiter != " " and is_class_label(cells[-1])):
            return _RowLayout(delimiter)
    return None


def has_boolean(line: str) -> bool:
    """Return whether the line has both a word and TRUE or FALSE."""
    return _detect_layout(line) is not None and any(
        token in _BOOLEANS for token in re.split(f"[{PADDING}]+", line.lower())
    )


def is_trace(line: str) -> bool:
    return _detect_layout(line) is not None or line.strip(PADDING).lower() in _BOOLEANS


def _iter_rows(lines: list[str], start: int, layout: _RowLayout) -> Iterator[NumberedRow]:
    """Yield the word and label cells of each line from index `start`, split at whitespace."""
    if layout.delimiter in ",;" or layout.extra_columns or re.search('".*"', lines[start]):
        width = 2 if layout.extra_columns else None
        rows = iter_cell_rows(lines, start, layout.delimiter)
        return ((line, " ".join(cells[:width]).split()) for line, cells in rows)
    return enumerate(map(str.split, lines[start:]), start + 1)


def _parse_rows(
    context: ParseContext, layout: _RowLayout
) -> tuple[list[str], list[str], list[int]]:
    """Return the columns of words, labels and line numbers."""
    lines = context.lines
    words: list[str] = []
    labels, line_numbers, commented_indices = [], [], []
    for line, cells in iter_with_checkpoints(_iter_rows(lines, context.start, layout)):
        if not cells:
            continue
        is_commented = cells[0].startswith(COMMENT)
        label = cells.pop(0 if layout.label_first else -1)
        if is_commented:
            if layout.label_first or len(cells) != 1 or not is_class_label(label):
                continue
            commented_indices.append(len(words))
        if not cells and not _is_empty_word(label, lines[line - 1]):
            raise InputError(
                "expected a word and then TRUE or FALSE, "
                f"but found {quote_excerpt(lines[line - 1])}",
                line=line,
            )
        words.append(" ".join(cells))
        labels.append(label)
        line_numbers.append(line)
    if comments := find_comments(words, commented_indices, line_numbers, context.notices):
        trace_indices = [index for index in range(len(words)) if index not in comments]
        return (
            [words[i] for i in trace_indices],
            [labels[i] for i in trace_indices],
            [line_numbers[i] for i in trace_indices],
        )
    return words, labels, line_numbers


def _is_empty_word(cell: str, line: str) -> bool:
    """Return whether `cell`, the only cell of `line`, is the label of the empty word.

    A lone `1` or `n` may be a word with a missing label, unless a separator precedes it.
    """
    return cell.lower() in _BOOLEANS or (is_class_label(cell) and line[0] in PADDING)


def parse_sample(context: ParseContext) -> Sample:
    layouts = list(
        filter(None, map(_detect_layout, context.lines[context.start : context.start + 50]))
    )
    layout = next(
        (candidate for candidate in layouts if candidate.extra_columns), (*layouts, _RowLayout())[0]
    )
    if layout.extra_columns:
        context.notices.append("The columns after the word and its label are ignored.")
    words, label_cells, line_numbers = _parse_rows(context, layout)
    labels = read_labels(context, label_cells, line_numbers)
    return split_words(context, words, labels, line_numbers, separators=())
