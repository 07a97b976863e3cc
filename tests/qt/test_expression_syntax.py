import pytest

from smviz.qt.commands import Command
from smviz.qt.controllers.expression_syntax import get_syntax, set_syntax
from smviz.qt.teaching.homework_dialogs import HomeworkDialog

AMBIGUOUS = "(a+b)*aba(a+b)*"
TEXTBOOK = "(a|b)*aba(a|b)*"


def test_choice_is_remembered_visible_and_changeable(user, launch):
    page = user.window.monoid_page
    user.click_command_button("page_monoid")
    user.enter_text(page.expression_field, AMBIGUOUS)
    assert "ambiguous" in user.message and page.language_source.kind != "expression"
    user.click_choice(f"Use Textbook: {TEXTBOOK}")
    assert len(page.inspection.analysis.monoid) == 12

    user = launch()
    page = user.window.monoid_page
    user.click_command_button("page_monoid")
    user.enter_text(page.expression_field, AMBIGUOUS)
    assert len(page.inspection.analysis.monoid) == 12
    assert "Textbook syntax" in user.message and TEXTBOOK in page.verdict_bar.text.text()
    user.click_choice("Use POSIX")
    assert len(page.inspection.analysis.monoid) == 36

    menu = user.window.commands.submenus[Command.EXPRESSION_SYNTAX]
    menu.aboutToShow.emit()
    assert [action.isChecked() for action in menu.actions()] == [False, False, True]
    menu.actions()[0].trigger()
    assert get_syntax() is None


def test_choice_does_not_affect_unambiguous_expressions(user):
    set_syntax("textbook")
    page = user.window.monoid_page
    user.click_command_button("page_monoid")
    user.enter_text(page.expression_field, AMBIGUOUS)
    user.enter_text(page.expression_field, "a*b+")
    assert page.language_source.automaton.accepts(
        "abb"
    ) and not page.language_source.automaton.accepts("a")
    assert not user.message


@pytest.mark.parametrize("source", ["debugger", "new sample"])
def test_target_offers_both_readings(user, source):
    if source == "debugger":
        user.press_keys("F12")
        user.enter_text(user.learn_page.debugger.expression_field, "a+b")
    else:
        user.window.sample_controller.create_teaching_sample("a+b")
        user.wait_until_idle()
    assert user.window.controller.target is None
    user.click_choice("Use Textbook")
    target = user.window.controller.target
    assert target.name == "a|b" and target.automaton.accepts("b")
    user.click_choice("Use POSIX")
    assert user.window.controller.target.automaton.accepts("aab")


def test_language_panel_offers_both_readings(user):
    page = user.window.monoid_page
    user.click_command_button("page_monoid")
    user.enter_text(page.expression_field, TEXTBOOK)
    user.enter_text(page.language_panel.expression_field, AMBIGUOUS)
    user.click_choice("Use Textbook")
    assert "Equal to the target" in page.language_panel.explanation_view.toPlainText()


def test_homework_dialog_offers_both_readings(user, tmp_path):
    user.window.commands.get_by_name("homework").trigger()
    dialog = user.find_dialog(HomeworkDialog)
    output_directory = tmp_path / "homework"
    dialog.expression_field.setText("(a+b)*a")
    dialog.count_box.setValue(1)
    dialog.directory_field.setText(str(output_directory))
    user.click_widget(dialog.write_button)
    assert not output_directory.exists()
    user.click_choice("Use Textbook", dialog.messages)
    assert dialog.status_label.text().startswith("Saved in")
    assert "Textbook syntax" in dialog.messages.text.text()
