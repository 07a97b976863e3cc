"""A rotationally symmetric layout of a group's Cayley graph.

Multiplying by an element g on the other side is an automorphism of the graph. It is drawn as a
rotation, so each coset of ⟨g⟩ is a regular polygon around the centre. Eigenvectors of the
Laplacian give each coset its radial order and its phase. For a polyhedral graph, such as those of
S4 and A5 on two generators, the result is a Schlegel diagram. If many edges cross, one letter is
paired with an involution that gives such a diagram, and the other letters' edges become chords.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import Points
from smviz.drawing.monoid_map.coset_tree import compute_order

MAX_GROUP_ORDER = 360
MAX_COSET_COUNT = 30
MAX_CIRCLE_ORDER = 32
MAX_ROTATIONS = 8  # the elements that are tried as g
MAX_SEARCHED_ORDER = 120  # in a larger group, only the generators are tried
NODE_GAP, EDGE_GAP, RING_GAP = 8, 24, 26
MAX_LABELLED_ORDER, LABELLED_EDGE_GAP = 16, 46
MAX_RING_TURN = 0.7 * np.pi  # an edge that turns further around the centre is straight
MAX_INVOLUTIONS = 5
MAX_CROSSINGS_PER_EDGE = 0.4
MAX_TANGLED_ORDER = 60  # a larger group whose edges cross that often is drawn as a tree


class GroupLayout(NamedTuple):
    offsets: list[Points]
    """By side: the node centres around 0 that show that graph's symmetry."""
    chord_generators: tuple[int, ...] = ()
    """The generators whose edges did not determine the positions."""


class _RingPlan(NamedTuple):
    cosets: Longs
    directions: Points
    """Like `cosets`, by [coset, exponent]."""
    levels: Floats
    """By coset. The lowest is the innermost."""


def build_polar_curves(starts: Points, ends: Points, sample_count: int = 24) -> Points:
    """Return curves by [edge, sample] that follow the rings. Those near the centre are straight."""
    t = np.linspace(0, 1, sample_count)
    starts, ends = starts[:, None], ends[:, None]
    turns = np.angle(ends / starts)
    radii = abs(starts) + t * (abs(ends) - abs(starts))
    spirals = radii * np.exp(1j * (np.angle(starts) + t * turns))
    return np.where(abs(turns) > MAX_RING_TURN, starts + t * (ends - starts), spirals)


def _compute_isomorphism(table: Ints, image_table: Ints | Longs, image: int) -> dict[int, int]:
    """Return the isomorphism between two Cayley graphs that maps node 0 to `image`."""
    rows, image_rows, images, queue = table.tolist(), image_table.tolist(), {0: image}, [0]
    for node in queue:
        for target, target_image in zip(rows[node], image_rows[images[node]], strict=True):
            if target not in images:
                images[target] = target_image
                queue.append(target)
    return images


def _compute_cosets(table: Ints, image: int) -> Longs:
    """Return the cycles of the automorphism that maps node 0 to `image`, by [cycle, exponent]."""
    images, cycles = _compute_isomorphism(table, table, image), []
    for node in list(images):
        cycle = []
        while node in images:
            cycle.append(node)
            node = images.pop(node)
        if cycle:
            cycles.append(cycle)
    return np.array(cycles)


def _compute_eigenvectors(table: Ints, cosets: Longs, rotation: complex) -> Points:
    """Return the adjacency eigenvectors on which g acts as `rotation`, the smoothest first."""
    coset_indices, exponents = np.divmod(np.argsort(cosets.ravel()), cosets.shape[1])
    targets = table[cosets[:, 0]]
    is_involution = table[table[0], np.arange(table.shape[1])] == 0
    weights = rotation ** exponents[targets] * np.where(is_involution, 0.5, 1)
    matrix = np.zeros((len(cosets), len(cosets)), np.complex128)
    np.add.at(matrix, (np.arange(len(cosets))[:, None], coset_indices[targets]), weights)
    return np.asarray(np.linalg.eigh(matrix + matrix.conj().T)[1].T[::-1], np.complex128)


def _place_rings(table: Ints, sizes: Points, plan: _RingPlan) -> Points:
    """Give each coset, in order of its level, the least radius at which no nodes overlap."""
    cosets, directions, levels = plan
    gaps = np.full((len(table), len(table)), NODE_GAP)
    sources = np.arange(len(table))[:, None]
    edge_gap = LABELLED_EDGE_GAP if len(table) <= MAX_LABELLED_ORDER else EDGE_GAP
    gaps[sources, table] = gaps[table, sources] = edge_gap
    clearances = (sizes[:, None] + sizes) / 2 + gaps * (1 + 1j)
    np.fill_diagonal(clearances, 0)
    positions, is_placed = np.zeros(len(table), np.complex128), np.zeros(len(table), np.bool_)
    radius = 0.0
    for level in np.unique(levels):
        ring = np.flatnonzero(levels == level)
        ring_directions = directions[ring].ravel()
        distances = abs(ring_directions[:, None] - ring_directions) + np.eye(len(ring_directions))
        is_crowded = len(ring) > 1 and distances.min() < 2 / len(ring_directions)
        for indices in ring[:, None] if is_crowded else [ring]:
            nodes = cosets[indices].ravel()
            is_placed[nodes] = True
            required = clearances[np.ix_(nodes, is_placed)]
            radius = max(radius + RING_GAP, len(nodes) * sizes[0].imag / (2 * np.pi))
            while True:
                positions[nodes] = radius * directions[indices].ravel()
                offsets = positions[nodes, None] - positions[is_placed]
                overlaps = (abs(offsets.real) < required.real) & (abs(offsets.imag) < required.imag)
                if not overlaps.any():
                    break
                radius += 2 + 0.02 * radius
    return positions


def _iter_plans(table: Ints, images: Iterable[int]) -> Iterator[_RingPlan]:
    """Yield plans for each rotation that maps node 0 to one of `images`."""
    for image in images:
        checkpoint()
        cosets = _compute_cosets(table, image)
        coset_count, order = cosets.shape
        if coset_count > MAX_COSET_COUNT or order == 2:  # half turns put all nodes on one line
            continue
        level_choices = [np.zeros(coset_count)]
        if coset_count > 1:
            latitudes = _compute_eigenvectors(table, cosets, 1)[1]
            latitudes = (latitudes / latitudes[abs(latitudes).argmax()]).real.round(6)
            level_choices.append(-latitudes if latitudes[0] > 0 else latitudes)
        steps = [step for step in range(1, order // 2 + 1) if math.gcd(step, order) == 1]
        for step in steps[:2]:
            rotation = np.exp(2j * np.pi * step / order)
            phases = np.angle(_compute_eigenvectors(table, cosets, rotation)[0])
            directions = -1j * np.exp(1j * (phases - phases[0]))[:, None]
            directions = directions * rotation ** np.arange(order)
            for levels in level_choices:
                yield _RingPlan(cosets, directions, levels)


def _plan_circle(table: Ints) -> _RingPlan:
    """Put the nodes on one circle in depth-first order, which is a Gray code for a hypercube."""
    order: dict[int, None] = {}
    stack = [0]
    while stack:
        if (node := stack.pop()) not in order:
            order[node] = None
            stack += table[node, ::-1].tolist()
    directions = -1j * np.exp(2j * np.pi * np.arange(len(table)) / len(table))
    return _RingPlan(np.array([list(order)]), directions[None], np.zeros(1))


def _count_crossings(table: Ints, positions: Points, cosets: Longs) -> float:
    """Estimate the crossings of the edges. By symmetry, those of one sector stand for all."""
    curves = build_polar_curves(np.repeat(positions, table.shape[1]), positions[table.ravel()], 5)
    spans = np.diff(curves).reshape(len(table), -1)
    middles = curves[:, :-1].reshape(len(table), -1) + spans / 2
    sector_spans = spans[cosets[:, 0]].reshape(-1, 1)
    offsets = (middles.ravel() - middles[cosets[:, 0]].reshape(-1, 1)).conj()
    limits = 0.499 * abs((sector_spans.conj() * spans.ravel()).imag) - 1e-3
    is_crossing = abs((offsets * sector_spans).imag) < limits
    is_crossing &= abs((offsets * spans.ravel()).imag) < limits
    return float(is_crossing.sum() * cosets.shape[1] / 2)


def _measure_edges(table: Ints, positions: Points) -> float:
    curves = build_polar_curves(np.repeat(positions, table.shape[1]), positions[table.ravel()])
    # A small group is legible at any radius, so its edge lengths count relative to that.
    unit = abs(positions).mean() if len(table) <= MAX_LABELLED_ORDER else 1
    return round(float(abs(np.diff(curves)).sum() / unit), 3)


def _choose_plan(table: Ints, sizes: Points, images: Iterable[int]) -> _RingPlan | None:
    def compute_cost(plan: _RingPlan) -> float:
        return _measure_edges(table, _place_rings(table, sizes, plan))

    return min(_iter_plans(table, images), key=compute_cost, default=None)


def _iter_polyhedral_tables(letter: Ints, left: Ints) -> Iterator[Ints]:
    """Yield the planar Cayley graphs of the permutation `letter` with an involution."""
    for node in range(1, len(left)):
        checkpoint()
        images = _compute_isomorphism(left, left, node)  # a multiplication on the right
        involution = np.array([images[source] for source in range(len(left))], np.int32)
        face_sizes = compute_order(letter), compute_order(involution[letter])
        # By Euler's formula, these are the triangle groups of the sphere.
        if images[node] == 0 and sum(face_sizes) > math.prod(face_sizes) / 2:
            table = np.column_stack([letter, involution])
            if len(_compute_isomorphism(table, table, 0)) == len(table):
                yield table


def _compute_chord_layout(right: Ints, left: Ints, sizes: Points) -> GroupLayout | None:
    """Return a Schlegel diagram for the generator of the highest order, if the group has one."""
    generators = range(right.shape[1])
    generator = max(generators, key=lambda index: compute_order(right[:, index]))
    layouts = [
        _place_both_sides(table, right, left, sizes, plan)
        for table in islice(_iter_polyhedral_tables(right[:, generator], left), MAX_INVOLUTIONS)
        if (plan := _choose_plan(table, sizes, [right.item(0, generator)]))
    ]
    if not layouts:
        return None
    offsets = min(layouts, key=lambda offsets: _measure_edges(right, offsets[0]))
    return GroupLayout(offsets, tuple(index for index in generators if index != generator))


def _place_both_sides(
    table: Ints, right: Ints, left: Ints, sizes: Points, plan: _RingPlan
) -> list[Points]:
    """Place `plan` for the edges `table` on the right side, and its mirror image on the left."""
    positions = _place_rings(table, sizes, plan)
    # In a group, inversion maps the right graph to the left one with its edges reversed. The two
    # graphs of an H-class that is no group can differ, and the left one then keeps `positions`.
    if right.shape != left.shape:
        return [positions, positions]
    reversed_left = left.argsort(axis=0)
    images = _compute_isomorphism(right, reversed_left, 0)
    inverses = np.array([images[node] for node in range(len(right))])
    if (inverses[right] != reversed_left[inverses]).any():
        return [positions, positions]
    left_positions = np.empty(len(right), np.complex128)
    mirrored_plan = plan._replace(directions=-plan.directions.conj())
    left_positions[inverses] = _place_rings(table, sizes[inverses], mirrored_plan)
    return [positions, left_positions]


def compute_group_layout(right: Ints, left: Ints, sizes: Points) -> GroupLayout | None:
    """Return the layout of a group, or None if it has none that is compact and legible.

    `right` and `left` are its Cayley graphs by [node, generator], and `sizes` the nodes' sizes.
    """
    order, generator_count = right.shape
    if order > MAX_GROUP_ORDER:
        return None
    rotation_count = MAX_ROTATIONS if order <= MAX_SEARCHED_ORDER else generator_count
    plan = _choose_plan(right, sizes, range(1, min(order, rotation_count + 1)))
    if plan is None and order > MAX_CIRCLE_ORDER:
        return None
    plan = plan or _plan_circle(right)
    offsets = _place_both_sides(right, right, left, sizes, plan)
    if order > MAX_LABELLED_ORDER and len(plan.cosets) > 2:
        crossing_count = _count_crossings(right, offsets[0], plan.cosets)
        if crossing_count > MAX_CROSSINGS_PER_EDGE * right.size:
            layout = _compute_chord_layout(right, left, sizes)
            if layout or order > MAX_TANGLED_ORDER:
                return layout
    return GroupLayout(offsets)
