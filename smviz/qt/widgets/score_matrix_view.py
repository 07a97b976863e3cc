"""The red × blue score matrix of a step in which all blue states compete."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView, QWidget

from smviz.core.word_graph import WordGraph
from smviz.drawing.text import abbreviate_texts
from smviz.learning.blue_fringe.log import Step, format_score, get_score_elements
from smviz.learning.blue_fringe.score_matrix import ScoreMatrix
from smviz.learning.blue_fringe.trial import Outcome
from smviz.qt import rich_text, theme
from smviz.qt.widgets.builders import create_table_view, set_box_layout
from smviz.qt.widgets.table_fitter import CELL_PADDING
from smviz.qt.widgets.table_model import ROOT_INDEX, ModelIndex
from smviz.viewmodels.candidate_rows import describe_outcome, spell_state

MAX_NAME_LENGTH = 14  # characters of a header
MIN_VISIBLE_ROWS = 4
MAX_SHADE_ALPHA = 0.35  # of the best score's background
_ROLE = Qt.ItemDataRole


class ScoreMatrixModel(QAbstractTableModel):
    """A row for each red state and a column for each blue state. A higher score is darker."""

    def __init__(self) -> None:
        super().__init__()
        self.matrix = ScoreMatrix([], [])
        self.reds: list[int] = []
        self.cells: list[list[str]] = []
        """By column, then row."""
        self._graph: WordGraph | None = None
        self._names: dict[int, str] = {}
        self._shades: dict[tuple[float, ...], float] = {}
        self._is_merge = False

    def set_matrix(self, graph: WordGraph, matrix: ScoreMatrix, step: Step) -> None:
        self.beginResetModel()
        self.matrix, self._graph, self.reds = matrix, graph, matrix.columns[0].red.tolist()
        words = {state: spell_state(graph, state) for state in [*self.reds, *matrix.blues]}
        abbreviations = abbreviate_texts(words.values(), MAX_NAME_LENGTH)
        self._names = {state: abbreviations[word] for state, word in words.items()}
        self._is_merge = step.red is not None
        scores = [
            [None if outcome else score for outcome, score in zip(*column[1:3], strict=True)]
            for column in matrix.columns
        ]
        self.cells = [["✕" if s is None else format_score(s) for s in column] for column in scores]
        if self._is_merge:
            self.cells[0][0] = f"✓ {self.cells[0][0]}"
        keys = {get_score_elements(s) for column in scores for s in column if s is not None}
        self._shades = {key: (rank + 1) / len(keys) for rank, key in enumerate(sorted(keys))}
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.reds)

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.cells)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_blue = orientation == Qt.Orientation.Horizontal
        state = (self.matrix.blues if is_blue else self.reds)[section]
        if role == _ROLE.DisplayRole:
            return self._names[state]
        if role == _ROLE.ToolTipRole and self._graph:
            colour = "Blue" if is_blue else "Red"
            return rich_text.format_tooltip(f"{colour} {self._graph.spell(state)}")
        return None

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        row, column = index.row(), self.matrix.columns[index.column()]
        if role == _ROLE.DisplayRole:
            return self.cells[index.column()][row]
        if role == _ROLE.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _ROLE.FontRole and self._is_merge and row == index.column() == 0:
            font = QFont()
            font.setBold(True)
            return font
        if role == _ROLE.ForegroundRole and column.outcome[row] != Outcome.COMPATIBLE:
            return QColor(theme.get_current_theme().faint)
        if role == _ROLE.BackgroundRole and column.outcome[row] == Outcome.COMPATIBLE:
            colour = QColor(theme.get_current_theme().selected)
            colour.setAlphaF(MAX_SHADE_ALPHA * self._shades[get_score_elements(column.score[row])])
            return colour
        if role == _ROLE.ToolTipRole and self._graph:
            blue, red = map(self._graph.spell, (self.matrix.blues[index.column()], self.reds[row]))
            outcome = describe_outcome(self._graph, column, row, shows_score=True)
            return rich_text.format_tooltip(f"{blue} into {red}: {outcome}")
        return None


class ScoreMatrixView(QWidget):
    pair_selected = Signal(int, int)
    """Emitted with the names of a red and a blue state."""

    def __init__(self) -> None:
        super().__init__()
        self.model = ScoreMatrixModel()
        self.table = create_table_view(self.model, "Score matrix: red rows, blue columns")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.table.setCornerButtonEnabled(False)
        self.table.verticalHeader().show()
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        headers = {"blue": self.table.horizontalHeader(), "red": self.table.verticalHeader()}
        for colour, header in headers.items():
            header.setProperty("kind", colour)
            header.setSectionsClickable(False)
        for signal in self.table.clicked, self.table.activated:
            signal.connect(self._select_pair)
        set_box_layout(self, (self.table, 1))

    def show_matrix(self, graph: WordGraph, matrix: ScoreMatrix, step: Step) -> None:
        table, model = self.table, self.model
        if matrix is model.matrix:
            return
        model.set_matrix(graph, matrix, step)
        get_width = table.fontMetrics().horizontalAdvance
        for column, cells in enumerate(model.cells):
            texts = {*cells, model.headerData(column, Qt.Orientation.Horizontal), "000"}
            bold_margin = max(map(get_width, texts)) // 6 * (column == 0)
            table.setColumnWidth(column, max(map(get_width, texts)) + bold_margin + CELL_PADDING)
        row_height = table.verticalHeader().defaultSectionSize()
        frame_height = row_height + table.horizontalScrollBar().sizeHint().height() + 2
        self.setMinimumHeight(frame_height + min(model.rowCount(), MIN_VISIBLE_ROWS) * row_height)
        self.setMaximumHeight(frame_height + model.rowCount() * row_height)
        table.doItemsLayout()
        table.scrollTo(model.index(0, 0))

    def highlight_pair(self, red: int | None, blue: int | None) -> None:
        """Select the cell of `red` and `blue`, or none if the matrix lacks one of them."""
        reds, blues = self.model.reds, self.model.matrix.blues
        if red in reds and blue in blues:
            self.table.setCurrentIndex(self.model.index(reds.index(red), blues.index(blue)))
        else:
            self.table.clearSelection()

    def _select_pair(self, index: QModelIndex) -> None:
        model = self.model
        self.pair_selected.emit(model.reds[index.row()], model.matrix.blues[index.column()])
