"""A pair of learned Cayley graphs, and the test of whether they define a monoid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from smviz.algebra.digraph import find_components_of_each
from smviz.algebra.partition import compute_coarsest_congruence
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import checkpoint
from smviz.core.word_graph import LEFT, RIGHT


class Square(NamedTuple):
    """The products (a·q)·b and a·(q·b). In a monoid, `aq_b` equals `a_qb`."""

    a: int
    q: int
    b: int
    aq: int
    qb: int
    aq_b: int
    a_qb: int


@dataclass(frozen=True)
class MonoidVerdict:
    """The result of checking every `Square` of a pair of Cayley graphs."""

    kind: Literal["monoid", "contradictory", "incomplete"]
    square: Square | None = None
    """The first failing square. One that uses only learned edges takes precedence."""
    is_syntactic: bool = False
    """Whether the graphs define a monoid in which a context separates any two elements."""

    @property
    def is_monoid(self) -> bool:
        return self.kind == "monoid"


class CayleyGraphs:
    """The right and left Cayley graphs, completed by directing missing edges to the zero.

    `tables` and `is_learned` are indexed by [side, state, letter].
    """

    def __init__(self, right: Ints, left: Ints, accepting: Bools) -> None:
        tables = np.stack([right, left])
        state_count = len(accepting)
        loops = (tables < 0) | (tables == np.arange(state_count)[:, None])
        sinks = np.flatnonzero(loops.all(axis=(0, 2)) & ~accepting)
        self.zero_added = bool(len(sinks) == 0 and (tables < 0).any())
        self.zero = state_count if self.zero_added else int(sinks[0]) if len(sinks) else None
        extra = int(self.zero_added)
        tables = np.pad(tables, [(0, 0), (0, extra), (0, 0)], constant_values=-1)
        self.accepting: Bools = np.pad(accepting, (0, extra))
        self.is_learned: Bools = tables >= 0
        self.tables: Ints = np.where(self.is_learned, tables, np.int32(self.zero or 0))

    def __len__(self) -> int:
        return len(self.accepting)

    def compute_square(self, a: int, q: int, b: int) -> Square:
        right, left = self.tables
        aq, qb = int(left[q, a]), int(right[q, b])
        return Square(a, q, b, aq, qb, int(right[aq, b]), int(left[qb, a]))

    @cached_property
    def verdict(self) -> MonoidVerdict:
        """The result of checking every square.

        O(learned edges × letters), because a square that starts with two missing edges commutes.
        """
        contradictions: list[tuple[int, int, int]] = []
        failures: list[tuple[int, int, int]] = []
        for side, other in (LEFT, RIGHT), (RIGHT, LEFT):
            for letter in range(self.tables.shape[2]):
                checkpoint()
                step, has_edge = self.tables[side, :, letter], self.is_learned[side, :, letter]
                q = np.flatnonzero(has_edge)
                opposite_targets = self.tables[other, q]
                fails = self.tables[other, step[q]] != step[opposite_targets]
                learned = (
                    self.is_learned[other, step[q]]
                    & self.is_learned[other, q]
                    & has_edge[opposite_targets]
                )
                for results, cells in (contradictions, fails & learned), (failures, fails):
                    if cells.any():
                        row, column = divmod(int(cells.argmax()), cells.shape[1])
                        a, b = (letter, column) if side == LEFT else (column, letter)
                        results.append((int(q[row]), a, b))
        if not failures:
            return MonoidVerdict("monoid", is_syntactic=self._is_reduced())
        state, a, b = min(contradictions or failures)
        return MonoidVerdict(
            "contradictory" if contradictions else "incomplete", self.compute_square(a, state, b)
        )

    def _is_reduced(self) -> bool:
        classes = compute_coarsest_congruence(np.hstack([*self.tables]), self.accepting)
        return int(classes.max()) + 1 == len(self)

    @cached_property
    def components(self) -> Ints:
        """The SCC of each [side, state], numbered in the order of their first states."""
        self_loops = np.arange(len(self), dtype=np.int32)[:, None]
        return np.array(
            find_components_of_each(*np.where(self.is_learned, self.tables, self_loops))
        )
