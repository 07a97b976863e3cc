"""Tests of quitting while a file is being written."""

from threading import Event

from smviz.formats.output import write_text


def test_quit_waits_for_pending_write(user, tmp_path, qtbot):
    window = user.window
    release_event = Event()
    window.controller.submit_write(
        path := tmp_path / "x", lambda: release_event.wait() and write_text(path, "whole")
    )
    assert not window.close()
    assert "not saved yet" in user.message
    release_event.set()
    qtbot.waitUntil(window.isHidden)
    assert path.read_text() == "whole"


def test_failed_write_cancels_quit(user, tmp_path):
    window = user.window
    release_event = Event()
    window.controller.submit_write(
        tmp_path, lambda: release_event.wait() and write_text(tmp_path, "whole")
    )
    window.close()
    release_event.set()
    user.wait_until_idle()
    assert window.isVisible() and "this is a directory" in user.message
