"""Read a file of traces in any supported format. `docs/formats.md` has the rules."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.formats import (
    abbadingo,
    csv_events,
    csv_traces,
    mlregtest,
    pautomac,
    stamina,
    word_list,
    xes,
)
from smviz.formats.count_header import parse_header
from smviz.formats.detection import detect_format, get_line_content, is_count_correct
from smviz.formats.import_options import ImportOptions
from smviz.formats.parse_context import COLUMN_OPTIONS, NONE, ParseContext
from smviz.formats.text import (
    attach_error_path,
    decode_lines,
    open_decompressed,
    quote_excerpt,
    read_bytes,
    read_limited_bytes,
)
from smviz.formats.validation import reject_formula_errors

_READER_OPTIONS = ("separator", "symbol_separator", *COLUMN_OPTIONS)
_TABLE_OPTIONS = ("separator", "symbol_column", "label_column")


class TraceFormat(NamedTuple):
    title: str
    options: tuple[str, ...] = ()
    """The fields of `ImportOptions` that apply, besides `format` and `rejected`."""


FORMATS: dict[str, TraceFormat] = {
    "abbadingo": TraceFormat("Abbadingo or FlexFringe"),
    "flexfringe": TraceFormat("FlexFringe, without symbol data"),
    "stamina": TraceFormat("STAMINA (+ and -)", ("symbol_separator",)),
    "pautomac": TraceFormat("PAutomaC"),
    "mlregtest": TraceFormat("MLRegTest", ("symbol_separator",)),
    "csv-traces": TraceFormat(
        "CSV, a row for each trace", (*_TABLE_OPTIONS, "symbol_separator", "count_column")
    ),
    "csv-events": TraceFormat(
        "CSV, a row for each event", (*_TABLE_OPTIONS, "id_column", "time_column")
    ),
    "words": TraceFormat("Word list, no header", _READER_OPTIONS),
    "xes": TraceFormat("XES event log", ("symbol_column", "label_column", "time_column")),
}
_LINE_READERS: dict[str, Callable[[ParseContext], Sample]] = {
    "abbadingo": abbadingo.parse_sample,
    "flexfringe": abbadingo.parse_sample,
    "stamina": stamina.parse_sample,
    "pautomac": pautomac.parse_sample,
    "mlregtest": mlregtest.parse_sample,
    "csv-traces": csv_traces.parse_sample,
    "csv-events": csv_events.parse_sample,
    "words": word_list.parse_sample,
}


def _validate_options(options: ImportOptions) -> None:
    if options.format is not None and options.format not in FORMATS:
        choices = ", ".join(FORMATS)
        raise InputError(
            f"{quote_excerpt(str(options.format))} is not a format; choose from {choices}"
        )
    for name in _READER_OPTIONS:
        value = getattr(options, name)
        if value is not None and not (isinstance(value, str) and value):
            raise InputError(f"`{name}` must be a non-empty string, got {value!r}")
    if options.separator and set(options.separator) & set('"\r\n\0'):
        raise InputError("`separator` must not contain a quotation mark or a line break")


def _select_format(context: ParseContext, key: str) -> None:
    """Record the format, and refuse options that do not apply to it."""
    context.resolve_option("format", key)
    for name in _READER_OPTIONS:
        value = getattr(context.options, name)
        is_neutral = value is None or (value == NONE and name in COLUMN_OPTIONS)
        if not is_neutral and name not in FORMATS[key].options:
            raise InputError(
                f"the {name.replace('_', ' ')} does not apply to the format “{key}”; "
                "leave it out, or choose another format"
            )


def _explain_format(error: InputError, context: ParseContext, key: str) -> InputError:
    """Name the inferred format in `error` if no matching header confirms it."""
    lines, start = context.lines, context.start
    is_counted = context.options.format is None and key in ("abbadingo", "pautomac")
    if not is_counted or isinstance(error, AmbiguousInputError):
        return error
    if context.is_truncated or is_count_correct(lines, start):
        return error
    role = "the two counts" if parse_header(lines[start]) else "the beginning"
    return InputError(
        f"{error.cause}; line {start + 1} was taken for {role} of {FORMATS[key].title} "
        "(for a plain list of words, choose the format “words”)",
        line=error.line,
    )


def _parse_lines(context: ParseContext) -> Sample:
    lines = context.lines
    reject_formula_errors(lines)
    key, context.start = detect_format(lines, context.options)
    _select_format(context, key)
    try:
        sample = _LINE_READERS[key](context)
    except InputError as error:
        raise _explain_format(error, context, key) from None
    if not len(sample):
        raise InputError("the file has no traces")
    if title := list(filter(None, map(get_line_content, lines[: context.start]))):
        context.notices.append(
            f"Skipped as a title: {format_count(len(title), 'line')} above line "
            f"{context.start + 1}, "
            f"beginning with {quote_excerpt(title[0])}.",
        )
    is_only_one_zero = not len(sample.letters) and sample.count_label(Label.ACCEPTED) == len(sample)
    if context.options.format is None and key == "abbadingo" and is_only_one_zero:
        context.notices.append(
            "Each line “1 0” is read as Abbadingo's accepted empty word. "
            "Choose the PAutomaC format to read it as the word 0.",
        )
    elif not len(sample.letters):
        context.notices.append("Every trace is the empty word.")
    return replace(sample, format=key).with_notices(*context.notices)


def parse_stream(context: ParseContext, head: bytes, stream: IO[bytes]) -> Sample:
    """Parse the file that begins with `head` and continues in `stream`."""
    _validate_options(context.options)
    if context.options.format == "xes" or (context.options.format is None and xes.is_xes(head)):
        _select_format(context, "xes")
        return replace(xes.parse_sample(context, head, stream), format="xes").with_notices(
            *context.notices
        )
    context.lines = decode_lines(read_limited_bytes(stream, head))
    return _parse_lines(context)


def read_file(path: str | os.PathLike[str], context: ParseContext) -> Sample:
    """Read one whole file, ignoring the option `rejected`."""
    with open_decompressed(path) as stream:
        head = read_bytes(stream, xes.HEAD_SIZE)
        if xes.is_xes(head):
            xes.check_size(os.fstat(stream.fileno()).st_size)
        return parse_stream(context, head, stream)


def _align_splitting(
    sample: Sample, context: ParseContext, other: Sample, other_context: ParseContext
) -> Sample:
    """Reparse a file without separators if the other one has multi-character symbols."""
    has_long_symbols = any(len(symbol) > 1 for symbol in other.alphabet.symbols)
    is_split = other_context.resolved.symbol_separator != NONE
    if context.resolved.symbol_separator != NONE or not (has_long_symbols and is_split):
        return sample
    separator = other_context.resolved.symbol_separator or "space"
    options = replace(context.options, symbol_separator=separator)
    context.resolved = replace(context.resolved, symbol_separator=separator)
    return _parse_lines(ParseContext(options, context.lines, is_truncated=context.is_truncated))


def add_rejected_traces(
    sample: Sample,
    context: ParseContext,
    read: Callable[[str, ParseContext], Sample],
) -> Sample:
    """Accept the unlabelled traces of `sample`, and append those of the file `rejected`."""
    path = context.options.rejected
    if path is None:
        return sample
    rejected = read(path, rejected_context := ParseContext(context.options))
    sample = _align_splitting(sample, context, rejected, rejected_context)
    with attach_error_path(path):
        rejected = _align_splitting(rejected, rejected_context, sample, context)
        for line in rejected.lines[rejected.labels == Label.ACCEPTED][:1].tolist():
            raise InputError("the file of rejected words has an accepted trace", line=line)
    line_offset = int(sample.lines.max())
    name = Path(path).name
    accepted = replace(sample, labels=np.maximum(sample.labels, np.uint8(Label.ACCEPTED)))
    labels = np.full(len(rejected), Label.REJECTED, np.uint8)
    return accepted.concatenate(
        replace(rejected, labels=labels, lines=rejected.lines + line_offset)
    ).with_notices(
        f"{format_count(len(rejected), 'rejected trace')} from {name}, "
        f"whose line 1 is numbered {line_offset + 1}.",
        *(f"{name}: {notice}" for notice in rejected.notices),
    )


def import_sample(path: str | os.PathLike[str], options: ImportOptions) -> Sample:
    """Read a trace file, inferring each option that is None. Every failure is an `InputError`."""
    context = ParseContext(options)
    sample = add_rejected_traces(read_file(path, context), context, read_file)
    return replace(sample, source=os.fspath(path))


def read_sample(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    separator: str | None = None,
    symbol_separator: str | None = None,
    id_column: str | None = None,
    symbol_column: str | None = None,
    label_column: str | None = None,
    count_column: str | None = None,
    time_column: str | None = None,
    rejected: str | os.PathLike[str] | None = None,
) -> Sample:
    """Read a trace file in any supported format. An option that is None is inferred.

    Parameters
    ----------
    path
        The trace file, which may be gzipped.
    format
        A key of `FORMATS`.
    separator
        The separator between fields: a literal string, "tab", "space" or "none".
    symbol_separator
        The separator between symbols: a literal string, "space", or "none" for characters.
    id_column, symbol_column, label_column, count_column, time_column
        The column for each role: a header, a number from 1, or "none".
    rejected
        A second file, whose words are all rejected.

    Returns
    -------
    Sample
        The traces. Its `notices` state what was inferred or skipped.

    Raises
    ------
    InputError
        If the file cannot be read. `AmbiguousInputError` if it needs one of the options.
    """
    options = ImportOptions(
        format=format,
        separator=separator,
        symbol_separator=symbol_separator,
        id_column=id_column,
        symbol_column=symbol_column,
        label_column=label_column,
        count_column=count_column,
        time_column=time_column,
        rejected=None if rejected is None else os.fspath(rejected),
    )
    return import_sample(path, options)
