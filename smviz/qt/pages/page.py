"""The interface through which the window uses a page."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from smviz.core.word_graph import Method
from smviz.formats.output import write_text
from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.export_choices import ExportChoice
from smviz.qt.dialogs.file_dialogs import prompt_save_path
from smviz.qt.import_request import ImportRequest, ImportRole
from smviz.qt.pages.figure_exports import list_export_choices
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.dock_area import DockArea
from smviz.qt.widgets.progress_indicator import JobProgress
from smviz.viewmodels.frame import WordSelection


class Page(QWidget):
    """One page of the window. It binds its own commands, and changes state by its controller."""

    name: ClassVar[str]
    """The key in `Workspace.view_state`."""
    command: ClassVar[Command]
    """The command that shows the page."""
    import_roles: ClassVar[tuple[ImportRole, ...]] = ()
    """The roles that `import_file` accepts."""
    can_step = False
    """Whether `move_one_step` applies to what the page shows."""
    can_play = False
    """Whether `go_to_step`, `go_to_end`, `prompt_step` and `set_playing` apply too."""
    shows_runs: ClassVar[bool] = False
    """Whether the edge and frequency options apply."""
    toolbar_toggles: ClassVar[tuple[Command, ...]] = ()
    """The page's own toggles in the toolbar."""

    activation_requested = Signal()
    open_requested = Signal(object)
    """Carries the path of a trace file to open."""

    def __init__(self, controller: WorkspaceController, commands: ActionRegistry) -> None:
        super().__init__()
        self.setObjectName(self.name)
        self.controller = controller
        self.commands = commands

    def activate(self) -> None:
        """Make this the current page."""
        self.activation_requested.emit()

    def is_current(self) -> bool:
        return self.commands[self.command].isChecked()

    def on_page_changed(self) -> None:
        """React to the activation of any page."""

    def get_figure_views(self) -> Sequence[CanvasView]:
        """Return the views that the zoom commands act on; the last is the main one."""
        raise NotImplementedError

    def get_progress(self) -> JobProgress | None:
        """Return the progress of the page's running job, if it has one."""
        raise NotImplementedError

    def cancel_jobs(self) -> None:
        raise NotImplementedError

    def get_view_state(self) -> dict[str, Any]:
        """Return what is on screen, as JSON values."""
        raise NotImplementedError

    def restore_view_state(self, state: ViewState) -> None:
        """Apply the result of `get_view_state` to a workspace that has just been opened."""
        raise NotImplementedError

    def list_open_panels(self) -> list[str]:
        areas = self.findChildren(DockArea)
        return [name for area in areas for name, dock in area.panels.items() if not dock.isHidden()]

    def set_display_mode(self, is_presenting: bool, scene_panels: Collection[str] | None) -> None:
        """Show exactly `scene_panels` while a scene is shown; None restores the user's panels."""
        for area in self.findChildren(DockArea):
            expanded = [name for name, dock in area.panels.items() if dock.action.isChecked()]
            default_panels = expanded if is_presenting else None
            area.set_fixed_panels(default_panels if scene_panels is None else scene_panels)

    def move_one_step(self, forward: bool) -> None:
        raise NotImplementedError

    def go_to_step(self, step: int) -> None:
        raise NotImplementedError

    def go_to_end(self) -> None:
        raise NotImplementedError

    def prompt_step(self) -> None:
        """Let the user type the step to go to."""
        raise NotImplementedError

    def set_playing(self, is_playing: bool) -> None:
        """Start or stop stepping on a timer."""

    def toggle_focus(self) -> None:
        """Switch the run panes between the whole graph and the current step."""

    def import_file(self, request: ImportRequest) -> None:
        raise NotImplementedError

    def find_word(self, text: str) -> None:
        """Select the word `text`, or nothing if it is blank. Raise `InputError` if invalid."""
        if configuration := self.controller.configuration:
            word = configuration.sample.alphabet.parse(text) if text.strip() else None
            self.controller.set_selection(None if word is None else WordSelection(word))
            self.controller.show_status("" if word is None else configuration.describe_word(word))
            self.get_figure_views()[-1].setFocus()

    def clear_selection(self) -> None:
        """Clear any selection that the page keeps in addition to the controller's."""

    def list_export_choices(self) -> list[ExportChoice]:
        return list_export_choices(self, self.controller.layout_engine, self.controller.options)

    def get_result_methods(self) -> list[Method]:
        """Return the methods whose final result is on screen."""
        return []

    def get_expression(self) -> str:
        """Return the expression that the user has typed on this page, if any."""
        return ""

    def prompt_csv_export(self, name: str, format_csv: Callable[[], str]) -> None:
        """Ask for a path, and write the result of `format_csv` to it on a worker."""

        def write_file(path: Path) -> None:
            self.controller.submit_write(path, lambda: write_text(path, format_csv()))

        prompt_save_path(self, "Export the Table", name, {".csv": "CSV"}, write_file)

    def shut_down(self) -> None:
        """Release resources before the window closes."""
