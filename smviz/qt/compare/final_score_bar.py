"""The row with both runs' final size and scores."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from smviz.core.word_graph import Method
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.widgets.builders import create_label, create_tool_button, set_box_layout
from smviz.viewmodels.final_scores import FinalScore, ScoredRun, compute_final_scores
from smviz.workspace.run_configuration import RunConfiguration


class FinalScoreBar(QFrame):
    def __init__(self, controller: WorkspaceController, commands: ActionRegistry) -> None:
        super().__init__()
        self.setProperty("kind", "bar")
        self.controller = controller
        self.worker = controller.create_worker(low_priority=True)
        self._configurations: Sequence[RunConfiguration] = ()
        self._method: Method = "interfix"
        self._inputs: object = None
        self._scores: list[FinalScore] = []
        self.labels = create_label(wrap=True), create_label(wrap=True)
        self.minimal_button = create_tool_button(commands[Command.MINIMAL_MONOID])
        labels = ((label, 1) for label in self.labels)
        set_box_layout(self, *labels, self.minimal_button, across=True, spacing=12)
        self.setContentsMargins(6, 2, 6, 2)
        controller.minimum_store.changed.connect(self._update_labels)
        self.hide()

    def show_runs(self, configurations: Sequence[RunConfiguration], method: Method) -> None:
        """Score the complete `method` run of both `configurations`. An empty list hides the bar."""
        target = self.controller.target
        inputs = [(item.runs[method], item.test_sets) for item in configurations], target
        if inputs == self._inputs:
            return
        self._inputs, self._configurations, self._method = inputs, configurations, method
        self.worker.cancel()
        self._show_scores([])

        def score_runs() -> list[FinalScore]:
            runs = [
                ScoredRun(item.runs[method].get_model(), item.sample, item.test_sets)
                for item in configurations
            ]
            return compute_final_scores(runs, target.automaton if target else None)

        if configurations:
            self.worker.submit_job(score_runs, self._show_scores)

    def _show_scores(self, scores: list[FinalScore]) -> None:
        self._scores = scores
        self.setVisible(bool(scores))
        self.minimal_button.setVisible(not all(score.size.is_valid for score in scores))
        self._update_labels()

    def _update_labels(self) -> None:
        for index, score in enumerate(self._scores):
            sample = self._configurations[index].sample
            bounds = self.controller.minimum_store.get_bounds(sample, self._method)
            self.labels[index].setText(f"{'AB'[index]} ends with {score.describe(bounds)}")
