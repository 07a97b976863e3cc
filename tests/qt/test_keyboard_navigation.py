"""Tests of focus traversal and of the keyboard cursor in figures."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QToolButton,
)


def test_tab_order_cycles_and_includes_graphs(user):
    for page in user.window.stack.pages:
        name = page.command.name.lower()
        user.click_command_button(name)
        visited = []
        for _ in range(200):
            QTest.keyClick(user.window.focusWidget() or user.window, Qt.Key_Tab)
            visited.append(user.window.focusWidget())
        assert visited.count(user.window.toolbar.search_field) > 1, name
        assert all(view in visited for view in page.get_figure_views() if view.isVisible()), name


def test_keys_select_and_pair_states(user):
    view = user.learn_page.active_pane.view
    user.press_keys("Down", "Up", "Return")
    assert user.window.controller.selection.word == ()
    user.press_keys("J", "J", "Shift+Return")
    assert user.explanation_text.startswith("Your pair") and "λ ~ b" in user.explanation_text
    assert view.accessibleDescription() == user.find_node(view, "b").tooltip
    user.press_keys("Ctrl+P")
    user.press_keys("K", "K", "Return")
    assert user.explanation_text.startswith("✕ The merge with λ fails")


def test_keys_pan_and_zoom(user):
    view = user.learn_page.active_pane.view
    fitted = view.camera
    user.press_keys("Alt+Right", "Alt+Down", "=")
    moved = view.camera.centre - fitted.centre
    assert min(moved.real, moved.imag) > 0 and view.camera.zoom > fitted.zoom
    user.press_keys("0")
    assert view.camera == fitted and user.cursor[0] == 0


def test_keys_expand_stub(user):
    user.open_bundled_sample("A file protocol")
    user.press_shortcut("focus")
    view = user.learn_page.active_pane.view
    stub = next(node for node in view.figure.diagram.nodes if node.hidden_successor_count)
    for _ in view.figure.diagram.nodes:
        user.press_keys("Down")
        if view.key_cursor.key == stub.key:
            break
    user.press_keys("O")
    assert user.find_node(view, stub.label).hidden_successor_count < stub.hidden_successor_count


def test_keys_select_egg_box_elements(user):
    user.press_keys("Ctrl+2")
    views = user.window.monoid_page.monoid_views
    views.tabs.setCurrentIndex(1)
    user.wait_until_idle()
    views.egg_box_pane.view.setFocus()
    user.press_keys("Down", "Down", "Down", "Return")
    assert user.window.monoid_page.focus.word == (1,)


def test_space_activates_focused_button_or_playback(user):
    user.learn_page.step_panel.heading.findChild(QToolButton).setFocus()
    QTest.keyClick(user.window.windowHandle(), Qt.Key_Space)
    user.wait_until_idle()
    assert user.learn_page.mode.is_predicting
    user.press_keys("Ctrl+P")
    user.learn_page.active_pane.view.setFocus()
    user.press_keys("Space")
    assert user.window.commands.get_by_name("play").isChecked()
