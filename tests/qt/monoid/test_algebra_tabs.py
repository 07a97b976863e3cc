import json

import pytest

from smviz.drawing.picture import Picture
from smviz.qt.dialogs.export_choices import ExportRequest
from smviz.qt.monoid.monoid_views import MonoidTab
from smviz.qt.view_state import ViewState
from tests.qt.monoid.maps import click_element


@pytest.fixture
def page(user):
    user.press_keys("Ctrl+2")
    return user.window.monoid_page


def open_tab(user, page, tab):
    bar = page.monoid_views.tabs
    user.click_widget(bar, bar.tabRect(tab).center())
    return page.algebra_tabs.current_view


def get_badges(view):
    graph_map = view.graph_map
    return {
        graph_map.structure.get_name(x): text for x, text in graph_map.highlights.badges.items()
    }


def export_texts(page, name):
    choice = next(choice for choice in page.list_export_choices() if choice.name == name)
    return list(choice.build_pictures(ExportRequest())[0].iter_texts())


def test_identity_witness_is_marked_in_every_view(user, page):
    assert page.algebra_tabs.views == {}
    assert "The learned language is" in page.verdict_bar.text.text()
    assert ">star-free<" in page.verdict_bar.text.text().replace("&nbsp;", "").replace("‑", "-")
    classes = open_tab(user, page, MonoidTab.CLASSES)
    user.click_node(classes.view, "✕ definite\nby a suffix")
    panel = classes.question_panel
    assert "definite (by a suffix): no" in panel.explanation_view.toPlainText()
    user.enter_text(panel.identity_field, "x y = (")
    assert "ends where a variable" in panel.explanation_view.toPlainText()
    user.enter_text(panel.identity_field, "x y = y x")
    expected = {"a": "x", "b": "y", "ab": "lhs", "ba": "rhs"}
    assert get_badges(open_tab(user, page, MonoidTab.ORDER).view) == expected
    assert page.answer_bar.isVisible() and "fails in M" in page.answer_bar.text.text()
    open_tab(user, page, MonoidTab.CAYLEY)
    assert [get_badges(view) for view in page.get_figure_views()] == [expected] * 2
    open_tab(user, page, MonoidTab.PRESENTATION)
    assert ["aba = a    (x)"] in user.get_table_rows(
        page.monoid_views.presentation_table.table_model
    )
    rees = open_tab(user, page, MonoidTab.GROUPS).view
    assert "b (y)" in Picture(1, 1, rees.graph_map.draw_region(rees.region)).iter_texts()
    assert export_texts(page, "Answer")[:6] == ["x y = y x fails in M", "Word", "x", "a", "y", "b"]
    user.click_widget(page.answer_bar.rejected_button)
    panel = page.monoid_views.automaton_panel
    user.qtbot.waitUntil(lambda: panel.automaton_map is not None, timeout=60_000)
    assert panel.automaton_map.marks.path_word == (1, 0)

    user.enter_text(page.expression_field, "(aa)*")
    assert "holds in M" in page.answer_bar.text.text() and page.focus.counterexample is None
    user.click_widget(page.answer_bar.close_button)
    assert not page.answer_bar.isVisible()


def test_construction_has_the_keys_of_merging(user, page):
    assert not user.window.commands.get_by_name("step").isEnabled()
    view = open_tab(user, page, MonoidTab.CONSTRUCTION)
    view.view.setFocus()
    user.press_keys("Right", "Right")
    assert user.get_table_rows(view.element_model) == [
        ["λ", "q0", "q1", "q2", ""],
        ["a", "q1", "q2", "q2", ""],
        ["b", "q2", "q0", "q2", "new"],
    ]
    user.press_keys("End", "Right", "Left", "Left")
    assert "Step 9 of 11: ab · a = a is a relation" in view.explanation_view.toPlainText()
    assert user.get_table_rows(view.relation_model)[-1] == ["aba = a"]
    assert page.list_export_choices()[0].name == "Construction"
    assert {"aba", "= a", "aba = a"} <= set(export_texts(page, "Construction"))
    user.press_keys("Home", "Space")
    assert view.timer.isActive() and view.scene.step_count >= 1
    user.press_keys("Ctrl+1")
    assert not view.timer.isActive() and user.cursor[0] == 0


def test_groups_order_and_view_state(user, page, tmp_path):
    user.enter_text(page.expression_field, "(aaa)*|b")
    groups = open_tab(user, page, MonoidTab.GROUPS)
    assert [row[2:] for row in user.get_table_rows(groups.table_model)] == [
        ["λ", "1"],
        ["a³", "C3"],
        ["0", "1"],
    ]
    assert "J2: C3" in groups.explanation_view.toPlainText()
    order = open_tab(user, page, MonoidTab.ORDER)
    click_element(user, order.view, "λ")
    boxes = [order.view.graph_map.get_node_box(x) for x in range(6)]
    covers = order.view.graph_map.order.covers.tolist()
    assert covers and all(boxes[low].centre.imag > boxes[up].centre.imag for low, up in covers)
    open_tab(user, page, MonoidTab.CONSTRUCTION).go_to_step(3)
    page.questions.select_class("da")
    open_tab(user, page, MonoidTab.GROUPS)
    assert "J1: 1" in groups.explanation_view.toPlainText()
    user.click_row(groups.table, 2)
    state = json.loads(json.dumps(page.get_view_state()))
    assert (state["views"]["construction_step"], state["views"]["j_class"]) == (3, 3)
    page.questions.select_class("SL")
    open_tab(user, page, MonoidTab.CAYLEY)
    page.restore_view_state(ViewState(state))
    user.wait_until_idle()
    assert page.get_view_state() == state and "J4: 1" in groups.explanation_view.toPlainText()
    assert "C3" in export_texts(page, "Groups") and "a³" in export_texts(page, "Syntactic order")
    assert "DA, FO²[<]" in export_texts(page, "Classes")

    user.click_command_button("export_generators")
    user.answer_dialog(tmp_path / "monoid.g")
    assert (tmp_path / "monoid.g").read_text(encoding="utf-8").count("Transformation([") == 2
