"""Split a column of words into symbols, by one rule for the whole column."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label, Sample
from smviz.formats.parse_context import ParseContext, decode_separator, encode_separator
from smviz.formats.text import quote_excerpt
from smviz.formats.validation import normalize_sample, reject_rounded_numbers
from smviz.formats.word_markup import find_enclosing_mark, replace_empty_word_name

SEPARATORS = (",", ";", "->", "→", "|")
_MAX_COMPARED_WORDS = 5000

# Combining marks and IPA's modifier letters attach to a base character; a tie bar joins two.
_MODIFIERS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u02b0-\u02b8\u02d0\u02d1\u02e0-\u02e4"
_MODIFIER = re.compile(f"[{_MODIFIERS}]")
_CHARACTER = re.compile(f".(?:[\u035c\u0361].|[{_MODIFIERS}])*")

_STRING = r"""'(?:[^'\\]|\\.)++'|"(?:[^"\\]|\\.)++\""""
_ITEM = rf"""np\.\w+\((?:{_STRING}|[-\d.]+)\)|{_STRING}|[^\s,'"\[\]]++"""
_LIST = re.compile(
    rf"\[\s*(?:(?:{_ITEM})\s*,?\s*)*+\]|\(\s*(?:(?:{_STRING}|\d++(?=,)|(?<=, )\d++)\s*,?\s*)*+\)"
)
_LIST_ITEM = re.compile(_ITEM)


def split_characters(word: str) -> Sequence[str]:
    """Return the characters of `word`, each with its diacritics."""
    if word.isascii():
        return word
    word = unicodedata.normalize("NFC", word)
    return _CHARACTER.findall(word) if _MODIFIER.search(word) else word


def split_word(word: str, separator: str) -> Sequence[str]:
    """Split at `separator`: " " is any whitespace, and "" gives the characters."""
    if separator == " ":
        return word.split()
    if not separator:
        return split_characters("".join(word.split()))
    return list(filter(None, map(str.strip, word.split(separator))))


def _decode_item(item: str) -> str:
    if item.startswith("np.") and item.endswith(")"):
        item = item[item.find("(") + 1 : -1]
    if item.startswith(("'", '"')):
        return re.sub(r"""\\(['"\\])""", r"\1", item[1:-1]) if "\\" in item else item[1:-1]
    return item


class _ItemCache(dict[str, str]):
    def __missing__(self, item: str) -> str:
        self[item] = _decode_item(item)
        return self[item]


def _is_list_column(words: list[str], line_numbers: Sequence[int]) -> bool:
    """Return whether the words are Python or NumPy lists. Raise if only most of them are."""
    head = [word for word in words[:_MAX_COMPARED_WORDS] if word]
    lists = [word for word in head if word[0] in "[(" and _LIST.fullmatch(word)]
    if 2 * len(lists) <= len(head):
        return False
    if not any(word[1:-1].strip() for word in lists) and set(head) != {"[]"}:
        return False  # words of brackets
    for word, line in iter_with_checkpoints(zip(words, line_numbers, strict=True)):
        if word and not _LIST.fullmatch(word):
            raise InputError(
                "expected a list such as ['a', 'b'] as in the other rows, "
                f"but found {quote_excerpt(word)}",
                line=line,
            )
        if "..." in word and "..." in _LIST_ITEM.findall(word[1:-1]):
            raise InputError(
                "the list was abbreviated with “...” when it was saved; export it in full",
                line=line,
            )
    return True


class _SplitScore(NamedTuple):
    """The result of one candidate separator. The right one gives few symbols that recur often."""

    alphabet_size: int
    distinct_fraction: float

    @classmethod
    def from_words(cls, words: list[str], separator: str) -> "_SplitScore":
        symbols = [symbol for word in words for symbol in split_word(word, separator)]
        alphabet_size = len(set(symbols))
        return cls(alphabet_size, alphabet_size / max(len(symbols), 1))

    def dominates(self, other: "_SplitScore") -> bool:
        is_no_larger = self.alphabet_size <= other.alphabet_size
        return is_no_larger and self.distinct_fraction < other.distinct_fraction


def infer_symbol_separator(
    words: list[str], line_numbers: Sequence[int], separators: Sequence[str] = SEPARATORS
) -> str:
    """Return one of `separators`, " " for whitespace, or "" for single characters."""
    text = "\0".join(words)
    has_spaces = " " in text or "\t" in text or "\n" in text or "\xa0" in text
    candidates = [mark for mark in separators if mark in text and text.strip("\0" + mark)]
    if not candidates:
        return " " if has_spaces else ""
    if has_spaces:
        boundary = "|".join(map(re.escape, candidates))
        pieces = set(re.sub(boundary, "\0", text).split("\0"))
        if any(len(piece.split()) > 1 for piece in pieces):
            candidates.append(" ")
    if len(candidates) == 1:
        return candidates[0]
    distinct = list(dict.fromkeys(words))[:_MAX_COMPARED_WORDS]
    scores = {mark: _SplitScore.from_words(distinct, mark) for mark in candidates}
    best, *others = sorted(candidates, key=lambda mark: scores[mark].distinct_fraction)
    # Names with spaces may be made of few words, so spaces lose to any symbols that recur.
    has_names = best == " " and scores[others[0]].distinct_fraction <= 0.5
    if not has_names and all(scores[best].dominates(scores[mark]) for mark in others):
        return best
    index = max(range(len(words)), key=lambda i: (best in words[i]) + (others[0] in words[i]))
    first, second = ("spaces" if mark == " " else f"“{mark}”" for mark in (best, others[0]))
    raise AmbiguousInputError(
        f"the symbols of {quote_excerpt(words[index])} may be separated by {first} or by {second}; "
        "choose the symbol separator",
        line=line_numbers[index],
        option="symbol_separator",
    )


def _find_isolated_symbols(sample: Sample) -> list[int]:
    """Return the multi-character symbols that occur only as whole traces."""
    size = len(sample.alphabet)
    alone = np.bincount(sample.letters[sample.offsets[:-1][sample.lengths == 1]], minlength=size)
    letters = np.flatnonzero(alone == np.bincount(sample.letters, minlength=size)).tolist()
    return [i for i in letters if len(split_characters(sample.alphabet.symbols[i])) > 1]


def check_spacing(sample: Sample) -> None:
    """Raise if a sample that was split at spaces also seems to have unspaced words."""
    isolated = _find_isolated_symbols(sample)
    spaced = np.flatnonzero(sample.lengths > 1)
    if not isolated or not len(spaced):
        return
    symbols = sample.alphabet.symbols
    others = set(symbols) - {symbols[letter] for letter in isolated}
    if len(isolated) > len(spaced):
        index = int(spaced[0])
        cause = "has a space, but most words have none"
    elif all(len(symbol) == 1 for symbol in others) and (
        spelled := [letter for letter in isolated if others.issuperset(symbols[letter])]
    ):
        index = int(sample.find_occurrences((spelled[0],))[0])
        cause = "has no space, but other words have one between all characters"
    else:
        return
    trace = sample.get_trace(index)
    raise AmbiguousInputError(
        f"{quote_excerpt(' '.join(trace.symbols))} {cause}; choose the symbol separator: "
        "“none” if each character is a symbol, or “space”",
        line=trace.line,
        option="symbol_separator",
    )


def split_words(
    context: ParseContext,
    words: list[str],
    labels: Iterable[Label],
    line_numbers: Sequence[int],
    separators: Sequence[str] = SEPARATORS,
) -> Sample:
    """Build a sample with one trace for each word. `separators` are the candidates to infer."""

    def build_sample(split: Callable[[str], Sequence[str]]) -> Sample:
        return Sample.from_traces(zip(map(split, words), labels, line_numbers, strict=True))

    reject_rounded_numbers(words, line_numbers)
    given = context.options.symbol_separator
    if given is None and separators and _is_list_column(words, line_numbers):
        context.notices.append("Each trace is read as a list of symbols in brackets.")
        decode = _ItemCache().__getitem__
        return build_sample(lambda word: list(map(decode, _LIST_ITEM.findall(word[1:-1]))))
    enclosing_mark = find_enclosing_mark(words) if given is None else None
    if enclosing_mark:
        context.notices.append(f"The “{enclosing_mark}” around each word is not read as a symbol.")
        words = [word[1:-1].strip() for word in words]
    if given is None:
        separator = infer_symbol_separator(words, line_numbers, separators)
    else:
        separator = decode_separator(given)
    if not separator:
        words = replace_empty_word_name(words, context.notices)
    if separator == " ":
        sample = build_sample(str.split)
        if given is None:
            check_spacing(sample)
    elif not separator and given is None:
        sample = build_sample(split_characters)
        if separators and sample.lengths.max(initial=0) > 1:
            context.notices.append("No trace has a space, so each character is read as a symbol.")
    else:
        sample = build_sample(lambda word: split_word(word, separator))
        if given is None:
            context.notices.append(f"“{separator}” is read as the separator between symbols.")
    if not enclosing_mark:  # an explicit separator would keep the marks
        context.resolve_option("symbol_separator", encode_separator(separator))
    return normalize_sample(sample)
