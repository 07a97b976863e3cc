"""Alphabets, and the formatting and parsing of words over them."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from smviz.core.arguments import is_integer, make_type_error, require_type
from smviz.core.arrays import Ints, Longs
from smviz.core.errors import AmbiguousInputError, InputError

Word = tuple[int, ...]
"""A word as the indices of its symbols in an alphabet."""
WordLike = Iterable[str] | Iterable[int] | Iterable[np.generic]
"""A string, or a sequence of symbols or of letter indices. See `Alphabet.normalize_word`."""
UNKNOWN_LETTER = -1
"""The index of a symbol that is not in the alphabet."""

QUOTED_SYMBOL_PATTERN = r"(?:[^›]++|››)*"
"""The regular expression for the text between ‹ and ›, in which › is doubled."""
_TOKEN = re.compile(rf"‹({QUOTED_SYMBOL_PATTERN})›|(\S+)")


def _make_natural_sort_key(symbol: str) -> tuple[list[tuple[int, str]], str]:
    parts = re.split(r"([0-9]+)", symbol)
    parts[1::2] = [digits.lstrip("0") for digits in parts[1::2]]
    return [(len(part) * (i % 2), part) for i, part in enumerate(parts)], symbol


@dataclass(frozen=True)
class Alphabet:
    """An ordered set of symbols. Distinct words always have distinct spellings."""

    symbols: tuple[str, ...]

    @classmethod
    def from_symbols(cls, symbols: Iterable[str]) -> "Alphabet":
        """Return the alphabet of the distinct `symbols` in natural order (2 before 10)."""
        return cls(tuple(sorted(set(symbols), key=_make_natural_sort_key)))

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def index(self) -> dict[str, int]:
        return {symbol: i for i, symbol in enumerate(self.symbols)}

    @cached_property
    def display_symbols(self) -> tuple[str, ...]:
        """The spelling of each symbol, quoted in ‹ › if it could be read as λ or as several."""
        return tuple(
            "‹" + s.replace("›", "››") + "›" if re.search(r"\s|^‹|^λ?$", s) else s
            for s in self.symbols
        )

    @cached_property
    def separator(self) -> str:
        return "" if all(len(symbol) == 1 for symbol in self.display_symbols) else " "

    def format_context(self, left: WordLike, right: WordLike) -> str:
        """Return the context that puts `left` before a word and `right` after it, as (l, r)."""
        return f"({self.spell(left)}, {self.spell(right)})"

    def spell(self, word: WordLike) -> str:
        """Return `word` as text, with λ for the empty word.

        Parameters
        ----------
        word
            Any form that `normalize_word` supports. Integers are letter indices.

        Returns
        -------
        str

        Raises
        ------
        InputError
            If `word` has an unknown symbol.
        """
        return (
            self.separator.join(self.display_symbols[letter] for letter in self._to_indices(word))
            or "λ"
        )

    def parse(self, text: str) -> Word:
        """Parse a word, as the inverse of `spell`.

        Parameters
        ----------
        text
            The spelled word. Spaces between symbols are always allowed.

        Returns
        -------
        Word
            A tuple of letter indices.

        Raises
        ------
        InputError
            If `text` has an unknown symbol.
        """
        return self.encode_word(self.split_word(text))

    def split_word(self, text: str) -> list[str]:
        """Split `text` into symbols, which need not be in the alphabet."""
        require_type("text", text, str, "normalize_word takes a word in any form")
        if text.strip() == "λ" or (text.strip() == "ε" and "ε" not in self.index):
            return []
        matches, tokens = _TOKEN.findall(text), []
        is_spaced = self.separator or (not self.symbols and len(matches) > 1)
        for quoted, bare in matches:
            if not bare:
                tokens.append(quoted.replace("››", "›"))
            else:
                tokens += [bare] if is_spaced else bare
        return tokens

    def translate_letters(self, letters: Ints, other: "Alphabet") -> Longs:
        """Return the indices of `letters` in `other`, with -1 for a symbol that it lacks."""
        return np.array([other.index.get(symbol, -1) for symbol in self.symbols], np.int64)[letters]

    def encode_word(self, symbols: Sequence[str]) -> Word:
        try:
            return tuple(self.index[symbol] for symbol in symbols)
        except KeyError as error:
            raise InputError(f"“{error.args[0]}” is not a symbol of this alphabet") from None

    def decode_word(self, word: WordLike) -> tuple[str, ...]:
        """Return the symbols of `word`. Integers are letter indices."""
        return tuple(self.symbols[letter] for letter in self._to_indices(word))

    def _to_indices(self, word: Any) -> Word:
        """Return `normalize_word(word)`, but accept integers as indices without validation."""
        if isinstance(word, str):
            return self.normalize_word(word)
        items = tuple(word)
        return items if items and is_integer(items[0]) else self.normalize_word(items)

    def normalize_word(
        self, word: WordLike, parameter: str = "word", *, allow_unknown: bool = False
    ) -> Word:
        """Return the letter indices of a word that is given in any supported form.

        Parameters
        ----------
        word
            A string with one character for each symbol, or as `spell` writes it; a sequence or
            array of symbols; a `Trace`; or a sequence or array of letter indices.
        parameter
            The caller's name for `word`, for error messages.
        allow_unknown
            If true, a symbol that is not in the alphabet gives `UNKNOWN_LETTER`.

        Returns
        -------
        Word
            A tuple of letter indices.

        Raises
        ------
        TypeError
            If `word` has none of these forms.
        AmbiguousInputError
            If a string splits into symbols in two ways, or if a list or array of integers could
            hold either indices or numeric symbols. A tuple of integers always holds indices.
        InputError
            If an index is out of range, or a symbol is unknown and `allow_unknown` is false.
        """
        if type(word) is tuple and all(type(letter) is int for letter in word):
            return self._check_indices(word, parameter, allow_unknown)
        if isinstance(word, str):
            items = self._split_string(word, parameter)
        else:
            items = _list_items(word, parameter)
        if all(isinstance(item, str) for item in items):
            if allow_unknown:
                return tuple(self.index.get(symbol, UNKNOWN_LETTER) for symbol in items)
            return self.encode_word(items)
        indices = tuple(map(int, items))
        if not isinstance(word, tuple) and (symbol := self._misleading_numeral):
            raise AmbiguousInputError(
                f"the integers in `{parameter}` could be symbols or letter indices (the symbol "
                f"“{symbol}” has index {self.index[symbol]}); pass symbols as strings, "
                "or indices as a tuple"
            )
        return self._check_indices(indices, parameter, allow_unknown)

    @cached_property
    def _misleading_numeral(self) -> str | None:
        """The first symbol that is an integer other than its own index."""
        numerals = (symbol for symbol in self.symbols if re.fullmatch(r"-?[0-9]+", symbol))
        return next((symbol for symbol in numerals if symbol != str(self.index[symbol])), None)

    @cached_property
    def _has_only_characters(self) -> bool:
        return all(len(symbol) == 1 for symbol in self.symbols)

    def _check_indices(self, word: Word, parameter: str, allow_unknown: bool) -> Word:
        minimum, letter_count = UNKNOWN_LETTER if allow_unknown else 0, len(self.symbols)
        for letter in word:
            if not minimum <= letter < letter_count:
                raise InputError(
                    f"the letter indices in `{parameter}` must be >= 0 and < {letter_count:,}, "
                    f"got {letter}; pass symbols as strings"
                )
        return word

    def _split_string(self, text: str, parameter: str) -> list[Any]:
        """Split `text` into characters or by `split_word`, whichever gives known symbols."""
        characters = list(text)
        characters_known = all(character in self.index for character in characters)
        if characters_known and self._has_only_characters:
            return characters
        tokens = self.split_word(text)
        unknown_token = next((token for token in tokens if token not in self.index), None)
        if unknown_token is None:
            if characters_known and tokens != characters:
                raise AmbiguousInputError(
                    f"`{parameter}` could be {tokens} or {characters}; pass a list of symbols"
                )
            return tokens
        if characters_known:
            return characters
        if self._has_only_characters:
            return tokens
        raise InputError(
            f"“{unknown_token}” in `{parameter}` is not a symbol of this alphabet; "
            "separate the symbols with spaces, or pass a list of symbols"
        )


def _list_items(word: Any, parameter: str) -> list[Any]:
    """Return the items of `word`, which are either all strings or all integers."""
    expected = "a string, or a sequence of only symbols (str) or only letter indices (int)"
    if isinstance(word, tuple):
        word = getattr(word, "symbols", word)  # a `Trace`
    elif isinstance(word, np.ndarray):
        word = word.tolist()
    if not isinstance(word, Iterable) or isinstance(word, bytes | bytearray | Set | Mapping):
        raise make_type_error(parameter, expected, word)
    items = list(word)
    if not (all(isinstance(item, str) for item in items) or all(map(is_integer, items))):
        item_types = ", ".join(sorted({type(item).__name__ for item in items}))
        raise TypeError(f"`{parameter}` must be {expected}, got items of type {item_types}")
    return items
