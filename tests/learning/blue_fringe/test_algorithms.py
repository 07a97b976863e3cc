"""The standard algorithms and the example heuristics, step by step against their oracles."""

from collections import Counter
from dataclasses import replace
from itertools import cycle, product

import pytest
from scipy.stats import chi2

import smviz
from smviz.core.assets import get_asset_path
from smviz.learning.blue_fringe.log import find_sink_steps
from smviz.learning.blue_fringe.settings import ALGORITHMS, ORDERS, Settings, combine_settings
from smviz.learning.blue_fringe.standard_heuristics import compute_p_value
from smviz.learning.blue_fringe.trial import Outcome, candidates
from tests.cases import METHODS, build_random_sample, list_steps, run_learner
from tests.learning.oracle import Oracle
from tests.learning.standard_oracles import EXAMPLE_ORACLES, STANDARD_ORACLES

POOLING = {"state_count": 6, "symbol_count": 3, "correction": 1, "stopping": False}
NO_POOLING = {"state_count": 0, "symbol_count": 0, "correction": 0}
PARAMETER_SETS = {
    "likelihood": [{}, NO_POOLING | {"alpha": 0.4}, POOLING | {"min_score": 0.5}, NO_POOLING],
    "aic": [{}, {"sink_count": 5}, POOLING, {"correction": 0.5}],
    "overlap": [{}, {"state_count": 4, "symbol_count": 2}, {"min_score": 1}, {"state_count": 0}],
    "k-tails": [{}, {"k": 1}, {"k": 3, "stopping": False}, {"k": 0}],
}


def build_sample(seed, word_count=11):
    return build_random_sample(
        seed, word_count=word_count, max_length=5, repeats=(1, 2, 9), labels=(0, 1, 2, 2)
    )


def assert_matches_oracle(oracle, sample, method, settings, kernels=(False, True)):
    """Assert that each of `kernels` takes the oracle's steps, and return the last learner."""
    expected = list(oracle.iter_steps())
    for compiled in kernels:
        learner = run_learner(sample, method, settings, compiled)
        get_word = learner.graph.get_word
        assert [
            (get_word(step.blue), None if step.red is None else get_word(step.red), *step[3:])
            for step in list_steps(learner)
        ] == [(*step[:2], *step[3:]) for step in expected]
        scores = [step[2][0] if isinstance(step[2], tuple) else step[2] for step in expected]
        assert [step.score for step in list_steps(learner)] == pytest.approx(scores, abs=2e-6)
    return learner


@pytest.mark.parametrize("name", STANDARD_ORACLES)
def test_standard_algorithm_matches_oracle(name):
    rejections, orders = Counter(), cycle(ORDERS)
    is_compiled = name != "aic"  # it shares its code with "likelihood", and compiling is slow
    for seed, (parameters, method) in enumerate(product(PARAMETER_SETS[name], METHODS)):
        sample = build_sample(seed)
        settings = combine_settings(None, algorithm=name, parameters=parameters, order=next(orders))
        oracle = STANDARD_ORACLES[name](sample, method, settings)
        assert_matches_oracle(oracle, sample, method, settings, {False, is_compiled})
        rejections += oracle.rejections
    assert rejections["REFUSED"] > 10
    assert not is_compiled or settings.get_hooks().get_compiled_hooks().is_complete


@pytest.mark.parametrize("name", EXAMPLE_ORACLES)
def test_example_matches_oracle(name):
    heuristic = smviz.UserHeuristic.read(get_asset_path(f"samples/heuristics/{name}.py"))
    oracle_class, parameters = EXAMPLE_ORACLES[name]
    differing_count = 0
    for seed, (method, order, sink_count) in enumerate(product(METHODS, ORDERS, (0, 2))):
        sample, edsm = (
            build_sample(seed // 3, word_count=18),
            Settings("edsm", "labels", order, sink_count=sink_count),
        )
        settings = replace(edsm, heuristic=heuristic, parameters=parameters)
        oracle = oracle_class(sample, method, edsm)
        learner = assert_matches_oracle(oracle, sample, method, settings)
        edsm_steps = list_steps(run_learner(sample, method, edsm))
        differing_count += [s[:2] for s in list_steps(learner)] != [s[:2] for s in edsm_steps]
    assert differing_count
    assert heuristic.get_compiled_hooks().is_complete


@pytest.mark.parametrize("parameters", [{"min_score": 1}, {"sink_count": 4}])
def test_minimum_score_and_sinks_match_oracle(parameters):
    outcome = Outcome.LOW_SCORE if "min_score" in parameters else Outcome.SINK
    outcome_count = 0
    for seed, (method, order, check) in enumerate(product(METHODS, ORDERS, ("labels", "alergia"))):
        sample = build_sample(seed)
        settings = Settings("edsm", check, order, **parameters).resolve_defaults(method, 1, True)
        learner = assert_matches_oracle(Oracle(sample, method, settings), sample, method, settings)
        for index, step in enumerate(list_steps(learner)):  # replays the log, with its sinks
            table = candidates(learner.seek(index), step.blue)
            assert (Outcome.COMPATIBLE in table.outcome) == (step.red is not None)
            is_sink = learner.get_state(step.blue).frequency < settings.sink_count - 1e-9
            assert find_sink_steps(learner.log)[index] == is_sink
            outcome_count += outcome in table.outcome
    assert outcome_count > 10


def test_p_value_matches_scipy():
    for degrees, ratio in product([1, 2, 3, 10, 51, 4000], [0.01, 0.9, 1.1, 3]):
        expected = chi2.sf(degrees * ratio, degrees)
        assert compute_p_value(degrees * ratio / 2, degrees) == pytest.approx(expected)


@pytest.mark.parametrize("has_rejected", [False, True])
def test_resolved_preset_names_its_algorithm(has_rejected):
    for name, algorithm in ALGORITHMS.items():
        assert algorithm.settings.resolve_defaults("prefix", 9, has_rejected).algorithm == name
    assert Settings("edsm", "labels", "rpni").algorithm == "rpni"
    assert Settings("future", "labels").algorithm is None
