"""A raster of a DFA that has too many states in view to draw each one."""

import numpy as np

from smviz.core.arrays import Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.automaton.diagram import MAX_DRAWN_EDGE_COUNT
from smviz.drawing.automaton.layout import AutomatonLayout
from smviz.drawing.figure import Box, Points
from smviz.drawing.graph_map import Region
from smviz.drawing.picture import Paint, Raster

POINTS_PER_EDGE = 200
_PALETTE = Paint("edge"), Paint("faint", 0.55), Paint("ink")  # edges, rejecting, accepting


def draw_density(layout: AutomatonLayout, region: Region, states: Longs, edges: Longs) -> Raster:
    """Return the density of `edges`, below a mark for each of `states`."""
    diagram = layout.diagram
    shape = max(round(region.height), 1), max(round(region.width), 1)

    def find_cells(pixels: Points) -> Longs:
        rows, columns = np.floor(pixels.imag), np.floor(pixels.real)
        is_inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
        return np.where(is_inside, rows * shape[1] + columns, shape[0] * shape[1]).astype(np.int64)

    if len(edges) > MAX_DRAWN_EDGE_COUNT:
        edges = np.random.default_rng(0).permutation(edges)  # breaks ties evenly
        edges = edges[np.argsort(-diagram.counts[edges], kind="stable")[:MAX_DRAWN_EDGE_COUNT]]
    density = np.zeros(shape[0] * shape[1] + 1)  # the last cell collects what is out of view
    for chunk in np.array_split(edges, 6):
        checkpoint()
        curves = layout.build_curves(
            diagram.sources[chunk], diagram.targets[chunk], POINTS_PER_EDGE
        )
        pixels = region.to_pixels(curves)
        weights = np.minimum(abs(pixels[:, 1] - pixels[:, 0]), 2) * diagram.widths[chunk]
        np.add.at(density, find_cells(pixels).ravel(), np.repeat(weights, POINTS_PER_EDGE))
    coverage = (170 * density / (density + 8 * max(density[:-1].mean(), 1))).astype(np.uint8)
    codes = np.zeros(len(coverage), np.uint8)
    width, height = np.maximum(diagram.node_sizes[0] * region.scale.x * 0.8, 1)
    x, y = np.meshgrid(np.arange(round(width)) - width / 2, np.arange(round(height)) - height / 2)
    cells = find_cells(region.to_pixels(layout.centres[states])[:, None] + (x + 1j * y).ravel())
    codes[cells] = 1 + diagram.graph.accepting[states, None]
    coverage[cells] = 255
    box = Box(complex(region.width, region.height) / 2, region.width, region.height)
    return Raster(box, codes[:-1].reshape(shape), _PALETTE, coverage[:-1].reshape(shape))
