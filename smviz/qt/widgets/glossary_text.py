"""A view of text whose glossary terms show definitions by mouse or keyboard."""

import re
from collections.abc import Callable
from html import escape

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QTextBrowser, QToolTip

from smviz.core.sentence import Sentence, Term
from smviz.qt import rich_text, theme
from smviz.qt.commands import Command
from smviz.teaching.glossary import GlossaryReference, get_definition


def substitute_keys(text: str) -> str:
    """Replace each `{key:NAME}` in `text` by the shortcut of the command NAME, if it exists."""

    def format_key(match: re.Match[str]) -> str:
        command = Command.__members__.get(match[1].upper())
        return command.format_key() if command else match[0]

    return re.sub(r"\{key:(\w+)\}", format_key, text)


def format_glossary_html(pieces: Sentence) -> str:
    """Return HTML with links to the glossary, and with the keys of `substitute_keys`."""

    def format_piece(text: str) -> str:
        if isinstance(text, Term):
            return rich_text.format_term(text.replace(" ", "\N{NO-BREAK SPACE}"))
        if not isinstance(text, GlossaryReference):
            return rich_text.format_sentence((substitute_keys(text),))
        style = f"color: {theme.get_current_theme().selected}"
        return f"<a href='term:{escape(text.entry)}' style='{style}'>{escape(text)}</a>"

    return "".join(map(format_piece, pieces))


class GlossaryTextView(QTextBrowser):
    def __init__(self, name: str) -> None:
        self._build_html: Callable[[], str] | None = None
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.anchorClicked.connect(self._show_definition)

    def set_html_builder(self, build_html: Callable[[], str]) -> None:
        """Display the result of `build_html`, and call it again after a palette or font change."""
        self._build_html = build_html
        self.setHtml(build_html())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self._build_html:
            self.set_html_builder(self._build_html)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            entry = self.anchorAt(event.pos()).removeprefix("term:")
            QToolTip.showText(
                event.globalPos(), rich_text.format_tooltip(entry and get_definition(entry)), self
            )
            return True
        return super().viewportEvent(event)

    def _show_definition(self, link: QUrl) -> None:
        tooltip_position = self.viewport().mapToGlobal(self.cursorRect().bottomLeft())
        QToolTip.showText(
            tooltip_position, rich_text.format_tooltip(get_definition(link.path())), self
        )
