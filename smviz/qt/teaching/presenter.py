"""Presentation mode: the whole screen in large type, for a keyboard or a clicker."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolBar, QWidget

from smviz.exporting.slides import describe_algorithm
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.font_scaling import set_font_scale
from smviz.qt.learn.page import LearnPage
from smviz.qt.monoid.page import MonoidPage
from smviz.qt.pages.page import Page
from smviz.qt.teaching.presenter_bar import PresenterBar

REFERENCE_SCREEN_SIZE = 960, 540  # a presentation is a window of this size, magnified
MIN_FONT_SCALE = 1.25
CLICKER_KEYS = {Command.FORWARD: "Down", Command.BACK: "Up; Backspace"}  # besides their usual ones


class Presenter(QObject):
    def __init__(
        self,
        window: QMainWindow,
        commands: ActionRegistry,
        learn: LearnPage,
        monoid: MonoidPage,
        get_current_page: Callable[[], Page],
    ) -> None:
        super().__init__(window)
        self.window = window
        self.commands = commands
        self.learn_page = learn
        self.monoid_page = monoid
        self._get_current_page = get_current_page
        self._saved_window_state = window.windowState()
        self.bar = PresenterBar(
            [
                commands[command]
                for command in (Command.PAGE_LEARN, Command.PAGE_MONOID, Command.BOOKMARK)
            ],
            [commands[command] for command in (Command.PREDICT, Command.PSEUDOCODE)],
        )
        self.bar.picked.connect(self._go_to_step)
        self.bar.exit_requested.connect(commands[Command.PRESENT].toggle)
        self._default_shortcuts = {
            command: commands[command].shortcuts() for command in CLICKER_KEYS
        }
        window.addActions(list(commands.values()))  # a hidden menu bar's shortcuts are dead
        window.statusBar().messageChanged.connect(self.bar.show_message)
        learn.controller.workspace_changed.connect(self._update_bar)
        learn.controller.workspace_opened.connect(self._show_help)
        self._show_help()
        for pane in learn.panes:
            pane.changed.connect(self._update_bar)
        commands[Command.PAGE_LEARN].toggled.connect(self._update_bar)

    def set_presenting(self, enabled: bool) -> None:
        window = self.window
        chrome: list[QWidget] = [window.menuBar(), window.statusBar()]
        for part in *chrome, *window.findChildren(QToolBar):
            part.setVisible(not enabled)
        self.bar.setVisible(enabled)
        self._apply_font_scale(enabled)
        for command, default_keys in self._default_shortcuts.items():
            clicker_keys = QKeySequence.listFromString(CLICKER_KEYS[command])
            self.commands[command].setShortcuts(
                default_keys + clicker_keys if enabled else default_keys
            )
        if enabled:
            self._saved_window_state = window.windowState()
            window.showFullScreen()
            self._update_bar()
        else:
            window.setWindowState(self._saved_window_state)
        self.focus_graph()

    def _apply_font_scale(self, enabled: bool) -> None:
        screen = self.window.screen().size()
        factor = min(
            screen.width() / REFERENCE_SCREEN_SIZE[0], screen.height() / REFERENCE_SCREEN_SIZE[1]
        )
        pages = self.window.centralWidget()
        assert pages
        set_font_scale(pages, max(factor, MIN_FONT_SCALE) if enabled else 1)

    def focus_graph(self) -> None:
        """Focus a graph, so that no text field consumes the clicker's keys."""
        views = (
            self.learn_page.active_pane.current_view,
            *self._get_current_page().get_figure_views(),
        )
        next((view for view in views if view.isVisible()), self.window).setFocus()

    def change_slide(self, direction: int) -> None:
        """Move through the steps, revealing a hidden outcome first, then the monoid's views."""
        pane = self.learn_page.active_pane
        if self.monoid_page.isVisible():
            if not self.monoid_page.change_view(direction) and direction < 0:
                self.learn_page.activate()
        elif not self.learn_page.isVisible() or direction < 0:
            self.commands[Command.STEP if direction > 0 else Command.STEP_BACK].trigger()
        elif pane.frame and pane.frame.prompt:
            pane.submit_prediction(None)
        elif pane.frame and not pane.frame.next_step and not pane.worker.is_busy:
            self.monoid_page.show_result(pane.method)
            self.monoid_page.activate()
        else:
            self.learn_page.move_cursor("step", True)
        self.focus_graph()

    def _go_to_step(self, step: int) -> None:
        self.learn_page.activate()
        self.learn_page.go_to_step(step)
        self.focus_graph()

    def _show_help(self) -> None:
        self.bar.show_help(self.learn_page.controller.is_showing_scene)

    def _update_bar(self) -> None:
        if self.commands[Command.PRESENT].isChecked():
            run = self.learn_page.active_pane.run
            frame = self.learn_page.active_pane.frame
            is_shown = self.learn_page.is_current()
            self.bar.algorithm_label.setText(
                describe_algorithm(run.settings) if run and is_shown else ""
            )
            current = frame.cursor.step + 1 if frame else 0
            self.bar.show_bookmarks(run.annotations.bookmarks if run else (), current)
