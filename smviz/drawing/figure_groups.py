"""Conversion of a figure to primitives that are grouped by node and by arrow."""

from smviz.drawing.figure import Arrow, Box, Figure, HighlightRole, Node, Route
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.picture import CentredText, EdgeGroup, NodeGroup, Primitive, Rectangle


class _GroupingRenderer(FigureRenderer):
    def draw_node(self, node: Node, box: Box, role: HighlightRole | None = None) -> None:
        elements: list[Primitive] = []
        FigureRenderer(elements.append).draw_node(node, box, role)
        style_name = "" if node.colour == "white" else f"{node.colour} state"
        self.emit(NodeGroup(node.key, box, node.shape, elements, style_name))

    def draw_arrow(
        self, arrow: Arrow, route: Route, role: HighlightRole | None = None, alpha: float = 1
    ) -> None:
        elements: list[Primitive] = []
        FigureRenderer(elements.append).draw_arrow(arrow, route, role, alpha)
        stroke = "" if arrow.stroke == "right" else arrow.stroke
        words = [word for word in (role, stroke) if word]
        style_name = " ".join([*words, "edge"]) if words else ""
        # An arrow without a label from a node to itself marks a start state.
        source = None if arrow.source == arrow.target and not arrow.label else arrow.source
        self.emit(EdgeGroup(source, arrow.target, elements, style_name))


def _is_label_part(primitive: Primitive, label_box: Box) -> bool:
    if isinstance(primitive, CentredText):
        return label_box.contains_point(primitive.centre)
    return isinstance(primitive, Rectangle) and primitive.box.centre == label_box.centre


def draw_grouped_figure(figure: Figure) -> list[Primitive]:
    """Return the primitives of `figure`. Each arrow's group includes its label."""
    primitives: list[Primitive] = []
    _GroupingRenderer(primitives.append).draw_figure(figure)
    label_boxes = {
        (arrow.source, arrow.target): route.label
        for arrow, route in zip(figure.diagram.arrows, figure.layout.routes, strict=True)
    }
    grouped: list[Primitive] = []
    for primitive in primitives:
        edge = grouped[-1] if grouped else None
        if (
            isinstance(edge, EdgeGroup)
            and edge.source is not None
            and _is_label_part(primitive, label_boxes[edge.source, edge.target])
        ):
            grouped[-1] = edge._replace(elements=[*edge.elements, primitive])
        else:
            grouped.append(primitive)
    return grouped
