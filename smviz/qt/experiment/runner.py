"""Runs the workspace's experiment on a worker, and stores its outcomes in batches."""

from collections import deque

from PySide6.QtCore import QObject, QTimer

from smviz.core.sentence import format_count
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.outcomes import RunOutcome
from smviz.experiments.runner import ExperimentProgress, run_experiment
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.widgets.progress_indicator import JobProgress
from smviz.workspace.experiment_runs import reload_heuristics
from smviz.workspace.workspace import Workspace

STORE_INTERVAL = 500  # milliseconds


class ExperimentRunner(QObject):
    def __init__(self, controller: WorkspaceController) -> None:
        super().__init__(controller)
        self.controller = controller
        self.worker = controller.create_worker()
        self._workspace: Workspace | None = None
        """The workspace whose experiment was started last."""
        self._new_outcomes: deque[tuple[str, RunOutcome]] = deque()
        self._progress = ExperimentProgress(0, 0)
        self._timer = QTimer(self, interval=STORE_INTERVAL)
        self._timer.timeout.connect(self._store_outcomes)
        self.worker.changed.connect(self._on_worker_changed)
        controller.workspace_opened.connect(self.stop_runs)

    @property
    def is_running(self) -> bool:
        return self.worker.is_busy

    def start_runs(self, definition: ExperimentDefinition) -> None:
        """Reload the heuristic files of `definition`, store it, and run what has no outcome."""

        def prepare_definition() -> ExperimentDefinition:
            reloaded = reload_heuristics(definition)
            reloaded.check_runnable()
            return reloaded

        self._workspace = self.controller.workspace
        self._progress = ExperimentProgress(0, 0)
        self.controller.set_experiment("Define Experiment", definition)
        self.worker.submit_job(prepare_definition, self._submit_runs)

    def _submit_runs(self, definition: ExperimentDefinition) -> None:
        assert self._workspace
        self.controller.set_experiment("Reload Heuristics", definition)
        outcomes, new_outcomes = (
            self._workspace.experiment_outcomes,
            deque[tuple[str, RunOutcome]](),
        )
        self._new_outcomes = new_outcomes

        def set_progress(progress: ExperimentProgress) -> None:
            self._progress = progress

        self.worker.submit_job(
            lambda: run_experiment(
                definition,
                outcomes,
                lambda run, outcome: new_outcomes.append((run.key, outcome)),
                set_progress,
            )
        )

    def stop_runs(self) -> None:
        if self.is_running:
            self.worker.cancel()

    def _on_worker_changed(self) -> None:
        self._store_outcomes()
        if self.is_running:
            self._timer.start()
        else:
            self._timer.stop()
            self._workspace, self._new_outcomes = None, deque()

    def _store_outcomes(self) -> None:
        outcomes = dict(self._new_outcomes.popleft() for _ in range(len(self._new_outcomes)))
        if outcomes and self._workspace:
            self.controller.store_experiment_outcomes(self._workspace, outcomes)

    def get_progress(self) -> JobProgress | None:
        finished_count, run_count, is_compiling = self._progress
        if not self.is_running:
            return None
        if is_compiling:
            return JobProgress("Compiling the kernel. This is done once…")
        if not run_count:
            return JobProgress("Starting the experiment…")
        text = f"Experiment: {finished_count:,} of {format_count(run_count, 'run')}"
        return JobProgress(text, finished_count / run_count)
