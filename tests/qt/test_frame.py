"""Tests of what surrounds the graphs: panels, toolbar, headers, legends and context menus."""

import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from smviz.drawing.picture import CentredText
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.context_menu import ContextMenu
from smviz.qt.commands import Command
from smviz.qt.widgets.dock_area import RIGHT_AREA


def compute_graph_fraction(user):
    """Return the fraction of a 1280x720 window that its visible graph views cover."""
    window = user.window
    window.resize(1280, 720)
    user.qtbot.wait(20)
    user.wait_until_idle()
    assert window.size().toTuple() == (1280, 720)
    views = [view for view in window.findChildren(CanvasView) if view.isVisible()]
    return sum(view.width() * view.height() for view in views) / (1280 * 720)


def test_graphs_dominate_720p_window(user):
    assert compute_graph_fraction(user) >= 0.48
    user.press_shortcut("side_panels")
    assert compute_graph_fraction(user) >= 0.7
    user.press_shortcut("page_monoid")
    assert compute_graph_fraction(user) >= 0.7
    user.enter_text(user.window.monoid_page.expression_field, "(a(a(a(ab)*b)*b)*b)*")
    assert compute_graph_fraction(user) >= 0.7


def list_open_panels(user):
    return [name for name, panel in user.learn_page.docks.panels.items() if panel.isVisible()]


def test_panels_collapse_expand_and_reset(user):
    docks = user.learn_page.docks
    sample = docks.panels["sample"]
    user.window.commands[Command.PSEUDOCODE].setChecked(False)
    user.click_widget(sample.collapse_button)
    assert list_open_panels(user) == ["step"] and sample.expand_button.isVisible()
    user.press_shortcut("side_panels")
    assert list_open_panels(user) == []
    user.press_shortcut("side_panels")
    assert list_open_panels(user) == ["step"]
    user.press_shortcut("edit")
    assert user.learn_page.sample_panel.editor.word_field.hasFocus()
    assert not sample.expand_button.isVisible()

    docks.move_panel("sample", RIGHT_AREA)
    user.click_widget(sample.collapse_button)
    assert sample.expand_button.mapTo(docks, QPoint()).x() > docks.width() / 2
    menu = user.window.commands.submenus[Command.PANELS]
    menu.aboutToShow.emit()
    assert [action.isChecked() for action in menu.actions()[:2]] == [False, True]
    menu.actions()[-1].trigger()
    user.qtbot.waitUntil(lambda: sample.isVisible() and sample.x() == 0)


def test_presentation_restores_collapsed_panels(user):
    user.window.commands[Command.PSEUDOCODE].setChecked(False)
    user.click_widget(user.learn_page.docks.panels["step"].collapse_button)
    user.press_shortcut("present")
    assert list_open_panels(user) == ["sample", "step"]
    user.press_keys("Esc")
    assert list_open_panels(user) == ["sample"]


def test_toolbar_shows_only_applicable_toggles(user):
    def list_toggles():
        buttons = user.window.toolbar.findChildren(QToolButton)
        return {b.text() for b in buttons if b.isVisible() and b.property("toggle")}

    run_toggles = {"Frequencies", "Right ·a", "Left a·"}
    assert list_toggles() == run_toggles | {"Algorithm", "Debugger"}
    user.press_shortcut("page_compare")
    assert list_toggles() == run_toggles
    user.press_shortcut("page_monoid")
    assert list_toggles() == set()


def test_icons_follow_theme(user):
    def get_lightness(icon):
        image = icon.pixmap(64).toImage()
        colours = [image.pixelColor(x, 32) for x in range(64)]
        return max(colours, key=lambda colour: colour.alpha()).lightness()

    owners = (
        user.window.commands[Command.PAGE_MONOID],
        user.learn_page.docks.panels["step"].collapse_button,
    )
    for name, is_dark in ("dark", True), ("light", False):
        user.window.theme_switcher.set_theme(name)
        assert [get_lightness(owner.icon()) > 128 for owner in owners] == [is_dark, is_dark]


def test_header_click_activates_pane(user):
    pane = user.learn_page.prefix_pane
    assert user.learn_page.active_pane is not pane
    user.click_widget(pane.title)
    assert user.learn_page.active_pane is pane and pane.current_view.hasFocus()


def test_single_graph_toggle_follows_active_pane(user):
    panes = user.learn_page.panes
    user.press_shortcut("single_graph")
    assert [pane.isVisible() for pane in panes] == [False, True]
    user.press_shortcut("switch")
    assert [pane.isVisible() for pane in panes] == [True, False]
    user.press_shortcut("single_graph")
    assert all(pane.isVisible() for pane in panes)


def test_panel_widths_survive_other_changes(user):
    panels = [user.learn_page.docks.panels[name] for name in ("sample", "step")]
    expected = [panel.width() for panel in panels]
    for command in ("pseudocode", "page_monoid", "theme_dark", "page_learn", *["side_panels"] * 2):
        user.window.commands.get_by_name(command).trigger()
        user.wait_until_idle()
    user.open_bundled_sample("A file protocol")
    assert [panel.width() for panel in panels] == expected


def test_dragged_panel_width_is_kept(user):
    panel = user.learn_page.docks.panels["sample"]
    host, expected = panel.parentWidget(), panel.width() + 90
    start = QPoint(panel.width() + 1, 100)
    QTest.mousePress(host, user.left_button, pos=start)
    QTest.mouseMove(host, start + QPoint(90, 0))
    user.qtbot.waitUntil(lambda: panel.width() == expected)
    QTest.mouseRelease(host, user.left_button, pos=start + QPoint(90, 0))
    user.press_shortcut("present")
    user.press_keys("Esc")
    user.qtbot.waitUntil(lambda: panel.width() == expected)


def test_legend_follows_figures(user):
    def wait_for_entry(text, is_listed):
        legend = user.learn_page.legend
        user.qtbot.waitUntil(lambda: (text in [entry[1] for entry in legend.entries]) == is_listed)

    wait_for_entry("a· prepend", True)
    wait_for_entry("conflict", False)
    user.press_keys("Right", "Right", "Right", "Right", "Shift+Right")
    wait_for_entry("conflict", True)
    user.click_command_button("left_edges")
    wait_for_entry("a· prepend", False)


def open_context_menu(view, position, reason=QContextMenuEvent.Mouse):
    QApplication.sendEvent(view, QContextMenuEvent(reason, position, view.mapToGlobal(position)))
    menu = next(menu for menu in view.findChildren(ContextMenu) if menu.isVisible())
    menu.hide()
    return {action.text(): action for action in menu.actions() if action.text()}


@pytest.fixture
def copied_texts(monkeypatch):
    """Record the clipboard's texts: the offscreen platform cannot exit with a full clipboard."""
    texts = []
    monkeypatch.setattr(QApplication.clipboard(), "setText", texts.append)
    return texts


def test_state_context_menu(user, copied_texts):
    view = user.learn_page.prefix_pane.view
    entries = open_context_menu(view, user.get_node_position(view, "abb"))
    assert not entries["abb"].isEnabled()
    for title in "Copy the Name", "Select", "Zoom to It":
        entries[title].trigger()
    assert copied_texts == ["abb"]
    assert user.window.controller.selected_symbols == tuple("abb")
    assert (user.get_node_position(view, "abb") - view.rect().center()).manhattanLength() <= 2
    user.wait_until_idle()
    assert "abb" in open_context_menu(view, QPoint(1, 1), QContextMenuEvent.Keyboard)
    assert list(open_context_menu(view, QPoint(1, 1))) == ["Fit"]


def test_edge_context_menu(user):
    view = user.learn_page.prefix_pane.view
    target = user.find_node(view, "ab").key
    index = [arrow.target for arrow in view.figure.diagram.arrows].index(target)
    position = view.map_to_widget(view.figure.layout.routes[index].label.centre)
    entries = open_context_menu(view, QPointF(position).toPoint())
    assert "Edge ·b" in entries
    for title, expected in ("Select the Source", "a"), ("Select the Target", "ab"):
        entries[title].trigger()
        assert user.window.controller.selected_symbols == tuple(expected)


def test_timeline_export_has_axes(debugging):
    plot = debugging.learn_page.debugger.plot
    elements = plot.to_picture().layers[0].elements
    labels = [item for item in elements if isinstance(item, CentredText)]
    step_label = next(item for item in labels if item.centre.imag > plot.plot_area.bottom() + 4)
    assert step_label.centre.real == pytest.approx(plot.get_step_x(int(step_label.text) - 0.5))
    assert any(item.centre.real < plot.plot_area.left() for item in labels)
