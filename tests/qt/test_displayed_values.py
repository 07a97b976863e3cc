"""Tests that the displayed values equal those that the runs use."""

import re
from collections import Counter

import pytest
from PySide6.QtTest import QTest

from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.picture import CentredText
from tests.qt.monoid.maps import get_drawn_names


def test_witness_words_are_abbreviated_distinctly(user):
    page = user.window.monoid_page
    padding = "c" * 70
    user.click_command_button("page_monoid")
    user.enter_text(page.expression_field, "c*ac*")
    user.enter_text(user.window.toolbar.search_field, f"{padding}a{padding}")
    QTest.keyClicks(page.calculator_panel.other_word_field, f"{padding}c{padding}")
    user.wait_until_idle()
    text = page.calculator_panel.explanation_view.toPlainText()
    accepted, rejected = re.search(r"(\S+) is accepted, and (\S+) is rejected", text).groups()
    assert "…" in accepted and "a" in accepted and "a" not in rejected


def test_selected_trace_flow_is_conserved_and_distinct_from_totals(user):
    user.open_file(user.inputs / "only_positive.txt")
    user.click_command_button("frequencies")
    user.click_row(user.learn_page.sample_panel.table, 1)
    pane = user.learn_page.interfix_pane
    figure = pane.view.figure
    marks = figure.highlights
    outflows = Counter()
    for (source, _), label in marks.arrow_labels.items():
        outflows[source] += sum(map(float, re.findall(r": ([\d.]+)", label)))
    for state, badge in marks.badges.items():
        expected = 0 if state == marks.selected else float(badge)
        assert outflows[state] == pytest.approx(expected, abs=0.011)
    elements = []
    FigureRenderer(elements.append).draw_figure(figure)
    flows = [each for each in elements if isinstance(each, CentredText) and ": " in each.text]
    assert {flow.paint.colour for flow in flows} == {"selected"}
    assert "1·: 0.5" in [flow.text for flow in flows]  # the sample's total is 0.75
    assert "this trace only" in pane.note.text()


def test_unlabelled_traces_are_drawn_and_described_as_accepted(user, tmp_path):
    (tmp_path / "log.txt").write_text("400 2\n" + "2 0 1\n" * 400)
    user.open_file(tmp_path / "log.txt")
    assert "counted as accepted" in user.learn_page.sample_panel.counts_label.text()
    for pane in user.learn_page.panes:
        assert user.get_node_labels(pane.view, shape="accepting") == ["01"]
    page = user.window.monoid_page
    user.click_command_button("page_monoid")
    assert "empty" not in page.verdict_bar.text.text()
    for view in page.get_figure_views():
        assert get_drawn_names(view, shape="accepting") == ["01"]
    user.enter_text(user.window.toolbar.search_field, "01")
    assert (
        "It is accepted, and supported by 400 traces"
        in page.calculator_panel.explanation_view.toPlainText()
    )
    assert len(page.inspection.analysis.monoid) == 5  # λ, 0, 1, 01 and the zero
    assert not user.window.suggestion_bar.isVisible()
