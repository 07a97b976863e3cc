import threading

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from smviz.formats.models import get_output_paths
from smviz.qt.dialogs.import_dialog import ImportDialog
from smviz.qt.import_request import ImportRole
from smviz.viewmodels import import_preview

UNNAMED_COLUMNS = "p|q|r\n7|2|ship\n7|1|order\n8|1|order\n"
TWO_CANDIDATE_STARTS = "digraph { p -> r [label=x]; q -> r [label=y]; r [shape=doublecircle] }"


def open_dialog(user):
    user.window.commands.get_by_name("import").trigger()
    user.wait_until_idle()
    return user.find_dialog(ImportDialog)


def set_options(user, dialog, **options):
    for option, value in options.items():
        field = dialog.fields[option]
        if option == "separator":
            field.box.setEditText(value)
        elif option == "rejected":
            field.line_edit.setText(str(value))
        else:
            assert field.box.findData(value) >= 0
            user.select_item(field.box, value)
        user.wait_until_idle()


def get_traces(user):
    return [row[1:] for row in user.get_table_rows(user.learn_page.sample_panel.trace_model)]


def test_format_override_updates_preview_and_sample(user, tmp_path):
    (tmp_path / "either.txt").write_text("2 1\n1 0\n1 0\n")
    user.open_file(tmp_path / "either.txt")
    user.click_widget(user.learn_page.sample_panel.import_button)
    dialog = user.find_dialog(ImportDialog)
    assert user.get_table_rows(dialog.line_model)[:3] == [["1", "2 1"], ["2", "1 0"], ["3", "1 0"]]
    assert dialog.fields["format"].box.currentText().startswith("Abbadingo")
    set_options(user, dialog, format="csv-events")
    assert "either.txt" in dialog.status_label.text() and not dialog.confirm_button.isEnabled()
    set_options(user, dialog, id_column="none", format="pautomac")
    assert not dialog.fields["id_column"].isVisible()
    assert user.get_table_rows(dialog.row_model) == [
        ["2", "unlabelled", "0"],
        ["3", "unlabelled", "0"],
    ]
    assert get_traces(user) == [["+ ×2", "λ"]]
    user.click_widget(dialog.confirm_button)
    assert get_traces(user) == [["? ×2", "0"]]
    assert open_dialog(user).fields["format"].get_value() == "pautomac"


@pytest.mark.parametrize("role", [ImportRole.TRAINING, ImportRole.TEST])
def test_separator_and_columns_are_applied(user, tmp_path, role):
    (tmp_path / "log.csv").write_text(UNNAMED_COLUMNS)
    dialog = open_dialog(user)
    dialog.path_field.line_edit.setText(str(tmp_path / "log.csv"))
    user.select_item(dialog.role_box, role.name)
    set_options(user, dialog, format="csv-events", separator="|")
    set_options(user, dialog, id_column="p", symbol_column="r", time_column="q")
    assert [row[2] for row in user.get_table_rows(dialog.row_model)] == ["order ship", "order"]
    user.click_widget(dialog.confirm_button)
    configuration = user.window.controller.configuration
    sample = configuration.sample if role is ImportRole.TRAINING else configuration.test_traces
    assert [list(sample.get_trace(i).symbols) for i in range(2)] == [["order", "ship"], ["order"]]


def test_second_file_gives_rejected_words(user, tmp_path):
    (tmp_path / "good.txt").write_text("a b\nb a\n")
    (tmp_path / "bad.txt").write_text("a a\n")
    user.open_file(tmp_path / "good.txt")
    dialog = open_dialog(user)
    set_options(user, dialog, rejected=tmp_path / "bad.txt")
    user.click_widget(dialog.confirm_button)
    assert get_traces(user) == [["+", "ab"], ["+", "ba"], ["−", "aa"]]


@pytest.mark.parametrize("role", [ImportRole.TRAINING, ImportRole.TEST])
def test_trace_error_opens_dialog_at_its_line(user, role):
    path = user.inputs / "bad_length.txt"
    (user.window.open_file if role is ImportRole.TRAINING else user.window.evaluate_page.open_test)(
        path
    )
    user.wait_until_idle()
    user.click_choice("Import…")
    dialog = user.find_dialog(ImportDialog)
    assert (dialog.get_request().path, dialog.get_request().role) == (path, role)
    assert [
        i + 1
        for i in range(dialog.line_model.rowCount())
        if dialog.line_model.get_row(i).is_highlighted
    ] == [3]


@pytest.mark.parametrize("role", ["automaton", "monoid target", "debugger target"])
def test_ambiguous_start_state_is_chosen_in_dialog(user, tmp_path, role):
    path = tmp_path / "two.dot"
    window = user.window
    path.write_text(TWO_CANDIDATE_STARTS)
    user.click_command_button("page_monoid")
    user.enter_text(window.monoid_page.expression_field, "y")
    open_file = {
        "automaton": window.open_file,
        "monoid target": window.target_loader.open_file,
        "debugger target": user.learn_page.debugger.open_target,
    }
    open_file[role](path)
    user.wait_until_idle()
    user.click_choice("Import…")
    dialog = user.find_dialog(ImportDialog)
    assert dialog.focusWidget() is dialog.fields["start_state"].box
    assert not dialog.fields["format"].isVisible()
    set_options(user, dialog, start_state="q")
    user.click_widget(dialog.confirm_button)
    if role == "monoid target":
        assert (
            "Equal to the target"
            in window.monoid_page.language_panel.explanation_view.toPlainText()
        )
    else:
        result = (
            window.controller.target
            if role == "debugger target"
            else window.monoid_page.language_source
        )
        assert "two.dot" in result.name
        assert result.automaton.accepts("y") and not result.automaton.accepts("x")


def test_preview_runs_on_worker(user, monkeypatch):
    threads = []
    preview_traces = import_preview.preview_traces

    def record_thread(*arguments):
        threads.append(threading.current_thread())
        return preview_traces(*arguments)

    monkeypatch.setattr(import_preview, "preview_traces", record_thread)
    open_dialog(user)
    assert threads and threading.main_thread() not in threads


def test_automaton_notices_are_shown(user, tmp_path):
    (tmp_path / "numbers.att").write_text("0 1 1\n1 2 0\n2\n")
    user.open_file(tmp_path / "numbers.att")
    notices = user.window.monoid_page.language_source.notices
    assert notices and user.message == " ".join(notices)


@pytest.mark.parametrize("answer", ["Cancel", "Yes"])
def test_symbol_table_is_replaced_only_after_confirmation(user, tmp_path, answer):
    path = tmp_path / "model.att"
    (symbol_table,) = set(get_output_paths(path)) - {path}
    symbol_table.write_text("original")
    user.press_shortcut("save_prefix")
    dialog = user.find_dialog(QFileDialog)
    dialog.setDirectory(str(tmp_path))
    dialog.findChild(QLineEdit, "fileNameEdit").setText(path.name)
    dialog.accept()
    question = user.find_dialog(QMessageBox)
    assert symbol_table.name in question.text()
    user.click_widget(question.button(getattr(QMessageBox, answer)))
    assert path.exists() == (symbol_table.read_text() != "original") == (answer == "Yes")
