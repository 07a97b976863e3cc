"""Small samples from which blue-fringe is verified to learn a given language."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Unpack

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language, to_automaton
from smviz.core.alphabet import Word
from smviz.core.cancelling import checkpoint
from smviz.core.construction import build_graph
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label, Sample, Trace
from smviz.core.word_graph import LEFT, Method
from smviz.learning.blue_fringe import compiler
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import Settings, SettingsKeywords, combine_settings
from smviz.teaching.learning_goal import LearningGoal

ALL_METHODS: tuple[Method, ...] = "prefix", "interfix"
GROWTH_BUDGET, PRUNING_BUDGET = 200_000, 80_000
"""The total graph states of all runs in each stage. Unlike a timeout, this is deterministic."""
_COMPILED_WORK_THRESHOLD = 60_000  # states that Python processes in the time it takes to load numba
_DROPPED_WORD_COUNT = 6  # of the smallest sample's words, when a later sample starts from them
_NEW_WORD_CHOICE_COUNT = 3  # random words, of which the one that adds the fewest states is used
_SMALL_GRAPH_RATIO = 4  # graph states per state of the goal
_RUN_COST = 30  # the fixed overhead of a run, in states


def _make_shortlex_key(word: Word) -> tuple[int, Word]:
    return len(word), word


def _order_for_removal(words: set[Word], random: Random | None, extra_length: int) -> list[Word]:
    """Return `words` by decreasing length, with noise if `random` is given."""
    order = sorted(words, key=_make_shortlex_key, reverse=True)
    if random:
        order.sort(key=lambda word: random.uniform(0, 2 * extra_length) - len(word))
    return order


class TeachingSampleGenerator:
    """A generator of teaching samples for one language. See `teaching_sample`."""

    def __init__(
        self,
        target: Automaton,
        methods: Sequence[Method] = ALL_METHODS,
        settings: Settings | None = None,
    ) -> None:
        if not methods or not set(methods) <= set(ALL_METHODS):
            raise InputError("choose the method interfix, prefix or both")
        self.dfa, self.settings = target.minimize(), settings or Settings()
        self.goals = [LearningGoal(self.dfa, method) for method in dict.fromkeys(methods)]
        self.size = max(len(goal.names) for goal in self.goals)
        """The state count of the largest goal."""
        self._is_kernel_cached = compiler.is_cached()
        self._traces: dict[Word, Trace] = {}
        self._smallest_words: set[Word] = set()
        self._verified_samples: set[frozenset[Word]] = set()
        self.work = 0
        """The total graph states of all runs so far."""

    def _label_word(self, word: Word) -> Trace:
        if word not in self._traces:
            label = Label.ACCEPTED if self.dfa.accepts(word) else Label.REJECTED
            self._traces[word] = Trace(self.dfa.alphabet.decode_word(word), label)
        return self._traces[word]

    def _label_words(self, words: set[Word]) -> Sample:
        sample = Sample.from_traces(map(self._label_word, sorted(words, key=_make_shortlex_key)))
        return replace(sample, source="Teaching sample")

    def _is_covered(self, words: set[Word]) -> bool:
        return all(goal.is_covered(words) for goal in self.goals)

    def _find_missing_words(self, words: set[Word]) -> list[Word] | None:
        checkpoint()
        unused = set(range(len(self.dfa.alphabet))).difference(*words)
        if unused or not words:
            return [(letter,) for letter in sorted(unused)] or [()]
        if frozenset(words) in self._verified_samples:
            return None
        sample = self._label_words(words)
        for goal in self.goals:
            graph = build_graph(sample, goal.method)
            self.work += len(graph) + _RUN_COST
            compiled = self.work > _COMPILED_WORK_THRESHOLD and self._is_kernel_cached
            missing_words = goal.find_missing_words(Learner(graph, self.settings, compiled))
            if missing_words is not None:
                return missing_words
        self._verified_samples.add(frozenset(words))
        return None

    def _is_teaching(self, words: set[Word]) -> bool:
        return self._is_covered(words) and self._find_missing_words(words) is None

    def _add_missing_words(self, words: set[Word]) -> set[Word]:
        limit = self.work + GROWTH_BUDGET
        while (missing_words := self._find_missing_words(words)) is not None:
            if words.issuperset(missing_words):
                raise InputError(
                    "with these settings the learner rejects a merge that the language needs; "
                    "use the labels check and a built-in heuristic"
                )
            if self.work > limit:
                raise TooLargeError(
                    f"the search for a teaching sample reached its limit at {len(words):,} words; "
                    "try a smaller language, or the prefix tree alone"
                )
            words = words.union(missing_words)
        return words

    def _prune_words(self, order: list[Word]) -> set[Word]:
        """Remove words in the given `order`, in growing chunks, until every remaining one is
        needed.
        """
        words = set(order)
        limit = self.work + PRUNING_BUDGET
        previous_count = 0
        while len(words) != previous_count:
            previous_count = len(words)
            order = [word for word in order if word in words]
            index, chunk_size = 0, 1
            while index < len(order) and self.work < limit:
                remaining = words.difference(order[index : index + chunk_size])
                if self._is_teaching(remaining):
                    words = remaining
                    index += chunk_size
                    chunk_size *= 2
                elif chunk_size == 1:
                    index += 1
                else:
                    chunk_size = max(chunk_size // 4, 1)
        return words

    def _draw_random_words(self, random: Random, extra_length: int) -> set[Word]:
        """Return random short words, about half of which are accepted."""
        dfa, words = self.dfa, set()
        names = max((goal.names for goal in self.goals), key=len)
        for _ in range(2 * len(names) + 2 if len(dfa.alphabet) else 0):
            word, should_accept = random.choice(names), random.random() < 0.6
            for _ in range(random.randint(1, 2 + extra_length)):
                live = np.flatnonzero(dfa.is_live[dfa.table[dfa.read_word(word)]]).tolist()
                word += (
                    random.choice(live if should_accept and live else range(len(dfa.alphabet))),
                )
            state = dfa.read_word(word)
            words.add(
                word + ((should_accept and dfa.find_suffix((state, state), bool.__and__)) or ())
            )
        return words

    def _list_initial_words(self, random: Random | None, extra_length: int) -> set[Word]:
        """Return the goals' names extended by each letter, and random words if `random` is set."""
        words = {w for g in self.goals for name in g.names for _, _, w in g.iter_extensions(name)}
        return words | (self._draw_random_words(random, extra_length) if random else set())

    def generate_sample(self, random: Random | None = None) -> Sample:
        """Return a teaching sample of which every word is needed, randomized by `random`."""
        words = self._add_missing_words(self._list_initial_words(random, 1))
        return self._label_words(self._prune_words(_order_for_removal(words, random, 1)))

    def _count_states(self, words: set[Word]) -> int:
        """Return the size of the largest of the goals' graphs of `words`."""
        has_left_edges = any(LEFT in goal.sides for goal in self.goals)
        starts = [(w, start) for w in words for start in range(len(w) if has_left_edges else 1)]
        return 1 + len({w[i:end] for w, i in starts for end in range(i + 1, len(w) + 1)})

    def draw_small_graph_sample(self, random: Random, extra_length: int, max_states: int) -> Sample:
        """Return a random teaching sample in a few runs. Its graph may exceed `max_states`.

        It grows from one random word, most words of the smallest sample so far, and a minimal
        cover of the goals. A larger `extra_length` allows longer random words.
        """
        self.work += _RUN_COST  # even if every run's result is known
        base = self._smallest_words
        core = set(random.sample(sorted(base), max(len(base) - _DROPPED_WORD_COUNT, 0)))
        if base and (new_words := sorted(self._draw_random_words(random, extra_length) - base)):
            choices = random.choices(new_words, k=_NEW_WORD_CHOICE_COUNT)
            core.add(min(choices, key=lambda word: self._count_states(base | {word})))
        words = core | self._list_initial_words(random, extra_length)
        words.update(name for goal in self.goals for name in goal.names)
        for word in _order_for_removal(words - core, random, extra_length):
            if self._is_covered(words - {word}):
                words.remove(word)
        words = self._add_missing_words(words)
        for word in _order_for_removal(words - core, random, extra_length):
            remaining = words - {word}
            is_smaller = self._count_states(remaining) < self._count_states(words)
            if is_smaller and self._is_teaching(remaining):
                words = remaining
        is_large = self._count_states(words) > min(max_states, _SMALL_GRAPH_RATIO * self.size)
        if is_large and not base:  # every later sample would inherit the excess
            words = self._prune_words(_order_for_removal(words, random, extra_length))
        if self._count_states(words) <= (self._count_states(base) - 1 if base else max_states):
            self._smallest_words = words
        return self._label_words(words)


def teaching_sample(
    target: Language,
    methods: Method | Sequence[Method] = ALL_METHODS,
    settings: Settings | None = None,
    seed: int | None = None,
    **keywords: Unpack[SettingsKeywords],
) -> Sample:
    """Return a small sample on which each method has been run, and has learned `target` exactly.

    The prefix tree gives the minimal complete DFA and the interfix graph the syntactic monoid,
    with every edge learned.

    Parameters
    ----------
    target
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    methods
        "prefix", "interfix", or a sequence of both.
    seed
        Selects one of many such samples. Without it the words are as short as can be found.
    settings, **keywords
        Either a `Settings`, or `heuristic`, `check`, `order` and `alergia`, as in `learn`.

    Returns
    -------
    Sample

    Raises
    ------
    InputError
        If `target` is past the limits, or the settings reject a merge that it needs.
    TypeError
        If `target` is not a language, or the settings are given in both forms.
    """
    generator = TeachingSampleGenerator(
        to_automaton(target, "target"),
        [methods] if isinstance(methods, str) else methods,
        combine_settings(settings, **keywords),
    )
    return generator.generate_sample(None if seed is None else Random(seed))
