"""The Evaluate page: both results' test scores, and each misclassified trace's path."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QPushButton, QSpinBox

from smviz.core.sample import Trace
from smviz.core.sentence import format_count
from smviz.core.word_graph import Method
from smviz.formats.import_options import ImportOptions
from smviz.formats.testing_set import TestSet
from smviz.narration.explanation import Explanation
from smviz.narration.results import METRIC_FORMATS
from smviz.qt.actions import ActionRegistry
from smviz.qt.automaton.panel import AutomatonPanel
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import TRACE_FILTER, prompt_open_path
from smviz.qt.import_request import ImportRequest, ImportRole, attach_import_request
from smviz.qt.pages.page import Page
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    VerticalScrollArea,
    create_column,
    create_label,
    create_row,
    create_table_view,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.dock_area import BOTTOM_AREA, LEFT_AREA, DockArea
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.qt.widgets.traces import build_trace_row
from smviz.viewmodels.scoring import (
    RunEvaluation,
    describe_caveats,
    describe_trace_path,
    evaluate_run,
    explain_merges,
    format_errors_csv,
    format_metrics,
    format_scores_csv,
)
from smviz.workspace.run_configuration import RESULT_NAMES, RunConfiguration


class EvaluatePage(Page):
    name = "evaluate"
    command = Command.PAGE_EVALUATE
    import_roles = (ImportRole.TEST,)

    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, file_loader: FileLoader
    ) -> None:
        super().__init__(controller, commands)
        self.file_loader = file_loader
        self.worker = controller.create_worker(low_priority=True)
        self.explanation_worker = controller.create_worker()
        self._restored_row: int | None = None
        """The misclassification to select once both runs have been evaluated."""
        self.results: dict[Method, RunEvaluation] = {}
        self.misclassified: list[tuple[Method, int]] = []
        self.test_button = QPushButton("Test File…")
        self.solution_button = QPushButton("Solution File…")
        self.solution_button.setToolTip("PAutomaC's true probabilities of the test traces")
        self.split_button = QPushButton("Hold Out 20 %")
        self.split_button.setToolTip(
            "Learn again from 80 % of the distinct traces; test on the rest"
        )
        self.target_button = QPushButton("Draw from the Target")
        self.target_button.hide()
        self.target_button.setToolTip("Test on unseen words, half of them accepted")
        self.seed_box = set_accessible_name(QSpinBox(maximum=10**9, prefix="seed "), "Seed")
        self.description_label = create_label(wrap=True)
        self.resume_button = QPushButton("Stopped Before the End: Resume")
        self.export_scores_button, self.export_errors_button = map(
            QPushButton, ("Export Scores…", "Export…")
        )
        self.test_sets: tuple[TestSet, ...] = ()
        self.test_set_box = set_accessible_name(QComboBox(), "Test set")
        self.test_set_box.activated.connect(self._update_tables)
        self.score_model = TableModel("", "DFA", "Monoid")
        self.score_table = create_table_view(self.score_model, "Scores")
        self.score_table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.score_table.horizontalHeader().setStretchLastSection(False)
        self.misclassified_title = create_label("Misclassified traces", "title")
        self.misclassified_model = TableModel("By", "Line", "", "Trace")
        self.misclassified_table = create_table_view(
            self.misclassified_model, "Misclassified traces"
        )
        for i, width in enumerate((70, 54, 22)):
            self.misclassified_table.setColumnWidth(i, width)
        self.panel = AutomatonPanel(controller, "Path")
        self.panel.view.placeholder = "With test traces, this shows the path of each error."
        self.path_text = create_label(wrap=True)
        controls = create_column(
            create_row(self.test_button, self.solution_button, self.test_set_box, None),
            create_row(self.split_button, self.seed_box, None, self.export_scores_button),
            create_row(self.target_button, None),
            self.description_label,
            self.resume_button,
            spacing=6,
        )
        side = create_column(
            create_row(controls, margin=9, kind="bar"),
            self.score_table,
            create_row(
                (self.misclassified_title, 1), self.export_errors_button, margin=9, kind="bar"
            ),
            (self.misclassified_table, 1),
        )
        self.merge_explanation = ExplanationView("The merges behind the path")
        self.merge_explanation.step_requested.connect(self._request_step)
        docks = DockArea(self.name, self.panel)
        docks.add_panel("scores", "Scores", side, LEFT_AREA, 340)
        path_text = VerticalScrollArea(create_column(self.path_text, None, margin=9))
        path = create_row((path_text, 1), (self.merge_explanation, 1))
        self._path_panel = docks.add_panel(
            "path", "Path and Its Merges", path, BOTTOM_AREA, 140, is_open=False
        )
        self._has_shown_path = False
        set_box_layout(self, docks)
        self.test_button.clicked.connect(
            partial(self._prompt_path, "Test Traces", self.open_test, [TRACE_FILTER])
        )
        self.solution_button.clicked.connect(
            partial(self._prompt_path, "Solution", self.open_solution, [])
        )
        self.resume_button.clicked.connect(self._evaluate_runs)
        self.worker.changed.connect(self._update_resume_button)
        self.split_button.clicked.connect(self._split_sample)
        self.target_button.clicked.connect(self._draw_test_set)
        controller.target_changed.connect(
            lambda: self.target_button.setVisible(controller.target is not None)
        )
        self.export_scores_button.clicked.connect(self._export_scores)
        self.export_errors_button.clicked.connect(self._export_errors)
        self.misclassified_table.selectionModel().currentRowChanged.connect(
            self._show_selected_error
        )
        self.panel.changed.connect(self._update_path_text)
        controller.configuration_changed.connect(self._on_configuration_changed)

    @property
    def test_set(self) -> TestSet | None:
        return self.test_sets[self.test_set_box.currentIndex()] if self.test_sets else None

    def get_figure_views(self) -> list[CanvasView]:
        return [self.panel.view]

    def _prompt_path(
        self, title: str, selected: Callable[[Path], None], filters: list[str]
    ) -> None:
        if configuration := self.controller.configuration:
            prompt_open_path(self, title, configuration.sample.source, selected, filters)

    def open_test(self, path: Path, options: ImportOptions | None = None) -> None:
        request = ImportRequest(path, ImportRole.TEST, options or ImportOptions())

        def add_test(configuration: RunConfiguration) -> RunConfiguration:
            with attach_import_request(request):
                return configuration.load_test_set(path, request.options)

        self.file_loader.derive_configuration("Load Test File", add_test)

    def open_solution(self, path: Path) -> None:
        if self.test_set:
            self.file_loader.derive_configuration(
                "Load Solution File",
                partial(RunConfiguration.load_solution, path=path, test=self.test_set),
            )

    def _split_sample(self) -> None:
        self.file_loader.derive_configuration(
            "Hold Out Traces", partial(RunConfiguration.split_sample, seed=self.seed_box.value())
        )

    def _draw_test_set(self) -> None:
        target, seed = self.controller.target, self.seed_box.value()

        def replace_tests(configuration: RunConfiguration) -> RunConfiguration:
            assert target
            if configuration.unsplit_sample:
                configuration = configuration.replace_sample(configuration.unsplit_sample, "")
            test = TestSet.from_target(target.automaton, target.name, configuration.sample, seed)
            return replace(configuration, test_sets=(test,), unsplit_sample=None)

        self.file_loader.derive_configuration("Draw Test Words", replace_tests)

    def _export_scores(self) -> None:
        self.prompt_csv_export(
            "scores",
            partial(format_scores_csv, {**self.results}, self.test_sets),
        )

    def _export_errors(self) -> None:
        if test := self.test_set:
            text = partial(format_errors_csv, self.misclassified, test.sample)
            self.prompt_csv_export("misclassified", text)

    def showEvent(self, event: QShowEvent) -> None:
        self._evaluate_runs()

    def _on_configuration_changed(self) -> None:
        self.worker.cancel()
        assert self.controller.configuration
        self.results = {}
        self.test_sets = self.controller.configuration.test_sets
        self._restored_row = None
        self.test_set_box.clear()
        self.test_set_box.addItems([test.name for test in self.test_sets])
        self.test_set_box.setVisible(len(self.test_sets) > 1)
        self.solution_button.setEnabled(bool(self.test_sets))
        self._update_tables()
        if self.isVisible():
            self._evaluate_runs()

    def _evaluate_runs(self) -> None:
        configuration = self.controller.configuration
        test = self.test_set
        if configuration and test and not self.worker.is_busy:
            for method, run in configuration.runs.items():
                if method not in self.results:
                    evaluate = partial(evaluate_run, run, self.test_sets)
                    self.worker.submit_job(evaluate, partial(self._on_run_evaluated, method))

    def _update_resume_button(self) -> None:
        runs = self.controller.configuration.runs if self.controller.configuration else {}
        missing = bool(self.test_sets) and len(self.results) < len(runs)
        self.resume_button.setVisible(missing and not self.worker.is_busy)

    def _on_run_evaluated(self, method: Method, result: RunEvaluation) -> None:
        self.results[method] = result
        self._update_tables()

    def _update_tables(self) -> None:
        results = self.results
        test = self.test_set
        selected = self.test_set_box.currentIndex()
        description = test.description if test else "Choose test traces, or hold some out."
        notes = [describe_caveats(result, selected) for result in results.values()]
        self.description_label.setText(" ".join([description, *notes[:1]]).strip())

        def format_values(measure: str, index: int) -> list[str]:
            return [format_metrics(results.get(method), index)[measure] for method in RESULT_NAMES]

        rows = [
            TableRow([measure, *format_values(measure, selected)]) for measure in METRIC_FORMATS
        ]
        for index, item in enumerate(self.test_sets if len(self.test_sets) > 1 else ()):
            cells = f"Balanced accuracy on {item.name}", *format_values("Balanced accuracy", index)
            rows.append(TableRow(cells, is_highlighted=index == selected))
        self.score_model.set_rows(len(rows), rows.__getitem__)
        row_height = self.score_table.verticalHeader().defaultSectionSize()
        self.score_table.setFixedHeight(row_height * (len(rows) + 1) + 8)
        self.misclassified = errors = [
            (method, trace)
            for method, result in results.items()
            for trace in result.evaluations[selected].misclassified.tolist()
        ]

        def build_error_row(i: int) -> TableRow:
            assert test
            return TableRow(
                (RESULT_NAMES[errors[i][0]], *build_trace_row(test.sample, errors[i][1]).cells)
            )

        self.misclassified_model.set_rows(len(errors), build_error_row)
        self._update_resume_button()
        self.export_scores_button.setEnabled(bool(results))
        self.export_errors_button.setEnabled(bool(errors))
        self.misclassified_title.setText(
            format_count(len(errors), "misclassification") if results else "Misclassified traces"
        )
        row = self._restored_row or 0
        self.misclassified_table.selectRow(row if row < len(errors) else 0)
        if not errors:
            self._show_selected_error()
        if self.controller.configuration and len(results) == len(
            self.controller.configuration.runs
        ):
            self._restored_row = None

    def _get_selected_error(self) -> tuple[RunEvaluation, Trace] | None:
        index = self.misclassified_table.currentIndex()
        if not (self.test_set and index.isValid()):
            return None
        method, trace = self.misclassified[index.row()]
        return self.results[method], self.test_set.sample.get_trace(trace)

    def _show_selected_error(self) -> None:
        """Show the selected trace's path. Without a selection, show the first result."""
        self.explanation_worker.cancel()
        self.merge_explanation.show_explanations([])
        error = self._get_selected_error()
        result = error[0] if error else next(iter(self.results.values()), None)
        name = RESULT_NAMES[result.run.graph.method] if result else "result"
        self.panel.pane.title.setText(
            f"The path of line {error[1].line} through the {name}" if error else f"The {name}"
        )
        self.panel.show_language(result.graph if result else None)
        self.panel.show_path(error[1].symbols if error else None)
        self._update_path_text()
        if error and not self._has_shown_path:  # only once, so that the user can collapse it
            self._has_shown_path = True
            self._path_panel.expand()
        if error:
            self.controller.select_symbols(error[1].symbols)
            explain = partial(explain_merges, error[0].run, error[1])
            self.explanation_worker.submit_job(explain, self._show_explanation)

    def _update_path_text(self) -> None:
        error, automaton_map = self._get_selected_error(), self.panel.automaton_map
        if error and automaton_map and automaton_map.diagram.graph is error[0].graph:
            get_label = automaton_map.diagram.get_state_label
            self.path_text.setText(describe_trace_path(error[0].model, error[1], get_label))
        else:
            self.path_text.setText("" if error else "Select a misclassified trace to see its path.")

    def _show_explanation(self, explanation: Explanation | None) -> None:
        self.merge_explanation.show_explanations([explanation] if explanation else [])

    def _request_step(self, step: int) -> None:
        self.controller.show_step(
            self.misclassified[self.misclassified_table.currentIndex().row()][0], step
        )

    def get_progress(self) -> JobProgress | None:
        runs = self.controller.configuration.runs if self.controller.configuration else {}
        waiting = [run for method, run in runs.items() if method not in self.results]
        return get_run_progress(waiting[0]) if waiting and self.worker.is_busy else None

    def cancel_jobs(self) -> None:
        self.worker.cancel()

    def import_file(self, request: ImportRequest) -> None:
        assert request.path
        self.open_test(request.path, request.options)

    def get_result_methods(self) -> list[Method]:
        return list(self.results)

    def get_view_state(self) -> dict[str, Any]:
        return {
            "test_set": self.test_set_box.currentIndex(),
            "seed": self.seed_box.value(),
            "row": self._restored_row or self.misclassified_table.currentIndex().row(),
            "automaton": self.panel.get_view_state(),
        }

    def restore_view_state(self, state: ViewState) -> None:
        state.restore_index("test_set", self.test_set_box)
        state.restore_value("seed", self.seed_box)
        self._restored_row = state.get_index("row")
        self._update_tables()
        self.panel.set_view_state(state.get_section("automaton"))
