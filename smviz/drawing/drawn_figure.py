"""The figure of a drawn automaton: states where the user put them, and arrows around them."""

from collections.abc import Collection
from itertools import islice

import numpy as np

from smviz.algebra.drawn_automaton import DrawnAutomaton, Edge
from smviz.drawing.figure import (
    EDGE_FONT_SIZE,
    NODE_FONT_SIZE,
    Arrow,
    Box,
    Diagram,
    Figure,
    Layout,
    Node,
    Points,
    Route,
)
from smviz.drawing.geometry import clip_to_outline, get_corner_radius, sample_bezier
from smviz.drawing.text import elide_text, estimate_text_size

STATE_DIAMETER = 36  # pixels
MAX_ARROWS = 250
MAX_ROUTED_ARROWS = 80
"""Above this count, arrows are not bent around other states."""
_TIMES = np.linspace(0, 1, 21)
_PAIR_BEND = 14  # pixels, if there is an arrow in each direction
_BENDS = np.array([0, 36, -36, 55, -55, 80, -80, 110, -110])
_CLEARANCE = STATE_DIAMETER / 2 + 11
_LOOP_DIRECTIONS = np.array([-1j, 1j, 1, -1, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j])
_START_DIRECTIONS = np.array([-1, -1 - 1j, -1 + 1j, -1j, 1j, 1])
_LOOP_CONTROLS = np.array([0, 62 - 40j, 62 + 40j, 0])
_START_ARROW_LENGTH = 28


def list_drawn_edges(drawing: DrawnAutomaton, selection: Collection[int] = ()) -> list[Edge]:
    """Return the edges that get an arrow: all, or beyond `MAX_ARROWS` those of `selection`."""
    if len(drawing.edges) <= MAX_ARROWS:
        return list(drawing.edges)
    states = selection or drawing.start_states
    outgoing = [edge for edge in drawing.edges if edge[0] in states]
    incoming = [edge for edge in drawing.edges if edge[1] in states and edge[0] not in states]
    return list(islice(outgoing + incoming, MAX_ARROWS))


def build_drawn_figure(drawing: DrawnAutomaton, selection: Collection[int] = ()) -> Figure:
    """Return nodes keyed by state index, the arrows of `list_drawn_edges`, and the start arrows."""
    nodes = tuple(
        Node(index, elide_text(state.name), "accepting" if state.is_accepting else "unlabelled")
        for index, state in enumerate(drawing.states)
    )
    edges = list_drawn_edges(drawing, selection)
    router = _ArrowRouter(drawing, nodes, len(edges) <= MAX_ROUTED_ARROWS)
    arrows = []
    for edge in edges:
        label = ", ".join(
            "ε" if symbol is None else _spell_symbol(drawing, symbol)
            for symbol in drawing.edges[edge]
        )
        arrows.append(Arrow(*edge, elide_text(label), "right", label))
    # Loops and start arrows take the directions that the other arrows leave free.
    routes = {item: router.route_arrow(item) for item in arrows if item.source != item.target}
    for state in drawing.start_states:
        arrows.append(Arrow(state, state, "", "right"))
        routes[arrows[-1]] = router.route_start_arrow(state)
    routes |= {item: router.route_loop(item) for item in arrows if item not in routes}
    note = ""
    if len(edges) < len(drawing.edges):
        note = f"{len(edges):,} of {len(drawing.edges):,} arrows: select a state to see its own."
    layout = Layout(router.boxes, tuple(routes[arrow] for arrow in arrows))
    return Figure(Diagram(nodes, tuple(arrows)), layout, note=note)


def _spell_symbol(drawing: DrawnAutomaton, symbol: str) -> str:
    alphabet = drawing.alphabet
    return (
        f"‹{symbol}›" if symbol in ("ε", ",") else alphabet.display_symbols[alphabet.index[symbol]]
    )


def _normalize_vector(vector: complex) -> complex:
    return complex(vector / abs(vector)) if vector else 1


def _place_label(text: str, anchor: complex, direction: complex) -> Box:
    """Return the box of `text` that lies beside `anchor` in the unit `direction`."""
    width, height = estimate_text_size(text, EDGE_FONT_SIZE)
    distance = (abs(direction.real) * width + abs(direction.imag) * height) / 2 + 2
    return Box(anchor + direction * distance, width, height)


class _ArrowRouter:
    def __init__(
        self, drawing: DrawnAutomaton, nodes: tuple[Node, ...], avoids_states: bool
    ) -> None:
        self.drawing = drawing
        self.nodes = nodes
        self.avoids_states = avoids_states
        self.bends = dict(drawing.bends)
        self.centres: Points = np.array([s.position for s in drawing.states], np.complex128)
        self.boxes: dict[int, Box] = {}
        for node, state in zip(nodes, drawing.states, strict=True):
            width = max(estimate_text_size(node.label, NODE_FONT_SIZE)[0] + 14, STATE_DIAMETER)
            self.boxes[node.key] = Box(state.position, width, STATE_DIAMETER)
        self.used_directions: list[list[complex]] = [[] for _ in nodes]

    def _clip_start(self, points: Points, state: int) -> Points:
        box = self.boxes[state]
        clipped = clip_to_outline(points, box, get_corner_radius(self.nodes[state].shape, box))
        self.used_directions[state].append(_normalize_vector(clipped[0] - box.centre))
        return clipped

    def _clip_ends(self, points: Points, arrow: Arrow) -> Points:
        return self._clip_start(self._clip_start(points, arrow.source)[::-1], arrow.target)[::-1]

    def route_arrow(self, arrow: Arrow) -> Route:
        start, end = self.boxes[arrow.source].centre, self.boxes[arrow.target].centre
        normal = -1j * _normalize_vector(end - start)
        line, profile = start + _TIMES * (end - start), 4 * _TIMES * (1 - _TIMES)
        bend = self.bends.get((arrow.source, arrow.target))
        if bend is None:
            bend = normal * self._choose_bend(arrow, line, np.asarray(profile * normal))
        side = (bend / normal).real or -normal.imag or normal.real
        anchor = (start + end) / 2 + bend
        label = _place_label(arrow.label, anchor, normal if side > 0 else -normal)
        return Route(self._clip_ends(line + profile * bend, arrow), label)

    def _choose_bend(self, arrow: Arrow, line: Points, offsets: Points) -> float:
        """Return the first multiple of `offsets` with which `line` passes no other state."""
        has_reverse = (arrow.target, arrow.source) in self.drawing.edges
        bends = np.maximum(_BENDS[_BENDS >= 0], _PAIR_BEND) if has_reverse else _BENDS
        if not self.avoids_states:
            return float(bends[0])
        others = np.delete(self.centres, [arrow.source, arrow.target])
        curves = line + bends[:, None] * offsets
        clearances = abs(curves[:, :, None] - others).min(axis=(1, 2), initial=_CLEARANCE)
        return float(bends[clearances.argmax()])

    def _choose_direction(self, state: int, candidates: Points) -> complex:
        """Return the first of `candidates` that is far from the arrows at `state`."""
        directions = candidates / abs(candidates)
        used = np.array(self.used_directions[state], np.complex128)
        return complex(
            directions[abs(directions[:, None] - used).min(axis=1, initial=0.9).argmax()]
        )

    def _get_side_centre(self, state: int, direction: complex) -> complex:
        """Return the centre of the rounded end of a wide state that faces `direction`."""
        box = self.boxes[state]
        return box.centre + direction.real * (box.width - box.height) / 2

    def route_loop(self, arrow: Arrow) -> Route:
        bend = self.bends.get((arrow.source, arrow.source))
        direction = _normalize_vector(
            bend or self._choose_direction(arrow.source, _LOOP_DIRECTIONS)
        )
        centre = self._get_side_centre(arrow.source, direction)
        points = sample_bezier(centre + direction * _LOOP_CONTROLS, 25)
        label = _place_label(arrow.label, complex(points[12]), direction)
        return Route(self._clip_ends(points, arrow), label)

    def route_start_arrow(self, state: int) -> Route:
        direction = self._choose_direction(state, _START_DIRECTIONS)
        centre = self._get_side_centre(state, direction)
        line = centre + direction * _TIMES * (STATE_DIAMETER / 2 + _START_ARROW_LENGTH)
        points = self._clip_start(line, state)[::-1]
        return Route(points, Box(complex(points[0]), 0, 0))
