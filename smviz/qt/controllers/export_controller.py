"""The commands that export or copy a figure of the current page."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.export_choices import ExportChoice
from smviz.qt.dialogs.export_dialog import ExportDialog, copy_figure


class ExportController:
    def __init__(
        self,
        controller: WorkspaceController,
        commands: ActionRegistry,
        window: QWidget,
        get_choices: Callable[[], list[ExportChoice]],
    ) -> None:
        """`get_choices` returns the exports of the current page, the default first."""
        self.controller = controller
        self.window = window
        self.worker = controller.create_worker()
        self._get_choices = get_choices
        commands.bind_handler(Command.EXPORT, self.open_export_dialog)
        commands.bind_handler(Command.COPY_FIGURE, self.copy_first_figure)

    def _list_choices(self) -> list[ExportChoice]:
        choices = self._get_choices()
        if not choices:
            self.controller.show_status("There is no figure in view.")
        return choices

    def open_export_dialog(self) -> None:
        if choices := self._list_choices():
            ExportDialog(self.window, choices, self.worker).open()

    def copy_first_figure(self) -> None:
        if choices := self._list_choices():
            copy_figure(choices[0], self.worker, self.controller.show_status)
