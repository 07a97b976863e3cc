"""The map of one Cayley graph, or of the egg-box."""

import copy
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.arrays import Ints
from smviz.core.word_graph import RIGHT
from smviz.drawing.figure import Box
from smviz.drawing.graph_map import FIT_MARGIN, GraphMap, Region, Scale
from smviz.drawing.legend import LegendEntry
from smviz.drawing.monoid_map import styles
from smviz.drawing.monoid_map.background import draw_class_captions, draw_grids, draw_length_labels
from smviz.drawing.monoid_map.boxes import BoxRaster
from smviz.drawing.monoid_map.edge_set import EdgeSet
from smviz.drawing.monoid_map.edges import Edge
from smviz.drawing.monoid_map.layout import (
    NODE_HEIGHT,
    SMALL_MARGIN,
    MonoidLayout,
    get_min_name_scale,
)
from smviz.drawing.monoid_map.map_legend import build_legend
from smviz.drawing.monoid_map.overlay import ElementHighlights, Overlay
from smviz.drawing.monoid_map.placement import find_run_starts
from smviz.drawing.palette import CATEGORY_COUNT, get_category_colour
from smviz.drawing.picture import Layer, Paint, Primitive

MAX_VECTOR_NODES = 1_600
MAX_UNFADED_NODES = 8
MAX_DIAMONDS = 400
MAX_MARKS = 80_000  # beyond it, an even sample of the elements is drawn
MIN_SHAPE_HEIGHT = 5  # pixels
MIN_MARK_HEIGHT = 1.6  # pixels; below it, a grid shows only its groups
MIN_LABEL_SCALE = 0.5
ZERO_EDGE_ALPHA = 0.4
MIN_CHORD_ALPHA, MAX_CHORD_ALPHA = 0.26, 0.7
PICK_RADIUS = 5  # pixels
LENGTH_LABEL_WIDTH = 56  # pixels


class CayleyMap(GraphMap):
    """The Cayley graph on `side`, or the egg-box if `side` is None. Keys are elements."""

    max_scale = Scale(3, 3)

    def __init__(
        self, layout: MonoidLayout, side: int | None, hidden_letters: frozenset[int] = frozenset()
    ) -> None:
        self.layout, self.structure, self.side = layout, layout.structure, side
        generators = [
            generator
            for generator, letters in enumerate(self.structure.generator_letters)
            if not hidden_letters.issuperset(letters)
        ]
        self.edge_set = EdgeSet(layout, side, generators)
        self.highlights = ElementHighlights()
        self._legend = build_legend(self.edge_set)
        self.node_count = len(layout.elements)
        self.layout_key, self.content_key = layout, (layout, side, tuple(generators))
        self.bounds = layout.bounds.add_margin(SMALL_MARGIN if layout.geometry.is_small else 2)
        self._tint_side = RIGHT if side is None else side
        self._overlay = Overlay(self.edge_set, self.highlights)
        self._has_length_labels = self.structure.classes is None and not layout.geometry.is_small
        if self._has_length_labels:  # exports draw them at the detail scale, within the bounds
            centre, width, height = self.bounds
            self.bounds = Box(centre, width + 2 * LENGTH_LABEL_WIDTH, height + 8)

    def with_highlights(self, highlights: ElementHighlights) -> "CayleyMap":
        """Return a copy with `highlights`. It shares this map's edges and `content_key`."""
        highlighted = copy.copy(self)
        highlighted.highlights = highlights
        highlighted._overlay = Overlay(self.edge_set, highlights)
        return highlighted

    def get_word(self, key: int) -> Word | None:
        """Return the word that a click on `key` selects."""
        return self.structure.get_word(key)

    def compute_fit_scale(self, width: float, height: float, max_zoom: float = 1.35) -> Scale:
        if self._has_length_labels and not self.layout.arrangement.is_horizontal:
            width -= 2 * (LENGTH_LABEL_WIDTH - FIT_MARGIN) + 10
        return super().compute_fit_scale(width, height, 1.25 * max_zoom)

    def draw_region(self, region: Region) -> list[Layer]:
        layout, scale, grids = self.layout, region.scale.x, self.layout.geometry.grids
        primitives = draw_grids(layout, self.side, region) if grids else []
        primitives += self._draw_edges(region)
        elements = self._find_drawn_elements(region)
        if len(elements) <= MAX_VECTOR_NODES and scale * NODE_HEIGHT >= MIN_SHAPE_HEIGHT:
            primitives += self._draw_nodes(region, elements)
        elif len(elements):
            primitives += self._draw_marks(region, elements)
        for edge in self.edge_set.fixed_edges if scale >= MIN_LABEL_SCALE else ():
            if edge.label_centre is not None and not self._is_faded(edge):
                text = self.structure.format_generators(edge.generators)
                centre = region.to_pixel(edge.label_centre)
                label = styles.draw_edge_label(edge, text, centre, scale)
                primitives.append(styles.group_edge(edge, label))
        if grids:
            primitives += draw_class_captions(layout, region)
        if self._has_length_labels:
            level_starts = find_run_starts(self.structure.word_lengths)
            primitives += draw_length_labels(layout, region, level_starts)
        return [Layer(primitives)]

    @cached_property
    def _unpatterned_elements(self) -> Ints:
        """The elements that no pattern of groups stands for."""
        grids = self.layout.geometry.grids
        assert grids
        is_included = grids.element_counts == (1 if len(grids.sizes) > 1 else self.node_count)
        is_included[grids.ring_classes] = True
        return np.asarray(self.layout.elements[is_included[grids.classes.j[self.layout.elements]]])

    def _find_drawn_elements(self, region: Region) -> Ints:
        if self.layout.geometry.grids and region.scale.x * NODE_HEIGHT < MIN_MARK_HEIGHT:
            return self._unpatterned_elements
        return self.layout.find_visible_elements(region.box)

    def _is_faded(self, edge: Edge) -> bool:
        """Return whether `edge` is pale and unlabelled, as the many edges into a zero are."""
        is_into_zero = edge.target == self.structure.zero and self.node_count > MAX_UNFADED_NODES
        return is_into_zero or edge.is_pale

    def _draw_edges(self, region: Region) -> list[Primitive]:
        primitives: list[Primitive] = []
        scale = region.scale.x
        block_edges = self.edge_set.find_block_edges(region)
        alpha = (
            1 if len(block_edges) <= 40 else min(max(scale, 0.3), 1, 200 / len(block_edges) + 0.2)
        )
        for edge in block_edges:
            edge_scale = scale if edge.generators or alpha < 1 else max(1.15 * scale, 0.75)
            arrow = styles.draw_edge(edge, region.to_pixels(edge.points), edge_scale, alpha)
            primitives += [styles.group_edge(edge, arrow)] if edge.generators else arrow
        for pattern in self.edge_set.find_pattern_edges(region):
            for edge in pattern:
                primitives += styles.draw_edge(edge, region.to_pixels(edge.points), 0.85 * scale)
        for tree_edges in self.edge_set.tree_edges:
            primitives += tree_edges.draw_edges(region)
        is_legible = self.edge_set.is_complete or scale * NODE_HEIGHT >= MIN_MARK_HEIGHT
        edges = self.edge_set.fixed_edges if is_legible else []
        # Chords are as dark as their number allows.
        chord_alpha = min(max(20 / (len(edges) + 20), MIN_CHORD_ALPHA), MAX_CHORD_ALPHA)
        for edge in edges:
            alpha = chord_alpha if edge.is_pale else ZERO_EDGE_ALPHA if self._is_faded(edge) else 1
            arrow = styles.draw_edge(edge, region.to_pixels(edge.points), scale, alpha)
            primitives.append(styles.group_edge(edge, arrow))
        return primitives

    def _draw_nodes(self, region: Region, elements: Ints) -> list[Primitive]:
        structure, side, scale = self.structure, self._tint_side, region.scale.x
        grids = self.layout.geometry.grids
        centres = region.to_pixels(self.layout.positions[elements].astype(np.complex128))
        widths = self.layout.geometry.node_sizes.real[elements] * scale
        has_outlines = np.ones(len(elements), np.bool_)
        if grids and (self.side is None or scale < get_min_name_scale(structure)):
            j = grids.classes.j[elements]
            has_outlines = (grids.element_counts[j] == 1) | np.isin(j, grids.ring_classes)
        primitives: list[Primitive] = []
        for element, centre, width, has_outline in zip(
            elements.tolist(), centres.tolist(), widths.tolist(), has_outlines.tolist(), strict=True
        ):
            box = Box(centre, width, NODE_HEIGHT * scale)
            fill = styles.get_node_fill(structure, side, element)
            primitives += styles.draw_element(structure, element, box, scale, fill, has_outline)
        if structure.failing_square:
            corners = centres - (widths + 1j * NODE_HEIGHT * scale) / 2
            corners = corners[structure.failing_square_counts[elements] > 0]
            primitives += [styles.draw_diamond(corner, max(6.5 * scale, 4)) for corner in corners]
        return primitives

    def _draw_marks(self, region: Region, elements: Ints) -> list[Primitive]:
        """Draw each element as a plain box, with the rarer kinds on top."""
        structure, side = self.structure, self._tint_side
        shown_elements = elements
        if (stride := len(elements) // MAX_MARKS + 1) > 1:
            # The short words are few, and are all kept.
            # A multiplicative hash picks the others, because a stride would show as stripes.
            hashes = elements.astype(np.uint32) * np.uint32(2_654_435_761)
            elements = elements[(elements < MAX_MARKS // 4) | (hashes < 2**32 // stride)]
        is_accepting = structure.accepting[elements]
        alpha = 0.32 if region.scale.x * NODE_HEIGHT >= MIN_MARK_HEIGHT else 0.65
        kinds = [(~is_accepting, Paint("faint", alpha)), (is_accepting, Paint("ink", alpha + 0.3))]
        if structure.classes:
            is_idempotent = structure.classes.is_idempotent[elements]
            kinds.append((is_idempotent, Paint(styles.IDEMPOTENT_COLOUR)))
        elif structure.model:
            categories = structure.component_categories[side][elements]
            kinds = [(categories < 0, Paint("faint", 0.4))]
            kinds += [
                (categories == index, Paint(get_category_colour(index), 0.6))
                for index in range(CATEGORY_COUNT)
            ]
        centres, sizes = self.layout.positions, self.layout.geometry.node_sizes
        raster = BoxRaster(region)
        for is_kind, paint in kinds:
            raster.fill_boxes(centres[elements[is_kind]], sizes[elements[is_kind]], paint)
        if structure.failing_square:
            failing = shown_elements[structure.failing_square_counts[shown_elements] > 0]
            corners = centres[failing] - sizes[failing] / 2
            if len(failing) <= MAX_DIAMONDS:
                diamonds = [styles.draw_diamond(c, 4) for c in region.to_pixels(corners).tolist()]
                return [raster.to_raster(), *diamonds]
            size = np.full(len(failing), max(0.7 * NODE_HEIGHT, 2 / region.scale.x) * (1 + 1j))
            raster.fill_boxes(corners, size, Paint("conflict"))
        return [raster.to_raster()]

    def draw_overlay(self, region: Region, pointed_key: int | None) -> list[Layer]:
        return [Layer(self._overlay.draw(region, pointed_key))]

    def find_key(self, point: complex, scale: Scale) -> int | None:
        radius = PICK_RADIUS / scale.x
        elements = self.layout.find_visible_elements(Box(point, 2 * radius, 2 * radius))
        if not len(elements):
            return None
        offsets = self.layout.positions[elements] - point
        half_sizes = self.layout.geometry.node_sizes[elements] / 2
        distances = np.maximum(
            abs(offsets.real) - half_sizes.real, abs(offsets.imag) - half_sizes.imag
        )
        return int(elements[distances.argmin()]) if distances.min() <= radius else None

    def find_edge(self, point: complex, scale: Scale) -> tuple[int, int, str] | None:
        edges = self.edge_set.fixed_edges
        distances = [abs(edge.points - point).min() for edge in edges]
        if not edges or min(distances) > max(PICK_RADIUS / scale.x, PICK_RADIUS):
            return None
        edge = edges[int(np.argmin(distances))]
        return edge.source, edge.target, self.structure.format_generators(edge.generators)

    def get_node_box(self, key: int) -> Box | None:
        is_shown = self.layout.is_shown(key)
        return self.layout.get_node_box(key) if is_shown else None

    def describe_node(self, key: int) -> str:
        return self.structure.describe_element(key)

    def find_adjacent_key(self, key: int | None, direction: int) -> int:
        elements = self.layout.elements
        index = 0 if key is None else int(elements.searchsorted(np.int32(key))) + direction
        return int(elements[index % len(elements)])

    @property
    def legend(self) -> Sequence[LegendEntry]:
        return self._legend
