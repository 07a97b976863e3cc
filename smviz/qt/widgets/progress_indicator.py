"""The status bar's progress indicator for long jobs, with a cancel button."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QWidget

from smviz.core.sentence import format_count
from smviz.qt.widgets.builders import create_label, create_tool_button, set_box_layout
from smviz.workspace.run import Run


class JobProgress(NamedTuple):
    text: str
    fraction: float | None = None


def get_run_progress(run: Run) -> JobProgress:
    if run.is_large and run.kernel_loader.is_compiling:
        return JobProgress("Compiling the kernel. This is done once, and can take half a minute…")
    return JobProgress(f"Running: {format_count(len(run.log), 'step')}", run.progress)


class ProgressIndicator(QWidget):
    def __init__(self, get_progress: Callable[[], JobProgress | None], cancel: QAction) -> None:
        super().__init__(visible=False)
        self.get_progress = get_progress
        self.text = create_label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(180)
        self.cancel_button = create_tool_button(cancel)
        set_box_layout(self, self.text, self.bar, self.cancel_button, across=True, spacing=8)
        self.timer = QTimer(self, interval=100)
        self.timer.timeout.connect(self.update_progress)

    def start_polling(self) -> None:
        """Start the polling timer. A job that ends before the first timeout is not displayed."""
        if not self.timer.isActive():
            self.timer.start()

    def update_progress(self) -> None:
        progress = self.get_progress()
        self.setVisible(progress is not None)
        if progress is None:
            self.timer.stop()
            return
        self.text.setText(progress.text)
        self.bar.setMaximum(0 if progress.fraction is None else 1000)
        self.bar.setValue(round(1000 * (progress.fraction or 0)))
