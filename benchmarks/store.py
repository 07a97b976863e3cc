"""The finished commands of `benchmarks.search`, which needs their saved models, by code version."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.process import ProcessResult


class ResultStore:
    """A cache with one file per command, in one directory per code version."""

    def __init__(self, directory: Path, version: str) -> None:
        self.directory = directory / version

    def _get_path(self, command: Sequence[str]) -> Path:
        return (
            self.directory / f"{hashlib.sha256(repr(list(command)).encode()).hexdigest()[:16]}.json"
        )

    def load_result(self, command: Sequence[str], timeout: float) -> ProcessResult | None:
        """Return the stored run of `command`, or None if absent or timed out before `timeout`."""
        if not (path := self._get_path(command)).exists():
            return None
        run = ProcessResult(**json.loads(path.read_text(encoding="utf-8"))["run"])
        return None if run.timed_out and run.wall_seconds < timeout else run

    def save_result(self, command: Sequence[str], run: ProcessResult) -> None:
        """Store `run` for `command`. A failed run is not stored, so that it is retried."""
        if run.error:
            return
        self.directory.mkdir(parents=True, exist_ok=True)
        path = self._get_path(command)
        temporary_path = path.with_suffix(".partial")
        temporary_path.write_text(
            json.dumps({"command": command, "run": run._asdict()}), encoding="utf-8"
        )
        temporary_path.replace(path)
