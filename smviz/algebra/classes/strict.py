"""Tests for the strictly local and strictly piecewise classes, on state pairs of the DFA."""

import operator

import numpy as np

from smviz.algebra.automaton import Automaton, StatePair
from smviz.algebra.breadth_first import find_shortest_cycle
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.digraph import find_cycle_edges
from smviz.algebra.limits import MAX_TEST_STEPS, StepBudget
from smviz.core.alphabet import Word
from smviz.core.arrays import Bools, Longs
from smviz.core.sentence import Term

SUBSTITUTION = "if u x^ω v and u′ x^ω v′ are {0}, so is u x^ω v′"
DELETION = "if u x v is {0}, so is u v"


def _build_witness(
    law: str, values: dict[str, Word], member: Word, non_member: Word, complement: bool
) -> Witness:
    """Build a witness to `law`. `member` is rejected if `complement` is true, else accepted."""
    if complement:
        return Witness(law.format("rejected"), values, non_member, member)
    return Witness(law.format("accepted"), values, member, non_member)


def _select_automaton(automaton: Automaton, complement: bool) -> Automaton:
    return automaton.build_complement() if complement else automaton


def decide_strictly_local(
    automaton: Automaton, budget: StepBudget, complement: bool, tier: bool
) -> MembershipAnswer:
    """Decide SL: no cycle may connect pairs of distinct live states.

    `complement` and `tier` select coSL, TSL or TcoSL. O(k × states² × generators).
    """
    dfa = _select_automaton(automaton, complement)
    letters = np.flatnonzero(~dfa.is_neutral | (not tier))
    transitions = dfa.generator_table[:, letters]
    fixed = (transitions == np.arange(len(dfa))[:, None]) & dfa.is_live[:, None]
    if (shared_loops := np.flatnonzero(fixed.sum(axis=0) > 1)).size:
        p, q = np.flatnonzero(fixed[:, shared_loops[0]])[:2].tolist()
        return _build_non_local_answer(
            dfa, (p, q), dfa.get_generator_letters([letters[shared_loops[0]]]), complement
        )

    # Only states on cycles matter to the answer, but k depends on all of them.
    uses_all_states = len(dfa) ** 2 * len(letters) < MAX_TEST_STEPS // 100
    states = np.flatnonzero(
        dfa.is_live if uses_all_states else dfa.is_live & find_cycle_edges(transitions).any(axis=1)
    )
    indices = np.full(len(dfa), len(states))
    indices[states] = np.arange(len(states))
    table = np.pad(indices[transitions[states]], [(0, 1), (0, 0)], constant_values=len(states))
    unsynchronized, length = _find_unsynchronized_pairs(table, budget)
    if unsynchronized.any():
        (p, q), cycle = _find_pair_cycle(table, unsynchronized)
        return _build_non_local_answer(
            dfa,
            (states.item(p), states.item(q)),
            dfa.get_generator_letters(letters[list(cycle)]),
            complement,
        )
    subject = ("On the tier, the " if tier else "The ") + (
        "complement" if complement else "language"
    )
    if not uses_all_states:
        return MembershipAnswer.from_reason(f"{subject} has no word that loops on two live states.")
    return MembershipAnswer.from_reason(
        f"{subject} is given by forbidden factors of length k = {length + 1:,} and no less, "
        "counting marks for a word's two ends."
    )


def _find_unsynchronized_pairs(table: Longs, budget: StepBudget) -> tuple[Bools, int]:
    """Find the state pairs that arbitrarily long words keep distinct and live.

    Return their mask and the word length at which it reaches its fixed point. The last state of
    `table` must be dead.
    """
    budget.consume_steps(len(table) ** 2 * 4)
    unsynchronized, length = ~np.eye(len(table), dtype=np.bool_), 0
    unsynchronized[-1] = unsynchronized[:, -1] = False
    while unsynchronized.any():
        next_pairs = np.zeros_like(unsynchronized)
        for targets in table.T:
            budget.consume_steps(unsynchronized.size // 4)
            next_pairs |= unsynchronized.take(targets, axis=0).T.take(targets, axis=0)
        if np.array_equal(next_pairs, unsynchronized):
            break
        unsynchronized, length = next_pairs, length + 1
    return unsynchronized, length


def _find_pair_cycle(table: Longs, unsynchronized: Bools) -> tuple[StatePair, Word]:
    def get_successors(pair: StatePair) -> list[StatePair]:
        targets = zip(table[pair[0]].tolist(), table[pair[1]].tolist(), strict=True)
        return [target if unsynchronized[target] else (0, 0) for target in targets]

    pair, seen = divmod(int(unsynchronized.argmax()), len(unsynchronized)), set()
    while pair not in seen:
        seen.add(pair)
        pair = next(target for target in get_successors(pair) if unsynchronized[target])
    return pair, find_shortest_cycle(pair, get_successors)


def _build_non_local_answer(
    dfa: Automaton, pair: StatePair, x: Word, complement: bool
) -> MembershipAnswer:
    other_suffix = dfa.find_suffix(pair, operator.ne)
    assert other_suffix is not None
    p, q = sorted(pair, key=lambda state: bool(dfa.accepting[dfa.read_word(other_suffix, state)]))
    u, other_prefix, v = (
        dfa.access_words[p],
        dfa.access_words[q],
        dfa.find_suffix((p, p), operator.and_),
    )
    assert v is not None
    values = {"x": x, "u": u, "v": v, "u′": other_prefix, "v′": other_suffix}
    witness = _build_witness(
        SUBSTITUTION, values, other_prefix + x + other_suffix, u + x + other_suffix, complement
    )
    introduction = " is repeated, it still matters what came before it."
    return MembershipAnswer.from_witness(
        dfa, witness, "However often ", Term(dfa.alphabet.spell(x)), introduction
    )


def decide_strictly_piecewise(
    automaton: Automaton, budget: StepBudget, complement: bool
) -> MembershipAnswer:
    """Decide SP, or coSP if `complement` is true, by closure under deleting a letter.

    O(states² × generators).
    """
    dfa = _select_automaton(automaton, complement)
    label = "rejected" if complement else "accepted"
    edge = _find_undeletable_edge(dfa, budget)
    if edge is None:
        return MembershipAnswer.from_reason(
            f"Every {label} word stays {label} when a letter is deleted."
        )
    state, generator = divmod(edge, len(dfa.generators))
    u, x = dfa.access_words[state], dfa.get_generator_letters([generator])
    v = dfa.find_suffix((dfa.read_word(x, state), state), operator.gt)
    assert v is not None
    witness = _build_witness(DELETION, {"u": u, "x": x, "v": v}, u + x + v, u + v, complement)
    return MembershipAnswer.from_witness(
        dfa, witness, f"Not every {label} word stays {label} when a letter is deleted."
    )


def _find_undeletable_edge(dfa: Automaton, budget: StepBudget) -> int | None:
    """Return the flat index of an edge whose target accepts a word that its source rejects."""
    n, k = dfa.generator_table.shape
    edge, kept, deleted = (
        np.arange(n * k),
        dfa.generator_table.ravel(),
        np.arange(n, dtype=np.int32).repeat(k),
    )
    seen = None
    while len(edge):
        if (fails := dfa.accepting[kept] & ~dfa.accepting[deleted]).any():
            return int(edge[fails].min())
        if seen is None:
            budget.consume_steps(n * n)
            seen = np.zeros(n * n, np.bool_)
        pairs = kept.astype(np.int64) * n + deleted
        new = np.flatnonzero(~seen[pairs] & dfa.is_live[kept] & (kept != deleted))
        new = new[np.unique(pairs[new], return_index=True)[1]]
        seen[pairs[new]] = True
        budget.consume_steps(20 * k * len(new))
        edge = np.repeat(edge[new], k)
        kept, deleted = (
            dfa.generator_table[kept[new]].ravel(),
            dfa.generator_table[deleted[new]].ravel(),
        )
    return None
