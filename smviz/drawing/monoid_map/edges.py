"""Edge curves, in map coordinates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Ints, Longs
from smviz.core.word_graph import RIGHT
from smviz.drawing.figure import SMALL_FONT_SIZE, Box, Points
from smviz.drawing.geometry import (
    build_arc,
    clip_to_outline,
    compute_signed_distance,
    sample_bezier,
)
from smviz.drawing.monoid_map.group_layout import build_polar_curves
from smviz.drawing.monoid_map.layout import MonoidLayout
from smviz.drawing.text import estimate_text_size

SAMPLE_COUNT = 40
MAX_LOOP_CHORD = 50
INWARD_BEND = 0.35  # of a chord that skips nodes, relative to its distance from the centre
RING_BULGE = 20
BENDS = np.array([0, *(sign * bend for bend in (11, 22, 34, 48, 66, 90, 125) for sign in (1, -1))])
_BEND_PROFILE = -1j * (build_arc(0, 1, 1, SAMPLE_COUNT) - np.linspace(0, 1, SAMPLE_COUNT))
_LABEL_FRACTIONS = np.array(
    [0.5, 0.42, 0.58, 0.33, 0.67, 0.25, 0.75, 0.46, 0.54, 0.37, 0.63, 0.17, 0.83]
)
_LOOP_DIRECTIONS = np.array([1, -1, -1j, 1j, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j])


class Edge(NamedTuple):
    """All the edges from one element to another. A J-order arrow has no generators."""

    source: int
    target: int
    generators: tuple[int, ...]
    points: Points = np.zeros(0, np.complex128)
    label_centre: complex | None = None
    is_two_way: bool = False
    is_learned: bool = True
    is_pale: bool = False


def list_edges(
    layout: MonoidLayout, side: int, sources: Iterable[int], generators: Sequence[int]
) -> list[Edge]:
    """Return the drawable edges from `sources`, without curves."""
    structure, bundles = layout.structure, defaultdict(list)
    for source in sources:
        targets = structure.tables[side][source].tolist()
        for generator in generators:
            is_learned = structure.is_edge_learned(side, source, generator)
            if layout.is_shown(targets[generator]) and (
                is_learned or not structure.is_contradictory
            ):
                bundles[source, targets[generator], is_learned].append(generator)
    return [
        Edge(source, target, tuple(bundle), is_learned=is_learned)
        for (source, target, is_learned), bundle in bundles.items()
    ]


def clip_curve(points: Points, start: Box, end: Box) -> Points:
    """Return the part of `points` between the outlines of the boxes `start` and `end`."""
    points = clip_to_outline(points, start.add_margin(1), 6)
    return clip_to_outline(points[::-1], end.add_margin(1.5), 6)[::-1]


def find_exit(box: Box, direction: complex) -> complex:
    """Return the point at which the ray from the centre of `box` leaves it."""
    factor = max(abs(direction.real) / box.width, abs(direction.imag) / box.height)
    return box.centre + direction / (2 * factor)


class EdgeRouter:
    """Bends each edge to avoid the boxes (`centres`, `sizes`) and the edges routed before it."""

    def __init__(self, centres: Points, sizes: Points, bounds: Box) -> None:
        self._centres, self._sizes, self._bounds = centres, sizes, bounds
        self._points = np.zeros(0, np.complex128)

    def add_curve(self, points: Points) -> None:
        self._points = np.concatenate([self._points, points.astype(np.complex128)])

    def _count_box_hits(
        self, points: Points, padding: complex, ignored: Sequence[Box] = ()
    ) -> Floats:
        """Return the number of samples inside a box, for `points` by [candidate, sample]."""
        is_obstacle = np.ones(len(self._centres), np.bool_)
        for box in ignored:
            is_obstacle &= abs(self._centres - box.centre) > 1
        offsets = points[..., None] - self._centres[is_obstacle]
        limits = self._sizes[is_obstacle] / 2 + padding
        is_hit = (abs(offsets.real) < limits.real) & (abs(offsets.imag) < limits.imag)
        return np.asarray(is_hit.sum(axis=(1, 2)), np.float64)

    def _count_curve_hits(self, points: Points, distance: float) -> Floats:
        low = complex(points.real.min(), points.imag.min()) - distance * (1 + 1j)
        high = complex(points.real.max(), points.imag.max()) + distance * (1 + 1j)
        samples = self._points[::2]
        x, y = samples.real, samples.imag
        nearby = samples[(x > low.real) & (x < high.real) & (y > low.imag) & (y < high.imag)]
        is_hit = abs(points[..., None] - nearby) < distance
        return np.asarray(is_hit.any(axis=2).sum(axis=1), np.float64)

    @staticmethod
    def _compute_excess(points: Points, bounds: Box) -> Floats:
        """Return how far each candidate leaves `bounds`."""
        distances = compute_signed_distance(points, bounds)
        return np.asarray(np.maximum(distances.max(axis=1), 0))

    def route_curve(self, start: Box, end: Box, min_bend: float = 0) -> Points:
        """Return a curve from the outline of `start` to that of `end`.

        With a positive `min_bend`, it bends to its right, and so misses the opposite edge.
        """
        span = end.centre - start.centre
        bends = BENDS[min_bend <= BENDS if min_bend else slice(None)] * max(abs(span) / 600, 1)
        line = np.linspace(start.centre, end.centre, SAMPLE_COUNT)
        curves = line + (1j * span / abs(span)) * bends[:, None] * _BEND_PROFILE.real
        step = max(abs(span) / SAMPLE_COUNT, 2)
        costs = 0.3 * abs(bends) + 4 * step * self._count_box_hits(curves, 5 + 5j, (start, end))
        costs += 1.6 * step * self._count_curve_hits(curves[:, 4:-4:2], 12)
        costs += 4 * self._compute_excess(curves, self._bounds)
        curve = clip_curve(curves[costs.argmin()], start, end)
        self.add_curve(curve)
        return curve

    def route_loop(self, box: Box, label_size: complex) -> Points:
        """Return a loop on the least crowded side of `box`."""
        curves = []
        for direction in _LOOP_DIRECTIONS:
            inset = 7 if direction.real and direction.imag else 3
            anchor = box.centre + complex(
                direction.real * (box.width / 2 - inset), direction.imag * (box.height / 2 - inset)
            )
            controls = np.array([-4j, 33 - 22j, 33 + 22j, 4j]) * direction / abs(direction)
            curves.append(sample_bezier(anchor + controls, 24))
        outer_points = np.array(curves)[:, 3:-3]
        costs = 3 * self._count_box_hits(outer_points, 6 + 6j, [box])
        labels = np.array([_get_loop_label_centre(curve, label_size) for curve in curves])
        costs += 30 * self._count_box_hits(labels[:, None], label_size / 2 + 3, [box])
        costs += 4 * _count_covered_points(labels, label_size, self._points)
        costs += self._count_curve_hits(outer_points, 12)
        costs += 2 * self._compute_excess(outer_points, self._bounds)
        curve = clip_curve(curves[costs.argmin()], box, box)
        self.add_curve(curve)
        return curve

    def place_label(self, points: Points, size: complex) -> complex:
        """Return the centre of a label on the curve `points`, which later labels then avoid."""
        chord_length = abs(points[-1] - points[0])
        is_arched = abs(np.diff(points)).sum() > 1.2 * chord_length
        if is_arched and chord_length < MAX_LOOP_CHORD:  # a label on it would hide it
            centre = _get_loop_label_centre(points, size)
        else:
            candidates = points[(_LABEL_FRACTIONS * len(points)).astype(int)]
            costs = 30 * self._count_box_hits(candidates[:, None], size / 2 + 3)
            others = self._points[~np.isin(self._points, points)]
            costs += 2 * _count_covered_points(candidates, size, others)
            costs += 9 * (abs(candidates - points[-1]) < 11 + size.real / 2)
            centre = complex(candidates[costs.argmin()])
        self._centres, self._sizes = np.append(self._centres, centre), np.append(self._sizes, size)
        return centre


def _get_loop_label_centre(points: Points, size: complex) -> complex:
    apex = complex(points[len(points) // 2])
    outward = apex - complex(points[0] + points[-1]) / 2
    return find_exit(Box(apex, size.real + 7, size.imag + 2), outward)


def _count_covered_points(centres: Points, size: complex, points: Points) -> Longs:
    """Return how many of `points` lie in or beside a label of `size` at each of `centres`."""
    offsets = centres[:, None] - points
    is_covered = (abs(offsets.real) < size.real / 2 + 5) & (abs(offsets.imag) < size.imag / 2 + 2)
    return np.asarray(is_covered.sum(axis=1))


def _compute_min_bend(start: Box, end: Box) -> float:
    """Return a bend at which an edge between two nodes of a dense grid is clear of both."""
    span = end.centre - start.centre
    extent = (abs(span.imag) * start.width + abs(span.real) * start.height) / abs(span) / 2
    is_short = abs(span.real) < 2 * start.width and abs(span.imag) < 3 * start.height
    return min(extent + 20, BENDS.max()) if is_short else 20


def route_edges(
    layout: MonoidLayout,
    edges: Sequence[Edge],
    obstacles: Ints,
    fixed_edges: Sequence[Edge] = (),
) -> list[Edge]:
    """Return `edges` with curves and labels that avoid the nodes of `obstacles`."""
    positions, structure = layout.positions, layout.structure
    sizes = layout.geometry.node_sizes[obstacles]
    router = EdgeRouter(positions[obstacles], sizes, layout.bounds.add_margin(12))
    for edge in fixed_edges:
        router.add_curve(edge.points)

    def get_priority(edge: Edge) -> tuple[bool, float]:
        return edge.source == edge.target, abs(positions[edge.source] - positions[edge.target])

    def measure_label(edge: Edge) -> complex:
        label = structure.format_generators(edge.generators)
        return complex(*estimate_text_size(label, SMALL_FONT_SIZE + 1))

    def add_label(edge: Edge) -> Edge:
        return edge._replace(label_centre=router.place_label(edge.points, measure_label(edge)))

    pairs, routed_edges = {edge[:2] for edge in edges}, list(fixed_edges)
    for edge in sorted(edges, key=get_priority):
        start, end = layout.get_node_box(edge.source), layout.get_node_box(edge.target)
        if edge.source == edge.target:  # its label has one possible position, so it comes first
            points = router.route_loop(start, measure_label(edge))
            routed_edges.append(add_label(edge._replace(points=points)))
        else:
            min_bend = 0.0
            if (edge.target, edge.source) in pairs:  # with space for both labels
                is_steep = abs((end.centre - start.centre).imag) > abs(
                    (end.centre - start.centre).real
                )
                min_bend = min(measure_label(edge).real / 2 + 8, 40) if is_steep else 1
            if not layout.geometry.is_small:
                min_bend = _compute_min_bend(start, end)
            routed_edges.append(edge._replace(points=router.route_curve(start, end, min_bend)))
    return [add_label(edge) if edge.label_centre is None else edge for edge in routed_edges]


def _find_skipped_fractions(offsets: Points, start: complex, end: complex) -> Floats:
    """Return how far from `start` to `end` each of `offsets` lies on their circle around 0."""
    if abs(abs(start) - abs(end)) > 1:
        return np.zeros(0)
    ring = offsets[abs(abs(offsets) - abs(start)) < 1]
    fractions = np.angle(ring / start) / np.angle(end / start)
    return np.asarray(fractions[(fractions > 0.001) & (fractions < 0.999)])


def join_opposite_edges(edges: Sequence[Edge]) -> list[Edge]:
    """Return `edges` with one two-way edge for each opposite pair with the same letters."""
    keys = {edge[:3] for edge in edges if edge.source != edge.target}
    edges = [e._replace(is_two_way=(e.target, e.source, e.generators) in keys) for e in edges]
    return [edge for edge in edges if not (edge.is_two_way and edge.source > edge.target)]


def build_ring_edges(layout: MonoidLayout, side: int, j: int, edges: Sequence[Edge]) -> list[Edge]:
    """Return `edges`, within the group of J-class `j`, with curves. Opposite edges are joined."""
    centre, pairs = layout.block_centres[j], {edge[:2] for edge in edges}
    offsets = layout.positions[np.unique([edge.source for edge in edges]).astype(np.int32)] - centre
    ring_edges = []
    for edge in join_opposite_edges(edges):
        start, end = layout.get_node_box(edge.source), layout.get_node_box(edge.target)
        ends = np.array([[start.centre], [end.centre]]) - centre
        points = build_polar_curves(ends[0], ends[1], SAMPLE_COUNT)[0]
        skipped = _find_skipped_fractions(offsets, ends[0, 0], ends[1, 0])
        if edge.is_pale:
            points = np.linspace(ends[0, 0], ends[1, 0], SAMPLE_COUNT)
        elif len(skipped) and (side == layout.symmetric_side or layout.geometry.is_small):
            points = np.linspace(ends[0, 0], ends[1, 0], SAMPLE_COUNT)
            points -= INWARD_BEND * ends.mean() * _BEND_PROFILE.real
        elif len(skipped):  # of two cosets on one ring, one passes inside and the other outside
            bulge = RING_BULGE if skipped.mean() < 0.5 else -RING_BULGE
            points *= 1 + bulge * abs(_BEND_PROFILE.real) ** 0.5 / abs(ends[0, 0])
        elif not edge.is_two_way and (edge.target, edge.source) in pairs:
            direction = (end.centre - start.centre) / abs(end.centre - start.centre)
            points += 9j * direction * _BEND_PROFILE.real
        ring_edges.append(edge._replace(points=clip_curve(centre + points, start, end)))
    return ring_edges


def build_pattern_edges(
    layout: MonoidLayout, side: int, j: int, generators: Sequence[int]
) -> list[Edge]:
    """Return the edges that all rows of J-class `j` share, as arcs above its columns.

    On the left side, they are the edges that all columns share, as arcs beside the rows. Their
    sources and targets are indices of columns or rows.
    """
    grids, margin = layout.geometry.grids, layout.geometry.block_margins[j]
    assert grids
    corner = layout.block_centres[j] - grids.sizes[j] / 2
    if side == RIGHT:
        classes, indices, pitch = grids.column_classes, grids.columns, grids.cell_sizes[j].real
        along, outward, depth = 1 + 0j, -1j, margin.imag
    else:
        classes, indices, pitch = grids.row_classes, grids.rows, grids.cell_sizes[j].imag
        along, outward, depth = 1j, -1 + 0j, margin.real
    rows = grids.pattern_edges[side]
    rows = rows[(classes[rows[:, 0]] == j) & np.isin(rows[:, 2], generators)]
    arcs = np.column_stack([indices[rows[:, :2]], rows[:, 2]]).tolist()

    # A port is one letter's exit from a column, or its entry. They are sorted so that arcs nest.
    spans = defaultdict(list)
    for source, target, generator in arcs:
        spans[source, generator, 0].append(target - source)
        spans[target, generator, 1].append(source - target)
    ports = defaultdict(list)
    for port, port_spans in spans.items():
        mean_span = sum(port_spans) / len(port_spans)
        ports[port[0]].append(
            ((1 / mean_span, np.sign(mean_span) * port[1]) if mean_span else (0, 0), port)
        )
    offsets = {}
    for index, column_ports in ports.items():
        spacing = min(0.9 / len(column_ports), 0.3)
        for rank, (_, port) in enumerate(sorted(column_ports)):
            offsets[port] = pitch * (index + 0.5 + spacing * (rank - (len(column_ports) - 1) / 2))

    lengths = [abs(offsets[t, g, 1] - offsets[s, g, 0]) for s, t, g in arcs]
    longest, edges = max([*lengths, 0.8 * pitch]), []
    angles = np.linspace(0, np.pi, 28)
    for (source, target, generator), length in zip(arcs, lengths, strict=True):
        start, end = offsets[source, generator, 0], offsets[target, generator, 1]
        height = max((depth - 2) * (length / longest) ** 0.7, 17)
        distances = start + (end - start) * (1 - np.cos(angles)) / 2
        points = corner + along * distances + outward * height * np.sin(angles) ** 0.9
        edges.append(Edge(source, target, (generator,), points))
    return edges
