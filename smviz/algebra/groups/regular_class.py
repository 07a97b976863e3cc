"""The maximal subgroup and the Rees matrix of a regular J-class."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from smviz.algebra.green import Green, to_green
from smviz.algebra.groups.naming import find_group_name
from smviz.algebra.groups.permutation_group import PermutationGroup
from smviz.algebra.language import Language
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import checkpoint

ZERO_ENTRY = -1


class ReesMatrix(NamedTuple):
    """The sandwich matrix of a J-class, whose elements are uniquely r·g·q for g in the group."""

    rows: Ints
    """An element q of each L-class, all in the R-class of the group."""
    columns: Ints
    """An element r of each R-class, all in the L-class of the group."""
    entries: Ints
    """The product q·r by [row, column], which is in the group, or -1 if it leaves the J-class."""


class RegularClass:
    """A J-class that has an idempotent, as `list_regular_classes` returns it.

    Attributes
    ----------
    j_class
        The class's number in `Green.j`.
    idempotent
        Its first idempotent.
    group
        The elements of that idempotent's H-class, which is a maximal subgroup.
    group_name
        Such as "1", "C2 x C2", "S3" or "D4". If no name is proved, the order and the solvability.
    rees_matrix
        The sandwich matrix, with the idempotent in every entry of a spanning forest.
    """

    def __init__(self, green: Green, j_class: int) -> None:
        self.green, self.j_class = green, j_class
        members = green.get_members(j_class)
        self.idempotent: int = members.item(green.monoid.is_idempotent[members].argmax())
        self.group: Ints = members[green.h[members] == green.h[self.idempotent]]

    @cached_property
    def group_name(self) -> str:
        if len(self.group) == 1:
            return "1"
        # The group acts faithfully on the image of its identity.
        transformations = self.green.monoid.transformations
        image = np.unique(transformations[self.idempotent])
        points = np.zeros(transformations.shape[1], transformations.dtype)
        points[image] = np.arange(len(image))
        return find_group_name(PermutationGroup(points[transformations[self.group][:, image]]))

    @cached_property
    def rees_matrix(self) -> ReesMatrix:
        green, box = self.green, self.green.build_egg_box(self.j_class)
        row = int(box.rows.searchsorted(green.r[self.idempotent]))
        column = int(box.columns.searchsorted(green.l[self.idempotent]))
        cells = np.roll(box.cells, (-row, -column), axis=(0, 1))
        is_group = np.roll(box.groups, (-row, -column), axis=(0, 1)).T
        candidates = cells[0], cells[:, 0]
        qs, rs = (choices[:, 0].copy() for choices in candidates)
        qs[0] = self.idempotent
        if box.order > 1:
            self._normalize_representatives(is_group, candidates, (qs, rs))
        products = green.monoid.multiply_arrays(qs[:, None], rs[None])
        return ReesMatrix(qs, rs, np.where(is_group, products, ZERO_ENTRY))

    def _normalize_representatives(
        self, is_group: Bools, candidates: tuple[Ints, Ints], chosen: tuple[Ints, Ints]
    ) -> None:
        """Update `chosen` along a spanning forest of the bipartite graph `is_group` (Graham).

        Side 0 is the matrix's rows, and side 1 its columns.
        """
        multiply = self.green.monoid.multiply_arrays
        is_new = [np.ones(size, np.bool_) for size in is_group.shape]
        while is_new[0].any():
            queue = [(0, int(is_new[0].argmax()))]
            is_new[0][queue[0][1]] = False
            for side, index in queue:
                checkpoint()
                other = 1 - side
                found = np.flatnonzero((is_group.T if side else is_group)[index] & is_new[other])
                is_new[other][found] = False
                fixed, choices = chosen[side][index : index + 1], candidates[other][found]
                products = multiply(choices, fixed) if side else multiply(fixed, choices)
                chosen[other][found] = choices[products == self.idempotent]
                queue += [(other, neighbour) for neighbour in found.tolist()]


def list_regular_classes(monoid: Language) -> list[RegularClass]:
    """Return the J-classes that have an idempotent, each with its group and its Rees matrix.

    Parameters
    ----------
    monoid
        A `Monoid`, or any other language, whose syntactic monoid is then computed.

    Returns
    -------
    list of RegularClass
        In the order of their numbers. Names and matrices are computed on first access.

    Raises
    ------
    MonoidTooLargeError
        If the monoid exceeds the limits.
    TypeError
        If `monoid` is not a language.
    """
    green = to_green(monoid)
    classes = []
    for j_class in np.flatnonzero(green.is_regular).tolist():
        checkpoint()
        classes.append(RegularClass(green, j_class))
    return classes
