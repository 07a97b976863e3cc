"""Proofs of label conflicts, as chains of equalities from an accepted to a rejected trace."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from smviz.core.arguments import require_type
from smviz.core.errors import InputError
from smviz.core.sample import Label
from smviz.debugging.proof_forest import ProofForest, ProofLink, remove_loops
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.trial import Outcome, Trial

MAX_WITNESSES = 4  # accepted and rejected words tried, to find a short chain


@dataclass(frozen=True)
class ConflictProof:
    """An accepted and a rejected trace, and the chain of equalities between them."""

    accepted_trace: int
    rejected_trace: int
    links: list[ProofLink] | None
    """None if even an abridged chain is too long to read."""

    @property
    def traces(self) -> tuple[int, int]:
        return self.accepted_trace, self.rejected_trace


def _find_witnesses(forest: ProofForest, trial: Trial, label: Label) -> list[int]:
    """Return the graph states with `label` in the conflicting classes.

    Those nearest to the last pair of `trial` come first, then the shortest.
    """
    learner, graph = forest.learner, forest.graph
    root = np.arange(len(graph), dtype=np.int32)
    root[learner.get_names(trial.joined[:, 1])] = learner.get_names(trial.joined[:, 0])
    labelled = np.flatnonzero(graph.labels == label).astype(np.int32)
    class_names = learner.get_names(labelled)
    while not np.array_equal(root[class_names], class_names):
        class_names = root[class_names]
    members = labelled[class_names == learner.get_name(int(trial.joined[-1, 0]))]
    last_union = forest.get_union(int(trial.joined[-1, 1]))
    assert last_union
    ends = forest.get_union_endpoints(last_union)
    is_near = np.isin(learner.get_names(members), [learner.get_name(end) for end in ends])
    order = np.lexsort((members, ~is_near, ~np.isin(members, ends)))
    return [int(state) for state in members[order[:MAX_WITNESSES]]]


def explain_clash(learner: Learner, trial: Trial) -> ConflictProof:
    """Return the shortest chain found between an accepted and a rejected trace of a trial.

    Parameters
    ----------
    learner
        The run, at the step of the trial.
    trial
        A result of `try_pair` with the outcome `LABEL_CLASH`.

    Returns
    -------
    ConflictProof

    Raises
    ------
    InputError
        If `trial` has another outcome.
    TypeError
        If an argument has another type.
    """
    require_type("learner", learner, Learner)
    require_type("trial", trial, Trial, "call try_pair(learner, first, second) first")
    if trial.outcome != Outcome.LABEL_CLASH:
        raise InputError(f"`trial` must have the outcome LABEL_CLASH, got {trial.outcome.name}")
    forest, graph = ProofForest(learner, trial), learner.graph
    pairs: list[tuple[int, ...]] = list(
        product(*(_find_witnesses(forest, trial, x) for x in (Label.ACCEPTED, Label.REJECTED)))
    )

    def find_trace(state: int, label: Label) -> int:
        return int(np.argmax((graph.trace_states == state) & (graph.sample.labels == label)))

    def build_proof(pair: tuple[int, ...], links: list[ProofLink] | None) -> ConflictProof:
        return ConflictProof(
            find_trace(pair[0], Label.ACCEPTED), find_trace(pair[1], Label.REJECTED), links
        )

    for detail in "pairs", "steps":
        chains = [
            (pair, remove_loops(graph.get_word(pair[0]), links))
            for pair in pairs
            if (links := forest.build_chain(pair[0], pair[1], detail))
        ]
        if chains:
            return build_proof(*min(chains, key=lambda chain: len(chain[1])))
    return build_proof(pairs[0], None)


def find_supporting_overrides(
    learner: Learner, trial: Trial, conflict: ConflictProof | None
) -> list[int]:
    """Return the steps of the merge overrides on which the failure of `trial` depends."""
    override_steps = {
        o.step for o in learner.overrides if o.kind == "merge" and o.step <= learner.position
    }
    if not override_steps:
        return []
    ends = learner.graph.trace_states[list(conflict.traces)] if conflict else trial.conflict_states
    return sorted(
        override_steps
        & ProofForest(learner, trial).find_supporting_steps([(int(ends[0]), int(ends[1]))])
    )


def find_joining_step(learner: Learner, x: int, y: int) -> int:
    """Return the step that joined the graph states `x` and `y`, which must be in one class."""
    forest = ProofForest(learner)
    step = forest.get_union_step(forest.find_joining_union(x, y)[1])
    assert step
    return step


def find_state_history(learner: Learner, red: int) -> tuple[int | None, list[int]]:
    """Return the step that promoted `red` (None for the root), and those that merged into it."""
    log, root = learner.log[: learner.position], learner.find_representative(red)
    members = np.flatnonzero(learner.get_names() == learner.get_name(red))
    unions = learner.get_union_indices(members[members != root])
    steps = np.unique(log["merges"].searchsorted(unions, side="right")) + 1
    return learner.find_promotion_step(red), steps.tolist()
