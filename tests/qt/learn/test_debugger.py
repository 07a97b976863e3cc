import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import smviz
from smviz.qt.monoid.generate_dialog import GenerateDialog
from tests.qt.conftest import CONTAINS_AB, get_panel_text, get_run_names


def test_debugging_tutorial(user, tmp_path):
    window = user.window
    learn = user.learn_page
    compare = user.window.compare_page
    user.click_command_button("page_monoid")
    QTest.keyClicks(window.monoid_page.expression_field, CONTAINS_AB)
    user.click_command_button("generate")
    dialog = window.findChild(GenerateDialog)
    user.select_item(dialog.kind_box, "some")
    dialog.seed_box.setValue(4)
    dialog.word_count_box.setValue(20)
    dialog.directory_field.setText(str(tmp_path))
    user.click_widget(dialog.generate_button)
    user.click_widget(dialog.learn_button)
    user.activate_window()
    assert len(window.controller.configuration.sample) == 20

    user.select_item(learn.settings_panel.heuristic_box, "frequency")
    user.click_command_button("debugger")
    QTest.keyClicks(learn.debugger.expression_field, CONTAINS_AB)
    user.click_command_button("first_wrong")
    assert user.cursor[0] == 4 and "The sample lacks abaa." in user.explanation_text
    user.click_command_button("page_compare")
    a, b = compare.sides
    assert [side.run_box.currentText() for side in (a, b)] == ["edsm", "frequency"]
    assert compare.headline.text() == "The runs diverge at step 5."
    assert "abaa: A accepts it and B rejects it" in compare.outcome_label.text()
    assert user.get_table_rows(a.step_panel.candidate_model)[3] == ["ba", "✓ merged, score 5"]
    assert user.get_table_rows(b.step_panel.candidate_model)[0] == ["λ", "✓ merged"]
    assert "✓ Right" in get_panel_text(a.step_panel)
    assert "The context (a, λ) tells baa and λ apart" in get_panel_text(b.step_panel)
    assert "The sample lacks abaa." in get_panel_text(b.step_panel)
    assert list(map(len, compare.plot.timelines)) == [9, 13]

    user.click_row(b.step_panel.table, 3)
    assert "The target agrees" in get_panel_text(b.step_panel)
    user.click_widget(b.step_panel.override_buttons["merge"])
    assert get_run_names(user) == ["edsm", "frequency", "frequency, merge baa ~ ba at 5"]
    assert compare.headline.text() == "The runs never diverge."
    user.click_widget(b.open_button)
    assert window.stack.current_page is learn
    assert learn.debugger.summary.text().endswith("none is wrong")
    user.click_command_button("page_monoid")
    language_source = window.monoid_page.language_source
    assert (len(language_source.model), language_source.model.cayley.verdict.is_syntactic) == (
        5,
        True,
    )
    assert (
        smviz.shortest_difference(language_source.automaton, smviz.from_regex(CONTAINS_AB)) is None
    )
    assert len(window.controller.workspace.configurations[1].runs["interfix"].log) == 13


def test_timeline_and_step_table_navigation_and_export(debugging, tmp_path):
    user = debugging
    debugger = debugging.learn_page.debugger
    steps = debugger.step_table
    assert debugger.summary.text().startswith("4 merges, 0 % of them with no evidence · 9 promo")
    user.click_widget(debugger.plot, QPoint(round(debugger.plot.get_step_x(7.5)), 40))
    assert user.cursor[0] == steps.table.currentIndex().row() == 7
    assert "This follows the wrong merge of step 5" in user.explanation_text
    user.select_item(steps.filter_box, "Wrong steps")
    assert user.get_table_rows(steps.step_model) == [
        ["5", "baa", "λ", "0", "", "4", "9", "5", "35", "wrong merge"]
    ]
    user.click_row(steps.table, 0)
    assert user.cursor[0] == 4
    user.select_item(steps.filter_box, "Large folds")
    assert [row[0] for row in user.get_table_rows(steps.step_model)] == ["7"]
    user.select_item(steps.filter_box, "Merges")
    user.click_widget(steps.export_button)
    user.answer_dialog(tmp_path / "steps.csv")
    with (tmp_path / "steps.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:] == user.get_table_rows(steps.step_model)


def test_accuracy_plot_requires_test_traces(user):
    user.open_bundled_sample(user.window.file_loader.bundled_requests[-1].title)
    user.click_command_button("page_evaluate")
    user.click_widget(user.window.evaluate_page.split_button)
    final = user.window.evaluate_page.results["interfix"].evaluations[0].balanced_accuracy
    user.click_command_button("page_learn")
    user.click_command_button("debugger")
    step_count, accuracy = user.learn_page.debugger.timeline_updater.timeline.accuracy
    assert (step_count[0], step_count[-1]) == (0, len(user.learn_page.interfix_pane.run.log))
    assert accuracy[0] == 0.5
    assert accuracy[-1] == pytest.approx(final)


def test_breakpoints_stop_and_continue(debugging):
    user = debugging
    debugger = debugging.learn_page.debugger

    def collect_stops():
        user.learn_page.go_to_step(0)
        user.wait_until_idle()
        found = []
        while user.click_command_button("continue") or user.learn_page.active_pane.frame.next_step:
            found.append(user.cursor[0] + 1)
        return found

    debugger.wrong_step_checkbox.setChecked(True)
    assert collect_stops() == [5]
    debugger.wrong_step_checkbox.setChecked(False)
    debugger.word_field.setText("baa")
    assert collect_stops()[0] == 5
    debugger.word_field.clear()
    user.select_item(user.learn_page.settings_panel.heuristic_box, "edsm")
    log = user.learn_page.interfix_pane.run.log
    debugger.score_threshold_field.setText("4,5")
    assert collect_stops() == [n for n, row in enumerate(log, 1) if 0 <= row["score"] < 4.5] != []
    debugger.score_threshold_field.clear()
    user.select_item(user.learn_page.settings_panel.heuristic_box, "states-merged")
    debugger.tie_checkbox.setChecked(True)
    log = user.learn_page.interfix_pane.run.log
    assert collect_stops() == [
        n for n, row in enumerate(log, 1) if 0 <= row["score"] == row["runner_up"]
    ]
    user.enter_text(debugger.score_threshold_field, "low")
    assert "must be a number, not “low”" in user.message
    debugger.score_threshold_field.clear()
    user.enter_text(debugger.word_field, "abababab")
    assert user.message == "abababab is not a factor of any trace"


def test_add_missing_traces_button(debugging):
    user = debugging
    user.click_command_button("first_wrong")
    user.click_widget(user.learn_page.step_panel.add_traces_button)
    sample = user.window.controller.configuration.sample
    run = user.learn_page.interfix_pane.run
    assert get_run_names(user)[-1] == "frequency, 21 traces"
    assert ("".join(sample.get_trace(20).symbols), sample.get_trace(20).label) == ("abaa", 1)
    assert run.get_final_learner().get_name(run.graph.state((1, 0, 0))) != 0


def test_explanations_cite_causing_override(debugging):
    user = debugging
    step = debugging.learn_page.step_panel
    user.press_keys("F8")
    user.click_widget(step.override_buttons["forbid"])
    assert user.cursor[0] == 4
    assert user.get_table_rows(step.candidate_model)[0] == ["λ", "✕ forbidden: baa, λ"]
    assert "which your override at step 5 keeps apart" in user.explanation_text
    user.click_widget(step.override_buttons["promote"])
    assert "By your override, baa turns red" in user.explanation_text
    user.press_keys("Right")
    step.word_fields[0].setText("ba")
    user.enter_text(step.word_fields[1], "baa")
    assert "which your override at step 5 separated" in user.explanation_text

    user.select_item(user.learn_page.run_selector.run_box, 1)
    assert user.cursor[0] == 4
    user.click_row(step.table, 3)
    user.click_widget(step.override_buttons["merge"])
    user.press_keys("End")
    step.word_fields[0].setText("baaaaa")
    user.enter_text(step.word_fields[1], "ba")
    assert "baaaaa and ba are one state" in user.explanation_text
    assert "= ba by baa ~ ba (your override at step 5)" in user.explanation_text
    user.click_command_button("remove_run")
    assert len(get_run_names(user)) == 4


def test_shrinking_opens_smaller_sample_at_same_step(debugging):
    user = debugging
    compare = debugging.window.compare_page
    user.click_command_button("shrink")
    assert "None of them can be left out" in user.message
    assert len(user.window.controller.configuration.sample) < 10
    assert "baa merges into λ" in user.explanation_text and "Wrong merge" in user.explanation_text
    user.click_command_button("page_compare")
    for position, side in enumerate(compare.sides):
        user.select_item(side.run_box, position)
    user.click_widget(compare.shrink_button)
    a, b = compare.sides
    assert a.configuration.sample is b.configuration.sample and len(a.configuration.sample) < 15
    assert "baa merges into ba" in get_panel_text(
        a.step_panel
    ) and "baa merges into λ" in get_panel_text(b.step_panel)


def test_focus_does_not_select_row(user):
    for table in user.learn_page.sample_panel.table, user.learn_page.step_panel.table:
        table.setFocus(Qt.TabFocusReason)
        user.wait_until_idle()
    assert user.window.controller.selection is None and user.cursor == (0, None, None)
    user.press_keys("Down")
    assert user.cursor == (0, 0, None)
