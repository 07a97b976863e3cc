"""Tests of the smallest consistent model in the window."""

import smviz
from smviz.qt.learn.minimal_dialog import MinimalDialog
from tests.learning.minimal.test_minimal_run import draw_labels, to_sample
from tests.qt.conftest import INPUTS


def finish_run(user):
    user.learn_page.interfix_pane.view.setFocus()
    user.press_keys("End")


def test_result_that_is_no_monoid_offers_minimum_as_target(debugging):
    user, debugger = debugging, debugging.learn_page.debugger
    finish_run(user)
    user.click_widget(user.window.suggestion_bar.minimal_button)
    dialog = user.find_dialog(MinimalDialog)
    assert dialog.bounds_label.text() == "The smallest consistent monoid has 5 elements"
    distance = "10 states, not a monoid; the minimum is 5"
    assert ["frequency", distance] in user.get_table_rows(dialog.run_model)
    assert debugger.distance_label.text() == distance
    user.click_widget(dialog.target_button)
    assert debugger.expression_field.text() == "the smallest consistent monoid"
    user.click_command_button("first_wrong")
    assert user.cursor[0] == 4

    user.click_command_button("page_compare")
    first, second = (label.text() for label in user.window.compare_page.final_score_bar.labels)
    assert first == "A ends with 5 states, which is the minimum · equals the target"
    assert second.startswith(f"B ends with {distance} · balanced accuracy 0.")


def test_inspected_model_is_saved_with_workspace(launch, tmp_path):
    user = launch(INPUTS / "not_a_monoid.txt")
    user.click_command_button("page_monoid")
    page = user.window.monoid_page
    user.click_widget(page.verdict_bar.minimal_button)
    dialog = user.find_dialog(MinimalDialog)
    user.click_widget(dialog.save_button)
    user.answer_dialog(tmp_path / "minimal.json")
    assert smviz.load_model(tmp_path / "minimal.json").settings.is_minimal
    user.click_widget(dialog.inspect_button)
    assert page.verdict_bar.title.text() == "The learned graphs are a monoid ✓"
    assert not page.verdict_bar.minimal_button.isVisible()
    user.window.commands.get_by_name("save").trigger()
    user.answer_dialog(tmp_path / "saved.smviz")
    user.open_file(tmp_path / "saved.smviz")
    assert user.window.controller.language_source.model.method == "minimal-monoid"


def test_stopped_solver_is_not_called_minimal(launch, tmp_path):
    smviz.write_sample(to_sample(draw_labels(0, 150, 12)), tmp_path / "random.txt")
    user = launch(tmp_path / "random.txt")
    user.window.commands.get_by_name("minimal_dfa").trigger()
    dialog = user.find_dialog(MinimalDialog)
    user.qtbot.waitUntil(lambda: "between" in dialog.bounds_label.text(), timeout=60_000)
    assert not dialog.target_button.isEnabled()
    user.click_widget(dialog.stop_button)
    assert dialog.resume_button.isVisible()
    user.click_widget(dialog.target_button)
    assert user.window.controller.target.name == "a consistent DFA, not proved minimal"


def test_refusal_is_shown_in_dialog(user, monkeypatch):
    monkeypatch.setattr("smviz.learning.minimal.run.MAX_GRAPH_STATES", 2)
    user.window.commands.get_by_name("minimal_monoid").trigger()
    user.wait_until_idle()
    dialog = user.find_dialog(MinimalDialog)
    assert "too large for minimal-monoid" in dialog.status_label.text()
    assert not dialog.inspect_button.isEnabled()
    assert not dialog.resume_button.isVisible()
