"""TikZ paths between named nodes, for the `EdgeGroup`s of a panel."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smviz.drawing.curve_fitting import find_nearest_point, fit_bezier_segments
from smviz.drawing.figure import Points
from smviz.drawing.picture import (
    BasicPrimitive,
    CentredText,
    Pen,
    Polygon,
    Polyline,
    Rectangle,
    format_decimal,
)
from smviz.drawing.tikz.nodes import build_label_options, format_label
from smviz.drawing.tikz.styles import StyleTable
from smviz.drawing.tikz.syntax import Options, Transform, build_paint_options, format_options

CURVE_TOLERANCE = 1.5  # pixels
TIP_LENGTH_FACTOR = 1.5  # growth of an arrowhead with the line width
MAX_ANCHOR_DISTANCE = 60  # pixels from a centre, beyond which whole degrees are too coarse
RADIAL_TOLERANCE = 4  # degrees between a straight edge and the line through its nodes' centres


class Endpoint(NamedTuple):
    """A named node. `centre` is in the pixels of the edge's layer."""

    name: str
    centre: complex


def _compute_degrees(vector: complex) -> int:
    """Return the anticlockwise angle of `vector`, whose y increases downwards."""
    return round(-math.degrees(cmath.phase(vector))) % 360


def _format_arrow_tip(head: Points, pen: Pen, transform: Transform) -> str:
    """Return the arrows.meta tip with the outline `head`, whose first point is the tip."""
    axis = (head[1] + head[-1]) / 2 - head[0]
    width = abs(head[1] - head[-1])
    notch = abs(head[2] - head[0]) if len(head) == 4 else abs(axis)
    length = max(notch, abs(axis))
    name, inset = ("Kite", notch - abs(axis)) if notch > abs(axis) else ("Stealth", length - notch)
    # Each size is a dimension and a factor: of the line width, or after a prime of the length.
    base_length = transform.format_length(round(length - TIP_LENGTH_FACTOR * pen.width, 1))
    options = {
        "length": f"{base_length} {TIP_LENGTH_FACTOR}",
        "width'": f"0bp {format_decimal(width / length)}",
        "inset'": f"0bp {format_decimal(inset / length)}",
        "line width": "0bp 0.25",
    }
    return f"{{{name}[{format_options(options)}]}}"


class EdgeFormatter:
    """Formats the edges of one layer, with the styles `edge`, `edge label` and their variants."""

    def __init__(self, transform: Transform, styles: StyleTable) -> None:
        self._transform, self._styles = transform, styles

    def _format_anchor(self, node: Endpoint, point: complex) -> str:
        offset = point - node.centre
        if abs(offset) > MAX_ANCHOR_DISTANCE:
            return f"([shift={{{self._transform.format_vector(offset)}}}]{node.name}.center)"
        return f"({node.name}.{_compute_degrees(offset)})"

    def _format_label(
        self, elements: Sequence[BasicPrimitive], segments: list[Points], edge_style: str
    ) -> list[str]:
        """Return the label's node for each segment: empty except for the nearest one."""
        labels, transform = [""] * len(segments), self._transform
        texts = [element for element in elements if isinstance(element, CentredText)]
        if not texts:
            return labels
        options = {"align": "center"} | build_label_options(texts, transform)
        for element in elements:
            if isinstance(element, Rectangle):
                options |= build_paint_options("fill", element.fill)
                options["inner sep"] = transform.format_length(1.5)
        centre = sum(text.centre for text in texts) / len(texts)
        index, parameter, position = find_nearest_point(segments, centre)
        keys = [
            self._styles.register_style(f"{edge_style} label", options),
            f"pos={format_decimal(parameter)}",
        ]
        if abs(centre - position) > CURVE_TOLERANCE:
            keys.append(f"shift={{{transform.format_vector(centre - position)}}}")
        labels[index] = f" node[{', '.join(keys)}] {{{format_label(texts, transform)}}}"
        return labels

    def _format_route(
        self,
        source: Endpoint | None,
        target: Endpoint,
        points: Points,
        elements: Sequence[BasicPrimitive],
        edge_style: str,
    ) -> str:
        format_vector = self._transform.format_vector
        segments = fit_bezier_segments(points, CURVE_TOLERANCE)
        labels = self._format_label(elements, segments, edge_style)
        end = self._format_anchor(target, points[-1])
        if source is None:
            return f"{end} ++{format_vector(points[0] - points[-1])} --{labels[0]} {end}"
        route = self._format_anchor(source, points[0])
        if len(segments) == 1 and np.allclose(np.diff(segments[0], 2), 0):
            offsets = points[0] - source.centre, target.centre - points[-1]
            angles = np.angle(np.array(offsets) * np.conj(points[-1] - points[0]), deg=True)
            if abs(angles).max() <= RADIAL_TOLERANCE:
                route, end = f"({source.name})", f"({target.name})"
            return f"{route} --{labels[0]} {end}"
        for controls, label in zip(segments, labels, strict=True):
            first, second = controls[1] - controls[0], controls[2] - controls[3]
            joint = end if controls is segments[-1] else self._transform.format_point(controls[3])
            route += f" .. controls +{format_vector(first)} and +{format_vector(second)} .."
            route += f"{label} {joint}"
        return route

    def format_edge(
        self,
        source: Endpoint | None,
        target: Endpoint,
        elements: Sequence[BasicPrimitive],
        style_name: str,
    ) -> str:
        """Return the statement for the edge that `elements` draw. They include a `Polyline`."""
        points, pen = [element for element in elements if isinstance(element, Polyline)][-1]
        heads = [element.points for element in elements if isinstance(element, Polygon)]
        options: Options = self._transform.build_pen_options(pen)
        if heads:
            # The shaft stops short of each tip, and the first head is at the target.
            if abs(points[0] - heads[0][0]) < abs(points[-1] - heads[0][0]):
                points = points[::-1]
            start_tips = [head[0] for head in heads[1:2]]
            points = np.concatenate([start_tips, points, heads[0][:1]])
            options |= {">": _format_arrow_tip(heads[0], pen, self._transform), "->": ""}
        keys = self._styles.register_line_style(style_name, options)
        if len(heads) > 1:
            keys.append("<->")
        route = self._format_route(source, target, points, elements, style_name)
        return rf"\draw[{', '.join(keys)}] {route};"
