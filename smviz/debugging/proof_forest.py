"""The union history of a run, from which proofs that two words share a state are built."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.cancelling import checkpoint
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import UnionRecord
from smviz.learning.blue_fringe.trial import Trial

MAX_SUBGOALS = 400  # subgoals, after which a chain would be too long to read
ProofDetail = Literal["pairs", "unions", "steps"]
"""How far earlier steps are expanded: to their own pairs, to forced pairs, or not at all."""
ProofGoal = tuple[Word, int, int, Word]
"""Two graph states to prove equal in a context: (left, first state, second state, right)."""


class ProofLink(NamedTuple):
    """One equality of a proof: left·before·right = left·after·right."""

    left: Word
    before: Word
    after: Word
    right: Word
    step: int | None
    """The step that merged `before` and `after`, or None if they are the trial's own pair."""
    is_direct: bool = True
    """Whether `before` and `after` are the step's own pair, rather than joined as a consequence."""
    is_forced: bool = False
    """Whether `before` and `after` are a pair that the step's own pair forced."""

    @property
    def result(self) -> Word:
        return self.left + self.after + self.right


class ProofForest:
    """A union-find forest without path compression: the run's unions, then those of `trial`."""

    def __init__(self, learner: Learner, trial: Trial | None = None) -> None:
        self.learner, self.trial, self.graph = learner, trial, learner.graph
        self.union_count = len(self.graph) - learner.states_left
        self._trial_union_numbers = np.zeros(len(self.graph), np.int32)
        if trial is not None:
            self._trial_union_numbers[trial.joined[:, 1]] = np.arange(1, len(trial) + 1)
        self._merges_after = np.ascontiguousarray(learner.log["merges"])
        self._unions: dict[int, UnionRecord | None] = {}
        self._splits: dict[tuple[int, int], tuple[UnionRecord, int | None, list[int], int]] = {}

    def get_union(self, state: int) -> UnionRecord | None:
        """Return the union that absorbed `state`, or None if it is a representative."""
        if state not in self._unions:
            self._unions[state] = self._read_union(state)
        return self._unions[state]

    def _read_union(self, state: int) -> UnionRecord | None:
        if self.trial is not None and (i := self._trial_union_numbers.item(state) - 1) >= 0:
            first, second = self.trial.edges[i].tolist()
            return UnionRecord(self.trial.joined.item(i, 0), self.union_count + i, (first, second))
        return self.learner.get_absorbing_union(state)

    def list_ancestors(self, state: int) -> list[int]:
        path = [state]
        while union := self.get_union(path[-1]):
            path.append(union.parent)
        return path

    def find_joining_union(self, x: int, y: int) -> tuple[int, UnionRecord]:
        """Return the absorbed representative and the union that first joined `x` and `y`."""
        unshared_ancestors = set(self.list_ancestors(x)) ^ set(self.list_ancestors(y))
        unions = [
            (state, union) for state in unshared_ancestors if (union := self.get_union(state))
        ]
        return max(unions, key=lambda found: found[1].union_index)

    def get_union_step(self, union: UnionRecord) -> int | None:
        if union.union_index >= self.union_count:
            return None
        return int(self._merges_after.searchsorted(np.int32(union.union_index), side="right")) + 1

    def get_union_endpoints(self, union: UnionRecord) -> list[int]:
        """Return the pair of graph states that caused `union`."""
        if union.edges[0] >= 0:
            return [self.graph.edges.target.item(edge) for edge in union.edges]
        if step := self.get_union_step(union):
            return [self.learner.log[column].item(step - 1) for column in ("red", "blue")]
        assert self.trial is not None
        return list(self.trial.get_pair(0)[:2])

    def _split_at_union(self, x: int, y: int) -> tuple[UnionRecord, int | None, list[int], int]:
        """Return the union joining `x` and `y`, its step, its endpoints, and x's index in them."""
        if (x, y) not in self._splits:
            absorbed, union = self.find_joining_union(x, y)
            endpoints = self.get_union_endpoints(union)
            near_index = (absorbed in self.list_ancestors(x)) != (
                absorbed in self.list_ancestors(endpoints[0])
            )
            self._splits[x, y] = union, self.get_union_step(union), endpoints, int(near_index)
        return self._splits[x, y]

    def _list_subgoals(self, goal: ProofGoal, through_edges: bool) -> list[ProofGoal]:
        """Split `goal` into the parts before, at and after its joining union, in reverse order."""
        left, x, y, right = goal
        union, _, endpoints, near_index = self._split_at_union(x, y)
        middle = (left, endpoints[near_index], endpoints[1 - near_index], right)
        if union.edges[0] >= 0 and through_edges:
            edges, letter_count = self.graph.edges, len(self.graph.alphabet)
            u, v = (edges.source.item(union.edges[i]) for i in (near_index, 1 - near_index))
            a = edges.action.item(union.edges[0])
            middle = (
                (left, u, v, (a, *right))
                if a < letter_count
                else ((*left, a - letter_count), u, v, right)
            )
        parts = [
            (left, endpoints[1 - near_index], y, right),
            middle,
            (left, x, endpoints[near_index], right),
        ]
        return [part for part in parts if part[1] != part[2]]

    def build_chain(
        self, start: int, end: int, detail: ProofDetail, right: Word = ()
    ) -> list[ProofLink] | None:
        """Return the links from `start` to `end` with the suffix `right`, or None if too many."""
        proved: list[tuple[ProofGoal, int | None, bool, bool]] = []
        goals: list[ProofGoal] = [((), start, end, right)] if start != end else []
        for _ in range(MAX_SUBGOALS):
            if not goals:
                return [self._create_link(*arguments) for arguments in proved]
            _, x, y, _ = goal = goals.pop()
            union, step, endpoints, _ = self._split_at_union(x, y)
            is_step_pair = union.edges[0] < 0
            should_expand = detail == "pairs" or step is None
            is_endpoint_pair = {x, y} == set(endpoints)
            if (is_endpoint_pair and (is_step_pair or not should_expand)) or (
                detail == "steps" and not should_expand
            ):
                proved.append(
                    (
                        goal,
                        step,
                        is_endpoint_pair and is_step_pair,
                        is_endpoint_pair and not is_step_pair,
                    )
                )
            else:
                goals += self._list_subgoals(goal, should_expand)
        return None

    def _create_link(
        self, goal: ProofGoal, step: int | None, is_direct: bool, is_forced: bool
    ) -> ProofLink:
        left, x, y, right = goal
        return ProofLink(
            left, self.graph.get_word(x), self.graph.get_word(y), right, step, is_direct, is_forced
        )

    def find_supporting_steps(self, pairs: Iterable[tuple[int, int]]) -> set[int]:
        """Return every step that the proofs of the equalities `pairs` use, with no length limit."""
        seen, steps = {pair for pair in pairs if pair[0] != pair[1]}, set()
        pending = list(seen)
        while pending:
            checkpoint()
            x, y = pending.pop()
            steps.add(self._split_at_union(x, y)[1])
            parts = {(u, v) for _, u, v, _ in self._list_subgoals(((), x, y, ()), True)} - seen
            seen |= parts
            pending += parts
        return {step for step in steps if step}


def remove_loops(start: Word, links: list[ProofLink]) -> list[ProofLink]:
    last_visit = {word: i for i, word in enumerate([start, *(link.result for link in links)])}
    kept = []
    index = last_visit[start]
    while index < len(links):
        kept.append(links[index])
        index = last_visit[links[index].result]
    return kept
