"""A base dialog that runs jobs on a worker and displays their errors inline."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QPushButton, QWidget

from smviz.core.errors import OUT_OF_MEMORY_MESSAGE, InputError, TooLargeError
from smviz.qt.widgets.builders import create_label
from smviz.qt.widgets.message_bar import MessageBar, RecoverableError
from smviz.qt.worker import Worker

T = TypeVar("T")


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, worker: Worker) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(600)
        self.worker = worker
        self.form = QFormLayout(self)
        self.status_label = create_label(wrap=True)
        self.status_label.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.messages = MessageBar(stacked=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self._action_buttons: list[QPushButton] = []
        self.stop_button = self.buttons.addButton("Stop", QDialogButtonBox.ButtonRole.ResetRole)
        self.stop_button.setEnabled(False)
        self.stop_button.clicked.connect(self._cancel_job)
        self.buttons.rejected.connect(self.reject)
        self._is_closed = False
        self.finished.connect(self._on_finished)

    def _on_finished(self) -> None:
        self._is_closed = True
        self.worker.cancel()
        self.deleteLater()

    def submit_job(
        self, job: Callable[[], T], on_done: Callable[[T], object], key: str = ""
    ) -> None:
        """As `Worker.submit_job`, but ignore a request between closing and deletion."""
        if not self._is_closed:
            self.worker.submit_job(job, on_done, key)

    def add_rows(self, *rows: tuple[str, QWidget]) -> None:
        """Add `rows` to the form, followed by the message bar, status label and buttons."""
        for name, widget in rows:
            self.form.addRow(name, widget)
        self.form.addRow(self.messages)
        self.form.addRow(self.status_label)
        self.form.addRow(self.buttons)

    def add_button(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        """Add a button that calls `on_click` and is disabled while a job runs.

        The first button added is the default button.
        """
        button = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
        button.setDefault(not self._action_buttons)
        button.clicked.connect(lambda: on_click())
        self._action_buttons.append(button)
        return button

    def start_job(self, text: str, job: Callable[[], T], on_done: Callable[[T], str]) -> None:
        """Run `job` on the worker. `on_done` runs on the GUI thread and returns the status."""

        def run_job() -> T | InputError:
            try:
                return job()
            except InputError as error:
                return error
            except MemoryError:
                return TooLargeError(OUT_OF_MEMORY_MESSAGE)

        def on_job_ended(result: T | InputError) -> None:
            if isinstance(result, RecoverableError):
                self.messages.show_error(result)
                self._show_status("", busy=False)
                return
            self._show_status("", busy=False)
            self._show_status(
                str(result) if isinstance(result, InputError) else on_done(result), busy=False
            )

        self.messages.hide()
        self._show_status(text, busy=True)
        self.submit_job(run_job, on_job_ended)

    def _cancel_job(self) -> None:
        self.worker.cancel()
        self._show_status("Stopped.", busy=False)

    def _show_status(self, text: str, busy: bool) -> None:
        self.status_label.setText(text)
        self.stop_button.setEnabled(busy)
        for button in self._action_buttons:
            button.setEnabled(not busy)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
