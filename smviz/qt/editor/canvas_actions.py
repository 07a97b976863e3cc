"""The operations on the canvas's selection, as keys, buttons and context menu entries."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence

from smviz.algebra.state_placement import find_free_position
from smviz.qt.canvas.context_menu import ContextMenu, EdgeTarget, MenuTarget, NodeTarget
from smviz.qt.canvas.key_cursor import get_key_command
from smviz.qt.editor.canvas import EditorCanvas
from smviz.qt.keys import format_keys, parse_keys

MOVE_STEP = 20  # pixels
_DIRECTIONS = {"Left": -1, "Right": 1, "Up": -1j, "Down": 1j}


class CanvasActions(QObject):
    """While the canvas has the focus, its keys take precedence over the window's shortcuts."""

    def __init__(self, canvas: EditorCanvas) -> None:
        super().__init__(canvas)
        self.canvas = canvas
        self.handles_keys = True
        self._key_handlers: list[tuple[list[QKeySequence], Callable[[], object]]] = []
        self.add_state = self._create_action("Add a State", "N", self._add_state, "+ State")
        self.add_transition = self._create_action(
            "Add a Transition", "T", self._add_transition, "+ Transition"
        )
        self.toggle_start = self._create_action("Start", "S", self._toggle_start)
        self.toggle_accepting = self._create_action("Accepting", "A", self._toggle_accepting)
        self.rename = self._create_action("Rename", "Return; Enter; F2", self._rename)
        self.delete = self._create_action("Delete", "Del; Backspace", self._delete)
        self.straighten = self._create_action("Route Automatically", "R", self._straighten)
        self.toggle_start.setCheckable(True)
        self.toggle_accepting.setCheckable(True)
        self._bind_keys("E", self._select_next_edge)
        self._bind_keys("J", partial(self._select_adjacent_state, 1))
        self._bind_keys("K", partial(self._select_adjacent_state, -1))
        self._bind_keys(
            "Ctrl+A", lambda: canvas.select_items(set(range(len(canvas.drawing.states))))
        )
        for key, direction in _DIRECTIONS.items():
            self._bind_keys(key, partial(self._select_towards, direction))
            self._bind_keys(f"Shift+{key}", partial(self._move_selection, direction))
        canvas.installEventFilter(self)
        canvas.selection_changed.connect(self._update_states)
        canvas.context_menu_requested.connect(self._populate_menu)
        self._update_states()

    def _bind_keys(self, keys: str, handler: Callable[[], object]) -> None:
        self._key_handlers.append((parse_keys(keys), handler))

    def _create_action(
        self, title: str, keys: str, handler: Callable[[], object], button_text: str = ""
    ) -> QAction:
        def run_handler() -> None:
            self.canvas.setFocus()  # commits an open field
            handler()
            self._update_states()

        action = QAction(f"{title}\t{format_keys(keys)}", self)
        action.setIconText(button_text or title)
        action.setToolTip(f"{title} ({format_keys(keys)})")
        action.triggered.connect(run_handler)
        self._bind_keys(keys, action.trigger)
        return action

    def _find_key_handler(self, event: QKeyEvent) -> Callable[[], object] | None:
        canvas = self.canvas
        pressed = QKeySequence(
            (event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier).value | event.key()
        )
        if event.key() == Qt.Key.Key_Escape:
            is_active = canvas.pending_source is not None or canvas.preview is not None
            return canvas.cancel_gesture if is_active else None
        if canvas.pending_source is not None and event.key() in (
            Qt.Key.Key_Return,
            Qt.Key.Key_Enter,
        ):
            return self.add_transition.trigger
        return next((handler for keys, handler in self._key_handlers if pressed in keys), None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if self.canvas.field.is_open or not self.handles_keys:
            return False
        handler, is_press = self._find_key_handler(event), event.type() == QEvent.Type.KeyPress
        if handler is None:
            return is_press and self.canvas.run_camera_command(get_key_command(event) or "", None)
        event.accept()
        if is_press:
            handler()
        return True

    def _update_states(self) -> None:
        canvas = self.canvas
        states = [canvas.drawing.states[index] for index in canvas.selected_states]
        self.add_transition.setEnabled(bool(canvas.drawing.states))
        self.toggle_start.setEnabled(bool(states))
        self.toggle_accepting.setEnabled(bool(states))
        self.toggle_start.setChecked(bool(states) and all(s.is_start for s in states))
        self.toggle_accepting.setChecked(bool(states) and all(s.is_accepting for s in states))
        self.rename.setEnabled(len(states) == 1 or canvas.selected_edge is not None)
        self.delete.setEnabled(bool(states) or canvas.selected_edge is not None)
        self.straighten.setEnabled(canvas.selected_edge in dict(canvas.drawing.bends))

    def _populate_menu(self, target: MenuTarget, menu: ContextMenu) -> None:
        canvas = self.canvas
        if isinstance(target, NodeTarget):
            if target.key not in canvas.selected_states:
                canvas.select_items({target.key})
            menu.addActions([self.add_transition, self.toggle_start, self.toggle_accepting])
            menu.addActions([self.rename, self.delete])
        elif isinstance(target, EdgeTarget):
            canvas.select_items(set(), (target.source, target.target))
            menu.add_entry(f"Change the Label\t{format_keys('Return')}", self.rename.trigger)
            menu.addActions([self.straighten, self.delete])
        else:
            menu.add_entry("Add a State Here", lambda: self._add_state(canvas.pointer))

    def _get_current_state(self) -> int:
        canvas = self.canvas
        return min(canvas.selected_states or (canvas.selected_edge or (0,))[:1])

    def _add_state(self, preferred: complex | None = None) -> None:
        """Add a state near `preferred` or the current state, as a pending transition's target."""
        canvas = self.canvas
        positions = [state.position for state in canvas.drawing.states]
        if preferred is None:
            preferred = positions[self._get_current_state()] if positions else canvas.camera.centre
        position = find_free_position(positions, preferred)
        if canvas.pending_source is None:
            canvas.add_state(position)
        else:
            canvas.finish_transition(position)

    def _add_transition(self) -> None:
        canvas, state = self.canvas, self._get_current_state()
        if canvas.pending_source is None:
            canvas.start_transition(state)
        else:
            canvas.finish_transition(canvas.drawing.states[state].position)

    def _toggle_start(self) -> None:
        self._toggle_flag("Toggle Start", "is_start")

    def _toggle_accepting(self) -> None:
        self._toggle_flag("Toggle Accepting", "is_accepting")

    def _toggle_flag(self, edit_name: str, flag: str) -> None:
        drawing, indices = self.canvas.drawing, self.canvas.selected_states
        value = not all(getattr(drawing.states[index], flag) for index in indices)
        self.canvas.request_edit(edit_name, drawing.update_states(indices, **{flag: value}))

    def _rename(self) -> None:
        if self.canvas.selected_edge:
            self.canvas.edit_label(self.canvas.selected_edge, self.canvas.drawing)
        else:
            self.canvas.edit_name(self._get_current_state())

    def _delete(self) -> None:
        canvas = self.canvas
        if edge := canvas.selected_edge:
            canvas.request_edit("Delete Transition", canvas.drawing.set_edge(edge, ()))
            canvas.select_items({edge[0]})
        else:
            canvas.request_edit(
                "Delete State", canvas.drawing.remove_states(canvas.selected_states)
            )

    def _straighten(self) -> None:
        if edge := self.canvas.selected_edge:
            self.canvas.request_edit("Bend Arrow", self.canvas.drawing.bend_edge(edge, None))

    def _select_next_edge(self) -> None:
        """Cycle through the arrows that leave the current state."""
        canvas, source = self.canvas, self._get_current_state()
        if edges := [edge for edge in canvas.drawing.edges if edge[0] == source]:
            index = edges.index(canvas.selected_edge) + 1 if canvas.selected_edge in edges else 0
            canvas.select_items(set(), edges[index % len(edges)])

    def _select_state(self, state: int) -> None:
        self.canvas.pending_end = self.canvas.drawing.states[state].position
        self.canvas.reveal_point(self.canvas.pending_end)
        self.canvas.select_items({state})

    def _select_adjacent_state(self, step: int) -> None:
        if states := self.canvas.drawing.states:
            step *= bool(self.canvas.selected_states)
            self._select_state((self._get_current_state() + step) % len(states))

    def _select_towards(self, direction: complex) -> None:
        """Select the nearest state in `direction`, preferring those straight ahead."""
        states, current = self.canvas.drawing.states, self._get_current_state()
        if not self.canvas.selected_states:
            self._select_adjacent_state(0)
            return
        offsets = [(state.position - states[current].position) / direction for state in states]
        costs = {i: z.real + 2 * abs(z.imag) for i, z in enumerate(offsets) if z.real > 0}
        self._select_state(min(costs, key=costs.__getitem__, default=current))

    def _move_selection(self, direction: complex) -> None:
        self.canvas.request_edit("Move State", self.canvas.build_moved(direction * MOVE_STEP))

    def get_hint(self) -> str:
        """Return what the pointer and the keys can do now."""
        canvas, enter = self.canvas, format_keys("Return")
        if canvas.field.is_open and canvas.selected_edge:
            return f"Type symbols such as a, b and press {enter}. An empty label is ε."
        if canvas.field.is_open:
            return f"Type the name and press {enter}."
        if canvas.pending_source is not None:
            return (
                "Click the target, or empty space for a new state. "
                f"Or use the arrow keys and {enter}, or N. Esc cancels."
            )
        if canvas.selected_edge:
            return f"Drag the arrow to bend it. Double-click or {enter} changes its label."
        if canvas.selected_states:
            return (
                "Drag the ring around a state to draw a transition. Double-click: accepting. "
                f"{enter}: rename. E: select an arrow."
            )
        return (
            "Double-click empty space to add a state. "
            "Drag the ring around a state to draw a transition."
        )
