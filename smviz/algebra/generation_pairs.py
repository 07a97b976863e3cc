"""Uniform sampling of pairs of an accepted word and a rejected word at edit distance 1.

An edit is an alignment of the two words in length + 1 columns. An insertion has a gap in the first
word; the other edits begin with a column of two gaps, and a deletion has one more in the second.
"""

import math
from typing import Protocol

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_paths import PathBatch, PathSampler
from smviz.algebra.generation_words import GAP, LetterClasses, PackedWord, WordSampler, pack_words
from smviz.core.arrays import Longs
from smviz.core.cancelling import checkpoint

MAX_PAIR_STATES = 250_000
MAX_PAIR_ARCS = 4_000_000
"""If either limit is exceeded, rejection sampling replaces exact counting."""

WordPair = tuple[PackedWord, PackedWord]


class EditSampler(Protocol):
    def count_edits(self, length: int) -> float:
        """Return the number of edits that make an accepted word of `length` rejected.

        Return infinity if the number is unknown.
        """

    def draw_pairs(self, length: int, count: int, rng: np.random.Generator) -> list[WordPair]:
        """Return independent uniform pairs from `count` attempts, some of which may fail."""


def create_edit_sampler(
    automaton: Automaton, accepted: WordSampler, max_length: int
) -> EditSampler:
    letter_classes = LetterClasses(automaton)
    pairs = _find_state_pairs(letter_classes)
    if pairs is None:
        return RejectionEditSampler(automaton, accepted)
    return CountingEditSampler(automaton, letter_classes, pairs, max_length)


def _pack_canonical_pairs(first: Longs, second: Longs) -> list[WordPair]:
    """Pack the aligned rows of `first` and `second`, dropping duplicate alignments.

    An insertion or deletion gives the same pair anywhere in a run of equal letters, so only the
    leftmost is kept.
    """
    longer = np.maximum(first, second)
    moves_left = (first[:, 1:] == GAP) | (second[:, 1:] == GAP)
    keep = ~(moves_left & (longer[:, 1:] == longer[:, :-1])).any(axis=1)
    return list(zip(pack_words(first[keep]), pack_words(second[keep]), strict=True))


def _find_state_pairs(letter_classes: LetterClasses) -> Longs | None:
    """Return the state pairs (p, q) that are reachable after an edit, or None above the limits.

    The result is sorted, and each pair is encoded as p × states + q.
    """
    states, columns = letter_classes.table.shape
    if states * columns**2 > MAX_PAIR_ARCS:
        return None
    pair_codes = frontier = np.unique(
        letter_classes.table[:, :, None] * states + letter_classes.table[:, None, :]
    )
    while len(frontier):
        checkpoint()
        if len(pair_codes) > MAX_PAIR_STATES or len(pair_codes) * columns > MAX_PAIR_ARCS:
            return None
        reached = np.unique(
            letter_classes.table[frontier // states] * states
            + letter_classes.table[frontier % states]
        )
        frontier = np.setdiff1d(reached, pair_codes, assume_unique=True)
        pair_codes = np.insert(pair_codes, pair_codes.searchsorted(frontier), frontier)
    return pair_codes


class CountingEditSampler:
    """A sampler that represents edits as the paths of a graph that runs the DFA on both words.

    Its nodes are a root, each state before an insertion, each state before another edit, and the
    pairs of states after the edit.
    """

    def __init__(
        self, automaton: Automaton, letter_classes: LetterClasses, pairs: Longs, max_length: int
    ) -> None:
        n, gap, table = len(automaton), letter_classes.gap, letter_classes.table
        insertion_offset, change_offset, pair_offset = 1, 1 + n, 1 + 2 * n

        def get_pair_node(p: Longs, q: Longs) -> Longs:
            return pair_offset + pairs.searchsorted(p * n + q)

        q, a = np.indices((n, gap)).reshape(2, -1)
        groups = [
            np.stack([offset + q, offset + table[q, a], a, a])
            for offset in (insertion_offset, change_offset)
        ]
        q, a, b = np.nonzero(table[:, :, None] != table[:, None, :])
        before = np.where(a == gap, insertion_offset, change_offset) + q
        groups.append(np.stack([before, get_pair_node(table[q, a], table[q, b]), a, b]))
        pair, a = np.indices((len(pairs), gap)).reshape(2, -1)
        first, second = np.divmod(pairs, n)
        targets = get_pair_node(table[first[pair], a], table[second[pair], a])
        arcs = np.hstack([*groups, np.stack([pair_offset + pair, targets, a, a])])
        root = np.column_stack([arcs[:, arcs[0] == insertion_offset], [0, change_offset, gap, gap]])
        root[0] = 0
        source, target, self._a, self._b = np.hstack([root, arcs[:, arcs[0].argsort(stable=True)]])

        self._letter_classes = letter_classes
        multiplicity = letter_classes.sizes[self._a] * np.where(
            self._a == self._b, 1, letter_classes.sizes[self._b]
        )
        final = np.pad(automaton.accepting[first] & ~automaton.accepting[second], (pair_offset, 0))
        self._paths = PathSampler(source, target, multiplicity, final, max_length + 1)

    def count_edits(self, length: int) -> float:
        return self._paths.count_paths(length + 1)

    def draw_pairs(self, length: int, count: int, rng: np.random.Generator) -> list[WordPair]:
        return self._decode_paths(self._paths.draw_paths(length + 1, count, rng))

    def enumerate_pairs(self, length: int) -> list[WordPair]:
        return self._decode_paths(self._paths.enumerate_paths(length + 1))

    def _decode_paths(self, paths: PathBatch) -> list[WordPair]:
        a, b = self._a[paths.arcs], self._b[paths.arcs]
        other, variant = np.divmod(paths.variants, self._letter_classes.sizes[a])
        second = self._letter_classes.get_letters(b, np.where(a == b, variant, other))
        return _pack_canonical_pairs(self._letter_classes.get_letters(a, variant), second)


class RejectionEditSampler:
    """A sampler that edits accepted words at random. It is uniform but can miss rare pairs."""

    def __init__(self, automaton: Automaton, accepted: WordSampler) -> None:
        self._automaton, self._accepted = automaton, accepted

    def count_edits(self, length: int) -> float:
        return math.inf if self._accepted.count_words(length) else 0

    def draw_pairs(self, length: int, count: int, rng: np.random.Generator) -> list[WordPair]:
        k, words = len(self._automaton.alphabet), self._accepted.draw_words(length, count, rng)
        # In each column: insert one of k letters, substitute one of k, or delete the letter.
        column, edit = rng.integers(length + 1, size=count), rng.integers(2 * k + 1, size=count)
        first, gap = np.full((count, length + 1), GAP), np.where(edit < k, column, 0)
        first[np.arange(length + 1) != gap[:, None]] = words.ravel()
        second = first.copy()
        second[np.arange(count), column] = np.where(edit == 2 * k, GAP, edit % k)
        states = np.zeros(count, np.int64)
        for letters in second.T:
            states = np.where(letters == GAP, states, self._automaton.table[states, letters])
        keep = ~self._automaton.accepting[states] & ((edit < k) | (column > 0))
        return _pack_canonical_pairs(first[keep], second[keep])
