import csv

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QSpinBox

import smviz
from smviz.qt.commands import Command
from smviz.qt.experiment.form_dialog import FormDialog
from tests.qt.conftest import BY_SIZE, CONTAINS_AB

LONGEST_FIRST = "def prioritize_blue(blue):\n    return blue.length\n"


def show_view(user, sizes="12 16", seed_count=3):
    user.click_command_button("page_experiment")
    view = user.window.experiment_page.view
    user.enter_text(view.design.sizes_field, sizes)
    view.design.seeds_box.setValue(seed_count)
    user.wait_until_idle()
    return view


def trigger_item(user, menu, *titles):
    *submenu_titles, title = titles
    for text in submenu_titles:  # in PySide6 6.9, QAction.menu() deletes the action
        menu = next(m for m in menu.findChildren(QMenu) if text in m.title().replace("&", ""))
    next(item for item in menu.actions() if title in item.text().replace("&", "")).trigger()
    user.wait_until_idle()


def get_rows(user, table):
    return [
        dict(zip(table.model.headers, row, strict=True)) for row in user.get_table_rows(table.model)
    ]


def assert_shows_run(user, run, heuristic):
    """Check that the debugger is at the first wrong step of `run`, and that Evaluate agrees."""
    window, outcome = user.window, run.outcome
    shown = user.learn_page.active_pane.run
    assert window.stack.current_page is user.learn_page
    assert user.learn_page.debugger.isVisible()
    assert (str(shown.settings.heuristic), len(shown.graph)) == (heuristic, outcome.initial_states)
    wrong_step = outcome.first_wrong_step
    assert user.cursor[0] == (wrong_step - 1 if wrong_step else outcome.steps)
    model = shown.get_model()
    assert (
        smviz.Grader(window.controller.target.automaton, shown.graph).first_wrong(shown.log)
        == wrong_step
    )
    scores = smviz.evaluate(model, window.controller.configuration.test_traces)
    assert (len(model), scores.balanced_accuracy) == (
        outcome.final_states,
        outcome.balanced_accuracy,
    )


def test_from_heuristic_through_experiment_to_lost_run(debugging, launch, tmp_path):
    user, window, path = debugging, debugging.window, tmp_path / "mine.py"
    assert window.experiment_page.view is None
    path.write_text(LONGEST_FIRST, encoding="utf-8")
    window.commands[Command.HEURISTIC].trigger()
    user.answer_dialog(path)
    view = show_view(user)
    assert view.status_label.text() == "12 runs to do."
    user.click_widget(view.run_button)
    assert view.status_label.text() == "Finished 12 runs."

    runs = view.report.analysis.runs
    differences = [
        mine.outcome.balanced_accuracy - edsm.outcome.balanced_accuracy
        for edsm, mine in zip(runs[::2], runs[1::2], strict=True)
    ]
    view.tables.setCurrentWidget(view.tables.comparisons)
    [row] = get_rows(user, view.tables.comparisons)
    assert row["Algorithm"] == "mine.py"
    assert int(row["Losses"]) == sum(difference < 0 for difference in differences) > 0
    user.click_row(view.tables.comparisons.table, 0)
    lost_run = runs[1::2][differences.index(min(differences))]
    assert_shows_run(user, lost_run, "mine.py")
    *_, mine, edsm = window.controller.workspace.configurations
    assert (edsm.settings.heuristic, edsm.sample) == ("edsm", mine.sample)

    user.click_command_button("page_compare")
    assert [side.configuration.name for side in window.compare_page.sides] == [edsm.name, mine.name]

    user.press_shortcut("undo")
    assert len(window.controller.configuration.sample) == 20

    # Editing the file repeats only that heuristic's runs.
    path.write_text(BY_SIZE, encoding="utf-8")
    user.qtbot.waitUntil(
        lambda: window.controller.configuration.settings.heuristic.source == BY_SIZE
    )
    user.click_command_button("page_experiment")
    user.click_widget(view.run_button)
    new_runs = view.report.analysis.runs
    assert [new.outcome is old.outcome for new, old in zip(new_runs, runs, strict=True)] == 6 * [
        True,
        False,
    ]

    target = next(item for item in view.chart.get_drawing()[1] if item.point)
    user.click_widget(view.chart, QPoint(round(target.position.real), round(target.position.imag)))
    assert_shows_run(user, target.run, "edsm")

    user.click_command_button("page_experiment")
    view.tables.setCurrentWidget(view.tables.runs)
    header = view.tables.runs.table.horizontalHeader()
    column = view.tables.runs.model.headers.index("States")
    for _ in range(2):
        user.click_widget(header.viewport(), QPoint(header.sectionViewportPosition(column) + 9, 5))
    rows = get_rows(user, view.tables.runs)
    assert [int(row["States ▼"]) for row in rows] == sorted(
        (run.outcome.final_states for run in new_runs), reverse=True
    )
    trigger_item(user, view.export_menu, "CSV")
    user.answer_dialog(tmp_path / "runs.csv")
    assert len([*csv.DictReader((tmp_path / "runs.csv").read_text("utf-8").splitlines())]) == 12
    window.commands[Command.SAVE].trigger()
    user.answer_dialog(tmp_path / "work.smviz")
    user.click_row(view.tables.runs.table, 1)
    assert_shows_run(user, view.report.sorted_runs[1], rows[1]["Algorithm"])

    other = launch(tmp_path / "work.smviz")
    restored = other.window.experiment_page.view
    assert get_rows(other, restored.tables.runs) == rows
    assert "has not been run" in other.message
    restored.design.seeds_box.setValue(4)
    other.wait_until_idle()
    other.click_widget(restored.run_button)
    assert restored.status_label.text() == "Finished 12 runs. 4 to do."


def test_design_is_undoable(user, sparse):
    view = show_view(user, "8", 2000)
    design, controller = view.design, user.window.controller
    user.enter_text(design.sizes_field, "8 x")
    assert "positive integers" in user.message
    user.enter_text(design.sizes_field, "8")
    design.editor.add_files([str(sparse)])
    user.wait_until_idle()
    trigger_item(user, design.sources.menu, "Random")
    dialog = user.find_dialog(FormDialog)
    dialog.findChild(QSpinBox).setValue(3)
    dialog.accept()
    trigger_item(user, design.variants.menu, "Prefix", "k-tails")
    user.click_widget(design.vary_button)
    dialog = user.find_dialog(FormDialog)
    dialog.fields["k"].setText("1, x")
    dialog.accept()
    assert dialog.isVisible()
    dialog.fields["k"].setText("1, 2")
    dialog.accept()
    user.activate_window()
    definition = controller.workspace.experiment
    assert [source.name for source in definition.sources[1:]] == [
        "sparse.txt",
        "random, 3 states, 2 letters",
    ]
    assert definition.variant_labels[2:] == ["k-tails, k=1, prefix", "k-tails, k=2, prefix"]
    user.click_widget(design.variants.remove_button)
    assert design.variants.items.count() == 3
    controller.undo_edit()
    assert (controller.workspace.experiment, design.variants.items.count()) == (definition, 4)


def test_stop_keeps_outcomes(user, monkeypatch):
    monkeypatch.setattr("smviz.experiments.runner._should_compile", lambda *_: False)
    view = show_view(user, "", 2000)
    view.run_button.click()
    user.qtbot.waitUntil(lambda: bool(view.report.analysis.runs), timeout=120_000)
    assert "of 4,000 runs" in user.window.experiment_page.get_progress().text
    user.click_widget(view.run_button)
    finished_count = len(user.window.controller.workspace.experiment_outcomes)
    assert view.run_button.text() == "Resume"
    assert view.status_label.text().endswith(f" {4000 - finished_count:,} to do.")
    assert user.window.controller.workspace.has_unsaved_changes


def test_target_alone_scores_on_evaluate_page(debugging):
    page = debugging.window.evaluate_page
    debugging.click_command_button("page_evaluate")
    debugging.click_widget(page.target_button)
    assert f"test traces drawn from {CONTAINS_AB}" in page.description_label.text()
    assert page.results["interfix"].evaluations[0].balanced_accuracy < 1
