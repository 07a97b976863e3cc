"""Tests of the annealers' incremental costs and detectors against direct recomputation."""

import math
import random
import re
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from smviz.core.sample import Label, Sample
from smviz.learning.search.annealers import PatternAnnealer, TableAnnealer
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.kernel.codes import DISAGREEMENT_PENALTY, IGNORED_LABEL_COST
from smviz.learning.search.kernel.table_codes import EDGE_PRIOR, STOP_PRIOR
from smviz.learning.search.kernel.trie import WEIGHT
from smviz.learning.search.move_text import DetectorPattern, PatternFormula
from smviz.learning.search.plan import ONE_STATE_TABLE
from smviz.learning.search.prefix_tree import MAX_PREFIX_VISITS, WeightedPrefixTree
from tests.cases import build_random_sample, list_all_words

LABELS = Label.ACCEPTED, Label.REJECTED


def count_labelled_words(sample):
    """Return the labelled words with their weights."""
    words = Counter((sample.word(trace), sample.labels[trace]) for trace in range(len(sample)))
    return dict.fromkeys(words, 1) if sample.has_rejected else words


def compute_label_error_cost(automaton, words, label):
    actual = [(word, weight) for (word, given), weight in words.items() if given == label]
    wrong = sum(n for word, n in actual if automaton.accepts(word) != (label == Label.ACCEPTED))
    ways = (wrong + 1) * (wrong + 2) * math.comb(sum(n for _, n in actual), wrong)
    is_ignored = 0 < wrong == sum(n for _, n in actual)
    return math.log(ways) + DISAGREEMENT_PENALTY * wrong + (IGNORED_LABEL_COST if is_ignored else 0)


def compute_uniform_savings(automaton, words):
    """Return the saving over coding each letter, by enumerating all words of each length."""
    letters = range(len(automaton.alphabet))
    sizes = {
        length: Counter(map(automaton.accepts, product(letters, repeat=length)))
        for length in {len(word) for word, _ in words}
    }
    return sum(
        weight * math.log(len(letters) ** len(word) / sizes[len(word)][automaton.accepts(word)])
        for (word, _), weight in words.items()
    )


def compute_walk_cost(automaton, words, edge_prior, stop_prior):
    """Return the walk cost by sequential prediction. The kernel uses a closed form."""
    steps = [
        (automaton.read_word(word[:index]), word[index : index + 1])
        for (word, label), weight in words.items()
        if label == Label.ACCEPTED
        for index in [*range(len(word) + 1)] * weight
    ]
    urns = defaultdict(dict)
    for state, step in steps:
        urns[state][step] = edge_prior if step else stop_prior
    cost = 0
    for state, step in steps:
        cost += math.log(sum(urns[state].values()) / urns[state][step])
        urns[state][step] += 1
    return cost


def collect_candidates(annealer, candidates=25):
    """Collect accepted proposals of a high-temperature run, with rejected ones between them."""
    for _ in range(candidates):
        annealer.run_moves(10**9, 40, 4, -math.inf)
        if candidate := annealer.run_moves(10**9, 10_000, 4, math.inf):
            yield candidate


def build_sample(seed):
    labels = LABELS if seed % 3 else LABELS[:1]
    return build_random_sample(
        seed, letter_count=2 + seed % 2, word_count=70, max_length=6, labels=labels
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("space", ["tables", "patterns"])
def test_uniform_code_matches_enumeration(space, seed):
    corpus = Corpus(sample := build_sample(seed))
    if space == "tables":
        annealer = TableAnnealer(corpus, "uniform", seed, (), ONE_STATE_TABLE)
    else:
        annealer = PatternAnnealer(corpus, seed, (), PatternFormula())
    words, candidates = count_labelled_words(sample), list(collect_candidates(annealer))
    assert max(len(candidate.automaton) for candidate in candidates) > 2
    for cost, _, automaton, *_ in candidates:
        savings = compute_uniform_savings(automaton, words)
        assert cost.words == pytest.approx(corpus.words.base_cost - savings)
        assert cost.labels == pytest.approx(
            sum(compute_label_error_cost(automaton, words, label) for label in LABELS)
        )


@pytest.mark.parametrize("seed", range(6))
def test_walk_code_matches_stepwise_prediction(seed):
    corpus = Corpus(sample := build_sample(seed))
    words = count_labelled_words(sample)
    candidates = list(collect_candidates(TableAnnealer(corpus, "walk", seed, (), ONE_STATE_TABLE)))
    assert max(len(candidate.automaton) for candidate in candidates) > 2
    for cost, _, automaton, *_ in candidates:
        walks = min(
            compute_walk_cost(automaton, words, *p) for p in [(1, 1), (EDGE_PRIOR, STOP_PRIOR)]
        )
        assert cost.words == pytest.approx(corpus.rejected_cost + walks)
        assert cost.labels == pytest.approx(
            compute_label_error_cost(automaton, words, Label.REJECTED)
        )


def test_cap_weights_limits_visits_and_adds_residual_cost():
    tree = WeightedPrefixTree.from_words(
        {0: [0], 1: [1]}, np.array([3 * MAX_PREFIX_VISITS, MAX_PREFIX_VISITS]), stop=2
    ).cap_weights()
    assert tree.nodes[:, WEIGHT].tolist() == [
        3 * MAX_PREFIX_VISITS // 4,
        MAX_PREFIX_VISITS,
        MAX_PREFIX_VISITS // 4,
        MAX_PREFIX_VISITS,
    ]
    assert tree.residual_cost == pytest.approx(
        3 * MAX_PREFIX_VISITS * (0.75 * math.log(4 / 3) + 0.25 * math.log(4))
    )


def test_prefix_table_has_state_per_frequent_prefix():
    tree = WeightedPrefixTree.from_words({0: [0, 0], 1: [1, 0, 1]}, np.array([1, 2]), stop=2)
    assert tree.build_prefix_table(2, width=2).tolist() == [[3, 1], [2, 3], [3, 3], [3, 3]]


def draw_pattern(rng):
    letters = tuple(rng.choices(range(2), k=rng.randint(1, 4)))
    gaps = rng.getrandbits(len(letters) + 1)
    times, period = 1, 0
    if rng.random() < 0.6:
        gaps |= 1 | 1 << len(letters)
        times, period = rng.choice([(1, 0), (2, 0), (3, 0), (0, 2), (1, 3), (2, 3)])
    return DetectorPattern(letters, gaps, times, period, on_tier=rng.random() < 0.4)


def match_pattern(pattern, word):
    """Match a pattern by a regular expression, with the tier {a, b}."""
    word = word.replace("c", "") if pattern.on_tier else word
    gaps = [".*?" * (pattern.gaps >> index & 1) for index in range(len(pattern.letters) + 1)]
    text = "".join(gap + "ab"[letter] for gap, letter in zip(gaps, pattern.letters, strict=False))
    if not (gaps[0] and gaps[-1]):
        return bool(re.fullmatch(text + gaps[-1], word))
    text = text.removeprefix(".*?")
    count = len(re.findall(text if any(gaps[1:-1]) else f"(?={text})", word))
    return count % pattern.period == pattern.times if pattern.period else count >= pattern.times


@pytest.mark.parametrize("seed", range(60))
def test_detector_product_matches_regex(seed):
    rng, words = random.Random(seed), list_all_words("abc", 6)
    one, other = draw_pattern(rng), draw_pattern(rng)
    differ = {word for word in words if match_pattern(one, word) != match_pattern(other, word)}
    sample = Sample.from_words(sorted(differ), sorted(set(words) - differ))
    annealer = PatternAnnealer(Corpus(sample), 0, (), PatternFormula((one, other), tier=(0, 1)))
    automaton = annealer.run_moves(1, 1, 1, math.inf).automaton
    assert {
        word for word in words if automaton.accepts(sample.alphabet.encode_word(word))
    } == differ


def test_mining_finds_planted_factor():
    rng = random.Random(0)
    noise = ["".join(rng.choices("abcdefgh", k=8)) for _ in range(300)]
    sample = Sample.from_words([w[:4] + "hagc" + w[4:] for w in noise[:150]], noise[150:])
    factors = Corpus(sample).proposal_pool.factors
    assert next(row[1:5] for row in factors.tolist() if row[0] == 4) == [7, 0, 6, 2]


def test_markov_chain_shortens_only_structured_words():
    rng = random.Random(0)
    lengths = range(40, 80)
    noise, regular = (
        Corpus(Sample.from_words(["ab"], rejected)).rejected_cost
        for rejected in (
            ["".join(rng.choices("ab", k=2 * n)) for n in lengths],
            ["ab" * n for n in lengths],
        )
    )
    assert noise - regular == pytest.approx(2 * np.sum(lengths) * math.log(2), rel=0.02)
