"""The frame of a slide, and the arrangement of blocks by their positions on screen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.sentence import Term
from smviz.drawing.picture import Layer, Paint, Pen, Picture, Polyline
from smviz.drawing.typesetting import Paragraph, estimate_sentence_width
from smviz.exporting.slide_blocks import (
    COLUMN_GAP,
    BlockColumn,
    BlockRow,
    SlideArea,
    SlideBlock,
    TextBlock,
)

SLIDE_WIDTH, SLIDE_HEIGHT, SLIDE_MARGIN = 1280, 720, 32
TITLE_FONT_SIZE, BODY_FONT_SIZE, NOTE_FONT_SIZE = 28, 18, 20
SUBTITLE_SCALE, MAX_SUBTITLE_FRACTION = 0.55, 0.4  # of the title's font size; of the width
OVERLAP_TOLERANCE = 0.05  # of a widget's size; panels overlap in a window that is too small
HEADER_HEIGHT, MAX_NOTE_HEIGHT = 68, 210  # pixels


def build_slide(
    title: str, subtitle: Sequence[str], body: SlideBlock, note: Sequence[Paragraph] = ()
) -> Picture:
    """Return a slide with `title` and the `subtitle` lines on top, then `note`, then `body`."""
    width = SLIDE_WIDTH - 2 * SLIDE_MARGIN
    lines = [Paragraph((line,), "faint", SUBTITLE_SCALE, 0) for line in subtitle if line]
    font_size = round(SUBTITLE_SCALE * TITLE_FONT_SIZE)
    line_widths = [estimate_sentence_width(line.text, font_size) for line in lines]
    subtitle_width = min(max(line_widths, default=0) + COLUMN_GAP, MAX_SUBTITLE_FRACTION * width)
    header = BlockRow(
        [TextBlock([Paragraph((Term(title),))]), TextBlock(lines, min_width=0)],
        [width - subtitle_width, subtitle_width],
    )
    layers = header.draw_layers(SlideArea(SLIDE_MARGIN + 18j, width, 46), TITLE_FONT_SIZE)
    rule = np.array([SLIDE_MARGIN, SLIDE_MARGIN + width]) + 1j * HEADER_HEIGHT
    layers.append(Layer([Polyline(rule, Pen(Paint("line"), 1))]))
    top = HEADER_HEIGHT + 12.0
    if note:
        block = TextBlock(note)
        height = min(block.measure_height(width, NOTE_FONT_SIZE).maximum, MAX_NOTE_HEIGHT)
        layers += block.draw_layers(
            SlideArea(SLIDE_MARGIN + 1j * top, width, height), NOTE_FONT_SIZE
        )
        top += height + 16
    area = SlideArea(SLIDE_MARGIN + 1j * top, width, SLIDE_HEIGHT - top - SLIDE_MARGIN / 2)
    layers += body.draw_layers(area, BODY_FONT_SIZE)
    return Picture(SLIDE_WIDTH, SLIDE_HEIGHT, layers, title)


class PlacedBlock(NamedTuple):
    """A block with the horizontal and vertical extent, (start, end), that it has on screen."""

    block: SlideBlock
    x_range: tuple[int, int]
    y_range: tuple[int, int]


def _split_at_gaps(items: Sequence[PlacedBlock], is_horizontal: bool) -> list[list[PlacedBlock]]:
    """Return the groups of `items` whose extents along one axis do not overlap, in order."""

    def get_range(item: PlacedBlock) -> tuple[float, float]:
        start, end = item.x_range if is_horizontal else item.y_range
        inset = OVERLAP_TOLERANCE * (end - start)
        return start + inset, end - inset

    groups: list[list[PlacedBlock]] = []
    end = 0.0
    for item in sorted(items, key=get_range):
        if not groups or get_range(item)[0] >= end:
            groups.append([])
        groups[-1].append(item)
        end = max(end, get_range(item)[1])
    return groups


def _join_labels(blocks: Sequence[SlideBlock]) -> TextBlock | None:
    """Return `blocks` as one paragraph, or None unless each of them is one paragraph."""
    labels = [b for b in blocks if isinstance(b, TextBlock) and len(b.paragraphs) == 1]
    if len(labels) < len(blocks):
        return None
    pieces = [piece for label in labels for piece in ("   ", *label.paragraphs[0].text)]
    return TextBlock([Paragraph(tuple(pieces[1:]))])


def arrange_blocks(items: Sequence[PlacedBlock]) -> SlideBlock:
    """Nest `items` in rows and columns as on screen, by recursive XY-cuts."""
    if len(items) <= 1:
        return items[0].block if items else TextBlock([])
    columns, rows = _split_at_gaps(items, True), _split_at_gaps(items, False)
    is_form = len(rows) > 1 and all(isinstance(item.block, TextBlock) for item in items)
    if len(columns) > 1 and not is_form:
        blocks = list(map(arrange_blocks, columns))
        widths = [
            max(item.x_range[1] for item in column) - min(item.x_range[0] for item in column)
            for column in columns
        ]
        return _join_labels(blocks) or BlockRow(blocks, widths)
    blocks = list(map(arrange_blocks, rows)) if rows[1:] else [item.block for item in items]
    nested = [block.blocks if isinstance(block, BlockColumn) else [block] for block in blocks]
    return BlockColumn([block for column in nested for block in column])
