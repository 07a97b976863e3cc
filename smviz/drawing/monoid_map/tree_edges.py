"""The edges of a large group that are drawn without pointing: those between nearby nodes."""

import numpy as np

from smviz.drawing.figure import Box
from smviz.drawing.graph_map import Region
from smviz.drawing.monoid_map import styles
from smviz.drawing.monoid_map.background import intersects_box
from smviz.drawing.monoid_map.boxes import BoxRaster
from smviz.drawing.monoid_map.edges import Edge, find_exit
from smviz.drawing.monoid_map.layout import MonoidLayout
from smviz.drawing.picture import Paint, Pen, Polyline, Primitive, Rectangle

MAX_SHORT_EDGE = 1.8  # in ring pitches
MAX_VECTOR_EDGES = 1_000
MAX_RASTER_POINTS = 60_000
MIN_ARROW_SCALE = 0.25
MIN_RING_PITCH = 3  # pixels


class TreeEdges:
    """The edges on `side` of the J-class `j`, whose layout is a `CosetTree`."""

    def __init__(self, layout: MonoidLayout, side: int, j: int, generators: list[int]) -> None:
        grids = layout.geometry.grids
        assert grids
        self._layout, self._centre = layout, complex(layout.block_centres[j])
        tree, members = grids.coset_trees[j][layout.symmetric_side], grids.get_members(j)
        self._ring_pitch, radii = tree.ring_pitch, abs(tree.positions)
        table = layout.structure.tables[side][members]
        self._radii = np.unique(radii.round(2))
        self._rotating_generators: list[int] = []
        """The generators that map each ring to itself."""
        self._edges = []
        for generator in (g for g in generators if grids.classes.j[table[0, g]] == j):
            sources, targets = np.arange(len(members)), members.searchsorted(table[:, generator])
            lengths = abs(tree.positions - tree.positions[targets])
            is_drawn = lengths < MAX_SHORT_EDGE * tree.ring_pitch
            if side == layout.symmetric_side:
                is_drawn |= (tree.parents == targets) | (tree.parents[targets] == sources)
            elif np.allclose(radii, radii[targets]) and targets[0]:
                self._rotating_generators.append(generator)
            is_two_way = bool(targets[targets[0]] == 0)
            is_drawn &= sources < targets if is_two_way else sources != targets
            ends = members[sources[is_drawn]], members[targets[is_drawn]]
            self._edges.append((Edge(0, 0, (generator,), is_two_way=is_two_way), *ends))

    def _draw_rings(self, region: Region) -> list[Primitive]:
        scale, box = region.scale.x, region.box
        if not self._rotating_generators or self._ring_pitch * scale < MIN_RING_PITCH:
            return []
        is_visible = abs(self._radii - abs(box.centre - self._centre)) < box.width + box.height
        pen = Pen(Paint(styles.get_edge_style(self._rotating_generators[:1])[0], 0.7), 1)
        return [
            Rectangle(Box(region.to_pixel(self._centre), 2 * radius, 2 * radius), radius, pen, None)
            for radius in (self._radii[is_visible] * scale).tolist()
        ]

    def _draw_vector_edge(self, edge: Edge, region: Region) -> list[Primitive]:
        start, end = map(self._layout.get_node_box, edge[:2])
        span = end.centre - start.centre
        points = region.to_pixels(np.array([find_exit(start, span), find_exit(end, -span)]))
        if region.scale.x < MIN_ARROW_SCALE:
            return [Polyline(points, Pen(Paint(styles.get_edge_style(edge.generators)[0]), 1))]
        return [styles.group_edge(edge, styles.draw_edge(edge, points, region.scale.x))]

    def draw_edges(self, region: Region) -> list[Primitive]:
        positions, visible_edges = self._layout.positions, []
        for edge, sources, targets in self._edges:
            spans = positions[targets] - positions[sources]
            sizes = abs(spans.real) + 1j * abs(spans.imag)
            is_visible = intersects_box(positions[sources] + spans / 2, sizes, region.box)
            visible_edges.append((edge, sources[is_visible], targets[is_visible]))
        primitives = self._draw_rings(region)
        edge_count = sum(len(sources) for _, sources, _ in visible_edges)
        if edge_count <= MAX_VECTOR_EDGES or region.scale.x >= MIN_ARROW_SCALE:
            for edge, sources, targets in visible_edges:
                for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
                    drawn_edge = edge._replace(source=source, target=target)
                    primitives += self._draw_vector_edge(drawn_edge, region)
        elif self._ring_pitch * region.scale.x >= MIN_RING_PITCH:
            raster = BoxRaster(region)
            fractions = np.linspace(0, 1, max(MAX_RASTER_POINTS // edge_count, 3))[:, None]
            for edge, sources, targets in visible_edges:
                points = (
                    positions[sources] * fractions + positions[targets] * (1 - fractions)
                ).ravel()
                paint = Paint(styles.get_edge_style(edge.generators)[0], 0.8)
                raster.fill_boxes(points, np.zeros_like(points), paint)
            primitives.append(raster.to_raster())
        return primitives
