"""A table with a row for each event, as FlexFringe reads it. Rows with one id form a trace."""

import re
from collections import defaultdict
from itertools import count

import numpy as np

from smviz.core.alphabet import Alphabet
from smviz.core.arrays import Bytes, Longs
from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label, Sample
from smviz.formats.parse_context import ParseContext
from smviz.formats.table import EVENT_ROLES, DelimitedTable
from smviz.formats.text import quote_excerpt
from smviz.formats.timestamps import order_events

_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{4}")


class _Events:
    def __init__(self, table: DelimitedTable) -> None:
        self.table = table
        self.ids = table.get_column("id")
        self.lines = np.array(table.line_numbers, np.int32)
        if "" in self.ids:
            raise InputError("the event has no id", line=table.line_numbers[self.ids.index("")])
        index_of: dict[str, int] = defaultdict(count().__next__)
        self.trace_indices: Longs = np.fromiter(map(index_of.__getitem__, self.ids), np.int64)
        self.first_events = np.unique(self.trace_indices, return_index=True)[1]

    def reject_shared_ids(self) -> None:
        """Raise if a trace has events on both sides of a repeated header."""
        header_lines = self.table.repeated_header_lines
        parts = np.searchsorted(header_lines, self.lines)
        first_events = self.first_events[self.trace_indices]
        for index in np.flatnonzero(parts != parts[first_events])[:1]:
            raise InputError(
                f"a second log begins here, and both have the id {quote_excerpt(self.ids[index])} "
                f"(lines {self.lines[first_events[index]]} and {self.lines[index]}); "
                "make the ids distinct, or delete this line if they are one trace",
                line=header_lines[parts[index] - 1],
            )

    def reject_row_numbers(self) -> None:
        """Raise if a column `id` is unique per event and an ignored column could group them."""
        table = self.table
        is_inferred = table.context.options.id_column is None
        is_generic = table.names[table.roles["id"][0]].lower() == "id"
        if not (is_inferred and is_generic and 2 < len(self.ids) == len(self.first_events)):
            return
        for index in sorted(set(range(len(table.names))) - table.get_used_columns()):
            if all(cells := table.get_cells(index)) and len(set(cells)) < len(cells):
                raise AmbiguousInputError(
                    "every row has a different id, so each trace would have one event; choose the "
                    f"id column, such as {quote_excerpt(table.context.columns[index])}",
                    line=table.context.start + 1,
                    option="id_column",
                )

    def merge_labels(self) -> Bytes:
        """Return each trace's label, on which its labelled events must agree."""
        labels = np.frombuffer(bytes(self.table.read_labels()), np.uint8)
        labelled = np.flatnonzero(labels)
        traces, positions = np.unique(self.trace_indices[labelled], return_index=True)
        merged = np.zeros(len(self.first_events), np.uint8)
        merged[traces] = labels[labelled[positions]]
        for index in labelled[labels[labelled] != merged[self.trace_indices[labelled]]][:1]:
            first = labelled[self.trace_indices[labelled] == self.trace_indices[index]][0]
            raise InputError(
                f"trace {quote_excerpt(self.ids[index])} is {Label(labels[index]).name.lower()} "
                "here, "
                f"but {Label(labels[first]).name.lower()} on line {self.lines[first]}",
                line=int(self.lines[index]),
            )
        return merged

    def _reject_unnamed_times(self, file_order: Longs) -> None:
        """Raise if an ignored column of dates gives another order than the file."""
        table = self.table
        for index, cell in enumerate(table.rows[0] if table.rows else ()):
            if index in table.get_used_columns() or not _DATE.match(cell):
                continue
            try:
                cells = table.get_cells(index)
                order = order_events(self.trace_indices, cells, table.line_numbers, [])
            except AmbiguousInputError:
                continue
            if (differs := order != file_order).any():
                raise AmbiguousInputError(
                    f"the events are not in the order of column "
                    f"{quote_excerpt(table.context.columns[index])}; choose it as the time column, "
                    "or “none” to keep the order of the file",
                    line=int(self.lines[order[differs][0]]),
                    option="time_column",
                )
            return

    def sort_indices(self) -> Longs:
        table = self.table
        if "time" not in table.roles:
            file_order = np.argsort(self.trace_indices, kind="stable")
            if table.context.options.time_column is None:
                self._reject_unnamed_times(file_order)
            return file_order
        timestamps = list(map(str.strip, table.get_column("time", " ")))
        notices = table.context.notices
        return order_events(self.trace_indices, timestamps, table.line_numbers, notices)


def read_table(table: DelimitedTable) -> Sample:
    events = _Events(table)
    events.reject_shared_ids()
    events.reject_row_numbers()
    labels = events.merge_labels()
    symbols = table.get_column("symbol")
    alphabet = Alphabet.from_symbols(set(symbols) - {""})
    letters = np.fromiter(map((alphabet.index | {"": -1}).__getitem__, symbols), np.int32)
    lengths = np.bincount(events.trace_indices, minlength=len(labels))
    for index in np.flatnonzero(letters < 0):
        trace = events.trace_indices[index]
        if lengths[trace] > 1 or not labels[trace]:  # a lone labelled row is the empty word
            raise InputError(
                f"an event of trace {quote_excerpt(events.ids[index])} has no symbol",
                line=table.line_numbers[index],
            )
        lengths[trace] = 0
    letters = letters[events.sort_indices()]
    offsets = np.append(0, np.cumsum(lengths))
    return Sample(
        alphabet, letters[letters >= 0], offsets, labels, events.lines[events.first_events]
    )


def parse_sample(context: ParseContext) -> Sample:
    return read_table(DelimitedTable.from_header(context, EVENT_ROLES))
