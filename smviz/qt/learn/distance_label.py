"""The label that gives a complete run's distance from the smallest consistent model."""

from PySide6.QtWidgets import QLabel

from smviz.narration.minimum import ResultSize, describe_distance
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.workspace.run import Run


class DistanceLabel(QLabel):
    """A label that is hidden until the SAT solver has bounds for the run's sample."""

    def __init__(self, controller: WorkspaceController) -> None:
        super().__init__(wordWrap=True)
        self.hide()
        self.setProperty("kind", "strong")
        self._store = controller.minimum_store
        self._worker = controller.create_worker()
        self._run: Run | None = None
        self._store.changed.connect(self._update_text)

    def show_run(self, run: Run | None) -> None:
        run = run if run and run.is_complete else None
        if run is not self._run:
            self._run = run
            self.hide()
            self._update_text()

    def _update_text(self) -> None:
        run = self._run
        self._worker.cancel()
        if run and (bounds := self._store.get_bounds(run.graph.sample, run.graph.method)):
            self._worker.submit_job(
                lambda: describe_distance(ResultSize.from_model(run.get_model()), bounds),
                self._show_text,
            )
        else:
            self.hide()

    def _show_text(self, text: str) -> None:
        self.setText(text)
        self.show()
