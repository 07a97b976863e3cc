"""A LaTeX document with one self-contained `tikzpicture` for each picture."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from string import ascii_lowercase

from smviz.core.cancelling import checkpoint
from smviz.drawing import latex
from smviz.drawing.palette import Theme
from smviz.drawing.picture import (
    BasicPrimitive,
    EdgeGroup,
    Layer,
    NodeGroup,
    Picture,
    Polyline,
    Primitive,
    flatten_groups,
    format_decimal,
)
from smviz.drawing.tikz.edges import EdgeFormatter, Endpoint
from smviz.drawing.tikz.nodes import NodeParts, iter_decoration_statements, iter_node_statements
from smviz.drawing.tikz.shapes import ShapeFormatter
from smviz.drawing.tikz.styles import StyleTable
from smviz.drawing.tikz.syntax import POINTS_PER_PIXEL, Transform, format_colour

PREAMBLE = r"""\documentclass[tikz]{standalone}
\usepackage{amssymb,iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usetikzlibrary{arrows.meta,backgrounds,shapes.misc}"""
MAX_PDFTEX_STATEMENTS = 3_000  # each takes about 800 of the 3.1 million free words in TeX Live
LUATEX_DIRECTIVE = "% !TeX program = lualatex"
LUATEX_CHECK = r"\RequireLuaTeX % the picture is too large for the memory of pdfLaTeX"
NODE_PREFIXES = ascii_lowercase[16:] + ascii_lowercase[:16]  # by panel, from q


def _join_edge_labels(primitives: Iterable[Primitive]) -> list[Primitive]:
    """Return `primitives`, with each group that has only a label added to its edge's group."""
    joined: list[Primitive] = []
    edges: dict[tuple[int | None, int], list[list[BasicPrimitive]]] = {}
    for primitive in primitives:
        if not isinstance(primitive, EdgeGroup):
            joined.append(primitive)
            continue
        elements = list(flatten_groups(primitive.elements))
        unlabelled_edges = edges.setdefault((primitive.source, primitive.target), [])
        if any(isinstance(element, Polyline) for element in elements):
            unlabelled_edges.append(elements)
            joined.append(primitive._replace(elements=elements))
        elif unlabelled_edges:
            unlabelled_edges.pop(0).extend(elements)
        else:
            joined += elements
    return joined


class _PanelFormatter:
    """Formats the layers of one panel, whose nodes are named `prefix` and their keys."""

    def __init__(
        self, layers: Sequence[Layer], height: float, prefix: str, styles: StyleTable
    ) -> None:
        self._layers, self._height, self._prefix, self._styles = layers, height, prefix, styles
        self._nodes = {
            primitive.key: (primitive, layer)
            for layer in layers
            for primitive in layer.elements
            if isinstance(primitive, NodeGroup)
        }

    def _get_endpoint(self, key: int, edge_layer: Layer) -> Endpoint:
        node, layer = self._nodes[key]
        centre = (layer.offset + layer.zoom * node.box.centre - edge_layer.offset) / edge_layer.zoom
        return Endpoint(f"{self._prefix}{key}", centre)

    def _has_endpoints(self, edge: EdgeGroup) -> bool:
        return edge.target in self._nodes and (edge.source is None or edge.source in self._nodes)

    def _format_primitive(self, primitive: Primitive, layer: Layer) -> list[str]:
        transform = Transform(layer, self._height, self._styles.theme)
        elements = list(flatten_groups([primitive]))
        if isinstance(primitive, EdgeGroup) and self._has_endpoints(primitive):
            source_key, target_key, _, style_name = primitive
            source = None if source_key is None else self._get_endpoint(source_key, layer)
            target = self._get_endpoint(target_key, layer)
            edge_formatter = EdgeFormatter(transform, self._styles)
            return [edge_formatter.format_edge(source, target, elements, style_name or "edge")]
        formatter = ShapeFormatter(transform, self._styles, transform.format_point)
        return [line for element in elements for line in formatter.iter_statements(element)]

    def format_panel(self) -> list[str]:
        """Return the statements. Nodes come first, so what lies below them is in the background."""
        nodes = {
            f"{self._prefix}{key}": NodeParts.from_group(
                node, Transform(layer, self._height, self._styles.theme)
            )
            for key, (node, layer) in self._nodes.items()
        }
        lines = list(iter_node_statements(nodes, self._styles)) if nodes else []
        background: list[str] = []
        foreground: list[str] = []
        output = background if nodes else foreground
        for layer in self._layers:
            for primitive in _join_edge_labels(layer.elements):
                checkpoint()
                if isinstance(primitive, NodeGroup):
                    output = foreground
                else:
                    output += self._format_primitive(primitive, layer)
        for name, node in nodes.items():
            background += iter_decoration_statements(
                name, node, node.decorations_below, self._styles
            )
        return [*lines, *_wrap_in_background(background), *foreground]


def _wrap_in_background(lines: list[str]) -> list[str]:
    return [r"\begin{scope}[below nodes]", *lines, r"\end{scope}"] if lines else []


def _format_tikzpicture(picture: Picture, theme: Theme) -> str:
    styles = StyleTable(theme)
    page = f"(0,0) rectangle ({format_decimal(picture.width)},{format_decimal(picture.height)})"
    body = [rf"\path {page}; % the minimum size of the picture"]
    if theme.paper != "#ffffff":
        body += _wrap_in_background([rf"\fill[{format_colour('paper')}] {page};"])
    for index, layers in groupby(picture.layers, lambda layer: layer.panel_index):
        body += _PanelFormatter(
            [*layers], picture.height, NODE_PREFIXES[index], styles
        ).format_panel()
    family = r"\rmfamily" if theme.is_serif else r"\sffamily"
    unit = f"{POINTS_PER_PIXEL}bp"
    options = [
        f"x={unit}, y={unit}, line cap=round, line join=round, inner sep=0pt",
        rf"font size/.style={{font={family}\fontsize{{#1}}{{1.2\dimexpr#1}}\selectfont}}",
        f"width/.style={{minimum width=#1*{unit}}}",
        "below nodes/.style={on background layer={line cap=round, line join=round}, overlay}",
        *styles.format_definitions(),
    ]
    used_colours = set(re.findall(r"smviz-[\w-]+", " ".join([*options, *body])))
    colours = [
        rf"\definecolor{{{format_colour(name)}}}{{HTML}}{{{value[1:].upper()}}}"
        for name, value in theme.list_colours().items()
        if format_colour(name) in used_colours
    ]
    macros = [latex.FALLBACK_MACRO] if any(r"\smvizchar" in line for line in body) else []
    opening = "\\begin{tikzpicture}[\n  " + ",\n  ".join(options) + "]"
    return "\n".join([opening, *macros, *colours, *body, r"\end{tikzpicture}"])


def render_tikz(pictures: Iterable[Picture], theme: Theme) -> str:
    """Return a LaTeX document with one page for each of `pictures`.

    If one of them is too large for pdfLaTeX's fixed memory, the document requires LuaLaTeX.
    """
    pages = [_format_tikzpicture(picture, theme) for picture in pictures]
    needs_luatex = any(page.count("\n") > MAX_PDFTEX_STATEMENTS for page in pages)
    lines = [LUATEX_DIRECTIVE, PREAMBLE, LUATEX_CHECK] if needs_luatex else [PREAMBLE]
    return "\n".join([*lines, r"\begin{document}", *pages, "\\end{document}\n"])
