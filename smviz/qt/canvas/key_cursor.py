"""The keyboard cursor of a figure view, and its key bindings."""

from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QApplication

from smviz.drawing.figure import Box, Figure, Node
from smviz.qt import theme
from smviz.qt.keys import format_keys, parse_keys
from smviz.rendering.painting import NO_BRUSH, create_colour, create_pen, to_qrect

KEY_BINDINGS = {  # command name -> (description, key sequences)
    "next": ("Go to the next state", "Down; J"),
    "previous": ("Go to the previous state", "Up; K"),
    "pick": ("Select it, or predict a merge with it", "Return; Enter"),
    "pair": ("Try it with the selected state", "Shift+Return; Shift+Enter"),
    "enter": ("In a map, zoom to it", "Ctrl+Return; Ctrl+Enter"),
    "open": ("Show its hidden successors", "O"),
    "describe": ("Describe it", "I"),
    "left": ("Pan left", "Alt+Left"),
    "right": ("Pan right", "Alt+Right"),
    "up": ("Pan up", "Alt+Up"),
    "down": ("Pan down", "Alt+Down"),
    "in": ("Zoom this graph in", "+; Shift++; ="),
    "out": ("Zoom this graph out", "-"),
    "fit": ("Fit this graph", "0"),
}
PAN_DIRECTIONS = {"left": -1, "right": 1, "up": -1j, "down": 1j}


def format_hint() -> str:
    key = {command: format_keys(keys) for command, (_, keys) in KEY_BINDINGS.items()}
    return (
        f"{key['next']} {key['previous']} state · {key['pick']} select · {key['open']} open · "
        f"{key['left']} {key['right']} pan · {key['in']} {key['out']} zoom"
    )


def get_key_command(event: QKeyEvent) -> str | None:
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    pressed = QKeySequence(modifiers.value | event.key())
    commands = (m for m, (_, keys) in KEY_BINDINGS.items() if pressed in parse_keys(keys))
    return next(commands, None)


class FocusItem(NamedTuple):
    """A target of the keyboard cursor: a node."""

    key: int
    node: Node
    box: Box
    text: str


def _list_focus_items(figure: Figure) -> list[FocusItem]:
    """Return the items of `figure` sorted by key (shortlex for states and elements)."""
    items = (
        FocusItem(node.key, node, figure.layout.boxes[node.key], node.tooltip or node.label)
        for node in figure.diagram.nodes
    )
    return sorted(items, key=lambda item: item.key)


class KeyCursor:
    """A cursor over a figure's items, visible only during keyboard navigation."""

    def __init__(self) -> None:
        self.key: int | None = None
        self.is_visible = False

    def get_current_item(self, figure: Figure) -> FocusItem | None:
        """Return the item at `key`, else the selected, a highlighted or the first item."""
        items = {item.key: item for item in _list_focus_items(figure)}
        candidate_keys = self.key, figure.highlights.selected, *figure.highlights.nodes, *items
        return next(
            (items[key] for key in candidate_keys if key is not None and key in items), None
        )

    def move_to_adjacent_item(self, figure: Figure, direction: int) -> FocusItem:
        items = _list_focus_items(figure)
        current = self.get_current_item(figure)
        assert current
        item = items[([other.key for other in items].index(current.key) + direction) % len(items)]
        self.key = item.key
        self.is_visible = True
        return item

    def paint_cursor(self, painter: QPainter, figure: Figure, view: QRect) -> None:
        """Paint the cursor in figure coordinates, then reset the transform of `painter`."""
        if not self.is_visible or (item := self.get_current_item(figure)) is None:
            return
        colours = theme.get_current_theme()
        painter.setOpacity(1)
        painter.setPen(create_pen(colours.ink, 2, (0.1, 2)))
        painter.setBrush(NO_BRUSH)
        painter.drawRect(to_qrect(item.box.add_margin(11)))
        painter.resetTransform()
        painter.setFont(QApplication.font())
        metrics = painter.fontMetrics()
        hint_area = view.adjusted(0, view.height() - metrics.height() - 4, 0, 0)
        painter.fillRect(hint_area, create_colour(colours.tint, 0.9))
        painter.setPen(QColor(colours.ink))
        hint = metrics.elidedText(format_hint(), Qt.TextElideMode.ElideRight, view.width() - 8)
        painter.drawText(hint_area, Qt.AlignmentFlag.AlignCenter, hint)
