"""Membership in the varieties, from the minimal DFA or Green's relations. Each is O(edges)."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.breadth_first import find_shortest_word
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.classes.membership import (
    BUDGET_EXCEEDED,
    NEEDS_MONOID,
    propagate_membership,
    propagate_non_membership,
)
from smviz.algebra.classes.piecewise import find_r_witness
from smviz.algebra.classes.prime import find_non_commutative_witness, find_non_invertible_witness
from smviz.algebra.classes.varieties import ALL_CLASSES, ALL_INCLUSIONS, EQUAL_CLASSES, VARIETIES
from smviz.algebra.green import Green
from smviz.algebra.limits import BudgetExceededError, StepBudget
from smviz.algebra.monoid import Monoid
from smviz.core.alphabet import Word
from smviz.core.arrays import Ints

_REASONS = {
    "commutative": ("Any two letters commute.", "Two letters do not commute."),
    "idempotent": ("Every element is idempotent.", "An element is not idempotent."),
    "group": ("Every letter permutes the states.", "A letter has no inverse."),
    "r_trivial": ("Every R-class has one element.", "An R-class has several elements."),
    "l_trivial": ("Every L-class has one element.", "An L-class has several elements."),
    "da": (
        "Every element of a regular J-class is idempotent.",
        "A regular J-class has an element that is not idempotent.",
    ),
    "definite": (
        "Every idempotent of S absorbs the letters before it.",
        "Suffixes of no bounded length decide membership.",
    ),
    "reverse_definite": (
        "Every idempotent of S absorbs the letters after it.",
        "Prefixes of no bounded length decide membership.",
    ),
    "generalized_definite": (
        "eSe = {e} for every idempotent e of S.",
        "A word's middle matters, however long its ends are.",
    ),
    "nilpotent": (
        "The only idempotent of S is a zero.",
        "The language and its complement are infinite.",
    ),
}
"""By variety: the reason for a yes, and the introduction of a witness."""


def _build_witness(monoid: Monoid, key: str, values: dict[str, Word], *sides: Word) -> Witness:
    left, right = (monoid.transformations[monoid.evaluate_word(side)] for side in sides)
    state = int((left != right).argmax())
    equation = VARIETIES[key].identity
    return Witness.from_state(monoid.automaton, equation, values, (sides[0], sides[1]), state)


def _expand_omega_power(monoid: Monoid, word: Word) -> Word:
    return word * monoid.compute_idempotent_power(word).exponent


def _find_path(monoid: Monoid, table: Ints, start: int, is_goal: Callable[[int], bool]) -> Word:
    path = find_shortest_word([start], lambda element: table[element].tolist(), is_goal)
    assert path
    return monoid.automaton.get_generator_letters(path.word)


def _find_idempotent_witness(green: Green) -> Witness | None:
    monoid = green.monoid
    if monoid.is_idempotent.all():
        return None
    x = monoid.get_word(int(monoid.is_idempotent.argmin()))
    return _build_witness(monoid, "idempotent", {"x": x}, x + x, x)


def _find_l_witness(green: Green) -> Witness | None:
    """If y·m ≠ m and x·y·m = m, then (xy)^ω fixes m and y(xy)^ω does not."""
    monoid = green.monoid
    if green.counts.l == len(monoid):
        return None
    is_moved = monoid.left != np.arange(len(monoid))[:, None]
    is_inner = is_moved & (green.l[monoid.left] == green.l[:, None])
    element, generator = divmod(int(is_inner.argmax()), is_inner.shape[1])
    y = monoid.automaton.get_generator_letters([generator])
    x = _find_path(monoid, monoid.left, monoid.left.item(element, generator), element.__eq__)[::-1]
    loop = _expand_omega_power(monoid, x + y)
    return _build_witness(monoid, "l_trivial", {"x": x, "y": y}, y + loop, loop)


def _find_da_witness(green: Green) -> Witness | None:
    """If e = x·y is an idempotent in the R-class of x, then e·x·e = e implies x·x = x."""
    monoid = green.monoid
    is_violation = green.is_regular[green.j] & ~monoid.is_idempotent
    if not is_violation.any():
        return None
    element = int(is_violation.argmax())

    def is_goal(other: int) -> bool:
        return bool(monoid.is_idempotent[other] and green.r[other] == green.r[element])

    x, y = monoid.get_word(element), _find_path(monoid, monoid.right, element, is_goal)
    return _build_witness(monoid, "da", {"x": x, "y": y}, x + y + x + x + y, x + y)


def _get_semigroup_idempotents(monoid: Monoid) -> Ints:
    return monoid.idempotents[monoid.semigroup_start :]


def _find_definite_witness(key: str, green: Green) -> Witness | None:
    monoid, is_suffix = green.monoid, key == "definite"
    idempotents = _get_semigroup_idempotents(monoid)
    is_moved = (monoid.left if is_suffix else monoid.right)[idempotents] != idempotents[:, None]
    if not is_moved.any():
        return None
    index, generator = divmod(int(is_moved.argmax()), is_moved.shape[1])
    x = monoid.find_nonempty_word(idempotents.item(index))
    y = monoid.automaton.get_generator_letters([generator])
    return _build_witness(monoid, key, {"x": x, "y": y}, y + x if is_suffix else x + y, x)


def _find_generalized_definite_witness(green: Green) -> Witness | None:
    """Test one idempotent e. If all lie in the minimal ideal, their eSe are isomorphic groups."""
    monoid = green.monoid
    idempotents = _get_semigroup_idempotents(monoid)
    if not len(idempotents):
        return None
    # Only the idempotents of the minimal ideal have the minimal rank.
    rows = monoid.transformations[idempotents]
    e = idempotents.item((rows == np.arange(rows.shape[1])).sum(axis=1).argmax())
    is_changed = monoid.compute_table_row(e)[monoid.compute_table_column(e)] != e
    if not is_changed.any():
        return None
    x, y = monoid.find_nonempty_word(e), monoid.get_word(int(is_changed.argmax()))
    return _build_witness(monoid, "generalized_definite", {"x": x, "y": y}, x + y + x, x)


def _find_nilpotent_witness(green: Green) -> Witness | None:
    return _find_definite_witness("definite", green) or _find_definite_witness(
        "reverse_definite", green
    )


_MONOID_TESTS: dict[str, Callable[[Green], Witness | None]] = {
    "idempotent": _find_idempotent_witness,
    "l_trivial": _find_l_witness,
    "da": _find_da_witness,
    "definite": partial(_find_definite_witness, "definite"),
    "reverse_definite": partial(_find_definite_witness, "reverse_definite"),
    "generalized_definite": _find_generalized_definite_witness,
    "nilpotent": _find_nilpotent_witness,
}


def decide_varieties(
    automaton: Automaton, green: Green | None, class_answers: Mapping[str, MembershipAnswer]
) -> dict[str, MembershipAnswer]:
    """Return an answer for each of `VARIETIES`. Without `green`, inclusions decide some."""
    tests: dict[str, Callable[[], Witness | None]] = {
        "commutative": partial(find_non_commutative_witness, automaton, StepBudget()),
        "group": partial(find_non_invertible_witness, automaton),
        "r_trivial": partial(find_r_witness, automaton),
    }
    if green:
        tests |= {key: partial(test, green) for key, test in _MONOID_TESTS.items()}
    answers = dict.fromkeys(ALL_CLASSES, NEEDS_MONOID) | dict(class_answers)
    for key, find_witness in tests.items():
        reason, introduction = _REASONS[key]
        try:
            witness = find_witness()
        except BudgetExceededError:
            answers[key] = BUDGET_EXCEEDED
            continue
        answers[key] = (
            MembershipAnswer.from_witness(automaton, witness, introduction)
            if witness
            else MembershipAnswer.from_reason(reason)
        )
    propagate_membership(answers, ALL_INCLUSIONS)
    propagate_non_membership(answers, ALL_INCLUSIONS)
    return {key: answers[EQUAL_CLASSES.get(key, key)] for key in VARIETIES}
