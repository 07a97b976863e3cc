"""The pseudocode panel, which highlights the line of the current step."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from smviz.drawing.text import abbreviate_texts
from smviz.qt import theme
from smviz.qt.widgets.builders import create_label, create_row, set_box_layout
from smviz.qt.widgets.glossary_text import GlossaryTextView, format_glossary_html
from smviz.rendering.painting import to_qpolygon
from smviz.viewmodels.frame import RunFrame
from smviz.viewmodels.pseudocode import PseudocodeLine, build_listing
from smviz.workspace.run import Run

MAX_HEIGHT_FRACTION = 0.33  # of the window's height


class PseudocodeView(GlossaryTextView):
    """A pseudocode listing that scrolls to its highlighted line.

    Changing the highlight only repaints; it does not rebuild the document.
    """

    def __init__(self) -> None:
        self.lines: list[PseudocodeLine] = []
        self.highlighted_line = ""
        super().__init__("Pseudocode")
        self.set_expanding(False)
        self.setMinimumHeight(2 * self.fontMetrics().height())
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.verticalScrollBar().rangeChanged.connect(self._scroll_to_highlight)

    def set_expanding(self, is_expanding: bool) -> None:
        """Fill the column if `is_expanding`; otherwise use at most the content's height."""
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Ignored, policy.Expanding if is_expanding else policy.Maximum)

    def show_lines(self, lines: list[PseudocodeLine]) -> None:
        def build_html() -> str:
            indent = self.fontMetrics().height() * 3 // 4
            return "".join(
                f"<p style='margin: 1px 0 1px {indent * (line.indent_level + 2)}px; "
                f"text-indent: -{indent}px'>{format_glossary_html(line.text)}</p>"
                for line in lines
            )

        self.lines = lines
        self.set_html_builder(build_html)

    def highlight_line(self, name: str) -> None:
        if name != self.highlighted_line:
            self.highlighted_line = name
            highlighted_texts = ("".join(line.text) for line in self.lines if line.name == name)
            self.setAccessibleDescription(next(highlighted_texts, ""))
            self._scroll_to_highlight()
            self.viewport().update()

    def _get_highlight_rect(self) -> QRectF | None:
        """Return the highlighted line's rectangle in document coordinates, or None."""
        for index, line in enumerate(self.lines):
            if line.name == self.highlighted_line:
                block = self.document().findBlockByNumber(index)
                return self.document().documentLayout().blockBoundingRect(block)
        return None

    def _scroll_to_highlight(self) -> None:
        if area := self._get_highlight_rect():
            self.verticalScrollBar().setValue(round(area.center().y() - self.height() / 2))

    def sizeHint(self) -> QSize:
        max_height = round(MAX_HEIGHT_FRACTION * self.window().height())
        return QSize(200, min(round(self.document().size().height()) + 2, max_height))

    def paintEvent(self, event: QPaintEvent) -> None:
        if area := self._get_highlight_rect():
            colours = theme.get_current_theme()
            size = self.fontMetrics().height()
            top = area.top() - self.verticalScrollBar().value()
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                band = QRectF(0, top - 1, self.width(), area.height() + 2)
                painter.fillRect(band, QColor(colours.tint))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.selected))
                pointer = size * np.array([0.2 + 0.2j, 0.7 + 0.5j, 0.2 + 0.8j])
                painter.drawPolygon(to_qpolygon(1j * top + pointer))
        super().paintEvent(event)


class CodePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.listing = PseudocodeView()
        self.values = create_label(kind="faint")
        self.values.setMinimumWidth(40)
        self._run: Run | None = None
        set_box_layout(self, self.listing, create_row(self.values, margin=4, kind="section"))

    def show_frame(self, run: Run | None, frame: RunFrame | None) -> None:
        if run and run is not self._run:
            self.listing.show_lines(build_listing(run.settings))
        self._run = run
        if run is None or frame is None:
            self.listing.highlight_line("")
            self.values.clear()
            return
        self.listing.highlight_line(frame.code_location.line)
        words = {
            name: run.graph.spell(state)
            for name, state in (("B", frame.code_location.blue), ("R", frame.code_location.red))
            if state is not None
        }
        abbreviations = abbreviate_texts(words.values(), 12)
        self.values.setText(
            ",  ".join(f"{name} = {abbreviations[word]}" for name, word in words.items())
        )
