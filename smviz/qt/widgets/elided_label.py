"""A one-line label that shrinks by eliding its text."""

import re

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QToolTip

from smviz.qt import rich_text


class ElidedLabel(QLabel):
    """Plain text. If it is elided, the tooltip shows all of it."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)

    def _elide_text(self, text: str) -> str:
        # Advances are fractional, so text of exactly the hinted width needs one more pixel.
        width = self.contentsRect().width() + 1
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)

    def get_displayed_text(self) -> str:
        return self._elide_text(self.text())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self.contentsRect(), self.alignment(), self.get_displayed_text())

    def event(self, event: QEvent) -> bool:
        is_tooltip = event.type() == QEvent.Type.ToolTip
        if (
            is_tooltip
            and isinstance(event, QHelpEvent)
            and self.get_displayed_text() != self.text()
        ):
            QToolTip.showText(event.globalPos(), rich_text.format_tooltip(self.text()), self)
            return True
        return super().event(event)


class ClauseLabel(ElidedLabel):
    """Omits whole clauses from the end of its text. Only a first clause is ever elided."""

    def get_displayed_text(self) -> str:
        text = self.text()
        ends = [match.start() for match in re.finditer("[,;] | → |$", text)]
        prefixes = (text[:end] for end in reversed(ends))
        fitting = (prefix for prefix in prefixes if self._elide_text(prefix) == prefix)
        return next(fitting, self._elide_text(text))
