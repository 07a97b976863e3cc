"""A bar chart of the two distributions in an Alergia test, with the test's bound."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from smviz.drawing.axes import Tick, compute_round_ticks, draw_x_axis, draw_y_axis, format_tick
from smviz.drawing.picture import Layer, Paint, Primitive
from smviz.narration.sentences import AlergiaComparison, format_frequency
from smviz.qt.canvas.chart import Chart, create_bar, create_text
from smviz.qt.font_scaling import get_font_scale

MAX_EVENTS = 6  # the events with the largest differences are drawn
ROW_HEIGHT, LEGEND_HEIGHT, MARGIN = 22, 18, 9
AXIS_HEIGHT, AXIS_FONT_SIZE = 28, 11


class DistributionChart(Chart):
    def __init__(self) -> None:
        super().__init__(accessibleName="The two distributions")
        self.distributions: AlergiaComparison | None = None

    def show_distributions(self, test: AlergiaComparison | None) -> None:
        self.distributions = test
        self.setVisible(test is not None)
        if test:
            height = (
                ROW_HEIGHT * min(len(test.probabilities), MAX_EVENTS)
                + 3 * LEGEND_HEIGHT
                + 2 * MARGIN
                + AXIS_HEIGHT
            )
            self.setFixedHeight(round(height * get_font_scale(self)))
            self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self.distributions:
            self.show_distributions(self.distributions)

    def build_layer(self) -> Layer:
        test = self.distributions
        if test is None:
            return Layer([])
        ranked = sorted(test.probabilities, key=lambda row: -abs(row.first - row.second))
        rows = [row for row in test.probabilities if row in ranked[:MAX_EVENTS]]
        bar_fills = Paint("edge"), Paint("edge", 0.4)
        bound_fill = Paint("selected", 0.22)
        zoom = get_font_scale(self)
        right = self.width() / zoom
        bottom = self.height() / zoom
        left = 64
        width = right - left - 92
        scale = width / max(max(row.first + test.bound, row.second) for row in rows)
        font = QApplication.font()
        primitives: list[Primitive] = []

        def draw_text(area: QRectF, text: str, colour: str = "ink") -> None:
            elided = QFontMetrics(font).elidedText(
                text, Qt.TextElideMode.ElideMiddle, int(area.width())
            )
            primitives.append(create_text(elided, area, colour, font))

        labels = [
            f"{name}, frequency {format_frequency(n)}" for name, n in zip(*test[:2], strict=True)
        ]
        omitted = f" ({len(rows)} of {len(ranked)})" if len(ranked) > len(rows) else ""
        labels.append(f"within the bound ±{test.bound:.2g}{omitted}")
        for i, (fill, text) in enumerate(zip((*bar_fills, bound_fill), labels, strict=True)):
            y = MARGIN + i * LEGEND_HEIGHT
            primitives.append(create_bar(QRectF(MARGIN, y + 4, 18, 9), fill))
            draw_text(QRectF(MARGIN + 26, y, right - 44, LEGEND_HEIGHT), text)
        top = MARGIN + 3 * LEGEND_HEIGHT + 2
        height = ROW_HEIGHT - 3
        for i, row in enumerate(rows):
            y = top + 2 + i * ROW_HEIGHT
            exceeds_bound = abs(row.first - row.second) > test.bound
            colour = "conflict" if exceeds_bound else "ink"
            low, high = max(row.first - test.bound, 0), row.first + test.bound
            bound_area = QRectF(left + low * scale, y, (high - low) * scale, height)
            primitives.append(create_bar(bound_area, bound_fill))
            for j, value in enumerate((row.first, row.second)):
                bar_area = QRectF(left, y + 2 + 8 * j, value * scale, 7)
                primitives.append(create_bar(bar_area, bar_fills[j]))
            label = f"✕ {row.event}" if exceeds_bound else row.event
            draw_text(QRectF(MARGIN, y, left - MARGIN - 4, height), label, colour)
            values = f"{row.first:.2f}  {row.second:.2f}"
            draw_text(QRectF(left + width + 8, y, 84, height), values, colour)
        origin = complex(left, bottom - MARGIN + 4 - AXIS_HEIGHT)
        ticks = [
            Tick(left + value * scale, format_tick(value))
            for value in compute_round_ticks(0, min(width / scale, 1), int(width / 36))
        ]
        primitives += draw_y_axis(origin, origin.imag - top, [], AXIS_FONT_SIZE)
        primitives += draw_x_axis(origin, width, ticks, AXIS_FONT_SIZE, "probability")
        return Layer(primitives, zoom=zoom)
