"""The drawing primitives that the screen and all file formats support.

Lengths are in pixels at 96 DPI. A colour is a name that `Theme.get_colour` accepts.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from smviz.core.arrays import Bytes, Longs
from smviz.core.sentence import Sentence
from smviz.drawing.figure import Box, NodeShape, Points
from smviz.drawing.text import estimate_text_size

BASELINE_OFFSET = 0.35  # ems below the middle of a line


class Paint(NamedTuple):
    colour: str
    alpha: float = 1


class Pen(NamedTuple):
    """A stroke style with round caps and joins."""

    paint: Paint
    width: float
    dashes: tuple[float, ...] = ()
    """The dash pattern, in multiples of `width`."""


class Rectangle(NamedTuple):
    box: Box
    radius: float
    pen: Pen | None
    fill: Paint | None


class Polyline(NamedTuple):
    points: Points
    pen: Pen


class Polygon(NamedTuple):
    points: Points
    fill: Paint


class CentredText(NamedTuple):
    """A centred line of text whose font shrinks if it is wider than `max_width`."""

    text: str
    centre: complex
    max_width: float
    paint: Paint
    size: int
    bold: bool = False

    @property
    def estimated_size(self) -> float:
        """The estimated font size that fits `max_width`, for formats without font metrics."""
        return self.size * min(
            1.1 * self.max_width / (estimate_text_size(self.text, self.size)[0] or 1), 1
        )


class TextLine(NamedTuple):
    """A left-aligned line of text in which each `Term` is bold."""

    pieces: Sentence
    start: complex
    max_width: float
    colour: str
    size: int


class Raster(NamedTuple):
    """A grid of colours that is stretched over `box`, without smoothing."""

    box: Box
    codes: Bytes
    """By [row, column], or by [sample, row, column] to average: an index into `palette`."""
    palette: Sequence[Paint]
    coverage: Bytes | None = None
    """By [row, column]: a factor on the opacity, from 0 to 255."""
    row_indices: Longs | None = None
    """The row of `codes` that each row of the grid repeats, for rows of unequal height."""


class NodeGroup(NamedTuple):
    """The primitives of one graph node. TikZ output turns them into one named node.

    Rectangles that are centred within `box` are its outline and fill, and centred texts within
    `box` are its label. Other primitives are decorations that move with the node.
    """

    key: int
    box: Box
    shape: NodeShape
    elements: Sequence["Primitive"]
    style_name: str = ""
    """The TikZ style for this node's colours, such as "idempotent". Never a user's text."""


class EdgeGroup(NamedTuple):
    """The primitives of one graph edge. TikZ output turns them into a path between named nodes.

    The last polyline is the shaft, in either direction, and polygons are arrowheads. Centred texts
    are the label, on a rectangle if there is one. The label may be in a later group of its own.
    """

    source: int | None
    """The key of a `NodeGroup`, or None for the arrow to the start state."""
    target: int
    elements: Sequence["Primitive"]
    style_name: str = ""
    """The TikZ style for this edge's pen, such as "letter 1". Never a user's text."""


BasicPrimitive = Rectangle | Polyline | Polygon | CentredText | TextLine | Raster
Primitive = BasicPrimitive | NodeGroup | EdgeGroup


def flatten_groups(primitives: Iterable[Primitive]) -> Iterator[BasicPrimitive]:
    """Yield `primitives` in drawing order, with each group replaced by its elements."""
    for primitive in primitives:
        if isinstance(primitive, NodeGroup | EdgeGroup):
            yield from flatten_groups(primitive.elements)
        else:
            yield primitive


class Layer(NamedTuple):
    """A group of primitives that are scaled by `zoom` and then translated by `offset`."""

    elements: Sequence[Primitive]
    offset: complex = 0
    zoom: float = 1
    panel_index: int = 0
    """Consecutive layers with the same index share their node keys."""
    clip: Box | None = None
    """The visible part, in the coordinates of `elements`. TikZ output does not support it."""

    def transform(self, offset: complex, zoom: float = 1) -> "Layer":
        """Return this layer scaled by a further `zoom` and then translated by `offset`."""
        return self._replace(offset=offset + zoom * self.offset, zoom=zoom * self.zoom)


class Picture(NamedTuple):
    width: float
    height: float
    layers: Sequence[Layer]
    title: str = ""

    def iter_texts(self) -> Iterator[str]:
        for primitive in flatten_groups(item for layer in self.layers for item in layer.elements):
            if isinstance(primitive, CentredText | TextLine):
                yield (
                    primitive.text
                    if isinstance(primitive, CentredText)
                    else "".join(primitive.pieces)
                )


@lru_cache(4096)
def replace_control_characters(text: str) -> str:
    """Replace the characters of `text` that output formats cannot encode with visible symbols."""

    def get_replacement(match: re.Match[str]) -> str:
        return chr(0x2400 + ord(match[0])) if match[0] < " " else "\ufffd"

    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", get_replacement, text)


def format_decimal(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
