"""Tests of presentation mode."""

from smviz.qt.font_scaling import get_font_scale
from smviz.qt.widgets.dock_area import SidePanel
from smviz.qt.widgets.explanation_view import ExplanationView


def test_presenter_keys_advance_to_monoid_page(user):
    window = user.window
    user.press_shortcut("present")
    assert window.isFullScreen() and not window.menuBar().isVisible()
    assert (
        get_font_scale(user.learn_page.step_panel.explanation_view) > 1.2
        and not user.learn_page.prefix_pane.isVisible()
    )
    for key, step in ("PgDown", 1), ("Down", 2), ("Right", 3), ("PgUp", 2), ("Up", 1), ("End", 10):
        user.press_keys(key)
        assert user.cursor[0] == step
    user.press_keys("PgDown")
    user.press_keys("PgDown")
    assert window.monoid_page.monoid_views.egg_box_pane.isVisible()
    user.press_keys("PgUp", "PgUp")
    assert window.stack.current_page is user.learn_page
    user.press_keys("Esc")
    assert not window.isFullScreen() and window.menuBar().isVisible()
    assert (
        get_font_scale(user.learn_page.step_panel.explanation_view) == 1
        and user.learn_page.prefix_pane.isVisible()
    )


def test_presentation_stops_at_bookmarks_and_reveals_first(user):
    user.press_keys("Right", "Right", "Right")
    user.press_keys("Ctrl+B", "Home", "Shift+F5", "Ctrl+P")
    user.press_keys("PgDown")
    assert user.cursor[0] == 0 and user.explanation_text.startswith("Promote")
    bookmark = user.window.teaching_controller.presenter.bar.bookmark_buttons[0]
    assert bookmark.text() == "◆ 4"
    user.click_widget(bookmark)
    assert user.cursor[0] == 3 and user.learn_page.active_pane.frame.prompt
    user.press_keys("Home")
    user.press_keys("F2")
    assert user.cursor[0] == 3


def test_presenting_shows_the_sample_and_the_algorithm(user):
    user.press_shortcut("present")
    assert user.learn_page.sample_panel.table.isVisible()
    bar = user.window.teaching_controller.presenter.bar
    assert bar.algorithm_label.text() == "Blue-fringe, score edsm"


def test_presenting_shows_the_expression_and_the_reason(user):
    page = user.window.monoid_page
    user.press_shortcut("page_monoid")
    user.enter_text(page.expression_field, "(aa|b)*")
    page.details_panel.expand()
    user.press_shortcut("present")
    assert page.verdict_bar.isVisible() and "(aa|b)*" in page.verdict_bar.text.text()
    views = page.findChildren(ExplanationView)
    assert any(view.isVisible() and "cycles 2 states" in view.toPlainText() for view in views)


def test_presenting_keeps_the_winning_row_in_view(user):
    page = user.window.compare_page
    user.open_bundled_sample("Contains aba")
    user.press_shortcut("page_compare")
    user.select_item(page.sides[1].run_box, "frequency")
    for panel in page.findChildren(SidePanel):
        panel.expand()
    log = page.sides[0].pane.run.log
    page.go_to_step(int((log["reds"] * (log["red"] >= 0)).argmax()))
    user.wait_until_idle()
    user.press_shortcut("present")
    panel = page.sides[0].step_panel
    winner = panel.frame.candidates.red.tolist().index(panel.frame.next_step.red)
    row = panel.candidate_model.index(winner, 0)
    viewport = panel.table.viewport()
    assert viewport.height() < panel.table.verticalHeader().length()
    user.qtbot.waitUntil(lambda: viewport.rect().contains(panel.table.visualRect(row)))
