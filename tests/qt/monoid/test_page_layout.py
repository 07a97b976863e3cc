"""The layout and the source row of the Monoid page, also beside the lecture and the editor."""

import pytest

from smviz.qt.monoid.monoid_views import MonoidTab
from smviz.workspace.language_source import LanguageSource
from tests.qt.teaching.scenes import capture_scene, press_scene_keys


@pytest.fixture
def page(user):
    window = user.window
    window.resize(1280, 720)
    for command in "draw_automaton", "lecture":
        user.press_shortcut(command)
    drawing = LanguageSource.from_expression("(aa)*b").build_editable_drawing()
    window.controller.edit_drawing("Edit", drawing)
    window.monoid_page.details_panel.expand()
    user.wait_until_idle()
    return window.monoid_page


def test_every_view_is_selectable_and_the_bars_stay_low(user, page):
    selector = page.monoid_views.view_selector
    page.questions.select_class("SF")
    user.wait_until_idle()
    assert selector.combo_box.isVisible() and not selector.tabs.isVisible()
    selector.combo_box.activated.emit(MonoidTab.ORDER)
    assert selector.tabs.currentIndex() == selector.combo_box.currentIndex() == MonoidTab.ORDER
    assert page.verdict_bar.text.y() > page.verdict_bar.title.y()
    assert "cycles 2 states" in page.class_panel.explanation_view.toPlainText().replace("\xa0", " ")
    assert "cycles" not in page.answer_bar.text.text()
    page.details_panel.collapse()
    assert "cycles" in page.answer_bar.text.text()


def test_scene_keeps_the_editor_hidden(user, page):
    user.click_widget(page.editor_host.toggle_button)
    assert not page.editor_host.isVisible() and page.language_source.kind == "drawing"
    capture_scene(user, "Only the monoid")
    user.press_shortcut("draw_automaton")
    assert page.editor_host.isVisible()
    user.press_shortcut("present_lecture")
    press_scene_keys(user, "PgUp")
    assert not page.editor_host.isVisible()
    press_scene_keys(user, "Esc")
    assert page.editor_host.isVisible()


def test_group_names_are_in_view(user, page):
    user.click_widget(page.editor_host.toggle_button)
    page.monoid_views.tabs.setCurrentIndex(MonoidTab.GROUPS)
    user.wait_until_idle()
    table = page.algebra_tabs.current_view.table
    assert "C2" in [row[-1] for row in user.get_table_rows(table.model())]
    assert table.columnViewportPosition(3) + table.sizeHintForColumn(3) <= table.viewport().width()


def test_operator_menu_inserts_at_the_cursor(user):
    user.press_keys("Ctrl+2")
    page = user.window.monoid_page
    actions = {a.text().split()[0]: a for a in page.source_bar.operator_button.menu().actions()}
    page.expression_field.setText("ab")
    actions["¬∅"].trigger()
    page.expression_field.setCursorPosition(0)
    actions["¬∅"].trigger()
    user.press_keys("Return")
    assert page.language_source.expression == "¬∅ab¬∅"
    assert page.language_source.automaton.accepts("baba")


def test_expression_is_dimmed_while_another_language_is_inspected(user):
    user.press_keys("Ctrl+2")
    field = user.window.monoid_page.expression_field
    user.enter_text(field, "(aa)*b")
    assert field.property("kind") == ""
    user.press_shortcut("draw_automaton")
    assert (field.text(), field.property("kind")) == ("(aa)*b", "unused")
    user.enter_text(field, "ab")
    assert field.property("kind") == ""
