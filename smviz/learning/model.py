"""The learned automaton, independent of the graph and the learner that produced it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.cayley import CayleyGraphs
from smviz.algebra.language import Language, resolve_run
from smviz.core.alphabet import Alphabet, Word, WordLike
from smviz.core.arguments import require_index, require_type
from smviz.core.arrays import Bools, Bytes, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.display import Displayable
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.core.word_graph import LEFT, RIGHT, Edges, Method

MinimalMethod = Literal["minimal-monoid", "minimal-dfa"]
MINIMAL_METHODS: tuple[MinimalMethod, ...] = "minimal-monoid", "minimal-dfa"
MINIMAL_METHOD_BY_GRAPH: dict[Method, MinimalMethod] = {
    "interfix": "minimal-monoid",
    "prefix": "minimal-dfa",
}
DEFAULT_MINIMAL_SECONDS = 60.0
"""The time limit of `find_minimal` and of the command line, where no window has a Stop button."""
ModelMethod = Literal[Method, "search", MinimalMethod]
TWO_SIDED_METHODS: tuple[ModelMethod, ...] = "interfix", "minimal-monoid"


class ModelSettings(Protocol):
    """The settings that produced a model: `Settings`, `SearchSettings` or `MinimalSettings`."""

    def to_record(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class SearchSettings:
    """The seed and move count that reproduce a model of the search."""

    seed: int
    moves: int
    """The number of moves tried before the model was found."""

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class MinimalSettings:
    """What the SAT solver proved about a model."""

    lower_bound: int
    """No consistent model has fewer states."""
    is_minimal: bool

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, eq=False)
class Model(Displayable):
    """A learned DFA or pair of Cayley graphs, with labels and frequencies.

    States are numbered in the shortlex order of their names, so state 0 is λ.

    Attributes
    ----------
    alphabet
        The symbols of the training sample.
    method
        "interfix", "prefix", "search", "minimal-monoid" or "minimal-dfa".
    settings
        The `Settings` of the run, the `SearchSettings` of the search, or the `MinimalSettings`
        with the proved bound.
    name_letters, name_offsets
        State q is named `name_letters[name_offsets[q]:name_offsets[q + 1]]`.
    labels, frequency, stops
        For each state, its `Label`, its visit count and the count of traces that end in it.
    edges
        The source, action, target and frequency of each edge.
    """

    alphabet: Alphabet
    method: ModelMethod
    settings: ModelSettings
    name_letters: Ints
    name_offsets: Longs

    labels: Bytes
    frequency: Floats
    stops: Floats
    edges: Edges

    def __repr__(self) -> str:
        states, symbols = (
            format_count(len(self), "state"),
            format_count(len(self.alphabet), "symbol"),
        )
        return f"<Model {self.method}: {states}, {symbols}>"

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def has_left_edges(self) -> bool:
        """Whether this is a pair of Cayley graphs rather than a DFA."""
        return self.method in TWO_SIDED_METHODS

    @property
    def accepts_by_stops(self) -> bool:
        """Whether no training trace had a label, so that the states where traces stop accept.

        A search applies that rule itself, and records the result in `labels`.
        """
        return self.method != "search" and not self.labels.any()

    @cached_property
    def accepting(self) -> Bools:
        """Whether each state accepts: by its label, or by its stops if `accepts_by_stops`."""
        accepting: Bools = (
            self.stops > 0 if self.accepts_by_stops else self.labels == Label.ACCEPTED
        )
        return accepting

    @cached_property
    def effective_labels(self) -> Bytes:
        """`labels`, with `Label.ACCEPTED` for every state that is `accepting`."""
        return np.where(self.accepting, np.uint8(Label.ACCEPTED), self.labels)

    def get_word(self, state: int) -> Word:
        """Return the letter indices of the shortlex-least word of `state`."""
        state = require_index("state", state, len(self))
        start, end = self.name_offsets[state : state + 2]
        return tuple(self.name_letters[start:end].tolist())

    def name(self, state: int) -> str:
        """Return the shortlex-least word of a state, as text.

        Parameters
        ----------
        state
            The state index, from 0 to `len(self) - 1`.

        Returns
        -------
        str
        """
        return self.alphabet.spell(self.get_word(state))

    def build_table(self, side: int) -> Ints:
        """Return the target for each state and letter on `side`, or -1 for a missing edge."""
        letter_count = len(self.alphabet)
        table = np.full((len(self), letter_count), -1, np.int32)
        source, action, target = (
            part[(self.edges.action >= letter_count) == side] for part in self.edges[:3]
        )
        table[source, action - side * letter_count] = target
        return table

    def automaton(self) -> Automaton:
        """Return the learned language, which the right edges define.

        Returns
        -------
        Automaton
            Its states keep the model's indices.
        """
        return Automaton.from_table(self.alphabet, self.build_table(RIGHT), self.accepting)

    def find_path(self, symbols: WordLike) -> list[int]:
        """Return the states along a word's right edges, up to a missing edge or unknown symbol.

        Parameters
        ----------
        symbols
            The word, in any form that `Alphabet.normalize_word` supports.
        """
        path = [0]
        for letter in self.alphabet.normalize_word(symbols, "symbols", allow_unknown=True):
            state = self.edges.find_target(path[-1], letter)
            if state < 0:
                break
            path.append(state)
        return path

    def accepts(self, symbols: WordLike) -> bool:
        """Return whether a word's right edges lead to an `accepting` state.

        Parameters
        ----------
        symbols
            The word, in any form that `Alphabet.normalize_word` supports. A missing edge or a
            symbol unseen in training rejects.
        """
        letters = self.alphabet.normalize_word(symbols, "symbols", allow_unknown=True)
        path = self.find_path(letters)
        return len(path) > len(letters) and bool(self.accepting[path[-1]])

    @cached_property
    def _edge_keys(self) -> Longs:
        keys = self.edges.source.astype(np.int64) << 32 | self.edges.action
        return np.append(keys, np.iinfo(np.int64).max)

    def find_edges(self, states: Longs, actions: Longs) -> Longs:
        """Return the edge index for each pair of `states` and `actions`, or -1 if there is none."""
        keys = states << 32 | actions
        indices = self._edge_keys.searchsorted(keys)
        return np.where(self._edge_keys[indices] == keys, indices, -1)

    def classify_traces(self, sample: Sample) -> Bools:
        """Return whether each trace of `sample` is accepted, in O(letters log edges)."""
        require_type("sample", sample, Sample, "use accepts(word) for a single word")
        letters, targets = sample.translate_letters(self.alphabet), np.append(self.edges.target, -1)
        state = np.zeros(len(sample), np.int64)
        active = np.arange(len(sample))
        position = 0
        while len(active := active[(sample.lengths[active] > position) & (state[active] >= 0)]):
            checkpoint()
            actions = letters[sample.offsets[active] + position]
            state[active] = targets[self.find_edges(state[active], actions)]
            position += 1
        accepted: Bools = (state >= 0) & self.accepting[state]
        return accepted

    @cached_property
    def cayley(self) -> CayleyGraphs:
        if not self.has_left_edges:
            raise InputError("only a model of the interfix graph has Cayley graphs")
        return CayleyGraphs(self.build_table(RIGHT), self.build_table(LEFT), self.accepting)


def get_model(language: Language, parameter: str = "language") -> Model | None:
    """Return `language` if it is a model, the model of a finished run, or else None.

    Raises
    ------
    InputError
        If `language` is an unfinished run. The message names `parameter`.
    """
    source = resolve_run(language, parameter)
    return source if isinstance(source, Model) else None
