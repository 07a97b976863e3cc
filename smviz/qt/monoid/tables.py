"""The Monoid page's tables of J-classes and of rewriting rules."""

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QWidget

from smviz.algebra.monoid import Monoid, Presentation
from smviz.core.sentence import format_count
from smviz.drawing.monoid_map.grids import ClassGrids
from smviz.qt.widgets.builders import create_label, create_row, create_table_view, set_box_layout
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.inspection import Inspection

MAX_CLASS_TABLE_WIDTH = 340


class PresentationTable(QWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.table_model = TableModel("Rule")
        self.description_label = create_label(wrap=True)
        self.table = create_table_view(self.table_model, "Presentation")
        self.table.horizontalHeader().hide()
        self.table.selectionModel().currentRowChanged.connect(self._on_row_selected)
        self._presentation: tuple[Monoid, Presentation] | None = None
        set_box_layout(
            self, create_row(self.description_label, margin=9, kind="bar"), (self.table, 1)
        )

    def show_rules(self, inspection: Inspection | None) -> None:
        monoid = inspection.analysis.monoid if inspection else None
        presentation = inspection.presentation if inspection else None
        self._presentation = (monoid, presentation) if monoid and presentation else None
        row_count = len(presentation.rules) if presentation else 0
        self.table_model.set_rows(row_count, lambda i: self._build_row(i, MonoidFocus()))
        self.description_label.clear()
        if presentation:
            truncation_note = (
                f" The first {row_count:,} are listed."
                if row_count < presentation.rule_count
                else ""
            )
            rules = format_count(presentation.rule_count, "rule")
            self.description_label.setText(
                f"{rules} rewrite each word to the shortlex-least of its element.{truncation_note}"
            )
        elif inspection:
            message = inspection.analysis.limit_message
            self.description_label.setText(f"The rules are not computed: {message}.")

    def _build_row(self, i: int, focus: MonoidFocus) -> TableRow:
        assert self._presentation
        monoid = self._presentation[0]
        rule = self._presentation[1].rules[i]
        text, element = " = ".join(map(monoid.alphabet.spell, rule)), monoid.evaluate_word(rule[1])
        if badge := focus.compute_badges(monoid.evaluate_word).get(element):
            return TableRow([f"{text}    ({badge})"], is_highlighted=True)
        is_selected = focus.word is not None and monoid.evaluate_word(focus.word) == element
        return TableRow([text], is_selected)

    def show_focus(self, focus: MonoidFocus) -> None:
        if self._presentation:
            self.table_model.restyle_rows(lambda i: self._build_row(i, focus))
            self.table.viewport().update()

    def _on_row_selected(self, index: QModelIndex) -> None:
        if self._presentation and index.isValid():
            self.picked.emit(self._presentation[1].rules[index.row()][0])


class JClassTable(QWidget):
    """A table of all J-classes in descending J-order, for navigating a large egg-box diagram."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.table_model = TableModel("Class", "R × L", "Group", "Representative")
        self.table = create_table_view(self.table_model, "J-classes")
        for column, width in enumerate((48, 72, 52)):
            self.table.setColumnWidth(column, width)
        self.table.selectionModel().currentRowChanged.connect(self._on_row_selected)
        self._grids: ClassGrids | None = None
        self._order = np.zeros(0, np.int64)
        self._is_syncing = False
        self.setMaximumWidth(MAX_CLASS_TABLE_WIDTH)
        set_box_layout(self, self.table)

    def show_j_classes(self, grids: ClassGrids | None) -> None:
        self._grids = grids
        self._order = grids.classes.ranks.argsort(kind="stable") if grids else self._order[:0]
        self.table_model.set_rows(len(self._order), self._build_row)
        self.setVisible(grids is not None)

    def _build_row(self, row: int) -> TableRow:
        grids, j = self._grids, self._order[row]
        assert grids
        is_regular = grids.classes.is_idempotent[grids.get_members(j)].any()
        cells = (
            f"J{j + 1}",
            f"{grids.row_counts[j]:,} × {grids.column_counts[j]:,}",
            f"{grids.cell_orders[j]:,}" if is_regular else "–",
            grids.structure.get_name(int(grids.get_members(j).min())),
        )
        return TableRow(cells, is_dimmed=not is_regular)

    def show_focus(self, focus: MonoidFocus) -> None:
        self._is_syncing = True
        if (grids := self._grids) and focus.word is not None:
            j = grids.classes.j[grids.structure.compute_path(focus.word)[-1]]
            self.table.selectRow(int((self._order == j).argmax()))
        else:
            self.table.selectionModel().clear()
        self._is_syncing = False

    def _on_row_selected(self, index: QModelIndex) -> None:
        if (grids := self._grids) and index.isValid() and not self._is_syncing:
            first = int(grids.get_members(self._order[index.row()]).min())
            self.picked.emit(grids.structure.get_word(first))
