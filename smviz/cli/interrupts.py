"""Terminates a command on Ctrl+C, also where `KeyboardInterrupt` cannot be raised."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType
from typing import NoReturn

import click

EXIT_STATUS = 130
MESSAGE = "Interrupted."
CLEANUP_TIMEOUT = 2.0  # seconds
_UNINTERRUPTIBLE_MODULES = "importlib", "numba", "llvmlite"
"""These can suppress an exception, and an exception during the import of Qt aborts."""


def _exit_immediately() -> NoReturn:
    if sys.stderr.isatty():
        click.echo("\x1b[?25h", err=True, nl=False)  # the progress bar hides the cursor
    click.echo(MESSAGE, err=True)
    os._exit(EXIT_STATUS)


def _handle_sigint(_: int, frame: FrameType | None) -> NoReturn:
    if any(
        f.f_globals.get("__name__", "").startswith(_UNINTERRUPTIBLE_MODULES)
        for f, _ in walk_stack(frame)
    ):
        _exit_immediately()
    raise KeyboardInterrupt


def _watch_signals(signal_socket: socket.socket, finished: threading.Event) -> None:
    """Exit `CLEANUP_TIMEOUT` after SIGINT. Compiled code blocks handlers, but not this thread."""
    while number := signal_socket.recv(1):
        is_own_signal = (
            number[0] == signal.SIGINT and signal.getsignal(signal.SIGINT) is _handle_sigint
        )
        if is_own_signal and not finished.wait(CLEANUP_TIMEOUT):
            _exit_immediately()


@contextmanager
def handle_interrupts() -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal_socket, wakeup_socket = socket.socketpair()
    finished = threading.Event()
    wakeup_socket.setblocking(False)
    watcher = threading.Thread(target=_watch_signals, args=(signal_socket, finished), daemon=True)
    watcher.start()
    previous_wakeup_fd = signal.set_wakeup_fd(wakeup_socket.fileno())
    signal.signal(signal.SIGINT, _handle_sigint)
    try:
        yield
    finally:
        finished.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.set_wakeup_fd(previous_wakeup_fd)
        wakeup_socket.close()
        watcher.join()
        signal_socket.close()
