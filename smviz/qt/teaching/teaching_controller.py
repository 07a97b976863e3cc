"""The commands for lectures, predictions, presentations and homework."""

from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtWidgets import QMainWindow, QWidget

from smviz.algebra.automaton import Automaton
from smviz.core.sample import Sample
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.learn.page import LearnPage
from smviz.qt.monoid.page import MonoidPage
from smviz.qt.pages.page import Page
from smviz.qt.teaching.lecture_controller import LectureController
from smviz.qt.teaching.presenter import Presenter
from smviz.qt.teaching.scene_player import ScenePlayer
from smviz.qt.widgets.builders import append_widget, create_column

MIN_HEIGHT_FOR_PSEUDOCODE = 800  # on a lower screen the pseudocode starts hidden
COMPACT_MIN_SIZE = QSize(480, 320)  # overrides the minimum size of the largest hidden page
INSPECTED_SOURCE_TITLE = "The language on the Monoid page"
OTHER_PAGE_COMMANDS = [
    command
    for command in Command
    if command.value.group == "page" and command is not Command.PAGE_LEARN
]
# Commands that would reveal the outcome of a step that is to be predicted.
LOOKAHEAD_COMMANDS = (
    *OTHER_PAGE_COMMANDS,
    Command.PLAY,
    Command.END,
    Command.GO_TO,
    Command.LINK,
    Command.TRY,
    Command.TARGET,
    Command.EXPORT,
    Command.CHECK_STEPS,
    Command.SAVE_INTERFIX,
    Command.SAVE_PREFIX,
)
DEBUGGER_COMMANDS = Command.DEBUGGER, Command.CONTINUE, Command.FIRST_WRONG, Command.SHRINK


class TeachingController(QObject):
    """Owns `body`: the pages, the lecture's panels beside them and a presenter bar below."""

    def __init__(
        self,
        window: QMainWindow,
        pages: QWidget,
        commands: ActionRegistry,
        file_loader: FileLoader,
        learn: LearnPage,
        monoid: MonoidPage,
        get_current_page: Callable[[], Page],
    ) -> None:
        super().__init__(window)
        self.window = window
        self.commands = commands
        self.file_loader = file_loader
        self.controller = file_loader.controller
        self._get_current_page = get_current_page
        self._homework_worker = self.controller.create_worker()
        self.learn_page = learn
        self.monoid_page = monoid
        self._pages = pages
        self.player = ScenePlayer(pages, commands, file_loader, get_current_page)
        self.lecture_controller = LectureController(window, pages, self.player)
        self.body = create_column((self.lecture_controller.body, 1))
        commands[Command.PSEUDOCODE].setChecked(
            window.screen().size().height() >= MIN_HEIGHT_FOR_PSEUDOCODE
        )
        commands.bind_toggle(Command.PREDICT, self._set_prediction_mode)
        for page in OTHER_PAGE_COMMANDS:  # opening an automaton turns the page without its command
            commands[page].toggled.connect(self._on_page_toggled)
        commands.bind_toggle(Command.PRESENT, self._set_presenting)
        commands.bind_handler(Command.HOMEWORK, self._open_homework_dialog)
        commands.bind_handler(Command.CHECK_STEPS, self._open_check_dialog)
        # In other modes, the keys of these two commands scroll tables.
        for command, direction in (Command.FORWARD, 1), (Command.BACK, -1):
            commands.bind_handler(
                command, partial(self._change_slide, direction), lambda: self._is_compact
            )
        commands.restrict_visibility(LOOKAHEAD_COMMANDS, lambda: not learn.mode.is_predicting)
        commands.restrict_visibility(DEBUGGER_COMMANDS, self._is_debugger_allowed)
        for signal in learn.mode_changed, self.player.changed, commands[Command.LECTURE].toggled:
            signal.connect(self._on_mode_changed)
        for signal in self.player.changed, self.player.settled:
            signal.connect(self._on_scene_changed)
        self._on_mode_changed()

    @cached_property
    def presenter(self) -> Presenter:
        presenter = Presenter(
            self.window, self.commands, self.learn_page, self.monoid_page, self._get_current_page
        )
        append_widget(self.body, presenter.bar)
        return presenter

    @property
    def _is_presenting(self) -> bool:
        return self.commands[Command.PRESENT].isChecked()

    @property
    def _is_compact(self) -> bool:
        return self._is_presenting or self.player.position is not None

    def _is_debugger_allowed(self) -> bool:
        mode = self.learn_page.mode
        has_panel = not mode.is_compact or "debugger" in (mode.scene_panels or ())
        return has_panel and not mode.is_predicting

    def offer_tour(self) -> None:
        self.lecture_controller.offer_tour()

    def _set_prediction_mode(self, enabled: bool) -> None:
        if enabled:
            self.learn_page.activate()
            self.commands[Command.LINK].setChecked(False)
        note = "While you predict, the other pages and all that looks ahead are off."
        self.controller.show_status(note if enabled else "")
        self.learn_page.set_mode(is_predicting=enabled)

    def _on_page_toggled(self, other_page: bool) -> None:
        if other_page:
            self.commands[Command.PREDICT].setChecked(False)

    def _set_presenting(self, enabled: bool) -> None:
        self.file_loader.message_bar.hide()
        self.presenter.set_presenting(enabled)
        self.player.apply_display_mode()
        self.lecture_controller.set_presenting(enabled)

    def _on_scene_changed(self) -> None:
        if self._is_presenting:
            self.presenter.focus_graph()

    def _on_mode_changed(self) -> None:
        # Without an explicit minimum height, a message would make the window exceed a low screen.
        is_narrow = self._is_compact or self.commands[Command.LECTURE].isChecked()
        min_width = COMPACT_MIN_SIZE.width() if is_narrow else 0
        self._pages.setMinimumSize(min_width, COMPACT_MIN_SIZE.height())
        self.commands.update_states()

    def _change_slide(self, direction: int) -> None:
        pane = self.learn_page.active_pane
        is_answer_hidden = self._is_presenting and pane.frame and pane.frame.prompt
        if self.player.position is None or (is_answer_hidden and direction > 0):
            self.presenter.change_slide(direction)
        else:
            self.lecture_controller.change_scene(direction)

    def exit_current_mode(self) -> None:
        if self._is_presenting:
            self.commands[Command.PRESENT].setChecked(False)
        else:
            self.player.stop_playing()

    def exit_all_modes(self) -> None:
        """Leave the presentation and any scene."""
        self.commands[Command.PRESENT].setChecked(False)
        self.player.stop_playing()

    def _open_homework_dialog(self) -> None:
        from smviz.qt.teaching.homework_dialogs import HomeworkDialog

        configuration, target = self.controller.configuration, self.controller.target
        inspected = self.monoid_page.language_source or self.controller.language_source
        sources: dict[str, Sample | Automaton] = {}
        if configuration:
            sources["The open sample, as it is"] = configuration.sample
        if inspected:
            sources[INSPECTED_SOURCE_TITLE] = inspected.automaton
        if target:
            sources["The target"] = target.automaton
        expression = self._get_current_page().get_expression()
        dialog = HomeworkDialog(self.window, self._homework_worker, expression, sources)
        is_automaton = inspected and inspected.run is None and inspected.kind != "expression"
        if is_automaton and self.monoid_page.is_current():
            dialog.source_box.setCurrentText(INSPECTED_SOURCE_TITLE)
        dialog.open()

    def _open_check_dialog(self) -> None:
        from smviz.qt.teaching.check_dialog import CheckStepsDialog

        configuration = self.controller.configuration
        sample = configuration.sample if configuration else None
        CheckStepsDialog(self.window, self._homework_worker, sample).open()
