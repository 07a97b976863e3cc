import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog

import smviz
from smviz import Label, Settings
from smviz.formats.sample_files import WRITABLE_FORMATS
from smviz.workspace.workspace_file import read_workspace


def get_traces(user):
    return [tuple(row[1:]) for row in user.get_table_rows(user.learn_page.sample_panel.trace_model)]


def enter_word(user, word, keys="Return"):
    field = user.learn_page.sample_panel.editor.word_field
    field.setFocus()
    field.setText(word)
    QTest.keySequence(field, keys)


def get_graph_sizes(user):
    user.wait_until_idle()
    return [pane.frame.states_left for pane in user.learn_page.panes]


def test_editing_empty_sample_updates_both_graphs(user):
    editor = user.learn_page.sample_panel.editor
    table = user.learn_page.sample_panel.table
    user.press_keys("Ctrl+N")
    assert (get_traces(user), get_graph_sizes(user), editor.word_field.hasFocus()) == (
        [],
        [1, 1],
        True,
    )
    enter_word(user, "101")
    enter_word(user, "110", "Shift+Return")
    assert get_graph_sizes(user) == [6, 8]
    user.click_widget(editor.empty_word_button)
    user.click_widget(editor.buttons[smviz.Label.UNLABELLED])
    assert get_traces(user) == [("+", "101"), ("−", "110"), ("?", "λ")]
    enter_word(user, "ε")
    user.wait_until_idle()
    user.click_row(table, 0)
    QTest.mouseDClick(
        table.viewport(), Qt.LeftButton, pos=table.visualRect(table.currentIndex()).center()
    )
    user.wait_until_idle()
    assert get_traces(user) == [("−", "101"), ("−", "110"), ("+", "λ")]
    user.click_row(table, 1)
    table.setFocus()
    user.press_keys("Del")
    assert (get_traces(user), get_graph_sizes(user)) == ([("−", "101"), ("+", "λ")], [4, 6])
    enter_word(user, "111", "Alt+Del")
    assert user.message == "111 is not in the sample"
    assert len(user.window.controller.workspace.configurations) == 1


def test_undo_redo_from_word_field(user):
    before = get_traces(user)
    for word in "aaaaa", "bbbbb":
        enter_word(user, word, "Shift+Return")
    user.wait_until_idle()
    after = get_traces(user)
    assert after == [*before, ("−", "aaaaa"), ("−", "bbbbb")]
    user.press_keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert get_traces(user) == before
    user.press_keys("Ctrl+Shift+Z", "Ctrl+Shift+Z")
    assert get_traces(user) == after
    assert user.window.controller.workspace.has_unsaved_changes


def test_multicharacter_symbols_and_finished_run_after_edit(user):
    user.press_keys("Ctrl+N")
    enter_word(user, "open close")
    enter_word(user, "close", "Shift+Return")
    user.wait_until_idle()
    user.learn_page.interfix_pane.view.setFocus()
    user.press_keys("End")
    enter_word(user, "open read close")
    user.wait_until_idle()
    assert user.window.controller.configuration.sample.alphabet.symbols == ("close", "open", "read")
    assert user.learn_page.interfix_pane.frame.next_step is None and user.cursor[0] > 0


def test_edit_preserves_branch(user):
    user.press_keys("End", "Left")
    user.press_keys("Left")
    user.click_widget(user.learn_page.step_panel.override_buttons["promote"])
    branch = user.learn_page.interfix_pane.run
    enter_word(user, "bbbbb", "Shift+Return")
    user.wait_until_idle()
    assert branch in user.window.controller.workspace.runs
    assert not user.learn_page.interfix_pane.run.overrides


def test_generated_sample_is_learned_exactly(user):
    user.press_keys("Ctrl+Shift+N")
    dialog = user.window.findChild(QInputDialog)
    dialog.setTextValue("(a|b)*aba(a|b)*")
    dialog.accept()
    user.activate_window()
    user.press_keys("Ctrl+L", "End")
    assert get_graph_sizes(user) == [4, 12]
    assert user.window.controller.target.name == "(a|b)*aba(a|b)*"
    user.window.sample_controller.create_teaching_sample("(a")
    user.wait_until_idle()
    assert "(" in user.message and get_graph_sizes(user) == [4, 12]


@pytest.mark.parametrize("format", WRITABLE_FORMATS)
def test_save_sample_in_supported_formats(user, format, tmp_path):
    enter_word(user, "bbbbb", "Shift+Return")
    user.wait_until_idle()
    user.window.commands.get_by_name("save_sample").trigger()
    dialog = user.window.findChild(QFileDialog)
    dialog.selectNameFilter(dialog.nameFilters()[list(WRITABLE_FORMATS).index(format)])
    user.answer_dialog(tmp_path / "out.txt")
    sample = user.window.controller.configuration.sample
    if format == "pautomac":
        assert "has no labels" in user.message and not (tmp_path / "out.txt").exists()
        sample = smviz.Sample.from_words(unlabelled=["", "abc", "cc"])
        smviz.write_sample(sample, tmp_path / "out.txt", format=format)
    assert user.window.controller.workspace.has_unsaved_changes == (format == "pautomac")
    read = smviz.read_sample(tmp_path / "out.txt")
    assert read.format == format
    assert [read.get_trace(i)[:2] for i in range(len(read))] == [
        sample.get_trace(i)[:2] for i in range(len(sample))
    ]


@pytest.mark.parametrize("then", ["settings", "hold out", "save", "quit", "switch"])
def test_pending_edit_is_preserved(user, then, tmp_path):
    window = user.window
    controller = user.window.controller
    user.select_item(user.learn_page.settings_panel.heuristic_box, "future")
    window.save_controller.write_file(path := tmp_path / "w.smviz")
    user.wait_until_idle()
    window.controller.edit_sample(lambda sample: sample.with_label("bbbbb", Label.REJECTED))
    {
        "settings": lambda: window.file_loader.apply_settings(Settings("frequency")),
        "hold out": window.evaluate_page.split_button.click,
        "save": window.save_controller.save_workspace,
        "quit": window.close,
        "switch": lambda: controller.select_configuration(0),
    }[then]()
    user.wait_until_idle()
    configuration = (
        read_workspace(path, controller.kernel_loader).configuration
        if then == "save"
        else controller.configuration
    )
    assert (configuration.unsplit_sample or configuration.sample).get_word_labels(
        "bbbbb"
    ).tolist() == [Label.REJECTED]
    assert controller.workspace.configurations[0].name == "edsm"
    assert bool(window.save_controller.confirmation_dialog) == (then == "quit")
    assert (configuration.name == "frequency, edited") == (then == "settings")
