"""The panel that explains a step: its red candidates, failed trials and user-entered pairs."""

from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QObject, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPushButton, QTabBar, QWidget

from smviz.core.sentence import format_count
from smviz.core.word_graph import WordGraph
from smviz.drawing.aliases import get_aliases
from smviz.drawing.text import elide_text
from smviz.qt.canvas.distribution_chart import DistributionChart
from smviz.qt.widgets.builders import (
    append_widget,
    create_column,
    create_label,
    create_row,
    create_splitter,
    create_table_view,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.score_matrix_view import ScoreMatrixView
from smviz.qt.widgets.table_fitter import TableFitter
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.candidate_rows import CANDIDATE_HEADERS, build_candidate_row, spell_state
from smviz.viewmodels.frame import Prediction, PredictionPrompt, RunFrame
from smviz.workspace.run import Run

OVERRIDE_BUTTON_TEXTS = {
    "merge": ("Merge", "Branch here: merge the pair in view instead, and go on"),
    "promote": ("Promote", "Branch here: promote the blue state instead, and go on"),
    "forbid": ("Forbid", "Branch here: never let the pair in view become one state, and go on"),
}
MAX_ROWS = 40
DIGIT_SHORTCUT_COUNT = 9  # the number of red states that a digit key can select


def _build_choice_row(graph: WordGraph, prompt: PredictionPrompt, i: int) -> TableRow:
    key = f" (press {i + 1})" if i < DIGIT_SHORTCUT_COUNT else ""
    return TableRow((spell_state(graph, int(prompt.red_states[i])), f"merge here{key}"))


def _build_candidate_row(graph: WordGraph, frame: RunFrame, i: int) -> TableRow:
    """Return the row of candidate `i`, with a suffix if the user predicted it."""
    outcome = TableRow(*build_candidate_row(graph, frame, i))
    if frame.prediction and frame.candidates and frame.prediction.red == frame.candidates.red[i]:
        return outcome._replace(cells=(f"{outcome.cells[0]} (you)", outcome.cells[1]))
    return outcome


class StepPanel(QWidget):
    step_requested = Signal(object, object)
    """Emitted with the number of completed steps and the trial's red state, or None."""
    pair_entered = Signal(str, str)
    states_selected = Signal(int, int)
    """Emitted with a red and a blue state of the score matrix, to try them."""
    override_requested = Signal(object)
    traces_requested = Signal(object)
    """Emitted with the traces to add to the sample."""
    prediction_submitted = Signal(object)
    """Emitted with a `Prediction`, or None to reveal the outcome."""
    next_step_requested = Signal()

    def __init__(self, can_try: bool = True) -> None:
        super().__init__()
        self.frame: RunFrame | None = None
        self.title = create_label(kind="title")
        self.subtitle = create_label(wrap=True)
        self.candidate_model = TableModel(*CANDIDATE_HEADERS)
        self.table = create_table_view(self.candidate_model, "Candidate merges")
        self.table_fitter = TableFitter(self.table, self.candidate_model, (0, 1), wraps=True)
        self.table_fitter.fitted.connect(self._limit_table_height)
        self.table.clicked.connect(self._select_candidate)
        self.table.installEventFilter(self)
        for activation in self.table.clicked, self.table.activated:
            activation.connect(lambda index: self._predict_merge(index.row()))
        self.table.selectionModel().currentRowChanged.connect(self._select_candidate)
        self.matrix_view: ScoreMatrixView | None = None
        self._graph: WordGraph | None = None
        self.table_tabs = set_accessible_name(QTabBar(expanding=False), "Table")
        for title in "Red × blue", "Trials":
            self.table_tabs.addTab(title)
        self.table_tabs.hide()
        self.table_tabs.currentChanged.connect(lambda _: self._scroll_to_current_row())
        self._tables = create_column(self.table_tabs, (self.table, 1))
        self.explanation_view = ExplanationView("Explanation")
        self.explanation_view.step_requested.connect(self.step_requested)
        self.chart = DistributionChart()
        self.chart.hide()
        self.word_fields = [
            set_accessible_name(QLineEdit(placeholderText="word"), n) for n in ("First", "Second")
        ]
        self.try_button = QPushButton("Try")
        self.try_button.setToolTip("Try any pair without committing it, or see why it is one state")
        self.add_traces_button = QPushButton("Add Both Words and Run Again")
        self._add_traces_row = create_row(self.add_traces_button, margin=9)
        self._add_traces_row.hide()
        self.add_traces_button.clicked.connect(
            lambda: self.frame and self.traces_requested.emit(self.frame.missing_traces)
        )
        self.override_buttons = {
            kind: QPushButton(text) for kind, (text, _) in OVERRIDE_BUTTON_TEXTS.items()
        }
        for kind, button in self.override_buttons.items():
            button.setEnabled(False)
            button.setToolTip(OVERRIDE_BUTTON_TEXTS[kind][1])
            button.setProperty("small", True)
            button.clicked.connect(partial(self.request_override, kind))
        override_row = create_row(
            create_label("Instead:", "faint"),
            *self.override_buttons.values(),
            None,
            margin=6,
            spacing=4,
        )
        pair = create_row(
            self.word_fields[0], create_label("~"), self.word_fields[1], self.try_button, margin=9
        )
        for signal in self.try_button.clicked, *(edit.returnPressed for edit in self.word_fields):
            signal.connect(self._submit_pair)
        self._title_row = create_row((self.title, 1))
        heading = create_row(
            (create_column(self._title_row, self.subtitle, None, spacing=1), 1),
            margin=9,
            kind="bar",
        )
        self._override_row = override_row
        self._pair_row = pair
        self._can_try = can_try
        self._is_compact = self._is_predicting = False
        explanation = create_column(
            override_row,
            self._build_prediction_controls(),
            (self.explanation_view, 1),
            self.chart,
            self._add_traces_row,
        )
        set_box_layout(
            self,
            heading,
            (create_splitter("step", (self._tables, 2), (explanation, 3), across=False), 1),
            pair,
        )
        pair.setVisible(can_try)
        self.heading = heading
        self._is_syncing = False

    def _build_prediction_controls(self) -> QWidget:
        """Build the prediction buttons, whose shortcuts are active only during a prompt."""
        self.promote_button = QPushButton("Promote It (P)")
        self.reveal_button = QPushButton("Show Me")
        self.next_button = QPushButton("Next Step")
        self.score_label = create_label(kind="faint")
        self.reveal_button.setToolTip("Show the outcome without a prediction")
        self.promote_button.clicked.connect(
            lambda: self.prediction_submitted.emit(Prediction(None))
        )
        self.reveal_button.clicked.connect(lambda: self.prediction_submitted.emit(None))
        self.next_button.clicked.connect(self.next_step_requested)
        self._prompt_row = create_row(self.promote_button, self.reveal_button, None, margin=9)
        self._result_row = create_row(self.next_button, None, self.score_label, margin=9)
        QShortcut(QKeySequence("P"), self._prompt_row).activated.connect(self.promote_button.click)
        for i in range(DIGIT_SHORTCUT_COUNT):
            key = QShortcut(QKeySequence(str(i + 1)), self._prompt_row)
            key.activated.connect(partial(self._predict_merge, i))
        self._prompt_row.hide()
        self._result_row.hide()
        return create_column(self._prompt_row, self._result_row)

    def hasHeightForWidth(self) -> bool:
        """Return False: the content scrolls, so other widgets in the column have priority."""
        return False

    def add_toggle_button(self, button: QWidget) -> None:
        """Append `button` to the title row."""
        append_widget(self._title_row, button)

    def set_mode(self, is_compact: bool, is_predicting: bool) -> None:
        """Set the display mode. Both modes hide the override buttons and the pair fields."""
        self._is_compact = is_compact
        self._is_predicting = is_predicting
        self._show_controls()
        self._fit_table()

    def _show_controls(self) -> None:
        frame = self.frame
        focused = self.focusWidget()
        has_prompt = bool(frame and frame.prompt)
        if (
            focused in (self.promote_button, self.reveal_button, self.next_button)
            and focused.hasFocus()
        ):
            # The button may be hidden, and the focus must not move to a text field.
            self.explanation_view.setFocus()
        self._override_row.setVisible(not (self._is_compact or self._is_predicting))
        self._pair_row.setVisible(self._can_try and not (self._is_compact or self._is_predicting))
        self._prompt_row.setVisible(has_prompt)
        self._result_row.setVisible(self._is_predicting and frame is not None and not has_prompt)
        self.next_button.setEnabled(bool(frame and frame.next_step))
        correct_count, prediction_count = frame.prediction_score if frame else (0, 0)
        self.score_label.setText(
            f"{correct_count:,} of {prediction_count:,} right" if prediction_count else ""
        )

    def show_frame(self, run: Run | None, frame: RunFrame | None) -> None:
        if run and frame:
            total = f" of {len(run.log):,}" + ("" if run.is_complete else "+")
            end_title = f"After all {format_count(len(run.log), 'step')}"
            is_finished = run.is_complete and frame.cursor.step == len(run.log)
            step_title = f"Step {frame.cursor.step + 1:,}" + ("" if self._is_predicting else total)
            self.title.setText(end_title if is_finished else step_title)
        if frame is self.frame:
            return
        previous = self.frame
        self.frame, self._graph = frame, run.graph if run else None
        self._show_controls()
        self._add_traces_row.setVisible(bool(frame and frame.missing_traces))
        for kind, button in self.override_buttons.items():
            button.setEnabled(frame is not None and kind in frame.available_overrides)
        if run is None or frame is None:
            self.title.clear()
            self.subtitle.clear()
            self.explanation_view.show_explanations([])
            self.candidate_model.set_rows(0, self.candidate_model.get_row)
            self.chart.show_distributions(None)
            self._fit_table()
            return
        self._is_syncing = True
        if frame.prompt:
            self._show_choices(run, frame.prompt)
        elif (
            not (previous and frame.candidates and previous.candidates is frame.candidates)
            or previous.prediction != frame.prediction
        ):
            self._show_candidates(run, frame)
        if frame.cursor.trial is None:
            self.table.selectionModel().clear()
        else:
            self.table.selectRow(frame.cursor.trial)
        self._is_syncing = False
        if frame.score_matrix:
            self._fit_table()
        self.explanation_view.show_explanations(frame.explanations)
        test = next(filter(None, (item.distributions for item in frame.explanations)), None)
        if test:
            shorten = get_aliases(run.graph.alphabet).replace_symbols
            events = [row._replace(event=shorten(row.event)) for row in test.probabilities]
            names = shorten(test.names[0]), shorten(test.names[1])
            test = test._replace(names=names, probabilities=events)
        self.chart.show_distributions(test)

    def _show_choices(self, run: Run, prompt: PredictionPrompt) -> None:
        self.candidate_model.set_rows(
            len(prompt.red_states), partial(_build_choice_row, run.graph, prompt)
        )
        self.subtitle.setText(
            f"What happens to blue {elide_text(run.graph.spell(prompt.blue), 40)}?"
        )
        self.table.scrollToTop()
        self._fit_table()

    def _fit_table(self) -> None:
        """Show the score matrix or the candidate table, at the size of its content."""
        frame = self.frame
        has_matrix = bool(frame and frame.score_matrix)
        shows_matrix = has_matrix and self.table_tabs.currentIndex() == 0
        self._tables.setVisible(self.candidate_model.rowCount() > 0)
        self.table_tabs.setVisible(has_matrix)
        self.table.setVisible(not shows_matrix and self.candidate_model.rowCount() > 0)
        if shows_matrix:
            self._show_matrix()
        elif self.matrix_view:
            self.matrix_view.hide()
        self.table_fitter.fit_cells()
        self._limit_table_height()

    def _show_matrix(self) -> None:
        frame = self.frame
        assert frame and frame.score_matrix and frame.next_step and self._graph
        if self.matrix_view is None:
            self.matrix_view = ScoreMatrixView()
            self.matrix_view.pair_selected.connect(self._select_matrix_pair)
            append_widget(self._tables, self.matrix_view)
        self.matrix_view.show()
        self.matrix_view.show_matrix(self._graph, frame.score_matrix, frame.next_step)
        location = frame.code_location
        is_trial = location.line not in ("merge", "promote")
        self.matrix_view.highlight_pair(location.red if is_trial else None, location.blue)

    def _select_matrix_pair(self, red: int, blue: int) -> None:
        if self.frame and self.frame.next_step and self._graph:
            if blue == self.frame.next_step.blue:
                self.step_requested.emit(self.frame.cursor.step, red)
            else:
                self.states_selected.emit(red, blue)

    def _limit_table_height(self) -> None:
        """Limit the table's height to its rows, leaving the remainder to the explanation."""
        if self.matrix_view and not self.matrix_view.isHidden():
            height = self.matrix_view.maximumHeight()
        else:
            rows = range(min(self.candidate_model.rowCount(), MAX_ROWS))
            height = sum(map(self.table.rowHeight, rows)) + 4
            height += self.table.horizontalHeader().sizeHint().height()
        tab_height = 0 if self.table_tabs.isHidden() else self.table_tabs.sizeHint().height()
        self._tables.setMaximumHeight(tab_height + height)

    def _predict_merge(self, row: int) -> None:
        if self.frame and self.frame.prompt and 0 <= row < len(self.frame.prompt.red_states):
            self.prediction_submitted.emit(Prediction(int(self.frame.prompt.red_states[row])))

    def _show_candidates(self, run: Run, frame: RunFrame) -> None:
        graph = run.graph
        next_step = frame.next_step
        self.candidate_model.set_rows(
            frame.red_count if next_step else 0, lambda i: _build_candidate_row(graph, frame, i)
        )
        self.subtitle.setText(format_count(frame.red_count, "red state"))
        if next_step and frame.candidates:
            blue = elide_text(spell_state(graph, next_step.blue), 40)
            reds = format_count(frame.red_count, "red state")
            self.subtitle.setText(f"Blue {blue}, tried on {reds}")
            if matrix := frame.score_matrix:
                shown = len(matrix.columns[0].red), len(matrix.blues)
                sizes = [
                    f"{count:,}" if count == total else f"{count:,} of {total:,}"
                    for count, total in zip(shown, (frame.red_count, frame.blue_count), strict=True)
                ]
                self.subtitle.setText(f"Blue {blue}; {sizes[0]} red × {sizes[1]} blue")
        self._scroll_to_current_row()

    def _scroll_to_current_row(self) -> None:
        """Fit the table, and scroll to the trial in view or else to the winning one."""
        self._fit_table()
        frame = self.frame
        if frame and frame.next_step and frame.candidates:
            winner = int((frame.candidates.red == frame.next_step.red).argmax())
            row = winner if frame.cursor.trial is None else frame.cursor.trial
            self.table.doItemsLayout()
            self.table.scrollTo(index := self.candidate_model.index(row, 0))
            self.table_fitter.fit_cells()  # the rows that came into view may wrap
            self.table.doItemsLayout()
            self.table.scrollTo(index)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            QTimer.singleShot(0, self, self._scroll_to_current_row)  # rows resize after the event
        return False

    def _select_candidate(self, index: QModelIndex) -> None:
        if self.frame and self.frame.candidates and index.isValid() and not self._is_syncing:
            self.step_requested.emit(
                self.frame.cursor.step, int(self.frame.candidates.red[index.row()])
            )

    def request_override(self, kind: str) -> None:
        if self.frame and kind in self.frame.available_overrides:
            self.override_requested.emit(self.frame.available_overrides[kind])

    def _submit_pair(self) -> None:
        self.pair_entered.emit(*(edit.text() for edit in self.word_fields))
