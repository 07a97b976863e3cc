"""The geometry of a DFA's drawing."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from smviz.core.arrays import Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.automaton.diagram import AutomatonDiagram
from smviz.drawing.automaton.positions import place_major_states, place_on_grid
from smviz.drawing.automaton.routing import (
    START_ARROW_LENGTH,
    CurveRouter,
    build_default_curves,
    measure_label,
)
from smviz.drawing.figure import Box, Points, Route
from smviz.drawing.geometry import compute_bounding_box, get_corners
from smviz.drawing.graphviz import GraphvizProcess

MAX_ATTEMPT_COUNT = 5
MAX_ADDED_ROUTE_COUNT = 80
MAX_SPARSE_EDGE_COUNT = 12  # with more major edges, labels lie on their edges
EXPANSION_FACTOR = 1.15  # applied to the positions while a label overlaps


@dataclass(frozen=True, eq=False)
class AutomatonLayout:
    diagram: AutomatonDiagram
    centres: Points
    """By state."""
    routes: dict[int, Route]
    """By major edge."""
    start_arrow: Points
    bounds: Box
    minor_curves: dict[int, Points]
    """By minor edge. Empty if those edges are not routed."""
    router: CurveRouter | None
    """Holds the obstacles, and no longer changes. None for a grid layout."""

    def get_box(self, state: int) -> Box:
        return Box(self.centres.item(state), *self.diagram.node_sizes[state].tolist())

    def build_curves(self, sources: Longs, targets: Longs, count: int = 16) -> Points:
        """Return unrouted curves of `count` points, as minor edges have."""
        return build_default_curves(self.centres, self.diagram.node_sizes, sources, targets, count)

    def route_curves(self, sources: Longs, targets: Longs) -> list[Points]:
        """Return curves for additional edges. They avoid other nodes if there are few of them."""
        curves = list(self.build_curves(sources, targets, 32))
        if self.router and len(curves) <= MAX_ADDED_ROUTE_COUNT:
            router = self.router.copy()
            for index in np.argsort(sources == targets, kind="stable").tolist():  # loops last
                checkpoint()
                source, target = sources.item(index), targets.item(index)
                if source != target:
                    curves[index] = router.route_edge(source, target, 1, must_bend=False)
                elif self.diagram.is_major_state[source]:
                    curves[index] = router.route_loop(source, (0, 0))
                router.mark_curve(curves[index], 2)
        return curves

    def route_minor_edges(self) -> dict[int, Points]:
        """Return the curve of each minor edge, or nothing if they are too many to route."""
        diagram = self.diagram
        edges = np.flatnonzero(~diagram.is_major_edge)
        if len(edges) > MAX_ADDED_ROUTE_COUNT:
            return {}
        curves = self.route_curves(diagram.sources[edges], diagram.targets[edges])
        return dict(zip(edges.tolist(), curves, strict=True))

    def get_curves(self, minor_edges: Longs) -> list[Points]:
        if self.minor_curves:
            return [self.minor_curves[edge] for edge in minor_edges.tolist()]
        ends = self.diagram.sources[minor_edges], self.diagram.targets[minor_edges]
        return list(self.build_curves(*ends, 24))

    def get_curve(self, edge: int) -> Points:
        if edge in self.routes:
            return self.routes[edge].points
        return self.get_curves(np.array([edge]))[0]


def compute_automaton_layout(
    diagram: AutomatonDiagram, width: float, height: float, graphviz: GraphvizProcess
) -> AutomatonLayout:
    """Return a layout that fills `width` by `height` pixels with text as large as possible."""
    viewport = complex(max(width, 300), max(height, 200))
    routes: dict[int, Route] = {}
    router = None
    if not diagram.is_routed:
        centres = place_on_grid(diagram, viewport)
        tip = centres[0] - diagram.node_sizes[0, 0] / 2
        start_arrow = np.linspace(tip - START_ARROW_LENGTH, tip, 8)
    else:
        placed = place_major_states(diagram, viewport, graphviz)
        centres = place_on_grid(diagram, viewport) if placed is None else placed
        is_dense = bool(diagram.is_major_edge.sum() > MAX_SPARSE_EDGE_COUNT)
        for attempt in range(MAX_ATTEMPT_COUNT):
            centres = centres * (EXPANSION_FACTOR if attempt else 1)
            router = CurveRouter(
                centres,
                diagram.node_sizes,
                np.flatnonzero(diagram.is_major_state),
                is_dense,
            )
            routes, start_arrow = _route_major_edges(diagram, router)
            if not router.overlap_count:
                break
        assert router
        _place_minor_states(diagram, centres, router)
    half_sizes = diagram.node_sizes[diagram.states] @ np.array([0.5, 0.5j])
    points = [centres[diagram.states] + half_sizes, centres[diagram.states] - half_sizes]
    points += [start_arrow, get_corners([route.label for route in routes.values()])]
    points += [route.points for route in routes.values()]
    minor_edges = np.flatnonzero(~diagram.is_major_edge)[:5000]
    # A transformation can add a loop to any state.
    ends = [
        np.append(part[minor_edges], diagram.states[:5000])
        for part in (diagram.sources, diagram.targets)
    ]
    points.append(build_default_curves(centres, diagram.node_sizes, ends[0], ends[1], 7).ravel())
    layout = AutomatonLayout(diagram, centres, routes, start_arrow, Box(0, 0, 0), {}, router)
    minor_curves = layout.route_minor_edges()
    bounds = compute_bounding_box(np.concatenate([*points, *minor_curves.values()])).add_margin(8)
    return replace(layout, bounds=bounds, minor_curves=minor_curves)


def _route_major_edges(
    diagram: AutomatonDiagram, router: CurveRouter
) -> tuple[dict[int, Route], Points]:
    """Return the routes, and the start arrow. Frequent edges get the straightest curves."""
    tree = set(diagram.tree_edges.values())
    edges = sorted(
        np.flatnonzero(diagram.is_major_edge).tolist(),
        key=lambda edge: (-diagram.widths[edge], edge not in tree),
    )
    ends = {edge: (diagram.sources.item(edge), diagram.targets.item(edge)) for edge in edges}
    widths = {ends[edge]: diagram.widths.item(edge) for edge in edges}
    label_sizes = {edge: measure_label(diagram.get_edge_label(edge)) for edge in edges}
    loops = [edge for edge in edges if len(set(ends[edge])) == 1]
    routes: dict[int, Route] = {}
    curves: dict[int, Points] = {}

    def route_edge(edge: int) -> None:
        checkpoint()
        source, target = ends[edge]
        if edge in curves:
            router.mark_curve(curves[edge], -1)
        if source == target:
            curves[edge] = router.route_loop(source, label_sizes[edge])
        else:
            width = widths[source, target]
            must_bend = 0.5 < widths.get((target, source), 0) / width < 2
            stiffness = width**1.5 * (2 if edge in tree else 0.6)
            curves[edge] = router.route_edge(source, target, stiffness, must_bend)
        router.mark_curve(curves[edge])

    def place_label(edge: int) -> None:
        box = router.place_label(curves[edge], label_sizes[edge], widths[ends[edge]], edge in loops)
        routes[edge] = Route(curves[edge], box)

    usual_pairs = set(pairwise(diagram.usual_path))
    for edge in edges:
        if ends[edge] in usual_pairs:  # the other edges avoid these labels
            route_edge(edge)
            place_label(edge)
    arcs = [edge for edge in edges if edge not in routes and edge not in loops]
    for edge in arcs:
        route_edge(edge)
    start_arrow = router.route_start_arrow()
    router.mark_curve(start_arrow)
    for edge in [*loops, *arcs, *loops]:  # again, now around all other edges
        route_edge(edge)
    for edge in [*loops, *sorted(arcs, key=lambda edge: -label_sizes[edge][0])]:
        place_label(edge)
    return routes, start_arrow


def _place_minor_states(diagram: AutomatonDiagram, centres: Points, router: CurveRouter) -> None:
    """Set `centres` of each minor state to the free point nearest to its parent."""
    states = [state for state in diagram.tree_edges if not diagram.is_major_state[state]]
    if not states:
        return
    width, height = diagram.node_sizes[states].max(axis=0) + np.array([22, 18])
    margin = 0
    while len(points := router.list_free_points((width, height), margin)) < 1.5 * len(states):
        margin += 40
    for state in states:
        index = abs(points - centres[diagram.sources[diagram.tree_edges[state]]]).argmin()
        centres[state] = points[index]
        points = np.delete(points, index)
