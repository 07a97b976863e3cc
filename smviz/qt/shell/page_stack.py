"""The stack of pages, and the commands that act on whichever page is current."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.sources import DisplayOptions
from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.icons import set_icon
from smviz.qt.pages.page import Page
from smviz.qt.view_state import ViewState
from smviz.viewmodels.frame import WordSelection

RUN_TOGGLES = Command.FREQUENCIES, Command.RIGHT_EDGES, Command.LEFT_EDGES


class PageStack(QStackedWidget):
    page_changed = Signal()

    def __init__(self, controller: WorkspaceController, commands: ActionRegistry) -> None:
        super().__init__()
        self.controller = controller
        self.commands = commands
        self.pages: list[Page] = []
        for command, forward in (Command.STEP, True), (Command.STEP_BACK, False):
            move = partial(self._move_one_step, forward)
            commands.bind_handler(command, move, lambda: self.current_page.can_step)
        for command, handler in {
            Command.START: lambda: self.current_page.go_to_step(0),
            Command.END: lambda: self.current_page.go_to_end(),
            Command.GO_TO: lambda: self.current_page.prompt_step(),
        }.items():
            commands.bind_handler(command, handler, lambda: self.current_page.can_play)
        commands.bind_toggle(Command.PLAY, self._set_playing, lambda: self.current_page.can_play)
        for command in RUN_TOGGLES:
            commands.bind_toggle(command, self._set_options, lambda: self.current_page.shows_runs)
        commands.bind_handler(Command.ZOOM_IN, partial(self._zoom_views, 1.25))
        commands.bind_handler(Command.ZOOM_OUT, partial(self._zoom_views, 0.8))
        commands.bind_handler(Command.FIT, self._fit_views)
        commands.bind_handler(
            Command.FOCUS,
            lambda: self.current_page.toggle_focus(),
            lambda: self.current_page.shows_runs,
        )
        commands.bind_handler(Command.DESELECT, self._clear_selection)
        controller.register_view("window", self._get_view_state)
        controller.workspace_opened.connect(self._restore_view_state)

    def add_pages(self, pages: Sequence[Page]) -> None:
        for page in pages:
            self.pages.append(page)
            self.addWidget(page)
            self.commands.bind_handler(page.command, page.activate)
            self.controller.register_view(page.name, page.get_view_state)
            page.activation_requested.connect(partial(self._show_page, page))

    @property
    def current_page(self) -> Page:
        return self.pages[self.currentIndex()]

    def _contains_focus(self) -> bool:
        focused = self.window().focusWidget()
        return focused is not None and self.isAncestorOf(focused)

    def _show_page(self, page: Page) -> None:
        self.commands[page.command].setChecked(True)
        had_focus = self._contains_focus()
        self.setCurrentWidget(page)
        if had_focus and not self._contains_focus():
            page.setFocus()  # Qt would focus the first page's tab, which then looks selected
        for other in self.pages:
            other.on_page_changed()
        self.page_changed.emit()

    def _move_one_step(self, forward: bool) -> None:
        self.current_page.move_one_step(forward)

    def _set_playing(self, is_playing: bool) -> None:
        set_icon(self.commands[Command.PLAY], "pause" if is_playing else "play")
        for page in self.pages:
            page.set_playing(is_playing and page is self.current_page)

    def _set_options(self, _checked: bool) -> None:
        frequencies, right, left = (self.commands[command].isChecked() for command in RUN_TOGGLES)
        sides = frozenset(side for side, is_drawn in ((RIGHT, right), (LEFT, left)) if is_drawn)
        self.controller.set_options(DisplayOptions(sides, frequencies))

    def _list_zoomable_views(self) -> list[CanvasView]:
        return [view for view in self.current_page.get_figure_views() if view.isVisible()]

    def _zoom_views(self, factor: float) -> None:
        # A view that follows another's camera has already been zoomed when its turn comes.
        cameras = {view: view.camera for view in self._list_zoomable_views()}
        for view, camera in cameras.items():
            if view.camera == camera:
                view.scale_zoom(factor)

    def _fit_views(self) -> None:
        for view in self._list_zoomable_views():
            view.fit_figure()

    def _clear_selection(self) -> None:
        self.controller.set_selection(None)
        for page in self.pages:
            page.clear_selection()

    def _get_view_state(self) -> dict[str, Any]:
        selection, symbols = self.controller.selection, self.controller.selected_symbols
        return {
            "page": self.current_page.name,
            "selection": None if symbols is None else list(symbols),
            "is_trace_selected": selection is not None and selection.trace is not None,
            **{toggle.name.lower(): self.commands[toggle].isChecked() for toggle in RUN_TOGGLES},
        }

    def _restore_view_state(self) -> None:
        workspace = self.controller.workspace
        assert workspace
        states = ViewState(workspace.view_state)
        state = states.get_section("window")
        for toggle in RUN_TOGGLES:
            action = self.commands[toggle]
            action.setChecked(state.get_flag(toggle.name.lower(), action.isChecked()))
        for page in self.pages:
            if page.name == state.get_text("page"):
                page.activate()
        for page in self.pages:
            if page.name in workspace.view_state:
                page.restore_view_state(states.get_section(page.name))
        if (symbols := state.get_symbols("selection")) is not None:
            sample, is_trace = (
                workspace.configuration.sample,
                state.get_flag("is_trace_selected", False),
            )
            self.controller.set_selection(WordSelection.from_symbols(symbols, sample, is_trace))
