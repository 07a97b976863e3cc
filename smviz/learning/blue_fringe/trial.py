"""Recorded merge trials, for the candidate table and for explanations."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from smviz.core.alphabet import WordLike
from smviz.core.arguments import require_type
from smviz.core.arrays import Floats, Ints
from smviz.learning.blue_fringe.kernel import memory
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Step, TupleScore, read_score
from smviz.learning.blue_fringe.settings import HEURISTICS


class Outcome(IntEnum):
    """The result of a merge trial: `COMPATIBLE`, or the reason for its failure."""

    COMPATIBLE = memory.COMPATIBLE
    LABEL_CLASH = memory.LABEL_CLASH
    TWO_REDS = memory.TWO_REDS
    ALERGIA = memory.ALERGIA
    FORBIDDEN = memory.FORBIDDEN
    """The fold joins a pair that an override forbids."""
    REFUSED = memory.REFUSED
    """The heuristic's `compatible` returned false, or its `score` returned -inf."""
    LOW_SCORE = memory.LOW_SCORE
    """The score is below `min_score`."""
    SINK = memory.SINK
    """The blue state is a sink, and the red state was not promoted as one."""


def _is_conflict(outcome: int) -> bool:
    return Outcome.COMPATIBLE < outcome <= Outcome.ALERGIA


class Candidates(NamedTuple):
    """The trials of one state with every red state, as columns in tie-breaking order."""

    red: Ints
    outcome: Ints
    score: Ints | Floats
    """If the heuristic returns tuples, an array of `TupleScore` objects."""
    union_count: Ints
    """The number of pairs joined before the fold ended or failed."""
    conflict_first: Ints
    conflict_second: Ints


class TrialPair(NamedTuple):
    """Two states that a trial must join, identified by their names before the trial."""

    first: int
    second: int
    forced_by: int
    """The index of the pair whose edges lead to this pair, or -1 for the first pair."""
    action: int


@dataclass(frozen=True, eq=False)
class Trial:
    """The record of a fold: the joined pairs in breadth-first order, then any conflicting pair."""

    outcome: Outcome
    score: float
    pairs: Ints
    """One row per pair, with the fields of `TrialPair`."""
    joined: Ints
    """For each pair, the kept and the absorbed representative, or the two that conflict."""
    edges: Ints
    """For each pair, the two edges of the original graph that lead to it, or -1."""
    conflict_states: tuple[int, ...] = ()
    """The two states that could not be joined, or the two that were forbidden."""

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def has_conflict(self) -> bool:
        """Whether the last pair could not be joined. User checks apply only after a fold."""
        return _is_conflict(self.outcome)

    def get_pair(self, index: int) -> TrialPair:
        return TrialPair(*self.pairs[index].tolist())

    def get_forcing_chain(self, index: int = -1) -> list[int]:
        """Return the indices of the pairs that force pair `index`, from the first to itself."""
        chain = [index % len(self)]
        while (cause := self.get_pair(chain[-1]).forced_by) >= 0:
            chain.append(cause)
        return chain[::-1]


def sort_states(learner: Learner, roots: Ints) -> Ints:
    """Return `roots` by descending frequency (except in the order "rpni"), then by name."""
    states = learner.arrays.states
    tie_group = np.zeros(len(roots), np.int64)
    if not learner.arrays.settings.shortlex:
        roots = roots[np.argsort(-states.frequency[roots])]
        frequency = states.frequency[roots]
        tie_group[1:] = np.cumsum(frequency[1:] < frequency[:-1] * memory.TIE_RATIO)
    ordered: Ints = roots[np.lexsort((states.name[roots], tie_group))]
    return ordered


def sort_red_states(learner: Learner) -> Ints:
    """Return the red representatives in tie-breaking order."""
    return sort_states(learner, learner.arrays.states.reds[: learner.red_count].astype(np.int32))


def candidates(learner: Learner, state: int | WordLike) -> Candidates:
    """Try a state against every red state, including those that the learner's filter skips.

    Parameters
    ----------
    learner
        A run at any step. Nothing is committed.
    state
        A graph state, by number or by word.

    Returns
    -------
    Candidates

    Raises
    ------
    InputError
        If the graph has no such state.
    TypeError
        If an argument has another type.
    """
    require_type("learner", learner, Learner)
    return try_reds(learner, sort_red_states(learner), learner.graph.resolve_state(state))


def try_reds(learner: Learner, reds: Ints, state: int) -> Candidates:
    """Return the trials of `state` with the representatives `reds`."""
    results, scores = learner.try_candidates(reds, state)
    outcome, union_counts, first, second = results.T
    score = scores[:, 0].astype(np.int32 if learner.settings.heuristic in HEURISTICS else float)
    if (scores[:, 1] != memory.NO_SCORE).any():
        score = np.array([read_score(row) for row in scores.tolist()], object)
    get_names = learner.get_names
    return Candidates(
        get_names(reds), outcome, score, union_counts, get_names(first), get_names(second)
    )


def find_step_score(table: Candidates, step: Step) -> float:
    """Return the whole score of `step` from its trials `table`. The log has one element only."""
    scores = table.score[table.red == step.red].tolist()
    return scores[0] if scores and isinstance(scores[0], TupleScore) else step.score


def try_pair(learner: Learner, first: int | WordLike, second: int | WordLike) -> Trial:
    """Fold any two states without committing.

    Parameters
    ----------
    learner
        A run at any step.
    first, second
        Two graph states, by number or by word.

    Returns
    -------
    Trial
        Empty if the states are already merged.

    Raises
    ------
    InputError
        If the graph has no such state.
    TypeError
        If an argument has another type.
    """
    require_type("learner", learner, Learner)
    first = learner.graph.resolve_state(first, "first")
    second = learner.graph.resolve_state(second, "second")
    results, scores = learner.try_candidates(np.array([learner.find_representative(first)]), second)
    outcome, union_count, *conflict = results[0].tolist()
    record, graph_edges = learner.arrays.fold, learner.graph.edges
    queued = record.union_pair[:union_count].astype(np.int32)
    joined = np.stack([record.kept[:union_count], record.absorbed[:union_count]], axis=1).astype(
        np.int32
    )
    if _is_conflict(outcome):
        queued = np.append(queued, np.int32(learner.arrays.counters[memory.LAST_PAIR]))
        joined = np.append(joined, np.array([conflict], np.int32), axis=0)
    edges = np.stack([record.kept_edge[queued], record.dropped_edge[queued]], axis=1)
    edges = edges.astype(np.int32) - 1
    pairs = np.full((len(queued), 4), -1, np.int32)
    pairs[:1, :2] = learner.get_name(first), learner.get_name(second)
    pairs[1:, :2] = learner.get_names(graph_edges.target[edges[1:]])
    pairs[1:, 2] = queued.searchsorted(record.forced_by[queued[1:]])
    pairs[1:, 3] = graph_edges.action[edges[1:, 0]]
    return Trial(
        Outcome(outcome), read_score(scores[0].tolist()), pairs, joined, edges, tuple(conflict)
    )
