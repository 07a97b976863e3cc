"""The multiplication table, ordered and coloured by Green's classes."""

import copy
import math
from collections.abc import Sequence

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.arrays import Bytes, Ints, Longs
from smviz.core.word_graph import RIGHT
from smviz.drawing.figure import NODE_FONT_SIZE, Box
from smviz.drawing.graph_map import FIT_MARGIN, GraphMap, Region, Scale
from smviz.drawing.legend import LegendEntry
from smviz.drawing.marks import draw_mark
from smviz.drawing.monoid_map.layout import NODE_HEIGHT, MonoidGeometry
from smviz.drawing.monoid_map.map_legend import create_swatch
from smviz.drawing.monoid_map.overlay import ElementHighlights
from smviz.drawing.monoid_map.placement import find_run_starts
from smviz.drawing.palette import CATEGORY_COUNT, get_category_colour
from smviz.drawing.picture import (
    CentredText,
    Layer,
    Paint,
    Pen,
    Polyline,
    Primitive,
    Raster,
    Rectangle,
)

MAX_LOOKUPS = 6_000_000  # in the right Cayley graph, for one region
MAX_NAMED_CELLS = 12_000
MAX_VECTOR_CELLS = 3_200
CELLS_PER_NODE = 10  # so that an export names every cell up to 100 elements
MAX_CLASS_LINES = 40
MAX_LEGEND_CLASSES = 6
MIN_HEADER_SIZE = 8  # pixels
_ALPHAS = 0.34, 0.2, 0.48
_PALETTE = [
    *(Paint(get_category_colour(i), alpha) for alpha in _ALPHAS for i in range(CATEGORY_COUNT)),
    Paint("paper"),
    Paint("selected", 0.85),
    Paint("trial", 0.7),
    Paint("conflict", 0.8),
]
_ZERO_CODE = len(_ALPHAS) * CATEGORY_COUNT
_ROLE_CODES = {"selected": _ZERO_CODE + 1, "trial": _ZERO_CODE + 2, "conflict": _ZERO_CODE + 3}
MIN_TEXT_SCALE = 0.4


class TableMap(GraphMap):
    """A cell is one map unit, and its key is row × size + column. The headers are at index -1.

    For a partial enumeration, the table has the elements whose products are all known.
    """

    def __init__(self, geometry: MonoidGeometry, hide_zero: bool = False) -> None:
        self.structure = structure = geometry.structure
        self.highlights = ElementHighlights()
        if grids := geometry.grids:
            block_indices = np.argsort(geometry.sorted_blocks)
            elements = grids.sorted_elements
            groups = block_indices[grids.classes.j]
            self.elements: Ints = elements[np.argsort(groups[elements], kind="stable")]
            if len(block_indices) == 1:  # a group: each element has its own colour
                codes = np.arange(len(structure)) % _ZERO_CODE
            else:
                size_ranks = np.argsort(np.argsort(-grids.element_counts, kind="stable"))
                codes = size_ranks[grids.classes.j] % CATEGORY_COUNT
                codes += CATEGORY_COUNT * (grids.rows[grids.classes.r] % len(_ALPHAS))
        else:
            groups = structure.word_lengths.astype(np.int64)
            is_known = groups <= (groups[-1] - 1) // 2
            self.elements = np.flatnonzero(is_known).astype(np.int32)
            codes = groups % CATEGORY_COUNT
        self._codes: Bytes = codes.astype(np.uint8)
        if structure.zero is not None:
            self._codes[structure.zero] = _ZERO_CODE
            if hide_zero:
                self.elements = self.elements[self.elements != structure.zero]
        self._class_starts = find_run_starts(groups[self.elements])
        self.size = size = len(self.elements)
        self.node_count = max(size, size * size // CELLS_PER_NODE)
        self.bounds = Box((size - 1) / 2 * (1 + 1j), size + 1, size + 1)
        self.layout_key = geometry, "table", size
        self.content_key = self.layout_key
        cell_width = max(float(geometry.node_sizes.real.max()) - 8, 36)
        self.detail_scale = Scale(cell_width, NODE_HEIGHT)
        self.max_scale = Scale(3 * cell_width, 3 * NODE_HEIGHT)

    def with_highlights(self, highlights: ElementHighlights) -> "TableMap":
        """Return a copy that colours every cell whose product is in `highlights`."""
        highlighted = copy.copy(self)
        highlighted.highlights = highlights
        roles = tuple(highlights.roles.items())
        highlighted.content_key = self.layout_key, highlights.selected, roles
        return highlighted

    def compute_products(self, rows: Longs, columns: Longs) -> Ints:
        """Return the products by [row, column], for indices into `elements`."""
        structure, table = self.structure, self.structure.tables[RIGHT]
        words = [structure.get_word(element) for element in self.elements[columns].tolist()]
        generators = np.full((max(len(word or ()) for word in words), len(words)), -1, np.int32)
        for index, word in enumerate(words):
            generators[: len(word or ()), index] = structure.letter_generators[list(word or ())]
        products = np.tile(self.elements[rows], (len(words), 1))
        for step in generators:
            is_active = step >= 0
            products[is_active] = table.take(
                products[is_active] * table.shape[1] + step[is_active, None]
            )
        products[[word is None for word in words]] = structure.zero or 0
        return products.T

    def get_product(self, key: int) -> int:
        row, column = divmod(key, self.size)
        return int(self.compute_products(np.array([row]), np.array([column]))[0, 0])

    def get_word(self, key: int) -> Word | None:
        """Return the word that a click on `key` selects."""
        return self.structure.get_word(self.get_product(key))

    def compute_fit_scale(self, width: float, height: float, max_zoom: float = 1.35) -> Scale:
        """Stretch the cells to fill the view."""
        margin = 2 * (FIT_MARGIN + MIN_HEADER_SIZE)
        x, y = (max(length - margin, 1) / self.bounds.width for length in (width, height))
        natural = self.detail_scale
        return Scale(min(x, 1.6 * max_zoom * natural.x), min(y, 1.6 * max_zoom * natural.y))

    def _get_text_size(self, region: Region) -> int:
        """Return the font size of the names in `region`, or 0 if they are not legible."""
        natural = self.detail_scale
        scale = min(1.15 * region.scale.x / natural.x, 1.2 * region.scale.y / natural.y)
        scale = min(scale, max(0.9 * region.scale.y / natural.y, 0.93))
        return round(NODE_FONT_SIZE * scale) if scale >= MIN_TEXT_SCALE else 0

    def _sample_axis(self, centre: float, length: float, pixels: float) -> tuple[Longs, int, int]:
        """Return the sampled indices of one axis, and the range that they cover."""
        start = min(max(math.floor(centre - length / 2), 0), self.size - 1)
        stop = min(max(math.ceil(centre + length / 2), start + 1), self.size)
        limit = math.isqrt(MAX_LOOKUPS // (int(self.structure.word_lengths.max()) + 1))
        count = max(min(stop - start, int(pixels), limit), 1)
        return start + (2 * np.arange(count) + 1) * (stop - start) // (2 * count), start, stop

    def _get_codes(self, elements: Ints) -> Bytes:
        codes, highlights = self._codes[elements], self.highlights
        for element, role in [*highlights.roles.items(), (highlights.selected, "selected")]:
            codes[elements == element] = _ROLE_CODES[role]
        return codes

    def _draw_name(self, element: int, box: Box, size: int, is_header: bool = False) -> Primitive:
        is_marked = element == self.highlights.selected or element in self.highlights.roles
        is_faint = element == self.structure.zero and not (is_header or is_marked)
        paint, name = Paint("faint" if is_faint else "ink"), self.structure.get_name(element)
        return CentredText(name, box.centre, box.width - 3, paint, size, is_header or is_marked)

    def draw_region(self, region: Region) -> list[Layer]:
        view = region.box
        columns, left, right = self._sample_axis(view.centre.real, view.width, region.width)
        rows, top, bottom = self._sample_axis(view.centre.imag, view.height, region.height)
        products = self.compute_products(rows, columns)
        area = Box(complex(left + right, top + bottom) / 2, right - left, bottom - top)
        primitives = _draw_cells(region.to_pixel_box(area), self._get_codes(products))
        is_complete = products.shape == (bottom - top, right - left)
        if (
            (size := self._get_text_size(region))
            and is_complete
            and products.size <= MAX_NAMED_CELLS
        ):
            centres = region.to_pixels(columns + 0.5 + 1j * (rows[:, None] + 0.5)).ravel().tolist()
            primitives += [
                self._draw_name(element, Box(centre, *region.scale), size)
                for element, centre in zip(products.ravel().tolist(), centres, strict=True)
            ]
        boundaries, pen = np.append(self._class_starts, self.size), Pen(Paint("edge", 0.7), 1)
        xs = boundaries[(boundaries >= left) & (boundaries <= right)]
        ys = boundaries[(boundaries >= top) & (boundaries <= bottom)]
        lines = [x + 1j * np.array([top, bottom]) for x in xs[: MAX_CLASS_LINES + 1]]
        lines += [np.array([left, right]) + 1j * y for y in ys[: MAX_CLASS_LINES + 1]]
        if max(len(xs), len(ys)) <= MAX_CLASS_LINES:
            primitives += [Polyline(region.to_pixels(line), pen) for line in lines]
        return [Layer(primitives + self._draw_headers(region, region.origin))]

    def _get_header_size(self, region: Region) -> complex:
        return complex(max(region.scale.x, MIN_HEADER_SIZE), max(region.scale.y, MIN_HEADER_SIZE))

    def _draw_headers(self, region: Region, corner: complex) -> list[Primitive]:
        """Draw the headers above and to the left of the pixel position `corner`."""
        view, header, size = region.box, self._get_header_size(region), self._get_text_size(region)
        primitives: list[Primitive] = []
        for is_row in False, True:
            if is_row:
                indices, start, stop = self._sample_axis(
                    view.centre.imag, view.height, region.height
                )
                origin, step = (
                    complex(corner.real - header.real / 2, region.origin.imag),
                    1j * region.scale.y,
                )
                cell = Box(0, header.real, region.scale.y)
                box = cell._replace(height=cell.height * (stop - start))
            else:
                indices, start, stop = self._sample_axis(view.centre.real, view.width, region.width)
                origin, step = (
                    complex(region.origin.real, corner.imag - header.imag / 2),
                    region.scale.x,
                )
                cell = Box(0, region.scale.x, header.imag)
                box = cell._replace(width=cell.width * (stop - start))
            box = box._replace(centre=origin + step * (start + stop) / 2)
            codes = self._get_codes(self.elements[indices]).reshape((-1, 1) if is_row else (1, -1))
            primitives.append(Rectangle(box, 0, None, Paint("hull")))
            primitives += _draw_cells(box, codes) if size else [Raster(box, codes, _PALETTE)]
            primitives.append(Rectangle(box, 0, Pen(Paint("edge"), 1.4), None))
            for index in indices.tolist() if size else ():
                name_box = cell._replace(centre=origin + step * (index + 0.5))
                primitives.append(self._draw_name(int(self.elements[index]), name_box, size, True))
        box = Box(corner - header / 2, header.real, header.imag)
        primitives.append(Rectangle(box, 0, None, Paint("paper")))
        if size:
            primitives.append(CentredText("·", box.centre, box.width, Paint("ink"), size, True))
        return primitives

    def draw_overlay(self, region: Region, pointed_key: int | None) -> list[Layer]:
        """Keep the headers in view, and mark the pointed cell's row and column."""
        header, origin = self._get_header_size(region), region.origin
        corner = complex(max(origin.real, header.real), max(origin.imag, header.imag))
        primitives = self._draw_headers(region, corner) if corner != origin else []
        if pointed_key is not None and (map_box := self.get_node_box(pointed_key)):
            box = region.to_pixel_box(map_box)
            start, centre = corner - header, box.centre
            for band in (
                Box(
                    complex((start.real + centre.real) / 2, centre.imag),
                    centre.real - start.real,
                    max(box.height, 1),
                ),
                Box(
                    complex(centre.real, (start.imag + centre.imag) / 2),
                    max(box.width, 1),
                    centre.imag - start.imag,
                ),
            ):
                primitives.append(Rectangle(band, 0, None, Paint("ink", 0.13)))
            primitives += draw_mark(box, "selected", 3)
        return [Layer(primitives)]

    def find_key(self, point: complex, scale: Scale) -> int | None:
        row, column = math.floor(point.imag), math.floor(point.real)
        if not (-1 <= row < self.size and -1 <= column < self.size):
            return None
        return max(row, 0) * self.size + max(column, 0)

    def get_node_box(self, key: int) -> Box | None:
        row, column = divmod(key, self.size)
        return Box(complex(column + 0.5, row + 0.5), 1, 1) if 0 <= row < self.size else None

    def find_adjacent_key(self, key: int | None, direction: int) -> int:
        return 0 if key is None else (key + direction) % self.size**2

    def get_node_name(self, key: int) -> str:
        return self.structure.describe_element(self.get_product(key)).partition("\n")[0]

    def describe_node(self, key: int) -> str:
        elements = *self.elements[list(divmod(key, self.size))].tolist(), self.get_product(key)
        return "{} · {} = {}".format(*map(self.structure.get_name, elements))

    @property
    def legend(self) -> Sequence[LegendEntry]:
        firsts = np.minimum.reduceat(self.elements, self._class_starts).tolist()
        firsts = [element for element in firsts if element != self.structure.zero]
        classes = self.structure.classes
        if classes and 1 < len(firsts) <= MAX_LEGEND_CLASSES:
            return [
                (
                    create_swatch(_PALETTE[self._codes[element]]),
                    f"J-class of {self.structure.get_name(element)}",
                )
                for element in firsts
            ]
        meaning = "word length" if not classes else "J-class" if len(firsts) > 1 else "element"
        return [(create_swatch(_PALETTE[0]), f"colour: the product's {meaning}")]


def _draw_cells(box: Box, codes: Bytes) -> list[Primitive]:
    """Fill `box` with the colours `codes`: as rectangles if they are few, else as a raster."""
    if codes.size > MAX_VECTOR_CELLS:
        return [Raster(box, codes, _PALETTE)]
    width, height = box.width / codes.shape[1], box.height / codes.shape[0]
    first_centre = box.centre - complex(box.width - width, box.height - height) / 2
    return [
        Rectangle(
            Box(first_centre + complex(column * width, row * height), width, height),
            0,
            None,
            _PALETTE[codes[row, column]],
        )
        for row, column in np.argwhere(codes != _ZERO_CODE).tolist()
    ]
