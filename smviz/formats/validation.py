"""Comments, spreadsheet damage and spellings of the empty word, in formats without lengths."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.sentence import format_count
from smviz.formats.text import COMMENT, quote_excerpt
from smviz.formats.word_markup import EMPTY_WORD_NAMES

_EMPTY = "λ", "ε", "ϵ", *EMPTY_WORD_NAMES
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)")
_FORMULA = re.compile(r'"?(#(?:NAME\?|VALUE!|REF!|ERROR!)|Err:5\d\d)(?:[\t,;"]|$)')


def reject_formula_errors(lines: list[str]) -> None:
    """Raise `InputError` if one of `lines` starts with a spreadsheet error such as `#NAME?`.

    A spreadsheet evaluates `+ a b` as a formula, and the saved error looks like a comment.
    """
    for number, line in enumerate(lines, 1):
        if ("#" in line or "Err:" in line) and (match := _FORMULA.match(line)):
            raise InputError(
                f"a spreadsheet took this row for a formula and saved {quote_excerpt(match[1])} "
                "instead; "
                "format the column as text, and enter the trace again",
                line=number,
            )


def find_comments(
    first_cells: list[str], candidates: list[int], line_numbers: Sequence[int], notices: list[str]
) -> set[int]:
    """Return the `candidates` that are comments: indices of rows that begin with a comment mark.

    A mark that also occurs in the first cell of another row is a symbol instead.
    """
    excluded = set(candidates)
    if len(excluded) in (0, len(first_cells)):
        return set()
    text = "\0".join(cell for index, cell in enumerate(first_cells) if index not in excluded)
    marks = tuple(mark for mark in COMMENT if mark not in text)
    comments = {index for index in candidates if first_cells[index].startswith(marks)}
    if comments:
        notices.append(
            f"Skipped as comments: {format_count(len(comments), 'row')}, "
            f"first on line {line_numbers[min(comments)]}."
        )
    return comments


def reject_rounded_numbers(words: list[str], line_numbers: Sequence[int]) -> None:
    """Raise if a spreadsheet saved a word of digits in scientific notation."""
    for word in [word for word in words if "E+" in word and _ROUNDED.fullmatch(word)][:1]:
        raise InputError(
            f"a spreadsheet took this word for a number and rounded it to {quote_excerpt(word)}; "
            "format the column as text, and enter the word again",
            line=line_numbers[words.index(word)],
        )


def find_symbol_line(sample: Sample, symbol: str) -> int:
    """Return the line number of the first trace of `sample` that contains `symbol`."""
    position = np.argmax(sample.letters == sample.alphabet.index[symbol])
    return int(sample.lines[np.searchsorted(sample.offsets, position, "right") - 1])


def normalize_sample(sample: Sample) -> Sample:
    """Read a lone λ or ε as the empty word, and report comment marks that are symbols."""
    for mark in filter(sample.alphabet.index.__contains__, COMMENT):
        line = find_symbol_line(sample, mark)
        sample = sample.with_notices(
            f"“{mark}” on line {line} is read as a symbol. A comment needs a line of its own."
        )
    return _replace_empty_words(sample)


def _replace_empty_words(sample: Sample) -> Sample:
    """Replace a lone λ or ε by the empty word, unless it also occurs in a longer trace."""
    for symbol in filter(sample.alphabet.index.__contains__, _EMPTY):
        letter = sample.alphabet.index[symbol]
        if (
            len(trace_indices := sample.find_occurrences((letter,)))
            == (sample.letters == letter).sum()
        ):
            lengths = sample.lengths.copy()
            lengths[trace_indices] = 0
            letters, offsets = sample.letters[sample.letters != letter], np.cumsum([0, *lengths])
            emptied = replace(sample, letters=letters, offsets=offsets)
            sample = emptied.select_traces(np.ones(len(sample), np.bool_))
            sample = sample.with_notices(
                f"{quote_excerpt(symbol)} alone is read as the empty word."
            )
    return sample
