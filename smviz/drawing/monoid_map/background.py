"""What is drawn under the nodes: the grids of the J-classes, or the labels of word lengths."""

from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bools, Longs
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.figure import Box, Points
from smviz.drawing.graph_map import Region
from smviz.drawing.monoid_map.boxes import BoxRaster
from smviz.drawing.monoid_map.grids import ClassGrids
from smviz.drawing.monoid_map.layout import NODE_HEIGHT, MonoidLayout
from smviz.drawing.monoid_map.styles import GROUP_FILL, IDEMPOTENT_COLOUR
from smviz.drawing.picture import CentredText, Paint, Pen, Primitive, Rectangle
from smviz.drawing.text import estimate_text_size

MAX_VECTOR_BOXES = 2_000
MIN_LINE_SPACING = 4.5  # pixels between the lines of a grid
MIN_CAPTION_ELEMENTS = 64
MAX_CAPTIONS = 40
CAPTION_FONT_SIZE = 11
NOTE_CLEARANCE = 19  # pixels from a caption's centre to the border, where a pane has its note


class _BoxSet(NamedTuple):
    centres: Points
    sizes: Points
    fill: Paint | None
    pen: Pen | None = None
    radius: float = 0


def intersects_box(centres: Points, sizes: Points, box: Box) -> Bools:
    offsets = centres - box.centre
    is_near_x = 2 * abs(offsets.real) <= box.width + sizes.real
    return np.asarray(is_near_x & (2 * abs(offsets.imag) <= box.height + sizes.imag))


def _get_strips(
    layout: MonoidLayout, grids: ClassGrids, side: int, is_included: Bools
) -> tuple[Points, Points]:
    """Return the centres and sizes of the rows (on the right side) or the columns."""
    if side == RIGHT:
        j, offsets = grids.row_classes, 1j * grids.compute_row_offsets()
        sizes = grids.sizes.real + 1j * grids.cell_sizes.imag
    else:
        j, offsets = grids.column_classes, grids.compute_column_offsets() + 0j
        sizes = grids.cell_sizes.real + 1j * grids.sizes.imag
    j, offsets = j[is_included[j]], offsets[is_included[j]]
    return layout.block_centres[j] + offsets, sizes[j]


def _list_box_sets(
    layout: MonoidLayout, grids: ClassGrids, side: int | None, region: Region
) -> list[_BoxSet]:
    scale, classes = region.scale.x, grids.classes
    is_visible = intersects_box(layout.block_centres, grids.sizes, region.box)
    is_visible &= layout.is_block_shown & (grids.element_counts > 1)
    spacings = scale * grids.cell_sizes.imag, scale * grids.cell_sizes.real
    line_width = min(max(scale, 0.6), 1.5)
    is_coarse = scale * NODE_HEIGHT < MIN_LINE_SPACING
    hull_fill = Paint("faint", 0.2) if is_coarse and not grids.coset_trees else Paint("hull")
    box_sets = []
    if side is None:
        is_framed = is_visible
    else:
        is_framed = is_visible & (spacings[side] < MIN_LINE_SPACING)
        centres, sizes = _get_strips(layout, grids, side, is_visible & ~is_framed)
        gap = (8 if layout.geometry.is_small else max(3.5, 1.5 / scale)) * (1 if side else 1j)
        pen = Pen(Paint("faint", 0.45), line_width)
        box_sets.append(_BoxSet(centres, sizes - gap, hull_fill, pen, min(6 * scale, 10)))
    frames = layout.block_centres[is_framed], grids.sizes[is_framed]
    box_sets.append(_BoxSet(*frames, hull_fill))

    # In a Cayley graph, the idempotent's own node shows a trivial group.
    has_cells = is_visible & (is_coarse or side is None or grids.cell_orders > 1)
    if side is not None:
        has_cells[grids.ring_classes] = False
    idempotents = grids.idempotents[has_cells[classes.j[grids.idempotents]]]
    j = classes.j[idempotents]
    centres = layout.block_centres[j] + grids.compute_column_offsets()[classes.l[idempotents]]
    centres += 1j * grids.compute_row_offsets()[classes.r[idempotents]]
    if is_coarse:
        box_sets.append(_BoxSet(centres, grids.cell_sizes[j], Paint(IDEMPOTENT_COLOUR, 0.9)))
    else:
        inset = 0 if side is None else 6 + 6j
        box_sets.append(_BoxSet(centres, grids.cell_sizes[j] - inset, GROUP_FILL))

    if side is None:
        for strip_side in RIGHT, LEFT:
            is_ruled = is_visible & (spacings[strip_side] >= MIN_LINE_SPACING)
            strips = _get_strips(layout, grids, strip_side, is_ruled)
            box_sets.append(_BoxSet(*strips, None, Pen(Paint("faint", 0.35), line_width)))
    box_sets.append(_BoxSet(*frames, None, Pen(Paint("edge", 0.8), line_width)))
    return box_sets


def draw_grids(layout: MonoidLayout, side: int | None, region: Region) -> list[Primitive]:
    """Draw the SCCs of one side as rows or columns, or for None the egg-box's cells."""
    grids = layout.geometry.grids
    assert grids
    primitives: list[Primitive] = []
    for centres, sizes, fill, pen, radius in _list_box_sets(layout, grids, side, region):
        is_visible = intersects_box(centres, sizes, region.box)
        centres, sizes = centres[is_visible], sizes[is_visible]
        if len(centres) <= MAX_VECTOR_BOXES:
            pixel_boxes = zip(
                region.to_pixels(centres).tolist(), (sizes * region.scale.x).tolist(), strict=True
            )
            primitives += [
                Rectangle(Box(centre, size.real, size.imag), radius, pen, fill)
                for centre, size in pixel_boxes
            ]
        elif fill:
            raster = BoxRaster(region)
            raster.fill_boxes(centres, sizes, fill)
            primitives.append(raster.to_raster())
    return primitives


def _draw_caption(text: str, centre: complex) -> list[Primitive]:
    width = estimate_text_size(text, CAPTION_FONT_SIZE)[0]
    return [
        Rectangle(Box(centre, 0.9 * width, CAPTION_FONT_SIZE + 1), 3, None, Paint("paper", 0.85)),
        CentredText(text, centre, width, Paint("faint"), CAPTION_FONT_SIZE),
    ]


def _list_caption_centres(layout: MonoidLayout, block: Box, width: float) -> list[complex]:
    """Return centres around `block` for a caption of `width` that miss the J-order's arrows."""
    below = 1j * (block.height / 2 + 8)
    if layout.arrangement.is_horizontal and layout.arrangement.lane_count == 1:
        return [block.centre + below, block.centre - below]
    beside, off_centre = (block.width + width) / 2 + 4, width / 2 + 6
    bottom = 1j * max(block.height / 2 - 8, 0)
    offsets = bottom + beside, below + off_centre, below - off_centre, bottom - beside
    return [block.centre + offset for offset in offsets]


def draw_class_captions(layout: MonoidLayout, region: Region) -> list[Primitive]:
    """Write the dimensions beside each J-class that is too large to count by eye."""
    grids, primitives = layout.geometry.grids, []
    assert grids
    if layout.rank_gap * region.scale.x < CAPTION_FONT_SIZE or len(grids.sizes) == 1:
        return []
    is_captioned = intersects_box(layout.block_centres, grids.sizes, region.box)
    is_captioned &= grids.element_counts >= MIN_CAPTION_ELEMENTS
    # A wrapped rank has no space between its lines.
    is_captioned &= np.bincount(grids.classes.ranks)[grids.classes.ranks] == 1
    if not is_captioned.any():
        return []
    # A caption avoids the blocks, with their edge patterns, and the earlier captions.
    margins = layout.geometry.block_margins
    centres = region.to_pixels(layout.block_centres - margins / 2)
    sizes = (layout.geometry.block_sizes + margins) * region.scale.x
    view = Box(
        complex(region.width, region.height) / 2, region.width, region.height - 2 * NOTE_CLEARANCE
    )
    for j in np.flatnonzero(is_captioned)[:MAX_CAPTIONS].tolist():
        text = f"{grids.row_counts[j]:,} × {grids.column_counts[j]:,}"
        if grids.cell_orders[j] > 1:
            text += f", |H| = {grids.cell_orders[j]:,}"
        width = estimate_text_size(text, CAPTION_FONT_SIZE)[0] + 4
        for centre in _list_caption_centres(
            layout, Box(centres[j], sizes[j].real, sizes[j].imag), width
        ):
            box = Box(centre, width, CAPTION_FONT_SIZE)
            is_inside = view.contains_point(centre - width / 2) and view.contains_point(
                centre + width / 2
            )
            if is_inside and not intersects_box(centres, np.asarray(sizes), box).any():
                primitives += _draw_caption(text, centre)
                centres = np.append(centres, centre)
                sizes = np.append(sizes, complex(width, CAPTION_FONT_SIZE))
                break
    return primitives


def draw_length_labels(
    layout: MonoidLayout, region: Region, level_starts: Longs
) -> list[Primitive]:
    """Write the word length at the start of each rank, where the labels do not overlap."""
    structure, arrangement, primitives = layout.structure, layout.arrangement, []
    if arrangement.lane_count > 1:
        return []
    elements = level_starts[level_starts != layout.hidden_element]
    elements = elements[elements < len(structure.model or structure)]
    bounds = region.to_pixel_box(layout.bounds)
    pixels = region.to_pixels(layout.positions[elements].astype(np.complex128))
    if arrangement.is_horizontal:
        pixels.imag = bounds.centre.imag - bounds.height / 2 - 8
    else:
        pixels.real = bounds.centre.real - bounds.width / 2 - 32
    previous = complex(-1e9, -1e9)
    for length, pixel in zip(
        structure.word_lengths[elements].tolist(), pixels.tolist(), strict=True
    ):
        gap = pixel - previous
        if gap.real > 60 or gap.imag > CAPTION_FONT_SIZE + 1:
            previous = pixel
            if -30 < pixel.real < region.width + 30 and -9 < pixel.imag < region.height + 9:
                primitives += _draw_caption(f"length {length}", pixel)
    return primitives
