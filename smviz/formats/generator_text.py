"""Generating transformations as text (.gens): `a = [2, 3, 1]`, `b = (1 2)`."""

import re
from typing import NamedTuple

from smviz.algebra.drawn_automaton import (
    DrawnAutomaton,
    DrawnState,
    DrawnTransition,
    check_drawing_size,
)
from smviz.algebra.generated_monoid import choose_language
from smviz.core.errors import InputError
from smviz.formats.automaton_text import (
    NAME_PATTERN,
    format_label,
    format_name,
    format_state_set,
    iter_text_lines,
    list_columns,
    parse_name,
    parse_state_set,
    parse_symbol,
    split_names,
)
from smviz.formats.text import quote_excerpt

_KEYWORDS = "states", "start", "accept"
_ASSIGNMENT = re.compile(r"\s*(‹.*?›+|[^\s=:‹]+)\s*(?::?=|:)(.*)", re.DOTALL)
_IMAGE_LIST = re.compile(r"Transformation\s*\(\s*\[(.*)\]\s*\)|\[(.*)\]")
_IMAGE = re.compile(rf"\{{(?:{NAME_PATTERN}|[\s,])*+\}}|{NAME_PATTERN}|[^\s,]")
_CYCLE = re.compile(r"\(([^()]*)\)")


class _Generator(NamedTuple):
    line: int
    images: list[str] | None
    cycles: list[list[str]]
    """The cycles of a permutation, if `images` is None."""


def format_generators(drawing: DrawnAutomaton) -> str:
    """Return the images of the states under each symbol, and the start and accepting states."""
    names = [format_name(state.name) for state in drawing.states]
    is_numbered = names == [str(number + 1) for number in range(len(names))]
    lines = [] if is_numbered and drawing.transitions else [f"states = {', '.join(names)}"]
    for symbol in list_columns(drawing):
        targets = (drawing.targets.get((index, symbol), ()) for index in range(len(names)))
        images = ", ".join(format_state_set([names[target] for target in item]) for item in targets)
        spelling = f"‹{symbol}›" if symbol in _KEYWORDS else format_label([symbol])
        lines.append(f"{spelling} = [{images}]")
    for keyword, indices in ("start", drawing.start_states), ("accept", drawing.accepting_states):
        lines.append(f"{keyword} = {', '.join(names[index] for index in indices)}".rstrip())
    return "\n".join(lines) if names else ""


def parse_generators(text: str) -> tuple[DrawnAutomaton, bool]:
    """Return the automaton, and whether `choose_language` chose its accepting states."""
    generators: dict[str | None, _Generator] = {}
    lists: dict[str, tuple[int, str]] = {}
    for line_number, line in iter_text_lines(text):
        if not (match := _ASSIGNMENT.fullmatch(line)):
            raise InputError(
                f"expected a line such as a = [2, 3, 1] or b = (1 2), got {quote_excerpt(line)}",
                line=line_number,
            )
        name, value = match[1], match[2].strip().rstrip(";").rstrip()
        symbol = parse_symbol(name, line_number)
        if name in lists or (name not in _KEYWORDS and symbol in generators):
            raise InputError(f"{quote_excerpt(name)} is given twice", line=line_number)
        if name in _KEYWORDS:
            lists[name] = line_number, value.removeprefix("[").removesuffix("]")
        else:
            generators[symbol] = _parse_generator(value, line_number)
    names = _list_state_names(generators, lists.get("states"))
    indices = {name: index for index, name in enumerate(names)}
    transitions = frozenset(
        DrawnTransition(source, symbol, target)
        for symbol, generator in generators.items()
        for source, targets in enumerate(_resolve_images(generator, indices))
        for target in targets
    )
    drawing = DrawnAutomaton(tuple(map(DrawnState, names)), transitions)
    drawing = drawing.declare_symbols(symbol for symbol in generators if symbol is not None)
    marked = {
        keyword: parse_state_set(value, indices, line_number)
        for keyword, (line_number, value) in lists.items()
    }
    if "accept" not in marked:
        return choose_language(drawing.update_states(marked.get("start", ()), is_start=True)), True
    drawing = drawing.update_states(marked.get("start", [0]), is_start=True)
    return drawing.update_states(marked["accept"], is_accepting=True), False


def _parse_generator(value: str, line: int) -> _Generator:
    if value.startswith("(") and not _CYCLE.sub("", value).strip():
        return _Generator(line, None, [split_names(cycle) for cycle in _CYCLE.findall(value)])
    match = _IMAGE_LIST.fullmatch(value)
    if not match and not value.startswith("‹") and re.search(r"[][()]", value):
        raise InputError("a bracket or parenthesis is not closed", line=line)
    return _Generator(line, _IMAGE.findall(match[1] or match[2] or "" if match else value), [])


def _list_state_names(
    generators: dict[str | None, _Generator], declaration: tuple[int, str] | None
) -> list[str]:
    """Return the declared names, or else the numbers from 1 that the generators need."""
    if declaration:
        line, value = declaration
        names = [parse_name(token, line) for token in split_names(value)]
        if not names or len(set(names)) < len(names):
            raise InputError("expected the distinct names of the states", line=line)
        return names
    degree = 0
    for line, images, cycles in generators.values():
        points = [point for cycle in cycles for point in cycle]
        if "0" in (images or points):
            raise InputError(
                "points are numbered from 1; for other names, add a line such as states = 0, 1, 2",
                line=line,
            )
        numbers = [int(point) for point in points if re.fullmatch("[0-9]{1,18}", point)]
        degree = max(degree, len(images or ()), *numbers)
    if not degree:
        raise InputError("expected a transformation such as a = [2, 3, 1]")
    check_drawing_size(degree, 0)
    return [str(number + 1) for number in range(degree)]


def _resolve_images(generator: _Generator, indices: dict[str, int]) -> list[list[int]]:
    """Return the targets of each state."""
    line, images, cycles = generator
    if images is not None:
        if len(images) != len(indices):
            raise InputError(f"expected {len(indices)} images, got {len(images)}", line=line)
        return [parse_state_set(image, indices, line) for image in images]
    successors: dict[int, int] = {}
    for tokens in cycles:
        cycle = parse_state_set(f"{{{','.join(tokens)}}}", indices, line)
        for point, successor in zip(cycle, cycle[1:] + cycle[:1], strict=True):
            if point in successors:
                raise InputError("the cycles must be disjoint", line=line)
            successors[point] = successor
    return [[successors.get(point, point)] for point in range(len(indices))]
