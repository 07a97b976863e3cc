"""The whole graph, the focus and the result in a run pane."""

import pytest
from PySide6.QtCore import Qt

import smviz
from smviz.learning.search.results import Cost, SearchEntry
from smviz.qt.canvas.context_menu import NodeTarget
from tests.qt.conftest import CONTAINS_AB


@pytest.fixture
def mapped(launch, tmp_path):
    """Return a driver whose two graphs have more than 60 states."""
    path = tmp_path / "words.txt"
    smviz.write_sample(smviz.some_words(smviz.from_regex(CONTAINS_AB), 70, 8, 1), path)
    return launch(path)


def click_word(user, pane, word, modifier=Qt.NoModifier):
    view, state = pane.map_view, pane.run.graph.state(word)
    view.zoom_to_node(state)
    position = view.map_to_widget(view.graph_map.get_node_box(state).centre).toPoint()
    user.click_widget(view, position, modifier=modifier)


def test_map_focus_and_result(mapped):
    user, pane = mapped, mapped.learn_page.prefix_pane
    assert all(each.current_view is each.map_view for each in user.learn_page.panes)
    click_word(user, pane, "ab")
    assert user.window.controller.selected_symbols == ("a", "b")
    assert [marker.text for marker in pane.map_view.graph_map.markers][-1] == "ab"
    click_word(user, pane, "ba", Qt.ShiftModifier)
    assert user.explanation_text.startswith("Your pair")
    camera = pane.map_view.camera
    user.press_keys("M")
    assert pane.current_view is pane.view and pane.controls.focus_button.isChecked()
    assert pane.note.text().endswith(f"of {len(pane.run.graph)} states.")
    user.click_widget(pane.controls.focus_button)
    assert (pane.current_view, pane.map_view.camera) == (pane.map_view, camera)

    width = pane.width()
    user.press_keys("End")
    user.qtbot.waitUntil(lambda: pane.shows_automaton and pane.automaton_panel.graph is not None)
    state_count = len(pane.run.get_model())
    assert pane.summary.text() == f"a DFA with {state_count} states"
    assert pane.width() > 1.5 * width
    user.click_widget(pane.controls.result_button)
    assert pane.width() == width
    assert len(user.get_node_labels(pane.current_view, colour="white")) == state_count
    user.press_keys("Left")
    assert len(user.get_node_labels(pane.current_view)) == pane.frame.states_left
    assert user.get_node_labels(pane.view, colour="red")
    assert not pane.controls.result_button.isVisible()

    pane = user.learn_page.interfix_pane
    user.learn_page.set_active_pane(pane)
    user.press_keys("End")
    user.click_widget(pane.controls.result_button)
    assert user.window.monoid_page.isVisible()
    assert user.window.monoid_page.language_source.run is pane.run


def test_colour_modes_follow_target_and_are_saved(debugging, tmp_path):
    user, pane = debugging, debugging.learn_page.interfix_pane
    actions = pane.controls.colour_actions
    assert (actions["target"].isEnabled(), actions["search"].isEnabled()) == (True, False)
    actions["target"].trigger()
    user.press_keys("F8")
    assert [text for _, text in pane.class_legend.entries] == ["λ", "a", "b", "ab", "ba"]
    assert "the fold corrupts" in [text for _, text in pane.map_view.get_legend()]
    user.window.save_controller.write_file(tmp_path / "saved.smviz")
    user.wait_until_idle()
    actions["label"].trigger()
    user.open_file(tmp_path / "saved.smviz")
    assert (pane.run_view.colour_mode, pane.current_view) == ("target", pane.map_view)
    user.window.controller.set_target(None)
    assert actions["state"].isChecked() and not actions["target"].isEnabled()


def test_colour_by_search_result(mapped):
    user, pane = mapped, mapped.learn_page.prefix_pane
    controller, language = user.window.controller, smviz.from_regex(CONTAINS_AB)
    sample = controller.configuration.sample
    entry = SearchEntry(sample, 0, 0, Cost(0, 0, 0), "uniform", language, tuple)
    controller.store_search_history([entry], is_final=True)
    pane.controls.colour_actions["search"].trigger()
    user.wait_until_idle()
    assert [text for _, text in pane.class_legend.entries] == ["λ", "a", "ab"]


def test_predict_and_trace_back_on_map(mapped):
    user, pane = mapped, mapped.learn_page.interfix_pane
    pane.set_colour_mode("class")
    user.press_keys("Ctrl+P")
    assert [marker.colour for marker in pane.map_view.graph_map.markers] == ["blue"]
    assert not any("fold" in text for _, text in pane.map_view.get_legend())
    click_word(user, pane, "")
    assert pane.frame.prediction.red == 0
    user.press_keys("Ctrl+P", "End")
    step = int((pane.run.log["red"] >= 0).argmax())
    menu = pane.map_view.build_context_menu(NodeTarget(int(pane.run.log["blue"][step]), "word"))
    next(action for action in menu.actions() if action.text().startswith("Go to")).trigger()
    user.wait_until_idle()
    assert user.cursor[0] == step
