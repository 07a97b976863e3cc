import errno
import os
import threading
from unittest.mock import Mock

import pytest

import smviz


def get_scores(user):
    return {
        name: cells for name, *cells in user.get_table_rows(user.window.evaluate_page.score_model)
    }


def test_scores_and_misclassified_trace_path(user, tmp_path):
    (tmp_path / "test.txt").write_text("+ a b a b a b\n- b a\n+ a b a\n+ a c\n")
    page = user.window.evaluate_page
    user.press_keys("Ctrl+3")
    user.click_widget(page.test_button)
    user.answer_dialog(tmp_path / "test.txt")
    assert get_scores(user)["Accuracy"][1] == "0.500"
    assert get_scores(user)["Balanced accuracy"][1] == "0.667"
    assert get_scores(user)["False negatives"][1] == "2"
    assert user.get_table_rows(page.misclassified_model)[-2:] == [
        ["monoid", "3", "+", "aba"],
        ["monoid", "4", "+", "ac"],
    ]
    user.click_row(page.misclassified_table, page.misclassified_model.rowCount() - 2)
    assert page.path_text.text().startswith("λ —a→ a —b→ ab —a→ a\n")
    automaton_map = page.panel.automaton_map
    labels = [automaton_map.diagram.get_state_label(state) for state in automaton_map.path]
    assert labels == ["λ", "a", "ab", "a"] and automaton_map.node_count == 6
    user.click_row(page.misclassified_table, page.misclassified_model.rowCount() - 1)
    assert "c, was not seen in training, so it is rejected" in page.path_text.text()


def test_export_both_tables(user, tmp_path):
    (tmp_path / "=test.txt").write_text("+ a b\n- b a\n+ a b a\n+ = c\n")
    page = user.window.evaluate_page
    user.press_keys("Ctrl+3")
    assert not page.export_scores_button.isEnabled()
    page.open_test(tmp_path / "=test.txt")
    user.wait_until_idle()

    def export_table(button, name):
        user.click_widget(button)
        user.answer_dialog(tmp_path / name)
        return (tmp_path / name).read_text("utf-8-sig").splitlines()

    header, _, monoid = export_table(page.export_scores_button, "scores.csv")
    assert header.split(",")[2:5] == ["States", "Accuracy", "Balanced accuracy"]
    assert monoid == f"'=test,monoid,6,0.5,{(1 / 3 + 1) / 2},1,0,1,2,"
    errors = export_table(page.export_errors_button, "errors.csv")
    assert errors[-2:] == ["monoid,3,accepted,aba", "monoid,4,accepted,'=c"]


def test_perplexity_against_solution(user, tmp_path):
    (tmp_path / "test.txt").write_text("2 2\n1 b\n2 a b\n")
    (tmp_path / "solution.txt").write_text("2\n0.25\n0.75\n")
    (tmp_path / "short.txt").write_text("1\n1.0\n")
    user.open_bundled_sample("Positive traces only")
    page = user.window.evaluate_page
    user.press_keys("Ctrl+3")
    page.open_test(tmp_path / "test.txt")
    user.wait_until_idle()
    page.open_solution(tmp_path / "short.txt")
    user.wait_until_idle()
    assert "short.txt" in user.message
    user.click_widget(page.solution_button)
    user.answer_dialog(tmp_path / "solution.txt")
    model = page.results["interfix"].model
    test = smviz.read_sample(tmp_path / "test.txt")
    expected = smviz.evaluate(model, test, smviz.read_solution(tmp_path / "solution.txt"))
    assert float(get_scores(user)["Perplexity"][1]) == pytest.approx(expected.perplexity, abs=0.005)


def test_holdout_splits_full_sample(user):
    page = user.window.evaluate_page
    user.press_keys("Ctrl+3")
    for seed in 0, 1:
        page.seed_box.setValue(seed)
        user.click_widget(page.split_button)
        assert user.learn_page.sample_panel.trace_model.rowCount() == 9
        assert page.description_label.text().startswith(f"2 test traces held out with seed {seed}.")


def test_save_and_export_results(user, tmp_path):
    user.press_shortcut("save_interfix")
    user.answer_dialog(tmp_path / "monoid")
    assert len(smviz.load_model(tmp_path / "monoid.json")) == 6
    user.press_shortcut("save_prefix")
    user.answer_dialog(tmp_path / "dfa.dot")
    assert (tmp_path / "dfa.dot").read_text(encoding="utf-8").startswith("digraph")
    user.window.model_saver.write_file("prefix", tmp_path / "nowhere" / "dfa.json")
    user.wait_until_idle()
    assert "nowhere" in user.message


def test_quit_prompts_for_unsaved_result(user, tmp_path):
    window = user.window
    held_out = threading.Event()
    window.model_saver.worker.submit_job(held_out.wait)
    window.model_saver.write_file("prefix", tmp_path / "dfa.json")
    assert not window.close() and "not saved yet" in user.message
    held_out.set()
    user.wait_until_idle()
    assert (tmp_path / "dfa.json").exists() and window.close()


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_failed_save_preserves_file_and_workspace(user, tmp_path, monkeypatch, fault):
    window = user.window
    path = tmp_path / "work.smviz"
    window.save_controller.write_file(path)
    user.wait_until_idle()
    before = path.read_bytes()
    user.press_keys("Ctrl+B")
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(fault, os.strerror(fault))))
    user.press_keys("Ctrl+S")
    assert os.strerror(fault).lower() in user.message.lower()
    assert path.read_bytes() == before and window.controller.workspace.has_unsaved_changes
    assert [file.name for file in tmp_path.iterdir() if file.is_file()] == [path.name]


def test_memory_error_is_reported(user):
    configuration = user.window.controller.configuration
    user.window.file_loader.derive_configuration("Fail", Mock(side_effect=MemoryError))
    user.wait_until_idle()
    assert (
        "not enough memory" in user.message
        and user.window.controller.configuration is configuration
    )


def test_holdout_survives_edits_and_is_saved(user, tmp_path):
    window = user.window
    whole = user.window.controller.configuration.sample
    user.press_keys("Ctrl+3")
    user.click_widget(window.evaluate_page.split_button)
    held_out = window.controller.configuration.test_traces
    for symbols in "bbbbb", held_out.get_trace(0).symbols:
        window.controller.edit_sample(
            lambda s, word=symbols: s.with_label(word, held_out.get_trace(0).label)
        )
        user.wait_until_idle()
    configuration = window.controller.configuration
    assert configuration.name == "edsm, 80 %, edited"
    assert not set(configuration.sample.lines) & set(held_out.lines)
    assert "The training sample has 1 of them too" in window.evaluate_page.description_label.text()
    window.sample_controller.write_file(tmp_path / "s.txt", "stamina")
    user.wait_until_idle()
    saved = smviz.read_sample(tmp_path / "s.txt")
    assert len(saved) == saved.distinct_word_count == len(whole) + 1
    user.click_widget(window.evaluate_page.split_button)
    assert len(window.controller.configuration.unsplit_sample) == len(whole) + 1


def test_worksheet_opens_with_its_settings(user, tmp_path):
    (tmp_path / "w.csv").write_text("b,FALSE\naab,TRUE\n#,smviz,rule:,method=prefix,order=rpni\n")
    user.open_file(tmp_path / "w.csv")
    run = user.learn_page.active_pane.run
    assert (run.graph.method, run.settings.order) == ("prefix", "rpni")


def test_cancelled_scoring_is_reported_and_resumes(user):
    page = user.window.evaluate_page
    user.window.file_loader.derive_configuration(
        "Split", lambda configuration: configuration.split_sample(0)
    )
    user.wait_until_idle()
    user.window.evaluate_page.activate()
    page.cancel_jobs()
    assert page.resume_button.isVisible() and not page.results
    user.click_widget(page.resume_button)
    assert page.resume_button.isHidden() and len(page.results) == 2
