"""Checks the trials that the kernel skips against the trials themselves."""

import random
from math import inf

import numpy as np
import pytest

from smviz import Learner, Sample, Settings, build_graph
from smviz.learning.blue_fringe.kernel import memory
from smviz.learning.blue_fringe.kernel.fold import fold_pair, undo_trial
from smviz.learning.blue_fringe.kernel.scoring import bound_score
from smviz.learning.blue_fringe.kernel.witness_filter import filter_candidates


def iter_blue_states(letters, heuristic):
    """Yield the kernel state, the red states and every fifth blue state, at every fifth step."""
    generator = random.Random(1)
    words = sorted(
        {"".join(generator.choices(letters, k=generator.randint(1, 6))) for _ in range(200)}
    )
    generator.shuffle(words)
    graph = build_graph(Sample.from_words(words[::2], words[1::2]))
    learner = Learner(graph, Settings(heuristic), compiled=False)
    while not learner.seek(learner.position + 5).finished:
        reds = learner.arrays.states.reds[: learner.red_count].tolist()
        for blue in learner.find_blue_roots()[::5].tolist():
            yield learner.memory_views, reds, blue


def has_conflict(kernel_state, red, blue):
    outcome = fold_pair(kernel_state, red, blue, -1, True)
    undo_trial(kernel_state)
    return outcome != memory.COMPATIBLE


@pytest.mark.parametrize("letters", ["ab", "abcdef"])
def test_filter_removes_only_conflicting_candidates(letters):
    removed_count = 0
    for kernel_state, reds, blue in iter_blue_states(letters, "edsm"):
        ranks = np.asarray(kernel_state.red_index.candidate_ranks)
        conflicts = {rank for rank, red in enumerate(reds) if has_conflict(kernel_state, red, blue)}
        for failed_rank in sorted(conflicts)[:4]:
            ranks[: len(reds)] = range(len(reds))
            kernel_state.counters[memory.FILTER_BUDGET] = len(reds)
            assert has_conflict(kernel_state, reds[failed_rank], blue)
            remaining = ranks[: filter_candidates(kernel_state, blue, 0, len(reds))].tolist()
            removed = set(range(len(reds))) - set(remaining)
            assert removed <= conflicts
            assert remaining == sorted(set(remaining))
            removed_count += len(removed - {failed_rank})
    assert removed_count > 100


@pytest.mark.parametrize("heuristic", ["edsm", "future", "states-merged"])
def test_finite_bound_equals_score(heuristic):
    scores = set()
    for kernel_state, reds, blue in iter_blue_states("abcdef", heuristic):
        for red in reds:
            bound = bound_score(kernel_state, red, blue)
            if bound < inf and not has_conflict(kernel_state, red, blue):
                assert bound == kernel_state.counters[memory.SCORE]
                scores.add(bound)
    assert 1 in scores
