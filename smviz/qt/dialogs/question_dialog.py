"""A window-modal question whose buttons each have a callback."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

ButtonRole = QMessageBox.ButtonRole


class Choice(NamedTuple):
    label: str
    role: ButtonRole
    """Escape and the close button select the choice with `RejectRole`."""
    on_selected: Callable[[], object]


def open_question_dialog(
    parent: QWidget, title: str, text: str, details: str, choices: Sequence[Choice]
) -> QMessageBox:
    """Show a question without blocking. The first of `choices` is the default button."""
    dialog = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    dialog.setWindowTitle(title)
    dialog.setText(text)
    dialog.setInformativeText(details)
    buttons = [dialog.addButton(choice.label, choice.role) for choice in choices]
    dialog.setDefaultButton(buttons[0])

    def on_finished() -> None:
        dialog.deleteLater()
        for button, choice in zip(buttons, choices, strict=True):
            if button is dialog.clickedButton():
                choice.on_selected()

    dialog.finished.connect(on_finished)
    dialog.open()
    return dialog
