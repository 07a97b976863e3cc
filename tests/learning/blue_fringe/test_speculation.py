from threading import Event

import numpy as np
import pytest

from smviz.core.construction import build_graph
from smviz.learning.blue_fringe import speculation
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import ORDERS, Settings
from tests.cases import METHODS, build_random_sample, list_steps


@pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("method", METHODS)
def test_speculative_conflicts_are_correct(method, order, compiled, monkeypatch):
    monkeypatch.setattr(
        "smviz.learning.blue_fringe.kernel.speculative_trials.MIN_LOOKAHEAD", 6 if compiled else 0
    )
    conflict_count = 0
    for seed in range(3):
        sample = build_random_sample(
            seed, letter_count=3, word_count=150 if compiled else 25, max_length=8
        )
        graph, settings = build_graph(sample, method), Settings("edsm", "labels", order)
        reference = Learner(graph, settings, compiled).run()
        leader, follower = (Learner(graph, settings, compiled) for _ in range(2))
        while not leader.finished:
            leader.seek(leader.position + 3)
            follower.kernel.run_speculative_trials(
                follower.kernel_state, leader.kernel_state, np.zeros(1, np.int64)
            )
            known_conflicts = leader.arrays.red_index.known_conflicts
            for state in np.flatnonzero(known_conflicts)[:10].tolist():
                if leader.get_state(state).blue:
                    reds = leader.arrays.states.reds[: known_conflicts[state]]
                    assert leader.try_candidates(reds, state)[0][:, 0].all()
                    conflict_count += 1
        assert list_steps(leader) == list_steps(reference)
    assert conflict_count


def test_speculation_preserves_log_after_seek(monkeypatch):
    graph = build_graph(build_random_sample(1, word_count=900, max_length=22))
    monkeypatch.setattr(speculation, "STATE_COUNT_RANGE", range(len(graph) + 1))
    learner = Learner(graph).seek(2000)
    assert learner._speculative_worker is not None
    learner.log = learner.log[:500]
    learner.seek(0).run()
    monkeypatch.setattr(speculation, "STATE_COUNT_RANGE", range(0))
    assert np.array_equal(learner.log, Learner(graph).run().log)


@pytest.mark.parametrize(("state_count", "expected"), [(59_999, False), (60_000, True)])
def test_speculation_threshold(state_count, expected):
    assert (state_count in speculation.STATE_COUNT_RANGE) == expected


@pytest.mark.parametrize("error_type", [RuntimeError, MemoryError])
def test_error_in_last_batch_is_raised(error_type, monkeypatch):
    graph = build_graph(build_random_sample(1, word_count=60, max_length=10))
    expected_log = Learner(graph, compiled=True).run().log
    is_closing = Event()
    close_worker = speculation.SpeculativeTrialWorker.close

    def signal_and_close(worker):
        is_closing.set()
        close_worker(worker)

    def raise_after_last_batch(*_):
        is_closing.wait(30)
        raise error_type("worker failed")

    monkeypatch.setattr(speculation, "STATE_COUNT_RANGE", range(len(graph) + 1))
    monkeypatch.setattr(speculation.SpeculativeTrialWorker, "close", signal_and_close)
    monkeypatch.setattr(Learner, "run_speculative_trials", raise_after_last_batch)
    learner = Learner(graph, compiled=True)
    with pytest.raises(error_type, match="worker failed"):
        learner.run()
    assert np.array_equal(learner.run().log, expected_log)


def test_error_is_raised_once_and_disables_worker():
    calls = []

    def create_follower():
        calls.append(None)
        raise MemoryError

    worker = speculation.SpeculativeTrialWorker(create_follower)
    with worker.run_concurrently(None):
        worker._future.exception(30)
    with pytest.raises(MemoryError), worker.run_concurrently(None):
        pass
    with worker.run_concurrently(None):
        pass
    worker.close()
    assert len(calls) == 1
