"""TikZ statements for the primitives that are neither nodes nor edges of a graph."""

from collections.abc import Callable, Iterable, Iterator

from smviz.core.sentence import Term
from smviz.drawing.figure import Box
from smviz.drawing.picture import (
    BASELINE_OFFSET,
    BasicPrimitive,
    CentredText,
    Paint,
    Pen,
    Polygon,
    Polyline,
    Raster,
    Rectangle,
    TextLine,
)
from smviz.drawing.tikz.rasters import iter_raster_statements
from smviz.drawing.tikz.styles import StyleTable
from smviz.drawing.tikz.syntax import Transform, build_paint_options, format_runs


class ShapeFormatter:
    """Formats primitives, with each position converted by `format_point`."""

    def __init__(
        self, transform: Transform, styles: StyleTable, format_point: Callable[[complex], str]
    ) -> None:
        self._transform, self._styles, self._format_point = transform, styles, format_point

    def _format_box(self, box: Box) -> str:
        half = complex(box.width, box.height) / 2
        return " rectangle ".join(map(self._format_point, (box.centre - half, box.centre + half)))

    def _format_path(
        self, name: str, route: str, pen: Pen | None, fill: Paint | None, radius: float = 0
    ) -> str:
        options = build_paint_options("fill", fill) | self._transform.build_pen_options(pen)
        if radius > 0:
            options["rounded corners"] = self._transform.format_length(radius)
        paint = fill or (pen.paint if pen else Paint("paper"))
        style = self._styles.register_style(f"{paint.colour} {name}", options)
        return rf"\path[{style}] {route};"

    def _format_text(
        self,
        runs: Iterable[tuple[str, bool]],
        position: complex,
        size: float,
        paint: Paint,
        anchor: str,
    ) -> str:
        options = {"anchor": anchor, **build_paint_options("text", paint)}
        options["font size"] = self._transform.format_length(size)
        style = self._styles.register_style(f"{paint.colour} text", options)
        baseline = self._format_point(position + 1j * BASELINE_OFFSET * size)
        return rf"\node[{style}] at {baseline} {{{format_runs(runs)}}};"

    def iter_statements(self, primitive: BasicPrimitive) -> Iterator[str]:
        match primitive:
            case Rectangle(box, radius, pen, fill):
                radius = min(radius, box.width / 2, box.height / 2)
                yield self._format_path("box", self._format_box(box), pen, fill, radius)
            case Polyline(points, pen):
                route = " -- ".join(map(self._format_point, points.tolist()))
                yield self._format_path("line", route, pen, None)
            case Polygon(points, fill):
                route = " -- ".join([*map(self._format_point, points.tolist()), "cycle"])
                yield self._format_path("polygon", route, None, fill)
            case CentredText(text, centre, _, paint, _, bold):
                size = primitive.estimated_size
                yield self._format_text([(text, bold)], centre, size, paint, "base")
            case TextLine(pieces, start, _, colour, size):
                runs = ((piece, isinstance(piece, Term)) for piece in pieces)
                yield self._format_text(runs, start, size, Paint(colour), "base west")
            case Raster():
                yield from iter_raster_statements(primitive, self._styles.theme, self._transform)
