"""Column widths and row heights that follow the visible cells of a table."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QTableView

from smviz.qt.widgets.table_model import TableModel

CELL_PADDING = 13  # pixels, on both sides together
MIN_COLUMN_WIDTH = 30  # pixels
MAX_LINE_COUNT = 4  # of a wrapped cell


def distribute_width(widths: Sequence[int], flexible: Collection[int], available: int) -> list[int]:
    """Return `widths` with the widest of the `flexible` columns cut to fit `available` pixels."""
    result = list(widths)
    remaining = available - sum(w for column, w in enumerate(widths) if column not in flexible)
    for index, column in enumerate(sorted(flexible, key=widths.__getitem__)):
        result[column] = min(widths[column], remaining // (len(flexible) - index))
        remaining -= result[column]
    return result


class TableFitter(QObject):
    """Gives each column the width of its visible text, and the spare width to the last one.

    If the table is too narrow, the empty columns shrink first, and then the `flexible` ones. Their
    text wraps if `wraps`, and is otherwise elided. Text widths only grow while the user scrolls.
    """

    fitted = Signal()

    def __init__(
        self, table: QTableView, model: TableModel, flexible: Collection[int], wraps: bool = False
    ) -> None:
        super().__init__(table)
        self._table, self._model, self._flexible, self._wraps = table, model, flexible, wraps
        self._text_widths = [0] * len(model.headers)
        table.setWordWrap(wraps)
        table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.fit_cells)
        model.modelReset.connect(self._reset_widths)
        table.verticalScrollBar().valueChanged.connect(lambda _: self._timer.start())
        table.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.FontChange):
            self._timer.start()
        return False

    def _reset_widths(self) -> None:
        self._text_widths = [0] * len(self._text_widths)
        self._timer.start()

    def fit_cells(self) -> None:
        self._timer.stop()
        table, model = self._table, self._model
        if not table.isVisible():
            return
        first_row = max(table.rowAt(0), 0)
        row_count = table.viewport().height() // table.verticalHeader().defaultSectionSize() + 2
        columns = range(len(model.headers))
        rows = {
            row: [model.index(row, column).data() for column in columns]
            for row in range(first_row, min(first_row + row_count, model.rowCount()))
        }
        get_width = table.fontMetrics().horizontalAdvance
        for column in columns:
            widths = [get_width(cells[column]) for cells in rows.values()]
            self._text_widths[column] = max([self._text_widths[column], *widths])
        for column, width in enumerate(self._compute_column_widths()):
            if not table.isColumnHidden(column):
                table.setColumnWidth(column, width)
        if self._wraps:
            for row, cells in rows.items():
                table.setRowHeight(row, self._compute_row_height(cells))
        self.fitted.emit()

    def _compute_column_widths(self) -> list[int]:
        table, available = self._table, self._table.viewport().width()
        header_widths = map(table.fontMetrics().horizontalAdvance, self._model.headers)
        widths = [
            0 if table.isColumnHidden(column) else max(pair) + CELL_PADDING
            for column, pair in enumerate(zip(header_widths, self._text_widths, strict=True))
        ]
        empty_columns = [column for column, width in enumerate(self._text_widths) if not width]
        for columns in empty_columns, self._flexible:
            cut_widths = distribute_width(widths, columns, available)
            widths = [
                max(cut_width, min(width, MIN_COLUMN_WIDTH))
                for width, cut_width in zip(widths, cut_widths, strict=True)
            ]
        return widths

    def _compute_row_height(self, cells: Sequence[str]) -> int:
        metrics, line_count = self._table.fontMetrics(), 1
        for column in self._flexible:
            width = self._table.columnWidth(column) - CELL_PADDING
            if metrics.horizontalAdvance(cells[column]) > width:
                bounds = metrics.boundingRect(
                    0, 0, width, 0, Qt.TextFlag.TextWordWrap, cells[column]
                )
                line_count = max(line_count, round(bounds.height() / metrics.lineSpacing()))
        extra_height = (min(line_count, MAX_LINE_COUNT) - 1) * metrics.lineSpacing()
        return self._table.verticalHeader().defaultSectionSize() + extra_height
