"""TikZ syntax for coordinates, colours, pens and text."""

from collections.abc import Iterable, Mapping

from smviz.drawing import latex
from smviz.drawing.palette import Theme
from smviz.drawing.picture import Layer, Paint, Pen, format_decimal

POINTS_PER_PIXEL = 0.75  # in TeX's big points (bp)

Options = dict[str, str]
"""TikZ keys and their values. An empty value gives the bare key."""


def format_options(options: Mapping[str, str]) -> str:
    return ", ".join(f"{key}={value}" if value else key for key, value in options.items())


def format_colour(name: str) -> str:
    return name if name == "white" else f"smviz-{name.replace('_', '-')}"


def build_paint_options(key: str, paint: Paint | None) -> Options:
    """Return the options that set `key` ("draw", "fill" or "text") to `paint`."""
    if paint is None:
        return {}
    options = {key: format_colour(paint.colour)}
    if paint.alpha < 1:
        options[f"{key} opacity"] = format_decimal(paint.alpha)
    return options


def format_runs(runs: Iterable[tuple[str, bool]]) -> str:
    """Return the source that prints each run (text, bold) literally."""
    return "".join(
        rf"{{\bfseries\boldmath {latex.escape_text(text)}}}" if bold else latex.escape_text(text)
        for text, bold in runs
    )


class Transform:
    """Converts a layer's pixels to TikZ units, since TikZ scales neither pens nor fonts.

    The origin is the bottom left corner of a picture of `height`, and y increases upwards.
    """

    def __init__(self, layer: Layer, height: float, theme: Theme) -> None:
        self._theme = theme
        self._origin, self.zoom = layer.offset - 1j * height, layer.zoom

    def format_vector(self, vector: complex) -> str:
        x, y = round(self.zoom * vector.real, 1), round(-self.zoom * vector.imag, 1)
        return f"({format_decimal(x)},{format_decimal(y)})"

    def format_point(self, point: complex) -> str:
        return self.format_vector(point + self._origin / self.zoom)

    def format_length(self, pixels: float) -> str:
        return f"{format_decimal(round(pixels, 2) * self.zoom * POINTS_PER_PIXEL)}bp"

    def build_pen_options(self, pen: Pen | None) -> Options:
        if pen is None:
            return {}
        options = build_paint_options("draw", pen.paint)
        options["line width"] = self.format_length(pen.width)
        if dashes := self._theme.get_dashes(pen):
            options["dash pattern"] = " ".join(
                f"{'off' if index % 2 else 'on'} {self.format_length(dash * pen.width)}"
                for index, dash in enumerate(dashes)
            )
        return options
