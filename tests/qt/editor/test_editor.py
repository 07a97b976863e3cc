"""The automaton editor, driven by input events in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import smviz
from smviz.qt.commands import Command
from smviz.workspace.language_source import LanguageSource


class EditorDriver:
    def __init__(self, user):
        self.user = user
        self.page = user.window.monoid_page
        self.controller = user.window.controller

    @property
    def panel(self):
        return self.page.editor_host.panel

    @property
    def element_count(self):
        return len(self.page.inspection.analysis.monoid)

    def get_pixel(self, point):
        return self.panel.canvas.map_to_widget(point).toPoint()

    def double_click(self, point):
        QTest.mouseDClick(self.panel.canvas, Qt.LeftButton, pos=self.get_pixel(point))
        self.user.wait_until_idle()

    def drag(self, start, end):
        canvas = self.panel.canvas
        QTest.mousePress(canvas, Qt.LeftButton, pos=self.get_pixel(start))
        QTest.mouseMove(canvas, self.get_pixel(start + 30j))
        QTest.mouseMove(canvas, self.get_pixel(end))
        QTest.mouseRelease(canvas, Qt.LeftButton, pos=self.get_pixel(end))
        self.user.wait_until_idle()

    def type_text(self, text):
        QTest.keyClicks(self.user.window.focusWidget(), text)
        self.user.press_keys("Return")

    def edit_expression(self, text):
        self.user.press_shortcut("page_monoid")
        self.user.enter_text(self.page.expression_field, text)
        self.user.click_command_button("edit_automaton")

    def run_menu_action(self, title):
        next(a for a in self.panel.menu.actions() if title in a.text().replace("&", "")).trigger()
        self.user.wait_until_idle()

    def assert_language(self, text):
        assert (
            smviz.shortest_difference(self.page.inspection.analysis, smviz.from_regex(text)) is None
        )


@pytest.fixture
def editor(user):
    return EditorDriver(user)


def test_drawing_with_the_pointer_and_undo(user, editor):
    user.press_shortcut("draw_automaton")
    editor.double_click(-100)
    editor.double_click(-100)
    editor.assert_language("λ")
    editor.drag(-100 + 25, 60)  # from the ring to empty space
    user.press_keys("Return")
    editor.drag(60 - 25, -100)
    editor.type_text("b")
    editor.assert_language("(ab)*")
    assert editor.element_count == 6

    inspection, before = editor.page.inspection, editor.controller.drawing
    editor.drag(60, 60 + 80j)
    editor.drag(editor.panel.canvas.get_routes()[0, 1].label.centre, -20 - 60j)
    drawing = editor.controller.drawing
    assert abs(drawing.states[1].position - (60 + 80j)) < 3 and drawing.bends
    assert editor.page.inspection is inspection
    assert editor.controller.language_source.drawing == drawing

    user.press_keys("Ctrl+Z", "Ctrl+Z")
    assert editor.panel.drawing == before
    user.press_keys(*["Ctrl+Z"] * 5)
    assert not editor.page.editor_host.isVisible() and editor.page.language_source.run
    user.press_keys(*["Ctrl+Shift+Z"] * 7)
    assert editor.panel.drawing == drawing
    editor.assert_language("(ab)*")


def test_drawing_with_the_keyboard(user, editor):
    user.press_shortcut("draw_automaton")
    user.press_keys("N", "T", "Return")
    editor.type_text("a, b")
    user.press_keys("T", "N", "Return", "A")
    editor.assert_language("[ab]*a")
    assert editor.panel.status_label.text().startswith("NFA with 2 states")
    user.press_keys("T", "Left", "Return", "Backspace", "Return")
    assert editor.controller.drawing.edges[1, 0] == [None]

    user.press_keys("F2")
    editor.type_text("q1")
    assert editor.panel.canvas.field.isVisible()
    assert "Another state has the name" in editor.panel.hint_label.text()
    user.press_keys("Esc", "E", "Del")
    editor.assert_language("a+")
    user.enter_text(editor.panel.word_field, "aa")
    assert (editor.panel.canvas.active_states, editor.panel.verdict_label.text()[0]) == (
        {0, 1},
        "a",
    )
    editor.panel.canvas.setFocus()
    user.press_keys("Right", "Del")
    editor.assert_language("∅")


def test_typed_text_is_one_undo_entry_and_keeps_positions(user, editor):
    editor.edit_expression("(ab)*")
    before, text_editor = editor.controller.drawing, editor.panel.text_editor
    text_editor.setFocus()
    for text in "a b\n*q0 q1 q0\nq1 - q0", "a b\n*q0 q1 q0\nq1 q1 q0", "a b\n*q0 q1 q0\nq1 q1":
        text_editor.setPlainText(text)
        user.wait_until_idle()
    editor.assert_language("(a*b)*")
    assert "line 3" in editor.panel.hint_label.text()
    assert editor.controller.drawing.states == before.states
    user.press_keys("Ctrl+Z")
    assert not text_editor.error
    user.press_keys("Ctrl+Z")
    assert editor.controller.drawing == before

    editor.panel.notation_tabs.setCurrentIndex(1)
    text_editor.setPlainText("a = [2, 3, 1]\nb = (1 2)\nc = [1, 1, 3]")
    user.wait_until_idle()
    assert editor.element_count == 27


def test_drawing_that_is_too_large_shows_no_earlier_monoid(user, editor, monkeypatch):
    editor.edit_expression("Σ*aΣ|b")
    monkeypatch.setattr("smviz.algebra.nfa.MAX_STATES", 1)
    user.press_keys("Ctrl+A", "S")
    assert "limit" in user.message
    assert editor.page.inspection is None and editor.page.editor_host.isVisible()
    monkeypatch.undo()
    user.press_keys("Ctrl+Z")
    editor.assert_language("Σ*aΣ|b")


def test_target_files_and_workspace(user, editor, tmp_path):
    editor.edit_expression("(ab)*")
    drawing = editor.controller.drawing
    editor.run_menu_action("Target")
    assert smviz.shortest_difference(editor.controller.target.automaton, drawing.automaton) is None
    user.window.commands[Command.SAVE_AUTOMATON].trigger()
    user.answer_dialog(tmp_path / "drawn.jff")
    assert len(LanguageSource.from_file(tmp_path / "drawn.jff").drawing.states) == 2

    user.enter_text(editor.page.expression_field, "a*")
    user.press_shortcut("save")
    user.answer_dialog(tmp_path / "work.smviz")
    user.press_shortcut("draw_automaton")
    editor.run_menu_action("Clear")
    assert editor.controller.workspace.has_unsaved_changes
    user.open_file(tmp_path / "work.smviz")
    user.answer_save_prompt("Discard")
    user.activate_window()
    editor.assert_language("a*")
    user.select_item(editor.page.source_bar.source_box, "drawing")
    assert editor.panel.drawing == drawing
    editor.assert_language("(ab)*")


def test_expressions_of_the_language_and_an_element(user, editor):
    editor.edit_expression("(ab)*")
    tabs = editor.page.side_tabs
    editor.page.details_panel.expand()
    editor.page.find_word("aba")
    user.wait_until_idle()
    assert tabs.element_expression.text_view.toPlainText() == "a(ba)*"
    tabs.setCurrentWidget(editor.page.language_panel)
    user.wait_until_idle()
    assert tabs.language_expression.text_view.toPlainText() == "(ab)*"
