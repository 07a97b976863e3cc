"""Positions for a DFA that consists mainly of one long path, such as an event log's."""

import math
from itertools import pairwise

import numpy as np

from smviz.core.arrays import Floats
from smviz.core.cancelling import checkpoint
from smviz.drawing.automaton.diagram import AutomatonDiagram
from smviz.drawing.automaton.routing import measure_label
from smviz.drawing.figure import Points

ARROW_LENGTH = 62  # the part of an edge on the path that its label leaves visible
ROW_PITCH, PLAIN_ROW_PITCH = 190, 110  # with and without states between the rows
SIDE_PITCH = 120 + 80j  # the minimum distances from a state that is off the path
PATH_CLEARANCE = 70
MAX_ZOOM = 1.35
LATTICE_PITCH = 16


def place_along_path(diagram: AutomatonDiagram, path: list[int], viewport: complex) -> Points:
    """Return centres with the states of `path` in rows of alternating direction.

    Each other major state gets the free point that is nearest to its neighbours.
    """
    edges = [diagram.find_edge(*pair) or 0 for pair in pairwise(path)]
    label_width = max(measure_label(diagram.get_edge_label(edge))[0] for edge in edges)
    column_pitch = label_width + ARROW_LENGTH + diagram.node_sizes[path, 0].max()
    side_states = [q for q in diagram.tree_edges if diagram.is_major_state[q] and q not in path]

    min_row_pitch = ROW_PITCH if len(side_states) > 1 or label_width > 60 else PLAIN_ROW_PITCH

    def compute_zoom(column_count: int) -> float:
        width = (column_count - 0.4) * column_pitch
        height = math.ceil(len(path) / column_count) * min_row_pitch
        return min(viewport.real / width, viewport.imag / height, MAX_ZOOM)

    column_count = max(range(len(path), 1, -1), key=compute_zoom)
    row_count = math.ceil(len(path) / column_count)
    size = viewport / compute_zoom(column_count)
    column_pitch = min(size.real / (column_count - 0.4), 1.6 * column_pitch)
    row_pitch = min(size.imag / row_count, 1.6 * min_row_pitch)
    rows, columns = np.divmod(np.arange(len(path)), column_count)
    columns = np.where(rows % 2, column_count - 1 - columns, columns)
    centres = np.zeros(len(diagram.graph), np.complex128)
    centres[path] = columns * column_pitch + 1j * rows * row_pitch

    corner = complex((column_count - 1) * column_pitch, (row_count - 1) * row_pitch)
    margin = 60 + len(side_states) * SIDE_PITCH.imag * 2 / column_count  # room for all of them
    x = np.arange(0, corner.real + 1, LATTICE_PITCH)
    y = np.arange(-margin - row_pitch / 2, corner.imag + margin + row_pitch / 2, LATTICE_PITCH)
    points = (x + 1j * y[:, None]).ravel()
    path_points = np.linspace(centres[path[:-1]], centres[path[1:]], 8).ravel()
    points = points[abs(points[:, None] - path_points).min(axis=1) > PATH_CLEARANCE]
    overhang = np.maximum(
        abs(points.imag - corner.imag / 2) - (corner.imag + row_pitch) / 2 + 20, 0
    )
    placed = list(path)
    for state in side_states * 3:  # later passes know the positions of all neighbours
        checkpoint()
        placed = [other for other in placed if other != state]
        costs = 6 * overhang + _compute_costs(diagram, centres, placed, state, points)
        centres[state] = points[costs.argmin()]
        placed.append(state)
    return centres


def _compute_costs(
    diagram: AutomatonDiagram, centres: Points, placed: list[int], state: int, points: Points
) -> Floats:
    """Return the cost of each of `points` for `state`: long edges, and nearness to `placed`."""
    offsets = points[:, None] - centres[placed]
    pitch = SIDE_PITCH + complex(*(diagram.node_sizes[placed].max(axis=0) - 40))
    distances = np.hypot(offsets.real / pitch.real, offsets.imag / pitch.imag)
    costs: Floats = 10_000 * np.maximum(1 - distances, 0).sum(axis=1)
    for edge in np.flatnonzero((diagram.sources == state) != (diagram.targets == state)).tolist():
        neighbour = diagram.sources.item(edge) + diagram.targets.item(edge) - state
        if neighbour in placed:
            weight = 1 if diagram.is_major_edge[edge] else 0.1
            lengths = abs(points - centres[neighbour])
            costs += weight * (
                np.minimum(lengths, 300) ** 2 / 300 + np.maximum(lengths - 300, 0) / 9
            )
    return np.asarray(costs)
