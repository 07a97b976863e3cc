"""The buttons that draw, edit, open or sample the inspected language."""

from PySide6.QtWidgets import QToolButton, QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.widgets.builders import create_tool_button, set_box_layout


class SourceTools(QWidget):
    def __init__(self, commands: ActionRegistry) -> None:
        super().__init__()
        self._drawing_buttons = [
            create_tool_button(commands[command])
            for command in (Command.DRAW_AUTOMATON, Command.EDIT_AUTOMATON)
        ]
        self._file_buttons = [
            create_tool_button(commands[command])
            for command in (Command.OPEN_LANGUAGE, Command.GENERATE)
        ]
        self.editor_button = QToolButton()
        self.editor_button.setText("Editor")
        self.editor_button.setToolTip("Show the drawing, or leave the whole width to its monoid")
        self.editor_button.setProperty("toggle", True)
        self.editor_button.setCheckable(True)
        self.editor_button.setChecked(True)
        self.editor_button.hide()
        buttons = *self._drawing_buttons, self.editor_button, *self._file_buttons
        set_box_layout(self, *buttons, across=True, spacing=6)

    def set_drawing_inspected(self, is_inspected: bool) -> None:
        """While a drawing is inspected, `editor_button` replaces the buttons that open one."""
        self.editor_button.setVisible(is_inspected)
        for button in self._drawing_buttons:
            button.setVisible(not is_inspected)

    def set_narrow(self, is_narrow: bool) -> None:
        """If `is_narrow`, hide the buttons for files, whose commands the File menu has too."""
        for button in self._file_buttons:
            button.setVisible(not is_narrow)
