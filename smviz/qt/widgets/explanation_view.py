"""A text view of titled explanations, in which step numbers are links."""

from collections.abc import Iterator, Mapping
from html import escape

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from smviz.core.sentence import Sentence, Term
from smviz.drawing.typesetting import abbreviate_terms
from smviz.narration.explanation import Explanation
from smviz.qt import rich_text, theme


def _iter_sentences(explanations: list[Explanation]) -> Iterator[Sentence]:
    for explanation in explanations:
        yield explanation.text
        for word, reason in explanation.proof:
            yield Term(word), *reason


def _format_html(explanation: Explanation, abbreviations: Mapping[str, str]) -> str:
    parts = [f"<h4>{escape(explanation.title)}</h4>"] if explanation.title else []
    parts.append(f"<p>{rich_text.format_sentence(explanation.text, abbreviations)}</p>")
    if explanation.details:
        parts.append(f"<pre style='white-space: pre-wrap'>{escape(explanation.details)}</pre>")
    faint = theme.get_current_theme().faint
    for i, (word, reason) in enumerate(explanation.proof):
        reason_html = rich_text.format_sentence(reason, abbreviations)
        parts.append(
            f"<p style='margin: 3px 0 0 16px; text-indent: -16px'>{'=' if i else '&nbsp;&nbsp;'} "
            f"{rich_text.format_term(abbreviations[word])} "
            f"<span style='color: {faint}'>{'by ' if i else ''}{reason_html}</span></p>"
        )
    return "".join(parts)


class ExplanationView(QTextBrowser):
    step_requested = Signal(object, object)
    """Emitted with the number of completed steps and the trial's red state, or None."""

    def __init__(self, name: str) -> None:
        self.explanations: list[Explanation] = []
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(9)
        self.anchorClicked.connect(self._on_link_clicked)

    def show_explanations(self, explanations: list[Explanation]) -> None:
        self.explanations = explanations
        abbreviations = abbreviate_terms(_iter_sentences(explanations))
        self.setHtml(
            "".join(_format_html(explanation, abbreviations) for explanation in explanations)
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.explanations:
            self.show_explanations(self.explanations)

    def _on_link_clicked(self, link: QUrl) -> None:
        step_link = rich_text.parse_step_link(link.toString())
        self.step_requested.emit(step_link.step - 1, step_link.red)
