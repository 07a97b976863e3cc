"""The verdict, the marked answer and the views of one inspected language."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from smviz.core.alphabet import Word
from smviz.qt.actions import ActionRegistry
from smviz.qt.automaton.panel import AutomatonPanel
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.monoid.algebra_tabs import AlgebraTabs
from smviz.qt.monoid.algebra_view import AlgebraContext
from smviz.qt.monoid.answer_bar import AnswerBar
from smviz.qt.monoid.focus_controller import FocusController
from smviz.qt.monoid.monoid_views import MonoidTab, MonoidViews
from smviz.qt.monoid.question_controller import QuestionController
from smviz.qt.monoid.verdict_bar import VerdictBar
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import set_box_layout
from smviz.viewmodels.inspection import CayleyViewModel, Inspection, add_language_verdict
from smviz.workspace.language_source import LanguageSource


class ResultPanel(QFrame):
    inspection_changed = Signal(object, object)
    """Carries the `LanguageSource` and its `Inspection`, or None for each."""

    def __init__(self, controller: WorkspaceController, commands: ActionRegistry) -> None:
        super().__init__()
        self.language_source: LanguageSource | None = None
        self.learned_view_model: CayleyViewModel | None = None
        self.inspection: Inspection | None = None
        self.pending_state: ViewState | None = None
        """A result of `get_view_state` to apply to the next inspection."""
        self.focus_controller = FocusController(controller)
        self.questions = QuestionController(controller.create_worker(), self.focus_controller)
        self.verdict_bar = VerdictBar()
        self.monoid_views = MonoidViews(
            controller.create_worker, AutomatonPanel(controller, "Minimal DFA")
        )
        context = AlgebraContext(controller, commands, self.questions)
        self.algebra_tabs = AlgebraTabs(context, self.monoid_views)
        self.answer_bar = AnswerBar(self.questions)
        set_box_layout(self, self.verdict_bar, self.answer_bar, (self.monoid_views, 1))

        self.verdict_bar.switched.connect(self._on_structure_switched)
        self.verdict_bar.minimal_button.clicked.connect(commands[Command.MINIMAL_MONOID].trigger)
        self.monoid_views.failed.connect(controller.report_error)
        self.monoid_views.tabs.currentChanged.connect(self._on_tab_changed)
        self.monoid_views.filter_changed.connect(self.focus_controller.set_focus)
        self.questions.changed.connect(self._on_answer_changed)
        self.answer_bar.path_requested.connect(self._show_path)
        self.focus_controller.changed.connect(self._show_focus)

    def _show_focus(self) -> None:
        self.monoid_views.show_focus(self.focus_controller.alphabet, self.focus_controller.focus)

    def show_source(self, source: LanguageSource | None, learned: CayleyViewModel | None) -> None:
        self.language_source = source
        self.learned_view_model = learned
        if not self.focus_controller.reset_focus(source):
            self.algebra_tabs.reset_positions()
        self.verdict_bar.set_learned_available(learned is not None)
        self.verdict_bar.set_sample_available(bool(source and source.run))
        self._show_automaton(source)
        if learned:
            self.monoid_views.tabs.setCurrentIndex(MonoidTab.CAYLEY)
        self.show_inspection(None)
        if learned:
            self.questions.clear_marks()

    def _show_automaton(self, source: LanguageSource | None) -> None:
        sample = source.run.graph.sample if source and source.run else None
        self.monoid_views.automaton_panel.show_language(
            (source.model or source.automaton) if source else None, sample
        )

    def show_inspection(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        self.monoid_views.show_placeholder("" if inspection else self._get_progress_text())
        self.monoid_views.show_inspection(inspection)
        self.inspection_changed.emit(self.language_source, inspection)
        self.algebra_tabs.set_inspection(inspection, self._get_progress_text())
        self._show_selected_structure()
        self.focus_controller.changed.emit()
        self.questions.set_analysis(inspection.analysis if inspection else None)
        if inspection and self.pending_state:
            self._apply_view_state(self.pending_state)

    def show_stop_reason(self, reason: str) -> None:
        self.monoid_views.show_placeholder(reason)
        self.algebra_tabs.context.placeholder = reason
        self.algebra_tabs.update_view()
        if self.learned_view_model is None or not self.verdict_bar.learned_button.isChecked():
            self.verdict_bar.show_placeholder(reason)

    def _show_selected_structure(self) -> None:
        syntactic = self.inspection.cayley_view_model if self.inspection else None
        view_model = (
            self.learned_view_model if self.verdict_bar.learned_button.isChecked() else syntactic
        )
        self.monoid_views.show_graphs(view_model)
        if view_model and self.inspection and view_model is not syntactic:
            view_model = add_language_verdict(view_model, self.inspection.analysis)
        if view_model:
            self.verdict_bar.show_verdict(view_model)
        else:
            self.verdict_bar.show_placeholder(self._get_progress_text())

    def _get_progress_text(self) -> str:
        return "Computing the syntactic monoid…" if self.language_source else "Computing…"

    def _on_structure_switched(self) -> None:
        if self.verdict_bar.learned_button.isChecked():
            self.monoid_views.tabs.setCurrentIndex(MonoidTab.CAYLEY)
            self.questions.clear_marks()
        self._show_selected_structure()

    def _on_tab_changed(self, tab: int) -> None:
        """Switch to the syntactic monoid for any tab except the Cayley graphs."""
        if tab:
            self.verdict_bar.syntactic_button.click()
        self.algebra_tabs.update_view()
        self.answer_bar.set_allowed(tab != MonoidTab.CLASSES)

    def _on_answer_changed(self) -> None:
        if (
            self.focus_controller.focus.counterexample
            and self.verdict_bar.learned_button.isChecked()
        ):
            self.verdict_bar.syntactic_button.click()

    def _show_path(self, word: Word) -> None:
        self.monoid_views.tabs.setCurrentIndex(MonoidTab.AUTOMATON)
        self.focus_controller.select_word(word)

    def get_view_state(self) -> dict[str, Any]:
        if self.inspection is None:
            return self.pending_state.values if self.pending_state else {}
        return {
            **self.monoid_views.get_view_state(),
            **self.algebra_tabs.get_view_state(),
            "is_syntactic": self.verdict_bar.syntactic_button.isChecked(),
            "focus": self.focus_controller.get_view_state(),
        }

    def _apply_view_state(self, state: ViewState) -> None:
        self.pending_state = None
        if state.get_flag("is_syntactic", False):
            self.verdict_bar.syntactic_button.click()
        self.monoid_views.restore_view_state(state)
        self.focus_controller.restore_view_state(state.get_section("focus"))
        self.algebra_tabs.restore_view_state(state)
        alphabet, focus = self.focus_controller.alphabet, self.focus_controller.focus
        if focus.hidden_letters:
            letters = sorted(set(range(len(alphabet))) - focus.hidden_letters)
            self.monoid_views.letters_field.setText(alphabet.spell(tuple(letters)))
