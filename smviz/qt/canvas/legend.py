"""A legend of node shapes and line styles, painted by the figure renderer."""

from collections.abc import Sequence
from typing import Protocol

from PySide6.QtCore import QEvent, QPointF, QTimer, SignalInstance
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QToolTip, QWidget

from smviz.drawing.figure import SMALL_FONT_SIZE
from smviz.drawing.legend import ENTRY_GAP, LegendEntry, build_legend_row, merge_legends
from smviz.drawing.picture import Layer
from smviz.qt import rich_text, theme
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.font_scaling import get_font_scale
from smviz.rendering.painting import FigurePainter
from smviz.teaching.glossary import get_definition, is_defined

HEIGHTS = 24, 30  # pixels, for one row and for two
MIN_SCALE = 0.75  # below this scale the entries wrap onto two rows


class Legend(QWidget):
    def __init__(self, entries: Sequence[LegendEntry]) -> None:
        super().__init__(accessibleName="Legend")
        self.entries = entries
        self._rows = [entries]
        self._entry_extents: dict[str, tuple[int, float]] = {}
        """The row index and right x coordinate of each entry, by its text."""
        self.setFixedHeight(HEIGHTS[0])

    @property
    def _scale(self) -> float:
        return float(get_font_scale(self) ** 0.7)

    def show_entries(self, entries: Sequence[LegendEntry]) -> None:
        """Show `entries`. A second row stays until a resize, so that the views keep their size."""
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleDescription(", ".join(text for _, text in entries))
            self._wrap_entries(may_shrink=not entries)

    def _wrap_entries(self, may_shrink: bool = True) -> None:
        entries = self.entries
        half = (len(self.entries) + 1) // 2
        fits = self.width() >= MIN_SCALE * self._scale * build_legend_row(entries)[1]
        fits &= may_shrink or len(self._rows) == 1
        self._rows = [entries] if fits else [entries[:half], entries[half:]]
        self._entry_extents = {}
        self.setFixedHeight(round(HEIGHTS[len(self._rows) - 1] * self._scale))
        self.update()

    def get_tooltip_at(self, position: QPointF) -> str:
        row = int(position.y() * len(self._rows) / self.height())
        texts = (
            t for t, (i, end) in self._entry_extents.items() if i == row and position.x() < end
        )
        text = next(texts, "")
        return get_definition(text) if is_defined(text) else ""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = rich_text.format_tooltip(self.get_tooltip_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        has_new_width = isinstance(event, QResizeEvent) and event.oldSize().width() != self.width()
        if has_new_width or event.type() == QEvent.Type.FontChange:
            self._wrap_entries()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.get_current_theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.paper))
            renderer = FigurePainter(painter, colours)

            def measure_width(text: str) -> float:
                return renderer.measure_text_width(text, SMALL_FONT_SIZE)

            strips = [build_legend_row(row, measure_width) for row in self._rows]
            max_zoom = self._scale * (1 if len(strips) == 1 else 0.85)
            zoom = min(self.width() / max(width for _, width in strips), max_zoom)
            for i, (row, (elements, width)) in enumerate(zip(self._rows, strips, strict=True)):
                left = (self.width() - zoom * width) / 2
                middle = self.height() * (i + 0.5) / len(strips)
                renderer.paint_layer(Layer(elements, complex(left, middle), zoom))
                for entry in row:
                    left += zoom * (build_legend_row([entry], measure_width)[1] - ENTRY_GAP)
                    self._entry_extents[entry[1]] = i, left + zoom * ENTRY_GAP / 2


class ViewContainer(Protocol):
    views: list[CanvasView]

    @property
    def view_added(self) -> SignalInstance: ...


class ViewLegend(Legend):
    """A legend of what the visible ones among `views` draw."""

    def __init__(self, *views: CanvasView) -> None:
        super().__init__([])
        self._views: list[CanvasView] = []
        # One update follows the changes of several views.
        self._update_timer = QTimer(self, singleShot=True, interval=0)
        self._update_timer.timeout.connect(self.update_entries)
        for view in views:
            self.add_view(view)

    @classmethod
    def from_panes(cls, *panes: ViewContainer) -> "ViewLegend":
        """Return the legend of the views of `panes`, including those that are added later."""
        legend = cls(*(view for pane in panes for view in pane.views))
        for pane in panes:
            pane.view_added.connect(legend.add_view)
        return legend

    def add_view(self, view: CanvasView) -> None:
        self._views.append(view)
        view.content_changed.connect(self._update_timer.start)

    def update_entries(self) -> None:
        if self.isVisible():
            legends = [view.get_legend() for view in self._views if view.isVisible()]
            self.show_entries(merge_legends(legends))

    def showEvent(self, event: QShowEvent) -> None:
        self._update_timer.start()
