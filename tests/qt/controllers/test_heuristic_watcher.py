"""Tests of reloading user heuristics and reporting their errors."""

import smviz
from tests.cases import list_steps
from tests.qt.conftest import BY_SIZE, get_run_names


def test_heuristic_reloads_on_save_and_errors_keep_runs(launch, sparse, tmp_path):
    user = launch(sparse)
    path = tmp_path / "mine.py"

    def save_heuristic(source, until):
        (tmp_path / "draft").write_text(source)
        (tmp_path / "draft").replace(path)
        user.qtbot.waitUntil(until)
        user.wait_until_idle()

    path.write_text(BY_SIZE)
    user.select_item(user.learn_page.settings_panel.heuristic_box, "")
    user.answer_dialog(path)
    user.press_keys("Right", "Right")
    run = user.learn_page.interfix_pane.run
    assert user.learn_page.settings_panel.heuristic_box.currentText() == "mine.py"
    assert list_steps(run.get_final_learner()) == list_steps(
        smviz.learn(sparse, heuristic="states-merged")
    )
    save_heuristic("def score(pairs)\n", lambda: "SyntaxError" in user.message)
    assert user.learn_page.interfix_pane.run is run
    save_heuristic(
        "def score(pairs):\n    return 1 / 0\n", lambda: "ZeroDivisionError" in user.message
    )
    assert "return 1 / 0" in user.window.message_bar.details.toPlainText()
    user.press_keys("Right", "Right", "Right")
    assert user.cursor[0] == 4 and "line 2: ZeroDivisionError" in user.explanation_text
    save_heuristic("def score(pairs):\n    return 0.25\n", lambda: len(get_run_names(user)) == 4)
    assert (user.message, user.cursor[0]) == ("", 4)
    assert user.get_table_rows(user.learn_page.step_panel.candidate_model)[0] == [
        "λ",
        "✓ merged, score 0.25",
    ]
    assert get_run_names(user) == ["edsm", "mine.py", "mine.py (2)", "mine.py (3)"]


def test_all_pages_report_heuristic_failure(user, tmp_path):
    (tmp_path / "none.py").write_text("def score(pairs):\n    pass\n")
    user.window.heuristic_watcher.load_file(tmp_path / "none.py")
    user.wait_until_idle()
    user.press_keys(*["Right"] * 5)
    assert user.learn_page.step_panel.subtitle.text() == "4 red states"
    user.click_command_button("page_monoid")
    assert user.window.monoid_page.verdict_bar.title.text() == "Stopped before the end"
    user.click_command_button("page_compare")
    assert user.window.compare_page.headline.text().startswith("Stopped")
    assert "must return a finite number" in user.message


def test_error_is_cleared_after_fix(user, tmp_path):
    window = user.window
    for directory, message in (tmp_path, ""), (tmp_path / "gone", "does not exist"), (tmp_path, ""):
        window.save_controller.write_file(directory / "work.smviz")
        user.wait_until_idle()
        assert message in user.message and bool(user.message) == bool(message)
        assert window.statusBar().currentMessage().startswith("Saved") != bool(message)
    user.click_command_button("page_monoid")
    user.enter_text(window.monoid_page.expression_field, "(a|b")
    assert "never closed" in user.message
    user.enter_text(window.monoid_page.expression_field, "(a|b)")
    assert user.message == ""
