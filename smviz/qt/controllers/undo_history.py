"""The undo history: each entry holds the editable state before and after one edit."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from smviz.workspace.checkpoint import WorkspaceCheckpoint

MAX_ENTRIES = 1000
MAX_RETAINED_STATES = 8_000_000  # in graphs that only the history keeps in memory
Restore = Callable[[WorkspaceCheckpoint], None]


class _EditCommand(QUndoCommand):
    def __init__(
        self, name: str, before: WorkspaceCheckpoint, after: WorkspaceCheckpoint, restore: Restore
    ) -> None:
        super().__init__(name)
        self.checkpoints = [before, after]
        self._restore = restore
        self._is_applied = True

    def undo(self) -> None:
        self._is_applied = False
        self._restore(self.checkpoints[0])

    def redo(self) -> None:
        if not self._is_applied:  # `QUndoStack.push` calls this for an edit that is already made
            self._is_applied = True
            self._restore(self.checkpoints[1])


class UndoHistory(QUndoStack):
    def __init__(self, parent: QObject, restore: Restore) -> None:
        """`restore` applies a checkpoint to the workspace."""
        super().__init__(parent)
        self._restore = restore
        self.setUndoLimit(MAX_ENTRIES)

    def record_edit(
        self, name: str, before: WorkspaceCheckpoint, after: WorkspaceCheckpoint
    ) -> None:
        """Add an entry for an edit that has been applied, unless it changed nothing."""
        if not before.is_identical(after):
            self.push(_EditCommand(name, before, after, self._restore))
            if before.graphs - after.graphs:
                self._limit_memory(after)

    def extend_last_edit(self, name: str, after: WorkspaceCheckpoint) -> bool:
        """Make the newest entry end at `after`, if it is applied and called `name`."""
        last = self.command(self.count() - 1)
        if self.canRedo() or not isinstance(last, _EditCommand) or last.text() != name:
            return False
        last.checkpoints[1] = after
        return True

    def _limit_memory(self, current: WorkspaceCheckpoint) -> None:
        """Drop the oldest entries beyond `MAX_RETAINED_STATES`, but never the newest."""
        entries = [self.command(index) for index in reversed(range(self.count()))]
        commands = [entry for entry in entries if isinstance(entry, _EditCommand)]
        graphs = current.graphs
        state_count = 0
        for kept_count, command in enumerate(commands):
            retained = command.checkpoints[0].graphs - graphs
            graphs |= retained
            state_count += sum(map(len, retained))
            if kept_count and state_count > MAX_RETAINED_STATES:
                kept = [(entry.text(), entry.checkpoints) for entry in commands[:kept_count]]
                self.clear()  # `QUndoStack` cannot remove single entries
                for name, (before, after) in reversed(kept):
                    self.push(_EditCommand(name, before, after, self._restore))
                return
