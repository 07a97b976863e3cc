"""The label code: the words are taken as given, and only their labels are coded.

Each block of states predicts the majority label of its words. So a state pays for itself only by
predicting labels, however the words were drawn.
"""

import math

from smviz.learning.search.kernel.chain import Array, Record
from smviz.learning.search.kernel.codes import DISAGREEMENT_PENALTY, compute_log_binomial
from smviz.learning.search.kernel.uniform import ACCEPT, BLOCK_PRIOR, REJECT

MAX_PENALIZED_ERRORS = 8
"""Later errors pay no `DISAGREEMENT_PENALTY`, which would make it pay to fit label noise."""


def compute_label_cost(
    true_positives: int, false_positives: int, true_negatives: int, false_negatives: int
) -> float:
    """Return the code length of the labels, given predictions with these outcomes."""
    cost = DISAGREEMENT_PENALTY * min(false_positives + false_negatives, MAX_PENALIZED_ERRORS)
    for right, wrong in (true_positives, false_positives), (true_negatives, false_negatives):
        cost += math.log((wrong + 1.0) * (wrong + 2.0)) + compute_log_binomial(right + wrong, wrong)
    return cost


def compute_label_energy(
    chain: Record, label_counts: Array, block_count: int, hardness: float
) -> float:
    """Set `chain.words` and `chain.labels` from `label_counts`, and return the energy.

    With a `hardness` below 1, the energy moves toward a code with a label frequency for each block,
    where that is shorter. This rewards a useful split before it changes any prediction.
    """
    true_positives = false_positives = true_negatives = false_negatives = 0
    frequency_cost = DISAGREEMENT_PENALTY * MAX_PENALIZED_ERRORS
    normalizer = math.lgamma(2 * BLOCK_PRIOR) - 2 * math.lgamma(BLOCK_PRIOR)
    for block in range(block_count):
        accepted, rejected = label_counts[block, ACCEPT], label_counts[block, REJECT]
        if accepted > rejected:
            true_positives += accepted
            false_positives += rejected
        else:
            true_negatives += rejected
            false_negatives += accepted
        frequency_cost += (
            math.lgamma(accepted + rejected + 2 * BLOCK_PRIOR)
            - math.lgamma(accepted + BLOCK_PRIOR)
            - math.lgamma(rejected + BLOCK_PRIOR)
            - normalizer
        )
    chain.words = 0
    chain.labels = compute_label_cost(
        true_positives, false_positives, true_negatives, false_negatives
    )
    chain.work += 200 + 60 * block_count
    discount = (1 - hardness) * max(chain.labels - frequency_cost, 0)
    return float(chain.model + chain.labels - discount)
