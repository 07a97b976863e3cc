"""Cursor navigation through the steps, trials and pairs of a run."""

from typing import Literal

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.errors import InputError
from smviz.debugging.breakpoints import find_next_merge
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Override, Step
from smviz.learning.blue_fringe.score_matrix import ScoreMatrix, compute_score_matrix
from smviz.learning.blue_fringe.trial import Candidates, Outcome, Trial, candidates, try_pair
from smviz.learning.blue_fringe.user_heuristic import HeuristicError
from smviz.viewmodels.frame import Prediction, RunCursor
from smviz.workspace.run import Run

StepGranularity = Literal["step", "trial", "pair"]


class Stepper:
    """A cursor that replays `run` on a private learner. Use it from one thread only."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.cursor = RunCursor()
        self.probe_states: tuple[int, int] | None = None
        """A pair of states that the user tries, shown instead of the next step's trials."""
        self.probe_words: tuple[Word, Word] | None = None
        """The two words whose states are `probe_states`, if the user entered words."""
        self.error: HeuristicError | None = None
        """The heuristic error that prevented computing the next step."""
        self.predictions: dict[int, Prediction | None] | None = None
        """The predictions by completed step count, or None outside prediction mode.

        A value of None means that the step was revealed without a prediction.
        """
        self._learner: Learner | None = None
        self._cached_candidates: tuple[object, Candidates] | None = None
        self._cached_matrix: tuple[Candidates, ScoreMatrix | None] | None = None

    @property
    def learner(self) -> Learner:
        """The learner, after seeking it to the cursor's step."""
        learner = self._learner = self._learner or self.run.create_replay_learner(
            is_prioritized=False
        )
        learner.compiled, learner.log = self.run.should_use_compiled(), self.run.log
        return learner.seek(self.cursor.step)

    @property
    def is_awaiting_prediction(self) -> bool:
        """Whether the next step needs a prediction, which hides its trials until it is made."""
        waiting = self.predictions is not None and self.cursor.step not in self.predictions
        return waiting and self.get_next_step() is not None

    def set_prediction_mode(self, enabled: bool) -> None:
        """Enter prediction mode with no predictions if `enabled` is true; otherwise leave it."""
        self.predictions = {} if enabled else None
        if enabled:
            self.go_to_step(self.cursor.step)

    def submit_prediction(self, step: int, prediction: Prediction | None) -> None:
        """Record `prediction` if the cursor is still at `step` and it has no prediction yet."""
        if (
            self.predictions is not None
            and step == self.cursor.step
            and self.is_awaiting_prediction
        ):
            self.predictions[step] = prediction

    def count_predictions(self) -> tuple[int, int]:
        results = [
            prediction.red == self.learner.step(step_count + 1).red
            for step_count, prediction in (self.predictions or {}).items()
            if prediction
        ]
        return sum(results), len(results)

    def _extend_run(self, steps: int) -> None:
        """Extend the log to `steps` steps. Store a heuristic error and keep the earlier steps."""
        try:
            self.run.extend_log(steps)
        except HeuristicError as error:
            self.error = error

    def get_next_step(self) -> Step | None:
        self.error = None
        self._extend_run(self.cursor.step + 1)
        if self.cursor.step == len(self.run.log):
            return None
        learner = self.learner
        step, key = learner.step(self.cursor.step + 1), (self.cursor.step, learner.has_scores)
        if self._cached_candidates is None or self._cached_candidates[0] != key:
            try:
                self._cached_candidates = key, candidates(learner, step.blue)
            except HeuristicError as error:
                self.error = error
                return None
        return step

    def get_candidates(self) -> Candidates | None:
        return (
            self._cached_candidates[1] if self.get_next_step() and self._cached_candidates else None
        )

    def get_score_matrix(self) -> ScoreMatrix | None:
        """Return the next step's score matrix, if all blue states compete and may be shown."""
        if not self.run.settings.compares_all_blues or self.predictions is not None:
            return None
        step, candidate_table = self.get_next_step(), self.get_candidates()
        if step is None or candidate_table is None or not self.learner.has_scores:
            return None
        if self._cached_matrix is None or self._cached_matrix[0] is not candidate_table:
            try:
                matrix = compute_score_matrix(self.learner, step)
            except HeuristicError:  # in a trial that the run itself skipped
                matrix = None
            self._cached_matrix = candidate_table, matrix
        return self._cached_matrix[1]

    def get_trial(self) -> Trial | None:
        """Return the trial of the probe or of the cursor, or None if there is neither."""
        if self.probe_states:
            return try_pair(self.learner, *self.probe_states)
        step, candidate_table = self.get_next_step(), self.get_candidates()
        if step is None or candidate_table is None or self.cursor.trial is None:
            return None
        return try_pair(self.learner, int(candidate_table.red[self.cursor.trial]), step.blue)

    def find_state(self, word: Word) -> int | None:
        """Return the state that `word` reaches by right edges, or None if an edge is missing."""
        learner, state = self.learner, 0
        for letter in word:
            targets = [target for action, target, _ in learner.get_edges(state) if action == letter]
            if not targets:
                return None
            state = targets[0]
        return state

    def go_to_step(self, step: int, red: int | None = None) -> None:
        """Move to just after `step` and, if `red` is given, to its trial in the next step."""
        self._extend_run(step)
        self.cursor = RunCursor(min(max(step, 0), len(self.run.log)))
        self.probe_states = self.probe_words = None
        if (
            red is not None
            and not self.is_awaiting_prediction
            and (candidate_table := self.get_candidates())
        ):
            rows = np.flatnonzero(candidate_table.red == self.learner.get_name(red))
            self.cursor = RunCursor(self.cursor.step, int(rows[0]) if len(rows) else None)

    def go_to_decision(self, state: int) -> None:
        """Go to the step that promoted the graph state `state`, or else that first merged it."""
        learner = self.learner
        if learner.get_name(state) == state and learner.get_state(state).red:
            step = learner.find_promotion_step(state)
        else:
            step = find_next_merge(learner, state, 1)
        if step is None:
            raise InputError(f"no step so far has merged or promoted {learner.graph.spell(state)}")
        self.go_to_step(step - 1)

    def try_pair(self, first: int, second: int) -> None:
        if self.is_awaiting_prediction:
            raise InputError("make your prediction before you try a pair")
        self.cursor = RunCursor(self.cursor.step)
        self.probe_states = first, second
        self.probe_words = None

    def try_words(self, first: Word, second: Word) -> None:
        """Probe the states of `first` and `second`; if equal, the frame explains the equality."""
        states = []
        for word in first, second:
            if (state := self.find_state(word)) is None:
                spelled = self.run.graph.alphabet.spell(word)
                raise InputError(f"{spelled} reaches no state of this graph")
            states.append(state)
        self.try_pair(*states)
        self.probe_words = first, second

    def get_available_overrides(self) -> dict[str, Override]:
        """Return the overrides that apply to the current step or trial, by kind."""
        step, trial = self.get_next_step(), self.get_trial()
        number = self.cursor.step + 1
        if step is None or self.is_awaiting_prediction:
            return {}
        overrides = [] if step.red is None else [Override(number, "promote", step.blue)]
        if trial is None and step.red is not None:
            overrides.append(Override(number, "forbid", step.blue, step.red))
        elif trial and trial.outcome == Outcome.COMPATIBLE:
            blue, red = sorted(
                map(self.learner.get_state, trial.get_pair(0)[:2]), key=lambda q: q.red
            )
            overrides.append(Override(number, "forbid", blue.name, red.name))
            if blue.blue and red.red and (blue.name, red.name) != step[:2]:
                overrides.append(Override(number, "merge", blue.name, red.name))
        return {override.kind: override for override in overrides}

    def move_cursor(self, granularity: StepGranularity, forward: bool) -> None:
        """Move the cursor by one unit of `granularity`.

        Both directions visit the same positions: a whole step, then each trial, then each pair.
        """
        step, trial, pair = self.cursor
        if forward and self.is_awaiting_prediction:
            return
        if granularity == "step":
            is_inside_step = trial is not None or self.probe_states is not None
            self.go_to_step(step + 1 if forward else step if is_inside_step else step - 1)
        elif self.probe_states:
            self._move_probe_cursor(granularity, forward)
        elif forward:
            candidate_table = self.get_candidates()
            next_trial = 0 if trial is None else trial + 1
            next_pair = 0 if pair is None else pair + 1
            if granularity == "pair" and next_pair < self._count_pairs():
                self.cursor = RunCursor(step, trial, next_pair)
            elif candidate_table and next_trial < len(candidate_table.red):
                self.cursor = RunCursor(step, next_trial, 0 if granularity == "pair" else None)
            else:
                self.go_to_step(step + 1)
        elif granularity == "pair" and pair:
            self.cursor = RunCursor(step, trial, pair - 1)
        elif trial == 0:
            self.cursor = RunCursor(step)
        elif trial or step:
            self.cursor = RunCursor(step if trial else step - 1)
            if self.is_awaiting_prediction:
                return
            candidate_table = self.get_candidates()
            assert candidate_table
            self.cursor = RunCursor(self.cursor.step, (trial or len(candidate_table.red)) - 1)
            if granularity == "pair":
                self.cursor = self.cursor._replace(pair=self._count_pairs() - 1)

    def _move_probe_cursor(self, granularity: StepGranularity, forward: bool) -> None:
        pair_count, index = self._count_pairs(), self.cursor.pair
        index = (
            (0 if forward else pair_count - 1) if index is None else index + (1 if forward else -1)
        )
        if granularity == "trial":
            self.go_to_step(self.cursor.step)
        else:
            self.cursor = RunCursor(
                self.cursor.step, None, index if 0 <= index < pair_count else None
            )

    def _count_pairs(self) -> int:
        trial = self.get_trial()
        return 0 if trial is None else len(trial)
