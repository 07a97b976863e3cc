"""The base class of charts, whose drawing primitives serve both the screen and the exports."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from smviz.drawing.figure import Box
from smviz.drawing.picture import (
    CentredText,
    Layer,
    Paint,
    Pen,
    Picture,
    Polyline,
    Rectangle,
    TextLine,
)
from smviz.qt import theme
from smviz.rendering.painting import FigurePainter

LEFT_MIDDLE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Chart(QWidget):
    @property
    def axis_font_size(self) -> int:
        return round(0.9 * self.fontInfo().pixelSize())

    def build_layer(self) -> Layer:
        """Return the chart's primitives, without screen-only overlays such as a cursor."""
        raise NotImplementedError

    def paint_chart(self, painter: QPainter) -> None:
        colours = theme.get_current_theme()
        painter.fillRect(self.rect(), QColor(colours.paper))
        FigurePainter(painter, colours).paint_layer(self.build_layer())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_chart(painter)

    def to_picture(self) -> Picture:
        return Picture(self.width(), self.height(), [self.build_layer()], self.accessibleName())


def to_complex(point: QPointF) -> complex:
    return complex(point.x(), point.y())


def create_bar(area: QRectF, fill: Paint) -> Rectangle:
    return Rectangle(Box(to_complex(area.center()), area.width(), area.height()), 0, None, fill)


def create_circle(centre: complex, radius: float, pen: Pen, fill: Paint | None) -> Rectangle:
    return Rectangle(Box(centre, 2 * radius, 2 * radius), radius, pen, fill)


def create_line(start: complex, end: complex, pen: Pen) -> Polyline:
    return Polyline(np.array([start, end]), pen)


def create_text(
    text: str, area: QRectF, colour: str, font: QFont, alignment: Qt.AlignmentFlag = LEFT_MIDDLE
) -> CentredText | TextLine:
    """Return one line of `text`, aligned in `area` and sized by the metrics of `font`."""
    bounds = QFontMetricsF(font).boundingRect(area, alignment, text)
    centre = to_complex(bounds.center())
    size = QFontInfo(font).pixelSize()
    # Primitives are painted without hinting, which can make the text slightly wider.
    max_width = 1.1 * bounds.width() + 1
    if alignment & Qt.AlignmentFlag.AlignLeft:
        return TextLine((text,), centre - bounds.width() / 2, max_width, colour, size)
    return CentredText(text, centre, max_width, Paint(colour), size)
