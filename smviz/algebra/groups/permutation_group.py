"""A finite group whose elements are all listed as permutations."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from smviz.algebra.transformations import Rows
from smviz.core.arrays import Bools, Longs
from smviz.core.cancelling import checkpoint


class PermutationGroup:
    """The group of `permutations`, by [element, point]. A subgroup is a mask of the elements.

    An element is identified by its images of a base, so a product takes O(log order) steps.
    """

    def __init__(self, permutations: Rows) -> None:
        self.permutations = permutations
        base, stabiliser = [], np.arange(len(permutations))
        for point in range(permutations.shape[1]):
            if not (is_fixed := permutations[stabiliser, point] == point).all():
                base.append(point)
                stabiliser = stabiliser[is_fixed]
        self.identity: int = stabiliser.item()
        self._base = np.array(base, np.int64)
        self._base_images = permutations[:, self._base]
        for seed in count():  # until the hash is injective
            self._weights = np.random.default_rng(seed).integers(2**40, size=len(base))
            self._keys, self._elements = np.unique(
                self._base_images @ self._weights, return_index=True
            )
            if len(self._keys) == len(permutations):
                break

    def __len__(self) -> int:
        return len(self.permutations)

    def _find_elements(self, base_images: Rows) -> Longs:
        return np.asarray(self._elements[self._keys.searchsorted(base_images @ self._weights)])

    def multiply_arrays(self, xs: ArrayLike, ys: ArrayLike) -> Longs:
        checkpoint()
        images = self.permutations[np.asarray(ys)[..., None], self._base_images[np.asarray(xs)]]
        return self._find_elements(images)

    def invert_element(self, x: int) -> int:
        return int(self._find_elements(self.permutations[x].argsort()[self._base]))

    @cached_property
    def element_orders(self) -> Longs:
        orders = np.zeros(len(self), np.int64)
        elements, images, exponent = np.arange(len(self)), self._base_images, 1
        while len(elements):
            checkpoint()
            orders[elements] = exponent
            is_active = (images != self._base).any(axis=1)
            elements, exponent = elements[is_active], exponent + 1
            images = self.permutations[elements[:, None], images[is_active]]
        return orders

    def generate_subgroup(self, generators: Iterable[int]) -> Bools:
        factors = np.array(list(generators), np.int64)
        members: Bools = np.arange(len(self)) == self.identity
        frontier = np.array([self.identity])
        while len(frontier):
            products = self.multiply_arrays(frontier[:, None], factors).ravel()
            frontier = np.unique(products[~members[products]])
            members[frontier] = True
        return members

    @cached_property
    def generators(self) -> list[int]:
        """At most log2(order) elements that generate the group."""
        generators: list[int] = []
        while not (members := self.generate_subgroup(generators)).all():
            generators.append(int(np.where(members, 0, self.element_orders).argmax()))
        return generators

    def conjugate_elements(self, xs: ArrayLike, by: int) -> Longs:
        return self.multiply_arrays(self.multiply_arrays(self.invert_element(by), xs), by)

    def compute_normal_closure(self, elements: Iterable[int]) -> tuple[Bools, list[int]]:
        """Return the least normal subgroup that contains `elements`, and generators of it."""
        generators: list[int] = []
        members, queue = self.generate_subgroup(generators), list(elements)
        for element in queue:
            if not members[element]:
                generators.append(element)
                members = self.generate_subgroup(generators)
                queue += [int(self.conjugate_elements(element, by)) for by in self.generators]
        return members, generators

    def _list_commutators(self, generators: list[int]) -> list[int]:
        return [
            int(self.multiply_arrays(self.invert_element(x), self.conjugate_elements(x, y)))
            for index, x in enumerate(generators)
            for y in generators[:index]
        ]

    @cached_property
    def is_abelian(self) -> bool:
        return set(self._list_commutators(self.generators)) <= {self.identity}

    @cached_property
    def is_solvable(self) -> bool:
        """Whether the derived series reaches the trivial group. Each of its terms is normal."""
        generators, order = self.generators, len(self)
        while order > 1:
            members, generators = self.compute_normal_closure(self._list_commutators(generators))
            if order == (order := int(members.sum())):
                return False
        return True

    def list_conjugacy_representatives(self) -> list[int]:
        """Return the first element of each conjugacy class."""
        elements = labels = np.arange(len(self))
        images = [self.conjugate_elements(elements, by) for by in self.generators]
        while (
            labels != (labels := np.minimum.reduce([labels, *(labels[i] for i in images)]))
        ).any():
            checkpoint()
        return [int(element) for element in np.unique(labels)]
