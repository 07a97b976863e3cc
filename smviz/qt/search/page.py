"""The Search page: runs the search learner, and shows its moves and metrics."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtWidgets import QComboBox, QPushButton, QSpinBox

from smviz.core.sentence import format_count
from smviz.formats.models import write_model
from smviz.learning import search
from smviz.learning.kernel_loader import KernelLoader
from smviz.learning.search import Search, SearchEntry
from smviz.narration.explanation import Explanation
from smviz.qt.actions import ActionRegistry
from smviz.qt.automaton.panel import AutomatonPanel
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import prompt_model_save_path
from smviz.qt.pages.page import Page
from smviz.qt.search.metrics_panel import MetricsPanel
from smviz.qt.search.score_plot import ScorePlot
from smviz.qt.search.selection_panel import SelectionPanel
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    create_column,
    create_combo_box,
    create_label,
    create_row,
    create_splitter,
    create_table_view,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.dock_area import LEFT_AREA, RIGHT_AREA, DockArea
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RunConfiguration

START_TITLES = {
    None: "one state",
    "prefix": "the prefix tree's DFA",
    "interfix": "the interfix graph's result",
}
INTRODUCTION_TEXT = (
    "The search lets state merging, a beam search and annealing compete, and keeps the automaton "
    "that predicts labels best. It copes with long traces and with wrong labels.\n\nPress Search."
)


def _build_move_row(history: Sequence[SearchEntry], index: int) -> TableRow:
    entry = history[index]
    return TableRow((f"{index:,}", f"{entry.score:,.1f}", "".join(entry.sentence)))


class SearchPage(Page):
    name = "search"
    command = Command.PAGE_SEARCH
    can_step = True

    def __init__(self, controller: WorkspaceController, commands: ActionRegistry) -> None:
        super().__init__(controller, commands)
        self.worker = controller.create_worker(low_priority=True)
        self.kernel_loader = KernelLoader(search.load_compiled_kernel, search.is_cached)
        self.history: Sequence[SearchEntry] = ()
        self.selected_index = 0
        self._configuration: RunConfiguration | None = None
        self._active_search: list[Search] = []
        """Holds the running search once the worker has constructed it."""
        self._pending_run: Run | None = None
        self._moves_tried = 0
        self._is_syncing = False
        self.start_button = QPushButton("Search")
        self.stop_button = QPushButton("Stop")
        self.start_model_box = set_accessible_name(QComboBox(), "Start from")
        for method, title in START_TITLES.items():
            self.start_model_box.addItem(title, method)
        self.seed_box = set_accessible_name(QSpinBox(maximum=10**9, prefix="seed "), "Seed")
        self.move_limit_box = set_accessible_name(
            QSpinBox(maximum=2 * 10**9, singleStep=100_000, suffix=" moves"), "Most moves"
        )
        self.move_limit_box.setSpecialValueText("while it pays")
        self.history_box = create_combo_box("Search in view")
        self.inspect_button = QPushButton("Inspect Its Monoid")
        self.save_button = QPushButton("Save…")
        self.plot = ScorePlot()
        self.move_model = TableModel("Kept", "Score", "What changed")
        self.table = create_table_view(self.move_model, "Accepted moves")
        self.explanation_view = ExplanationView("The move")
        for index, width in enumerate((48, 76)):
            self.table.setColumnWidth(index, width)
        self.panel = AutomatonPanel(controller, "Search")
        self.baseline_panel = AutomatonPanel(controller, "Merging")
        self.panel.view.placeholder = INTRODUCTION_TEXT
        self.metrics_panel = MetricsPanel(controller.create_worker(), controller.create_worker())
        self.selection_panel = SelectionPanel()
        self.timer = QTimer(self, interval=200)
        settings = create_label("from"), self.start_model_box, self.seed_box, self.move_limit_box
        bar = create_row(
            self.start_button,
            self.stop_button,
            *settings,
            None,
            self.inspect_button,
            self.save_button,
            margin=9,
            kind="bar",
        )
        top = create_column(self.history_box, (self.plot, 1))
        moves = create_splitter(
            "moves", (top, 2), (self.table, 4), (self.explanation_view, 3), across=False
        )
        graphs = create_splitter("graphs", (self.panel, 1), (self.baseline_panel, 1), across=False)
        docks = DockArea(self.name, create_column(self.selection_panel, (graphs, 1)))
        docks.add_panel("moves", "Moves", moves, LEFT_AREA, 280)
        docks.add_panel("metrics", "Metrics", self.metrics_panel, RIGHT_AREA, 280)
        set_box_layout(self, bar, (docks, 1))
        self._connect_signals()

    def _connect_signals(self) -> None:
        self.start_button.clicked.connect(self.start_search)
        self.stop_button.clicked.connect(self.cancel_jobs)
        self.inspect_button.clicked.connect(self._inspect_model)
        self.save_button.clicked.connect(
            lambda: prompt_model_save_path(self, "Save the Model", "searched", self.write_file)
        )
        self.timer.timeout.connect(self._poll_search)
        self.worker.changed.connect(self._poll_search)
        self.history_box.activated.connect(self._select_history)
        self.plot.picked.connect(self.select_move)
        self.table.selectionModel().currentRowChanged.connect(self._on_row_selected)
        self.metrics_panel.changed.connect(self._show_models)
        self.metrics_panel.trace_selected.connect(self.controller.set_selection)
        for panel in self.panel, self.baseline_panel:
            panel.state_picked.connect(self.controller.select_symbols)
        self.controller.selection_changed.connect(self._show_selected_path)
        self.controller.configuration_changed.connect(self._on_configuration_changed)

    def get_figure_views(self) -> list[CanvasView]:
        return [panel.view for panel in (self.baseline_panel, self.panel) if not panel.isHidden()]

    def _on_configuration_changed(self) -> None:
        workspace = self.controller.workspace
        previous = self._configuration
        assert workspace
        self._configuration = workspace.configuration
        self._show_selected_path()
        if not (previous and previous.sample is workspace.configuration.sample):
            self._active_search = []
            self.worker.cancel()
            self.history = ()
            self.metrics_panel.show_entry(None, workspace.configuration)
        found = self._get_histories()
        displayed = (item for item in found if self.history and item[0] is self.history[0])
        self._show_history(next(displayed, found[-1] if found else ()), 0)
        self._update_history_box()
        if not self.isVisible():
            self.metrics_panel.baseline_box.setCurrentIndex(0)
        self.metrics_panel.evaluate_baseline()

    def _get_histories(self) -> list[Sequence[SearchEntry]]:
        workspace = self.controller.workspace
        return workspace.get_search_histories(workspace.configuration.sample) if workspace else []

    def _update_history_box(self) -> None:
        self.history_box.clear()
        for index, history in enumerate(self._get_histories()):
            self.history_box.addItem(
                f"{index + 1}: seed {history[0].seed}, {history[-1].score:,.1f} nats"
            )
            if history is self.history:
                self.history_box.setCurrentIndex(index)
        self.history_box.setVisible(self.history_box.count() > 1 and not self.worker.is_busy)

    def _select_history(self, index: int) -> None:
        self._show_history(self._get_histories()[index], 0)

    def start_search(self) -> None:
        configuration = self.controller.configuration
        if configuration is None:
            return
        self.activate()
        self.cancel_jobs()
        active_search: list[Search] = []
        seed = self.seed_box.value()
        moves = self.move_limit_box.value() or None
        run = configuration.runs.get(self.start_model_box.currentData())
        self._active_search = active_search
        self._pending_run = run

        def run_search() -> None:
            search.check_limits(configuration.sample)
            loaders = [self.kernel_loader]
            if search.needs_blue_fringe_kernel(configuration.sample):
                loaders.append(self.controller.kernel_loader)
            for loader in loaders:
                loader.start()
            start = run.get_model() if run else None
            for loader in loaders:
                loader.wait_until_ready()
            active_search.append(Search(configuration.sample, seed=seed, start=start, moves=moves))
            active_search[0].run()

        self.worker.submit_job(run_search)

    def _poll_search(self) -> None:
        """Store and display the search's history so far, even if it was stopped."""
        workspace = self.controller.workspace
        running = self.worker.is_busy
        if running:
            self.timer.start()
        else:
            self.timer.stop()
        self.start_button.setEnabled(not running)
        self.stop_button.setEnabled(running)
        self.panel.view.placeholder = "Starting the search…" if running else INTRODUCTION_TEXT
        self.panel.view.update()
        if workspace and self._active_search:
            active_search = self._active_search[0]
            history = active_search.history
            self.controller.store_search_history(history, is_final=not running)
            self._show_history(history, active_search.moves_tried)
            if not running:
                self._active_search = []

        self._update_history_box()

    def _show_history(self, history: Sequence[SearchEntry], moves_tried: int) -> None:
        """Show `history` at its best model, unless the user has selected an earlier one."""
        previous = self.history
        self.history = history
        same_search = bool(previous and history) and previous[0] is history[0]
        self._moves_tried = max(
            moves_tried,
            history[-1].moves_tried if history else 0,
            self._moves_tried if same_search else 0,
        )
        for control in self.inspect_button, self.save_button:
            control.setEnabled(bool(history))
        if history is previous and moves_tried:
            self.plot.show_history(history, self._moves_tried, self.selected_index)
            return
        self.move_model.set_rows(len(history), partial(_build_move_row, history))
        self.select_move(
            self.selected_index
            if same_search and self.selected_index < len(previous) - 1
            else len(history)
        )

    def select_move(self, index: int) -> None:
        assert self._configuration
        self.selected_index = max(min(index, len(self.history) - 1), 0)
        entry = self.history[self.selected_index] if self.history else None
        self._is_syncing = True
        self.table.doItemsLayout()
        self.table.selectRow(self.selected_index)
        self._is_syncing = False
        self.plot.show_history(self.history, self._moves_tried, self.selected_index)
        self.explanation_view.show_explanations(
            _explain_move(entry, self.selected_index) if entry else []
        )
        self.selection_panel.show_selection(entry.selection if entry else None)
        self.metrics_panel.show_entry(entry, self._configuration)

    def _on_row_selected(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_syncing:
            self.select_move(index.row())

    def _show_models(self) -> None:
        found = self.metrics_panel.search_metrics
        baseline = self.metrics_panel.baseline_metrics
        baseline_box = self.metrics_panel.baseline_box
        best = self.selected_index == len(self.history) - 1
        self.panel.pane.title.setText(
            "Search"
            if not found
            else "The best model"
            if best
            else f"After move {self.selected_index:,}"
        )
        title = baseline_box.currentText()
        self.baseline_panel.pane.title.setText(title[0].upper() + title[1:])
        self.baseline_panel.setVisible(baseline_box.currentData() is not None)
        self.baseline_panel.view.placeholder = "Running to the end…"
        sample = self._configuration.sample if self._configuration else None
        for panel, metrics in (self.panel, found), (self.baseline_panel, baseline):
            panel.show_language(metrics.model if metrics else None, sample, minimize=False)

    def _inspect_model(self) -> None:
        if found := self.metrics_panel.search_metrics:
            source = LanguageSource.from_search_model(found.model)
            selection = self.history[self.selected_index].selection
            if selection and selection.is_sparse:
                source = replace(source, name=f"{source.name}, from too sparse a sample")
            self.controller.inspect_language(source)

    def write_file(self, path: Path, replace_symbol_table: bool = False) -> None:
        entry = self.history[self.selected_index]
        write = partial(write_model, path=path, replace_symbol_table=replace_symbol_table)
        self.controller.submit_write(path, lambda: write(entry.to_model()))

    def get_progress(self) -> JobProgress | None:
        if not self.worker.is_busy:
            return self.metrics_panel.get_progress()
        if self._active_search:
            active_search = self._active_search[0]
            return JobProgress(
                f"Searching: {format_count(active_search.moves_tried, 'move')} tried",
                active_search.progress,
            )
        if self._pending_run and not self._pending_run.is_complete:
            return get_run_progress(self._pending_run)
        return JobProgress(
            "Compiling the search. This is done once…"
            if self.kernel_loader.is_compiling or self.controller.kernel_loader.is_compiling
            else "Starting…"
        )

    def cancel_jobs(self) -> None:
        if self.metrics_panel.get_progress():
            self.metrics_panel.baseline_box.setCurrentIndex(0)
            self.metrics_panel.evaluate_baseline()
        self.worker.cancel()

    def move_one_step(self, forward: bool) -> None:
        if self._configuration:
            self.select_move(self.selected_index + (1 if forward else -1))

    def _show_selected_path(self) -> None:
        for panel in self.panel, self.baseline_panel:
            panel.show_path(self.controller.selected_symbols)

    def shut_down(self) -> None:
        self.kernel_loader.close()

    def get_view_state(self) -> dict[str, Any]:
        return {
            "search": self.history_box.currentIndex(),
            "entry": self.selected_index,
            "baseline": self.metrics_panel.baseline_box.currentIndex(),
            "start": self.start_model_box.currentIndex(),
            "seed": self.seed_box.value(),
            "move_limit": self.move_limit_box.value(),
            "automaton": self.panel.get_view_state(),
            "baseline_automaton": self.baseline_panel.get_view_state(),
        }

    def restore_view_state(self, state: ViewState) -> None:
        state.restore_index("start", self.start_model_box)
        state.restore_value("seed", self.seed_box)
        state.restore_value("move_limit", self.move_limit_box)
        if (index := state.get_index("search", len(self._get_histories()))) is not None:
            self._select_history(index)
            self._update_history_box()
        if (index := state.get_index("entry", len(self.history))) is not None:
            self.select_move(index)
        if self.is_current():  # a baseline computes a whole run
            state.restore_index("baseline", self.metrics_panel.baseline_box)
            self.metrics_panel.evaluate_baseline()
        self.panel.set_view_state(state.get_section("automaton"))
        self.baseline_panel.set_view_state(state.get_section("baseline_automaton"))


def _explain_move(entry: SearchEntry, number: int) -> list[Explanation]:
    return [
        Explanation(f"Move {number:,}" if number else "The start", entry.sentence),
        Explanation("", (f"{entry.describe_cost()}.",)),
    ]
