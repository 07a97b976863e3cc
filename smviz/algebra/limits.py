"""Size limits and step budgets for the algebraic algorithms."""

from smviz.core.cancelling import checkpoint

DEFAULT_MAX_ELEMENTS = 1_000_000
"""The default limit on a monoid's elements."""
MAX_MONOID_BYTES = 512 * 2**20
"""The memory limit of a monoid. It scales with a `cap` above `DEFAULT_MAX_ELEMENTS`."""
MAX_WORD_LENGTH = 25_000
"""The maximum length of an element's least word. Enumeration has a fixed cost per length."""
MAX_TEST_STEPS = 300_000_000
"""The maximum number of array cells that one membership test may access."""
MAX_IDENTITY_STEPS = 1_000_000_000
"""The same limit for a typed identity."""


class BudgetExceededError(Exception):
    """A test that exceeded its `StepBudget`."""


class StepBudget:
    """A counter of the steps that remain for one membership test."""

    def __init__(self, max_steps: int | None = None) -> None:
        self.remaining_steps = MAX_TEST_STEPS if max_steps is None else max_steps

    def consume_steps(self, steps: int) -> None:
        checkpoint()
        self.remaining_steps -= steps
        if self.remaining_steps < 0:
            raise BudgetExceededError
