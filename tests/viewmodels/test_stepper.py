import pytest

from smviz.core.assets import list_bundled_samples
from smviz.core.construction import build_graph
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.learner import NO_STEP_LIMIT, Learner
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.kernel_loader import KernelLoader
from smviz.viewmodels.stepper import Stepper
from smviz.workspace.run import Run

SAMPLES = list_bundled_samples()


@pytest.mark.parametrize("granularity", ["step", "trial", "pair"])
@pytest.mark.parametrize("method", ["prefix", "interfix"])
def test_backward_moves_reverse_forward_moves(granularity, method):
    graph = build_graph(read_sample(SAMPLES[3].path), method)
    stepper = Stepper(Run(graph, Settings(), KernelLoader()))
    visited = []
    while not visited or stepper.cursor != visited[-1][0]:
        visited.append((stepper.cursor, stepper.learner.get_names().tolist()))
        stepper.move_cursor(granularity, True)
    assert stepper.learner.finished
    steps = [stepper.learner.step(n + 1) for n in range(stepper.cursor.step)]
    trials = 1 + sum(step.reds for step in steps[:-1])
    min_count = {"step": 0, "trial": trials, "pair": trials + 1}[granularity]
    assert len(visited) - len(steps) - 1 >= min_count
    for expected in reversed(visited):
        assert (stepper.cursor, stepper.learner.get_names().tolist()) == expected
        stepper.move_cursor(granularity, False)


def test_large_run_steps_during_compilation(monkeypatch, tmp_path):
    graph = build_graph(read_sample(SAMPLES[-1].path))
    expected = Learner(graph).run().log
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    loader = KernelLoader(is_cached=lambda: False)
    try:
        run = Run(graph, Settings(), loader)
        stepper = Stepper(run)
        stepper.go_to_step(3)
        assert stepper.get_next_step() is not None
        assert (loader.is_compiling, stepper.learner.compiled) == (True, False)
    finally:
        loader._process.kill()  # the loader then compiles the kernel in this process
    run.wait_for_kernel()
    stepper.go_to_step(NO_STEP_LIMIT)
    assert stepper.learner.compiled
    assert run.log.tolist() == expected.tolist()
