"""The panel that says which candidate won a search, and how far the sample supports it."""

from PySide6.QtWidgets import QHeaderView, QPushButton, QWidget

from smviz.learning.search.selection import CANDIDATE_COLUMNS, Selection
from smviz.qt.widgets.builders import create_label, create_row, create_table_view, set_box_layout
from smviz.qt.widgets.table_model import TableModel, TableRow


class SelectionPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary_label = create_label(wrap=True)
        self.warning_label = create_label(wrap=True)
        self.candidates_button = QPushButton("Candidates")
        self.candidates_button.setCheckable(True)
        self.candidates_button.setToolTip("Show the best model of each method")
        self.candidate_model = TableModel(*CANDIDATE_COLUMNS)
        self.candidate_table = create_table_view(self.candidate_model, "Candidates")
        header = self.candidate_table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._warning_bar = create_row((self.warning_label, 1), margin=9, kind="message")
        set_box_layout(
            self,
            create_row((self.summary_label, 1), self.candidates_button, margin=9, kind="bar"),
            self._warning_bar,
            self.candidate_table,
        )
        self.candidates_button.toggled.connect(self.candidate_table.setVisible)
        self.candidate_table.hide()
        self.hide()

    def show_selection(self, selection: Selection | None) -> None:
        self.setVisible(selection is not None)
        if selection is None:
            return
        self.summary_label.setText(f"{selection.describe_winner()} {selection.describe_estimate()}")
        self.warning_label.setText(selection.describe_support())
        self._warning_bar.setVisible(selection.is_sparse)
        rows = list(map(TableRow, selection.format_candidates()))
        self.candidate_model.set_rows(len(rows), rows.__getitem__)
        row_height = self.candidate_table.verticalHeader().defaultSectionSize()
        self.candidate_table.setFixedHeight(row_height * (len(rows) + 1) + 8)
