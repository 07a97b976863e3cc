"""A figure widget with panning, zooming, tooltips, selection, dragging and animation."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEasingCurve, QEvent, QPointF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip

from smviz.drawing.figure import Arrow, Figure, Node
from smviz.drawing.geometry import (
    compute_fit_zoom,
    compute_layout_bounds,
    compute_stub_box,
    translate_figure_nodes,
)
from smviz.drawing.layout import MIN_READABLE_ZOOM
from smviz.drawing.legend import LegendEntry, compute_figure_legend
from smviz.qt import rich_text, theme
from smviz.qt.canvas.animation import FigureAnimation
from smviz.qt.canvas.canvas_view import MAX_FIT_ZOOM, Camera, CanvasView
from smviz.qt.canvas.context_menu import ContextMenu, EdgeTarget, MenuTarget, NodeTarget
from smviz.qt.canvas.image_cache import StaticFigure
from smviz.qt.canvas.key_cursor import FocusItem, KeyCursor, get_key_command
from smviz.qt.font_scaling import get_font_scale
from smviz.viewmodels.frame import FigureTransition

ZOOM_LIMITS = 0.05, 8.0
ANIMATION_MS = 520


class FigureView(CanvasView):
    stub_clicked = Signal(object)
    dragged = Signal(object)
    """The offset of each dragged node, by key."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.figure = self._base_figure = Figure()
        """The figure with drag offsets applied; `_base_figure` is the figure without them."""
        self.min_zoom = MIN_READABLE_ZOOM
        self.figure_animation: FigureAnimation | None = None
        self.key_cursor = KeyCursor()
        self._node_offsets: dict[int, complex] = {}
        self._pressed_node: Node | None = None
        self.animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.animation.valueChanged.connect(self._request_repaint)
        self.animation.finished.connect(self._finish_animation)
        self._static_figure: StaticFigure | None = None
        self._zoom_timer = QTimer(self, singleShot=True, interval=120)
        self._zoom_timer.timeout.connect(self._request_repaint)

    def _request_repaint(self) -> None:
        self.update()

    def _finish_animation(self) -> None:
        self.animation.stop()
        self.figure_animation = None
        self.update()

    def show_figure(
        self,
        figure: Figure,
        transition: FigureTransition | None = None,
        duration: int = ANIMATION_MS,
        node_offsets: Mapping[int, complex] | None = None,
    ) -> None:
        """Display `figure`, animating `transition` for `duration` milliseconds.

        If the layout is unchanged, keep the camera and the drag offsets.
        """
        old = self.figure
        camera = self.camera
        is_same_layout = figure.layout.boxes == self._base_figure.layout.boxes
        if is_same_layout and (figure.diagram, figure.highlights, figure.note) == (
            old.diagram,
            old.highlights,
            old.note,
        ):
            self.update()  # from the cached image, or with a new placeholder
            return
        if not is_same_layout:
            self._node_offsets = {
                key: offset
                for key, offset in (node_offsets or {}).items()
                if key in figure.layout.boxes
            }
        self._base_figure = figure
        self.figure = translate_figure_nodes(figure, self._node_offsets)
        if not is_same_layout:
            self._finish_animation()
            self._set_initial_camera()
            if transition and duration and old.layout.boxes and self.isVisible():
                figures = (old, self.figure)
                cameras = (camera, self.camera)
                ratio = self.devicePixelRatioF()
                self.figure_animation = FigureAnimation(
                    figures, cameras, transition, theme.get_current_theme(), ratio
                )
                self.animation.setDuration(duration)
                self.animation.start()
        self.update()
        self.content_changed.emit()

    def get_legend(self) -> Sequence[LegendEntry]:
        return compute_figure_legend(self.figure)

    def _set_initial_camera(self) -> None:
        """Fit the figure to the view, without zooming out below `min_zoom`."""
        self.fit_figure()
        min_zoom = self.min_zoom * get_font_scale(self)
        if self.camera.zoom < min_zoom:
            highlights = self.figure.highlights
            boxes = self.figure.layout.boxes
            keys = [key for key in (*reversed(highlights.nodes), *boxes) if key in boxes]
            bounds = compute_layout_bounds(self.figure.layout)
            x = max(bounds.width - self.width() / min_zoom, 0) / 2
            y = max(bounds.height - self.height() / min_zoom, 0) / 2
            offset = boxes[keys[0]].centre - bounds.centre if keys else 0j
            clamped_offset = complex(min(max(offset.real, -x), x), min(max(offset.imag, -y), y))
            self.camera = Camera(bounds.centre + clamped_offset, min_zoom)

    def compute_fit_camera(self) -> Camera:
        zoom = compute_fit_zoom(self.figure.layout, self.width(), self.height())
        max_zoom = MAX_FIT_ZOOM * get_font_scale(self)
        return Camera(compute_layout_bounds(self.figure.layout).centre, min(zoom, max_zoom))

    def get_zoom_limits(self) -> tuple[float, float]:
        return ZOOM_LIMITS

    def scale_zoom(self, factor: float, anchor: QPointF | None = None) -> None:
        self._zoom_timer.start()
        super().scale_zoom(factor, anchor)

    def reveal_node(self, key: int | None) -> None:
        """Pan to the node `key` if it is out of view."""
        if key is not None and (box := self.figure.layout.boxes.get(key)):
            self.reveal_point(box.centre)

    def zoom_to_node(self, key: int) -> None:
        if box := self.figure.layout.boxes.get(key):
            zoom = max(self.camera.zoom, MAX_FIT_ZOOM * get_font_scale(self))
            self.set_camera(Camera(box.centre, zoom))

    def find_target_at(self, position: QPointF | None) -> MenuTarget:
        if position is None:
            item = self.key_cursor.get_current_item(self.figure)
            node = item.node if item else None
        else:
            node = self.find_node_at(position)
        if node:
            return NodeTarget(node.key, (node.tooltip or node.label).partition("\n")[0])
        if position is not None and (arrow := self._find_arrow_at(position)):
            return EdgeTarget(arrow.source, arrow.target, arrow.label)
        return None

    def build_context_menu(self, target: MenuTarget) -> ContextMenu:
        menu = super().build_context_menu(target)
        if isinstance(target, NodeTarget) and any(
            node.key == target.key and node.hidden_successor_count
            for node in self.figure.diagram.nodes
        ):
            menu.add_entry("Show Its Successors", lambda: self.stub_clicked.emit(target.key), "add")
        return menu

    def find_node_at(self, position: QPointF, stubs: bool = False) -> Node | None:
        point = self.map_to_figure(position)
        for node in reversed(self.figure.diagram.nodes):
            box = self.figure.layout.boxes[node.key]
            if (
                (node.hidden_successor_count and compute_stub_box(node, box).contains_point(point))
                if stubs
                else box.contains_point(point)
            ):
                return node
        return None

    def get_tooltip_at(self, position: QPointF) -> str:
        if node := self.find_node_at(position, stubs=True):
            count = node.hidden_successor_count
            return f"Successors that are not drawn: {count:,}. Click to show them."
        if node := self.find_node_at(position):
            return node.tooltip
        arrow = self._find_arrow_at(position)
        return arrow.tooltip if arrow else ""

    def _find_arrow_at(self, position: QPointF) -> Arrow | None:
        point = self.map_to_figure(position)
        for arrow, route in zip(self.figure.diagram.arrows, self.figure.layout.routes, strict=True):
            if route.label.contains_point(point) or abs(route.points - point).min() < 6:
                return arrow
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.get_current_theme()
        animation = self.figure_animation
        camera = self.camera
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.paper))
            if not self.figure.diagram.nodes:
                self.paint_placeholder(painter)
                return
            t = self.animation.currentValue()
            centre, zoom = animation.interpolate_camera(t, camera) if animation else camera
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(zoom, zoom)
            painter.translate(-centre.real, -centre.imag)
            if animation:
                animation.paint_frame(painter, t, self.figure)
                return
            static_figure = self._static_figure
            if (
                static_figure is None
                or static_figure.figure is not self.figure
                or static_figure.theme is not colours
            ):
                static_figure = self._static_figure = StaticFigure(self.figure, colours)
            static_figure.paint_figure(painter, may_blur=self._zoom_timer.isActive())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.key_cursor.paint_cursor(painter, self.figure, self.rect())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.is_fitted:
            self._set_initial_camera()
        self.resize_timer.start()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self.figure.diagram.nodes:
            self.key_cursor.is_visible = False
            self._set_initial_camera()
            self.resize_timer.start()

    def focusInEvent(self, event: QFocusEvent) -> None:
        tab_reasons = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        self.key_cursor.is_visible = event.reason() in tab_reasons
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.key_cursor.is_visible = False
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        command = get_key_command(event)
        cursor = self.key_cursor
        if command is None or (item := cursor.get_current_item(self.figure)) is None:
            super().keyPressEvent(event)
            return
        self._finish_animation()
        self.pressed.emit()
        anchor = self.map_to_widget(item.box.centre) if cursor.is_visible else None
        if self.run_camera_command(command, anchor):
            return
        # The first key press only makes the cursor visible.
        if not cursor.is_visible or command in ("next", "previous"):
            item = cursor.move_to_adjacent_item(
                self.figure, cursor.is_visible * (1 if command == "next" else -1)
            )
            self.setAccessibleDescription(item.text)
            self.reveal_node(item.node.key)
        else:
            self._run_key_command(item, command)

    def _run_key_command(self, item: FocusItem, command: str) -> None:
        self.key_cursor.key = item.key
        if command == "pick":
            self.picked.emit(item.key)
        elif command == "describe":
            tooltip_position = self.map_to_widget(
                item.box.centre + 0.5j * item.box.height
            ).toPoint()
            QToolTip.showText(
                self.mapToGlobal(tooltip_position), rich_text.format_tooltip(item.text), self
            )
        elif command != "open" or item.node.hidden_successor_count:
            signals = {
                "pair": self.shift_clicked,
                "enter": self.double_clicked,
                "open": self.stub_clicked,
            }
            signals[command].emit(item.node.key)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.key_cursor.is_visible = False
        self._finish_animation()
        super().mousePressEvent(event)
        self._pressed_node = self.find_node_at(event.position())

    def on_hover(self, position: QPointF) -> None:
        node = self.find_node_at(position) or self.find_node_at(position, stubs=True)
        self.setCursor(Qt.CursorShape.PointingHandCursor if node else Qt.CursorShape.ArrowCursor)

    def on_drag(self, offset: complex) -> None:
        if (node := self._pressed_node) is None:
            super().on_drag(offset)
            return
        scaled_offset = offset / self.camera.zoom
        self._node_offsets[node.key] = self._node_offsets.get(node.key, 0) + scaled_offset
        self.figure = translate_figure_nodes(self._base_figure, self._node_offsets)
        self.set_camera(self.camera)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag_position is not None and self._pressed_node and self._is_dragging:
            self.dragged.emit(dict(self._node_offsets))
        super().mouseReleaseEvent(event)

    def on_click(self, event: QMouseEvent) -> None:
        node = self._pressed_node
        if stub := self.find_node_at(event.position(), stubs=True):
            self.stub_clicked.emit(stub.key)
        elif node and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.shift_clicked.emit(node.key)
        else:
            self.picked.emit(node.key if node else None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if node := self.find_node_at(event.position()):
            self.double_clicked.emit(node.key)
        else:
            self.fit_figure()

    def set_node_offsets(self, node_offsets: Mapping[int, complex]) -> None:
        """Replace the drag offsets, by node key, and keep the camera."""
        boxes = self._base_figure.layout.boxes
        node_offsets = {key: offset for key, offset in node_offsets.items() if key in boxes}
        if node_offsets != self._node_offsets:
            self._node_offsets = node_offsets
            self._finish_animation()
            self.figure = translate_figure_nodes(self._base_figure, node_offsets)
            self.set_camera(self.camera)
