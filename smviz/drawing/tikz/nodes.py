"""Named TikZ nodes for the `NodeGroup`s of a panel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from smviz.drawing.figure import Box
from smviz.drawing.picture import (
    BasicPrimitive,
    CentredText,
    NodeGroup,
    Paint,
    Rectangle,
    flatten_groups,
    format_decimal,
)
from smviz.drawing.tikz.shapes import ShapeFormatter
from smviz.drawing.tikz.styles import StyleTable, subtract_options
from smviz.drawing.tikz.syntax import (
    Options,
    Transform,
    build_paint_options,
    format_colour,
    format_options,
    format_runs,
)

_SHAPE_KEYS = "shape", "rounded corners", "double", "double distance"


def format_label(texts: Sequence[CentredText], transform: Transform) -> str:
    """Return the lines of `texts` as the content of a node with the font of the first."""
    lines: list[str] = []
    for text in texts:
        line = format_runs([(text.text, text.bold and not texts[0].bold)])
        if text.estimated_size != texts[0].estimated_size:
            size = transform.format_length(text.estimated_size)
            line = rf"\fontsize{{{size}}}{{{size}}}\selectfont {line}"
        # Without braces, a leading [ or * would be an argument of the line break.
        lines.append(f"{{{line}}}" if lines else line)
    return r"\\".join(lines)


def build_label_options(texts: Sequence[CentredText], transform: Transform) -> Options:
    if not texts:
        return {}
    options = {"text opacity": "1"} | build_paint_options("text", texts[0].paint)
    options["font size"] = transform.format_length(texts[0].estimated_size)
    if texts[0].bold:
        options["node font"] = r"\bfseries\boldmath"
    return options


def _format_opaque_colour(paint: Paint, backdrop: str) -> str:
    colour = format_colour(paint.colour)
    return colour if paint.alpha == 1 else f"{colour}!{round(100 * paint.alpha)}!{backdrop}"


class NodeParts(NamedTuple):
    """A `NodeGroup`, split into what one TikZ node draws and the remaining decorations."""

    group: NodeGroup
    transform: Transform
    outlines: list[Rectangle]
    texts: list[CentredText]
    decorations_below: list[BasicPrimitive]
    decorations_above: list[BasicPrimitive]

    @classmethod
    def from_group(cls, group: NodeGroup, transform: Transform) -> "NodeParts":
        parts = cls(group, transform, [], [], [], [])
        for element in flatten_groups(group.elements):
            if isinstance(element, Rectangle) and _is_outline(element.box, group.box):
                parts.outlines.append(element)
            elif isinstance(element, CentredText) and _is_label(element.centre, group.box):
                parts.texts.append(element)
            elif parts.outlines:
                parts.decorations_above.append(element)
            else:
                parts.decorations_below.append(element)
        return parts

    @property
    def _stroked_outlines(self) -> list[Rectangle]:
        return [outline for outline in self.outlines if outline.pen]

    @property
    def _ring_gap(self) -> float:
        """The distance between the centre lines of a double outline, or 0."""
        heights = [outline.box.height for outline in self._stroked_outlines]
        return (max(heights) - min(heights)) / 2 if heights else 0

    @property
    def box(self) -> Box:
        """The box of the TikZ node, which lies between the two lines of a double outline."""
        return self.group.box.add_margin(-self._ring_gap / 2)

    def build_options(self) -> Options:
        """Return the options of the node, other than its width."""
        transform, box = self.transform, self.box
        radius = self.outlines[0].radius if self.outlines else 0
        options = {"shape": "rectangle"}
        if radius >= self.group.box.height / 2 - 0.5:
            options["shape"] = "rounded rectangle"
        elif radius > 0:
            options["rounded corners"] = transform.format_length(radius - self._ring_gap / 2)
        pens = [outline.pen for outline in self.outlines if outline.pen]
        if pens:
            options |= transform.build_pen_options(pens[-1])
            if self._ring_gap:
                options["double"] = format_colour("paper")
                distance = max(self._ring_gap - pens[0].width, 1)
                options["double distance"] = transform.format_length(distance)
                options.pop("draw opacity", None)  # the gap is painted over one wide line
        for outline in self.outlines:
            if outline.fill:
                backdrop = options.get("fill", format_colour("paper"))
                options["fill"] = _format_opaque_colour(outline.fill, backdrop)
        options |= build_label_options(self.texts, transform)
        options["minimum height"] = transform.format_length(box.height)
        return options


def _is_outline(box: Box, node_box: Box) -> bool:
    return abs(box.centre - node_box.centre) < 0.5 and box.width <= node_box.width + 0.5


def _is_label(centre: complex, node_box: Box) -> bool:
    return node_box.contains_point(centre) and abs((centre - node_box.centre).real) < 1


def iter_node_statements(nodes: dict[str, NodeParts], styles: StyleTable) -> Iterator[str]:
    """Yield a statement for each node, by name, with the styles `state`, its shape and its kind.

    The `state` style is that of the plainest node, and every other style is a difference from it.
    """
    options_by_name = {name: node.build_options() for name, node in nodes.items()}
    frequencies = Counter(tuple(options.items()) for options in options_by_name.values())
    shape_options: dict[str, Options] = {}
    first_options: dict[str, Options] = {}  # by style name

    def get_plainness_key(name: str) -> tuple[bool, bool, int]:
        group = nodes[name].group
        frequency = frequencies[tuple(options_by_name[name].items())]
        return bool(group.style_name), group.shape == "accepting", -frequency

    plainest_first = sorted(nodes, key=get_plainness_key)
    base = {"shape": "rounded rectangle"} | {
        key: value
        for key, value in options_by_name[plainest_first[0]].items()
        if key not in _SHAPE_KEYS
    }
    # The strut gives all labels the same baseline.
    alignment = {"align": "center", "execute at begin node": r"\strut"}
    base_style = styles.register_style("state", alignment | base)
    for name in plainest_first:
        group, options = nodes[name].group, options_by_name[name]
        if group.style_name:  # what its shapes have in common belongs to its own style
            peer_options = first_options.setdefault(group.style_name, options)
            options = base | {
                key: value
                for key, value in options.items()
                if key in (*_SHAPE_KEYS, "minimum height") or peer_options.get(key) != value
            }
        shape_options.setdefault(group.shape, options)

    for name, node in nodes.items():
        group, transform = node.group, node.transform
        shape = shape_options[group.shape]
        style_names = [base_style, *styles.register_variant(group.shape, shape, base)]
        remainder = subtract_options(options_by_name[name], shape)
        local_options: Options = {
            key: remainder.pop(key) for key in ("font size", "minimum height") if key in remainder
        }
        if remainder:
            style_names.append(styles.register_style(group.style_name or "variant", remainder))
        local_options["width"] = format_decimal(round(node.box.width * transform.zoom, 1))
        position = transform.format_point(node.box.centre)
        yield (
            rf"\node[{', '.join(style_names)}, {format_options(local_options)}] ({name}) "
            f"at {position} {{{format_label(node.texts, transform)}}};"
        )
        yield from iter_decoration_statements(name, node, node.decorations_above, styles)


def iter_decoration_statements(
    name: str, node: NodeParts, decorations: Sequence[BasicPrimitive], styles: StyleTable
) -> Iterator[str]:
    """Yield statements that draw `decorations` relative to the node `name`."""

    def format_point(point: complex) -> str:
        return f"([shift={{{node.transform.format_vector(point - node.box.centre)}}}]{name}.center)"

    formatter = ShapeFormatter(node.transform, styles, format_point)
    for decoration in decorations:
        yield from formatter.iter_statements(decoration)
