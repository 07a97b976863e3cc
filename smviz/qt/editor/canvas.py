"""The canvas on which an automaton is edited with the pointer."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from smviz.algebra.drawn_automaton import MAX_COORDINATE, DrawnAutomaton, Edge
from smviz.algebra.state_placement import STATE_SPACING
from smviz.core.errors import InputError
from smviz.drawing.drawn_figure import STATE_DIAMETER
from smviz.drawing.figure import Arrow, Box, Route
from smviz.drawing.geometry import clip_to_outline, compute_bounding_box
from smviz.drawing.picture import Paint, Pen, Rectangle
from smviz.formats.automaton_text import format_label, parse_label
from smviz.qt.editor.drawing_view import RIM_WIDTH, DrawingView
from smviz.qt.editor.inline_field import InlineField
from smviz.rendering.painting import FigurePainter

ALIGNMENT_TOLERANCE = 6  # pixels within which a state snaps to another's row or column
SHIFT = Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


class Gesture(Enum):
    PAN = auto()
    MOVE = auto()
    CONNECT = auto()
    BEND = auto()
    SELECT_AREA = auto()


class EditorCanvas(DrawingView):
    """Requests edits, and changes `drawing` only in `show_drawing`."""

    edit_requested = Signal(str, object)
    """Carries the name of the edit and the new `DrawnAutomaton`."""
    rejected = Signal(str)
    """Carries the reason why an edit was not made."""

    def __init__(self) -> None:
        super().__init__()
        self.field = InlineField(self)
        self.pending_source: int | None = None
        """The source of a transition whose target is being chosen."""
        self.pending_end = 0j
        self._gesture: Gesture | None = None
        self._press_point = self.pointer = 0j
        self._pressed_state: int | None = None
        self._hovered_state: int | None = None
        self.field.rejected.connect(self.rejected)
        self.field.closed.connect(self.cancel_gesture)

    def show_drawing(self, drawing: DrawnAutomaton) -> None:
        if drawing != self.drawing:
            self._gesture = self.pending_source = self._hovered_state = None
            if self.field.is_open:
                self.field.close_field()
            super().show_drawing(drawing)

    def request_edit(self, name: str, drawing: DrawnAutomaton) -> None:
        if drawing != self.drawing:
            self.edit_requested.emit(name, drawing)

    def cancel_gesture(self) -> None:
        self._gesture = self.pending_source = None
        self.show_preview(None)
        edge = self.selected_edge
        self.select_items(self.selected_states, edge if edge in self.drawing.edges else None)

    def _build_with_state(self, point: complex) -> DrawnAutomaton | None:
        return self._try_edit(partial(self.drawing.add_state, self._align_point(point, set())))

    def _try_edit(self, build: Callable[[], DrawnAutomaton]) -> DrawnAutomaton | None:
        try:
            return build()
        except InputError as error:
            self.rejected.emit(error.cause)
            return None

    def add_state(self, point: complex) -> None:
        if drawing := self._build_with_state(point):
            self.request_edit("Add State", drawing)
            self.select_items({len(drawing.states) - 1})

    def start_transition(self, source: int) -> None:
        """Wait for a click or a key that chooses the target."""
        self.pending_source, self.pending_end = source, self.drawing.states[source].position
        self.select_items({source})

    def finish_transition(self, point: complex) -> None:
        """Ask for the label of the pending transition. Its target is at `point`, or is new."""
        source, drawing = self.pending_source, self.drawing
        assert source is not None
        self.cancel_gesture()
        if (target := self.find_state_at(point, RIM_WIDTH)) is None:
            if (extended := self._build_with_state(point)) is None:
                return
            drawing, target = extended, len(drawing.states)
        self.edit_label((source, target), drawing, is_addition=True)

    def edit_label(self, edge: Edge, drawing: DrawnAutomaton, is_addition: bool = False) -> None:
        """Ask for the symbols of `edge` in `drawing`, or for more of them if `is_addition`."""
        existing = drawing.edges.get(edge, [])
        symbols = drawing.alphabet.symbols
        unused = (symbol for symbol in symbols if (edge[0], symbol) not in drawing.targets)
        proposal = [next(unused, symbols[0] if symbols else "a")] if is_addition else existing

        def on_commit(text: str) -> None:
            labels = parse_label(text) + (existing if is_addition else [])
            name = "Add Transition" if is_addition else "Change Label"
            self.request_edit(name, drawing.set_edge(edge, labels))
            self.select_items(*(({edge[1]}, None) if is_addition else (set(), edge)))

        preview = self._try_edit(partial(drawing.set_edge, edge, existing or proposal))
        if preview is None:
            return
        self.select_items(set(), edge)
        self.show_preview(preview)
        route = self.get_routes().get(edge)
        centre = route.label.centre if route else drawing.states[edge[1]].position
        position = self.map_to_widget(centre).toPoint()
        self.field.open_field(position, "Symbols", format_label(proposal), on_commit)
        self.selection_changed.emit()

    def edit_name(self, state: int) -> None:
        def on_commit(text: str) -> None:
            self.request_edit("Rename State", self.drawing.rename_state(state, text.strip()))

        name, position = self.drawing.states[state][:2]
        self.field.open_field(self.map_to_widget(position).toPoint(), "State name", name, on_commit)
        self.selection_changed.emit()

    def build_moved(self, offset: complex) -> DrawnAutomaton:
        """Return `drawing` with the selected states moved by `offset`."""
        positions = {i: self.drawing.states[i].position + offset for i in self.selected_states}
        is_in_range = all(abs(position) < MAX_COORDINATE for position in positions.values())
        return self.drawing.move_states(positions) if is_in_range else self.drawing

    def _align_point(self, point: complex, ignored: set[int]) -> complex:
        """Round `point`, onto the row or column of a state that is not `ignored` if one is near."""
        others = [s.position for i, s in enumerate(self.drawing.states) if i not in ignored]
        xs = (p.real for p in others if abs(p.real - point.real) <= ALIGNMENT_TOLERANCE)
        ys = (p.imag for p in others if abs(p.imag - point.imag) <= ALIGNMENT_TOLERANCE)
        return complex(next(xs, round(point.real)), next(ys, round(point.imag)))

    def _find_rim_state(self, point: complex) -> int | None:
        is_outside = self.find_state_at(point, -2) is None
        return self.find_state_at(point, RIM_WIDTH) if is_outside else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.field.commit_text()
        if self.preview:  # a second button interrupts a drag
            self.cancel_gesture()
        super().mousePressEvent(event)
        point = self._press_point = self.pointer = self.map_to_figure(event.position())
        self._gesture = Gesture.PAN
        if event.button() != Qt.MouseButton.LeftButton or self.pending_source is not None:
            return
        has_shift = bool(event.modifiers() & SHIFT)
        state = self._pressed_state = self.find_state_at(point, RIM_WIDTH)
        if state is not None and (has_shift or self._find_rim_state(point) is not None):
            self._gesture = Gesture.CONNECT
        elif state is not None:
            self._gesture = Gesture.MOVE
            if state not in self.selected_states and not event.modifiers() & CONTROL:
                self.select_items({state})
        elif edge := self.find_edge_at(point):
            self._gesture = Gesture.BEND
            self.select_items(set(), edge)
        elif has_shift:
            self._gesture = Gesture.SELECT_AREA

    def on_drag(self, offset: complex) -> None:
        self.pointer += offset / self.camera.zoom
        states, pressed = self.drawing.states, self._pressed_state
        if self._gesture is Gesture.PAN:
            super().on_drag(offset)
        elif self._gesture is Gesture.MOVE and pressed is not None:
            self.selected_states = self.selected_states | {pressed}
            origin = states[pressed].position
            target = origin + self.pointer - self._press_point
            self.show_preview(
                self.build_moved(self._align_point(target, self.selected_states) - origin)
            )
        elif self._gesture is Gesture.CONNECT:
            self.pending_source, self.pending_end = pressed, self.pointer
        elif self._gesture is Gesture.BEND and (edge := self.selected_edge):
            bend = self.pointer - (states[edge[0]].position + states[edge[1]].position) / 2
            is_straight = abs(bend) <= 2 * ALIGNMENT_TOLERANCE
            rounded = complex(round(bend.real), round(bend.imag))
            self.show_preview(self.drawing.bend_edge(edge, None if is_straight else rounded))
        elif self._gesture is Gesture.SELECT_AREA:
            area = self._get_selected_area()
            self.select_items({i for i, s in enumerate(states) if area.contains_point(s.position)})
        self.update()

    def _get_selected_area(self) -> Box:
        return compute_bounding_box(np.array([self._press_point, self.pointer]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture is Gesture.CONNECT and self.pending_source is not None:
            self.finish_transition(self.pointer)
        elif self.preview and gesture in (Gesture.MOVE, Gesture.BEND):
            self.request_edit(
                "Move State" if gesture is Gesture.MOVE else "Bend Arrow", self.preview
            )
            self.show_preview(None)
        super().mouseReleaseEvent(event)
        self.update()

    def on_click(self, event: QMouseEvent) -> None:
        point = self.map_to_figure(event.position())
        state, rim_state = self.find_state_at(point), self._find_rim_state(point)
        if self.pending_source is not None:
            self.finish_transition(point)
        elif state is not None:
            is_toggle = event.modifiers() & (SHIFT | CONTROL)
            self.select_items(self.selected_states ^ {state} if is_toggle else {state})
        elif (edge := self.find_edge_at(point)) or rim_state is None:
            self.select_items(set(), edge)
        else:
            self.start_transition(rim_state)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.map_to_figure(event.position())
        if event.button() != Qt.MouseButton.LeftButton or self.field.is_open:
            return
        if self.pending_source is not None:
            self.finish_transition(point)
        elif (state := self.find_state_at(point)) is not None:
            is_accepting = not self.drawing.states[state].is_accepting
            drawing = self.drawing.update_states([state], is_accepting=is_accepting)
            self.request_edit("Toggle Accepting", drawing)
        elif edge := self.find_edge_at(point):
            self.edit_label(edge, self.drawing)
        elif self.find_state_at(point, STATE_SPACING / 5) is None:
            self.add_state(point)

    def on_hover(self, position: QPointF) -> None:
        point = self.pointer = self.pending_end = self.map_to_figure(position)
        state = self.find_state_at(point, RIM_WIDTH)
        shape = Qt.CursorShape.ArrowCursor if state is None else Qt.CursorShape.OpenHandCursor
        if self.pending_source is not None or self._find_rim_state(point) is not None:
            shape = Qt.CursorShape.CrossCursor
        self.setCursor(shape)
        if state != self._hovered_state or self.pending_source is not None:
            self._hovered_state = state
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered_state = None
        self.update()

    def paint_overlay(self, renderer: FigurePainter) -> None:
        boxes, source = self.figure.layout.boxes, self.pending_source
        ringed = self._hovered_state if self.preview is None else None
        if source is not None:
            ringed = self.find_state_at(self.pending_end, RIM_WIDTH)
            if ringed != source:
                end = self.pending_end if ringed is None else boxes[ringed].centre
                points = np.linspace(boxes[source].centre, end, 60).astype(np.complex128)
                for state in source, ringed:
                    if state is not None:
                        points = clip_to_outline(points, boxes[state], self.get_radius(state))
                    points = points[::-1]
                arrow = Arrow(source, source, "", "right")
                renderer.draw_arrow(arrow, Route(points, boxes[source]), "selected")
            if ringed is None:
                ghost = Box(self.pending_end, STATE_DIAMETER, STATE_DIAMETER)
                renderer.draw_rounded_box(
                    ghost, ghost.height / 2, Pen(Paint("faint"), 1, (3, 3)), None
                )
        if ringed is not None:
            ring = boxes[ringed].add_margin(RIM_WIDTH / 2)
            pen = Pen(Paint("selected", 0.3), RIM_WIDTH - 3)
            renderer.draw_rounded_box(ring, self.get_radius(ringed) + RIM_WIDTH / 2, pen, None)
        if self._gesture is Gesture.SELECT_AREA:
            pen, fill = Pen(Paint("selected"), 1), Paint("selected", 0.1)
            renderer.emit(Rectangle(self._get_selected_area(), 0, pen, fill))
