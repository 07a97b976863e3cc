"""The dialog that lists all keyboard shortcuts."""

from PySide6.QtWidgets import QDialog, QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.key_cursor import KEY_BINDINGS
from smviz.qt.keys import format_keys, format_sequence
from smviz.qt.widgets.builders import create_table_view, set_box_layout
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.qt.widgets.traces import LABEL_BUTTONS


class ShortcutDialog(QDialog):
    def __init__(self, parent: QWidget, actions: ActionRegistry) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard Shortcuts")
        rows = [
            (
                command.value.menu.value,
                command.value.title.rstrip("…"),
                ",  ".join(map(format_sequence, action.shortcuts())),
            )
            for command, action in actions.items()
            if command.value.keys
        ]
        rows += [
            ("Sample", description, format_keys(keys))
            for _, description, keys in LABEL_BUTTONS.values()
        ]
        rows += [
            ("Graph", description, format_keys(keys)) for description, keys in KEY_BINDINGS.values()
        ]
        rows += [("Predict", "Merge with that red state", "1 to 9"), ("Predict", "Promote", "P")]
        self.table_model = TableModel("Menu", "Command", "Keys")
        self.table_model.set_rows(
            len(rows), lambda i: TableRow([cell.replace("&", "") for cell in rows[i]])
        )
        view = create_table_view(self.table_model, "Shortcuts")
        em = self.fontMetrics().height()
        view.setColumnWidth(1, 20 * em)
        set_box_layout(self, view)
        self.resize(40 * em, 36 * em)
        self.finished.connect(self.deleteLater)
