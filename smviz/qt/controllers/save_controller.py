"""Saving of the workspace, with prompts before unsaved or externally saved work is lost."""

from collections.abc import Callable
from functools import partial
from os.path import realpath
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import prompt_save_path
from smviz.qt.dialogs.question_dialog import ButtonRole, Choice, open_question_dialog
from smviz.workspace.workspace import Workspace
from smviz.workspace.workspace_file import WORKSPACE_SUFFIX, compute_file_digest, write_workspace
from smviz.workspace.workspace_writer import WorkspaceSnapshot

Button = QMessageBox.StandardButton
Callback = Callable[[], object]


class SaveController(QObject):
    def __init__(self, controller: WorkspaceController, window: QWidget) -> None:
        super().__init__(controller)
        self.controller = controller
        self.window = window
        self.confirmation_dialog: QMessageBox | None = None

    def confirm_unsaved_changes(self, on_done: Callback) -> None:
        """Call `on_done` once the user has saved or discarded any unsaved changes."""
        self.controller.run_after_edit(partial(self._prompt_if_unsaved, on_done))

    def confirm_replacement(self, replacement: Workspace, on_done: Callback) -> None:
        """As `confirm_unsaved_changes`, but ignore the parts that `replacement` inherits."""

        def prompt_if_lost() -> None:
            workspace = self.controller.user_workspace
            inherited_parts = replacement.list_inheritable_parts()
            if workspace and workspace.list_unsaved_parts() <= inherited_parts:
                on_done()
            else:
                self._prompt_if_unsaved(on_done)

        self.controller.run_after_edit(prompt_if_lost)

    def _prompt_if_unsaved(self, on_done: Callback) -> None:
        workspace = self.controller.user_workspace
        if workspace is None or not workspace.has_unsaved_changes:
            on_done()
            return
        if self.confirmation_dialog:
            self.confirmation_dialog.reject()
        dialog = QMessageBox(self.window, textFormat=Qt.TextFormat.PlainText)
        dialog.setWindowTitle("Unsaved Work")
        dialog.setText(f"Save your work on {workspace.configuration.title} as a workspace?")
        dialog.setInformativeText(
            "Your changes to the traces, runs, target, bookmarks and lecture are otherwise lost."
        )
        dialog.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        dialog.finished.connect(partial(self._on_prompt_answered, dialog, on_done))
        self.confirmation_dialog = dialog
        dialog.open()

    def _on_prompt_answered(self, dialog: QMessageBox, on_done: Callback, answer: int) -> None:
        self.confirmation_dialog = None
        dialog.deleteLater()
        if answer == Button.Save:
            self.save_workspace(partial(self.confirm_unsaved_changes, on_done))
        elif answer == Button.Discard:
            on_done()

    def save_workspace(self, on_done: Callback = lambda: None) -> None:
        workspace = self.controller.user_workspace
        if workspace and workspace.path:
            self.write_file(workspace.path, on_done)
        else:
            self.save_workspace_as(on_done)

    def save_workspace_as(self, on_done: Callback = lambda: None) -> None:
        if workspace := self.controller.user_workspace:
            sample_stem = Path(workspace.configuration.sample.source).stem.replace(".", "_")
            prompt_save_path(
                self.window,
                "Save the Workspace",
                str(workspace.path or sample_stem),
                {WORKSPACE_SUFFIX: "Workspace"},
                partial(self.write_file, on_done=on_done),
            )

    def write_file(self, path: Path, on_done: Callback = lambda: None) -> None:
        """Save to `path`, asking first if it is the workspace's file and has changed on disk."""
        self.controller.run_after_edit(partial(self._start_save, path, on_done))

    def _start_save(self, path: Path, on_done: Callback) -> None:
        self.controller.capture_view_state()
        workspace = self.controller.user_workspace
        assert workspace
        snapshot = WorkspaceSnapshot(workspace)
        fingerprint = workspace.compute_fingerprint()
        written_digest = ""

        def write_snapshot() -> None:
            nonlocal written_digest
            written_digest = write_workspace(path, snapshot)

        def on_written() -> None:
            if self.controller.user_workspace is workspace:
                self.controller.mark_saved(path, fingerprint, written_digest)
            on_done()

        submit_write = partial(self.controller.submit_write, path, write_snapshot, on_written)

        def on_digest_computed(disk_digest: str | None) -> None:
            # Results arrive in order, so `file_digest` covers every earlier write of this window.
            is_own_file = workspace.path and realpath(workspace.path) == realpath(path)
            if is_own_file and disk_digest not in (None, workspace.file_digest):
                self._prompt_conflict(path, submit_write, on_done)
            else:
                submit_write()

        compute_digest = partial(compute_file_digest, path)
        self.controller.write_worker.submit_job(compute_digest, on_digest_computed)

    def _prompt_conflict(self, path: Path, overwrite: Callback, on_done: Callback) -> None:
        save_as = partial(self.save_workspace_as, on_done)
        open_question_dialog(
            self.window,
            "File Changed on Disk",
            f"{path.name} has changed on disk since this window last read or saved it.",
            "Another window or program may have saved it. Overwrite loses those changes; "
            "Save As with a new name keeps both versions.",
            [
                Choice("Save As…", ButtonRole.AcceptRole, save_as),
                Choice("Overwrite", ButtonRole.DestructiveRole, overwrite),
                Choice("Cancel", ButtonRole.RejectRole, lambda: None),
            ],
        )
