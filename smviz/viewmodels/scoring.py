"""Evaluation of a run's model on test sets, and the path of a test trace in that model."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label, Sample, Trace
from smviz.core.word_graph import Method
from smviz.drawing.aliases import get_aliases
from smviz.drawing.automaton.graph import AutomatonGraph, build_model_graph
from smviz.drawing.sources import LABEL_SHAPES
from smviz.drawing.text import elide_text
from smviz.formats.spreadsheet import escape_cell, format_excel_csv
from smviz.formats.testing_set import TestSet
from smviz.learning.evaluation import Evaluation, evaluate
from smviz.learning.metrics import Metrics
from smviz.learning.model import Model
from smviz.narration.explanation import Explanation
from smviz.narration.results import METRIC_FORMATS, format_metrics_table
from smviz.narration.target_verdicts import explain_trace_path
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RESULT_NAMES

MAX_LISTED_STEP_COUNT = 12  # at each end of a path


class RunEvaluation(NamedTuple):
    run: Run
    model: Model
    evaluations: list[Evaluation]
    overlap_counts: list[int]
    """For each test set, the number of its traces that also occur in the training sample."""
    graph: AutomatonGraph


def evaluate_run(run: Run, tests: Sequence[TestSet]) -> RunEvaluation:
    model = run.get_model()
    evaluations = [evaluate(model, test.sample, test.solution) for test in tests]
    sample = run.graph.sample
    overlap_counts = [_count_shared_traces(sample, test.sample) for test in tests]
    return RunEvaluation(run, model, evaluations, overlap_counts, build_model_graph(model, sample))


def _count_shared_traces(train: Sample, test: Sample) -> int:
    word_ids = train.concatenate(test).word_ids
    return int(np.isin(word_ids[len(train) :], word_ids[: len(train)]).sum())


def describe_caveats(run_evaluation: RunEvaluation, test_index: int) -> str:
    overlap_count = run_evaluation.overlap_counts[test_index]
    overlap = f"The training sample has {overlap_count:,} of them too. " if overlap_count else ""
    return overlap + run_evaluation.evaluations[test_index].unseen_symbols_notice


def _get_metrics(run_evaluation: RunEvaluation, test_index: int) -> Metrics:
    return Metrics.from_evaluation(run_evaluation.model, run_evaluation.evaluations[test_index])


def format_metrics(run_evaluation: RunEvaluation | None, test_index: int) -> dict[str, str]:
    if run_evaluation is None:
        return dict.fromkeys(METRIC_FORMATS, "")
    return format_metrics_table(_get_metrics(run_evaluation, test_index))


def format_scores_csv(results: Mapping[Method, RunEvaluation], tests: Sequence[TestSet]) -> str:
    rows = (
        [escape_cell(test.name), RESULT_NAMES[method], *_get_metrics(run_evaluation, index)]
        for index, test in enumerate(tests)
        for method, run_evaluation in results.items()
    )
    return format_excel_csv([["Test set", "Result", *METRIC_FORMATS], *rows])


def format_errors_csv(errors: Sequence[tuple[Method, int]], test: Sample) -> str:
    rows: list[Sequence[object]] = [("Result", "Line", "Label", "Trace")]
    for method, trace in errors:
        checkpoint()
        label, word = Label(int(test.labels[trace])), test.alphabet.spell(test.word(trace))
        rows.append(
            (RESULT_NAMES[method], test.lines[trace], label.name.lower(), escape_cell(word))
        )
    return format_excel_csv(rows)


def describe_trace_path(model: Model, trace: Trace, get_label: Callable[[int], str]) -> str:
    """Describe the path of the misclassified `trace`. `get_label` names a state."""
    path = model.find_path(trace.symbols)
    names, letters = get_aliases(model.alphabet).names, model.alphabet.index
    steps = [get_label(0)]
    for position in range(1, len(path)):
        if min(position, len(path) - position) <= MAX_LISTED_STEP_COUNT:
            name = names[letters[trace.symbols[position - 1]]]
            steps.append(f"—{name}→ {get_label(path[position])}")
        elif steps[-1] != "…":
            steps.append("…")
    if len(path) > len(trace.symbols):
        ending = f"It ends in a state that is {LABEL_SHAPES[model.effective_labels[path[-1]]]}"
    else:
        symbol = trace.symbols[len(path) - 1]
        reason = (
            "has no edge there" if symbol in model.alphabet.index else "was not seen in training"
        )
        ending = f"The next symbol, {symbol}, {reason}"
    predicted, expected = (
        ("rejected", "accepts") if trace.label == Label.ACCEPTED else ("accepted", "rejects")
    )
    route = elide_text(" ".join(steps), 700)
    return f"{route}\n{ending}, so it is {predicted}. Line {trace.line} {expected} it."


def explain_merges(run: Run, trace: Trace) -> Explanation | None:
    """Explain the merges that formed the path of `trace` in the result of `run`."""
    return explain_trace_path(run.get_final_learner(), trace)
