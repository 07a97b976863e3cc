"""A word field with buttons that add, relabel or remove words in the sample."""

from functools import partial

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from smviz.core.sample import Label, Sample
from smviz.qt.keys import format_keys
from smviz.qt.widgets.builders import bind_shortcut, create_row, set_accessible_name, set_box_layout
from smviz.qt.widgets.traces import LABEL_BUTTONS
from smviz.viewmodels.word_list import parse_word_list


class _WordField(QLineEdit):
    """A line edit that passes Undo and Redo to the sample while its text is unmodified."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
            if any(map(event.matches, keys)) and not self.isModified():
                return False
        return super().event(event)


class WordEditor(QWidget):
    edited = Signal(object)
    """Emitted with a function that maps the sample to the edited sample."""

    def __init__(self) -> None:
        super().__init__()
        self.word_field = set_accessible_name(_WordField(placeholderText="add or change…"), "Word")
        self.empty_word_button = self._create_button("λ", "Write the empty word")
        self.empty_word_button.clicked.connect(self._insert_empty_word)
        self.buttons = {}
        for label, (text, description, keys) in LABEL_BUTTONS.items():
            self.buttons[label] = button = self._create_button(text, description)
            button.setToolTip(f"{description} ({format_keys(keys)})")
            button.clicked.connect(partial(self.apply_label, label))
            bind_shortcut(
                self.word_field,
                f"{keys}; {keys.replace('Return', 'Enter')}" if label is not None else keys,
                button.click,
            )
        stretched = [(button, int(label is not None)) for label, button in self.buttons.items()]
        set_box_layout(
            self,
            create_row((self.word_field, 1), self.empty_word_button, spacing=4),
            create_row(*stretched, spacing=4),
            margin=9,
            spacing=4,
        )
        self.word_field.textChanged.connect(self._update_buttons)
        self._update_buttons()

    def _create_button(self, text: str, description: str) -> QPushButton:
        button = set_accessible_name(QPushButton(text), description)
        button.setToolTip(description)
        button.setProperty("small", True)
        return button

    def _update_buttons(self) -> None:
        for button in self.buttons.values():
            button.setEnabled(bool(self.word_field.text().strip()))

    def _insert_empty_word(self) -> None:
        self.word_field.setText("λ")
        self.word_field.setFocus()

    def apply_label(self, label: Label | None) -> None:
        self.word_field.setFocus()
        self.edited.emit(partial(self._label_words, label))

    def _label_words(self, label: Label | None, sample: Sample) -> Sample:
        """Apply `label` to each typed word. After an `InputError` the field keeps its text."""
        for symbols in parse_word_list(self.word_field.text(), sample.alphabet):
            sample = sample.with_label(symbols, label)
        self.word_field.setText("")  # unlike clear(), this resets isModified()
        return sample
