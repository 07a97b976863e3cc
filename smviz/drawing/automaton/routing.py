"""Curves and label positions for edges between fixed nodes.

Each edge takes the cheapest of a set of curves, and each label the cheapest of a set of boxes.
The costs are read from grids that record which cells hold a node, an edge or a label.
"""

import copy

import numpy as np

from smviz.core.arrays import Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import Box, Points
from smviz.drawing.geometry import compute_bounding_box
from smviz.drawing.text import estimate_text_size

LABEL_FONT_SIZE = 15
LOOP_HEIGHT = 24
START_ARROW_LENGTH = 30
CELL_SIZE = 4  # pixels
GRID_MARGIN = 320
_LABEL_OWNER = np.iinfo(np.int32).max
_BENDS = np.array([-230, -150, -95, -58, -32, -16, 0, 16, 32, 58, 95, 150, 230])
_START_BENDS, _END_BENDS = (bends.ravel() for bends in np.meshgrid(_BENDS, _BENDS))
_LOOP_DIRECTIONS = np.exp(0.25j * np.pi * np.array([6, 2, 0, 4, 7, 5, 1, 3]))  # up is preferred
_NEIGHBOURS = np.array([x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)]) * CELL_SIZE


def measure_label(text: str, font_size: int = LABEL_FONT_SIZE) -> tuple[float, float]:
    width, height = estimate_text_size(text, font_size)
    return width + 4, height - 2


def find_outline_points(centres: Points, sizes: Floats, directions: Points) -> Points:
    """Return where rays from `centres` leave their nodes, which have semicircular ends."""
    units = directions / np.maximum(abs(directions), 1e-9)
    x, y = abs(units.real), np.maximum(abs(units.imag), 1e-9)
    radius, half_length = sizes[..., 1] / 2, (sizes[..., 0] - sizes[..., 1]) / 2
    to_cap = half_length * x + np.sqrt(np.maximum(radius**2 - (half_length * y) ** 2, 0))
    return np.asarray(centres + units * np.where(radius * x <= half_length * y, radius / y, to_cap))


def _sample_curves(controls: list[Points], count: int) -> Points:
    t = np.linspace(0, 1, count)
    basis = np.array([(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t**2, t**3])
    return np.asarray(np.einsum("kn,kt->nt", np.array(controls), basis))


def build_arcs(
    centres: Points, sizes: Floats, ends: tuple[Longs, Longs], bends: Floats, count: int
) -> Points:
    """Return `count` points for each arc between the outlines of the nodes `ends`.

    `bends` has the sideways offsets of the two control points, by [end, arc].
    """
    starts, vectors = centres[ends[0]], centres[ends[1]] - centres[ends[0]]
    units = vectors / np.maximum(abs(vectors), 1e-9)
    first, second = vectors / 3 - 1j * units * bends[0], -vectors / 3 - 1j * units * bends[1]
    tail = find_outline_points(starts, sizes[ends[0]], first)
    tip = find_outline_points(starts + vectors, sizes[ends[1]], second)
    reach = abs(tip - tail) / np.maximum(abs(vectors), 1e-9)
    return _sample_curves([tail, tail + reach * first, tip + reach * second, tip], count)


def build_loops(centres: Points, sizes: Floats, directions: Points, count: int) -> Points:
    """Return `count` points for each self-loop, which leaves its node in the unit `directions`."""
    radius, half_length = sizes[..., 1] / 2, (sizes[..., 0] - sizes[..., 1]) / 2
    pivots = centres + half_length * np.sign(directions.real.round(3))
    reach = 1.5 * LOOP_HEIGHT * np.minimum(radius / 16, 1)
    first, second = directions * np.exp(-0.45j), directions * np.exp(0.45j)
    tail, tip = pivots + radius * first, pivots + radius * second
    return _sample_curves([tail, tail + reach * first, tip + reach * second, tip], count)


def build_default_curves(
    centres: Points, sizes: Floats, sources: Longs, targets: Longs, count: int = 16
) -> Points:
    """Return a shallow arc or a loop for each edge, without regard for obstacles."""
    bend = 10 + 0.09 * abs(centres[targets] - centres[sources])
    curves = build_arcs(centres, sizes, (sources, targets), np.array([bend, bend]), count)
    loops = sources[sources == targets]
    directions = np.full(len(loops), _LOOP_DIRECTIONS[4])
    curves[sources == targets] = build_loops(centres[loops], sizes[loops], directions, count)
    return curves


def resample_curve(curve: Points, spacing: float) -> Points:
    """Return points along `curve`, including both ends, at most `spacing` apart."""
    lengths = np.concatenate([[0], np.cumsum(abs(np.diff(curve)))])
    distances = np.linspace(0, lengths[-1], int(lengths[-1] / spacing) + 3)
    return np.asarray(np.interp(distances, lengths, curve), np.complex128)


class CurveRouter:
    def __init__(self, centres: Points, sizes: Floats, states: Longs, is_dense: bool) -> None:
        """Prepare to route between `states`. `centres` and `sizes` are indexed by state.

        If `is_dense`, labels lie on their edges wherever they fit.
        """
        self._centres, self._sizes = centres, sizes
        bounds = compute_bounding_box(centres[states]).add_margin(50)
        # Arcs may widen a flat layout at no cost, because its length determines the zoom.
        self._bounds = bounds._replace(height=max(bounds.height, 0.45 * bounds.width))
        area = self._bounds.add_margin(GRID_MARGIN)
        self._origin = area.centre - complex(area.width, area.height) / 2
        shape = int(area.height / CELL_SIZE) + 1, int(area.width / CELL_SIZE) + 1
        self._owners = np.full(shape, -1, np.int32)
        """The state whose node is within a few pixels of the cell, or `_LABEL_OWNER`."""
        self._edge_counts = np.zeros(shape, np.int16)
        self._is_solid = np.zeros(shape, np.bool_)
        """Whether the cell holds a node or a label."""
        self._is_dense = is_dense
        self.overlap_count = 0
        """The number of labels for which no free box was found."""
        for state in states.tolist():
            box = Box(centres.item(state), *sizes[state])
            self._owners[self._get_slices(box.add_margin(5))] = state
            self._is_solid[self._get_slices(box)] = True

    def copy(self) -> "CurveRouter":
        """Return a router in which curves can be marked without changing this one."""
        router = copy.copy(self)
        router._edge_counts = self._edge_counts.copy()
        return router

    def _get_cells(self, points: Points) -> tuple[Longs, Longs]:
        offsets = (points - self._origin) / CELL_SIZE
        row_count, column_count = self._owners.shape
        return (
            offsets.imag.astype(np.int64).clip(0, row_count - 1),
            offsets.real.astype(np.int64).clip(0, column_count - 1),
        )

    def _get_slices(self, box: Box) -> tuple[slice, slice]:
        half = complex(box.width, box.height) / 2
        low, high = ((box.centre + sign * half - self._origin) / CELL_SIZE for sign in (-1, 1))
        return (
            slice(max(int(low.imag), 0), max(int(high.imag) + 1, 0)),
            slice(max(int(low.real), 0), max(int(high.real) + 1, 0)),
        )

    def mark_curve(self, curve: Points, change: int = 1) -> None:
        """Add `curve` to the obstacles, or remove it if `change` is -1. Routing marks nothing."""
        points = resample_curve(curve, CELL_SIZE)[:, None] + _NEIGHBOURS
        self._edge_counts[self._get_cells(points)] += change

    def _choose_curve(
        self, curves: Points, costs: Floats, source: int, target: int, edge_cost: float = 1.5
    ) -> Points:
        points = (curves[:, 1:] + curves[:, :-1]) / 2
        cells = self._get_cells(points)
        owners = self._owners[cells]
        offsets = points - self._bounds.centre
        is_outside = (2 * abs(offsets.real) > self._bounds.width) | (
            2 * abs(offsets.imag) > self._bounds.height
        )
        unit_costs = (
            0.25
            + 1.0 * is_outside
            + edge_cost * self._edge_counts[cells]
            + 30.0 * ((owners >= 0) & (owners != source) & (owners != target))
        )
        total_costs = costs + (unit_costs * abs(np.diff(curves))).sum(axis=1)
        curve: Points = curves[total_costs.argmin()]
        return curve

    def route_edge(self, source: int, target: int, stiffness: float, must_bend: bool) -> Points:
        """Return the curve of an edge. With `must_bend`, it leaves room for the reverse edge."""
        length = abs(self._centres[target] - self._centres[source])
        is_allowed = np.maximum(abs(_START_BENDS), abs(_END_BENDS)) <= 0.6 * length + 16
        bends = np.array([_START_BENDS, _END_BENDS], np.float64)[:, is_allowed]
        costs = stiffness * (0.1 * abs(bends).sum(axis=0) + 0.3 * abs(bends[0] - bends[1]))
        costs += 60.0 * (bends[0] * bends[1] < 0) + 200.0 * (must_bend & (bends <= 0).any(axis=0))
        ends = np.full(len(costs), source), np.full(len(costs), target)
        curves = build_arcs(self._centres, self._sizes, ends, bends, int(length / 8) + 16)
        return self._choose_curve(curves, costs, source, target)

    def route_loop(self, state: int, label_size: tuple[float, float]) -> Points:
        """Return a self-loop on the side of `state` that has the most room for it and its label."""
        states = np.full(len(_LOOP_DIRECTIONS), state)
        curves = build_loops(self._centres[states], self._sizes[states], _LOOP_DIRECTIONS, 25)
        costs = 5 * np.arange(len(curves), dtype=np.float64)
        for index, direction in enumerate(_LOOP_DIRECTIONS.tolist()):
            box = _place_beside(curves.item(index, 12), direction, label_size, 3)
            cells = self._get_slices(box)
            costs[index] += 10 * self._is_solid[cells].sum() + self._edge_counts[cells].sum()
        return self._choose_curve(curves, costs, state, state, 4)

    def route_start_arrow(self) -> Points:
        """Return a straight arrow into state 0, from the left if that side is free."""
        directions = np.exp(0.25j * np.pi * np.array([4, 6, 5, 3, 2, 7, 1, 0]))
        tips = find_outline_points(self._centres[:1], self._sizes[:1], directions)
        curves = tips[:, None] + directions[:, None] * np.linspace(START_ARROW_LENGTH, 0, 8)
        return self._choose_curve(curves, 35 * np.arange(len(curves), dtype=np.float64), 0, 0)

    def place_label(
        self, curve: Points, size: tuple[float, float], line_width: float, is_loop: bool
    ) -> Box:
        """Return a box for the label of `curve`: beside it, or on it if other edges are near."""
        checkpoint()
        points = resample_curve(curve, 3)
        tangents = np.gradient(points)
        normals = -1j * tangents / np.maximum(abs(tangents), 1e-9)
        best_index = min(len(points) // 2, round(30 + size[0] / 3) if self._is_dense else 80)
        step = max(len(points) // 24, 1)
        inline_cost = -70 if self._is_dense or size[1] > 30 else 6 + size[0] / 9
        candidates = []
        for index in range(best_index % step, len(points), step):
            point, normal = points.item(index), normals.item(index)
            cost = (1.5 if is_loop else 0.2) * abs(index - best_index)
            for side, side_cost in [(1, 0)] if is_loop else [(1, 0), (-1, 1)]:
                box = _place_beside(point, side * normal, size, line_width / 2 + 2)
                candidates.append((cost + side_cost, 5, box))
            box = Box(point, *size)
            if not is_loop and not any(
                map(box.add_margin(7).contains_point, points[[0, -1, -3]].tolist())
            ):
                candidates.append((cost + inline_cost, 0, box))
        self.mark_curve(curve, -1)
        best_cost, best_box = np.inf, candidates[0][2]
        for cost, margin, box in sorted(candidates, key=lambda candidate: candidate[0]):
            if cost >= best_cost:
                break
            cost += 1000 * np.count_nonzero(self._is_solid[self._get_slices(box)])
            cost += 2 * np.count_nonzero(self._edge_counts[self._get_slices(box.add_margin(-2))])
            cost += np.count_nonzero(self._edge_counts[self._get_slices(box.add_margin(margin))])
            if margin > 0:  # a label beside a curve must not cover another part of it
                offsets = points - box.centre
                is_covered = (2 * abs(offsets.real) < size[0]) & (2 * abs(offsets.imag) < size[1])
                cost += 8 * np.count_nonzero(is_covered)
            if cost < best_cost:
                best_cost, best_box = cost, box
        self.mark_curve(curve)
        cells = self._get_slices(best_box)
        self.overlap_count += bool(self._is_solid[cells].any())
        self._is_solid[cells] = True
        self._owners[cells] = _LABEL_OWNER
        return best_box

    def list_free_points(self, size: tuple[float, float], margin: float) -> Points:
        """Return the points of a lattice, up to `margin` beyond the nodes, where `size` fits."""
        area = self._bounds.add_margin(margin)
        x = np.arange(-area.width / 2, area.width / 2, size[0])
        y = np.arange(-area.height / 2, area.height / 2, size[1])[:, None]
        points = (area.centre + x + 1j * y + np.arange(len(y))[:, None] % 2 * size[0] / 2).ravel()
        is_used = self._is_solid | (self._edge_counts > 0)
        return np.array(
            [p for p in points.tolist() if not is_used[self._get_slices(Box(p, *size))].any()]
        )


def _place_beside(point: complex, normal: complex, size: tuple[float, float], gap: float) -> Box:
    """Return a box whose side or corner is `gap` from `point`, in the unit direction `normal`."""
    x, y = (min(max(3 * part, -1), 1) for part in (normal.real, normal.imag))
    return Box(point + gap * normal + complex(x * size[0], y * size[1]) / 2, *size)
