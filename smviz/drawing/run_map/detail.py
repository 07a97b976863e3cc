"""Shapes, names and edges for the cells that are large enough on the screen."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.aliases import get_aliases
from smviz.drawing.figure import Box
from smviz.drawing.figure_renderer import STROKE_DASHES
from smviz.drawing.geometry import get_corner_radius
from smviz.drawing.graph_map import Region
from smviz.drawing.picture import (
    CentredText,
    EdgeGroup,
    NodeGroup,
    Paint,
    Pen,
    Polygon,
    Polyline,
    Primitive,
    Rectangle,
)
from smviz.drawing.run_map.colouring import Colouring
from smviz.drawing.run_map.density import (
    MIN_SHAPE_HEIGHT,
    MIN_SHAPE_WIDTH,
    VisibleRows,
    compute_band_heights,
)
from smviz.drawing.run_map.labels import Labeller, list_suffixes
from smviz.drawing.run_map.layout import MAX_SMALL_GRAPH_STATES, WordLayout
from smviz.drawing.sources import LABEL_SHAPES, SIDE_STROKES, DisplayOptions
from smviz.drawing.text import estimate_text_size
from smviz.learning.blue_fringe.learner import Partition
from smviz.narration.sentences import format_frequency

# Sizes in pixels:
MIN_TEXT_HEIGHT, NARROW_FONT_SIZE, MAX_FONT_SIZE = 10, 12, 14
MIN_EDGE_GAP, MIN_EDGE_CELL_WIDTH = 12, 40
MAX_EDGE_WIDTH = 260  # in a large graph, a wider edge is only a stub, under the pointer
MAX_INCIDENT_EDGES = 8
MAX_SHORT_LENGTH, MAX_SHORT_WORDS = 4, 2_000
MAX_EDGE_SLANT = 8  # an edge's width for each pixel of its height
STUB_SIZE = 30 + 22j
CHARACTER_WIDTH, PROSE_CHARACTER_WIDTH = 0.6, 0.52  # ems
MAX_CHARACTER_WIDTH = CHARACTER_WIDTH * MAX_FONT_SIZE
SHAPE_PADDING = 64
EDGE_PAINT = Paint("edge", 0.75)


class Cells(NamedTuple):
    """The boxes in which states are drawn, in a region's pixels."""

    lefts: Floats
    rights: Floats
    middles: Floats
    heights: Floats
    """The height of the cell, without the gap to the next row."""
    gaps: Floats

    def get_box(self, index: int) -> Box:
        left, right = self.lefts.item(index), self.rights.item(index)
        centre = complex((left + right) / 2, self.middles.item(index))
        return Box(centre, right - left, self.heights.item(index))


def compute_cells(layout: WordLayout, region: Region, states: Longs) -> Cells:
    lefts, widths = layout.get_spans(states)
    centres = (lefts + widths / 2) * region.scale.x + region.origin.real
    widths = widths * region.scale.x
    rows = layout.graph.get_word_lengths(states)
    row_heights = (layout.row_tops[rows + 1] - layout.row_tops[rows]) * region.scale.y
    middles = layout.row_tops[rows] * region.scale.y + region.origin.imag + row_heights / 2
    heights = compute_band_heights(row_heights)
    if layout.graph.method == "interfix":
        # A cell's width has no meaning here, so a shape is only as wide as "word = name" needs.
        letter_width = Labeller(layout.graph).estimate_max_length(1) * MAX_CHARACTER_WIDTH
        shape_widths = np.minimum(widths, 2 * rows * letter_width + SHAPE_PADDING)
        widths = np.where(heights < MIN_SHAPE_HEIGHT, widths, shape_widths)
    return Cells(
        centres - widths / 2, centres + widths / 2, middles, heights, row_heights - heights
    )


def find_wide_states(layout: WordLayout, region: Region, rows: Longs, margin: float) -> Longs:
    """Return the states of `rows` with `MIN_SHAPE_WIDTH`, within `margin` pixels of `region`."""
    pixels = np.arange(-margin, region.width + margin + MIN_SHAPE_WIDTH, MIN_SHAPE_WIDTH - 1)
    x = (pixels - region.origin.real) / region.scale.x
    positions = layout.locate_points(rows[:, None], x[None])
    states = np.unique(positions[positions % 1 > 0].astype(np.int64))
    wide_states: Longs = states[layout.get_spans(states)[1] * region.scale.x >= MIN_SHAPE_WIDTH]
    return wide_states


def draw_edge(
    start: complex, end: complex, side: int, paint: Paint, width: float, region: Region
) -> list[Primitive]:
    """Draw the part in `region` of an arrow from `start` to `end`, dashed for the left `side`."""
    start, end = _clip_segment(start, end, region.width)
    if abs(end - start) < 4:
        return []
    head = (start - end) / abs(start - end) * (4.5 + 2 * width)
    pen = Pen(paint, width, STROKE_DASHES[SIDE_STROKES[side]])
    return [
        Polyline(np.array([start, end + head / 2]), pen),
        Polygon(end + head * np.array([0, 1 + 0.45j, 1 - 0.45j]), paint),
    ]


def compute_edge_ends(
    layout: WordLayout, region: Region, states: Longs, side: int
) -> tuple[list[complex], list[complex]]:
    """Return the start and the end of the edge on `side` that enters each of `states`."""
    parents = compute_cells(layout, region, layout.graph.parent[side, states].astype(np.int64))
    children = compute_cells(layout, region, states)
    end_x = (children.lefts + children.rights) / 2
    if layout.graph.method == "prefix":  # a child lies under its parent
        lefts = np.minimum(np.maximum(children.lefts, 0), children.rights)
        start_x = end_x = (lefts + children.rights.clip(lefts, np.maximum(region.width, lefts))) / 2
    else:
        start_x = (parents.lefts + parents.rights) / 2
        end_x = end_x + (5 if side == LEFT else -5)
    starts = start_x + 1j * (parents.middles + parents.heights / 2)
    return starts.tolist(), (end_x + 1j * (children.middles - children.heights / 2)).tolist()


def draw_edges(
    layout: WordLayout, region: Region, visible: VisibleRows, options: DisplayOptions
) -> list[Primitive]:
    """Draw the edges of the original graph that enter wide cells in rows with a wide gap."""
    graph = layout.graph
    rows = visible.rows[visible.heights - visible.band_heights >= MIN_EDGE_GAP]
    rows = np.union1d(rows, rows[-1:] + 1)
    rows = rows[(rows > 0) & (rows < len(graph.levels) - 1)]
    max_width = region.scale.x if len(graph) <= MAX_SMALL_GRAPH_STATES else MAX_EDGE_WIDTH
    states = find_wide_states(layout, region, rows, max_width)
    states = states[layout.get_spans(states)[1] * region.scale.x >= MIN_EDGE_CELL_WIDTH]
    names = get_aliases(graph.alphabet).names
    groups: list[Primitive] = []
    for side in options.sides & set(range(len(graph.parent))):
        checkpoint()
        starts, ends = compute_edge_ends(layout, region, states, side)
        for state, start, end in zip(states.tolist(), starts, ends, strict=True):
            if abs(start.real - end.real) > max_width or end.imag - start.imag < MIN_EDGE_GAP:
                continue
            primitives = draw_edge(start, end, side, EDGE_PAINT, 1, region)
            name = names[graph.letter[side, state]]
            if graph.method == "prefix" and end.imag - start.imag >= 20 and len(name) < 3:
                centre = (start + end) / 2 + 11 - 2j
                primitives.append(CentredText(name, centre, 18, Paint("faint"), 12))
            if primitives:
                groups.append(EdgeGroup(graph.parent.item(side, state), state, primitives))
    return groups


def _draw_shape(box: Box, label: int, fill: Paint) -> list[Primitive]:
    """Draw the shape of `label`, as in a figure."""
    box = box._replace(width=box.width - 3)
    radius = get_corner_radius(LABEL_SHAPES[label], box)
    thin_pen = Pen(Paint("edge"), 1.1)
    pen = None if label == Label.UNLABELLED else thin_pen
    if fill == Paint("blue"):  # distinguishable without hue
        pen = Pen(Paint("ink"), 2)
    if label != Label.ACCEPTED:
        return [Rectangle(box, radius, pen, fill)]
    return [
        Rectangle(box, radius, thin_pen, None),
        Rectangle(box.add_margin(-2.5), radius - 2, pen, fill),
    ]


def _get_text_paint(fill: Paint) -> Paint:
    if fill.alpha < 0.8:
        return Paint("ink")
    return Paint("white" if fill.colour == "red" else "paper")


def draw_nodes(
    layout: WordLayout,
    partition: Partition,
    colouring: Colouring,
    region: Region,
    visible: VisibleRows,
    options: DisplayOptions,
) -> list[Primitive]:
    """Draw the shape and the name of each cell that has room for them."""
    graph, labeller = layout.graph, Labeller(layout.graph)
    rows = visible.rows[visible.band_heights >= MIN_TEXT_HEIGHT]
    states = find_wide_states(layout, region, rows, MIN_SHAPE_WIDTH)
    roots = partition.find_roots(states)
    names = partition.names[roots].astype(np.int64)
    cells = compute_cells(layout, region, states)
    cells = cells._replace(
        lefts=cells.lefts.clip(-20, region.width), rights=cells.rights.clip(0, region.width + 20)
    )
    codes = colouring.compute_codes(states, roots).tolist()
    labels = partition.get_labels(roots).tolist()
    suffixes, name_suffixes = list_suffixes(graph, states), list_suffixes(graph, names)
    character_width = PROSE_CHARACTER_WIDTH if labeller.shows_last_symbol else CHARACTER_WIDTH
    groups: list[Primitive] = []
    for index in np.flatnonzero(cells.rights - cells.lefts > 20).tolist():
        if index % 64 == 0:
            checkpoint()
        box, fill = cells.get_box(index), colouring.palette[codes[index]]
        primitives = _draw_shape(box, labels[index], fill) if box.height >= MIN_SHAPE_HEIGHT else []
        is_narrow = box.width < (300 if labeller.shows_last_symbol else 100)
        size = min(int(box.height), NARROW_FONT_SIZE if is_narrow else MAX_FONT_SIZE)
        max_width = box.width - (10 if box.height >= MIN_SHAPE_HEIGHT else 4)
        max_length = int(max_width / (character_width * size))
        if labeller.shows_last_symbol and suffixes[index]:
            # A slightly smaller font is better than an alias.
            length = len(graph.alphabet.symbols[suffixes[index][-1]])
            if max_length < length <= max_width / (character_width * MIN_TEXT_HEIGHT):
                max_length = length
        text = labeller.format_label(suffixes[index], max_length)
        additions = []
        if names[index] != states[index] and not labeller.shows_last_symbol and "…" not in text:
            additions.append(f" = {labeller.format_name(name_suffixes[index])}")
        if options.frequencies or labeller.shows_last_symbol:
            additions.append(f"  ({format_frequency(graph.frequency[states[index]])})")
        for addition in additions:
            if text and len(text + addition) <= max_length:
                text += addition
        if text:
            primitives.append(CentredText(text, box.centre, max_width, _get_text_paint(fill), size))
        groups.append(NodeGroup(states.item(index), box, LABEL_SHAPES[labels[index]], primitives))
    return groups


def draw_short_names(
    layout: WordLayout,
    partition: Partition,
    colouring: Colouring,
    region: Region,
    visible: VisibleRows,
) -> list[Primitive]:
    """Write the shortest words into cells that are too narrow for shapes."""
    graph, aliases = layout.graph, get_aliases(layout.graph.alphabet)
    rows = visible.rows[
        (visible.band_heights >= MIN_TEXT_HEIGHT + 2) & (visible.rows <= MAX_SHORT_LENGTH)
    ]
    if len(rows) == 0:
        return []
    states = np.arange(graph.levels[rows[0]], graph.levels[rows[-1] + 1])[:MAX_SHORT_WORDS]
    cells = compute_cells(layout, region, states)
    widths = layout.get_spans(states)[1] * region.scale.x
    is_drawn = (widths > MIN_TEXT_HEIGHT) & (widths < MIN_SHAPE_WIDTH)
    indices = np.flatnonzero(is_drawn & (cells.rights > 0) & (cells.lefts < region.width))
    states = states[indices]
    codes = colouring.compute_codes(states, partition.find_roots(states)).tolist()
    primitives: list[Primitive] = []
    for index, word, code in zip(
        indices.tolist(), list_suffixes(graph, states), codes, strict=True
    ):
        text, box = aliases.spell(word, use_powers=False), cells.get_box(index)
        if len(text) * CHARACTER_WIDTH * MIN_TEXT_HEIGHT <= box.width - 2:
            paint = _get_text_paint(colouring.palette[code])
            primitives.append(CentredText(text, box.centre, box.width - 2, paint, NARROW_FONT_SIZE))
    return primitives


def draw_incident_edges(
    layout: WordLayout, region: Region, state: int, options: DisplayOptions
) -> list[Primitive]:
    """Draw the labelled edges that enter `state`, and the first ones that leave it.

    An edge that would be nearly horizontal is a stub that points towards its other end.
    """
    graph, names = layout.graph, get_aliases(layout.graph.alphabet).names
    outgoing = graph.edges.get_outgoing_range(state)[:MAX_INCIDENT_EDGES]
    edges = [(side, state) for side in range(len(graph.parent)) if state]
    edges += [
        (graph.edges.action.item(i) // len(names), graph.edges.target.item(i)) for i in outgoing
    ]
    arrows: list[Primitive] = []
    labels: list[Primitive] = []
    stub_counts: Counter[tuple[bool, bool]] = Counter()
    for side, target in edges:
        if side not in options.sides:
            continue
        (start,), (end,) = compute_edge_ends(layout, region, np.array([target]), side)
        is_incoming, offset = target == state, end - start
        label_centre = (start + end) / 2
        if abs(offset.real) > MAX_EDGE_SLANT * offset.imag:
            stub_counts[is_incoming, offset.real > 0] += 1
            width = STUB_SIZE.real * stub_counts[is_incoming, offset.real > 0]
            offset = complex(math.copysign(width, offset.real), STUB_SIZE.imag)
            start, end = (end - offset, end) if is_incoming else (start, start + offset)
            label_centre = start - 8j if is_incoming else end + 8j
        arrows += draw_edge(start, end, side, Paint("ink"), 1.5, region)
        name = names[graph.letter[side, target]]
        text = f"·{name}" if side == RIGHT else f"{name}·"
        box = Box(label_centre, estimate_text_size(text, NARROW_FONT_SIZE)[0] + 8, 16)
        labels.append(Rectangle(box, 4, None, Paint("ink")))
        labels.append(CentredText(text, box.centre, box.width, Paint("paper"), NARROW_FONT_SIZE))
    return arrows + labels


def _clip_segment(start: complex, end: complex, width: float) -> tuple[complex, complex]:
    """Return the part of a segment near 0 <= x <= `width`. Long dashed lines are slow to paint."""

    def clip_point(point: complex) -> complex:
        x = min(max(point.real, -20), width + 20)
        if x == point.real or start.real == end.real:
            return point
        return start + (end - start) * (x - start.real) / (end.real - start.real)

    return clip_point(start), clip_point(end)
