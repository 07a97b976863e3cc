"""The drawn automaton as text, which is applied while it is typed."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFocusEvent, QFontDatabase, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPlainTextEdit

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.algebra.state_placement import place_states
from smviz.core.errors import InputError
from smviz.formats.automaton_text import format_table, parse_table
from smviz.formats.generator_text import format_generators, parse_generators
from smviz.qt.worker import Worker


class Notation(NamedTuple):
    title: str
    format_text: Callable[[DrawnAutomaton], str]
    parse_text: Callable[[str], DrawnAutomaton]
    example: str
    hint: str


NOTATIONS = (
    Notation(
        "Table",
        format_table,
        parse_table,
        "      a   b\n>* p  q   -\n   q  -   p",
        "A line of symbols, then a line for each state. > marks a start, * accepts, - is no "
        "target, {p,q} several; eps is ε.",
    ),
    Notation(
        "Transformations",
        format_generators,
        lambda text: parse_generators(text)[0],
        "a = [2, 3, 1]\nb = (1 2)",
        "A line for each generator: a = [2, 3, 1] or b = (1 2). Without an accept line, the "
        "monoid is exactly the generated one.",
    ),
)


class AutomatonTextEditor(QPlainTextEdit):
    """The user's own spelling stays until the drawing changes in another way."""

    edit_requested = Signal(str, object, bool)
    """Carries the arguments of `WorkspaceController.edit_drawing`."""
    status_changed = Signal()
    """`error` or the focus changed."""

    def __init__(self, worker: Worker) -> None:
        super().__init__(tabChangesFocus=True, undoRedoEnabled=False)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(self.fontInfo().pixelSize() + 1)
        self.setFont(font)
        self.worker = worker
        self.error = ""
        self._drawing = DrawnAutomaton()
        self._base: DrawnAutomaton | None = None
        """The drawing before the current run of keystrokes, which form one undo entry."""
        self.set_notation(0)
        self.textChanged.connect(self._parse_text)

    def set_notation(self, index: int) -> None:
        self.notation = NOTATIONS[index]
        self.setAccessibleName(self.notation.title)
        self.setPlaceholderText(self.notation.example)
        self._format_text()

    def show_drawing(self, drawing: DrawnAutomaton) -> None:
        if drawing != self._drawing:
            self._drawing = drawing
            self._format_text()

    def _format_text(self) -> None:
        self.worker.cancel()
        self._base, self.error = None, ""
        if (text := self.notation.format_text(self._drawing)) != self.toPlainText():
            scroll_position = self.verticalScrollBar().value()
            self.blockSignals(True)
            self.setPlainText(text)
            self.blockSignals(False)
            self.verticalScrollBar().setValue(scroll_position)
        self.status_changed.emit()

    def _parse_text(self) -> None:
        text, parse, base = (
            self.toPlainText(),
            self.notation.parse_text,
            self._base or self._drawing,
        )

        def read_drawing() -> DrawnAutomaton | InputError:
            try:
                return place_states(parse(text), base) if text.strip() else DrawnAutomaton()
            except InputError as error:
                return error

        self.worker.cancel()
        self.worker.submit_job(read_drawing, self._on_text_parsed)

    def _on_text_parsed(self, result: DrawnAutomaton | InputError) -> None:
        self.error = str(result) if isinstance(result, InputError) else ""
        if isinstance(result, DrawnAutomaton) and result != self._drawing:
            is_continuation = self._base is not None
            self._base, self._drawing = self._base or self._drawing, result
            self.edit_requested.emit(f"Edit {self.notation.title}", result, is_continuation)
        self.status_changed.emit()

    def event(self, event: QEvent) -> bool:
        """Leave Undo and Redo to the window, unless Undo can discard invalid text."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_undo = event.matches(QKeySequence.StandardKey.Undo)
            if is_undo or event.matches(QKeySequence.StandardKey.Redo):
                event.setAccepted(is_undo and bool(self.error))
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.error and event.matches(QKeySequence.StandardKey.Undo):
            self._format_text()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._base = None
        self.status_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.status_changed.emit()
