"""Chooses the edges that one map draws."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from smviz.core.arrays import Ints
from smviz.core.word_graph import RIGHT
from smviz.drawing.figure import Box, Points
from smviz.drawing.graph_map import Region
from smviz.drawing.monoid_map.background import intersects_box
from smviz.drawing.monoid_map.edges import (
    Edge,
    EdgeRouter,
    build_pattern_edges,
    build_ring_edges,
    find_exit,
    join_opposite_edges,
    list_edges,
    route_edges,
)
from smviz.drawing.monoid_map.group_layout import MAX_RING_TURN
from smviz.drawing.monoid_map.layout import MonoidLayout
from smviz.drawing.monoid_map.tree_edges import TreeEdges

MAX_ROUTED_ARROWS = 200
MAX_VISIBLE_ARROWS = 500
MAX_VISIBLE_PATTERN_EDGES = 900
MIN_ARROW_LENGTH = 14  # pixels
MIN_PATTERN_DEPTH = 7  # pixels
MAX_POINTED_EDGES = 32


class EdgeSet:
    """The edges of `generators` on one side of `layout`. The egg-box has the side None."""

    def __init__(self, layout: MonoidLayout, side: int | None, generators: Sequence[int]) -> None:
        self.layout, self.side, self.generators = layout, side, generators
        self._patterns: dict[int, list[Edge]] = {}

    @property
    def is_complete(self) -> bool:
        """Whether every edge is always drawn."""
        grids = self.layout.geometry.grids
        is_group = grids is not None and len(grids.sizes) == len(grids.ring_classes) == 1
        is_group &= not (grids and grids.coset_trees)
        return self.side is not None and (self.layout.geometry.is_small or is_group)

    def _list_ring_edges(
        self, side: int, members: Ints, chord_generators: Sequence[int]
    ) -> list[Edge]:
        """Return the edges within the group `members`, without curves.

        Of the graph whose symmetry the layout does not show, only some letters follow the rings.
        The others are pale, or in a small structure are left to the router.
        """
        layout, tables = self.layout, self.layout.structure.tables
        edges = list_edges(layout, side, members.tolist(), self.generators)
        member_set = set(members.tolist())
        edges = [edge for edge in edges if edge.target in member_set and edge.source != edge.target]
        offsets = layout.positions[members] - layout.positions[members].mean()
        regular_generators = set()
        for generator in {edge.generators[0] for edge in edges}.difference(chord_generators):
            targets = tables[side][members, generator]
            is_shared = (targets == tables[layout.symmetric_side][members, generator]).all()
            rotations = offsets[members.searchsorted(targets)] / offsets
            is_rotation = np.allclose(rotations, rotations[0], atol=0.01)
            if is_shared or (is_rotation and abs(np.angle(rotations[0])) < MAX_RING_TURN):
                regular_generators.add(generator)
        edges = [e._replace(is_pale=e.generators[0] not in regular_generators) for e in edges]
        return [edge for edge in edges if not (edge.is_pale and layout.geometry.is_small)]

    @cached_property
    def tree_edges(self) -> list[TreeEdges]:
        """The short edges of each large group."""
        layout, side, grids = self.layout, self.side, self.layout.geometry.grids
        if side is None or grids is None:
            return []
        return [TreeEdges(layout, side, j, list(self.generators)) for j in grids.coset_trees]

    @cached_property
    def fixed_edges(self) -> list[Edge]:
        """All edges of a small structure, and those within the groups of any other."""
        layout, side, grids = self.layout, self.side, self.layout.geometry.grids
        if side is None:
            return []
        ring_edges, ring_pairs = [], set()
        for j in grids.ring_classes if grids else ():
            assert grids
            if layout.is_block_shown[j] and j not in grids.coset_trees:
                edges = self._list_ring_edges(
                    side, grids.get_members(j), grids.group_layouts[j].chord_generators
                )
                ring_pairs |= {edge[:2] for edge in edges}
                ring_edges += build_ring_edges(layout, side, j, edges)
        if not layout.geometry.is_small:
            return ring_edges
        edges = list_edges(layout, side, layout.elements.tolist(), self.generators)
        edges = [edge for edge in edges if edge[:2] not in ring_pairs]
        if ring_pairs:
            edges = join_opposite_edges(edges)
        return route_edges(layout, edges, layout.elements, ring_edges)

    def find_pattern_edges(self, region: Region) -> list[list[Edge]]:
        """Return the edge pattern of each J-class that is large enough in `region`."""
        layout, side = self.layout, self.side
        if side is None or layout.geometry.grids is None:
            return []
        margins, sizes = layout.geometry.block_margins, layout.geometry.block_sizes
        depths = margins.imag if side == RIGHT else margins.real
        is_drawn = layout.is_block_shown & (depths * region.scale.x >= MIN_PATTERN_DEPTH)
        is_drawn &= intersects_box(layout.block_centres, sizes + 2 * margins, region.box)
        patterns: list[list[Edge]] = []
        edge_count = 0
        for j in np.flatnonzero(is_drawn).tolist():
            if j not in self._patterns:
                self._patterns[j] = build_pattern_edges(layout, side, j, self.generators)
            patterns.append(self._patterns[j])
            if (edge_count := edge_count + len(patterns[-1])) > MAX_VISIBLE_PATTERN_EDGES:
                return []
        return patterns

    @cached_property
    def _block_pairs(self) -> Ints:
        """The J-order, or else the edges that extend a word by one letter."""
        layout, structure = self.layout, self.layout.structure
        if structure.classes:
            pairs = structure.classes.order_edges
        else:
            table = structure.tables[self.side or RIGHT][:, self.generators]
            sources, columns = np.nonzero(table > np.arange(len(table))[:, None])
            targets, indices = np.unique(table[sources, columns], return_index=True)
            pairs = np.column_stack([sources[indices], targets]).astype(np.int32)
            if structure.model:
                pairs = pairs[pairs[:, 1] < len(structure.model)]
        return np.asarray(pairs[layout.is_block_shown[pairs].all(axis=1)])

    @cached_property
    def _block_boxes(self) -> tuple[Points, Points]:
        """The centres and sizes of the blocks, with this side's edge patterns."""
        geometry, margins = self.layout.geometry, self.layout.geometry.block_margins
        if self.side is None or geometry.grids is None:
            return self.layout.block_centres, geometry.block_sizes
        margins = np.asarray(
            1j * margins.imag if self.side == RIGHT else margins.real, np.complex128
        )
        if self.layout.arrangement.is_horizontal == (self.side == RIGHT):
            # The pattern lies across the direction of the ranks, and must not skew the arrows.
            return self.layout.block_centres, geometry.block_sizes + margins
        return self.layout.block_centres - margins / 2, geometry.block_sizes + margins

    def _get_block_box(self, block: int) -> Box:
        centre, size = (complex(values[block]) for values in self._block_boxes)
        return Box(centre, size.real, size.imag).add_margin(0.04 * self.layout.rank_gap)

    def _build_block_edge(self, upper: int, lower: int, points: Points) -> Edge:
        """Return the arrow between two blocks. Between two elements, it shows their letters."""
        structure, grids = self.layout.structure, self.layout.geometry.grids
        if self.side is None or (grids and grids.element_counts[[upper, lower]].max() > 1):
            return Edge(upper, lower, (), points)
        if grids:
            upper, lower = int(grids.get_members(upper)[0]), int(grids.get_members(lower)[0])
        targets = structure.tables[self.side][upper].tolist()
        return Edge(upper, lower, tuple(g for g in self.generators if targets[g] == lower), points)

    @cached_property
    def _routed_block_edges(self) -> list[Edge]:
        centres, sizes = (values[self.layout.is_block_shown] for values in self._block_boxes)
        router, edges = EdgeRouter(centres, sizes, self.layout.bounds), []
        for upper, lower in self._block_pairs.tolist():
            points = router.route_curve(self._get_block_box(upper), self._get_block_box(lower))
            edges.append(self._build_block_edge(upper, lower, points))
        return edges

    def find_block_edges(self, region: Region) -> list[Edge]:
        """Return the arrows between blocks that start or end in `region`, if they are few."""
        if self.is_complete:
            return []
        pairs = self._block_pairs
        if len(pairs) <= MAX_ROUTED_ARROWS:
            return self._routed_block_edges
        if self.layout.rank_gap * region.scale.x < MIN_ARROW_LENGTH:
            return []
        is_visible = intersects_box(*self._block_boxes, region.box)
        if is_visible.sum() > 2 * MAX_VISIBLE_ARROWS:
            return []
        pairs = pairs[is_visible[pairs].any(axis=1)]
        if len(pairs) > 2 * MAX_VISIBLE_ARROWS:
            pairs = pairs[is_visible[pairs].all(axis=1)]
        edges = []
        for upper, lower in pairs.tolist() if len(pairs) <= 2 * MAX_VISIBLE_ARROWS else ():
            start, end = self._get_block_box(upper), self._get_block_box(lower)
            span = end.centre - start.centre
            ends = find_exit(start, span), find_exit(end, -span)
            edges.append(self._build_block_edge(upper, lower, np.array(ends)))
        return edges

    def route_overlay_edges(self, edges: Sequence[Edge]) -> list[Edge]:
        """Return `edges` with curves. Those that are always drawn keep theirs."""
        layout = self.layout
        fixed_edges = {}
        for edge in self.fixed_edges:
            if edge.is_two_way:
                fixed_edges[edge.target, edge.source] = edge._replace(
                    source=edge.target, target=edge.source, points=edge.points[::-1]
                )
            fixed_edges[edge[:2]] = edge
        kept_edges, new_edges = [], []
        for edge in edges[:MAX_POINTED_EDGES]:
            if fixed := fixed_edges.get(edge[:2]):
                label_centre = fixed.label_centre or complex(fixed.points[len(fixed.points) // 2])
                kept_edges.append(fixed._replace(label_centre=label_centre, is_two_way=False))
            else:
                new_edges.append(edge)
        ends = np.unique([edge[:2] for edge in new_edges]).astype(np.int32)
        obstacles = layout.elements if layout.geometry.is_small else ends
        return kept_edges + route_edges(layout, new_edges, obstacles)
