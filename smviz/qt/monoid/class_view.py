"""The inclusion diagram of all classes, beside the answer to the current question."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from smviz.drawing.figure import Figure
from smviz.drawing.inclusions import CLASS_NAMES, build_inclusion_figure
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.monoid.algebra_view import AlgebraContext, AlgebraView
from smviz.qt.monoid.class_panel import QuestionPanel
from smviz.qt.widgets.builders import (
    create_column,
    create_label,
    create_row,
    create_splitter,
    set_box_layout,
    set_splitter_ratios,
)

MIN_SIDE_BY_SIDE_RATIO = 1.7
"""The least ratio of width to height at which the answer is beside the diagram."""


class ClassView(AlgebraView):
    view: FigureView

    def __init__(self, context: AlgebraContext) -> None:
        super().__init__(context)
        self.view = FigureView("Classes")
        self.view.min_zoom = 0
        self.question_panel = QuestionPanel(context.questions)
        hint = "Click a class for the reason. Arrows point to larger classes."
        self._hint_row = create_row(create_label(hint, "faint", wrap=True), margin=9)
        side = create_column((self.question_panel, 1), self._hint_row)
        self._splitter = create_splitter("classes", (self.view, 7), (side, 2))
        set_box_layout(self, self._splitter)
        self.view.picked.connect(self._select_class)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow tab, put the answer below the diagram, whose labels then stay legible."""
        is_narrow = self.width() < MIN_SIDE_BY_SIDE_RATIO * self.height()
        orientation = Qt.Orientation.Vertical if is_narrow else Qt.Orientation.Horizontal
        if orientation != self._splitter.orientation():
            self._splitter.setOrientation(orientation)
            self._hint_row.setVisible(not is_narrow)
            self.question_panel.set_horizontal(is_narrow)
            set_splitter_ratios(self._splitter, [7, 2])

    def _select_class(self, key: int | None) -> None:
        if key is None:
            self.context.questions.clear_marks()
        else:
            self.context.questions.select_class(CLASS_NAMES[key])

    def show_state(self) -> None:
        inspection, question = self.context.inspection, self.context.questions.question
        selected = None if question.identity else question.class_name
        self.view.show_figure(
            build_inclusion_figure(inspection.analysis.all_answers, selected)
            if inspection
            else Figure()
        )
