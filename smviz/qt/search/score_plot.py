"""A plot of the best model's description length against the number of moves tried."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent

from smviz.drawing.axes import Tick, compute_power_ticks, draw_x_axis, draw_y_axis, format_tick
from smviz.drawing.figure import Points
from smviz.drawing.picture import Layer, Paint, Pen, Polyline, Primitive
from smviz.learning.search import SearchEntry
from smviz.qt.canvas.chart import Chart, create_circle, to_complex


class ScorePlot(Chart):
    """A log-log plot of each score's excess over the best comparable score, by moves tried."""

    picked = Signal(object)
    """Emitted with an index into `history`."""

    def __init__(self) -> None:
        super().__init__(accessibleName="The best score so far")
        self.setMinimumHeight(9 * self.fontMetrics().height())
        self.history: Sequence[SearchEntry] = ()
        self._excesses: list[float] = []
        self.moves_tried = self.selected_index = 0

    def show_history(
        self, history: Sequence[SearchEntry], moves_tried: int, selected_index: int
    ) -> None:
        if history is not self.history:
            best_scores: dict[tuple[int, bool], float] = {}
            for entry in sorted(history, key=lambda entry: entry.score):
                best_scores.setdefault(entry.score_basis, entry.score)
            self._excesses = [entry.score - best_scores[entry.score_basis] for entry in history]
        self.history = history
        self.moves_tried = moves_tried
        self.selected_index = selected_index
        self.update()

    @property
    def plot_area(self) -> QRectF:
        line_height = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(
            3 * line_height, line_height + 12, -line_height, -2 * line_height - 6
        )

    @property
    def _max_moves(self) -> int:
        return max(self.moves_tried, self.history[-1].moves_tried, 1)

    @property
    def _max_excess(self) -> float:
        return max(*self._excesses, 1)

    def _compute_x(self, moves: float) -> float:
        area = self.plot_area
        return area.left() + area.width() * math.log1p(moves) / math.log1p(self._max_moves)

    def _compute_y(self, excess: float, max_excess: float) -> float:
        area = self.plot_area
        return area.bottom() - area.height() * math.log1p(excess) / math.log1p(max_excess)

    def compute_points(self) -> Points:
        max_excess = self._max_excess
        return np.array(
            [
                complex(
                    self._compute_x(entry.moves_tried),
                    self._compute_y(excess, max_excess),
                )
                for entry, excess in zip(self.history, self._excesses, strict=True)
            ]
        )

    def _draw_axes(self) -> list[Primitive]:
        area, font_size = self.plot_area, self.axis_font_size
        origin = to_complex(area.bottomLeft())
        x_values = compute_power_ticks(self._max_moves, int(area.width() / (4 * font_size)))
        y_values = compute_power_ticks(self._max_excess, int(area.height() / (1.8 * font_size)))
        x_ticks = [Tick(self._compute_x(x), format_tick(x)) for x in x_values]
        y_ticks = [Tick(self._compute_y(y, self._max_excess), format_tick(y)) for y in y_values]
        y_title = "nats above the best comparable score"
        return [
            *draw_y_axis(origin, area.height(), y_ticks, font_size, y_title, area.width()),
            *draw_x_axis(origin, area.width(), x_ticks, font_size, "moves tried"),
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.history:
            position = complex(event.position().x(), event.position().y())
            self.picked.emit(int(abs(self.compute_points() - position).argmin()))

    def build_layer(self) -> Layer:
        if not self.history:
            return Layer([])
        points = self.compute_points()
        corners = np.append(points.real[1:], self.plot_area.right()) + 1j * points.imag
        selected = points.item(self.selected_index)
        return Layer(
            [
                *self._draw_axes(),
                Polyline(np.column_stack([points, corners]).ravel(), Pen(Paint("ink"), 1.6)),
                create_circle(selected, 4, Pen(Paint("selected"), 1), Paint("selected")),
            ]
        )
