"""A description of the language, and its comparison with the workspace's target."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from smviz.debugging.target import TargetLanguage
from smviz.narration.explanation import Explanation
from smviz.qt.widgets.builders import create_label, create_row, set_accessible_name, set_box_layout
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.worker import Worker
from smviz.viewmodels.calculator import explain_target_difference
from smviz.workspace.language_source import LanguageSource


class LanguagePanel(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.worker = worker
        self.explanation_view = ExplanationView("The language")
        self.expression_field = set_accessible_name(
            QLineEdit(placeholderText="expression"), "Target expression"
        )
        self.file_button = QPushButton("File…")
        target_row = create_row(
            create_label("Target"), self.expression_field, self.file_button, margin=9
        )
        set_box_layout(self, target_row, (self.explanation_view, 1))

    def show_language(
        self, source: LanguageSource | None, facts: list[Explanation], target: TargetLanguage | None
    ) -> None:
        """Show `facts` at once, and above them the comparison of `source` with `target`."""
        self.worker.cancel()
        self.explanation_view.show_explanations(facts)
        if source and target:
            target_source = LanguageSource(
                target.name, "target", target.automaton, kind="expression"
            )
            self.worker.submit_job(
                partial(explain_target_difference, source, target_source),
                lambda comparison: self.explanation_view.show_explanations([comparison, *facts]),
            )
