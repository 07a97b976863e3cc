"""Cancellation at a checkpoint leaves files, learners and child processes in a consistent state."""

import _thread
import signal
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from threading import Event, Lock

import numpy as np
import psutil
import pytest

import smviz
from smviz import Alergia, Learner, Settings, build_graph, cancelled_by
from smviz.core import cancelling
from smviz.drawing.graphviz import GraphvizProcess
from smviz.learning.blue_fringe import learner as learner_module
from smviz.learning.blue_fringe.kernel import memory
from tests.cases import build_full_sample, build_random_sample, take_snapshot

SAMPLE = build_full_sample("(ab)*", "ab", 4)
LANGUAGE = smviz.from_regex("(a|b)*a")


class CancelledError(Exception):
    pass


def cancel_at(*checkpoint_indices):
    """Cancel at the checkpoints in `checkpoint_indices`, or at every one if it is empty."""
    call_counter = count()

    def check_cancelled():
        if not checkpoint_indices or next(call_counter) in checkpoint_indices:
            raise CancelledError

    return cancelled_by(check_cancelled)


def test_checks_nest_and_are_scoped():
    calls = []
    with cancelled_by(lambda: calls.append("outer")):
        with cancelled_by(lambda: calls.append("inner")):
            cancelling.checkpoint()
        cancelling.checkpoint()
    cancelling.checkpoint()
    assert calls == ["outer", "inner", "outer"]


def test_lock_wait_is_cancellable():
    with (lock := Lock()), pytest.raises(CancelledError), cancel_at(), cancelling.hold_lock(lock):
        pytest.fail("`lock` was acquired twice")


def test_sigint_interrupts_wait_for_stopped_task(request):
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # may be ignored
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous_handler))
    stopped, released, finished = Event(), Event(), Event()

    def ignore_stop():
        stopped.wait()
        time.sleep(0.1)
        _thread.interrupt_main()  # like Ctrl+C on Windows, this does not wake a blocked thread
        released.wait(10)
        finished.set()

    with pytest.raises(KeyboardInterrupt), cancel_at():
        cancelling.run_on_threads(ignore_stop, stop=stopped.set)
    assert not finished.is_set()
    released.set()


@pytest.mark.parametrize(
    "operation",
    [
        lambda _: smviz.read_sample(Path(__file__).parents[1] / "inputs/ab_star.txt"),
        lambda _: smviz.learn(SAMPLE),
        lambda _: smviz.from_regex("(a|b)*a"),
        lambda _: smviz.analyse(LANGUAGE),
        lambda _: smviz.teaching_sample(LANGUAGE),
        lambda _: smviz.mlregtest_sets(LANGUAGE, "large", 0),
        lambda _: smviz.all_words(LANGUAGE, 3),
        lambda output_directory: smviz.write_sample(SAMPLE, output_directory / "s.txt"),
        lambda output_directory: smviz.export(SAMPLE, output_directory / "s.html"),
    ],
)
def test_cancelled_call_writes_no_file(operation, tmp_path):
    for checkpoint_index in 0, 1:
        with pytest.raises(CancelledError), cancel_at(checkpoint_index):
            operation(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])
def test_halted_kernel_rolls_back_trial(compiled):
    learner = Learner(build_graph(SAMPLE), compiled=compiled).run()
    learner.seek(int(np.argmax(learner.log["red"] >= 0)))
    initial_snapshot = take_snapshot(learner)
    learner.arrays.counters[memory.HALT_FLAG] = True
    for entry, *limits in (learner.kernel.run_steps, 99, 10**9), (learner.kernel.replay_log, 99):
        entry(learner.kernel_state, *limits)
        assert take_snapshot(learner) == initial_snapshot


@pytest.mark.parametrize(
    ("settings", "word_count"),
    [
        (Settings(), 900),
        (Settings(order="edsm"), 40),
        (Settings("states-merged", alergia=Alergia(0.5, 1)), 900),
    ],
)
def test_repeated_cancellation_preserves_result(settings, word_count, monkeypatch):
    labels = (smviz.Label.ACCEPTED,) if settings.alergia else tuple(smviz.Label)
    graph = build_graph(build_random_sample(1, 3, word_count, 22, labels=labels))
    expected = Learner(graph, settings, True).run()
    monkeypatch.setattr(learner_module, "THREADED_STATE_THRESHOLD", {True: 0, False: 0})
    monkeypatch.setattr(cancelling, "POLL_INTERVAL", 0.0002)
    learner = Learner(graph, settings, True)
    random = Random(0)
    for _ in range(60):
        with suppress(CancelledError), cancel_at(random.randrange(5)):
            learner.seek(random.randrange(2 * len(expected.log)))
    assert take_snapshot(learner.run()) == take_snapshot(expected)
    assert np.array_equal(learner.log, expected.log)


def test_cancellation_is_not_reported_as_heuristic_error():
    source = "def score(pairs):\n    calls.append(1)\n    return 0\ncalls = []"
    user_heuristic = smviz.UserHeuristic("heuristic.py", source).load()
    learner = Learner(build_graph(SAMPLE), Settings(user_heuristic))
    with pytest.raises(CancelledError), cancel_at(3):
        learner.run()
    assert len(user_heuristic.hooks["score"].__globals__["calls"]) == 2
    assert take_snapshot(learner.run()) == take_snapshot(
        Learner(learner.graph, Settings(user_heuristic)).run()
    )


def test_cancelled_layout_kills_child_process():
    graphviz = GraphvizProcess()
    original_arguments = graphviz.arguments
    graphviz.arguments = ["-c", "input(); input()"]
    child = graphviz.start()
    with pytest.raises(CancelledError), cancel_at():
        graphviz.compute_layout("digraph {a}")
    assert not psutil.pid_exists(child.pid)
    graphviz.arguments = original_arguments
    assert graphviz.compute_layout("digraph {a}")
    graphviz.close()


def test_base_exception_is_reported_as_heuristic_error():
    user_heuristic = smviz.UserHeuristic(
        "heuristic.py", "def score(pairs):\n    raise GeneratorExit"
    ).load()
    with pytest.raises(smviz.InputError, match="line 2: GeneratorExit"):
        Learner(build_graph(SAMPLE), Settings(user_heuristic)).run()
