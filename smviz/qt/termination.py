"""Delivery of termination signals to the Qt event loop."""

import os
import signal
import socket
from threading import Event, Thread

from PySide6.QtCore import QObject, Qt, Signal

TERMINATION_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
EXIT_TIMEOUT_SECONDS = 10.0


class TerminationHandler(QObject):
    """Converts the first termination signal to `termination_requested`, and ignores the others.

    Python runs no signal handler while Qt waits for events, so a thread reads the wakeup socket.
    That thread also exits the process if the window's thread has not done so within
    `EXIT_TIMEOUT_SECONDS`. A signal that was ignored at launch, as under nohup, stays ignored.
    """

    termination_requested = Signal(int)
    """The signal number, emitted on the window's thread. Pass it to `exit_with_signal`."""
    _signal_received = Signal(int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._signal_received.connect(
            self.termination_requested, Qt.ConnectionType.QueuedConnection
        )
        self._closed_event = Event()
        self._read_socket, self._write_socket = socket.socketpair()
        self._write_socket.setblocking(False)
        self._previous_wakeup_fd = signal.set_wakeup_fd(self._write_socket.fileno())
        self._previous_handlers = {
            number: signal.signal(number, lambda *_: None)
            for number in TERMINATION_SIGNALS
            if signal.getsignal(number) is not signal.SIG_IGN
        }
        self._thread = Thread(target=self._watch_signals, name="smviz signals", daemon=True)
        self._thread.start()

    def _watch_signals(self) -> None:
        while data := self._read_socket.recv(1):
            if (number := data[0]) in self._previous_handlers:
                self._signal_received.emit(number)
                if not self._closed_event.wait(EXIT_TIMEOUT_SECONDS):
                    os._exit(128 + number)

    def close(self) -> None:
        """Restore the previous signal handlers."""
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(self._previous_wakeup_fd)
        self._closed_event.set()
        self._write_socket.close()
        self._thread.join()
        self._read_socket.close()


def exit_with_signal(number: int) -> None:
    """Terminate the process by the default action of signal `number`, which sets its status."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
