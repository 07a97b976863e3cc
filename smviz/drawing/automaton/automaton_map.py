"""The zoomable drawing of a DFA. A state's key is its index, and an edge's key is -1 - index."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.arrays import Bools, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.automaton.density import draw_density
from smviz.drawing.automaton.descriptions import describe_edge, describe_state
from smviz.drawing.automaton.diagram import (
    MAX_DRAWN_EDGE_COUNT,
    OTHER_LABEL,
    PLAIN_EDGE_WIDTH,
    RARE_COUNT,
)
from smviz.drawing.automaton.layout import AutomatonLayout
from smviz.drawing.automaton.painter import (
    RARE_DASHES,
    RARE_WIDTH,
    LabelPlacer,
    create_edge_pen,
    draw_arrow,
    draw_badge,
    draw_label,
    draw_state,
    group_edge,
)
from smviz.drawing.automaton.routing import LABEL_FONT_SIZE, resample_curve
from smviz.drawing.figure import Box, Node, Points
from smviz.drawing.graph_map import GraphMap, Region, Scale
from smviz.drawing.legend import LegendEntry, LegendSymbol
from smviz.drawing.picture import EdgeGroup, Layer, Paint, Pen, Primitive, Rectangle
from smviz.drawing.text import elide_text

MAX_VECTOR_STATE_COUNT = 1000  # more states in view are drawn as a raster
MAX_MINOR_LABEL_COUNT = 800
MAX_OVERLAY_EDGE_COUNT = 70
MINOR_FONT_SIZE = 8
MIN_TEXT_PIXELS = 11  # minor labels appear at the zoom where they have this size
SMALL_DFA_ZOOM = 1.5  # a factor on the view's largest fitted zoom
PICK_RADIUS = 6  # pixels
_SELECTED = Paint("selected")


class AutomatonMarks(NamedTuple):
    """What is highlighted. A negative letter stands for a symbol outside the alphabet."""

    path_word: Word | None = None
    transformation_word: Word | None = None


class AutomatonMap(GraphMap):
    def __init__(self, layout: AutomatonLayout, marks: AutomatonMarks | None = None) -> None:
        self.layout, self.diagram = layout, layout.diagram
        self.marks = marks or AutomatonMarks()
        self.bounds, self.node_count = layout.bounds, len(self.diagram.states)
        self.layout_key, self.content_key = layout, (layout, self.marks)
        self._is_visible: Bools = np.isin(np.arange(len(layout.centres)), self.diagram.states)
        self._draw_pointed = lru_cache(4)(self._draw_pointed_key)

    def compute_fit_scale(self, width: float, height: float, max_zoom: float = 1.35) -> Scale:
        return super().compute_fit_scale(width, height, SMALL_DFA_ZOOM * max_zoom)

    @cached_property
    def images(self) -> Longs | None:
        """By state: its image under `marks.transformation_word`, or -1."""
        word = self.marks.transformation_word
        return None if word is None else self.diagram.graph.compute_transformation(word)

    @cached_property
    def path(self) -> list[int]:
        word = self.marks.path_word
        return [] if word is None or self.images is not None else self.diagram.graph.find_path(word)

    @cached_property
    def _path_curves(self) -> dict[int, Points]:
        """The curve of each visible edge on `path`."""
        diagram, routes = self.diagram, self.layout.routes
        found = (diagram.find_edge(*pair) for pair in sorted(set(pairwise(self.path))))
        edges = [edge for edge in found if edge is not None]
        minor_edges = np.array([edge for edge in edges if edge not in routes], np.int64)
        curves = self.layout.get_curves(minor_edges)
        if not self.layout.minor_curves:
            ends = diagram.sources[minor_edges], diagram.targets[minor_edges]
            curves = self.layout.route_curves(*ends)
        major_curves = {edge: routes[edge].points for edge in edges if edge in routes}
        return major_curves | dict(zip(minor_edges.tolist(), curves, strict=True))

    def draw_region(self, region: Region) -> list[Layer]:
        layout, diagram, zoom = self.layout, self.diagram, region.scale.x
        offsets, box = layout.centres - region.centre, region.box.add_margin(80)
        draws_all = diagram.is_routed and len(diagram.sources) <= MAX_DRAWN_EDGE_COUNT
        is_in_view = self._is_visible & (
            draws_all | ((2 * abs(offsets.real) < box.width) & (2 * abs(offsets.imag) < box.height))
        )
        states = np.flatnonzero(is_in_view)
        touches_view = is_in_view[diagram.sources] | is_in_view[diagram.targets]
        minor_edges = np.flatnonzero(touches_view & ~diagram.is_major_edge)
        start_pen = Pen(Paint("ink"), max(1.8, 1 / zoom))
        start = EdgeGroup(None, 0, draw_arrow(layout.start_arrow, start_pen))
        if len(states) > MAX_VECTOR_STATE_COUNT:
            marks = [start, *self._draw_path(zoom)]
            raster = draw_density(layout, region, states, minor_edges)
            return [Layer([raster]), Layer(marks, region.origin, zoom)]
        order = np.argsort(-diagram.counts[minor_edges], kind="stable")
        minor_edges = minor_edges[order[:MAX_DRAWN_EDGE_COUNT]]
        minor_curves = layout.get_curves(minor_edges)
        primitives = self._draw_minor_edges(minor_edges, minor_curves, zoom)
        small_labels, labels = self._draw_labels(region, states, minor_edges, minor_curves)
        primitives += small_labels  # below the major edges, which they must not interrupt
        edge_paint = Paint("edge", 1 if self.images is None else 0.25)
        for edge, route in layout.routes.items():
            if edge not in self._path_curves:
                arrow = draw_arrow(route.points, create_edge_pen(layout, edge, edge_paint))
                primitives.append(group_edge(layout, edge, arrow))
        primitives += [start, *self._draw_path(zoom)]
        primitives += labels
        primitives += self._draw_transformation(states)
        marked_states = set(self.path[-1:] if self.images is None else self.images.tolist())
        primitives += [draw_state(layout, q, q in marked_states) for q in states.tolist()]
        first_positions = {state: index for index, state in reversed(list(enumerate(self.path)))}
        for state, position in first_positions.items():
            if position and is_in_view[state]:
                primitives += draw_badge(layout, state, str(position))
        return [Layer(primitives, region.origin, zoom)]

    def _draw_minor_edges(self, edges: Longs, curves: list[Points], zoom: float) -> list[Primitive]:
        opacity = float(np.clip(4 * max(zoom, 1) / (len(edges) + 1) ** 0.55, 0.09, 0.3))
        if not self.diagram.is_routed:
            opacity = min(4 * opacity, 0.9)
        elif not self.diagram.has_counts:
            opacity *= 1.6
        paint = Paint("edge", round(opacity if self.images is None else opacity / 2, 2))
        scale = 0.7 if self.diagram.is_routed else 1
        primitives: list[Primitive] = []
        for edge, curve in zip(edges.tolist(), curves, strict=True):
            checkpoint()
            if edge not in self._path_curves:
                arrow = draw_arrow(curve, create_edge_pen(self.layout, edge, paint, scale), scale)
                primitives.append(group_edge(self.layout, edge, arrow))
        return primitives

    def _draw_path(self, zoom: float) -> list[Primitive]:
        primitives: list[Primitive] = []
        for edge, curve in self._path_curves.items():
            pen = Pen(_SELECTED, max(self.diagram.widths.item(edge), 3, 1.5 / zoom))
            arrow = draw_arrow(curve, pen)
            primitives.append(group_edge(self.layout, edge, arrow))
        return primitives

    def _create_label_placer(self, states: Longs) -> LabelPlacer:
        labels = [route.label for route in self.layout.routes.values()]
        points = self._route_points[0][::3].tolist() if labels else []
        edge_boxes = [Box(point, 4, 4) for point in points]
        return LabelPlacer([*map(self.layout.get_box, states.tolist()), *labels, *edge_boxes])

    def _draw_labels(
        self, region: Region, states: Longs, minor_edges: Longs, minor_curves: list[Points]
    ) -> tuple[list[Primitive], list[Primitive]]:
        """Return the labels in the small font, and the other labels."""
        layout, diagram = self.layout, self.diagram
        boxes = {edge: (route.label, LABEL_FONT_SIZE) for edge, route in layout.routes.items()}
        placer = self._create_label_placer(states)
        size = MINOR_FONT_SIZE if diagram.is_routed else LABEL_FONT_SIZE
        is_legible = size * region.scale.x >= MIN_TEXT_PIXELS
        area, label_count = region.box.add_margin(60), 0
        for edge, curve in zip(minor_edges.tolist(), minor_curves, strict=True):
            checkpoint()
            if edge in self._path_curves:
                text = diagram.get_edge_label(edge)
                boxes[edge] = (
                    placer.place_label(text, self._path_curves[edge], LABEL_FONT_SIZE),
                    LABEL_FONT_SIZE,
                )
            elif diagram.options.label_all_edges or (
                is_legible and label_count < MAX_MINOR_LABEL_COUNT and area.contains_point(curve[0])
            ):
                boxes[edge] = placer.place_label(diagram.get_edge_label(edge), curve, size), size
                label_count += 1
        small_labels: list[Primitive] = []
        labels: list[Primitive] = []
        for edge, (box, size) in reversed(boxes.items()):
            paint = Paint("faint" if size == MINOR_FONT_SIZE or self.images is not None else "ink")
            paint = _SELECTED if edge in self._path_curves else paint
            label = draw_label(diagram.get_edge_label(edge), box, paint, size)
            group = small_labels if size == MINOR_FONT_SIZE else labels
            group.append(group_edge(layout, edge, label))
        return small_labels, labels

    def _draw_transformation(self, states: Longs) -> list[Primitive]:
        """Return an arrow from each of `states` to its image, if that is visible."""
        if self.images is None:
            return []
        sources = states[(self.images[states] >= 0) & self._is_visible[self.images[states]]]
        curves = self.layout.route_curves(sources, self.images[sources])
        pen = Pen(_SELECTED, 2.6 if len(sources) <= 20 else 1.6)
        return [
            EdgeGroup(source, self.images.item(source), draw_arrow(curve, pen))
            for source, curve in zip(sources.tolist(), curves, strict=True)
        ]

    def draw_overlay(self, region: Region, pointed_key: int | None) -> list[Layer]:
        if pointed_key is None:
            return []
        return [Layer(self._draw_pointed(pointed_key), region.origin, region.scale.x)]

    def _draw_pointed_key(self, key: int) -> list[Primitive]:
        """Return the pointed edge, or the pointed state with its outgoing edges, highlighted."""
        layout, diagram = self.layout, self.diagram
        edges = np.array([-1 - key]) if key < 0 else diagram.get_outgoing_edges(key)
        edges = edges[np.argsort(-diagram.counts[edges], kind="stable")[:MAX_OVERLAY_EDGE_COUNT]]
        states = np.union1d(diagram.sources[edges], diagram.targets[edges])
        placer = self._create_label_placer(diagram.states if diagram.is_routed else states)
        arrows: list[Primitive] = []
        labels: list[Primitive] = []
        for edge in edges.tolist():
            curve, text = layout.get_curve(edge), diagram.get_edge_label(edge)
            pen = create_edge_pen(layout, edge, _SELECTED)
            arrows += draw_arrow(curve, pen._replace(width=max(pen.width, 1.8)))
            route = layout.routes.get(edge)
            box = route.label if route else placer.place_label(text, curve, LABEL_FONT_SIZE)
            labels += draw_label(text, box, _SELECTED)
        return [*arrows, *labels, *([draw_state(layout, key, True)] if key >= 0 else [])]

    @cached_property
    def _route_points(self) -> tuple[Points, Longs]:
        """Points along the major edges and at their labels, and the edge of each."""
        routes = self.layout.routes
        curves = [np.append(resample_curve(r.points, 4), r.label.centre) for r in routes.values()]
        return np.concatenate(curves), np.repeat(list(routes), [len(curve) for curve in curves])

    def find_key(self, point: complex, scale: Scale) -> int | None:
        states, radius = self.diagram.states, PICK_RADIUS / scale.x
        offsets, sizes = self.layout.centres[states] - point, self.diagram.node_sizes[states] / 2
        distances = np.maximum(abs(offsets.real) - sizes[:, 0], abs(offsets.imag) - sizes[:, 1])
        if distances.min() < radius / 2:
            return int(states[distances.argmin()])
        if not self.layout.routes:
            return None
        points, edges = self._route_points
        nearest = abs(points - point).argmin()
        return -1 - int(edges[nearest]) if abs(points[nearest] - point) < radius else None

    def get_node_box(self, key: int) -> Box | None:
        if key < 0:
            return self.layout.routes[-1 - key].label
        return self.layout.get_box(key) if self._is_visible[key] else None

    def describe_node(self, key: int) -> str:
        return (
            describe_edge(self.diagram, -1 - key) if key < 0 else describe_state(self.diagram, key)
        )

    def find_adjacent_key(self, key: int | None, direction: int) -> int:
        states = np.sort(self.diagram.states)
        if key is None or key < 0:
            return 0
        return int(states[(states.searchsorted(key) + direction) % len(states)])

    @property
    def legend(self) -> Sequence[LegendEntry]:
        diagram = self.diagram
        entries: list[LegendEntry] = []
        if diagram.graph.accepting[diagram.states].any():
            text = (
                "accepting"
                if self.node_count <= MAX_VECTOR_STATE_COUNT
                else "accepting (solid from afar)"
            )
            entries.append((Node(0, "", "accepting"), text))
        if (
            diagram.graph.is_sink[diagram.states].any()
            and self.node_count <= MAX_VECTOR_STATE_COUNT
        ):
            entries.append((LegendSymbol(_draw_sink_symbol, 18), "sink"))
        if diagram.has_widths and not diagram.is_rare.all():
            edge = np.lexsort((diagram.counts, -diagram.widths))[0]
            pen = Pen(Paint("edge"), diagram.widths.item(edge))
            entries.append((_create_arrow_symbol(pen), f"{diagram.counts[edge]:,.0f} traversals"))
        if diagram.is_rare.any():
            pen = Pen(Paint("edge"), RARE_WIDTH, RARE_DASHES)
            entries.append((_create_arrow_symbol(pen), f"fewer than {RARE_COUNT} traversals"))
        if diagram.is_routed and not diagram.is_major_edge.all():
            pen = Pen(Paint("edge", 0.35), PLAIN_EDGE_WIDTH)
            text = "less frequent" if diagram.has_counts else "other edges"
            text += "" if diagram.options.label_all_edges else " (zoom in for labels)"
            entries.append((_create_arrow_symbol(pen), text))
        if diagram.uses_other_label:
            entries.append((LegendSymbol(_draw_other_label, 36), "the state's remaining letters"))
        if self.images is not None or self.path:
            word = self.marks.transformation_word
            text = "path, with the symbols read so far"
            if word is not None:
                name = diagram.aliases.spell(word) if min(word, default=0) >= 0 else "the word"
                text = f"state → its image under {elide_text(name)}"
            entries.append((_create_arrow_symbol(Pen(_SELECTED, 2.6)), text))
        return entries


def _draw_sink_symbol(centre: complex) -> list[Primitive]:
    return [Rectangle(Box(centre, 16, 16), 8, Pen(Paint("faint"), 1.3), Paint("paper"))]


def _draw_other_label(centre: complex) -> list[Primitive]:
    return draw_label(OTHER_LABEL, Box(centre, 36, 14), Paint("ink"), 13)


def _create_arrow_symbol(pen: Pen) -> LegendSymbol:
    return LegendSymbol(lambda centre: draw_arrow(centre + np.linspace(-16, 16, 9) + 0j, pen), 34)
