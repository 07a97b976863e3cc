"""Immutable search results, and their conversion to models."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Longs
from smviz.core.sample import Label, Sample
from smviz.core.sentence import Sentence
from smviz.core.word_graph import Edges
from smviz.learning.model import Model, SearchSettings
from smviz.learning.search.selection import Selection

WordCode = Literal["uniform", "walk", "label"]


class Cost(NamedTuple):
    """A description length in nats, in its three parts."""

    model: float
    words: float
    """The code length of the words, given the model."""
    labels: float
    """The code length of the labels that the model misclassifies."""

    @property
    def total(self) -> float:
        return self.model + self.words + self.labels


@dataclass(frozen=True, eq=False)
class SearchEntry:
    """A model that was the best so far, and the move that produced it."""

    sample: Sample = field(repr=False)
    seed: int
    moves_tried: int
    cost: Cost
    code: WordCode
    """The code used for the words. The label code takes them as given, at no cost."""
    scored_automaton: Automaton = field(repr=False)
    """The automaton that the search scored, which may not be minimal."""
    describe_move: Callable[[], Sentence] = field(repr=False)
    held_out_count: int = 0
    """The number of distinct words that the model has not seen, and that `cost` leaves out."""
    selection: Selection | None = None
    """The outcome of the competition, in the last entry of a finished search."""

    @property
    def score(self) -> float:
        """The description length. Lower is better, among entries with the same `score_basis`."""
        return self.cost.total

    @property
    def score_basis(self) -> tuple[int, bool]:
        """What `score` covers: the number of words left out, and whether it is only the labels."""
        return self.held_out_count, self.code == "label"

    def describe_cost(self) -> str:
        model, words, labels = self.cost
        parts = f"{words:,.1f} for the words ({self.code} code), {labels:,.1f} for wrong labels"
        if self.code == "label":
            parts = f"{labels:,.1f} for the labels given the words (label code)"
        scope = f", without {self.held_out_count:,} held-out words" if self.held_out_count else ""
        return (
            f"Description length {self.score:,.1f} nats{scope}: {model:,.1f} for the model, {parts}"
        )

    @cached_property
    def sentence(self) -> Sentence:
        return self.describe_move()

    @cached_property
    def automaton(self) -> Automaton:
        """The minimal complete DFA of `scored_automaton`."""
        return self.scored_automaton.minimize()

    @cached_property
    def disagreements(self) -> Longs:
        """The indices of the training traces that the automaton misclassifies."""
        labels = self.sample.labels
        accepts = self.scored_automaton.accepting[
            _compute_final_states(self.scored_automaton, self.sample)
        ]
        misclassified = np.flatnonzero(
            np.where(accepts, labels == Label.REJECTED, labels == Label.ACCEPTED)
        )
        misclassified.flags.writeable = False
        return misclassified

    def to_model(self) -> Model:
        """Return the minimal automaton with the sample's frequencies, omitting an unvisited sink.

        Under the walk code with no rejected trace, states that differ only in their probabilities
        stay distinct.
        """
        is_probabilistic = self.code == "walk" and not self.sample.has_rejected
        automaton = self.scored_automaton if is_probabilistic else self.automaton
        return _build_model(automaton, self.sample, SearchSettings(self.seed, self.moves_tried))


def _iter_edges_by_position(automaton: Automaton, sample: Sample, states: Longs) -> Iterator[Longs]:
    """Yield the edges that the traces take at each position, updating `states` in place."""
    active = np.arange(len(sample))
    for position in range(int(sample.lengths.max(initial=0))):
        active = active[sample.lengths[active] > position]
        letters = sample.letters[sample.offsets[active] + position]
        edges = states[active] * len(automaton.alphabet) + letters
        states[active] = automaton.table.ravel()[edges]
        yield edges


def _compute_final_states(automaton: Automaton, sample: Sample) -> Longs:
    states = np.zeros(len(sample), np.int64)
    for _ in _iter_edges_by_position(automaton, sample, states):
        pass
    return states


def _build_model(automaton: Automaton, sample: Sample, settings: SearchSettings) -> Model:
    ends = np.zeros(len(sample), np.int64)
    visited_edges = np.concatenate([ends[:0], *_iter_edges_by_position(automaton, sample, ends)])
    flow = np.bincount(visited_edges, minlength=automaton.table.size).reshape(automaton.table.shape)
    stops = np.bincount(ends, minlength=len(automaton)).astype(np.float64)
    frequency = stops + flow.sum(axis=1)

    kept = automaton.access_words.order
    kept = kept[(automaton.is_live | (frequency > 0))[kept]]
    model_index = np.full(len(automaton), -1, np.int32)
    model_index[kept] = np.arange(len(kept))
    table = model_index[automaton.table[kept]]
    source, action = (part.astype(np.int32) for part in np.nonzero(table >= 0))
    names = [automaton.access_words[state] for state in kept.tolist()]
    non_accepting_label = Label.REJECTED if sample.has_rejected else Label.UNLABELLED
    return Model(
        automaton.alphabet,
        "search",
        settings,
        np.array([letter for name in names for letter in name], np.int32),
        np.cumsum([0, *map(len, names)], dtype=np.int64),
        np.where(automaton.accepting[kept], Label.ACCEPTED, non_accepting_label).astype(np.uint8),
        frequency[kept],
        stops[kept],
        Edges(source, action, table[source, action], flow[kept][source, action].astype(np.float64)),
    )
