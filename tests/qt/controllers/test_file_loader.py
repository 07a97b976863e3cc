import shutil

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from smviz.core.assets import list_bundled_samples
from smviz.qt.commands import Command


def get_traces(user):
    return [row[1:] for row in user.get_table_rows(user.learn_page.sample_panel.trace_model)]


def test_launch_opens_first_sample(user):
    assert user.learn_page.step_panel.title.text() == "Step 1 of 10"
    assert len(user.get_node_labels(user.learn_page.prefix_pane.view)) == 15
    assert len(user.get_node_labels(user.learn_page.interfix_pane.view)) == 18
    assert user.get_node_labels(user.learn_page.interfix_pane.view, colour="red") == ["λ"]
    assert user.get_node_labels(user.learn_page.interfix_pane.view, colour="blue") == ["a", "b"]


def test_bundled_samples_open_from_menu(user):
    for sample in list_bundled_samples():
        user.open_bundled_sample(sample.title)
        assert user.learn_page.sample_panel.description_label.text() == sample.description
        assert user.cursor == (0, None, None)
        assert not user.message


def test_open_from_menu_and_recent_files(user, launch, tmp_path):
    path = shutil.copy(user.inputs / "plus_minus.txt", tmp_path / "a&b.txt")
    user.press_keys("Ctrl+O")
    user.answer_dialog(path)
    assert get_traces(user) == [["+", "011"], ["−", "01"], ["+", "λ"]]
    assert user.learn_page.sample_panel.format_label.text() == "STAMINA (+ and -)"

    later = launch()
    (recent,) = later.window.commands.submenus[Command.RECENT_FILES].actions()
    assert recent.text().endswith("a&&b.txt")
    recent.trigger()
    later.wait_until_idle()
    assert get_traces(later) == get_traces(user)


# PySide6 6.9 has only the QPoint constructor, which 6.12 deprecates.
@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")
def test_drag_and_drop(user):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(user.inputs / "ten_and_one.txt")])
    rest = Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(600, 400), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(600, 400), *rest))
    user.wait_until_idle()
    assert user.get_node_labels(user.learn_page.prefix_pane.view) == ["1", "1 0", "10", "λ"]


def test_invalid_file_reports_error_and_keeps_workspace(user):
    user.press_keys("Right", "Right")
    user.open_file(user.inputs / "bad_length.txt")
    assert "bad_length.txt, line 3" in user.message
    assert "announces 3 symbols" in user.message
    assert (user.learn_page.sample_panel.title.text(), user.cursor) == ("(ab)*", (2, None, None))
    user.open_file(user.inputs / "empty_word.txt")
    assert not user.message


def test_invalid_file_at_launch_opens_default_sample(launch, tmp_path):
    user = launch(tmp_path / "missing.txt")
    assert "missing.txt" in user.message
    assert user.learn_page.step_panel.title.text() == "Step 1 of 10"


@pytest.mark.parametrize(
    ("way", "left"),
    [("Drop Both", [["−", "a"]]), ("Keep the Majority", [["+ ×2", "b"], ["−", "a"]])],
)
def test_contradictory_labels_offer_recovery_actions(user, tmp_path, way, left):
    (tmp_path / "both.txt").write_text("4 2\n1 1 b\n0 1 a\n0 1 b\n1 1 b\n")
    user.open_file(tmp_path / "both.txt")
    assert "line 2 accepts b but line 4 rejects it" in user.message
    user.click_widget(user.window.message_bar.buttons[way])
    assert get_traces(user) == left
    assert "Left out" in user.message


def test_notices_are_visible(user):
    user.open_file(user.inputs / "cut_short.txt")
    assert len(get_traces(user)) == 2
    assert "5" in user.message


def test_factor_limit_offers_prefix_tree_only(user, tmp_path):
    (tmp_path / "long.txt").write_text("+ " + "a b " * 4600 + "\n- a\n")
    user.open_file(tmp_path / "long.txt")
    user.click_widget(user.window.message_bar.buttons["Open the Prefix Tree Alone"])
    assert user.learn_page.active_pane is user.learn_page.prefix_pane
    user.press_keys("End")
    assert user.learn_page.prefix_pane.frame.states_left == 2
    assert not user.get_node_labels(user.learn_page.interfix_pane.view)


def test_markup_in_symbols_is_escaped(user):
    user.open_file(user.inputs / "markup_symbols.txt")
    assert get_traces(user) == [["+", '<b> "q" a\\n'], ["−", "=1+1 $x_1$"]]
    assert "<b>" in user.get_node_labels(user.learn_page.interfix_pane.view)
    user.learn_page.step_panel.word_fields[0].setText('<b> "q" a\\n')
    user.enter_text(user.learn_page.step_panel.word_fields[1], "=1+1 $x_1$")
    assert '<b> "q" a\\n, which line 2 accepts' in user.explanation_text
    assert "&lt;b&gt;" in user.learn_page.sample_panel.trace_model.index(0, 2).data(Qt.ToolTipRole)
