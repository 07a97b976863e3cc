"""A command's result, as JSON fields and as text lines."""

import json
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from smviz.algebra.automaton import Automaton
from smviz.algebra.queries import compute_monoid_size, find_language_difference
from smviz.cli.advice import SUBJECTS, suggest_commands
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.core.word_graph import STRUCTURE_NAMES
from smviz.formats.testing_set import TestSet
from smviz.formats.traces import FORMATS
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import format_score
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.diagnosis import describe_problems, find_problems
from smviz.learning.evaluation import Evaluation, evaluate
from smviz.learning.metrics import Metrics
from smviz.learning.model import MinimalSettings, Model, SearchSettings
from smviz.narration.minimum import describe_bounds
from smviz.narration.results import format_metrics_table, format_monoid_size
from smviz.narration.sentences import describe_collapse, describe_verdict, format_element

if TYPE_CHECKING:
    from smviz.learning.minimal import MinimalRun
    from smviz.learning.search import Search

_MAX_LISTED_LINES = 20
_METRIC_LINES = (
    ("Accuracy", "Balanced accuracy"),
    ("True positives", "False negatives"),
    ("True negatives", "False positives"),
)
_PERPLEXITY_REFERENCES = {
    "solution": "the solution",
    "empirical": "the test traces' own frequencies",
}


class Report:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.fields: dict[str, Any] = {}
        self.lines: list[str] = []

    def add_sample(self, sample: Sample) -> None:
        self.fields.update(
            source=sample.source,
            format=sample.format,
            traces=len(sample),
            distinct_traces=sample.distinct_word_count,
        )
        counts = ((sample.count_label(label), label.name.lower()) for label in Label)
        labels = ", ".join(f"{count:,} {name}" for count, name in counts if count)
        self.lines += [
            f"{sample.source}: {FORMATS[sample.format].title}",
            f"Learned from {format_count(len(sample), 'trace')} ({labels}; "
            f"{sample.distinct_word_count:,} distinct) "
            f"over {format_count(len(sample.alphabet), 'symbol')}",
        ]

    def add_model(self, model: Model) -> None:
        settings = model.settings
        self.fields.update(
            alphabet=model.alphabet.symbols,
            method=model.method,
            settings=settings.to_record(),
            final_states=len(model),
        )
        if isinstance(settings, SearchSettings):
            summary = f"found after {format_count(settings.moves, 'move')}"
            self.lines.append(f"Method search, seed {settings.seed}, {summary}")
            return
        if isinstance(settings, MinimalSettings):
            self.fields.update(settings.to_record())
            proof = "proved minimal"
            if not settings.is_minimal:
                proof = f"not proved minimal (the lower bound is {settings.lower_bound:,})"
            self.lines.append(f"Method {model.method}, {proof}")
            return
        assert isinstance(settings, Settings)
        check = settings.check
        if alergia := settings.alergia:
            depth = "all" if alergia.depth is None else alergia.depth
            stopping = "" if alergia.stopping else ", without stopping"
            check = f"alergia (alpha {alergia.alpha:g}, depth {depth}{stopping})"
        parameters = settings.format_parameters()
        self.lines.append(
            f"Method {model.method}, heuristic {settings.heuristic}, check {check}, "
            f"order {settings.order}{parameters and f', {parameters}'}"
        )

    def add_run(self, learner: Learner, with_steps: bool) -> None:
        collapse = "".join(describe_collapse(learner) or ())
        self.fields.update(
            initial_states=len(learner.graph),
            steps=learner.position,
            learn_seconds=learner.seconds,
            collapse=collapse or None,
        )
        if with_steps:
            self._add_steps(learner)
        self.lines.append(
            f"{STRUCTURE_NAMES[learner.graph.method]}: "
            f"{format_count(len(learner.graph), 'state')} became "
            f"{learner.states_left:,} in {format_count(learner.position, 'step')} "
            f"({learner.seconds:.2f} s)"
        )
        if collapse:
            self.lines.append(collapse)

    def _add_steps(self, learner: Learner) -> None:
        log = self.fields["step_log"] = []
        for number in range(1, learner.position + 1):
            step = learner.step(number)
            blue = learner.graph.spell(step.blue)
            red = None if step.red is None else learner.graph.spell(step.red)
            log.append(step._asdict() | {"blue": blue, "red": red})
            merge = f"merge {blue} into {red}, score {format_score(step.score)}"
            action = merge if red else f"promote {blue}"
            self.lines.append(
                f"  Step {number:,}: {action} ({step.reds:,} red, {step.states_left:,} left)"
            )

    def add_minimal_run(self, run: "MinimalRun") -> None:
        reason = run.stop_reason or "interrupted"
        self.fields.update(
            learn_seconds=run.seconds, stop_reason=reason, interrupted=not run.finished
        )
        self.lines.append(f"{describe_bounds(run.method, run.bounds)} ({run.seconds:.2f} s)")
        if not run.is_minimal:
            hint = " --seconds raises the limit." if reason == "time limit" else ""
            self.lines.append(
                f"Stopped early ({reason}). The result is the smallest model found so far.{hint}"
            )

    def add_search(self, search: "Search", with_steps: bool) -> None:
        best, steps = search.best, len(search.history) - 1
        self.fields.update(
            initial_states=len(search.history[0].automaton),
            steps=steps,
            learn_seconds=search.seconds,
            moves=search.moves_tried,
            interrupted=not search.finished,
            code=best.code,
            description_length=best.cost._asdict() | {"total": best.score},
            selection=best.selection and best.selection.to_record(),
        )
        if with_steps:
            self._add_moves(search)
        self.lines += [
            f"{'Search' if search.finished else 'Interrupted search'}: "
            f"{format_count(self.fields['final_states'], 'state')}, "
            f"in {format_count(steps, 'step')} from "
            f"{format_count(search.moves_tried, 'move')} ({search.seconds:.2f} s)",
            best.describe_cost(),
        ]
        self._add_disagreements(search.sample, sorted(search.sample.lines[best.disagreements]))
        self._add_monoid_size(best.automaton)
        if best.selection:
            self.lines += [*str(best.selection).splitlines(), *best.selection.format_table()]

    def _add_moves(self, search: "Search") -> None:
        log = self.fields["step_log"] = []
        for number, entry in enumerate(search.history[1:], 1):
            move, states = "".join(entry.sentence), len(entry.automaton)
            log.append(
                {"move": move, "moves": entry.moves_tried, "score": entry.score, "states": states}
            )
            self.lines.append(
                f"  Step {number:,}: {move} (move {entry.moves_tried:,}, "
                f"{entry.score:,.1f} nats, {format_count(states, 'state')})"
            )

    def _add_disagreements(self, sample: Sample, lines: list[int]) -> None:
        self.fields["disagreeing_lines"] = list(map(int, lines))
        if lines:
            numbers = ", ".join(map(str, lines[:_MAX_LISTED_LINES]))
            if len(lines) > _MAX_LISTED_LINES:
                numbers += ", …"
            noun = "line" if len(lines) == 1 else "lines"
            traces = format_count(len(lines), "training trace")
            self.lines.append(f"It disagrees with {traces}: {noun} {numbers}")
        elif sample.labels.any():
            self.lines.append("It agrees with every labelled training trace.")

    def _add_monoid_size(self, language: Automaton) -> None:
        size = compute_monoid_size(language)
        self.fields["elements"] = size.element_count
        self.lines.append(
            f"The learned language's syntactic monoid has {format_monoid_size(size)}."
        )

    def add_verdict(self, model: Model) -> None:
        if not model.has_left_edges:
            return
        verdict, square = model.cayley.verdict, None
        if verdict.square:
            square = {
                key: model.alphabet.symbols[index]
                if key in ("a", "b")
                else format_element(model, index)
                for key, index in verdict.square._asdict().items()
            }
        self.fields.update(
            is_monoid=verdict.is_monoid,
            verdict=verdict.kind,
            is_syntactic=verdict.is_syntactic,
            zero_added=model.cayley.zero_added,
            failing_square=square,
        )
        self.lines.append("".join(describe_verdict(model)))

    def add_tests(self, model: Model, test_sets: list[TestSet]) -> None:
        self.fields["tests"] = []
        for test in test_sets:
            result = evaluate(model, test.sample, test.solution)
            self.fields["tests"].append(_serialize_evaluation(result, test.sample))
            self.lines += _format_evaluation(model, result)

    def add_target(self, model: Model, target: Automaton) -> None:
        difference = find_language_difference(model.automaton(), target)
        self.fields["equals_target"] = difference is None
        self.lines.append(
            f"The language differs from the target, first on {difference.text}"
            if difference
            else "The language equals the target"
        )

    def add_warning(
        self, model: Model, training_arguments: Sequence[str] | None, subject: str | None = None
    ) -> None:
        """Add a warning and suggested commands if `model` has problems on the added test sets.

        `training_arguments` select the training traces, and are None for a saved model.
        """
        warnings = self.fields.setdefault("warnings", [])
        scores = [test["balanced_accuracy"] for test in self.fields.get("tests", ())]
        if not (problems := find_problems(model, scores)):
            return
        message = describe_problems(subject or SUBJECTS[model.method], problems)
        suggestions = suggest_commands(model, problems, training_arguments or ["TRACES"])
        kinds = [problem.kind for problem in problems]
        warnings.append({"problems": kinds, "message": message, "suggestions": suggestions})
        self.lines += [f"Warning: {message}", *(f"  {suggestion}" for suggestion in suggestions)]

    def add_output(self, path: str | None) -> None:
        if path is not None:
            self.lines.append(f"Saved {path}")

    def print_output(self, notices: list[str]) -> None:
        fields = self.fields | {"notices": notices}
        click.echo(json.dumps(fields) if self.as_json else "\n".join(self.lines))


def _serialize_evaluation(result: Evaluation, sample: Sample) -> dict[str, Any]:
    return {
        "source": result.source,
        "traces": result.traces,
        "accuracy": result.accuracy,
        "balanced_accuracy": result.balanced_accuracy,
        "harmonic_bcr": result.harmonic_bcr,
        "confusion": result.confusion._asdict(),
        "misclassified_lines": sample.lines[result.misclassified].tolist(),
        # JSON has no infinity.
        "perplexity": None if result.perplexity == math.inf else result.perplexity,
        "perplexity_against": result.perplexity_against,
        "unseen_symbols": result.unseen_symbols,
    }


def _format_evaluation(model: Model, result: Evaluation) -> list[str]:
    lines = [f"Test {result.source}: {format_count(result.traces, 'trace')}"]
    metrics = Metrics.from_evaluation(model, result)
    table = format_metrics_table(metrics, decimals=4, undefined="undefined with one label")
    if result.accuracy is not None:
        for labels in _METRIC_LINES:
            lines.append("  " + ", ".join(f"{label.lower()} {table[label]}" for label in labels))
    if result.perplexity_against:
        against = _PERPLEXITY_REFERENCES[result.perplexity_against]
        lines.append(f"  perplexity {table['Perplexity']}, against {against}")
    if result.unseen_symbols_notice:
        lines.append(f"  {result.unseen_symbols_notice}")
    return lines
