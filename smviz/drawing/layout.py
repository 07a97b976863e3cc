"""Layout of diagrams with Graphviz, which receives only sizes and never user text."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from smviz.drawing.figure import EDGE_FONT_SIZE, Arrow, Box, Diagram, Layout, Node, Points, Route
from smviz.drawing.geometry import (
    LAYOUT_MARGIN,
    build_arc,
    clip_to_outline,
    get_corner_radius,
    reposition_loop_labels,
    sample_bezier,
)
from smviz.drawing.graphviz import GraphvizProcess
from smviz.drawing.text import estimate_node_size, estimate_text_size

MIN_READABLE_ZOOM = 0.68  # minimum zoom at which labels are legible
SPACING_ZOOM_THRESHOLD = 1.2  # above this zoom, extra space widens the gaps


class Spacing(NamedTuple):
    is_horizontal: bool
    """Whether ranks run from left to right."""
    rank_gap: int = 0
    node_gap: int = 0


def strip_diagram(diagram: Diagram) -> Diagram:
    """Return `diagram` with only the fields that its layout depends on."""
    return Diagram(
        tuple(Node(node.key, node.label, node.shape, detail=node.detail) for node in diagram.nodes),
        tuple(Arrow(arrow.source, arrow.target, arrow.label, "right") for arrow in diagram.arrows),
    )


class LayoutEngine:
    """A caching layout engine. Its methods take the result of `strip_diagram`."""

    def __init__(self, graphviz: GraphvizProcess | None = None) -> None:
        self.graphviz = graphviz or GraphvizProcess()
        self._get_response = lru_cache(16)(self._request_layout)
        self.get_layout = lru_cache(64)(self._build_layout)

    def _request_layout(self, diagram: Diagram, spacing: Spacing) -> dict[str, Any] | None:
        return self.graphviz.compute_layout(_format_dot(diagram, spacing))

    def _build_layout(self, diagram: Diagram, spacing: Spacing) -> Layout | None:
        """Return the layout of `diagram`, or None if Graphviz fails."""
        if (response := self._get_response(diagram, spacing)) is None:
            return None
        layout = _normalize_orientation(_parse_layout(diagram, response), spacing.is_horizontal)
        return reposition_loop_labels(diagram, _clip_routes(diagram, layout))

    def estimate_zoom(self, diagram: Diagram, spacing: Spacing, viewport: complex) -> float:
        """Return the zoom that fits the size `viewport`, or 0 if Graphviz fails."""
        if (response := self._get_response(diagram, spacing)) is None:
            return 0
        size = _parse_size(response)
        return min(viewport.real / size.real, viewport.imag / size.imag)

    def choose_spacing(
        self, diagram: Diagram, viewport: complex, min_zoom: float, is_excerpt: bool = False
    ) -> Spacing:
        """Return the spacing with which `diagram` best fills the size `viewport`.

        The rank direction follows the aspect ratio of `viewport`. The other direction is tried
        only if the zoom is below `min_zoom`, because a change of direction makes a merge hard to
        follow.
        """
        spacing = Spacing(viewport.real > 1.5 * viewport.imag)
        zoom = self.estimate_zoom(diagram, spacing, viewport)
        if 0 < zoom < min_zoom:
            rotated = Spacing(not spacing.is_horizontal)
            if (rotated_zoom := self.estimate_zoom(diagram, rotated, viewport)) > zoom:
                spacing, zoom = rotated, rotated_zoom
        # Excerpts change at each step, so they are widened only above a higher threshold.
        has_slack = zoom >= SPACING_ZOOM_THRESHOLD if is_excerpt else zoom > 0
        if has_slack and diagram.nodes and (response := self._get_response(diagram, spacing)):
            zoom = min(zoom, SPACING_ZOOM_THRESHOLD)
            required_zoom = 0.98 * zoom if zoom < min_zoom else max(0.95 * zoom, min_zoom)
            for wider in _list_wider_spacings(response, spacing.is_horizontal, viewport / zoom):
                if self.estimate_zoom(diagram, wider, viewport) >= required_zoom:
                    return wider
        return spacing


def _normalize_orientation(layout: Layout, is_horizontal: bool) -> Layout:
    """Mirror `layout` if needed so that the first two nodes that share a rank are in order.

    dot picks the orientation arbitrarily, and a flip between steps makes a merge hard to follow.
    """
    centres = np.array([box.centre for box in layout.boxes.values()])
    rank, position = (centres.real, centres.imag) if is_horizontal else (centres.imag, centres.real)
    first, second = np.nonzero(np.triu(abs(rank - rank[:, None]) < 1, 1))
    if len(first) == 0 or position[first[0]] < position[second[0]]:
        return layout
    sign = 1 if is_horizontal else -1

    def mirror_box(box: Box) -> Box:
        return box._replace(centre=sign * box.centre.conjugate())

    routes = (Route(sign * points.conj(), mirror_box(label)) for points, label in layout.routes)
    return Layout({key: mirror_box(box) for key, box in layout.boxes.items()}, tuple(routes))


def _parse_size(response: dict[str, Any]) -> complex:
    """Return the size of a layout with its margins, without parsing its routes."""
    _, _, width, height = map(float, response["bb"].split(","))
    return complex(width, height) + 2 * LAYOUT_MARGIN * (1 + 1j)


def _list_wider_spacings(
    response: dict[str, Any], is_horizontal: bool, viewport: complex
) -> list[Spacing]:
    """Return spacings that would fill more of the size `viewport`, the widest first."""
    difference = viewport - _parse_size(response)
    slack = difference.real, difference.imag
    nodes = (item for item in response["objects"] if item["name"].isdecimal())
    ranks = Counter(round(float(node["pos"].split(",")[not is_horizontal])) for node in nodes)
    rank_gap = 10 * int(min(slack[not is_horizontal] / len(ranks), 50) // 10)
    node_gap = 6 * int(min(slack[is_horizontal] / (3 * max(ranks.values())), 18) // 6)
    spacings = Spacing(is_horizontal, rank_gap, node_gap), Spacing(is_horizontal, rank_gap)
    return [spacing for spacing in dict.fromkeys(spacings) if max(spacing[1:]) > 0]


def _format_placeholder_label(text: str) -> str:
    """Return an empty HTML-like DOT label with the estimated size of `text`."""
    width, height = estimate_text_size(text, EDGE_FONT_SIZE)
    size = f'fixedsize="true" width="{round(width) + 8}" height="{round(height)}"'
    return f'<<table border="0" cellspacing="0" cellpadding="0" {size}><tr><td></td></tr></table>>'


def _format_dot(diagram: Diagram, spacing: Spacing) -> str:
    node_indices = {node.key: i for i, node in enumerate(diagram.nodes)}
    lines = [
        f"rankdir={'LR' if spacing.is_horizontal else 'TB'}; newrank=true",
        f"nodesep={(14 + spacing.node_gap) / 72:.3f}",
        f"ranksep={(19 + spacing.rank_gap) / 72:.3f}",
        'node [fixedsize=true, label=""]; edge [dir=none]',
    ]
    for i, node in enumerate(diagram.nodes):
        width, height = estimate_node_size(node)
        shape = "ellipse" if node.shape in ("accepting", "unlabelled") else "box"
        lines.append(f"{i} [shape={shape}, width={width / 72:.3f}, height={height / 72:.3f}]")
    for i, arrow in enumerate(diagram.arrows):
        tail, head = node_indices[arrow.source], node_indices[arrow.target]
        if diagram.nodes[tail].shape != "component":
            tail, head = sorted([tail, head])  # ranks within a cycle follow shortlex order from λ
        label = f", label={_format_placeholder_label(arrow.label)}" if arrow.label else ""
        lines.append(f"{tail} -> {head} [id={i}{label}]")
        width = estimate_text_size(arrow.label, EDGE_FONT_SIZE)[0]
        if (
            spacing.is_horizontal
            and tail == head
            and width > estimate_node_size(diagram.nodes[tail])[0] + 20
        ):
            # dot reserves space for the height of a self-loop's label, but not for its width.
            lines.append(f"{{ rank=same; {tail}; s{i} [width={(width - 20) / 72:.3f}, height=0] }}")
    return "digraph { " + "; ".join(lines) + " }"


def _parse_points(text: str) -> Points:
    return np.array(text.replace(",", " ").split(), np.float64).view(np.complex128).conj()


def _parse_layout(diagram: Diagram, response: dict[str, Any]) -> Layout:
    objects = {item["name"]: item for item in response.get("objects", [])}
    boxes = {
        node.key: Box(complex(_parse_points(objects[str(i)]["pos"])[0]), *estimate_node_size(node))
        for i, node in enumerate(diagram.nodes)
    }
    edges = {int(edge["id"]): edge for edge in response.get("edges", [])}
    curves = []
    for i, arrow in enumerate(diagram.arrows):
        source, target = boxes[arrow.source].centre, boxes[arrow.target].centre
        # dot occasionally omits the route of an edge.
        is_unrouted = "pos" not in edges[i]
        points = (
            build_arc(source, target, 12)
            if is_unrouted
            else sample_bezier(_parse_points(edges[i]["pos"]))
        )
        start, end = points.item(0), points.item(-1)
        if abs(start - source) + abs(end - target) > abs(start - target) + abs(end - source):
            points = points[::-1]
        label = _parse_points(edges[i]["lp"])[0] if edges[i].get("lp") else points[len(points) // 2]
        curves.append((points, complex(label)))
    return Layout(boxes, _build_routes(diagram, curves))


def _build_routes(diagram: Diagram, curves: list[tuple[Points, complex]]) -> tuple[Route, ...]:
    return tuple(
        Route(points, Box(label, *estimate_text_size(arrow.label, EDGE_FONT_SIZE)))
        for arrow, (points, label) in zip(diagram.arrows, curves, strict=True)
    )


def build_clipped_routes(
    diagram: Diagram, boxes: dict[int, Box], curves: list[tuple[Points, complex]]
) -> tuple[Route, ...]:
    """Return routes for `curves` (points, label centre), clipped to the node outlines."""
    return _clip_routes(diagram, Layout(boxes, _build_routes(diagram, curves))).routes


def _clip_routes(diagram: Diagram, layout: Layout) -> Layout:
    boxes = layout.boxes
    radius = {node.key: get_corner_radius(node.shape, boxes[node.key]) for node in diagram.nodes}
    routes = []
    for arrow, (points, label) in zip(diagram.arrows, layout.routes, strict=True):
        for end in arrow.source, arrow.target:
            points = clip_to_outline(points, boxes[end], radius[end])[::-1]
        routes.append(Route(points, label))
    return replace(layout, routes=tuple(routes))


def compute_layered_layout(diagram: Diagram) -> Layout:
    """Return a fallback layout without Graphviz, with rows by distance from the first node."""
    depth: dict[int, int] = {}
    rows = defaultdict(list)
    for node in diagram.nodes:
        parent_depths = [
            depth[a.source] for a in diagram.arrows if a.target == node.key and a.source in depth
        ]
        depth[node.key] = min(parent_depths, default=-1) + 1
        rows[depth[node.key]].append(node)
    sizes = {node.key: estimate_node_size(node) for node in diagram.nodes}
    column_width, row_height = np.max([(0, 0), *sizes.values()], axis=0) + np.array([50, 60])
    boxes = {
        node.key: Box(
            complex((i - len(row) / 2) * column_width, level * row_height), *sizes[node.key]
        )
        for level, row in rows.items()
        for i, node in enumerate(row)
    }
    curves = []
    for arrow in diagram.arrows:
        start, end = boxes[arrow.source], boxes[arrow.target]
        points = build_arc(
            start.centre, end.centre, 14 if depth[arrow.source] != depth[arrow.target] else 40
        )
        if arrow.source == arrow.target:
            loop_width = start.width / 2 + 40
            points = sample_bezier(
                start.centre + np.array([0, loop_width - 30j, loop_width + 30j, 0]), 40
            )
        curves.append((points, complex(points[len(points) // 2]) + 12))
    return Layout(boxes, build_clipped_routes(diagram, boxes, curves))
