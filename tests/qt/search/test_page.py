from dataclasses import replace

import pytest

import smviz

EVEN_A = smviz.from_regex("(b*ab*a)*b*")


@pytest.fixture
def noisy(tmp_path):
    """Write a sample of long words with three wrong labels, on which state merging fails."""
    sets = smviz.mlregtest_sets(EVEN_A, "small", 1)
    train = sets["Train"].select_traces(sets["Train"].lines % 4 == 0)
    labels = train.labels.copy()
    labels[:3] ^= 3
    smviz.write_sample(replace(train, labels=labels), tmp_path / "train.txt")
    smviz.write_sample(sets["SR"], tmp_path / "test.txt")
    unrelated = smviz.mlregtest_sets(smviz.from_regex("(a|b)*a"), "small", 1)["SR"]
    smviz.write_sample(unrelated, tmp_path / "unrelated.txt")
    return tmp_path / "train.txt"


def test_poor_result_suggests_search_and_model_is_inspectable(launch, noisy):
    user = launch(noisy)
    window = user.window
    page = user.window.search_page
    assert not window.suggestion_bar.isVisible()
    user.press_keys("End")
    assert window.suggestion_bar.text.text() == "The result of the interfix graph is not a monoid."
    window.evaluate_page.open_test(noisy.with_name("unrelated.txt"))
    user.wait_until_idle()
    assert "is not a monoid and scores near chance (0." in window.suggestion_bar.text.text()
    window.evaluate_page.open_test(noisy.with_name("test.txt"))
    user.wait_until_idle()
    assert "chance" not in window.suggestion_bar.text.text()

    page.move_limit_box.setValue(30_000)
    user.click_widget(window.suggestion_bar.button)
    assert window.stack.current_page is page and not window.suggestion_bar.isVisible()
    expected = smviz.search(noisy, moves=30_000)
    assert [entry.score for entry in page.history] == [entry.score for entry in expected.history]
    assert page.metrics_panel.fit_label.text() == "It disagrees with 3 of 250 labelled traces."
    assert [row[0] for row in user.get_table_rows(page.metrics_panel.misclassified_model)] == [
        "1",
        "2",
        "3",
    ]
    assert page.panel.automaton_map.node_count == 2
    assert expected.selection.describe_estimate() in page.selection_panel.summary_label.text()
    user.click_widget(page.selection_panel.candidates_button)
    assert page.selection_panel.candidate_table.isVisible()
    assert user.get_table_rows(page.selection_panel.candidate_model)[0][1] == "2"
    user.select_item(page.metrics_panel.baseline_box, "interfix")
    scores = {name: values for name, *values in user.get_table_rows(page.metrics_panel.score_model)}
    assert scores["Monoid"] == ["2 elements", "not a monoid"] and scores["Training errors"] == [
        "3",
        "0",
    ]
    assert (
        scores["Balanced accuracy, test"][0] == "1.000"
        and page.baseline_panel.automaton_map.node_count > 2
    )
    assert page.metrics_panel.difference_label.text().startswith(
        "A shortest word on which the languages differ is"
    )

    user.click_row(page.table, 0)
    assert "Start from one state." in page.explanation_view.toPlainText()
    assert not page.selection_panel.isVisible()
    assert page.panel.pane.summary.text() == "1 state, 2 transitions"
    page.panel.view.setFocus()
    user.press_keys(*["Right"] * len(page.history))
    assert "".join(page.history[-1].sentence) in page.explanation_view.toPlainText()
    user.click_widget(page.inspect_button)
    assert (
        window.monoid_page.verdict_bar.title.text()
        == "The syntactic monoid: 2 elements, not star-free"
    )


def test_stopped_search_keeps_best_model_in_workspace(launch, noisy, tmp_path):
    user = launch(noisy)
    page = user.window.search_page
    user.click_command_button("page_search")
    user.select_item(page.start_model_box, "prefix")
    page.move_limit_box.setValue(page.move_limit_box.maximum())
    page.start_button.click()
    user.qtbot.waitUntil(lambda: len(page.history) > 1, timeout=120_000)
    assert page.worker.is_busy
    user.click_widget(page.stop_button)
    assert "".join(page.history[0].sentence) == "Start from the prefix result."
    assert page.history[-1].score < page.history[0].score and page.start_button.isEnabled()
    page.write_file(tmp_path / "model.json")
    user.window.save_controller.write_file(tmp_path / "work.smviz")
    user.wait_until_idle()
    assert len(smviz.load_model(tmp_path / "model.json")) == len(
        page.metrics_panel.search_metrics.model
    )
    again = launch(tmp_path / "work.smviz")
    again.click_command_button("page_search")
    assert again.get_table_rows(again.window.search_page.move_model) == user.get_table_rows(
        page.move_model
    )
    assert (
        again.window.search_page.metrics_panel.search_metrics.rows
        == page.metrics_panel.search_metrics.rows
    )


def test_previous_search_is_kept_and_saved(user, tmp_path):
    page = user.window.search_page
    user.press_keys("Ctrl+5")
    page.move_limit_box.setValue(500)
    for seed in 3, 4:
        page.seed_box.setValue(seed)
        user.click_widget(page.start_button)
    selection = page.history[-1].selection
    user.window.save_controller.write_file(tmp_path / "w.smviz")
    user.wait_until_idle()
    user.open_file(tmp_path / "w.smviz")
    assert page.history_box.isVisible() and page.history[0].seed == 4
    assert selection and page.history[-1].selection == selection
    page.history_box.activated.emit(0)
    user.wait_until_idle()
    assert page.history[0].seed == 3
