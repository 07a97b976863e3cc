"""The dialog that selects `ImportOptions`, with a preview that a worker keeps up to date."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.formats.import_options import ImportOptions
from smviz.formats.languages import is_language_file
from smviz.formats.parse_context import COLUMN_OPTIONS
from smviz.formats.traces import FORMATS
from smviz.qt.dialogs.file_dialogs import AUTOMATON_FILTER, TRACE_FILTER, prompt_open_path
from smviz.qt.import_request import ImportRequest, ImportRole
from smviz.qt.widgets.builders import (
    create_column,
    create_combo_box,
    create_label,
    create_row,
    create_splitter,
    create_table_view,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.qt.worker import Worker
from smviz.viewmodels.import_preview import (
    ImportPreview,
    build_automaton_preview,
    build_trace_preview,
)

OPTION_TITLES = {
    "format": "Format",
    "separator": "Field separator",
    "symbol_separator": "Symbol separator",
    "id_column": "Id column",
    "symbol_column": "Symbol column",
    "label_column": "Label column",
    "count_column": "Count column",
    "time_column": "Time column",
    "rejected": "Rejected words",
    "start_state": "Start state",
}
SEPARATOR_TITLES = {",": "comma", ";": "semicolon", "tab": "tab", "space": "space", "none": "none"}


class OptionBox(QWidget):
    """A combo box for the value of one option, where None means the inferred value."""

    changed = Signal()

    def __init__(self, name: str, titles: Mapping[str, str], editable: bool = False) -> None:
        """Create a box for the values in `titles`. If `editable`, typed text is a literal value."""
        super().__init__()
        self.box = create_combo_box(name)
        self._fixed_titles = titles
        self.box.setEditable(editable)
        self.box.setInsertPolicy(self.box.InsertPolicy.NoInsert)
        if editable:
            self.box.setCompleter(None)  # type: ignore[arg-type]
            self.box.setToolTip("Choose a separator, or type one")
        self.box.addItem("automatic", None)
        self.set_candidates({}, None)
        self.box.currentIndexChanged.connect(self.changed)
        self.box.editTextChanged.connect(self.changed)
        self.setFocusProxy(self.box)
        set_box_layout(self, self.box)

    def get_value(self) -> str | None:
        if self.box.currentText() != self.box.itemText(self.box.currentIndex()):
            index = self.box.findText(self.box.currentText())
            return self.box.itemData(index) if index >= 0 else self.box.currentText() or None
        value: str | None = self.box.currentData()
        return value

    def set_value(self, value: str | None) -> None:
        if value is not None and self.box.findData(value) < 0:
            self.box.addItem(value, value)
        self.box.setCurrentIndex(0 if value is None else self.box.findData(value))

    def set_candidates(self, titles: Mapping[str, str], inferred: str | None) -> None:
        """List the values in `titles` after the fixed values, and keep the selected value."""
        value = self.get_value()
        titles = {**self._fixed_titles, **titles}
        if self.box.isEditable() and self.box.findText(self.box.currentText()) < 0:
            return  # the user is typing
        with QSignalBlocker(self.box):
            self.box.clear()
            is_inferred = value is None and inferred is not None
            self.box.addItem(
                f"{titles.get(inferred or '', inferred)} (automatic)"
                if is_inferred
                else "automatic",
                None,
            )
            for candidate, title in titles.items():
                self.box.addItem(title, candidate)
            self.set_value(value)
        if (edit := self.box.lineEdit()) and edit.hasFocus():
            edit.selectAll()  # typing must replace the item's title


class PathField(QWidget):
    """A text field for a file path, with a button that opens a file dialog."""

    changed = Signal()

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.line_edit = set_accessible_name(QLineEdit(placeholderText=placeholder), name)
        self.browse_button = set_accessible_name(
            QPushButton("Choose…", autoDefault=False), f"Choose: {name}"
        )
        self.browse_button.clicked.connect(self._prompt_path)
        self.line_edit.textChanged.connect(self.changed)
        self.setFocusProxy(self.line_edit)
        set_box_layout(self, (self.line_edit, 1), self.browse_button, across=True, spacing=6)

    def get_value(self) -> str | None:
        text = self.line_edit.text().strip()
        return str(Path(text)) if text else None

    def set_value(self, value: Path | str | None) -> None:
        self.line_edit.setText(str(value or ""))

    def _prompt_path(self) -> None:
        title = self.line_edit.accessibleName()
        filters = (TRACE_FILTER, AUTOMATON_FILTER)
        prompt_open_path(self, title, self.line_edit.text(), self.set_value, filters)


class ImportDialog(QDialog):
    submitted = Signal(object)
    """The `ImportRequest` that the user confirmed."""

    def __init__(
        self, parent: QWidget, worker: Worker, request: ImportRequest, focused_option: str = ""
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import")
        self.worker = worker
        self.path_field = PathField("File")
        self.role_box = create_combo_box("Use as")
        for role in ImportRole:
            self.role_box.addItem(role.value, role.name)
        self.fields = _create_fields()
        self.line_model = TableModel("Line", "Text")
        self.row_model = TableModel("", "", "")
        self.status_label = create_label(wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm_button = self.buttons.addButton(
            "Import", QDialogButtonBox.ButtonRole.AcceptRole
        )
        self._build_layout()

        self.path_field.set_value(request.path)
        self.role_box.setCurrentIndex(self.role_box.findData(request.role.name))
        for option, value in asdict(request.options).items():
            self.fields[option].set_value(value)
        for field in self.fields.values():
            field.changed.connect(self._request_preview)
        self.path_field.changed.connect(self._change_file)
        self.role_box.currentIndexChanged.connect(self._request_preview)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._on_finished)
        self._request_preview()
        self.fields.get(focused_option, self.path_field).setFocus()

    def _build_layout(self) -> None:
        options = QWidget()
        self.form = QFormLayout(options)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.addRow("Use as", self.role_box)
        for option, field in self.fields.items():
            self.form.addRow(OPTION_TITLES[option], field)
        em = self.fontMetrics().height()
        options.setFixedWidth(24 * em)
        self.line_table = create_table_view(self.line_model, "File content")
        row_table = create_table_view(self.row_model, "Result")
        self.line_table.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        for view in self.line_table, row_table:
            view.setColumnWidth(0, 3 * em)
        tables = create_splitter(
            "preview",
            (create_column(create_label("File content", "strong"), self.line_table, spacing=4), 1),
            (create_column(create_label("Result", "strong"), row_table, spacing=4), 1),
            across=False,
        )
        self.status_label.setMinimumHeight(3 * em)
        body = create_row(options, (tables, 1), spacing=12)
        path = create_row(create_label("File"), (self.path_field, 1))
        set_box_layout(self, path, (body, 1), self.status_label, self.buttons, margin=12, spacing=9)
        self.resize(58 * em, 34 * em)

    def get_request(self) -> ImportRequest:
        role = ImportRole[self.role_box.currentData()]
        path = self.path_field.get_value()
        values = {
            option: field.get_value()
            for option, field in self.fields.items()
            if self._is_applicable(option, role)
        }
        return ImportRequest(Path(path) if path else None, role, ImportOptions(**values))

    def _is_applicable(self, option: str, role: ImportRole) -> bool:
        """Return whether `option` applies to `role` and the selected format.

        While the format is inferred, every trace option applies and can influence it.
        """
        if not role.is_traces or option == "start_state":
            return not role.is_traces and option == "start_state"
        key = self.fields["format"].get_value()
        return key is None or option in ("format", "rejected", *FORMATS[key].options)

    def _change_file(self) -> None:
        """Reset the options, which describe the former file, and infer the new file's role."""
        for field in self.fields.values():
            field.set_value(None)
        request = self.get_request()
        is_automaton = request.path is not None and is_language_file(request.path)
        if is_automaton and request.role is ImportRole.TRAINING:
            self.role_box.setCurrentIndex(self.role_box.findData(ImportRole.AUTOMATON.name))
        self._request_preview()

    def _request_preview(self) -> None:
        request = self.get_request()
        for option, field in self.fields.items():
            self.form.setRowVisible(field, self._is_applicable(option, request.role))
        self.worker.cancel()
        if request.path is None:
            self._show_preview(ImportPreview(summary="Choose a file."))
            self.confirm_button.setEnabled(False)
            return
        self.status_label.setText("Reading…")
        self.confirm_button.setEnabled(True)
        build = build_trace_preview if request.role.is_traces else build_automaton_preview
        self.worker.submit_job(partial(build, request.path, request.options), self._show_preview)

    def _show_preview(self, preview: ImportPreview) -> None:
        for option, field in self.fields.items():
            if isinstance(field, OptionBox):
                titles = {value: value for value in preview.candidates.get(option, ())}
                field.set_candidates(titles, preview.inferred.get(option))
        error = preview.error
        error_line = error.line if error and error.source == self.path_field.get_value() else None

        def get_line_row(index: int) -> TableRow:
            text = preview.lines[index].replace("\t", " ⇥ ")
            return TableRow((str(index + 1), text), is_highlighted=index + 1 == error_line)

        self.line_model.set_rows(len(preview.lines), get_line_row)
        if error_line:
            self.line_table.scrollTo(self.line_model.index(error_line - 1, 0))
        is_traces = self.get_request().role.is_traces
        self.row_model.headers = (
            ("Line", "Label", "Trace") if is_traces else ("State", "Label", "Edges")
        )
        self.row_model.set_rows(len(preview.rows), lambda index: TableRow(preview.rows[index]))
        self.status_label.setText(_describe_error(error) if error else preview.summary)
        self.confirm_button.setEnabled(error is None)

    def _on_finished(self, result: int) -> None:
        self.worker.cancel()
        self.deleteLater()
        if result == QDialog.DialogCode.Accepted:
            self.submitted.emit(self.get_request())


def _create_fields() -> dict[str, OptionBox | PathField]:
    formats = {key: trace_format.title for key, trace_format in FORMATS.items()}
    fields: dict[str, OptionBox | PathField] = {"format": OptionBox("Format", formats)}
    for option in "separator", "symbol_separator":
        fields[option] = OptionBox(OPTION_TITLES[option], SEPARATOR_TITLES, editable=True)
    for option in COLUMN_OPTIONS:
        fields[option] = OptionBox(OPTION_TITLES[option], {"none": "none"})
    fields["rejected"] = PathField(OPTION_TITLES["rejected"], "a second file")
    fields["start_state"] = OptionBox(OPTION_TITLES["start_state"], {})
    return fields


def _describe_error(error: InputError) -> str:
    text = f"✕ {error}"
    if isinstance(error, AmbiguousInputError) and error.option in OPTION_TITLES:
        text += f"\nSet “{OPTION_TITLES[error.option]}” to select a reading."
    return text
