"""The test for Zp: the monoid must be a group of prime order. It needs only the minimal DFA."""

from math import isqrt

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.limits import StepBudget
from smviz.core.alphabet import Word

INVERTIBLE = "x^ω = λ"
COMMUTATIVE = "x y = y x"
NO_SUBGROUP = "x = λ, if x^{} = λ"


def decide_prime_group(automaton: Automaton, budget: StepBudget) -> MembershipAnswer:
    """Decide Zp for the minimal `automaton`. O(generators² × states).

    The order of a commutative syntactic group equals the state count of its minimal DFA.
    """
    if witness := find_non_invertible_witness(automaton):
        return MembershipAnswer.from_witness(automaton, witness, "The monoid is not a group.")
    if witness := find_non_commutative_witness(automaton, budget):
        return MembershipAnswer.from_witness(
            automaton, witness, "The monoid is a group, but not a commutative one."
        )
    order = len(automaton)
    if order == 1:
        return MembershipAnswer(
            False, ("The monoid is the group of order 1, which is not a prime.",)
        )
    if all(order % divisor for divisor in range(2, isqrt(order) + 1)):
        return MembershipAnswer.from_reason(
            f"The monoid is the cyclic group of prime order {order:,}."
        )
    introduction = f"The monoid is a group of order {order:,}, so it has a proper subgroup."
    return MembershipAnswer.from_witness(automaton, _find_subgroup_witness(automaton), introduction)


def _measure_orbit(automaton: Automaton, x: Word, state: int) -> tuple[int, int]:
    """Return the tail length and the period of the orbit of `state` under the word `x`."""
    visits: dict[int, int] = {}
    while state not in visits:
        visits[state] = len(visits)
        state = automaton.read_word(x, state)
    return visits[state], len(visits) - visits[state]


def find_non_invertible_witness(automaton: Automaton) -> Witness | None:
    for letter in automaton.generators:
        in_degrees = np.bincount(automaton.table[:, letter], minlength=len(automaton))
        if not in_degrees.all():
            x, state = (letter,), int(in_degrees.argmin())
            tail, period = _measure_orbit(automaton, x, state)
            power = x * (tail + -tail % period)
            return Witness.from_state(automaton, INVERTIBLE, {"x": x}, (power, ()), state)
    return None


def find_non_commutative_witness(automaton: Automaton, budget: StepBudget) -> Witness | None:
    transitions = automaton.generator_table
    for a, action in enumerate(transitions.T):
        budget.consume_steps(transitions.size)
        if len(violations := np.argwhere(transitions[action] != action[transitions])):
            state, b = violations[0].tolist()
            x, y = automaton.get_generator_letters([a]), automaton.get_generator_letters([b])
            return Witness.from_state(
                automaton, COMMUTATIVE, {"x": x, "y": y}, (x + y, y + x), state
            )
    return None


def _find_subgroup_witness(automaton: Automaton) -> Witness:
    letter = automaton.get_generator_letters([int(automaton.is_neutral.argmin())])
    period = _measure_orbit(automaton, letter, 0)[1]
    prime = next(divisor for divisor in range(2, period + 1) if period % divisor == 0)
    x = letter * (period // prime)
    return Witness.from_state(automaton, NO_SUBGROUP.format(prime), {"x": x}, (x, ()), 0)
