"""The commands that open and save a drawn automaton, and the container of its editor."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.formats.drawn_files import DRAWING_FORMATS
from smviz.formats.models import write_drawing
from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.dialogs.file_dialogs import prompt_model_save_path
from smviz.qt.monoid.source_bar import SourceBar
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import append_widget, set_box_layout

if TYPE_CHECKING:
    from smviz.qt.editor.panel import EditorPanel


class EditorHost(QWidget):
    """Visible while a drawing is inspected, unless toggled off. It builds the editor lazily."""

    activation_requested = Signal()

    def __init__(self, source_bar: SourceBar, commands: ActionRegistry) -> None:
        super().__init__()
        self.source_bar = source_bar
        self.controller = controller = source_bar.controller
        self.commands = commands
        self.worker = controller.create_worker()
        self.panel: EditorPanel | None = None
        self._drawing: DrawnAutomaton | None = None
        self._is_compact = False
        self._restored_state = ViewState({})
        set_box_layout(self)
        self.hide()
        self.toggle_button = source_bar.tools.editor_button
        self.toggle_button.toggled.connect(self._update_visibility)
        source_bar.drawing_shown.connect(self._show_drawing)
        commands.bind_handler(
            Command.DRAW_AUTOMATON, self._open_editor, lambda: controller.workspace is not None
        )
        commands.bind_handler(Command.EDIT_AUTOMATON, self._edit_source, self._can_edit_source)
        commands.bind_handler(
            Command.SAVE_AUTOMATON,
            self._prompt_save_path,
            lambda: (self._drawing or controller.drawing) is not None,
        )

    def get_focused_views(self) -> list[CanvasView]:
        """Return the canvas if it has the keyboard focus, for the zoom commands."""
        return [self.panel.canvas] if self.panel and self.panel.canvas.hasFocus() else []

    def _show_drawing(self, drawing: DrawnAutomaton | None) -> None:
        is_opening = self._drawing is None
        self._drawing = drawing
        if drawing is not None:
            panel = self.panel = self.panel or self._create_panel()
            panel.show_drawing(drawing)
            if is_opening:
                panel.canvas.fit_figure()
        elif self.panel:
            self.panel.cancel_edits()
        self.source_bar.tools.set_drawing_inspected(drawing is not None)
        self._update_visibility()

    def _update_visibility(self) -> None:
        self.setVisible(self._drawing is not None and self.toggle_button.isChecked())

    def _create_panel(self) -> "EditorPanel":
        from smviz.qt.editor.panel import EditorPanel

        panel = EditorPanel(self.controller, self.commands)
        panel.set_compact(self._is_compact)
        panel.restore_view_state(self._restored_state)
        append_widget(self, panel)
        return panel

    def _open_editor(self) -> None:
        """Show the workspace's drawing, or start an empty one."""
        self._start_editing("Draw Automaton", self.controller.drawing or DrawnAutomaton())

    def _can_edit_source(self) -> bool:
        has_source = self.source_bar.source is not None
        return has_source and self._drawing is None and self.controller.workspace is not None

    def _edit_source(self) -> None:
        assert self.source_bar.source
        on_done = partial(self._start_editing, "Edit Automaton")
        self.worker.submit_job(self.source_bar.source.build_editable_drawing, on_done)

    def _start_editing(self, edit_name: str, drawing: DrawnAutomaton) -> None:
        previous = self.controller.drawing
        self.toggle_button.setChecked(True)
        self.controller.edit_drawing(edit_name, drawing)
        self.activation_requested.emit()
        if previous and previous.states and previous != drawing:
            self.controller.show_status("This replaces the earlier drawing. Undo restores it.")
        assert self.panel
        self.panel.canvas.setFocus()

    def _prompt_save_path(self) -> None:
        drawing = self._drawing or self.controller.drawing
        assert drawing

        def write_file(path: Path, replace_symbol_table: bool) -> None:
            write = partial(write_drawing, drawing, path, replace_symbol_table)
            self.controller.submit_write(path, write)

        kinds = {suffix: title for suffix, (title, _) in DRAWING_FORMATS.items()}
        prompt_model_save_path(self, "Save the Automaton", "automaton", write_file, kinds)

    def set_compact(self, is_compact: bool) -> None:
        """Show only the canvas while `is_compact`."""
        self._is_compact = is_compact
        if self.panel:
            self.panel.set_compact(is_compact)

    def get_view_state(self) -> dict[str, Any]:
        state = self.panel.get_view_state() if self.panel else self._restored_state.values
        return state | {"is_visible": self.toggle_button.isChecked()}

    def restore_view_state(self, state: ViewState) -> None:
        self._restored_state = state
        self.toggle_button.setChecked(state.get_flag("is_visible", True))
        if self.panel:
            self.panel.restore_view_state(state)
