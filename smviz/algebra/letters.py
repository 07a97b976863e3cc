"""Neutral letters, tiers and forbidden factors, computed from a minimal automaton."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Alphabet, Word
from smviz.core.arrays import Bools
from smviz.core.cancelling import checkpoint
from smviz.core.sentence import Sentence, Term, format_list

MAX_SEARCH_STEPS = 20_000_000
"""The step limit of the forbidden-factor search. An edge costs 500 steps plus one per state."""


def _format_letters(alphabet: Alphabet, letters: Iterable[int]) -> Sentence:
    return format_list([Term(alphabet.display_symbols[letter]) for letter in letters])


class LetterAnalysis(NamedTuple):
    groups: tuple[Word, ...]
    """For each generator, the letters with the same transitions."""
    neutral: Word
    """The letters whose insertion or deletion never changes membership."""
    tier: Word
    """The letters that are not neutral."""

    @classmethod
    def from_automaton(cls, automaton: Automaton) -> "LetterAnalysis":
        def find_letters(flags: Bools) -> Word:
            return tuple(np.flatnonzero(flags).tolist())

        classes = automaton.letter_class
        groups = tuple(find_letters(classes == group) for group in range(len(automaton.generators)))
        return cls(
            groups,
            find_letters(automaton.is_neutral[classes]),
            find_letters(~automaton.is_neutral[classes]),
        )

    def describe_letters(self, alphabet: Alphabet) -> list[Sentence]:
        shared_groups = [group for group in self.groups if len(group) > 1 and group != self.neutral]
        sentences = [(*_format_letters(alphabet, group), " act alike.") for group in shared_groups]
        if len(self.groups) == len(alphabet):
            sentences.append(("No two letters act alike.",))
        if not self.neutral:
            return [*sentences, ("No letter is neutral, so the tier is the whole alphabet.",)]
        if not self.tier:
            return [("Every letter is neutral, so the tier is empty.",)]
        verb = "is neutral: it" if len(self.neutral) == 1 else "are neutral: they"
        return [
            *sentences,
            (
                *_format_letters(alphabet, self.neutral),
                f" {verb} can be put in or left out anywhere.",
            ),
            ("The tier is ", *_format_letters(alphabet, self.tier), "."),
        ]


class ForbiddenFactors(NamedTuple):
    """Words that occur in no accepted word, although each of their proper factors does."""

    words: list[Word]
    """The first minimal forbidden factors, in shortlex order."""
    is_complete: bool
    is_grouped: bool = False
    """Whether letters are omitted because they are neutral or equivalent to an earlier one."""

    def describe_factors(self, alphabet: Alphabet) -> Sentence:
        if not self.words:
            if self.is_complete:
                return ("No factor is forbidden: every word occurs in an accepted word.",)
            return ("No forbidden factor was found before the search reached its limit.",)
        words = format_list([Term(alphabet.spell(word)) for word in self.words], "or")
        end = (
            "Every forbidden factor contains one of these."
            if self.is_complete
            else "The list is cut short."
        )
        if self.is_grouped:
            end += " Neutral letters are ignored, and a letter stands for all that act like it."
        return "No accepted word contains ", *words, f". {end}"


def find_forbidden_factors(automaton: Automaton, limit: int = 20) -> ForbiddenFactors:
    """Find up to `limit` minimal forbidden factors of the minimal `automaton`, in bounded time."""
    if automaton.is_live.all() or not automaton.is_live.any():
        return ForbiddenFactors([] if automaton.is_live.any() else [()], True)
    edges, max_length = _build_factor_graph(automaton)
    distance = _compute_distances(edges)
    words: list[Word] = []
    heap: list[tuple[int, Word, int]] = [(distance[0], (), 0)] if 0 in distance else []
    while heap and len(words) < limit and (max_length is None or heap[0][0] <= max_length):
        _, word, node = heapq.heappop(heap)
        if node == _FORBIDDEN:
            words.append(word)
        for letter, target in edges.get(node, []):
            if target in distance:
                heapq.heappush(heap, (len(word) + 1 + distance[target], (*word, letter), target))
    is_grouped = int((~automaton.is_neutral).sum()) < len(automaton.alphabet)
    return ForbiddenFactors(words, not heap and max_length is None, is_grouped)


_FORBIDDEN = -1
_FactorEdges = dict[int, list[tuple[int, int]]]


def _build_factor_graph(automaton: Automaton) -> tuple[_FactorEdges, int | None]:
    """Build a DFA that accepts the minimal forbidden factors of `automaton`.

    Return its edges and, if the step limit was reached, the word length up to which it is complete.
    A node is a pair of sets: the live states that a word can reach, and those that the word without
    its first letter can reach.
    """
    tier = np.flatnonzero(~automaton.is_neutral)
    letters, transitions = (
        automaton.get_generator_letters(tier.tolist()),
        automaton.generator_table.T[tier],
    )
    empty_set, live_set = bytes(len(automaton)), automaton.is_live.tobytes()

    def compute_images(states: bytes) -> list[bytes]:
        image_sets = np.zeros(transitions.shape, np.bool_)
        image_sets[
            np.arange(len(tier))[:, None], transitions[:, np.frombuffer(states, np.bool_)]
        ] = True
        return [row.tobytes() for row in image_sets & automaton.is_live]

    edges: _FactorEdges = {}
    number: dict[tuple[bytes, bytes], int] = {}
    queue = [(live_set, live_set, 0)]
    for node, (word_states, suffix_states, length) in enumerate(queue):
        checkpoint()
        if node * len(tier) * (500 + len(automaton)) > MAX_SEARCH_STEPS:
            return edges, length
        edges[node] = []
        suffix_images = compute_images(suffix_states) if length else [live_set] * len(tier)
        for letter, key in zip(
            letters, zip(compute_images(word_states), suffix_images, strict=True), strict=True
        ):
            if key[0] == empty_set != key[1]:
                edges[node].append((letter, _FORBIDDEN))
            elif key[0] != key[1]:  # once they are equal, the first letter can never matter
                if key not in number:
                    number[key] = len(queue)
                    queue.append((*key, length + 1))
                edges[node].append((letter, number[key]))
    return edges, None


def _compute_distances(edges: _FactorEdges) -> dict[int, int]:
    """Return the distance to `_FORBIDDEN` from each node that has a path to it in `edges`."""
    sources: dict[int, list[int]] = {}
    for node, outgoing in edges.items():
        for _, target in outgoing:
            sources.setdefault(target, []).append(node)
    distance, queue = {_FORBIDDEN: 0}, [_FORBIDDEN]
    for target in queue:
        for node in sources.get(target, []):
            if node not in distance:
                distance[node] = distance[target] + 1
                queue.append(node)
    return distance
