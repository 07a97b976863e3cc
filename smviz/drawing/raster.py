"""Converts a `Raster` to pixels and to PNG."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from smviz.drawing.palette import Theme
from smviz.drawing.picture import Raster


def compute_rgba(raster: Raster, theme: Theme) -> NDArray[np.uint8]:
    """Return the raster's pixels by [row, column, channel], with straight alpha."""
    colours = [
        [*bytes.fromhex(theme.get_colour(paint.colour)[1:]), round(255 * paint.alpha)]
        for paint in raster.palette
    ]
    table = np.array(colours, np.uint8)
    if raster.codes.ndim == 3:
        pixels = _average_samples(table, raster.codes)
    else:
        packed = table.view(np.uint32)[:, 0]
        pixels = packed[np.ascontiguousarray(raster.codes)][..., None].view(np.uint8)
    if raster.coverage is not None:
        pixels[..., 3] = (pixels[..., 3].astype(np.uint16) * raster.coverage + 255) >> 8
    return pixels if raster.row_indices is None else pixels.take(raster.row_indices, axis=0)


def _average_samples(table: NDArray[np.uint8], codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the mean over axis 0 of the RGBA colours `table[codes]`, weighted by opacity."""
    premultiplied = table.astype(np.float32)
    premultiplied[:, :3] *= premultiplied[:, 3:]
    total = premultiplied.take(codes[0], axis=0)
    for sample in codes[1:]:
        total += premultiplied.take(sample, axis=0)
    alpha = total[..., 3].copy()
    total /= np.maximum(alpha, 1)[..., None]
    total[..., 3] = alpha / len(codes)
    return np.asarray(total, np.uint8)


def encode_png(raster: Raster, theme: Theme) -> bytes:
    """Return the raster as a PNG file. SVG export needs this without Qt."""
    pixels = compute_rgba(raster, theme)
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), [(0, 0), (1, 0)])  # filter type 0 on each row
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
