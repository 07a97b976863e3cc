from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from smviz import Label
from smviz.qt.commands import Command
from smviz.qt.controllers import undo_history


def add_word(user, word):
    user.window.controller.edit_sample(lambda sample: sample.with_label(word, Label.REJECTED))


def drag_state(user, label):
    view = user.learn_page.interfix_pane.view
    start = user.get_node_position(view, label)
    QTest.mousePress(view, Qt.LeftButton, pos=start)
    for distance in 15, 30:
        QTest.mouseMove(view, start + QPoint(distance, distance))
    QTest.mouseRelease(view, Qt.LeftButton, pos=start + QPoint(30, 30))
    user.wait_until_idle()


def get_offsets_by_word(user):
    pane = user.learn_page.interfix_pane
    offsets = pane.run.annotations.node_offsets.get(pane.frame.states_left, {})
    return {pane.run.graph.spell(state): offset for state, offset in offsets.items()}


def test_undo_after_drag_reverts_only_drag(user):
    add_word(user, "bbbbb")
    user.wait_until_idle()
    view, sample = user.learn_page.interfix_pane.view, user.window.controller.configuration.sample
    original = user.get_node_position(view, "a")
    drag_state(user, "a")
    moved = user.get_node_position(view, "a")
    assert moved != original
    assert user.window.commands[Command.UNDO].text() == "&Undo Move State"
    user.press_keys("Ctrl+Z")
    assert user.get_node_position(view, "a") == original
    assert user.window.controller.configuration.sample is sample
    user.press_keys("Ctrl+Shift+Z")
    assert user.get_node_position(view, "a") == moved


def test_sample_edit_keeps_offsets_by_word(user):
    user.press_keys("Right", "Right")
    drag_state(user, "a")
    expected = get_offsets_by_word(user)
    add_word(user, "0")  # this symbol sorts first, which renumbers the states
    user.wait_until_idle()
    assert list(expected) == ["a"] and get_offsets_by_word(user) == expected


def test_every_edit_is_undone_and_redone(user):
    window, learn = user.window, user.learn_page
    workspace, history = window.controller.workspace, window.controller.history
    edits = {
        "Edit Sample": lambda: add_word(user, "bbbbb"),
        "Add Bookmark": window.commands[Command.BOOKMARK].trigger,
        "Set Target": lambda: window.target_loader.apply_text("(ab)*"),
        "Change Settings": lambda: user.select_item(learn.settings_panel.heuristic_box, "future"),
        "Override Step": lambda: learn.step_panel.request_override(
            next(iter(learn.active_pane.frame.available_overrides))
        ),
        "Remove Run": window.commands[Command.REMOVE_RUN].trigger,
        "Hold Out Traces": window.evaluate_page.split_button.click,
        "Load Test File": lambda: window.evaluate_page.open_test(window.file_loader.request.path),
    }
    fingerprints = [workspace.compute_fingerprint()]
    for name, edit in edits.items():
        while name == "Override Step" and not learn.active_pane.frame.available_overrides:
            user.press_shortcut("step")
        edit()
        user.wait_until_idle()
        assert history.undoText() == name
        fingerprints.append(workspace.compute_fingerprint())
    for expected in reversed(fingerprints[:-1]):
        window.commands[Command.UNDO].trigger()
        assert workspace.compute_fingerprint() == expected
    assert not workspace.has_unsaved_changes and not window.commands[Command.UNDO].isEnabled()
    for expected in fingerprints[1:]:
        window.commands[Command.REDO].trigger()
        assert workspace.compute_fingerprint() == expected


def test_undo_waits_for_pending_edits(user):
    controller = user.window.controller
    trace_count = len(controller.configuration.sample)
    add_word(user, "bbbbb")
    add_word(user, "aaaaa")
    user.press_keys("Ctrl+Z")
    assert len(controller.configuration.sample) == trace_count + 1


def test_history_drops_oldest_graphs(user, monkeypatch):
    monkeypatch.setattr(undo_history, "MAX_RETAINED_STATES", 1)
    controller = user.window.controller
    trace_count = len(controller.configuration.sample)
    for word in "bbbbb", "aaaaa", "bbbbbb":
        add_word(user, word)
    user.wait_until_idle()
    user.press_keys("Ctrl+Z", "Ctrl+Z")
    assert len(controller.configuration.sample) == trace_count + 2
