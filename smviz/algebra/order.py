"""The syntactic order: u ≤ v if every context that accepts v also accepts u."""

from functools import cached_property

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language
from smviz.algebra.monoid import Monoid, to_monoid
from smviz.core.alphabet import Word, WordLike
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import checkpoint
from smviz.core.errors import TooLargeError

MAX_ORDERED_ELEMENTS = 8192
"""The maximum size of a monoid for `SyntacticOrder.matrix`, which is quadratic."""
MAX_ORDERED_STATES = 2048
"""The maximum size of the minimal DFA, whose states are compared in pairs."""
MAX_STATE_PAIR_STEPS = 2_000_000_000


def _compute_state_inclusions(automaton: Automaton) -> Bools:
    """Return whether p accepts every word that q accepts, by [p, q], as a greatest fixed point."""
    if len(automaton) > MAX_ORDERED_STATES:
        raise TooLargeError(
            f"the minimal DFA has {len(automaton):,} states, "
            f"and the limit for the syntactic order is {MAX_ORDERED_STATES:,}"
        )
    includes: Bools = automaton.accepting[:, None] >= automaton.accepting
    previous_count, step_count = -1, 0
    while previous_count != (previous_count := int(np.count_nonzero(includes))):
        for targets in automaton.generator_table.T:
            checkpoint()
            if (step_count := step_count + includes.size) > MAX_STATE_PAIR_STEPS:
                raise TooLargeError(
                    f"the syntactic order would take more than {MAX_STATE_PAIR_STEPS:,} steps"
                )
            includes &= includes.take(targets, axis=0).take(targets, axis=1)
    return includes


class SyntacticOrder:
    """The syntactic order: u ≤ v if every context that accepts v also accepts u.

    Parameters
    ----------
    monoid
        A `Monoid`, or any other language, whose syntactic monoid is then computed.

    Raises
    ------
    TooLargeError
        If the monoid exceeds its limits, or its DFA has more than 2,048 states.
    TypeError
        If `monoid` is not a language.
    """

    def __init__(self, monoid: Language) -> None:
        self.monoid: Monoid = to_monoid(monoid)
        self._includes = _compute_state_inclusions(self.monoid.automaton)

    def compare_arrays(self, us: Ints, vs: Ints) -> Bools:
        """Return u ≤ v for the broadcast elements `us` and `vs`. O(pairs × states)."""
        result = np.ones(np.broadcast_shapes(us.shape, vs.shape), np.bool_)
        for images in self.monoid.transformations.T:
            checkpoint()
            result &= self._includes[images[us], images[vs]]
        return result

    def find_context(self, u: int | WordLike, v: int | WordLike) -> tuple[Word, Word] | None:
        """Return words l and r such that l·v·r is accepted and l·u·r is not, or None if u ≤ v.

        Raises
        ------
        InputError
            If an element's number is out of range, or a symbol is unknown.
        """
        monoid, automaton = self.monoid, self.monoid.automaton
        after_u = monoid.transformations[monoid.resolve_element(u, "u")]
        after_v = monoid.transformations[monoid.resolve_element(v, "v")]
        is_included = self._includes[after_u, after_v]
        if is_included.all():
            return None
        state = int(is_included.argmin())
        pair = after_u.item(state), after_v.item(state)
        suffix = automaton.find_suffix(pair, lambda first, second: second and not first)
        assert suffix is not None
        return automaton.access_words[state], suffix

    @cached_property
    def matrix(self) -> Bools:
        """Whether u ≤ v, by [u, v]. Raises `TooLargeError` above 8,192 elements."""
        size = len(self.monoid)
        if size > MAX_ORDERED_ELEMENTS:
            raise TooLargeError(
                f"the monoid has {size:,} elements, "
                f"and at most {MAX_ORDERED_ELEMENTS:,} can be ordered"
            )
        bits = np.full((size, -(-size // 8)), 255, np.uint8)
        for images in self.monoid.transformations.T:
            checkpoint()
            bits &= np.packbits(self._includes.take(images, axis=1), axis=1).take(images, axis=0)
        return np.unpackbits(bits, axis=1, count=size).view(np.bool_)

    @cached_property
    def covers(self) -> Ints:
        """The sorted edges (lower, upper) of the Hasse diagram. The limit is that of `matrix`."""
        # In this linear extension, the first remaining element above u always covers u.
        extension = np.argsort(-self.matrix.sum(axis=1), kind="stable").tolist()
        indices = np.array(extension)
        upper_sets = []
        for element in extension:
            checkpoint()
            row = np.packbits(self.matrix[element].take(indices), bitorder="little")
            upper_sets.append(int.from_bytes(row.tobytes(), "little"))
        pairs = []
        for lower, upper_set in enumerate(upper_sets):
            checkpoint()
            remaining = upper_set ^ 1 << lower
            while remaining:
                upper = (remaining & -remaining).bit_length() - 1
                pairs.append((extension[lower], extension[upper]))
                remaining &= ~upper_sets[upper]
        return np.array(sorted(pairs), np.int32).reshape(-1, 2)
