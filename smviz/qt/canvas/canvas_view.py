"""The camera and the input handling that every zoomable view shares."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QMetaMethod, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from smviz.drawing.graph_map import Region, Scale
from smviz.drawing.legend import LegendEntry
from smviz.qt import rich_text, theme
from smviz.qt.canvas.context_menu import ContextMenu, EdgeTarget, MenuTarget, NodeTarget
from smviz.qt.canvas.key_cursor import PAN_DIRECTIONS

MAX_FIT_ZOOM = 1.35
ZOOM_STEP = 1.25
PAN_STEP_PIXELS = 80


class Camera(NamedTuple):
    centre: complex
    zoom: float


class CanvasView(QWidget):
    """Pans and zooms. A subclass paints, and says what is at a position."""

    picked = Signal(object)
    """A node's key, or None for the background."""
    shift_clicked = Signal(object)
    """A node's key."""
    double_clicked = Signal(object)
    """A node's key."""
    pressed = Signal()
    resized = Signal()
    """The size has stopped changing."""
    camera_changed = Signal()
    """The view was panned, zoomed or fitted."""
    content_changed = Signal()
    """The view shows something else, or was shown or hidden."""
    context_menu_requested = Signal(object, object)
    """A `MenuTarget`, and the `ContextMenu` to which a receiver may add entries."""

    def __init__(self, name: str) -> None:
        super().__init__(mouseTracking=True, accessibleName=name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 100)
        self.camera = Camera(0, 1)
        self.placeholder = ""
        """Shown while there is nothing to draw."""
        self.is_fitted = True
        self._drag_position: QPointF | None = None
        self._is_dragging = False
        self.resize_timer = QTimer(self, singleShot=True, interval=120)
        self.resize_timer.timeout.connect(self.resized)

    def compute_fit_camera(self) -> Camera:
        """Return the camera that shows all the content."""
        raise NotImplementedError

    def get_zoom_limits(self) -> tuple[float, float]:
        """Return the minimum and the maximum of `camera.zoom`."""
        raise NotImplementedError

    def get_tooltip_at(self, position: QPointF) -> str:
        """Return the plain-text tooltip for the widget position `position`."""
        raise NotImplementedError

    def on_click(self, event: QMouseEvent) -> None:
        """Handle a release of the left button that ends no drag."""
        raise NotImplementedError

    def get_legend(self) -> Sequence[LegendEntry]:
        """Return the signs that the view draws."""
        return ()

    def find_target_at(self, position: QPointF | None) -> MenuTarget:
        """Return what is at the widget position `position`, or at the keyboard cursor for None."""
        return None

    def zoom_to_node(self, key: int) -> None:
        """Centre the node `key`, zoomed in until its name and edges are readable."""
        raise NotImplementedError

    def build_context_menu(self, target: MenuTarget) -> ContextMenu:
        menu = ContextMenu(self, target)
        copy_text = QApplication.clipboard().setText
        is_selectable = self.isSignalConnected(QMetaMethod.fromSignal(self.picked))
        if isinstance(target, NodeTarget):
            if is_selectable:
                menu.add_entry("Select", partial(self.picked.emit, target.key), "select")
            menu.add_entry("Zoom to It", partial(self.zoom_to_node, target.key), "focus")
            menu.add_entry("Copy the Name", partial(copy_text, target.name), "copy")
        elif isinstance(target, EdgeTarget):
            for end, key in ("Source", target.source), ("Target", target.target):
                if is_selectable:
                    menu.add_entry(f"Select the {end}", partial(self.picked.emit, key), "select")
            menu.add_entry("Zoom to the Target", partial(self.zoom_to_node, target.target), "focus")
            menu.add_entry("Copy the Label", partial(copy_text, target.label), "copy")
        menu.addSeparator()
        self.context_menu_requested.emit(target, menu)
        menu.addSeparator()
        menu.add_entry("Fit", self.fit_figure, "fit")
        return menu

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._drag_position = None  # the menu receives the release of the button
        is_pointer = event.reason() == QContextMenuEvent.Reason.Mouse
        target = self.find_target_at(QPointF(event.pos()) if is_pointer else None)
        self.build_context_menu(target).popup(event.globalPos())

    def compute_scale(self, zoom: float) -> Scale:
        """Return the pixels for one unit of the content at `zoom`."""
        return Scale(zoom, zoom)

    @property
    def region(self) -> Region:
        """The part of the content that is in view."""
        scale = self.compute_scale(self.camera.zoom)
        size = self.width(), self.height()
        return Region(self.camera.centre, scale, *size, self.devicePixelRatioF())

    def map_to_figure(self, position: QPointF) -> complex:
        """Return the content point at the widget position `position`."""
        return self.region.to_map_point(complex(position.x(), position.y()))

    def map_to_widget(self, point: complex) -> QPointF:
        """Return the widget position of the content point `point`."""
        pixel = self.region.to_pixel(point)
        return QPointF(pixel.real, pixel.imag)

    def set_camera(self, camera: Camera, is_fitted: bool = False) -> None:
        """Move the camera. If `is_fitted`, the view is fitted again whenever it is resized."""
        if (camera, is_fitted) != (self.camera, self.is_fitted):
            self.camera, self.is_fitted = camera, is_fitted
            self.camera_changed.emit()
        self.update()

    def link_camera(self, other: "CanvasView") -> None:
        """Make `other` and this view follow each other's pan and zoom."""

        def copy_camera(source: CanvasView, target: CanvasView) -> None:
            if not source.is_fitted:
                target.set_camera(source.camera)
            elif not target.is_fitted:
                target.fit_figure()

        self.camera_changed.connect(lambda: copy_camera(self, other))
        other.camera_changed.connect(lambda: copy_camera(other, self))

    def fit_figure(self) -> None:
        """Show all the content."""
        self.set_camera(self.compute_fit_camera(), is_fitted=True)

    def scale_zoom(self, factor: float, anchor: QPointF | None = None) -> None:
        """Multiply the zoom by `factor`. The content at `anchor`, or the centre, stays fixed."""
        fixed = self.map_to_figure(anchor) if anchor else self.camera.centre
        min_zoom, max_zoom = self.get_zoom_limits()
        zoom = min(max(self.camera.zoom * factor, min_zoom), max_zoom)
        old, new = self.compute_scale(self.camera.zoom), self.compute_scale(zoom)
        offset = self.camera.centre - fixed
        offset = complex(offset.real * old.x / new.x, offset.imag * old.y / new.y)
        self.set_camera(Camera(fixed + offset, zoom))

    def pan_by_pixels(self, offset: complex) -> None:
        """Move the camera by `offset` pixels."""
        centre = self.region.to_map_point(complex(self.width(), self.height()) / 2 + offset)
        self.set_camera(self.camera._replace(centre=centre))

    def reveal_point(self, point: complex) -> None:
        """Pan to the content point `point` if it is out of view."""
        if not self.region.box.contains_point(point):
            self.set_camera(self.camera._replace(centre=point))

    def run_camera_command(self, command: str, anchor: QPointF | None) -> bool:
        """Run a key command that moves the camera. Return whether `command` is one."""
        if command in PAN_DIRECTIONS:
            self.pan_by_pixels(PAN_DIRECTIONS[command] * PAN_STEP_PIXELS)
        elif command in ("in", "out"):
            self.scale_zoom(ZOOM_STEP if command == "in" else 1 / ZOOM_STEP, anchor)
        elif command == "fit":
            self.fit_figure()
        else:
            return False
        return True

    def paint_placeholder(self, painter: QPainter) -> None:
        """Paint `placeholder` in the middle of the view."""
        painter.setPen(QColor(theme.get_current_theme().faint))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(self.rect().adjusted(20, 0, -20, 0), flags, self.placeholder)

    def on_drag(self, offset: complex) -> None:
        """Handle a drag by `offset` pixels."""
        self.pan_by_pixels(-offset)

    def on_hover(self, position: QPointF) -> None:
        """Handle a pointer movement with no button pressed."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = rich_text.format_tooltip(self.get_tooltip_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self.content_changed.emit()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.is_fitted:
            self.fit_figure()
        self.resize_timer.start()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scale_zoom(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()
        self._drag_position, self._is_dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_position is None:
            self.on_hover(event.position())
            return
        offset = event.position() - self._drag_position
        self._is_dragging |= offset.manhattanLength() >= QApplication.startDragDistance()
        if self._is_dragging:
            self._drag_position = event.position()
            self.on_drag(complex(offset.x(), offset.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._drag_position is not None and not self._is_dragging
        self._drag_position = None
        if is_click and event.button() == Qt.MouseButton.LeftButton:
            self.on_click(event)
