"""A client for the Graphviz child process, which is restarted after a timeout or crash."""

import json
import subprocess
from contextlib import suppress
from functools import partial
from threading import Lock
from time import monotonic
from typing import Any

from smviz.core.cancelling import cancelled_by, hold_lock, run_on_threads
from smviz.core.processes import start_python_process
from smviz.drawing import graphviz_child

LAYOUT_TIMEOUT_SECONDS = 8.0  # per layout


def _request_layout(child: subprocess.Popen[bytes], dot: str) -> dict[str, Any]:
    assert child.stdin and child.stdout
    child.stdin.write(dot.encode() + b"\n")
    child.stdin.flush()
    response: dict[str, Any] = json.loads(child.stdout.readline())
    return response


class GraphvizProcess:
    def __init__(self) -> None:
        self.arguments = [graphviz_child.__file__, str(2 * LAYOUT_TIMEOUT_SECONDS)]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        self._is_closed = False

    def start(self) -> subprocess.Popen[bytes]:
        """Start the child process if needed. Call this early to overlap its start-up time."""
        if self._process is None:
            self._process = start_python_process(*self.arguments, stderr=subprocess.DEVNULL)
        return self._process

    def compute_layout(self, dot: str) -> dict[str, Any] | None:
        """Return Graphviz's JSON for the single-line `dot`, or None on timeout or failure."""
        with hold_lock(self._lock):
            if self._is_closed:
                return None
            try:
                child = self.start()
            except OSError:  # the system cannot create another process
                return None
            deadline = monotonic() + LAYOUT_TIMEOUT_SECONDS

            def check_deadline() -> None:
                if monotonic() > deadline:
                    raise TimeoutError

            try:
                with cancelled_by(check_deadline):
                    return run_on_threads(partial(_request_layout, child, dot), stop=child.kill)[0]
            except (OSError, ValueError):
                self._kill_process()
                return None
            except BaseException:
                self._kill_process()
                raise

    def _kill_process(self) -> None:
        child, self._process = self._process, None
        if child:
            with suppress(OSError), child:
                child.kill()

    def close(self) -> None:
        self._is_closed = True
        if child := self._process:
            child.kill()
        with self._lock:
            self._kill_process()
