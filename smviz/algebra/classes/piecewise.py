"""The test for PT: every J-class must have one element (Simon).

This holds if and only if the minimal DFA has no cycles except self-loops, and b (ab)^ω = (ab)^ω for
all letters a and b.
"""

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.breadth_first import find_shortest_cycle
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.digraph import find_cycle_edges
from smviz.algebra.limits import StepBudget
from smviz.algebra.transformations import compute_stable_power

RIGHT_TRIVIAL = "(x y)^ω x = (x y)^ω"
LEFT_TRIVIAL = "y (x y)^ω = (x y)^ω"


def decide_piecewise_testable(automaton: Automaton, budget: StepBudget) -> MembershipAnswer:
    """Decide PT for the minimal `automaton`. O(generators² × states log states)."""
    if witness := find_r_witness(automaton):
        return MembershipAnswer.from_witness(automaton, witness, "An R-class has several elements.")
    if witness := _find_l_witness(automaton, budget):
        return MembershipAnswer.from_witness(automaton, witness, "An L-class has several elements.")
    return MembershipAnswer.from_reason("Every J-class has one element.")


def find_r_witness(automaton: Automaton) -> Witness | None:
    transitions = automaton.generator_table
    cycle_edges = np.argwhere(
        find_cycle_edges(transitions) & (transitions != np.arange(len(transitions))[:, None])
    )
    if not len(cycle_edges):
        return None
    state = int(cycle_edges[0, 0])

    def get_non_loop_successors(node: int) -> list[int]:
        return (
            [-1 if target == node else target for target in transitions[node].tolist()]
            if node >= 0
            else []
        )

    word = automaton.get_generator_letters(find_shortest_cycle(state, get_non_loop_successors))
    values = {"x": word[:1], "y": word[1:]}
    return Witness.from_state(automaton, RIGHT_TRIVIAL, values, (word + word[:1], word), state)


def _find_l_witness(automaton: Automaton, budget: StepBudget) -> Witness | None:
    actions = automaton.generator_table.T
    for a, action in enumerate(actions):
        budget.consume_steps(actions.size * len(automaton).bit_length())
        stable_powers = compute_stable_power(np.ascontiguousarray(actions[:, action]))
        if len(
            violations := np.argwhere(
                np.take_along_axis(stable_powers, actions, axis=1) != stable_powers
            )
        ):
            b, state = violations[0].tolist()
            x, y = automaton.get_generator_letters([a]), automaton.get_generator_letters([b])
            pair, power = [state, automaton.read_word(y, state)], 0
            while pair != (next_pair := [automaton.read_word(x + y, q) for q in pair]):
                pair, power = next_pair, power + 1
            loop = (x + y) * max(power, 1)
            return Witness.from_state(
                automaton, LEFT_TRIVIAL, {"x": x, "y": y}, (y + loop, loop), state
            )
    return None
