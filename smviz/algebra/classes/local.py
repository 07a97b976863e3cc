"""Tests for LT, LTT and PLT: identities on the sets eSf of an aperiodic monoid.

S is the semigroup of non-empty words, and e and f are idempotents of S. It suffices to take one
idempotent from each maximal regular J-class of S.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from smviz.algebra.breadth_first import find_shortest_word
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.green import Green
from smviz.algebra.limits import StepBudget
from smviz.algebra.monoid import find_separating_context
from smviz.core.alphabet import Word
from smviz.core.arrays import Ints

IDEMPOTENT = "x x = x"
COMMUTATIVE = "x y = y x"
THRESHOLD = "u v u′ = u′ v u"
KNAST = "(u v)^ω u v′ (u′ v′)^ω = (u v)^ω (u′ v′)^ω"
_IN_ESE = "Here e is idempotent, and the other variables lie in eSe."
_IN_ESF = "Here e and f are idempotent, each u lies in eSf and each v in fSe."
_BATCH_SIZE = 1 << 16
PRUNING_THRESHOLD = 100
"""The value of |eSf| × |fSe| below which finding J-maximal elements costs more than it saves."""


class LocalSets:
    """The sets eSf of a monoid. If `tier` is true, S excludes the words with neutral letters."""

    def __init__(self, green: Green, tier: bool) -> None:
        self.green, self.monoid = green, green.monoid
        automaton = self.monoid.automaton
        self._neutral = (
            () if tier else automaton.get_generator_letters(np.flatnonzero(automaton.is_neutral))
        )
        # Only a neutral letter can put the identity of an aperiodic monoid in S.
        idempotents = self.monoid.idempotents
        self.maximal_idempotents = (
            idempotents[:1] if self._neutral else green.find_maximal_elements(idempotents[1:])
        )
        self._tier_suffix = " on the tier" if tier else ""
        self._cost = len(self.monoid.get_word(len(self.monoid) - 1)) + 1
        self._ideals: dict[int, Ints] = {}

    def compute_local_set(self, e: int, f: int, budget: StepBudget) -> Ints:
        """Return the sorted elements of `e`·S·`f`."""
        if e not in self._ideals:
            budget.consume_steps(len(self.monoid) * self._cost)
            self._ideals[e] = np.unique(self.monoid.compute_table_row(e))
        return np.unique(self.multiply_arrays(self._ideals[e], np.array([f], np.int32), budget))

    def multiply_arrays(self, xs: Ints, ys: Ints, budget: StepBudget) -> Ints:
        budget.consume_steps((np.broadcast(xs, ys).size + 2000) * self._cost)
        return self.monoid.multiply_arrays(xs, ys)

    def iter_idempotent_pairs(self, budget: StepBudget) -> Iterator[tuple[int, int, Ints, Ints]]:
        """Yield (e, f, eSf, fSe) for each ordered pair of distinct maximal idempotents."""
        for e, f in permutations(self.maximal_idempotents.tolist(), 2):
            yield e, f, self.compute_local_set(e, f, budget), self.compute_local_set(f, e, budget)

    def get_word(self, element: int) -> Word:
        return self.monoid.get_word(element) or self._neutral

    def build_positive_answer(self, reason: str) -> MembershipAnswer:
        return MembershipAnswer.from_reason(f"{reason}{self._tier_suffix}.")

    def build_negative_answer(
        self, equation: str, elements: dict[str, int], *sides: list[int]
    ) -> MembershipAnswer:
        automaton = self.monoid.automaton
        left_word, right_word = (tuple(a for x in side for a in self.get_word(x)) for side in sides)
        context = find_separating_context(automaton, left_word, right_word)
        assert context
        values = {name: self.get_word(element) for name, element in elements.items()}
        witness = Witness.from_context(
            automaton, equation, values, (left_word, right_word), context
        )
        return MembershipAnswer(
            False,
            (*witness.describe_violation(automaton), " ", _IN_ESF if "f" in values else _IN_ESE),
            witness,
        )


def _iter_batches(row_count: int, width: int) -> Iterator[slice]:
    step = max(_BATCH_SIZE // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, row_count, step))


def _find_related_pair(elements: Ints, classes: Ints) -> tuple[int, int] | None:
    """Return two of `elements` that are in the same one of `classes`, or None."""
    _, first, inverse = np.unique(classes[elements], return_index=True, return_inverse=True)
    representatives = elements[first[inverse]]
    index = int(np.argmax(representatives != elements))
    return (representatives.item(index), elements.item(index)) if index else None


def decide_locally_testable(sets: LocalSets, budget: StepBudget) -> MembershipAnswer:
    """Decide LT: each eSe must be idempotent and commutative (Brzozowski and Simon; McNaughton).

    An idempotent semigroup is commutative if and only if its R and L relations are trivial.
    """
    for e in sets.maximal_idempotents.tolist():
        local = sets.compute_local_set(e, e, budget)
        if len(non_idempotents := local[~sets.monoid.is_idempotent[local]]):
            x = non_idempotents.item(0)
            return sets.build_negative_answer(IDEMPOTENT, {"e": e, "x": x}, [x, x], [x])
        if pair := _find_related_pair(local, sets.green.r) or _find_related_pair(
            local, sets.green.l
        ):
            x, y = pair
            return sets.build_negative_answer(COMMUTATIVE, {"e": e, "x": x, "y": y}, [x, y], [y, x])
    return sets.build_positive_answer("Each eSe is commutative and all idempotent")


def decide_threshold_testable(sets: LocalSets, budget: StepBudget) -> MembershipAnswer:
    """Decide LTT by the identity `THRESHOLD` (Thérien and Weiss; Beauquier and Pin).

    O(|eSe|²), and cubic in the number of J-maximal elements of eSf.
    """
    positive_answer = sets.build_positive_answer(f"The monoid is aperiodic, and {THRESHOLD} holds")
    if np.array_equal(sets.monoid.left, sets.monoid.right):
        return positive_answer
    # For e = f, the identity is equivalent to the commutativity of eSe.
    for e in sets.maximal_idempotents.tolist():
        local = sets.compute_local_set(e, e, budget)
        if failure := _check_threshold_identity(sets, e, e, local, e, budget):
            return failure
    # Factors from eSe and fSf then preserve the identity, so only J-maximal elements are tested.
    for e, f, e_s_f, f_s_e in sets.iter_idempotent_pairs(budget):
        if len(e_s_f) * len(f_s_e) > PRUNING_THRESHOLD:
            budget.consume_steps(4 * len(sets.green.j_order_edges))
            e_s_f, f_s_e = (
                sets.green.find_maximal_elements(e_s_f),
                sets.green.find_maximal_elements(f_s_e),
            )
        for v in f_s_e.tolist():
            if failure := _check_threshold_identity(sets, e, f, e_s_f, v, budget):
                return failure
    return positive_answer


def _check_threshold_identity(
    sets: LocalSets, e: int, f: int, us: Ints, v: int, budget: StepBudget
) -> MembershipAnswer | None:
    uv = sets.multiply_arrays(us, np.array([v], np.int32), budget)
    for batch in _iter_batches(len(us), len(us)):
        differ = sets.multiply_arrays(uv[batch, None], us, budget) != sets.multiply_arrays(
            uv, us[batch, None], budget
        )
        if differ.any():
            row, column = np.argwhere(differ)[0].tolist()
            u, other = us[batch].item(row), us.item(column)
            values = {"e": e, "f": f, "u": u, "v": v, "u′": other}
            return sets.build_negative_answer(THRESHOLD, values, [u, v, other], [other, v, u])
    return None


def decide_dot_depth_one(sets: LocalSets, budget: StepBudget) -> MembershipAnswer:
    """Decide PLT by Knast's identity. O(regular elements of eSf × those of fSe) for each e, f.

    With g = (uv)^ω and h = (u′v′)^ω, the products gu and v′h range over the p of eSf with p R g and
    the q of fSe with q L h. So the equation says that pq = gh for all idempotents g and h of eSe.
    """
    idempotents = {}
    # For e = f it requires p = g and q = h. If so, each p or q has at most one g or h.
    for e in sets.maximal_idempotents.tolist():
        local = sets.compute_local_set(e, e, budget)
        idempotents[e] = local[sets.monoid.is_idempotent[local]]
        g, p = _match_idempotents(local, idempotents[e], sets.green.r)
        if (g != p).any():
            index = int(np.argmax(g != p))
            return _build_knast_counterexample(sets, e, e, g.item(index), p.item(index), e, e)
        h, q = _match_idempotents(local, idempotents[e], sets.green.l)
        if (h != q).any():
            index = int(np.argmax(h != q))
            return _build_knast_counterexample(sets, e, e, e, e, h.item(index), q.item(index))
    for e, f, e_s_f, f_s_e in sets.iter_idempotent_pairs(budget):
        g, p = _match_idempotents(e_s_f, idempotents[e], sets.green.r)
        h, q = _match_idempotents(f_s_e, idempotents[e], sets.green.l)
        for batch in _iter_batches(len(p), len(q)):
            differ = sets.multiply_arrays(p[batch, None], q, budget) != sets.multiply_arrays(
                g[batch, None], h, budget
            )
            if differ.any():
                row, index = np.argwhere(differ)[0].tolist()
                row += batch.start
                return _build_knast_counterexample(
                    sets, e, f, g.item(row), p.item(row), h.item(index), q.item(index)
                )
    return sets.build_positive_answer("Knast's equation holds")


def _match_idempotents(elements: Ints, idempotents: Ints, classes: Ints) -> tuple[Ints, Ints]:
    """Return parallel arrays: one of `idempotents`, and each of `elements` in the same class."""
    idempotent_by_class = np.full(len(classes), -1, np.int32)
    idempotent_by_class[classes[idempotents]] = idempotents
    matches = idempotent_by_class[classes[elements]]
    return matches[matches >= 0], elements[matches >= 0]


def _build_knast_counterexample(
    sets: LocalSets, e: int, f: int, g: int, p: int, h: int, q: int
) -> MembershipAnswer:
    """Build the negative answer with u = `p` and v′ = `q`, where uv = `g` and u′v′ = `h`."""
    monoid = sets.monoid

    def find_path(table: Ints, classes: Ints, start: int, end: int) -> Word:
        result = find_shortest_word(
            [start],
            lambda x: table[x].tolist() if classes[x] == classes[end] else [],
            lambda x: x == end,
        )
        assert result
        return monoid.automaton.get_generator_letters(result.word)

    v = monoid.multiply_elements(
        monoid.evaluate_word(find_path(monoid.right, sets.green.r, p, g), f), e
    )
    u = monoid.multiply_elements(
        monoid.evaluate_word(find_path(monoid.left, sets.green.l, q, h)[::-1], e), f
    )
    values = {"e": e, "f": f, "u": p, "v": v, "u′": u, "v′": q}
    return sets.build_negative_answer(KNAST, values, [g, p, q, h], [g, h])
