"""A rotationally symmetric layout of a large group, in linear time.

Multiplying by an element g on the other side is drawn as a rotation. The subgroup ⟨g⟩ is the
innermost ring, and ring k holds the elements at distance k from it. A breadth-first tree of the
cosets of ⟨g⟩ fills one sector, and its rotations fill the others.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import Points

RING_SLACK = 1.15  # the circumference of a ring, relative to what its nodes need
RING_GAP = 20  # between the nodes of two rings


class CosetTree(NamedTuple):
    positions: Points
    parents: Longs
    """Each node's neighbour in the next inner ring, or -1 in the innermost."""
    ring_pitch: float
    """The least distance between two rings."""


def compute_order(permutation: Ints) -> int:
    """Return the length of the cycle of node 0, which is that of every cycle."""
    order, node = 1, permutation.item(0)
    while node:
        order, node = order + 1, permutation.item(node)
    return order


def _choose_rotation(other_table: Ints) -> tuple[Ints, int]:
    """Return the generator of the highest order, and that order. Involutions are multiplied."""
    candidates = list(other_table.T)
    if max(map(compute_order, candidates)) == 2:
        candidates += [first[second] for first, second in permutations(candidates, 2)]
    rotation = max(candidates, key=compute_order)
    return rotation, compute_order(rotation)


def _label_cycles(permutation: Ints, order: int) -> Longs:
    """Return the least node of each node's cycle, by pointer doubling."""
    labels = np.arange(len(permutation))
    for _ in range(order.bit_length()):
        labels, permutation = np.minimum(labels, labels[permutation]), permutation[permutation]
    return labels


def _spread_angles(angles: Floats, gap: float, sector: float) -> Floats:
    """Return angles near the sorted `angles` that are `gap` apart, in a `sector` around 0."""
    steps = gap * np.arange(len(angles))
    starts = angles - steps
    starts = (np.maximum.accumulate(starts) + np.minimum.accumulate(starts[::-1])[::-1]) / 2
    limit = (sector - gap) / 2
    return np.asarray(starts.clip(-limit, limit - steps[-1]) + steps)


def compute_coset_tree(table: Ints, other_table: Ints, node_size: complex) -> CosetTree:
    """Lay out the Cayley graph `table`, by [node, generator]. `other_table` is the other side's."""
    rotation, order = _choose_rotation(other_table)
    cosets, sector, pitch = _label_cycles(rotation, order), 2 * np.pi / order, abs(node_size)
    neighbours = np.hstack([table, table.argsort(axis=0)])
    positions, parents = np.zeros(len(table), np.complex128), np.full(len(table), -1)
    is_reached = np.zeros(len(table), np.bool_)
    ring, angles, radius, rings = np.zeros(1, np.int64), np.zeros(1), 0.0, []
    while len(ring):
        checkpoint()
        radius = max(radius + pitch + RING_GAP, RING_SLACK * len(ring) * pitch / sector)
        angles = _spread_angles(angles, 2 * np.arcsin(pitch / (2 * radius)), sector)
        positions[ring], is_reached[cosets[ring]] = -1j * radius * np.exp(1j * angles), True
        rings.append(ring)
        targets = neighbours[ring].ravel()
        indices = np.sort(np.unique(cosets[targets], return_index=True)[1])
        indices = indices[~is_reached[cosets[targets[indices]]]]
        sources = indices // neighbours.shape[1]
        parents[targets[indices]] = ring[sources]
        ring, angles = targets[indices], angles[sources]
    nodes = np.concatenate(rings)
    for _ in range(order - 1):
        images = rotation[nodes].astype(np.int64)
        positions[images] = positions[nodes] * np.exp(1j * sector)
        parents[images[1:]] = rotation[parents[nodes[1:]]]
        nodes = images
    return CosetTree(positions, parents, pitch + RING_GAP)
