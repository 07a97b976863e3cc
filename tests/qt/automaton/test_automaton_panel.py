import pytest

from smviz.qt.canvas.context_menu import EdgeTarget


@pytest.fixture
def evaluating(user):
    """Return a driver on the Evaluate page, with traces of the event log held out."""
    user.open_bundled_sample("An event log")
    user.window.evaluate_page.activate()
    user.click_widget(user.window.evaluate_page.split_button)
    user.wait_until_idle()
    return user


def test_filter_table_and_edge_tooltip(evaluating):
    panel = evaluating.window.evaluate_page.panel
    state_count = len(panel.graph)
    assert panel.automaton_map.node_count == state_count and not panel.pane.note.text()
    assert panel.alias_legend.isVisible()
    panel.controls.slider.setValue(panel.controls.slider.maximum() // 2)
    evaluating.click_widget(panel.table_button)
    visible_count = panel.automaton_map.node_count
    assert 1 < visible_count < state_count and panel.table_model.rowCount() == visible_count
    assert panel.pane.note.text().startswith(f"Hidden: {state_count - visible_count} state")
    position = panel.view.map_to_widget(panel.automaton_map.layout.routes[0].label.centre)
    assert "Receive purchase request" in panel.view.get_tooltip_at(position)
    assert panel.view.find_target_at(position) == EdgeTarget(0, 1, "Receive purchase request")


def test_options_are_saved_in_workspace(evaluating, launch, tmp_path):
    panel = evaluating.window.evaluate_page.panel
    panel.controls.choice_actions["edge_labels", "counts"].trigger()
    panel.controls.slider.setValue(2)
    evaluating.window.save_controller.write_file(tmp_path / "work.smviz")
    evaluating.wait_until_idle()
    reopened = launch(tmp_path / "work.smviz")
    reopened.wait_until_idle()
    restored = reopened.window.evaluate_page.panel
    assert restored.automaton_map.diagram.options == panel.options
    assert panel.options.edge_labels == "counts" and panel.options.min_frequency > 0


def test_sample_panel_groups_traces_and_lists_aliases(user):
    user.open_bundled_sample("An event log")
    panel = user.learn_page.sample_panel
    rows = user.get_table_rows(panel.trace_model)
    counts = [int(row[1].partition("×")[2] or 1) for row in rows]
    assert len(rows) == panel.sample.distinct_word_count and sum(counts) == len(panel.sample)
    symbols = dict(panel.alias_legend.entries)
    user.click_row(panel.table, 5)
    assert user.window.controller.selected_symbols == tuple(map(symbols.get, rows[5][2].split()))
    assert panel.alias_legend.isVisible() and panel.table.currentIndex().row() == 5
