"""The blocks of a slide: text, tables, pictures and legends, nested in rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from smviz.core.sentence import Term, format_count
from smviz.drawing.figure import Box
from smviz.drawing.legend import LegendEntry
from smviz.drawing.legend_layout import draw_legend
from smviz.drawing.picture import Layer, Paint, Picture, Primitive, Rectangle, TextLine
from smviz.drawing.text import elide_text
from smviz.drawing.typesetting import (
    Paragraph,
    compute_text_height,
    estimate_sentence_width,
    fit_paragraphs,
    typeset_paragraphs,
)

MIN_FONT_SIZE = 12
COLUMN_GAP, ROW_GAP, CELL_PADDING = 22, 8, 6  # pixels
ROW_PITCH = 1.5  # ems per table row
MIN_TABLE_ROWS = 5
CELL_LENGTHS = 80, 60, 48, 40, 32, 26, 20, 16  # the limits tried, until a table fits its width
MAX_RESERVED_CELL_LENGTH = 26
MAX_RESERVED_TEXT_HEIGHT, MAX_RESERVED_TABLE_WIDTH = 220, 280  # pixels
MIN_PICTURE_HEIGHT, MAX_PICTURE_ZOOM = 190, 1.9


class SlideArea(NamedTuple):
    corner: complex
    width: float
    height: float


class HeightRange(NamedTuple):
    minimum: float
    maximum: float
    """The height beyond which the block shows nothing more."""


class SlideBlock(Protocol):
    @property
    def min_width(self) -> float:
        """The width below which the block is hard to read."""

    def measure_height(self, width: float, font_size: int) -> HeightRange: ...

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]: ...


@dataclass(frozen=True)
class TextBlock:
    paragraphs: Sequence[Paragraph]
    min_width: float = 100

    def measure_height(self, width: float, font_size: int) -> HeightRange:
        height = compute_text_height(typeset_paragraphs(self.paragraphs, width, font_size))
        return HeightRange(min(height, MAX_RESERVED_TEXT_HEIGHT), height)

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]:
        height = max(area.height + 1, 2 * font_size)  # at least one line
        if self.measure_height(area.width, font_size).maximum > height:
            font_size = max(font_size, round(MIN_FONT_SIZE / 0.6))  # it shrinks to 60 % of this
        lines = fit_paragraphs(list(self.paragraphs), area.width, height, font_size)
        return [Layer(lines, area.corner)]


@dataclass(frozen=True)
class PictureBlock:
    picture: Picture
    max_zoom: float = MAX_PICTURE_ZOOM
    min_width: float = 200

    def measure_height(self, width: float, font_size: int) -> HeightRange:
        height = self.picture.height * min(width / self.picture.width, self.max_zoom)
        return HeightRange(min(height, MIN_PICTURE_HEIGHT), float("inf"))

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]:
        width, height = self.picture.width, self.picture.height
        zoom = min(area.width / width, area.height / height, self.max_zoom)
        corner = area.corner + complex(area.width - zoom * width, area.height - zoom * height) / 2
        return [layer.transform(corner, zoom) for layer in self.picture.layers]


@dataclass(frozen=True)
class LegendBlock:
    entries: Sequence[LegendEntry]
    min_width: float = 200

    def measure_height(self, width: float, font_size: int) -> HeightRange:
        height = draw_legend(self.entries, width).height
        return HeightRange(height, height)

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]:
        if not self.entries:
            return []
        return PictureBlock(draw_legend(self.entries, area.width), 1).draw_layers(area, font_size)


def _measure_columns(lines: Sequence[Sequence[str]], font_size: int) -> list[float]:
    return [
        max(estimate_sentence_width([cell], font_size) for cell in column) + 2 * CELL_PADDING
        for column in zip(*lines, strict=True)
    ]


class SlideTableRow(NamedTuple):
    cells: Sequence[str]
    is_highlighted: bool = False
    is_dimmed: bool = False


@dataclass(frozen=True)
class TableBlock:
    """A table that keeps its highlighted rows if not all rows fit."""

    headers: Sequence[str]
    rows: Sequence[SlideTableRow]
    row_count: int
    """The number of rows of the whole table, of which `rows` may be an excerpt."""

    @property
    def min_width(self) -> float:
        lines = self._list_lines(self.rows, MAX_RESERVED_CELL_LENGTH)
        return min(sum(_measure_columns(lines, MIN_FONT_SIZE + 2)), MAX_RESERVED_TABLE_WIDTH)

    def _list_lines(self, rows: Sequence[SlideTableRow], cell_length: int) -> list[Sequence[str]]:
        header = [Term(elide_text(cell, cell_length)) for cell in self.headers]
        return [header, *([elide_text(cell, cell_length) for cell in row.cells] for row in rows)]

    def measure_height(self, width: float, font_size: int) -> HeightRange:
        line_count = len(self.rows) + 1 + (self.row_count > len(self.rows))
        pitch = ROW_PITCH * font_size
        return HeightRange(min(line_count, MIN_TABLE_ROWS + 2) * pitch, line_count * pitch)

    def _select_rows(self, line_count: int) -> list[SlideTableRow]:
        if self.row_count <= min(line_count, len(self.rows)):
            return list(self.rows)
        indices = sorted(range(len(self.rows)), key=lambda i: not self.rows[i].is_highlighted)
        return [self.rows[index] for index in sorted(indices[: max(line_count - 1, 1)])]

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]:
        for size in range(font_size, min(MIN_FONT_SIZE, font_size) - 1, -1):
            pitch = ROW_PITCH * size
            rows = self._select_rows(int(area.height / pitch + 0.01) - 1)
            widths = _measure_columns(self._list_lines(rows, CELL_LENGTHS[0]), size)
            is_too_long = self.row_count + 1 > area.height / (ROW_PITCH * MIN_FONT_SIZE)
            if sum(widths) <= area.width and (is_too_long or len(rows) == self.row_count):
                break
        for cell_length in CELL_LENGTHS:
            lines = self._list_lines(rows, cell_length)
            if sum(widths := _measure_columns(lines, size)) <= area.width:
                break
        zoom = min(area.width / sum(widths), 1)
        width = area.width / zoom
        elements: list[Primitive] = []
        for index, (row, cells) in enumerate(zip([None, *rows], lines, strict=True)):
            middle = 1j * pitch * (index + 0.5)
            if row is None or row.is_highlighted:
                fill = Paint("tint" if row else "window")
                elements.append(Rectangle(Box(width / 2 + middle, width, pitch), 0, None, fill))
            colour = "faint" if row and row.is_dimmed else "ink"
            for column, cell in enumerate(cells):
                start = sum(widths[:column]) + CELL_PADDING + middle
                elements.append(TextLine((cell,), start, widths[column], colour, size))
        if omitted_count := self.row_count - len(rows):
            text = f"… and {format_count(omitted_count, 'more row')}"
            start = CELL_PADDING + 1j * pitch * (len(rows) + 1.5)
            elements.append(TextLine((text,), start, width, "faint", size))
        return [Layer(elements, area.corner, zoom)]


@dataclass(frozen=True)
class BlockRow:
    """Blocks side by side. Each chooses its own font size."""

    blocks: Sequence[SlideBlock]
    weights: Sequence[float]
    """The relative widths."""

    @property
    def min_width(self) -> float:
        return sum(block.min_width + COLUMN_GAP for block in self.blocks) - COLUMN_GAP

    def _compute_widths(self, width: float) -> list[float]:
        """Share `width` by weight, and widen narrow blocks at the expense of the others."""
        available = max(width - COLUMN_GAP * (len(self.blocks) - 1), 1)
        shares = np.array(self.weights, float) + 1
        shares *= available / shares.sum()
        minimums = np.minimum([block.min_width for block in self.blocks], 0.55 * available)
        deficits, surpluses = np.maximum(minimums - shares, 0), np.maximum(shares - minimums, 0)
        if moved := min(deficits.sum(), surpluses.sum()):
            shares += moved * (deficits / deficits.sum() - surpluses / surpluses.sum())
        return [float(share) for share in shares]

    def measure_height(self, width: float, font_size: int) -> HeightRange:
        parts = list(zip(self.blocks, self._compute_widths(width), strict=True))
        return HeightRange(
            max(block.measure_height(part, MIN_FONT_SIZE).minimum for block, part in parts),
            max(block.measure_height(part, font_size).maximum for block, part in parts),
        )

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]:
        layers, corner = [], area.corner
        for block, width in zip(self.blocks, self._compute_widths(area.width), strict=True):
            layers += block.draw_layers(SlideArea(corner, width, area.height), font_size)
            corner += width + COLUMN_GAP
        return layers


@dataclass(frozen=True)
class BlockColumn:
    """Blocks from top to bottom, in the largest font in which they fit."""

    blocks: Sequence[SlideBlock]

    @property
    def min_width(self) -> float:
        return max(block.min_width for block in self.blocks)

    @property
    def _gap_height(self) -> float:
        return ROW_GAP * (len(self.blocks) - 1)

    def measure_height(self, width: float, font_size: int) -> HeightRange:
        ranges = [block.measure_height(width, font_size) for block in self.blocks]
        return HeightRange(*(sum(bound) + self._gap_height for bound in zip(*ranges, strict=True)))

    def draw_layers(self, area: SlideArea, font_size: int) -> list[Layer]:
        available = max(area.height - self._gap_height, 1)
        for size in range(font_size, min(MIN_FONT_SIZE, font_size) - 1, -1):
            ranges = [block.measure_height(area.width, size) for block in self.blocks]
            if sum(bounds.minimum for bounds in ranges) <= available:
                break
        layers, corner = [], area.corner
        for block, height in zip(self.blocks, _allocate_heights(ranges, available), strict=True):
            block_size = font_size if isinstance(block, BlockRow) else size
            layers += block.draw_layers(SlideArea(corner, area.width, height), block_size)
            corner += 1j * (height + ROW_GAP)
        return layers


def _allocate_heights(ranges: Sequence[HeightRange], available: float) -> list[float]:
    """Give each block its minimum, and share the rest equally among those that can use it."""
    heights = [bounds.minimum for bounds in ranges]
    if (surplus := available - sum(heights)) < 0:
        return [height * available / sum(heights) for height in heights]
    order = sorted(range(len(ranges)), key=lambda i: ranges[i].maximum - ranges[i].minimum)
    for position, index in enumerate(order):
        share = min(surplus / (len(order) - position), ranges[index].maximum - heights[index])
        heights[index] += share
        surplus -= share
    return heights
