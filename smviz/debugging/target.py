"""Grading of a run's steps against a known target language."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language, to_automaton
from smviz.algebra.monoid import find_separating_context
from smviz.core.alphabet import Alphabet, Word, WordLike
from smviz.core.arguments import require_type
from smviz.core.arrays import Bools, Bytes, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label, Trace
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.learning.blue_fringe.log import StepLog


class Grade(IntEnum):
    """The correctness of one step with respect to the target language."""

    RIGHT = 0
    WRONG_MERGE = 1
    NEEDLESS_PROMOTION = 2
    DOWNSTREAM = 3
    """The step follows the first wrong merge, and is not graded."""

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


def is_wrong(grades: Bytes) -> Bools:
    mask: Bools = (grades == Grade.WRONG_MERGE) | (grades == Grade.NEEDLESS_PROMOTION)
    return mask


@dataclass(frozen=True, eq=False)
class TargetLanguage:
    name: str
    automaton: Automaton


class SeparatingContext(NamedTuple):
    """A context (l, r), and the traces l·u·r and l·v·r that the target labels differently."""

    left: Word
    right: Word
    traces: tuple[Trace, Trace]


@lru_cache(1)
def _get_minimal_dfa(target: Automaton, alphabet: Alphabet) -> Automaton:
    """Return `target` over `alphabet`, minimized. The runs of an experiment share the result."""
    return target.extend_alphabet(alphabet).minimize()


class Grader:
    """A grader of steps, by the states of the target's minimal DFA or by its syntactic classes.

    Parameters
    ----------
    language
        The target: any language.
    graph
        The graph of the runs to grade.

    Raises
    ------
    TypeError
        If an argument has another type.
    """

    def __init__(self, language: Language, graph: WordGraph) -> None:
        language = to_automaton(language)
        require_type("graph", graph, WordGraph, "pass learner.graph or build_graph(traces)")
        self.graph = graph
        self.alphabet = Alphabet.from_symbols(language.alphabet.symbols + graph.alphabet.symbols)
        self.dfa = _get_minimal_dfa(language, self.alphabet)
        self._letters = self.alphabet.encode_word(graph.alphabet.symbols)
        # A class is identified by its transformation: of all DFA states, or of the start state.
        identity = np.arange(len(self.dfa) if graph.method == "interfix" else 1, dtype=np.int32)
        self._transformations = [identity.tobytes()]
        self._numbers = {self._transformations[0]: 0}
        self._products: dict[tuple[int, int], int] = {}
        self._classes = {0: 0}
        self._red_of_class = {0: 0}
        self._grades: list[Grade] = []
        self.equivalent_reds: dict[int, int] = {}
        """For the step of each needless promotion, the red state that is equivalent in the target.
        """

    def get_class(self, state: int | WordLike) -> int:
        """Return the class index of `state`. States that are equivalent in the target share one."""
        state = self.graph.resolve_state(state)
        path = []
        while state not in self._classes:
            path.append(state)
            state = self.graph.parent.item(RIGHT, state)
        class_index = self._classes[state]
        for state in reversed(path):
            letter = self._letters[self.graph.letter.item(RIGHT, state)]
            class_index = self._classes[state] = self._multiply_by_letter(class_index, letter)
        return class_index

    def _multiply_by_letter(self, class_index: int, letter: int) -> int:
        if (class_index, letter) not in self._products:
            before = np.frombuffer(self._transformations[class_index], np.int32)
            action = self.dfa.table[before, letter].astype(np.int32).tobytes()
            if self._numbers.setdefault(action, len(self._transformations)) == len(
                self._transformations
            ):
                self._transformations.append(action)
            self._products[class_index, letter] = self._numbers[action]
        return self._products[class_index, letter]

    def grade_steps(self, steps: StepLog) -> Bytes:
        """Grade each step of a run. Results are cached, so a growing log is graded incrementally.

        Parameters
        ----------
        steps
            `learner.log`, of the same run in every call.

        Returns
        -------
        numpy.ndarray
            One `Grade` value per step.

        Raises
        ------
        TypeError
            If `steps` is not an array.
        """
        require_type("steps", steps, np.ndarray, "pass learner.log")
        grades = self._grades
        while len(grades) < len(steps) and grades[-1:] != [Grade.WRONG_MERGE]:
            checkpoint()
            blue, red = steps["blue"].item(len(grades)), steps["red"].item(len(grades))
            blue_class = self.get_class(blue)
            if red >= 0:
                is_equivalent = blue_class == self.get_class(red)
                grades.append(Grade.RIGHT if is_equivalent else Grade.WRONG_MERGE)
            elif (equivalent_red := self._red_of_class.setdefault(blue_class, blue)) == blue:
                grades.append(Grade.RIGHT)
            else:
                grades.append(Grade.NEEDLESS_PROMOTION)
                self.equivalent_reds[len(grades)] = equivalent_red
        result = np.full(len(steps), Grade.DOWNSTREAM, np.uint8)
        result[: len(grades)] = grades[: len(steps)]
        return result

    def first_wrong(self, steps: StepLog) -> int | None:
        """Find the first wrong merge or needless promotion.

        Parameters
        ----------
        steps
            `learner.log`, of the same run in every call.

        Returns
        -------
        int or None
            The step number, counted from 1, or None if no step is wrong.
        """
        wrong = np.flatnonzero(is_wrong(self.grade_steps(steps)))
        return int(wrong[0]) + 1 if len(wrong) else None

    def find_separating_context(
        self, first: int | WordLike, second: int | WordLike
    ) -> SeparatingContext | None:
        """Return a shortest context over `alphabet` that separates two graph states, or None."""
        dfa = self.dfa
        u, v = (tuple(self._letters[a] for a in self.graph.get_word(q)) for q in (first, second))
        if self.graph.method == "interfix":
            context = find_separating_context(dfa, u, v)
        else:
            suffix = dfa.find_suffix(
                (dfa.read_word(u), dfa.read_word(v)), lambda one, other: one != other
            )
            context = None if suffix is None else ((), suffix)
        if context is None:
            return None
        left, right = context
        return SeparatingContext(
            left, right, (self._label_word(left + u + right), self._label_word(left + v + right))
        )

    def _label_word(self, word: Word) -> Trace:
        label = Label.ACCEPTED if self.dfa.accepts(word) else Label.REJECTED
        return Trace(self.alphabet.decode_word(word), label)

    def find_mislabelled_traces(self) -> Longs:
        """Return the indices of the traces whose label differs from the target's.

        If no trace has a label, every trace counts as accepted.
        """
        graph = self.graph
        state = np.zeros(len(graph), np.int32)
        letters = np.array(self._letters, np.int32)
        for start, end in zip(graph.levels[1:], graph.levels[2:], strict=False):
            checkpoint()
            parents, last = graph.parent[RIGHT, start:end], graph.letter[RIGHT, start:end]
            state[start:end] = self.dfa.table[state[parents], letters[last]]
        opposite_labels = np.where(
            self.dfa.accepting[state[graph.trace_states]], Label.REJECTED, Label.ACCEPTED
        )
        labels = graph.sample.labels
        return np.flatnonzero(opposite_labels == (labels if labels.any() else Label.ACCEPTED))
