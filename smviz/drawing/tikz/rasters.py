"""TikZ statements for a raster. A .tex file cannot embed an image, so it becomes rectangles."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from smviz.core.arrays import Longs
from smviz.drawing.palette import Theme
from smviz.drawing.picture import Raster, format_decimal
from smviz.drawing.raster import compute_rgba
from smviz.drawing.tikz.syntax import Transform

MAX_RUNS = 12_000  # the resolution is halved until a raster has no more runs
RUNS_PER_PATH = 10  # TikZ takes quadratic time in the length of a path
CHANNEL_STEP = 17  # gives 16 levels from 0 to 255


def _halve_resolution(pixels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the mean of each block of 2 by 2 `pixels`. An odd last row or column is repeated."""
    padded = np.pad(pixels, [(0, len(pixels) % 2), (0, pixels.shape[1] % 2), (0, 0)], "edge")
    rows = padded[::2] + padded[1::2]
    return np.asarray((rows[:, ::2] + rows[:, 1::2]) / 4, np.float32)


def _find_runs(pixels: NDArray[np.float32]) -> Longs:
    """Return (RGBA, left, right, top, bottom) for each run of equal premultiplied `pixels`.

    Equal adjacent rows are joined, and transparent runs are omitted.
    """
    straight = pixels / np.maximum(pixels[..., 3:], 1)
    straight[..., 3] = pixels[..., 3]
    quantized = (straight / CHANNEL_STEP).round().astype(np.uint8) * np.uint8(CHANNEL_STEP)
    values = quantized.view(">u4")[..., 0].astype(np.int64) * (quantized[..., 3] > 0)
    row_count, column_count = values.shape
    tops = np.flatnonzero(np.diff(values, axis=0, prepend=-1).any(axis=1))
    bottoms = np.append(tops[1:], row_count)
    values = values[tops]
    rows, lefts = np.nonzero(np.diff(values, axis=1, prepend=-1))
    rights = np.roll(lefts, -1)
    rights[rights == 0] = column_count
    runs = np.column_stack([values[rows, lefts], lefts, rights, tops[rows], bottoms[rows]])
    return np.asarray(runs[runs[:, 0] > 0], np.int64)


def iter_raster_statements(raster: Raster, theme: Theme, transform: Transform) -> Iterator[str]:
    """Yield paths that fill the runs of `raster`, at a resolution that TeX's memory can hold."""
    pixels = compute_rgba(raster, theme).astype(np.float32)
    pixels[..., :3] *= pixels[..., 3:]
    while len(runs := _find_runs(pixels)) > MAX_RUNS:
        pixels = _halve_resolution(pixels)
    centre, width, height = raster.box
    origin = centre - complex(width, height) / 2
    x_step, y_step = width / pixels.shape[1], height / len(pixels)
    rectangles = defaultdict(list)
    for colour, left, right, top, bottom in runs.tolist():
        corners = complex(left * x_step, top * y_step), complex(right * x_step, bottom * y_step)
        rectangles[colour].append(
            " rectangle ".join(transform.format_point(origin + corner) for corner in corners)
        )
    for colour, routes in rectangles.items():
        yield rf"\definecolor{{pixel}}{{HTML}}{{{colour >> 8:06X}}}"
        opacity = format_decimal((colour & 255) / 255)
        for start in range(0, len(routes), RUNS_PER_PATH):
            route = " ".join(routes[start : start + RUNS_PER_PATH])
            yield rf"\fill[pixel, opacity={opacity}] {route};"
