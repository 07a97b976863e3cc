"""The bar that shows the marked answer and its witness above every view."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QToolButton

from smviz.drawing.typesetting import abbreviate_terms
from smviz.qt import rich_text
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.monoid.question_controller import QuestionController
from smviz.qt.widgets.builders import create_label, create_row, set_accessible_name, set_box_layout

MIN_REASON_WIDTH = 380  # pixels at font scale 1; with less, the buttons go under the text


class AnswerBar(QFrame):
    path_requested = Signal(object)
    """Emitted with the witness's accepted or rejected word."""

    def __init__(self, questions: QuestionController) -> None:
        self._is_allowed = False
        self._shows_reason = True
        super().__init__()
        self.questions = questions
        self.setProperty("kind", "bar")
        self.text = create_label(wrap=True)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.accepted_button = self._create_path_button("accepted")
        self.rejected_button = self._create_path_button("rejected")
        self.close_button = set_accessible_name(QToolButton(), "Clear the answer")
        self.close_button.setText("✕")
        self.close_button.setToolTip("Clear the answer and its marks")
        buttons = self.accepted_button, self.rejected_button, self.close_button
        self._button_row = create_row(None, *buttons, spacing=4)
        set_box_layout(self, (self.text, 1), self._button_row, across=True)
        self.setContentsMargins(9, 2, 6, 2)
        self.close_button.clicked.connect(questions.clear_marks)
        questions.changed.connect(self._show_answer)
        self.set_allowed(True)

    def _create_path_button(self, label: str) -> QToolButton:
        def request_path() -> None:
            answer = self.questions.answer
            assert answer and answer.witness
            witness = answer.witness
            self.path_requested.emit(witness.accepted if label == "accepted" else witness.rejected)

        button = QToolButton()
        button.setText(f"{label.capitalize()} path")
        button.setToolTip(f"Show the path of the {label} word in the automaton")
        button.clicked.connect(request_path)
        return button

    def set_allowed(self, is_allowed: bool) -> None:
        """Hide the bar unless `is_allowed`. Without a marked answer, it is always hidden."""
        self._is_allowed = is_allowed
        self._show_answer()

    def set_reason_visible(self, is_visible: bool) -> None:
        """Show the reason after the answer's title, or omit it because another panel has it."""
        self._shows_reason = is_visible
        self._show_answer()
        self._arrange_buttons()

    def _arrange_buttons(self) -> None:
        layout, directions = self.layout(), QBoxLayout.Direction
        assert isinstance(layout, QBoxLayout)
        text_width = self.width() - self._button_row.sizeHint().width()
        is_narrow = self._shows_reason and text_width < MIN_REASON_WIDTH * get_font_scale(self)
        layout.setDirection(directions.TopToBottom if is_narrow else directions.LeftToRight)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_buttons()

    def _show_answer(self) -> None:
        answer = self.questions.answer
        is_shown = self._is_allowed and self.questions.question.is_marked and answer is not None
        if answer and is_shown:
            sentence = answer.reason if self._shows_reason else ()
            reason = rich_text.format_sentence(sentence, abbreviate_terms([sentence]))
            self.text.setText(f"<b>{rich_text.format_sentence((answer.title,))}.</b> {reason}")
            for button in self.accepted_button, self.rejected_button:
                button.setVisible(answer.witness is not None)
        self.setVisible(is_shown)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._is_allowed and not self.isHidden():
            self._show_answer()
