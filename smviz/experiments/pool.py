"""A pool of worker processes that executes planned runs.

`multiprocessing` would re-import an unguarded main script, and cannot end a single task.
"""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from threading import Thread

import psutil

from smviz.core.cancelling import POLL_INTERVAL, checkpoint
from smviz.core.errors import InputError
from smviz.core.processes import start_python_process
from smviz.experiments.definition import PlannedRun
from smviz.experiments.outcomes import RunOutcome
from smviz.experiments.worker import WorkerSetup

_EXITED = object()
_BOOTSTRAP = """\
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path = sys.argv[1:]
from smviz.experiments.worker import serve_runs
serve_runs()
"""


def count_usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()


class _WorkerProcess:
    """One child process, and the thread that puts its replies on a queue."""

    def __init__(self, setup: bytes, replies: "SimpleQueue[tuple[_WorkerProcess, object]]") -> None:
        self.is_ready = False
        self.current_run: PlannedRun | None = None
        self.pending_runs: deque[PlannedRun] = deque()
        """The other runs on the case that this worker has built."""
        self._error_file = TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._process = start_python_process(
            "-c", _BOOTSTRAP, *map(str, sys.path), stderr=self._error_file.fileno()
        )
        self._thread = Thread(target=self._read_replies, args=(setup, replies), daemon=True)
        self._thread.start()

    def send_request(self, request: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # `_read_replies` reports that the process has exited
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def _read_replies(
        self, setup: bytes, replies: "SimpleQueue[tuple[_WorkerProcess, object]]"
    ) -> None:
        assert self._process.stdout
        self.send_request(setup)
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                replies.put((self, pickle.load(self._process.stdout)))
        replies.put((self, _EXITED))

    def describe_exit(self, timeout: float) -> RunOutcome:
        """Return the outcome of a run during which the process exited."""
        status = self._process.wait()
        self._error_file.seek(0)
        report = self._error_file.read().decode(errors="replace")
        train_size = self.current_run.case.train_size if self.current_run else None
        if "Timeout (" in report:  # the header that faulthandler writes
            return RunOutcome("timeout", train_size, timeout=timeout)
        last_line = report.strip().rpartition("\n")[2]
        error = f"the worker process exited with status {status}. {last_line}"
        return RunOutcome("failed", train_size, error=error.strip(". "))

    def close(self) -> None:
        self._process.kill()
        self._thread.join()
        self._error_file.close()
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass


def execute_runs(
    setup: WorkerSetup,
    runs: Sequence[PlannedRun],
    job_count: int,
    is_kernel_cached: bool,
    on_outcome: Callable[[PlannedRun, RunOutcome], object],
) -> None:
    """Execute `runs` in `job_count` processes, calling `on_outcome` and `checkpoint` meanwhile.

    Unless `is_kernel_cached`, one worker compiles the kernel before the others start. No process
    remains when this returns or raises.
    """
    cases = deque(deque(group) for _, group in groupby(runs, lambda run: run.case))
    replies: SimpleQueue[tuple[_WorkerProcess, object]] = SimpleQueue()
    workers: list[_WorkerProcess] = []
    setup_request, remaining_count = pickle.dumps(setup), len(runs)

    def assign_run(worker: _WorkerProcess) -> None:
        """Send a run on the worker's own case, or on a new one, or else on another worker's."""
        if not worker.pending_runs and cases:
            worker.pending_runs = cases.popleft()
        queue = worker.pending_runs or max((other.pending_runs for other in workers), key=len)
        worker.current_run = queue.popleft() if queue else None
        if worker.current_run:
            worker.send_request(pickle.dumps(worker.current_run))

    with ExitStack() as cleanup:
        while remaining_count:
            while len(workers) < (min(job_count, remaining_count) if is_kernel_cached else 1):
                workers.append(_WorkerProcess(setup_request, replies))
                cleanup.callback(workers[-1].close)
            checkpoint()
            try:
                worker, reply = replies.get(timeout=POLL_INTERVAL)
            except Empty:
                continue
            run = worker.current_run
            if reply is _EXITED:
                reply = worker.describe_exit(setup.definition.timeout)
                workers.remove(worker)
                worker.close()
                if worker.pending_runs:
                    cases.appendleft(worker.pending_runs)
            if not worker.is_ready and reply is not None:
                cause = reply.error if isinstance(reply, RunOutcome) else reply
                raise InputError(f"a worker process could not start: {cause}")
            worker.is_ready = is_kernel_cached = True
            if worker in workers:
                assign_run(worker)
            if run and isinstance(reply, RunOutcome):
                remaining_count -= 1
                on_outcome(run, reply)
