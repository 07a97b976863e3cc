"""The appearance of nodes and edges, drawn in pixels at any scale."""

from collections.abc import Sequence

import numpy as np

from smviz.drawing.figure import NODE_FONT_SIZE, SMALL_FONT_SIZE, Box, NodeShape, Points
from smviz.drawing.figure_renderer import STROKE_DASHES
from smviz.drawing.monoid_map.edges import Edge
from smviz.drawing.monoid_map.layout import get_min_name_scale
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.palette import CATEGORY_COUNT, get_category_colour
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
from smviz.drawing.text import estimate_text_size

MAX_ENLARGED_FONT_SIZE = 12  # pixels; a smaller name fills its node
ENLARGED_FONT_HEIGHT = 0.78  # of the node's height
IDEMPOTENT_COLOUR = "idempotent"
IDEMPOTENT_FILL, GROUP_FILL = Paint(IDEMPOTENT_COLOUR, 0.42), Paint(IDEMPOTENT_COLOUR, 0.2)
_LETTER_COLOURS = 0, 1, 2, 4, 3, 6, 7, 5
# The tip is at 0, and 1 is one head length back along the edge.
_ARROWHEADS = (
    np.array([0, 1 + 0.42j, 1 - 0.42j]),
    np.array([0, 1.2 + 0.62j, 0.55, 1.2 - 0.62j]),
    np.array([0, 0.7 + 0.45j, 1.4, 0.7 - 0.45j]),
    np.array([0, 0.62 + 0.7j, 0.62 - 0.7j]),
    np.array([0, 1.6 + 0.33j, 1.6 - 0.33j]),
)


def get_edge_style(generators: Sequence[int]) -> tuple[str, Points]:
    """Return the colour and the arrowhead. An edge of several generators is neutral."""
    if len(generators) != 1:
        return "edge", _ARROWHEADS[0]
    colour = get_category_colour(_LETTER_COLOURS[generators[0] % CATEGORY_COUNT])
    return colour, _ARROWHEADS[generators[0] % len(_ARROWHEADS)]


def _shorten_curve(points: Points, length: float, inset: float) -> tuple[Points, complex]:
    """Return `points` shortened for an arrowhead of `length`, and the vector along that head."""
    tip = points[-1]
    distant = np.flatnonzero(abs(points - tip) >= length)
    last = distant[-1] if len(distant) else 0
    backward = (points[last] - tip) / (abs(points[last] - tip) or 1) * length
    return np.append(points[: last + 1], tip + inset * backward), complex(backward)


def draw_arrow(
    points: Points, pen: Pen, head: Points, head_length: float, is_two_way: bool = False
) -> list[Primitive]:
    heads: list[Primitive] = []
    for _ in range(2 if is_two_way else 1):
        tip = points[-1]
        points, backward = _shorten_curve(points, head_length, 0.6 if pen.paint.alpha == 1 else 1)
        heads.append(Polygon(tip + backward * head, pen.paint))
        points = points[::-1]
    return [Polyline(points, pen), *heads]


def draw_edge(edge: Edge, points: Points, scale: float, alpha: float = 1) -> list[Primitive]:
    """Draw `edge` along the pixel positions `points`."""
    colour, head = get_edge_style(edge.generators)
    dashes: tuple[float, ...] = ()
    if not edge.is_learned:
        colour, dashes, head = "faint", STROKE_DASHES["missing"], _ARROWHEADS[0]
    paint = Paint(colour, alpha) if edge.generators else Paint("faint", 0.7 * alpha)
    pen = Pen(paint, min(max(1.7 * scale, 1), 3.2), dashes)
    return draw_arrow(points, pen, head, min(max(9 * scale, 5), 17), edge.is_two_way)


def draw_edge_label(edge: Edge, text: str, centre: complex, scale: float) -> list[Primitive]:
    size = round((SMALL_FONT_SIZE + 1) * scale)
    width = estimate_text_size(text, size)[0] + 3 * scale
    colour = get_edge_style(edge.generators)[0] if edge.is_learned else "faint"
    return [
        Rectangle(Box(centre, width, size), size / 2, None, Paint("paper", 0.92)),
        CentredText(text, centre, 1.1 * width, Paint(colour), size, bold=True),
    ]


def get_node_fill(structure: CayleyData, side: int, element: int) -> Paint | None:
    """Return the tint of an idempotent or, in graphs that are no monoid, of an SCC."""
    if structure.classes:
        return IDEMPOTENT_FILL if structure.classes.is_idempotent[element] else None
    category = int(structure.component_categories[side][element])
    return Paint(get_category_colour(category), 0.3) if category >= 0 else None


def draw_shape(box: Box, shape: NodeShape, fill: Paint | None, scale: float) -> list[Primitive]:
    """Draw a ring for accepting, a rectangle for rejecting, and round corners for unlabelled."""
    radius = box.height * {"accepting": 0.5, "rejecting": 0.04}.get(shape, 0.28)
    width = min(max(1.1 * scale, 0.6), 2)
    if shape != "accepting":
        outline = Rectangle(box, radius, Pen(Paint("edge", 0.75), width), Paint("paper"))
        return [outline, Rectangle(box, radius, None, fill)] if fill else [outline]
    # A small ring grows outwards and is paler, so that it leaves the name legible.
    pen, inset = Pen(Paint("ink", 1 if scale > 0.5 else 0.7), width), max(2.8 * scale, 1.5)
    box = box.add_margin(max(1.4 - 2 * scale, 0))
    radius = box.height / 2
    return [
        Rectangle(box, radius, pen, Paint("paper")),
        Rectangle(box.add_margin(-inset), max(radius - inset, 0), pen, fill),
    ]


def draw_element(
    structure: CayleyData,
    element: int,
    box: Box,
    scale: float,
    fill: Paint | None,
    has_outline: bool = True,
) -> list[Primitive]:
    """Draw the node of `element` in the pixel box `box`, with its name if that is legible."""
    shape, is_named = structure.get_shape(element), scale >= get_min_name_scale(structure)
    is_idempotent = bool(structure.classes and structure.classes.is_idempotent[element])
    primitives: list[Primitive] = []
    if has_outline or shape == "accepting":
        primitives += draw_shape(box, shape, fill, scale)
    elif fill or not is_named:
        primitives.append(Rectangle(box, 2 * scale, None, fill or Paint("ink", 0.07)))
    if is_named:
        name, size = structure.get_name(element), round(NODE_FONT_SIZE * scale + 0.2)
        size = max(size, min(round(ENLARGED_FONT_HEIGHT * box.height), MAX_ENLARGED_FONT_SIZE))
        max_width = box.width - (7 if shape == "accepting" else 3) * scale
        primitives.append(
            CentredText(name, box.centre, max_width, Paint("ink"), size, is_idempotent)
        )
    return [NodeGroup(element, box, shape, primitives, "idempotent" if is_idempotent else "")]


def group_edge(edge: Edge, primitives: list[Primitive]) -> Primitive:
    """Return the `primitives` of an edge between two elements as one group."""
    style_name = f"letter {edge.generators[0] + 1}" if len(edge.generators) == 1 else "letters"
    return EdgeGroup(
        edge.source, edge.target, primitives, style_name if edge.is_learned else "missing"
    )


def draw_diamond(centre: complex, radius: float) -> Primitive:
    """Draw the symbol of a conflict."""
    return Polygon(centre + radius * np.array([1, 1j, -1, -1j]), Paint("conflict"))
