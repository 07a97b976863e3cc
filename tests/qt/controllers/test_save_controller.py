import os

import pytest
from PySide6.QtWidgets import QFileDialog, QListView

from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.workspace_file import read_workspace
from tests.qt.controllers.persistence_helpers import (
    add_word,
    answer_question,
    find_question,
    get_words,
)

FIRST_WORD, SECOND_WORD = "xx", "yy"


def save_workspace(user):
    user.window.save_controller.save_workspace()
    user.wait_until_idle()


def read_added_words(path):
    return get_words(read_workspace(path, KernelLoader())) & {FIRST_WORD, SECOND_WORD}


@pytest.fixture
def path(user, tmp_path):
    """Return the path of the workspace that `user` has saved."""
    user.window.save_controller.write_file(tmp_path / "work.smviz")
    user.wait_until_idle()
    return tmp_path / "work.smviz"


@pytest.fixture
def stale_user(launch, user, path):
    """Return a second window on `path`, with an edit, after `user` has saved another edit."""
    second_user = launch(path)
    add_word(second_user, SECOND_WORD)
    user.activate_window()
    add_word(user, FIRST_WORD)
    original_stat = path.stat()
    save_workspace(user)
    os.utime(path, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    return second_user


def test_conflict_cancel_then_overwrite(user, stale_user, path):
    save_workspace(stale_user)
    assert "work.smviz has changed on disk" in find_question(stale_user).text()
    answer_question(stale_user, "Cancel")
    assert read_added_words(path) == {FIRST_WORD}
    assert stale_user.window.controller.workspace.has_unsaved_changes
    save_workspace(stale_user)
    answer_question(stale_user, "Overwrite")
    assert read_added_words(path) == {SECOND_WORD}
    assert not stale_user.window.controller.workspace.has_unsaved_changes
    save_workspace(stale_user)
    assert find_question(stale_user) is None
    save_workspace(user)
    assert find_question(user) is not None


def test_conflict_save_as_keeps_both_versions(stale_user, path):
    save_workspace(stale_user)
    answer_question(stale_user, "Save As…")
    copy_path = path.with_name("copy.smviz")
    stale_user.find_dialog(QFileDialog).findChild(QListView, "listView").clearSelection()
    stale_user.answer_dialog(copy_path)
    assert (read_added_words(path), read_added_words(copy_path)) == ({FIRST_WORD}, {SECOND_WORD})
    assert stale_user.window.controller.workspace.path == copy_path


def test_conflict_on_close_waits_for_answer(stale_user, path):
    for label, is_open in ("Cancel", True), ("Overwrite", False):
        stale_user.window.close()
        stale_user.answer_save_prompt("Save")
        answer_question(stale_user, label)
        assert stale_user.window.isVisible() == is_open
    assert read_added_words(path) == {SECOND_WORD}


def test_conflict_detected_through_equivalent_path(stale_user, path):
    stale_user.window.save_controller.write_file(path.parent / ".." / path.parent.name / path.name)
    stale_user.wait_until_idle()
    assert find_question(stale_user) is not None


@pytest.mark.parametrize("event", ["touched", "deleted", "saved twice"])
def test_no_false_conflict(user, path, event):
    add_word(user, FIRST_WORD)
    if event == "touched":
        os.utime(path, (1e9, 1e9))
    elif event == "deleted":
        path.unlink()
    else:
        user.window.save_controller.save_workspace()
    save_workspace(user)
    assert find_question(user) is None
    assert read_added_words(path) == {FIRST_WORD}


def test_wrong_suffix_is_rejected(user, tmp_path):
    user.window.save_controller.write_file(tmp_path / "work.txt")
    user.wait_until_idle()
    assert "must end in .smviz" in user.message
    assert not (tmp_path / "work.txt").exists()
