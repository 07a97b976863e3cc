"""Runs a command with a timeout, and measures its time and peak memory.

A child's peak memory starts from its parent's, so this module does not import numpy.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from signal import SIGKILL
from tempfile import TemporaryFile
from threading import Timer
from time import perf_counter
from typing import Any, NamedTuple

import click

MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024

limit_option = click.option(
    "--limit",
    type=click.FloatRange(0, min_open=True),
    default=600.0,
    show_default=True,
    help="Seconds after which a run is stopped.",
)


class ProcessResult(NamedTuple):
    output: dict[str, Any]
    """The JSON object that the command printed, if any."""
    wall_seconds: float
    peak_mb: float
    timed_out: bool = False
    error: str = ""

    @property
    def is_successful(self) -> bool:
        return not (self.timed_out or self.error)

    @property
    def seconds(self) -> float:
        """The learning time that the command reported, or else the wall time."""
        return float(self.output.get("learn_seconds") or self.wall_seconds)


def _parse_last_object(text: str) -> dict[str, Any]:
    """Return the last JSON object in `text`, ignoring other output, or {} if there is none."""
    for candidate in text, *reversed(text.splitlines()):
        with suppress(ValueError):
            if isinstance(value := json.loads(candidate), dict):
                return value
    return {}


def _kill_process(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, SIGKILL)


def run_command(command: Sequence[str], timeout: float) -> ProcessResult:
    """Run `command` for at most `timeout` seconds, and return its output and measurements.

    Only the direct child is killed on timeout, so a wrapper script should use `exec`.
    """
    with (
        TemporaryFile("w+", encoding="utf-8", errors="replace") as stdout_file,
        TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr_file,
    ):
        started = perf_counter()
        try:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout_file, stderr=stderr_file
            )
        except OSError as error:
            return ProcessResult({}, 0, 0, error=str(error))
        timer = Timer(timeout, _kill_process, [child.pid])
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        finally:
            timer.cancel()
        wall_seconds, peak_mb = perf_counter() - started, usage.ru_maxrss / MAXRSS_PER_MB
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout_file.seek(0)
        stderr_file.seek(0)
        if child.returncode == 0:
            return ProcessResult(_parse_last_object(stdout_file.read()), wall_seconds, peak_mb)
        if wall_seconds >= timeout:
            return ProcessResult({}, wall_seconds, peak_mb, timed_out=True)
        last_line = stderr_file.read().strip().rpartition("\n")[2]
        return ProcessResult(
            {}, wall_seconds, peak_mb, error=f"exit status {child.returncode}. {last_line}".strip()
        )


def build_learn_command(file: Path, method: str, *options: str) -> list[str]:
    smviz = sys.executable, "-m", "smviz"
    return [*smviz, "learn", str(file), "--json", "--method", method, *options]


def compile_kernel(module: str = "blue_fringe.learner") -> None:
    """Compile and cache the kernel of `module`, so that measured runs exclude compilation."""
    code = f"from smviz.learning.{module} import load_compiled_kernel; load_compiled_kernel()"
    subprocess.run([sys.executable, "-c", code], check=True)
