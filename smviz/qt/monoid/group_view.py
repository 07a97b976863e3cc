"""The maximal subgroups of the regular J-classes, and the selected class's Rees matrix."""

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QResizeEvent

from smviz.drawing.grid_map import MIN_TEXT_SCALE
from smviz.qt.canvas.map_view import MapView
from smviz.qt.commands import Command
from smviz.qt.monoid.algebra_view import AlgebraContext, AlgebraView
from smviz.qt.widgets.builders import (
    create_column,
    create_splitter,
    create_table_view,
    create_tool_button,
    set_box_layout,
)
from smviz.qt.widgets.canvas_pane import CanvasPane, PaneHeader
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.group_scene import GROUP_HEADERS, GroupScene, ReesFrame
from smviz.viewmodels.inspection import Inspection

MIN_TABLE_FRACTION, MAX_TABLE_FRACTION = 0.33, 0.62  # of the view's width


class GroupView(AlgebraView):
    view: MapView

    def __init__(self, context: AlgebraContext) -> None:
        super().__init__(context)
        self.scene: GroupScene | None = None
        self.frame: ReesFrame | None = None
        self._is_syncing = self._is_resized_by_user = False
        self.table_model = TableModel(*GROUP_HEADERS)
        self.table = create_table_view(self.table_model, "Regular J-classes")
        self.view = MapView("Rees matrix", context.controller.create_worker())
        self.pane = CanvasPane("Rees matrix", self.view)
        self.explanation_view = ExplanationView("Maximal subgroup")
        header = PaneHeader("Regular J-classes")
        header.add_tools(create_tool_button(context.commands[Command.EXPORT_GENERATORS]))
        classes = create_splitter(
            "group_text", (self.table, 3), (self.explanation_view, 2), across=False
        )
        sides = (create_column(header, (classes, 1)), 1), (self.pane, 2)
        self._splitter = create_splitter("groups", *sides)
        set_box_layout(self, self._splitter)
        self._splitter.splitterMoved.connect(self._on_splitter_moved)
        self.table.selectionModel().currentRowChanged.connect(self._on_row_selected)
        self.view.camera_changed.connect(self._update_note)
        self.view.resized.connect(self._update_note)
        self.view.picked.connect(self._on_cell_picked)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_table_width()

    def _on_splitter_moved(self) -> None:
        self._is_resized_by_user = True

    def _fit_table_width(self) -> None:
        """Size the table to show its last column, which has the names of the groups."""
        if self._is_resized_by_user:
            return
        header = self.table.horizontalHeader()
        content_width = sum(
            max(self.table.sizeHintForColumn(column), header.sectionSizeHint(column))
            for column in range(len(GROUP_HEADERS))
        )
        content_width += self.table.verticalScrollBar().sizeHint().width()
        fraction = content_width / max(self.width(), 1)
        width = round(min(max(fraction, MIN_TABLE_FRACTION), MAX_TABLE_FRACTION) * self.width())
        self._splitter.setSizes([width, self.width() - width])

    def load_inspection(self, inspection: Inspection | None) -> None:
        self._set_scene(None)
        if inspection and (green := inspection.analysis.green):
            structure = inspection.cayley_view_model.maps.structure
            self.worker.submit_job(partial(GroupScene, green, structure), self._set_scene)

    def _set_scene(self, scene: GroupScene | None) -> None:
        self.scene = scene
        self.table_model.set_rows(len(scene.classes) if scene else 0, self._build_row)
        self._show_frame(None)
        self.show_state()

    def _build_row(self, row: int) -> TableRow:
        assert self.scene
        green, j_class = self.scene.green, self.scene.classes[row].j_class
        badges = self.context.focus.compute_badges(green.monoid.evaluate_word)
        labels = [label for element, label in badges.items() if green.j[element] == j_class]
        *cells, name = self.scene.build_row(row)
        return TableRow(
            [*cells, f"{name}  (has {', '.join(labels)})" if labels else name], bool(labels)
        )

    def show_state(self) -> None:
        if (scene := self.scene) is None:
            return
        focus = self.context.focus
        self._is_syncing = True
        self.table_model.restyle_rows(self._build_row)
        self.table.selectRow(scene.row_indices[scene.get_class(self.context.j_class).j_class])
        for column in range(len(GROUP_HEADERS) - 1):  # the last one stretches
            self.table.resizeColumnToContents(column)
        self.table.viewport().update()
        self._fit_table_width()
        self._is_syncing = False
        job = partial(scene.build_frame, self.context.j_class, focus)
        self.worker.submit_job(job, self._show_frame, key="frame")

    def _show_frame(self, frame: ReesFrame | None) -> None:
        self.frame = frame
        self.view.show_map(frame.grid if frame else None)
        self.pane.summary.setText(frame.summary if frame else "")
        self._update_note()
        self.explanation_view.show_explanations([frame.explanation] if frame else [])

    def _update_note(self) -> None:
        is_legible = self.frame is None or min(self.view.region.scale) >= MIN_TEXT_SCALE
        self.pane.note.setText("" if is_legible else "Zoom in to read the entries.")

    def _on_row_selected(self, index: QModelIndex) -> None:
        if self.scene and index.isValid() and not self._is_syncing:
            self.context.j_class = self.scene.classes[index.row()].j_class
            self.show_state()

    def _on_cell_picked(self, key: int | None) -> None:
        if self.frame:
            self.picked.emit(None if key is None else self.frame.get_word(key))
