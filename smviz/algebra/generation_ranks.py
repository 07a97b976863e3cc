"""The words of a language by length and rank, for drawing without replacement."""

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_words import GAP, LetterClasses
from smviz.core.arrays import Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label

_BATCH_CELLS = 1_000_000  # words times letter classes
_MAX_TABLE_CELLS = 200_000  # words times letters
_MAX_EXACT_COUNT = 2.0**53
_MAX_COUNT = 1e290  # counts saturate here, so that they stay finite


class RankedWords:
    """The accepted and the rejected words up to `max_length`, ranked within each length.

    A label selects a start state in the disjoint union of `automaton` and its complement.
    """

    def __init__(self, automaton: Automaton, max_length: int) -> None:
        self._classes = classes = LetterClasses(automaton)
        table, size = classes.table[:, :-1], len(automaton)
        self._table = np.vstack([table, table + size])
        self._start_states = {Label.ACCEPTED: 0, Label.REJECTED: size}
        counts = [np.append(automaton.accepting, ~automaton.accepting).astype(np.float64)]
        for _ in range(max_length):
            checkpoint()
            counts.append(np.minimum(counts[-1][self._table] @ classes.sizes[:-1], _MAX_COUNT))
        self._counts = np.array(counts)
        self._word_tables: dict[tuple[Label, int], Longs | None] = {}

    def count_words(self, label: Label) -> Floats:
        """Return the number of words with `label` for each length."""
        return self._counts[:, self._start_states[label]]

    def draw_words(
        self, label: Label, count: int, weights: Floats, rng: np.random.Generator
    ) -> Longs:
        """Draw up to `count` words without replacement, as rows that are padded with `GAP`.

        The words of length n share the probability mass `weights[n]`. Every word has an exponential
        arrival time, so each prefix of the result is itself such a draw.
        """
        level_sizes = self.count_words(label)[: len(weights), None]
        remaining = np.maximum(level_sizes - np.arange(count), 0)
        rates = weights[:, None] * remaining / np.maximum(level_sizes, 1)
        with np.errstate(divide="ignore", over="ignore"):
            times = np.cumsum(rng.standard_exponential(rates.shape) / rates, axis=1).ravel()
        earliest = np.argsort(times, kind="stable")[: int(min(count, level_sizes.sum()))]
        lengths = earliest // max(count, 1)
        ranks = np.zeros(len(lengths))
        for length, quota in enumerate(np.bincount(lengths).tolist()):
            if quota and (level_size := level_sizes.item(length)) <= _MAX_EXACT_COUNT:
                ranks[lengths == length] = rng.choice(int(level_size), quota, replace=False)
        max_length = len(weights) - 1
        if (table := self._get_word_table(label, max_length)) is None:
            return self._build_rows(label, lengths, ranks, max_length, rng)
        level_starts = np.cumsum(level_sizes) - level_sizes.ravel()
        return table[(level_starts[lengths] + ranks).astype(np.int64)]

    def _get_word_table(self, label: Label, max_length: int) -> Longs | None:
        """Return all words with `label` by length and rank, or None if there are too many.

        The first call also returns None, since a table saves time only over repeated draws.
        """
        key, level_sizes = (label, max_length), self.count_words(label)[: max_length + 1]
        is_small = level_sizes.sum() * (max_length + 1) <= _MAX_TABLE_CELLS
        if key in self._word_tables and self._word_tables[key] is None and is_small:
            sizes = level_sizes.astype(np.int64)
            lengths = np.repeat(np.arange(max_length + 1), sizes)
            ranks = np.arange(len(lengths)) - (np.cumsum(level_sizes) - level_sizes)[lengths]
            unused_rng = np.random.default_rng(0)  # all ranks are exact
            self._word_tables[key] = self._build_rows(label, lengths, ranks, max_length, unused_rng)
        return self._word_tables.setdefault(key, None)

    def _build_rows(
        self, label: Label, lengths: Longs, ranks: Floats, max_length: int, rng: np.random.Generator
    ) -> Longs:
        """Return the word of each length and rank, padded to `max_length`."""
        order = np.argsort(-lengths, kind="stable")
        rows = np.full((len(lengths), max_length), GAP)
        batch_size = max(_BATCH_CELLS // len(self._classes.sizes), 1)
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            words = self._unrank_words(label, lengths[batch], ranks[batch], rng)
            rows[batch, : words.shape[1]] = words
        return rows

    def _unrank_words(
        self, label: Label, lengths: Longs, ranks: Floats, rng: np.random.Generator
    ) -> Longs:
        """Return the word of each rank. `lengths` must be in descending order.

        Where a length has too many words for exact ranks, each letter is drawn instead.
        """
        states = np.full(len(lengths), self._start_states[label])
        is_inexact = self.count_words(label)[lengths] > _MAX_EXACT_COUNT
        class_sizes = self._classes.sizes[:-1]
        rows = np.full((len(lengths), lengths[0]), GAP)
        for position in range(lengths[0]):
            checkpoint()
            active = np.count_nonzero(lengths > position)
            targets, ranks = self._table[states[:active]], ranks[:active]
            suffix_counts = self._counts[lengths[:active, None] - position - 1, targets]
            class_counts = suffix_counts * class_sizes
            ends = np.cumsum(class_counts, axis=1)
            if is_inexact.any():
                ranks = np.where(is_inexact[:active], rng.random(active) * ends[:, -1], ranks)
            classes = (ends > ranks[:, None]).argmax(axis=1)
            cells = np.arange(active), classes
            offsets = np.maximum(ranks - (ends - class_counts)[cells], 0)
            variants = np.minimum(offsets // suffix_counts[cells], class_sizes[classes] - 1)
            ranks, states = offsets - variants * suffix_counts[cells], targets[cells]
            rows[:active, position] = self._classes.get_letters(classes, variants.astype(np.int64))
        return rows
