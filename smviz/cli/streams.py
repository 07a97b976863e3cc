"""Configures the standard streams, and handles a failed write to them."""

import errno
import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn

import click


def configure_streams() -> None:
    """Replace missing streams with the null device, and write UTF-8 to files and pipes."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # it was closed, or this is pythonw
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def exit_after_os_error(error: OSError) -> NoReturn:
    """Exit with status 1, and print `error` unless it means that a pipe was closed."""
    sys.stdout = None  # Python would otherwise flush it again at exit
    # click handles EPIPE, but Windows reports a write to a closed pipe as EINVAL.
    is_closed_pipe = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    if not is_closed_pipe:
        location = f"{error.filename}: " if error.filename else ""
        click.ClickException(location + (error.strerror or str(error)).lower()).show()
    sys.exit(1)
