"""Draws any number of filled boxes in time that depends on the pixels they cover."""

import math

import numpy as np

from smviz.drawing.figure import Box, Points
from smviz.drawing.graph_map import Region
from smviz.drawing.picture import Paint, Raster

MAX_STAMPED_PIXELS = 400  # a larger box is filled by a slice


class BoxRaster:
    """A transparent raster over `region`. Each box covers at least one pixel."""

    def __init__(self, region: Region) -> None:
        self._region = region
        shape = math.ceil(region.height), math.ceil(region.width)
        self._codes = np.zeros(shape, np.uint8)
        self._palette = [Paint("paper", 0)]

    def fill_boxes(self, centres: Points, sizes: Points, paint: Paint) -> None:
        """Fill the boxes with `centres` and `sizes` in map coordinates."""
        code, (height, width) = len(self._palette), self._codes.shape
        self._palette.append(paint)
        centres, sizes = self._region.to_pixels(centres), sizes * self._region.scale.x
        widths, heights = np.maximum(sizes.real.round(), 1), np.maximum(sizes.imag.round(), 1)
        left, top = (centres.real - widths / 2).round(), (centres.imag - heights / 2).round()
        right = np.clip(left + widths, 0, width).astype(np.int64)
        bottom = np.clip(top + heights, 0, height).astype(np.int64)
        left, top = left.clip(0, width).astype(np.int64), top.clip(0, height).astype(np.int64)
        areas = (right - left) * (bottom - top)
        for i in np.flatnonzero(areas > MAX_STAMPED_PIXELS).tolist():
            self._codes[top[i] : bottom[i], left[i] : right[i]] = code
        is_stamped = (areas > 0) & (areas <= MAX_STAMPED_PIXELS)
        starts = (top * width + left)[is_stamped]
        shapes = ((bottom - top) * (MAX_STAMPED_PIXELS + 1) + right - left)[is_stamped]
        for shape in np.flatnonzero(np.bincount(shapes)).tolist():
            row_count, column_count = divmod(shape, MAX_STAMPED_PIXELS + 1)
            stamp = (np.arange(row_count)[:, None] * width + np.arange(column_count)).ravel()
            self._codes.reshape(-1)[starts[shapes == shape, None] + stamp] = code

    def to_raster(self) -> Raster:
        height, width = self._codes.shape
        return Raster(Box(complex(width, height) / 2, width, height), self._codes, self._palette)
