"""A job queue that runs on a background thread."""

import os
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Condition, Event, Thread
from time import monotonic
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from smviz.core.cancelling import cancelled_by
from smviz.core.errors import OUT_OF_MEMORY_MESSAGE, InputError, TooLargeError

T = TypeVar("T")
HEARTBEAT_TIMEOUT_SECONDS = 0.01  # the longest expected interval between GUI heartbeats


class JobCancelledError(Exception):
    """Raised at a checkpoint of a cancelled job."""


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    on_done: Callable[[Any], object] | None
    key: str
    is_cancelled: bool = False


class Worker(QObject):
    """A queue that runs jobs in order on one thread, so a stale result cannot replace a newer."""

    failed = Signal(object)
    """Emitted with an `InputError`. Other exceptions are re-raised on the GUI thread."""
    retried = Signal()
    """Emitted when the first job without a key is submitted after a failure."""
    changed = Signal()
    """Emitted when a job is submitted, ends or is cancelled."""
    _job_ended = Signal(object, object)

    def __init__(self, parent: QObject, low_priority: bool = False) -> None:
        """Create a worker. If `low_priority`, raise its thread's niceness by 8 (Linux only)."""
        super().__init__(parent)
        self._low_priority = low_priority
        self._heartbeat_event = Event()
        self._last_heartbeat_time = 0.0
        self._heartbeat_timer = QTimer(self, interval=5)
        self._heartbeat_timer.timeout.connect(self._on_heartbeat)
        self._queue: deque[_Job] = deque()
        self._pending_jobs: list[_Job] = []
        self._running_job: _Job | None = None
        self._condition = Condition()
        self._thread: Thread | None = None
        self._is_closed = self._has_failed = False
        self._job_ended.connect(self._deliver_result, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending_jobs)

    @property
    def is_running(self) -> bool:
        """Whether a job is pending, or a cancelled job has not yet reached a checkpoint."""
        return self.is_busy or self._running_job is not None

    def submit_job(
        self, work: Callable[[], T], on_done: Callable[[T], object] | None = None, key: str = ""
    ) -> None:
        """Queue `work`, and pass its result to `on_done` on the GUI thread.

        A job with a non-empty `key` replaces any queued job with the same key.
        """
        if self._is_closed:
            return
        if self._has_failed and not key:
            self._has_failed = False
            self.retried.emit()
        job = _Job(work, on_done, key)
        if not self._heartbeat_timer.isActive():
            self._heartbeat_timer.start()
        with self._condition:
            for stale in [queued for queued in self._queue if key and queued.key == key]:
                self._queue.remove(stale)
                self._pending_jobs.remove(stale)
            self._queue.append(job)
            self._pending_jobs.append(job)
            self._condition.notify()
            if self._thread is None:
                self._thread = Thread(target=self._process_jobs, name="smviz worker", daemon=True)
                self._thread.start()
        self.changed.emit()

    def _on_checkpoint(self) -> None:
        """Raise `JobCancelledError` if the job is cancelled, and yield to a stalled GUI thread.

        If the GUI thread has missed its heartbeat, wait briefly for it. Painting reacquires the GIL
        for every shape, and a busy job delays each acquisition.
        """
        if self._running_job and self._running_job.is_cancelled:
            raise JobCancelledError
        if monotonic() > self._last_heartbeat_time + HEARTBEAT_TIMEOUT_SECONDS:
            self._heartbeat_event.clear()
            self._heartbeat_event.wait(4 * HEARTBEAT_TIMEOUT_SECONDS)
            self._last_heartbeat_time = monotonic()

    def _on_heartbeat(self) -> None:
        self._last_heartbeat_time = monotonic()
        self._heartbeat_event.set()
        if not self.is_running:
            self._heartbeat_timer.stop()

    def cancel(self) -> None:
        """Cancel all pending jobs and discard their results."""
        if not self._pending_jobs:
            return
        with self._condition:
            for job in self._pending_jobs:
                job.is_cancelled = True
            self._queue.clear()
            self._pending_jobs.clear()
        self.changed.emit()

    def close(self) -> None:
        self._is_closed = True
        self.cancel()
        with self._condition:
            thread = self._thread
            self._thread = None
            self._condition.notify()
        if thread:
            thread.join(0.2)

    def _process_jobs(self) -> None:
        if (
            self._low_priority and sys.platform == "linux"
        ):  # on other platforms, nice() affects the whole process
            os.nice(8)
        while True:
            with self._condition:
                self._running_job = None
                self._condition.wait_for(lambda: self._queue or not self._thread)
                if not self._queue:
                    return
                job = self._running_job = self._queue.popleft()
            self._last_heartbeat_time = monotonic()
            try:
                with cancelled_by(self._on_checkpoint):
                    outcome: object = partial(job.on_done or id, job.work())
            except MemoryError:
                outcome = TooLargeError(OUT_OF_MEMORY_MESSAGE)
            except Exception as error:
                outcome = error
            with self._condition:
                if not job.is_cancelled:
                    self._job_ended.emit(job, outcome)
            del job, outcome

    @Slot(object, object)
    def _deliver_result(self, job: _Job, outcome: Exception | Callable[[], object]) -> None:
        if job.is_cancelled:
            return
        self._pending_jobs.remove(job)
        try:
            if isinstance(outcome, InputError):
                self._has_failed = True
                self.failed.emit(outcome)
            elif isinstance(outcome, Exception):
                raise outcome
            else:
                outcome()
        finally:
            self.changed.emit()
