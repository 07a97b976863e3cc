"""A DFA as it is drawn: possibly partial, and with the frequencies of its transitions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.breadth_first import AccessWords
from smviz.algebra.language import Language, to_automaton
from smviz.core.alphabet import Alphabet, Word
from smviz.core.arrays import Bools, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Sample
from smviz.core.word_graph import RIGHT
from smviz.learning.model import Model, get_model

NO_STATE = -1


@dataclass(frozen=True, eq=False)
class AutomatonGraph:
    """A DFA whose start state is 0."""

    alphabet: Alphabet
    table: Ints
    """By [state, letter]: the target, or `NO_STATE` for a missing transition, which rejects."""
    accepting: Bools
    counts: Floats | None = None
    """By [state, letter]: how often the traces use the transition."""
    stops: Floats | None = None
    """By state: how many traces end in it."""
    model: Model | None = None
    """The model that has the same states, if there is one."""

    def __len__(self) -> int:
        return len(self.accepting)

    @cached_property
    def access_words(self) -> AccessWords:
        return AccessWords(np.maximum(self.table, 0))

    def get_name(self, state: int) -> Word:
        """Return the shortest word that reaches `state`, or its name in `model` if none does."""
        word = self.access_words.get(state)
        if word is None:
            assert self.model  # every state of a minimal DFA is reachable
            return self.model.get_word(state)
        return word

    @cached_property
    def visits(self) -> Floats:
        """By state: the number of times that a trace leaves it or ends in it."""
        if self.counts is None or self.stops is None:
            return np.zeros(len(self))
        return np.asarray(self.counts.sum(axis=1) + self.stops)

    @cached_property
    def is_sink(self) -> Bools:
        """By state: whether it rejects and has no transition to another state."""
        stays = (self.table == np.arange(len(self))[:, None]) | (self.table == NO_STATE)
        return np.asarray(stays.all(axis=1) & ~self.accepting)

    def find_path(self, word: Word) -> list[int]:
        """Return the states along `word`, up to a missing transition or a negative letter."""
        path = [0]
        for letter in word:
            if letter < 0 or (target := self.table.item(path[-1], letter)) == NO_STATE:
                break
            path.append(target)
        return path

    def compute_transformation(self, word: Word) -> Longs:
        """Return the state that `word` reaches from each state, or `NO_STATE`."""
        states = np.arange(len(self))
        for letter in word:
            states = np.where((states < 0) | (letter < 0), NO_STATE, self.table[states, letter])
        return states

    def filter_transitions(self, hide_sink: bool, min_frequency: float) -> tuple[Longs, Bools]:
        """Return the states that remain reachable, and the mask of their remaining transitions.

        `min_frequency` has no effect without `counts`. The start state always remains.
        """
        mask = self.table != NO_STATE
        if hide_sink:
            mask &= ~self.is_sink[self.table]
        if self.counts is not None:
            mask &= self.counts >= min_frequency
        states = AccessWords(np.where(mask, self.table, 0)).order.astype(np.int64)
        mask[np.setdiff1d(np.arange(len(self)), states)] = False
        return states, mask


def build_automaton_graph(
    language: Language, sample: Sample | None = None, minimize: bool = True
) -> AutomatonGraph:
    """Return the minimal DFA of `language`, or a learned DFA unchanged if `minimize` is false.

    The frequencies are those of the traces of `sample`, or else those that a learned DFA stores.
    A sink that only completes the missing transitions of a model is omitted.
    """
    model = get_model(language)
    if model is not None and not model.has_left_edges and not minimize:
        return build_model_graph(model, sample)
    complete = to_automaton(language)
    minimal = complete.minimize()
    if model is None:
        return _add_frequencies(
            AutomatonGraph(minimal.alphabet, minimal.table, minimal.accepting), sample
        )
    images = _map_states(complete, minimal)[: len(model)]
    is_kept = np.isin(np.arange(len(minimal)), images)
    indices = np.where(is_kept, np.cumsum(is_kept) - 1, NO_STATE).astype(np.int32)
    graph = AutomatonGraph(
        minimal.alphabet, indices[minimal.table[is_kept]], minimal.accepting[is_kept]
    )
    return _add_frequencies(graph, sample, model, np.where(images < 0, NO_STATE, indices[images]))


def build_model_graph(model: Model, sample: Sample | None = None) -> AutomatonGraph:
    """Return the right edges of `model`, whose states keep their indices."""
    graph = AutomatonGraph(model.alphabet, model.build_table(RIGHT), model.accepting, model=model)
    return _add_frequencies(graph, sample, model, np.arange(len(model)))


def _add_frequencies(
    graph: AutomatonGraph,
    sample: Sample | None,
    model: Model | None = None,
    images: Longs | None = None,
) -> AutomatonGraph:
    """Count `sample`, or else add up the frequencies of `model` by its states' `images`.

    An interfix model divides each trace between its left and right edges, so it gives none.
    """
    if sample is not None:
        counts, stops = _count_traversals(graph.table, graph.alphabet, sample)
    elif model is not None and images is not None and not model.has_left_edges:
        counts, stops = _sum_model_frequencies(model, images, graph.table.shape)
    else:
        return graph
    return replace(graph, counts=counts, stops=stops)


def _map_states(automaton: Automaton, quotient: Automaton) -> Longs:
    """Return the state of `quotient` for each state of `automaton`; `NO_STATE` if unreachable."""
    images = np.full(len(automaton), NO_STATE)
    images[0] = 0
    for state in automaton.access_words.order.tolist():
        checkpoint()
        images[automaton.table[state]] = quotient.table[images[state]]
    return images


def _sum_model_frequencies(
    model: Model, images: Longs, shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    counts, stops = np.zeros((shape[0] + 1, shape[1])), np.zeros(shape[0] + 1)
    np.add.at(counts, (images[model.edges.source], model.edges.action), model.edges.flow)
    np.add.at(stops, images, model.stops)
    return counts[:-1], stops[:-1]  # the last row has the unreachable states


def _count_traversals(table: Ints, alphabet: Alphabet, sample: Sample) -> tuple[Floats, Floats]:
    """Return the counts and the stops of `sample`. A trace is followed until it leaves `table`."""
    counts, stops = np.zeros(table.shape), np.zeros(len(table))
    all_letters = sample.translate_letters(alphabet)
    padded_table = np.pad(table, [(0, 0), (0, 1)], constant_values=NO_STATE)
    positions, ends = sample.offsets[:-1], sample.offsets[1:]
    states = np.zeros(len(sample), np.int64)
    while len(states):
        checkpoint()
        is_active = positions < ends
        np.add.at(stops, states[~is_active], 1)
        states, positions, ends = states[is_active], positions[is_active], ends[is_active]
        letters = all_letters[positions]
        targets = padded_table[states, letters]
        exists = targets != NO_STATE
        np.add.at(counts, (states[exists], letters[exists]), 1)
        states, positions, ends = targets[exists], positions[exists] + 1, ends[exists]
    return counts, stops
