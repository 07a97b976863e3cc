"""The Compare page: two runs on one graph, side by side at their first divergence."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QPushButton

from smviz.core.sample import Trace
from smviz.core.word_graph import STRUCTURE_NAMES, Method
from smviz.debugging.comparison import Comparison, describe_divergence
from smviz.learning.blue_fringe.log import Override
from smviz.learning.blue_fringe.settings import HEURISTICS
from smviz.narration.divergence import describe_decisions
from smviz.narration.results import describe_comparison
from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.legend import ViewLegend
from smviz.qt.canvas.timeline_plot import TimelinePlot
from smviz.qt.commands import Command
from smviz.qt.compare.comparison_pane import ComparisonPane
from smviz.qt.compare.final_score_bar import FinalScoreBar
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.pages.page import Page
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    create_column,
    create_label,
    create_row,
    create_splitter,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.dock_area import BOTTOM_AREA, LEFT_AREA, RIGHT_AREA, DockArea
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.qt.widgets.run_selector import populate_run_box
from smviz.workspace.run import Run, find_divergence_step
from smviz.workspace.run_configuration import RunConfiguration
from smviz.workspace.shrinking import reduce_to_divergence

DIVERGENCE_WAIT_MS = 150
"""How long the panes wait for the first divergence, before they show the runs' current steps."""


class ComparePage(Page):
    name = "compare"
    command = Command.PAGE_COMPARE
    can_step = True
    shows_runs = True

    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, file_loader: FileLoader
    ) -> None:
        super().__init__(controller, commands)
        self.file_loader = file_loader
        self.worker = controller.create_worker(low_priority=True)
        self._pending_state: ViewState | None = None
        """A restored view state that waits for the page to be shown."""
        self._restored_step: int | None = None
        self.sides = a, b = ComparisonPane(controller, "A"), ComparisonPane(controller, "B")
        self.comparison: Comparison | None = None
        self._divergence_step: int | None = None
        self._runs: list[Run] = []
        self._names = ["", ""]
        self._divergence_timer = QTimer(self, singleShot=True, interval=DIVERGENCE_WAIT_MS)
        self._divergence_timer.timeout.connect(self._show_runs)
        self.structure_box = set_accessible_name(QComboBox(), "Structure")
        self.headline = create_label(kind="title")
        self.outcome_label = create_label(wrap=True)
        self.decision_label = create_label(wrap=True)
        self.divergence_button = QPushButton("First Divergence")
        self.shrink_button = QPushButton("Shrink")
        self.shrink_button.setToolTip(
            "Find a small part of the sample on which they diverge in the same way"
        )
        self.final_score_bar = FinalScoreBar(controller, commands)
        self.plot = TimelinePlot()
        self.summaries = create_label(wrap=True)
        self.decision_label.hide()
        summary = create_row(self.headline, (self.outcome_label, 1), spacing=12)
        text = create_column(summary, self.decision_label, spacing=2)
        bar = create_row(
            self.structure_box,
            (text, 1),
            self.divergence_button,
            self.shrink_button,
            margin=6,
            spacing=12,
            kind="bar",
        )
        splitter = create_splitter("sides", (a.widget, 1), (b.widget, 1))
        legend = ViewLegend.from_panes(a.pane, b.pane)
        timelines = create_column(create_row(self.summaries, margin=6), (self.plot, 1))
        docks = DockArea("compare", create_column((splitter, 1), legend))
        docks.add_panel("step_a", "Step of A", a.step_panel, LEFT_AREA, 264, is_open=False)
        docks.add_panel("step_b", "Step of B", b.step_panel, RIGHT_AREA, 264, is_open=False)
        docks.add_panel("timelines", "Timelines", timelines, BOTTOM_AREA, 210, is_open=False)
        set_box_layout(self, bar, self.final_score_bar, (docks, 1))
        for side in self.sides:
            side.run_box.activated.connect(partial(self._select_run, side))
            side.timeline_updater.changed.connect(self._show_timelines)
            side.open_button.clicked.connect(partial(self._open_in_learn, side))
            side.step_panel.override_requested.connect(partial(self._apply_override, side))
            side.step_panel.traces_requested.connect(partial(self._add_traces, side))
        for side, other in (a, b), (b, a):
            side.pane.changed.connect(self._compare_frames)
            side.pane.run_view_changed.connect(partial(self._copy_run_view, side, other))
            side.pane.monoid_requested.connect(partial(self._select_configuration, side))
        a.pane.map_view.link_camera(b.pane.map_view)
        a.pane.view.link_camera(b.pane.view)
        a.pane.changed.connect(self._show_cursor)
        self.structure_box.activated.connect(self._start_comparison)
        self.worker.failed.connect(self._stop_comparison)
        self.plot.picked.connect(self.go_to_step)
        self.divergence_button.clicked.connect(self._go_to_divergence)
        self.shrink_button.clicked.connect(self._shrink_sample)
        controller.workspace_changed.connect(self._update_run_lists)
        controller.target_changed.connect(self._update_run_lists)
        controller.pair_opened.connect(self._set_run_names)
        controller.configuration_changed.connect(self._discard_pending_state)

    @property
    def method(self) -> Method:
        method: Method = self.structure_box.currentData()
        return method

    def get_figure_views(self) -> list[CanvasView]:
        return [side.pane.current_view for side in self.sides]

    def showEvent(self, event: QShowEvent) -> None:
        """Compare the current run with the previous one, unless it is already compared."""
        if workspace := self.controller.workspace:
            names = [configuration.name for configuration in workspace.configurations]
            if workspace.configuration.name not in self._names or not set(self._names) <= set(
                names
            ):
                index = max(workspace.current_index, 1)
                self._names = [*names[index - 1 : index + 1], ""][:2]
            self.structure_box.clear()
        self._update_run_lists()
        if self._pending_state:
            self.restore_view_state(self._pending_state)

    def _set_run_names(self, names: list[str]) -> None:
        self._names = names
        self._update_run_lists()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._clear_comparison()

    def _clear_comparison(self) -> None:
        self.worker.cancel()
        self._divergence_timer.stop()
        self._runs = []
        self.comparison = None
        self._restored_step = None
        for side in self.sides:
            side.pane.show_run(None)
            side.timeline_updater.set_run(None)
        for control in self.divergence_button, self.shrink_button:
            control.setEnabled(False)
        self.outcome_label.clear()
        self._show_final_scores()

    def _update_run_lists(self) -> None:
        workspace = self.controller.workspace
        if workspace is None or not self.isVisible():
            return
        method = self.structure_box.currentData() or workspace.active_method
        self.structure_box.clear()
        for key in workspace.configuration.runs:
            self.structure_box.addItem(STRUCTURE_NAMES[key], key)
        self.structure_box.setCurrentIndex(max(self.structure_box.findData(method), 0))
        named = {configuration.name: configuration for configuration in workspace.configurations}
        if self._names[0] not in named:
            self._names[0] = workspace.configuration.name
        for side, name in zip(self.sides, self._names, strict=True):
            side.configuration = named.get(name)
            populate_run_box(side.run_box, workspace)
            for heuristic in HEURISTICS:
                side.run_box.addItem(f"A new run with {heuristic}", heuristic)
            side.run_box.setPlaceholderText("Choose a run")
            side.run_box.setCurrentIndex(list(named).index(name) if side.configuration else -1)
            side.open_button.setEnabled(side.configuration is not None)
        self._start_comparison()

    def _select_run(self, side: ComparisonPane, index: int) -> None:
        assert self.controller.workspace
        choice = side.run_box.itemData(index)
        if isinstance(choice, str):
            base = (
                self.sides[side is self.sides[0]].configuration
                or self.controller.workspace.configuration
            )
            self._add_run(
                side, "Add Run", base.replace_settings(base.settings.replace_heuristic(choice))
            )
            return
        self._assign_configurations({side: choice})

    def _assign_configurations(self, indices: dict[ComparisonPane, int]) -> None:
        assert self.controller.workspace
        for side, index in indices.items():
            self._names[self.sides.index(side)] = self.controller.workspace.configurations[
                index
            ].name
        self._update_run_lists()

    def _start_comparison(self) -> None:
        runs = [side.configuration.runs[self.method] for side in self.sides if side.configuration]
        if runs != self._runs:
            self._clear_comparison()
            self._runs = runs
            self.headline.setText("Running both…" if runs[1:] else "Choose a second run as B.")
            if runs[1:]:
                self.worker.submit_job(
                    partial(find_divergence_step, runs), self._on_divergence_found
                )
                self._divergence_timer.start()
        if not self._divergence_timer.isActive():
            self._show_runs()
        self._show_final_scores()

    def _show_final_scores(self) -> None:
        configurations = [side.configuration for side in self.sides if side.configuration]
        self.final_score_bar.show_runs(configurations if self.comparison else [], self.method)

    def _show_runs(self, step_count: int | None = None) -> None:
        """Show each run after `step_count` steps, or else at its current step."""
        self._divergence_timer.stop()
        for side in self.sides:
            run = side.configuration.runs[self.method] if side.configuration else None
            side.pane.show_run(run, step_count, look_ahead=len(self._runs) < 2)
            if run is None:
                side.pane.view.placeholder = f"Choose run {side.letter} above."
            side.timeline_updater.set_run(
                run, side.configuration.test_traces if side.configuration else None
            )

    def _on_divergence_found(self, step: int | None) -> None:
        """Show the divergence, which is often known long before either run is complete."""
        self._divergence_step = step
        (a, b) = self._runs
        self.worker.submit_job(
            lambda: Comparison.from_models(step, a.get_model(), b.get_model()),
            self._on_comparison_done,
        )
        self.headline.setText(describe_divergence(step))
        self.outcome_label.setText("Running both to the end…")
        self.divergence_button.setEnabled(bool(step))
        self.shrink_button.setEnabled(bool(step))
        if self._restored_step is None:
            self._go_to_divergence()

    def _on_comparison_done(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self._show_final_scores()
        self.outcome_label.setText(describe_comparison(comparison, ("A", "B")))
        for side in self.sides:
            side.pane.changed.emit()  # its number of steps is now known
            side.timeline_updater.poll_run()

    def _go_to_divergence(self) -> None:
        step = self._divergence_step
        self.go_to_step(step - 1 if step else max((len(run.log) for run in self._runs), default=0))

    def go_to_step(self, step_count: int) -> None:
        if self._divergence_timer.isActive():
            self._show_runs(step_count)
            return
        for side in self.sides:
            side.pane.go_to_step(step_count)

    def toggle_focus(self) -> None:
        self.sides[0].pane.toggle_focus()

    def _copy_run_view(self, source: ComparisonPane, target: ComparisonPane) -> None:
        view = source.pane.run_view
        target.pane.set_run_view(
            target.pane.run_view._replace(is_focused=view.is_focused, colour_mode=view.colour_mode)
        )

    def _compare_frames(self) -> None:
        """Explain two different decisions, and make both excerpts show the states of both."""
        first, second = (side.get_decision() for side in self.sides)
        steps = {side.pane.frame.cursor.step for side in self.sides if side.pane.frame}
        if len(steps) > 1 and any(side.pane.worker.is_busy for side in self.sides):
            return
        decisions = [first, second] if first and second and len(steps) == 1 else []
        self.decision_label.setText(describe_decisions(*decisions) if decisions else "")
        self.decision_label.setVisible(bool(self.decision_label.text()))
        words = [
            decision.graph.alphabet.decode_word(decision.graph.get_word(state))
            for decision in decisions
            for state in (decision.step.blue, decision.step.red)
            if state is not None
        ]
        for side in self.sides:
            if (run := side.pane.run) and side.pane.run_view.is_focused:
                states = tuple(state for state in map(run.graph.state, words) if state >= 0)
                side.pane.set_run_view(side.pane.run_view._replace(context_states=states))

    def _select_configuration(self, side: ComparisonPane) -> None:
        if side.configuration:
            self.controller.select_configuration(side.run_box.currentIndex())

    def _show_cursor(self) -> None:
        if frame := self.sides[0].pane.frame:
            self.plot.show_cursor(frame.cursor.step)

    def _show_timelines(self) -> None:
        timelines = [
            side.timeline_updater.timeline
            for side in self.sides
            if side.timeline_updater.timeline is not None
        ]
        self.plot.show_timelines(timelines)
        line_styles = "A (solid, upper)", "B (dashed, hollow, lower)"
        self.summaries.setText(
            "\n".join(
                f"{style}: {timeline.summary}"
                for style, timeline in zip(line_styles, timelines, strict=False)
            )
        )

    def _open_in_learn(self, side: ComparisonPane) -> None:
        if side.configuration and side.pane.run and side.pane.frame:
            method = self.method
            step = side.pane.frame.cursor.step
            self.controller.set_current_step(side.pane.run, step)
            self.controller.select_configuration(side.run_box.currentIndex())
            self.controller.show_step(method, step)

    def _apply_override(self, side: ComparisonPane, override: Override) -> None:
        if side.configuration:
            self._add_run(
                side, "Override Step", side.configuration.create_branch(self.method, override)
            )

    def _add_traces(self, side: ComparisonPane, traces: Sequence[Trace]) -> None:
        if (configuration := side.configuration) and (run := side.pane.run):
            self.file_loader.start_job(
                "Restarting…",
                partial(configuration.add_traces, traces, run),
                partial(self._add_run, side, "Add Traces"),
            )

    def _shrink_sample(self) -> None:
        a, b = (side.configuration for side in self.sides)
        if a and b:
            self.file_loader.shrink_sample(
                partial(reduce_to_divergence, a, b, self.method),
                lambda indices: self._assign_configurations(
                    dict(zip(self.sides, indices, strict=True))
                ),
            )

    def get_progress(self) -> JobProgress | None:
        waiting = [run for run in self._runs if not run.is_complete]
        return get_run_progress(waiting[0]) if waiting and self.worker.is_busy else None

    def cancel_jobs(self) -> None:
        if self.worker.is_busy:
            self._stop_comparison()

    def _stop_comparison(self) -> None:
        label = self.outcome_label if self.divergence_button.isEnabled() else self.headline
        label.setText("Stopped before the end. Choose a run again to go on.")
        self._show_runs()
        self._runs = []
        self.worker.cancel()

    def move_one_step(self, forward: bool) -> None:
        self.go_to_step((self._get_current_step() or 0) + (1 if forward else -1))

    def _get_current_step(self) -> int | None:
        frames = [side.pane.frame for side in self.sides if side.pane.frame]
        return max((frame.cursor.step for frame in frames), default=None)

    def _add_run(
        self, side: ComparisonPane, edit_name: str, configuration: RunConfiguration
    ) -> None:
        (index,) = self.controller.add_configurations(edit_name, configuration, select=False)
        self._assign_configurations({side: index})

    def get_view_state(self) -> dict[str, Any]:
        if self._pending_state:
            return self._pending_state.values
        return {
            "runs": list(self._names),
            "structure": self.structure_box.currentIndex(),
            "step": self._get_current_step(),
            "pane": self.sides[0].pane.get_view_state(),
        }

    def restore_view_state(self, state: ViewState) -> None:
        self._pending_state = None if self.isVisible() else state
        names = state.get_symbols("runs") or []
        if self._pending_state or len(names) != len(self.sides) or not names[0]:
            return
        self._names = list(names)
        state.restore_index("structure", self.structure_box)
        self.sides[0].pane.restore_view_state(state.get_section("pane"))
        self._update_run_lists()
        self._restored_step = state.get_index("step")
        if self._restored_step is not None:
            self.go_to_step(self._restored_step)

    def _discard_pending_state(self) -> None:
        self._pending_state = None
