"""The section of `smviz inspect --expression`."""

from collections.abc import Sequence

from smviz.algebra.analysis import Analysis
from smviz.algebra.language import Language
from smviz.algebra.short_regex import to_regex
from smviz.cli.report import Report
from smviz.core.alphabet import Word
from smviz.core.errors import TooLargeError


def add_expressions(report: Report, analysis: Analysis, words: Sequence[Word]) -> None:
    """Add an expression for the language, and one for the element of each of `words`."""

    def add_line(title: str, language: Language | None, word: Word | None) -> str | None:
        try:
            if language is None:
                raise TooLargeError("the monoid is too large")
            text = to_regex(language, word)
        except TooLargeError as error:
            report.lines.append(f"  {title}: not computed, since {error}")
            return None
        report.lines.append(f"  {title}: {text}")
        return text

    report.lines += ["", "Expressions (checked to be equivalent)"]
    report.fields["expression"] = add_line("The language", analysis.automaton, None)
    monoid = analysis.green.monoid if analysis.green else None
    for word, fields in zip(words, report.fields.get("words", ()), strict=True):
        title = f"The words equivalent to {analysis.automaton.alphabet.spell(word)}"
        fields["expression"] = add_line(title, monoid, word)
