"""The context menu of a zoomable view, and the things that it can refer to."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from smviz.drawing.text import elide_text
from smviz.qt.icons import create_icon

MAX_HEADING_LENGTH = 40  # characters


class NodeTarget(NamedTuple):
    key: int
    name: str


class EdgeTarget(NamedTuple):
    source: int
    target: int
    label: str


MenuTarget = NodeTarget | EdgeTarget | None
"""None is the background."""


class ContextMenu(QMenu):
    """A menu that names its target in the first line, and is deleted when it closes."""

    def __init__(self, parent: QWidget, target: MenuTarget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Context menu")
        if target is not None:
            heading = target.name if isinstance(target, NodeTarget) else f"Edge {target.label}"
            heading = elide_text(" ".join(heading.split()), MAX_HEADING_LENGTH)
            self.addAction(heading.replace("&", "&&")).setEnabled(False)
            self.addSeparator()

    def add_entry(self, title: str, handler: Callable[[], object], icon: str = "") -> QAction:
        action = self.addAction(title)
        if icon:
            action.setIcon(create_icon(icon))
        action.triggered.connect(lambda: handler())
        return action
