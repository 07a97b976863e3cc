"""Tests of the settings panel."""

from smviz.core.assets import get_asset_path


def test_settings_panel_shows_each_runs_alergia_settings(user):
    user.open_file(get_asset_path("samples/positive_only.txt"))
    panel = user.learn_page.settings_panel
    configuration = user.window.controller.configuration
    assert configuration.name == "frequency, Alergia 0.2 (DFA) and 0.1 (monoid)"
    assert (panel.alpha_field.text(), panel.depth_box.value()) == ("0.1", 0)
    assert panel.other_graph.text() == "Prefix tree: alpha 0.2, depth 1"
    assert panel.other_graph.isVisible()
    user.press_keys("F6")
    assert (panel.alpha_field.text(), panel.depth_box.value()) == ("0.2", 1)
    assert panel.other_graph.text() == "Interfix graph: alpha 0.1, depth 0"
    assert user.window.controller.configuration is configuration
    user.enter_text(panel.alpha_field, "0.05")
    runs = user.window.controller.configuration.runs.values()
    assert {(run.settings.alergia.alpha, run.settings.alergia.depth) for run in runs} == {(0.05, 1)}
    assert not panel.other_graph.isVisible()
