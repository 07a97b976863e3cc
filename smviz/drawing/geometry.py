"""Geometry of layouts: curves, outlines, bounding boxes and translations."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from smviz.drawing.figure import (
    Box,
    Connector,
    Diagram,
    Figure,
    Layout,
    Node,
    NodeShape,
    Points,
    Route,
)

LAYOUT_MARGIN = 16  # pixels


def get_corner_radius(shape: NodeShape, box: Box) -> float:
    """Only an accepting node is round."""
    if shape == "accepting":
        return min(box.height / 2, 18.0)
    return 0.0 if shape in ("rejecting", "cell") else min(0.28 * box.height, 9.0)


def sample_bezier(controls: Points, samples: int = 16) -> Points:
    """Return a polyline through the cubic Bézier segments defined by `controls`."""
    curves = controls[np.arange(0, len(controls) - 3, 3)[:, None] + np.arange(4)]
    return np.concatenate([controls[:1], curves.dot(_compute_bernstein_basis(samples)).ravel()])


@cache
def _compute_bernstein_basis(samples: int) -> Points:
    t = np.linspace(0, 1, samples)[1:]
    return np.array([(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t**2, t**3], np.complex128)


def build_arc(start: complex, end: complex, bend: float, samples: int = 40) -> Points:
    """Return an arc from `start` to `end` that deviates about `bend` pixels from a line."""
    offset = (end - start) / (abs(end - start) or 1) * 1j * bend * 4 / 3
    controls = np.linspace(start, end, 4) + np.array([0, offset, offset, 0])
    return sample_bezier(controls, samples)


def compute_signed_distance(points: Points, box: Box, radius: float = 0) -> NDArray[np.float64]:
    """Return the distance of each of `points` from the rounded `box`, negative inside it."""
    offsets = points - box.centre
    x = abs(offsets.real) + (radius - box.width / 2)
    y = abs(offsets.imag) + (radius - box.height / 2)
    outside = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
    distance: NDArray[np.float64] = outside + np.minimum(np.maximum(x, y), 0) - radius
    return distance


def clip_to_outline(points: Points, box: Box, radius: float) -> Points:
    """Return the suffix of the polyline `points` that starts where it exits the rounded `box`."""
    distance = compute_signed_distance(points, box, radius)
    exit_index = int(np.argmax(distance > 0))
    if exit_index == 0:
        return points
    fraction = distance[exit_index] / (distance[exit_index] - distance[exit_index - 1])
    return np.concatenate(
        [
            [points[exit_index] + fraction * (points[exit_index - 1] - points[exit_index])],
            points[exit_index:],
        ]
    )


def compute_bounding_box(corners: Points) -> Box:
    low = complex(corners.real.min(), corners.imag.min())
    high = complex(corners.real.max(), corners.imag.max())
    return Box((low + high) / 2, (high - low).real, (high - low).imag)


def get_corners(boxes: list[Box]) -> Points:
    half = np.array([complex(box.width, box.height) / 2 for box in boxes], np.complex128)
    centres = np.array([box.centre for box in boxes], np.complex128)
    return np.concatenate([centres - half, centres + half])


def compute_layout_bounds(layout: Layout) -> Box:
    if not layout.boxes:
        return Box(0, 1, 1)
    boxes = [*layout.boxes.values(), *(r.label for r in layout.routes)]
    return compute_bounding_box(
        np.concatenate([get_corners(boxes), *(r.points for r in layout.routes)])
    ).add_margin(LAYOUT_MARGIN)


def compute_fit_zoom(layout: Layout, width: float, height: float) -> float:
    box = compute_layout_bounds(layout)
    return min(width / box.width, height / box.height)


def translate_layout_nodes(
    diagram: Diagram, layout: Layout, shifts: Mapping[int, complex]
) -> Layout:
    """Return `layout` with nodes translated by `shifts`, adjusting its arrows."""
    if not shifts:
        return layout
    boxes = {
        key: box._replace(centre=box.centre + shifts.get(key, 0))
        for key, box in layout.boxes.items()
    }
    routes = []
    for arrow, route in zip(diagram.arrows, layout.routes, strict=True):
        start, end = shifts.get(arrow.source, 0), shifts.get(arrow.target, 0)
        if start or end:
            shift = np.linspace(start, end, len(route.points))
            nearest = abs(route.points - route.label.centre).argmin()
            label = route.label._replace(centre=route.label.centre + complex(shift[nearest]))
            route = Route(route.points + shift, label)
        routes.append(route)
    return Layout(boxes, tuple(routes))


def reposition_loop_labels(diagram: Diagram, layout: Layout) -> Layout:
    """Move each self-loop label that an arrow crosses to a free position around its loop.

    dot does not route arrows around the labels of self-loops.
    """
    loops = [i for i, arrow in enumerate(diagram.arrows) if arrow.source == arrow.target]
    if not loops:
        return layout
    routes = list(layout.routes)
    route_points: Points = np.concatenate(
        [np.linspace(r.points[:-1], r.points[1:], 3).ravel() for r in routes]
    )
    for i in loops:
        points, label = routes[i]
        if compute_signed_distance(route_points, label).min() > -1:
            continue
        obstacles = [*layout.boxes.values(), *(r.label for r in routes if r is not routes[i])]
        centres, sizes = np.array([(b.centre, complex(b.width, b.height)) for b in obstacles]).T
        loop = compute_bounding_box(points)
        radii = (loop.width + label.width) / 2 + 3, (loop.height + label.height) / 2 + 2
        directions = np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False))
        directions /= np.maximum(abs(directions.real), abs(directions.imag))
        candidates = loop.centre + radii[0] * directions.real + 1j * radii[1] * directions.imag
        for position in sorted(
            candidates.tolist(), key=lambda position: abs(position - label.centre)
        ):
            distances, min_distances = (
                2 * (centres - position),
                sizes + complex(label.width + 4, label.height),
            )
            overlaps = (abs(distances.real) < min_distances.real) & (
                abs(distances.imag) < min_distances.imag
            )
            if (
                not overlaps.any()
                and compute_signed_distance(
                    route_points, moved_label := label._replace(centre=position)
                ).min()
                > 1
            ):
                routes[i] = Route(points, moved_label)
                break
    return replace(layout, routes=tuple(routes))


def route_connector(
    layout: Layout, connector: Connector, bounds: Box, badge_boxes: list[Box]
) -> tuple[Points, int]:
    """Return a curve for `connector` and the index of the point that holds its badge.

    The curve avoids other nodes and stays within `bounds`. The badge also avoids `badge_boxes`.
    """
    start, end = layout.boxes[connector.first].centre, layout.boxes[connector.second].centre
    bends = np.array([-150, -95, -55, -25, 0, 25, 55, 95, 150])
    start_bends, end_bends = (grid.ravel() for grid in np.meshgrid(bends, bends))
    normal = (end - start) / (abs(end - start) or 1) * 1j
    t = np.linspace(0, 1, 48)
    offsets = 3 * t * (1 - t) * (np.outer(start_bends, 1 - t) + np.outer(end_bends, t))
    curves = start + t * (end - start) + normal * offsets
    cost = (abs(start_bends) + abs(end_bends) + abs(start_bends - end_bends)) / 60 + 2.0 * (
        (start_bends == 0) & (end_bends == 0)
    )
    cost += 2 * (compute_signed_distance(curves, bounds.add_margin(-12)) > 0).sum(axis=1)
    for key, box in layout.boxes.items():
        if key not in (connector.first, connector.second):
            cost += 1.5 * (compute_signed_distance(curves, box) < 9).sum(axis=1)
    for route in layout.routes:
        cost += 0.25 * (compute_signed_distance(curves, route.label) < 3).sum(axis=1)
    curve: Points = curves[cost.argmin()]
    obstacles = *layout.boxes.values(), *(route.label for route in layout.routes), *badge_boxes
    gap = np.min([compute_signed_distance(curve, box) for box in obstacles], axis=0)
    return curve, int(np.argmax(np.minimum(gap, 18) - 6 * abs(t - 0.5)))


def route_connectors(figure: Figure, aspect: float) -> Figure:
    """Return `figure` with its connectors routed for a viewport of width/height `aspect`."""
    layout_bounds = compute_layout_bounds(figure.layout)
    width, height = (
        max(layout_bounds.width, layout_bounds.height * aspect),
        max(layout_bounds.height, layout_bounds.width / aspect),
    )
    bounds = Box(layout_bounds.centre, width, height)
    connectors: list[tuple[Connector, Points, int]] = []
    for connector in figure.highlights.connectors:
        if {connector.first, connector.second} <= figure.layout.boxes.keys():
            badges = [Box(path[index], 20, 20) for _, path, index in connectors]
            connectors.append(
                (connector, *route_connector(figure.layout, connector, bounds, badges))
            )
    return replace(figure, connectors=tuple(connectors))


def translate_figure_nodes(figure: Figure, shifts: Mapping[int, complex]) -> Figure:
    """Return `figure` with nodes translated by `shifts`, adjusting arrows and connectors."""
    connectors = tuple(
        (t, path + np.linspace(shifts.get(t.first, 0), shifts.get(t.second, 0), len(path)), index)
        for t, path, index in figure.connectors
    )
    return replace(
        figure,
        layout=translate_layout_nodes(figure.diagram, figure.layout, shifts),
        connectors=connectors,
    )


def compute_stub_box(node: Node, box: Box) -> Box:
    """Return the box of the badge that shows the hidden successor count of `node`."""
    corner = box.centre + complex(box.width - 2, box.height + 2) / 2
    return Box(corner, 16 + 6.5 * len(f"{node.hidden_successor_count:,}"), 15)
