"""The figure of a failing square, the witness that two Cayley graphs do not form a monoid."""

from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.figure import (
    SMALL_FONT_SIZE,
    Arrow,
    Box,
    Connector,
    Diagram,
    Figure,
    Highlights,
    Layout,
    Node,
)
from smviz.drawing.geometry import build_arc, route_connectors
from smviz.drawing.layout import build_clipped_routes
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.sources import SIDE_STROKES
from smviz.drawing.text import abbreviate_texts, estimate_node_size, estimate_text_size


def build_square_figure(structure: CayleyData) -> Figure:
    """Build a figure of the failing square: two paths from q that end in different elements."""
    square = structure.failing_square
    if square is None:
        return Figure()
    corners = square.q, square.aq, square.aq_b, square.qb, square.a_qb
    nodes = [
        Node(
            key,
            structure.get_name(element),
            structure.get_shape(element),
            tooltip=structure.describe_element(element),
        )
        for key, element in enumerate(corners)
    ]
    arrows = []
    for side, letter, *edge_pairs in (
        (LEFT, square.a, (0, 1), (3, 4)),
        (RIGHT, square.b, (0, 3), (1, 2)),
    ):
        name, generator = structure.aliases.names[letter], structure.letter_generators[letter]
        label = f"{name}·" if side == LEFT else f"·{name}"
        for tail, head in edge_pairs:
            is_learned = structure.is_edge_learned(side, corners[tail], generator)
            arrows.append(Arrow(tail, head, label, SIDE_STROKES[side] if is_learned else "missing"))
    labels = [node.label for node in nodes] + [arrow.label for arrow in arrows]
    abbreviations = abbreviate_texts(labels, 14)
    nodes = [node._replace(label=abbreviations[node.label]) for node in nodes]
    arrows = [arrow._replace(label=abbreviations[arrow.label]) for arrow in arrows]
    step = (
        max(estimate_node_size(node)[0] for node in nodes)
        + max(estimate_text_size(a.label, SMALL_FONT_SIZE)[0] for a in arrows)
        + 40
    )
    positions = 0, step - 36j, 2 * step - 36j, step + 36j, 2 * step + 36j
    boxes = {
        node.key: Box(position, *estimate_node_size(node))
        for node, position in zip(nodes, positions, strict=True)
    }
    curves = []
    for arrow in arrows:
        start, end = positions[arrow.source], positions[arrow.target]
        curves.append((build_arc(start, end, 0), (start + end) / 2 + end.imag * 0.4j))
    diagram = Diagram(tuple(nodes), tuple(arrows))
    highlights = Highlights(
        {2: "conflict", 4: "conflict"}, connectors=[Connector(2, 4, "conflict", "≠")]
    )
    return route_connectors(
        Figure(diagram, Layout(boxes, build_clipped_routes(diagram, boxes, curves)), highlights), 4
    )
