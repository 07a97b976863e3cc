"""Complete deterministic finite automata: evaluation and minimisation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from smviz.algebra.breadth_first import AccessWords, find_shortest_word
from smviz.algebra.partition import (
    compute_coarsest_congruence,
    find_first_members,
    group_equal_rows,
)
from smviz.core.alphabet import UNKNOWN_LETTER, Alphabet, Word, WordLike
from smviz.core.arguments import require_index, require_type
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import checkpoint
from smviz.core.display import Displayable
from smviz.core.sample import Sample
from smviz.core.sentence import format_count

StatePair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Automaton(Displayable):
    """A complete DFA whose start state is 0.

    Attributes
    ----------
    alphabet
        The input symbols.
    table
        The transition targets, indexed by [state, letter].
    accepting
        Whether each state is accepting.
    """

    alphabet: Alphabet
    table: Ints
    accepting: Bools

    @classmethod
    def from_table(
        cls, alphabet: Alphabet, table: ArrayLike, accepting: ArrayLike, start: int = 0
    ) -> "Automaton":
        """Build a DFA from a partial `table`, in which -1 denotes a new dead state.

        The states `start` and 0 exchange their numbers.
        """
        final = np.array(accepting, np.bool_)
        rows = np.array(table, np.int32).reshape(len(final), len(alphabet))
        if (rows < 0).any():
            rows = np.pad(rows, [(0, 1), (0, 0)], constant_values=-1)
            rows[rows < 0] = len(final)
            final = np.append(final, False)
        permutation = np.arange(len(final), dtype=np.int32)
        permutation[[0, start]] = start, 0
        return cls(alphabet, permutation[rows[permutation]], final[permutation])

    def __repr__(self) -> str:
        states = format_count(len(self), "state")
        return f"<Automaton: {states}, {format_count(len(self.alphabet), 'symbol')}>"

    def __len__(self) -> int:
        return len(self.accepting)

    def read_word(self, word: WordLike, state: int = 0) -> int:
        """Return the state that `word` reaches from `state`.

        Raises
        ------
        InputError
            If `word` is not a word over `alphabet` (see `Alphabet.normalize_word`).
        """
        state = require_index("state", state, len(self))
        return self._follow_letters(self.alphabet.normalize_word(word), state)

    def _follow_letters(self, letters: Word, state: int) -> int:
        for letter in letters:
            state = self.table.item(state, letter)
        return state

    def compute_transformation(self, word: WordLike) -> Ints:
        """Return the state that `word` reaches from each state. Errors are as for `read_word`."""
        states = np.arange(len(self), dtype=np.int32)
        for letter in self.alphabet.normalize_word(word):
            states = self.table[states, letter]
        return states

    def accepts(self, word: WordLike) -> bool:
        """Return whether `word` is in the language.

        Parameters
        ----------
        word
            Any form that `Alphabet.normalize_word` supports. An unknown symbol rejects.
        """
        letters = self.alphabet.normalize_word(word, allow_unknown=True)
        return UNKNOWN_LETTER not in letters and bool(
            self.accepting[self._follow_letters(letters, 0)]
        )

    def classify_traces(self, sample: Sample) -> Bools:
        """Return `accepts` for each trace of `sample`. O(letters + the size of `table`)."""
        require_type("sample", sample, Sample, "use accepts(word) for a single word")
        # `UNKNOWN_LETTER` selects the added column, which leads to the added dead state.
        table = np.pad(self.table, [(0, 1), (0, 1)], constant_values=len(self))
        letters, states = sample.translate_letters(self.alphabet), np.zeros(len(sample), np.int32)
        active = np.arange(len(sample))
        for position in range(int(sample.lengths.max(initial=0))):
            checkpoint()
            active = active[sample.lengths[active] > position]
            states[active] = table[states[active], letters[sample.offsets[active] + position]]
        accepted: Bools = np.append(self.accepting, False)[states]
        return accepted

    def build_complement(self) -> "Automaton":
        return Automaton(self.alphabet, self.table, ~self.accepting)

    def extend_alphabet(self, alphabet: Alphabet) -> "Automaton":
        """Return the same language over a larger alphabet: a word with a new letter is rejected."""
        require_type("alphabet", alphabet, Alphabet, "from_regex(text, alphabet) takes symbols")
        table = np.full((len(self), len(alphabet)), -1, np.int32)
        table[:, list(alphabet.encode_word(self.alphabet.symbols))] = self.table
        return Automaton.from_table(alphabet, table, self.accepting)

    @cached_property
    def access_words(self) -> AccessWords:
        """The shortlex-least word that leads to each reachable state."""
        return AccessWords(self.table)

    def minimize(self) -> "Automaton":
        """Return the minimal DFA, with its states in shortlex order of their access words.

        O(letters × states log states).
        """
        block = compute_coarsest_congruence(self.table, self.accepting)
        reached = self.access_words.order
        members = reached[np.sort(np.unique(block[reached], return_index=True)[1])]
        number = np.zeros(len(self), np.int32)
        number[block[members]] = np.arange(len(members))
        return Automaton(self.alphabet, number[block[self.table[members]]], self.accepting[members])

    @cached_property
    def letter_class(self) -> Ints:
        """The class of each letter, where letters with equal transitions share a class.

        Classes are numbered in the order of their first letters.
        """
        return group_equal_rows(self.table.T)

    @cached_property
    def generators(self) -> Word:
        """The first letter of each class in `letter_class`."""
        return tuple(find_first_members(self.letter_class).tolist())

    @cached_property
    def generator_table(self) -> Ints:
        """The transition targets, indexed by [state, generator]."""
        return self.table.take(np.array(self.generators, np.intp), axis=1)

    def get_generator_letters(self, generators: Iterable[int]) -> Word:
        return tuple(self.generators[generator] for generator in generators)

    @cached_property
    def is_neutral(self) -> Bools:
        """Whether each generator acts as the identity on the states."""
        return np.asarray((self.generator_table == np.arange(len(self))[:, None]).all(axis=0))

    @cached_property
    def is_live(self) -> Bools:
        """Whether each state is not a rejecting sink.

        In a minimal DFA, these are the states from which some word is accepted.
        """
        has_exit = (self.generator_table != np.arange(len(self))[:, None]).any(axis=1)
        return np.asarray(self.accepting | has_exit)

    def get_pair_successors(self, pair: StatePair) -> Iterable[StatePair]:
        """Return the successor of `pair` under each generator."""
        return zip(
            self.generator_table[pair[0]].tolist(),
            self.generator_table[pair[1]].tolist(),
            strict=True,
        )

    def find_suffix(self, pair: StatePair, predicate: Callable[[bool, bool], bool]) -> Word | None:
        """Return the least word whose acceptance from the states in `pair` satisfies `predicate`.

        Return None if there is none. O(pairs × generators).
        """
        accepts = self.accepting.item
        path = find_shortest_word(
            [pair], self.get_pair_successors, lambda p: predicate(accepts(p[0]), accepts(p[1]))
        )
        return self.get_generator_letters(path.word) if path else None
