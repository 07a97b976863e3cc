"""The cells of a region as one raster, in time proportional to its rows times its pixel columns."""

import math
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bytes, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import Box
from smviz.drawing.graph_map import Region
from smviz.drawing.picture import Paint, Raster
from smviz.drawing.run_map.colouring import Colouring
from smviz.drawing.run_map.layout import WordLayout
from smviz.learning.blue_fringe.learner import Partition

SAMPLE_COUNT = 4  # states whose colours are averaged in one pixel
PROMINENT_SET_SIZES = 1_000, 10_000
"""A prominent state takes all samples but one, less one for each size that its set exceeds."""
MIN_COVERAGE = 0.6  # the opacity of a pixel that one trace in many thousands passes through
# Sizes in pixels, at which the level of detail changes:
MIN_MARK_SIZE = 4  # cells are separated
MIN_SHAPE_WIDTH, MIN_SHAPE_HEIGHT = 32, 20  # a cell is drawn as a shape
FULL_BAND_HEIGHT = 24  # above this, most of a row's height goes to the gap for the edges


def compute_band_heights(row_heights: Floats) -> Floats:
    """Return the height of the cells in rows of `row_heights`, all in pixels."""
    heights = np.minimum(row_heights - 1, 0.15 * row_heights + 0.85 * FULL_BAND_HEIGHT - 1)
    return np.where(row_heights < MIN_MARK_SIZE, row_heights, heights)


class VisibleRows(NamedTuple):
    """The rows that have a pixel in a region. Lengths are in the region's pixels."""

    rows: Longs
    middles: Floats
    heights: Floats
    band_heights: Floats
    pixel_rows: Longs
    """For each row of device pixels, an index into `rows`, or `len(rows)` where it is blank."""


def find_visible_rows(layout: WordLayout, region: Region) -> VisibleRows:
    y = (np.arange(math.ceil(region.height * region.pixel_ratio)) + 0.5) / region.pixel_ratio
    last_row = len(layout.row_tops) - 2
    nearest_rows = layout.find_rows((y - region.origin.imag) / region.scale.y).clip(0, last_row)
    rows, indices = np.unique(nearest_rows, return_inverse=True)
    heights = (layout.row_tops[rows + 1] - layout.row_tops[rows]) * region.scale.y
    middles = layout.row_tops[rows] * region.scale.y + region.origin.imag + heights / 2
    band_heights = compute_band_heights(heights)
    is_in_band = abs(y - middles[indices]) <= band_heights[indices] / 2 + 1e-6
    return VisibleRows(
        rows, middles, heights, band_heights, np.where(is_in_band, indices, len(rows))
    )


class PixelSamples(NamedTuple):
    """What a region's raster needs from the layout. Arrays list the pixels that a cell touches."""

    pixels: Longs
    """Flat indices into `coverage`."""
    firsts: Ints
    ends: Ints
    """Each pixel holds the states in `range(first, end)`."""
    states: Ints
    """By [sample, pixel]."""
    coverage: Bytes
    """By [row, column], with a blank last row."""


def sample_pixels(layout: WordLayout, region: Region, visible: VisibleRows) -> PixelSamples:
    """Choose the states that colour each pixel of `region`. Shapes get no pixels."""
    ratio, rows = region.pixel_ratio, visible.rows[:, None]
    column_count = math.ceil(region.width * ratio)
    x = (np.arange(column_count + 1) / ratio - region.origin.real) / region.scale.x
    positions = layout.locate_points(rows, x[None])
    shares = layout.compute_covered_widths(rows, positions) * (region.scale.x * ratio)
    checkpoint()
    pixels = np.flatnonzero(np.diff(positions) > 1e-6)
    pixel_rows = pixels // column_count
    starts, ends = positions.take(pixels + pixel_rows), positions.take(pixels + pixel_rows + 1)
    firsts = starts.astype(np.int64)
    widths = layout.get_spans(firsts)[1] * region.scale.x
    is_separator = (widths >= MIN_MARK_SIZE) & (ends >= firsts + 1)
    is_shape = (visible.band_heights[pixel_rows] >= MIN_SHAPE_HEIGHT) & (widths >= MIN_SHAPE_WIDTH)
    is_drawn = ~(is_separator | is_shape)
    pixels, starts, ends = pixels[is_drawn], starts[is_drawn], ends[is_drawn]
    coverage = np.zeros((len(rows) + 1, column_count), np.uint8)
    opacities = MIN_COVERAGE + (1 - MIN_COVERAGE) * np.sqrt(shares.take(pixels).clip(0, 1))
    coverage.put(pixels, 255 * opacities)
    fractions = (np.arange(SAMPLE_COUNT)[:, None] + 0.5) / SAMPLE_COUNT
    states = (starts + (ends - starts) * fractions).astype(np.int32)
    return PixelSamples(
        pixels, starts.astype(np.int32), np.ceil(ends).astype(np.int32), states, coverage
    )


def draw_density(
    partition: Partition,
    colouring: Colouring,
    region: Region,
    visible: VisibleRows,
    samples: PixelSamples,
) -> list[Raster]:
    """Draw every cell of `region` that is too small to be a shape, in at most one raster."""
    if len(samples.pixels) == 0:
        return []
    states = samples.states.astype(np.int64)
    for prominent in filter(len, colouring.prominent_states):
        # Both arrays are sorted, so the shorter one is searched for in the longer.
        if len(prominent) < len(samples.pixels):
            hits = samples.ends.searchsorted(prominent.astype(np.int32), side="right")
            hits, candidates = hits.clip(max=len(samples.pixels) - 1), prominent
        else:
            hits = np.arange(len(samples.pixels))
            candidates = prominent.take(prominent.searchsorted(samples.firsts), mode="clip")
        is_inside = (samples.firsts[hits] <= candidates) & (candidates < samples.ends[hits])
        count = SAMPLE_COUNT - 1 - sum(len(prominent) > size for size in PROMINENT_SET_SIZES)
        states[:count, hits[is_inside]] = candidates[is_inside]
    codes = np.full((SAMPLE_COUNT, *samples.coverage.shape), len(colouring.palette), np.uint8)
    for plane, plane_states in zip(codes, states, strict=True):
        checkpoint()
        roots = partition.find_roots(plane_states)
        plane.put(samples.pixels, colouring.compute_codes(plane_states, roots))
    ratio = region.pixel_ratio
    width, height = samples.coverage.shape[1] / ratio, len(visible.pixel_rows) / ratio
    box = Box(complex(width, height) / 2, width, height)
    palette = [*colouring.palette, Paint("paper", 0)]
    return [Raster(box, codes, palette, samples.coverage, visible.pixel_rows)]


class RegionSampler:
    """Caches the samples of the last region, which stays the same while the user steps."""

    def __init__(self, layout: WordLayout) -> None:
        self.layout = layout
        self._cached: tuple[Region, VisibleRows, PixelSamples] | None = None

    def sample_region(self, region: Region) -> tuple[VisibleRows, PixelSamples]:
        cached = self._cached  # read once, since any thread may replace it
        if cached is None or cached[0] != region:
            visible = find_visible_rows(self.layout, region)
            cached = self._cached = region, visible, sample_pixels(self.layout, region, visible)
        return cached[1:]
