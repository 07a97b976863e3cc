"""The owner of the workspace, the selection and the view options."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoGroup

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.word_graph import Method
from smviz.debugging.target import TargetLanguage
from smviz.drawing.graphviz import GraphvizProcess
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.sources import DisplayOptions
from smviz.learning.kernel_loader import KernelLoader
from smviz.learning.search import SearchEntry
from smviz.qt.controllers.minimum_store import MinimumStore
from smviz.qt.controllers.sample_edit_queue import SampleEditQueue
from smviz.qt.controllers.undo_history import UndoHistory
from smviz.qt.worker import Worker
from smviz.viewmodels.frame import WordSelection
from smviz.workspace.checkpoint import WorkspaceCheckpoint
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RunConfiguration
from smviz.workspace.workspace import Fingerprint, Lecture, LectureScene, Workspace

if TYPE_CHECKING:
    from smviz.experiments.definition import ExperimentDefinition
    from smviz.experiments.outcomes import RunOutcome


class WorkspaceController(QObject):
    """Makes every change to the workspace, and emits every signal about it.

    Views read its state and call its methods. A method that the user can undo makes its change
    inside `_record_edit`.
    """

    workspace_opened = Signal()
    """Emitted after the other signals of `open_workspace`."""
    scene_closed = Signal()
    """Emitted before a workspace of the user replaces that of a scene."""
    configuration_changed = Signal()
    workspace_changed = Signal()
    """The list of configurations, the current one, or the saved state changed."""
    annotations_changed = Signal()
    """The bookmarks or node offsets of a run changed."""
    target_changed = Signal()
    drawing_changed = Signal()
    """`drawing` was edited, or restored by undo or redo."""
    selection_changed = Signal()
    options_changed = Signal()
    configuration_removed = Signal(object)
    """Carries the `RunConfiguration`."""
    step_requested = Signal(object)
    """Carries the number of steps of the active run that the Learn page is to show."""
    inspection_requested = Signal(object)
    """Carries the `LanguageSource` that the Monoid page is to show."""
    pair_opened = Signal(object)
    """Carries the names of the two configurations that the Compare page is to show next."""
    jobs_changed = Signal()
    """A job of any worker was submitted, finished or cancelled."""
    failed = Signal(object)
    noticed = Signal(object)
    retried = Signal()
    status_message = Signal(str)

    def __init__(self, parent: QObject, graphviz: GraphvizProcess | None = None) -> None:
        super().__init__(parent)
        self.layout_engine = LayoutEngine(graphviz)
        self.kernel_loader = KernelLoader()
        self.minimum_store = MinimumStore(self)
        self.workspace: Workspace | None = None
        """The workspace on screen: `user_workspace`, or a temporary copy of a scene's."""
        self.user_workspace: Workspace | None = None
        """The workspace that is saved, and that holds the lecture."""
        self.language_source: LanguageSource | None = None
        """As `Workspace.language_source`, but also available before a workspace is open."""
        self.selection: WordSelection | None = None
        self.options = DisplayOptions()
        self.history = UndoHistory(self, self._restore_checkpoint)
        self._scene_history = UndoHistory(self, self._restore_checkpoint)
        self.undo_group = QUndoGroup(self)
        """Its active stack is the history of the workspace on screen."""
        self.undo_group.addStack(self._scene_history)
        self.undo_group.addStack(self.history)
        self.undo_group.setActiveStack(self.history)
        self.workers: list[Worker] = []
        self.write_worker = self.create_worker()
        self.load_worker = self.create_worker()
        """Builds workspaces and configurations."""
        self._edit_queue = SampleEditQueue(self.load_worker, self._apply_sample_edit)
        self._view_getters: dict[str, Callable[[], dict[str, Any]]] = {}

    def create_worker(self, low_priority: bool = False) -> Worker:
        """Return a worker whose errors are reported, and which is closed with the window."""
        worker = Worker(self, low_priority)
        worker.failed.connect(self.failed)
        worker.retried.connect(self.retried)
        worker.changed.connect(self.jobs_changed)
        self.workers.append(worker)
        return worker

    @property
    def configuration(self) -> RunConfiguration | None:
        return self.workspace.configuration if self.workspace else None

    @property
    def target(self) -> TargetLanguage | None:
        return self.workspace.target if self.workspace else None

    @property
    def drawing(self) -> DrawnAutomaton | None:
        return self.workspace.drawing if self.workspace else None

    def run_after_edit(self, callback: Callable[[], object]) -> None:
        """Call `callback` now, or once the pending sample edits are in the workspace."""
        if pending := self._edit_queue.pending:
            pending.callbacks.append(callback)
        else:
            callback()

    def open_workspace(self, workspace: Workspace) -> None:
        """Replace the workspace and clear the history.

        A workspace without a file keeps the previous one's language, drawing and lecture.
        """
        if self.user_workspace:
            workspace.inherit_parts(self.user_workspace)
        elif not workspace.path:
            workspace.language_source = workspace.language_source or self.language_source
        if self.is_showing_scene:
            self.scene_closed.emit()
        self.user_workspace = workspace
        self.history.clear()
        self._show_workspace(workspace)

    @property
    def is_showing_scene(self) -> bool:
        return self.workspace is not self.user_workspace

    @property
    def lecture(self) -> Lecture:
        return self.user_workspace.lecture if self.user_workspace else Lecture()

    def set_lecture(self, edit_name: str, lecture: Lecture) -> None:
        """Replace the lecture, as an edit of `user_workspace` even while a scene is shown."""
        if workspace := self.user_workspace:
            before = WorkspaceCheckpoint(workspace)
            workspace.lecture = lecture
            self.history.record_edit(edit_name, before, WorkspaceCheckpoint(workspace))
            self.workspace_changed.emit()

    def show_scene(self, scene: LectureScene) -> None:
        """Show a copy of the workspace of `scene`. `user_workspace` and its history are kept."""
        self.capture_view_state()
        self._show_workspace(scene.workspace.create_copy())

    def close_scene(self) -> None:
        """Return to `user_workspace`, with the views that it had before `show_scene`."""
        if self.user_workspace and self.is_showing_scene:
            self.scene_closed.emit()
            self._show_workspace(self.user_workspace)

    @property
    def _active_history(self) -> UndoHistory:
        return self._scene_history if self.is_showing_scene else self.history

    def _show_workspace(self, workspace: Workspace) -> None:
        self.set_selection(None)  # two scenes can share a sample, whose panel then keeps its row
        self.workspace = workspace
        self.language_source = workspace.language_source
        self._scene_history.clear()
        self.undo_group.setActiveStack(self._active_history)
        self._emit_configuration_changed(None)
        self.target_changed.emit()
        self.workspace_opened.emit()

    def select_configuration(self, index: int) -> None:
        assert self.workspace
        previous = self.workspace.configuration
        self.workspace.select_configuration(index)
        self._emit_configuration_changed(previous)

    def remove_configuration(self) -> None:
        """Remove the current configuration, unless it is the only one."""
        if self.workspace and len(self.workspace.configurations) > 1:
            removed = self.workspace.configuration
            with self._record_edit("Remove Run") as workspace:
                workspace.remove_configuration(workspace.current_index)
            self._emit_configuration_changed(removed)
            self.configuration_removed.emit(removed)

    def capture_view_state(self) -> None:
        """Store the state of every view in `Workspace.view_state`."""
        if self.workspace:
            self.workspace.view_state = {name: get() for name, get in self._view_getters.items()}

    def mark_saved(
        self, path: Path | None, fingerprint: Fingerprint, file_digest: str | None = None
    ) -> None:
        """Record that the workspace was written to `path` while it had `fingerprint`."""
        assert self.user_workspace
        self.user_workspace.path = path
        self.user_workspace.file_digest = file_digest
        self.user_workspace.saved_fingerprint = fingerprint
        self.workspace_changed.emit()

    def report_error(self, error: InputError) -> None:
        self.failed.emit(error)

    def show_notice(self, notice: object) -> None:
        """Show a `Notice` in the message bar. Any thread may call this."""
        self.noticed.emit(notice)

    def show_status(self, text: str) -> None:
        self.status_message.emit(text)

    def set_target(self, target: TargetLanguage | None) -> None:
        if self.workspace and target is not self.target:
            with self._record_edit("Set Target" if target else "Clear Target") as workspace:
                workspace.target = target
            self.target_changed.emit()
            self.workspace_changed.emit()

    def edit_drawing(
        self, name: str, drawing: DrawnAutomaton, is_continuation: bool = False
    ) -> None:
        """Store `drawing` as the edit `name`. A continuation joins the last entry of that name."""
        assert self.workspace
        before = WorkspaceCheckpoint(self.workspace)
        self.workspace.drawing = drawing
        after = WorkspaceCheckpoint(self.workspace)
        if not (is_continuation and self._active_history.extend_last_edit(name, after)):
            self._active_history.record_edit(name, before, after)
        self.drawing_changed.emit()
        self.workspace_changed.emit()

    def set_selection(self, selection: WordSelection | None) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    @property
    def selected_symbols(self) -> tuple[str, ...] | None:
        selection, configuration = self.selection, self.configuration
        return (
            configuration.sample.alphabet.decode_word(selection.word)
            if selection and configuration
            else None
        )

    def select_symbols(self, symbols: Sequence[str] | None) -> None:
        """Select the word `symbols`, or nothing if the sample lacks one of them."""
        self.set_selection(
            WordSelection.from_symbols(symbols, self.configuration.sample)
            if self.configuration
            else None
        )

    def get_selection_for(self, sample: Sample) -> WordSelection | None:
        """Return the selection, translated to the alphabet of `sample`."""
        if (
            self.selection is None
            or self.configuration is None
            or sample is self.configuration.sample
        ):
            return self.selection
        return WordSelection.from_symbols(
            self.selected_symbols, sample, self.selection.trace is not None
        )

    def submit_write(
        self, path: Path, write: Callable[[], object], on_done: Callable[[], object] = lambda: None
    ) -> None:
        """Call `write` on a worker, then `on_done`. The window does not close meanwhile."""

        def on_finished(_: object) -> None:
            self.status_message.emit(f"Saved {path}")
            on_done()

        self.write_worker.submit_job(write, on_finished)

    def set_options(self, options: DisplayOptions) -> None:
        self.options = options
        self.options_changed.emit()

    def redraw_figures(self) -> None:
        self.options_changed.emit()

    def add_configurations(
        self, edit_name: str, *configurations: RunConfiguration, select: bool = True
    ) -> list[int]:
        """Add `configurations` as one edit and return their indices; `select` shows the first."""
        with self._record_edit(edit_name) as workspace:
            previous = workspace.configuration
            indices = [workspace.add_configuration(item) for item in configurations]
            if select:
                workspace.select_configuration(indices[0])
        if select:
            self._emit_configuration_changed(previous)
        else:
            self.workspace_changed.emit()
        return indices

    @property
    def is_edit_pending(self) -> bool:
        return self._edit_queue.pending is not None

    def edit_sample(self, change: Callable[[Sample], Sample]) -> None:
        """Apply `change` to the sample, including its pending edits, and rebuild the graphs."""
        configuration = self.configuration
        if configuration is None:
            return
        pending = self._edit_queue.pending
        sample = pending.samples[-1] if pending else configuration.sample
        try:
            edited = configuration.renumber_lines(change(sample))
        except InputError as error:
            self.report_error(error)
            return
        if edited is not sample:
            self._edit_queue.submit_sample(configuration, edited)

    def _apply_sample_edit(
        self, base: RunConfiguration, edited: RunConfiguration
    ) -> RunConfiguration:
        with self._record_edit("Edit Sample") as workspace:
            previous = workspace.configuration
            for method, run in edited.runs.items():
                run.inherit_node_offsets(base.runs[method])
            workspace.replace_configuration(base, edited)
        self._emit_configuration_changed(previous)
        return workspace.configuration

    def move_states(self, run: Run, states_left: int, offsets: Mapping[int, complex]) -> None:
        """Store `offsets`, by state, for the steps of `run` that have `states_left` states."""
        with self._record_edit("Move State"):
            run.annotations.node_offsets.setdefault(states_left, {}).update(offsets)
        self._emit_annotations_changed()

    def reset_positions(self) -> None:
        """Discard the node offsets of the current configuration."""
        with self._record_edit("Reset Positions") as workspace:
            for run in workspace.configuration.runs.values():
                run.annotations.node_offsets.clear()
        self._emit_annotations_changed()

    def toggle_bookmark(self, run: Run, step: int) -> None:
        name = "Remove Bookmark" if step in run.annotations.bookmarks else "Add Bookmark"
        with self._record_edit(name):
            run.annotations.bookmarks ^= {step}
        self._emit_annotations_changed()

    def undo_edit(self) -> None:
        self.run_after_edit(self.undo_group.undo)

    def redo_edit(self) -> None:
        self.run_after_edit(self.undo_group.redo)

    @contextmanager
    def _record_edit(self, name: str) -> Iterator[Workspace]:
        """Record the block's changes to the workspace as one undo entry called `name`."""
        assert self.workspace
        before = WorkspaceCheckpoint(self.workspace)
        previous_runs = self.workspace.runs
        yield self.workspace
        self.workspace.release_removed_runs(previous_runs)
        self._active_history.record_edit(name, before, WorkspaceCheckpoint(self.workspace))

    def _restore_checkpoint(self, checkpoint: WorkspaceCheckpoint) -> None:
        assert self.workspace
        previous = self.workspace.configuration
        previous_target = self.workspace.target
        previous_drawing = self.workspace.drawing
        previous_runs = self.workspace.runs
        checkpoint.restore_workspace(self.workspace)
        self.workspace.release_removed_runs(previous_runs)
        if self.workspace.configuration is not previous:
            self._emit_configuration_changed(previous)
        if self.workspace.target is not previous_target:
            self.target_changed.emit()
        if self.workspace.drawing != previous_drawing:
            self.drawing_changed.emit()
        self._emit_annotations_changed()

    def _emit_configuration_changed(self, previous: RunConfiguration | None) -> None:
        if not (previous and self.configuration and previous.sample is self.configuration.sample):
            self.selection = None
        self.configuration_changed.emit()
        self.workspace_changed.emit()

    def _emit_annotations_changed(self) -> None:
        self.annotations_changed.emit()
        self.workspace_changed.emit()

    def set_current_step(self, run: Run, step: int) -> None:
        run.annotations.current_step = step

    def set_active_method(self, method: Method) -> None:
        if self.workspace:
            self.workspace.active_method = method

    def show_step(self, method: Method, step: int) -> None:
        """Show the run of `method` on the Learn page, after `step` steps."""
        self.set_active_method(method)
        self.step_requested.emit(step)

    def inspect_language(self, source: LanguageSource) -> None:
        self.inspection_requested.emit(source)

    def set_language_source(self, source: LanguageSource | None) -> None:
        self.language_source = source
        if self.workspace:
            self.workspace.language_source = source
            self.workspace_changed.emit()

    def store_search_history(self, history: Sequence[SearchEntry], is_final: bool) -> None:
        assert self.workspace
        self.workspace.store_search_history(history)
        if is_final:
            self.workspace_changed.emit()

    def set_experiment(self, edit_name: str, definition: "ExperimentDefinition") -> None:
        if self.workspace and definition is not self.workspace.experiment:
            with self._record_edit(edit_name) as workspace:
                workspace.experiment = definition
            self.workspace_changed.emit()

    def store_experiment_outcomes(
        self, workspace: Workspace, outcomes: Mapping[str, "RunOutcome"]
    ) -> None:
        """Add `outcomes` to `workspace`, which need not be on screen. This is not an edit."""
        workspace.experiment_outcomes = {**workspace.experiment_outcomes, **outcomes}
        self.workspace_changed.emit()

    def open_experiment_run(
        self, configurations: Sequence[RunConfiguration], target: TargetLanguage | None
    ) -> None:
        """Add `configurations`, select the first and set `target`, as one edit.

        A second configuration is the baseline, with which the Compare page compares the first.
        """
        with self._record_edit("Open Experiment Run") as workspace:
            previous = workspace.configuration
            indices = [workspace.add_configuration(item) for item in configurations]
            workspace.select_configuration(indices[0])
            workspace.target = target
        self._emit_configuration_changed(previous)
        self.target_changed.emit()
        if len(set(indices)) == 2:
            self.pair_opened.emit([workspace.configurations[i].name for i in reversed(indices)])

    def register_view(self, name: str, get_state: Callable[[], dict[str, Any]]) -> None:
        """Have `capture_view_state` store the result of `get_state` under `name`."""
        self._view_getters[name] = get_state

    def mark_sample_saved(self, sample: Sample) -> None:
        """Record that `sample` was written to a trace file."""
        if self.workspace and self.workspace.configuration.sample is sample:
            self.workspace.mark_sample_saved()
            self.workspace_changed.emit()

    def close(self) -> None:
        self.undo_group.blockSignals(True)  # a stack's destructor would signal to deleted actions
        for worker in self.workers:
            worker.cancel()
        self.kernel_loader.close()
        self.layout_engine.graphviz.close()
        for worker in self.workers:
            worker.close()
