"""Code lengths, in nats, for labels that an automaton misclassifies."""

import math

DISAGREEMENT_PENALTY = 3.0
"""The cost of each misclassified trace, in addition to the cost of identifying it."""
IGNORED_LABEL_COST = 200.0
"""The cost of misclassifying all traces of a label: about that of a path of 30 letters."""


def compute_log_binomial(total: int, chosen: int) -> float:
    return math.lgamma(total + 1.0) - math.lgamma(chosen + 1.0) - math.lgamma(total - chosen + 1.0)


def compute_disagreement_cost(trace_count: int, error_count: int) -> float:
    """Return the cost of coding `error_count`, and which of `trace_count` traces are the errors."""
    return (
        math.log((error_count + 1.0) * (error_count + 2.0))
        + compute_log_binomial(trace_count, error_count)
        + DISAGREEMENT_PENALTY * error_count
    )


def compute_ignored_label_cost(trace_count: int, error_count: int) -> float:
    """Return the extra cost of calling all `trace_count` traces of one label errors.

    A label that occurs is assumed to be right at least once, however rare it is.
    """
    return IGNORED_LABEL_COST if 0 < trace_count == error_count else 0.0
