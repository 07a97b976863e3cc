"""The dialog that checks a student's steps."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from smviz.core.construction import build_graph
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.formats.text import read_lines
from smviz.formats.traces import read_sample
from smviz.formats.worksheet_settings import read_worksheet_settings
from smviz.qt.dialogs.file_dialogs import prompt_open_path
from smviz.qt.dialogs.job_dialog import JobDialog
from smviz.qt.teaching.rule_fields import RuleFields
from smviz.qt.widgets.builders import create_row, set_accessible_name
from smviz.qt.worker import Worker
from smviz.teaching.marking import Marking, check_steps


class CheckStepsDialog(JobDialog):
    def __init__(self, parent: QWidget, worker: Worker, sample: Sample | None) -> None:
        """Create a dialog that checks steps against `sample`, unless a file is chosen."""
        super().__init__(parent, "Check Steps", worker)
        self.sample = sample
        self.settings_fields = RuleFields()
        self.traces_field = set_accessible_name(
            QLineEdit(placeholderText="the open sample"), "Trace file"
        )
        browse_button = QPushButton("Choose…", autoDefault=False)
        browse_button.clicked.connect(self._prompt_traces_path)
        self.steps_field = set_accessible_name(QPlainTextEdit(tabChangesFocus=True), "Steps")
        self.steps_field.setPlaceholderText("promote a\nmerge ab into λ\n…")
        self.add_rows(
            ("Traces", create_row(self.traces_field, browse_button)),
            *self.settings_fields.rows,
            ("Steps", self.steps_field),
        )
        self.check_button = self.add_button("Chec&k", self._check_steps)
        self.load_button = self.add_button("&Open Steps…", self._prompt_steps_path)
        self.traces_field.textChanged.connect(self._load_worksheet_settings)
        self._load_worksheet_settings()
        self.steps_field.setFocus()

    def _load_worksheet_settings(self) -> None:
        """Fill the settings fields from the worksheet file, if it specifies settings."""
        path = self.traces_field.text().strip() or (self.sample.source if self.sample else "")

        def run_job() -> dict[str, str]:
            with suppress(InputError):  # the error is reported on checking
                return read_worksheet_settings(path)
            return {}

        self.submit_job(run_job, self.settings_fields.set_values, key="rule")

    def _prompt_traces_path(self) -> None:
        field = self.traces_field
        prompt_open_path(self, "Traces", field.text(), lambda path: field.setText(str(path)))

    def _prompt_steps_path(self) -> None:
        def on_loaded(lines: list[str]) -> str:
            self.steps_field.selectAll()
            # unlike setPlainText(), this can be undone
            self.steps_field.insertPlainText("\n".join(lines))
            return ""

        def load_steps(path: Path) -> None:
            self.start_job("Reading…", partial(read_lines, path), on_loaded)

        prompt_open_path(self, "Steps", self.traces_field.text(), load_steps)

    def _check_steps(self) -> None:
        path = self.traces_field.text().strip()
        text = self.steps_field.toPlainText()
        method = self.settings_fields.method.currentData()
        settings = self.settings_fields.settings

        def run_job() -> Marking:
            sample = read_sample(Path(path).expanduser()) if path else self.sample
            if sample is None:
                raise InputError("Choose the worksheet's trace file.")
            graph = build_graph(sample, method)
            return check_steps(graph, text, settings)

        self.start_job("Checking…", run_job, self._on_steps_checked)

    def _on_steps_checked(self, marking: Marking) -> str:
        if marking.line:
            cursor = self.steps_field.textCursor()
            block = self.steps_field.document().findBlockByNumber(marking.line - 1)
            cursor.setPosition(block.position())
            cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
            self.steps_field.setTextCursor(cursor)
        self.steps_field.setFocus()
        return str(marking)
