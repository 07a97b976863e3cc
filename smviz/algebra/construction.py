"""The construction of a transition monoid from its DFA, one product at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smviz.algebra.language import Language
from smviz.algebra.monoid import to_monoid
from smviz.core.alphabet import Word
from smviz.core.arrays import Ints


class ProductStep(NamedTuple):
    """The product of a known element and a letter."""

    factor: int
    letter: int
    word: Word
    """The least word of `factor`, followed by `letter`."""
    element: int
    """The product."""
    is_new: bool
    """False if an earlier word has the same transformation, which gives a relation."""


class MonoidConstruction:
    """The steps that build a syntactic monoid from the minimal DFA, as a sequence of products.

    Each element is multiplied by each letter, in shortlex order. A product is skipped if its word
    contains the left side of a relation. The relations are those of `Monoid.compute_presentation`.

    Parameters
    ----------
    monoid
        A `Monoid`, or any other language, whose syntactic monoid is then computed.

    Raises
    ------
    MonoidTooLargeError
        If the monoid exceeds the limits.
    TypeError
        If `monoid` is not a language.
    """

    def __init__(self, monoid: Language) -> None:
        self.monoid = to_monoid(monoid)
        automaton, edges = self.monoid.automaton, self.monoid.list_computed_edges()
        letters = np.arange(len(automaton.alphabet), dtype=np.int32)
        self._factors: Ints = np.append(np.zeros_like(letters), edges[:, 0])
        self._letters: Ints = np.append(
            letters, np.array(automaton.generators, np.int32)[edges[:, 1]]
        )
        self._products = self.monoid.right[self._factors, automaton.letter_class[self._letters]]
        self.element_counts = np.maximum.accumulate(np.append(0, self._products)) + 1
        """The number of known elements after 0, 1, 2, … steps."""
        self.relation_steps = np.flatnonzero(np.diff(self.element_counts) == 0)
        """The indices of the steps that give a relation."""

    def __len__(self) -> int:
        return len(self._products)

    def __getitem__(self, index: int) -> ProductStep:
        index = range(len(self))[index]
        factor, letter = self._factors.item(index), self._letters.item(index)
        word = *self.monoid.get_word(factor), letter
        element = self._products.item(index)
        return ProductStep(
            factor, letter, word, element, element == self.element_counts.item(index)
        )

    def __iter__(self) -> Iterator[ProductStep]:
        return (self[index] for index in range(len(self)))
