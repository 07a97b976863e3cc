"""The test for SF: every subgroup of the syntactic monoid must be trivial (Schützenberger)."""

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.enumeration import Enumeration
from smviz.algebra.green import Green
from smviz.algebra.limits import BudgetExceededError, StepBudget
from smviz.algebra.transformations import Rows, compose_transformations, compute_stable_power
from smviz.core.alphabet import Word
from smviz.core.sentence import Term

EQUATION = "x^ω x = x^ω"


def decide_star_free(
    enumeration: Enumeration, green: Green | None, budget: StepBudget
) -> MembershipAnswer | None:
    """Decide SF. If `green` is None, return None unless an enumerated element is periodic."""
    if green and green.is_aperiodic:
        return MembershipAnswer.from_reason(
            "The monoid is aperiodic: every H-class has one element, so no word permutes states. "
            "By Schützenberger's theorem, the language is star-free."
        )
    try:
        element = _find_periodic_row(enumeration.transformations, budget)
    except BudgetExceededError:
        if not green:
            return None
        in_group = np.isin(green.h, green.h[green.monoid.idempotents])
        element = int(np.argmax(in_group & ~green.monoid.is_idempotent))
    return (
        None
        if element is None
        else _build_cycle_answer(enumeration.automaton, enumeration.get_word(element))
    )


def _find_cycle_states(rows: Rows) -> tuple[Rows, Rows]:
    """Return a cycle state for each [row, state] of `rows`, and whether the row moves it."""
    states = compute_stable_power(rows)
    return states, compose_transformations(states, rows) != states


def _find_periodic_row(rows: Rows, budget: StepBudget) -> int | None:
    """Return the index of the first of `rows` that has a cycle longer than 1, or None.

    O(rows × states log states). Batches start small so that an early match is cheap.
    """
    start, states = 0, rows.shape[1]
    while start < len(rows):
        batch = np.ascontiguousarray(rows[start : start + min(start + 16, 2**20 // states + 1)])
        budget.consume_steps(batch.size * states.bit_length())
        if (is_periodic := _find_cycle_states(batch)[1].any(axis=1)).any():
            return start + int(is_periodic.argmax())
        start += len(batch)
    return None


def _build_cycle_answer(automaton: Automaton, x: Word) -> MembershipAnswer:
    action = automaton.compute_transformation(x)
    states, moved = _find_cycle_states(action[None])
    cycle = [int(states[moved].min())]
    while (state := action.item(cycle[-1])) != cycle[0]:
        cycle.append(state)
    sides = x * (len(cycle) + 1), x * len(cycle)
    witness = Witness.from_state(automaton, EQUATION, {"x": x}, sides, cycle[0], tuple(cycle))
    introduction = f" cycles {len(cycle):,} states, so the language counts modulo {len(cycle):,}."
    return MembershipAnswer.from_witness(
        automaton, witness, "The word ", Term(automaton.alphabet.spell(x)), introduction
    )
