"""Uniform sampling of the words of a given length that an automaton accepts."""

from collections.abc import Sequence

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_paths import PathBatch, PathSampler
from smviz.algebra.partition import find_first_members, group_equal_rows
from smviz.core.arrays import Ints, Longs

GAP = -1

PackedWord = str
"""A word with letter a encoded as code point a + 1: compact, hashable and order-preserving."""


def pack_words(rows: Longs) -> list[PackedWord]:
    """Pack each of `rows` as a word, omitting `GAP` entries."""
    codes = np.zeros((len(rows), rows.shape[1] + 1), np.uint32)
    codes[:, :-1] = rows + 1
    return [word.replace("\0", "") for word in codes.view(f"U{codes.shape[1]}").ravel().tolist()]


def unpack_words(words: Sequence[PackedWord]) -> Ints:
    """Return the concatenated letter indices of `words`."""
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<i4")
    return np.array(codes - 1, np.int32)


class LetterClasses:
    """The letters grouped by equal transitions. The last class is the gap, an identity."""

    def __init__(self, automaton: Automaton) -> None:
        letter_class = group_equal_rows(automaton.table.T)
        targets = automaton.table[:, find_first_members(letter_class)].astype(np.int64)
        self.gap = targets.shape[1]
        self.table = np.column_stack([targets, np.arange(len(automaton))])
        self.sizes = np.append(np.bincount(letter_class), 1)
        self._letters = np.append(np.argsort(letter_class, kind="stable"), GAP)
        self._starts = np.cumsum(self.sizes) - self.sizes

    def get_letters(self, classes: Longs, variants: Longs) -> Longs:
        letters: Longs = self._letters[self._starts[classes] + variants]
        return letters


class WordSampler:
    """A sampler of the accepted words of each length up to `max_length`."""

    def __init__(self, automaton: Automaton, max_length: int) -> None:
        self._letter_classes = classes = LetterClasses(automaton)
        source, self._arc_classes = np.indices((len(automaton), classes.gap)).reshape(2, -1)
        target, multiplicity = (
            classes.table[source, self._arc_classes],
            classes.sizes[self._arc_classes],
        )
        self._paths = PathSampler(source, target, multiplicity, automaton.accepting, max_length)

    def count_words(self, length: int) -> float:
        return self._paths.count_paths(length)

    def draw_words(self, length: int, count: int, rng: np.random.Generator) -> Longs:
        return self._decode_paths(self._paths.draw_paths(length, count, rng))

    def enumerate_words(self, length: int) -> Longs:
        return self._decode_paths(self._paths.enumerate_paths(length))

    def _decode_paths(self, paths: PathBatch) -> Longs:
        return self._letter_classes.get_letters(self._arc_classes[paths.arcs], paths.variants)
