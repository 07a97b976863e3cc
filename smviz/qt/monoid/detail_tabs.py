"""The side panel of the Monoid page: the classes, the calculator and the language."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from smviz.qt.controllers.target_loader import TargetLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import AUTOMATON_FILTER, prompt_open_path
from smviz.qt.monoid.calculator_panel import CalculatorPanel
from smviz.qt.monoid.class_panel import ClassPanel
from smviz.qt.monoid.expression_box import ExpressionBox
from smviz.qt.monoid.language_panel import LanguagePanel
from smviz.qt.monoid.question_controller import QuestionController
from smviz.qt.widgets.builders import append_widget
from smviz.viewmodels.calculator import explain_focus
from smviz.viewmodels.inspection import Inspection
from smviz.workspace.language_source import LanguageSource


class DetailTabs(QTabWidget):
    def __init__(
        self,
        controller: WorkspaceController,
        questions: QuestionController,
        target_loader: TargetLoader,
    ) -> None:
        super().__init__(documentMode=True)
        self.controller = controller
        self.focus_controller = focus_controller = questions.focus_controller
        self.target_loader = target_loader
        self.calculator_worker = controller.create_worker()
        self._source: LanguageSource | None = None
        self._inspection: Inspection | None = None
        self.class_panel = ClassPanel(questions)
        self.calculator_panel = CalculatorPanel()
        self.language_panel = LanguagePanel(controller.create_worker())
        self.element_expression = ExpressionBox("All words of this element", controller)
        self.language_expression = ExpressionBox("A short expression", controller)
        append_widget(self.calculator_panel, self.element_expression)
        append_widget(self.language_panel, self.language_expression)
        self.addTab(self.class_panel, "Classes")
        self.addTab(self.calculator_panel, "Calculator")
        self.addTab(self.language_panel, "Language")

        target_field = self.language_panel.expression_field
        target_field.returnPressed.connect(lambda: target_loader.apply_text(target_field.text()))
        self.language_panel.file_button.clicked.connect(self._prompt_target_path)
        self.calculator_panel.focus_edited.connect(focus_controller.set_focus)
        self.calculator_panel.explanation_view.step_requested.connect(self._request_step)
        controller.target_changed.connect(self._on_target_changed)
        focus_controller.changed.connect(self._show_focus)

    def show_inspection(self, source: LanguageSource | None, inspection: Inspection | None) -> None:
        self._source, self._inspection = source, inspection
        self.language_expression.show_language(source.automaton if source else None)
        self._show_language()

    def _show_focus(self) -> None:
        focus, view = self.focus_controller.focus, self.calculator_panel.explanation_view
        self.calculator_panel.show_focus(self.focus_controller.alphabet, focus)
        green = self._inspection.analysis.green if self._inspection else None
        monoid = green.monoid if green and focus.word is not None else None
        self.element_expression.show_language(monoid, focus.word)
        self.calculator_worker.cancel()
        if self._source and self._inspection:
            job = partial(explain_focus, self._source, self._inspection.analysis, focus)
            self.calculator_worker.submit_job(job, view.show_explanations)
        else:
            view.show_explanations([])

    def _request_step(self, step: int) -> None:
        if self._source and self._source.run:
            self.controller.show_step(self._source.run.graph.method, step)

    def _prompt_target_path(self) -> None:
        prompt_open_path(self, "Target", "", self.target_loader.open_file, [AUTOMATON_FILTER])

    def _on_target_changed(self) -> None:
        target = self.controller.target
        self.language_panel.expression_field.setText(target.name if target else "")
        self._show_language()

    def _show_language(self) -> None:
        facts = self._inspection.language_explanations if self._inspection else []
        self.language_panel.show_language(self._source, facts, self.controller.target)
