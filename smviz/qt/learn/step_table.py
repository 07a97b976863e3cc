"""A table of a run's steps, with filters and CSV export."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QSpinBox, QWidget

from smviz.core.arrays import Longs
from smviz.core.sentence import format_count
from smviz.qt.widgets.builders import (
    create_label,
    create_row,
    create_table_view,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.table_fitter import TableFitter
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.timeline import STEP_COLUMNS, STEP_FILTERS, Timeline


class StepTable(QWidget):
    export_requested = Signal(str, object)
    """Emitted with a file stem, and a thread-safe function that returns CSV text."""
    picked = Signal(object)
    """Emitted with the number of completed steps at the selected row."""

    def __init__(self) -> None:
        super().__init__()

        self.timeline: Timeline | None = None
        self.step_indices: Longs = np.zeros(0, np.int64)
        self._current_step = 0
        self._is_syncing = False
        self.filter_box = set_accessible_name(QComboBox(), "Which steps")
        for title in STEP_FILTERS:
            self.filter_box.addItem(title, title)
        self.min_fold_box = set_accessible_name(
            QSpinBox(minimum=1, maximum=10**7, prefix="≥ ", value=10), "Least fold"
        )
        self.count_label = create_label(kind="faint")
        self.export_button = QPushButton("Export…")
        self.count_label.setMinimumWidth(20)
        self.step_model = TableModel(*STEP_COLUMNS)
        self.table = create_table_view(self.step_model, "Steps")
        name_columns = [STEP_COLUMNS.index(name) for name in ("Blue", "Red")]
        self.table_fitter = TableFitter(self.table, self.step_model, name_columns)
        for total in "Reds", "Left":
            self.table.hideColumn(STEP_COLUMNS.index(total))
        bar = create_row(
            self.filter_box, self.min_fold_box, (self.count_label, 1), self.export_button, margin=6
        )
        set_box_layout(self, bar, (self.table, 1))
        self.filter_box.activated.connect(self.update_rows)
        self.min_fold_box.valueChanged.connect(self.update_rows)
        self.table.clicked.connect(self._on_row_selected)
        self.table.selectionModel().currentRowChanged.connect(self._on_row_selected)
        self.export_button.clicked.connect(self._export_steps)
        self.update_rows()

    def show_timeline(self, timeline: Timeline | None) -> None:
        is_same_run = timeline and self.timeline and timeline.run is self.timeline.run
        self.timeline = timeline
        scroll_position = self.table.verticalScrollBar().value()
        selected = self.table.selectionModel().hasSelection()
        self.update_rows()
        if is_same_run and selected == self.table.selectionModel().hasSelection():
            self.table.verticalScrollBar().setValue(scroll_position)

    def update_rows(self) -> None:
        timeline = self.timeline
        name = self.filter_box.currentText()
        self.min_fold_box.setVisible(name == "Large folds")
        self.export_button.setEnabled(timeline is not None)
        indices = self.step_indices = np.flatnonzero(
            STEP_FILTERS[name](timeline, self.min_fold_box.value()) if timeline else []
        )
        self.count_label.setText(format_count(len(indices), "step"))
        self.step_model.set_rows(
            len(indices),
            lambda i: TableRow(timeline.format_row(indices.item(i)) if timeline else ()),
        )
        self.table.doItemsLayout()  # required before scrolling to the cursor
        self.show_cursor(self._current_step)

    def show_cursor(self, step_index: int) -> None:
        self._current_step = step_index
        self._is_syncing = True
        if (
            step_index
            in self.step_indices[
                (index := int(self.step_indices.searchsorted(step_index))) : index + 1
            ]
        ):
            self.table.selectRow(index)
        else:
            self.table.selectionModel().clear()
        self._is_syncing = False

    def _on_row_selected(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_syncing:
            self.picked.emit(self.step_indices.item(index.row()))

    def _export_steps(self) -> None:
        if timeline := self.timeline:
            self.export_requested.emit("steps", partial(timeline.format_csv, self.step_indices))
