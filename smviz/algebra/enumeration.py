"""The Froidure-Pin enumeration of a transition monoid, vectorised over each word length."""

import numpy as np

from smviz.algebra import limits
from smviz.algebra.automaton import Automaton
from smviz.algebra.transformations import Rows, TransformationSet, grow_array
from smviz.core.alphabet import Word
from smviz.core.arrays import Bools, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.errors import TooLargeError
from smviz.core.sentence import format_count

BATCH_SIZE = 1 << 18
"""The number of transformation entries in a batch of products, chosen to fit the CPU cache."""


class MonoidTooLargeError(TooLargeError):
    """A monoid that exceeds a size limit, which the message names.

    Parameters
    ----------
    cause, source, line
        As for `InputError`.
    """


class Enumeration:
    """The elements of a transition monoid in shortlex order, over the automaton's generators.

    An element's word is `prefix`·`last` and also `first`·`suffix`. An edge of `right` is `reduced`
    if it spells its target's word. The product (b·s)·a requires composing transformations only if
    s·a is reduced.
    """

    def __init__(self, automaton: Automaton, cap: int = limits.DEFAULT_MAX_ELEMENTS) -> None:
        self.automaton, self._cap = automaton, cap
        state_count, k = automaton.generator_table.shape
        self._set = row_set = TransformationSet(state_count)
        self._images = automaton.generator_table.T.astype(row_set.dtype).ravel()
        self._max_bytes = (
            limits.MAX_MONOID_BYTES
            * max(cap, limits.DEFAULT_MAX_ELEMENTS)
            // limits.DEFAULT_MAX_ELEMENTS
        )
        size = row_set.width * row_set.dtype.itemsize + 9 * k + 32
        self._max_elements = min(cap, self._max_bytes // size, (2**31 - 1) // (k + 1))
        self._batch_size = max(BATCH_SIZE // row_set.width, 1)
        self.right: Ints = np.empty((0, k), np.int32)
        self.left: Ints = np.empty((0, k), np.int32)
        self.reduced: Bools = np.empty((0, k), np.bool_)
        self.prefix = self.last = self.first = self.suffix = np.zeros(0, np.int32)
        self._reserve_capacity(1)
        # The padding follows state 0, so it never distinguishes two elements.
        row_set.add_rows(
            np.where(np.arange(row_set.width) < state_count, np.arange(row_set.width), 0)[None]
        )
        self.prefix[0] = self.last[0] = self.first[0] = self.suffix[0] = 0

    def __len__(self) -> int:
        return self._set.row_count

    @property
    def transformations(self) -> Rows:
        """The images by [element, state]. After a failed `run`, only the elements found so far."""
        return self._set.rows[: len(self), : len(self.automaton)]

    def get_generators(self, element: int) -> Word:
        generators = []
        while element:
            generators.append(self.first.item(element))
            element = self.suffix.item(element)
        return tuple(generators)

    def get_word(self, element: int) -> Word:
        return self.automaton.get_generator_letters(self.get_generators(element))

    def run(self) -> None:
        """Enumerate all elements, or raise `MonoidTooLargeError`.

        O(elements × generators + (elements + rules) × states).
        """
        self._multiply_edges(np.arange(self.right.shape[1]), 0, 1)
        self.left[0] = self.right[0]
        start, length = 1, 0
        while start < (end := len(self)):
            if (length := length + 1) > limits.MAX_WORD_LENGTH:
                raise MonoidTooLargeError(
                    "the syntactic monoid has elements whose shortest words are longer than "
                    f"{limits.MAX_WORD_LENGTH:,} letters, which is the limit"
                )
            self._extend_level(start, end)
            start = end

    def _extend_level(self, start: int, end: int) -> None:
        """Compute the edges of the elements in `range(start, end)`, adding the next level.

        A negative entry x is a reference to the entry of `right` at the flat index ~x.
        """
        k, level = self.right.shape[1], slice(start, end)
        suffix = self.suffix[level]
        # a·(p·b) = (a·p)·b
        left_edges = self.left.take(self.prefix[level], axis=0) * k + self.last[level, None]
        self.left[level] = ~left_edges
        # (b·s)·a = b·(s·a)
        suffix_products = self.right.take(suffix, axis=0)
        self.right[level] = self.left.take(suffix_products * k + self.first[level, None])
        self._multiply_edges(
            np.flatnonzero(self.reduced.take(suffix, axis=0)) + start * k, start, end
        )
        right = self.right.reshape(-1)
        unresolved = np.flatnonzero(self.right[level] < 0) + start * k
        while len(unresolved):
            right[unresolved] = values = right.take(~right.take(unresolved))
            unresolved = unresolved[values < 0]
        self.left[level] = right.take(left_edges)

    def _multiply_edges(self, edges: Longs, start: int, end: int) -> None:
        """Compute the targets of `edges`, flat indices into `right`, by composition."""
        state_count, k = self.automaton.generator_table.shape
        self.reduced[start:end] = False
        for offset in range(0, len(edges), self._batch_size):
            checkpoint()
            batch, known_count = edges[offset : offset + self._batch_size], len(self)
            self._reserve_capacity(known_count + len(batch))
            element = batch // k
            letter = batch - element * k
            rows = self._set.rows.take(element, axis=0) + (letter * state_count)[:, None]
            self.right.reshape(-1)[batch], new = self._set.add_rows(self._images.take(rows))
            self.reduced.reshape(-1)[batch.take(new)] = True
            added, element, letter = (
                slice(known_count, len(self)),
                element.take(new),
                letter.take(new),
            )
            self.prefix[added], self.last[added] = element, letter
            if start:
                self.first[added] = self.first.take(element)
                self.suffix[added] = self.right.take(self.suffix.take(element) * k + letter)
            else:
                self.first[added], self.suffix[added] = letter, 0
            if len(self) > self._max_elements:
                limit = (
                    "the cap"
                    if self._max_elements == self._cap
                    else f"all that fit in {self._max_bytes >> 20:,} MB"
                )
                raise MonoidTooLargeError(
                    f"the syntactic monoid has more than "
                    f"{format_count(self._max_elements, 'element')}, which is {limit}"
                )

    def _reserve_capacity(self, row_count: int) -> None:
        if row_count > len(self.right):
            size = min(max(8 * row_count, 2000), self._max_elements + self._batch_size + 1)
            self._set.reserve_capacity(size)
            for name in "right", "left", "reduced", "prefix", "last", "first", "suffix":
                setattr(self, name, grow_array(getattr(self, name), len(self), size))
