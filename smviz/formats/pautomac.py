"""PAutomaC: a header of two counts, then `length symbol...` lines. Also its solution files."""

import os
from collections.abc import Iterator

import numpy as np

from smviz.core.arrays import Floats
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample, TraceTuple
from smviz.formats import count_header
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import (
    COMMENT,
    PADDING,
    NumberedRow,
    attach_error_path,
    quote_excerpt,
    read_lines,
)


def _parse_entries(rows: Iterator[NumberedRow]) -> Iterator[TraceTuple]:
    label = Label.UNLABELLED
    for line, tokens in rows:
        count_header.check_length(tokens[0], len(tokens) - 1, line)
        yield tokens[1:], label, line


def parse_sample(context: ParseContext) -> Sample:
    return count_header.parse_counted_sample(
        context, 0, lambda rows, _: Sample.from_traces(_parse_entries(rows))
    )


def _parse_probability(text: str, line: int) -> float:
    try:
        if 0 <= (value := float(text.replace(",", "."))) <= 1:
            return value
    except ValueError:
        pass
    raise InputError(f"{quote_excerpt(text)} is not a probability from 0 to 1", line=line)


def read_solution(path: str | os.PathLike[str]) -> Floats:
    """Read a PAutomaC solution file.

    Parameters
    ----------
    path
        A file with a count, followed by one probability per line.

    Returns
    -------
    numpy.ndarray
        The true probability of each test trace.

    Raises
    ------
    InputError
        If the file is unreadable, the count is wrong, or a value is not a probability.
    """
    with attach_error_path(path):
        trimmed = enumerate((line.strip(PADDING) for line in read_lines(path)), 1)
        rows = [(line, text) for line, text in trimmed if text and not text.startswith(COMMENT)]
        while rows and rows[0][1][0].isalpha():  # a title
            del rows[0]
        if len(rows) < 2:
            raise InputError("the file has no probabilities")
        line, text = rows[0]
        declared_count = count_header.parse_length(text)
        if declared_count is None:
            raise InputError(
                f"expected the number of probabilities, but found {quote_excerpt(text)}", line=line
            )
        values = np.array([_parse_probability(text, line) for line, text in rows[1:]], np.float64)
        if len(values) != declared_count:
            raise InputError(
                f"the count is {declared_count:,}, but the file has {len(values):,}", line=line
            )
        if not values.any():
            raise InputError("every probability is 0")
        return values
