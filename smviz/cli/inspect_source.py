"""Loads the language of a file given to `smviz inspect`."""

from smviz import api
from smviz.algebra.automaton import Automaton
from smviz.cli.inputs import InputReader
from smviz.cli.progress import ProgressReporter
from smviz.cli.report import Report
from smviz.core.sample import ContradictionPolicy
from smviz.core.word_graph import Method
from smviz.learning.model import Model
from smviz.narration.sentences import describe_unlabelled_model


def load_inspected_language(
    path: str,
    reader: InputReader,
    report: Report,
    method: Method,
    contradiction_policy: ContradictionPolicy | None,
) -> Automaton:
    """Return the language of `path`. For traces or a saved model, add the model to `report`."""
    if not reader.is_trace_file(path):
        language_file = reader.read_language_file(path)
        if isinstance(language_file.source, Model):
            _report_model(language_file.source, report, None)
        return language_file.automaton
    sample = reader.read_training_sample(path, contradiction_policy)
    with ProgressReporter() as progress:
        model = api.learn(
            sample, method, on_graph=progress.on_graph_built, progress=progress.on_merge_progress
        ).model()
    report.lines.clear()  # add_sample names the file again
    report.add_sample(sample)
    _report_model(model, report, reader.get_training_arguments(path, contradiction_policy))
    return model.automaton()


def _report_model(model: Model, report: Report, training_arguments: list[str] | None) -> None:
    report.add_model(model)
    report.add_verdict(model)
    report.lines += map(str.strip, describe_unlabelled_model(model))
    report.add_warning(model, training_arguments)
    report.lines.append("What follows is about the learned language and its own syntactic monoid.")
