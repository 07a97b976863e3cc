import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from smviz.learning.kernel_loader import KernelLoader
from smviz.qt.app import create_recovery_controller
from smviz.qt.recovery_store import claim_orphaned_slots, get_recovery_directory
from smviz.workspace.recovery_file import read_recovery_file
from tests.qt.controllers.persistence_helpers import (
    add_word,
    answer_question,
    find_question,
    get_words,
)

ROOT = Path(__file__).parents[3]
WORD = "xyx"
CHILD_SCRIPT = f"""
import faulthandler, signal, sys
from PySide6.QtCore import QTimer, Qt
from PySide6.QtTest import QTest
from smviz.cli.main import main
from smviz.qt import app
from smviz.qt.controllers import recovery_controller

faulthandler.dump_traceback_later(120, exit=True)  # a stuck child fails the test
settings_directory, mode = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)  # the test runner may ignore these
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
app.set_settings_directory(settings_directory)
recovery_controller.MIN_WRITE_DELAY_MS = 10**6 if mode in ("idle", "pending") else 0
create_recovery_controller = app.create_recovery_controller

def run_scenario(window, recovery, timer):
    while window.controller.workspace is None or not window.isActiveWindow():
        yield
    field = window.learn_page.sample_panel.editor.word_field
    field.setFocus()
    field.setText("{WORD}")
    QTest.keyClick(field, Qt.Key_Return)
    if mode == "pending":
        signal.raise_signal(signal.SIGTERM)
    while not window.controller.workspace.has_unsaved_changes:
        yield
    while mode != "idle" and not recovery.slot.path.exists():
        yield
    timer.stop()  # an idle event loop must still receive signals
    print("ready", flush=True)
    if mode == "discard":
        window.close_without_saving()

def start_scenario(window):
    recovery = create_recovery_controller(window)
    timer = QTimer(window, interval=10)
    scenario = run_scenario(window, recovery, timer)
    timer.timeout.connect(lambda: next(scenario, None))
    timer.start()
    return recovery

app.create_recovery_controller = start_scenario
main([])
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows cannot send these signals")


class RecoveryDriver:
    """A window with the recovery controller that the application would give it."""

    def __init__(self, user, recovery):
        self.user = user
        self.recovery = recovery
        self.controller = user.window.controller

    def wait_until_idle(self):
        self.user.wait_until_idle()
        self.user.qtbot.waitUntil(
            lambda: not (self.recovery.write_timer.isActive() or self.recovery.worker.is_busy),
            timeout=60_000,
        )

    def add_word(self, word=WORD):
        self.user.activate_window()
        add_word(self.user, word)
        self.wait_until_idle()

    def answer_question(self, label):
        answer_question(self.user, label)
        self.wait_until_idle()

    def simulate_crash(self):
        """Release the locks without a final write, as the end of the process does."""
        self.recovery.slot.release_lock()


@pytest.fixture
def launch_with_recovery(launch, monkeypatch):
    monkeypatch.setattr("smviz.qt.controllers.recovery_controller.MIN_WRITE_DELAY_MS", 0)
    with ExitStack() as cleanup:

        def launch_window():
            user = launch()
            recovery = cleanup.enter_context(closing(create_recovery_controller(user.window)))
            user.open_file(user.inputs / "ab_star.txt")
            driver = RecoveryDriver(user, recovery)
            driver.wait_until_idle()
            return driver

        yield launch_window


@pytest.fixture
def start_child(launch, tmp_path):
    """Return a function that runs the real command, with the settings of `launch`."""
    with ExitStack() as cleanup:

        def start_process(mode):
            command = [sys.executable, "-c", CHILD_SCRIPT, str(tmp_path / "settings"), mode]
            child = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
            cleanup.enter_context(child)
            cleanup.callback(child.kill)
            return child

        yield start_process


def list_recovery_files():
    return list(get_recovery_directory().glob("*/*.smviz"))


def read_recovered_words():
    (path,) = list_recovery_files()
    return get_words(read_recovery_file(path, KernelLoader()))


def test_redirected_settings_redirect_recovery(launch, tmp_path):
    assert get_recovery_directory().is_relative_to(tmp_path)


def test_file_exists_only_while_unsaved(launch_with_recovery, tmp_path):
    driver = launch_with_recovery()
    assert not get_recovery_directory().exists()
    driver.add_word()
    assert WORD in read_recovered_words()
    if os.name == "posix":
        assert get_recovery_directory().stat().st_mode & 0o777 == 0o700
    driver.user.window.save_controller.write_file(tmp_path / "work.smviz")
    driver.wait_until_idle()
    assert list(get_recovery_directory().iterdir()) == []
    driver.add_word("yy")
    assert {WORD, "yy"} <= read_recovered_words()
    driver.user.open_file(driver.user.inputs / "ab_star.txt")
    driver.user.answer_save_prompt("Discard")
    driver.wait_until_idle()
    assert list(get_recovery_directory().iterdir()) == []


def test_writes_are_coalesced(launch_with_recovery, monkeypatch):
    driver = launch_with_recovery()
    writes = []
    monkeypatch.setattr(driver.recovery.slot, "write_file", writes.append)
    driver.recovery.write_timer.setInterval(10**6)
    for word in "x", "xx", "xxx":
        add_word(driver.user, word)
    assert writes == []
    for _ in range(2):  # the second timeout finds no change
        driver.recovery.write_timer.start(0)
        driver.wait_until_idle()
    assert len(writes) == 1


def test_restored_workspace_is_unsaved_with_original_path(launch_with_recovery, tmp_path):
    crashed = launch_with_recovery()
    path = tmp_path / "work.smviz"
    crashed.user.window.save_controller.write_file(path)
    crashed.add_word()
    crashed.simulate_crash()
    driver = launch_with_recovery()
    assert "work.smviz" in find_question(driver.user).text()
    driver.answer_question("Restore")
    workspace = driver.controller.workspace
    assert (workspace.path, workspace.has_unsaved_changes) == (path, True)
    assert WORD in get_words(workspace) & read_recovered_words()
    assert claim_orphaned_slots(get_recovery_directory()) == []
    driver.user.window.save_controller.save_workspace()
    driver.wait_until_idle()
    assert not workspace.has_unsaved_changes
    assert list_recovery_files() == []


def test_restored_workspace_detects_conflict(launch_with_recovery, tmp_path):
    crashed = launch_with_recovery()
    crashed.user.window.save_controller.write_file(tmp_path / "work.smviz")
    crashed.add_word()
    crashed.simulate_crash()
    (tmp_path / "work.smviz").write_bytes(b"newer")
    driver = launch_with_recovery()
    driver.answer_question("Restore")
    driver.user.window.save_controller.save_workspace()
    driver.wait_until_idle()
    assert "changed on disk" in find_question(driver.user).text()


def test_postponed_file_is_offered_again(launch_with_recovery):
    crashed_drivers = [launch_with_recovery(), launch_with_recovery()]
    for crashed in crashed_drivers:
        crashed.add_word()
    for crashed in crashed_drivers:
        crashed.simulate_crash()
    driver = launch_with_recovery()
    QTest.keyClick(find_question(driver.user), Qt.Key_Escape)
    driver.wait_until_idle()
    driver.answer_question("Discard")
    assert find_question(driver.user) is None
    assert len(list_recovery_files()) == 1
    launch_with_recovery().answer_question("Discard")
    assert list(get_recovery_directory().iterdir()) == []


def test_damaged_file_is_reported(launch_with_recovery):
    crashed = launch_with_recovery()
    crashed.add_word()
    crashed.simulate_crash()
    (path,) = list_recovery_files()
    path.write_bytes(path.read_bytes()[:200])
    driver = launch_with_recovery()
    question = find_question(driver.user)
    assert "cannot be restored" in question.text()
    assert f"{path}: this workspace is damaged" in question.informativeText()
    driver.answer_question("Discard")
    assert list_recovery_files() == []


def test_write_failure_is_reported_and_retried(launch_with_recovery):
    driver = launch_with_recovery()
    get_recovery_directory().parent.mkdir(parents=True, exist_ok=True)
    get_recovery_directory().touch()
    driver.add_word()
    assert "recovery file cannot be written" in driver.user.message
    get_recovery_directory().unlink()
    driver.add_word("yy")
    assert {WORD, "yy"} <= read_recovered_words()


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_signal_writes_file_and_sets_status(start_child, signal_name):
    child = start_child("idle")
    assert child.stdout.readline() == "ready\n"
    assert list_recovery_files() == []
    number = getattr(signal, signal_name)
    child.send_signal(number)
    assert child.wait(60) == -number
    assert WORD in read_recovered_words()


def test_signal_waits_for_pending_edit(start_child):
    assert start_child("pending").wait(120) != 0
    assert WORD in read_recovered_words()


def test_file_is_offered_only_after_its_process_is_killed(start_child, launch_with_recovery):
    child = start_child("written")
    assert child.stdout.readline() == "ready\n"
    assert find_question(launch_with_recovery().user) is None
    child.kill()
    child.wait(60)
    driver = launch_with_recovery()
    driver.answer_question("Restore")
    assert WORD in get_words(driver.controller.workspace)
    assert driver.controller.workspace.path is None


def test_clean_exit_deletes_file(start_child):
    child = start_child("discard")
    assert (child.stdout.readline(), child.wait(60)) == ("ready\n", 0)
    assert list(get_recovery_directory().iterdir()) == []
