"""Raster caches that make a frame's painting time independent of the figure's size."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from smviz.drawing.figure import Diagram, Figure, Layout, Node
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.geometry import (
    compute_bounding_box,
    compute_layout_bounds,
    get_corners,
    translate_figure_nodes,
)
from smviz.drawing.palette import Theme
from smviz.rendering.painting import FigurePainter, to_qrect

MAX_REPAINTED_ITEMS = 60  # nodes and arrows that can be repainted in every frame
DECORATION_MARGIN = 36  # the extent of a node's rings, badges and stub beyond its box
PAN_MARGIN = 400  # device pixels kept beyond each side of the view, for panning


def is_cheap_to_paint(figure: Figure) -> bool:
    return len(figure.diagram.arrows) + len(figure.diagram.nodes) <= MAX_REPAINTED_ITEMS


def _get_device_scale(painter: QPainter) -> float:
    """Return the number of device pixels per figure unit."""
    return painter.deviceTransform().m11()


def _get_visible_area(painter: QPainter) -> QRectF:
    device = painter.device()
    device_rect = QRectF(0, 0, device.width(), device.height())
    return painter.worldTransform().inverted()[0].mapRect(device_rect)


def _compute_extent(figure: Figure) -> QRectF:
    connector_paths = (path for _, path, _ in figure.connectors)
    return to_qrect(
        compute_bounding_box(
            np.concatenate([get_corners([compute_layout_bounds(figure.layout)]), *connector_paths])
        ).add_margin(DECORATION_MARGIN)
    )


class CachedImage(NamedTuple):
    image: QImage
    area: QRectF
    scale: float

    @classmethod
    def from_drawing(
        cls, draw: Callable[[FigureRenderer], None], area: QRectF, scale: float, theme: Theme
    ) -> "CachedImage":
        width, height = (math.ceil(side * scale) + 1 for side in (area.width(), area.height()))
        image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            painter.translate(-area.topLeft())
            draw(FigurePainter(painter, theme))
        return cls(image, QRectF(area.x(), area.y(), width / scale, height / scale), scale)

    def is_sharp(self, painter: QPainter) -> bool:
        return math.isclose(self.scale, _get_device_scale(painter))

    def paint_image(self, painter: QPainter, offset: complex = 0) -> None:
        """Paint the image at offset `shift`, with interpolation only if the scale differs."""
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not self.is_sharp(painter))
        painter.drawImage(self.area.translated(QPointF(offset.real, offset.imag)), self.image)


class StaticFigure:
    """A figure with a cached image for panning and zooming."""

    def __init__(self, figure: Figure, theme: Theme) -> None:
        self.figure = figure
        self.theme = theme
        self._extent = _compute_extent(figure)
        self._cached_image: CachedImage | None = None

    def paint_figure(self, painter: QPainter, may_blur: bool) -> None:
        """Paint the figure. If `may_blur`, scale a large figure's cache without rendering it."""
        cached_image = self._cached_image
        view = _get_visible_area(painter)
        if (required_area := view & self._extent).isEmpty():
            return
        is_sharp = cached_image is not None and cached_image.is_sharp(painter)
        is_stretched = may_blur and not is_sharp and not is_cheap_to_paint(self.figure)
        if cached_image is None or not (
            is_stretched or (is_sharp and cached_image.area.contains(required_area))
        ):
            scale = _get_device_scale(painter)
            margin = PAN_MARGIN / scale * (is_sharp or not is_cheap_to_paint(self.figure))
            area = view.adjusted(-margin, -margin, margin, margin) & self._extent
            # The image starts on a device pixel, so that painting it does not shift the figure.
            area.setLeft(area.left() - (area.left() - view.left()) % (1 / scale))
            area.setTop(area.top() - (area.top() - view.top()) % (1 / scale))
            draw = partial(FigureRenderer.draw_figure, figure=self.figure)
            cached_image = self._cached_image = CachedImage.from_drawing(
                draw, area, scale, self.theme
            )
        cached_image.paint_image(painter)


class AnimatedFigure:
    """A figure with moving nodes. Arrows follow the nodes only if the figure is small."""

    def __init__(self, figure: Figure, theme: Theme, scale: float) -> None:
        self.figure = replace(figure, connectors=())
        self.theme = theme
        self.scale = scale
        self.source = figure
        self.stretches_arrows = is_cheap_to_paint(figure)
        self._get_sprite = cache(partial(_render_sprite, self.figure, theme, scale))

    def paint_connections(self, painter: QPainter, offsets: Mapping[int, complex]) -> None:
        FigurePainter(painter, self.theme).draw_connections(
            translate_figure_nodes(self.figure, offsets)
        )

    def paint_nodes(self, painter: QPainter, offsets: Mapping[int, complex]) -> None:
        view = _get_visible_area(painter)
        boxes = self.figure.layout.boxes
        for index, node in enumerate(self.figure.diagram.nodes):
            box = boxes[node.key]
            offset = offsets.get(node.key, 0)
            if view.intersects(to_qrect(box._replace(centre=box.centre + offset))):
                self._get_sprite(index).paint_image(painter, offset)


def _render_sprite(figure: Figure, theme: Theme, scale: float, index: int) -> CachedImage:
    node: Node = figure.diagram.nodes[index]
    box = figure.layout.boxes[node.key]
    node_figure = Figure(Diagram((node,)), Layout({node.key: box}), figure.highlights)
    return CachedImage.from_drawing(
        partial(FigureRenderer.draw_nodes, figure=node_figure),
        to_qrect(box.add_margin(DECORATION_MARGIN / 2)),
        scale,
        theme,
    )
