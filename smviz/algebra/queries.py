"""Queries on languages whose results both the command line and the window display."""

from typing import NamedTuple

from smviz.algebra.analysis import Analysis
from smviz.algebra.automaton import Automaton
from smviz.algebra.enumeration import MonoidTooLargeError
from smviz.algebra.language import shortest_difference
from smviz.algebra.monoid import find_separating_context, syntactic_monoid
from smviz.core.alphabet import Alphabet, Word

MAX_COUNTED_ELEMENTS = 20_000


class LanguageDifference(NamedTuple):
    """A shortest word that exactly one of two languages contains."""

    symbols: tuple[str, ...]
    accepted_by: int
    """The index of the language that contains the word: 0 or 1."""
    alphabet: Alphabet
    """The alphabet that formats the word. It contains all of `symbols`."""

    @property
    def text(self) -> str:
        return self.alphabet.spell(self.alphabet.encode_word(self.symbols))


def find_language_difference(first: Automaton, second: Automaton) -> LanguageDifference | None:
    """Return the shortlex-least word on which `first` and `second` differ, or None if equal."""
    symbols = shortest_difference(first, second)
    if symbols is None:
        return None
    alphabet = Alphabet.from_symbols(first.alphabet.symbols + second.alphabet.symbols)
    is_in_first = first.extend_alphabet(alphabet).accepts(alphabet.encode_word(symbols))
    return LanguageDifference(symbols, 0 if is_in_first else 1, alphabet)


class WordElement(NamedTuple):
    """A word's image in the syntactic monoid. Fields that need the monoid are None without it."""

    word: str
    is_accepted: bool
    representative: str | None = None
    idempotent_power: str | None = None
    exponent: int | None = None
    green_classes: tuple[int, int, int] | None = None
    """The indices of the element's R-class, L-class and J-class."""


def compute_word_element(analysis: Analysis, word: Word) -> WordElement:
    """Return the element of `word` in the syntactic monoid of `analysis`."""
    automaton, monoid, green = analysis.automaton, analysis.monoid, analysis.green
    result = WordElement(automaton.alphabet.spell(word), automaton.accepts(word))
    if monoid is None:
        return result
    element = monoid.evaluate_word(word)
    power, exponent = monoid.compute_idempotent_power(element)
    result = result._replace(
        representative=monoid.name(element), idempotent_power=monoid.name(power), exponent=exponent
    )
    if green is None:
        return result
    classes = int(green.r[element]), int(green.l[element]), int(green.j[element])
    return result._replace(green_classes=classes)


class WordSeparation(NamedTuple):
    """A shortest context (`left`, `right`) that separates two words, and both words in it."""

    left: Word
    right: Word
    accepted: Word
    rejected: Word
    alphabet: Alphabet


def find_word_separation(automaton: Automaton, first: Word, second: Word) -> WordSeparation | None:
    """Return how `automaton` separates `first` from `second`, or None if they are congruent."""
    context = find_separating_context(automaton, first, second)
    if context is None:
        return None
    left, right = context
    rejected, accepted = sorted(
        (left + first + right, left + second + right), key=automaton.accepts
    )
    return WordSeparation(left, right, accepted, rejected, automaton.alphabet)


class MonoidSize(NamedTuple):
    element_count: int | None
    """None if the monoid has more than `limit` elements."""
    limit: int


def compute_monoid_size(automaton: Automaton, limit: int = MAX_COUNTED_ELEMENTS) -> MonoidSize:
    """Count the elements of the syntactic monoid of `automaton`, stopping above `limit`."""
    try:
        return MonoidSize(len(syntactic_monoid(automaton, limit)), limit)
    except MonoidTooLargeError:
        return MonoidSize(None, limit)
