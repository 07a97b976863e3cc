"""Steps through the construction of the transition monoid from the minimal DFA."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSlider, QSpinBox

from smviz.algebra.construction import MonoidConstruction
from smviz.qt.automaton.panel import AutomatonPanel
from smviz.qt.commands import Command
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.monoid.algebra_view import AlgebraContext, AlgebraView
from smviz.qt.widgets.builders import (
    LayoutItem,
    create_column,
    create_label,
    create_row,
    create_splitter,
    create_table_view,
    create_tool_button,
    set_accessible_name,
    set_box_layout,
    set_splitter_ratios,
)
from smviz.qt.widgets.canvas_pane import PaneHeader
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.construction_scene import ConstructionScene
from smviz.viewmodels.inspection import Inspection

PLAY_INTERVAL_MS = 1200
MIN_THREE_COLUMN_WIDTH = 660  # pixels at font scale 1
TABLE_RATIOS = [5, 2]  # the elements and the relations
PLAYBACK_COMMANDS = Command.START, Command.STEP_BACK, Command.PLAY, Command.STEP, Command.END


class ConstructionView(AlgebraView):
    def __init__(self, context: AlgebraContext) -> None:
        super().__init__(context)
        self.construction: MonoidConstruction | None = None
        self.scene: ConstructionScene | None = None
        self.automaton_panel = panel = AutomatonPanel(context.controller, "Minimal DFA")
        panel.set_options(replace(panel.options, state_labels="numbers"))
        for widget in panel.controls, panel.table_button, panel.legend:
            widget.hide()
        self.view = panel.view
        self.element_model, self.relation_model = TableModel(), TableModel("Relation")
        self.element_table = create_table_view(self.element_model, "Elements")
        self.relation_table = create_table_view(self.relation_model, "Relations")
        self.relation_table.horizontalHeader().hide()
        for table in self.element_table, self.relation_table:
            table.setSelectionMode(table.SelectionMode.NoSelection)
        self.element_header, self.relation_header = PaneHeader("Elements"), PaneHeader("Relations")
        self.explanation_view = ExplanationView("Step")
        self.slider = set_accessible_name(QSlider(Qt.Orientation.Horizontal), "Timeline")
        self.step_box = set_accessible_name(QSpinBox(), "Step number")
        self.step_box.setKeyboardTracking(False)
        self.timer = QTimer(self, interval=PLAY_INTERVAL_MS)

        tables = (
            create_column(self.element_header, (self.element_table, 1)),
            create_column(self.relation_header, (self.relation_table, 1)),
        )
        self._table_splitter = create_splitter(
            "construction_tables", *zip(tables, TABLE_RATIOS, strict=True)
        )
        panes = create_splitter("construction", (panel, 5), (self._table_splitter, 7))
        buttons = (create_tool_button(context.commands[command]) for command in PLAYBACK_COMMANDS)
        controls: tuple[LayoutItem, ...] = (
            *buttons,
            (self.slider, 1),
            create_label("Step"),
            self.step_box,
        )
        rows = create_splitter(
            "construction_text", (panes, 4), (self.explanation_view, 1), across=False
        )
        set_box_layout(self, (rows, 1), create_row(*controls, margin=4, kind="section"))
        for control in self.slider, self.step_box:
            control.valueChanged.connect(self.go_to_step)
        self.step_box.editingFinished.connect(self.view.setFocus)
        self.element_table.clicked.connect(self._on_row_picked)
        self.timer.timeout.connect(self._on_tick)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow tab, put the relations below the elements."""
        is_narrow = self.width() < MIN_THREE_COLUMN_WIDTH * get_font_scale(self)
        orientation = Qt.Orientation.Vertical if is_narrow else Qt.Orientation.Horizontal
        if orientation != self._table_splitter.orientation():
            self._table_splitter.setOrientation(orientation)
            set_splitter_ratios(self._table_splitter, TABLE_RATIOS)

    def load_inspection(self, inspection: Inspection | None) -> None:
        self.construction = None
        self.show_state()
        monoid = inspection.analysis.monoid if inspection else None
        self.automaton_panel.show_language(monoid.automaton if monoid else None)
        if monoid:
            self.worker.submit_job(partial(MonoidConstruction, monoid), self._set_construction)

    def _set_construction(self, construction: MonoidConstruction) -> None:
        self.construction = construction
        self.show_state()

    def show_state(self) -> None:
        construction, step_count = self.construction, self.context.construction_step
        scene = self.scene = (
            None if construction is None else ConstructionScene(construction, step_count)
        )
        self.element_model.headers = scene.headers if scene else ()
        self.element_model.set_rows(scene.row_count if scene else 0, self._build_element_row)
        self.relation_model.set_rows(scene.relation_count if scene else 0, self._build_relation_row)
        self.element_header.summary.setText(scene.format_summary() if scene else "")
        self.relation_header.summary.setText(str(scene.relation_count or "none") if scene else "")
        self.explanation_view.show_explanations([scene.explain_step()] if scene else [])
        self.automaton_panel.show_transformation(scene.step.word if scene and scene.step else None)
        for control in self.slider, self.step_box:
            with QSignalBlocker(control):
                control.setMaximum(0 if construction is None else len(construction))
                control.setValue(scene.step_count if scene else 0)
        row_height = self.element_table.fontMetrics().height() + 8
        for table in self.element_table, self.relation_table:
            table.verticalHeader().setDefaultSectionSize(row_height)
            table.scrollToBottom()
        self.element_table.horizontalHeader().setDefaultSectionSize(7 * row_height // 4)
        for column in (0, len(scene.headers) - 1) if scene else ():
            self.element_table.resizeColumnToContents(column)

    def _build_element_row(self, index: int) -> TableRow:
        assert self.scene
        row, step = self.scene.build_row(index), self.scene.step
        *cells, role = row.cells
        badge = self.context.focus.compute_badges(self.scene.monoid.evaluate_word).get(index)
        if badge and index < self.scene.element_count:
            role = f"{role} ({badge})".lstrip()
        return TableRow([*cells, role], step is not None and row.element == step.element)

    def _build_relation_row(self, index: int) -> TableRow:
        scene = self.scene
        assert scene and scene.step
        is_current = index == scene.relation_count - 1 and not scene.step.is_new
        return TableRow([scene.format_relation(index)], is_current)

    def _on_row_picked(self, index: QModelIndex) -> None:
        assert self.scene
        self.picked.emit(self.scene.build_row(index.row()).word)

    def _set_step(self, step: int) -> bool:
        """Show `step` products, and return whether there are that many."""
        if self.construction is None or not 0 <= step <= len(self.construction):
            return False
        self.context.construction_step = step
        self.show_state()
        return True

    def go_to_step(self, step: int) -> bool:
        self.context.commands[Command.PLAY].setChecked(False)
        return self._set_step(step)

    def move_by_steps(self, count: int) -> bool:
        return self.go_to_step(self.slider.value() + count)

    def go_to_end(self) -> None:
        self.go_to_step(self.slider.maximum())

    def prompt_step(self) -> None:
        self.step_box.setFocus()
        self.step_box.selectAll()

    def set_playing(self, is_playing: bool) -> None:
        if not is_playing:
            self.timer.stop()
            return
        self.timer.start()
        if not self._set_step(self.slider.value() + 1):
            self._set_step(0)

    def _on_tick(self) -> None:
        if not self._set_step(self.slider.value() + 1):
            self.context.commands[Command.PLAY].setChecked(False)
