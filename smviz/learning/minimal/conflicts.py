"""The conflict graph: pairs of graph states that no consistent model can merge."""

from collections.abc import Iterator

import numpy as np

from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label
from smviz.core.word_graph import WordGraph

MAX_RANKED_STATES = 400
FOLDED_STATES = 100
"""Pairs among this many of the most frequent states are also tested by folding."""
MAX_FOLD_UNIONS = 200  # per pair; a longer fold counts as compatible, which is sound
CLIQUE_STARTS = 30


def iter_bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class ConflictGraph:
    """The conflicts among the most frequent states of `graph`. It may omit conflicts.

    `states` lists them by descending frequency, and a state's rank is its index there. Bit j of
    `masks[i]` is set if ranks i and j conflict.
    """

    def __init__(self, graph: WordGraph) -> None:
        order = np.argsort(-graph.frequency, kind="stable")[:MAX_RANKED_STATES]
        self.states: list[int] = order.tolist()
        self.ranks = {state: rank for rank, state in enumerate(self.states)}
        self.masks = [0] * len(self.states)
        self._labels: list[int] = graph.labels.tolist()
        self._successors: list[dict[int, int]] = [{} for _ in range(len(graph))]
        for source, action, target in zip(
            *(part.tolist() for part in graph.edges[:3]), strict=True
        ):
            self._successors[source][action] = target
        self._add_context_conflicts(graph)
        self._add_fold_conflicts()

    def _add_context_conflicts(self, graph: WordGraph) -> None:
        """Add each pair that some context turns into an accepted and a rejected word."""
        contexts: dict[tuple[tuple[int, ...], tuple[int, ...]], list[int]] = {}
        for end_state in np.flatnonzero(graph.labels).tolist():
            checkpoint()
            word, is_rejected = graph.get_word(end_state), self._labels[end_state] == Label.REJECTED
            for start in range(len(word) + 1 if graph.method == "interfix" else 1):
                state, end = 0, start
                while state in self.ranks:
                    masks = contexts.setdefault((word[:start], word[end:]), [0, 0])
                    masks[is_rejected] |= 1 << self.ranks[state]
                    if end == len(word):
                        break
                    state, end = self._successors[state][word[end]], end + 1
        for accepted, rejected in contexts.values():
            if accepted and rejected:
                for ranks, opponents in (accepted, rejected), (rejected, accepted):
                    for rank in iter_bits(ranks):
                        self.masks[rank] |= opponents

    def _add_fold_conflicts(self) -> None:
        for rank, state in enumerate(self.states[:FOLDED_STATES]):
            checkpoint()
            for other in iter_bits(~self.masks[rank] & (1 << rank) - 1):
                if self._has_fold_conflict(state, self.states[other]):
                    self.masks[rank] |= 1 << other
                    self.masks[other] |= 1 << rank

    def _has_fold_conflict(self, first: int, second: int) -> bool:
        """Return whether merging two states forces an accepted and a rejected word together.

        Unlike a trial of blue-fringe, neither state is red and the graph is never changed.
        """
        parents: dict[int, int] = {}
        labels: dict[int, int] = {}
        successors: dict[int, dict[int, int]] = {}
        queue = [(first, second)]
        for kept, absorbed in queue:
            while kept in parents:
                kept = parents[kept]
            while absorbed in parents:
                absorbed = parents[absorbed]
            if kept == absorbed:
                continue
            if absorbed < kept:
                kept, absorbed = absorbed, kept
            label = labels.get(kept, self._labels[kept]) | labels.get(
                absorbed, self._labels[absorbed]
            )
            if label == 3:  # ACCEPTED | REJECTED
                return True
            if len(parents) == MAX_FOLD_UNIONS:
                break
            parents[absorbed], labels[kept] = kept, label
            if kept not in successors:
                successors[kept] = self._successors[kept].copy()
            for action, target in successors.get(absorbed, self._successors[absorbed]).items():
                if (other := successors[kept].setdefault(action, target)) != target:
                    queue.append((other, target))
        return False

    def find_clique(self) -> list[int]:
        """Return pairwise conflicting states, chosen greedily. Their count is a lower bound."""
        best: list[int] = []
        for start in range(min(len(self.states), CLIQUE_STARTS)):
            checkpoint()
            clique, candidates = [start], self.masks[start]
            while candidates:
                degrees = {
                    rank: (self.masks[rank] & candidates).bit_count()
                    for rank in iter_bits(candidates)
                }
                clique.append(max(degrees, key=degrees.__getitem__))
                candidates &= self.masks[clique[-1]]
            best = max(best, clique, key=len)
        return [self.states[rank] for rank in sorted(best)]
