"""The dialog that previews and writes worksheets."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from smviz.algebra.automaton import Automaton
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.drawing.palette import LIGHT_THEME
from smviz.drawing.picture import Picture
from smviz.exporting.homework_files import (
    check_homework_directory,
    summarize_homework,
    write_homework,
)
from smviz.exporting.worksheet_pages import build_homework_pages
from smviz.qt.controllers.expression_syntax import read_expression
from smviz.qt.dialogs.file_dialogs import prompt_directory
from smviz.qt.dialogs.job_dialog import JobDialog
from smviz.qt.teaching.rule_fields import RuleFields
from smviz.qt.widgets.builders import create_column, create_row, set_accessible_name
from smviz.qt.worker import Worker
from smviz.rendering.images import render_image
from smviz.teaching.homework import MAX_WORKSHEETS, Worksheet, worksheets
from smviz.teaching.questions import DEFAULT_QUESTIONS, QUESTIONS

FIELDS_WIDTH, PREVIEW_WIDTH, PREVIEW_HEIGHT = 480, 560, 440  # pixels
PREVIEW_DELAY_MS = 250  # after the last edit of a field
PAGE_GAP = 24  # pixels of the page, between two pages of the preview


def _stack_pages(pages: list[Picture]) -> Picture:
    pitch = pages[0].height + PAGE_GAP
    layers = [
        layer.transform(1j * pitch * index)
        for index, page in enumerate(pages)
        for layer in page.layers
    ]
    return Picture(pages[0].width, pitch * len(pages), layers)


class HomeworkDialog(JobDialog):
    _noticed = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        expression: str,
        sources: Mapping[str, Sample | Automaton],
    ) -> None:
        """`sources` are the alternatives to an expression, by title."""
        super().__init__(parent, "Make Homework", worker)
        self.setMinimumWidth(FIELDS_WIDTH + PREVIEW_WIDTH + 60)
        self._sources = [None, *sources.values()]
        self.title_field = QLineEdit(placeholderText="such as Week 3: state merging")
        self.source_box = QComboBox()
        self.source_box.addItems(["An expression", *sources])
        self.expression_field = set_accessible_name(
            QLineEdit(expression or "(ab)*", placeholderText="such as (ab)*"), "Expression"
        )
        self.symbols_field = set_accessible_name(
            QLineEdit(placeholderText="more letters"), "Alphabet"
        )
        self.count_box = set_accessible_name(
            QSpinBox(minimum=1, maximum=MAX_WORKSHEETS), "Worksheets"
        )
        self.seed_box = set_accessible_name(QSpinBox(maximum=10**9, prefix="seed "), "Seed")
        self.count_box.setValue(10)
        self.question_checkboxes = {name: QCheckBox(title) for name, title in QUESTIONS.items()}
        for name in DEFAULT_QUESTIONS:
            self.question_checkboxes[name].setChecked(True)
        self.settings_fields = RuleFields()
        self.overwrite_checkbox = QCheckBox("Replace existing files")
        self.directory_field = set_accessible_name(
            QLineEdit(str(Path.home() / "homework")), "Directory"
        )
        self.key_checkbox = QCheckBox("Preview the answer key")
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.preview.setTextFormat(Qt.TextFormat.PlainText)
        self.form.addRow(create_row((self._create_fields(), 1), self._create_preview_column()))
        self.add_rows()
        self.write_button = self.add_button("&Write", self._write_worksheets)
        self.preview_timer = QTimer(self, singleShot=True, interval=PREVIEW_DELAY_MS)
        self._connect_signals()
        self._update_preview()

    def _create_fields(self) -> QWidget:
        browse_button = QPushButton("Choose…", autoDefault=False)
        browse_button.clicked.connect(partial(prompt_directory, self, self.directory_field))
        self._expression_row = create_row((self.expression_field, 3), (self.symbols_field, 1))
        self._count_row = create_row(self.count_box, self.seed_box)
        fields = QWidget(minimumWidth=FIELDS_WIDTH)
        form = QFormLayout(fields)
        for name, widget in (
            ("Title", set_accessible_name(self.title_field, "Title")),
            ("Made from", set_accessible_name(self.source_box, "Made from")),
            ("Expression", self._expression_row),
            ("Worksheets", self._count_row),
            ("Questions", create_column(*self.question_checkboxes.values(), spacing=2)),
            *self.settings_fields.rows,
            ("Directory", create_row(self.directory_field, browse_button)),
            ("", self.overwrite_checkbox),
        ):
            form.addRow(name, widget)
        return fields

    def _create_preview_column(self) -> QWidget:
        area = set_accessible_name(QScrollArea(widgetResizable=True), "Preview")
        area.setWidget(self.preview)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setMinimumSize(PREVIEW_WIDTH + 24, PREVIEW_HEIGHT)
        return create_column((area, 1), self.key_checkbox, spacing=4)

    def _connect_signals(self) -> None:
        boxes = self.source_box, *(box for _, box in self.settings_fields.rows)
        checkboxes = self.key_checkbox, *self.question_checkboxes.values()
        fields = self.title_field, self.expression_field, self.symbols_field
        for signal in (
            *(box.currentIndexChanged for box in boxes),
            *(checkbox.toggled for checkbox in checkboxes),
            *(field.textChanged for field in fields),
            *(box.valueChanged for box in (self.count_box, self.seed_box)),
        ):
            signal.connect(lambda _: self.preview_timer.start())
        self.preview_timer.timeout.connect(self._update_preview)
        self.finished.connect(self.preview_timer.stop)
        self._noticed.connect(self.messages.show_notice)

    @property
    def _source(self) -> Sample | Automaton | None:
        return self._sources[self.source_box.currentIndex()]

    @property
    def _count(self) -> int:
        return 1 if isinstance(self._source, Sample) else self.count_box.value()

    @property
    def _questions(self) -> list[str]:
        return [name for name, box in self.question_checkboxes.items() if box.isChecked()]

    def _create_sheet_builder(self, retry: Callable[[], object]) -> Callable[[], list[Worksheet]]:
        """Return a function that draws the worksheets for the current fields on a worker."""
        source, fields = self._source, self.settings_fields
        text, symbols = self.expression_field.text(), self.symbols_field.text()
        options = self._count, self.seed_box.value(), fields.method.currentData(), fields.settings

        def build_sheets() -> list[Worksheet]:
            if source is not None:
                return worksheets(source, *options)
            if not text.strip():
                raise InputError("Give an expression, such as (ab)*.")
            automaton = read_expression(text, symbols, retry, self._noticed.emit).automaton
            return worksheets(automaton, *options)

        return build_sheets

    def _update_preview(self) -> None:
        self._expression_row.setEnabled(self._source is None)
        self._count_row.setEnabled(not isinstance(self._source, Sample))
        build_sheets = self._create_sheet_builder(self._update_preview)
        title, questions = self.title_field.text(), self._questions
        shows_key, ratio = self.key_checkbox.isChecked(), self.devicePixelRatioF()

        def render_preview() -> QImage | str:
            try:
                ((pages, key),) = build_homework_pages(build_sheets(), title, questions, 1)
            except InputError as error:
                return str(error)
            picture = _stack_pages(key if shows_key else pages)
            image = render_image(picture, LIGHT_THEME, ratio * PREVIEW_WIDTH / picture.width)
            image.setDevicePixelRatio(ratio)
            return image

        self.submit_job(render_preview, self._show_preview, key="preview")

    def _show_preview(self, result: QImage | str) -> None:
        if isinstance(result, str):
            self.preview.setText(result)
        else:
            self.preview.setPixmap(QPixmap.fromImage(result))

    def _write_worksheets(self) -> None:
        build_sheets = self._create_sheet_builder(self._write_worksheets)
        title, questions, count = self.title_field.text(), self._questions, self._count
        overwrite = self.overwrite_checkbox.isChecked()
        directory_text = self.directory_field.text()
        self.preview_timer.start()  # a choice of syntax also changes the preview

        def run_job() -> str:
            if not directory_text.strip():
                raise InputError("Give a directory.")
            output_directory = Path(directory_text).expanduser()
            check_homework_directory(output_directory, count, overwrite)
            sheets = build_sheets()
            write_homework(sheets, output_directory, overwrite, title=title, questions=questions)
            return f"Saved in {output_directory}: {summarize_homework(sheets)}"

        self.start_job("Drawing samples and solving them…", run_job, str)
