"""A table of short texts as a zoomable map. Only the cells in view are formatted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bools
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import NODE_FONT_SIZE, Box
from smviz.drawing.graph_map import GraphMap, Region, Scale
from smviz.drawing.legend import LegendEntry
from smviz.drawing.picture import CentredText, Layer, Paint, Pen, Primitive, Raster, Rectangle
from smviz.drawing.text import estimate_text_size

ROW_HEIGHT, CELL_PADDING, MIN_COLUMN_WIDTH = 30, 18, 40
MIN_TEXT_SCALE = 0.55
MAX_CELLS_WITHOUT_TEXT = 2500
MAX_RASTER_SIDE = 1000
HEADER_FILL = Paint("ink", 0.08)


class GridCell(NamedTuple):
    text: str
    fill: Paint | None = None
    is_bold: bool = False
    colour: str = "ink"
    tooltip: str = ""


def estimate_column_width(texts: Sequence[str]) -> float:
    widths = (estimate_text_size(text, NODE_FONT_SIZE)[0] + CELL_PADDING for text in texts)
    return max([MIN_COLUMN_WIDTH, *widths])


class GridMap(GraphMap):
    """A node's key is row × columns + column. Zoomed out, the map shows `pattern` if it has one."""

    max_scale = Scale(1.5, 1.5)

    def __init__(
        self,
        row_count: int,
        column_widths: Sequence[float],
        get_cell: Callable[[int, int], GridCell],
        pattern: Bools | None = None,
        legend: Sequence[LegendEntry] = (),
    ) -> None:
        self.row_count, self.column_count = row_count, len(column_widths)
        self.get_cell, self._pattern, self._legend = get_cell, pattern, legend
        self._column_edges = np.cumsum([0, *column_widths])
        width, height = float(self._column_edges[-1]), row_count * ROW_HEIGHT
        self.bounds = Box(complex(width, height) / 2, width, height)
        self.node_count = row_count * self.column_count
        self.layout_key, self.content_key = (row_count, tuple(column_widths)), object()

    @classmethod
    def from_rows(cls, headers: Sequence[str], rows: Sequence[Sequence[GridCell]]) -> "GridMap":
        cells = [[GridCell(header, HEADER_FILL, True) for header in headers], *rows]
        columns = zip(*cells, strict=True)
        widths = [estimate_column_width([cell.text for cell in column]) for column in columns]
        return cls(len(cells), widths, lambda row, column: cells[row][column])

    @property
    def legend(self) -> Sequence[LegendEntry]:
        return self._legend

    def _get_cell_box(self, row: int, column: int) -> Box:
        left, right = self._column_edges[column : column + 2].tolist()
        return Box(complex((left + right) / 2, (row + 0.5) * ROW_HEIGHT), right - left, ROW_HEIGHT)

    def _locate_point(self, point: complex) -> tuple[int, int]:
        """Return the row and the column of the cell that is nearest to `point`."""
        row = min(max(int(point.imag // ROW_HEIGHT), 0), self.row_count - 1)
        return row, int(self._column_edges[1:-1].searchsorted(point.real))

    def draw_region(self, region: Region) -> list[Layer]:
        centre, width, height = region.box
        first = self._locate_point(centre - complex(width, height) / 2)
        last = self._locate_point(centre + complex(width, height) / 2)
        rows, columns = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
        scale = min(region.scale)
        has_text = scale >= MIN_TEXT_SCALE or self._pattern is None
        if not has_text and len(rows) * len(columns) > MAX_CELLS_WITHOUT_TEXT:
            return [Layer([self._draw_pattern(region)])]
        primitives: list[Primitive] = []
        for row in rows:
            checkpoint()
            for column in columns:
                cell = self.get_cell(row, column)
                box = region.to_pixel_box(self._get_cell_box(row, column))
                primitives.append(Rectangle(box, 0, Pen(Paint("line"), 1), cell.fill))
                if has_text and cell.text:
                    style = Paint(cell.colour), max(round(NODE_FONT_SIZE * scale), 1), cell.is_bold
                    primitives.append(CentredText(cell.text, box.centre, 0.96 * box.width, *style))
        return [Layer(primitives)]

    def _draw_pattern(self, region: Region) -> Raster:
        assert self._pattern is not None
        strides = (slice(None, None, -(-side // MAX_RASTER_SIDE)) for side in self._pattern.shape)
        codes = np.ascontiguousarray(self._pattern[tuple(strides)], np.uint8)
        return Raster(region.to_pixel_box(self.bounds), codes, [HEADER_FILL, Paint("idempotent")])

    def compute_fit_scale(self, width: float, height: float, max_zoom: float = 1.35) -> Scale:
        """Stretch the map to fill the view if no text would be legible."""
        scale = super().compute_fit_scale(width, height, max_zoom)
        if scale.x >= MIN_TEXT_SCALE or self._pattern is None:
            return scale
        return Scale(
            min(max(width - 2 * self.margin, 1) / self.bounds.width, 1),
            min(max(height - 2 * self.margin, 1) / self.bounds.height, 1),
        )

    def find_key(self, point: complex, scale: Scale) -> int | None:
        row, column = self._locate_point(point)
        return row * self.column_count + column if self.bounds.contains_point(point) else None

    def get_node_box(self, key: int) -> Box | None:
        return self._get_cell_box(*divmod(key, self.column_count))

    def describe_node(self, key: int) -> str:
        cell = self.get_cell(*divmod(key, self.column_count))
        return cell.tooltip or cell.text
