"""Tests of reopening, discarding and restoring workspace content."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.qt.conftest import BY_SIZE, CONTAINS_AB, get_run_names


def drag_node(user, view, label, offset):
    start = user.get_node_position(view, label)
    QTest.mousePress(view, Qt.LeftButton, Qt.NoModifier, start)
    QTest.mouseMove(view, start + offset)
    QTest.mouseRelease(view, Qt.LeftButton, Qt.NoModifier, start + offset)


def test_workspace_round_trip(debugging, launch, sparse, tmp_path):
    user = debugging
    path = tmp_path / "work.smviz"
    user.press_keys("F8")
    user.press_keys("Ctrl+B")
    user.click_widget(user.learn_page.step_panel.override_buttons["promote"])
    user.press_keys("Right")
    drag_node(user, user.learn_page.interfix_pane.view, "λ", QPoint(40, 0))
    (moved,) = user.learn_page.interfix_pane.run.annotations.node_offsets.values()
    before = get_run_names(user), user.cursor, user.explanation_text
    assert "•" in user.window.windowTitle()
    user.press_keys("Ctrl+S")
    user.answer_dialog(path)
    assert user.window.windowTitle() == "work.smviz – smviz"
    sparse.unlink()

    again = launch(path)
    assert (get_run_names(again), again.cursor, again.explanation_text) == before
    assert again.learn_page.interfix_pane.view._node_offsets == moved
    assert again.window.controller.target.name == CONTAINS_AB
    again.select_item(again.learn_page.run_selector.run_box, 1)
    again.press_keys("Home")
    again.press_keys("F2")
    assert again.cursor[0] == 4 and again.window.commands.get_by_name("bookmark").isChecked()
    assert again.window.close()


def test_discarding_unsaved_changes_requires_confirmation(debugging, tmp_path):
    user = debugging
    window = debugging.window
    workspace = window.controller.workspace
    assert not window.close()
    user.answer_save_prompt("Cancel")
    user.open_file(user.inputs / "ab_star.txt")
    user.answer_save_prompt("Cancel")
    assert window.isVisible() and window.controller.workspace is workspace
    user.open_file(user.inputs / "ab_star.txt")
    user.answer_save_prompt("Save")
    user.answer_dialog(tmp_path / "kept.smviz")
    assert window.controller.configuration.title == "ab_star.txt"
    user.open_file(tmp_path / "kept.smviz")
    assert get_run_names(user) == ["edsm", "frequency"]
    user.press_keys("Ctrl+B")
    window.controller.workspace.path = tmp_path / "gone" / "kept.smviz"
    window.close()
    user.answer_save_prompt("Save")
    assert "its directory does not exist" in user.message and window.isVisible()
    window.close()
    user.answer_save_prompt("Discard")
    assert not window.isVisible()


def test_workspace_code_requires_trust(launch, sparse, tmp_path):
    user = launch(sparse)
    ran = tmp_path / "ran"
    path = tmp_path / "work.smviz"
    (tmp_path / "mine.py").write_text(f"open({str(ran)!r}, 'w').close()\n{BY_SIZE}")
    user.window.heuristic_watcher.load_file(tmp_path / "mine.py")
    user.wait_until_idle()
    user.press_keys("Right", "Right", "Right", "Right")
    scored = user.get_table_rows(user.learn_page.step_panel.candidate_model)
    user.window.save_controller.write_file(path)
    user.wait_until_idle()
    ran.unlink()

    again = launch(path)
    assert "has not been run" in again.message
    assert "def score" in again.window.message_bar.details.toPlainText()
    assert "with a score of" in again.explanation_text
    assert again.get_table_rows(again.learn_page.step_panel.candidate_model) != scored
    again.click_widget(again.learn_page.step_panel.override_buttons["promote"])
    assert "not been allowed to run" in again.explanation_text
    again.select_item(again.learn_page.run_selector.run_box, 1)
    assert not ran.exists()
    again.click_widget(again.window.message_bar.buttons["Run This Code"])
    assert ran.exists()
    assert again.get_table_rows(again.learn_page.step_panel.candidate_model) == scored


def test_restore_removed_run_with_edits(user):
    editor = user.learn_page.sample_panel.editor
    user.enter_text(editor.word_field, "ababab")
    user.select_item(user.learn_page.settings_panel.heuristic_box, "frequency")
    user.enter_text(editor.word_field, "bababab")
    edited = user.window.controller.configuration.sample
    user.click_command_button("remove_run")
    assert len(user.window.controller.configuration.sample) == 12
    user.click_widget(user.window.message_bar.buttons["Restore"])
    assert user.window.controller.configuration.sample is edited
    user.click_command_button("remove_run")
    user.window.commands.get_by_name("undo").trigger()
    user.wait_until_idle()
    assert user.window.controller.configuration.sample is edited
