from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare

from smviz.algebra import generation_pairs
from smviz.algebra.automaton import Automaton
from smviz.algebra.generation import all_words, compute_max_enumerable_length, mlregtest_sets
from smviz.algebra.generation_pairs import (
    CountingEditSampler,
    RejectionEditSampler,
    create_edit_sampler,
)
from smviz.algebra.generation_words import WordSampler, pack_words, unpack_words
from smviz.algebra.regex import from_regex
from smviz.core.alphabet import Alphabet
from smviz.core.errors import TooLargeError
from smviz.core.sample import Label

# c and d are equivalent, and words have very different numbers of rejected neighbours.
LANGUAGE = from_regex("(a|b[cd]*a)*b?")


def list_sample_words(sample, label=None):
    return [sample.word(i) for i in range(len(sample)) if label in (None, sample.labels[i])]


def compute_neighbours(word, k):
    """Return the words over `k` letters at edit distance 1 from `word`."""
    middles = [(), *((letter,) for letter in range(k))]
    cuts = [(i, j) for i in range(len(word) + 1) for j in (i, i + 1)]
    return {word[:i] + middle + word[j:] for i, j in cuts for middle in middles} - {word}


def compute_expected_pairs(automaton, length):
    k = len(automaton.alphabet)
    accepted = filter(automaton.accepts, product(range(k), repeat=length))
    return {(x, y) for x in accepted for y in compute_neighbours(x, k) if not automaton.accepts(y)}


def unpack_word(packed):
    return tuple(unpack_words([packed]).tolist())


def assert_uniform(counts, population):
    assert counts.keys() == population
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("automaton", [LANGUAGE, LANGUAGE.build_complement()])
def test_words_are_uniform(automaton):
    words = WordSampler(automaton, 5)
    population = set(filter(automaton.accepts, product(range(4), repeat=5)))
    assert words.count_words(5) == len(population)
    assert sorted(map(unpack_word, pack_words(words.enumerate_words(5)))) == sorted(population)
    drawn = words.draw_words(5, 50_000, np.random.default_rng(0))
    assert_uniform(Counter(map(tuple, drawn.tolist())), population)


@pytest.mark.parametrize("kind", [CountingEditSampler, RejectionEditSampler])
def test_pairs_are_uniform(kind, monkeypatch):
    if kind is RejectionEditSampler:
        monkeypatch.setattr(generation_pairs, "MAX_PAIR_STATES", 0)
    edits = create_edit_sampler(LANGUAGE, WordSampler(LANGUAGE, 4), 4)
    assert isinstance(edits, kind)
    drawn = Counter(edits.draw_pairs(4, 100_000, np.random.default_rng(0)))
    counts = {(unpack_word(x), unpack_word(y)): count for (x, y), count in drawn.items()}
    assert_uniform(counts, compute_expected_pairs(LANGUAGE, 4))


@pytest.mark.parametrize("seed", range(20))
def test_enumerate_pairs_has_no_duplicates(seed):
    rng = np.random.default_rng(seed)
    n, length = int(rng.integers(2, 5)), seed % 5
    automaton = Automaton.from_table(
        Alphabet.from_symbols("abc"), rng.integers(n, size=(n, 3)), rng.random(n) < 0.5
    )
    pairs = create_edit_sampler(automaton, WordSampler(automaton, length), length).enumerate_pairs(
        length
    )
    actual = sorted((unpack_word(x), unpack_word(y)) for x, y in pairs)
    assert actual == sorted(compute_expected_pairs(automaton, length))


def check_sets(automaton, sets):
    words = {name: list_sample_words(sample) for name, sample in sets.items()}
    for name, sample in sets.items():
        assert list(map(automaton.accepts, words[name])) == list(sample.labels == Label.ACCEPTED)
    assert set(words["Train"]).isdisjoint(words["Dev"])
    for name in ("SR", "LR", "SA", "LA"):
        assert len(set(words[name])) == len(words[name])
        assert set(words[name]).isdisjoint(words["Train"] + words["Dev"])
    for name in ("SA", "LA"):
        halves = (
            list_sample_words(sets[name], Label.ACCEPTED),
            list_sample_words(sets[name], Label.REJECTED),
        )
        assert all(
            y in compute_neighbours(x, len(automaton.alphabet))
            for x, y in zip(*halves, strict=True)
        )


@pytest.mark.parametrize("text", ["(a|b[cd]*a)*b?", ".*abababababab.*c", "a*b*a*b*"])
def test_mlregtest_set_sizes_and_lengths(text):
    sets = mlregtest_sets(automaton := from_regex(text), "small", 1)
    assert list(sets) == ["Train", "Dev", "SR", "LR", "SA", "LA"]
    check_sets(automaton, sets)
    for name, sample in sets.items():
        assert (len(sample), sample.notices) == (1000, ())
        lengths = range(31, 51) if name[0] == "L" else range(20, 30)
        for label in [Label.ACCEPTED] if name[1] == "A" else [Label.ACCEPTED, Label.REJECTED]:
            actual = Counter(map(len, list_sample_words(sample, label)))
            assert actual == dict.fromkeys(lengths, 500 // len(lengths))


def test_large_sets_over_64_letters():
    automaton = from_regex(".*<1><2>.*", list(map(str, range(64))))
    for sample in mlregtest_sets(automaton, "large", 0).values():
        assert (sample.count_label(Label.ACCEPTED), sample.count_label(Label.REJECTED)) == (
            50_000,
            50_000,
        )


@pytest.mark.parametrize("text", ["(ab)*", "a*b*", "(aa)*", "[ab]*", "λ", "a∅"])
def test_sparse_language_sets(text):
    sets = mlregtest_sets(automaton := from_regex(text), "small", 0, short=True)
    check_sets(automaton, sets)
    assert all(sample.notices or len(sample) == 1000 for sample in sets.values())


def test_shortage_notices():
    sets = mlregtest_sets(from_regex("(ab)*"), "small", 0)
    assert "0 at lengths 21, 23, 25, 27, 29" in sets["Train"].notices[0]
    assert "earlier sets" in sets["Dev"].notices[0]
    assert list_sample_words(sets["LR"], Label.ACCEPTED) == [(0, 1) * n for n in range(16, 26)]
    assert list_sample_words(sets["LA"], Label.ACCEPTED) == [(0, 1) * n for n in range(16, 26)]


def test_seed_determines_train_and_short_extends_it():
    def draw_train_words(seed, short=False):
        return list_sample_words(mlregtest_sets(LANGUAGE, "small", seed, short)["Train"])

    default_words, extended_words = draw_train_words(3), draw_train_words(3, short=True)
    assert default_words == extended_words[-1000:] != draw_train_words(4)
    assert set(map(len, extended_words[:-1000])) == set(range(20))
    assert set(product(range(4), repeat=2)) <= set(extended_words)


def test_all_words():
    sample = all_words(LANGUAGE, 4)
    assert list_sample_words(sample) == [w for n in range(5) for w in product(range(4), repeat=n)]
    assert list_sample_words(sample, Label.ACCEPTED) == list(
        filter(LANGUAGE.accepts, list_sample_words(sample))
    )
    assert list_sample_words(all_words(from_regex("λ"), 3)) == [()]
    assert compute_max_enumerable_length(4) == 9
    with pytest.raises(TooLargeError, match="longest length is 9"):
        all_words(LANGUAGE, 10**12)
