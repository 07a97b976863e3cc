"""A pane that displays one run. Commands execute on a worker, which returns a frame."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from time import monotonic
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from smviz.algebra.automaton import Automaton
from smviz.core.word_graph import STRUCTURE_NAMES, Method
from smviz.drawing.excerpt import MAX_FULL_GRAPH_STATES, Viewport
from smviz.drawing.figure import Figure
from smviz.drawing.layout import MIN_READABLE_ZOOM
from smviz.drawing.legend import LegendEntry
from smviz.drawing.run_map.colouring import COLOUR_MODE_TITLES, ColourMode
from smviz.drawing.run_map.run_map import RunMap
from smviz.learning.blue_fringe.learner import NO_STEP_LIMIT
from smviz.qt.automaton.panel import AutomatonPanel
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.context_menu import ContextMenu, NodeTarget
from smviz.qt.canvas.figure_view import ANIMATION_MS, FigureView
from smviz.qt.canvas.legend import Legend
from smviz.qt.canvas.map_view import MapView
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.pages.run_view_controls import RunViewControls
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import create_column
from smviz.qt.widgets.canvas_pane import CanvasPane
from smviz.viewmodels.frame import Prediction, RunCursor, RunFrame, RunView
from smviz.viewmodels.run_scene import RunScene
from smviz.viewmodels.stepper import Stepper
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RESULT_NAMES

LOOKAHEAD_SECONDS = 3.0  # time limit for precomputing steps to find a run's length
AUTOMATON_SHARE = 0.75  # of the splitter's width
MIN_LABELLED_WIDTH = 480  # pixels; in a narrower pane the view buttons have only icons


class RunMapView(MapView):
    def get_legend(self) -> Sequence[LegendEntry]:
        """Return the legend without the classes, which the pane lists."""
        return self.graph_map.colouring.legend if isinstance(self.graph_map, RunMap) else ()


class RunPane(CanvasPane):
    """Shows a figure (`view`), a map (`map_view`) or the learned DFA (`automaton_panel`)."""

    changed = Signal()
    """Emitted when the frame changes or more steps have been computed."""
    run_view_changed = Signal()
    monoid_requested = Signal()

    def __init__(self, controller: WorkspaceController, method: Method) -> None:
        title = f"{STRUCTURE_NAMES[method]} → {RESULT_NAMES[method]}"
        view, map_view = FigureView(title), RunMapView(title, controller.create_worker())
        super().__init__(title, view)
        self.view, self.map_view = view, map_view
        self.controller = controller
        self.method = method
        self.run: Run | None = None
        self.frame: RunFrame | None = None
        self.run_view = RunView()
        self.animation_ms = ANIMATION_MS
        self.is_predicting = False
        self.automaton_panel: AutomatonPanel | None = None
        """Created when a DFA is first shown."""
        self._prefers_automaton = False
        self._is_active = False
        self._previous_sizes: list[int] = []
        self._highlights_step = True
        self._is_own_selection = False
        self._map_location: object = None
        self.worker = controller.create_worker()
        self.lookahead_worker = controller.create_worker(low_priority=True)
        self._get_scene: Callable[[], RunScene] | None = None
        self.controls = RunViewControls()
        self.add_tools(self.controls)
        self.class_legend = Legend([])
        """The classes differ between two panes, so the page's legend does not list them."""
        self.class_legend.hide()
        self.add_view(map_view, create_column(self.class_legend, (map_view, 1)))
        self._connect_signals()

    def _connect_signals(self) -> None:
        controller = self.controller
        controller.target_changed.connect(self.request_frame)
        controller.selection_changed.connect(self.request_frame)
        controller.options_changed.connect(self.request_frame)
        controller.annotations_changed.connect(self._show_node_offsets)
        controller.workspace_changed.connect(self._on_workspace_changed)
        self.lookahead_worker.changed.connect(self.changed)
        self.controls.focus_toggled.connect(self.set_focused)
        self.controls.colour_mode_selected.connect(self.set_colour_mode)
        self.controls.result_clicked.connect(self._on_result_clicked)
        for view in self.views:
            view.picked.connect(self._on_node_picked)
            view.shift_clicked.connect(self._try_pair_with_selection)
            view.context_menu_requested.connect(self._add_menu_entries)
        self.view.resized.connect(self.request_frame)
        self.view.stub_clicked.connect(self._expand_stub)
        self.view.dragged.connect(self._store_node_offsets)

    @property
    def shows_automaton(self) -> bool:
        return self.current_view not in (self.view, self.map_view)

    @property
    def is_waiting(self) -> bool:
        """Whether the run or the uncancellable kernel compilation is in progress."""
        return self.lookahead_worker.is_busy or (
            self.worker.is_busy and self.controller.kernel_loader.is_compiling
        )

    def show_run(self, run: Run | None, step: int | None = None, look_ahead: bool = True) -> None:
        """Display a new `run` at `step`, or else at the step stored in its annotations."""
        if run is self.run:
            return
        self.run = run
        self.frame = None
        self._get_scene = None
        self.worker.cancel()
        self.lookahead_worker.cancel()
        self.view.placeholder = "Computing the step…" if run else ""
        self.view.show_figure(Figure())
        self.map_view.show_map(None)
        self.show_view(self.view)
        self._adjust_splitter()
        self.controls.show_result_button(None, False)
        # A small graph stays the figure that the user has watched.
        self._prefers_automaton = run is not None and len(run.graph) > MAX_FULL_GRAPH_STATES
        self.summary.setText(f"{len(run.graph):,} states" if run else "")
        self.note.clear()
        if run:
            self.method = method = run.graph.method
            self.title.setText(f"{STRUCTURE_NAMES[method]} → {RESULT_NAMES[method]}")
            layout_engine = self.controller.layout_engine
            self._get_scene = cache(lambda: RunScene(Stepper(run), layout_engine))
            if self.is_predicting:
                self.set_prediction_mode(True)
            self.go_to_step(run.annotations.current_step if step is None else step)
            if look_ahead:
                self.lookahead_worker.submit_job(partial(self._precompute_steps, run))
        self.changed.emit()

    def _precompute_steps(self, run: Run) -> None:
        run.wait_for_kernel()
        deadline = monotonic() + LOOKAHEAD_SECONDS
        heuristic = run.settings.heuristic
        if isinstance(heuristic, str) or (heuristic and heuristic.is_loaded):
            while monotonic() < deadline and not run.is_complete:
                run.advance_batch()

    def submit_command(self, command: Callable[[Stepper], object], key: str = "") -> None:
        if get_scene := self._get_scene:
            self.worker.submit_job(lambda: command(get_scene().stepper), key=key)
            self.request_frame()

    def request_frame(self) -> None:
        if (get_scene := self._get_scene) and self.run:
            controller = self.controller
            self._update_run_view()
            scale = get_font_scale(self.view)
            size = self.get_view_size()
            request = (
                Viewport(size.width() / scale, size.height() / scale),
                controller.options,
                controller.get_selection_for(self.run.graph.sample),
                controller.target,
                self._highlights_step,
                self.run_view,
            )
            self.worker.submit_job(
                lambda: get_scene().build_frame(*request), self._show_frame, key="frame"
            )

    def _get_search_result(self) -> Automaton | None:
        """Return the best automaton of the latest search on the sample of `run`."""
        workspace = self.controller.workspace
        if workspace and self.run:
            for history in workspace.get_search_histories(self.run.graph.sample)[-1:]:
                return history[-1].scored_automaton
        return None

    def _update_run_view(self) -> None:
        """Update `run_view` and the controls for the languages that now exist."""
        result = self._get_search_result()
        languages: dict[ColourMode, object] = {"target": self.controller.target, "search": result}
        unavailable_modes = [mode for mode, language in languages.items() if language is None]
        self.run_view = self.run_view._replace(search_result=result)
        if self.run_view.colour_mode in unavailable_modes:
            self.run_view = self.run_view._replace(colour_mode="state")
        self.controls.show_view(self.run_view, unavailable_modes)

    def _on_workspace_changed(self) -> None:
        if self._get_search_result() is not self.run_view.search_result:
            self.request_frame()

    def set_run_view(self, run_view: RunView) -> None:
        if run_view != self.run_view:
            self.run_view = run_view
            self.request_frame()
            self.run_view_changed.emit()

    def set_focused(self, is_focused: bool) -> None:
        """Show the excerpt around the step if `is_focused`, and otherwise the whole graph."""
        self.set_run_view(self.run_view._replace(is_focused=is_focused))

    def toggle_focus(self) -> None:
        self.set_focused(not self.run_view.is_focused)

    def set_colour_mode(self, mode: ColourMode) -> None:
        """Show the whole graph, coloured by `mode`."""
        self.set_run_view(self.run_view._replace(is_focused=False, colour_mode=mode))

    def get_view_state(self) -> dict[str, Any]:
        state = {"is_focused": self.run_view.is_focused, "colour_mode": self.run_view.colour_mode}
        if self.automaton_panel:
            return state | {"automaton": self.automaton_panel.get_view_state()}
        return state

    def restore_view_state(self, state: ViewState) -> None:
        modes = (mode for mode in COLOUR_MODE_TITLES if mode == state.get_text("colour_mode"))
        self.set_run_view(RunView(state.get_flag("is_focused", False), next(modes, "state")))
        if values := state.get_section("automaton").values:
            self._get_automaton_panel().set_view_state(values)

    def get_probe_state(self) -> dict[str, Any]:
        """Return the pair of states that the user is trying, as view state."""
        stepper = self._get_scene().stepper if self._get_scene and self.frame else None
        if not (stepper and (states := stepper.probe_states)):
            return {}
        return {"probe": dict(zip(("first", "second"), map(int, states), strict=True))}

    def restore_probe_state(self, state: ViewState) -> None:
        probe, state_count = state.get_section("probe"), len(self.run.graph) if self.run else 0
        first, second = (probe.get_index(key, state_count) for key in ("first", "second"))
        if first is not None and second is not None and not self.is_predicting:
            self.submit_command(lambda stepper: stepper.try_pair(first, second))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.controls.set_compact(self.width() < MIN_LABELLED_WIDTH * get_font_scale(self))

    def go_to_step(self, step: int, red: int | None = None) -> None:
        self.submit_command(lambda stepper: stepper.go_to_step(step, red), key="go to")

    def set_step_highlighting(self, enabled: bool) -> None:
        """Enable or disable the highlighting of the next step in the graph."""
        if enabled != self._highlights_step:
            self._highlights_step = enabled
            self.request_frame()

    def set_prediction_mode(self, enabled: bool) -> None:
        self.is_predicting = enabled
        self.submit_command(lambda stepper: stepper.set_prediction_mode(enabled))

    def submit_prediction(self, prediction: Prediction | None) -> None:
        """Answer the current prompt with `prediction`; None only reveals the outcome."""
        if self.frame and self.frame.prompt:
            step = self.frame.cursor.step
            self.controller.show_status("")
            self.submit_command(lambda stepper: stepper.submit_prediction(step, prediction))

    def finish_run(self) -> None:
        """Compute the remaining steps of the run, then go to the last step."""
        if run := self.run:
            self.lookahead_worker.cancel()
            self.lookahead_worker.submit_job(
                partial(run.extend_log, NO_STEP_LIMIT), self._on_run_finished
            )

    def _on_run_finished(self, _: None) -> None:
        self.go_to_step(NO_STEP_LIMIT)

    def _show_frame(self, frame: RunFrame) -> None:
        self.frame = frame
        node_offsets = (
            self.run.annotations.node_offsets.get(frame.states_left) if self.run else None
        )
        self.view.min_zoom = MIN_READABLE_ZOOM if self.run_view.is_focused else 0
        self.show_view(self._choose_view(frame))
        self._adjust_splitter()
        self.controls.show_result_button(
            self.method if frame.result else None, self.shows_automaton
        )
        self.view.show_figure(frame.figure, frame.transition, self.animation_ms, node_offsets)
        self.view.reveal_node(frame.focus_node)
        if frame.graph_map:
            self.map_view.show_map(frame.graph_map)
            self.class_legend.show_entries(frame.graph_map.colouring.class_legend)
            self.class_legend.setVisible(bool(self.class_legend.entries))
            # The camera stays on a clicked word, although its state's name can be far away.
            location = frame.cursor, frame.focus_node
            if location != self._map_location and not self._is_own_selection:
                self.map_view.reveal_node(frame.focus_node)
            self._map_location = location
        self._is_own_selection = False
        self.summary.setText(frame.summary)
        self._show_note()
        self.changed.emit()

    def _show_note(self) -> None:
        notes = []
        if self.frame and self.current_view is self.view:
            notes.append(self.frame.figure.note)
            if self.frame.figure.highlights.badges:
                notes.append("Green: this trace only.")
        self.note.setText(" ".join(notes).strip())

    def _choose_view(self, frame: RunFrame) -> CanvasView:
        """Return the view for `frame`. A learned DFA replaces the default view of the run."""
        is_default_view = not self.run_view.is_focused and self.run_view.colour_mode == "state"
        is_preferred = self.method == "prefix" and self._prefers_automaton and is_default_view
        if frame.result and self.run and is_preferred:
            panel = self._get_automaton_panel()
            panel.show_language(frame.result, self.run.graph.sample, minimize=False)
            panel.show_path(self.controller.selected_symbols)
            return panel.view
        return self.map_view if frame.graph_map else self.view

    def set_active(self, is_active: bool) -> None:
        super().set_active(is_active)
        self._is_active = is_active
        if not is_active:
            self._adjust_splitter()

    def _adjust_splitter(self) -> None:
        """Widen the pane while it is active and shows a DFA, and restore its width afterwards."""
        splitter = self.parentWidget()
        if not isinstance(splitter, QSplitter):
            return
        sizes, index = splitter.sizes(), splitter.indexOf(self)
        if not (self.shows_automaton and self._is_active):
            if self._previous_sizes:
                splitter.setSizes(self._previous_sizes)
            self._previous_sizes = []
        elif not self._previous_sizes and 0 < sizes[index] < AUTOMATON_SHARE * sum(sizes):
            self._previous_sizes = sizes
            width = round(AUTOMATON_SHARE * sum(sizes))
            splitter.setSizes(
                [width if i == index else sum(sizes) - width for i in range(len(sizes))]
            )

    def _get_automaton_panel(self) -> AutomatonPanel:
        if self.automaton_panel is None:
            panel = self.automaton_panel = AutomatonPanel(self.controller, "Learned DFA")
            panel.legend.hide()  # the page has one legend for all its views
            panel.state_picked.connect(self.controller.select_symbols)
            panel.pane.activated.connect(self.activated)
            self.add_view(panel.view, panel)
        return self.automaton_panel

    def _on_result_clicked(self) -> None:
        if self.method == "interfix":
            self.monoid_requested.emit()
            return
        self._prefers_automaton = not self.shows_automaton
        self.set_run_view(self.run_view._replace(is_focused=False, colour_mode="state"))
        self.request_frame()

    def _add_menu_entries(self, target: object, menu: ContextMenu) -> None:
        if not (isinstance(target, NodeTarget) and self.frame):
            return
        state, frame = target.key, self.frame
        if not frame.prompt and frame.figure.highlights.selected not in (None, state):
            try_pair = partial(self._try_pair_with_selection, state)
            menu.add_entry("Try with the Selected State", try_pair, icon="pair")
        if not self.is_predicting:
            go_to_step = partial(self.submit_command, lambda stepper: stepper.go_to_decision(state))
            menu.add_entry("Go to the Step That Merged or Promoted It", go_to_step, icon="previous")
        is_focused = self.run_view.is_focused
        title = "Show in the Whole Graph" if is_focused else "Focus on It"
        switch_view = partial(self._show_state, state, not is_focused)
        menu.add_entry(title, switch_view, icon="map" if is_focused else "focus")

    def _show_state(self, state: int, is_focused: bool) -> None:
        self._select_state(state)
        self.set_focused(is_focused)

    def _store_node_offsets(self, node_offsets: dict[int, complex]) -> None:
        if self.run and self.frame:
            self.controller.move_states(self.run, self.frame.states_left, node_offsets)

    def _on_node_picked(self, state: int | None) -> None:
        prompt = self.frame.prompt if self.frame else None
        graph_map = self.frame.graph_map if self.frame else None
        name = graph_map.get_name(state) if graph_map and state is not None else state
        if prompt and name is not None and name in prompt.red_states:
            self.submit_prediction(Prediction(name))
        else:
            self._select_state(state)
            self._is_own_selection = self.worker.is_busy

    def _select_state(self, state: int | None) -> None:
        if self.run:
            graph = self.run.graph
            self.controller.select_symbols(
                None if state is None else graph.alphabet.decode_word(graph.get_word(state))
            )

    def _try_pair_with_selection(self, state: int) -> None:
        selected = self.frame.figure.highlights.selected if self.frame else None
        if selected is None:
            self._select_state(state)
        else:
            self.submit_command(lambda stepper: stepper.try_pair(selected, state))

    def _expand_stub(self, state: int) -> None:
        if get_scene := self._get_scene:
            options = self.controller.options
            self.worker.submit_job(lambda: get_scene().expand_stub(state, options))
            self.request_frame()

    def _show_node_offsets(self) -> None:
        if self.run and self.frame:
            offsets = self.run.annotations.node_offsets.get(self.frame.states_left, {})
            self.view.set_node_offsets(offsets)

    def go_to_trial(self, trial_index: int, pair_index: int | None) -> None:
        """Go to a trial of the current step, and a pair of it, as far as they exist."""

        def move_cursor(stepper: Stepper) -> None:
            candidates = None if stepper.is_awaiting_prediction else stepper.get_candidates()
            if candidates and trial_index < len(candidates.red):
                stepper.cursor = RunCursor(stepper.cursor.step, trial_index)
                trial = stepper.get_trial()
                if trial and pair_index is not None and pair_index < len(trial):
                    stepper.cursor = stepper.cursor._replace(pair=pair_index)

        self.submit_command(move_cursor)
