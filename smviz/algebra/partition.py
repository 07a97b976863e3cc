"""Partitions of `range(n)`, represented as arrays of class numbers."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smviz.core.arrays import Bools, Ints, Longs
from smviz.core.cancelling import checkpoint

MAX_MOORE_ROUNDS = 24
"""The round limit of Moore's vectorised algorithm, after which Hopcroft's takes over.

Most inputs need few rounds, but a chain needs one for each state.
"""


def renumber_classes(labels: NDArray[Any]) -> Ints:
    """Renumber the classes in `labels` by their first members. O(n + the largest label)."""
    members = np.arange(len(labels), dtype=np.int32)
    first = np.full(labels.max(initial=0) + 1, len(labels), np.int32)
    np.minimum.at(first, labels, members)
    first = first.take(labels)
    return (np.cumsum(first == members, dtype=np.int32) - np.int32(1)).take(first)


def find_first_members(classes: Ints) -> Longs:
    """Return the first member of each of `classes`, which must be numbered in that order. O(n)."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(classes), prepend=-1))


def group_equal_rows(rows: NDArray[Any]) -> Ints:
    """Return the partition of `rows` by equality, numbered by first member."""
    if not rows.size:
        return np.zeros(len(rows), np.int32)
    row_keys = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    return renumber_classes(np.unique(row_keys, return_inverse=True)[1])


def compute_coarsest_congruence(table: Ints, accepting: Bools) -> Ints:
    """Partition the states of `table` by the words they accept. O(letters × states log states)."""
    block, block_count = accepting.astype(np.int32), 0
    for _ in range(MAX_MOORE_ROUNDS):
        checkpoint()
        block = group_equal_rows(np.column_stack([block, block[table]]))
        if block.max() + 1 in (block_count, len(block)):
            return block
        block_count = int(block.max()) + 1
    return _run_hopcroft(table, block.tolist())


def _run_hopcroft(table: Ints, block: list[int]) -> Ints:
    incoming: list[list[tuple[int, int]]] = [[] for _ in block]
    members: list[set[int]] = [set() for _ in range(max(block) + 1)]
    for state, row in enumerate(table.tolist()):
        members[block[state]].add(state)
        for letter, target in enumerate(row):
            incoming[target].append((letter, state))
    worklist = list(range(len(members)))
    while worklist:
        checkpoint()
        sources = defaultdict(list)
        for target in members[worklist.pop()]:
            for letter, state in incoming[target]:
                sources[letter].append(state)
        for states in sources.values():
            split_blocks = defaultdict(set)
            for state in states:
                split_blocks[block[state]].add(state)
            for old_block, part in split_blocks.items():
                if len(part) < len(members[old_block]):
                    smaller = (
                        part
                        if 2 * len(part) <= len(members[old_block])
                        else members[old_block] - part
                    )
                    members[old_block] -= smaller
                    for state in smaller:
                        block[state] = len(members)
                    worklist.append(len(members))
                    members.append(smaller)
    return renumber_classes(np.array(block))
