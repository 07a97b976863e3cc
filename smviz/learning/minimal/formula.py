"""An incremental CNF formula over variables whose domain is a growing range of colours."""

from collections.abc import Iterable
from functools import partial
from itertools import count

from smviz.core.cancelling import checkpoint, run_on_threads

MAX_CLAUSES = 10_000_000
TRUE = 1
"""A literal that always holds."""

Choice = dict[int, int]
"""The literal of each colour that a variable can have."""


class FormulaLimitError(Exception):
    """A formula with more than `MAX_CLAUSES` clauses."""


class Formula:
    """Clauses in Glucose, which can be interrupted and releases the GIL while it solves."""

    def __init__(self) -> None:
        from pysat.solvers import Glucose4

        self._solver = Glucose4()
        self._clause_count = 0
        self._assignment: list[int] = []
        self.create_literal = count(TRUE + 1).__next__
        self.add_clauses([[TRUE]])
        self._overflow = self.create_literal()
        """Satisfies every at-least-one clause of the current colour count."""

    def close(self) -> None:
        self._solver.delete()

    def add_clauses(self, clauses: list[list[int]]) -> None:
        checkpoint()
        self._clause_count += len(clauses)
        if self._clause_count > MAX_CLAUSES:
            raise FormulaLimitError
        add_clause = self._solver.add_clause
        for clause in clauses:
            add_clause(clause)

    def retract_domains(self) -> None:
        """Drop the at-least-one clauses. `extend_choice` must follow for every choice."""
        self.add_clauses([[self._overflow]])
        self._overflow = self.create_literal()

    def extend_choice(self, choice: Choice, colours: Iterable[int]) -> None:
        """Add `colours` to `choice`, and require that it has exactly one colour."""
        clauses = []
        for colour in colours:
            literal = self.create_literal()
            clauses += [[-literal, -other] for other in choice.values()]
            choice[colour] = literal
        self.add_clauses([*clauses, [*choice.values(), self._overflow]])

    def solve(self) -> bool:
        """Return whether the formula is satisfiable. `checkpoint` can cancel the solver."""
        solve = partial(self._solver.solve_limited, [-self._overflow], expect_interrupt=True)
        (is_satisfiable,) = run_on_threads(solve, stop=self._solver.interrupt)
        assert is_satisfiable is not None, (
            "only a cancellation, which raises, interrupts the solver"
        )
        if is_satisfiable:
            self._assignment = self._solver.get_model()
        return bool(is_satisfiable)

    def is_true(self, literal: int) -> bool:
        """Return the value of the positive `literal` in the last satisfying assignment."""
        return literal <= len(self._assignment) and self._assignment[literal - 1] > 0

    def get_colour(self, choice: Choice) -> int:
        """Return the colour of `choice` in the last satisfying assignment."""
        return next(
            colour for colour, literal in choice.items() if self._assignment[literal - 1] > 0
        )
