"""The Hasse diagram of a monoid's syntactic order, as a zoomable map."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from smviz.algebra.order import SyntacticOrder
from smviz.core.arrays import Bools, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.sentence import format_count
from smviz.core.word_graph import RIGHT
from smviz.drawing.figure import Box, Node
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.geometry import compute_bounding_box
from smviz.drawing.graph_map import GraphMap, Region, Scale
from smviz.drawing.hasse_layout import compute_hasse_layout
from smviz.drawing.legend import LegendEntry
from smviz.drawing.marks import draw_mark
from smviz.drawing.monoid_map import styles
from smviz.drawing.monoid_map.layout import NODE_HEIGHT, NODE_PADDING, estimate_name_width
from smviz.drawing.monoid_map.map_legend import create_swatch
from smviz.drawing.monoid_map.overlay import ElementHighlights
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.picture import Layer, Paint, Pen, Polyline, Primitive, Rectangle

MAX_DRAWN_SEGMENTS = 4000
"""Of more line segments in view, an even sample is drawn."""
MAX_OVERLAY_SEGMENTS = 150
MIN_SHAPE_SCALE, MIN_OVERLAY_SCALE = 0.25, 0.8
MIN_MARK_SIZE, PICK_RADIUS = 3, 5  # pixels


class OrderMap(GraphMap):
    """A node's key is its element."""

    def __init__(self, structure: CayleyData, order: SyntacticOrder) -> None:
        self.structure, self.order = structure, order
        self.highlights = ElementHighlights()
        self.node_count = count = len(structure)
        name_widths = [estimate_name_width(structure.get_name(x)) for x in range(count)]
        self._widths = np.maximum(np.array(name_widths) + NODE_PADDING, 32)
        self.layout = layout = compute_hasse_layout(self._widths, order.covers)
        self._centres = layout.centres[:count]
        # A line leaves the top of its lower element and enters the bottom of its upper one.
        offsets = (layout.segments < count) * np.array([-0.5j, 0.5j]) * NODE_HEIGHT
        self._lines = layout.centres[layout.segments] + offsets
        corners = (self._widths + 1j * NODE_HEIGHT) / 2
        points = [self._centres - corners, self._centres + corners, layout.centres]
        self.bounds = compute_bounding_box(np.concatenate(points)).add_margin(12)
        self.layout_key = self.content_key = order

    def with_highlights(self, highlights: ElementHighlights) -> "OrderMap":
        highlighted = copy(self)
        highlighted.highlights = highlights
        return highlighted

    @property
    def note(self) -> str:
        if not len(self._lines):
            return "No two elements are comparable."
        is_sampled = len(self._lines) > MAX_DRAWN_SEGMENTS
        return f"At most {MAX_DRAWN_SEGMENTS:,} lines are drawn in one view." if is_sampled else ""

    @property
    def legend(self) -> Sequence[LegendEntry]:
        return [
            (Node(0, "", "accepting"), "accepting"),
            (Node(0, "", "rejecting"), "rejecting"),
            (create_swatch(styles.IDEMPOTENT_FILL), "idempotent"),
        ]

    def _draw_segments(
        self, region: Region, mask: Bools, max_count: int, pen: Pen
    ) -> list[Primitive]:
        indices: Longs = np.flatnonzero(mask)
        indices = indices[:: max(-(-len(indices) // max_count), 1)]
        return [Polyline(line, pen) for line in region.to_pixels(self._lines[indices])]

    def _draw_element(
        self, region: Region, element: int, scale: float
    ) -> tuple[Box, list[Primitive]]:
        centre = region.to_pixel(self._centres.item(element))
        width, height = self._widths.item(element) * scale, NODE_HEIGHT * scale
        box = Box(centre, max(width, MIN_MARK_SIZE), max(height, MIN_MARK_SIZE))
        fill = styles.get_node_fill(self.structure, RIGHT, element)
        if scale < MIN_SHAPE_SCALE:
            return box, [Rectangle(box, 0, None, Paint("idempotent" if fill else "ink"))]
        return box, styles.draw_element(self.structure, element, box, scale, fill)

    def draw_region(self, region: Region) -> list[Layer]:
        centre, width, height = region.box
        lines, offsets = self._lines - centre, self._centres - centre
        is_in_view = (lines.real.min(axis=1) < width / 2) & (lines.real.max(axis=1) > -width / 2)
        is_in_view &= (lines[:, 1].imag < height / 2) & (lines[:, 0].imag > -height / 2)
        alpha = min(max(200 / max(is_in_view.sum(), 1), 0.15), 0.9)
        pen = Pen(Paint("edge", alpha), min(max(1.2 * region.scale.x, 0.7), 2))
        primitives = self._draw_segments(region, is_in_view, MAX_DRAWN_SEGMENTS, pen)
        is_visible = 2 * abs(offsets.real) < width + self._widths
        is_visible &= 2 * abs(offsets.imag) < height + NODE_HEIGHT
        for element in np.flatnonzero(is_visible).tolist():
            checkpoint()
            primitives += self._draw_element(region, element, region.scale.x)[1]
        return [Layer(primitives)]

    def draw_overlay(self, region: Region, pointed_key: int | None) -> list[Layer]:
        highlights = self.highlights
        active = highlights.selected if pointed_key is None else pointed_key
        is_incident = (self.order.covers == active).any(axis=1)[self.layout.segment_edges]
        pen = Pen(Paint("selected"), 2.2)
        primitives = self._draw_segments(region, is_incident, MAX_OVERLAY_SEGMENTS, pen)
        renderer = FigureRenderer(primitives.append)
        for element in dict.fromkeys([*highlights.roles, highlights.selected, pointed_key]):
            if element is None:
                continue
            box, node = self._draw_element(region, element, max(region.scale.x, MIN_OVERLAY_SCALE))
            if role := highlights.roles.get(element):
                primitives += draw_mark(box, role)
            primitives += node
            if element == highlights.selected:
                primitives += draw_mark(box, "selected")
            if badge := highlights.badges.get(element):
                corner = box.centre - complex(box.width, box.height + 4) / 2
                renderer.draw_chip(Box(corner, 10 + 6.5 * len(badge), 16), badge, "selected")
        return [Layer(primitives)]

    def find_key(self, point: complex, scale: Scale) -> int | None:
        offsets = self._centres - point
        distances = np.maximum(
            abs(offsets.real) - self._widths / 2, abs(offsets.imag) - NODE_HEIGHT / 2
        )
        return int(distances.argmin()) if distances.min() * scale.x < PICK_RADIUS else None

    def get_node_box(self, key: int) -> Box | None:
        return Box(self._centres.item(key), self._widths.item(key), NODE_HEIGHT)

    def describe_node(self, key: int) -> str:
        greater, smaller = self.order.matrix[key].sum() - 1, self.order.matrix[:, key].sum() - 1
        counts = f"{format_count(int(greater), 'element')} above it, {smaller:,} below it"
        return f"{self.structure.describe_element(key)}\n{counts}"
