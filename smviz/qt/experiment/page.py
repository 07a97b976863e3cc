"""The Experiment page. Its widgets are imported and constructed when it is first shown."""

from typing import TYPE_CHECKING, Any

from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.pages.page import Page
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import append_widget, set_box_layout
from smviz.qt.widgets.progress_indicator import JobProgress

if TYPE_CHECKING:
    from smviz.qt.experiment.view import ExperimentView


class ExperimentPage(Page):
    name = "experiment"
    command = Command.PAGE_EXPERIMENT

    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, file_loader: FileLoader
    ) -> None:
        super().__init__(controller, commands)
        self._file_loader = file_loader
        self.view: ExperimentView | None = None
        self._pending_state = ViewState(None)
        set_box_layout(self)

    def on_page_changed(self) -> None:
        if self.is_current() and self.view is None:
            from smviz.qt.experiment.view import ExperimentView

            self.view = ExperimentView(self.controller, self.commands, self._file_loader)
            self.view.restore_view_state(self._pending_state)
            append_widget(self, self.view)
            self.view.show()

    def get_figure_views(self) -> list[CanvasView]:
        return []

    def find_word(self, text: str) -> None:
        self.controller.show_status("Open a run to find a word in its sample.")

    def get_progress(self) -> JobProgress | None:
        return self.view.get_progress() if self.view else None

    def cancel_jobs(self) -> None:
        if self.view:
            self.view.runner.stop_runs()

    def shut_down(self) -> None:
        self.cancel_jobs()

    def get_view_state(self) -> dict[str, Any]:
        return self.view.get_view_state() if self.view else self._pending_state.values

    def restore_view_state(self, state: ViewState) -> None:
        self._pending_state = state
        if self.view:
            self.view.restore_view_state(state)
