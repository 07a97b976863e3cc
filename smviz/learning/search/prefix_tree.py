"""A weighted prefix tree of the words with one label."""

from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from smviz.core.arrays import Ints, Longs
from smviz.learning.search.kernel.trie import END, LETTER, PARENT, WEIGHT

MAX_PREFIX_VISITS = 32


class WeightedPrefixTree(NamedTuple):
    nodes: Ints
    """The rows of `Trie.nodes`, all in state 0. The parent of a first letter is -1."""
    leaves: Longs
    """The leaf node of each word."""
    residual_cost: float = 0
    """The code length of the visits that `cap_weights` removed, by their relative frequencies."""

    @classmethod
    def from_words(cls, words: dict[int, list[int]], weight: Longs, stop: int) -> Self:
        """Build the tree of `words`, each terminated by the letter `stop`.

        In sorted order, each word adds the nodes after its common prefix with the previous word, so
        the nodes are in preorder.
        """
        order = np.array(sorted(words, key=lambda index: [*words[index], stop]), np.int64)
        lengths = np.array([len(words[index]) + 1 for index in order], np.int64)
        text = np.fromiter(chain.from_iterable((*words[index], stop) for index in order), np.int32)
        ends, word = np.cumsum(lengths), np.repeat(np.arange(len(order)), lengths)
        indices = np.arange(len(text))
        depth = indices - (ends - lengths)[word]
        differs = (word == 0) | (text != text[indices - lengths[word - 1]])
        is_new = np.maximum.accumulate(np.where(differs, indices, -1)) >= indices - depth

        # A shared letter has the node of the last new letter at its depth.
        by_depth, node = np.argsort(depth.astype(np.uint16), kind="stable"), np.cumsum(is_new) - 1
        node[by_depth] = node[by_depth[np.maximum.accumulate(indices * is_new[by_depth])]]
        nodes, leaves = np.zeros((is_new.sum(), 5), np.int32), np.zeros(len(weight), np.int64)
        leaves[order] = node[ends - 1]
        nodes[:, PARENT], nodes[:, LETTER] = (
            np.where(depth, np.roll(node, 1), -1)[is_new],
            text[is_new],
        )
        nodes[:, WEIGHT] = np.bincount(node, weight[order][word])
        np.maximum.at(nodes[:, END], node, leaves[order].astype(np.int32)[word] + 1)
        return cls(nodes, leaves)

    def cap_weights(self) -> Self:
        """Return a copy in which each prefix has at most about `MAX_PREFIX_VISITS` visits.

        In a sample of distinct words, the counts after a common prefix are biased: a probable word
        counts once, or not at all if it was held out for testing.
        """
        nodes = self.nodes.copy()
        weight, parent = nodes[:, WEIGHT].astype(np.int64), nodes[:, PARENT]
        visits = np.append(weight, weight[parent < 0].sum())[parent]
        nodes[:, WEIGHT] = np.minimum(weight, -(-weight * MAX_PREFIX_VISITS // visits))
        residual_cost = float((weight - nodes[:, WEIGHT]) @ np.log(visits / weight))
        return self._replace(nodes=nodes, residual_cost=residual_cost)

    def build_prefix_table(self, prefixes: int, width: int) -> Ints:
        """Return a table with states for λ, the `prefixes` most frequent prefixes, and a sink."""
        inner = np.flatnonzero(self.nodes[:, LETTER] < width)
        chosen = inner[np.argsort(-self.nodes[inner, WEIGHT], kind="stable")[:prefixes]]
        state = np.zeros(len(self.nodes) + 1, np.int32)
        state[chosen] = 1 + np.arange(len(chosen))
        table = np.full((len(chosen) + 2, width), len(chosen) + 1, np.int32)
        table[state[self.nodes[chosen, PARENT]], self.nodes[chosen, LETTER]] = state[chosen]
        return table
