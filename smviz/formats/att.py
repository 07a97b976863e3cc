"""AT&T text automata, as MLRegTest, OpenFst, HFST and foma write them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from smviz.algebra.nfa import Arc
from smviz.core.errors import InputError
from smviz.formats.export_graph import ExportGraph
from smviz.formats.fst_labels import WEIGHT, SymbolTable, decode_labels, encode_symbol
from smviz.formats.parsed_automaton import ParsedAutomaton
from smviz.formats.text import COMMENT, iter_cell_rows, quote_excerpt

_INFINITY = ("inf", "infinity")
_STATE = re.compile(r"\s*0*(\d{1,18})(?:\.0*)?\s*")
_NORMALIZED_STATE_PAIR = re.compile(r"(?:(?:0|[1-9][0-9]{0,17})\t){2}")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_CELL_DELIMITER = re.compile(r'\s*(?:"?\d+"? *([,;])|"\d+"([ \t]))')


def format_att(graph: ExportGraph) -> str:
    """Return the right edges and the accepting states. The first line names the start state."""
    labels = list(map(encode_symbol, graph.alphabet.symbols))
    arcs = (
        (source, target, labels[action])
        for source, action, target in graph.iter_edges()
        if action < len(labels)
    )
    return format_att_lines(arcs, np.flatnonzero(graph.accepting).tolist())


def format_att_lines(arcs: Iterable[tuple[int, int, str]], final_states: list[int]) -> str:
    """Format (source, target, label) triples and final states, both sorted by state."""
    lines = [f"{source}\t{target}\t{label}\t{label}" for source, target, label in arcs]
    final_lines = list(map(str, final_states))
    if not lines or not lines[0].startswith("0\t"):  # the start state has no arc
        lines.insert(0, final_lines.pop(0) if final_states[:1] == [0] else "0\tInfinity")
    return "".join(line + "\n" for line in lines + final_lines)


class _Record(NamedTuple):
    """A line other than `source target label label`."""

    line_number: int
    fields: list[str]


@dataclass
class _Content:
    arcs: list[tuple[str, str, str]] = field(default_factory=list)
    final_states: list[str] = field(default_factory=list)
    weighted_line: int | None = None
    """The first line whose weight is finite and not 0."""


def parse_att(lines: list[str], table: SymbolTable | None = None) -> ParsedAutomaton:
    """Parse an acceptor. The start state is the first one named; infinite weight means absent."""
    lines = _normalize_lines(lines)
    content, states = _parse_content(lines)
    start_line, start = _find_first_state(lines)

    def find_line(label: str) -> int | None:
        return next((number for number, line in enumerate(lines, 1) if label in line), None)

    labels = dict.fromkeys(map(itemgetter(1), content.arcs))
    symbols, notices = decode_labels(labels, table, find_line)
    arcs: Sequence[Arc] = content.arcs
    if any(label != symbol for label, symbol in symbols.items()):
        arcs = [(source, symbols[label], target) for source, label, target in content.arcs]
    if content.weighted_line:
        notices.append(f"Weights are ignored, first on line {content.weighted_line}.")
    state_names = sorted(sorted(states), key=len)
    parsed = ParsedAutomaton(arcs, state_names, [start], content.final_states, notices=notices)
    if start != "0":
        _check_start(parsed, start_line)
    return parsed


def _parse_content(lines: list[str]) -> tuple[_Content, set[str]]:
    """Return the arcs and final states, and the names of all states."""
    content = _Content()
    records = []
    states: set[str] = set()  # validated already, so plain lines about them need no checks
    add_arc = content.arcs.append
    for line_number, line in enumerate(lines, 1):
        fields = line.split("\t")
        if len(fields) == 4:
            source, target, label, output = fields
            if label == output and label:
                if source in states and target in states:
                    add_arc((source, label, target))
                    continue
                if _NORMALIZED_STATE_PAIR.match(line):
                    states.update((source, target))
                    add_arc((source, label, target))
                    continue
        elif line in states:
            content.final_states.append(line)
            continue
        fields = _split_fields(line, line_number)
        states.update(fields[: 2 if len(fields) > 2 else 1])
        if len(fields) == 4 and fields[2] == fields[3]:
            add_arc((fields[0], fields[2], fields[1]))
        elif fields:
            records.append(_Record(line_number, fields))
    _add_records(content, _resolve_empty_labels(records, lines, states))
    return content, states


def _check_start(parsed: ParsedAutomaton, line_number: int) -> None:
    """OpenFst starts at the first line's state, but HFST and foma start at state 0."""
    (start,) = parsed.start_states
    reachable = parsed.find_reachable([start])
    if "0" in parsed.state_names and "0" not in reachable:
        cause = f"the first line's state {start} is the start in OpenFst but cannot reach state 0"
        parsed.mark_start_ambiguous(f"{cause}, the start in HFST and foma", line_number)
    elif "0" not in reachable and not reachable.issuperset(parsed.state_names):
        cause = f"the first line's state {start} cannot reach all other states"
        parsed.mark_start_ambiguous(cause, line_number)
    elif "0" in reachable:
        parsed.start_notice = (
            f"The start is the first line's state {start}, as in OpenFst; "
            "HFST and foma would start at state 0."
        )


def _normalize_lines(lines: list[str]) -> list[str]:
    """Return `lines` with any title blanked and CSV cells joined by tabs.

    A title has no digit; a line with one could be a damaged arc.
    """
    candidates = (index for index, line in enumerate(lines) if re.search(r"\d", line))
    first = next((i for i in candidates if not _is_comment(lines[i])), 0)
    if not (match := _CELL_DELIMITER.match(lines[first])):
        return [""] * first + lines[first:]
    delimiter = match[1] or match[2]
    normalized = [""] * len(lines)
    for line_number, cells in iter_cell_rows(lines, first, delimiter):
        if lines[line_number - 1].rstrip('" ').endswith(delimiter):
            cells += ["", ""]  # `iter_cell_rows` drops empty cells at the end
        normalized[line_number - 1] = "\t".join(cells)
    return normalized


def _find_first_state(lines: list[str]) -> tuple[int, str]:
    for line_number, line in enumerate(lines, 1):
        if fields := _split_fields(line, line_number):
            return line_number, fields[0]
    raise InputError("the file has no states")


def _split_fields(line: str, line_number: int) -> list[str]:
    """Return the fields of a line, or none for a comment. States are normalised: 01.0 is 1."""
    fields = line.split()
    if not fields or _is_comment(line):
        return []
    if fields == ["--"]:
        raise InputError(
            "“--” separates several automata; keep one automaton in the file", line=line_number
        )
    cells = line.lstrip().split("\t")
    if len(cells) > 2 and _STATE.fullmatch(cells[0]) and _STATE.fullmatch(cells[1]):
        while len(cells) > 2 and not cells[-1].strip() and cells[2:] != [" ", " "]:
            cells.pop()
        fields = [cell.strip() or cell for cell in cells]  # a label may be empty or have spaces
    state_count = 2 if len(fields) > 2 else 1
    for index in range(state_count):
        if len(fields) > 5 or not (match := _STATE.fullmatch(fields[index])):
            raise _make_syntax_error(line, line_number)
        fields[index] = str(int(match[1]))
    return fields


def _is_comment(line: str) -> bool:
    text = line.lstrip()
    return text.startswith(COMMENT) and not _SPREADSHEET_ERROR.match(text)


def _add_records(content: _Content, records: list[_Record]) -> None:
    """Add each record to `content` as an arc or a final state."""
    has_acceptor_weights = _has_acceptor_weights(content, records)
    for line_number, fields in records:
        weight = "0"
        if len(fields) in (2, 5) or (
            len(fields) == 4
            and fields[2] != fields[3]
            and WEIGHT.fullmatch(fields[3])
            and (has_acceptor_weights or not fields[3].isdecimal())
        ):
            *fields, weight = fields
            if not WEIGHT.fullmatch(weight):
                raise _make_syntax_error(" ".join([*fields, weight]), line_number)
        if len(fields) == 4 and fields[2] != fields[3]:
            raise InputError(
                f"the arc reads {quote_excerpt(fields[2])} and writes {quote_excerpt(fields[3])}, "
                "so this is a "
                "transducer, not an acceptor; project it to one side, as fstproject does",
                line=line_number,
            )
        if weight.lower() in _INFINITY:
            continue
        if not content.weighted_line and float(weight):
            content.weighted_line = line_number
        if len(fields) == 1:
            content.final_states.append(fields[0])
        else:
            content.arcs.append((fields[0], fields[2], fields[1]))


def _has_acceptor_weights(content: _Content, records: list[_Record]) -> bool:
    """Return whether an integer in the fourth field is a weight rather than an output label.

    `fstprint --acceptor` omits the weight 0, and a transducer has no arc of three fields.
    """
    arcs = [record.fields for record in records if len(record.fields) > 2]
    labels = chain((arc[1] for arc in content.arcs), (arc[3] for arc in arcs if len(arc) == 4))
    if not arcs or any(len(arc) == 5 for arc in arcs) or not all(map(WEIGHT.fullmatch, labels)):
        return False
    if any(len(arc) == 3 or not arc[3].isdecimal() for arc in arcs):
        return True
    return all(arc[3] != "0" for arc in arcs) and not all(arc[2].isdecimal() for arc in arcs)


def _resolve_empty_labels(
    records: list[_Record], lines: list[str], states: set[str]
) -> list[_Record]:
    """Return `records`, with `1<tab>2<tab>` as an ε-arc unless the tab is spreadsheet padding."""
    pairs = {number for number, fields in records if len(fields) == 2 and fields[1].isdecimal()}
    if not pairs:
        return records
    open_ended = {
        number for number, line in enumerate(lines, 1) if number in pairs and line.count("\t") > 1
    }
    is_padded = all(line.count("\t") > 1 for line in lines if line.lstrip()[:1].isdecimal())
    resolved = []
    for record in records:
        if record.line_number in open_ended and not is_padded:
            record = _Record(record.line_number, [*record.fields, ""])
            states.add(record.fields[1])
        elif record.line_number in open_ended and record.fields[1] in states:
            raise InputError(
                "this is either an arc with an empty label or a final state with a weight; "
                "write <eps> as the label, or delete the weight",
                line=record.line_number,
            )
        resolved.append(record)
    return resolved


def _make_syntax_error(line: str, line_number: int) -> InputError:
    return InputError(
        "expected an arc “source target symbol symbol” or an accepting state, with numbers for "
        f"states, but found {quote_excerpt(line)}",
        line=line_number,
    )
