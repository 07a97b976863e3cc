"""Saves the model of a run, completing the run first if necessary."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from smviz.core.word_graph import Method
from smviz.formats.models import check_destination, write_model
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import prompt_model_save_path
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RESULT_NAMES


class ModelSaver:
    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, window: QWidget
    ) -> None:
        self.controller = controller
        self.window = window
        self.worker = controller.create_worker()
        self._run: Run | None = None
        self._bind_command(commands, Command.SAVE_INTERFIX, "interfix")
        self._bind_command(commands, Command.SAVE_PREFIX, "prefix")

    def prompt_model_path(self, method: Method) -> None:
        if configuration := self.controller.configuration:
            name = f"{Path(configuration.sample.source).stem}-{RESULT_NAMES[method].lower()}"
            title, on_chosen = f"Save the {RESULT_NAMES[method]}", partial(self.write_file, method)
            prompt_model_save_path(self.window, title, name.replace(".", "_"), on_chosen)

    def write_file(self, method: Method, path: Path, replace_symbol_table: bool = False) -> None:
        self.controller.run_after_edit(
            partial(self._submit_write, method, path, replace_symbol_table)
        )

    def _submit_write(self, method: Method, path: Path, replace_symbol_table: bool) -> None:
        assert self.controller.configuration
        run = self._run = self.controller.configuration.runs[method]

        def write_result() -> None:
            check_destination(path)
            write_model(run.get_model(), path, replace_symbol_table=replace_symbol_table)

        self.worker.submit_job(write_result, lambda _: self.controller.show_status(f"Saved {path}"))

    def get_progress(self) -> JobProgress | None:
        return get_run_progress(self._run) if self._run and self.worker.is_busy else None

    def cancel_jobs(self) -> None:
        if self.worker.is_busy:
            self.controller.show_status("Stopped before the end, so the result is not saved.")
        self.worker.cancel()

    def _bind_command(self, commands: ActionRegistry, command: Command, method: Method) -> None:
        def has_run() -> bool:
            configuration = self.controller.configuration
            return configuration is not None and method in configuration.runs

        commands.bind_handler(command, partial(self.prompt_model_path, method), has_run)
