"""A test of whether a sample determines the transitions of a learned DFA."""

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Bools, Longs
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.kernel.uniform import ACCEPT

_MAX_COMPARISONS = 50_000_000
"""Above this product of letters and states, only unused transitions count as undetermined."""


def count_undetermined_transitions(corpus: Corpus, dfa: Automaton) -> int:
    """Return how many transitions of the minimal `dfa`, by letter class, `corpus` leaves open.

    With both labels, a transition is determined if each other state, taken as its target at one
    position of some correctly classified word, would misclassify that word. With one label, it is
    determined if it leads to the rejecting sink or is taken at least twice.
    """
    table, class_count = dfa.generator_table, len(dfa.generators)
    states = np.zeros(len(corpus.label), np.int64)
    edges_by_position: list[Longs] = []
    for position, height in enumerate(corpus.column_heights):
        letters = corpus.sample.letters[corpus.starts[:height] + position]
        edges_by_position.append(states[:height] * class_count + dfa.letter_class[letters])
        states[:height] = table.ravel()[edges_by_position[-1]]
    uses = np.bincount(np.concatenate([states[:0], *edges_by_position]), minlength=table.size)
    if not corpus.has_both_labels:
        return int(np.count_nonzero((uses < 2) & dfa.is_live[table.ravel()]))
    if (corpus.letter_count + table.size) * len(dfa) > _MAX_COMPARISONS:
        return int(np.count_nonzero(uses == 0))

    # By [word, state]: whether the rest of the word, read from that state, gets the word's label.
    is_consistent: Bools = dfa.accepting == (corpus.label == ACCEPT)[:, None]
    is_consistent[~is_consistent[np.arange(len(states)), states]] = True
    possible_targets = np.packbits(np.ones((table.size, len(dfa)), np.bool_), axis=1)
    for edges in reversed(edges_by_position):
        rows = is_consistent[: len(edges)]
        np.bitwise_and.at(possible_targets, edges, np.packbits(rows, axis=1))
        rows[:] = np.take_along_axis(rows, table.T[edges % class_count], axis=1)
    return int(np.count_nonzero(np.unpackbits(possible_targets, axis=1).sum(axis=1) > 1))
