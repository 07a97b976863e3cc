"""A whole DFA, with its options, its transition table and its legends."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from smviz.algebra.language import Language
from smviz.core.alphabet import Word, WordLike
from smviz.core.sample import Sample
from smviz.drawing.automaton.automaton_map import AutomatonMap, AutomatonMarks
from smviz.drawing.automaton.descriptions import describe_omissions, summarize_graph
from smviz.drawing.automaton.diagram import AutomatonDiagram, AutomatonOptions
from smviz.drawing.automaton.graph import AutomatonGraph, build_automaton_graph
from smviz.drawing.automaton.layout import AutomatonLayout, compute_automaton_layout
from smviz.drawing.graphviz import GraphvizProcess
from smviz.qt.automaton.alias_legend import AliasLegend
from smviz.qt.automaton.option_controls import OptionControls
from smviz.qt.automaton.view import AutomatonView
from smviz.qt.canvas.legend import ViewLegend
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    create_column,
    create_splitter,
    create_table_view,
    set_box_layout,
)
from smviz.qt.widgets.buttons import create_icon_button
from smviz.qt.widgets.canvas_pane import CanvasPane
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.automaton_table import TransitionTable
from smviz.viewmodels.automaton_view import list_used_aliases, parse_options

RESIZE_TOLERANCE = 0.2  # a smaller relative change of size keeps the layout


class _Request(NamedTuple):
    language: Language | AutomatonGraph
    sample: Sample | None
    minimize: bool


class _Scene(NamedTuple):
    request: _Request
    size: complex
    layout: AutomatonLayout
    aliases: list[tuple[str, str]]
    note: str


def _build_scene(
    request: _Request,
    graph: AutomatonGraph | None,
    options: AutomatonOptions,
    size: complex,
    graphviz: GraphvizProcess,
) -> _Scene:
    if isinstance(request.language, AutomatonGraph):
        graph = request.language
    elif graph is None:
        graph = build_automaton_graph(request.language, request.sample, request.minimize)
    diagram = AutomatonDiagram(graph, options)
    layout = compute_automaton_layout(diagram, size.real, size.imag, graphviz)
    return _Scene(request, size, layout, list_used_aliases(diagram), describe_omissions(diagram))


class AutomatonPanel(QWidget):
    """Computes its layout on a worker, and only while it is visible."""

    state_picked = Signal(object)
    """The symbols of the shortest word of the state that the user picked, or None."""
    changed = Signal()
    """Another drawing is shown."""

    def __init__(self, controller: WorkspaceController, title: str = "Automaton") -> None:
        super().__init__()
        self.options = AutomatonOptions()
        self.worker = controller.create_worker()
        self.view = AutomatonView(title, controller.create_worker())
        self.automaton_map: AutomatonMap | None = None
        self._graphviz = controller.layout_engine.graphviz
        self._request: _Request | None = None
        self._submitted: tuple[_Request, AutomatonOptions, complex] | None = None
        self._scene: _Scene | None = None
        self._path_word: WordLike | None = None
        self._transformation_word: WordLike | None = None
        self._table_states: list[int] = []
        self.pane = CanvasPane(title, self.view)
        self.controls = OptionControls()
        self.table_button = create_icon_button("table", "Transition table", is_toggle=True)
        self.pane.add_tools(self.controls, self.table_button)
        self.table_model = TableModel()
        self.table = create_table_view(self.table_model, "Transition table")
        self.legend = ViewLegend(self.view)
        self.alias_legend = AliasLegend(3)
        drawing = create_column((self.pane, 1), self.legend, self.alias_legend)
        set_box_layout(self, create_splitter(f"{title} table", (drawing, 2), (self.table, 1)))
        self.table.hide()
        self.controls.changed.connect(self.set_options)
        self.table_button.toggled.connect(self._set_table_visible)
        self.table.clicked.connect(self._on_row_picked)
        self.table.activated.connect(self._on_row_picked)
        self.view.picked.connect(self._on_key_picked)
        self.view.resized.connect(self._request_scene)

    @property
    def graph(self) -> AutomatonGraph | None:
        return self._scene.layout.diagram.graph if self._scene else None

    def show_language(
        self,
        language: Language | AutomatonGraph | None,
        sample: Sample | None = None,
        minimize: bool = True,
    ) -> None:
        """Show the DFA of `language`, or nothing. The parameters are `build_automaton_graph`'s.

        `language` must be immutable, because a worker reads it. A graph is shown as it is.
        """
        request = None if language is None else _Request(language, sample, minimize)
        if request == self._request:
            return
        previous, self._request = self._request, request
        # The old drawing stays until the new one is ready if both count the same traces.
        is_same_sample = request and previous and sample is not None and previous.sample is sample
        if not is_same_sample:
            self.worker.cancel()
            self._submitted = None
            self._show_scene(None)
            if previous:  # a count means nothing for another sample
                self.set_options(replace(self.options, min_frequency=0))
        self._request_scene()

    def show_path(self, word: WordLike | None) -> None:
        """Highlight the path of `word` from the start state."""
        self._path_word = word
        self._update_map()

    def show_transformation(self, word: WordLike | None) -> None:
        """Draw an arrow from each state to the state that `word` reaches from it."""
        self._transformation_word = word
        self._update_map()

    def set_options(self, options: AutomatonOptions) -> None:
        self.options = options
        self.controls.show_options(options)
        self._request_scene()

    def get_view_state(self) -> dict[str, Any]:
        return asdict(self.options) | {"show_table": self.table_button.isChecked()}

    def set_view_state(self, state: object) -> None:
        """Restore a result of `get_view_state`. Missing or invalid values give the defaults."""
        values = (state if isinstance(state, ViewState) else ViewState(state)).values
        self.table_button.setChecked(values.get("show_table") is True)
        self.set_options(parse_options(values))

    def showEvent(self, event: QShowEvent) -> None:
        self.view.resize_timer.start()

    def _request_scene(self) -> None:
        request = self._request
        if request is None or not self.isVisible() or self.view.resize_timer.isActive():
            return
        size = complex(self.view.width(), self.view.height()) / get_font_scale(self)
        if self._submitted and self._submitted[:2] == (request, self.options):
            change = size - self._submitted[2]
            relative_change = max(abs(change.real) / size.real, abs(change.imag) / size.imag)
            if relative_change < RESIZE_TOLERANCE or not self.view.is_fitted:
                return
        self._submitted = request, self.options, size
        graph = self.graph if self._scene and self._scene.request == request else None
        work = partial(_build_scene, request, graph, self.options, size, self._graphviz)
        self.worker.submit_job(work, self._show_scene, key="scene")

    def _show_scene(self, scene: _Scene | None) -> None:
        self._scene = scene
        self.controls.show_graph(self.graph)
        self.pane.summary.setText(summarize_graph(self.graph) if self.graph else "")
        self.pane.note.setText(scene.note if scene else "")
        self.alias_legend.show_entries(scene.aliases if scene else ())
        self._update_map()

    def _normalize_word(self, word: WordLike | None) -> Word | None:
        if word is None or self.graph is None:
            return None
        return self.graph.alphabet.normalize_word(word, allow_unknown=True)

    def _update_map(self) -> None:
        marks = AutomatonMarks(
            self._normalize_word(self._path_word), self._normalize_word(self._transformation_word)
        )
        current = self.automaton_map
        if current and self._scene and current.content_key == (self._scene.layout, marks):
            return
        self.automaton_map = AutomatonMap(self._scene.layout, marks) if self._scene else None
        self.view.show_map(self.automaton_map)
        self._update_table()
        self.changed.emit()

    def _set_table_visible(self, is_visible: bool) -> None:
        self.table.setVisible(is_visible)
        self._update_table()

    def _update_table(self) -> None:
        if self.automaton_map is None or not self.table_button.isChecked():
            self.table_model.set_rows(0, lambda _: TableRow(()))
            return
        table, last_states = TransitionTable(self.automaton_map), self.automaton_map.path[-1:]
        scroll_position = self.table.verticalScrollBar().value()
        self._table_states = table.states
        self.table_model.headers = tuple(table.headers)
        self.table_model.set_rows(
            len(table.states),
            lambda row: TableRow(table.get_cells(row), table.states[row] in last_states),
        )
        self.table.resizeColumnsToContents()
        self.table.verticalScrollBar().setValue(scroll_position)

    def _on_row_picked(self, index: QModelIndex) -> None:
        state = self._table_states[index.row()]
        self.view.reveal_node(state)
        self._on_key_picked(state)

    def _on_key_picked(self, key: int | None) -> None:
        graph = self.graph
        if graph and (key is None or key >= 0):
            word = None if key is None else graph.access_words.get(key)
            symbols = None if word is None else graph.alphabet.decode_word(word)
            self.show_path(symbols)
            self.state_picked.emit(symbols)
