"""The class of every word of a graph in a reference language, such as the target."""

from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.errors import TooLargeError
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.debugging.target import Grader

MAX_LEVEL_ENTRIES = 50_000_000
"""The limit on the distinct transformations of one word length, times the DFA's state count."""
BATCH_ENTRIES = 2_000_000


class WordClasses(NamedTuple):
    indices: Ints
    """The class of each graph state. Classes are numbered in the order of `representatives`."""
    representatives: Longs
    """The shortlex-least graph state of each class, in ascending order."""


def compute_word_classes(language: Automaton, graph: WordGraph) -> WordClasses:
    """Group the states of `graph` as `Grader.get_class` does, one word length at a time.

    Transformations are compared by a 64-bit hash, so that only those of one length are stored.
    Raises `TooLargeError` above `MAX_LEVEL_ENTRIES`.
    """
    grader = Grader(language, graph)
    letters = list(grader.alphabet.encode_word(graph.alphabet.symbols))
    table = grader.dfa.table[:, letters].astype(np.int32)
    width = len(table) if graph.method == "interfix" else 1
    generator = np.random.default_rng(0)
    state_hashes = generator.integers(1 << 64, size=len(table), dtype=np.uint64)
    weights = generator.integers(1 << 64, size=width, dtype=np.uint64) | np.uint64(1)
    transformations = np.arange(width, dtype=np.int32)[None]
    level_classes = np.zeros(1, np.int64)
    # A class gets one provisional index at each length where it occurs.
    hashes, provisional = [state_hashes[transformations] @ weights], np.zeros(len(graph), np.int32)
    first_states, provisional_count = [np.zeros(1, np.int64)], 1
    for previous, start, end in zip(graph.levels, graph.levels[1:], graph.levels[2:], strict=False):
        parents = level_classes[graph.parent[RIGHT, start:end] - previous]
        pairs, pair_indices = np.unique(
            parents * len(letters) + graph.letter[RIGHT, start:end], return_inverse=True
        )
        if len(pairs) * width > MAX_LEVEL_ENTRIES:
            raise TooLargeError(
                f"the words of one length have over {MAX_LEVEL_ENTRIES // width:,} classes in a "
                f"language of {width:,} states, too many to colour"
            )
        products = np.empty((len(pairs), width), np.int32)
        pair_hashes = np.empty(len(pairs), np.uint64)
        batch_size = BATCH_ENTRIES // width + 1
        for offset in range(0, len(pairs), batch_size):
            checkpoint()
            batch = slice(offset, offset + batch_size)
            classes, last_letters = np.divmod(pairs[batch], len(letters))
            products[batch] = table[transformations[classes], last_letters[:, None]]
            pair_hashes[batch] = state_hashes[products[batch]] @ weights
        distinct, firsts, level_classes = np.unique(
            pair_hashes[pair_indices], return_index=True, return_inverse=True
        )
        transformations = products[pair_indices[firsts]]
        provisional[start:end] = provisional_count + level_classes
        provisional_count += len(distinct)
        hashes.append(distinct)
        first_states.append(start + firsts)
    _, firsts, inverse = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    checkpoint()
    least_states = np.concatenate(first_states)[firsts]
    representatives, ranks = np.unique(least_states, return_inverse=True)
    return WordClasses(ranks[inverse].astype(np.int32)[provisional], representatives)
