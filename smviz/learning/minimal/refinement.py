"""Counterexample-guided refinement: solve, encode what the solution violates, and repeat."""

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Ints
from smviz.core.sample import Label
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.learning.minimal.candidates import map_graph_states
from smviz.learning.minimal.encoding import Encoding, SquareKey
from smviz.learning.minimal.formula import Formula

WORDS_PER_ROUND = 5


def find_language(formula: Formula, encoding: Encoding, graph: WordGraph) -> Automaton | None:
    """Return the language of a consistent model with `encoding.size` colours, or None."""
    while formula.solve():
        tables, start = encoding.get_tables()
        images = map_graph_states(graph, tables[RIGHT], start)
        accepting = encoding.get_accepting()
        expected = np.where(accepting[images], Label.ACCEPTED, Label.REJECTED)
        misclassified = np.flatnonzero(
            (graph.labels != Label.UNLABELLED) & (graph.labels != expected)
        )
        squares = _find_failing_squares(tables) if graph.method == "interfix" else []
        if not (len(misclassified) or squares):
            return Automaton.from_table(graph.alphabet, tables[RIGHT], accepting, start)
        for state in misclassified[:WORDS_PER_ROUND].tolist():  # the shortest words
            encoding.add_state(state)
        for square in squares:
            encoding.add_square(square)
    return None


def _find_failing_squares(tables: Ints) -> list[SquareKey]:
    right, left = tables
    fails = right[left] != left[right].transpose(0, 2, 1)  # by [x, a, b]
    return [(a, x, b) for x, a, b in np.argwhere(fails).tolist()]
