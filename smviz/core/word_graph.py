"""The graph type that represents both the prefix tree and the interfix graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, cast

import numpy as np

from smviz.core.alphabet import Alphabet, Word, WordLike
from smviz.core.arguments import is_integer, require_index
from smviz.core.arrays import Bytes, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.sentence import format_count

Method = Literal["interfix", "prefix"]
STRUCTURE_NAMES: dict[Method, str] = {"prefix": "Prefix tree", "interfix": "Interfix graph"}
RIGHT, LEFT = 0, 1


class Edges(NamedTuple):
    """Edges sorted by source, then action.

    Over k letters, action a < k appends letter a and action k + a prepends it.
    """

    source: Ints
    action: Ints
    target: Ints
    flow: Floats

    def get_outgoing_range(self, state: int) -> range:
        """Return the indices of the edges that leave `state`. O(log edges)."""
        return range(*self.source.searchsorted(np.array([state, state + 1], np.int32)))

    def find_target(self, state: int, action: int) -> int:
        """Return the target of the edge from `state` with `action`, or -1 if there is none."""
        outgoing = self.get_outgoing_range(state)
        index = outgoing.start + int(
            self.action[outgoing.start : outgoing.stop].searchsorted(action)
        )
        return (
            int(self.target[index])
            if index < outgoing.stop and self.action[index] == action
            else -1
        )


@dataclass(frozen=True, eq=False)
class WordGraph:
    """A graph with a state for each prefix or factor of a sample, numbered in shortlex order.

    Every state but λ has one incoming edge on each side. `parent`, `letter` and `flow` describe
    these, indexed by [side, state]. The prefix tree has the right side only.
    """

    sample: Sample
    method: Method
    parent: Ints
    letter: Ints
    flow: Floats
    levels: Longs
    """The first state of each word length, then the number of states."""
    path_labels: Bytes
    """The union of the labels of the traces that pass through each state."""
    trace_states: Ints
    """The state of each trace of the sample."""

    def __repr__(self) -> str:
        return f"<WordGraph {self.method}: {format_count(len(self), 'state')}>"

    def __len__(self) -> int:
        return int(self.levels[-1])

    @property
    def alphabet(self) -> Alphabet:
        return self.sample.alphabet

    @property
    def action_count(self) -> int:
        return len(self.parent) * len(self.alphabet)

    @cached_property
    def labels(self) -> Bytes:
        labels = np.zeros(len(self), np.uint8)
        np.bitwise_or.at(labels, self.trace_states, self.sample.labels)
        return labels

    @cached_property
    def stops(self) -> Floats:
        """The number of traces that end in each state."""
        return np.bincount(self.trace_states, minlength=len(self)).astype(np.float64)

    @cached_property
    def frequency(self) -> Floats:
        frequency: Floats = self.flow.sum(axis=0)
        frequency[0] = len(self.sample)
        return frequency

    @cached_property
    def edges(self) -> Edges:
        sides = np.arange(len(self.parent), dtype=np.int32)[:, None]
        source = self.parent[:, 1:].ravel()
        action = (self.letter[:, 1:] + sides * np.int32(len(self.alphabet))).ravel()
        # Shortlex order already lists each state's edges on one side by letter.
        order = np.argsort(source, kind="stable")
        checkpoint()
        target = (order % max(len(self) - 1, 1) + 1).astype(np.int32)
        return Edges(source[order], action[order], target, self.flow[:, 1:].ravel()[order])

    def get_word(self, state: int | WordLike) -> Word:
        """Return the letter indices of the word of `state`."""
        state = self.resolve_state(state)
        letters = []
        while state:
            letters.append(int(self.letter[RIGHT, state]))
            state = int(self.parent[RIGHT, state])
        return tuple(reversed(letters))

    def get_word_lengths(self, states: Ints | Longs) -> Longs:
        return self.levels.searchsorted(states, side="right") - 1

    def get_words(self, states: Longs) -> tuple[Ints, Longs]:
        """Return the concatenated letters of the words of `states`, and each word's offset."""
        offsets = np.concatenate([[0], np.cumsum(self.get_word_lengths(states))])
        letters, end = np.zeros(offsets[-1], np.int32), offsets[1:]
        while states.any():
            states, end = states[states > 0], end[states > 0] - 1
            letters[end] = self.letter[RIGHT, states]
            states = self.parent[RIGHT, states].astype(np.int64)
        return letters, offsets

    def spell(self, state: int | WordLike) -> str:
        """Return the word of a state as text.

        Parameters
        ----------
        state
            The state's number or word.

        Returns
        -------
        str

        Raises
        ------
        InputError
            If the graph has no such state.
        """
        return self.alphabet.spell(self.get_word(state))

    def resolve_state(self, state: int | WordLike, parameter: str = "state") -> int:
        """Return the number of a state that is given by its number or by its word.

        Raises
        ------
        InputError
            If the graph has no such state. The message names `parameter`.
        TypeError
            If `state` is neither an integer nor a word.
        """
        if is_integer(state):
            return require_index(parameter, state, len(self))
        word = self.alphabet.normalize_word(cast(WordLike, state), parameter)
        if (number := self.state(word)) < 0:
            kind = "prefix" if self.method == "prefix" else "factor"
            spelling = self.alphabet.spell(word)
            raise InputError(f"`{parameter}` must be a {kind} of a trace, got {spelling}")
        return number

    def state(self, word: WordLike) -> int:
        """Return the state of a word.

        Parameters
        ----------
        word
            Any form that `Alphabet.normalize_word` supports.

        Returns
        -------
        int
            The state's number, or -1 if the graph has no state for `word`.
        """
        state = 0
        for letter in self.alphabet.normalize_word(word, allow_unknown=True):
            state = self.edges.find_target(state, letter)
            if state < 0:
                break
        return state
