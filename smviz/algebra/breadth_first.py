"""Breadth-first searches that return shortlex-least words."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.arrays import Ints
from smviz.core.cancelling import checkpoint

Node = TypeVar("Node", bound=Hashable)


class ShortestPath(NamedTuple, Generic[Node]):
    start: Node
    word: Word
    end: Node


def find_shortest_word(
    starts: Iterable[Node],
    successors: Callable[[Node], Iterable[Node]],
    is_goal: Callable[[Node], bool],
) -> ShortestPath[Node] | None:
    """Return a shortest path from one of `starts` to a node that satisfies `is_goal`, or None.

    `successors` must return one node for each letter, in letter order.
    """
    predecessors: dict[Node, tuple[Node, int] | None] = dict.fromkeys(starts)
    queue = list(predecessors)
    for node in queue:
        checkpoint()
        if is_goal(node):
            start, letters = node, []
            while step := predecessors[start]:
                start, letter = step
                letters.append(letter)
            return ShortestPath(start, tuple(reversed(letters)), node)
        for letter, target in enumerate(successors(node)):
            if target not in predecessors:
                predecessors[target] = node, letter
                queue.append(target)
    return None


def find_shortest_cycle(node: Node, successors: Callable[[Node], Iterable[Node]]) -> Word:
    """Return a shortest non-empty word from `node` to itself. `node` must lie on a cycle."""
    first_nodes = list(successors(node))
    path = find_shortest_word(first_nodes, successors, lambda other: other == node)
    assert path
    return first_nodes.index(path.start), *path.word


class AccessWords(Mapping[int, Word]):
    """A lazy mapping from each reachable state to the least word that reaches it from state 0.

    Construction is O(edges).
    """

    def __init__(self, table: Ints) -> None:
        self._predecessors = {0: (0, 0)}
        queue = [0]
        for state in queue:
            for letter, target in enumerate(table[state].tolist()):
                if target not in self._predecessors:
                    self._predecessors[target] = state, letter
                    queue.append(target)
        self.order: Ints = np.array(queue, np.int32)
        """The reachable states, in shortlex order of their words."""

    def __getitem__(self, state: int) -> Word:
        letters = []
        while state:
            state, letter = self._predecessors[state]
            letters.append(letter)
        return tuple(reversed(letters))

    def __iter__(self) -> Iterator[int]:
        return iter(self._predecessors)

    def __len__(self) -> int:
        return len(self._predecessors)
