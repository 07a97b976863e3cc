"""The content of the Experiment page: the design on the left, and the results on the right."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QStackedWidget, QWidget

from smviz.core.sentence import format_count
from smviz.core.word_graph import Method
from smviz.experiments.analysis import FinishedRun
from smviz.experiments.definition import MAX_RUNS, ExperimentDefinition
from smviz.experiments.results_file import format_runs_csv
from smviz.experiments.tables import build_tables, describe_statuses, format_latex_tables
from smviz.formats.output import write_text
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import prompt_save_path
from smviz.qt.experiment.curve_chart import CurveChart
from smviz.qt.experiment.design_panel import DesignPanel
from smviz.qt.experiment.result_tables import ResultTables
from smviz.qt.experiment.runner import ExperimentRunner
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    VerticalScrollArea,
    create_column,
    create_combo_box,
    create_label,
    create_row,
    create_splitter,
    set_box_layout,
)
from smviz.qt.widgets.progress_indicator import JobProgress
from smviz.viewmodels.experiment_report import ExperimentReport, ReportOptions, build_report
from smviz.workspace.experiment_runs import RebuiltRun, rebuild_run

INTRODUCTION = (
    "An experiment runs each algorithm on each sample, training size and seed.\n\n"
    "Choose them on the left, and press Run. The learning curves and paired comparisons appear "
    "here, and a click on any point or row opens that run in the debugger."
)


def _fill_combo_box(box: QComboBox, items: Iterable[tuple[str, str]], current: str) -> None:
    """Show `items`, which are (text, data) pairs. An unchanged list keeps an open popup."""
    items = list(items)
    if items != [(box.itemText(index), box.itemData(index)) for index in range(box.count())]:
        box.clear()
        for text, data in items:
            box.addItem(text, data)
    if not box.view().isVisible():
        box.setCurrentIndex(max(box.findData(current), 0))


class ExperimentView(QWidget):
    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, file_loader: FileLoader
    ) -> None:
        super().__init__()
        self.controller, self.commands, self._file_loader = controller, commands, file_loader
        self.runner = ExperimentRunner(controller)
        self.report: ExperimentReport | None = None
        self._report_worker = controller.create_worker()
        self._report_inputs: tuple[object, ...] = ()
        self._options = ReportOptions()

        self.design = DesignPanel(file_loader)
        self.run_button = QPushButton("Run")
        self.status_label = create_label(wrap=True)
        self.measure_box = create_combo_box("Measure")
        self.baseline_box = create_combo_box("Baseline")
        self.source_box = create_combo_box("Sample")
        self.export_button = QPushButton("Export")
        self.export_menu = QMenu(self)
        self.export_menu.addAction("The &Runs as CSV…", self._export_runs)
        self.export_menu.addAction("The &Tables as LaTeX…", self._export_tables)
        self.export_menu.addAction("The &Curves as a Figure…", commands[Command.EXPORT].trigger)
        self.export_button.setMenu(self.export_menu)
        self.chart, self.tables = CurveChart(), ResultTables()
        self._lay_out_widgets()

        self.run_button.clicked.connect(self._toggle_running)
        for name, box in (
            ("measure", self.measure_box),
            ("baseline", self.baseline_box),
            ("source", self.source_box),
        ):
            box.activated.connect(partial(self._on_box_activated, name, box))
        self.tables.sort_requested.connect(self._sort_runs)
        self.tables.run_requested.connect(self.open_run)
        self.chart.run_requested.connect(self.open_run)
        controller.workspace_changed.connect(self._update_view)
        self.runner.worker.changed.connect(self._update_run_controls)

    def _create_results_pane(self) -> QWidget:
        bar = create_row(
            (self.measure_box, 2),
            create_label("against"),
            (self.baseline_box, 2),
            create_label("on"),
            (self.source_box, 2),
            self.export_button,
            margin=9,
            kind="bar",
        )
        results = create_splitter(
            "experiment_results", (self.chart, 5), (self.tables, 4), across=False
        )
        return create_column(bar, (results, 1))

    def _lay_out_widgets(self) -> None:
        introduction = create_label(INTRODUCTION, "faint", wrap=True)
        introduction.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._result_stack = QStackedWidget()
        self._result_stack.addWidget(create_row(None, (introduction, 2), None))
        controls = create_row(self.run_button, (self.status_label, 1), margin=9, kind="bar")
        side = create_column((VerticalScrollArea(self.design), 1), controls)
        set_box_layout(self, create_splitter("experiment", (side, 1), (self._result_stack, 3)))

    def showEvent(self, event: QShowEvent) -> None:
        self._update_view()

    def _update_view(self) -> None:
        workspace = self.controller.workspace
        if not (workspace and self.isVisible()):
            return
        definition, outcomes = self.design.editor.definition, workspace.experiment_outcomes
        self.design.show_definition(definition)
        self._update_run_controls()
        inputs = definition, outcomes, self._options
        if [*map(id, inputs)] == [*map(id, self._report_inputs)]:
            return
        self._report_inputs = inputs
        if definition.run_count > MAX_RUNS:
            definition = ExperimentDefinition()
        job = partial(build_report, definition, outcomes, self._options)
        self._report_worker.submit_job(job, self._show_report, key="report")

    def _show_report(self, report: ExperimentReport) -> None:
        if self.report is None:  # deferred, so that the first activation does not stall the window
            self._result_stack.addWidget(self._create_results_pane())
        self.report, definition = report, report.analysis.definition
        labels, has_outcomes = definition.variant_labels, bool(report.analysis.runs)
        measures = [(measure.title, measure.name) for measure in report.analysis.measures]
        _fill_combo_box(self.measure_box, measures, report.measure.name)
        _fill_combo_box(self.baseline_box, zip(labels, labels, strict=True), self._options.baseline)
        sources = [("all samples", ""), *((item.name, item.name) for item in definition.sources)]
        _fill_combo_box(self.source_box, sources, self._options.source)
        self._result_stack.setCurrentIndex(int(has_outcomes or self.source_box.currentIndex() > 0))
        self.chart.show_report(report)
        self.tables.show_report(report, self._options)
        self._update_run_controls()

    def _update_run_controls(self) -> None:
        definition, report = self.design.editor.definition, self.report
        is_running, run_count = self.runner.is_running, definition.run_count
        is_current = report is not None and report.analysis.definition is definition
        pending_count = report.pending_count if report and is_current else run_count
        self.design.setEnabled(not is_running)
        self.run_button.setText(
            "Stop" if is_running else "Resume" if 0 < pending_count < run_count else "Run"
        )
        status = f"{format_count(pending_count, 'run')} to do."
        if run_count > MAX_RUNS:
            status = f"{run_count:,} runs exceed the limit of {MAX_RUNS:,}."
        elif report and is_current and report.analysis.runs:
            finished = f"Finished {describe_statuses(report.analysis)}"
            status = f"{finished} {pending_count:,} to do." if pending_count else finished
        self.status_label.setText(status)

    def _toggle_running(self) -> None:
        if self.runner.is_running:
            self.runner.stop_runs()
        elif self.design.commit_fields():
            self.runner.start_runs(self.design.editor.definition)

    def _set_options(self, **changes: Any) -> None:
        self._options = self._options._replace(**changes)
        self._update_view()

    def _on_box_activated(self, name: str, box: QComboBox, index: int) -> None:
        self._set_options(**{name: box.itemData(index)})

    def _sort_runs(self, title: str) -> None:
        is_descending = title == self._options.sort_column and not self._options.is_descending
        self._set_options(sort_column=title, is_descending=is_descending)

    def open_run(self, run: FinishedRun) -> None:
        """Add `run` and its baseline to the workspace, and show its first wrong step or its end."""
        report, workspace = self.report, self.controller.workspace
        assert report and workspace
        definition = report.analysis.definition
        variant = definition.variants[run.plan.variant_index]

        def show_run(rebuilt: RebuiltRun) -> None:
            self.controller.open_experiment_run(rebuilt.configurations, rebuilt.target)
            if rebuilt.language:
                self.controller.inspect_language(rebuilt.language)
                return
            method = cast(Method, variant.method) if variant.settings else "prefix"
            wrong_step = run.outcome.first_wrong_step
            step = wrong_step - 1 if wrong_step else run.outcome.steps or 0
            if variant.settings and run.outcome.status == "failed":  # run up to the error
                step = len(rebuilt.configurations[0].runs[method].graph)
            self.controller.show_step(method, step)
            self.commands[Command.DEBUGGER].setChecked(True)

        configurations, loader = [*workspace.configurations], self.controller.kernel_loader
        job = partial(rebuild_run, definition, run, report.baseline_index, configurations, loader)
        self._file_loader.start_job("Opening the run…", job, show_run)

    def _prompt_export(
        self, name: str, kinds: dict[str, str], format_text: Callable[[], str]
    ) -> None:
        def write_file(path: Path) -> None:
            self.controller.submit_write(path, lambda: write_text(path, format_text()))

        prompt_save_path(self, "Export the Results", name, kinds, write_file)

    def _export_runs(self) -> None:
        if report := self.report:
            self._prompt_export("runs", {".csv": "CSV"}, partial(format_runs_csv, report.analysis))

    def _export_tables(self) -> None:
        if report := self.report:
            build = partial(build_tables, report.analysis, report.measure, report.baseline_index)
            self._prompt_export("tables", {".tex": "LaTeX"}, lambda: format_latex_tables(build()))

    def get_progress(self) -> JobProgress | None:
        summarizing = JobProgress("Summarizing…") if self._report_worker.is_busy else None
        return self.runner.get_progress() or summarizing

    def get_view_state(self) -> dict[str, Any]:
        return self._options._asdict() | {"tab": self.tables.currentIndex()}

    def restore_view_state(self, state: ViewState) -> None:
        state.restore_index("tab", self.tables)
        texts = {
            name: state.get_text(name) for name in ("measure", "baseline", "source", "sort_column")
        }
        self._set_options(**texts, is_descending=state.get_flag("is_descending", False))
