"""The row that selects a language, and the jobs that load and inspect it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QPushButton, QWidget

from smviz.core.word_graph import Method
from smviz.formats.import_options import ImportOptions
from smviz.qt.actions import ActionRegistry
from smviz.qt.controllers.expression_syntax import read_expression
from smviz.qt.controllers.language_import import read_language_file
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.import_request import ImportRole
from smviz.qt.monoid.operator_button import OperatorButton
from smviz.qt.monoid.source_tools import SourceTools
from smviz.qt.widgets.builders import create_label, set_accessible_name, set_box_layout
from smviz.qt.widgets.progress_indicator import JobProgress, get_run_progress
from smviz.viewmodels.inspection import (
    CayleyViewModel,
    Inspection,
    build_learned_view_model,
    inspect_language,
)
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run

LEARNED_SOURCE_TITLES: dict[Method, str] = {
    "interfix": "The learned monoid",
    "prefix": "The learned DFA",
}
MAX_EDIT_DELAY_MS = 100
"""How long the views keep the previous drawing's monoid instead of showing a placeholder."""
MIN_FULL_WIDTH = 1000
"""The pixels below which the row hides some tools, to leave the expression enough width."""
DRAWING_ITEM = "drawing"
"""The data of the item for the workspace's drawing, while another language is the source."""


class SourceBar(QFrame):
    """`options_row` is appended to the row."""

    source_changed = Signal(object, object)
    """Carries the `LanguageSource` and its learned graphs' `CayleyViewModel`, or None for each."""
    inspected = Signal(object)
    """Carries the `Inspection` of the latest source."""
    stopped = Signal(str)
    """Carries the reason why no inspection follows."""
    drawing_shown = Signal(object)
    """Carries the inspected `DrawnAutomaton` before its language is known, or None."""

    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, options_row: QWidget
    ) -> None:
        super().__init__()
        self.controller = controller
        self.worker = controller.create_worker()
        self.source: LanguageSource | None = None
        self._is_source_outdated = False
        """Whether the drawing was edited after `source` was loaded."""
        self._before_drawing: tuple[int, LanguageSource | None] = 0, None
        """The item and the controller's source to return to if the drawing is undone."""
        self._deferred_source: LanguageSource | None = None
        self._defer_timer = QTimer(self, singleShot=True, interval=MAX_EDIT_DELAY_MS)
        self._defer_timer.timeout.connect(self._emit_deferred_source)
        self._pending_run: Run | None = None
        self._is_inspected = False
        self._retry: Callable[[], None] = self.load_selected_source
        self.source_box = set_accessible_name(QComboBox(), "What to inspect")
        for method, title in LEARNED_SOURCE_TITLES.items():
            self.source_box.addItem(title, method)
        self.expression_field = set_accessible_name(
            QLineEdit(placeholderText="Type an expression: (ab)*"), "Expression"
        )
        self.symbols_field = set_accessible_name(
            QLineEdit(placeholderText="more letters"), "Alphabet"
        )
        self.symbols_field.setFixedWidth(100)
        self.resume_button = QPushButton("Resume")
        self.resume_button.hide()
        self.operator_button = OperatorButton(self.expression_field)
        self.tools = SourceTools(commands)
        fields = (self.expression_field, 1), self.operator_button, self.symbols_field
        parts = create_label("Inspect"), self.source_box, *fields, self.resume_button, self.tools
        set_box_layout(self, *parts, options_row, across=True, spacing=6)
        self.setContentsMargins(9, 2, 6, 2)

        self.source_box.activated.connect(self.load_selected_source)
        self.resume_button.clicked.connect(lambda: self._retry())
        self.worker.failed.connect(self._on_loading_stopped)
        for field in self.expression_field, self.symbols_field:
            field.returnPressed.connect(lambda: self.load_expression())
        self.expression_field.textChanged.connect(self._update_expression_style)
        controller.workspace_opened.connect(self._on_workspace_opened)
        controller.drawing_changed.connect(self._on_drawing_changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tools.set_narrow(self.width() < MIN_FULL_WIDTH)

    def clear_source(self) -> None:
        """Cancel any job, and emit `source_changed` with no source."""
        self.worker.cancel()
        self._set_source(None, None)

    def select_method(self, method: Method) -> None:
        """Select the result of the run of `method`, without loading it."""
        self.source_box.setCurrentIndex(self.source_box.findData(method))

    def load_selected_source(self) -> None:
        """Inspect the source that is selected in `source_box`."""
        configuration, method = self.controller.configuration, self.source_box.currentData()
        self.expression_field.setModified(False)
        self.clear_source()
        if method is None and (source := self.controller.language_source):
            self.load_source(source)
        elif method == DRAWING_ITEM:
            self._on_drawing_changed()
        elif configuration and (run := configuration.runs.get(method)):
            self._start_loading(partial(LanguageSource.from_run, run), run)
        elif configuration:
            self.stopped.emit("The interfix graph was left out for its size")

    def load_source(self, source: LanguageSource) -> None:
        self._start_loading(lambda: source)

    def _on_workspace_opened(self) -> None:
        self._before_drawing = 0, None
        self._update_source_box()

    def _on_drawing_changed(self) -> None:
        drawing, source = self.controller.drawing, self.source
        stored = self.controller.language_source
        is_drawing_stored = stored is not None and stored.kind == "drawing"
        if drawing is None:
            index, previous = self._before_drawing
            self.controller.set_language_source(previous if is_drawing_stored else stored)
            self._update_source_box()
            if self._is_source_outdated or (source and source.kind == "drawing"):
                self.source_box.setCurrentIndex(
                    index if previous else min(index, len(LEARNED_SOURCE_TITLES) - 1)
                )
                self.load_selected_source()
            return
        if not is_drawing_stored:
            index = min(self.source_box.currentIndex(), len(LEARNED_SOURCE_TITLES))
            self._before_drawing = index, stored
        self.expression_field.setModified(False)
        self.drawing_shown.emit(drawing)
        shown = source.drawing if source and source.kind == "drawing" else None
        if source and shown and shown.has_same_graph(drawing) and not self.worker.is_busy:
            self.source = replace(source, drawing=drawing)
            self.controller.set_language_source(self.source)
        else:
            self._is_source_outdated = True
            self._start_loading(partial(LanguageSource.from_drawing, drawing))

    def load_file(self, path: Path, options: ImportOptions | None = None) -> None:
        notify = self.controller.show_notice
        self._start_loading(
            partial(read_language_file, path, ImportRole.AUTOMATON, options, notify)
        )

    def load_expression(self, on_done: Callable[[], object] = lambda: None) -> None:
        """Inspect the typed expression, and call `on_done` once it is parsed."""

        def on_parsed() -> None:
            self.expression_field.setModified(False)
            on_done()

        if text := self.expression_field.text().strip():
            retry, notify = partial(self.load_expression, on_done), self.controller.show_notice
            read = partial(read_expression, text, self.symbols_field.text(), retry, notify)
            self._start_loading(read, on_loaded=on_parsed)

    def get_progress(self) -> JobProgress | None:
        if not self.worker.is_busy:
            return None
        run = self._pending_run
        return get_run_progress(run) if run else JobProgress("Inspecting…")

    def cancel_job(self) -> None:
        if self.worker.is_busy:
            self.worker.cancel()
            self._on_loading_stopped()

    def _start_loading(
        self,
        get_source: Callable[[], LanguageSource],
        run: Run | None = None,
        on_loaded: Callable[[], object] = lambda: None,
    ) -> None:
        def load_source() -> tuple[LanguageSource, CayleyViewModel | None]:
            source = get_source()
            return source, build_learned_view_model(source)

        def on_done(result: tuple[LanguageSource, CayleyViewModel | None]) -> None:
            self._on_source_loaded(*result)
            on_loaded()

        self.worker.cancel()
        self._pending_run, self._deferred_source = run, None
        self._retry = partial(self._start_loading, get_source, run, on_loaded)
        self.resume_button.hide()
        self.worker.submit_job(load_source, on_done)

    def _set_source(self, source: LanguageSource | None, learned: CayleyViewModel | None) -> None:
        self.drawing_shown.emit(source.drawing if source and source.kind == "drawing" else None)
        self._emit_source(source, learned)

    def _emit_source(self, source: LanguageSource | None, learned: CayleyViewModel | None) -> None:
        self.source, self._deferred_source = source, None
        self._is_inspected = self._is_source_outdated = False
        self.resume_button.hide()
        self._update_expression_style()
        self.source_changed.emit(source, learned)

    def _update_expression_style(self) -> None:
        """Dim an earlier expression while another language is inspected."""
        field, source = self.expression_field, self.source
        is_unused = source is not None and source.kind != "expression" and not field.isModified()
        kind = "unused" if is_unused and field.text() else ""
        if field.property("kind") != kind:
            field.setProperty("kind", kind)
            field.setToolTip("Not inspected now. Press Return to inspect it" if kind else "")
            field.style().polish(field)

    def _on_source_loaded(self, source: LanguageSource, learned: CayleyViewModel | None) -> None:
        if source.run is None:
            self.controller.set_language_source(source)
            self._update_source_box()
            self.source_box.setCurrentIndex(len(LEARNED_SOURCE_TITLES))
        self._pending_run = None
        if (
            self._is_source_outdated
            and self.source
            and self.source.kind == source.kind == "drawing"
        ):
            self._deferred_source = source
            self._defer_timer.start()
        else:
            self._set_source(source, learned)
        self.worker.submit_job(partial(inspect_language, source), self._on_inspected)

    def _emit_deferred_source(self) -> None:
        if self._deferred_source:
            self._set_source(self._deferred_source, None)

    def _on_inspected(self, inspection: Inspection) -> None:
        self._emit_deferred_source()
        self._is_inspected = True
        self.inspected.emit(inspection)

    def _on_loading_stopped(self) -> None:
        self._emit_deferred_source()
        if self._is_source_outdated:
            self._emit_source(None, None)
        if not self._is_inspected:
            self.resume_button.show()
            self.stopped.emit("Stopped before the end")

    def _update_source_box(self) -> None:
        """List the controller's `language_source` and `drawing` after the learned results."""
        source, box = self.controller.language_source, self.source_box
        items: list[tuple[str, str | None]] = [(f"The {source.kind}", None)] if source else []
        if self.controller.drawing and not (source and source.kind == "drawing"):
            items.append(("The drawing", DRAWING_ITEM))
        index = box.currentIndex()
        while box.count() > len(LEARNED_SOURCE_TITLES):
            box.removeItem(box.count() - 1)
        for title, data in items:
            box.addItem(title, data)
        box.setCurrentIndex(min(index, box.count() - 1))
