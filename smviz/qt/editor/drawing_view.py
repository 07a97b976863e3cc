"""Shows a drawn automaton with its selection, and finds what is under the pointer."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from smviz.algebra.drawn_automaton import DrawnAutomaton, Edge
from smviz.drawing.drawn_figure import MAX_ARROWS, build_drawn_figure
from smviz.drawing.figure import Arrow, Diagram, Figure, Highlights, Points, Route
from smviz.drawing.geometry import compute_layout_bounds, compute_signed_distance, get_corner_radius
from smviz.drawing.text import MAX_LINE_LENGTH
from smviz.qt import theme
from smviz.qt.canvas.canvas_view import Camera, CanvasView
from smviz.qt.canvas.context_menu import EdgeTarget, MenuTarget, NodeTarget
from smviz.qt.font_scaling import get_font_scale
from smviz.rendering.painting import FigurePainter

DEFAULT_ZOOM = 1.15
RIM_WIDTH = 14  # pixels around a state, from which a drag draws a transition
EDGE_TOLERANCE = 7  # pixels


class DrawingView(CanvasView):
    """Either `selected_states` or `selected_edge` is empty."""

    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Drawn automaton")
        self.placeholder = "Double-click to add a state."
        self.drawing = DrawnAutomaton()
        self.preview: DrawnAutomaton | None = None
        """Shown instead of `drawing` during a gesture. It keeps the indices of the states."""
        self.figure = Figure()
        """The figure without the selection, as it is exported."""
        self.selected_states: set[int] = set()
        self.selected_edge: Edge | None = None
        self.active_states: set[int] = set()
        """The states that a test word reaches."""

    def show_drawing(self, drawing: DrawnAutomaton) -> None:
        """Show `drawing`, keeping the selection by name. The camera moves only if it must."""
        previous, self.drawing = self.drawing, drawing
        states, edge = self.selected_states, self.selected_edge
        if len(drawing.states) != len(previous.states):
            names = {previous.states[i].name for i in states if i < len(previous.states)}
            states, edge = {i for i, s in enumerate(drawing.states) if s.name in names}, None
        self.preview = None
        self.selected_states, self.selected_edge = states, edge if edge in drawing.edges else None
        self._update_figure()
        old_positions, visible = {state.position for state in previous.states}, self.region.box
        new_positions = {state.position for state in drawing.states} - old_positions
        if not drawing.states or not all(map(visible.add_margin(-8).contains_point, new_positions)):
            self.fit_figure()
        self.selection_changed.emit()

    def show_preview(self, preview: DrawnAutomaton | None) -> None:
        self.preview = preview
        self._update_figure()

    def show_active_states(self, states: set[int]) -> None:
        self.active_states = states
        self._update_active_nodes()

    def select_items(self, states: set[int], edge: Edge | None = None) -> None:
        self.selected_states, self.selected_edge = states, edge
        if len(self.drawing.edges) > MAX_ARROWS:
            self._update_figure()
        self.update()
        self.selection_changed.emit()

    def _update_figure(self) -> None:
        selection = self.selected_states or self.selected_edge or ()
        self.figure = build_drawn_figure(self.preview or self.drawing, selection)
        self._update_active_nodes()

    def _update_active_nodes(self) -> None:
        nodes = tuple(
            node._replace(colour="member" if node.key in self.active_states else "white")
            for node in self.figure.diagram.nodes
        )
        self.figure = replace(self.figure, diagram=Diagram(nodes, self.figure.diagram.arrows))
        self.update()

    def get_routes(self) -> dict[Edge, Route]:
        """Return the route of each drawn edge. Start arrows, which have no label, are left out."""
        pairs = zip(self.figure.diagram.arrows, self.figure.layout.routes, strict=True)
        return {(arrow.source, arrow.target): route for arrow, route in pairs if arrow.label}

    def get_radius(self, state: int) -> float:
        shape = self.figure.diagram.nodes[state].shape
        return get_corner_radius(shape, self.figure.layout.boxes[state])

    def find_state_at(self, point: complex, margin: float = 0) -> int | None:
        """Return the nearest state whose outline is within `margin` of the content point."""
        boxes = self.figure.layout.boxes
        distances = {
            state: compute_signed_distance(np.array([point]), box, self.get_radius(state)).item()
            for state, box in boxes.items()
            if state < len(self.drawing.states) and box.add_margin(margin).contains_point(point)
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= margin else None

    def find_edge_at(self, point: complex) -> Edge | None:
        def measure_distance(points: Points) -> float:
            return float(abs(np.linspace(points[:-1], points[1:], 5) - point).min(initial=np.inf))

        distances = {
            edge: 0 if label.add_margin(3).contains_point(point) else measure_distance(points)
            for edge, (points, label) in self.get_routes().items()
        }
        edge = min(distances, key=distances.__getitem__, default=None)
        return edge if edge and distances[edge] <= EDGE_TOLERANCE / self.camera.zoom else None

    def find_target_at(self, position: QPointF | None) -> MenuTarget:
        if position is None:
            state, edge = min(self.selected_states, default=None), self.selected_edge
        else:
            point = self.map_to_figure(position)
            state, edge = self.find_state_at(point), self.find_edge_at(point)
        if state is not None:
            return NodeTarget(state, self.drawing.states[state].name)
        arrows = (item for item in self.figure.diagram.arrows if item[:2] == edge and item.label)
        return next((EdgeTarget(item.source, item.target, item.tooltip) for item in arrows), None)

    def get_tooltip_at(self, position: QPointF) -> str:
        """Return the whole name or label, if the figure shortens it."""
        target = self.find_target_at(position)
        text = "" if target is None else target[-1]
        return text if len(text) > MAX_LINE_LENGTH else ""

    def compute_fit_camera(self) -> Camera:
        max_zoom = DEFAULT_ZOOM * get_font_scale(self)
        if not self.figure.diagram.nodes:
            return Camera(0, max_zoom)
        bounds = compute_layout_bounds(self.figure.layout)
        zoom = min(self.width() / bounds.width, self.height() / bounds.height, max_zoom)
        return Camera(bounds.centre, zoom)

    def zoom_to_node(self, key: int) -> None:
        zoom = max(self.camera.zoom, DEFAULT_ZOOM * get_font_scale(self))
        self.set_camera(Camera(self.drawing.states[key].position, zoom))

    def get_zoom_limits(self) -> tuple[float, float]:
        return min(self.compute_fit_camera().zoom, 0.3), 4

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.get_current_theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.paper))
            if not self.figure.diagram.nodes:
                self.paint_placeholder(painter)
            painter.translate(self.map_to_widget(0))
            painter.scale(self.camera.zoom, self.camera.zoom)
            renderer = FigurePainter(painter, colours)
            highlights = Highlights(nodes=dict.fromkeys(self.selected_states, "selected"))
            renderer.draw_figure(replace(self.figure, highlights=highlights))
            if self.selected_edge and (route := self.get_routes().get(self.selected_edge)):
                renderer.draw_arrow(Arrow(*self.selected_edge, "", "right"), route, "selected")
            self.paint_overlay(renderer)

    def paint_overlay(self, renderer: FigurePainter) -> None:
        """Paint the feedback of a gesture, in content coordinates."""
