"""STAMINA: `sign symbol...` lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label, Sample, TraceTuple
from smviz.formats.labels import LABELS
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import PADDING, iter_token_rows, quote_excerpt
from smviz.formats.validation import normalize_sample
from smviz.formats.word_splitting import check_spacing, split_words

_SIGNS = {sign: LABELS[sign] for sign in "+-−–?"}
_TRACE = re.compile(rf"[{PADDING}]*[{re.escape(''.join(_SIGNS))}](?:[{PADDING}]|$)")


def is_trace(line: str) -> bool:
    return bool(_TRACE.match(line))


def _parse_entries(lines: list[str], start: int) -> Iterator[TraceTuple]:
    # The empty word is a lone sign, which does not show the separator.
    while lines[start].strip() in ("", *_SIGNS) and start + 1 < len(lines):
        if sign := lines[start].strip():
            yield (), _SIGNS[sign], start + 1
        start += 1
    for line, tokens in iter_token_rows(lines, start, leading=1):
        if tokens[0] not in _SIGNS:
            raise InputError(
                f"expected +, - or ? and then a space, but found {quote_excerpt(tokens[0])}",
                line=line,
            )
        yield tokens[1:], _SIGNS[tokens[0]], line


def _needs_splitting(sample: Sample) -> bool:
    """Return whether the tokens are not the symbols, as in `+ abab` and `+ a, b`."""
    symbols = sample.alphabet.index
    if sample.lengths.max(initial=0) <= 1:
        return any(len(symbol) > 1 for symbol in symbols)
    has_cells = any(" " in symbol for symbol in symbols)
    return not has_cells and any(name.endswith(",") and name[:-1] in symbols for name in symbols)


def parse_sample(context: ParseContext) -> Sample:
    sample = Sample.from_traces(_parse_entries(context.lines, context.start))
    if context.options.symbol_separator is None and not _needs_splitting(sample):
        check_spacing(sample)
        return normalize_sample(sample)
    if context.options.format is None and (sample.labels == Label.REJECTED).all():
        raise AmbiguousInputError(
            "every word follows “-”, which may be a list's bullet or the label “rejected”; "
            "remove the bullets, or choose the format “stamina” for rejected words",
            line=context.start + 1,
            option="format",
        )
    tokens = np.array(sample.alphabet.symbols, object)[sample.letters].tolist()
    words = [" ".join(tokens[begin:end]) for begin, end in pairwise(sample.offsets.tolist())]
    return split_words(context, words, sample.labels.tolist(), sample.lines.tolist())
