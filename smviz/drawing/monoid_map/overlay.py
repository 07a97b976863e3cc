"""The highlights of a map: the selection, witnesses, a word's path and the pointed element."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from smviz.algebra.cayley import Square
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.figure import Box, HighlightRole
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.graph_map import Region
from smviz.drawing.marks import MARK_MARGIN, draw_mark
from smviz.drawing.monoid_map import styles
from smviz.drawing.monoid_map.edge_set import MAX_POINTED_EDGES, EdgeSet
from smviz.drawing.monoid_map.edges import Edge, list_edges
from smviz.drawing.monoid_map.layout import (
    NODE_HEIGHT,
    NODE_PADDING,
    estimate_name_width,
    get_min_name_scale,
)
from smviz.drawing.picture import Paint, Pen, Polyline, Primitive, Rectangle

MIN_OVERLAY_SCALE = 0.8
FADE_ALPHA = 0.5
_LEADER_PEN = Pen(Paint("ink"), 1)


@dataclass(frozen=True)
class ElementHighlights:
    selected: int | None = None
    roles: Mapping[int, HighlightRole] = field(default_factory=dict)
    path_edges: tuple[Edge, ...] = ()
    """The edges that spell a word on the map's side, in order and without curves."""
    badges: Mapping[int, str] = field(default_factory=dict)


class Overlay:
    def __init__(self, edge_set: EdgeSet, highlights: ElementHighlights) -> None:
        self._edge_set, self._highlights = edge_set, highlights
        self._layout, self._structure = edge_set.layout, edge_set.layout.structure
        self._side = RIGHT if edge_set.side is None else edge_set.side
        self._get_edges = lru_cache(8)(self._route_edges)

    def _list_square_edges(self, square: Square) -> list[Edge]:
        """Return the two edges of `square` that are in this side's graph."""
        if self._side == LEFT:
            letter, pairs = square.a, [(square.q, square.aq), (square.qb, square.a_qb)]
        else:
            letter, pairs = square.b, [(square.q, square.qb), (square.aq, square.aq_b)]
        generator = int(self._structure.letter_generators[letter])
        is_learned = self._structure.is_edge_learned
        return [
            Edge(*pair, (generator,), is_learned=is_learned(self._side, pair[0], generator))
            for pair in dict.fromkeys(pairs)
        ]

    def _route_edges(self, pointed: int | None) -> tuple[list[Edge], str | None, Square | None]:
        """Return the edges to emphasize, the colour of their band, and the square to explain."""
        highlights, structure, side = self._highlights, self._structure, self._edge_set.side
        element = highlights.selected if pointed is None else pointed
        edges: list[Edge] = []
        colour = square = None
        if side is None:
            return [], None, None
        if pointed is None and highlights.path_edges:
            edges, colour = list(highlights.path_edges[-MAX_POINTED_EDGES:]), "selected"
        elif element is None or not self._layout.is_shown(element):
            square = None if highlights.roles else structure.failing_square
        elif not (square := structure.find_failing_square(element)):
            edges = list_edges(self._layout, side, [element], self._edge_set.generators)
        if square:
            edges, colour = self._list_square_edges(square), "conflict"
        edges = [edge for edge in edges if all(map(self._layout.is_shown, edge[:2]))]
        return self._edge_set.route_overlay_edges(edges), colour, square

    def draw(self, region: Region, pointed: int | None) -> list[Primitive]:
        """Draw the overlay in the pixels of `region`."""
        highlights, structure, scale = self._highlights, self._structure, region.scale.x
        edges, band_colour, square = self._get_edges(pointed)
        is_idle = pointed is None and highlights.selected is None
        if square and is_idle and scale < get_min_name_scale(structure):
            edges, square = [], None  # enlarged, the verdict's square would cover the graph
        large_scale = max(scale, MIN_OVERLAY_SCALE)
        primitives: list[Primitive] = []
        if (
            edges
            and not square
            and not self._edge_set.is_complete
            and scale >= get_min_name_scale(structure)
        ):
            # These edges cross other nodes, which are therefore faded.
            view = Box(complex(region.width, region.height) / 2, region.width, region.height)
            primitives.append(Rectangle(view, 0, None, Paint("paper", FADE_ALPHA)))
        for edge in edges:
            points = region.to_pixels(edge.points)
            width = min(7 * large_scale, 12)
            if not self._edge_set.is_complete:
                primitives.append(Polyline(points, Pen(Paint("paper", 0.85), 0.8 * width)))
            if band_colour:
                primitives.append(Polyline(points, Pen(Paint(band_colour, 0.35), 1.2 * width)))
            primitives += styles.draw_edge(edge, points, 1.3 * large_scale)

        roles = dict(highlights.roles)
        if square:
            roles |= dict.fromkeys([square.aq_b, square.a_qb], "conflict")
        ends = [element for edge in edges for element in edge[:2]]
        elements = dict.fromkeys([pointed, highlights.selected, *roles, *ends, *highlights.badges])
        boxes: dict[int, Box] = {}
        renderer = FigureRenderer(primitives.append)
        for element in elements:
            if element is not None and self._layout.is_shown(element):
                box = region.to_pixel_box(self._layout.get_node_box(element))
                node_scale = scale
                if scale < get_min_name_scale(structure):  # enlarged, so that the name is legible
                    node_scale = MIN_OVERLAY_SCALE
                    width = estimate_name_width(structure.get_name(element)) + NODE_PADDING
                    box = Box(box.centre, width * node_scale, NODE_HEIGHT * node_scale)
                    anchor, box = box.centre, _move_clear(box, list(boxes.values()))
                    primitives.insert(0, Polyline(np.array([anchor, box.centre]), _LEADER_PEN))
                boxes[element] = box
                if role := roles.get(element):
                    primitives += draw_mark(box, role, min(0.3 * box.height, MARK_MARGIN))
                elif element == pointed:
                    primitives.append(
                        Rectangle(box.add_margin(4), 3, None, Paint("selected", 0.35))
                    )
                fill = styles.get_node_fill(structure, self._side, element)
                primitives += styles.draw_element(structure, element, box, node_scale, fill)
                corner = box.centre + complex(box.width, -box.height) / 2
                if square and element in (square.aq_b, square.a_qb):
                    renderer.draw_chip(Box(corner, 17, 15), "≠", "conflict")

        for edge in edges:
            if edge.label_centre is not None and (
                scale >= get_min_name_scale(structure)
                or scale * abs(edge.points[-1] - edge.points[0]) > 120
            ):
                label = structure.format_generators(edge.generators)
                centre = region.to_pixel(edge.label_centre)
                primitives += styles.draw_edge_label(edge, label, centre, large_scale)
        for element, box in boxes.items():
            if element == highlights.selected:
                primitives += draw_mark(box, "selected", min(0.36 * box.height, MARK_MARGIN))
            if badge := highlights.badges.get(element):
                corner = box.centre - complex(box.width, box.height + 4) / 2
                renderer.draw_chip(Box(corner, 10 + 6.5 * len(badge), 16), badge, "selected")
        return primitives


def _move_clear(box: Box, others: list[Box]) -> Box:
    """Return `box`, moved down until it covers none of `others`."""
    for other in sorted(others, key=lambda other: other.centre.imag):
        offset, min_distance = box.centre - other.centre, (box.height + other.height) / 2 + 3
        if 2 * abs(offset.real) < box.width + other.width and abs(offset.imag) < min_distance:
            box = box._replace(centre=complex(box.centre.real, other.centre.imag + min_distance))
    return box
