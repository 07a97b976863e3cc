"""A table with a row for each trace."""

import re
from dataclasses import replace

import numpy as np

from smviz.core.errors import AmbiguousInputError, TooLargeError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.formats.labels import LABELS, normalize_label
from smviz.formats.parse_context import ParseContext
from smviz.formats.table import TRACE_ROLES, DelimitedTable
from smviz.formats.text import quote_excerpt
from smviz.formats.word_markup import (
    assign_section_labels,
    find_section_headings,
    has_starred_words,
)
from smviz.formats.word_splitting import split_words

MAX_EXPANDED_TRACES = 10_000_000
MAX_EXPANDED_SYMBOLS = 50_000_000
_COUNT = re.compile(r"\d{1,15}(?:[.,]0{1,2})?|\d(?:[.,]\d+)?[eE]\+?0?\d")
_TOTAL = re.compile(r"(?:grand )?(?:total|sum):?", re.IGNORECASE)


def parse_count(cell: str) -> int | None:
    """Return the integer in `cell`, or None. `1.000` gives None, as it may be 1 or 1000."""
    if not _COUNT.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return int(value) if value.is_integer() else None


def _read_counts(table: DelimitedTable) -> list[int]:
    cells = table.get_column("count")
    counts = {}
    for cell in dict.fromkeys(cells):
        if (count := parse_count(cell)) is None:
            raise AmbiguousInputError(
                f"expected a count in plain digits, but found {quote_excerpt(cell)}; "
                "choose another count column, or “none” to read each row once",
                line=table.line_numbers[cells.index(cell)],
                option="count_column",
            )
        counts[cell] = count
    return list(map(counts.__getitem__, cells))


def _repeat_traces(sample: Sample, counts: list[int]) -> Sample:
    trace_count, symbol_count = sum(counts), np.dot(sample.lengths, np.array(counts, np.float64))
    if trace_count > MAX_EXPANDED_TRACES or symbol_count > MAX_EXPANDED_SYMBOLS:
        raise TooLargeError(
            f"the counts add up to {trace_count:,} traces with {symbol_count:,.0f} symbols, and "
            f"the limits are {MAX_EXPANDED_TRACES:,} and {MAX_EXPANDED_SYMBOLS:,}; "
            "choose “none” as the count column to read each row once"
        )
    repeats = np.array(counts, np.int64)
    if zero_count := counts.count(0):
        sample = sample.select_traces(repeats > 0).with_notices(
            f"Skipped for a count of 0: {format_count(zero_count, 'row')}."
        )
        repeats = repeats[repeats > 0]
    offsets = np.append(0, np.cumsum(lengths := np.repeat(sample.lengths, repeats)))
    shifts = (np.repeat(sample.offsets[:-1], repeats) - offsets[:-1]).astype(np.int32)
    return replace(
        sample,
        letters=sample.letters[np.repeat(shifts, lengths) + np.arange(offsets[-1], dtype=np.int32)],
        offsets=offsets,
        labels=np.repeat(sample.labels, repeats),
        lines=np.repeat(sample.lines, repeats),
    )


def _reject_unnamed_labels(table: DelimitedTable) -> None:
    """Raise if an ignored column holds both classes: unlabelled traces count as accepted."""
    for index in sorted(set(range(len(table.names))) - table.get_used_columns()):
        labels = {LABELS.get(normalize_label(cell)) for cell in set(table.get_cells(index)) - {""}}
        if None not in labels and len(labels) > 1:
            raise AmbiguousInputError(
                f"column {quote_excerpt(table.context.columns[index])} may hold the labels; "
                "choose it as the label column, or “none”",
                line=table.context.start + 1,
                option="label_column",
            )


def _remove_section_headings(table: DelimitedTable) -> dict[int, Label]:
    """Remove the headings from `table`. Return their classes by line, if one of them rejects."""
    headings = find_section_headings(table.context.lines)
    if Label.REJECTED not in headings.values():
        return {}
    indices = [i for i, line in enumerate(table.line_numbers) if line not in headings]
    table.rows = [table.rows[i] for i in indices]
    table.line_numbers = [table.line_numbers[i] for i in indices]
    return headings


def _read_markup_labels(
    table: DelimitedTable, words: list[str], headings: dict[int, Label]
) -> tuple[list[str], list[Label]]:
    """Return `words` without markup, and the labels that `headings` or asterisks give them."""
    context = table.context
    if headings:
        labels = assign_section_labels(headings, table.line_numbers)
        context.notices.append(f"Headings label the words, first on line {min(headings)}.")
    elif has_starred_words(words):
        labels = [Label.REJECTED if word.startswith("*") else Label.ACCEPTED for word in words]
        words = [word.removeprefix("*").lstrip() for word in words]
        context.notices.append("Words with a leading “*” are rejected, and the others accepted.")
    else:
        return words, table.read_labels()
    context.resolved = replace(context.resolved, label_column=None)  # "none" disables markup
    return words, labels


def read_table(table: DelimitedTable) -> Sample:
    infers_labels = "label" not in table.roles and table.context.options.label_column is None
    headings = {}
    if infers_labels:
        _reject_unnamed_labels(table)
        headings = _remove_section_headings(table)
    counts = _read_counts(table) if "count" in table.roles else None
    words = table.get_column("trace")
    if counts and _TOTAL.fullmatch(words[-1]) and 2 * counts[-1] == sum(counts):
        table.context.notices.append(f"Skipped as a total: line {table.line_numbers[-1]}.")
        del words[-1], counts[-1], table.rows[-1], table.line_numbers[-1]
    if infers_labels:
        words, labels = _read_markup_labels(table, words, headings)
    else:
        labels = table.read_labels()
    sample = split_words(table.context, words, labels, table.line_numbers)
    return sample if counts is None else _repeat_traces(sample, counts)


def parse_sample(context: ParseContext) -> Sample:
    table = DelimitedTable.from_header(context, TRACE_ROLES)
    sample = read_table(table)
    if (
        "label" not in table.roles
        and context.options.label_column is None
        and not sample.labels.any()
    ):
        context.notices.append("No column is named “label”, so the traces have no labels.")
    return sample
