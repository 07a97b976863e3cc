"""Writes a drawn automaton as it is, with its nondeterminism, names and positions."""

import re
from collections.abc import Callable
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from smviz.algebra.drawn_automaton import DrawnAutomaton, DrawnTransition
from smviz.algebra.state_placement import STATE_SPACING, arrange_states, find_free_position
from smviz.core.errors import InputError
from smviz.formats.att import format_att_lines
from smviz.formats.dot import escape_node_label, format_dot_graph, format_symbol_attributes
from smviz.formats.dot_automaton import AALPY_START_NODE
from smviz.formats.fst_labels import encode_symbol
from smviz.formats.generator_text import format_generators
from smviz.formats.jflap import EPSILON_LABELS

JFLAP_MARGIN = 60  # pixels; JFLAP's canvas has no negative coordinates
_INVALID_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def _reduce_start_states(drawing: DrawnAutomaton) -> DrawnAutomaton:
    """Return the language with exactly one start state, adding one with ε-transitions if needed."""
    starts = drawing.start_states
    if len(starts) == 1:
        return drawing
    occupied = [state.position for state in drawing.states]
    preferred = min(occupied, key=lambda point: point.real, default=0j) - STATE_SPACING
    extended = drawing.update_states(starts, is_start=False)
    extended = extended.add_state(find_free_position(occupied, preferred))
    added = {DrawnTransition(len(occupied), None, start) for start in starts}
    return replace(extended, transitions=extended.transitions | added)


def _add_sink_for_unused_symbols(drawing: DrawnAutomaton) -> DrawnAutomaton:
    """Keep the alphabet in a format that has none, by loops on an unreachable state."""
    unused = drawing.declare_symbols(drawing.extra_symbols).extra_symbols
    if not unused:
        return drawing
    occupied = [state.position for state in drawing.states]
    extended = drawing.add_state(find_free_position(occupied, occupied[-1]))
    return extended.set_edge((len(occupied), len(occupied)), unused)


def _prepare_drawing(drawing: DrawnAutomaton) -> DrawnAutomaton:
    arranged = drawing if drawing.has_layout else arrange_states(drawing)
    return _add_sink_for_unused_symbols(_reduce_start_states(arranged))


def format_jflap(drawing: DrawnAutomaton) -> str:
    """Return a JFLAP 7 file. Positions are translated only if one is negative."""
    for symbol in drawing.alphabet.symbols:
        if (
            len(symbol) != 1
            or symbol in (*EPSILON_LABELS, "…", "Σ")
            or _INVALID_IN_XML.match(symbol)
        ):
            raise InputError(
                f"a JFLAP file cannot hold the symbol {symbol!r}, since its symbols are single "
                "ordinary characters; save as .dot or .att"
            )
    drawing = _prepare_drawing(drawing)
    points = [state.position for state in drawing.states]
    corner = complex(min(point.real for point in points), min(point.imag for point in points))
    if min(corner.real, corner.imag) <= 0:
        points = [point - corner + JFLAP_MARGIN * (1 + 1j) for point in points]
    root = Element("structure")
    SubElement(root, "type").text = "fa"
    automaton = SubElement(root, "automaton")

    def add_element(tag: str, children: dict[str, object], **attributes: str) -> None:
        element = SubElement(automaton, tag, attributes)
        for child, text in children.items():
            SubElement(element, child).text = None if text is None else str(text)

    for index, (state, point) in enumerate(zip(drawing.states, points, strict=True)):
        marks = ["initial"] * state.is_start + ["final"] * state.is_accepting
        children = {"x": point.real, "y": point.imag, **dict.fromkeys(marks)}
        add_element("state", children, id=str(index), name=_INVALID_IN_XML.sub("?", state.name))
    bends = dict(drawing.bends)
    for source, label, target in drawing.list_transitions():
        fields: dict[str, object] = {"from": source, "to": target}
        if source != target and (source, target) in bends:
            # The control point of a quadratic curve is twice as far out as its middle.
            control = (points[source] + points[target]) / 2 + 2 * bends[source, target]
            fields |= {"controlx": round(control.real), "controly": round(control.imag)}
        add_element("transition", fields | {"read": label})
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def format_drawn_dot(drawing: DrawnAutomaton) -> str:
    """Return DOT in AALpy's style. `neato -n` draws it at the positions of `drawing`."""
    drawing = _prepare_drawing(drawing)
    (start,) = drawing.start_states

    def format_position(point: complex) -> str:
        return f'pos="{point.real:g},{0 - point.imag:g}"'

    lines = ["rankdir=LR"]
    for index, (name, position, _, is_accepting) in enumerate(drawing.states):
        shape = "doublecircle" if is_accepting else "circle"
        label = escape_node_label(name)
        lines.append(f's{index} [label="{label}", shape={shape}, {format_position(position)}]')
    for source, symbol, target in drawing.list_transitions():
        attributes = 'label="ε"' if symbol is None else format_symbol_attributes(symbol)
        lines.append(f"s{source} -> s{target} [{attributes}]")
    start_position = format_position(drawing.states[start].position - STATE_SPACING / 2)
    lines.append(f'{AALPY_START_NODE} [label="", shape=none, {start_position}]')
    return format_dot_graph("smviz", [*lines, f"{AALPY_START_NODE} -> s{start}"])


def format_drawn_att(drawing: DrawnAutomaton) -> str:
    """Return an AT&T acceptor whose start is state 0, and is on the first line."""
    drawing = _add_sink_for_unused_symbols(_reduce_start_states(drawing))
    (start,) = drawing.start_states
    numbers = {index: index for index in range(len(drawing.states))} | {start: 0, 0: start}
    arcs = [
        (numbers[source], numbers[target], "<eps>" if symbol is None else encode_symbol(symbol))
        for source, symbol, target in drawing.list_transitions()
    ]
    arcs.sort(key=lambda arc: arc[0])
    return format_att_lines(arcs, sorted(numbers[state] for state in drawing.accepting_states))


DRAWING_FORMATS: dict[str, tuple[str, Callable[[DrawnAutomaton], str]]] = {
    ".jff": ("JFLAP automaton", format_jflap),
    ".dot": ("DOT", format_drawn_dot),
    ".att": ("AT&T automaton", format_drawn_att),
    ".gens": ("Generating transformations", lambda drawing: format_generators(drawing) + "\n"),
}
"""The title and the formatter for each suffix."""
