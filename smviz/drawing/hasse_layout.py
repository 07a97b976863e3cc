"""A layered layout of a Hasse diagram, with greater elements higher."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import Points

NODE_GAP, MIN_LAYER_GAP, UNRELATED_ROW_HEIGHT = 14, 66, 38
MAX_BEND_COUNT = 3000
"""An edge gets a bend in each layer that it crosses, unless that gives more bends than this."""
ASPECT_RATIO = 2.6
SWEEP_COUNT = 6


class HasseLayout(NamedTuple):
    centres: Points
    """The positions of the elements, followed by those of the bends."""
    segments: Longs
    """Pairs (lower, upper) of indices into `centres`."""
    segment_edges: Longs
    """The index of each segment's edge."""


def _compute_depths(count: int, edges: Ints) -> Longs:
    """Return the length of the longest path to each node along `edges`, which are acyclic."""
    depths = np.zeros(count, np.int64)
    while (is_short := depths[edges[:, 1]] <= depths[edges[:, 0]]).any():
        checkpoint()
        np.maximum.at(depths, edges[is_short, 1], depths[edges[is_short, 0]] + 1)
    return depths


def _assign_layers(count: int, covers: Ints) -> Longs:
    """Rank from the top or from the bottom, whichever gives shorter edges. Layer 0 is the top."""
    heights = _compute_depths(count, covers)
    choices = _compute_depths(count, covers[:, ::-1]), heights.max() - heights
    return min(choices, key=lambda layers: int((layers[covers[:, 0]] - layers[covers[:, 1]]).sum()))


def _split_edges(layers: Longs, covers: Ints) -> tuple[Longs, Longs, Longs]:
    """Return the layers with those of the bends appended, the segments, and each one's edge."""
    if (layers[covers[:, 0]] - layers[covers[:, 1]] - 1).sum() > MAX_BEND_COUNT:
        return layers, covers.astype(np.int64), np.arange(len(covers))
    all_layers, segments = layers.tolist(), []
    for edge, (lower, upper) in enumerate(covers.tolist()):
        crossed = range(all_layers[lower] - 1, all_layers[upper], -1)
        bends = range(len(all_layers), len(all_layers) + len(crossed))
        all_layers += crossed
        segments += [(*pair, edge) for pair in pairwise([lower, *bends, upper])]
    table = np.array(segments, np.int64).reshape(-1, 3)
    return np.array(all_layers), table[:, :2], table[:, 2]


def _separate_positions(targets: Floats, widths: Floats) -> Floats:
    """Return positions near `targets`, in their order, at which `widths` do not overlap."""
    order = targets.argsort(kind="stable")
    offsets = np.cumsum(widths[order] + NODE_GAP) - widths[order] / 2
    shifts = targets[order] - offsets
    shifts = (np.maximum.accumulate(shifts) + np.minimum.accumulate(shifts[::-1])[::-1]) / 2
    positions = np.empty_like(targets)
    positions[order] = shifts + offsets
    return positions


def _position_layers(layers: Longs, segments: Longs, widths: Floats) -> Floats:
    """Return x coordinates by the barycentre heuristic, sweeping downwards and upwards."""
    xs = np.zeros(len(layers))
    sweeps = []
    for ends, neighbours in segments.T, segments.T[::-1]:
        sweep = []
        for layer in range(layers.max() + 1):
            checkpoint()
            members, is_incident = np.flatnonzero(layers == layer), layers[ends] == layer
            sweep.append(
                (members, members.searchsorted(ends[is_incident]), neighbours[is_incident])
            )
        sweeps.append(sweep)
    for members, indices, neighbours in (sweeps[0] + sweeps[1][::-1]) * SWEEP_COUNT + sweeps[0]:
        checkpoint()
        counts = np.bincount(indices, minlength=len(members))
        sums = np.bincount(indices, xs[neighbours], len(members))
        targets = np.where(counts > 0, sums / np.maximum(counts, 1), xs[members])
        xs[members] = _separate_positions(targets, widths[members])
    return xs


def compute_hasse_layout(widths: Floats, covers: Ints) -> HasseLayout:
    """Lay out nodes of `widths` with the edges (lower, upper). Those without an edge go below."""
    count = len(widths)
    layers, segments, segment_edges = _split_edges(_assign_layers(count, covers), covers)
    unrelated = np.setdiff1d(np.arange(count), covers)
    layers[unrelated] = -1
    xs = _position_layers(layers, segments, np.pad(widths, (0, len(layers) - count)))
    layer_count = int(layers.max()) + 1
    layer_gap = max(float(np.ptp(xs)) / ASPECT_RATIO / max(layer_count - 1, 2), MIN_LAYER_GAP)
    centres = xs - (xs.min() + xs.max()) / 2 + 1j * layer_gap * layers
    if len(unrelated):
        pitch = widths[unrelated].max() + NODE_GAP
        square_count = math.sqrt(ASPECT_RATIO * len(unrelated) * UNRELATED_ROW_HEIGHT / pitch)
        column_count = min(math.ceil(max(square_count, np.ptp(xs) / pitch, 8)), len(unrelated))
        rows, columns = np.divmod(np.arange(len(unrelated)), column_count)
        top = (layer_count - 1) * layer_gap + MIN_LAYER_GAP
        centres[unrelated] = (columns - (column_count - 1) / 2) * pitch
        centres[unrelated] += 1j * (top + rows * UNRELATED_ROW_HEIGHT)
    return HasseLayout(centres, segments, segment_edges)
