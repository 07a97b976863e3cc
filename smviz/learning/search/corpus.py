"""The array representations of a sample that the search kernel reads."""

import math
from functools import cached_property

import numpy as np

from smviz.core.arrays import Bools, Bytes, Floats, Ints, Longs
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label, Sample
from smviz.learning.search.kernel.codes import compute_log_binomial
from smviz.learning.search.kernel.pattern_moves import ProposalPool
from smviz.learning.search.kernel.uniform import ACCEPT, REJECT, WordArrays
from smviz.learning.search.prefix_tree import WeightedPrefixTree

MAX_SYMBOLS = 256
MAX_LETTERS = 3_000_000
MAX_LENGTH = 10_000
MIN_STATE_CAPACITY = 255
_MAX_STATE_CAPACITY = 2**16 - 1
_MAX_STATE_BITS = 2**31
"""The size of an annealer's bit sets, which have a bit for each state and prefix tree node."""
_MINED_LETTERS, _MINED_LENGTH, _MINED_FACTORS = 60_000, 6, 24


def check_limits(sample: Sample) -> None:
    if not len(sample):
        raise InputError("the search needs at least one trace", sample.source)
    for size, limit, unit in (
        (len(sample.alphabet), MAX_SYMBOLS, "symbols"),
        (len(sample.letters) + len(sample), MAX_LETTERS, "letters and traces together"),
        (int(sample.lengths.max()), MAX_LENGTH, "letters in one trace"),
    ):
        if size > limit:
            cause = f"the search takes at most {limit:,} {unit}, and this sample has {size:,}"
            raise TooLargeError(cause, sample.source)


def _compute_sequence_cost(values: Longs, weights: Longs) -> float:
    """Return the Krichevsky-Trofimov code length of `values`, each repeated by its weight."""
    counts = np.bincount(values, weights, 1).tolist()
    prior = len(counts) / 2
    count_terms = sum(math.lgamma(count + 0.5) - math.lgamma(0.5) for count in counts)
    return math.lgamma(sum(counts) + prior) - math.lgamma(prior) - count_terms


class Corpus:
    """The distinct labelled words, longest first.

    A word with both labels keeps the more frequent, or both in a tie. Unlabelled traces count as
    accepted if no trace has a label. Repeats count only if no trace is rejected. The words with
    `excluded_word_ids` are left out, but the alphabet stays that of `sample`.
    """

    def __init__(self, sample: Sample, excluded_word_ids: Longs | None = None) -> None:
        check_limits(sample)
        self.sample, self.width = sample, max(len(sample.alphabet), 1)
        accepts = sample.count_label_by_word(
            Label.ACCEPTED if sample.labels.any() else Label.UNLABELLED
        )
        rejects = sample.count_label_by_word(Label.REJECTED)
        votes = np.stack([accepts * (accepts >= rejects), rejects * (rejects >= accepts)], axis=1)
        if excluded_word_ids is not None:
            votes[excluded_word_ids] = 0
        ids, self.label = (part[::-1].copy() for part in np.nonzero(votes))
        self.weight = np.ones_like(ids) if sample.has_rejected else votes[ids, self.label]
        self.word_ids = ids
        self.traces = traces = np.unique(sample.word_ids, return_index=True)[1][ids]
        self.has_both_labels = len(np.unique(self.label)) == 2
        self.starts, self.lengths = sample.offsets[traces], sample.lengths[traces]
        self.letter_count = int(self.lengths.sum())
        self.max_state_count = min(
            _MAX_STATE_BITS // (len(sample.letters) + len(sample)), _MAX_STATE_CAPACITY
        )

    def _compute_label_and_length_cost(self, selection: Bools | slice) -> float:
        """Return the code length of all labels and of the lengths of the words in `selection`."""
        lengths = _compute_sequence_cost(self.lengths[selection], self.weight[selection])
        return _compute_sequence_cost(self.label, self.weight) + lengths

    @cached_property
    def label_entropy(self) -> float:
        """The code length of the labels of the distinct words, from their frequencies alone."""
        counts = np.bincount(self.label).tolist()
        return float(sum(count * math.log(len(self.label) / count) for count in counts if count))

    @cached_property
    def words(self) -> WordArrays:
        lengths, rank = np.unique(self.lengths, return_inverse=True)
        letters = int(self.lengths @ self.weight) * math.log(self.width)
        return WordArrays(
            self.label,
            self.weight,
            rank,
            lengths,
            self._compute_label_and_length_cost(slice(None)) + letters,
        )

    @cached_property
    def rejected_cost(self) -> float:
        """The code length of the labels and the rejected words, under the best Markov chain.

        The chain may be primed with the accepted words. It models near misses of walks, so it is
        used only if the lengths are geometric: otherwise it could outweigh a model of the labels.
        """
        accepted, rejected = (
            self._extract_factors(np.flatnonzero(self.label == label), 1)[:, 0]
            for label in (ACCEPT, REJECT)
        )
        costs = [len(rejected) * math.log(self.width)]
        for length in range(1, 9 if self.has_geometric_lengths else 0):
            if self.width**length > len(rejected):
                break
            prior_counts, counts = (
                self._count_ngrams(text, length) for text in (accepted, rejected)
            )
            primed = self._compute_markov_cost(prior_counts + counts) - self._compute_markov_cost(
                prior_counts
            )
            costs += self._compute_markov_cost(counts), primed
        return self._compute_label_and_length_cost(self.label == REJECT) + min(costs)

    def _count_ngrams(self, text: Ints, length: int) -> Longs:
        """Return the n-gram counts of the cyclic `text`, indexed by [context, letter]."""
        keys = sum(
            np.roll(text, shift).astype(np.int64) * self.width**shift for shift in range(length)
        )
        return np.bincount(keys, minlength=self.width**length).reshape(-1, self.width)

    def _compute_markov_cost(self, counts: Longs) -> float:
        """Return the code length of the n-gram `counts`, by Laplace's rule in each context."""
        log_factorial, pseudo_count = self.log_factorial, self.width - 1
        totals = log_factorial[counts.sum(axis=1) + pseudo_count] - log_factorial[pseudo_count]
        return float(totals.sum() - log_factorial[counts].sum())

    @cached_property
    def has_geometric_lengths(self) -> bool:
        """Whether a geometric code of the accepted lengths loses under 1 nat per word."""
        lengths, weight = (part[self.label == ACCEPT] for part in (self.lengths, self.weight))
        words, letters = int(weight.sum()), int(lengths @ weight)
        return (
            compute_log_binomial(letters + words, words)
            < _compute_sequence_cost(lengths, weight) + words
        )

    @cached_property
    def log_factorial(self) -> Floats:
        max_count = int((self.lengths + 1) @ self.weight) + 64 * (self.width + 1)
        return np.append(0, np.cumsum(np.log(np.arange(1, max_count + 1))))

    @cached_property
    def column_heights(self) -> Longs:
        """The number of words that have a letter at each position."""
        return np.searchsorted(-self.lengths, -np.arange(self.lengths[0]))

    @cached_property
    def columns(self) -> Bytes:
        """The letters in column-major order: the first of every word, then the second, etc."""
        indices = (self.starts[:height] + index for index, height in enumerate(self.column_heights))
        return np.asarray(
            self.sample.letters[np.concatenate([self.starts[:0], *indices])], np.uint8
        )

    @cached_property
    def trees(self) -> tuple[WeightedPrefixTree, WeightedPrefixTree]:
        return self._build_tree(ACCEPT), self._build_tree(REJECT)

    @cached_property
    def walk_tree(self) -> WeightedPrefixTree:
        """The prefix tree of the accepted words, with the weights that the walk code uses."""
        tree = self.trees[ACCEPT]
        return tree.cap_weights() if self.sample.has_rejected else tree

    def _build_tree(self, label: int) -> WeightedPrefixTree:
        selection = np.flatnonzero(self.label == label).tolist()
        ends = self.starts + self.lengths
        words = {
            index: self.sample.letters[self.starts[index] : ends[index]].tolist()
            for index in selection
        }
        return WeightedPrefixTree.from_words(words, self.weight, self.width)

    @cached_property
    def proposal_pool(self) -> ProposalPool:
        """The letters and factors that are over-represented in the words of one label."""
        step = 1 + self.letter_count // _MINED_LETTERS
        letters, factors = np.ones(self.width), [[1] + [0] * _MINED_LENGTH]
        for label in ACCEPT, REJECT:
            selection = np.flatnonzero(self.label == label)[::step]
            for length in range(1, _MINED_LENGTH + 1):
                candidate_factors, excess = self._compute_excess_frequencies(selection, length)
                if length == 1:
                    letters[candidate_factors[:, 0]] += np.abs(excess)
                for best in np.argsort(-excess, kind="stable")[: _MINED_FACTORS // 2]:
                    factors.append(
                        [length, *candidate_factors[best], *[0] * (_MINED_LENGTH - length)]
                    )
        repeat_counts = np.ceil(4 * self.width * letters**2 / (letters**2).sum()).astype(np.int64)
        return ProposalPool(
            np.repeat(np.arange(self.width), repeat_counts), np.array(factors, np.int64)
        )

    def _compute_excess_frequencies(self, selection: Longs, length: int) -> tuple[Ints, Floats]:
        """Return the factors of `length` letters, and an approximate z-score of each count."""
        factors = self._extract_factors(selection, length)
        keys = factors @ self.width ** np.arange(length)
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        return factors[first], 2 * (np.sqrt(counts) - math.sqrt(len(keys) / self.width**length))

    def _extract_factors(self, selection: Longs, length: int) -> Ints:
        """Return one row for each factor of `length` letters in the words in `selection`."""
        factor_counts = np.maximum(self.lengths[selection] - length + 1, 0)
        starts = np.repeat(
            self.starts[selection] - np.cumsum(factor_counts) + factor_counts, factor_counts
        )
        indices = (starts + np.arange(len(starts)))[:, None] + np.arange(length)
        return np.asarray(self.sample.letters[indices])
