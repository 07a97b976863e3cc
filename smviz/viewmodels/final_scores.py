"""The size and the scores of finished runs, for comparing them."""

from collections.abc import Sequence
from functools import reduce
from statistics import fmean
from typing import NamedTuple

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_sparse import draw_test_sample
from smviz.algebra.language import shortest_difference
from smviz.core.sample import Sample
from smviz.core.word_graph import Method
from smviz.formats.testing_set import TestSet
from smviz.learning.evaluation import evaluate
from smviz.learning.model import Model
from smviz.narration.minimum import ResultSize, describe_distance
from smviz.workspace.run_configuration import RunConfiguration


class ScoredRun(NamedTuple):
    """A run's final model, its training sample and its test sets."""

    model: Model
    training: Sample
    test_sets: Sequence[TestSet]


class FinalScore(NamedTuple):
    """A score is None if it is undefined. A test score is the mean over the test sets."""

    size: ResultSize
    test_balanced_accuracy: float | None
    test_perplexity: float | None
    target_balanced_accuracy: float | None
    """On words drawn from the target that no compared run was trained on."""
    equals_target: bool | None

    def describe(self, bounds: tuple[int, int] | None = None) -> str:
        """Return one line. `bounds` are those of the smallest consistent model, if known."""
        parts = [describe_distance(self.size, bounds)]
        if self.test_balanced_accuracy is not None:
            parts.append(f"balanced accuracy {self.test_balanced_accuracy:.3f} on the test traces")
        elif self.test_perplexity is not None:
            parts.append(f"perplexity {self.test_perplexity:,.2f} on the test traces")
        if self.equals_target:
            parts.append("equals the target")
        elif (accuracy := self.target_balanced_accuracy) is not None:
            parts.append(f"balanced accuracy {accuracy:.3f} against the target")
        elif self.equals_target is not None:
            parts.append("differs from the target")
        return " · ".join(parts)


def compute_final_scores(runs: Sequence[ScoredRun], target: Automaton | None) -> list[FinalScore]:
    target_words = None
    if target is not None:
        training = reduce(Sample.concatenate, (run.training for run in runs))
        target_words = draw_test_sample(target, training)
    scores = []
    for model, _, test_sets in runs:
        results = [evaluate(model, test.sample, test.solution) for test in test_sets]
        scores.append(
            FinalScore(
                ResultSize.from_model(model),
                _compute_mean([result.balanced_accuracy for result in results]),
                _compute_mean([result.perplexity for result in results]),
                evaluate(model, target_words).balanced_accuracy if target_words else None,
                None if target is None else shortest_difference(model, target) is None,
            )
        )
    return scores


def _compute_mean(values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def list_result_sizes(
    configurations: Sequence[RunConfiguration], sample: Sample, method: Method
) -> list[tuple[str, ResultSize]]:
    """Return the name and the size of each complete `method` run on `sample`."""
    return [
        (configuration.name, ResultSize.from_model(run.get_model()))
        for configuration in configurations
        if configuration.sample is sample
        and (run := configuration.runs.get(method))
        and run.is_complete
    ]
