"""A widget that shows a `GraphMap`.

A worker renders the region in view, and the whole map, into images. A frame only copies or
stretches those images and paints the overlay, so its cost does not depend on the map's size.
"""

import math
from collections.abc import Sequence
from functools import partial
from threading import Event
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from smviz.core.cancelling import cancelled_by, checkpoint
from smviz.drawing.graph_map import GraphMap, Region, Scale
from smviz.drawing.legend import LegendEntry
from smviz.drawing.palette import Theme
from smviz.drawing.picture import Picture
from smviz.qt import rich_text, theme
from smviz.qt.canvas.canvas_view import MAX_FIT_ZOOM, Camera, CanvasView
from smviz.qt.canvas.context_menu import EdgeTarget, MenuTarget, NodeTarget
from smviz.qt.canvas.key_cursor import get_key_command
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.worker import Worker
from smviz.rendering.images import render_image
from smviz.rendering.painting import FigurePainter, to_qrect

RENDER_DELAY_MS = 25  # after the camera's last movement
MAX_RENDER_DELAY_MS = 200  # while the camera keeps moving
OVERVIEW_DELAY_MS = 120  # after the view is sharp, so that the overview delays no step
BATCH_SIZE = 24  # primitives between checkpoints
MAX_PAINT_WAIT_SECONDS = 0.02
PAN_MARGIN = 96  # pixels rendered beyond each side of the view, unless it was just zoomed

_is_gui_idle = Event()
"""Cleared while a view paints. Renders then pause, since each Qt call must reacquire the GIL."""
_is_gui_idle.set()


class _Tile(NamedTuple):
    """A rendered region."""

    image: QImage
    region: Region
    content_key: object
    theme: Theme


def _render_tile(graph_map: GraphMap, region: Region, colours: Theme) -> _Tile:
    with cancelled_by(partial(_is_gui_idle.wait, MAX_PAINT_WAIT_SECONDS)):
        layers = graph_map.draw_region(region)
        image = render_image(Picture(region.width, region.height, []), colours, region.pixel_ratio)
        with QPainter(image) as painter:
            painter.scale(region.pixel_ratio, region.pixel_ratio)
            figure_painter = FigurePainter(painter, colours)
            for layer in layers:
                for start in range(0, len(layer.elements), BATCH_SIZE):
                    checkpoint()
                    batch = layer.elements[start : start + BATCH_SIZE]
                    figure_painter.paint_layer(layer._replace(elements=batch))
    return _Tile(image, region, graph_map.content_key, colours)


def _covers_region(rendered: Region, region: Region) -> bool:
    area = to_qrect(region.to_pixel_box(rendered.box)).adjusted(-0.5, -0.5, 0.5, 0.5)
    return area.contains(QRectF(0, 0, region.width, region.height))


def _is_sharp_for(rendered: Region, region: Region) -> bool:
    """Return whether an image of `rendered` shows all of `region` without stretching."""
    is_same_scale = (rendered.scale, rendered.pixel_ratio) == (region.scale, region.pixel_ratio)
    return is_same_scale and _covers_region(rendered, region)


def _paint_tile(painter: QPainter, tile: _Tile, region: Region) -> None:
    """Paint the visible part of `tile`, stretched to the scale of `region`."""
    area = to_qrect(region.to_pixel_box(tile.region.box))
    if tile.region.scale == region.scale:  # on whole device pixels, so that it is only copied
        ratio = region.pixel_ratio
        area.moveTo(round(area.x() * ratio) / ratio, round(area.y() * ratio) / ratio)
    target = area & QRectF(0, 0, region.width, region.height)
    x_factor = tile.region.width * tile.region.pixel_ratio / area.width()
    y_factor = tile.region.height * tile.region.pixel_ratio / area.height()
    source = QRectF(
        (target.x() - area.x()) * x_factor,
        (target.y() - area.y()) * y_factor,
        target.width() * x_factor,
        target.height() * y_factor,
    )
    if not target.isEmpty():
        painter.drawImage(target, tile.image, source)


class MapView(CanvasView):
    """`camera.zoom` is the magnification relative to the fitted map."""

    def __init__(self, name: str, worker: Worker) -> None:
        super().__init__(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.graph_map: GraphMap | None = None
        self.pointed_key: int | None = None
        """The node under the pointer or the keyboard cursor."""
        self._worker = worker
        self._tile: _Tile | None = None
        self._overview: _Tile | None = None
        self._pending_region: Region | None = None
        self._render_timer = QTimer(self, singleShot=True)
        self._deadline_timer = QTimer(self, singleShot=True, interval=MAX_RENDER_DELAY_MS)
        self._render_timer.timeout.connect(self._restart_render)
        self._deadline_timer.timeout.connect(self._render_if_stale)
        self.camera_changed.connect(self._on_camera_changed)

    def show_map(self, graph_map: GraphMap | None) -> None:
        """Show `graph_map`. With the same layout as before, the camera stays where it is."""
        previous, self.graph_map = self.graph_map, graph_map
        if not (previous and graph_map and previous.layout_key == graph_map.layout_key):
            self._worker.cancel()
            self._tile = self._overview = self.pointed_key = None
            self.fit_figure()
        self._restart_render()
        self.content_changed.emit()
        if self._tile is None or self.is_sharp:  # otherwise the render repaints the view
            self.update()

    def get_legend(self) -> Sequence[LegendEntry]:
        return self.graph_map.legend if self.graph_map else ()

    def find_target_at(self, position: QPointF | None) -> MenuTarget:
        graph_map = self.graph_map
        key = self.pointed_key if position is None else self.find_key_at(position)
        if graph_map and key is not None:
            return NodeTarget(key, graph_map.get_node_name(key))
        if graph_map and position is not None:
            edge = graph_map.find_edge(self.map_to_figure(position), self.region.scale)
            return edge and EdgeTarget(*edge)
        return None

    @property
    def is_sharp(self) -> bool:
        """Whether the view shows the current map, rendered at the current scale."""
        tile, region = self._tile, self.region
        if tile is None or not self._is_current(tile):
            return self.graph_map is None
        return _is_sharp_for(tile.region, region)

    def _is_current(self, tile: _Tile) -> bool:
        return (
            self.graph_map is not None
            and tile.content_key == self.graph_map.content_key
            and tile.theme is theme.get_current_theme()
        )

    def _compute_fit_scale(self) -> Scale:
        if self.graph_map is None:
            return Scale(1, 1)
        max_zoom = MAX_FIT_ZOOM * get_font_scale(self)
        return self.graph_map.compute_fit_scale(self.width(), self.height(), max_zoom)

    def compute_fit_camera(self) -> Camera:
        return Camera(self.graph_map.bounds.centre if self.graph_map else 0j, 1)

    def compute_scale(self, zoom: float) -> Scale:
        fit = self._compute_fit_scale()
        limit = self.graph_map.max_scale if self.graph_map else fit
        return Scale(min(fit.x * zoom, max(limit.x, fit.x)), min(fit.y * zoom, max(limit.y, fit.y)))

    def get_zoom_limits(self) -> tuple[float, float]:
        return 1, self._compute_zoom(self.graph_map.max_scale) if self.graph_map else 1

    def set_camera(self, camera: Camera, is_fitted: bool = False) -> None:
        """Move the camera, with its centre kept inside the map's bounds."""
        if self.graph_map:
            centre, width, height = self.graph_map.bounds
            offset = camera.centre - centre
            if not self.graph_map.bounds.contains_point(camera.centre):
                x = min(max(offset.real, -width / 2), width / 2)
                y = min(max(offset.imag, -height / 2), height / 2)
                camera = camera._replace(centre=centre + complex(x, y))
        super().set_camera(camera, is_fitted)

    def scale_zoom(self, factor: float, anchor: QPointF | None = None) -> None:
        if self.camera.zoom * factor <= 1:
            self.fit_figure()
        else:
            super().scale_zoom(factor, anchor)

    def _compute_zoom(self, scale: Scale) -> float:
        """Return the smallest zoom, from 1, at which both axes have at least `scale`."""
        fit = self._compute_fit_scale()
        return max(scale.x / fit.x, scale.y / fit.y, 1)

    def reveal_node(self, key: int | None) -> None:
        """Pan to the node `key` if it is out of view."""
        if self.graph_map and key is not None and (box := self.graph_map.get_node_box(key)):
            self.reveal_point(box.centre)

    def zoom_to_node(self, key: int) -> None:
        """Centre the node `key`, zoomed in until names and edges are drawn."""
        if self.graph_map and (box := self.graph_map.get_node_box(key)):
            zoom = max(self._compute_zoom(self.graph_map.detail_scale), self.camera.zoom)
            self.set_camera(Camera(box.centre, zoom))

    def _on_camera_changed(self) -> None:
        self._render_timer.start(RENDER_DELAY_MS)
        if not self._deadline_timer.isActive():
            self._deadline_timer.start()

    def _schedule_render(self, delay_ms: int) -> None:
        if not self._render_timer.isActive():
            self._render_timer.start(delay_ms)

    def _restart_render(self) -> None:
        """Render what is stale, cancelling a pending render that could not make the view sharp."""
        pending = self._pending_region if self._worker.is_busy else None
        if pending and not self.is_sharp and not _is_sharp_for(pending, self.region):
            self._worker.cancel()
        self._render_if_stale()

    def _render_if_stale(self) -> None:
        """Submit one render: of the region in view, or else of the whole map."""
        graph_map, region = self.graph_map, self.region
        if graph_map is None or not self.isVisible() or self._worker.is_busy:
            return
        self._deadline_timer.stop()
        if self.is_sharp:
            if self._overview and self._is_current(self._overview):
                return
            region = region._replace(centre=graph_map.bounds.centre, scale=self.compute_scale(1))
        elif not self.is_fitted and self._tile and self._tile.region.scale == region.scale:
            margin = 2 * math.ceil(PAN_MARGIN * region.pixel_ratio) / region.pixel_ratio
            region = region._replace(width=region.width + margin, height=region.height + margin)
        self._pending_region = region
        work = partial(_render_tile, graph_map, region, theme.get_current_theme())
        self._worker.submit_job(work, partial(self._on_rendered, self.is_sharp, self.is_fitted))

    def _on_rendered(self, is_overview: bool, is_fitted: bool, tile: _Tile) -> None:
        if is_overview or is_fitted:
            self._overview = tile
        if not is_overview:
            self._tile = tile
        self._schedule_render(OVERVIEW_DELAY_MS if self.is_sharp else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        _is_gui_idle.clear()
        try:
            self._paint_frame()
        finally:
            _is_gui_idle.set()

    def _paint_frame(self) -> None:
        colours, region = theme.get_current_theme(), self.region
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.paper))
            if self.graph_map is None:
                self.paint_placeholder(painter)
                return
            if self._overview and not (self._tile and _covers_region(self._tile.region, region)):
                _paint_tile(painter, self._overview, region)
            if self._tile:
                _paint_tile(painter, self._tile, region)
                figure_painter = FigurePainter(painter, colours)
                for layer in self.graph_map.draw_overlay(region, self.pointed_key):
                    figure_painter.paint_layer(layer)
        if not self.is_sharp:
            self._schedule_render(RENDER_DELAY_MS)

    def find_key_at(self, position: QPointF) -> int | None:
        """Return the key of the node at the widget position `position`."""
        if self.graph_map is None:
            return None
        return self.graph_map.find_key(self.map_to_figure(position), self.region.scale)

    def get_tooltip_at(self, position: QPointF) -> str:
        key = self.find_key_at(position)
        return self.graph_map.describe_node(key) if self.graph_map and key is not None else ""

    def _set_pointed_key(self, key: int | None) -> None:
        if key != self.pointed_key:
            self.pointed_key = key
            self.update()

    def on_hover(self, position: QPointF) -> None:
        self._set_pointed_key(self.find_key_at(position))
        shapes = Qt.CursorShape
        self.setCursor(
            shapes.ArrowCursor if self.pointed_key is None else shapes.PointingHandCursor
        )

    def on_click(self, event: QMouseEvent) -> None:
        key = self.find_key_at(event.position())
        if key is not None and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.shift_clicked.emit(key)
        else:
            self.picked.emit(key)

    def leaveEvent(self, event: QEvent) -> None:
        self._set_pointed_key(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (key := self.find_key_at(event.position())) is None:
            self.fit_figure()
        else:
            self.zoom_to_node(key)
            self.double_clicked.emit(key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        command, graph_map, key = get_key_command(event), self.graph_map, self.pointed_key
        if command is None or graph_map is None:
            super().keyPressEvent(event)
            return
        self.pressed.emit()
        box = None if key is None else graph_map.get_node_box(key)
        anchor = self.map_to_widget(box.centre) if box else None
        if self.run_camera_command(command, anchor):
            return
        if key is None or anchor is None or command in ("next", "previous"):
            key = graph_map.find_adjacent_key(key, -1 if command == "previous" else 1)
            self._set_pointed_key(key)
            self.setAccessibleDescription(graph_map.describe_node(key))
            self.reveal_node(key)
        elif command == "describe":
            text = rich_text.format_tooltip(graph_map.describe_node(key))
            QToolTip.showText(self.mapToGlobal(anchor.toPoint()), text, self)
        elif command in ("enter", "open"):
            self.zoom_to_node(key)
        else:
            (self.picked if command == "pick" else self.shift_clicked).emit(key)
