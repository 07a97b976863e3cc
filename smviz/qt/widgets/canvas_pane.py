"""A pane with a one-line header, which shows one of its zoomable views at a time."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy, QStackedWidget, QWidget

from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.widgets.builders import set_box_layout
from smviz.qt.widgets.elided_label import ClauseLabel

HEADER_HEIGHT = 24  # pixels, at font scale 1


class PaneHeader(QFrame):
    """A title, a summary that is shortened first, and tools on the right."""

    pressed = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setMinimumHeight(HEADER_HEIGHT)
        self.setProperty("kind", "bar")
        self.title = ClauseLabel(title, "strong")
        self.summary = ClauseLabel(kind="faint")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._layout = QHBoxLayout(self)
        self._layout.setSpacing(2)
        self._layout.setContentsMargins(9, 0, 3, 0)
        self._layout.addWidget(self.title)
        self._layout.addSpacing(8)
        self._layout.addWidget(self.summary, 1)

    def add_tools(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self._layout.addWidget(widget)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()


class _NoteLabel(QLabel):
    """A label that lies over a view, and is hidden while it is empty."""

    def __init__(self, pane: QWidget) -> None:
        super().__init__(pane, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.hide()
        self._pane = pane
        self.setProperty("kind", "note")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))
        self.update_geometry()

    def update_geometry(self) -> None:
        self.ensurePolished()
        padding = self.width() - self.contentsRect().width() + 8
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + padding, self._pane.width())
        height = self.heightForWidth(width)
        self.setGeometry(0, self._pane.height() - height, width, height)

    def clear(self) -> None:
        self.setText("")


class CanvasPane(QWidget):
    """`note`, in the lower left corner of the view, states what the view omits."""

    activated = Signal()
    """The user pressed the header or a view."""
    view_added = Signal(object)

    def __init__(self, title: str, *views: CanvasView) -> None:
        super().__init__()
        self.bar = PaneHeader(title)
        self.title = self.bar.title
        self.summary = self.bar.summary
        self.views: list[CanvasView] = []
        self._stack = QStackedWidget()
        self._stack.setMinimumSize(views[0].minimumSize())
        for view in views:
            self.add_view(view)
        set_box_layout(self, self.bar, (self._stack, 1))
        self.note = _NoteLabel(self)
        self.bar.pressed.connect(self._on_header_pressed)

    @property
    def current_view(self) -> CanvasView:
        return self.views[self._stack.currentIndex()]

    def get_view_size(self) -> QSize:
        """Return the size that a view has when shown. It is not empty, even in a collapsed pane."""
        return self._stack.size()

    def add_view(self, view: CanvasView, container: QWidget | None = None) -> None:
        """Add `view`. If it has a `container`, that widget is shown in its place."""
        self.views.append(view)
        self._stack.addWidget(container or view)
        view.pressed.connect(self.activated)
        self.view_added.emit(view)

    def show_view(self, view: CanvasView) -> None:
        """Show `view`, which is one of `views`. It inherits the keyboard focus."""
        had_focus = self.current_view.hasFocus()
        self._stack.setCurrentIndex(self.views.index(view))
        if had_focus:
            view.setFocus()

    def add_tools(self, *widgets: QWidget) -> None:
        """Append `widgets` to the right end of the header."""
        self.bar.add_tools(*widgets)

    def set_active(self, is_active: bool) -> None:
        self.bar.setProperty("current", is_active)
        self.bar.style().polish(self.bar)
        self.bar.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.note.update_geometry()

    def _on_header_pressed(self) -> None:
        self.current_view.setFocus()
        self.activated.emit()
