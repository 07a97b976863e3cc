"""Egg-box coordinates within each J-class: R-classes are rows, and L-classes are columns."""

import numpy as np

from smviz.core.arrays import Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.figure import Points
from smviz.drawing.monoid_map.coset_tree import CosetTree, compute_coset_tree
from smviz.drawing.monoid_map.group_layout import GroupLayout, compute_group_layout
from smviz.drawing.monoid_map.placement import compute_group_indices, sort_by_barycentre
from smviz.drawing.monoid_map.structure import CayleyData, GreenClasses

MAX_PATTERN_EDGES = 120  # of one J-class on one side
MAX_GROUP_LAYOUTS = 12
MAX_TREE_ORDER = 50_000
MIN_TREE_SHARE = 0.1  # of all elements; a tree needs far more space than a grid
MAX_GROUP_GENERATORS = 6
BARYCENTRE_SWEEPS = 6


class ClassGrids:
    """The grid of each J-class, and each element's offset from the centre of its grid.

    `node_sizes` is by element. `cell_padding` is the space between the nodes of two cells, and
    `member_gap` that between the nodes of one.
    """

    def __init__(
        self,
        structure: CayleyData,
        classes: GreenClasses,
        node_sizes: Points,
        cell_padding: complex,
        member_gap: complex,
    ) -> None:
        self.structure, self.classes = structure, classes
        self.row_elements = _find_representatives(classes.r)
        self.column_elements = _find_representatives(classes.l)
        self.row_classes: Ints = classes.j[self.row_elements]
        """The J-class of each R-class."""
        self.column_classes: Ints = classes.j[self.column_elements]
        self.row_counts = np.bincount(self.row_classes)
        self.column_counts = np.bincount(self.column_classes)
        self.element_counts = np.bincount(classes.j)
        cell_counts = self.row_counts * self.column_counts
        self.cell_orders = self.element_counts // cell_counts
        """By J-class: the size of its H-classes."""
        self.idempotents = np.flatnonzero(classes.is_idempotent)
        self.pattern_edges = self._find_pattern_edges(RIGHT), self._find_pattern_edges(LEFT)
        """By side: the rows (source, target, generator) between columns, or between rows."""
        self.rows, self.columns = self._sort_rows_and_columns()
        """The index of each R-class, and of each L-class, in its grid."""
        checkpoint()

        self.class_starts = np.concatenate([[0], np.cumsum(self.element_counts)])
        columns = self.columns[classes.l]
        first_cells = np.cumsum(cell_counts) - cell_counts
        cells = (first_cells[self.row_classes] + self.rows * self.column_counts[self.row_classes])[
            classes.r
        ] + columns
        self.sorted_elements = np.argsort(cells, kind="stable").astype(np.int32)
        """By J-class, row, column and shortlex order."""
        checkpoint()

        widths = np.maximum.reduceat(node_sizes.real[self.sorted_elements], self.class_starts[:-1])
        pitches = widths + 1j * node_sizes[0].imag + member_gap
        member_columns = self._count_member_columns(pitches)
        member_rows = -(-self.cell_orders // member_columns)
        self.cell_sizes: Points = _scale_axes(pitches, member_columns, member_rows) + cell_padding
        self.cell_sizes += np.where(self.cell_orders > 1, 4 + 0.06 * self.cell_sizes.imag, 0) * (
            1 + 1j
        )
        self.cell_sizes -= member_gap
        self.node_widths: Floats = widths
        """By J-class: the width of its widest node."""

        j = classes.j
        members = np.empty(len(structure), np.int32)
        members[self.sorted_elements] = np.arange(len(structure), dtype=np.int32)
        members = (members - self.class_starts[j]) % self.cell_orders[j]
        member_y, member_x = np.divmod(members, member_columns[j])
        offsets = np.empty(len(structure), np.complex64)
        offsets.real = (member_x - ((member_columns - 1) / 2)[j]) * pitches.real[j]
        offsets.imag = (member_y - ((member_rows - 1) / 2)[j]) * pitches.imag[j]
        offsets.real += self.compute_column_offsets()[classes.l]
        offsets.imag += self.compute_row_offsets()[classes.r]
        self.offsets = offsets
        self.group_layouts: dict[int, GroupLayout] = {}
        """For each of `ring_classes`."""
        self.coset_trees: dict[int, list[CosetTree]] = {}
        """For the large ones of `ring_classes`, by side."""
        self.ring_classes: list[int] = []
        """The J-classes that are one H-class, and have a symmetric layout."""
        is_group = (cell_counts == 1) & (self.cell_orders > 2)
        for index in np.flatnonzero(is_group & (self.cell_orders <= MAX_TREE_ORDER))[
            :MAX_GROUP_LAYOUTS
        ]:
            self._apply_group_layout(int(index), node_sizes)
        self.sizes = _scale_axes(self.cell_sizes, self.column_counts, self.row_counts)

    def get_members(self, j: int) -> Ints:
        return self.sorted_elements[self.class_starts[j] : self.class_starts[j + 1]]

    def compute_row_offsets(self) -> Floats:
        """Return the y of each R-class, from the centre of its grid."""
        j = self.row_classes
        return np.asarray((self.rows - (self.row_counts[j] - 1) / 2) * self.cell_sizes.imag[j])

    def compute_column_offsets(self) -> Floats:
        """Return the x of each L-class, from the centre of its grid."""
        j = self.column_classes
        centred_columns = self.columns - (self.column_counts[j] - 1) / 2
        return np.asarray(centred_columns * self.cell_sizes.real[j])

    def _find_pattern_edges(self, side: int) -> Ints:
        """By Green's lemma, the edges of one row (or column) are those of all in its J-class."""
        if side == RIGHT:
            elements, ids, counts = self.column_elements, self.classes.l, self.column_counts
        else:
            elements, ids, counts = self.row_elements, self.classes.r, self.row_counts
        j = self.classes.j
        elements = elements[(self.row_counts * self.column_counts > 1)[j[elements]]]
        elements = elements[counts[j[elements]] > 1]
        targets = self.structure.tables[side][elements]
        indices, generators = np.nonzero(j[targets] == j[elements, None])
        edges = ids[elements[indices]], ids[targets[indices, generators]], generators
        return np.column_stack(edges).astype(np.int32)

    def _sort_rows_and_columns(self) -> tuple[Ints, Ints]:
        """Start from an order with short edges, and then move the idempotents to the diagonal."""
        row_keys = _compute_band_order(self.row_classes, self.pattern_edges[LEFT])
        column_keys = _compute_band_order(self.column_classes, self.pattern_edges[RIGHT])
        pairs = np.column_stack([self.classes.r, self.classes.l])[self.idempotents]
        for _ in range(BARYCENTRE_SWEEPS if all(map(len, self.pattern_edges)) else 0):
            checkpoint()
            previous_keys = row_keys, column_keys
            row_keys = sort_by_barycentre(self.row_classes, row_keys, pairs, column_keys)
            column_keys = sort_by_barycentre(
                self.column_classes, column_keys, pairs[:, ::-1], row_keys
            )
            if all(map(np.array_equal, previous_keys, (row_keys, column_keys))):
                break
        # Rotate a grid by a half turn if that moves its first element towards the top left.
        firsts = _find_representatives(self.classes.j)
        first_y, first_x = row_keys[self.classes.r[firsts]], column_keys[self.classes.l[firsts]]
        is_rotated = 0.6 * first_y + 0.4 * first_x > 0.5
        row_keys = np.where(is_rotated[self.row_classes], 1 - row_keys, row_keys)
        column_keys = np.where(is_rotated[self.column_classes], 1 - column_keys, column_keys)
        rows = row_keys * self.row_counts[self.row_classes]
        columns = column_keys * self.column_counts[self.column_classes]
        return rows.astype(np.int32), columns.astype(np.int32)

    def _count_member_columns(self, pitches: Points) -> Longs:
        """Return the nodes in one line of a cell, between a square cell and a square grid."""
        grid_aspects = (self.row_counts / self.column_counts) ** 0.75
        ideal = np.sqrt(self.cell_orders * pitches.imag / pitches.real * grid_aspects)
        counts = np.clip(ideal.round(), 1, self.cell_orders).astype(np.int64)
        for candidates in counts + 2, counts - 1, counts + 1, counts:
            is_divisor = self.cell_orders % np.maximum(candidates, 1) == 0
            ideal = np.where(is_divisor & (candidates > 0), candidates, ideal)
        return np.clip(ideal.round(), 1, self.cell_orders).astype(np.int64)

    def _find_group_generators(self, j: int, table: Ints) -> Longs:
        """Return a generator for each non-identity permutation of the H-class `j` in `table`."""
        first = self.get_members(j)[0]
        images, generators = np.unique(table[first], return_index=True)
        return np.sort(generators[(self.classes.j[images] == j) & (images != first)])

    def _apply_group_layout(self, j: int, node_sizes: Points) -> None:
        members, tables = self.get_members(j), self.structure.tables
        by_side = [self._find_group_generators(j, table) for table in tables]
        if max(map(len, by_side)) > MAX_GROUP_GENERATORS:
            return
        right, left = (
            members.searchsorted(table[members][:, generators]).astype(np.int32)
            for table, generators in zip(tables, by_side, strict=True)
        )
        if layout := compute_group_layout(right, left, node_sizes[members]):
            images = tables[RIGHT][members[0]]
            is_chord = np.isin(images, images[by_side[RIGHT][list(layout.chord_generators)]])
            layout = layout._replace(chord_generators=tuple(np.flatnonzero(is_chord).tolist()))
        elif len(members) < MIN_TREE_SHARE * len(self.structure):
            return
        else:
            size = complex(self.node_widths[j], node_sizes[0].imag)
            trees = [compute_coset_tree(right, left, size), compute_coset_tree(left, right, size)]
            self.coset_trees[j], layout = trees, GroupLayout([tree.positions for tree in trees])
        self.group_layouts[j], layouts = layout, layout.offsets
        self.ring_classes.append(j)
        radius, half_sizes = abs(np.array(layouts)).max(), node_sizes[members] / 2
        half_width = max((abs(np.real(layouts)) + half_sizes.real).max(), radius)
        half_height = max((abs(np.imag(layouts)) + half_sizes.imag).max(), radius)
        self.cell_sizes[j] = 2 * complex(half_width + 12, half_height + 12)


def _scale_axes(sizes: Points, x_factors: Longs, y_factors: Longs) -> Points:
    return np.asarray(sizes.real * x_factors + 1j * sizes.imag * y_factors)


def _find_representatives(ids: Ints) -> Ints:
    """Return the first member of each class of `ids`."""
    representatives = np.full(ids.max() + 1, len(ids), np.int32)
    np.minimum.at(representatives, ids, np.arange(len(ids), dtype=np.int32))
    return representatives


def _compute_band_order(groups: Ints, edges: Ints) -> Floats:
    """Return positions from 0 to 1 within `groups` that keep `edges` short (Cuthill–McKee)."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    edges = edges[edges[:, 0] != edges[:, 1]]
    graph = csr_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (len(groups),) * 2)
    order = reverse_cuthill_mckee(graph)[::-1].astype(np.int64)
    return np.asarray((compute_group_indices(groups, order) + 0.5) / np.bincount(groups)[groups])
