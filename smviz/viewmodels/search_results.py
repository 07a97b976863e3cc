"""View data for search results: metrics, and when to suggest a search."""

from typing import NamedTuple

import numpy as np

from smviz.algebra.queries import compute_monoid_size, find_language_difference
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label
from smviz.core.word_graph import Method
from smviz.learning.diagnosis import describe_problems, find_problems
from smviz.learning.evaluation import evaluate
from smviz.learning.metrics import Metrics
from smviz.learning.model import Model
from smviz.narration.results import describe_difference, format_metrics_table, format_monoid_size
from smviz.workspace.run_configuration import RESULT_NAMES, RunConfiguration


class ModelMetrics(NamedTuple):
    model: Model
    rows: dict[str, str]


def compute_model_metrics(model: Model, configuration: RunConfiguration) -> ModelMetrics:
    rows = {"States": f"{len(model):,}", "Monoid": _format_monoid_size(model)}
    sample = configuration.sample
    opposite = np.where(model.classify_traces(sample), Label.REJECTED, Label.ACCEPTED)
    rows["Training errors"] = f"{np.count_nonzero(sample.labels == opposite):,}"
    for test in configuration.test_sets:
        checkpoint()
        metrics = Metrics.from_evaluation(model, evaluate(model, test.sample, test.solution))
        table = format_metrics_table(metrics, undefined="")
        name = test.name if len(configuration.test_sets) > 1 else "test"
        label = "Balanced accuracy" if table["Balanced accuracy"] else "Perplexity"
        if table[label]:
            rows[f"{label}, {name}"] = table[label]
    return ModelMetrics(model, rows)


def _format_monoid_size(model: Model) -> str:
    if not model.has_left_edges or model.cayley.verdict.is_monoid:
        return format_monoid_size(compute_monoid_size(model.automaton()))
    return "not a monoid"


def describe_language_difference(search_model: Model, baseline: Model) -> str:
    difference = find_language_difference(search_model.automaton(), baseline.automaton())
    return "".join(describe_difference(difference, ("the search", "the other result")))


def describe_poor_result(configuration: RunConfiguration, method: Method) -> str:
    """Describe the problems of the finished `method` run that a search may fix, if any."""
    model = configuration.runs[method].get_model()
    tests = [test.sample for test in configuration.test_sets if test.sample.has_rejected]
    scores = [evaluate(model, test).balanced_accuracy for test in tests]
    result = "result of the interfix graph" if method == "interfix" else RESULT_NAMES[method]
    return describe_problems(f"The {result}", find_problems(model, scores))
