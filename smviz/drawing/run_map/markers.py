"""The overlay of a run's map: the length axis, and a labelled pin for each state of the step."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smviz.drawing.figure import SMALL_FONT_SIZE, Box
from smviz.drawing.graph_map import Region
from smviz.drawing.picture import CentredText, Paint, Pen, Polygon, Polyline, Primitive, Rectangle
from smviz.drawing.run_map.detail import compute_cells
from smviz.drawing.run_map.layout import WordLayout
from smviz.drawing.text import estimate_text_size

AXIS_WIDTH, MIN_TICK_DISTANCE = 30, 26  # pixels
CHIP_HEIGHT, HEADING_WIDTH = 19, 44  # pixels
MIN_NAMED_WIDTH = 56  # pixels
TICK_STEPS = [factor * 10**exponent for exponent in range(6) for factor in (1, 2, 5)]
AXIS_PAINT = Paint("faint")
DIRECTION_ARROWS = "→↘↓↙←↖↑↗"
_PIN_HEAD = np.array([0, 10 + 5j, 10 - 5j, 0])


class Marker(NamedTuple):
    state: int
    text: str
    colour: str


def draw_axis(layout: WordLayout, region: Region) -> list[Primitive]:
    """Draw word lengths along the left side of `region`."""
    box = region.box
    y = box.centre.imag + np.array([-0.5, 0.5]) * box.height
    first, last = layout.find_rows(y).clip(0, len(layout.row_tops) - 2).tolist()
    min_height = np.diff(layout.row_tops[first : last + 2]).min() * region.scale.y
    step = next(s for s in TICK_STEPS if s * min_height >= MIN_TICK_DISTANCE or s > last)
    strip = Box(complex(AXIS_WIDTH, region.height) / 2, AXIS_WIDTH, region.height)
    primitives: list[Primitive] = [Rectangle(strip, 0, None, Paint("paper", 0.88))]
    heading = Box(HEADING_WIDTH / 2 - 1 + 9j, HEADING_WIDTH - 2, 18)
    primitives.append(Rectangle(heading, 0, None, Paint("paper")))
    primitives.append(CentredText("length", heading.centre, heading.width, AXIS_PAINT, 11))
    for row in range(first + -first % step, last + 1, step):
        middle = layout.row_tops[row : row + 2].mean() * region.scale.y + region.origin.imag
        if 22 < middle < region.height - 5:
            centre = complex(AXIS_WIDTH / 2, middle)
            primitives.append(CentredText(f"{row:,}", centre, AXIS_WIDTH, AXIS_PAINT, 11))
    return primitives


def _overlap(first: Box, second: Box) -> bool:
    return Box(first.centre, first.width + second.width + 4, 2 * CHIP_HEIGHT + 4).contains_point(
        second.centre
    )


def _iter_chip_centres(
    region: Region, x: float, width: float, chips: list[Box]
) -> Iterator[complex]:
    """Yield centres near `x`: in the top margin, in the bottom margin, and then between them."""
    low, high = HEADING_WIDTH + width / 2, region.width - width / 2 - 2
    beside = (c.centre.real + sign * ((c.width + width) / 2 + 4) for c in chips for sign in (1, -1))
    choices = [max(min(x, high), low), *(choice for choice in beside if low <= choice <= high)]
    rows = [CHIP_HEIGHT / 2 + 1 + index * (CHIP_HEIGHT + 3) for index in range(len(chips) + 1)]
    for y in rows[0], region.height - rows[0], *rows[1:]:
        yield from (complex(choice, y) for choice in sorted(choices, key=lambda c: abs(c - x)))


def place_markers(
    layout: WordLayout, region: Region, markers: Sequence[Marker]
) -> list[tuple[Marker, Box, Box | None]]:
    """Return each marker with its chip and its cell, in pixels. No two chips overlap.

    The chips lie in the margins, where they cover no cell of a fitted map. For a cell out of
    view, the cell is None and the chip has an arrow.
    """
    cells = compute_cells(layout, region, np.array([m.state for m in markers], np.int64))
    placed: list[tuple[Marker, Box, Box | None]] = []
    for index, marker in enumerate(markers):
        cell = cells.get_box(index)
        left, right = max(cells.lefts[index], AXIS_WIDTH), min(cells.rights[index], region.width)
        is_visible = left <= right and 0 <= cell.centre.imag <= region.height
        if is_visible:
            is_named = right - left >= MIN_NAMED_WIDTH  # its line then passes beside the names
            x = right - 14 if is_named else (left + right) / 2
            cell = Box(complex(x, cell.centre.imag), 0, cell.height)
        else:
            x, y = cell.centre.real, cell.centre.imag
            nearest = complex(min(max(x, AXIS_WIDTH), region.width), min(max(y, 0), region.height))
            arrow = DIRECTION_ARROWS[round(np.angle(cell.centre - nearest) / np.pi * 4) % 8]
            marker = marker._replace(text=f"{marker.text} {arrow}")
        width = estimate_text_size(marker.text, SMALL_FONT_SIZE)[0] + 14
        chips = [chip for _, chip, _ in placed]
        centres = _iter_chip_centres(region, x, width, chips)
        candidates = (Box(centre, width, CHIP_HEIGHT) for centre in centres)
        chip = next(c for c in candidates if not any(_overlap(c, other) for other in chips))
        placed.append((marker, chip, cell if is_visible else None))
    return placed


def _draw_pin(chip: Box, cell: Box, paint: Paint) -> list[Primitive]:
    """Draw an arrow from `chip` to the near side of `cell`."""
    direction = 1j if chip.centre.imag > cell.centre.imag else -1j
    tip = cell.centre + direction * max(cell.height / 2 - 3, 0)
    reach = chip.width / 2 - 6
    x = min(max(tip.real, chip.centre.real - reach), chip.centre.real + reach)
    start = complex(x, chip.centre.imag)
    backward = (start - tip) / (abs(start - tip) or 1)
    stem, head = np.array([tip + 6 * backward, start]), tip + backward * _PIN_HEAD
    # The stem is thin and neutral, so that the names which it crosses stay legible.
    outline = Polyline(head, Pen(Paint("paper"), 3))
    return [Polyline(stem, Pen(Paint("ink", 0.6), 1)), outline, Polygon(head, paint)]


def draw_markers(layout: WordLayout, region: Region, markers: Sequence[Marker]) -> list[Primitive]:
    pins: list[Primitive] = []
    chips: list[Primitive] = []
    for marker, chip, cell in place_markers(layout, region, markers):
        paint = Paint(marker.colour)
        if cell:
            pins += _draw_pin(chip, cell, paint)
        ink = Paint("white" if marker.colour == "red" else "paper")
        chips.append(Rectangle(chip, 4, Pen(Paint("paper"), 1), paint))
        chips.append(
            CentredText(marker.text, chip.centre, chip.width - 6, ink, SMALL_FONT_SIZE, True)
        )
    return pins + chips
