"""Tests of the pseudocode panel and of term definitions."""

from PySide6.QtCore import QEvent, QPoint, QPointF
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import (
    QApplication,
    QToolTip,
)

from smviz.teaching.glossary import get_definition


def test_highlighted_line_follows_steps_trials_and_pairs(user):
    code = user.learn_page.code_panel
    highlighted = []
    for key in "Right", "Right", "Right", "Ctrl+Right", "Shift+Right", "Ctrl+Right", "Ctrl+Right":
        user.press_keys(key)
        highlighted.append(code.listing.highlighted_line)
    assert highlighted == ["promote", "promote", "merge", "reject", "score", "try", "fold"]
    assert code.values.text() == "B = aba,  R = a"
    assert code.listing.verticalScrollBar().maximum() == 0
    user.press_keys("End")
    assert code.listing.highlighted_line == "end"
    user.press_keys("Ctrl+K")
    assert not code.isVisible()


def test_pseudocode_matches_settings(user):
    assert "Alergia" not in user.learn_page.code_panel.listing.toPlainText()
    user.open_bundled_sample("Positive traces only")
    text = user.learn_page.code_panel.listing.toPlainText()
    assert "Alergia" in text and "score" not in text


def test_term_definition_by_keyboard_and_mouse(user):
    listing = user.learn_page.code_panel.listing
    listing.setFocus()
    user.press_keys("Tab", "Tab", "Return")
    assert get_definition("blue") in QToolTip.text()
    user.press_keys("Tab")
    position = listing.cursorRect().center() - QPoint(8, 0)
    QApplication.sendEvent(listing.viewport(), QHelpEvent(QEvent.ToolTip, position, position))
    assert get_definition("frequency") in QToolTip.text()
    QToolTip.hideText()


def test_legend_entry_tooltips(user):
    legend = user.learn_page.legend
    legend.grab()
    tooltips = dict.fromkeys(
        legend.get_tooltip_at(QPointF(x, 5)) for x in range(0, legend.width(), 5)
    )
    assert len(legend.entries) > 5
    assert list(filter(None, tooltips)) == [get_definition(text) for _, text in legend.entries]
