"""Counting, enumeration and uniform sampling of the paths of a given length in a graph."""

from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bools, Floats, Longs
from smviz.core.cancelling import checkpoint


class PathBatch(NamedTuple):
    """Paths as arrays indexed by [path, step]."""

    arcs: Longs
    variants: Longs
    """The index of the chosen parallel arc at each step."""


def expand_counts(counts: Longs) -> tuple[Longs, Longs]:
    """Return each index i repeated `counts[i]` times, and the concatenated `range(counts[i])`."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]


class PathSampler:
    """A sampler of the paths from node 0 to a `final` node.

    Arcs are sorted by `source`, and each represents `multiplicity` parallel arcs. Counts are
    floats: exact up to 2**53, and accurate to about 15 digits above that.
    """

    def __init__(
        self, source: Longs, target: Longs, multiplicity: Longs, final: Bools, max_length: int
    ) -> None:
        """Count the paths of each length up to `max_length`. O(max_length × arcs)."""
        self._target, self._width = target, multiplicity
        self._first = np.searchsorted(source, np.arange(len(final) + 1))
        self._counts: list[Floats] = [final.astype(np.float64)]
        for _ in range(max_length):
            checkpoint()
            counts = np.bincount(source, multiplicity * self._counts[-1][target], len(final))
            self._counts.append(counts.astype(np.float64))

    def count_paths(self, length: int) -> float:
        return float(self._counts[length][0])

    def _find_viable_arcs(
        self, nodes: Longs, remaining_steps: int
    ) -> tuple[Longs, Longs, Longs, Longs]:
        """Find the arcs from `nodes` whose targets reach a final node in `remaining_steps`.

        Return the arcs, their sources, and the start and stop index of each node's arcs.
        """
        checkpoint()
        distinct, indices = np.unique(nodes, return_inverse=True)
        groups, offset = expand_counts(self._first[distinct + 1] - self._first[distinct])
        arcs = self._first[distinct][groups] + offset
        is_viable = self._counts[remaining_steps][self._target[arcs]] > 0
        arcs, groups = arcs[is_viable], groups[is_viable]
        bounds = np.searchsorted(groups, np.arange(len(distinct) + 1))
        return arcs, distinct[groups], bounds[indices], bounds[indices + 1]

    def draw_paths(self, length: int, count: int, rng: np.random.Generator) -> PathBatch:
        """Draw `count` independent uniform paths of `length`. At least one must exist."""
        path_arcs, nodes = np.zeros((length, count), np.int64), np.zeros(count, np.int64)
        for step, remaining_steps in enumerate(reversed(range(length))):
            arcs, source, start, stop = self._find_viable_arcs(nodes, remaining_steps)
            path_counts = self._width[arcs] * self._counts[remaining_steps][self._target[arcs]]
            # Each node's probabilities sum to 1, so one binary search serves all nodes.
            thresholds = np.concatenate(
                [[0], np.cumsum(path_counts / self._counts[remaining_steps + 1][source])]
            )
            chosen = (
                thresholds.searchsorted(thresholds[start] + rng.random(count), side="right") - 1
            )
            path_arcs[step] = arcs[np.clip(chosen, start, stop - 1)]
            nodes = self._target[path_arcs[step]]
        return PathBatch(path_arcs.T, rng.integers(self._width[path_arcs.T]))

    def enumerate_paths(self, length: int) -> PathBatch:
        """Return all paths of `length`. O(length × paths) memory."""
        nodes, levels = np.zeros(int(self.count_paths(length) > 0), np.int64), []
        for remaining_steps in reversed(range(length)):
            arcs, _, start, stop = self._find_viable_arcs(nodes, remaining_steps)
            parent, offset = expand_counts(stop - start)
            path_arcs = arcs[start[parent] + offset]
            copy, variant = expand_counts(self._width[path_arcs])
            levels.append((parent[copy], path_arcs[copy], variant))
            nodes = self._target[path_arcs[copy]]
        paths, indices = np.zeros((2, len(nodes), length), np.int64), np.arange(len(nodes))
        for step, (parent, path_arcs, variant) in reversed(list(enumerate(levels))):
            paths[:, :, step], indices = (path_arcs[indices], variant[indices]), parent[indices]
        return PathBatch(*paths)
