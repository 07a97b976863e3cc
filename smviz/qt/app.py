"""The application's start-up and shutdown."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from traceback import print_exception
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from smviz.core.errors import InputError
from smviz.drawing.graphviz import GraphvizProcess
from smviz.qt.termination import TerminationHandler, exit_with_signal

if TYPE_CHECKING:
    from smviz.qt.controllers.recovery_controller import RecoveryController
    from smviz.qt.window import Window
    from smviz.workspace.workspace import Workspace

PENDING_EDIT_TIMEOUT_MS = 2000
"""How long a termination signal waits for an edit of the sample that is still being applied."""
BUSY_SWITCH_INTERVAL, IDLE_SWITCH_INTERVAL = 0.00002, 0.0005
"""The seconds for which a worker keeps the GIL while the GUI thread is busy, and while it is idle.

The GUI thread waits that long for each painted shape and each call from Qt into Python.
"""


def configure_application(app: QApplication) -> None:
    """Set up `app`. Call this once."""
    app.setOrganizationName("smviz")
    app.setApplicationName("smviz")
    app.setStyle("Fusion")
    dispatcher = app.eventDispatcher()
    dispatcher.awake.connect(partial(sys.setswitchinterval, BUSY_SWITCH_INTERVAL))
    dispatcher.aboutToBlock.connect(partial(sys.setswitchinterval, IDLE_SWITCH_INTERVAL))


def set_settings_directory(directory: str) -> None:
    """Redirect the settings and the recovery files to `directory`, for scripts and tests."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, directory)


def _create_application() -> QApplication:
    """Return the application. Exit with a message where Qt would abort for lack of a display."""

    def print_message(message_type: QtMsgType, _context: object, text: str) -> None:
        if message_type == QtMsgType.QtFatalMsg:
            text = "Error: Qt cannot open a window on this display; `smviz learn` needs none"
        print(text, file=sys.stderr, flush=True)
        if message_type == QtMsgType.QtFatalMsg:
            os._exit(1)  # the layout process exits when its standard input closes

    qInstallMessageHandler(print_message)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    return app


def create_recovery_controller(window: "Window") -> "RecoveryController":
    """Start to keep a recovery file for `window`, and to offer those of earlier instances."""
    from smviz.qt.controllers.recovery_controller import RecoveryController

    def open_workspace(read: Callable[[], "Workspace"], on_opened: Callable[[], object]) -> None:
        def finish_opening() -> None:
            on_opened()
            window.file_loader.confirm_untrusted_heuristics()

        window.file_loader.open_generated_workspace(read, finish_opening)

    recovery = RecoveryController(window.controller, window, open_workspace)
    recovery.write_failed.connect(window.message_bar.show_message)
    return recovery


def _terminate_application(window: "Window", recovery: "RecoveryController", number: int) -> None:
    """Write any unsaved work to the recovery file, and exit with the status of signal `number`."""

    def flush_and_exit() -> None:
        try:
            recovery.flush_changes()
        except Exception as error:
            print(f"Error: the recovery file was not written: {error}", file=sys.stderr, flush=True)
        finally:
            exit_with_signal(number)

    QTimer.singleShot(PENDING_EDIT_TIMEOUT_MS, flush_and_exit)
    window.controller.run_after_edit(flush_and_exit)


def run_application(path: str | None = None) -> int:
    """Open the window, on `path` if it is given, and return the exit status."""
    display_variables = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform == "linux" and not any(map(os.environ.get, display_variables)):
        raise InputError("there is no display to open the window on; `smviz learn` needs none")
    graphviz = GraphvizProcess()
    graphviz.start()  # it loads on another core while the window is imported and built
    app = _create_application()
    configure_application(app)
    from smviz.qt.window import Window

    window = Window(Path(path) if path else None, graphviz)

    def report_exception(_type: object, error: BaseException, _traceback: object) -> None:
        print_exception(error)
        window.message_bar.show_message(f"Internal error in smviz: {error!r}")

    sys.excepthook = report_exception
    with (
        closing(create_recovery_controller(window)) as recovery,
        closing(TerminationHandler(app)) as termination,
    ):
        termination.termination_requested.connect(partial(_terminate_application, window, recovery))
        if path is None:
            window.teaching_controller.offer_tour()
        window.show()
        gc.freeze()  # a full collection of all imported objects would stall the window
        status = app.exec()
        recovery.flush_changes()
    return status
