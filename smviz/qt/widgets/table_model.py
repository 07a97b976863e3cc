"""A lazy Qt table model that formats only the visible rows."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from smviz.drawing.text import elide_text
from smviz.qt import rich_text, theme

ModelIndex = QModelIndex | QPersistentModelIndex
ROOT_INDEX = QModelIndex()
_DISPLAY, _TOOLTIP, _BACKGROUND, _FOREGROUND = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "ToolTip", "Background", "Foreground")
)


class TableRow(NamedTuple):
    cells: Sequence[str]
    is_highlighted: bool = False
    is_dimmed: bool = False


class TableModel(QAbstractTableModel):
    def __init__(self, *headers: str) -> None:
        super().__init__()
        self.headers = headers
        self._row_count = 0
        self.get_row: Callable[[int], TableRow] = lambda _: TableRow(())

    def set_rows(self, row_count: int, get_row: Callable[[int], TableRow]) -> None:
        self.beginResetModel()
        self._row_count = row_count
        self.get_row = lru_cache(256)(get_row)
        self.endResetModel()

    def restyle_rows(self, get_row: Callable[[int], TableRow]) -> None:
        """Replace the row function without a model reset. The caller must repaint the view."""
        self.get_row = lru_cache(256)(get_row)

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 0 if parent.isValid() else self._row_count

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        is_horizontal = orientation == Qt.Orientation.Horizontal
        return self.headers[section] if is_horizontal and role == _DISPLAY else None

    def data(self, index: ModelIndex, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return elide_text(self.get_row(index.row()).cells[index.column()], 300)
        if role == _TOOLTIP:
            return rich_text.format_tooltip(
                elide_text(self.get_row(index.row()).cells[index.column()], 1000)
            )
        if role == _BACKGROUND and self.get_row(index.row()).is_highlighted:
            return QColor(theme.get_current_theme().tint)
        if role == _FOREGROUND and self.get_row(index.row()).is_dimmed:
            return QColor(theme.get_current_theme().faint)
        return None
