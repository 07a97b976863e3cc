"""Consistent models that bound the minimum from above, and their conversion to a `Model`."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.breadth_first import AccessWords
from smviz.algebra.monoid import syntactic_monoid
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.sample import Label
from smviz.core.word_graph import RIGHT, Edges, WordGraph
from smviz.learning.model import MinimalMethod, MinimalSettings, Model


class Candidate(NamedTuple):
    """A complete DFA, or a monoid's Cayley graphs. All states are reachable from state 0."""

    tables: Ints
    """The successors, by [side, state, letter]."""
    accepting: Bools

    @property
    def size(self) -> int:
        return len(self.accepting)


def build_initial_candidate(graph: WordGraph) -> Candidate:
    """Return one state if the sample lacks a label, or else `graph` with a rejecting sink."""
    side_count, letter_count = len(graph.parent), len(graph.alphabet)
    sample = graph.sample
    if not (sample.has_rejected and sample.count_label(Label.ACCEPTED)):
        accepting = np.array([not sample.has_rejected])
        return Candidate(np.zeros((side_count, 1, letter_count), np.int32), accepting)
    tables = np.full((side_count, len(graph) + 1, letter_count), len(graph), np.int32)
    sides, letters = np.divmod(graph.edges.action, letter_count)
    tables[sides, graph.edges.source, letters] = graph.edges.target
    return Candidate(tables, np.append(graph.labels == Label.ACCEPTED, False))


def build_candidate(graph: WordGraph, language: Automaton, max_elements: int) -> Candidate:
    """Return the minimal DFA of `language`, or its syntactic monoid for an interfix `graph`.

    Raises
    ------
    MonoidTooLargeError
        If the monoid has more than `max_elements` elements.
    """
    if graph.method == "interfix":
        monoid = syntactic_monoid(language, max_elements)
        return Candidate(monoid.tables, monoid.accepting)
    dfa = language.minimize()
    return Candidate(dfa.table[None], dfa.accepting)


def map_graph_states(graph: WordGraph, right_table: Ints, start: int = 0) -> Ints:
    """Return the state that the word of each graph state reaches from `start`."""
    images = np.full(len(graph), start, np.int32)
    parents, letters = graph.parent[RIGHT], graph.letter[RIGHT]
    for first, end in pairwise(graph.levels[1:].tolist()):
        images[first:end] = right_table[images[parents[first:end]], letters[first:end]]
    return images


def build_model(
    graph: WordGraph, candidate: Candidate, method: MinimalMethod, settings: MinimalSettings
) -> Model:
    """Return `candidate` in shortlex order, with the frequencies of the graph states it merges."""
    words = AccessWords(candidate.tables[RIGHT])
    names = [words[state] for state in iter_with_checkpoints(words.order.tolist())]
    tables = np.argsort(words.order).astype(np.int32)[candidate.tables[:, words.order]]
    images = map_graph_states(graph, tables[RIGHT])
    targets = np.hstack([*tables])
    source, action = np.indices(targets.shape, np.int32).reshape(2, -1)
    flow = np.zeros(targets.shape)
    np.add.at(flow, (images[graph.edges.source], graph.edges.action), graph.edges.flow)
    return Model(
        graph.alphabet,
        method,
        settings,
        np.array([letter for name in names for letter in name], np.int32),
        np.cumsum([0, *map(len, names)], dtype=np.int64),
        np.where(candidate.accepting[words.order], Label.ACCEPTED, Label.REJECTED).astype(np.uint8),
        np.bincount(images, graph.frequency, candidate.size).astype(np.float64),
        np.bincount(images, graph.stops, candidate.size).astype(np.float64),
        Edges(source, action, targets.ravel(), flow.ravel()),
    )
