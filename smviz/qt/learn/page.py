"""The Learn page: both runs side by side, their step controls and the explanation."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from smviz.core.sample import Trace
from smviz.core.word_graph import Method
from smviz.drawing.aliases import get_aliases
from smviz.learning.blue_fringe.log import Override
from smviz.qt.actions import ActionRegistry
from smviz.qt.automaton.alias_legend import AliasLegend
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.legend import ViewLegend
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.heuristic_watcher import HeuristicWatcher
from smviz.qt.controllers.target_loader import TargetLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.import_request import ImportRequest, ImportRole
from smviz.qt.learn.code_panel import CodePanel
from smviz.qt.learn.debugger_panel import DebuggerPanel
from smviz.qt.learn.layout import LearnLayout, LearnMode
from smviz.qt.learn.playback_bar import PlaybackBar
from smviz.qt.learn.sample_panel import SamplePanel
from smviz.qt.learn.settings_panel import SettingsPanel
from smviz.qt.pages.page import Page
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    VerticalScrollArea,
    create_column,
    set_box_layout,
)
from smviz.qt.widgets.buttons import create_labelled_button
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.qt.widgets.run_selector import RunSelector
from smviz.qt.widgets.step_panel import StepPanel
from smviz.viewmodels.stepper import StepGranularity

OVERRIDE_COMMANDS = {
    "merge": Command.OVERRIDE_MERGE,
    "promote": Command.OVERRIDE_PROMOTE,
    "forbid": Command.OVERRIDE_FORBID,
}
SAVED_TOGGLES = Command.DEBUGGER, Command.LINK, Command.SINGLE_GRAPH


class LearnPage(Page):
    name = "learn"
    command = Command.PAGE_LEARN
    import_roles = (ImportRole.TARGET,)
    can_step = True
    can_play = True
    shows_runs = True
    toolbar_toggles = Command.PSEUDOCODE, Command.DEBUGGER

    mode_changed = Signal()

    def __init__(
        self,
        controller: WorkspaceController,
        commands: ActionRegistry,
        file_loader: FileLoader,
        target_loader: TargetLoader,
        heuristic_watcher: HeuristicWatcher,
    ) -> None:
        super().__init__(controller, commands)
        self.file_loader = file_loader
        self.heuristic_watcher = heuristic_watcher
        self.prefix_pane = RunPane(controller, "prefix")
        self.interfix_pane = RunPane(controller, "interfix")
        self.panes = self.prefix_pane, self.interfix_pane
        self.active_pane = self.interfix_pane
        self.sample_panel = SamplePanel()
        self.settings_panel = SettingsPanel()
        self.step_panel = StepPanel()
        self.run_selector = RunSelector(commands[Command.REMOVE_RUN])
        self._run_row = create_column(self.run_selector)
        self.debugger = DebuggerPanel(
            controller, commands, file_loader, target_loader, self.active_pane
        )
        self.code_panel = CodePanel()
        self.mode = LearnMode()
        self._shown_step_count = 0
        self.step_panel.add_toggle_button(create_labelled_button(commands[Command.PREDICT]))
        self.playback_bar = PlaybackBar(commands, self.panes, lambda: self.controlled_panes)
        self.alias_legend = AliasLegend(2)
        self.legend = ViewLegend.from_panes(*self.panes)
        self._alias_row = create_column(self.alias_legend)
        self.docks = LearnLayout(
            commands,
            graphs=self.panes,
            legend=create_column(self.legend, self._alias_row),
            transport=self.playback_bar,
            sample=self.sample_panel,
            choices=create_column(self._run_row, VerticalScrollArea(self.settings_panel)),
            debugger=self.debugger,
            step=self.step_panel,
            code=self.code_panel,
        )
        self.docks.panels["sample"].visibilityChanged.connect(lambda _: self._show_legends())
        set_box_layout(self, self.docks)
        self._bind_commands()
        self._connect_signals()
        self.set_mode()
        self.set_active_pane(self.interfix_pane)

    def _connect_signals(self) -> None:
        controller = self.controller
        for pane in self.panes:
            pane.changed.connect(self.update_panels)
            pane.activated.connect(partial(self.set_active_pane, pane))
        self.playback_bar.step_requested.connect(self.go_to_step)
        self.step_panel.step_requested.connect(self._go_to_trial)
        self.step_panel.pair_entered.connect(self._try_words)
        self.step_panel.states_selected.connect(self._try_states)
        self.step_panel.override_requested.connect(self.create_branch)
        self.step_panel.traces_requested.connect(self._add_traces)
        self.step_panel.prediction_submitted.connect(
            lambda prediction: self.active_pane.submit_prediction(prediction)
        )
        self.step_panel.next_step_requested.connect(partial(self.move_cursor, "step", True))
        self.sample_panel.trace_selected.connect(controller.set_selection)
        self.sample_panel.editor.edited.connect(controller.edit_sample)
        self.sample_panel.import_requested.connect(self.commands[Command.IMPORT].trigger)
        self.settings_panel.settings_selected.connect(self.file_loader.apply_settings)
        self.settings_panel.file_selected.connect(self._load_heuristic)
        self.settings_panel.failed.connect(controller.report_error)
        self.run_selector.run_box.activated.connect(controller.select_configuration)
        self.debugger.step_table.export_requested.connect(self.prompt_csv_export)
        controller.load_worker.changed.connect(self._reset_settings_panel)
        controller.selection_changed.connect(self._show_selection)
        controller.workspace_changed.connect(self._show_run_list)
        controller.step_requested.connect(self._show_requested_step)
        self.debugger.picked.connect(self.go_to_step)
        self.controller.configuration_changed.connect(self._on_configuration_changed)

    @property
    def controlled_panes(self) -> list[RunPane]:
        return list(self.panes) if self.commands[Command.LINK].isChecked() else [self.active_pane]

    def get_figure_views(self) -> list[CanvasView]:
        return [pane.current_view for pane in self.panes]

    def toggle_focus(self) -> None:
        is_focused = not self.active_pane.run_view.is_focused
        for pane in self.controlled_panes:
            pane.set_focused(is_focused)

    def set_mode(self, **changes: Any) -> None:
        previous = self.mode
        mode = self.mode = previous._replace(**changes)
        if mode.is_predicting != previous.is_predicting:
            self.pause_playback()
            for pane in self.panes:
                pane.set_prediction_mode(mode.is_predicting)
            self.docks.panels["step"].expand()
        for pane in self.panes:
            pane.set_step_highlighting(mode.highlights_step or mode.scene_panels is None)
        self.sample_panel.set_mode(mode.is_compact, mode.is_predicting)
        self.step_panel.set_mode(mode.is_compact, mode.is_predicting)
        self.playback_bar.slider.setVisible(not mode.is_predicting)
        self._run_row.setVisible(not mode.is_predicting)  # a branch's name states its override
        self._show_panes()
        self.docks.arrange_panels(mode)
        self.mode_changed.emit()

    def set_display_mode(self, is_presenting: bool, scene_panels: Collection[str] | None) -> None:
        self.set_mode(is_presenting=is_presenting, scene_panels=scene_panels)

    @property
    def _shows_single_graph(self) -> bool:
        is_forced = self.mode.is_presenting and self.mode.scene_panels is None
        return is_forced or self.commands[Command.SINGLE_GRAPH].isChecked()

    def _show_panes(self) -> None:
        is_single = self._shows_single_graph
        for pane in self.panes:
            pane.setVisible(pane in self.controlled_panes or not is_single)
        self._show_legends()

    def _show_legends(self) -> None:
        """Hide the aliases that a DFA's panel or the sample panel would repeat."""
        shows_run = any(not (pane.isHidden() or pane.shows_automaton) for pane in self.panes)
        self._alias_row.setVisible(shows_run and self.docks.panels["sample"].isHidden())

    def _on_configuration_changed(self) -> None:
        workspace = self.controller.workspace
        assert workspace
        self.pause_playback()
        method = workspace.active_method
        configuration = workspace.configuration
        is_as_read = bool(configuration.sample.format) and not (
            configuration.origin or workspace.path
        )
        self.sample_panel.show_configuration(configuration, is_as_read)
        self.settings_panel.show_configuration(configuration)
        self.alias_legend.show_entries(get_aliases(configuration.sample.alphabet).legend)
        for pane in self.panes:
            pane.show_run(workspace.configuration.runs.get(pane.method))
            if pane.run is None:
                pane.view.placeholder = "Left out: too large."
        self.set_active_pane(
            self.interfix_pane
            if method == "interfix" and self.interfix_pane.run
            else self.prefix_pane
        )

    def set_active_pane(self, pane: RunPane) -> None:
        self.active_pane = pane
        self.settings_panel.set_active_method(pane.method)
        self.controller.set_active_method(pane.method)
        for item in self.panes:
            item.set_active(item in self.controlled_panes)
        self._show_panes()
        self.update_panels()

    def update_panels(self) -> None:
        run = self.active_pane.run
        frame = self.active_pane.frame
        for pane in self.panes:
            if pane.run and pane.frame:
                self.controller.set_current_step(pane.run, pane.frame.cursor.step)
        self._show_legends()
        self.step_panel.show_frame(run, frame)
        self.code_panel.show_frame(run, frame)
        self.debugger.set_pane(self.active_pane)
        self.sample_panel.highlight_traces(frame.traces_in_selection if frame else None)
        self._shown_step_count = len(run.log) if run else 0
        self.playback_bar.show_step(frame.cursor.step if frame else 0, self._shown_step_count)
        self.commands.update_states()

    def get_progress(self) -> JobProgress | None:
        if (run := self.active_pane.run) and len(run.log) != self._shown_step_count:
            self.update_panels()  # any job can extend the log
        busy = [
            pane.run
            for pane in (self.interfix_pane, self.prefix_pane)
            if pane.run and pane.is_waiting
        ]
        return get_run_progress(busy[0]) if busy else None

    def cancel_jobs(self) -> None:
        self.pause_playback()
        for pane in self.panes:
            pane.lookahead_worker.cancel()

    def pause_playback(self) -> None:
        self.commands[Command.PLAY].setChecked(False)

    def move_cursor(self, granularity: StepGranularity, forward: bool) -> None:
        self.pause_playback()
        if forward and self.active_pane.frame and self.active_pane.frame.prompt:
            self.controller.show_status(
                "Predict this step first: choose a red state, or Promote It."
            )
        for pane in self.controlled_panes:
            pane.submit_command(lambda stepper: stepper.move_cursor(granularity, forward))

    def go_to_step(self, step: int) -> None:
        self.pause_playback()
        for pane in self.controlled_panes:
            pane.go_to_step(step)

    def prompt_step(self) -> None:
        self.playback_bar.prompt_step()

    def set_playing(self, is_playing: bool) -> None:
        self.playback_bar.set_playing(is_playing)

    def go_to_end(self) -> None:
        self.pause_playback()
        for pane in self.controlled_panes:
            pane.finish_run()

    def _go_to_trial(self, step: int, red: int | None) -> None:
        self.pause_playback()
        self.active_pane.go_to_step(step, red)

    def _try_states(self, red: int, blue: int) -> None:
        self.pause_playback()
        self.active_pane.submit_command(lambda stepper: stepper.try_pair(red, blue))

    def _try_words(self, *texts: str) -> None:
        self.pause_playback()
        self.active_pane.submit_command(
            lambda stepper: stepper.try_words(*map(stepper.run.graph.alphabet.parse, texts))
        )

    def create_branch(self, override: Override) -> None:
        if configuration := self.controller.configuration:
            self.controller.add_configurations(
                "Override Step", configuration.create_branch(self.active_pane.method, override)
            )

    def _add_traces(self, traces: Sequence[Trace]) -> None:
        if run := self.active_pane.run:
            self.file_loader.derive_configuration(
                "Add Traces", lambda configuration: configuration.add_traces(traces, run)
            )

    def _bind_commands(self) -> None:
        commands = self.commands
        handlers: dict[Command, Callable[[], object]] = {
            Command.TRIAL: partial(self.move_cursor, "trial", True),
            Command.TRIAL_BACK: partial(self.move_cursor, "trial", False),
            Command.PAIR: partial(self.move_cursor, "pair", True),
            Command.PAIR_BACK: partial(self.move_cursor, "pair", False),
            Command.SWITCH: self._switch_active_pane,
            Command.TRY: self._focus_pair_fields,
        }
        for command, handler in handlers.items():
            commands.bind_handler(command, handler, self.is_current)
        for kind, command in OVERRIDE_COMMANDS.items():
            commands.bind_handler(
                command, partial(self.step_panel.request_override, kind), self.is_current
            )
        commands.bind_toggle(
            Command.LINK, lambda _: self.set_active_pane(self.active_pane), self.is_current
        )
        commands.bind_toggle(Command.SINGLE_GRAPH, lambda _: self._show_panes(), self.is_current)
        commands.bind_toggle(Command.DEBUGGER, lambda _: self.set_mode(), self.is_current)
        commands.bind_toggle(Command.PSEUDOCODE, lambda checked: self.set_mode(shows_code=checked))
        commands.bind_handler(Command.EDIT, self._focus_word_editor)
        commands.bind_handler(
            Command.REMOVE_RUN, self.controller.remove_configuration, self._has_other_runs
        )
        self.debugger.bind_commands(self.is_current)

    def _has_other_runs(self) -> bool:
        workspace = self.controller.workspace
        return workspace is not None and len(workspace.configurations) > 1

    def get_pane(self, method: Method) -> RunPane:
        return self.prefix_pane if method == "prefix" else self.interfix_pane

    def _switch_active_pane(self) -> None:
        self.set_active_pane(next(pane for pane in self.panes if pane is not self.active_pane))

    def _focus_word_editor(self) -> None:
        self.activate()
        self.docks.panels["sample"].expand()
        self.sample_panel.editor.word_field.setFocus()

    def _focus_pair_fields(self) -> None:
        self.docks.panels["step"].expand()
        self.step_panel.word_fields[0].setFocus()

    def _load_heuristic(self, path: Path | None) -> None:
        if path:
            self.heuristic_watcher.load_file(path)
        else:
            self.heuristic_watcher.prompt_path()

    def _reset_settings_panel(self) -> None:
        """Revert a choice of settings that failed or was cancelled."""
        if self.controller.configuration and not self.controller.load_worker.is_busy:
            self.settings_panel.show_settings()

    def _show_selection(self) -> None:
        self.sample_panel.show_selection(self.controller.selection)

    def _show_run_list(self) -> None:
        assert self.controller.workspace
        self.run_selector.show_workspace(self.controller.workspace)

    def _show_requested_step(self, step: int) -> None:
        assert self.controller.workspace
        self.set_active_pane(self.get_pane(self.controller.workspace.active_method))
        self.activate()
        self.active_pane.go_to_step(step)

    def on_page_changed(self) -> None:
        self.pause_playback()

    def shut_down(self) -> None:
        self.pause_playback()

    def move_one_step(self, forward: bool) -> None:
        self.move_cursor("step", forward)

    def import_file(self, request: ImportRequest) -> None:
        assert request.path
        self.debugger.open_target(request.path, request.options)

    def get_result_methods(self) -> list[Method]:
        frame = self.active_pane.frame
        return [self.active_pane.method] if frame and not (frame.next_step or frame.prompt) else []

    def get_view_state(self) -> dict[str, Any]:
        """The steps are in the runs' annotations, so only the trial and the pair are added."""
        return {
            **{toggle.name.lower(): self.commands[toggle].isChecked() for toggle in SAVED_TOGGLES},
            "highlights_step": self.mode.highlights_step or self.mode.scene_panels is None,
            **{
                pane.method: pane.get_view_state()
                | {"trial": pane.frame.cursor.trial, "pair": pane.frame.cursor.pair}
                | pane.get_probe_state()
                for pane in self.panes
                if pane.frame
            },
        }

    def restore_view_state(self, state: ViewState) -> None:
        for toggle in () if self.mode.is_predicting else SAVED_TOGGLES:
            action = self.commands[toggle]
            action.setChecked(state.get_flag(toggle.name.lower(), action.isChecked()))
        self.set_mode(highlights_step=state.get_flag("highlights_step", True))
        for pane in self.panes:
            cursor = state.get_section(pane.method)
            pane.restore_view_state(cursor)
            if (trial := cursor.get_index("trial")) is not None:
                pane.go_to_trial(trial, cursor.get_index("pair"))
            pane.restore_probe_state(cursor)
