"""A drawn automaton as typed text: an arrow's label, or a transition table."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

from smviz.algebra.drawn_automaton import (
    DrawnAutomaton,
    DrawnState,
    DrawnTransition,
    check_drawing_size,
)
from smviz.core.alphabet import QUOTED_SYMBOL_PATTERN
from smviz.core.errors import InputError
from smviz.formats.text import quote_excerpt

EPSILON = "ε"
NO_STATE = "-"
_EPSILON_NAMES = frozenset([EPSILON, "ϵ", "λ", "eps", "epsilon"])
_NO_STATE_NAMES = frozenset([NO_STATE, "∅", "–", "—"])
_QUOTED = rf"‹{QUOTED_SYMBOL_PATTERN}›"
NAME_PATTERN = rf"(?:{_QUOTED}|[^\s,{{}}‹|]+)"
_NAME = re.compile(rf"{NAME_PATTERN}|[^\s,]")
_CELL = re.compile(rf"\{{(?:{_QUOTED}|[^{{}}‹])*+\}}|{NAME_PATTERN}(?:,\s*{NAME_PATTERN})*|[^\s|]")
_ROW_MARKS = re.compile(r"(?:\s|\||->|[→>*])*")
_BARE_NAME = re.compile(r"\w[\w.'′]*")
_PATTERN_LIKE = re.compile(r"Σ|\w-\w|.+[*+].*|.*\.\..*|\[.+")


def format_name(name: str) -> str:
    """Return the spelling of a state's name or a symbol, in ‹ › unless it is a plain word."""
    is_bare = _BARE_NAME.fullmatch(name) and name not in _EPSILON_NAMES
    if is_bare and not _PATTERN_LIKE.fullmatch(name):
        return name
    return f"‹{name.replace('›', '››')}›"


def format_label(symbols: Iterable[str | None]) -> str:
    return ", ".join(EPSILON if symbol is None else format_name(symbol) for symbol in symbols)


def parse_name(token: str, line: int | None = None) -> str:
    if re.fullmatch(_QUOTED, token):
        return token[1:-1].replace("››", "›")
    if not re.fullmatch(NAME_PATTERN, token):
        raise InputError(
            f"unexpected {quote_excerpt(token)}; separate names with commas, and enclose a name "
            "that has such a character in ‹ ›",
            line=line,
        )
    return unicodedata.normalize("NFC", token)


def parse_symbol(token: str, line: int | None = None) -> str | None:
    """Return the symbol that `token` spells, or None for ε."""
    if not token.startswith("‹") and _PATTERN_LIKE.fullmatch(token):
        raise InputError(
            f"{quote_excerpt(token)} looks like an expression; list the symbols, "
            f"or write ‹{token}› for one symbol",
            line=line,
        )
    return None if token in _EPSILON_NAMES else parse_name(token, line)


def split_names(text: str) -> list[str]:
    """Return the tokens in a list that commas or spaces separate."""
    return _NAME.findall(text)


def parse_label(text: str) -> list[str | None]:
    """Return the symbols of an arrow's label. An empty label is ε."""
    return [parse_symbol(token) for token in split_names(text)] or [None]


def format_state_set(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{{{','.join(names)}}}" if names else NO_STATE


def parse_state_set(cell: str, indices: Mapping[str, int], line: int) -> list[int]:
    """Return the indices of the states in `cell`: one name, a set in braces, or `-` for none."""
    if cell in _NO_STATE_NAMES:
        return []
    is_set = cell.startswith("{") and cell.endswith("}")
    names = [parse_name(token, line) for token in split_names(cell[1:-1] if is_set else cell)]
    for name in names:
        if name not in indices:
            raise InputError(f"there is no state {quote_excerpt(name)}", line=line)
    return [indices[name] for name in names]


def iter_text_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield (line number, line), without blank lines, `#` comments and rules such as `---|---`."""
    for line_number, line in enumerate(text.split("\n"), 1):
        if not re.fullmatch(r"\s*#.*|[-=+:|\s]*", line):
            yield line_number, line


def list_columns(drawing: DrawnAutomaton) -> list[str | None]:
    return [*drawing.alphabet.symbols, *([None] if drawing.has_epsilon else [])]


def format_table(drawing: DrawnAutomaton) -> str:
    """Return a row of symbols, and a row for each state with → for start and * for accepting."""
    names, columns = [format_name(state.name) for state in drawing.states], list_columns(drawing)
    rows = [["", *(format_label([symbol]) for symbol in columns or [None])]]
    for index, state in enumerate(drawing.states):
        marks = "→" * state.is_start + "*" * state.is_accepting
        targets = (drawing.targets.get((index, symbol), ()) for symbol in columns or [None])
        cells = (format_state_set([names[target] for target in item]) for item in targets)
        rows.append([f"{marks:>2} {names[index]}", *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join(lines) if drawing.states else ""


def parse_table(text: str) -> DrawnAutomaton:
    """Parse the format of `format_table`. Without a mark, the first state is the start."""
    lines = list(iter_text_lines(text))
    if len(lines) < 2:
        raise InputError("expected a line of symbols, and then a line for each state")
    check_drawing_size(len(lines) - 1, 0)
    header_line, header = lines[0]
    tokens = [token for token in split_names(header) if token != "|"]
    columns = [parse_symbol(token, header_line) for token in tokens]
    if len(set(columns)) < len(columns):
        raise InputError("a symbol has two columns", line=header_line)
    states: list[DrawnState] = []
    rows, indices = [], {}
    for line_number, line in lines[1:]:
        body = _ROW_MARKS.sub("", line, count=1)
        marks, cells = line.removesuffix(body), _CELL.findall(body)
        if len(cells) != 1 + len(columns):
            raise InputError(
                f"expected a state and a target for each of {format_label(columns)}; "
                f"write {NO_STATE} for none, and {{p,q}} for several",
                line=line_number,
            )
        if (name := parse_name(cells[0], line_number)) in indices:
            raise InputError(f"the state {quote_excerpt(name)} has two lines", line=line_number)
        indices[name] = len(states)
        states.append(DrawnState(name, 0j, "→" in marks or ">" in marks, "*" in marks))
        rows.append((line_number, cells[1:]))
    transitions = frozenset(
        DrawnTransition(source, symbol, target)
        for source, (line_number, cells) in enumerate(rows)
        for symbol, cell in zip(columns, cells, strict=True)
        for target in parse_state_set(cell, indices, line_number)
    )
    drawing = DrawnAutomaton(tuple(states), transitions)
    drawing = drawing.declare_symbols(symbol for symbol in columns if symbol is not None)
    return drawing.update_states(drawing.start_states or [0], is_start=True)
