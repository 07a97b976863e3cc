"""The drawing primitives of a timeline plot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics

from smviz.core.arrays import Floats
from smviz.debugging.target import Grade
from smviz.drawing.axes import Tick, compute_round_ticks, draw_x_axis, draw_y_axis, format_tick
from smviz.drawing.picture import Layer, Paint, Pen, Polygon, Polyline, Primitive
from smviz.qt.canvas.chart import (
    LEFT_MIDDLE,
    create_bar,
    create_circle,
    create_line,
    create_text,
    to_complex,
)
from smviz.viewmodels.timeline import Timeline

MARGIN = 9
MAX_BINS = 120  # applies when bins contain several steps; more bins are slow to paint
CROSS_PATH = np.array([-1, 1, 0, -1j, 1j])


class TimelineGeometry(NamedTuple):
    plot_area: QRectF
    bands: dict[str, QRectF]
    height: int
    step_count: int
    font: QFont
    axis_font_size: int

    def get_step_x(self, step_index: float) -> float:
        return self.plot_area.left() + self.plot_area.width() * step_index / self.step_count


class TimelinePictureBuilder:
    """Builder of a timeline's primitives, which aggregates steps into bins of a few pixels.

    A second run has dashed curves, hollow points and the lower half of each strip.
    """

    def __init__(self, timelines: Sequence[Timeline], geometry: TimelineGeometry) -> None:
        self.geometry = geometry
        self.primitives: list[Primitive] = []
        self.timelines = timelines
        self.bands = geometry.bands
        self._bands_with_axis: set[str] = set()
        max_bin_count = max(int(geometry.plot_area.width()) // 3, 1)
        bins = (
            geometry.step_count
            if geometry.step_count <= max_bin_count
            else min(max_bin_count, MAX_BINS)
        )
        self.bin_edges = np.arange(bins + 1) * geometry.step_count // bins
        self.left = geometry.plot_area.left()
        self.step_width = geometry.plot_area.width() / geometry.step_count

    def build_layer(self) -> Layer:
        for band in self.bands.values():
            self._draw_bar(band, "faint", 0.07)
        self._draw_title("grades", ("■ right", "selected"), ("✕ wrong", "conflict"))
        self._draw_title("merges", ("■ evidence", "trial"), ("■ none", "faint"))
        self._draw_title("states", ("states left", "ink"), ("red", "red"))
        self._draw_title("scores", ("● score", "ink"), ("+ lead", "trial"))
        self._draw_title("accuracy", ("balanced accuracy", "ink"))
        self._draw_step_axis()
        for run_index, timeline in enumerate(self.timelines):
            if len(timeline):
                self._draw_merges(timeline, run_index)
                self._draw_grades(timeline, run_index)
                self._draw_curves(timeline, run_index)
                self._draw_scores(timeline, run_index)
                self._draw_markers(timeline)
        if not any(timeline.accuracy or timeline.has_test_traces for timeline in self.timelines):
            self._draw_text("  No test traces: see Evaluate.", self.bands["accuracy"], "faint")
        return Layer(self.primitives)

    def _draw_bar(self, area: QRectF, colour: str, alpha: float = 1) -> None:
        if not area.isEmpty():
            self.primitives.append(create_bar(area, Paint(colour, alpha)))

    def _draw_text(
        self, text: str, area: QRectF, colour: str, alignment: Qt.AlignmentFlag = LEFT_MIDDLE
    ) -> None:
        self.primitives.append(create_text(text, area, colour, self.geometry.font, alignment))

    def _draw_cross(self, centre: complex, arm: complex, pen: Pen) -> None:
        self.primitives.append(Polyline(centre + arm * CROSS_PATH, pen))

    def _draw_title(self, band: str, *parts: tuple[str, str]) -> None:
        if band not in self.bands:
            return
        area = QRectF(self.bands[band])
        area.moveLeft(MARGIN)
        for text, colour in parts:
            self._draw_text(text, area, colour)
            area.translate(QFontMetrics(self.geometry.font).horizontalAdvance(text + "  "), 0)

    def _draw_step_axis(self) -> None:
        area, font_size = self.geometry.plot_area, self.geometry.axis_font_size
        max_count = int(area.width() / (3.5 * font_size))
        ticks = [
            Tick(self.geometry.get_step_x(step - 0.5), format_tick(step))
            for step in compute_round_ticks(1, self.geometry.step_count, max_count, min_step=1)
        ]
        self.primitives += draw_x_axis(
            to_complex(area.bottomLeft()), area.width(), ticks, font_size
        )
        title_area = QRectF(
            MARGIN, area.bottom(), area.left(), self.geometry.height - area.bottom()
        )
        self._draw_text("step", title_area, "faint")

    def _draw_value_axis(self, band: str, values: Sequence[tuple[float, str]]) -> None:
        """Draw the (fraction of the height, label) pairs `values`, once for each `band`."""
        if band in self._bands_with_axis:
            return
        self._bands_with_axis.add(band)
        area = self.bands[band].adjusted(0, 2, 0, -2)
        font_size = round(0.85 * self.geometry.axis_font_size)
        ticks = [Tick(area.bottom() - area.height() * fraction, text) for fraction, text in values]
        self.primitives += draw_y_axis(
            to_complex(area.bottomLeft()), area.height(), ticks, font_size
        )

    def _reduce_bins(self, reducer: np.ufunc, values: np.ndarray) -> Floats:
        binned: Floats = reducer.reduceat(
            values.astype(np.float64), self._get_bin_starts(len(values))
        )
        return binned

    def _get_bin_starts(self, steps: int) -> np.ndarray:
        starts: np.ndarray = self.bin_edges[self.bin_edges < steps]
        return starts

    def _compute_strip(self, band: str, run_index: int) -> QRectF:
        """Return the part of `band` that belongs to the timeline `run_index`."""
        strip = QRectF(self.bands[band])
        height = strip.height() / len(self.timelines)
        strip.moveTop(strip.top() + run_index * height)
        strip.setHeight(height - (len(self.timelines) > 1))
        return strip

    def _compute_bin_extents(self, step_count: int) -> tuple[Floats, Floats]:
        """Return the left and right x of each bin. Wide bins have a gap between them."""
        edges = np.append(self._get_bin_starts(step_count), step_count)
        x = np.round(self.left + self.step_width * edges)
        return x[:-1], x[1:] - (np.diff(x) > 6)

    def _draw_histogram(
        self, strip: QRectF, step_count: int, fractions: Floats, paint: Paint
    ) -> None:
        """Draw a bar for each bin as one polygon, which paints far faster than rectangles."""
        if fractions.any():
            left, right = self._compute_bin_extents(step_count)
            bottom, top = 1j * strip.bottom(), 1j * (strip.bottom() - strip.height() * fractions)
            corners = np.column_stack([left + bottom, left + top, right + top, right + bottom])
            self.primitives.append(Polygon(corners[fractions > 0].ravel(), paint))

    def _draw_merges(self, timeline: Timeline, run_index: int) -> None:
        merges, no_evidence_counts = (
            self._reduce_bins(np.add, x) for x in (timeline.merge_mask, timeline.no_evidence_mask)
        )
        strip = self._compute_strip("merges", run_index)
        for counts, paint in (
            (merges, Paint("faint", 0.45)),
            (merges - no_evidence_counts, Paint("trial")),
        ):
            self._draw_histogram(strip, len(timeline), counts / max(merges.max(), 1), paint)
        if len(self.timelines) == 1 and merges.max() > 1:
            self._draw_value_axis("merges", [(1, f"×{merges.max():,.0f}")])

    def _draw_grades(self, timeline: Timeline, run_index: int) -> None:
        if timeline.grades is None:
            return
        wrong, right = (
            self._reduce_bins(np.maximum, x)
            for x in (timeline.wrong_mask, timeline.grades == Grade.RIGHT)
        )
        strip = self._compute_strip("grades", run_index)
        self._draw_histogram(strip, len(timeline), right, Paint("selected", 0.7))
        self._draw_histogram(strip, len(timeline), 1 - right, Paint("conflict", 0.16))
        left_edges, right_edges = self._compute_bin_extents(len(timeline))
        for index in np.flatnonzero(wrong).tolist():
            width = right_edges.item(index) - left_edges.item(index)
            cell = QRectF(left_edges.item(index), strip.top(), width, strip.height())
            padding = max(cell.height() - cell.width(), 0) / 2
            cell.adjust(-padding, 0, padding, 0)
            self._draw_bar(cell, "conflict")
            arm = min(cell.height() * 0.3, 4) * (1 + 1j)
            self._draw_cross(to_complex(cell.center()), arm, Pen(Paint("paper"), 1.6))

    def _compute_points(
        self, band: str, step_index: np.ndarray, fractions: np.ndarray
    ) -> np.ndarray:
        band_area = self.bands[band].adjusted(0, 2, 0, -2)
        x = band_area.left() + band_area.width() * step_index / self.geometry.step_count
        points: np.ndarray = x + 1j * (band_area.bottom() - band_area.height() * fractions)
        return points

    def _draw_curves(self, timeline: Timeline, run_index: int) -> None:
        max_state_count = max(len(item.run.graph) for item in self.timelines)
        step_index = np.append(self._get_bin_starts(len(timeline)), len(timeline))
        curves = [
            ("states", step_index, timeline.states_left[step_index] / max_state_count, "ink"),
            ("states", step_index, timeline.red_counts[step_index] / max_state_count, "red"),
        ]
        if run_index == 0:
            top = compute_round_ticks(0, max_state_count, 5, min_step=1)[-1]
            self._draw_value_axis("states", [(top / max_state_count, format_tick(top)), (0, "0")])
        if timeline.accuracy is not None:
            self._draw_value_axis("accuracy", [(1, "1"), (0, "0")])
            band = self.bands["accuracy"]
            start = complex(band.left(), band.center().y())
            self.primitives.append(create_line(start, start + band.width(), Pen(Paint("line"), 1)))
            curves.append(("accuracy", *timeline.accuracy, "ink"))
        for band_name, x, fractions, colour in curves:
            pen = Pen(Paint(colour), 1.6, (3, 2.5) if run_index else ())
            self.primitives.append(Polyline(self._compute_points(band_name, x, fractions), pen))

    def _draw_scores(self, timeline: Timeline, run_index: int) -> None:
        """Draw the maximum score and score margin of each bin on an arcsinh scale."""
        all_scores = np.arcsinh(
            np.concatenate([x for e in self.timelines for x in (e.scores, e.score_margins)])
        )
        low, high = np.nanmin(np.append(all_scores, 0)), np.nanmax(np.append(all_scores, 1))
        if run_index == 0:
            top = compute_round_ticks(0, float(np.sinh(high)), 5)[-1]
            ticks = [((np.arcsinh(x) - low) / (high - low), format_tick(x)) for x in (top, 0)]
            self._draw_value_axis("scores", ticks)
        bin_centres = (self.bin_edges[:-1] + self.bin_edges[1:]) / 2
        size = 3.0 if len(self.bin_edges) < 100 else 1.3
        for values, colour in (
            (timeline.scores, "ink"),
            (timeline.score_margins, "trial"),
        ):
            best = (np.arcsinh(self._reduce_bins(np.fmax, values)) - low) / (high - low)
            known = np.flatnonzero(~np.isnan(best))
            pen = Pen(Paint(colour), size / 2.2)
            fill = Paint("paper" if run_index else colour)
            for point in self._compute_points("scores", bin_centres[known], best[known]).tolist():
                centre = point + (2 * run_index - len(self.timelines) + 1) * size
                if values is timeline.scores:
                    self.primitives.append(create_circle(centre, size, pen, fill))
                else:
                    self._draw_cross(centre, size + 1, pen)

    def _draw_markers(self, timeline: Timeline) -> None:
        """Draw a triangle for each override and a diamond for each bookmark, above the bands."""
        for steps, shape, colour in (
            (timeline.overridden_steps, [-5 - 8j, 5 - 8j, 0], "trial"),
            (timeline.run.annotations.bookmarks, [-9j, 4 - 4.5j, 0, -4 - 4.5j], "ink"),
        ):
            for step in steps:
                tip = complex(self.geometry.get_step_x(step - 0.5), self.geometry.plot_area.top())
                self.primitives.append(Polygon(tip + np.array(shape), Paint(colour)))
