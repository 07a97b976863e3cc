"""Tests of run comparison."""

from hypothesis import given

from smviz.core.construction import build_graph
from smviz.debugging.comparison import compare, find_first_difference
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import Settings
from tests.cases import (
    build_full_sample,
    draw_sample,
    list_all_words,
    list_steps,
    method_strategy,
    settings_strategy,
)
from tests.debugging.helpers import QUICK_SETTINGS


def compute_partition(learner):
    return learner.run().get_names().tolist()


@QUICK_SETTINGS
@given(draw_sample(), method_strategy, settings_strategy, settings_strategy)
def test_runs_diverge_iff_results_differ(sample, method, one, other):
    graph = build_graph(sample, method)
    a, b = Learner(graph, one), Learner(graph, other)
    found = compare(a, b)
    assert (found.first_difference is None) == (compute_partition(a) == compute_partition(b))
    assert found.first_difference == find_first_difference(
        Learner(build_graph(sample, method), one), b
    )
    if one.order == other.order != "edsm":
        pairs = enumerate(zip(list_steps(a), list_steps(b), strict=False), 1)
        assert found.first_difference == next((n for n, (x, y) in pairs if x[:2] != y[:2]), None)
    models = a.model(), b.model()
    words = list_all_words(sample.alphabet.symbols, min(len(found.word), 6) if found.word else 4)
    first = next((w for w in words if models[0].accepts(w) != models[1].accepts(w)), None)
    assert first == (None if found.word is None or len(found.word) > 6 else "".join(found.word))
    assert found.word is None or models[found.accepted_by].accepts(found.word)


def test_merge_order_is_not_a_divergence():
    graph = build_graph(build_full_sample("(ab)*", "ab", 4))
    a, b = (Learner(graph, Settings(order=order)).run() for order in ("paper", "rpni"))
    assert [step[:2] for step in list_steps(a)] != [step[:2] for step in list_steps(b)]
    assert compare(a, b) == (None, None, None)
