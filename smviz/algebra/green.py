"""Green's relations, the J-order and the egg-box of each J-class."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from smviz.algebra.digraph import find_components_of_each, find_descendants
from smviz.algebra.language import Language, to_automaton
from smviz.algebra.monoid import Monoid, syntactic_monoid, to_monoid
from smviz.algebra.partition import find_first_members, renumber_classes
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import checkpoint
from smviz.core.display import Displayable
from smviz.core.errors import TooLargeError

MAX_ORDERED_CLASSES = 30_000
"""The maximum J-class count for computing covering pairs, which takes quadratic memory."""


class Counts(NamedTuple):
    """The numbers of R-, L-, J- and H-classes."""

    r: int
    l: int  # noqa: E741
    j: int
    h: int


class EggBox(NamedTuple):
    """The egg-box diagram of one J-class."""

    rows: Ints
    """The R-classes, in order."""
    columns: Ints
    """The L-classes, in order."""
    cells: Ints
    """The H-classes' elements in order, by [row, column, member]."""
    groups: Bools
    """Whether each [row, column] holds an idempotent."""

    @property
    def order(self) -> int:
        """The size of each H-class, which is also the order of each group."""
        return int(self.cells.shape[2])


class Green(Displayable):
    """Green's relations of a monoid, computed in O(edges).

    `r`, `l`, `j` and `h` give each element's class. Classes are numbered by their first elements.

    Parameters
    ----------
    monoid
        A `Monoid`, or any other language, whose syntactic monoid is then computed.

    Raises
    ------
    MonoidTooLargeError
        If that monoid exceeds the limits.
    TypeError
        If `monoid` is not a language.
    """

    def __init__(self, monoid: Language) -> None:
        if not isinstance(monoid, Monoid):
            monoid = syntactic_monoid(to_automaton(monoid, "monoid"))
        self.monoid, self.automaton = monoid, monoid.automaton
        self.r, self.l = find_components_of_each(monoid.right, monoid.left)
        checkpoint()
        r_firsts, l_firsts = find_first_members(self.r), find_first_members(self.l)
        # In a J-class every L-class meets every R-class, so also the first one.
        top_row = np.full(len(l_firsts), len(monoid), np.int32)
        np.minimum.at(top_row, self.l, self.r)
        j_of_l = renumber_classes(top_row)
        self.j: Ints = j_of_l.take(self.l)
        # Concatenating all egg-box rows gives each H-class an index below the monoid's size.
        columns, order = np.bincount(j_of_l), np.argsort(j_of_l, kind="stable")
        column = np.empty_like(order)
        column[order] = np.arange(len(order)) - np.repeat(np.cumsum(columns) - columns, columns)
        widths = columns[self.j[r_firsts]]
        self.h = renumber_classes((np.cumsum(widths) - widths).take(self.r) + column.take(self.l))
        self.counts = Counts(len(r_firsts), len(l_firsts), len(columns), int(widths.sum()))

    def __repr__(self) -> str:
        r_count, l_count, j_count, h_count = self.counts
        return f"<Green: {j_count:,} J-, {r_count:,} R-, {l_count:,} L- and {h_count:,} H-classes>"

    @property
    def is_aperiodic(self) -> bool:
        return self.counts.h == len(self.monoid)

    @cached_property
    def is_regular(self) -> Bools:
        """Whether each J-class has an idempotent."""
        return np.bincount(self.j[self.monoid.idempotents], minlength=self.counts.j) > 0

    @cached_property
    def _elements_by_class(self) -> tuple[Ints, list[int]]:
        starts = [0, *np.cumsum(np.bincount(self.j)).tolist()]
        return np.argsort(self.j, kind="stable").astype(np.int32), starts

    def get_members(self, j: int) -> Ints:
        elements, starts = self._elements_by_class
        return elements[starts[j] : starts[j + 1]]

    def build_egg_box(self, j: int) -> EggBox:
        """Build the egg-box diagram of J-class `j`. O(m log m) for m members."""
        members = self.get_members(j)
        r, ell = self.r[members], self.l[members]
        rows, columns = np.unique(r), np.unique(ell)
        cells = members[np.lexsort((ell, r))].reshape(len(rows), len(columns), -1)
        return EggBox(
            rows, columns, cells, np.asarray(self.monoid.is_idempotent[cells].any(axis=2))
        )

    @cached_property
    def j_order_edges(self) -> Ints:
        """The sorted pairs (upper, lower) of distinct J-classes that a Cayley edge connects."""
        lower = self.j[np.hstack([self.monoid.right, self.monoid.left])]
        upper = self.j[:, None].astype(np.int64)
        keys = np.sort((upper * self.counts.j + lower)[lower != upper])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return np.column_stack(np.divmod(keys, self.counts.j)).astype(np.int32)

    def find_maximal_elements(self, elements: Ints) -> Ints:
        """Return the first of `elements` in each J-class that is maximal among theirs. O(edges)."""
        present = np.bincount(self.j[elements], minlength=self.counts.j) > 0
        maximal = elements[~find_descendants(self.j_order_edges, present)[self.j[elements]]]
        return maximal[np.sort(np.unique(self.j[maximal], return_index=True)[1])]

    @cached_property
    def _lower_classes(self) -> list[list[int]]:
        lower_classes: list[list[int]] = [[] for _ in range(self.counts.j)]
        for upper, lower in self.j_order_edges.tolist():
            lower_classes[upper].append(lower)
        return lower_classes

    @cached_property
    def ranks(self) -> Ints:
        """The length of the longest chain from λ's class down to each J-class. O(edges)."""
        in_degrees = np.bincount(self.j_order_edges[:, 1], minlength=self.counts.j).tolist()
        ranks, queue = [0] * self.counts.j, [0]
        for upper in queue:
            for lower in self._lower_classes[upper]:
                in_degrees[lower] -= 1
                if not in_degrees[lower]:
                    ranks[lower] = ranks[upper] + 1
                    queue.append(lower)
        return np.array(ranks, np.int32)

    @cached_property
    def covers(self) -> Ints:
        """The sorted covering pairs (upper, lower) of the J-order. O(edges × classes / 64)."""
        if self.counts.j > MAX_ORDERED_CLASSES:
            raise TooLargeError(
                f"there are {self.counts.j:,} J-classes, "
                f"and at most {MAX_ORDERED_CLASSES:,} can be ordered"
            )
        descendant_masks, pairs = [0] * self.counts.j, []
        for upper in np.argsort(-self.ranks).tolist():
            checkpoint()
            for lower in self._lower_classes[upper]:
                descendant_masks[upper] |= descendant_masks[lower]
            for lower in self._lower_classes[upper]:
                if not descendant_masks[upper] >> lower & 1:
                    pairs.append((upper, lower))
                    descendant_masks[upper] |= 1 << lower
        return np.array(sorted(pairs), np.int32).reshape(-1, 2)


def to_green(language: Language, parameter: str = "monoid") -> Green:
    """Return Green's relations of `language`, computing them only if `language` lacks them."""
    green = getattr(language, "green", language)
    return green if isinstance(green, Green) else Green(to_monoid(language, parameter))
