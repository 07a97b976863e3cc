"""SVG output for pictures. Text is written as text elements, not as outlines."""

from base64 import b64encode
from html import escape

from smviz.core.sentence import Term
from smviz.drawing.figure import Box, Points
from smviz.drawing.palette import SERIF_FAMILIES, Theme
from smviz.drawing.picture import (
    BASELINE_OFFSET,
    BasicPrimitive,
    CentredText,
    Paint,
    Pen,
    Picture,
    Polygon,
    Polyline,
    Raster,
    Rectangle,
    TextLine,
    flatten_groups,
    format_decimal,
    replace_control_characters,
)
from smviz.drawing.raster import encode_png

SANS_SERIF_FAMILIES = "Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"


def _format_tag(name: str, content: str = "", **attributes: str | float) -> str:
    markup = ""
    for key, value in attributes.items():
        text = escape(value) if isinstance(value, str) else format_decimal(value)
        markup += f' {key.replace("_", "-")}="{text}"'
    return f"<{name}{markup}>{content}</{name}>" if content else f"<{name}{markup}/>"


def _format_points(points: Points) -> str:
    return " ".join(
        f"{format_decimal(point.real)},{format_decimal(point.imag)}" for point in points.tolist()
    )


def _build_style(theme: Theme, pen: Pen | None, fill: Paint | None) -> dict[str, str | float]:
    style: dict[str, str | float] = {"fill": "none"}
    for key, paint in ("fill", fill), ("stroke", pen.paint if pen else None):
        if paint:
            style[key] = theme.get_colour(paint.colour)
        if paint and paint.alpha < 1:
            style[f"{key}-opacity"] = paint.alpha
    if pen:
        style["stroke-width"] = pen.width
    if pen and (dashes := theme.get_dashes(pen)):
        style["stroke-dasharray"] = " ".join(format_decimal(dash * pen.width) for dash in dashes)
    return style


def _format_text(
    content: str, position: complex, size: float, style: dict[str, str | float]
) -> str:
    style = {**style, "xml:space": "preserve"}
    return _format_tag(
        "text",
        content,
        x=position.real,
        y=position.imag + BASELINE_OFFSET * size,
        font_size=size,
        **style,
    )


def _format_primitive(primitive: BasicPrimitive, theme: Theme) -> str:
    match primitive:
        case Rectangle((centre, width, height), radius, pen, fill):
            x, y = centre.real - width / 2, centre.imag - height / 2
            style = _build_style(theme, pen, fill)
            return _format_tag("rect", "", x=x, y=y, width=width, height=height, rx=radius, **style)
        case Polyline(points, pen):
            return _format_tag(
                "polyline", "", points=_format_points(points), **_build_style(theme, pen, None)
            )
        case Polygon(points, fill):
            return _format_tag(
                "polygon", "", points=_format_points(points), **_build_style(theme, None, fill)
            )
        case CentredText(text, centre, _, paint, _, bold):
            style = _build_style(theme, None, paint) | {"text-anchor": "middle"}
            style |= {"font-weight": "bold"} if bold else {}
            return _format_text(
                escape(replace_control_characters(text)), centre, primitive.estimated_size, style
            )
        case TextLine(pieces, start, _, colour, size):
            content = "".join(
                _format_tag("tspan", escape(replace_control_characters(piece)), font_weight="bold")
                if isinstance(piece, Term)
                else escape(replace_control_characters(piece))
                for piece in pieces
            )
            return _format_text(content, start, size, _build_style(theme, None, Paint(colour)))
        case Raster(box=(centre, width, height)):
            return _format_tag(
                "image",
                x=centre.real - width / 2,
                y=centre.imag - height / 2,
                width=width,
                height=height,
                preserveAspectRatio="none",
                style="image-rendering:pixelated",
                href="data:image/png;base64," + b64encode(encode_png(primitive, theme)).decode(),
            )


def _clip_content(content: str, clip: Box) -> str:
    """Wrap `content` in a nested viewport. Unlike a clipPath, that needs no unique id."""
    corner = clip.centre - complex(clip.width, clip.height) / 2
    box = {"x": corner.real, "y": corner.imag, "width": clip.width, "height": clip.height}
    return _format_tag("svg", content, viewBox=" ".join(map(format_decimal, box.values())), **box)


def _format_font_families(theme: Theme) -> str:
    families = SERIF_FAMILIES if theme.is_serif else SANS_SERIF_FAMILIES
    generic_family = "serif" if theme.is_serif else "sans-serif"
    return ", ".join([*(f"'{family}'" for family in families), generic_family])


def render_svg(picture: Picture, theme: Theme) -> str:
    """Return `picture` as one <svg> element, valid both as a file and inline in HTML."""
    width, height = picture.width, picture.height
    parts = [_format_tag("rect", width=width, height=height, fill=theme.paper)]
    for elements, offset, zoom, _, clip in picture.layers:
        translation = f"{format_decimal(offset.real)} {format_decimal(offset.imag)}"
        transform = f"translate({translation}) scale({zoom:.4f})"
        primitives = flatten_groups(elements)
        content = "\n".join(_format_primitive(primitive, theme) for primitive in primitives)
        content = _clip_content(content, clip) if clip else content
        parts.append(_format_tag("g", content, transform=transform))
    return _format_tag(
        "svg",
        "\n".join(["", *parts, ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {format_decimal(width)} {format_decimal(height)}",
        aria_label=replace_control_characters(picture.title),
        font_family=_format_font_families(theme),
        stroke_linecap="round",
        stroke_linejoin="round",
    )
