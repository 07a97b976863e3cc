"""The location and the locking of recovery files."""

import shutil
from pathlib import Path
from threading import Lock
from uuid import uuid4

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QSettings

from smviz.core.errors import InputError
from smviz.formats.output import write_text

PRIVATE_DIRECTORY_MODE = 0o700


def get_recovery_directory() -> Path:
    """Return a directory in the user's state directory, or beside redirected settings."""
    if QSettings.defaultFormat() == QSettings.Format.IniFormat:  # see `set_settings_directory`
        return Path(QSettings().fileName()).with_name("recovery")
    return user_state_path("smviz", appauthor=False) / "recovery"


class RecoverySlot:
    """One instance's recovery file, protected by a lock file for as long as the instance lives.

    Each file has its own directory, so that deletion also removes the temporary file of an
    interrupted write. `write_file` and `delete_file` are thread-safe.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.path = directory / "workspace.smviz"
        self._thread_lock = Lock()
        self._lock_file = QLockFile(f"{directory}.lock")
        self._lock_file.setStaleLockTime(0)  # stale only when its process has ended, never by age

    def acquire_lock(self) -> bool:
        """Return whether this slot holds its lock, taking it if no live instance does."""
        return self._lock_file.isLocked() or self._lock_file.tryLock(0)

    def release_lock(self) -> None:
        self._lock_file.unlock()

    def write_file(self, content: bytes) -> None:
        with self._thread_lock:
            try:
                self.directory.parent.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
                if not self.acquire_lock():
                    raise InputError("the lock file cannot be created", self._lock_file.fileName())
                self.directory.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
            except OSError as error:
                cause = f"the directory cannot be created: {str(error.strerror).lower()}"
                raise InputError(cause, str(self.directory.parent)) from None
            write_text(self.path, content)

    def delete_file(self) -> None:
        """Delete the file and release the lock, if this slot holds it."""
        with self._thread_lock:
            if self._lock_file.isLocked():
                shutil.rmtree(self.directory, ignore_errors=True)
                self.release_lock()


def create_slot(recovery_directory: Path) -> RecoverySlot:
    """Return a slot with a unique name. Nothing is created on disk until it is written."""
    return RecoverySlot(recovery_directory / uuid4().hex)


def claim_orphaned_slots(recovery_directory: Path) -> list[RecoverySlot]:
    """Lock and return the slots that no live instance holds, the most recently written first."""
    slots = []
    for directory in recovery_directory.glob("*/"):
        slot = RecoverySlot(directory)
        if not slot.acquire_lock():
            continue
        if slot.path.is_file():
            slots.append(slot)
        else:
            slot.delete_file()  # its first write was interrupted
    return sorted(slots, key=lambda slot: slot.path.stat().st_mtime, reverse=True)
