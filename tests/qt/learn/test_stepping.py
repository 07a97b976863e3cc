import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtTest import QTest

import smviz
from smviz.core.assets import list_bundled_samples


def test_step_forward_and_back_by_key_and_button(user):
    view = user.learn_page.interfix_pane.view
    start = view.figure.diagram
    user.press_keys("Right", "Right")
    user.click_command_button("step")
    assert user.get_node_labels(view, colour="red") == ["a", "ab", "b", "λ"]
    assert user.learn_page.prefix_pane.frame.cursor.step == 0
    user.click_command_button("step_back")
    user.press_keys("Left", "Left", "Left")
    assert (user.cursor, view.figure.diagram) == ((0, None, None), start)
    user.press_keys("End")
    assert user.get_node_labels(view) == ["a", "aa", "ab", "b", "ba", "λ"]
    assert "18 states became 6 states" in user.explanation_text
    user.click_command_button("start")
    assert view.figure.diagram == start


def test_trial_and_pair_stepping(user):
    user.press_keys("Right", "Right", "Right", "Shift+Right")
    assert (user.cursor, user.learn_page.step_panel.table.currentIndex().row()) == ((3, 0, None), 0)
    user.click_command_button("trial")
    assert "a ~ aba forces 2 more pairs" in user.explanation_text
    user.press_keys("Ctrl+Right")
    user.click_command_button("pair")
    assert user.cursor == (3, 1, 1)
    assert "a ~ aba forces aa ~ abaa (append a)" in user.explanation_text
    user.press_keys("Ctrl+Left", "Ctrl+Left")
    assert user.cursor == (3, 0, 0)
    user.press_keys("Shift+Left")
    assert user.cursor == (3, None, None)


def test_active_graph_selection(user):
    user.click_widget(user.learn_page.prefix_pane.view, QPoint(5, 5))
    user.press_keys("Right")
    assert [pane.frame.cursor.step for pane in user.learn_page.panes] == [1, 0]
    user.click_command_button("link")
    user.press_keys("Right")
    assert [pane.frame.cursor.step for pane in user.learn_page.panes] == [2, 1]


def test_promotion_keeps_layout_and_merge_animates(user, qtbot):
    pane = user.learn_page.interfix_pane
    view = user.learn_page.interfix_pane.view
    boxes = view.figure.layout.boxes
    camera = view.camera
    user.press_keys("Right", "Right", "Right")
    assert (view.figure.layout.boxes, view.camera, view.figure_animation) == (boxes, camera, None)
    a, aba = (user.find_node(view, label).key for label in ("a", "aba"))
    pane.animation_ms = 60_000
    user.press_keys("Right")
    destination = boxes[aba].centre + view.figure_animation.outgoing_offsets[aba]
    assert abs(destination - view.figure.layout.boxes[a].centre) < 1e-9
    view.animation.setCurrentTime(30_000)
    halfway = view.grab().toImage()
    view.animation.setCurrentTime(60_000)
    assert view.figure_animation is None
    assert view.grab().toImage() != halfway
    merged = view.figure.layout.boxes[a].centre
    user.press_keys("Left")
    assert abs(boxes[aba].centre + view.figure_animation.incoming_offsets[aba] - merged) < 1e-9


def test_play_pause_and_scrub(user, qtbot):
    play = user.window.commands.get_by_name("play")
    user.press_keys("Space", "Space")
    assert (user.cursor[0], play.isChecked(), user.learn_page.playback_bar.timer.isActive()) == (
        1,
        False,
        False,
    )
    user.learn_page.playback_bar.speed_box.setCurrentText("20×")
    user.click_command_button("play")
    qtbot.waitUntil(lambda: not play.isChecked(), timeout=30_000)
    assert user.cursor[0] == 10
    slider = user.learn_page.playback_bar.slider
    right = slider.rect().center()
    middle = slider.rect().center()
    right.setX(slider.width() - 5)
    QTest.mousePress(slider, Qt.LeftButton, pos=right)
    QTest.mouseMove(slider, middle)
    QTest.mouseRelease(slider, Qt.LeftButton, pos=middle)
    user.wait_until_idle()
    assert user.cursor[0] == 5


@pytest.mark.parametrize("heuristic", ["frequency", "edsm", "future", "states-merged"])
def test_heuristic_runs_match_python_api(user, heuristic):
    sample = next(sample for sample in list_bundled_samples() if sample.title == "Contains aba")
    user.open_bundled_sample(sample.title)
    user.select_item(user.learn_page.settings_panel.heuristic_box, heuristic)
    user.press_keys("End")
    expected = smviz.Learner(
        smviz.build_graph(smviz.read_sample(sample.path)), smviz.Settings(heuristic)
    ).run()
    assert user.learn_page.interfix_pane.run.log.tolist() == expected.log.tolist()
    assert user.learn_page.interfix_pane.frame.states_left == expected.states_left


def test_blue_order_selection(user):
    user.open_bundled_sample("Not a monoid")
    assert user.learn_page.step_panel.subtitle.text().startswith("Blue b,")
    user.select_item(user.learn_page.settings_panel.order_box, "rpni")
    assert user.learn_page.step_panel.subtitle.text().startswith("Blue a,")


def test_label_conflict_cites_lines_and_chain(user):
    user.open_file(user.inputs / "not_a_monoid.txt")
    assert user.get_table_rows(user.learn_page.step_panel.candidate_model) == [
        ["λ", "✕ label conflict: λ, bb"]
    ]
    user.click_row(user.learn_page.step_panel.table, 0)
    assert "λ ~ b forces b ~ bb (append b)" in user.explanation_text
    assert "λ, which line 2 accepts, with bb, which line 4 rejects" in user.explanation_text
    assert "= b by λ ~ b (this trial)" in user.explanation_text
    assert "= bb by λ ~ b (this trial) in the context (λ, b)" in user.explanation_text
    view = user.learn_page.interfix_pane.view
    connectors = [
        (user.get_node_labels(view, connector[:2]), connector.role)
        for connector, *_ in view.figure.connectors
    ]
    assert connectors == [(["b", "λ"], "trial"), (["b", "bb"], "conflict")]


def test_custom_pair_trial_and_two_reds_step_link(user):
    view = user.learn_page.interfix_pane.view
    user.press_keys("Right", "Right", "Right")
    before = view.figure.diagram
    user.click_node(view, "a")
    user.click_node(view, "b", Qt.ShiftModifier)
    assert "the red states a and b, which step 2 separated" in user.explanation_text
    assert view.figure.diagram == before
    (link,) = re.findall(r'href="([^"]+)"', user.learn_page.step_panel.explanation_view.toHtml())
    user.learn_page.step_panel.explanation_view.anchorClicked.emit(QUrl(link))
    user.wait_until_idle()
    assert user.learn_page.step_panel.title.text() == "Step 2 of 10"
    assert re.search("Trial 2 of 2: rejected\na ~ b", user.explanation_text)


def test_invalid_typed_pair_is_reported(user):
    user.learn_page.step_panel.word_fields[0].setText("a")
    user.enter_text(user.learn_page.step_panel.word_fields[1], "aaaa")
    assert user.message == "aaaa reaches no state of this graph"


@pytest.mark.parametrize(
    ("check", "cause"), [("labels", "no trace is rejected"), ("alergia", "Alergia")]
)
def test_single_state_result_is_explained(user, check, cause):
    user.open_file(user.inputs / "only_positive.txt")
    user.select_item(user.learn_page.settings_panel.check_box, check)
    user.press_keys("End")
    assert "Everything merged into one state" in user.explanation_text
    assert cause in user.explanation_text


def test_alergia_rejection_shows_distributions_and_bound(user, tmp_path):
    (tmp_path / "coin.txt").write_text("+ a\n" * 100)
    user.open_file(tmp_path / "coin.txt")
    user.enter_text(user.learn_page.settings_panel.alpha_field, "0.05")
    user.click_row(user.learn_page.step_panel.table, 0)
    chart = user.learn_page.step_panel.chart
    assert chart.isVisible()
    assert chart.distributions.probabilities == [("·a", 0.5, 0), ("a·", 0.5, 0), ("stop", 0, 1)]
    assert chart.distributions.bound == pytest.approx(0.27162, abs=1e-5)
    assert "over the bound 0.272" in user.explanation_text
    user.enter_text(user.learn_page.settings_panel.alpha_field, "7")
    assert "alpha" in user.message
    assert user.learn_page.settings_panel.alpha_field.text() == "0.05"
