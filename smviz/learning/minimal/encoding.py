"""The SAT encoding of "a model with n states is consistent with the sample".

A model's states are colours. Each graph state has one colour, each colour has one successor for
each side and letter, and the graph's edges and labels agree with them. On the interfix graph,
a·λ = λ·a and (a·x)·b = a·(x·b) make the reachable colours a monoid.

Graph states and squares are encoded on demand, once a solution violates them. The formula is
therefore a relaxation: if it is unsatisfiable, so is the full one.
"""

from collections.abc import Iterator

import numpy as np

from smviz.core.arrays import Bools, Ints
from smviz.core.sample import Label
from smviz.core.word_graph import LEFT, RIGHT, WordGraph
from smviz.learning.minimal.conflicts import FOLDED_STATES, ConflictGraph, iter_bits
from smviz.learning.minimal.formula import TRUE, Choice, Formula

RANKED_STATES_PER_COLOUR = 4  # encoded before any counterexample requires them

SquareKey = tuple[int, int, int]
"""The letter a, the colour x and the letter b of a square."""


class Encoding:
    """The clauses for `size` colours. The first colours are fixed to the states of `clique`.

    Each `_encode` method adds only the clauses that mention a colour >= its `first_colour`.
    """

    def __init__(
        self, formula: Formula, graph: WordGraph, conflicts: ConflictGraph, clique: list[int]
    ) -> None:
        self.size = 0
        self._formula, self._graph, self._conflicts = formula, graph, conflicts
        self._clique = clique
        self._accepting: list[int] = []
        self._tables: list[list[list[Choice]]] = [
            [[] for _ in range(len(graph.alphabet))] for _ in graph.parent
        ]
        """The successor, by [side][letter][colour]."""
        self._colours: dict[int, Choice] = {}
        """The colour of each encoded graph state. Parents come before their children."""
        self._squares: dict[SquareKey, list[int]] = {}
        self._is_used: dict[int, int] = {}
        """For each colour outside the clique, whether an encoded state has it."""
        self._used_after: dict[int, dict[int, int]] = {}
        """`_is_used`, restricted to the states up to each encoded state."""
        self._encoded_ranks = 0

    def extend_colours(self, size: int) -> None:
        """Raise the number of colours to `size`."""
        first_colour, self.size = self.size, size
        self._formula.retract_domains()
        self._accepting += [self._formula.create_literal() for _ in range(first_colour, size)]
        for side in self._tables:
            for table in side:
                table += [{} for _ in range(first_colour, size)]
                for choice in table:
                    self._formula.extend_choice(choice, range(len(choice), size))
        self._encoded_ranks, self._is_used = 0, {}
        for state in self._colours:
            self._encode_state(state, first_colour)
        for square in self._squares:
            self._encode_square(square, first_colour)
        # Every letter is a factor, and its two edges from λ give a·λ = λ·a.
        letters = range(self._graph.levels[1], self._graph.levels[2])
        frequent = self._conflicts.states[: RANKED_STATES_PER_COLOUR * size]
        for state in *self._clique, *frequent, *letters:
            self.add_state(state)

    def add_state(self, state: int) -> None:
        """Encode `state` and its ancestors, unless they are encoded."""
        missing, stack = set(), [state]
        while stack:
            if (state := stack.pop()) >= 0 and state not in self._colours and state not in missing:
                missing.add(state)
                stack += self._graph.parent[:, state].tolist()
        for state in sorted(missing):
            self._colours[state], self._used_after[state] = {}, {}
            self._encode_state(state, 0)

    def add_square(self, square: SquareKey) -> None:
        self._squares[square] = []
        self._encode_square(square, 0)

    def get_tables(self) -> tuple[Ints, int]:
        """Return the last solution's successors by [side, colour, letter], and the colour of λ."""
        get_colour = self._formula.get_colour
        tables = [[list(map(get_colour, table)) for table in side] for side in self._tables]
        return np.array(tables, np.int32).transpose(0, 2, 1), get_colour(self._colours[0])

    def get_accepting(self) -> Bools:
        """Return whether each colour accepts in the last solution."""
        return np.array([self._formula.is_true(literal) for literal in self._accepting])

    def _get_domain(self, state: int, first_colour: int) -> list[int]:
        if state in self._clique:
            return [self._clique.index(state)] if first_colour == 0 else []
        ranks = self._conflicts.ranks
        mask = self._conflicts.masks[ranks[state]] if state in ranks else 0
        return [
            colour
            for colour in range(first_colour, self.size)
            if colour >= len(self._clique) or not mask >> ranks[self._clique[colour]] & 1
        ]

    def _encode_state(self, state: int, first_colour: int) -> None:
        choice, domain = self._colours[state], self._get_domain(state, first_colour)
        self._formula.extend_choice(choice, domain)
        new_choice = {colour: choice[colour] for colour in domain}
        clauses = [
            *self._iter_conflict_clauses(state, new_choice),
            *self._iter_precedence_clauses(state, first_colour),
        ]
        if label := self._graph.labels[state]:
            sign = 1 if label == Label.ACCEPTED else -1
            clauses += [[-is_x, sign * self._accepting[x]] for x, is_x in new_choice.items()]
        if state:
            for side in range(len(self._tables)):
                table = self._tables[side][self._graph.letter[side, state]]
                parent = self._colours[self._graph.parent[side, state]]
                clauses += self._build_step_clauses(parent, table, choice, first_colour)
        self._formula.add_clauses(clauses)

    def _build_step_clauses(
        self, source: Choice, table: list[Choice], target: Choice, first_colour: int
    ) -> list[list[int]]:
        """Return the clauses for `table[source]` = `target`."""
        clauses: list[list[int]] = []
        for x, is_x in source.items():
            row = table[x]
            for y in range(0 if x >= first_colour else first_colour, self.size):
                if y in target:
                    clauses += [-is_x, -row[y], target[y]], [-is_x, row[y], -target[y]]
                else:
                    clauses.append([-is_x, -row[y]])
        return clauses

    def _iter_conflict_clauses(self, state: int, choice: Choice) -> Iterator[list[int]]:
        """Separate `state` from the earlier states that it conflicts with. These are implied."""
        if (rank := self._conflicts.ranks.get(state)) is None:
            return
        for other_rank in iter_bits(self._conflicts.masks[rank] & self._encoded_ranks):
            other = self._colours[self._conflicts.states[other_rank]]
            yield from ([-is_x, -other[x]] for x, is_x in choice.items() if x in other)
        if rank < FOLDED_STATES:
            self._encoded_ranks |= 1 << rank

    def _iter_precedence_clauses(self, state: int, first_colour: int) -> Iterator[list[int]]:
        """Break symmetry: the colours outside the clique first appear in ascending order."""
        before, after = self._is_used, self._used_after[state]
        for colour in range(max(first_colour, len(self._clique)), self.size):
            is_used = after[colour] = self._formula.create_literal()
            was_used = before.get(colour, -TRUE)
            has_colour = self._colours[state].get(colour, -TRUE)
            yield from ([-was_used, is_used], [-has_colour, is_used])
            yield [-is_used, was_used, has_colour]
            if colour > len(self._clique):
                yield [-is_used, before.get(colour - 1, -TRUE)]
        self._is_used = after

    def _encode_square(self, square: SquareKey, first_colour: int) -> None:
        a, x, b = square
        literals = self._squares[square]
        literals += [self._formula.create_literal() for _ in range(first_colour, self.size)]
        result, left, right = (
            dict(enumerate(literals)),
            self._tables[LEFT][a],
            self._tables[RIGHT][b],
        )
        for first, second in (left, right), (right, left):
            self._formula.add_clauses(
                self._build_step_clauses(first[x], second, result, first_colour)
            )
