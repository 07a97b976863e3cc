import pytest

from smviz.core.construction import build_graph
from smviz.learning.blue_fringe import compiler, kernel_choice
from smviz.learning.blue_fringe.learner import Learner
from tests.cases import build_random_sample

GRAPH = build_graph(build_random_sample(1, word_count=90, max_length=9, labels=(1, 2)))


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    monkeypatch.setattr(kernel_choice, "KERNEL_POLICY", kernel_choice.KernelPolicy())
    monkeypatch.setattr(kernel_choice, "MAX_WORK_BEFORE_LOADING", 1000)


def run_with_default_kernel():
    """Return the finished learner, and `compiled` at the start and after each batch."""
    learner = Learner(GRAPH)
    history = [learner.compiled]
    return learner.run(lambda _: history.append(learner.compiled)), history


def test_small_graph_switches_to_available_kernel(monkeypatch):
    monkeypatch.setattr(kernel_choice, "is_kernel_available", lambda: True)
    learner, history = run_with_default_kernel()
    assert history[:3] == [False, False, True]
    expected = Learner(GRAPH, compiled=False).run()
    assert not expected.compiled
    assert learner.log.tolist() == expected.log.tolist()


def test_compilation_waits_until_runs_have_spent_shared_budget(monkeypatch):
    monkeypatch.setattr(kernel_choice, "is_kernel_available", lambda: False)
    monkeypatch.setattr(compiler, "MIN_COMPILED_STATES", 1)
    first, first_history = run_with_default_kernel()
    assert not any(first_history)
    monkeypatch.setattr(kernel_choice, "MAX_WORK_BEFORE_COMPILING", first.work + 1)
    assert run_with_default_kernel()[1][:3] == [False, False, True]
    assert run_with_default_kernel()[1][0]


def test_assigned_kernel_is_kept(monkeypatch):
    monkeypatch.setattr(kernel_choice, "is_kernel_available", lambda: True)
    learner = Learner(GRAPH)
    learner.compiled = False
    assert not learner.run().compiled
