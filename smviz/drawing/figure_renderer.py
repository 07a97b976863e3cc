"""Conversion of a figure to drawing primitives, shared by the screen and all exports."""

from collections.abc import Callable

import numpy as np

from smviz.drawing.figure import (
    EDGE_FONT_SIZE,
    NODE_FONT_SIZE,
    SMALL_FONT_SIZE,
    Arrow,
    Box,
    Connector,
    Figure,
    HighlightRole,
    Node,
    Points,
    Route,
)
from smviz.drawing.geometry import compute_stub_box, get_corner_radius
from smviz.drawing.marks import MARK_MARGIN, draw_mark
from smviz.drawing.picture import CentredText, Paint, Pen, Polygon, Polyline, Primitive, Rectangle

STROKE_DASHES: dict[str, tuple[float, ...]] = {
    "right": (),
    "left": (4, 3),
    "both": (9, 2.5, 1, 2.5),
    "missing": (0.4, 3.2),
}
ARROWHEAD_LENGTH = 9  # pixels
DIMMED_OPACITY = 0.6  # opacity of arrows that are not highlighted


def _create_pen(colour: str, width: float, dashes: tuple[float, ...] = ()) -> Pen:
    return Pen(Paint(colour), width, dashes)


class FigureRenderer:
    def __init__(self, emit: Callable[[Primitive], object]) -> None:
        self.emit = emit

    def draw_figure(self, figure: Figure) -> None:
        self.draw_connections(figure)
        self.draw_nodes(figure)

    def draw_connections(self, figure: Figure) -> None:
        """Draw the connectors and arrows of `figure`, which lie below its nodes."""
        highlights = figure.highlights
        for connector, path, _ in figure.connectors:
            self.draw_connector(connector, path)
        for is_highlighted in False, True:
            alpha = DIMMED_OPACITY if highlights.dim_unmarked and not is_highlighted else 1
            for arrow, route in zip(figure.diagram.arrows, figure.layout.routes, strict=True):
                role = highlights.arrows.get((arrow.source, arrow.target))
                if is_highlighted == bool(role):
                    self.draw_arrow(arrow, route, role, alpha)
                    label_box = route.label.add_margin(3)
                    label = highlights.arrow_labels.get((arrow.source, arrow.target), arrow.label)
                    colour = role or ("ink" if alpha == 1 else "edge")
                    self.draw_text(label, label_box, colour, EDGE_FONT_SIZE, is_highlighted)

    def draw_nodes(self, figure: Figure) -> None:
        highlights, boxes = figure.highlights, figure.layout.boxes
        for node in figure.diagram.nodes:
            self.draw_node(node, boxes[node.key], highlights.nodes.get(node.key))
        if highlights.selected is not None and highlights.selected in boxes:
            self.draw_selection(boxes[highlights.selected])
        for node in figure.diagram.nodes:
            box = boxes[node.key]
            if node.hidden_successor_count:
                self.draw_chip(
                    compute_stub_box(node, box),
                    f"+{node.hidden_successor_count:,}",
                    "faint",
                    filled=False,
                )
            if badge := highlights.badges.get(node.key):
                corner = box.centre - complex(box.width, box.height + 4) / 2
                self.draw_chip(Box(corner, 10 + 6.5 * len(badge), 16), badge, "selected")
        for connector, path, index in figure.connectors:
            self.draw_connector_badge(connector, complex(path[index]))

    def draw_text(
        self, text: str, box: Box, colour: str, size: int, bold: bool = False, alpha: float = 1
    ) -> None:
        lines = text.split("\n")
        for i, line in enumerate(lines):
            if line:
                centre = box.centre + 1.2j * size * (i - (len(lines) - 1) / 2)
                self.emit(CentredText(line, centre, box.width, Paint(colour, alpha), size, bold))

    def draw_rounded_box(
        self, box: Box, radius: float, outline: Pen | None, fill: str | None
    ) -> None:
        self.emit(Rectangle(box, max(radius, 0), outline, Paint(fill) if fill else None))

    def draw_chip(self, box: Box, text: str, colour: str, filled: bool = True) -> None:
        self.draw_rounded_box(
            box, box.height / 2, _create_pen(colour, 1), colour if filled else "paper"
        )
        self.draw_text(text, box, "paper" if filled else "ink", 11, bold=filled)

    def draw_node(self, node: Node, box: Box, role: HighlightRole | None = None) -> None:
        """Draw `node` in `box`, with a style that is distinguishable without hue.

        A red state is filled, a blue state has a thick outline and a white state a thin one.
        """
        radius = get_corner_radius(node.shape, box)
        outline, width, fill, text_colour = {
            "white": ("edge", 1.2, "paper", "ink"),
            "blue": ("blue", 2.6, "blue_fill", "ink"),
            "member": ("selected", 2.0, "tint", "ink"),
            "red": ("red", 1.4, "red", "white"),
        }[node.colour]
        if role:
            self.draw_mark(box, role)
        inner = box
        if node.shape == "accepting":
            self.draw_rounded_box(box, radius, _create_pen(outline, 1.4), "paper")
            inner, radius = box.add_margin(-3.5), radius - 3.5
        self.draw_rounded_box(inner, radius, _create_pen(outline, width), fill)
        label_box = Box(box.centre - (7.2j if node.detail else 0), inner.width - 6, inner.height)
        self.draw_text(node.label, label_box, text_colour, NODE_FONT_SIZE)
        if node.detail:
            detail_box = label_box._replace(centre=box.centre + 1j * (box.height / 2 - 14))
            self.draw_text(node.detail, detail_box, text_colour, SMALL_FONT_SIZE - 1)

    def draw_mark(self, box: Box, role: HighlightRole, margin: float = MARK_MARGIN) -> None:
        for primitive in draw_mark(box, role, margin):
            self.emit(primitive)

    def draw_selection(self, box: Box) -> None:
        self.draw_mark(box, "selected")

    def draw_arrow(
        self, arrow: Arrow, route: Route, role: HighlightRole | None = None, alpha: float = 1
    ) -> None:
        paint = Paint(role or "edge", alpha)
        points = route.points
        tip = points[-1]
        shaft_indices = np.flatnonzero(abs(points - tip) >= ARROWHEAD_LENGTH)
        last = shaft_indices[-1] if len(shaft_indices) else 0
        head_vector = (
            (points[last] - tip)
            / (abs(points[last] - tip) or 1)
            * (ARROWHEAD_LENGTH + (2 if role else 0))
        )
        shaft = np.append(points[: last + 1], tip + head_vector / 2)
        self.emit(Polyline(shaft, Pen(paint, 2.4 if role else 1.2, STROKE_DASHES[arrow.stroke])))
        self.emit(Polygon(tip + head_vector * np.array([0, 1 + 0.4j, 0.8, 1 - 0.4j]), paint))

    def draw_connector(self, connector: Connector, path: Points) -> None:
        """Draw `connector` as a wide band along `path`, with a zigzag if it is a conflict."""
        self.emit(Polyline(path, Pen(Paint(connector.role, 0.3), 7)))
        if connector.role == "conflict":
            arc_lengths = np.concatenate([[0], np.cumsum(abs(np.diff(path)))])
            resampled = np.interp(
                np.linspace(0, arc_lengths[-1], int(arc_lengths[-1] / 6) + 2), arc_lengths, path
            )
            offsets = (
                np.exp(1j * np.angle(np.gradient(resampled)))
                * 3j
                * (-1) ** np.arange(len(resampled))
            )
            self.emit(Polyline(resampled + offsets, _create_pen(connector.role, 1.8)))

    def draw_connector_badge(self, connector: Connector, centre: complex) -> None:
        box = Box(centre, 19, 19)
        self.draw_rounded_box(box, 9.5, None, connector.role)
        if connector.role == "conflict":
            self.emit(Polygon(centre + 14 * np.array([1, 1j, -1, -1j]), Paint(connector.role)))
        self.draw_text(connector.text, box, "paper", SMALL_FONT_SIZE, bold=True)
