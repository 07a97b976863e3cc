"""The names of graph states, shortened to fit their cells."""

from collections.abc import Iterator

import numpy as np

from smviz.core.arrays import Longs
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.drawing.aliases import get_aliases
from smviz.drawing.text import elide_text

MAX_LABEL_LETTERS = 64
MAX_SYMBOL_CHARACTERS = 40  # cells are not widened for a longer symbol


def list_suffixes(graph: WordGraph, states: Longs) -> list[list[int]]:
    """Return the last `MAX_LABEL_LETTERS` + 1 letters, or fewer, of the word of each state."""
    lengths = np.minimum(graph.get_word_lengths(states), MAX_LABEL_LETTERS + 1)
    letters = np.zeros((len(states), lengths.max(initial=0)), np.int32)
    for column in reversed(range(letters.shape[1])):
        letters[:, column] = graph.letter[RIGHT, states]
        states = np.maximum(graph.parent[RIGHT, states], 0)
    rows = zip(letters.tolist(), lengths.tolist(), strict=True)
    return [row[len(row) - length :] for row, length in rows]


class Labeller:
    """Chooses the most informative text for a word that fits a number of characters."""

    def __init__(self, graph: WordGraph) -> None:
        self._alphabet, self._aliases = graph.alphabet, get_aliases(graph.alphabet)
        has_long_symbols = any(len(symbol) > 3 for symbol in graph.alphabet.symbols)
        self.shows_last_symbol = graph.method == "prefix" and has_long_symbols
        """Whether a cell has only its last symbol, so that a trace is read downwards."""

    def estimate_max_length(self, letter_count: int) -> int:
        """Return an upper bound on the length of the label of a word of `letter_count` letters."""
        if self.shows_last_symbol:
            return min(max(map(len, self._alphabet.symbols)), MAX_SYMBOL_CHARACTERS)
        name_length = max(map(len, self._aliases.names), default=1) + len(self._alphabet.separator)
        return max(min(letter_count, MAX_LABEL_LETTERS) * name_length, 1)

    def _iter_spellings(self, suffix: list[int], max_length: int) -> Iterator[str]:
        if self.shows_last_symbol and suffix:
            yield self._alphabet.symbols[suffix[-1]]
            yield self._aliases.names[suffix[-1]]
            return
        if len(suffix) <= min(max_length, MAX_LABEL_LETTERS):
            yield self._aliases.spell(suffix, use_powers=False)
        may_fit_with_powers = len(suffix) <= 1.5 * max_length or len(set(suffix)) == 1
        if len(suffix) <= MAX_LABEL_LETTERS and may_fit_with_powers:
            yield self._aliases.spell(suffix)
        for letter_count in range(min(len(suffix), max_length) - 1, 0, -1):
            yield "…" + self._aliases.spell(suffix[-letter_count:], use_powers=False)

    def format_label(self, suffix: list[int], max_length: int) -> str:
        """Return a label of at most `max_length` characters for the word that ends in `suffix`."""
        spellings = self._iter_spellings(suffix, max_length)
        return next((text for text in spellings if len(text) <= max_length), "")

    def format_name(self, suffix: list[int], max_length: int = 22) -> str:
        """Return the word that ends in `suffix`, elided to `max_length` characters."""
        prefix = "…" if len(suffix) > MAX_LABEL_LETTERS else ""
        text = self._aliases.spell(suffix, use_powers=False)
        if len(text) > max_length:
            text = self._aliases.spell(suffix)
        return elide_text(prefix + text, max_length)
