"""Abbadingo and FlexFringe: a header of two counts, then `label length symbol...` lines."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label, Sample, TraceTuple
from smviz.formats import count_header
from smviz.formats.labels import read_label
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import NumberedRow, quote_excerpt
from smviz.formats.validation import find_symbol_line

SYMBOL = re.compile(r"\w+", re.ASCII)
"""The symbol names that FlexFringe's grammar accepts."""
_WITH_DATA = re.compile(r"\w+/\w+", re.ASCII)
_WITH_ATTRIBUTES = re.compile(r"(.+?)(?::[-+.\d][-+.,\deE]*)?(?:/\w+)?")


def _parse_entries(rows: Iterator[NumberedRow]) -> Iterator[TraceTuple]:
    for line, tokens in rows:
        label = read_label(tokens[0], line)
        if len(tokens) < 2:
            raise InputError("the label is not followed by a length", line=line)
        symbols = tokens[2:]
        count_header.check_length(tokens[1], len(symbols), line)
        yield symbols, label, line


def _get_name(token: str) -> str:
    """Return the name in FlexFringe's `name:1.0,2.0/data`."""
    match = _WITH_ATTRIBUTES.fullmatch(token)
    return match[1] if match else token


def _parse_rows(context: ParseContext, rows: Iterator[NumberedRow], has_attributes: bool) -> Sample:
    entries = _parse_entries(rows)
    if has_attributes or context.options.format == "flexfringe":
        context.notices.append("As in FlexFringe, the attributes and data of symbols are ignored.")
        get_name = lru_cache(4096)(_get_name)
        return Sample.from_traces(
            (list(map(get_name, word)), label, line) for word, label, line in entries
        )
    sample = Sample.from_traces(entries)
    tokens = sample.alphabet.symbols
    if context.options.format is None:
        for token in filter(_WITH_DATA.fullmatch, tokens):
            raise AmbiguousInputError(
                f"{quote_excerpt(token)} may be one symbol, or FlexFringe's symbol "
                f"{quote_excerpt(_get_name(token))} with data; choose the format “abbadingo” to "
                "keep symbols whole, or “flexfringe” to drop the data",
                line=find_symbol_line(sample, token),
                option="format",
            )
    if annotated := [token for token in tokens if ":" in token and _get_name(token) != token]:
        context.notices.append(
            f"Symbols such as {quote_excerpt(annotated[0])} are kept whole, because the header "
            "declares no attributes. The format “flexfringe” drops them."
        )
    return sample


def parse_sample(context: ParseContext) -> Sample:
    sample = count_header.parse_counted_sample(context, 1, partial(_parse_rows, context))
    if (
        sample.count_label(Label.ACCEPTED)
        and sample.count_label(Label.UNLABELLED)
        and not sample.has_rejected
    ):
        context.notices.append(
            "No trace is rejected: in this format -1 means no label and 0 rejects."
        )
    return sample
