from PySide6.QtTest import QTest

import smviz
from smviz.learning.kernel_loader import KernelLoader
from smviz.qt.pages import run_pane
from smviz.workspace.run import Run, find_divergence_step


def test_stamina_1_step_scrub_cancel_and_finish(launch, data, qtbot, monkeypatch):
    monkeypatch.setattr(run_pane, "LOOKAHEAD_SECONDS", 0)
    user = launch(data / "data/stamina/1_train.txt")
    pane = user.learn_page.interfix_pane
    window = user.window
    assert pane.current_view is pane.map_view
    assert pane.map_view.graph_map.node_count == 43_330
    user.press_keys("Right", "Right", "Right", "Shift+Right", "Ctrl+Right")
    assert user.cursor == (3, 0, 0)
    assert user.learn_page.step_panel.title.text() == "Step 4 of 4+"

    with pane.run._lock:  # blocks the run, regardless of machine speed
        window.commands.get_by_name("end").trigger()
        qtbot.waitUntil(window.progress_indicator.isVisible)
        assert window.progress_indicator.text.text() == "Running: 4 steps"
        QTest.mouseClick(window.progress_indicator.cancel_button, user.left_button)
    user.wait_until_idle()
    assert not window.progress_indicator.isVisible()
    assert (pane.run.is_complete, user.cursor[0]) == (False, 3)

    user.press_keys("End")
    assert 11_500 < user.cursor[0] < 12_500
    assert abs(pane.frame.states_left - 9934) < 100
    user.learn_page.playback_bar.slider.setValue(6000)
    user.wait_until_idle()
    assert user.learn_page.step_panel.candidate_model.rowCount() == pane.frame.red_count > 5000
    assert pane.frame.next_step.blue == pane.map_view.graph_map.markers[0].state
    user.press_keys("M")
    assert pane.frame.next_step.blue in pane.view.figure.layout.boxes

    user.press_keys("Ctrl+2")
    for cayley in (
        window.monoid_page.monoid_views.left_pane,
        window.monoid_page.monoid_views.right_pane,
    ):
        assert cayley.view.graph_map.node_count == len(pane.run.get_model())
        assert "SCCs" in cayley.summary.text()


def test_divergence_is_found_before_runs_finish(data):
    sample = smviz.read_sample(data / "data/stamina/1_train.txt")
    graph = smviz.build_graph(sample)
    loader = KernelLoader()
    settings = [smviz.Settings(heuristic) for heuristic in ("edsm", "future")]
    runs = [Run(graph, each, loader) for each in settings]
    step = find_divergence_step(runs)
    assert not any(run.is_complete for run in runs)
    a, b = (smviz.Learner(graph, each).seek(step).log["red"] for each in settings)
    assert (a != b).tolist() == [False] * (step - 1) + [True]
