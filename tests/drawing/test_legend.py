import pytest

from smviz.drawing.figure import Arrow, Box, Diagram, Figure, Highlights, Node
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.legend import compute_figure_legend, merge_legends
from smviz.drawing.marks import draw_mark
from smviz.drawing.picture import Rectangle

ROLES = "trial", "conflict", "selected"


def get_legend_texts(drawn_nodes, arrows=(), **highlights):
    figure = Figure(Diagram(tuple(drawn_nodes), tuple(arrows)), highlights=Highlights(**highlights))
    return [text for _, text in compute_figure_legend(figure)]


def test_legend_lists_only_drawn_signs():
    nodes = [Node(0, "λ", "accepting", "red"), Node(1, "a", "rejecting")]
    assert get_legend_texts([]) == []
    assert get_legend_texts(nodes) == ["red", "accepting", "rejecting"]
    assert get_legend_texts(nodes, [Arrow(0, 1, "a·", "left")])[3:] == ["a· prepend"]
    assert get_legend_texts(nodes, [Arrow(0, 1, "·a", "right")])[3:] == ["·a append"]
    assert get_legend_texts(nodes, [Arrow(0, 1, "a", "right")])[3:] == []


def test_legend_ignores_highlights_of_absent_nodes():
    highlights = {"nodes": {0: "conflict", 7: "trial"}, "selected": 7}
    assert get_legend_texts([Node(0, "λ")], **highlights) == ["unlabelled", "conflict"]


def test_merged_legend_keeps_both_orders():
    legends = [[(None, text) for text in texts] for texts in ("acd", "abde")]
    assert "".join(text for _, text in merge_legends(legends)) == "acbde"


@pytest.mark.parametrize("role", [None, *ROLES])
@pytest.mark.parametrize("shape", ["accepting", "rejecting", "unlabelled"])
def test_only_accepting_nodes_have_two_outlines(shape, role):
    primitives = []
    FigureRenderer(primitives.append).draw_node(Node(0, "a", shape), Box(0, 40, 30), role)
    outline_count = sum(isinstance(primitive, Rectangle) for primitive in primitives)
    assert outline_count == (2 if shape == "accepting" else 1)


def test_marks_differ_in_shape():
    shapes = {tuple(len(part.points) for part in draw_mark(Box(0, 40, 30), role)) for role in ROLES}
    assert len(shapes) == len(ROLES)
