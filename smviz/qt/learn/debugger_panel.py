"""The Learn page's debugger: target language, breakpoints, timeline and step table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QWidget

from smviz.core.errors import InputError
from smviz.core.sentence import format_count
from smviz.debugging.breakpoints import BreakpointHit, Breakpoints
from smviz.debugging.target import Grader
from smviz.formats.import_options import ImportOptions
from smviz.qt.actions import ActionRegistry, Condition
from smviz.qt.canvas.timeline_plot import TimelinePlot
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.target_loader import TargetLoader
from smviz.qt.controllers.timeline_updater import TimelineUpdater
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import AUTOMATON_FILTER, prompt_open_path
from smviz.qt.learn.distance_label import DistanceLabel
from smviz.qt.learn.minimal_dialog import MINIMAL_COMMANDS
from smviz.qt.learn.step_table import StepTable
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.widgets.builders import (
    create_column,
    create_label,
    create_row,
    create_splitter,
    create_tool_button,
    set_accessible_name,
    set_box_layout,
)
from smviz.workspace.shrinking import reduce_to_wrong_step


class DebuggerPanel(QWidget):
    picked = Signal(object)
    """Emitted with the number of completed steps at the selected position."""

    def __init__(
        self,
        controller: WorkspaceController,
        actions: ActionRegistry,
        file_loader: FileLoader,
        target_loader: TargetLoader,
        pane: RunPane,
    ) -> None:
        super().__init__()
        self.controller = controller
        self.commands = actions
        self.file_loader = file_loader
        self.pane = pane
        self.target_loader = target_loader
        self.timeline_updater = TimelineUpdater(controller)
        self._last_breakpoint_hit: tuple[object, int] | None = None
        self.expression_field = set_accessible_name(QLineEdit(placeholderText="as (ab)*"), "Target")
        self.file_button = QPushButton("File…")
        self.word_field = set_accessible_name(
            QLineEdit(placeholderText="a word's merge"), "Stop when this word is merged"
        )
        self.score_threshold_field = set_accessible_name(
            QLineEdit(placeholderText="a score below"), "Stop at a score below this"
        )
        self.tie_checkbox = QCheckBox("a tie")
        self.wrong_step_checkbox = QCheckBox("a wrong step")
        for edit in self.word_field, self.score_threshold_field:
            edit.setFixedWidth(self.fontMetrics().horizontalAdvance("a word's merge") + 18)
            edit.returnPressed.connect(actions[Command.CONTINUE].trigger)
        self.summary = create_label(wrap=True)
        self.distance_label = DistanceLabel(controller)
        self.minimal_button = QPushButton("Smallest…")
        self.minimal_button.setToolTip("Find the smallest consistent model, to use as the target")
        self.plot = TimelinePlot()
        self.step_table = StepTable()
        target = create_label("Target", "strong"), (self.expression_field, 1), self.file_button
        tools = (
            create_tool_button(actions[Command.FIRST_WRONG]),
            create_tool_button(actions[Command.SHRINK]),
        )
        breakpoint_controls = (
            create_label("   Stop at", "strong"),
            self.word_field,
            self.score_threshold_field,
            self.tie_checkbox,
            self.wrong_step_checkbox,
        )
        bar = create_row(
            *target,
            *tools,
            *breakpoint_controls,
            create_tool_button(actions[Command.CONTINUE]),
            margin=6,
            kind="bar",
        )
        left = create_column(
            create_row(
                (create_column(self.summary, self.distance_label), 1),
                self.minimal_button,
                create_tool_button(actions[Command.BOOKMARK]),
                margin=9,
            ),
            (self.plot, 1),
        )
        set_box_layout(self, bar, (create_splitter("timeline", (left, 1), (self.step_table, 1)), 1))
        self._connect_signals()
        self._show_target()

    def _connect_signals(self) -> None:
        commands = self.commands
        self.plot.picked.connect(self.picked)
        self.step_table.picked.connect(self.picked)
        self.timeline_updater.changed.connect(self._show_timeline)
        self.expression_field.returnPressed.connect(lambda: self._load_target_expression())
        self.expression_field.textChanged.connect(self._on_expression_changed)
        self.file_button.clicked.connect(commands[Command.TARGET].trigger)
        self.minimal_button.clicked.connect(
            lambda: commands[MINIMAL_COMMANDS[self.pane.method]].trigger()
        )
        self.controller.target_changed.connect(self._show_target)
        self.controller.annotations_changed.connect(self._on_annotations_changed)

    def showEvent(self, event: QShowEvent) -> None:
        self.set_pane(self.pane)

    def hideEvent(self, event: QHideEvent) -> None:
        self.timeline_updater.set_run(None)

    @property
    def current_step(self) -> int:
        return self.pane.frame.cursor.step if self.pane.frame else 0

    def set_pane(self, pane: RunPane) -> None:
        self.pane = pane
        configuration = self.controller.configuration
        if configuration and self.isVisible():
            self.timeline_updater.set_run(pane.run, configuration.test_traces)
            if self.plot.current_step != self.current_step:
                self.plot.show_cursor(self.current_step)
                self.step_table.show_cursor(self.current_step)

    def _show_timeline(self) -> None:
        timeline = self.timeline_updater.timeline
        self.plot.show_timelines([timeline] if timeline else [])
        self.step_table.show_timeline(timeline)
        self.distance_label.show_run(timeline.run if timeline else None)
        text = timeline.summary if timeline is not None else ""
        if timeline is not None and timeline.mislabelled_count:
            text += (
                f" · the target disagrees with {format_count(timeline.mislabelled_count, 'trace')}"
            )
        self.summary.setText(text)

    def _load_target_expression(self, on_done: Callable[[], object] = lambda: None) -> None:
        """Set the target from the expression field, even if unconfirmed; then call `on_done`."""
        self.target_loader.apply_text(self.expression_field.text(), on_done)

    def open_target(self, path: Path, options: ImportOptions | None = None) -> None:
        self.commands[Command.DEBUGGER].setChecked(True)
        self.target_loader.open_file(path, options)

    def _show_target(self) -> None:
        target = self.controller.target
        self.expression_field.setText(target.name if target else "")
        self.expression_field.setCursorPosition(0)
        self._on_expression_changed()
        self.set_pane(self.pane)

    def read_breakpoints(self) -> Breakpoints:
        assert self.pane.run
        alphabet = self.pane.run.graph.alphabet
        word = None
        score_threshold = None
        if self.word_field.text().strip():
            word = alphabet.decode_word(alphabet.parse(self.word_field.text()))
        if text := self.score_threshold_field.text().strip():
            try:
                score_threshold = float(text.replace(",", "."))
            except ValueError:
                raise InputError(
                    f"the score to stop below must be a number, not “{text}”"
                ) from None
        return Breakpoints(
            word,
            score_threshold,
            self.tie_checkbox.isChecked(),
            self.wrong_step_checkbox.isChecked(),
        )

    def _continue_run(self) -> None:
        if self.pane.run:
            is_at_breakpoint = self._last_breakpoint_hit == (self.pane.run, self.current_step + 1)
            try:
                self._run_to_breakpoint(
                    self.read_breakpoints(), self.current_step + 1 + is_at_breakpoint
                )
            except InputError as error:
                self.controller.report_error(error)

    def _run_to_breakpoint(self, breakpoints: Breakpoints, first_step: int) -> None:
        pane = self.pane
        run = self.pane.run
        target = self.controller.target
        if run is None:
            return

        def find_breakpoint() -> BreakpointHit | None:
            grader = Grader(target.automaton, run.graph) if target and breakpoints.wrong else None
            return run.run_to_breakpoint(breakpoints, first_step, grader)

        def on_done(hit: BreakpointHit | None) -> None:
            self._last_breakpoint_hit = (run, hit.step) if hit else None
            self.picked.emit(hit.step - 1 if hit else len(run.log))
            end_message = (
                "No step is wrong."
                if first_step == 1 and breakpoints == Breakpoints(wrong=True)
                else "The run ended without a stop."
            )
            self.controller.show_status(
                f"Stopped at step {hit.step:,}: {hit.reason}." if hit else end_message
            )

        pane.lookahead_worker.cancel()
        pane.lookahead_worker.submit_job(find_breakpoint, on_done)

    def _shrink_sample(self) -> None:
        configuration = self.controller.configuration
        target = self.controller.target
        method = self.pane.method
        if configuration and target:
            self.file_loader.shrink_sample(
                partial(reduce_to_wrong_step, configuration, method, target)
            )

    def _toggle_bookmark(self) -> None:
        if run := self.pane.run:
            self.controller.toggle_bookmark(run, self.current_step + 1)

    def _seek_bookmark(self, direction: int) -> None:
        bookmarks = self.pane.run.annotations.bookmarks if self.pane.run else ()
        if candidates := [
            direction * step for step in bookmarks if direction * (step - self.current_step - 1) > 0
        ]:
            self.picked.emit(direction * min(candidates) - 1)

    def bind_commands(self, is_page_current: Condition) -> None:
        bind = self.commands.bind_handler
        with_target = self._load_target_expression
        find_wrong_step = partial(self._run_to_breakpoint, Breakpoints(wrong=True), 1)
        bind(Command.TARGET, self._prompt_target_path)
        bind(Command.CONTINUE, partial(with_target, self._continue_run), is_page_current)
        bind(Command.FIRST_WRONG, partial(with_target, find_wrong_step), self._has_target_text)
        bind(Command.SHRINK, partial(with_target, self._shrink_sample), self._has_target_text)
        bind(Command.BOOKMARK, self._toggle_bookmark, is_page_current, checked=self._is_bookmarked)
        bind(Command.NEXT_BOOKMARK, partial(self._seek_bookmark, 1), is_page_current)
        bind(Command.PREVIOUS_BOOKMARK, partial(self._seek_bookmark, -1), is_page_current)

    def _has_target_text(self) -> bool:
        return bool(self.expression_field.text().strip())

    def _is_bookmarked(self) -> bool:
        run = self.pane.run
        return run is not None and self.current_step + 1 in run.annotations.bookmarks

    def _on_expression_changed(self) -> None:
        self.wrong_step_checkbox.setEnabled(self._has_target_text())
        self.commands.update_states()

    def _on_annotations_changed(self) -> None:
        if self.isVisible():
            self._show_timeline()

    def _prompt_target_path(self) -> None:
        prompt_open_path(self, "Target", "", self.open_target, [AUTOMATON_FILTER])
