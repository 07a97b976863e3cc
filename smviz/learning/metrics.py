"""The row of metrics that summarizes a model on one test set."""

from typing import NamedTuple

from smviz.learning.evaluation import Evaluation
from smviz.learning.model import Model


class Metrics(NamedTuple):
    """The metrics in display order. A value is None where it is undefined for the test set."""

    state_count: int
    accuracy: float | None
    balanced_accuracy: float | None
    true_positives: int | None
    false_positives: int | None
    true_negatives: int | None
    false_negatives: int | None
    perplexity: float | None

    @classmethod
    def from_evaluation(cls, model: Model, evaluation: Evaluation) -> "Metrics":
        has_labels = any(evaluation.confusion)
        tp, fn, fp, tn = (count if has_labels else None for count in evaluation.confusion)
        accuracies = evaluation.accuracy, evaluation.balanced_accuracy
        return cls(len(model), *accuracies, tp, fp, tn, fn, evaluation.perplexity)
