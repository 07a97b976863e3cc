"""The dialog that finds a smallest consistent model, and lists each run's distance from it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QWidget

from smviz.core.word_graph import Method
from smviz.debugging.target import TargetLanguage
from smviz.formats.models import write_model
from smviz.learning.model import MINIMAL_METHOD_BY_GRAPH, Model
from smviz.narration.minimum import (
    ResultSize,
    describe_bounds,
    describe_distance,
    name_minimal_model,
)
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import prompt_model_save_path
from smviz.qt.dialogs.job_dialog import JobDialog
from smviz.qt.widgets.builders import create_label, create_table_view, set_accessible_name
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.qt.worker import Worker
from smviz.viewmodels.final_scores import list_result_sizes
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run_configuration import RESULT_NAMES

if TYPE_CHECKING:
    from smviz.learning.minimal import MinimalRun

MINIMAL_COMMANDS: dict[Method, Command] = {
    "interfix": Command.MINIMAL_MONOID,
    "prefix": Command.MINIMAL_DFA,
}
VISIBLE_ROWS = 4


class MinimalDialog(JobDialog):
    """A modeless dialog that follows the current sample. Closing it stops the solver."""

    def __init__(
        self,
        parent: QWidget,
        controller: WorkspaceController,
        commands: ActionRegistry,
        worker: Worker,
    ) -> None:
        super().__init__(parent, "Smallest Consistent Model", worker)
        self.controller, self.commands = controller, commands
        self._sizes: list[tuple[str, ResultSize]] = []
        self._is_stopped = False
        self.method_box = set_accessible_name(QComboBox(), "Model")
        self.method_box.addItem("Monoid", "interfix")
        self.method_box.addItem("Complete DFA", "prefix")
        self.bounds_label = create_label(kind="title", wrap=True)
        self.run_model = TableModel("Run", "Result")
        self.run_table = create_table_view(self.run_model, "Runs on this sample")
        row_height = self.run_table.verticalHeader().defaultSectionSize()
        self.run_table.setFixedHeight((VISIBLE_ROWS + 1) * row_height + 8)
        self.form.addRow("Find a smallest", self.method_box)
        self.form.addRow(self.bounds_label)
        self.form.addRow(self.run_table)
        self.add_rows()
        self.inspect_button = self.add_button("Inspect", self._inspect_model)
        self.target_button = self.add_button("Use as Target", self._set_target)
        self.save_button = self.add_button("Save…", self._prompt_model_path)
        self.resume_button = self.add_button("Resume", self._start_solver)
        self.method_box.activated.connect(self._start_solver)
        worker.changed.connect(self._show_bounds)
        controller.minimum_store.changed.connect(self._show_bounds)
        controller.configuration_changed.connect(self._start_solver)

    @property
    def method(self) -> Method:
        method: Method = self.method_box.currentData()
        return method

    def find_minimum(self, method: Method) -> None:
        self.method_box.setCurrentIndex(self.method_box.findData(method))
        self._start_solver()

    def _get_run(self) -> "MinimalRun | None":
        configuration = self.controller.configuration
        store = self.controller.minimum_store
        return store.get_run(configuration.sample, self.method) if configuration else None

    def _start_solver(self) -> None:
        workspace, method = self.controller.workspace, self.method
        assert workspace
        sample = workspace.configuration.sample
        self._is_stopped = False
        self.worker.cancel()
        self._show_sizes([])
        list_sizes = partial(list_result_sizes, [*workspace.configurations], sample, method)
        self.submit_job(list_sizes, self._show_sizes)
        solve = partial(self.controller.minimum_store.solve, sample, method)
        self.start_job("Solving… Stop keeps the best model so far.", solve, _describe_outcome)

    def _show_sizes(self, sizes: list[tuple[str, ResultSize]]) -> None:
        self._sizes = sizes
        self._show_bounds()

    def _show_bounds(self) -> None:
        run = self._get_run()
        bounds = run.bounds if run else None
        self.bounds_label.setText(
            describe_bounds(MINIMAL_METHOD_BY_GRAPH[self.method], bounds)
            if bounds
            else f"The smallest consistent {RESULT_NAMES[self.method]} is not known"
        )
        rows = [TableRow((name, describe_distance(size, bounds))) for name, size in self._sizes]
        self.run_model.set_rows(len(rows), rows.__getitem__)
        self.run_table.setVisible(bool(rows))
        self.run_table.resizeColumnToContents(0)
        for button in self.inspect_button, self.target_button, self.save_button:
            button.setEnabled(run is not None and not self.worker.is_busy)
        self.resume_button.setVisible(self._is_stopped and not (run and run.finished))

    def _cancel_job(self) -> None:
        self._is_stopped = True
        super()._cancel_job()
        self._show_bounds()

    def _submit_with_model(self, on_done: Callable[[Model], object]) -> None:
        """Build the best model on the worker, pass it to `on_done`, and close the dialog."""

        def use_model(model: Model) -> None:
            on_done(model)
            self.accept()

        if run := self._get_run():
            self.submit_job(run.model, use_model)

    def _inspect_model(self) -> None:
        self._submit_with_model(
            lambda model: self.controller.inspect_language(
                LanguageSource(
                    name_minimal_model(model),
                    "minimal",
                    model.automaton(),
                    model,
                    kind="SAT solver's model",
                )
            )
        )

    def _set_target(self) -> None:
        def set_target(model: Model) -> None:
            self.controller.set_target(TargetLanguage(name_minimal_model(model), model.automaton()))
            self.commands[Command.DEBUGGER].setChecked(True)

        self._submit_with_model(set_target)

    def _prompt_model_path(self) -> None:
        run, noun = self._get_run(), RESULT_NAMES[self.method]
        assert run

        def write_file(path: Path, replace_symbol_table: bool) -> None:
            self.controller.submit_write(
                path,
                lambda: write_model(run.model(), path, replace_symbol_table=replace_symbol_table),
            )

        name = f"{Path(run.sample.source).stem}-{run.method}".replace(".", "_")
        prompt_model_save_path(self, f"Save the {noun}", name, write_file)


def _describe_outcome(run: "MinimalRun") -> str:
    if run.is_minimal:
        return (
            f"Proved in {run.seconds:.2f} s. Other models of this size may fit the sample as well."
        )
    return f"Stopped at the {run.stop_reason}. The best model so far is not proved minimal."


def bind_minimal_commands(
    parent: QWidget, controller: WorkspaceController, commands: ActionRegistry
) -> None:
    """Make the commands of `MINIMAL_COMMANDS` open one dialog, or raise the open one."""
    worker = controller.create_worker(low_priority=True)

    def open_dialog(method: Method) -> None:
        open_dialogs = (d for d in parent.findChildren(MinimalDialog) if d.isVisible())
        dialog = next(open_dialogs, None) or MinimalDialog(parent, controller, commands, worker)
        dialog.find_minimum(method)
        dialog.show()
        dialog.raise_()

    for method, command in MINIMAL_COMMANDS.items():
        commands.bind_handler(
            command, partial(open_dialog, method), lambda: controller.workspace is not None
        )
