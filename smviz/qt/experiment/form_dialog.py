"""A window-modal form that stays open while its values are invalid."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from smviz.core.errors import InputError
from smviz.qt.widgets.builders import create_label


class FormDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        fields: Mapping[str, QWidget],
        apply_values: Callable[[], object],
    ) -> None:
        """Create the dialog. OK calls `apply_values`, and shows any `InputError` that it raises."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(420)
        self.fields, self._apply_values = fields, apply_values
        self.message_label = create_label(text, wrap=True)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for name, widget in fields.items():
            form.addRow(name, widget)
        form.addRow(self.message_label)
        form.addRow(buttons)
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        try:
            self._apply_values()
        except InputError as error:
            self.message_label.setText(str(error))
        else:
            super().accept()
