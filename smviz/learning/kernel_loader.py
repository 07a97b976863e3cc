"""Background loading of a compiled kernel."""

import gc
import subprocess
import sys
from collections.abc import Callable
from threading import Event, Lock, Thread

from smviz.core.cancelling import checkpoint
from smviz.core.processes import start_python_process
from smviz.learning.blue_fringe import compiler
from smviz.learning.blue_fringe.learner import load_compiled_kernel


class KernelLoader:
    """A loader that compiles in a child process, since a compiling thread cannot be cancelled.

    The child fills numba's disk cache, and a thread then loads the kernel from it.
    """

    def __init__(
        self,
        load: Callable[[], None] = load_compiled_kernel,
        is_cached: Callable[[], bool] = compiler.is_cached,
    ) -> None:
        self._load_compiled, self._is_cached = load, is_cached
        self.ready_event = Event()
        self.is_compiling = False
        self._process: subprocess.Popen[bytes] | None = None
        self._thread: Thread | None = None
        self._lock = Lock()
        self._is_closed = False

    def start(self) -> None:
        with self._lock:
            if self._thread or self._is_closed:
                return
            if not self._is_cached():
                self.is_compiling = True
                load = self._load_compiled
                code = f"from {load.__module__} import {load.__name__} as load; load()"
                self._process = start_python_process(
                    "-c",
                    f"import sys; sys.path = {sys.path!r}; {code}",
                    stdin=subprocess.DEVNULL,
                    stdout=None,
                    stderr=subprocess.DEVNULL,  # hides the child's traceback on Ctrl+C
                )
            self._thread = Thread(target=self._load_kernel, name="smviz kernel", daemon=True)
            self._thread.start()

    def wait_until_ready(self) -> None:
        while not self.ready_event.wait(0.03):
            checkpoint()

    def _load_kernel(self) -> None:
        if self._process:
            self._process.wait()
        try:
            if not self._is_closed:
                self._load_compiled()
                gc.freeze()  # a full collection over numba's objects would stall the window
        finally:  # after an error, the next kernel call raises it again in the caller's thread
            self.is_compiling = False
            self.ready_event.set()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()
                self._process.wait()
