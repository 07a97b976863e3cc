"""Evaluation of ω-terms in a monoid, on arrays of assignments."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from smviz.algebra.green import Green
from smviz.algebra.identity_syntax import OmegaTerm, PowerTerm, Product
from smviz.algebra.limits import StepBudget
from smviz.algebra.transformations import Rows
from smviz.core.alphabet import Word
from smviz.core.arrays import Ints

MAX_EXPANDED_LENGTH = 60
"""A power with more letters is spelled as the least word of its element."""
_MIN_OPERATION_STEPS = 2000
"""The fixed cost of an array operation, in array cells."""


class TermEvaluator:
    """Multiplies along the right Cayley graph, or by lookup after `build_table`."""

    def __init__(self, green: Green, budget: StepBudget) -> None:
        self.green, self.monoid, self.budget = green, green.monoid, budget
        self._table: Rows | None = None
        self._power_tables: dict[tuple[bool, int], Rows] = {}
        self._group_identities = np.full(green.counts.h, -1, np.int32)
        self._group_identities[green.h[self.monoid.idempotents]] = self.monoid.idempotents

    def build_table(self) -> None:
        self._table = self.monoid.compute_table().ravel()

    def _multiply_arrays(self, xs: Rows, ys: Rows) -> Rows:
        size = max(np.broadcast(xs, ys).size, _MIN_OPERATION_STEPS)
        if self._table is None:
            word_length = len(self.monoid.get_word(int(ys.max())))
            self.budget.consume_steps(4 * size * (word_length + 1))
            return self.monoid.multiply_arrays(xs, ys)
        self.budget.consume_steps(size)
        return np.asarray(self._table.take(np.multiply(xs, len(self.monoid), dtype=np.int32) + ys))

    def _compute_idempotent_powers(self, xs: Rows) -> Ints:
        """Square `xs` until each is in a group, and return the identities of those groups."""
        while (identities := self._group_identities.take(self.green.h.take(xs))).min() < 0:
            xs = self._multiply_arrays(xs, xs)
        return identities

    def _compute_inverses(self, xs: Rows, identities: Rows) -> Rows:
        """Return x^(ω-1) for each of `xs`, given its idempotent power in `identities`."""
        powers = identities
        while not (is_done := (products := self._multiply_arrays(powers, xs)) == identities).all():
            powers = np.where(is_done, powers, products)
        return powers

    def _compute_powers(self, xs: Rows, has_omega: bool, offset: int) -> Rows:
        result = self._compute_idempotent_powers(xs) if has_omega else np.zeros_like(xs)
        if offset < 0:
            xs, offset = self._compute_inverses(xs, result), -offset
        while offset:
            if offset & 1:
                result = self._multiply_arrays(result, xs)
            if offset := offset >> 1:
                xs = self._multiply_arrays(xs, xs)
        return result

    def _look_up_powers(self, xs: Rows, has_omega: bool, offset: int) -> Rows:
        exponent = has_omega, offset
        if exponent not in self._power_tables:
            if xs.size < len(self.monoid):
                return self._compute_powers(xs, *exponent)
            elements = np.arange(len(self.monoid), dtype=np.int32)
            self._power_tables[exponent] = self._compute_powers(elements, *exponent)
        self.budget.consume_steps(xs.size)
        return np.asarray(self._power_tables[exponent].take(xs))

    def evaluate_term(self, term: OmegaTerm, values: dict[OmegaTerm, Rows]) -> Rows:
        """Return the value of `term`. `values` has each variable's, and gains each subterm's."""
        if term not in values:
            if isinstance(term, PowerTerm):
                bases = self.evaluate_term(term.base, values)
                values[term] = self._look_up_powers(bases, term.has_omega, term.offset)
            else:
                assert isinstance(term, Product)
                factors = [self.evaluate_term(factor, values) for factor in term.factors]
                values[term] = reduce(self._multiply_arrays, factors or [np.zeros(1, np.int32)])
        return values[term]

    def expand_term(self, term: OmegaTerm, words: Mapping[str, Word]) -> Word:
        """Return `term` as a word, with `words` for its variables and the least exponent for ω."""
        if isinstance(term, str):
            return words[term]
        if isinstance(term, Product):
            return tuple(
                letter for part in term.factors for letter in self.expand_term(part, words)
            )
        base = self.expand_term(term.base, words)
        element = self.monoid.evaluate_word(base)
        exponent = term.offset
        if term.has_omega:
            omega = self.monoid.compute_idempotent_power(element).exponent
            exponent = omega + (term.offset if term.offset >= 0 else term.offset % omega)
        if len(base) * exponent <= MAX_EXPANDED_LENGTH:
            return base * exponent if base else ()
        powers = self._compute_powers(np.array([element], np.int32), False, exponent)
        return self.monoid.get_word(powers.item())
