"""The panel with a search model's metrics, a blue-fringe baseline and misclassified traces."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from smviz.core.arrays import Longs
from smviz.core.sentence import format_count
from smviz.learning.search import SearchEntry
from smviz.qt.widgets.builders import (
    create_combo_box,
    create_label,
    create_row,
    create_table_view,
    set_box_layout,
)
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.qt.widgets.traces import build_trace_row
from smviz.qt.worker import Worker
from smviz.viewmodels.frame import WordSelection
from smviz.viewmodels.search_results import (
    ModelMetrics,
    compute_model_metrics,
    describe_language_difference,
)
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RunConfiguration

BASELINE_TITLES = {
    None: "nothing",
    "interfix": "the interfix graph's result",
    "prefix": "the prefix tree's DFA",
}


class MetricsPanel(QWidget):
    changed = Signal()
    trace_selected = Signal(object)
    """Emitted with a `WordSelection`."""

    def __init__(self, worker: Worker, baseline_worker: Worker) -> None:
        super().__init__()
        self.worker = worker
        self.baseline_worker = baseline_worker
        self._configuration: RunConfiguration | None = None
        self.search_metrics: ModelMetrics | None = None
        self.baseline_metrics: ModelMetrics | None = None
        self._run: Run | None = None
        self._misclassified: Longs = np.zeros(0, np.int64)
        self.baseline_box = create_combo_box("Set beside")
        for method, title in BASELINE_TITLES.items():
            self.baseline_box.addItem(title, method)
        self.score_model = TableModel("", "Search", "Merging")
        self.score_table = create_table_view(self.score_model, "Scores")
        self.score_table.setWordWrap(True)
        header = self.score_table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("999 elements") + 12)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.difference_label = create_label(wrap=True)
        self.fit_label = create_label(kind="strong", wrap=True)
        self.misclassified_model = TableModel("Line", "", "Trace")
        self.misclassified_table = create_table_view(
            self.misclassified_model, "Training traces that the model disagrees with"
        )
        for index, width in enumerate((54, 22)):
            self.misclassified_table.setColumnWidth(index, width)
        set_box_layout(
            self,
            create_row(create_label("Beside"), (self.baseline_box, 1), margin=9, kind="bar"),
            self.score_table,
            create_row(self.difference_label, margin=9),
            create_row(self.fit_label, margin=9, kind="bar"),
            (self.misclassified_table, 1),
        )
        self.baseline_box.activated.connect(self.evaluate_baseline)
        self.misclassified_table.selectionModel().currentRowChanged.connect(self._select_trace)
        self._update_tables()

    def show_entry(self, entry: SearchEntry | None, configuration: RunConfiguration) -> None:
        self._configuration = configuration
        if entry is None:
            self.worker.cancel()
            self._show_metrics(None, None)
            return

        def compute_result() -> tuple[ModelMetrics, Longs]:
            return compute_model_metrics(entry.to_model(), configuration), entry.disagreements

        self.worker.submit_job(
            compute_result, lambda result: self._show_metrics(*result), key="score"
        )

    def _show_metrics(self, metrics: ModelMetrics | None, misclassified: Longs | None) -> None:
        configuration = self._configuration
        assert configuration
        self.search_metrics = metrics
        indices = np.zeros(0, np.int64) if misclassified is None else misclassified
        self._misclassified = indices
        labelled = int((configuration.sample.labels > 0).sum())
        self.misclassified_model.set_rows(
            len(indices), lambda i: build_trace_row(configuration.sample, int(indices[i]))
        )
        traces = format_count(labelled, "labelled trace")
        fit = (
            f"It disagrees with {len(indices):,} of {traces}."
            if len(indices)
            else f"It fits all {traces}."
        )
        self.fit_label.setText(
            "" if metrics is None else fit if labelled else "No trace has a label."
        )
        self._update_tables()

    def evaluate_baseline(self) -> None:
        configuration = self._configuration
        method = self.baseline_box.currentData()
        self.baseline_worker.cancel()
        self.baseline_metrics = None
        self._run = configuration.runs.get(method) if configuration else None
        if configuration and (run := self._run):
            self.baseline_worker.submit_job(
                lambda: compute_model_metrics(run.get_model(), configuration),
                self._on_baseline_evaluated,
            )
        self._update_tables()

    def _on_baseline_evaluated(self, metrics: ModelMetrics) -> None:
        self.baseline_metrics = metrics
        self._update_tables()

    def _update_tables(self) -> None:
        columns = [
            column.rows if column else {} for column in (self.search_metrics, self.baseline_metrics)
        ]
        rows = [
            TableRow([name, *(column.get(name, "") for column in columns)])
            for name in columns[0] | columns[1]
        ]
        self.score_model.set_rows(len(rows), rows.__getitem__)
        self.score_table.setColumnHidden(2, self._run is None)
        height = self.score_table.verticalHeader().defaultSectionSize()
        total_height = height * (max(3 - len(rows), 0) + 1) + 8
        for index, score_row in enumerate(rows):
            name = score_row.cells[0]
            row_height = 2 * height - 8 if ", " in name else height  # "measure, test set"
            self.score_table.setRowHeight(index, row_height)
            total_height += row_height
        self.score_table.setFixedHeight(total_height)
        self.difference_label.clear()
        if self.search_metrics and self.baseline_metrics:
            compute_result = partial(
                describe_language_difference, self.search_metrics.model, self.baseline_metrics.model
            )
            self.baseline_worker.submit_job(
                compute_result, self.difference_label.setText, key="difference"
            )
        self.changed.emit()

    def _select_trace(self, index: QModelIndex) -> None:
        if index.isValid() and (configuration := self._configuration):
            trace = int(self._misclassified[index.row()])
            self.trace_selected.emit(WordSelection(configuration.sample.word(trace), trace))

    def get_progress(self) -> JobProgress | None:
        is_waiting = self._run and self.baseline_metrics is None and self.baseline_worker.is_busy
        return get_run_progress(self._run) if self._run and is_waiting else None
