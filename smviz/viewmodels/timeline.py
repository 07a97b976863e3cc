"""Per-step statistics of a run, and the test accuracy of its intermediate hypotheses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smviz.core.arrays import Bools, Bytes, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.core.word_graph import WordGraph
from smviz.debugging.target import Grade, Grader, TargetLanguage, is_wrong
from smviz.formats.spreadsheet import escape_cell, format_excel_csv
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import (
    StepLog,
    TupleScore,
    compute_score_margins,
    find_sink_steps,
    find_ties,
    format_score,
    normalize_score,
)
from smviz.learning.blue_fringe.trial import try_pair
from smviz.learning.blue_fringe.user_heuristic import HeuristicError, UserHeuristic
from smviz.viewmodels.candidate_rows import spell_state
from smviz.workspace.run import Run

ACCURACY_POINT_COUNT = 150
STEP_COLUMNS = "Step", "Blue", "Red", "Score", "Lead", "Evidence", "Folded", "Reds", "Left", "Note"


def _format_exact_score(score: float) -> str:
    return repr(score.elements if isinstance(score, TupleScore) else normalize_score(score))


@dataclass(frozen=True, eq=False)
class Timeline:
    run: Run
    steps: StepLog
    is_complete: bool
    grades: Bytes | None = None
    accuracy: tuple[Longs, Floats] | None = None
    """The sampled step counts, and the balanced accuracy on the test traces after each."""
    has_test_traces: bool = False
    """Whether there are labelled test traces, even if `accuracy` is not computed yet."""
    mislabelled_count: int = 0
    """The number of traces whose label disagrees with the target."""
    tuple_scores: Mapping[int, TupleScore] = field(default_factory=dict)
    """The scores that are tuples, by step index. `steps` has only their first elements."""

    def __len__(self) -> int:
        return len(self.steps)

    def __bool__(self) -> bool:
        return True

    @cached_property
    def merge_mask(self) -> Bools:
        merges: Bools = self.steps["red"] >= 0
        return merges

    @cached_property
    def no_evidence_mask(self) -> Bools:
        mask: Bools = self.merge_mask & (self.steps["evidence"] == 0)
        return mask

    @cached_property
    def folded_counts(self) -> Ints:
        """The number of states that each step removed."""
        return np.diff(self.steps["merges"], prepend=0)

    @cached_property
    def states_left(self) -> Ints:
        """The remaining state count, indexed by completed step count like `red_counts`."""
        left: Ints = len(self.run.graph) - np.append(0, self.steps["merges"])
        return left

    @cached_property
    def red_counts(self) -> Ints:
        return np.append(1, self.steps["reds"])

    @cached_property
    def scores(self) -> Floats:
        """The score of each step, with NaN for a promotion."""
        return np.where(self.merge_mask, self.steps["score"], np.nan)

    @cached_property
    def score_margins(self) -> Floats:
        return compute_score_margins(self.steps)

    @cached_property
    def wrong_mask(self) -> Bools:
        return np.zeros(len(self), np.bool_) if self.grades is None else is_wrong(self.grades)

    @cached_property
    def overridden_steps(self) -> set[int]:
        return {override.step for override in self.run.overrides}

    def build_step_mask(self, numbers: set[int]) -> Bools:
        return np.isin(np.arange(1, len(self) + 1), list(numbers))

    @cached_property
    def summary(self) -> str:
        merge_count, no_evidence_count = (
            int(self.merge_mask.sum()),
            int(self.no_evidence_mask.sum()),
        )
        share = ""
        if merge_count:
            share = f", {100 * no_evidence_count / merge_count:.0f} % of them with no evidence"
        parts = [
            format_count(merge_count, "merge") + share,
            format_count(len(self) - merge_count, "promotion"),
        ]
        if self.run.settings.uses_scores:
            parts.append(format_count(int(find_ties(self.steps).sum()), "tie"))
        if self.grades is not None:
            first = int(self.wrong_mask.argmax()) + 1 if self.wrong_mask.any() else 0
            parts.append(f"step {first:,} is the first wrong one" if first else "none is wrong")
        return ("" if self.is_complete else "So far: ") + " · ".join(parts)

    def format_csv(self, step_indices: Longs) -> str:
        rows: list[Sequence[str]] = [STEP_COLUMNS]
        for index in step_indices.tolist():
            checkpoint()
            rows.append(
                self.format_row(
                    index,
                    _format_exact_score,
                    lambda graph, state: escape_cell(graph.spell(state)),
                )
            )
        return format_excel_csv(rows)

    def format_row(
        self,
        index: int,
        format_number: Callable[[float], str] = format_score,
        format_state: Callable[[WordGraph, int], str] = spell_state,
    ) -> list[str]:
        """Return the cells of the step at `index`, in the order of `STEP_COLUMNS`."""
        score, _, blue, red, evidence, _, red_count, _ = self.steps[index].item()
        graph, margin = self.run.graph, self.score_margins[index]
        merge = ["", "", "", "", ""]
        if red >= 0:
            margin_text = "" if np.isnan(margin) else format_number(margin)
            merge = [
                format_state(graph, red),
                format_number(self.tuple_scores.get(index, score)),
                margin_text,
                format_number(evidence),
                format_number(self.folded_counts[index]),
            ]
        notes = [] if self.grades is None else [str(Grade(self.grades[index]))]
        if red < 0 and not notes:
            notes.append("promotion")
        if find_sink_steps(self.steps[index : index + 1])[0]:
            notes.append("sink")
        if index + 1 in self.overridden_steps:
            notes.append("override")
        if index + 1 in self.run.annotations.bookmarks:
            notes.append("bookmark")
        totals = format_number(red_count), format_number(self.states_left[index + 1])
        return [
            format_number(index + 1),
            format_state(graph, blue),
            *merge,
            *totals,
            ", ".join(notes),
        ]


# Each filter takes the timeline and the minimum size of a large fold.
STEP_FILTERS: dict[str, Callable[[Timeline, int], Bools]] = {
    "All steps": lambda timeline, _: np.ones(len(timeline), np.bool_),
    "Merges": lambda timeline, _: timeline.merge_mask,
    "Merges with no evidence": lambda timeline, _: timeline.no_evidence_mask,
    "Ties": lambda timeline, _: find_ties(timeline.steps),
    "Large folds": lambda timeline, min_size: timeline.folded_counts >= min_size,
    "Promotions": lambda timeline, _: ~timeline.merge_mask,
    "Wrong steps": lambda timeline, _: timeline.wrong_mask,
    "Overrides": lambda timeline, _: timeline.build_step_mask(timeline.overridden_steps),
    "Bookmarks": lambda timeline, _: timeline.build_step_mask(timeline.run.annotations.bookmarks),
}


class TimelineBuilder:
    """An incremental timeline builder for a run that may be incomplete. It is not thread-safe."""

    def __init__(self, run: Run, target: TargetLanguage | None, test: Sample | None) -> None:
        self.run = run
        self.test_sample = test if test and test.labels.any() else None
        self._grader = Grader(target.automaton, run.graph) if target else None
        self._mislabelled_count = len(self._grader.find_mislabelled_traces()) if self._grader else 0
        self._learner: Learner | None = None
        self._accuracy: dict[int, float] = {}
        self._tuple_scores: dict[int, TupleScore] = {}
        self._scoring_learner: Learner | None = None
        heuristic = run.settings.heuristic
        self._may_have_tuples = isinstance(heuristic, UserHeuristic) and "score" in heuristic.hooks

    def build_timeline(self, with_accuracy: bool = True) -> Timeline:
        complete, steps = self.run.is_complete, self.run.log
        grades = self._grader.grade_steps(steps) if self._grader else None
        if with_accuracy and self.test_sample:
            self._measure_accuracy(self.test_sample, steps)
            self._learner = None if complete else self._learner
        with suppress(HeuristicError):  # the run itself reports an error of its heuristic
            self._compute_tuple_scores(steps)
        accuracy = None
        if accuracy_by_step := self._accuracy:
            accuracy = (
                np.array(list(accuracy_by_step), np.int64),
                np.array(list(accuracy_by_step.values())),
            )
        return Timeline(
            self.run,
            steps,
            complete,
            grades,
            accuracy,
            bool(self.test_sample),
            self._mislabelled_count,
            dict(self._tuple_scores),
        )

    def _compute_tuple_scores(self, steps: StepLog) -> None:
        """Repeat the trial of each new merge in `steps`, if the first merge's score is a tuple."""
        start = max(self._tuple_scores, default=-1) + 1
        for index in (start + np.flatnonzero(steps["red"][start:] >= 0)).tolist():
            if not self._may_have_tuples:
                break
            checkpoint()
            learner = self._scoring_learner or self.run.create_replay_learner(False)
            self._scoring_learner, learner.log = learner, steps
            step = learner.seek(index).step(index + 1)
            assert step.red is not None
            score = try_pair(learner, step.red, step.blue).score
            if isinstance(score, TupleScore):
                self._tuple_scores[index] = score
            self._may_have_tuples = bool(self._tuple_scores)
        if self.run.is_complete:
            self._scoring_learner = None

    def _measure_accuracy(self, test: Sample, steps: StepLog) -> None:
        last_measured_step = max(self._accuracy, default=-1)
        if last_measured_step == len(steps):
            return
        learner = self._learner = self._learner or self.run.create_replay_learner()
        learner.log = steps
        labels = [label for label in (Label.ACCEPTED, Label.REJECTED) if test.count_label(label)]
        for step in (
            *range(last_measured_step + 1, len(steps), len(steps) // ACCURACY_POINT_COUNT + 1),
            len(steps),
        ):
            checkpoint()
            is_correct = learner.seek(step).classify_traces(test) == (test.labels == Label.ACCEPTED)
            self._accuracy[step] = float(
                np.mean([is_correct[test.labels == x].mean() for x in labels])
            )
