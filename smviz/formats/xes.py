"""XES event logs (IEEE 1849), parsed as a stream."""

import re
import sys
import unicodedata
from itertools import islice, pairwise
from typing import IO
from xml.parsers import expat

import numpy as np

from smviz.core.cancelling import checkpoint
from smviz.core.errors import AmbiguousInputError, InputError, TooLargeError
from smviz.core.sample import Sample
from smviz.formats.labels import read_labels
from smviz.formats.parse_context import NONE, ParseContext
from smviz.formats.text import quote_excerpt
from smviz.formats.timestamps import order_events

MAX_BYTES = 1_000_000_000
"""After decompression."""
HEAD_SIZE = 1 << 18
_NAME, _LIFECYCLE, _TIMESTAMP = "concept:name", "lifecycle:transition", "time:timestamp"
_NAME_AND_LIFECYCLE = f"{_NAME}+{_LIFECYCLE}"
_LABEL_KEYS = ("label", "pdc:isPos")
_ROOT = re.compile(r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE.*?>)\s*)*+<(?:\w+:)?log[\s>/]", re.S)

Attributes = dict[str, str]


def is_xes(head: bytes) -> bool:
    """Return whether a file that begins with `head` has the root element `log`."""
    text = head.replace(b"\0", b"").decode("ascii", "ignore")  # also UTF-16 and byte-order marks
    return bool(_ROOT.match(text)) and bool(re.search(r"<(?:\w+:)?trace[\s>/]|xes", text))


class _LogParser:
    """Collects the direct attributes of traces and events, and ignores nested ones."""

    def __init__(self, context: ParseContext) -> None:
        self.options = context.options
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start_element
        self.parser.EndElementHandler = self._end_element
        self.parser.EntityDeclHandler = self._reject_entity
        self.defaults: dict[str, Attributes] = {"trace": {}, "event": {}}
        self.classifiers: dict[str, list[str]] = {}
        self.event_keys: Attributes = {}
        self.traces: list[Attributes] = []
        self.trace_lines: list[int] = []
        self.event_lines: list[int] = []
        self.trace_indices: list[int] = []
        self.columns: dict[str, list[str]] = {}
        """The values of the event attributes that the options can select."""
        self._event: Attributes = {}
        self._stack: list[Attributes | None] = []
        """For each open element, the dictionary that its child attributes go to."""

    def _reject_entity(self, *_: object) -> None:
        raise InputError("an XES log cannot declare entities", line=self.parser.CurrentLineNumber)

    def _start_element(self, tag: str, attributes: Attributes) -> None:
        stack, target = self._stack, None
        if "key" in attributes:
            if stack and (parent := stack[-1]) is not None:
                parent[attributes["key"]] = attributes.get("value", "")
        elif len(stack) == 1:
            target = self._start_log_child(tag.rpartition(":")[2], attributes)
        elif len(stack) == 2 and tag.rpartition(":")[2] == "event" and self.traces:
            target = self._event = self.defaults["event"].copy()
            self.event_lines.append(self.parser.CurrentLineNumber)
        stack.append(target)

    def _start_log_child(self, tag: str, attributes: Attributes) -> Attributes | None:
        if tag == "trace":
            if not self.traces:
                keys = [_NAME, _LIFECYCLE, self.options.time_column or _TIMESTAMP]
                keys += self.get_keys(self.options.symbol_column or _NAME)
                self.columns = {key: [] for key in keys}
            self.traces.append(self.defaults["trace"].copy())
            self.trace_lines.append(self.parser.CurrentLineNumber)
            return self.traces[-1]
        if tag == "global":
            return self.defaults.get(attributes.get("scope", "event"))
        if tag == "classifier" and attributes.get("scope", "event") == "event":
            keys = re.findall(r"'[^']+'|\S+", attributes.get("keys", ""))
            if " ".join(keys) in self.defaults["event"]:  # one key with spaces, unquoted
                keys = [" ".join(keys)]
            if keys:
                self.classifiers[attributes.get("name", "")] = [key.strip("'") for key in keys]
        if tag == "event":
            raise InputError("the event is outside any trace", line=self.parser.CurrentLineNumber)
        return None

    def _end_element(self, _: str) -> None:
        if self._stack.pop() is self._event:
            self.trace_indices.append(len(self.traces) - 1)
            self.event_keys.update(self._event)
            for key, values in self.columns.items():
                values.append(sys.intern(self._event.get(key, "")))

    def get_keys(self, symbol_column: str) -> list[str]:
        """Return the attribute keys of a classifier's name, or of keys joined by “+”."""
        return self.classifiers.get(symbol_column) or symbol_column.split("+")

    def parse_stream(self, head: bytes, stream: IO[bytes], is_preview: bool) -> None:
        """Parse `head` and then `stream`. A preview stops once a trace is complete."""
        size, chunk = 0, head
        try:
            while chunk:
                checkpoint()
                check_size(size := size + len(chunk))
                self.parser.Parse(chunk)
                if is_preview and len(self.traces) > 1:
                    return
                chunk = stream.read(HEAD_SIZE)
            self.parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"the XML is damaged or incomplete: {expat.ErrorString(error.code)}"
            raise InputError(cause, line=error.lineno) from None
        except InputError:
            raise
        except (ValueError, LookupError) as error:  # the declared encoding
            raise InputError(f"the XML cannot be decoded: {error}", line=1) from None


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(f"the log is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB")


def _read_symbols(context: ParseContext, log: _LogParser) -> list[str]:
    column = context.options.symbol_column
    if column is None and len({value.lower() for value in set(log.columns[_LIFECYCLE])} - {""}) > 1:
        column = _NAME_AND_LIFECYCLE
        context.notices.append(
            "Each symbol is an activity and its lifecycle transition. "
            f"Choose “{_NAME}” as the symbol column for the activity alone."
        )
    column = column or _NAME
    context.resolve_option("symbol_column", column)
    keys = log.get_keys(column)
    rows = list(zip(*(log.columns[key] for key in keys), strict=True))
    symbols = {}
    for row in dict.fromkeys(rows):
        for key, value in zip(keys, row, strict=True):
            if not value.strip() and (key != _LIFECYCLE or len(keys) == 1):
                raise AmbiguousInputError(
                    f"the event has no attribute {quote_excerpt(key)}; "
                    "choose the symbol column from "
                    + ", ".join(map(quote_excerpt, [*log.event_keys, *log.classifiers][:30])),
                    line=log.event_lines[rows.index(row)],
                    option="symbol_column",
                )
        symbols[row] = unicodedata.normalize("NFC", "+".join(filter(None, map(str.strip, row))))
    return list(map(symbols.__getitem__, rows))


def _choose_key(context: ParseContext, option: str, keys: list[str], defaults: list[str]) -> str:
    """Return the attribute that `option` gives, or else the first of `defaults` in `keys`."""
    key: str = getattr(context.options, option) or next((k for k in defaults if k in keys), NONE)
    if key != NONE and key not in keys:
        raise InputError(
            f"there is no attribute {quote_excerpt(key)} for the {option.replace('_', ' ')}; "
            f"choose from {', '.join(map(quote_excerpt, [*keys[:30], NONE]))}"
        )
    context.resolve_option(option, key)
    return key


def parse_sample(context: ParseContext, head: bytes, stream: IO[bytes]) -> Sample:
    """Read the log that begins with `head` and continues in `stream`."""
    log = _LogParser(context)
    log.parse_stream(head, stream, context.is_truncated)
    if not log.traces:
        raise InputError("the file has no traces")
    trace_keys = list(dict.fromkeys(key for trace in log.traces for key in trace))
    joined = [_NAME_AND_LIFECYCLE] if _LIFECYCLE in log.event_keys else []
    context.columns = tuple(
        dict.fromkeys([*log.event_keys, *joined, *log.classifiers, *trace_keys])
    )
    time_key = _choose_key(context, "time_column", list(log.event_keys), [_TIMESTAMP])
    label_key = _choose_key(context, "label_column", trace_keys, list(_LABEL_KEYS))
    symbols = _read_symbols(context, log)
    trace_indices = np.array(log.trace_indices, np.int64)
    if time_key != NONE:
        order = order_events(trace_indices, log.columns[time_key], log.event_lines, context.notices)
        symbols = [symbols[index] for index in order.tolist()]
    offsets = np.searchsorted(trace_indices, np.arange(len(log.traces) + 1)).tolist()
    words = (symbols[begin:end] for begin, end in pairwise(offsets))
    cells = [trace.get(label_key, "") for trace in log.traces]
    labels = read_labels(context, cells, log.trace_lines)
    entries = zip(words, labels, log.trace_lines, strict=True)
    # The last trace of a truncated log may be incomplete.
    return Sample.from_traces(
        islice(entries, max(len(labels) - 1, 1)) if context.is_truncated else entries
    )
