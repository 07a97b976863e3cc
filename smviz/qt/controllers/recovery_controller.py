"""Automatic saving of unsaved work to a recovery file, and its restoration at the next launch."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from smviz.core.errors import InputError
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.question_dialog import ButtonRole, Choice, open_question_dialog
from smviz.qt.recovery_store import (
    RecoverySlot,
    claim_orphaned_slots,
    create_slot,
    get_recovery_directory,
)
from smviz.qt.worker import Worker
from smviz.workspace.recovery_file import (
    RecoverySnapshot,
    WorkspaceOrigin,
    read_recovery_file,
    read_recovery_origin,
)
from smviz.workspace.workspace import Workspace

MIN_WRITE_DELAY_MS = 1000
MAX_WRITE_DELAY_MS = 30_000
WRITE_DELAY_FACTOR = 10
"""The delay before a write, as a multiple of the previous write's duration."""
WorkspaceOpener = Callable[[Callable[[], Workspace], Callable[[], object]], object]
"""Runs its first argument on a worker, opens the result, and then calls its second argument."""


class RecoveryController(QObject):
    """Keeps a recovery file for as long as the workspace has unsaved changes."""

    write_failed = Signal(str)
    """A message for the user, emitted once for each series of failed writes."""

    def __init__(
        self, controller: WorkspaceController, window: QWidget, open_workspace: WorkspaceOpener
    ) -> None:
        super().__init__(controller)
        self._controller = controller
        self._window = window
        self._open_workspace = open_workspace
        self._directory = get_recovery_directory()
        self.slot = create_slot(self._directory)
        self._orphaned_slots: list[RecoverySlot] = []
        self._submitted_fingerprint: list[object] | None = None
        """The state that the file holds once the worker is idle, or None if there is no file."""
        self._has_reported_failure = False
        # Not one of the controller's workers: these jobs show no progress and Cancel skips them.
        self.worker = Worker(self)
        self.worker.failed.connect(self._on_write_failed)
        self.write_timer = QTimer(self, singleShot=True, interval=MIN_WRITE_DELAY_MS)
        self.write_timer.timeout.connect(self._submit_write)
        controller.workspace_changed.connect(self._on_workspace_changed)
        # Wait for the launch's own workspace, which would otherwise replace a restored one.
        controller.workspace_changed.connect(
            self._find_orphaned_slots, Qt.ConnectionType.SingleShotConnection
        )

    def flush_changes(self) -> None:
        """Write or delete the recovery file on this thread. Raise `InputError` if that fails."""
        self.write_timer.stop()
        self.worker.cancel()  # a write in progress ends at the checkpoint before its rename
        if workspace := self._get_unsaved_workspace():
            self.slot.write_file(self._take_snapshot(workspace).build_archive())
        else:
            self.slot.delete_file()

    def close(self) -> None:
        """Stop writing, and release every lock. Call `flush_changes` first."""
        self._controller.workspace_changed.disconnect(self._on_workspace_changed)
        self.write_timer.stop()
        self.worker.close()
        for slot in self.slot, *self._orphaned_slots:
            slot.release_lock()

    def _get_unsaved_workspace(self) -> Workspace | None:
        workspace = self._controller.user_workspace
        return workspace if workspace and workspace.has_unsaved_changes else None

    def _take_snapshot(self, workspace: Workspace) -> RecoverySnapshot:
        self._controller.capture_view_state()
        self._submitted_fingerprint = _compute_recovery_fingerprint(workspace)
        return RecoverySnapshot(workspace)

    def _on_workspace_changed(self) -> None:
        if self._get_unsaved_workspace():
            if not self.write_timer.isActive():  # continuous changes must not postpone the write
                self.write_timer.start()
        elif self._submitted_fingerprint is not None:
            self._submitted_fingerprint = None
            self.worker.submit_job(self.slot.delete_file, key="update")

    def _submit_write(self) -> None:
        workspace = self._get_unsaved_workspace()
        if not workspace or _compute_recovery_fingerprint(workspace) == self._submitted_fingerprint:
            return
        snapshot = self._take_snapshot(workspace)
        slot = self.slot

        def write_snapshot() -> float:
            start_time = monotonic()
            slot.write_file(snapshot.build_archive())
            return monotonic() - start_time

        self.worker.submit_job(write_snapshot, self._on_written, key="update")

    def _on_written(self, duration_seconds: float) -> None:
        self._has_reported_failure = False
        delay_ms = round(1000 * WRITE_DELAY_FACTOR * duration_seconds)
        self.write_timer.setInterval(min(max(delay_ms, MIN_WRITE_DELAY_MS), MAX_WRITE_DELAY_MS))

    def _on_write_failed(self, error: InputError) -> None:
        if self._submitted_fingerprint is not None:
            self._submitted_fingerprint = []  # matches no state, so the next change retries
        if not self._has_reported_failure:
            self._has_reported_failure = True
            self.write_failed.emit(
                f"The recovery file cannot be written, so a crash would lose unsaved work. {error}"
            )

    def _find_orphaned_slots(self) -> None:
        self.worker.submit_job(partial(claim_orphaned_slots, self._directory), self._offer_slots)

    def _offer_slots(self, slots: list[RecoverySlot]) -> None:
        """Offer the first of `slots`, and the others in turn until one is restored."""
        self._orphaned_slots = slots
        if slots:
            self.worker.submit_job(partial(_describe_slot, slots[0]), self._prompt_restore)

    def _prompt_restore(self, description: tuple[WorkspaceOrigin | InputError, datetime]) -> None:
        origin, write_time = description
        slot, *remaining_slots = self._orphaned_slots

        def postpone_slot() -> None:
            slot.release_lock()
            self._offer_slots(remaining_slots)

        def discard_slot() -> None:
            slot.delete_file()
            self._offer_slots(remaining_slots)

        def restore_slot() -> None:
            for other_slot in remaining_slots:
                other_slot.release_lock()
            read_slot = partial(read_recovery_file, slot.path, self._controller.kernel_loader)
            self._open_workspace(read_slot, partial(self._adopt_slot, slot))

        choices = [
            Choice("Later", ButtonRole.RejectRole, postpone_slot),
            Choice("Discard", ButtonRole.DestructiveRole, discard_slot),
        ]
        time_text = f"{write_time:%Y-%m-%d %H:%M}"
        if isinstance(origin, InputError):
            text = f"The unsaved work from {time_text} cannot be restored."
            details = str(origin)
        else:
            text = f"Restore your unsaved work on {origin.title}?"
            details = (
                f"smviz ended before this work was saved. The recovery file is from {time_text}. "
                "Later keeps it for the next launch."
            )
            choices.insert(0, Choice("Restore", ButtonRole.AcceptRole, restore_slot))
        open_question_dialog(self._window, "Recover Unsaved Work", text, details, choices)

    def _adopt_slot(self, slot: RecoverySlot) -> None:
        """Continue in the restored `slot`, so that its work is on disk at every moment."""
        self.worker.submit_job(self.slot.delete_file)
        self.slot = slot
        self._submitted_fingerprint = []


def _compute_recovery_fingerprint(workspace: Workspace) -> list[object]:
    return [workspace.path, workspace.file_digest, workspace.compute_fingerprint()]


def _describe_slot(slot: RecoverySlot) -> tuple[WorkspaceOrigin | InputError, datetime]:
    """Return the origin of `slot`'s workspace or the error in reading it, and the write time."""
    write_time = datetime.fromtimestamp(slot.path.stat().st_mtime)
    try:
        return read_recovery_origin(slot.path), write_time
    except InputError as error:
        return error, write_time
