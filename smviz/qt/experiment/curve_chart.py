"""The chart of learning curves, in which every point opens a run."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from smviz.drawing.picture import Layer, Paint, Pen, Primitive
from smviz.experiments.curves import CurveTarget, draw_curves
from smviz.qt import rich_text, theme
from smviz.qt.canvas.chart import Chart, create_circle, to_complex
from smviz.rendering.painting import FigurePainter
from smviz.viewmodels.experiment_report import ExperimentReport

PICK_RADIUS = 12  # pixels
MEAN_RADIUS = 5  # within it, a mean covers the runs below it


class CurveChart(Chart):
    run_requested = Signal(object)
    """Carries a `FinishedRun`."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Learning curves", mouseTracking=True)
        self.setMinimumHeight(10 * self.fontMetrics().height())
        self._report: ExperimentReport | None = None
        self._layout_key: object = None
        self._drawing: tuple[list[Primitive], list[CurveTarget]] = [], []
        self._hovered: CurveTarget | None = None

    def show_report(self, report: ExperimentReport) -> None:
        self._report, self._layout_key, self._hovered = report, None, None
        self.update()

    def get_drawing(self) -> tuple[list[Primitive], list[CurveTarget]]:
        layout_key = self.width(), self.height(), self.axis_font_size
        if self._report and layout_key != self._layout_key:
            self._layout_key, self._hovered = layout_key, None
            self._drawing = draw_curves(self._report.curves, *layout_key)
        return self._drawing

    def build_layer(self) -> Layer:
        return Layer(self.get_drawing()[0])

    def paint_chart(self, painter: QPainter) -> None:
        super().paint_chart(painter)
        if self._hovered:
            ring = create_circle(self._hovered.position, 7, Pen(Paint("selected"), 2), None)
            FigurePainter(painter, theme.get_current_theme()).paint_layer(Layer([ring]))

    def _find_target(self, position: QPointF) -> CurveTarget | None:
        point = to_complex(position)

        def get_priority(target: CurveTarget) -> tuple[bool, float]:
            distance = abs(target.position - point)
            return not (target.point and distance <= MEAN_RADIUS), distance

        nearby = [
            item for item in self.get_drawing()[1] if abs(item.position - point) <= PICK_RADIUS
        ]
        return min(nearby, key=get_priority, default=None)

    def _set_hovered_target(self, target: CurveTarget | None) -> None:
        if target is not self._hovered:
            self._hovered = target
            cursors = Qt.CursorShape
            self.setCursor(cursors.PointingHandCursor if target else cursors.ArrowCursor)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_hovered_target(self._find_target(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered_target(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        target = self._find_target(event.position())
        if target and event.button() == Qt.MouseButton.LeftButton:
            self.run_requested.emit(target.run)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._report:
            target = self._find_target(QPointF(event.pos()))
            text = rich_text.format_tooltip(self._report.describe_target(target)) if target else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)
