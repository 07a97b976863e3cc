"""The panel that evaluates one or two words in the monoid."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from smviz.core.alphabet import Alphabet
from smviz.core.errors import InputError
from smviz.narration.explanation import Explanation
from smviz.qt.widgets.builders import set_box_layout
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.viewmodels.focus import MonoidFocus


class CalculatorPanel(QWidget):
    focus_edited = Signal(object)
    """Emitted with the new `MonoidFocus`."""

    def __init__(self) -> None:
        super().__init__()
        self.alphabet = Alphabet(())
        self.focus = MonoidFocus()
        self.word_field = QLineEdit(placeholderText="λ is the empty word")
        self.other_word_field = QLineEdit()
        self.start_index_box = QSpinBox()
        self.start_index_box.setToolTip(
            "The path appends the letters after this many, then prepends the rest"
        )
        self.explanation_view = ExplanationView("Result")
        fields = QWidget()
        form = QFormLayout(fields)
        form.addRow("Word", self.word_field)
        form.addRow("Grow from position", self.start_index_box)
        form.addRow("Compare with", self.other_word_field)
        set_box_layout(self, fields, (self.explanation_view, 1))
        for signal in (
            self.word_field.textEdited,
            self.other_word_field.textEdited,
            self.start_index_box.valueChanged,
        ):
            signal.connect(self._parse_fields)

    def show_focus(self, alphabet: Alphabet, focus: MonoidFocus) -> None:
        """Display `focus`, keeping the typed text of each field whose word is unchanged."""
        previous = self.focus
        has_changed = alphabet is not self.alphabet
        self.alphabet = alphabet
        self.focus = focus
        for edit, old, new in (
            (self.word_field, previous.word, focus.word),
            (self.other_word_field, previous.other_word, focus.other_word),
        ):
            if new != old or has_changed:
                edit.setText("" if new is None else alphabet.spell(new))
        self.start_index_box.blockSignals(True)
        self.start_index_box.setMaximum(len(focus.word or ()))
        self.start_index_box.setValue(focus.start_index or 0)
        self.start_index_box.blockSignals(False)

    def _parse_fields(self) -> None:
        texts = self.word_field.text(), self.other_word_field.text()
        try:
            word, other = (self.alphabet.parse(text) if text.strip() else None for text in texts)
        except InputError as error:
            self.explanation_view.show_explanations([Explanation("", (f"{error}.",))])
            return
        start = min(self.start_index_box.value(), len(word or ()))
        self.focus = replace(self.focus, word=word, start_index=start, other_word=other)
        self.focus_edited.emit(self.focus)
