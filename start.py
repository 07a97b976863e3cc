#!/usr/bin/env python3
"""Installs smviz in .venv if it is missing or stale, then runs it.

python start.py [ARGS]              runs `smviz ARGS`; without ARGS, opens the window
python start.py test [PYTEST ARGS]  runs the tests
"""

from __future__ import annotations  # so that an old Python reaches the version check

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

MIN_PYTHON_VERSION = (3, 11)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
KERNEL_MODULES = "smviz.learning.blue_fringe.learner", "smviz.learning.search"
STAMP_FILE = VENV / "smviz-installed"
"""Holds the digest and extras of the last install. Absent during an install or after a failure."""


def run_setup_command(*command: str | Path) -> bool:
    """Run `command` with its stdout redirected to stderr, and return whether it exited with 0."""
    return subprocess.call(command, stdout=sys.stderr) == 0


def has_pip() -> bool:
    command = [str(PYTHON), "-m", "pip", "--version"]
    return PYTHON.exists() and subprocess.run(command, capture_output=True).returncode == 0


def ensure_installed(extras: str) -> None:
    """Install smviz with `extras` ("" or "[dev]") in VENV, unless STAMP_FILE is up to date."""
    # The install is editable, so it also goes stale when ROOT moves.
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp_text = STAMP_FILE.read_text(encoding="utf-8") if STAMP_FILE.exists() else ""
    if PYTHON.exists() and stamp_text.startswith(digest + extras):
        return
    STAMP_FILE.unlink(missing_ok=True)
    print(f"Installing smviz in {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not (has_pip() or run_setup_command(sys.executable, "-m", "venv", "--clear", VENV)):
        sys.exit(f"Could not create {VENV}. On Debian and Ubuntu, install python3-venv first.")
    pip_install = PYTHON, "-m", "pip", "--disable-pip-version-check", "install"
    # The latest numba has no wheel for Intel Macs; --prefer-binary selects an older one that does.
    if not run_setup_command(*pip_install, "--prefer-binary", "--editable", f"{ROOT}{extras}"):
        sys.exit("The install failed; see pip's error above. Run the same command to retry.")
    STAMP_FILE.write_text(digest + extras, encoding="utf-8")
    compile_kernels()


def compile_kernels() -> None:
    """Fill the kernel cache, in one process per kernel. After a failure, the first use compiles."""
    print("Compiling the learning kernels.", file=sys.stderr)
    code = "from {} import load_compiled_kernel; load_compiled_kernel()"
    commands = [[str(PYTHON), "-P", "-c", code.format(module)] for module in KERNEL_MODULES]
    for process in [subprocess.Popen(command, stdout=sys.stderr) for command in commands]:
        process.wait()


def run_foreground_child(command: list[str]) -> int:
    """Run `command` and return its exit status. The child alone handles Ctrl+C."""
    # The console signals both processes, and subprocess.call kills its child on KeyboardInterrupt.
    signal.signal(signal.SIGINT, lambda *_: None)
    status = subprocess.call(command)
    # Windows statuses are unsigned 32-bit values, which overflow the C long that sys.exit takes.
    return status - 2**32 if status >= 2**31 else status


def exec_venv_python(*arguments: str) -> None:
    """Run PYTHON with `arguments` in place of this process, keeping signals and exit status."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # os.execv would return to the shell before the child exits
        sys.exit(run_foreground_child(command))
    os.execv(PYTHON, command)


def main(arguments: list[str]) -> None:
    if sys.version_info < MIN_PYTHON_VERSION:
        required = ".".join(map(str, MIN_PYTHON_VERSION))
        actual = ".".join(map(str, sys.version_info[:2]))
        sys.exit(f"smviz needs Python {required} or newer, and {sys.executable} is {actual}.")
    if arguments[:1] == ["test"]:
        ensure_installed("[dev]")
        os.chdir(ROOT)
        exec_venv_python("-m", "pytest", *arguments[1:])
    else:
        ensure_installed("")
        exec_venv_python("-P", "-m", "smviz", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
