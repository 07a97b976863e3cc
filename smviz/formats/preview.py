"""The beginning of a trace file, parsed for the import dialog."""

import codecs
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO

from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.formats import xes
from smviz.formats.import_options import ImportOptions
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import decode_lines, open_decompressed, read_bytes
from smviz.formats.traces import add_rejected_traces, parse_stream

_MAX_LINES = 200
_MAX_LINE_LENGTH = 1000


@dataclass(frozen=True)
class TracePreview:
    lines: tuple[str, ...]
    """The first lines of the file."""
    columns: tuple[str, ...]
    """The values that the column options accept."""
    resolved: ImportOptions
    """The given options, completed with the inferred ones."""
    sample: Sample | None
    """The first traces, or None if there is an `error`."""
    error: InputError | None


def _read_head(path: str | os.PathLike[str], context: ParseContext) -> Sample:
    """Parse the complete rows among the first `xes.HEAD_SIZE` bytes."""
    with open_decompressed(path) as stream:
        head = read_bytes(stream, xes.HEAD_SIZE)
        context.is_truncated = len(head) == xes.HEAD_SIZE
        is_xes = xes.is_xes(head)
        if context.is_truncated and not is_xes:
            head = _drop_partial_row(head)
        with suppress(InputError):
            context.lines = decode_lines(head)
        return parse_stream(context, head, stream if is_xes else BytesIO())


def _drop_partial_row(head: bytes) -> bytes:
    """Cut `head` at a line end, outside a quoted cell if one of the last lines allows that."""
    ends = [match.start() for match in re.finditer(rb"[\r\n]", head)][-50:] or [len(head)]
    end = next((end for end in reversed(ends) if head.count(b'"', 0, end) % 2 == 0), ends[-1])
    return head[: end - 1 if head.startswith(codecs.BOM_UTF16_BE) else end]


def preview_traces(path: str | os.PathLike[str], options: ImportOptions) -> TracePreview:
    """Parse the beginning of the file. An `InputError` is returned, not raised."""
    context = ParseContext(options)
    sample, error = None, None
    try:
        sample = add_rejected_traces(_read_head(path, context), context, _read_head)
        sample = replace(sample, source=os.fspath(path))
    except InputError as caught:
        error = caught
    lines = tuple(line[:_MAX_LINE_LENGTH] for line in context.lines[:_MAX_LINES])
    return TracePreview(lines, context.columns, context.resolved, sample, error)
