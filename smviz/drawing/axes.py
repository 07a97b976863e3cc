"""Chart axes with round ticks and titles, as drawing primitives."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smviz.drawing.picture import CentredText, Paint, Pen, Polyline, Primitive
from smviz.drawing.text import estimate_text_size

AXIS_PEN = Pen(Paint("faint"), 1)
GRID_PEN = Pen(Paint("line"), 1)
TICK_LENGTH = 4  # pixels


class Tick(NamedTuple):
    position: float
    """In pixels, along the axis."""
    label: str


def compute_round_ticks(
    low: float, high: float, max_count: int, min_step: float = 0
) -> list[float]:
    """Return the multiples from `low` to `high` of a step that is 1, 2 or 5 times a power of 10.

    The step is the smallest, from `min_step`, that gives at most `max_count` (at least 2) values.
    """
    if high <= low:
        return [low]
    max_count = max(max_count, 2)
    exponent = math.floor(math.log10(max((high - low) / max_count, min_step)))
    while True:
        for factor in 1, 2, 5:
            step = factor * 10.0**exponent
            first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
            if step >= min_step and last - first < max_count:
                return [round(index * step, 1 - exponent) for index in range(first, last + 1)]
        exponent += 1


def compute_power_ticks(high: float, max_count: int) -> list[float]:
    """Return 0 and evenly thinned powers of 10 up to `high`: at most `max_count` values."""
    power_count = math.floor(math.log10(high)) + 1 if high >= 1 else 0
    stride = max(math.ceil(power_count / max(max_count - 1, 1)), 1)
    return [0, *(10.0**power for power in reversed(range(power_count - 1, -1, -stride)))]


def format_tick(value: float) -> str:
    """Format `value` briefly, with the suffix k, M or G from 10,000."""
    if abs(value) >= 1e4:
        for unit, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
            if abs(value) >= unit:
                return f"{value / unit:g}{suffix}"
    return f"{value:,g}"


def _draw_line(start: complex, end: complex, pen: Pen = AXIS_PEN) -> Polyline:
    return Polyline(np.array([start, end], np.complex128), pen)


def _draw_label(text: str, centre: complex, font_size: int) -> CentredText:
    width = estimate_text_size(text, font_size)[0]
    return CentredText(text, centre, 1.1 * width, Paint("faint"), font_size)


def draw_x_axis(
    start: complex, length: float, ticks: Sequence[Tick], font_size: int, title: str = ""
) -> list[Primitive]:
    """Draw an axis rightwards from `start`, with the labels and then `title` below it."""
    primitives: list[Primitive] = [_draw_line(start, start + length)]
    for x, label in ticks:
        point = complex(x, start.imag)
        primitives.append(_draw_line(point, point + 1j * TICK_LENGTH))
        primitives.append(
            _draw_label(label, point + 1j * (TICK_LENGTH + 0.7 * font_size), font_size)
        )
    if title:
        centre = start + complex(length / 2, TICK_LENGTH + 1.9 * font_size)
        primitives.append(_draw_label(title, centre, font_size))
    return primitives


def draw_y_axis(
    start: complex,
    length: float,
    ticks: Sequence[Tick],
    font_size: int,
    title: str = "",
    grid_width: float = 0,
) -> list[Primitive]:
    """Draw an axis upwards from `start`, with the labels on its left and `title` above it.

    A tick is skipped if its label would overlap that of an earlier one.
    """
    primitives: list[Primitive] = []
    positions: list[float] = []
    for y, label in ticks:
        if any(abs(y - position) < font_size for position in positions):
            continue
        positions.append(y)
        point = complex(start.real, y)
        if grid_width:
            primitives.append(_draw_line(point, point + grid_width, GRID_PEN))
        primitives.append(_draw_line(point, point - TICK_LENGTH))
        offset = TICK_LENGTH + 2 + estimate_text_size(label, font_size)[0] / 2
        primitives.append(_draw_label(label, point - offset, font_size))
    primitives.append(_draw_line(start, start - 1j * length))
    if title:
        offset = estimate_text_size(title, font_size)[0] / 2
        primitives.append(
            _draw_label(title, start + complex(offset, -length - font_size), font_size)
        )
    return primitives
