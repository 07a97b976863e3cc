"""Delimited rows, and the roles of their columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from operator import itemgetter

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label
from smviz.core.sentence import format_count
from smviz.formats.import_options import ImportOptions
from smviz.formats.labels import read_labels
from smviz.formats.parse_context import NONE, ParseContext, decode_separator, encode_separator
from smviz.formats.text import COMMENT, NumberedRow, iter_cell_rows, quote_excerpt
from smviz.formats.validation import find_comments

# For each role, the names of its column, best first.
_NAMES = {
    "trace": "trace word sequence seq string symbols events actions activities tokens path input "
    "traces words form segments transcription variant",
    "symbol": "symb symbol event activity action conceptname eventconceptname eventname "
    "activityname activityid eventtype letter token",
    "id": "caseid traceid caseconceptname sessionid sequenceid seqid runid case session run id "
    "trace sequence",
    "label": "label type class accepted accept accepting isaccepted verdict outcome result "
    "target valid positive member labels status y judgement judgment categoricaljudgment "
    "grammatical grammaticality attested attestedness caselabel",
    "count": "count counts frequency freq occurrences",
    "time": "timetimestamp timestamp eventtimetimestamp completetimestamp datetime eventtime "
    "starttimestamp starttime endtimestamp endtime completetime time ts date startdate enddate "
    "eventdate createdat step position",
}
_FLEXFRINGE_PREFIXES = {"symbol": "symb:", "id": "id:", "label": "type:", "trace": "trace:"}
EVENT_ROLES = ("id", "symbol", "label", "time")
TRACE_ROLES = ("trace", "label", "count")
_DELIMITERS = ",;\t|"
_UNIT_SEPARATOR = "\x1f"


def get_option_name(role: str) -> str:
    return "symbol_column" if role == "trace" else f"{role}_column"


def _normalize_name(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name[:200].lower())  # a long trace is tried as a name too


def _find_named_column(names: list[str], value: str) -> int | None:
    """Return the index of the column that an option gives by header or by number."""
    if value in names:
        return names.index(value)
    if re.fullmatch(r"[0-9]{1,9}", value):
        return int(value) - 1 if 1 <= int(value) <= len(names) else None
    folded = [name.casefold() for name in names]
    return folded.index(value.casefold()) if value.casefold() in folded else None


def _infer_columns(names: list[str], role: str) -> list[int]:
    """Return the column with this role, or all that FlexFringe's `role:name` gives it."""
    prefix = _FLEXFRINGE_PREFIXES.get(role)
    if prefix and (marked := [i for i, n in enumerate(names) if n.lower().startswith(prefix)]):
        return marked
    # “w o r d” is a trace.
    keys = ["" if re.match(r"\w \w\b", name) else _normalize_name(name) for name in names]
    columns = [keys.index(key) for key in _NAMES[role].split() if key in keys][:1]
    if role == "time" and columns and keys[columns[0]] == "time" and "date" in keys:
        return [keys.index("date"), *columns]
    return columns


def infer_roles(names: list[str], options: ImportOptions) -> dict[str, list[int]]:
    """Return the columns that `names` identify. Empty if the names are not a header."""
    if any(_normalize_name(name) in ("true", "false") for name in names):
        return {}
    roles = {}
    for role in _NAMES:
        given = getattr(options, get_option_name(role))
        is_named = given not in (None, NONE) and not given.isdecimal()
        index = _find_named_column(names, given) if is_named else None
        if columns := _infer_columns(names, role) if index is None else [index]:
            roles[role] = columns
    has_events = "symbol" in roles and ("id" in roles or "trace" not in roles)
    has_events |= options.id_column not in (None, NONE) and "id" in roles
    return {
        role: roles[role]
        for role in (EVENT_ROLES if has_events else ("trace", "label"))
        if role in roles
    }


def iter_rows(lines: list[str], start: int, separator: str) -> Iterator[NumberedRow]:
    """Return `iter_cell_rows` of `lines` from index `start`, for a `separator` of any length."""
    if len(separator) > 1:
        lines = [line.replace(separator, _UNIT_SEPARATOR) for line in lines]
    return iter_cell_rows(lines, start, separator if len(separator) == 1 else _UNIT_SEPARATOR)


@dataclass
class TableHeader:
    start: int
    separator: str
    names: list[str]
    roles: dict[str, list[int]]

    @classmethod
    def from_line(cls, lines: list[str], start: int, options: ImportOptions) -> "TableHeader":
        """Split the line at the separator that yields most known names."""
        line = lines[start]
        if options.separator is None:
            separators = [delimiter for delimiter in _DELIMITERS if delimiter in line] or [""]
        else:
            separators = [decode_separator(options.separator)]
        headers = [cls(start, "", [], {})]
        for separator in separators:
            with suppress(InputError):
                for _, names in iter_rows([line], 0, separator):
                    if not names[0].startswith(COMMENT) or names[0] == "#":
                        headers.append(cls(start, separator, names, infer_roles(names, options)))
        return max(headers, key=lambda header: (len(header.roles), len(header.names)))


def find_header(head: list[str], options: ImportOptions) -> TableHeader | None:
    """Return the first of the lines with most known column names."""
    headers = (TableHeader.from_line(head, i, options) for i, line in enumerate(head) if line)
    return max((h for h in headers if h.roles), key=lambda h: len(h.roles), default=None)


@dataclass
class DelimitedTable:
    context: ParseContext
    names: list[str]
    """The header, or the column numbers if there is none."""
    rows: list[tuple[str, ...]] = field(default_factory=list)
    """The data rows, each with one cell per entry of `names`."""
    line_numbers: list[int] = field(default_factory=list)
    roles: dict[str, list[int]] = field(default_factory=dict)
    repeated_header_lines: list[int] = field(default_factory=list)

    @classmethod
    def from_header(cls, context: ParseContext, roles: tuple[str, ...]) -> "DelimitedTable":
        """Read a table with a header, and assign those of `roles` that it has columns for."""
        header = TableHeader.from_line(context.lines, context.start, context.options)
        context.resolve_option("separator", encode_separator(header.separator))
        table = cls(context, header.names)
        table.assign_roles(roles)
        table._read_rows(header.separator)
        table.remove_comments()
        return table

    def assign_roles(self, roles: tuple[str, ...]) -> None:
        """Assign `roles` to the columns that the options give, or else that their names suggest."""
        self.assign_given_roles(roles)
        for role in roles:
            if getattr(self.context.options, get_option_name(role)) is None:
                used = self.get_used_columns()
                free_names = ["" if i in used else name for i, name in enumerate(self.names)]
                if columns := _infer_columns(free_names, role):
                    self.roles[role] = columns
        self.record_roles(roles)
        self.require_roles(roles)

    def assign_given_roles(self, roles: tuple[str, ...]) -> None:
        self.context.columns = tuple(
            name if name not in ("", NONE) and self.names.count(name) == 1 else str(number)
            for number, name in enumerate(self.names, 1)
        )
        for role in roles:
            value = getattr(self.context.options, get_option_name(role))
            if value in (None, NONE):
                continue
            index = _find_named_column(self.names, value)
            if index is None:
                raise InputError(
                    f"there is no column {quote_excerpt(value)} for the {role}; "
                    f"the columns are {', '.join(map(quote_excerpt, self.context.columns[:30]))}",
                    line=self.context.start + 1,
                )
            if index in self.get_used_columns():
                raise InputError(f"column {quote_excerpt(value)} was given for two roles")
            self.roles[role] = [index]

    def get_used_columns(self) -> set[int]:
        return {index for columns in self.roles.values() for index in columns}

    def record_roles(self, roles: tuple[str, ...]) -> None:
        """Store the assigned columns in the context's resolved options."""
        for role in roles:
            names = [self.context.columns[index] for index in self.roles.get(role, [])]
            if len(names) == 1 or (not names and role in ("label", "count", "time")):
                self.context.resolve_option(get_option_name(role), names[0] if names else NONE)

    def require_roles(self, roles: tuple[str, ...]) -> None:
        for role in roles:
            if role in ("trace", "id", "symbol") and role not in self.roles:
                known = ", ".join(map(quote_excerpt, _NAMES[role].split()[:3]))
                raise AmbiguousInputError(
                    f"no header names a column for the {role}, as {known} would; choose one",
                    line=self.context.start + 1,
                    option=get_option_name(role),
                )
        used = self.get_used_columns()
        if unused := [
            quote_excerpt(name) for i, name in enumerate(self.names) if name and i not in used
        ]:
            self.context.notices.append(f"These columns are ignored: {', '.join(unused)}.")

    def _read_rows(self, separator: str) -> None:
        lines, width, short_lines = self.context.lines, len(self.names), []
        get_used_cells = itemgetter(*self.get_used_columns())
        name_set = set(self.names)
        for line, cells in iter_rows(lines, self.context.start + 1, separator):
            if len(cells) != width:
                is_short = len(cells) < width and lines[line - 1].count(separator) < width - 1
                if (is_short or len(cells) > width) and cells[0].startswith(COMMENT):
                    continue
                if len(cells) > width:
                    raise InputError(
                        f"the row has {len(cells)} cells and the header has {width}; "
                        f"put a cell that holds {separator!r} in quotation marks",
                        line=line,
                    )
                if is_short:
                    short_lines.append(line)
                cells += [""] * (width - len(cells))
            if cells[-1] in name_set and width > 1 and set(cells) == name_set:
                if cells != self.names:
                    raise InputError(
                        "the header is repeated with its columns in another order; "
                        "give the joined files the same columns",
                        line=line,
                    )
                self.repeated_header_lines.append(line)
            elif any(get_used_cells(cells)):
                self.rows.append(tuple(cells))
                self.line_numbers.append(line)
        if short_lines:
            self.context.notices.append(
                f"Missing cells count as empty in {format_count(len(short_lines), 'row')}, "
                f"first on line {short_lines[0]}."
            )

    def remove_comments(self) -> None:
        cells = self.get_cells(0)
        candidates = [index for index, cell in enumerate(cells) if cell.startswith(COMMENT)]
        if comments := find_comments(cells, candidates, self.line_numbers, self.context.notices):
            self.rows = [row for i, row in enumerate(self.rows) if i not in comments]
            self.line_numbers = [n for i, n in enumerate(self.line_numbers) if i not in comments]

    def get_cells(self, index: int) -> list[str]:
        return list(map(itemgetter(index), self.rows))

    def get_column(self, role: str, joiner: str = "__") -> list[str]:
        columns = self.roles[role]
        if len(columns) > 1:
            return list(map(joiner.join, map(itemgetter(*columns), self.rows)))
        return self.get_cells(columns[0])

    def read_labels(self) -> list[Label]:
        if "label" not in self.roles:
            return [Label.UNLABELLED] * len(self.rows)
        return read_labels(self.context, self.get_column("label"), self.line_numbers)
