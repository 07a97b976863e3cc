"""A short regular expression for a language or an element, computed only while it is visible."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from smviz.algebra.language import Language
from smviz.core.alphabet import Word
from smviz.core.errors import TooLargeError
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.widgets.builders import create_label, create_row, set_accessible_name, set_box_layout
from smviz.qt.widgets.buttons import create_icon_button

VISIBLE_LINE_COUNT = 3


class ExpressionBox(QWidget):
    """Hidden while it has no language."""

    def __init__(self, title: str, controller: WorkspaceController) -> None:
        super().__init__()
        self.worker = controller.create_worker()
        self._request: tuple[Language, Word | None] | None = None
        self._is_submitted = False
        self.text_view = set_accessible_name(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), title
        )
        self.text_view.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.text_view.document().setDocumentMargin(6)
        self.text_view.setFixedHeight(VISIBLE_LINE_COUNT * self.fontMetrics().lineSpacing() + 14)
        self.copy_button = create_icon_button("copy", "Copy the expression")
        self.copy_button.clicked.connect(
            lambda: QApplication.clipboard().setText(self.text_view.toPlainText())
        )
        header = create_row(create_label(title, "strong"), None, self.copy_button, kind="section")
        header.setContentsMargins(9, 1, 3, 0)
        set_box_layout(self, header, self.text_view)
        self.hide()

    def show_language(self, language: Language | None, word: Word | None = None) -> None:
        """Show the expression of `language`, or that of the element of `word`."""
        request = None if language is None else (language, word)
        if request != self._request:
            self._request, self._is_submitted = request, False
            self.worker.cancel()
            self._show_result(("", "Computing…"))
            self.setVisible(request is not None)
            self._submit_request()

    def showEvent(self, event: QShowEvent) -> None:
        self._submit_request()

    def _submit_request(self) -> None:
        request = self._request
        if request is None or self._is_submitted or not self.isVisible():
            return
        self._is_submitted = True

        def compute_expression() -> tuple[str, str]:
            from smviz.algebra.short_regex import to_regex

            try:
                return to_regex(*request), ""
            except TooLargeError as error:
                return "", f"Not shown: {error}."

        self.worker.submit_job(compute_expression, self._show_result)

    def _show_result(self, result: tuple[str, str]) -> None:
        """Show (expression, the reason why there is none)."""
        self.text_view.setPlainText(result[0])
        self.text_view.setPlaceholderText(result[1])
        self.copy_button.setEnabled(bool(result[0]))
