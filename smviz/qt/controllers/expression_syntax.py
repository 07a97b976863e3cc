"""Reads typed expressions, and resolves ambiguous ones by the user's stored choice of syntax."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from smviz.algebra.regex_syntax import Syntax
from smviz.core.errors import AmbiguousExpressionError
from smviz.drawing.text import abbreviate_texts
from smviz.qt.widgets.message_bar import MessageActions, Notice, RecoverableError
from smviz.workspace.language_source import LanguageSource

SETTINGS_KEY = "expressions/syntax"
SYNTAX_TITLES: dict[Syntax, str] = {"textbook": "Textbook", "posix": "POSIX"}
MENU_TITLES = {
    None: "&Ask",
    "textbook": "&Textbook: + Is Union",
    "posix": "&POSIX: + Is One or More",
}
MAX_READING_LENGTH = 32  # characters on a button


def get_syntax() -> Syntax | None:
    """Return the stored syntax for ambiguous expressions, or None if the user must be asked."""
    stored = QSettings().value(SETTINGS_KEY, "")
    return next((syntax for syntax in SYNTAX_TITLES if syntax == stored), None)


def set_syntax(syntax: str | None) -> None:
    QSettings().setValue(SETTINGS_KEY, syntax or "")


def populate_syntax_menu(menu: QMenu) -> None:
    """Add one exclusive action for each value of the stored syntax."""
    group = QActionGroup(menu)
    for syntax, title in MENU_TITLES.items():
        action = group.addAction(menu.addAction(title))
        action.setCheckable(True)
        action.triggered.connect(lambda _=False, syntax=syntax: set_syntax(syntax))
    menu.aboutToShow.connect(
        lambda: group.actions()[list(MENU_TITLES).index(get_syntax())].setChecked(True)
    )


def read_expression(
    text: str, alphabet: str, retry: Callable[[], object], notify: Callable[[Notice], object]
) -> LanguageSource:
    """Return the language of `text`. Call this on a worker, with a thread-safe `notify`.

    An ambiguous expression is read in the stored syntax and named by its unambiguous spelling;
    `notify` then receives the reading in force. Without a stored syntax it raises
    `RecoverableError`. Each offered choice stores its syntax and calls `retry`.
    """
    try:
        source = LanguageSource.from_expression(text, alphabet)
    except AmbiguousExpressionError as error:
        readings = error.readings
    else:
        notify(Notice(_describe_small_alphabet(source)))
        return source
    syntax = get_syntax()
    if syntax is None:
        raise RecoverableError(
            "This expression is ambiguous: + means union in textbooks, and one or more in POSIX. "
            "Choose a reading; the choice is remembered for ambiguous expressions.",
            _create_syntax_actions(readings, retry),
        )
    source = LanguageSource.from_expression(text, alphabet, syntax)
    notify(
        Notice(
            f"The expression is ambiguous, and is read in {SYNTAX_TITLES[syntax]} syntax.",
            _create_syntax_actions(readings, retry, excluded=syntax),
        )
    )
    return replace(source, name=readings[syntax])


def _describe_small_alphabet(source: LanguageSource) -> str:
    """Return a notice if Σ or a complement ranges over fewer than two letters by default."""
    symbols = source.automaton.alphabet.display_symbols
    if (
        source.extra_symbols
        or len(symbols) > 1
        or not re.search(r"(?<![\\<])[Σ¬!~]", source.expression)
    ):
        return ""
    return f"The alphabet is only {{{''.join(symbols)}}}. Type further letters in “more letters”."


def _create_syntax_actions(
    readings: dict[str, str], retry: Callable[[], object], excluded: str | None = None
) -> MessageActions:
    def choose_syntax(syntax: str) -> None:
        set_syntax(syntax)
        retry()

    abbreviations = abbreviate_texts(readings.values(), MAX_READING_LENGTH)
    return {
        f"Use {title}: {abbreviations[readings[syntax]]}": partial(choose_syntax, syntax)
        for syntax, title in SYNTAX_TITLES.items()
        if syntax != excluded
    }
