"""The automaton editor: a canvas, the same automaton as text, and a test word."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QTabBar, QToolButton, QWidget

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.algebra.state_placement import arrange_states
from smviz.core.errors import InputError
from smviz.debugging.target import TargetLanguage
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.editor.canvas import EditorCanvas
from smviz.qt.editor.canvas_actions import CanvasActions
from smviz.qt.editor.text_editor import NOTATIONS, AutomatonTextEditor
from smviz.qt.rich_text import format_tooltip
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    create_column,
    create_label,
    create_row,
    create_splitter,
    create_tool_button,
    set_accessible_name,
    set_box_layout,
)
from smviz.viewmodels.drawing_status import describe_drawing, describe_word_run
from smviz.workspace.language_source import DRAWING_NAME

Conversion = Callable[[DrawnAutomaton], DrawnAutomaton]


def _determinize(drawing: DrawnAutomaton) -> DrawnAutomaton:
    return arrange_states(DrawnAutomaton.from_automaton(drawing.automaton))


def _minimize(drawing: DrawnAutomaton) -> DrawnAutomaton:
    return arrange_states(DrawnAutomaton.from_automaton(drawing.automaton.minimize()))


def _create_message_label(kind: str) -> QLabel:
    """Return a label that is two lines high, so that a new text moves nothing on the canvas."""
    label = create_label(kind=kind, wrap=True)
    label.setContentsMargins(8, 2, 6, 2)
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    label.setFixedHeight(2 * label.fontMetrics().lineSpacing() + 6)
    return label


class EditorPanel(QWidget):
    def __init__(self, controller: WorkspaceController, commands: ActionRegistry) -> None:
        super().__init__()
        self.controller = controller
        self.worker = controller.create_worker()
        self.conversion_worker = controller.create_worker()
        self.canvas = EditorCanvas()
        self.canvas_actions = actions = CanvasActions(self.canvas)
        self.text_editor = AutomatonTextEditor(controller.create_worker())
        self.hint_label = _create_message_label("faint")
        self.status_label = _create_message_label("")
        self.notation_tabs = set_accessible_name(
            QTabBar(documentMode=True, expanding=False, usesScrollButtons=False), "Notation"
        )
        for notation in NOTATIONS:
            self.notation_tabs.addTab(notation.title)
        self.word_field = set_accessible_name(QLineEdit(placeholderText="Run a word"), "Run a word")
        self.word_field.setToolTip("Marks the states after the letters before the text cursor")
        self.verdict_label = create_label(kind="strong")
        self.menu_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.menu_button.setText("More ▾")
        self.menu = self._create_menu(commands)
        self.menu_button.setMenu(self.menu)
        tools: list[QAction] = [actions.add_state, actions.add_transition, actions.toggle_start]
        tools += [actions.toggle_accepting, actions.delete]
        buttons = map(create_tool_button, tools)
        self.tool_row = create_row(
            *buttons, None, self.menu_button, margin=3, spacing=2, kind="bar"
        )
        self.word_row = create_row(
            self.notation_tabs, (self.word_field, 1), self.verdict_label, kind="section"
        )
        self.word_row.setContentsMargins(0, 1, 6, 0)
        self.text_area = create_column(self.word_row, (self.text_editor, 1), self.status_label)
        drawing_area = create_column(self.tool_row, (self.canvas, 1), self.hint_label)
        parts = (drawing_area, 2), (self.text_area, 1)
        set_box_layout(self, create_splitter("editor_text", *parts, across=False))

        self.canvas.edit_requested.connect(self.apply_edit)
        self.canvas.selection_changed.connect(self._update_hint)
        self.canvas.rejected.connect(self._show_error)
        self.text_editor.edit_requested.connect(self._apply_text_edit)
        self.text_editor.status_changed.connect(self._update_hint)
        self.notation_tabs.currentChanged.connect(self.text_editor.set_notation)
        self.word_field.textChanged.connect(self._run_word)
        self.word_field.cursorPositionChanged.connect(self._run_word)
        self._update_hint()

    def _create_menu(self, commands: ActionRegistry) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Use as the Debugger's &Target", self._set_target)
        menu.addActions([commands[Command.GENERATE], commands[Command.SAVE_AUTOMATON]])
        menu.addSeparator()
        conversions: dict[str, Conversion] = {
            "&Arrange States": arrange_states,
            "&Determinise": _determinize,
            "M&inimise": _minimize,
            "&Clear": lambda _: DrawnAutomaton(),
        }
        for title, convert in conversions.items():
            menu.addAction(title, partial(self._convert_drawing, title.replace("&", ""), convert))
        return menu

    @property
    def drawing(self) -> DrawnAutomaton:
        return self.canvas.drawing

    def show_drawing(self, drawing: DrawnAutomaton) -> None:
        if drawing == self.drawing and self.status_label.text():
            return
        self.conversion_worker.cancel()
        self.canvas.show_drawing(drawing)
        self.text_editor.show_drawing(drawing)
        self._run_word()

        def describe() -> str:
            try:
                return describe_drawing(drawing)
            except InputError as error:
                return f"{error}."

        self.worker.cancel()
        self.worker.submit_job(describe, self.status_label.setText)

    def cancel_edits(self) -> None:
        """Discard every edit that has not been applied yet."""
        self.conversion_worker.cancel()
        self.text_editor.worker.cancel()
        self.canvas.field.close_field()

    def apply_edit(self, name: str, drawing: DrawnAutomaton, is_continuation: bool = False) -> None:
        if self.controller.drawing != self.drawing:  # a scene's drawing becomes the user's
            self.controller.edit_drawing("Edit Automaton", self.drawing)
        self.controller.edit_drawing(name, drawing, is_continuation)

    def _apply_text_edit(self, name: str, drawing: DrawnAutomaton, is_continuation: bool) -> None:
        self.apply_edit(name, drawing, is_continuation)
        if self.canvas.is_fitted:
            self.canvas.fit_figure()

    def _convert_drawing(self, name: str, convert: Conversion) -> None:
        def on_done(drawing: DrawnAutomaton) -> None:
            self.apply_edit(name, drawing)
            self.canvas.select_items(set())
            self.canvas.fit_figure()

        self.conversion_worker.submit_job(partial(convert, self.drawing), on_done)

    def _set_target(self) -> None:
        drawing = self.drawing

        def on_done(target: TargetLanguage) -> None:
            self.controller.set_target(target)
            self.controller.show_status("The automaton, as it is now, is the debugger's target.")

        self.conversion_worker.submit_job(
            lambda: TargetLanguage(DRAWING_NAME, drawing.automaton), on_done
        )

    def _run_word(self) -> None:
        text, cursor = self.word_field.text(), self.word_field.cursorPosition()
        states, verdict = describe_word_run(self.drawing, text, cursor) if text else (set(), "")
        self.canvas.show_active_states(states)
        self.verdict_label.setText(verdict)

    def _update_hint(self) -> None:
        if self.text_editor.error:
            self._show_error(f"not applied yet: {self.text_editor.error}")
        elif self.text_editor.hasFocus():
            self._show_hint(self.text_editor.notation.hint, "faint")
        else:
            self._show_hint(self.canvas.figure.note or self.canvas_actions.get_hint(), "faint")

    def _show_error(self, cause: str) -> None:
        self._show_hint(f"{cause[0].upper()}{cause[1:]}.", "strong")

    def _show_hint(self, text: str, kind: str) -> None:
        self.hint_label.setText(text)
        self.hint_label.setToolTip(format_tooltip(text))
        if self.hint_label.property("kind") != kind:
            self.hint_label.setProperty("kind", kind)
            self.hint_label.style().polish(self.hint_label)

    def set_compact(self, is_compact: bool) -> None:
        """Show only the canvas while `is_compact`, and leave the keys to the presentation."""
        self.canvas_actions.handles_keys = not is_compact
        for widget in self.tool_row, self.hint_label, self.text_area:
            widget.setVisible(not is_compact)
        self.canvas.select_items(set())

    def get_view_state(self) -> dict[str, Any]:
        return {"notation": self.notation_tabs.currentIndex(), "word": self.word_field.text()}

    def restore_view_state(self, state: ViewState) -> None:
        self.notation_tabs.setCurrentIndex(state.get_index("notation", len(NOTATIONS)) or 0)
        self.word_field.setText(state.get_text("word"))
