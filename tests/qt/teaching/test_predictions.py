"""Tests of prediction mode."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QTableView,
    QTextBrowser,
    QWidget,
)


def collect_visible_content(user):
    """Return all visible text, tooltips and graph highlights."""
    observed = [
        user.window.statusBar().currentMessage(),
        user.learn_page.code_panel.listing.highlighted_line,
    ]
    for widget in filter(QWidget.isVisible, user.window.findChildren(QWidget)):
        observed += [widget.toolTip(), widget.accessibleDescription(), widget.isEnabled()]
        if isinstance(widget, QLabel):
            observed.append(widget.text())
        elif isinstance(widget, QComboBox):
            observed.append(widget.currentText())
        elif isinstance(widget, QTextBrowser):
            observed.append(widget.toPlainText())
        elif isinstance(widget, QTableView):
            observed.append(user.get_table_rows(widget.model()))
    return observed + [
        (view.figure.diagram, view.figure.highlights) for view in user.learn_page.get_figure_views()
    ]


def test_prompt_is_independent_of_answer(user):
    """Compare two runs that first diverge at the next step."""
    user.press_keys("Right", "Right", "Right", "F12")
    user.learn_page.step_panel.request_override("promote")
    user.wait_until_idle()
    user.press_keys("Ctrl+P")
    views = []
    outcomes = []
    for position in 0, 1:
        user.window.controller.select_configuration(position)
        user.wait_until_idle()
        assert user.cursor == (3, None, None)
        views.append(collect_visible_content(user))
        outcomes.append(user.learn_page.active_pane.run.create_replay_learner().seek(3).step(4).red)
    assert outcomes[0] != outcomes[1]
    assert views[0] == views[1]


def test_shortcuts_do_not_reveal_answer(user):
    user.press_keys("Ctrl+P")
    requested = user.explanation_text
    keys = "Right Shift+Right Ctrl+Right End Space F5 F8 F12 Ctrl+G Ctrl+L Ctrl+E Ctrl+M"
    for key in [*keys.split(), "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5"]:
        user.press_keys(key)
        assert (user.cursor, user.explanation_text) == ((0, None, None), requested), key
        assert user.window.stack.current_page is user.learn_page and user.window.isActiveWindow(), (
            key
        )
    assert (
        not user.learn_page.playback_bar.slider.isVisible()
        and not user.learn_page.debugger.isVisible()
    )
    view = user.learn_page.active_pane.view
    user.click_node(view, "b")
    user.click_node(view, "λ", Qt.ShiftModifier)
    assert user.explanation_text == requested and "prediction" in user.message
    user.press_keys("Ctrl+P", "Ctrl+2")
    assert user.window.stack.current_page is user.window.monoid_page
    user.press_keys("Ctrl+P")
    assert user.window.stack.current_page is user.learn_page


@pytest.mark.parametrize(
    ("key", "title", "tally"),
    [
        ("2", "✓ Your prediction is right", "1 of 1 right"),
        ("1", "✕ The merge with λ fails", "0 of 1 right"),
        ("3", "✕ The merge with b is legal, but loses", "0 of 1 right"),
        ("P", "✕ It is not promoted", "0 of 1 right"),
    ],
)
def test_predictions_are_explained_and_scored_once(user, key, title, tally):
    user.press_keys("Right", "Right", "Right", "Ctrl+P")
    user.press_keys(key)
    user.press_keys("2")
    assert user.explanation_text.startswith(title) and "aba merges into a" in user.explanation_text
    assert user.learn_page.step_panel.score_label.text() == tally
    user.click_widget(user.learn_page.step_panel.next_button)
    assert user.learn_page.active_pane.frame.prompt and user.cursor == (4, None, None)


def test_reveal_does_not_count_as_prediction(user):
    user.press_keys("Ctrl+P")
    user.click_widget(user.learn_page.step_panel.reveal_button)
    assert (
        user.explanation_text.startswith("Promote")
        and user.learn_page.step_panel.score_label.text() == ""
    )


def test_target_grade_is_hidden_in_prediction_mode(user):
    user.press_keys("F12")
    user.enter_text(user.learn_page.debugger.expression_field, "(ab)*")
    assert "✓" in user.explanation_text
    user.learn_page.active_pane.view.setFocus()
    user.press_keys("Ctrl+P")
    user.press_keys("1")
    assert user.explanation_text.startswith("✕") and "✓" not in user.explanation_text


def test_prompt_escapes_symbols(user, tmp_path):
    path = tmp_path / "markup.txt"
    path.write_text("2 2\n1 1 <b>\n0 2 <b> &amp;\n", encoding="utf-8")
    user.open_file(path)
    user.press_keys("Ctrl+P")
    assert (
        "Does <b> merge" in user.explanation_text
        and user.learn_page.code_panel.values.text() == "B = <b>"
    )
    assert user.learn_page.code_panel.values.textFormat() == Qt.PlainText
