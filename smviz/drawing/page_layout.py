"""Composition of figures and text into standalone pictures and printed pages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.sentence import Term
from smviz.drawing.figure import Box, Figure
from smviz.drawing.figure_groups import draw_grouped_figure
from smviz.drawing.geometry import compute_bounding_box, compute_layout_bounds, get_corners
from smviz.drawing.graph_map import GraphMap, Region
from smviz.drawing.legend import LegendEntry, compute_figure_legend, merge_legends
from smviz.drawing.legend_layout import (
    Alias,
    build_legend_layer,
    draw_aliases,
    draw_legend,
    filter_used_aliases,
)
from smviz.drawing.picture import (
    Layer,
    Paint,
    Pen,
    Picture,
    Polyline,
    TextLine,
    flatten_groups,
)
from smviz.drawing.typesetting import (
    Paragraph,
    compute_text_height,
    estimate_sentence_width,
    typeset_paragraphs,
)

MAX_NAMED_NODES = 1_000
OVERVIEW_SIZE = 1200, 900  # pixels for a map of more than `MAX_NAMED_NODES` nodes
OVERVIEW_PIXEL_RATIO = 2
MIN_LEGEND_WIDTH = 480  # pixels that a legend may use below a narrower figure
MAX_PICTURE_SIDE = 16_000  # pixels; TeX's dimensions end at 16,383 points, PDF's pages at 14,400
PAGE_WIDTH, PAGE_HEIGHT, PAGE_MARGIN = 794, 1123, 64  # A4; the margin also suits US Letter
ANSWER_LINE_HEIGHT = 28  # pixels per blank answer line
COLUMN_WIDTH = PAGE_WIDTH - 2 * PAGE_MARGIN


class FigurePanel(NamedTuple):
    figure: Figure | GraphMap
    title: str = ""
    note: str = ""
    """A line below the panel that states what it omits. By default, a `Figure`'s own note."""
    aliases: Sequence[Alias] = ()
    """The aliases that the labels may use. Those that they do use are listed below the figure."""


def compute_figure_extent(figure: Figure) -> Box:
    """Return the bounding box of `figure`, including connectors outside its layout."""
    corners = [get_corners([compute_layout_bounds(figure.layout)])]
    corners += [
        get_corners([compute_bounding_box(path).add_margin(16)]) for _, path, _ in figure.connectors
    ]
    return compute_bounding_box(np.concatenate(corners))


def build_figure_layer(figure: Figure, bounds: Box, max_zoom: float = 1) -> Layer:
    box = compute_figure_extent(figure)
    zoom = min(bounds.width / box.width, bounds.height / box.height, max_zoom)
    return Layer(draw_grouped_figure(figure), bounds.centre - zoom * box.centre, zoom)


def _build_text_layer(
    text: str, start: complex, max_width: float, size: int, colour: str = "ink"
) -> Layer:
    zoom = min(max_width / (estimate_sentence_width([text], size) or 1), 1)
    return Layer([TextLine((text,), 0, max_width / zoom, colour, size)], start, zoom)


def _build_line_layer(start: complex, end: complex) -> Layer:
    return Layer([Polyline(np.array([start, end], np.complex128), Pen(Paint("line"), 1))])


def _draw_map(graph_map: GraphMap) -> Picture:
    """Draw all of `graph_map`: with every name if it has at most `MAX_NAMED_NODES` nodes."""
    bounds = graph_map.bounds
    if graph_map.node_count <= MAX_NAMED_NODES:
        scale, pixel_ratio = graph_map.detail_scale, 1
    else:
        scale, pixel_ratio = graph_map.compute_fit_scale(*OVERVIEW_SIZE, 1), OVERVIEW_PIXEL_RATIO
    width = bounds.width * scale.x + 2 * graph_map.margin
    height = bounds.height * scale.y + 2 * graph_map.margin
    region = Region(bounds.centre, scale, width, height, pixel_ratio)
    # An overlay repeats nodes and edges, so its groups would define their names twice.
    overlays = [
        layer._replace(elements=list(flatten_groups(layer.elements)))
        for layer in graph_map.draw_overlay(region, None)
    ]
    return Picture(width, height, [*graph_map.draw_region(region), *overlays])


def _draw_panel(panel: FigurePanel) -> Picture:
    if isinstance(panel.figure, GraphMap):
        return _draw_map(panel.figure)
    _, width, height = compute_figure_extent(panel.figure)
    bounds = Box(complex(width, height) / 2, width, height)
    return Picture(width, height, [build_figure_layer(panel.figure, bounds)])


def _get_note(panel: FigurePanel) -> str:
    return panel.note or ("" if isinstance(panel.figure, GraphMap) else panel.figure.note)


def list_legend_entries(panels: Sequence[FigurePanel]) -> list[LegendEntry]:
    """Return one entry for each symbol that `panels` draw."""
    figures = [panel.figure for panel in panels if isinstance(panel.figure, Figure)]
    maps = [panel.figure for panel in panels if isinstance(panel.figure, GraphMap)]
    return merge_legends([compute_figure_legend(*figures), *(item.legend for item in maps)])


def _draw_panel_row(panels: Sequence[FigurePanel]) -> Picture:
    """Place `panels` side by side. Titles are drawn only if there are several."""
    drawings = [_draw_panel(panel) for panel in panels]
    top = 34 if len(panels) > 1 else 0
    bottom = top + max(drawing.height for drawing in drawings)
    bottom += 24 if any(map(_get_note, panels)) else 0
    layers, x = [], 0.0
    for index, (panel, drawing) in enumerate(zip(panels, drawings, strict=True)):
        texts = [(Term(panel.title if top else ""), 15), (_get_note(panel), 13)]
        width = max(
            drawing.width, *(estimate_sentence_width([text], size) + 32 for text, size in texts)
        )
        corner = complex(x + (width - drawing.width) / 2, top)
        layers += [layer.transform(corner)._replace(panel_index=index) for layer in drawing.layers]
        for (text, size), y, colour in zip(texts, (20, bottom - 16), ("ink", "faint"), strict=True):
            if text:
                layer = _build_text_layer(text, complex(x + 16, y), width - 24, size, colour)
                layers.append(layer._replace(panel_index=index))
        x += width + 16
    return Picture(x - 16, bottom, layers)


def compose_panels(panels: Sequence[FigurePanel], legend: Sequence[LegendEntry] = ()) -> Picture:
    """Place `panels` side by side, above `legend` and the aliases that their labels use.

    The zoom is 1 unless a side would exceed `MAX_PICTURE_SIDE`.
    """
    body = _draw_panel_row(panels)
    aliases = [alias for panel in panels for alias in panel.aliases]
    max_width = max(body.width, MIN_LEGEND_WIDTH)
    blocks = [
        body,
        draw_legend(legend, max_width),
        draw_aliases(filter_used_aliases(aliases, body.iter_texts()), max_width),
    ]
    width, height = max(block.width for block in blocks), 0.0
    layers = []
    for block in blocks:
        corner = complex((width - block.width) / 2, height)
        layers += [layer.transform(corner) for layer in block.layers]
        if block.layers:
            height += block.height + (0 if block is body else 8)
    zoom = min(MAX_PICTURE_SIDE / max(width, height), 1)
    layers = [layer.transform(0, zoom) for layer in layers]
    return Picture(width * zoom, height * zoom, layers, ", ".join(panel.title for panel in panels))


class PageBuilder:
    """A builder that fills A4 pages from the top and adds `title` to each footer."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._pages: list[list[Layer]] = [[]]
        self._y: float = PAGE_MARGIN

    def ensure_space(self, height: float) -> None:
        """Start a new page if less than `height` remains on the current one."""
        if self._y + height > PAGE_HEIGHT - PAGE_MARGIN - 20:
            self._pages.append([])
            self._y = PAGE_MARGIN

    def _allocate_space(self, height: float) -> complex:
        """Reserve a block of `height` and return its top left corner."""
        self.ensure_space(height)
        self._y += height
        return complex(PAGE_MARGIN, self._y - height)

    def _add_layer(self, layer: Layer) -> None:
        self._pages[-1].append(layer)

    def add_paragraphs(self, *paragraphs: Paragraph) -> None:
        """Add `paragraphs` with no page break between them."""
        lines = typeset_paragraphs(paragraphs, COLUMN_WIDTH, 13)
        space = 13 * paragraphs[0].space_above
        self._add_layer(
            Layer(lines, self._allocate_space(compute_text_height(lines) + space) + 1j * space)
        )

    def add_figure(
        self, figure: Figure, max_height: float, legend: Sequence[LegendEntry] = ()
    ) -> None:
        box = compute_figure_extent(figure)
        height = min(box.height * min(COLUMN_WIDTH / box.width, 1), max_height)
        top = self._allocate_space(height + (28 if legend else 0)) + COLUMN_WIDTH / 2
        self._add_layer(build_figure_layer(figure, Box(top + 0.5j * height, COLUMN_WIDTH, height)))
        if legend:
            self._add_layer(build_legend_layer(legend, top + 1j * (height + 12), COLUMN_WIDTH, 0.9))

    def add_picture(self, picture: Picture, max_height: float) -> None:
        zoom = min(COLUMN_WIDTH / picture.width, max_height / picture.height, 1)
        corner = self._allocate_space(zoom * picture.height)
        corner += (COLUMN_WIDTH - zoom * picture.width) / 2
        self._pages[-1] += [layer.transform(corner, zoom) for layer in picture.layers]

    def add_space(self, height: float) -> None:
        self._allocate_space(height)

    def add_answer_lines(self, count: int) -> None:
        """Add `count` numbered blank lines in two columns."""
        rows = -(-count // 2)
        for row in range(rows):
            corner = self._allocate_space(ANSWER_LINE_HEIGHT)
            for column, number in enumerate([row + 1, rows + row + 1]):
                start = corner + column * COLUMN_WIDTH / 2 + 26j
                self._add_layer(_build_text_layer(f"{number}.", start - 8j, 30, 13, "faint"))
                self._add_layer(_build_line_layer(start + 28, start + COLUMN_WIDTH / 2 - 16))

    def build_pages(self) -> list[Picture]:
        pictures = []
        footer_start = complex(PAGE_MARGIN, PAGE_HEIGHT - PAGE_MARGIN)
        for number, layers in enumerate(self._pages, 1):
            footer = _build_text_layer(
                f"{self.title} · page {number} of {len(self._pages)}",
                footer_start,
                COLUMN_WIDTH,
                10,
                "faint",
            )
            pictures.append(Picture(PAGE_WIDTH, PAGE_HEIGHT, [*layers, footer], self.title))
        return pictures
