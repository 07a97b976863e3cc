"""What a teaching sample must make the learner find, and which words it lacks for that."""

from collections.abc import Iterable, Iterator

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.enumeration import MonoidTooLargeError
from smviz.algebra.monoid import syntactic_monoid
from smviz.core.alphabet import Word
from smviz.core.errors import TooLargeError
from smviz.core.word_graph import LEFT, RIGHT, Method, WordGraph
from smviz.debugging.target import Grader
from smviz.learning.blue_fringe.learner import Learner

MAX_TARGET_EDGES = 400
"""The limit on the target's states or elements, multiplied by its letters."""
_STEPS_PER_CHECK = 4  # a run stops soon after its first wrong merge


class LearningGoal:
    """The expected result of one method: the minimal DFA or the syntactic monoid."""

    def __init__(self, dfa: Automaton, method: Method) -> None:
        self.dfa, self.method = dfa, method
        max_size = MAX_TARGET_EDGES // max(len(dfa.alphabet), 1)
        limit = (
            f"a teaching sample over {len(dfa.alphabet):,} letters can have at most {max_size:,}"
        )
        if len(dfa) > max_size:
            raise TooLargeError(f"the minimal DFA has {len(dfa):,} states, and {limit}")
        self.names, self.sides = list(dfa.access_words.values()), [RIGHT]
        if method == "interfix":
            try:
                monoid = syntactic_monoid(dfa, max_size)
            except MonoidTooLargeError:
                raise TooLargeError(
                    f"the syntactic monoid has too many elements: {limit}; "
                    "the prefix tree alone can still be taught"
                ) from None
            self.sides = [RIGHT, LEFT]
            self.names = [monoid.get_word(element) for element in range(len(monoid))]
        self._identity = np.arange(len(dfa) if method == "interfix" else 1, dtype=np.int32)
        self._classes: dict[Word, bytes] = {}
        self._evidence: dict[Word, set[object]] = {}
        self._separated_words: dict[tuple[Word, Word], list[Word]] = {}
        self._evidence_count = len(self.names) * len(self.sides) * len(dfa.alphabet)
        self._evidence_count += sum(map(dfa.accepts, self.names))

    def _get_class(self, word: Word) -> bytes:
        """Return the transformation of `word`: of all DFA states, or of the start state."""
        if word not in self._classes:
            states = self.dfa.compute_transformation(word)[self._identity]
            self._classes[word] = states.tobytes()
        return self._classes[word]

    def _get_evidence(self, word: Word) -> set[object]:
        """Return the edges of the goal that the graph of `word` has, and its class if accepted."""
        if word not in self._evidence:
            evidence: set[object] = {self._get_class(word)} if self.dfa.accepts(word) else set()
            for start in range(len(word) if LEFT in self.sides else 1):
                for end in range(start, len(word)):
                    evidence.add((RIGHT, self._get_class(word[start:end]), word[end]))
                    if LEFT in self.sides:
                        evidence.add(
                            (LEFT, self._get_class(word[start + 1 : end + 1]), word[start])
                        )
            self._evidence[word] = evidence
        return self._evidence[word]

    def is_covered(self, words: Iterable[Word]) -> bool:
        """Return whether `words` show every edge and accepting state, which learning requires."""
        return len(set[object]().union(*map(self._get_evidence, words))) == self._evidence_count

    def iter_extensions(self, word: Word) -> Iterator[tuple[int, int, Word]]:
        for side in self.sides:
            for letter in range(len(self.dfa.alphabet)):
                yield side, letter, (letter, *word) if side == LEFT else (*word, letter)

    def _find_separated_words(self, words: tuple[Word, Word], graph: WordGraph) -> list[Word]:
        """Return both `words` of `graph` in a shortest context that separates them."""
        if words not in self._separated_words:
            context = Grader(self.dfa, graph).find_separating_context(*words)
            assert context
            encode_word = self.dfa.alphabet.encode_word
            self._separated_words[words] = [encode_word(trace.symbols) for trace in context.traces]
        return self._separated_words[words]

    def find_missing_words(self, learner: Learner) -> list[Word] | None:
        """Return None if `learner` reaches the goal, and otherwise words that fix its first error.

        A run without a wrong merge learns a subgraph of the goal, so only edges and labels can then
        be missing. The list is empty if no word helps.
        """
        graph = learner.graph
        while not learner.finished:
            start_position = learner.position
            learner.advance(start_position + _STEPS_PER_CHECK)
            for blue, red in learner.log[start_position:][["blue", "red"]].tolist():
                if red < 0:
                    continue
                words = graph.get_word(blue), graph.get_word(red)
                if self._get_class(words[0]) != self._get_class(words[1]):
                    return self._find_separated_words(words, graph)
        model = learner.model()
        tables, missing_words = [model.build_table(side) for side in self.sides], []
        for state in range(len(model)):
            name = model.get_word(state)
            missing_words += [
                w for side, a, w in self.iter_extensions(name) if tables[side][state, a] < 0
            ]
            if self.dfa.accepts(name) and not model.accepting[state]:
                missing_words.append(name)
        return missing_words if missing_words or len(model) != len(self.names) else None
