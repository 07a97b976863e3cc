"""Positions for the states of a DFA. Graphviz receives only sizes, and never user text."""

import math
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.automaton.diagram import AutomatonDiagram
from smviz.drawing.automaton.path_positions import place_along_path
from smviz.drawing.automaton.routing import LOOP_HEIGHT, measure_label
from smviz.drawing.figure import Points
from smviz.drawing.graphviz import GraphvizProcess

NODE_GAP, RANK_GAP = 30, 36
FRAME_MARGIN = 70 + 50j  # reserved in the viewport for loops, arcs and the start arrow
MAX_ZOOM = 1.35
MAX_STRETCH = 2.0
MAX_LAYERED_STATE_COUNT = 12  # "auto" uses only dot up to this size


class Placement(NamedTuple):
    centres: Points
    """By state. Only the major states have a position."""
    zoom: float
    """The estimated scale at which the states fit the viewport."""
    penalty: float = 0


def place_major_states(
    diagram: AutomatonDiagram, viewport: complex, graphviz: GraphvizProcess
) -> Points | None:
    """Return centres by state that fill `viewport` (width + height j); None if Graphviz fails."""
    program, state_count = diagram.options.program, int(diagram.is_major_state.sum())
    if state_count == 1:
        return np.zeros(len(diagram.graph), np.complex128)
    if program == "auto":
        if 3 * len(diagram.usual_path) >= state_count:
            return place_along_path(diagram, diagram.usual_path, viewport)
        if len(diagram.longest_tree_path) > max(0.8 * state_count, MAX_LAYERED_STATE_COUNT):
            return place_along_path(diagram, diagram.longest_tree_path, viewport)
    placements = []
    if program in ("auto", "dot"):
        placements += [_place_in_ranks(diagram, viewport, graphviz, rank) for rank in ("LR", "TB")]
    if program != "dot" and (program != "auto" or state_count > MAX_LAYERED_STATE_COUNT):
        name = "neato" if program == "auto" else program
        placements.append(_place_by_forces(diagram, viewport, graphviz, name))
    candidates = [placement for placement in placements if placement]
    if not candidates:
        return None
    return min(candidates, key=lambda placement: _compute_cost(diagram, placement)).centres


def _compute_cost(diagram: AutomatonDiagram, placement: Placement) -> float:
    """Return a cost for small text, for crossings, and for frequent edges that run backwards."""
    edges = np.flatnonzero(diagram.is_major_edge)
    starts = placement.centres[diagram.sources[edges]]
    vectors = placement.centres[diagram.targets[edges]] - starts
    offsets = starts - starts[:, None]
    sides = (vectors[:, None].conj() * offsets).imag * (
        vectors[:, None].conj() * (offsets + vectors)
    ).imag < -1
    crossing_count = (sides & sides.T).sum() / 2
    weights = diagram.widths[edges] ** 2
    flow = (weights * vectors / np.maximum(abs(vectors), 1)).sum() / max(weights.sum(), 1)
    directness = max(flow.real, 0.9 * flow.imag)
    size_cost = -math.log(min(placement.zoom, 1)) - 0.5 * math.log(placement.zoom)
    return float(
        crossing_count / (len(edges) + 10) + size_cost - 0.8 * directness + placement.penalty
    )


def _run_graphviz(
    diagram: AutomatonDiagram, graphviz: GraphvizProcess, lines: list[str]
) -> Points | None:
    header = 'digraph { splines=none; node [shape=box, fixedsize=true, label=""]; edge [dir=none]'
    response = graphviz.compute_layout("; ".join([header, *lines, "}"]))
    if response is None:
        return None
    centres = np.zeros(len(diagram.graph), np.complex128)
    for node in response["objects"]:
        if node["name"].isdecimal():
            centres[int(node["name"])] = complex(*map(float, node["pos"].split(","))).conjugate()
    return centres


def _compute_footprints(diagram: AutomatonDiagram) -> Floats:
    """Return `node_sizes`, enlarged for self-loops and their labels."""
    sizes = diagram.node_sizes.copy()
    for edge in np.flatnonzero(
        diagram.is_major_edge & (diagram.sources == diagram.targets)
    ).tolist():
        width, height = measure_label(diagram.get_edge_label(edge))
        size = sizes[diagram.sources[edge]]
        size[:] = max(size[0], 0.8 * width), size[1] + LOOP_HEIGHT + height
    return sizes


def _place_in_ranks(
    diagram: AutomatonDiagram, viewport: complex, graphviz: GraphvizProcess, direction: str
) -> Placement | None:
    """Run dot, with the ranks of `diagram.tree_edges` and the frequent edges straight."""
    states, sizes = np.flatnonzero(diagram.is_major_state), diagram.node_sizes.copy()
    is_horizontal = direction == "LR"
    sizes[:, 1 if is_horizontal else 0] = _compute_footprints(diagram)[:, 1 if is_horizontal else 0]
    lines = [f"rankdir={direction}; nodesep={NODE_GAP / 72:.3f}; ranksep={RANK_GAP / 144:.3f}"]
    lines += [f"{q} [width={sizes[q, 0] / 72:.3f}, height={sizes[q, 1] / 72:.3f}]" for q in states]
    depths = {0: 0}
    for state, edge in diagram.tree_edges.items():
        depths[state] = depths[diagram.sources.item(edge)] + 1
    for edge in np.flatnonzero(diagram.is_major_edge).tolist():
        source, target = diagram.sources.item(edge), diagram.targets.item(edge)
        weight = round(diagram.widths[edge] ** 2)
        if diagram.tree_edges.get(target) == edge:
            # A node between the two ranks reserves the space of the label.
            width, height = measure_label(diagram.get_edge_label(edge))
            size = (width, height) if is_horizontal else (width + 10, 0)
            lines.append(f"e{edge} [width={size[0] / 72:.3f}, height={size[1] / 72:.3f}]")
            weight *= 4 if target in diagram.longest_tree_path else 1
            lines.append(f"{source} -> e{edge} -> {target} [weight={4 * weight}]")
        elif depths[source] != depths[target]:
            source, target = sorted([source, target], key=depths.__getitem__)
            if depths[target] - depths[source] == 1:
                lines.append(f"{source} -> {target} [weight={weight}]")
    centres = _run_graphviz(diagram, graphviz, lines)
    if centres is None:
        return None
    extent = _measure_extent(centres[states])
    margin = FRAME_MARGIN + complex(*sizes[states].max(axis=0))
    zoom = min(
        viewport.real / (extent + margin).real, viewport.imag / (extent + margin).imag, MAX_ZOOM
    )
    available = viewport / zoom - margin
    max_stretch = MAX_STRETCH if len(states) <= MAX_LAYERED_STATE_COUNT else 1.5 * MAX_STRETCH
    x_factor = min(available.real / extent.real, max_stretch)
    y_factor = min(available.imag / extent.imag, max_stretch)
    # A small DFA reads best from left to right, as in a textbook.
    penalty = 0 if is_horizontal or len(states) > MAX_LAYERED_STATE_COUNT else 0.45
    centres.real *= x_factor
    centres.imag *= y_factor
    return Placement(centres, zoom, penalty)


def _measure_extent(centres: Points) -> complex:
    return complex(max(np.ptp(centres.real), 1), max(np.ptp(centres.imag), 1))


def _place_by_forces(
    diagram: AutomatonDiagram, viewport: complex, graphviz: GraphvizProcess, program: str
) -> Placement | None:
    """Run neato or sfdp, turn the start state to the left, and spread the states evenly."""
    states, edges = np.flatnonzero(diagram.is_major_state), np.flatnonzero(diagram.is_major_edge)
    lines = [f"layout={program}; start=1; overlap=true", *map(str, states)]
    lines += [f"{diagram.sources[edge]} -> {diagram.targets[edge]}" for edge in edges]
    centres = _run_graphviz(diagram, graphviz, lines)
    if centres is None:
        return None
    points = centres[states] - centres[states].mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # the principal axis is horizontal
    points *= -1 if points[0].real > 0 else 1
    x, y = (part.argsort().argsort() / len(part) for part in (points.real, points.imag))
    extent = _measure_extent(points)
    points += x * extent.real + 1j * y * extent.imag  # adding the ranks fills the corners
    label_sizes = [measure_label(diagram.get_edge_label(edge)) for edge in edges.tolist()]
    gaps = np.array([RANK_GAP, RANK_GAP]) + 0.7 * np.mean([(0, 0), *label_sizes], axis=0)
    sizes = (diagram.node_sizes + _compute_footprints(diagram))[states] / 2 + gaps
    area = 1.7 * sizes.prod(axis=1).sum()
    area *= max(len(edges) / len(states) / 1.4, 1)
    zoom = min(math.sqrt(viewport.real * viewport.imag / area), MAX_ZOOM)
    available = viewport / zoom - FRAME_MARGIN - complex(*diagram.node_sizes.max(axis=0))
    available *= min(1, math.sqrt(2 * area / abs(available.real * available.imag)))
    # A state with many edges gets more room.
    ends = np.append(diagram.sources[edges], diagram.targets[edges])
    sizes *= np.clip(np.bincount(ends, minlength=len(centres))[states, None] / 3.5, 1, 3) ** 0.6
    centres[states] = _spread_points(points, sizes, available)
    return Placement(centres, zoom)


def _spread_points(points: Points, sizes: Floats, extent: complex) -> Points:
    """Return `points` stretched to `extent`, and moved until their `sizes` do not overlap."""
    widths, heights = ((sizes[:, axis] + sizes[:, axis, None]) / 2 for axis in (0, 1))
    points = points + 1e-3 * np.exp(1j * np.arange(len(points)))  # separates equal points
    for iteration in range(200):
        checkpoint()
        if iteration < 120:
            points = points - points.mean()
            current = _measure_extent(points)
            points = points.real * extent.real / current.real + (
                1j * points.imag * extent.imag / current.imag
            )
        offsets = points[:, None] - points
        distances = np.hypot(offsets.real / widths, offsets.imag / heights) + np.eye(len(points))
        reach = 1.2 if iteration < 120 else 1
        points = points + 0.3 * (offsets * np.maximum(reach / distances - 1, 0)).sum(axis=1)
    return np.asarray(points)


def place_on_grid(diagram: AutomatonDiagram, viewport: complex) -> Points:
    """Return centres by state, in blocks of columns by distance from the start. O(edges).

    If the distances are too many for the viewport's shape, the states follow one winding line.
    """
    states = diagram.states
    pitch = diagram.node_sizes.max(axis=0) + np.array([70, 50])
    row_count = math.ceil(
        math.sqrt(len(states) * viewport.imag * pitch[0] / (viewport.real * pitch[1]))
    )
    depths = _compute_depths(diagram)[states]
    layer_sizes = np.bincount(depths)
    if len(layer_sizes) > 2 * len(states) / row_count + 6:
        columns, rows = np.divmod(np.arange(len(states), dtype=np.float64), row_count)
        x, y = columns, np.where(columns % 2, row_count - 1 - rows, rows)
    else:
        row_count = math.ceil(1.2 * row_count)
        column_counts = -(-layer_sizes // row_count)
        ranks = np.arange(len(states)) - (np.cumsum(layer_sizes) - layer_sizes)[depths]
        rows, columns = np.divmod(ranks.astype(np.float64), column_counts[depths])
        x = (np.cumsum(column_counts + 0.6) - column_counts)[depths] + columns
        y = rows - (-(-layer_sizes // column_counts))[depths] / 2
    centres = np.zeros(len(diagram.graph), np.complex128)
    centres[states] = x * pitch[0] + 1j * y * pitch[1]
    return centres


def _compute_depths(diagram: AutomatonDiagram) -> Longs:
    """Return each visible state's distance from the start; `diagram.states` is in that order."""
    depths = np.full(len(diagram.graph), len(diagram.graph))
    depths[0] = 0
    for state in diagram.states.tolist():
        checkpoint()
        targets = diagram.graph.table[state, diagram.transition_mask[state]]
        depths[targets] = np.minimum(depths[targets], depths[state] + 1)
    return depths
