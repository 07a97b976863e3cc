"""The dialog that edits a scene's title, note and task."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from smviz.qt.widgets.builders import bind_shortcut, create_label, set_accessible_name
from smviz.workspace.workspace import LectureScene

MARKUP_HINT = "`ab` shows a word in bold, and [monoid] links a term to the glossary."


class SceneDialog(QDialog):
    submitted = Signal(object)
    """Carries the edited `LectureScene`."""

    def __init__(self, parent: QWidget, window_title: str, scene: LectureScene) -> None:
        super().__init__(parent)
        self.setWindowTitle(window_title)
        self.setMinimumWidth(560)
        self._scene = scene
        self.title_field = set_accessible_name(QLineEdit(scene.title), "Title")
        self.note_field = set_accessible_name(
            QPlainTextEdit(scene.note, tabChangesFocus=True), "Note"
        )
        self.note_field.setPlaceholderText("What the audience reads with this view")
        self.task_field = set_accessible_name(
            QLineEdit(scene.task, placeholderText="An optional question for the audience"), "Task"
        )
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        form = QFormLayout(self)
        form.addRow("&Title", self.title_field)
        form.addRow("&Note", self.note_field)
        form.addRow("T&ask", self.task_field)
        form.addRow("", create_label(MARKUP_HINT, "faint"))
        form.addRow(buttons)
        self.title_field.selectAll()
        bind_shortcut(self.note_field, "Ctrl+Return", self.accept)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._submit_scene)
        self.finished.connect(self.deleteLater)

    def _submit_scene(self) -> None:
        scene = replace(
            self._scene,
            title=self.title_field.text().strip() or self._scene.title,
            note=self.note_field.toPlainText().strip(),
            task=self.task_field.text().strip(),
        )
        self.submitted.emit(scene)
