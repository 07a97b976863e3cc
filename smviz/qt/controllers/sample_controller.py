"""The commands that create a sample or write it to a trace file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from smviz.core.sample import Sample
from smviz.debugging.target import TargetLanguage
from smviz.formats.sample_files import WRITABLE_FORMATS, write_sample
from smviz.formats.traces import FORMATS
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.expression_syntax import read_expression
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.widgets.message_bar import Notice
from smviz.teaching.samples import teaching_sample
from smviz.workspace.run_configuration import RunConfiguration
from smviz.workspace.workspace import Workspace

SUFFIXES = {"csv-traces": "csv", "csv-events": "csv", "xes": "xes"}  # by format; otherwise txt


class SampleController(QObject):
    """Handles the File menu's sample commands."""

    def __init__(
        self,
        controller: WorkspaceController,
        commands: ActionRegistry,
        file_loader: FileLoader,
        window: QWidget,
    ) -> None:
        super().__init__(controller)
        self.controller = controller
        self.commands = commands
        self.file_loader = file_loader
        self.window = window
        commands.bind_handler(Command.NEW, self.create_empty_sample)
        commands.bind_handler(Command.NEW_FROM, self._prompt_expression)
        commands.bind_handler(
            Command.SAVE_SAMPLE, self._prompt_save_path, lambda: controller.workspace is not None
        )

    def create_empty_sample(self) -> None:
        description = "Type a word below, and accept or reject it."
        build = partial(
            RunConfiguration.from_sample,
            Sample.from_traces([]),
            "New sample",
            description,
            self.controller.kernel_loader,
        )
        self.file_loader.open_generated_workspace(
            lambda: Workspace([build()]), self.commands[Command.EDIT].trigger
        )

    def create_teaching_sample(self, expression: str) -> None:
        notices: list[Notice] = []  # shown after opening has cleared the message bar

        def build_workspace() -> Workspace:
            retry = partial(self.create_teaching_sample, expression)
            source = read_expression(expression, "", retry, notices.append)
            target = TargetLanguage(source.name, source.automaton)
            sample = teaching_sample(target.automaton)
            description = "Both runs have been checked to learn this language exactly."
            return Workspace(
                [
                    RunConfiguration.from_sample(
                        sample, target.name, description, self.controller.kernel_loader
                    )
                ],
                target=target,
            )

        self.file_loader.open_generated_workspace(
            build_workspace, lambda: self.controller.show_notice(notices[0])
        )

    def _prompt_expression(self) -> None:
        dialog = QInputDialog(self.window)
        dialog.setWindowTitle("New Sample from an Expression")
        dialog.setLabelText("Draw a small sample from which both runs learn this language exactly:")
        dialog.setTextValue(self.controller.target.name if self.controller.target else "(ab)*")
        dialog.textValueSelected.connect(self.create_teaching_sample)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _prompt_save_path(self) -> None:
        suffixes = {key: SUFFIXES.get(key, "txt") for key in WRITABLE_FORMATS}
        formats_by_filter = {
            f"{FORMATS[key].title} (*.{suffix})": key for key, suffix in suffixes.items()
        }
        dialog = QFileDialog(self.window, "Save the Sample")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(formats_by_filter))
        dialog.setDefaultSuffix("txt")
        dialog.filterSelected.connect(
            lambda name_filter: dialog.setDefaultSuffix(suffixes[formats_by_filter[name_filter]])
        )
        dialog.fileSelected.connect(
            lambda path: self.write_file(Path(path), formats_by_filter[dialog.selectedNameFilter()])
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def write_file(self, path: Path, format: str) -> None:
        self.controller.run_after_edit(partial(self._submit_write, path, format))

    def _submit_write(self, path: Path, format: str) -> None:
        """Write the sample together with its held-out traces."""
        configuration = self.controller.configuration
        assert configuration
        sample = configuration.unsplit_sample or configuration.sample
        self.controller.submit_write(
            path,
            partial(write_sample, sample, path, True, format),
            partial(self.controller.mark_sample_saved, configuration.sample),
        )
