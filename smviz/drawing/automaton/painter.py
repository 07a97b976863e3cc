"""The primitives of a DFA's states, edges and labels, in map coordinates."""

import numpy as np

from smviz.drawing.automaton.diagram import DETAIL_FONT_SIZE, MINOR_NODE_SCALE
from smviz.drawing.automaton.layout import AutomatonLayout
from smviz.drawing.automaton.routing import LABEL_FONT_SIZE, measure_label, resample_curve
from smviz.drawing.figure import NODE_FONT_SIZE, Box, Points
from smviz.drawing.figure_renderer import STROKE_DASHES
from smviz.drawing.picture import (
    CentredText,
    EdgeGroup,
    NodeGroup,
    Paint,
    Pen,
    Polygon,
    Polyline,
    Primitive,
    Rectangle,
)

RARE_DASHES = STROKE_DASHES["missing"]  # in every view, dots mean little or no data
RARE_WIDTH = 1.7


def draw_arrow(curve: Points, pen: Pen, head_scale: float = 1) -> list[Primitive]:
    """Return the shaft and the head of an arrow along `curve`."""
    tip = curve[-1]
    head_length = head_scale * (8 + 1.5 * pen.width)
    shaft_indices = np.flatnonzero(abs(curve - tip) >= head_length)
    last = shaft_indices[-1] if len(shaft_indices) else 0
    head = (curve[last] - tip) / (abs(curve[last] - tip) or 1) * head_length
    return [
        Polyline(np.append(curve[: last + 1], tip + 0.75 * head), pen),
        Polygon(tip + head * np.array([0, 1 + 0.42j, 0.8, 1 - 0.42j]), pen.paint),
    ]


def draw_label(text: str, box: Box, paint: Paint, size: int = LABEL_FONT_SIZE) -> list[Primitive]:
    """Return `text` on a background that hides the edges below it."""
    lines = text.split("\n")
    top = box.centre - 0.6j * size * (len(lines) - 1)
    return [
        Rectangle(box, 4, None, Paint("paper")),
        *(
            CentredText(line, top + 1.2j * size * index, box.width + 2, paint, size)
            for index, line in enumerate(lines)
        ),
    ]


def draw_state(layout: AutomatonLayout, state: int, is_marked: bool = False) -> NodeGroup:
    diagram, box = layout.diagram, layout.get_box(state)
    scale = 1 if diagram.is_major_state[state] else MINOR_NODE_SCALE
    is_faint = scale < 1 or diagram.graph.is_sink[state]
    colour = "selected" if is_marked else "faint" if is_faint else "ink"
    pen = Pen(Paint(colour), scale * (2.0 if is_marked else 1.3))
    fill = Paint("tint" if is_marked else "paper" if is_faint else "hull")
    elements: list[Primitive] = [Rectangle(box, box.height / 2, pen, fill)]
    is_accepting = bool(diagram.graph.accepting[state])
    inner = box.add_margin(-3.5 * scale) if is_accepting else box
    if is_accepting:
        elements.append(Rectangle(inner, inner.height / 2, pen, None))
    detail, width = diagram.get_state_detail(state), inner.width - 4 * scale
    centre = box.centre - (6.5j * scale if detail else 0)
    size = round(NODE_FONT_SIZE * scale)
    elements.append(CentredText(diagram.get_state_label(state), centre, width, Paint("ink"), size))
    if detail:
        size = round(DETAIL_FONT_SIZE * scale)
        elements.append(CentredText(detail, centre + 15j * scale, width, Paint("faint"), size))
    return NodeGroup(state, box, "accepting" if is_accepting else "unlabelled", elements)


def draw_badge(layout: AutomatonLayout, state: int, text: str) -> list[Primitive]:
    """Return `text` in a chip on the upper left corner of `state`."""
    box = layout.get_box(state)
    chip = Box(box.centre - complex(box.width - 8, box.height + 2) / 2, 9 + 7 * len(text), 16)
    return [
        Rectangle(chip, 8, None, Paint("selected")),
        CentredText(text, chip.centre, chip.width, Paint("paper"), 11, True),
    ]


def create_edge_pen(layout: AutomatonLayout, edge: int, paint: Paint, scale: float = 1) -> Pen:
    diagram = layout.diagram
    if diagram.is_rare[edge]:
        return Pen(paint, scale * RARE_WIDTH, RARE_DASHES)
    return Pen(paint, scale * diagram.widths.item(edge))


def group_edge(layout: AutomatonLayout, edge: int, elements: list[Primitive]) -> EdgeGroup:
    return EdgeGroup(layout.diagram.sources.item(edge), layout.diagram.targets.item(edge), elements)


class LabelPlacer:
    """Places labels on unrouted curves, as near their sources as nodes and labels allow."""

    def __init__(self, obstacles: list[Box]) -> None:
        self._centres = np.array([box.centre for box in obstacles], np.complex128)
        self._sizes = np.array([complex(box.width, box.height) for box in obstacles], np.complex128)

    def place_label(self, text: str, curve: Points, font_size: int) -> Box:
        width, height = measure_label(text, font_size)
        points = resample_curve(curve, 6)[1:-1][:90]
        reach = abs(points - points[0]).max() + width
        is_near = abs(self._centres - points[0]) < reach + abs(self._sizes)
        offsets, sizes = 2 * (points[:, None] - self._centres[is_near]), self._sizes[is_near]
        overlap_counts = (
            (abs(offsets.real) < sizes.real + width + 2)
            & (abs(offsets.imag) < sizes.imag + height + 2)
        ).sum(axis=1)
        preferred_index = min(len(points) // 2, 7)
        costs = 100 * overlap_counts + abs(np.arange(len(points)) - preferred_index)
        box = Box(points.item(costs.argmin()), width, height)
        self._centres = np.append(self._centres, box.centre)
        self._sizes = np.append(self._sizes, complex(width, height))
        return box
