"""The uniform code: a word is coded among all words of its length with the same predicted label.

States are grouped into blocks, and each block predicts one label. The mass of a block at a length
is the fraction of all words of that length that end in it, computed by dynamic programming. A word
is cheaper the smaller the mass of its predicted label, so an automaton gains by accepting, or
rejecting, no more words than it must.

Call `count_labels`, `count_paths`, `assign_labels` and `compute_energy` in that order: each reads
the `BlockStatistics` that the earlier ones wrote. Lengths are indexed by their rank among the
lengths that occur in the sample.
"""

import math
from typing import NamedTuple

from smviz.learning.search.kernel.chain import Array, Record
from smviz.learning.search.kernel.codes import (
    DISAGREEMENT_PENALTY,
    compute_disagreement_cost,
    compute_ignored_label_cost,
)

ACCEPT, REJECT, UNDECIDED = 0, 1, 2
MIN_MASS = 1e-280
BLOCK_PRIOR = 0.3


class WordArrays(NamedTuple):
    """The label, weight and length of each distinct word of the sample."""

    label: Array
    """`ACCEPT` or `REJECT`."""
    weight: Array
    length_rank: Array
    """By word: the index of its length in `lengths`, which is sorted."""
    lengths: Array
    base_cost: float
    """The cost of the labels, the lengths and the letters without an automaton."""


class ClassAutomaton(NamedTuple):
    """An automaton over classes of equivalent letters, with a block for each state."""

    table: Array
    class_fraction: Array
    """By class: the fraction of the alphabet that it contains."""
    class_of: Array
    first_letter: Array
    block: Array
    state_mass: Array
    """Scratch buffer, by [parity of length, state]: the fraction of words that end there."""


class BlockStatistics(NamedTuple):
    """The words of the sample and the mass of all words, aggregated by block."""

    block_of_word: Array
    label_counts: Array
    """By [block, true label]: the total weight of the words."""
    label: Array
    """By block: the predicted label, `ACCEPT`, `REJECT` or `UNDECIDED`."""
    word_counts: Array
    """By [block, length rank]: the total weight of the words."""
    mass: Array
    """By [block, length rank]: the fraction of all words of that length."""
    label_totals: Array
    """By [predicted label, length rank, 0 or 1]: the sum of `word_counts`, or of `mass`."""


def count_labels(
    chain: Record, words: WordArrays, statistics: BlockStatistics, block_count: int
) -> None:
    """Recount `words` by label and by length in the first `block_count` blocks; zero their mass."""
    for block in range(block_count):
        statistics.label_counts[block, ACCEPT] = statistics.label_counts[block, REJECT] = 0
        for rank in range(len(words.lengths)):
            statistics.word_counts[block, rank] = statistics.mass[block, rank] = 0
    for word in range(len(words.label)):
        block, weight = statistics.block_of_word[word], words.weight[word]
        statistics.label_counts[block, words.label[word]] += weight
        statistics.word_counts[block, words.length_rank[word]] += weight
    chain.work += 2 * len(words.label) + block_count * len(words.lengths)


def count_paths(
    chain: Record,
    automaton: ClassAutomaton,
    state_count: int,
    class_count: int,
    lengths: Array,
    mass: Array,
) -> None:
    """Add to `mass` the fraction of words that end in each block of `automaton`, at all `lengths`.

    The time is O(maximum length × `state_count` × `class_count`).
    """
    state_mass = automaton.state_mass
    rank = 0
    for state in range(state_count):
        state_mass[0, state] = state_mass[1, state] = 0
    state_mass[0, 0] = 1
    for length in range(lengths[-1] + 1):
        parity = length & 1
        is_sample_length = length == lengths[rank]
        for state in range(state_count):
            fraction = state_mass[parity, state]
            state_mass[parity, state] = 0
            if fraction > MIN_MASS:
                if is_sample_length:
                    mass[automaton.block[state], rank] += fraction
                for letter_class in range(class_count):
                    state_mass[1 - parity, automaton.table[state, letter_class]] += (
                        fraction * automaton.class_fraction[letter_class]
                    )
        rank += is_sample_length
    chain.work += (lengths[-1] + 1) * state_count * (class_count + 2)


def _sum_by_label(statistics: BlockStatistics, block_count: int, rank_count: int) -> None:
    """Fill `statistics.label_totals` from the blocks whose label is not `UNDECIDED`."""
    for rank in range(rank_count):
        for label in range(2):
            statistics.label_totals[label, rank, 0] = 0
            statistics.label_totals[label, rank, 1] = MIN_MASS
        for block in range(block_count):
            label = statistics.label[block]
            if label != UNDECIDED:
                statistics.label_totals[label, rank, 0] += statistics.word_counts[block, rank]
                statistics.label_totals[label, rank, 1] += statistics.mass[block, rank]


def _compute_assignment_cost(
    statistics: BlockStatistics, block: int, label: int, rank_count: int
) -> float:
    """Return the increase in the word cost if the empty `block` were assigned `label`."""
    cost = 0.0
    for rank in range(rank_count):
        word_count = statistics.label_totals[label, rank, 0]
        mass = statistics.label_totals[label, rank, 1]
        if statistics.mass[block, rank] > 0:
            cost += word_count * math.log1p(statistics.mass[block, rank] / mass)
    return cost


def assign_labels(statistics: BlockStatistics, block_count: int, rank_count: int) -> None:
    """Assign each of `block_count` blocks the majority label of its words. A tie rejects.

    An empty block gets the label that raises the word cost less, or stays `UNDECIDED` if the
    difference is at most 1 nat.
    """
    for block in range(block_count):
        accepted_count = statistics.label_counts[block, ACCEPT]
        rejected_count = statistics.label_counts[block, REJECT]
        statistics.label[block] = (
            ACCEPT if accepted_count > rejected_count else REJECT if rejected_count else UNDECIDED
        )
    _sum_by_label(statistics, block_count, rank_count)
    for block in range(block_count):
        if statistics.label[block] == UNDECIDED:
            cost_difference = _compute_assignment_cost(statistics, block, REJECT, rank_count)
            cost_difference -= _compute_assignment_cost(statistics, block, ACCEPT, rank_count)
            if abs(cost_difference) > 1:
                statistics.label[block] = ACCEPT if cost_difference > 0 else REJECT


def _compute_block_code_cost(
    statistics: BlockStatistics, block_count: int, rank_count: int
) -> float:
    """Return the cost, relative to `base_cost`, of a code that specifies each word's block.

    This code rewards a useful split before it changes any predicted label.
    """
    cost = 0.0
    nonempty_count = 0
    accepted_total = 0
    rejected_total = 0
    for block in range(block_count):
        accepted_count = statistics.label_counts[block, ACCEPT]
        rejected_count = statistics.label_counts[block, REJECT]
        if accepted_count + rejected_count:
            nonempty_count = nonempty_count + 1
            accepted_total = accepted_total + accepted_count
            rejected_total = rejected_total + rejected_count
            cost += DISAGREEMENT_PENALTY * min(accepted_count, rejected_count) + 2 * math.lgamma(
                BLOCK_PRIOR
            )
            cost -= math.lgamma(accepted_count + BLOCK_PRIOR) + math.lgamma(
                rejected_count + BLOCK_PRIOR
            )
            for rank in range(rank_count):
                if statistics.word_counts[block, rank]:
                    cost += statistics.word_counts[block, rank] * math.log(
                        statistics.mass[block, rank] + MIN_MASS
                    )
    prior = nonempty_count * BLOCK_PRIOR
    cost += (
        math.lgamma(accepted_total + prior)
        + math.lgamma(rejected_total + prior)
        - 2 * math.lgamma(prior)
    )
    return cost + 3


def compute_energy(
    chain: Record, words: WordArrays, statistics: BlockStatistics, block_count: int
) -> float:
    """Set `chain.words` and `chain.labels`, and return the energy. Undecided blocks reject."""
    rank_count = len(words.lengths)
    for block in range(block_count):
        statistics.label[block] = min(statistics.label[block], REJECT)
    _sum_by_label(statistics, block_count, rank_count)
    chain.words, chain.labels = words.base_cost, 0
    ignored_label_cost = 0.0
    for label in range(2):
        for rank in range(rank_count):
            chain.words += statistics.label_totals[label, rank, 0] * math.log(
                statistics.label_totals[label, rank, 1]
            )
        trace_count = error_count = 0
        for block in range(block_count):
            trace_count += statistics.label_counts[block, label]
            error_count += statistics.label_counts[block, label] * (
                statistics.label[block] != label
            )
        chain.labels += compute_disagreement_cost(trace_count, error_count)
        ignored_label_cost += compute_ignored_label_cost(trace_count, error_count)
    chain.work += 300 + block_count * (40 + 10 * rank_count)
    block_code_cost = words.base_cost + _compute_block_code_cost(
        statistics, block_count, rank_count
    )
    energy = chain.model + min(chain.words + chain.labels, block_code_cost)
    chain.labels += ignored_label_cost  # not in the energy, where it would be a barrier
    return float(energy)
