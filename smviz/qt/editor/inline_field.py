"""A text field that lies over the canvas while a label or a name is typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from smviz.core.errors import InputError

MIN_WIDTH = 70  # pixels


class InlineField(QLineEdit):
    """Enter or a click elsewhere commits the text, and Escape cancels."""

    rejected = Signal(str)
    """Carries the reason why the text is invalid."""
    closed = Signal()

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas, alignment=Qt.AlignmentFlag.AlignCenter)
        self.hide()
        self._canvas = canvas
        self._on_commit: Callable[[str], object] | None = None

    @property
    def is_open(self) -> bool:
        return self._on_commit is not None

    def open_field(
        self, centre: QPoint, name: str, text: str, on_commit: Callable[[str], object]
    ) -> None:
        """Edit `text`. `on_commit` raises `InputError` to keep the field open."""
        self._on_commit = on_commit
        self.setAccessibleName(name)
        self.setText(text)
        self.selectAll()
        area, height = self._canvas.rect(), self.sizeHint().height()
        width = min(self.fontMetrics().horizontalAdvance(text) + MIN_WIDTH, area.width())
        x = max(min(centre.x() - width // 2, area.width() - width), 0)
        y = max(min(centre.y() - height // 2, area.height() - height), 0)
        self.setGeometry(x, y, width, height)
        self.show()
        self.setFocus()

    def commit_text(self, keeps_invalid: bool = False) -> None:
        if (on_commit := self._on_commit) is None:
            return
        self._on_commit = None
        try:
            on_commit(self.text())
        except InputError as error:
            if keeps_invalid:
                self._on_commit = on_commit
            else:
                self.close_field()
            self.rejected.emit(error.cause)
        else:
            self.close_field()

    def close_field(self) -> None:
        self._on_commit = None
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()
        self.closed.emit()

    def event(self, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close_field()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commit_text(keeps_invalid=True)
        else:
            super().keyPressEvent(event)
        event.accept()  # the canvas must not act on keys that the field ignores

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        reasons = Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason
        if event.reason() not in reasons:
            self.commit_text()
