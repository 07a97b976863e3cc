"""State elimination, in orders that keep the resulting term small."""

import random
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.regex_terms import RegexTerm, TermFactory
from smviz.core.cancelling import checkpoint
from smviz.core.errors import TooLargeError

MAX_ELIMINATED_STATES = 1_000
_ORDER_COUNT = 8
_STEPS_PER_AUTOMATON = 60_000
"""No further elimination order is tried on an automaton after this many steps."""
_START, _END = -1, -2


def find_smallest_term(
    factory: TermFactory, max_size: int, automaton: Automaton, is_reversed: bool = False
) -> RegexTerm | None:
    """Return the best term of several elimination orders, or None if each exceeds `max_size`."""
    if len(automaton) > MAX_ELIMINATED_STATES:
        return None
    letters = defaultdict(list)
    for source, letter in np.argwhere(automaton.is_live[automaton.table]).tolist():
        letters[source, automaton.table.item(source, letter)].append(letter)
    ends = [(_START, 0), *((q, _END) for q in np.flatnonzero(automaton.accepting).tolist())]
    labels = {edge: factory.create_letters(items) for edge, items in letters.items()}
    labels |= dict.fromkeys(ends, factory.empty_word)
    if is_reversed:
        swap = {_START: _END, _END: _START}
        labels = {(swap.get(q, q), swap.get(p, p)): term for (p, q), term in labels.items()}
    best, rng = None, random.Random(0)
    step_limit = factory.step_count + _STEPS_PER_AUTOMATON
    for attempt in range(_ORDER_COUNT):
        graph = _LabelledGraph(factory, labels)
        get_noise = partial(rng.uniform, 1, 1 + attempt)
        with suppress(TooLargeError):
            best = graph.eliminate_states(best.size - 1 if best else max_size, get_noise) or best
        if factory.step_count > step_limit:
            break
    return best


class _LabelledGraph:
    """A generalised automaton, whose edges have terms."""

    def __init__(self, factory: TermFactory, labels: dict[tuple[int, int], RegexTerm]) -> None:
        self.factory = factory
        self.outgoing: dict[int, dict[int, RegexTerm]] = defaultdict(dict)
        self.incoming: dict[int, dict[int, RegexTerm]] = defaultdict(dict)
        self.loops: dict[int, RegexTerm] = {}
        self.size = 0
        for (source, target), term in labels.items():
            self._add_edge(source, target, term)

    def _add_edge(self, source: int, target: int, term: RegexTerm) -> None:
        labels = self.loops if source == target else self.outgoing[source]
        if old := labels.get(target):
            term = self.factory.create_union(old, term)
        self.size += term.size - (old.size if old else 0)
        labels[target] = term
        if source != target:
            self.incoming[target][source] = term

    def _compute_weight(self, state: int) -> int:
        """Return the growth of `size` that eliminating `state` causes, before simplification."""
        ins, outs = self.incoming[state].values(), self.outgoing[state].values()
        loop_size = self.loops[state].size if state in self.loops else 0
        return (
            sum(term.size for term in ins) * (len(outs) - 1)
            + sum(term.size for term in outs) * (len(ins) - 1)
            + loop_size * (len(ins) * len(outs) - 1)
        )

    def eliminate_states(self, max_size: int, get_noise: Callable[[], float]) -> RegexTerm | None:
        """Eliminate by least weight, each multiplied by a noise. Return None past `max_size`."""
        states = [state for state in self.outgoing if state >= 0]
        weights = {state: (self._compute_weight(state) + 1) * get_noise() for state in states}
        while weights:
            checkpoint()
            state = min(weights, key=weights.__getitem__)
            del weights[state]
            self.factory.step_count += len(weights) // 16
            # Later simplifications can shrink the labels, but rarely to a third.
            if self.size + self._compute_weight(state) > 3 * max_size + 50:
                return None
            for neighbour in self._eliminate_state(state):
                if neighbour >= 0:
                    weights[neighbour] = (self._compute_weight(neighbour) + 1) * get_noise()
        term = self.outgoing[_START][_END]
        return term if term.size <= max_size else None

    def _eliminate_state(self, state: int) -> list[int]:
        """Replace the paths through `state` by edges, and return its neighbours."""
        ins, outs = self.incoming.pop(state), self.outgoing.pop(state)
        loop = self.loops.pop(state, self.factory.empty_word)
        self.size -= sum(term.size for term in (loop, *ins.values(), *outs.values()))
        star = self.factory.create_star(loop)
        for target in outs:
            del self.incoming[target][state]
        for source, before in ins.items():
            del self.outgoing[source][state]
            for target, after in outs.items():
                self._add_edge(source, target, self.factory.create_product(before, star, after))
        return [*ins, *outs]
