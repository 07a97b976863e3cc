"""The class or identity that the user asks about, and the marks of its witness."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from smviz.algebra.analysis import Analysis
from smviz.algebra.classes.varieties import ALL_CLASSES, EQUAL_CLASSES
from smviz.qt.monoid.focus_controller import FocusController
from smviz.qt.view_state import ViewState
from smviz.qt.worker import Worker
from smviz.viewmodels.questions import Question, QuestionAnswer, answer_question


class QuestionController(QObject):
    """The question outlasts the language, so its answer follows each edit of an automaton."""

    changed = Signal()

    def __init__(self, worker: Worker, focus_controller: FocusController) -> None:
        super().__init__()
        self.worker = worker
        self.focus_controller = focus_controller
        self.analysis: Analysis | None = None
        self.question = Question()
        self.answer: QuestionAnswer | None = None
        """None while there is no analysis, or the identity is being tested."""

    def set_analysis(self, analysis: Analysis | None) -> None:
        self.analysis = analysis
        self.set_question(self.question)

    def set_question(self, question: Question) -> None:
        self.question = question
        self.worker.cancel()
        if self.analysis and question.identity:
            job = partial(answer_question, self.analysis, question)
            self.worker.submit_job(job, self._set_answer)
        if self.analysis and not question.identity:
            self._set_answer(answer_question(self.analysis, question))
        else:
            self._set_answer(None)

    def select_class(self, name: str) -> None:
        self.set_question(self.question._replace(class_name=name, identity="", is_marked=True))

    def clear_marks(self) -> None:
        if self.question.is_marked:
            self.question = self.question._replace(is_marked=False)
            self._set_answer(self.answer)

    def cancel_job(self) -> None:
        if self.worker.is_busy:
            self.set_question(self.question._replace(identity="", is_marked=False))

    def _set_answer(self, answer: QuestionAnswer | None) -> None:
        self.answer = answer
        witness = answer.witness if answer and self.question.is_marked else None
        focus = self.focus_controller.focus
        if witness is not focus.counterexample:
            self.focus_controller.set_focus(replace(focus, counterexample=witness))
        self.changed.emit()

    def get_view_state(self) -> dict[str, Any]:
        name, identity, over, is_marked = self.question
        return {"class": name, "identity": identity, "over": over, "is_marked": is_marked}

    def restore_view_state(self, state: ViewState) -> None:
        name = EQUAL_CLASSES.get(state.get_text("class"), state.get_text("class"))
        self.set_question(
            Question(
                name if name in ALL_CLASSES else Question().class_name,
                state.get_text("identity"),
                "S" if state.get_text("over") == "S" else "M",
                state.get_flag("is_marked", False),
            )
        )
