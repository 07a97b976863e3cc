"""The launcher for Python child processes."""

import subprocess
import sys


def start_python_process(
    *arguments: str,
    stdin: int | None = subprocess.PIPE,
    stdout: int | None = subprocess.PIPE,
    stderr: int | None = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    """Start the current interpreter with `arguments`. The caller must wait for the process.

    `-P` keeps the script's directory and the working directory out of `sys.path`, so files there
    cannot shadow modules. On Windows, the process opens no console window.
    """
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
