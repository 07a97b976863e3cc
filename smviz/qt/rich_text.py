"""Conversion of user text to Qt rich text. All escaping is done in this module."""

import re
from collections.abc import Mapping
from html import escape

from smviz.core.sentence import Sentence, Term
from smviz.drawing.typesetting import abbreviate_terms
from smviz.narration.sentences import StepLink
from smviz.qt import theme


def format_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


def format_term(text: str) -> str:
    style = f"white-space: pre-wrap; background: {theme.get_current_theme().hull}"
    return f"<b style='{style}'>{escape(text)}</b>"


def format_sentence(pieces: Sentence, abbreviations: Mapping[str, str] | None = None) -> str:
    """Return HTML. Sentences that are displayed together share their `abbreviations`."""
    abbreviated = abbreviations or abbreviate_terms([pieces])

    def format_piece(text: str) -> str:
        if isinstance(text, StepLink):
            red = "" if text.red is None else text.red
            return f"<a href='step:{text.step}/{red}'>{escape(text)}</a>"
        if isinstance(text, Term):
            return format_term(abbreviated[text])
        return re.sub(
            r"\^(ω|\(ω\+1\))", lambda power: f"<sup>{power[1].strip('()')}</sup>", escape(text)
        )

    return "".join(map(format_piece, pieces))


def parse_step_link(link: str) -> StepLink:
    step, red = link.removeprefix("step:").split("/")
    return StepLink(int(step), int(red) if red else None)


def format_alias(alias: str, symbol: str) -> str:
    """Return HTML for one entry of an alias legend, which does not wrap."""
    return f"<b>{escape(alias)}</b>&nbsp;{escape(symbol).replace(' ', '&nbsp;')}"
