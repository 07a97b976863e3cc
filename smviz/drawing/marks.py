"""The shapes that highlight a node. None is a ring, which means "accepting"."""

import numpy as np

from smviz.drawing.figure import Box, HighlightRole
from smviz.drawing.picture import Paint, Pen, Polygon, Polyline, Primitive

MARK_MARGIN = 9  # pixels that a mark extends beyond its node
SPIKE_SPACING = 11  # pixels between the points of a conflict's starburst


def draw_mark(box: Box, role: HighlightRole, margin: float = MARK_MARGIN) -> list[Primitive]:
    """Return the mark of `role` for the node in `box`. Draw it below the node.

    A trial has a point on each side, a conflict is a starburst, and a selection has brackets.
    """
    if role == "selected":
        return _draw_brackets(box, margin)
    x, y = box.width / 2, box.height / 2
    if role == "trial":
        inset = min(x, y) / 4
        right = np.array([x - inset - 1j * y, x + margin + 2, x - inset + 1j * y])
        return [Polygon(box.centre + np.concatenate([right, -right]), Paint(role))]
    spike_count = 2 * max(round((x + y) * 2 / SPIKE_SPACING), 5)
    directions = np.exp(1j * np.linspace(0, 2 * np.pi, 2 * spike_count, endpoint=False))
    # A superellipse is close to both the rounded and the rectangular nodes.
    outline = directions / (directions.real**4 + directions.imag**4) ** 0.25
    offsets = np.resize([margin, 0], len(outline))
    points = outline.real * (x + offsets) + 1j * outline.imag * (y + offsets)
    return [Polygon(box.centre + points, Paint(role))]


def _draw_brackets(box: Box, margin: float) -> list[Primitive]:
    corners = box.add_margin(margin - 2)
    pen = Pen(Paint("selected"), 2.6)
    return [
        Polyline(
            box.centre
            + complex(x * corners.width, y * corners.height) / 2
            - margin * np.array([x, 0, 1j * y]),
            pen,
        )
        for x in (1, -1)
        for y in (1, -1)
    ]
