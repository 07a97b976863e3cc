import pytest

import smviz
from smviz.learning.blue_fringe import hook_compiler
from smviz.learning.blue_fringe.kernel.memory import TRIAL_HOOK
from smviz.learning.blue_fringe.user_heuristic import get_standard_heuristic


@pytest.mark.parametrize("name", ["k-tails", "likelihood", "aic", "overlap"])
def test_standard_hooks_load_from_disk_cache(name):
    get_standard_heuristic(name).get_compiled_hooks()
    get_standard_heuristic.cache_clear()
    hooks = get_standard_heuristic(name).get_compiled_hooks()
    assert hooks._callbacks[TRIAL_HOOK].cache_hits == 1
    graph = smviz.build_graph(smviz.some_words(smviz.from_regex("(a|ba)*"), 40, 7))
    python_log, compiled_log = (
        smviz.Learner(graph, smviz.Settings(name), compiled).run().log for compiled in (False, True)
    )
    assert compiled_log.tolist() == python_log.tolist()
    assert hooks.is_complete


def test_user_hooks_are_not_cached(tmp_path, monkeypatch):
    monkeypatch.setattr(hook_compiler, "_get_cache_directory", lambda: tmp_path)

    def aic(pairs):
        return 1.0

    assert smviz.UserHeuristic.from_functions(aic).get_compiled_hooks().is_complete
    assert not any(tmp_path.iterdir())
