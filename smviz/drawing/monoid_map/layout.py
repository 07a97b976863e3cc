"""The positions that the left Cayley graph, the right one and the egg-box share."""

import math
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from smviz.core.arrays import Bools, Ints, Longs
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.figure import NODE_FONT_SIZE, Box, Points
from smviz.drawing.geometry import compute_bounding_box
from smviz.drawing.graph_map import FIT_MARGIN
from smviz.drawing.monoid_map.grids import MAX_PATTERN_EDGES, ClassGrids
from smviz.drawing.monoid_map.placement import (
    Arrangement,
    Blocks,
    choose_arrangement,
    place_blocks,
    sort_blocks,
)
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.text import estimate_text_size

NODE_HEIGHT, NODE_PADDING = 26, 16
SMALL_MARGIN = 28  # around a small structure, for its loops and curves
MIN_NAME_SCALE = 0.32
MAX_SMALL_ELEMENTS = 16
MAX_SMALL_EDGES = 64
MAX_SMALL_SCALE = 1.3  # a small structure is stretched if it stays this large, or as large as it is
STRETCHES = 2.8, 2.3, 1.8, 1.4
MAX_MEASURED_LETTERS = 120_000  # in all the names together; beyond it, widths are estimated
MAX_FULL_WIDTH_ELEMENTS = 1_000
MAX_NAME_WIDTH = 130  # in a larger structure; a longer name gets a smaller font


class ElementIndex:
    """Finds the elements whose centres are in a box, by binary search on y."""

    def __init__(self, positions: Points, elements: Ints) -> None:
        self._elements = elements[np.argsort(positions.imag[elements], kind="stable")]
        self._x = positions.real[self._elements]
        self._y = positions.imag[self._elements]

    def find_elements(self, box: Box) -> Ints:
        limits = box.centre.imag + np.array([-0.5, 0.5]) * box.height
        start, stop = self._y.searchsorted(limits.astype(self._y.dtype))
        is_inside = abs(self._x[start:stop] - box.centre.real) <= box.width / 2
        return np.asarray(self._elements[start:stop][is_inside])


class MonoidGeometry:
    """The part of a layout that does not depend on the viewport.

    A block is a J-class. If the graphs are not a whole monoid, it is one element, and its rank
    is the length of its word. `stretch` widens the horizontal gaps of a small structure.
    """

    def __init__(self, structure: CayleyData, stretch: float = 1) -> None:
        self.structure, classes = structure, structure.classes
        self._stretch = stretch
        self._get_stretched = cache(partial(MonoidGeometry, structure))
        self.is_small = _is_small(structure)
        """Whether every edge is drawn."""
        self.node_sizes = _compute_node_sizes(structure)
        self.grids = None
        if classes is None:
            self.element_blocks = np.arange(len(structure), dtype=np.int32)
            self.block_sizes: Points = self.node_sizes
            self.block_ranks = structure.word_lengths
            self.block_margins: Points = np.zeros(len(structure), np.complex64)
            self.sorted_blocks: Ints | Longs = self.element_blocks
        else:
            padding = 54 * stretch + 46j if self.is_small else 10 + 10j
            member_gap = padding if self.is_small else 5 + 5j
            self.grids = grids = ClassGrids(
                structure, classes, self.node_sizes, padding, member_gap
            )
            self.element_blocks, self.block_ranks = classes.j, classes.ranks
            is_single = grids.element_counts == 1
            self.block_sizes = np.where(
                is_single, grids.node_widths + 1j * NODE_HEIGHT, grids.sizes
            )
            self.block_margins = self._compute_pattern_depths(grids, LEFT) + 0j
            self.block_margins += 1j * self._compute_pattern_depths(grids, RIGHT)
            self.sorted_blocks = sort_blocks(classes.ranks, classes.order_edges)
            is_uniform = ~np.isin(np.arange(len(is_single)), grids.ring_classes)[classes.j]
            self.node_sizes.real[is_uniform] = grids.node_widths[classes.j[is_uniform]]
        self._get_layout = lru_cache(1)(self._create_layout)

    def _compute_pattern_depths(self, grids: ClassGrids, side: int) -> Points:
        """Return the space that each class needs for its edge pattern, or 0 if it has none."""
        depths = np.zeros(len(grids.sizes))
        if not self.is_small:
            sources, targets, _ = grids.pattern_edges[side].T
            if side == RIGHT:
                j, indices, pitches = grids.column_classes, grids.columns, grids.cell_sizes.real
            else:
                j, indices, pitches = grids.row_classes, grids.rows, grids.cell_sizes.imag
            spans = abs(indices[sources] - indices[targets]) * pitches[j[sources]]
            np.maximum.at(depths, j[sources], (22 if side == RIGHT else 28) + 0.13 * spans)
            depths = np.minimum(depths, 30 + 0.2 * np.sqrt(grids.sizes.real * grids.sizes.imag))
            depths[np.bincount(j[sources], minlength=len(depths)) > MAX_PATTERN_EDGES] = 0
        return depths.astype(np.complex128)

    def _list_blocks(self, hidden_element: int | None) -> tuple[Ints | Longs, Blocks]:
        order = self.sorted_blocks
        if hidden_element is not None:
            order = order[order != self.element_blocks[hidden_element]]
        sizes, ranks = self.block_sizes[order].astype(np.complex128), self.block_ranks[order]
        extent = math.sqrt((sizes.real * sizes.imag).sum())
        rank_gap = max(extent * min(0.07, 0.8 / (ranks[-1] + 1)), 48 if self.is_small else 30)
        block_gap = max(extent * min(0.03, 0.1 / len(order)), 14)
        if self.is_small:
            block_gap = 44 * self._stretch
        return order, Blocks(sizes, self.block_margins[order], ranks, block_gap, rank_gap)

    def _create_layout(
        self, arrangement: Arrangement, hidden_element: int | None, symmetric_side: int
    ) -> "MonoidLayout":
        order, blocks = self._list_blocks(hidden_element)
        centres = np.zeros(len(self.block_sizes), np.complex128)
        centres[order] = place_blocks(blocks, arrangement)
        return MonoidLayout(
            self, arrangement, hidden_element, centres, blocks.rank_gap, symmetric_side
        )

    def compute_layout(
        self, viewport: complex, hide_zero: bool = False, symmetric_side: int = RIGHT
    ) -> "MonoidLayout":
        """Return the layout for a viewport of that size. An unchanged layout is the same object.

        Groups show the symmetry of the graph on `symmetric_side`.
        """
        structure, has_groups = self.structure, bool(self.grids and self.grids.ring_classes)
        hidden_element = (structure.zero if hide_zero else structure.unused_zero) or None
        usable_size = viewport - 2 * FIT_MARGIN * (1 + 1j)
        name_scale = get_min_name_scale(structure)
        arrangement = choose_arrangement(
            self._list_blocks(hidden_element)[1], usable_size, name_scale
        )
        key = arrangement, hidden_element, symmetric_side if has_groups else RIGHT
        layout = self._get_layout(*key)
        if self.is_small and not has_groups and arrangement == Arrangement():
            scale = min(
                usable_size.imag / (layout.bounds.height + 2 * SMALL_MARGIN), MAX_SMALL_SCALE
            )
            for stretch in (s for s in STRETCHES if s <= 1 + len(structure) / 7):
                stretched = self._get_stretched(stretch)._get_layout(*key)
                if scale * (stretched.bounds.width + 4 * SMALL_MARGIN) <= usable_size.real:
                    return stretched
        return layout


class MonoidLayout:
    """The position of every block and element."""

    def __init__(
        self,
        geometry: MonoidGeometry,
        arrangement: Arrangement,
        hidden_element: int | None,
        block_centres: Points,
        rank_gap: float,
        symmetric_side: int,
    ) -> None:
        self.symmetric_side = symmetric_side
        self.geometry, self.structure = geometry, geometry.structure
        self.arrangement, self.hidden_element = arrangement, hidden_element
        self.block_centres, self.rank_gap = block_centres, rank_gap
        self.is_block_shown: Bools = np.ones(len(block_centres), np.bool_)
        if hidden_element is not None:
            self.is_block_shown[geometry.element_blocks[hidden_element]] = False
        self.elements = np.flatnonzero(self.is_block_shown[geometry.element_blocks]).astype(
            np.int32
        )
        """The elements that are drawn."""
        self.positions: Points = np.asarray(
            block_centres.astype(np.complex64)[geometry.element_blocks]
        )
        if grids := geometry.grids:
            self.positions += grids.offsets
            for j, (offsets, _) in grids.group_layouts.items():
                self.positions[grids.get_members(j)] = block_centres[j] + offsets[symmetric_side]
        self._index = ElementIndex(self.positions, self.elements)
        low = block_centres - geometry.block_sizes / 2 - geometry.block_margins
        high = block_centres + geometry.block_sizes / 2
        corners = np.concatenate([low[self.is_block_shown], high[self.is_block_shown]])
        self.bounds = compute_bounding_box(corners)

    @cached_property
    def max_node_width(self) -> float:
        return float(self.geometry.node_sizes.real.max())

    def is_shown(self, element: int) -> bool:
        return 0 <= element < len(self.structure) and element != self.hidden_element

    def get_node_box(self, element: int) -> Box:
        width = float(self.geometry.node_sizes[element].real)
        return Box(complex(self.positions[element]), width, NODE_HEIGHT)

    def find_visible_elements(self, box: Box) -> Ints:
        """Return the elements whose nodes may intersect `box`."""
        extended = Box(box.centre, box.width + self.max_node_width, box.height + NODE_HEIGHT)
        return self._index.find_elements(extended)


def get_min_name_scale(structure: CayleyData) -> float:
    """Return the scale from which names are drawn. Large structures use smaller fonts."""
    return MIN_NAME_SCALE if len(structure) <= MAX_FULL_WIDTH_ELEMENTS else 0.6


def _is_small(structure: CayleyData) -> bool:
    """Return whether a drawing of every edge is readable."""
    if len(structure) > MAX_SMALL_EDGES:
        return False
    classes = structure.classes
    has_patterns = classes is not None and len(classes.ranks) < len(structure)
    if len(structure) > MAX_SMALL_ELEMENTS and has_patterns:
        return False
    edge_counts = [
        sum(len(set(row) - {source, -1, structure.zero}) for source, row in enumerate(t.tolist()))
        for t in structure.tables
    ]
    return max(edge_counts) <= MAX_SMALL_EDGES


def _compute_node_sizes(structure: CayleyData) -> Points:
    if structure.word_lengths.sum() <= MAX_MEASURED_LETTERS:
        names = map(structure.get_name, range(len(structure)))
        widths = np.array([estimate_name_width(name) for name in names])
    else:
        # The longest words give the mean width of a letter, after powers have shortened them.
        samples = range(max(len(structure) - 20, 1), len(structure))
        letter_width = max(
            estimate_name_width(structure.get_name(element)) / structure.word_lengths[element]
            for element in samples
        )
        widths = np.maximum(letter_width * structure.word_lengths, 40)
    if len(structure) > MAX_FULL_WIDTH_ELEMENTS:
        widths = np.minimum(widths, MAX_NAME_WIDTH)
    return np.asarray(np.maximum(widths + NODE_PADDING, 32) + 1j * NODE_HEIGHT, np.complex64)


def estimate_name_width(name: str) -> float:
    superscript_count = sum(map("⁰¹²³⁴⁵⁶⁷⁸⁹".__contains__, name))
    return estimate_text_size(name, NODE_FONT_SIZE)[0] - 0.2 * NODE_FONT_SIZE * superscript_count
