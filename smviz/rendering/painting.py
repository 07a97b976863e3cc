"""Painting of figures and pictures on a QPainter."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from threading import local

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from smviz.core.sentence import Term
from smviz.drawing.figure import Box, Points
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.palette import SERIF_FAMILIES, Theme
from smviz.drawing.picture import (
    BASELINE_OFFSET,
    CentredText,
    EdgeGroup,
    Layer,
    NodeGroup,
    Paint,
    Pen,
    Polygon,
    Polyline,
    Primitive,
    Raster,
    Rectangle,
    TextLine,
    replace_control_characters,
)
from smviz.drawing.raster import compute_rgba

NO_PEN, NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush


def to_qrect(box: Box) -> QRectF:
    corner = box.centre - complex(box.width, box.height) / 2
    return QRectF(corner.real, corner.imag, box.width, box.height)


def to_qpolygon(points: Points) -> QPolygonF:
    return QPolygonF(list(map(QPointF, points.real.tolist(), points.imag.tolist())))


def create_colour(colour: str, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


def create_pen(colour: str | QColor, width: float, dashes: Sequence[float] | None = None) -> QPen:
    result = QPen(QColor(colour), width)
    result.setCapStyle(Qt.PenCapStyle.RoundCap)
    result.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dashes:
        result.setDashPattern(list(dashes))
    return result


def _resolve_colour(paint: Paint, theme: Theme) -> QColor:
    return create_colour(theme.get_colour(paint.colour), paint.alpha)


def _create_font(theme: Theme, size: int, bold: bool) -> QFont:
    font = QFont()
    if theme.is_serif:
        font.setFamilies(SERIF_FAMILIES)
        font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


class _PaintResources(local):
    """Cached pens, brushes and fonts, which cost more to create than to use.

    The cache is thread-local because threads must not share a QFont.
    """

    def __init__(self, theme: Theme) -> None:
        self.get_pen = lru_cache(256)(
            lambda line: create_pen(
                _resolve_colour(line.paint, theme), line.width, theme.get_dashes(line)
            )
        )
        self.get_brush = lru_cache(256)(lambda fill: QBrush(_resolve_colour(fill, theme)))
        self.get_font = font = cache(partial(_create_font, theme))
        self.measure_width = lru_cache(4096)(
            lambda text, size, bold: QFontMetricsF(font(size, bold)).horizontalAdvance(text)
        )


_get_resources = cache(_PaintResources)


class FigurePainter(FigureRenderer):
    """A renderer that paints each primitive immediately on `painter`."""

    def __init__(self, painter: QPainter, theme: Theme) -> None:
        super().__init__(self.paint_primitive)
        self.painter = painter
        self._theme, self._resources = theme, _get_resources(theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def paint_layer(self, layer: Layer) -> None:
        self.painter.save()
        self.painter.translate(layer.offset.real, layer.offset.imag)
        self.painter.scale(layer.zoom, layer.zoom)
        if layer.clip:
            self.painter.setClipRect(to_qrect(layer.clip))
        for primitive in layer.elements:
            self.paint_primitive(primitive)
        self.painter.restore()

    def paint_primitive(self, primitive: Primitive) -> None:
        painter = self.painter
        match primitive:
            case Rectangle(box, radius, outline, fill):
                self._set_style(outline, fill)
                painter.drawRoundedRect(to_qrect(box), radius, radius)
            case Polyline(points, outline):
                self._set_style(outline, None)
                painter.drawPolyline(to_qpolygon(points))
            case Polygon(points, fill):
                self._set_style(None, fill)
                painter.drawPolygon(to_qpolygon(points))
            case CentredText(text, centre, max_width, paint, size, bold):
                self._paint_text([(text, bold)], centre, max_width, paint, size, centred=True)
            case TextLine(pieces, start, max_width, colour, size):
                runs = [(piece, isinstance(piece, Term)) for piece in pieces]
                self._paint_text(runs, start, max_width, Paint(colour), size, centred=False)
            case Raster():
                pixels = compute_rgba(primitive, self._theme)
                height, width, _ = pixels.shape
                image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
                painter.drawImage(to_qrect(primitive.box), image)
            case NodeGroup(elements=elements) | EdgeGroup(elements=elements):
                for element in elements:
                    self.paint_primitive(element)

    def measure_text_width(self, text: str, size: int, bold: bool = False) -> float:
        return float(self._resources.measure_width(replace_control_characters(text), size, bold))

    def _set_style(self, line: Pen | None, fill: Paint | None) -> None:
        self.painter.setPen(self._resources.get_pen(line) if line else NO_PEN)
        self.painter.setBrush(self._resources.get_brush(fill) if fill else NO_BRUSH)

    def _paint_text(
        self,
        runs: list[tuple[str, bool]],
        position: complex,
        max_width: float,
        paint: Paint,
        size: int,
        centred: bool,
    ) -> None:
        """Paint `runs` (text, bold) at `position`, shrinking the font to fit `max_width`."""
        widths = [self.measure_text_width(text, size, bold) for text, bold in runs]
        if sum(widths) > max_width + 0.5:
            size = max(int(size * max_width / sum(widths)), 1)
            widths = [self.measure_text_width(text, size, bold) for text, bold in runs]
        x = position.real - (sum(widths) / 2 if centred else 0)
        self.painter.setPen(self._resources.get_pen(Pen(paint, 1)))
        for (text, bold), width in zip(runs, widths, strict=True):
            self.painter.setFont(self._resources.get_font(size, bold))
            self.painter.drawText(
                QPointF(x, position.imag + BASELINE_OFFSET * size), replace_control_characters(text)
            )
            x += width
