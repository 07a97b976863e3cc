"""The panels that ask about a class or an identity, and explain the answer."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QLineEdit, QWidget

from smviz.algebra.analysis import Analysis
from smviz.drawing.inclusions import CLASS_NAMES, MEMBERSHIP_SYMBOLS
from smviz.narration.explanation import Explanation
from smviz.qt.monoid.question_controller import QuestionController
from smviz.qt.widgets.builders import (
    create_column,
    create_label,
    create_row,
    create_table_view,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.slide_controls import mark_as_control
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.questions import DOMAIN_TEXTS, IDENTITY_HELP, format_class_name


class QuestionPanel(QWidget):
    """The identity's fields above the current answer."""

    def __init__(self, questions: QuestionController) -> None:
        super().__init__()
        self.questions = questions
        self.identity_field = set_accessible_name(
            QLineEdit(placeholderText="Identity: x^w x = x^w"), "Identity"
        )
        self.identity_field.setToolTip(IDENTITY_HELP.replace(". ", ".\n"))
        self.domain_box = set_accessible_name(QComboBox(), "Range of the variables")
        for domain, text in DOMAIN_TEXTS.items():
            self.domain_box.addItem(text, domain)
        self.explanation_view = ExplanationView("Answer")
        domain_row = create_row(create_label("for"), (self.domain_box, 1))
        fields = create_column(self.identity_field, domain_row, None, margin=9, spacing=4)
        mark_as_control(fields)
        set_box_layout(self, fields, (self.explanation_view, 1))
        self.identity_field.returnPressed.connect(self._submit_identity)
        self.domain_box.activated.connect(self._submit_identity)
        questions.changed.connect(self._show_answer)
        self._show_answer()

    def set_horizontal(self, is_horizontal: bool) -> None:
        """Put the fields beside the answer if `is_horizontal`, or else above it."""
        layout, directions = self.layout(), QBoxLayout.Direction
        assert isinstance(layout, QBoxLayout)
        layout.setDirection(directions.LeftToRight if is_horizontal else directions.TopToBottom)

    def _submit_identity(self) -> None:
        text, over = self.identity_field.text().strip(), self.domain_box.currentData()
        self.identity_field.setModified(False)
        question = self.questions.question._replace(identity=text, over=over, is_marked=bool(text))
        self.questions.set_question(question)

    def _show_answer(self) -> None:
        question, answer = self.questions.question, self.questions.answer
        if not self.identity_field.isModified():
            self.identity_field.setText(question.identity)
        self.domain_box.setCurrentIndex(self.domain_box.findData(question.over))
        placeholder = [Explanation("Testing…")] if self.questions.analysis else []
        self.explanation_view.show_explanations(answer.explanations if answer else placeholder)


class ClassPanel(QWidget):
    """A list of the classes above a `QuestionPanel`, to use beside any view."""

    visibility_changed = Signal(bool)

    def __init__(self, questions: QuestionController) -> None:
        super().__init__()
        self.questions = questions
        self._analysis: Analysis | None = None
        self._is_syncing = False
        self.table_model = TableModel("Class")
        self.table = create_table_view(self.table_model, "Classes")
        self.table.horizontalHeader().hide()
        self.question_panel = QuestionPanel(questions)
        self.explanation_view = self.question_panel.explanation_view
        set_box_layout(self, (self.table, 2), (self.question_panel, 3))
        self.table.selectionModel().currentRowChanged.connect(self._select_row)
        self.table.clicked.connect(self._select_row)
        questions.changed.connect(self._show_classes)

    def showEvent(self, event: QShowEvent) -> None:
        self.visibility_changed.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.visibility_changed.emit(False)

    def _build_row(self, row: int) -> TableRow:
        assert self._analysis
        member = self._analysis.all_answers[CLASS_NAMES[row]].member
        text = f"{MEMBERSHIP_SYMBOLS[member]} {format_class_name(CLASS_NAMES[row])}"
        return TableRow([text], is_dimmed=not member)

    def _show_classes(self) -> None:
        analysis, question = self.questions.analysis, self.questions.question
        self._is_syncing = True
        if analysis is not self._analysis:
            self._analysis = analysis
            self.table_model.set_rows(len(CLASS_NAMES) if analysis else 0, self._build_row)
        if question.identity:
            self.table.selectionModel().clear()
        else:
            self.table.selectRow(CLASS_NAMES.index(question.class_name))
        self._is_syncing = False

    def _select_row(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_syncing:
            self.questions.select_class(CLASS_NAMES[index.row()])
