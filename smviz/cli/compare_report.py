"""The report of `smviz compare`."""

import math
from collections.abc import Sequence
from typing import Any

from smviz.algebra.automaton import Automaton
from smviz.cli.report import Report
from smviz.core.sample import Sample
from smviz.core.sentence import format_count
from smviz.debugging.comparison import Comparison
from smviz.debugging.shrink import ShrinkResult
from smviz.debugging.target import Grader
from smviz.formats.testing_set import TestSet
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import format_score, get_score_elements, normalize_score
from smviz.learning.blue_fringe.trial import Outcome, candidates
from smviz.learning.model import Model
from smviz.narration.results import describe_comparison
from smviz.narration.target_verdicts import explain_step_grade
from smviz.viewmodels.final_scores import ScoredRun, compute_final_scores

RUN_NAMES = "A", "B"
MAX_LISTED_MERGES = 8  # in the text output


class ComparisonReport(Report):
    def add_comparison(
        self, comparison: Comparison, runs: tuple[Learner, Learner], target: Automaton | None
    ) -> None:
        self.lines.append(comparison.headline)
        self.fields.update(
            first_difference=comparison.first_difference,
            method=runs[0].graph.method,
            shortest_disagreement=comparison.word,
            accepted_by=comparison.accepted_by,
            runs=[
                self._add_run(name, run, comparison.first_difference, target)
                for name, run in zip(RUN_NAMES, runs, strict=True)
            ],
        )
        self.lines += ["", describe_comparison(comparison, RUN_NAMES)]
        if target and (
            mismatch_count := len(Grader(target, runs[0].graph).find_mislabelled_traces())
        ):
            traces = format_count(mismatch_count, "trace")
            self.lines.append(f"The target disagrees with the label of {traces}.")

    def _add_run(
        self, name: str, run: Learner, divergence_step: int | None, target: Automaton | None
    ) -> dict[str, Any]:
        settings, grader = run.settings, Grader(target, run.graph) if target else None
        fields = {
            "settings": settings.to_record(),
            "steps": run.position,
            "final_states": run.states_left,
            "step": None,
        }
        parameters = settings.format_parameters()
        self.lines += [
            "",
            f"{name}: heuristic {settings.heuristic}, check {settings.check}, "
            f"order {settings.order}{parameters and f', {parameters}'}; "
            f"{format_count(run.states_left, 'state')} after {format_count(run.position, 'step')}",
        ]
        if divergence_step and divergence_step <= len(run.log):
            fields["step"] = self._add_step(run.seek(divergence_step - 1), grader)
        if grader:
            wrong_step = fields["first_wrong_step"] = grader.first_wrong(run.log)
            self.lines.append(
                f"  The first wrong step is {wrong_step:,}."
                if wrong_step
                else "  No step is wrong."
            )
        return fields

    def _add_step(self, run: Learner, grader: Grader | None) -> dict[str, Any]:
        spell, step = run.graph.spell, run.step(run.position + 1)
        red, table = None if step.red is None else spell(step.red), candidates(run, step.blue)
        legal = [
            {"red": spell(int(state)), "score": normalize_score(score)}
            for state, outcome, score in zip(*table[:3], strict=True)
            if outcome == Outcome.COMPATIBLE
        ]
        blue = spell(step.blue)
        self.lines.append(f"  It merges {blue} into {red}." if red else f"  It promotes {blue}.")
        ranked = sorted(
            zip(table.score[table.outcome == 0].tolist(), legal, strict=True),
            key=lambda merge: get_score_elements(merge[0]),
            reverse=True,
        )
        descriptions = [f"{merge['red']} (score {format_score(score)})" for score, merge in ranked]
        if (omitted_count := len(descriptions) - MAX_LISTED_MERGES) > 0:
            descriptions[MAX_LISTED_MERGES:] = [f"{omitted_count:,} more"]
        self.lines.append(f"  Legal merges: {', '.join(descriptions) or 'none'}")
        fields = {"blue": blue, "red": red, "score": step.score, "legal_merges": legal}
        if grader:
            explanation = explain_step_grade(run, grader).explanation
            self.lines.append(f"  {explanation.title}. {''.join(explanation.text)}")
        return fields

    def add_final_scores(
        self,
        models: Sequence[Model],
        training: Sample,
        test_sets: Sequence[TestSet],
        target: Automaton | None,
    ) -> None:
        """Add the scores of both final `models`. Call this after `add_comparison`."""
        scores = compute_final_scores([ScoredRun(m, training, test_sets) for m in models], target)
        for name, fields, score in zip(RUN_NAMES, self.fields["runs"], scores, strict=True):
            fields.update(
                test_balanced_accuracy=score.test_balanced_accuracy,
                test_perplexity=None
                if score.test_perplexity == math.inf
                else score.test_perplexity,
                target_balanced_accuracy=score.target_balanced_accuracy,
                equals_target=score.equals_target,
            )
            if test_sets or target:
                self.lines.append(f"{name} ends with {score.describe()}.")

    def add_shrunk_sample(self, shrunk: ShrinkResult, path: str) -> None:
        self.fields["shrunk"] = {"traces": len(shrunk.sample), "minimal": shrunk.is_minimal}
        caveat = "" if shrunk.is_minimal else " Shrinking timed out; it may not be minimal."
        self.lines.append(
            f"Saved {path}, with {format_count(len(shrunk.sample), 'trace')}.{caveat}"
        )
