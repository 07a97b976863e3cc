"""The test of a typed identity or inequality, by evaluating every assignment."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from smviz.algebra.classes.answer import Witness
from smviz.algebra.green import Green, to_green
from smviz.algebra.identity_syntax import (
    OmegaTerm,
    Product,
    TermComparison,
    list_variables,
    parse_identity,
)
from smviz.algebra.language import Language
from smviz.algebra.limits import MAX_IDENTITY_STEPS, BudgetExceededError, StepBudget
from smviz.algebra.monoid import find_separating_context
from smviz.algebra.order import MAX_ORDERED_ELEMENTS, SyntacticOrder
from smviz.algebra.term_evaluation import TermEvaluator
from smviz.algebra.transformations import Rows
from smviz.core.arguments import require_type
from smviz.core.arrays import Bools, Ints
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sentence import Sentence, format_count

Domain = Literal["M", "S"]
BATCH_SIZE = 1 << 16
"""The number of assignments that are evaluated at once, chosen to fit the CPU cache."""
FIRST_PASS_ASSIGNMENTS = 4096
"""The assignments of the shortest words are tried first, which finds a short witness quickly."""
MAX_ASSIGNMENTS = 100_000_000
PARTIAL_PASS_ASSIGNMENTS = 4_000_000
"""The assignments that are searched for a witness if there are more than `MAX_ASSIGNMENTS`."""


@dataclass(frozen=True)
class IdentityAnswer:
    """The result of `check_identity`.

    Attributes
    ----------
    identity
        The identity as it was given.
    over
        "M" or "S".
    holds
        Whether every assignment satisfies the identity, or None if a limit was exceeded.
    reason
        The answer's explanation, in pieces to concatenate.
    witness
        If `holds` is False: a word for each variable, both sides and a separating context.
    """

    identity: str
    over: Domain
    holds: bool | None
    reason: Sentence
    witness: Witness | None = None


def _iter_batches(domains: list[Ints]) -> Iterator[tuple[Ints, ...]]:
    """Yield the Cartesian product of `domains` in lexicographic order, as open meshes."""
    capacity = BATCH_SIZE
    slices: list[list[Ints]] = []
    for domain in reversed(domains):
        slices.insert(0, [domain[i : i + capacity] for i in range(0, len(domain), capacity)])
        capacity = max(capacity // max(len(domain), 1), 1)
    for batch in product(*slices):
        yield np.ix_(*batch)


def _truncate_domains(domains: list[Ints], max_assignments: int) -> list[Ints]:
    if math.prod(map(len, domains)) <= max_assignments:
        return domains
    return [domain[: int(max_assignments ** (1 / len(domains)))] for domain in domains]


class _IdentityTest:
    def __init__(self, green: Green, over: Domain) -> None:
        self.monoid, self.over = green.monoid, over
        self.budget = StepBudget(MAX_IDENTITY_STEPS)
        self.evaluator = TermEvaluator(green, self.budget)
        start = self.monoid.semigroup_start if over == "S" else 0
        self.elements: Ints = np.arange(start, len(self.monoid), dtype=np.int32)
        self.has_tables = False

    @cached_property
    def order(self) -> SyntacticOrder:
        return SyntacticOrder(self.monoid)

    def find_witness(self, comparison: TermComparison) -> Witness | None:
        """Return a counterexample or None, or raise `BudgetExceededError` or `TooLargeError`."""
        sides = Product((comparison.left, comparison.right))
        names = sorted(set(list_variables(sides)))
        # A variable that occurs only as x^ω need only range over the idempotents.
        unrestricted_names = list_variables(sides, skip_omega_powers=True)
        idempotents = self.elements[self.monoid.is_idempotent[self.elements]]
        domains = [self.elements if name in unrestricted_names else idempotents for name in names]
        count = math.prod(map(len, domains))
        first_domains = _truncate_domains(domains, FIRST_PASS_ASSIGNMENTS)
        witness = self._search_domains(comparison, names, first_domains)
        if witness or count <= FIRST_PASS_ASSIGNMENTS:
            return witness
        if len(names) > 1 and len(self.monoid) <= MAX_ORDERED_ELEMENTS and not self.has_tables:
            self.evaluator.build_table()
            self.has_tables = True
        if count <= MAX_ASSIGNMENTS:
            return self._search_domains(comparison, names, domains)
        domains = _truncate_domains(domains, PARTIAL_PASS_ASSIGNMENTS)
        if witness := self._search_domains(comparison, names, domains):
            return witness
        raise TooLargeError(
            f"there are {count:,} assignments, and the limit is {MAX_ASSIGNMENTS:,}; "
            f"the {math.prod(map(len, domains)):,} with the shortest words satisfy it"
        )

    def _compare_sides(self, comparison: TermComparison, values: dict[OmegaTerm, Rows]) -> Bools:
        left = self.evaluator.evaluate_term(comparison.left, values)
        right = self.evaluator.evaluate_term(comparison.right, values)
        if comparison.relation == "=":
            return np.asarray(left == right)
        lower, upper = (left, right) if comparison.relation == "≤" else (right, left)
        if self.has_tables:
            indices = np.multiply(lower, len(self.monoid), dtype=np.int32) + upper
            return np.asarray(self.order.matrix.take(indices))
        self.budget.consume_steps(np.broadcast(left, right).size * len(self.monoid.automaton))
        return self.order.compare_arrays(lower, upper)

    def _search_domains(
        self, comparison: TermComparison, names: list[str], domains: list[Ints]
    ) -> Witness | None:
        for batch in _iter_batches(domains):
            is_satisfied = self._compare_sides(comparison, dict(zip(names, batch, strict=True)))
            if not is_satisfied.all():
                is_satisfied, *grids = np.broadcast_arrays(is_satisfied, *batch)
                elements = [grid.item(is_satisfied.argmin()) for grid in grids]
                return self._build_witness(comparison, dict(zip(names, elements, strict=True)))
        return None

    def _build_witness(self, comparison: TermComparison, elements: dict[str, int]) -> Witness:
        monoid = self.monoid
        get_word = monoid.find_nonempty_word if self.over == "S" else monoid.get_word
        words = {name: get_word(element) for name, element in elements.items()}
        left = self.evaluator.expand_term(comparison.left, words)
        right = self.evaluator.expand_term(comparison.right, words)
        if comparison.relation == "=":
            context = find_separating_context(monoid.automaton, left, right)
        elif comparison.relation == "≤":
            context = self.order.find_context(left, right)
        else:
            context = self.order.find_context(right, left)
        assert context is not None
        return Witness.from_context(
            monoid.automaton, str(comparison), words, (left, right), context
        )


def _create_undecided_answer(identity: str, over: Domain, cause: str) -> IdentityAnswer:
    return IdentityAnswer(identity, over, None, (f"{cause[0].upper()}{cause[1:]}.",))


def check_identity(language: Language, identity: str, over: Domain = "M") -> IdentityAnswer:
    """Test an identity or an inequality in a language's syntactic monoid.

    Parameters
    ----------
    language
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    identity
        Such as "x^w x = x^w" or "1 <= x". `^w` is the idempotent power, and u <= v holds if every
        context that accepts v also accepts u.
    over
        "M" if variables range over all elements, or "S" for those of non-empty words.

    Returns
    -------
    IdentityAnswer

    Raises
    ------
    InputError
        If `identity` is malformed, or `over` is neither "M" nor "S".
    TypeError
        If `language` is not a language, or `identity` is not a string.
    """
    require_type("identity", identity, str)
    if over not in ("M", "S"):
        raise InputError(f"`over` must be “M” or “S”, got {over!r}")
    comparisons = parse_identity(identity)
    try:
        test = _IdentityTest(to_green(language, "language"), over)
    except TooLargeError as error:
        return _create_undecided_answer(identity, over, error.cause)
    cause = ""
    for comparison in comparisons:
        try:
            if witness := test.find_witness(comparison):
                reason = witness.describe_violation(test.monoid.automaton)
                return IdentityAnswer(identity, over, False, reason, witness)
        except BudgetExceededError:
            cause = f"the test would take more than {MAX_IDENTITY_STEPS:,} steps"
        except TooLargeError as error:
            cause = error.cause
    if cause:
        return _create_undecided_answer(identity, over, cause)
    elements = format_count(len(test.elements), "element")
    return IdentityAnswer(identity, over, True, (f"No assignment of the {elements} violates it.",))
