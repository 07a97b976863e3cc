"""Confidence intervals and paired tests. SciPy is imported on first use."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smviz.experiments.outcomes import Measure

CONFIDENCE = 0.95
MAX_EXACT_PAIRS = 200


class Estimate(NamedTuple):
    """A mean with its confidence interval. One value gives no interval."""

    mean: float
    low: float | None
    high: float | None
    value_count: int


def estimate_mean(values: Sequence[float], measure: Measure) -> Estimate:
    """Return Wilson's interval for a binary `measure`, and otherwise Student's, clipped."""
    from scipy import special

    count, mean, quantile = len(values), math.fsum(values) / len(values), (1 + CONFIDENCE) / 2
    if count == 1:
        return Estimate(mean, None, None, count)
    if measure.is_binary:
        weight = special.ndtri(quantile) ** 2 / count
        centre = (mean + weight / 2) / (1 + weight)
        radius = math.sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    else:
        centre = mean
        radius = special.stdtrit(count - 1, quantile) * np.std(values, ddof=1) / math.sqrt(count)
    high = min(centre + radius, 1 if measure.is_fraction else math.inf)
    return Estimate(mean, float(max(centre - radius, 0)), float(high), count)


def run_wilcoxon_test(differences: Sequence[float]) -> tuple[float, float]:
    """Return the two-sided p-value of the signed-rank test, and the sum of the signed ranks.

    Zero `differences` are discarded. Up to `MAX_EXACT_PAIRS` others the p-value is exact, also with
    tied ranks. Above that it is the normal approximation.
    """
    values = np.array([value for value in differences if value])
    _, groups, group_sizes = np.unique(abs(values), return_inverse=True, return_counts=True)
    doubled_ranks = (2 * np.cumsum(group_sizes) - group_sizes + 1)[groups]
    statistic = min(doubled_ranks[values > 0].sum(), doubled_ranks[values < 0].sum())
    rank_sum = float(np.sign(values) @ doubled_ranks) / 2
    if len(values) > MAX_EXACT_PAIRS:
        variance = ((doubled_ranks / 2) ** 2).sum()
        return math.erfc(abs(rank_sum) / math.sqrt(2 * variance)), rank_sum
    # scipy.stats.wilcoxon has no exact distribution for tied ranks, which accuracies often have.
    probabilities = np.zeros(statistic + 1)
    probabilities[0] = 1
    for rank in doubled_ranks.tolist():
        probabilities[rank:] += probabilities[:-rank].copy()
        probabilities /= 2
    return min(2 * float(probabilities.sum()), 1.0), rank_sum


def adjust_by_holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's adjustment of `p_values` for multiple comparisons, in the same order."""
    adjusted, running_maximum = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running_maximum = max(running_maximum, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(running_maximum, 1.0)
    return adjusted
