"""Tests of the Compare page."""

from tests.qt.conftest import get_run_names


def test_start_second_run_from_compare_page(user):
    user.click_command_button("page_compare")
    compare = user.window.compare_page
    assert compare.headline.text() == "Choose a second run as B."
    user.select_item(compare.sides[1].run_box, "future")
    assert get_run_names(user) == ["edsm", "future"]
    assert compare.comparison is not None
    user.select_item(compare.structure_box, "prefix")
    compare.go_to_step(1)
    user.wait_until_idle()
    user.press_keys("Right")
    assert [side.pane.frame.cursor.step for side in compare.sides] == [2, 2]


def test_compared_runs_share_selection_by_symbols(user):
    """The second sample's new letter sorts first, so the same word has different indices."""
    user.select_item(user.learn_page.settings_panel.heuristic_box, "frequency")
    user.enter_text(user.learn_page.sample_panel.editor.word_field, "0a")
    user.click_command_button("page_compare")
    compare = user.window.compare_page
    compare.go_to_step(0)
    user.wait_until_idle()
    old, new = (side.pane for side in compare.sides)

    def get_selection():
        marks = [(pane, pane.view.figure.highlights.selected) for pane in (old, new)]
        return [None if state is None else pane.run.graph.spell(state) for pane, state in marks]

    for pane, word, displayed in (
        (old, "a", ["a", "a"]),
        (new, "b", ["b", "b"]),
        (new, "0", [None, "0"]),
    ):
        pane.view.picked.emit(pane.run.graph.state(pane.run.graph.alphabet.parse(word)))
        user.wait_until_idle()
        assert get_selection() == displayed


def test_sides_share_view_and_explain_differing_pair(debugging):
    user, compare = debugging, debugging.window.compare_page
    user.click_command_button("page_compare")
    assert compare.decision_label.text() == (
        "They differ on the blue state baa. A merges it into ba (score 5); λ scores 4 there. "
        "B merges it into λ; ba is compatible too, but loses the tie-break."
    )
    first, second = (side.pane for side in compare.sides)
    user.press_keys("M")
    assert first.run_view.is_focused and second.run_view.is_focused
    assert first.view.figure.layout.boxes == second.view.figure.layout.boxes
    assert {"λ", "ba", "baa"} <= set(user.get_node_labels(first.view))
    second.set_colour_mode("class")
    user.wait_until_idle()
    first.map_view.scale_zoom(3)
    assert first.map_view.camera == second.map_view.camera
    assert first.current_view is first.map_view and first.map_view.camera.zoom == 3
    user.press_keys("Left")
    assert not compare.decision_label.isVisible()
