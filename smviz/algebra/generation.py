"""Seeded samples of a language: MLRegTest's six sets, and all or some words up to a length."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from itertools import groupby
from typing import Literal

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_pairs import (
    CountingEditSampler,
    EditSampler,
    WordPair,
    create_edit_sampler,
)
from smviz.algebra.generation_sparse import MAX_LETTERS, MAX_WORDS, draw_sample
from smviz.algebra.generation_words import PackedWord, WordSampler, pack_words, unpack_words
from smviz.algebra.language import Language, to_automaton
from smviz.core.alphabet import Alphabet
from smviz.core.arrays import Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label, Sample

DatasetSize = Literal["small", "mid", "large"]
SIZES: dict[str, int] = {"small": 1_000, "mid": 10_000, "large": 100_000}
SHORT_LENGTHS, LONG_LENGTHS, EXTRA_SHORT_LENGTHS = range(20, 30), range(31, 51), range(20)
"""The lengths in the short sets, in the long sets, and of the words that `short` adds."""

MAX_SYMBOLS = 100_000
"""The maximum alphabet size, so that the number of words of length 51 fits a float."""
_MAX_ENUMERATED_EDITS = 20_000
"""The maximum edit count to enumerate. Above it, sampling stops after this many failed draws."""


class _SampleBuilder:
    """An accumulator for the words of one set, and for the lengths that have too few words."""

    def __init__(self) -> None:
        self.words: list[PackedWord] = []
        self.labels: list[Label] = []
        self.shortages: dict[tuple[str, int, str], dict[int, int]] = defaultdict(dict)

    def add_words(self, words: Iterable[PackedWord], label: Label) -> None:
        self.words += words
        self.labels += [label] * (len(self.words) - len(self.labels))

    def iter_notices(self) -> Iterator[str]:
        for (item_kind, expected_count, cause), found in self.shortages.items():
            parts = [
                f"{count:,} at {_format_lengths([n for n in found if found[n] == count])}"
                for count in dict.fromkeys(found.values())
            ]
            counts = "; ".join(parts)
            yield f"Too few {item_kind}, {cause}. Of {expected_count:,} for each length: {counts}."

    def build_sample(self, alphabet: Alphabet, name: str) -> Sample:
        lengths = np.fromiter(map(len, self.words), np.int64)
        return _build_sample(
            alphabet, unpack_words(self.words), lengths, self.labels, name, self.iter_notices()
        )


def _format_lengths(lengths: list[int]) -> str:
    """Format the sorted `lengths` as ranges, such as "lengths 3, 20–29"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(lengths), lambda p: p[1] - p[0]))
    ranges = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"lengths {ranges}" if len(lengths) > 1 else f"length {ranges}"


def _build_sample(
    alphabet: Alphabet,
    letters: Ints,
    lengths: Longs,
    labels: Iterable[int],
    name: str,
    notices: Iterable[str] = (),
) -> Sample:
    offsets, lines = np.append(0, np.cumsum(lengths)), np.arange(len(lengths), dtype=np.int32) + 1
    label_array = np.fromiter(labels, np.uint8)
    return Sample(alphabet, letters, offsets, label_array, lines, name, "mlregtest", tuple(notices))


def _draw_words(
    words: WordSampler,
    length: int,
    count: int,
    excluded: Set[PackedWord],
    allow_repeats: bool,
    rng: np.random.Generator,
) -> list[PackedWord]:
    """Draw `count` words of `length` uniformly from those not in `excluded`.

    Fewer are returned only if no more exist.
    """
    if words.count_words(length) <= 2 * (count + len(excluded)):
        available = [
            word for word in pack_words(words.enumerate_words(length)) if word not in excluded
        ]
        size = count if allow_repeats and available else min(count, len(available))
        return [
            available[i] for i in rng.choice(len(available), size, replace=allow_repeats).tolist()
        ]
    drawn: list[PackedWord] = []
    while len(drawn) < count:  # at least half of the words are not excluded
        drawn += (
            w
            for w in pack_words(words.draw_words(length, count - len(drawn), rng))
            if w not in excluded
        )
        drawn = drawn if allow_repeats else list(dict.fromkeys(drawn))
    return drawn


def _draw_pairs(
    edits: EditSampler, length: int, count: int, used: set[PackedWord], rng: np.random.Generator
) -> list[WordPair]:
    """Draw up to `count` pairs uniformly from those disjoint from `used`, and update `used`."""
    pairs: list[WordPair] = []

    def add_unused_pairs(candidates: Iterable[WordPair]) -> bool:
        before = len(pairs)
        for pair in candidates:
            if len(pairs) < count and used.isdisjoint(pair):
                pairs.append(pair)
                used.update(pair)
        return len(pairs) > before

    total = edits.count_edits(length)
    if isinstance(edits, CountingEditSampler) and total <= _MAX_ENUMERATED_EDITS:
        all_pairs = edits.enumerate_pairs(length)
        add_unused_pairs(all_pairs[i] for i in rng.permutation(len(all_pairs)).tolist())
    elif total:
        attempts = count + count // 2
        while len(pairs) < count:
            if (
                not add_unused_pairs(edits.draw_pairs(length, attempts, rng))
                and attempts == _MAX_ENUMERATED_EDITS
            ):
                break
            attempts = min(2 * attempts, _MAX_ENUMERATED_EDITS)
    return pairs


class _DatasetSampler:
    def __init__(self, automaton: Automaton) -> None:
        self.words = {
            Label.ACCEPTED: WordSampler(automaton, LONG_LENGTHS[-1]),
            Label.REJECTED: WordSampler(automaton.build_complement(), LONG_LENGTHS[-1]),
        }
        self.edits = create_edit_sampler(automaton, self.words[Label.ACCEPTED], LONG_LENGTHS[-1])
        self.reserved_words: dict[tuple[int, Label], set[PackedWord]] = defaultdict(set)
        """The words of Train and Dev."""

    def reserve_words(self, builder: _SampleBuilder) -> None:
        for word, label in zip(builder.words, builder.labels, strict=True):
            self.reserved_words[len(word), label].add(word)

    def draw_random_words(
        self,
        builder: _SampleBuilder,
        lengths: range,
        count: int,
        rng: np.random.Generator,
        allow_repeats: bool,
    ) -> None:
        for length in lengths:
            for label, words in self.words.items():
                drawn = _draw_words(
                    words, length, count, self.reserved_words[length, label], allow_repeats, rng
                )
                builder.add_words(sorted(drawn), label)
                if len(drawn) < count:
                    cause = "as the language has no more"
                    if len(drawn) < words.count_words(length):
                        cause = "as earlier sets have the others"
                    item_kind = f"{label.name.lower()} words"
                    builder.shortages[item_kind, count, cause][length] = len(drawn)

    def draw_adversarial_pairs(
        self, builder: _SampleBuilder, lengths: range, count: int, rng: np.random.Generator
    ) -> None:
        used = {word for words in self.reserved_words.values() for word in words}
        for length in lengths:
            available = self.words[Label.ACCEPTED].count_words(length) - len(
                self.reserved_words[length, Label.ACCEPTED]
            )
            pairs = sorted(_draw_pairs(self.edits, length, int(min(count, available)), used, rng))
            builder.add_words((first for first, _ in pairs), Label.ACCEPTED)
            builder.add_words((second for _, second in pairs), Label.REJECTED)
            if len(pairs) < count:
                cause = "as the language has no more"
                if self.edits.count_edits(length):
                    cause = "as no more were found with two unused words"
                builder.shortages["pairs one edit apart", count, cause][length] = len(pairs)


def mlregtest_sets(
    automaton: Language,
    size: DatasetSize = "small",
    seed: int = 0,
    short: bool = False,
) -> dict[str, Sample]:
    """Draw MLRegTest's six sets. The draw depends only on the language and the arguments.

    Parameters
    ----------
    automaton
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    size
        "small", "mid" or "large": 1,000, 10,000 or 100,000 words in each set.
    seed
        A non-negative integer.
    short
        Whether to add words of fewer than 20 letters to Train.

    Returns
    -------
    dict
        The samples Train, Dev, SR, LR, SA and LA. Shortages are in each sample's notices.

    Raises
    ------
    InputError
        If `size` or `seed` is invalid, or the alphabet exceeds the limit.
    TypeError
        If `automaton` is not a language.
    """
    automaton = to_automaton(automaton, "automaton")
    if size not in SIZES:
        raise InputError(f"`size` must be one of {', '.join(SIZES)}, got {size!r}")
    if seed < 0:
        raise InputError(f"`seed` must be >= 0, got {seed}")
    if len(automaton.alphabet) > MAX_SYMBOLS:
        raise TooLargeError(f"samples are drawn over at most {MAX_SYMBOLS:,} symbols")
    sampler = _DatasetSampler(automaton.minimize())
    short_count, long_count = (
        SIZES[size] // (2 * len(lengths)) for lengths in (SHORT_LENGTHS, LONG_LENGTHS)
    )
    builders = {name: _SampleBuilder() for name in ("Train", "Dev", "SR", "LR", "SA", "LA")}
    rngs = dict(zip([*builders, "short"], np.random.default_rng(seed).spawn(7), strict=True))
    if short:
        sampler.draw_random_words(
            builders["Train"], EXTRA_SHORT_LENGTHS, short_count, rngs["short"], allow_repeats=False
        )
    for name in ("Train", "Dev"):
        sampler.draw_random_words(
            builders[name], SHORT_LENGTHS, short_count, rngs[name], allow_repeats=True
        )
        sampler.reserve_words(builders[name])
    sampler.draw_random_words(
        builders["SR"], SHORT_LENGTHS, short_count, rngs["SR"], allow_repeats=False
    )
    sampler.draw_random_words(
        builders["LR"], LONG_LENGTHS, long_count, rngs["LR"], allow_repeats=False
    )
    sampler.draw_adversarial_pairs(builders["SA"], SHORT_LENGTHS, short_count, rngs["SA"])
    sampler.draw_adversarial_pairs(builders["LA"], LONG_LENGTHS, long_count, rngs["LA"])
    return {
        name: builder.build_sample(automaton.alphabet, name) for name, builder in builders.items()
    }


def compute_max_enumerable_length(symbol_count: int) -> int:
    """Return the largest `max_length` that `all_words` accepts for `symbol_count` symbols."""
    length, words, letters = 0, 1, 0
    while True:
        level_size = max(symbol_count, 1) ** (length + 1)
        words, letters = words + level_size, letters + level_size * (length + 1)
        if words > MAX_WORDS or letters > MAX_LETTERS:
            return length
        length += 1


def all_words(automaton: Language, max_length: int) -> Sample:
    """List every word of at most `max_length` letters with its label.

    Parameters
    ----------
    automaton
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    max_length
        A non-negative integer.

    Returns
    -------
    Sample
        The words in shortlex order.

    Raises
    ------
    InputError
        If `max_length` is negative, or the words exceed the limits.
    TypeError
        If `automaton` is not a language.
    """
    automaton = to_automaton(automaton, "automaton")
    k = len(automaton.alphabet)
    if max_length < 0:
        raise InputError(f"`max_length` must be >= 0, got {max_length}")
    if max_length > (length_limit := compute_max_enumerable_length(k)):
        raise TooLargeError(
            f"the words up to length {max_length:,} exceed the limit of {MAX_WORDS:,} words or "
            f"{MAX_LETTERS:,} letters; over this alphabet the longest length is {length_limit:,}"
        )
    words, states = [np.zeros((1, 0), np.int32)], [np.zeros(1, np.int32)]
    for _ in range(max_length):
        checkpoint()
        last = np.tile(np.arange(k, dtype=np.int32), len(words[-1]))
        words.append(np.column_stack([np.repeat(words[-1], k, axis=0), last]))
        states.append(automaton.table[states[-1]].ravel())
    labels = np.where(automaton.accepting[np.concatenate(states)], Label.ACCEPTED, Label.REJECTED)
    letters = np.concatenate([level.ravel() for level in words])
    lengths = np.repeat(np.arange(len(words)), list(map(len, words)))
    name = f"All words up to length {max_length}"
    return _build_sample(automaton.alphabet, letters, lengths, labels, name)


def some_words(automaton: Language, count: int, max_length: int, seed: int = 0) -> Sample:
    """Draw `count` distinct words up to a length, where every length is about as likely.

    Parameters
    ----------
    automaton
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    count
        The number of words, at least 1.
    max_length
        The maximum word length.
    seed
        Determines the draw.

    Returns
    -------
    Sample

    Raises
    ------
    InputError
        If there are fewer than `count` words, or the sample exceeds the limits.
    TypeError
        If `automaton` is not a language.
    """
    automaton = to_automaton(automaton, "automaton")
    if max_length > compute_max_enumerable_length(len(automaton.alphabet)):
        return draw_sample(automaton, count, max_length, seed)
    population = all_words(automaton, max_length)
    if not 1 <= count <= len(population):
        raise InputError(f"there are {len(population):,} words up to that length, so not {count:,}")
    draw = random.Random(seed).random  # the one stream that Python promises never to change
    level_sizes = np.bincount(population.lengths)[population.lengths]
    sort_keys = -np.log1p([-draw() for _ in range(len(population))]) * level_sizes
    chosen = np.isin(np.arange(len(population)), np.argsort(sort_keys, kind="stable")[:count])
    lines = np.arange(1, count + 1, dtype=np.int32)
    return replace(population.select_traces(chosen), lines=lines, source=f"{count:,} words")
