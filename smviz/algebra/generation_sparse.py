"""Seeded training and test samples of distinct words, over an alphabet of any size."""

from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_ranks import RankedWords
from smviz.algebra.generation_words import GAP
from smviz.algebra.language import Language, to_automaton
from smviz.core.alphabet import Alphabet
from smviz.core.arguments import require_integer, require_type
from smviz.core.arrays import Floats, Longs
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label, Sample

WordDistribution = Literal["lengths", "uniform", "balanced"]

MAX_WORDS = 1_000_000
MAX_LETTERS = 25_000_000
MAX_DRAWN_LENGTH = 1000
DEFAULT_TEST_SIZE = 1000
MAX_TEST_SIZE = 100_000
MAX_TEST_LENGTH = 100
MAX_TEST_EXTENSION = 10
"""The number of letters by which test words may exceed the longest training word."""

_get_ranked_words = lru_cache(4)(RankedWords)


@lru_cache(4)
def _get_all_words(alphabet: Alphabet, max_length: int) -> RankedWords:
    """Return the ranked words of the language that accepts every word."""
    table = np.zeros((1, len(alphabet)), np.int32)
    return RankedWords(Automaton(alphabet, table, np.ones(1, np.bool_)), max_length)


def _build_sorted_sample(automaton: Automaton, rows: Longs, name: str) -> Sample:
    """Return the words in `rows` in shortlex order, with their labels in `automaton`."""
    lengths = (rows != GAP).sum(axis=1)
    key_type = np.min_scalar_type(-1 - max(len(automaton.alphabet), rows.shape[1]))
    order = np.lexsort(np.vstack([rows.T[::-1], lengths]).astype(key_type))  # a radix sort
    rows, lengths = rows[order], lengths[order]
    table = np.column_stack([automaton.table, np.arange(len(automaton))])  # `GAP` is an identity
    states = np.zeros(len(rows), np.int64)
    for letters in rows.T:
        states = table[states, letters]
    labels = np.where(automaton.accepting[states], Label.ACCEPTED, Label.REJECTED)
    sample = Sample(
        automaton.alphabet,
        rows[rows != GAP].astype(np.int32),
        np.append(0, np.cumsum(lengths)),
        labels.astype(np.uint8),
        np.arange(1, len(rows) + 1, dtype=np.int32),
        name,
        "mlregtest",
    )
    uses_all_symbols = np.bincount(sample.letters, minlength=len(sample.alphabet)).all()
    return sample if uses_all_symbols else sample.select_traces(np.ones(len(rows), np.bool_))


def count_all_words(symbol_count: int, max_length: int) -> int:
    return sum(symbol_count**length for length in range(max_length + 1))


def check_draw(symbol_count: int, count: int, max_length: int) -> None:
    """Raise `InputError` unless `count` distinct words up to `max_length` can be drawn."""
    require_integer("max_length", max_length, 0, MAX_DRAWN_LENGTH)
    word_count = count_all_words(symbol_count, max_length)
    if require_integer("count", count, 1) > word_count:
        raise InputError(
            f"there are {word_count:,} words up to length {max_length}, so not {count:,}"
        )
    if count > MAX_WORDS or count * max_length > MAX_LETTERS:
        raise TooLargeError(
            f"{count:,} words up to length {max_length:,} exceed the limit of {MAX_WORDS:,} words "
            f"or {MAX_LETTERS:,} letters"
        )


def check_distribution(distribution: str) -> None:
    if distribution not in get_args(WordDistribution):
        choices = ", ".join(get_args(WordDistribution))
        raise InputError(f"`distribution` must be one of {choices}, got {distribution!r}")


def draw_sample(
    target: Language,
    count: int,
    max_length: int,
    seed: int = 0,
    distribution: WordDistribution = "lengths",
) -> Sample:
    """Draw `count` distinct words with their labels, over an alphabet of any size.

    Parameters
    ----------
    target
        Any language.
    count
        The number of words, at least 1.
    max_length
        The maximum word length, at most 1,000.
    seed
        A non-negative integer that determines the draw.
    distribution
        "lengths" makes each length equally likely until its words run out. "uniform" makes each
        word equally likely. "balanced" is "lengths" for each label, with half of the words accepted
        if the language has enough.

    Returns
    -------
    Sample
        The words in shortlex order.

    Raises
    ------
    InputError
        If there are fewer than `count` words, or an argument is out of range.
    TypeError
        If an argument has another type.
    """
    automaton = to_automaton(target, "target")
    check_draw(len(automaton.alphabet), count, max_length)
    check_distribution(distribution)
    rng = np.random.default_rng([require_integer("seed", seed, 0), count])
    weights: Floats = np.ones(max_length + 1)
    if distribution == "uniform":
        weights = weights * float(max(len(automaton.alphabet), 1)) ** np.arange(-max_length, 1)
    if distribution == "balanced":
        words = _get_ranked_words(automaton, max_length)
        accepted_count = max(count // 2, count - words.count_words(Label.REJECTED).sum())
        rows = words.draw_words(Label.ACCEPTED, int(accepted_count), weights, rng)
        rows = np.vstack([rows, words.draw_words(Label.REJECTED, count - len(rows), weights, rng)])
    else:
        words = _get_all_words(automaton.alphabet, max_length)
        rows = words.draw_words(Label.ACCEPTED, count, weights, rng)
    return _build_sorted_sample(automaton, rows, f"{count:,} words")


def _list_row_keys(rows: Longs) -> list[bytes]:
    keys: list[bytes] = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist()
    return keys


def _pad_traces(sample: Sample, alphabet: Alphabet, max_length: int) -> Longs:
    """Return the traces of `sample` up to `max_length` as padded rows over `alphabet`."""
    is_short = sample.lengths <= max_length
    rows = np.full((np.count_nonzero(is_short), max_length), GAP)
    letters = sample.translate_letters(alphabet)[np.repeat(is_short, sample.lengths)]
    rows[np.arange(max_length) < sample.lengths[is_short, None]] = letters
    return rows


def draw_test_sample(
    target: Language, training: Sample, count: int = DEFAULT_TEST_SIZE, seed: int = 0
) -> Sample:
    """Draw test words for a known target: distinct, not in `training`, and half of them accepted.

    For each label, every length is equally likely until its words run out. The maximum length is
    that of `training`, capped at 100, and is raised by up to 10 while a label has too few words.

    Parameters
    ----------
    target
        Any language. It rejects words with a symbol that only `training` has.
    training
        The sample that the model under test was learned from.
    count
        The number of words, at least 2. There are fewer if a label runs out of words.
    seed
        A non-negative integer that determines the draw.

    Returns
    -------
    Sample

    Raises
    ------
    InputError
        If an argument is out of range.
    TypeError
        If an argument has another type.
    """
    automaton = to_automaton(target, "target")
    require_type("training", training, Sample, "read a file with read_sample(path)")
    require_integer("count", count, 2, MAX_TEST_SIZE)
    rng = np.random.default_rng([require_integer("seed", seed, 0), count, len(training)])
    if not set(training.alphabet.symbols) <= automaton.alphabet.index.keys():
        symbols = automaton.alphabet.symbols + training.alphabet.symbols
        automaton = automaton.extend_alphabet(Alphabet.from_symbols(symbols))
    max_length = min(int(training.lengths.max(initial=1)), MAX_TEST_LENGTH)
    words = _get_ranked_words(automaton, max_length + MAX_TEST_EXTENSION)
    is_accepted = automaton.classify_traces(training)
    quotas = {Label.ACCEPTED: count // 2, Label.REJECTED: count - count // 2}
    spare_counts = {
        label: len(np.unique(training.word_ids[is_accepted == (label == Label.ACCEPTED)]))
        for label in quotas
    }
    required_length = max(
        int(words.count_words(label).cumsum().searchsorted(quota + spare_counts[label]))
        for label, quota in quotas.items()
    )
    max_length = min(max(max_length, required_length), max_length + MAX_TEST_EXTENSION)
    excluded = set(_list_row_keys(_pad_traces(training, automaton.alphabet, max_length)))
    parts = []
    for label, quota in quotas.items():
        rows = words.draw_words(label, quota + spare_counts[label], np.ones(max_length + 1), rng)
        unseen = [index for index, word in enumerate(_list_row_keys(rows)) if word not in excluded]
        parts.append(rows[unseen[:quota]])
    return _build_sorted_sample(automaton, np.vstack(parts), "the target's test words")
