"""Short labels for symbols, words and sets of letters, shared by all views."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, groupby

from smviz.core.alphabet import Alphabet
from smviz.drawing.text import elide_text

MAX_SYMBOL_LENGTH = 10  # characters; a longer symbol gets an alias
MAX_INITIAL_COUNT = 4
MIN_EXPONENT = 3
MAX_BLOCK_LENGTH = 4  # letters in the base of a power
MIN_RANGE_LENGTH = 4
_SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_SUPERSCRIPT = str.maketrans("0123456789", _SUPERSCRIPT_DIGITS)
_STOP_WORDS = frozenset({"a", "an", "and", "by", "for", "in", "of", "on", "the", "to", "with"})


class Aliases:
    """A distinct short name for each letter of `alphabet`. Use `get_aliases`, which caches."""

    def __init__(self, alphabet: Alphabet, max_symbol_length: int = MAX_SYMBOL_LENGTH) -> None:
        self.alphabet = alphabet
        names = list(alphabet.display_symbols)
        long_letters = [
            letter
            for letter, symbol in enumerate(alphabet.symbols)
            if len(symbol) > max_symbol_length
        ]
        groups: dict[str, list[int]] = defaultdict(list)
        for letter in long_letters:
            groups[_build_stem(alphabet.symbols[letter])].append(letter)
        used = set(names)
        for letters in groups.values():
            stems = _distinguish_stems([alphabet.symbols[letter] for letter in letters])
            candidates = {stem: _iter_candidates(stem) for stem in stems}
            for letter, stem in zip(letters, stems, strict=True):
                names[letter] = next(alias for alias in candidates[stem] if alias not in used)
                used.add(names[letter])
        self.names: tuple[str, ...] = tuple(names)
        """By letter: the alias, or the symbol's own spelling if it is short."""
        self.legend = tuple((names[letter], alphabet.symbols[letter]) for letter in long_letters)
        """The pairs (alias, symbol), for the symbols that have an alias."""
        self._supports_powers = not re.search(f"[(){_SUPERSCRIPT_DIGITS}]", "".join(names))

    def list_legend(self, letters: Iterable[int]) -> list[tuple[str, str]]:
        """Return the entries of `legend` for `letters` only."""
        names = {self.names[letter] for letter in letters}
        return [entry for entry in self.legend if entry[0] in names]

    def replace_symbols(self, text: str) -> str:
        """Return `text`, which spells words or edges in full, with aliases for long symbols."""
        pairs = zip(self.alphabet.display_symbols, self.names, strict=True)
        aliases = {symbol: name for symbol, name in pairs if symbol != name}
        pattern = "|".join(map(re.escape, sorted(aliases, key=len, reverse=True)))
        return re.sub(pattern, lambda match: aliases[match[0]], text) if aliases else text

    def spell(self, word: Sequence[int], use_powers: bool = True) -> str:
        """Return the letter indices `word` as text, such as a⁸b or (ab)³, with λ if it is empty.

        Distinct words have distinct spellings.
        """
        letters, separator = list(word), self.alphabet.separator
        if not (use_powers and self._supports_powers):
            return separator.join(self.names[letter] for letter in letters) or "λ"
        pieces, index = [], 0
        while index < len(letters):
            length, exponent = _find_power(letters, index)
            piece = separator.join(self.names[letter] for letter in letters[index : index + length])
            if exponent > 1:
                piece = (f"({piece})" if length > 1 else piece) + format_exponent(exponent)
            pieces.append(piece)
            index += length * exponent
        return separator.join(pieces) or "λ"

    def format_letters(self, letters: Iterable[int], max_length: int | None = None) -> str:
        """Return a label for the set `letters`: "a, b", "a–f", "all but a" or "any".

        A list of more than `max_length` characters is cut, and ends with the omitted count.
        """
        members = sorted(set(letters))
        if len(members) == len(self.names) > 2:
            return "any"
        prefix, items = "", self._list_ranges(members)
        if len(members) > 2 and 2 * len(members) > len(self.names):
            excluded = self._list_ranges(sorted(set(range(len(self.names))).difference(members)))
            is_shorter = len(excluded) + 2 < len(items)
            if is_shorter or len(members) >= 3 * (len(self.names) - len(members)):
                prefix, items = "all but ", excluded
        text = ", ".join(name for name, _ in items)
        if max_length is None or len(text) <= max_length or len(items) == 1:
            return prefix + text
        text, shown_count = items[0][0], 1
        while len(text) + len(items[shown_count][0]) + 5 <= max_length:
            text += ", " + items[shown_count][0]
            shown_count += 1
        omitted_count = sum(size for _, size in items[shown_count:])
        return (
            f"{prefix}{text} and {omitted_count:,} more" if prefix else f"{text} +{omitted_count:,}"
        )

    def _list_ranges(self, letters: list[int]) -> list[tuple[str, int]]:
        """Return the text and letter count of each item in a list of the sorted `letters`.

        Only consecutive characters or integers form a range, so that it needs no legend.
        """

        def get_range_key(position: int) -> tuple[str, int]:
            name = self.names[letters[position]]
            if re.fullmatch(r"0|[1-9][0-9]{0,8}", name):
                return "integer", int(name) - position
            if len(name) == 1 and name.isalpha():
                return "character", ord(name) - position
            return "other", position

        items = []
        for _, positions in groupby(range(len(letters)), get_range_key):
            names = [self.names[letters[position]] for position in positions]
            if len(names) >= MIN_RANGE_LENGTH:
                items.append((f"{names[0]}–{names[-1]}", len(names)))
            else:
                items += [(name if name != "," else "‹,›", 1) for name in names]
        return items


@lru_cache(16)
def get_aliases(alphabet: Alphabet, max_symbol_length: int = MAX_SYMBOL_LENGTH) -> Aliases:
    """Return the aliases of `alphabet`. Every view gets the same ones."""
    return Aliases(alphabet, max_symbol_length)


def format_exponent(exponent: int) -> str:
    return str(exponent).translate(_TO_SUPERSCRIPT)


def format_legend(entries: Iterable[tuple[str, str]]) -> list[str]:
    """Return a line such as "CR = Confirmation of receipt" for each (alias, symbol)."""
    return [f"{alias} = {elide_text(symbol, 60)}" for alias, symbol in entries]


def _build_stem(symbol: str, expanded_index: int | None = None) -> str:
    """Return the initials of `symbol`, with three letters of the word at `expanded_index`."""
    words: list[str] = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", symbol))
    words = [word for word in words if word.lower() not in _STOP_WORDS] or words or ["S"]
    if re.fullmatch(r"[A-Za-z]{1,2}[0-9]{1,3}", words[0]):  # already a code, such as T02
        return words[0]
    if len(words) == 1:
        return words[0][: 4 if expanded_index is None else 6]
    if len(words) > MAX_INITIAL_COUNT:
        words = [*words[: MAX_INITIAL_COUNT - 1], words[-1]]
    return "".join(
        word[-3:] if word.isdecimal() else word[: 3 if index == expanded_index else 1].capitalize()
        for index, word in enumerate(words)
    )


def _distinguish_stems(symbols: list[str]) -> list[str]:
    """Return stems for `symbols` with equal initials, expanding the word that differs the most."""
    indices = [None, *range(MAX_INITIAL_COUNT)]
    choices = ([_build_stem(symbol, index) for symbol in symbols] for index in indices)
    return max(choices, key=lambda stems: len(set(stems)))


def _iter_candidates(stem: str) -> Iterator[str]:
    yield stem
    separator = "." if stem[-1].isdecimal() else ""
    yield from (f"{stem}{separator}{number}" for number in count(2))


def _find_power(letters: list[int], start: int) -> tuple[int, int]:
    """Return the base length and the exponent of the longest power at `start`, or (1, 1)."""
    best = 1, 1
    for length in range(1, min(MAX_BLOCK_LENGTH, (len(letters) - start) // MIN_EXPONENT) + 1):
        end = start + length
        while end < len(letters) and letters[end] == letters[end - length]:
            end += 1
        exponent = (end - start) // length
        if exponent >= MIN_EXPONENT and length * exponent > best[0] * best[1]:
            best = length, exponent
    return best
