"""Choosing an algorithm and its parameters in the window, and the tables that show its steps."""

from PySide6.QtCore import Qt

import smviz
from smviz.core.assets import get_asset_path
from smviz.learning.kernel_loader import KernelLoader
from smviz.qt.widgets.table_fitter import distribute_width
from smviz.workspace.workspace_file import read_workspace, write_workspace
from smviz.workspace.workspace_writer import WorkspaceSnapshot

SAMPLE_PATH = get_asset_path("samples/contains_aba.txt")


def get_steps(user):
    user.learn_page.interfix_pane.finish_run()
    user.wait_until_idle()
    return user.learn_page.interfix_pane.run.log.tolist()


def test_algorithm_and_parameters_reach_run(user):
    user.open_file(SAMPLE_PATH)
    panel, controller = user.learn_page.settings_panel, user.window.controller
    fields = lambda: panel.parameter_form.fields  # noqa: E731
    assert panel.algorithm_box.currentText() == "The paper's"
    user.select_item(panel.order_box, "rpni")
    assert (panel.algorithm_box.currentText(), panel.heuristic_box.currentText()) == ("RPNI", "")
    user.select_item(panel.algorithm_box, "k-tails")
    assert list(fields()) == ["k", "stopping", "sink_count"]
    user.enter_text(fields()["k"], "1.5")
    assert "k must be an integer" in user.message and fields()["k"].text() == "2"
    user.enter_text(fields()["k"], "1")
    fields()["stopping"].click()
    user.wait_until_idle()
    assert controller.configuration.name == "k-tails, k=1, stopping=false"
    expected = smviz.learn(SAMPLE_PATH, algorithm="k-tails", parameters={"k": 1, "stopping": False})
    assert get_steps(user) == expected.log.tolist()
    user.select_item(panel.heuristic_box, "future")
    assert (panel.algorithm_box.currentIndex(), list(fields())) == (-1, ["min_score", "sink_count"])


def test_file_parameters_and_sinks_survive_workspace(user, tmp_path):
    user.open_file(SAMPLE_PATH)
    panel, controller = user.learn_page.settings_panel, user.window.controller
    user.select_item(panel.heuristic_box, str(get_asset_path("samples/heuristics/postpone.py")))
    assert not panel.parameter_form.fields["min_score"].isVisible()
    user.click_widget(panel.more_button)
    assert panel.parameter_form.fields["min_score"].isVisible()
    for name, text in ("min_evidence", "2"), ("min_score", "1"), ("sink_count", "1,5"):
        user.enter_text(panel.parameter_form.fields[name], text)
    steps, settings = get_steps(user), controller.configuration.settings
    assert settings.format_parameters() == "min_evidence=2, min_score=1, sink_count=1.5"
    write_workspace(tmp_path / "w.smviz", WorkspaceSnapshot(controller.workspace))
    restored = read_workspace(tmp_path / "w.smviz", KernelLoader()).configuration
    assert restored.settings == settings
    assert restored.runs["interfix"].log.tolist() == steps
    assert restored.runs["interfix"].log["flags"].any()


def test_score_matrix_shows_all_blues_and_opens_trial(user):
    user.open_file(SAMPLE_PATH)
    page = user.learn_page
    assert not page.step_panel.table_tabs.isVisible()
    user.select_item(page.settings_panel.algorithm_box, "edsm")
    learner = smviz.learn(SAMPLE_PATH, algorithm="edsm")
    index = int((learner.log["red"] >= 0).argmax())
    page.go_to_step(index)
    user.wait_until_idle()
    view, step = page.step_panel.matrix_view, learner.seek(index).step(index + 1)
    rows = user.get_table_rows(view.model)
    assert (len(rows), len(rows[0])) == (learner.red_count, learner.blue_count)
    assert rows[0][0] == f"✓ {step.score}"
    red, blue = (view.model.headerData(1, axis) for axis in (Qt.Vertical, Qt.Horizontal))
    trial = smviz.try_pair(learner, red, blue)
    assert rows[1][1] == (str(trial.score) if trial.outcome == smviz.Outcome.COMPATIBLE else "✕")
    user.click_row(view.table, 1, 1)
    assert f"{red} ~ {blue}" in user.explanation_text.replace("\xa0", " ")
    assert view.table.currentIndex() == view.model.index(1, 1)


def test_candidate_reasons_are_not_cut(user):
    user.window.resize(1280, 720)
    user.open_file(SAMPLE_PATH)
    user.learn_page.go_to_step(9)
    user.wait_until_idle()
    table = user.learn_page.step_panel.table
    metrics, rows = table.fontMetrics(), user.get_table_rows(table.model())
    assert table.columnWidth(0) < max(metrics.horizontalAdvance(row[0]) for row in rows) + 30
    for row in range(table.rowAt(0), table.rowAt(0) + 2):
        width = table.columnWidth(1) - 8
        bounds = metrics.boundingRect(0, 0, width, 0, Qt.TextWordWrap, rows[row][1])
        assert bounds.width() <= width and bounds.height() <= table.rowHeight(row)


def test_only_widest_flexible_columns_are_cut():
    assert distribute_width([30, 200, 20, 80], [1, 2], 400) == [30, 200, 20, 80]
    assert distribute_width([30, 200, 20, 80], [1, 2], 230) == [30, 100, 20, 80]
    assert distribute_width([30, 200, 90, 80], [1, 2], 230) == [30, 60, 60, 80]
