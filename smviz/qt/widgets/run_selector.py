"""The selector for the workspace's run configurations."""

from html import escape

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QWidget

from smviz.qt.widgets.builders import (
    create_combo_box,
    create_label,
    create_tool_button,
    set_box_layout,
)
from smviz.workspace.workspace import Workspace


def populate_run_box(box: QComboBox, workspace: Workspace) -> None:
    box.clear()
    for index, configuration in enumerate(workspace.configurations):
        box.addItem(configuration.name, index)
    box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 40, 700))


class RunSelector(QWidget):
    """A combo box of run configurations, visible only if there are at least two."""

    def __init__(self, remove_action: QAction) -> None:
        super().__init__(visible=False)

        self.run_box = create_combo_box("Run")
        set_box_layout(
            self,
            create_label("Run", "title"),
            (self.run_box, 1),
            create_tool_button(remove_action),
            across=True,
            margin=9,
            spacing=6,
        )

    def show_workspace(self, workspace: Workspace) -> None:
        populate_run_box(self.run_box, workspace)
        self.run_box.setCurrentIndex(workspace.current_index)
        self.run_box.setToolTip(f"<nobr>{escape(workspace.configuration.name)}</nobr>")
        self.setVisible(len(workspace.configurations) > 1)
