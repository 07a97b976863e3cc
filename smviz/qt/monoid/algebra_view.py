"""The base class of the Monoid page's views that are constructed on first use."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.monoid.question_controller import QuestionController
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.inspection import Inspection


@dataclass
class AlgebraContext:
    """What the views share. It holds their view state, also before they are constructed."""

    controller: WorkspaceController
    commands: ActionRegistry
    questions: QuestionController
    inspection: Inspection | None = None
    placeholder: str = ""
    """The text to show while there is no `inspection`."""
    construction_step: int = 0
    j_class: int | None = None

    @property
    def focus(self) -> MonoidFocus:
        return self.questions.focus_controller.focus

    def describe_missing_monoid(self) -> str:
        """Return why there is no whole monoid to show, or "" if there is one."""
        if self.inspection is None:
            return self.placeholder
        message = self.inspection.analysis.limit_message
        return f"Not computed: {message}." if message else ""


class AlgebraView(QWidget):
    picked = Signal(object)
    """Emitted with the selected word, or None."""
    view: CanvasView

    def __init__(self, context: AlgebraContext) -> None:
        super().__init__()
        self.context = context
        self.worker = context.controller.create_worker()
        self._inspection: Inspection | None = None

    def set_inspection(self, inspection: Inspection | None) -> None:
        if inspection is not self._inspection:
            self._inspection = inspection
            self.worker.cancel()
            self.load_inspection(inspection)

    def update_view(self) -> None:
        """Show the current `context`."""
        self.set_inspection(self.context.inspection)
        self.view.placeholder = self.get_placeholder()
        self.view.update()
        self.show_state()

    def cancel_job(self) -> None:
        """Stop the view's work. The next `update_view` starts it again."""
        if self.worker.is_busy:
            self.set_inspection(None)
            self.view.placeholder = "Stopped before the end. Open this tab again to resume."
            self.view.update()

    def get_placeholder(self) -> str:
        return self.context.describe_missing_monoid() or "Computing…"

    def load_inspection(self, inspection: Inspection | None) -> None:
        """Discard what belongs to the previous inspection, and start the work for this one."""

    def show_state(self) -> None:
        """Show the focus and the view state of `context`."""
        raise NotImplementedError
