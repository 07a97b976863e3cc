"""A plot of one or two runs by step. A click selects a step."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy

from smviz.debugging.target import Grade
from smviz.drawing.picture import Layer
from smviz.learning.blue_fringe.log import format_score
from smviz.qt import theme
from smviz.qt.canvas.chart import (
    LEFT_MIDDLE,
    Chart,
)
from smviz.qt.canvas.timeline_picture import MARGIN, TimelineGeometry, TimelinePictureBuilder
from smviz.rendering.painting import create_colour, create_pen
from smviz.viewmodels.timeline import Timeline

BAND_HEIGHTS = {
    "grades": 1.0,
    "merges": 2.0,
    "states": 2.2,
    "scores": 2.2,
    "accuracy": 1.8,
}  # relative heights


class TimelinePlot(Chart):
    picked = Signal(object)
    """Emitted with the number of completed steps at the selected position."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, accessibleName="Timeline of the run")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(360, 6 * self.fontMetrics().height() + 30)
        self.timelines: Sequence[Timeline] = ()
        self.current_step = 0
        self._hovered_step: int | None = None
        self._cached_pixmap: tuple[object, QPixmap] | None = None

    def show_timelines(self, timelines: Sequence[Timeline]) -> None:
        self.timelines = timelines
        self._cached_pixmap = None
        self.update()

    def show_cursor(self, step_index: int) -> None:
        self.current_step = step_index
        self.update()

    @property
    def step_count(self) -> int:
        return max([1, *map(len, self.timelines)])

    @property
    def plot_area(self) -> QRectF:
        """The rectangle between the band titles and the value labels, above the axis."""
        metrics = self.fontMetrics()
        left = metrics.horizontalAdvance("■ evidence  ■ none 1,000") + 2 * MARGIN
        right = metrics.horizontalAdvance("100,000  10,000") + 2 * MARGIN
        return QRectF(self.rect()).adjusted(left, 10, -right, -metrics.height() - 5)

    def compute_bands(self) -> dict[str, QRectF]:
        fractions = dict(BAND_HEIGHTS)
        if not any(timeline.grades is not None for timeline in self.timelines):
            del fractions["grades"]
        area = self.plot_area
        bands = {}
        top = area.top()
        unit = area.height() / sum(fractions.values())
        for name, fraction in fractions.items():
            bands[name] = QRectF(area.left(), top + 2, area.width(), fraction * unit - 4)
            top += fraction * unit
        return bands

    def get_step_x(self, step_index: float) -> float:
        return self._compute_geometry().get_step_x(step_index)

    def _compute_geometry(self) -> TimelineGeometry:
        return TimelineGeometry(
            self.plot_area,
            self.compute_bands(),
            self.height(),
            self.step_count,
            self.font(),
            self.axis_font_size,
        )

    def _get_step_at(self, event: QMouseEvent) -> int:
        fraction = (event.position().x() - self.plot_area.left()) / self.plot_area.width()
        return min(max(int(fraction * self.step_count), 0), self.step_count)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(self._get_step_at(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered_step = self._get_step_at(event)
        if event.buttons():
            self.picked.emit(self._hovered_step)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered_step = None
        self.update()

    def build_layer(self) -> Layer:
        return TimelinePictureBuilder(self.timelines, self._compute_geometry()).build_layer()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.get_current_theme()
        ratio = self.devicePixelRatio()
        key = self.size(), colours, ratio, self.font()
        if self._cached_pixmap is None or self._cached_pixmap[0] != key:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(QColor(colours.paper))
            with QPainter(pixmap) as painter:
                self.paint_chart(painter)
            self._cached_pixmap = key, pixmap
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._cached_pixmap[1])
            if self.timelines:
                self._paint_cursor(painter)

    def _paint_cursor(self, painter: QPainter) -> None:
        colours = theme.get_current_theme()
        geometry = self._compute_geometry()
        area = geometry.plot_area
        displayed_step = self.current_step if self._hovered_step is None else self._hovered_step
        for step_index, colour in (
            (displayed_step, colours.faint),
            (self.current_step, colours.selected),
        ):
            left, right = (
                geometry.get_step_x(step_index),
                geometry.get_step_x(min(step_index + 1, self.step_count)),
            )
            column = QRectF(left, area.top(), max(right - left, 1), area.height())
            painter.setPen(create_pen(colour, 1.5))
            painter.setBrush(create_colour(colour, 0.1))
            painter.drawRect(column)
        painter.setPen(QColor(colours.ink))
        edge = self.width() - MARGIN
        values = [_format_band_values(timeline, displayed_step) for timeline in self.timelines]
        for name, band in geometry.bands.items():
            label_area = QRectF(
                area.right() + MARGIN, band.top() - 4, edge - area.right(), band.height() + 8
            )
            lines = [item.get(name, "–") for item in values]
            separator = "\n" if label_area.height() > 1.9 * self.fontMetrics().height() else " | "
            painter.drawText(label_area, LEFT_MIDDLE, separator.join(lines))
        axis = QRectF(area.right() + MARGIN, area.bottom(), edge, self.height() - area.bottom())
        painter.drawText(
            axis,
            LEFT_MIDDLE,
            f"step {displayed_step + 1:,}" if displayed_step < self.step_count else "the end",
        )


def _format_band_values(timeline: Timeline, step_index: int) -> dict[str, str]:
    """Return the value label of each band at `step_index`, in the order of the band's title."""
    values = {}
    if timeline.accuracy is not None:
        accuracy_index = max(
            int(timeline.accuracy[0].searchsorted(step_index, side="right")) - 1, 0
        )
        values["accuracy"] = f"{timeline.accuracy[1][accuracy_index]:.3f}"
    index = min(step_index, len(timeline))
    values["states"] = f"{timeline.states_left[index]:,}  {timeline.red_counts[index]:,}"
    if step_index < len(timeline) and timeline.grades is not None:
        values["grades"] = str(Grade(timeline.grades[step_index])).split()[0]
    if step_index < len(timeline) and timeline.merge_mask[step_index]:
        margin = timeline.score_margins[step_index]
        values["merges"] = f"{timeline.steps['evidence'][step_index]:,}"
        values["scores"] = format_score(timeline.steps["score"][step_index])
        values["scores"] += "" if np.isnan(margin) else f"  +{format_score(margin)}"
    return values
