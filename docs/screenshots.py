"""Redraws the manual's pictures from the real window."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

import smviz
from smviz.core.assets import get_asset_path
from smviz.qt.app import configure_application, set_settings_directory
from smviz.qt.commands import Command
from smviz.qt.monoid.monoid_views import MonoidTab
from smviz.qt.window import Window

CONTAINS_AB = "(a|b)*ab(a|b)*"
NESTED_BRACKETS = "(a(a(a(ab)*b)*b)*b)*"
IMAGE_DIRECTORY = Path(__file__).parent / "images"


def wait_until_idle(window: Window) -> None:
    """Wait for the workers, and then for any animation."""
    loop, idle_count = QEventLoop(), 0
    while idle_count < 8:
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        is_busy = any(worker.is_busy for worker in window.controller.workers)
        idle_count = 0 if is_busy else idle_count + 1


def trigger_commands(window: Window, *commands: Command) -> None:
    for command in commands:
        window.commands[command].trigger()
    wait_until_idle(window)


def enter_text(window: Window, field: QLineEdit, text: str) -> None:
    field.setText(text)
    field.returnPressed.emit()
    wait_until_idle(window)


def open_file(window: Window, path: Path) -> None:
    window.open_file(path)
    wait_until_idle(window)


def save_screenshot(window: Window, name: str) -> None:
    window.statusBar().clearMessage()
    wait_until_idle(window)
    window.grab().save(str(IMAGE_DIRECTORY / name))


def capture_learn_page(window: Window) -> None:
    window.commands[Command.PSEUDOCODE].setChecked(True)
    window.learn_page.go_to_step(4)
    trigger_commands(window, Command.TRIAL, Command.TRIAL)
    save_screenshot(window, "learn.png")
    trigger_commands(window, Command.PSEUDOCODE)


def capture_monoid_page(window: Window) -> None:
    trigger_commands(window, Command.THEME_DARK, Command.PAGE_MONOID)
    enter_text(window, window.monoid_page.expression_field, NESTED_BRACKETS)
    save_screenshot(window, "monoid.png")
    trigger_commands(window, Command.THEME_LIGHT, Command.PAGE_LEARN)


def capture_run_map(window: Window) -> None:
    open_file(window, get_asset_path("samples/three_thousand.txt"))
    window.learn_page.go_to_step(6)
    save_screenshot(window, "map.png")


def capture_event_log(window: Window) -> None:
    open_file(window, get_asset_path("samples/purchase_log.csv"))
    page = window.learn_page
    page.set_active_pane(page.prefix_pane)
    trigger_commands(window, Command.END, Command.SINGLE_GRAPH, Command.SIDE_PANELS)
    save_screenshot(window, "automaton.png")
    trigger_commands(window, Command.SINGLE_GRAPH, Command.SIDE_PANELS)
    page.set_active_pane(page.interfix_pane)


def capture_debugging_tutorial(window: Window, directory: Path) -> None:
    path = directory / "language.txt"
    smviz.write_sample(smviz.some_words(smviz.from_regex(CONTAINS_AB), 20, 6, 4), path)
    open_file(window, path)
    window.file_loader.apply_settings(smviz.Settings("frequency"))
    trigger_commands(window, Command.DEBUGGER)
    enter_text(window, window.learn_page.debugger.expression_field, CONTAINS_AB)
    trigger_commands(window, Command.FIRST_WRONG)
    save_screenshot(window, "debugger.png")
    trigger_commands(window, Command.DEBUGGER, Command.PAGE_COMPARE)
    trigger_commands(window, Command.SIDE_PANELS)
    save_screenshot(window, "compare.png")
    second = window.compare_page.sides[1]
    second.pane.go_to_step(4, second.pane.run.graph.state((1, 0)))
    wait_until_idle(window)
    second.step_panel.override_buttons["merge"].click()
    wait_until_idle(window)
    second.open_button.click()
    window.monoid_page.expression_field.clear()
    trigger_commands(window, Command.PAGE_MONOID)
    save_screenshot(window, "branch.png")


def capture_experiment(window: Window) -> None:
    trigger_commands(window, Command.PAGE_EXPERIMENT)
    view = window.experiment_page.view
    enter_text(window, view.design.sizes_field, "10 20 40 80")
    view.run_button.click()
    save_screenshot(window, "experiment.png")


def capture_editor(window: Window) -> None:
    trigger_commands(window, Command.PAGE_MONOID)
    enter_text(window, window.monoid_page.expression_field, "(a(ab)*b)*")
    trigger_commands(window, Command.EDIT_AUTOMATON)
    window.monoid_page.monoid_views.tabs.setCurrentIndex(MonoidTab.EGG_BOX)
    save_screenshot(window, "editor.png")


def main() -> None:
    configure_application(QApplication([]))
    with TemporaryDirectory() as directory:
        set_settings_directory(directory)
        window = Window()
        window.resize(1440, 860)
        window.show()
        trigger_commands(window, Command.THEME_LIGHT)
        capture_learn_page(window)
        capture_monoid_page(window)
        capture_run_map(window)
        capture_event_log(window)
        capture_debugging_tutorial(window, Path(directory))
        capture_experiment(window)
        capture_editor(window)
        window.close_without_saving()


if __name__ == "__main__":
    main()
