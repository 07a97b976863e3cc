"""The count header and length fields that Abbadingo and PAutomaC files share."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.sentence import format_count
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import PADDING, NumberedRow, iter_token_rows, quote_excerpt

_ATTRIBUTES = r"(?::(\d+|[a-z]+/\w+(?:,[a-z]+/\w+)*))?"
_HEADER = re.compile(
    rf"(\d{{1,18}}){_ATTRIBUTES}[{PADDING}]+(\d{{1,18}}){_ATTRIBUTES}(?:\s+(?:#|//).*)?"
)
_LENGTH = re.compile(r"(\d{1,18})(?:\.0|[:/].*)?")


class CountHeader(NamedTuple):
    trace_count: int
    symbol_count: int
    has_attributes: bool
    """Whether FlexFringe's attributes are declared for the symbols."""


def parse_header(line: str) -> CountHeader | None:
    match = _HEADER.fullmatch(line.strip(PADDING))
    return CountHeader(int(match[1]), int(match[3]), match[4] not in (None, "0")) if match else None


def find_header(head: list[str]) -> int | None:
    return next((i for i, line in enumerate(head) if parse_header(line)), None)


def iter_body_rows(lines: list[str], start: int) -> Iterator[NumberedRow]:
    rows = iter_token_rows(lines, start, leading=2)
    next(rows, None)
    return rows


def parse_length(token: str) -> int | None:
    """Return the number in the length field `token`, ignoring FlexFringe attributes, or None."""
    match = _LENGTH.fullmatch(token)
    return int(match[1]) if match else None


def check_length(token: str, actual_length: int, line: int) -> None:
    if token == str(actual_length):
        return
    declared_length = parse_length(token)
    if declared_length is None:
        raise InputError(
            f"expected the length of the trace, but found {quote_excerpt(token)}", line=line
        )
    if declared_length != actual_length:
        raise InputError(
            f"the trace announces {format_count(declared_length, 'symbol')} and has "
            f"{actual_length:,}",
            line=line,
        )


def is_trace(tokens: list[str], length_index: int) -> bool:
    """Return whether `tokens[length_index]` is the number of tokens after it."""
    symbol_count = len(tokens) - length_index - 1
    return symbol_count >= 0 and parse_length(tokens[length_index]) == symbol_count


def _find_header(context: ParseContext, length_index: int) -> CountHeader | None:
    """Return the count header, or None if the first line is a trace.

    A line such as `1 0`, which could be either, is a header only if its counts match the traces.
    """
    lines, start = context.lines, context.start
    declared = parse_header(lines[start])
    rows = [tokens for _, tokens in islice(iter_token_rows(lines[: start + 100], start, 2), 3)]
    if not rows or not is_trace(rows[0], length_index):
        if declared is None:
            raise InputError(
                "expected a header with the number of traces and the size of the alphabet, "
                f"but found {quote_excerpt(lines[start])}",
                line=start + 1,
            )
        return declared
    if declared is None or declared.trace_count != len(rows) - 1:
        return None
    has_symbols = any(len(tokens) > length_index + 1 for tokens in rows[1:])
    return None if has_symbols and not declared.symbol_count else declared


def parse_counted_sample(
    context: ParseContext,
    length_index: int,
    parse_rows: Callable[[Iterator[NumberedRow], bool], Sample],
) -> Sample:
    """Parse the traces, and compare them with the header's counts.

    `parse_rows` takes the rows and whether the header declares symbol attributes.
    """
    lines, start = context.lines, context.start
    declared = _find_header(context, length_index)
    if declared is None:
        context.notices.append(f"The file has no header: line {start + 1} is read as a trace.")
        return parse_rows(iter_token_rows(lines, start, leading=2), False)
    sample = parse_rows(iter_body_rows(lines, start), declared.has_attributes)
    if len(sample) != declared.trace_count and not context.is_truncated:
        context.notices.append(
            f"The header promises {format_count(declared.trace_count, 'trace')}, "
            f"but the file has {len(sample):,}.",
        )
    if len(sample.alphabet) > declared.symbol_count:
        context.notices.append(
            f"The header promises {format_count(declared.symbol_count, 'symbol')}, "
            f"but the traces use {len(sample.alphabet):,}.",
        )
    return sample
