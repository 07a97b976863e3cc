"""Factory and layout functions for standard widgets."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QAbstractItemModel, QEvent, QSize, Qt
from PySide6.QtGui import QAction, QFocusEvent, QShortcut
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHeaderView,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTableView,
    QToolButton,
    QWidget,
)

from smviz.qt.keys import parse_keys

RESIZE_FACTOR = 1.3  # for each key press
W = TypeVar("W", bound=QWidget)
LayoutItem = QWidget | tuple[QWidget, int] | None
"""A widget, a widget with its stretch factor, or None for a stretchable spacer."""


def set_accessible_name(widget: W, name: str) -> W:
    """Set the `name` that screen readers announce, and return `widget`."""
    widget.setAccessibleName(name)
    return widget


def create_label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    """Return a plain-text label. If `wrap`, it wraps instead of widening its parent."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("kind", kind)
    if wrap:
        widget.setMinimumWidth(40)
    return widget


def create_combo_box(name: str) -> QComboBox:
    """Return a combo box whose items do not affect its minimum width."""
    box = set_accessible_name(QComboBox(minimumContentsLength=8), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def bind_shortcut(widget: QWidget, keys: str, on_activated: Callable[[], object]) -> None:
    """Call `on_activated` when one of `keys` is pressed while `widget` has the focus."""
    shortcut = QShortcut(widget)
    shortcut.setKeys(parse_keys(keys))
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(on_activated)


def create_tool_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setProperty("toggle", action.isCheckable() and not action.actionGroup())
    return widget


def set_box_layout(
    frame: QWidget, *parts: LayoutItem, across: bool = False, margin: int = 0, spacing: int = 0
) -> None:
    direction = QBoxLayout.Direction
    layout = QBoxLayout(direction.LeftToRight if across else direction.TopToBottom, frame)
    layout.setContentsMargins(margin, margin * 2 // 3, margin, margin * 2 // 3)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(*part if isinstance(part, tuple) else (part, 0))


def append_widget(frame: QWidget, widget: QWidget) -> None:
    """Append `widget` to the layout of `frame`."""
    layout = frame.layout()
    assert layout
    layout.addWidget(widget)


def create_column(*parts: LayoutItem, margin: int = 0, spacing: int = 0) -> QFrame:
    frame = QFrame()
    set_box_layout(frame, *parts, margin=margin, spacing=spacing)
    return frame


def create_row(*parts: LayoutItem, margin: int = 0, spacing: int = 6, kind: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("kind", kind)
    set_box_layout(frame, *parts, across=True, margin=margin, spacing=spacing)
    return frame


def create_splitter(name: str, *parts: tuple[QWidget, int], across: bool = True) -> QSplitter:
    """Return a splitter of `parts`, (widget, relative size) pairs, stored under `name`."""
    widget = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    widget.setObjectName(name)
    widget.setHandleWidth(1)
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    for part, _ in parts:
        widget.addWidget(part)
    set_splitter_ratios(widget, [ratio for _, ratio in parts])
    return widget


def set_splitter_ratios(widget: QSplitter, ratios: list[int]) -> None:
    """Size the splitter's children in proportion to `ratios`.

    Qt scales the oversized values down proportionally, whatever the splitter's size.
    """
    widget.setSizes([100_000 * ratio // max(sum(ratios), 1) for ratio in ratios])


def resize_pane(inner: QWidget | None, direction: int) -> None:
    """Move the nearest splitter to grow (`direction` 1) or shrink (-1) the pane of `inner`."""
    while inner and (parent := inner.parentWidget()):
        if isinstance(parent, QSplitter) and sum(size > 0 for size in parent.sizes()) > 1:
            sizes = parent.sizes()
            index = parent.indexOf(inner)
            sizes[index] = max(round(sizes[index] * RESIZE_FACTOR**direction), 1)
            set_splitter_ratios(parent, sizes)
            parent.splitterMoved.emit(0, 0)
            return
        inner = parent


class VerticalScrollArea(QScrollArea):
    """A scroll area that requests the size of `content` and scrolls when given less."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(content)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        width = self._content.minimumSizeHint().width()
        if self.verticalScrollBar().isVisible():
            width += self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().viewportEvent(event)


class _TableView(QTableView):
    def focusInEvent(self, event: QFocusEvent) -> None:
        """Skip QTableView's handler, which would make the first row current and so select it."""
        QAbstractScrollArea.focusInEvent(self, event)


def create_table_view(model: QAbstractItemModel, name: str) -> QTableView:
    view = set_accessible_name(_TableView(showGrid=False, wordWrap=False), name)
    view.setModel(model)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.verticalHeader().hide()
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)
    header = view.horizontalHeader()
    header.setStretchLastSection(True)
    header.setHighlightSections(False)
    header.setMinimumSectionSize(16)
    header.setResizeContentsPrecision(0)  # measure only the visible rows
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    return view
