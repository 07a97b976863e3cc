"""Construction of a complete DFA from arcs, by the subset construction if necessary."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Alphabet
from smviz.core.cancelling import checkpoint
from smviz.core.errors import TooLargeError

MAX_STATES = 50_000
MAX_STEPS = 5_000_000
"""The maximum number of arcs that the constructions of one automaton may follow."""
MAX_CELLS = 20_000_000
"""The maximum transition table size, in states × letters."""

Arc = tuple[Hashable, str | None, Hashable]
"""A tuple (source, symbol, target). The symbol of an ε-arc is None."""


class SubsetBudget:
    """The step count of all subset and product constructions that build one automaton."""

    def __init__(self, max_steps: int | None = None) -> None:
        self.max_steps = max_steps or MAX_STEPS
        self.step_count = 0

    def consume_steps(self, step_count: int, state_count: int) -> None:
        """Raise `TooLargeError` if the steps so far, or `state_count`, exceed their limit."""
        self.step_count += step_count
        if state_count > MAX_STATES or self.step_count > self.max_steps:
            raise TooLargeError(
                "making the automaton deterministic exceeds the limit of "
                f"{MAX_STATES:,} states or {self.max_steps:,} steps"
            )


def from_arcs(
    arcs: Sequence[Arc],
    starts: Sequence[Hashable],
    accepting: Collection[Hashable],
    symbols: Iterable[str] = (),
    budget: SubsetBudget | None = None,
) -> Automaton:
    """Build a complete DFA over `symbols` and the symbols of `arcs`. Missing arcs reject."""
    sources, labels, targets = zip(*arcs, strict=True) if arcs else ((), (), ())
    used_symbols, final = set(labels), set(accepting)
    alphabet = Alphabet.from_symbols(
        [*symbols, *(symbol for symbol in used_symbols if symbol is not None)]
    )
    if len(starts) == 1 and None not in used_symbols:
        index = {q: i for i, q in enumerate(dict.fromkeys([*starts, *sources, *targets]))}
        _check_table_size(len(index), alphabet)
        rows, target_indices = (
            np.fromiter(map(index.get, part), np.int32) for part in (sources, targets)
        )
        columns = np.fromiter(map(alphabet.index.get, labels), np.int32)
        table = np.full((len(index), len(alphabet)), -1, np.int32)
        table[rows, columns] = target_indices
        if (table[rows, columns] == target_indices).all():
            return Automaton.from_table(alphabet, table, [state in final for state in index])
    return _determinize_arcs(arcs, starts, final, alphabet, budget or SubsetBudget())


def intersect_automata(first: Automaton, second: Automaton, budget: SubsetBudget) -> Automaton:
    """Return the reachable part of the product of two DFAs over the same alphabet."""
    both = Automaton(
        first.alphabet,
        np.vstack([first.table, second.table + len(first)]),
        np.append(first.accepting, second.accepting),
    )
    pairs, rows = [(0, len(first))], []
    numbers = {pairs[0]: 0}
    for pair in pairs:
        checkpoint()
        row = []
        for successor in both.get_pair_successors(pair):
            row.append(numbers.setdefault(successor, len(pairs)))
            if row[-1] == len(pairs):
                pairs.append(successor)
        rows.append(row)
        budget.consume_steps(len(row) + 1, len(pairs))
    _check_table_size(len(rows), both.alphabet)
    table = np.array(rows, np.int32)[:, both.letter_class]
    return Automaton.from_table(both.alphabet, table, both.accepting[np.array(pairs)].all(axis=1))


def _check_table_size(state_count: int, alphabet: Alphabet) -> None:
    if state_count * len(alphabet) > MAX_CELLS:
        raise TooLargeError(
            f"the automaton has {state_count:,} states and {len(alphabet):,} symbols, "
            f"and the limit for their product is {MAX_CELLS:,}"
        )


class _SubsetIndex:
    """An index that numbers ε-closed state sets in discovery order and enforces the limits."""

    def __init__(self, epsilon_arcs: dict[Hashable, list[Hashable]], budget: SubsetBudget) -> None:
        self.epsilon_arcs = epsilon_arcs
        self.budget = budget
        self.subsets: list[frozenset[Hashable]] = []
        self.numbers: dict[frozenset[Hashable], int] = {}

    def add_closure(self, states: Iterable[Hashable]) -> int:
        closed, queue = set(), list(states)
        for state in queue:
            if state not in closed:
                closed.add(state)
                queue += self.epsilon_arcs.get(state, ())
        index = self.numbers.setdefault(subset := frozenset(closed), len(self.subsets))
        if index == len(self.subsets):
            self.subsets.append(subset)
        self.budget.consume_steps(len(queue) + 1, len(self.subsets))
        return index


def _determinize_arcs(
    arcs: Sequence[Arc],
    starts: Sequence[Hashable],
    final: set[Hashable],
    alphabet: Alphabet,
    budget: SubsetBudget,
) -> Automaton:
    epsilon_arcs, pairs = defaultdict(list), defaultdict(set)
    for source, symbol, target in arcs:
        if symbol is None:
            epsilon_arcs[source].append(target)
        else:
            pairs[symbol].add((source, target))
    # Letters with the same arcs share a column.
    column_indices: dict[frozenset[tuple[Hashable, Hashable]], int] = {}
    columns = [
        column_indices.setdefault(frozenset(pairs[s]), len(column_indices))
        for s in alphabet.symbols
    ]
    transitions = defaultdict(list)
    for column, arc_set in enumerate(column_indices):
        for source, target in arc_set:
            transitions[source].append((column, target))

    subsets, rows = _SubsetIndex(epsilon_arcs, budget), []
    subsets.add_closure(starts)
    for subset in subsets.subsets:
        checkpoint()
        reached: list[list[Hashable]] = [[] for _ in column_indices]
        for state in subset:
            for column, target in transitions.get(state, ()):
                reached[column].append(target)
        rows.append(list(map(subsets.add_closure, reached)))
    _check_table_size(len(rows), alphabet)
    accepting = [not final.isdisjoint(subset) for subset in subsets.subsets]
    return Automaton.from_table(alphabet, np.array(rows, np.int32)[:, columns], accepting)
