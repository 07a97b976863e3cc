"""PNG and PDF output for pictures. It works on any thread and needs no display."""

import math
import sys
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from smviz.core.cancelling import checkpoint
from smviz.core.errors import TooLargeError
from smviz.drawing.palette import Theme
from smviz.drawing.picture import Picture
from smviz.rendering.painting import FigurePainter

DPI = 96
MAX_PIXELS, MAX_SIDE_PIXELS = 100_000_000, 32_000
DEFAULT_SCALE = 3.0  # 288 DPI


def _ensure_application() -> None:
    """Create the QApplication that fonts require. The offscreen plugin has none on Windows."""
    if QApplication.instance() is None:
        platform_arguments = [] if sys.platform == "win32" else ["-platform", "offscreen"]
        QApplication(["smviz", *platform_arguments])


def _paint_picture(painter: QPainter, picture: Picture, theme: Theme) -> None:
    painter.fillRect(QRectF(0, 0, picture.width + 2, picture.height + 2), QColor(theme.paper))
    figure_painter = FigurePainter(painter, theme)
    for layer in picture.layers:
        figure_painter.paint_layer(layer)


def render_image(picture: Picture, theme: Theme, scale: float) -> QImage:
    width, height = math.ceil(picture.width * scale), math.ceil(picture.height * scale)
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE_PIXELS:
        raise TooLargeError(
            f"the image would have {width:,} × {height:,} pixels, and the limit is "
            f"{MAX_PIXELS:,} in all or {MAX_SIDE_PIXELS:,} on a side; use a smaller scale, or SVG"
        )
    _ensure_application()
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.paper))
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        _paint_picture(painter, picture, theme)
    image.setDotsPerMeterX(round(DPI * scale / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def render_png(picture: Picture, theme: Theme, scale: float | None = None) -> bytes:
    """Return a PNG file. By default, `scale` is the largest up to `DEFAULT_SCALE` that fits."""
    if scale is None:
        width, height = picture.width + 2, picture.height + 2  # allows for rounding up
        area_scale = math.sqrt(MAX_PIXELS / (width * height))
        scale = min(DEFAULT_SCALE, area_scale, MAX_SIDE_PIXELS / max(width, height))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    render_image(picture, theme, scale).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _compute_page_size(picture: Picture) -> QPageSize:
    points = QSizeF(picture.width, picture.height) * (72 / DPI)
    return QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)


def render_pdf(pictures: Sequence[Picture], theme: Theme) -> bytes:
    """Return a PDF with one page per item of `pictures`, each with the size of its picture."""
    _ensure_application()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("smviz")
    writer.setTitle(pictures[0].title)
    writer.setResolution(DPI)
    writer.setPageSize(_compute_page_size(pictures[0]))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for number, picture in enumerate(pictures):
            checkpoint()
            if number:
                writer.setPageSize(_compute_page_size(picture))
                writer.newPage()
            _paint_picture(painter, picture, theme)
    return bytes(buffer.data().data())
