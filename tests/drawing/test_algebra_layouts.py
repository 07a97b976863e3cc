from itertools import combinations

import numpy as np
import pytest

from smviz import analyse, from_regex
from smviz.algebra.order import SyntacticOrder
from smviz.drawing.hasse_layout import compute_hasse_layout
from smviz.drawing.inclusions import build_inclusion_figure
from tests.algebra.checks import iter_random_dfas


def test_inclusion_arrows_point_upwards_and_cross_no_class():
    figure = build_inclusion_figure(analyse(from_regex("a")).all_answers, None)
    boxes = figure.layout.boxes
    assert len(boxes) == 26
    for first, second in combinations(boxes.values(), 2):
        offset = first.centre - second.centre
        assert offset.imag or 2 * abs(offset.real) > first.width + second.width
    for route in figure.layout.routes:
        assert route.points[0].imag > route.points[-1].imag
        assert not any(box.contains_point(p) for box in boxes.values() for p in route.points[1:-1])


@pytest.mark.parametrize("max_bend_count", [3000, 0])
def test_hasse_nodes_do_not_overlap_and_greater_is_higher(monkeypatch, max_bend_count):
    monkeypatch.setattr("smviz.drawing.hasse_layout.MAX_BEND_COUNT", max_bend_count)
    for order in map(SyntacticOrder, iter_random_dfas(30, 4, 2)):
        count = len(order.monoid)
        widths = np.random.default_rng(count).uniform(32, 90, count)
        centres = compute_hasse_layout(widths, order.covers).centres[:count]
        offsets = centres[:, None] - centres
        overlaps = (2 * abs(offsets.real) < widths[:, None] + widths) & (abs(offsets.imag) < 26)
        assert overlaps.sum() == count
        assert (offsets.imag[tuple(order.covers.T)] > 0).all()
