"""Learning curves: the mean of a measure by training size, or by source, with every run."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from smviz.drawing.axes import Tick, compute_round_ticks, draw_x_axis, draw_y_axis, format_tick
from smviz.drawing.figure import Box
from smviz.drawing.palette import get_category_colour
from smviz.drawing.picture import (
    Layer,
    Paint,
    Pen,
    Picture,
    Polygon,
    Polyline,
    Primitive,
    Rectangle,
    TextLine,
)
from smviz.drawing.text import abbreviate_texts, estimate_text_size
from smviz.experiments.analysis import ExperimentAnalysis, FinishedRun, group_runs
from smviz.experiments.definition import PlannedRun
from smviz.experiments.outcomes import Measure
from smviz.experiments.statistics import Estimate

MAX_DRAWN_RUNS = 1500
"""Above this many runs, each mean shows evenly spaced quantiles of its runs."""
MIN_LOG_RATIO = {"x": 8, "y": 200}
_DASHES: tuple[tuple[float, ...], ...] = (), (4, 2.5), (0.5, 2.2)
_MARKERS = (16, 0, 1.0), (4, 0.125, 1.25), (3, -0.25, 1.35), (4, 0, 1.3), (3, 0.25, 1.35)
"""Regular polygons: the corner count, the rotation in turns, and the relative radius."""


class CurvePoint(NamedTuple):
    variant_index: int
    x: int
    """A training size, or the index of a category."""
    estimate: Estimate
    runs: Sequence[tuple[float, FinishedRun]]
    """Runs with their values, in ascending order."""


class LearningCurves(NamedTuple):
    measure: Measure
    labels: Sequence[str]
    points: Sequence[CurvePoint]
    categories: Sequence[str]
    """The names of the sources, or empty if the x axis has several training sizes."""


class CurveTarget(NamedTuple):
    """A clickable position. That of a mean has the run whose value is nearest to it."""

    position: complex
    run: FinishedRun
    point: CurvePoint | None = None


def compute_curves(analysis: ExperimentAnalysis, measure: Measure) -> LearningCurves:
    definition = analysis.definition
    source_indices = sorted({run.plan.case.source_index for run in analysis.runs})
    has_curves = len(definition.train_sizes) > 1

    def get_key(plan: PlannedRun) -> tuple[int, int]:
        source_index, train_size, _ = plan.case
        x = train_size if has_curves and train_size else source_indices.index(source_index)
        return plan.variant_index, x

    groups, points = group_runs(analysis.runs, get_key), []
    for (variant_index, x), runs in sorted(groups.items()):
        if estimate := analysis.estimate_measure(runs, measure):
            values = [(v, run) for run in runs if (v := measure.get_value(run.outcome)) is not None]
            values.sort(key=lambda item: item[0])
            count = min(len(values), max(MAX_DRAWN_RUNS // len(groups), 2))
            indices = np.linspace(0, len(values) - 1, count).round().astype(int).tolist()
            points.append(CurvePoint(variant_index, x, estimate, [values[i] for i in indices]))
    names = [definition.sources[index].name for index in source_indices]
    categories = [] if has_curves else names
    return LearningCurves(measure, definition.variant_labels, points, categories)


def _draw_marker(variant_index: int, centre: complex, radius: float) -> Polygon:
    corner_count, rotation, scale = _MARKERS[variant_index % len(_MARKERS)]
    corners = np.exp(2j * np.pi * (np.arange(corner_count) / corner_count + rotation))
    return Polygon(centre + scale * radius * corners, Paint(get_category_colour(variant_index)))


def _get_pen(variant_index: int) -> Pen:
    dashes = _DASHES[variant_index % len(_DASHES)]
    return Pen(Paint(get_category_colour(variant_index)), 1.8, dashes)


def _draw_legend(
    curves: LearningCurves, width: float, max_height: float, font_size: int
) -> tuple[list[Primitive], float]:
    """Return the legend, which wraps at `width`, and its height."""
    primitives: list[Primitive] = []
    names, line_height = abbreviate_texts(curves.labels, 44), 1.5 * font_size
    x, y = float(font_size), line_height * 0.8
    for index, label in enumerate(curves.labels):
        text_width = estimate_text_size(names[label], font_size)[0]
        if index and x + 2.6 * font_size + text_width > width:
            x, y = font_size, y + line_height
        if y > max_height:
            text = f"and {len(curves.labels) - index:,} more"
            primitives.append(TextLine((text,), complex(x, y), width, "faint", font_size))
            break
        start = complex(x, y)
        if not curves.categories:
            primitives.append(Polyline(start + np.array([0j, 2.2 * font_size]), _get_pen(index)))
        primitives.append(_draw_marker(index, start + 1.1 * font_size, 0.3 * font_size))
        start += 2.6 * font_size
        primitives.append(TextLine((names[label],), start, 1.1 * text_width, "ink", font_size))
        x = start.real + text_width + font_size
    return primitives, y + line_height / 2


def _build_y_scale(
    curves: LearningCurves, bottom: float, height: float, font_size: int
) -> tuple[Callable[[float], float], list[Tick]]:
    values = [value for point in curves.points for value, _ in point.runs]
    max_ticks = int(height / (2.4 * font_size))
    is_log = min(values) > 0 and max(values) / min(values) > MIN_LOG_RATIO["y"]
    bounds = [bound for point in curves.points for bound in point.estimate[1:3] if bound]
    if is_log:
        low, high = math.log10(min(values)), math.log10(max(values + bounds))
        ticks = [10.0**power for power in compute_round_ticks(low, high, max_ticks, 1)]
    else:
        low, high = min(values + bounds), max(values + bounds)
        if curves.measure.is_binary or not curves.measure.is_fraction or high == low:
            low, high = 0, max(high, 1) if curves.measure.is_fraction else high or 1
        ticks = compute_round_ticks(low, high, max_ticks)

    def get_y(value: float) -> float:
        position = math.log10(max(value, 10**low)) if is_log else max(value, low)
        return bottom - height * (0.04 + 0.92 * (position - low) / (high - low))

    return get_y, [Tick(get_y(value), format_tick(value)) for value in ticks]


def _build_x_scale(
    curves: LearningCurves, left: float, width: float, font_size: int
) -> tuple[dict[int, float], float, list[Tick], str]:
    """Return the position of each x, the width that its variants may use, the ticks and a title."""
    xs = sorted({point.x for point in curves.points})
    if curves.categories:
        spacing = width / len(xs)
        positions = {x: left + (index + 0.5) * spacing for index, x in enumerate(xs)}
        names = _shorten_names(curves.categories, max(int(spacing / (0.62 * font_size)), 8))
        labels, title, group_width = [names[x] for x in xs], "Sample", min(0.7 * spacing, 240)
    else:
        is_log = xs[-1] >= MIN_LOG_RATIO["x"] * xs[0]
        scaled = np.log(xs) if is_log else np.array(xs, np.float64)
        fractions = (scaled - scaled[0]) / np.ptp(scaled) if xs[1:] else np.array([0.5])
        positions = dict(zip(xs, (left + width * (0.08 + 0.84 * fractions)).tolist(), strict=True))
        labels = [format_tick(x) for x in xs]
        title = "Training words (logarithmic)" if is_log else "Training words"
        spacing = 0.84 * width * np.diff(fractions).min(initial=1)
        group_width = min(0.5 * spacing, 0.14 * width, 1.1 * font_size * len(curves.labels))
    ticks, occupied_until = [], -math.inf
    for position, label in zip(positions.values(), labels, strict=True):
        radius = estimate_text_size(label, font_size)[0] / 2
        if position - radius > occupied_until:
            ticks.append(Tick(position, label))
            occupied_until = position + radius
    return positions, group_width, ticks, title


def _shorten_names(names: Sequence[str], limit: int) -> list[str]:
    """Return `names` without the directory that they share, abbreviated to about `limit`."""
    directory = names[0][: max(names[0].rfind("/"), names[0].rfind("\\")) + 1]
    if all(name.startswith(directory) for name in names):
        names = [name.removeprefix(directory) for name in names]
    abbreviations = abbreviate_texts(names, limit)
    return [abbreviations[name] for name in names]


def draw_curves(
    curves: LearningCurves, width: float, height: float, font_size: int
) -> tuple[list[Primitive], list[CurveTarget]]:
    """Draw the runs as dots, and their means as markers with bars for the 95 % intervals."""
    if not curves.points:
        return [], []
    primitives, legend_height = _draw_legend(curves, width, height / 4, font_size)
    left, top, bottom = 4.2 * font_size, legend_height + 2 * font_size, height - 3.3 * font_size
    plot_width, plot_height = max(width - left - font_size, 1), max(bottom - top, 1)
    get_y, y_ticks = _build_y_scale(curves, bottom, plot_height, font_size)
    positions, group_width, x_ticks, x_title = _build_x_scale(curves, left, plot_width, font_size)
    origin, y_title = complex(left, bottom), f"{curves.measure.title}: runs, mean and 95 % interval"
    primitives += draw_y_axis(origin, plot_height, y_ticks, font_size, y_title, plot_width)
    primitives += draw_x_axis(origin, plot_width, x_ticks, font_size, x_title)

    slot_width = group_width / len(curves.labels)
    run_targets, mean_targets = [], []
    foreground: list[Primitive] = []
    lines: dict[int, list[complex]] = {}
    for point in curves.points:
        index, (mean, low, high, _) = point.variant_index, point.estimate
        x = positions[point.x] - group_width / 2 + (index + 0.5) * slot_width
        colour = get_category_colour(index)
        for value, run in point.runs:
            jitter = (run.plan.case.seed * 0.618 + run.plan.case.source_index * 0.382 + 0.5) % 1
            centre = complex(x + (jitter - 0.5) * min(0.8 * slot_width, 24), get_y(value))
            primitives.append(Rectangle(Box(centre, 4, 4), 2, None, Paint(colour, 0.45)))
            run_targets.append(CurveTarget(centre, run))
        if low is not None and high is not None:
            ends = [complex(x + dx, get_y(y)) for y in (low, high) for dx in (0, -3, 3, 0)]
            foreground.append(Polyline(np.array(ends), Pen(Paint(colour), 1.3)))
        centre = complex(x, get_y(mean))
        lines.setdefault(index, []).append(centre)
        foreground.append(_draw_marker(index, centre, 0.34 * font_size))
        nearest_run = min(point.runs, key=lambda item: abs(item[0] - mean))[1]
        mean_targets.append(CurveTarget(centre, nearest_run, point))
    if not curves.categories:
        primitives += [
            Polyline(np.array(line), _get_pen(index)) for index, line in lines.items() if line[1:]
        ]
    return primitives + foreground, mean_targets + run_targets


def build_curves_picture(curves: LearningCurves) -> Picture:
    width, height = 720, 420
    return Picture(
        width, height, [Layer(draw_curves(curves, width, height, 13)[0])], "Learning curves"
    )
