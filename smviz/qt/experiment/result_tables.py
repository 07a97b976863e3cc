"""The tabs with the summary, the paired comparisons and the runs."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from smviz.experiments.analysis import FinishedRun
from smviz.qt.widgets.builders import (
    bind_shortcut,
    create_label,
    create_row,
    create_table_view,
    set_box_layout,
)
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.experiment_report import ExperimentReport, LinkedTable, ReportOptions

MAX_COLUMN_WIDTH = 320  # pixels
COLUMN_GAP = 12


class RunLinkTable(QWidget):
    """A caption and a table, in which a click or Enter on a row requests its run."""

    run_requested = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = TableModel("")
        self.table = create_table_view(self.model, name)
        self.caption = create_label(kind="faint", wrap=True)
        self._runs: Sequence[FinishedRun | None] = ()
        set_box_layout(self, create_row((self.caption, 1), margin=6), (self.table, 1))
        self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.table.clicked.connect(self._request_run)
        bind_shortcut(
            self.table, "Return; Enter", lambda: self._request_run(self.table.currentIndex())
        )

    def _request_run(self, index: QModelIndex) -> None:
        if index.isValid() and (run := self._runs[index.row()]):
            self.run_requested.emit(run)

    def show_rows(
        self,
        caption: str,
        columns: Sequence[str],
        runs: Sequence[FinishedRun | None],
        get_row: Callable[[int], TableRow],
    ) -> None:
        """Replace the rows. The run in the current row stays current."""
        current_row = self.table.currentIndex().row()
        current_run = self._runs[current_row] if current_row >= 0 else None
        self._runs, self.model.headers = runs, tuple(columns)
        self.model.set_rows(len(runs), get_row)
        self.caption.setText(caption)
        self.table.resizeColumnsToContents()
        for column in range(len(columns) - 1):
            content_width = self.table.sizeHintForColumn(column) + COLUMN_GAP
            width = max(self.table.columnWidth(column), content_width)
            self.table.setColumnWidth(column, min(width, MAX_COLUMN_WIDTH))
        if current_run and current_run in runs:
            self.table.setAutoScroll(False)
            self.table.selectRow(runs.index(current_run))
            self.table.setAutoScroll(True)

    def show_table(self, linked: LinkedTable, hint: str) -> None:
        caption, columns, rows = linked.table
        self.show_rows(f"{caption}. {hint}", columns, linked.runs, lambda row: TableRow(rows[row]))


class ResultTables(QTabWidget):
    run_requested = Signal(object)
    """Carries a `FinishedRun`."""
    sort_requested = Signal(str)
    """Carries the title of a column of `runs`."""

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Results")
        self.summary, self.comparisons, self.runs = tables = [
            RunLinkTable(name) for name in ("Summary", "Paired comparisons", "Runs")
        ]
        for table in tables:
            self.addTab(table, table.table.accessibleName())
            table.run_requested.connect(self.run_requested)
        header = self.runs.table.horizontalHeader()
        header.sectionClicked.connect(self._request_sort)

    def _request_sort(self, column: int) -> None:
        self.sort_requested.emit(self.runs.model.headers[column].rstrip(" ▲▼"))

    def show_report(self, report: ExperimentReport, options: ReportOptions) -> None:
        self.summary.show_table(report.summary, "A row opens its worst run.")
        self.comparisons.show_table(report.comparisons, "A row opens its largest loss.")
        runs, columns = report.sorted_runs, report.run_columns
        arrow = " ▼" if options.is_descending else " ▲"

        def get_row(row: int) -> TableRow:
            cells = [column.format_cell(runs[row]) for column in columns]
            return TableRow(cells, is_dimmed=runs[row].outcome.status != "ok")

        self.runs.show_rows(
            "A row opens its run in the debugger, and a heading sorts.",
            [title + (arrow if title == options.sort_column else "") for title, *_ in columns],
            runs,
            get_row,
        )
