import random
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smviz.core.sample import Label
from smviz.learning.blue_fringe.settings import Alergia, Settings
from smviz.learning.blue_fringe.trial import Outcome, candidates, try_pair
from tests.cases import (
    METHODS,
    build_repeated_sample,
    create_learner,
    draw_sample,
    list_steps,
    method_strategy,
    run_learner,
    settings_strategy,
    take_snapshot,
)
from tests.learning.oracle import Oracle


def check_candidates(learner, oracle, blue):
    word = learner.graph.get_word
    table = candidates(learner, learner.graph.state(blue))
    assert list(map(word, table.red)) == oracle.rank_states(oracle.reds)
    for red, outcome, score, unions, *conflict in zip(*table, strict=True):
        fold = oracle.compute_fold(word(red), blue)
        assert Outcome(outcome).name in (fold.failure_reasons or {"COMPATIBLE"})
        assert unions == len(fold.pairs) - bool(fold.failure_reasons)
        if fold.failure_reasons:
            assert set(map(word, conflict)) == fold.conflict_states
        else:
            assert score == oracle.score_fold(fold)


def check_pair(learner, oracle, first, second):
    """Compare the trial of any two graph states, of any colour, with the oracle's."""
    word, trial = learner.graph.get_word, try_pair(learner, first, second)
    fold = oracle.compute_fold(
        oracle.representative[word(first)], oracle.representative[word(second)]
    )
    assert trial.outcome.name in (fold.failure_reasons or {"COMPATIBLE"})
    assert fold.failure_reasons or trial.score == oracle.score_fold(fold)
    pairs = [trial.get_pair(i) for i in range(len(trial))]
    assert [(word(pair.first), word(pair.second)) for pair in pairs] == fold.pairs
    for i, pair in enumerate(pairs[1:], 1):
        assert 0 <= pair.forced_by < i
        assert trial.get_forcing_chain(i) == [*trial.get_forcing_chain(pair.forced_by), i]
        for name, edge in zip(pair[:2], trial.edges[i], strict=True):
            assert learner.graph.edges.action[edge] == pair.action
            assert learner.get_name(learner.graph.edges.target[edge]) == name
    return trial.outcome


def check_step(learner, oracle, rng):
    before = take_snapshot(learner)
    for blue in oracle.list_blue_states()[:2]:
        check_candidates(learner, oracle, blue)
    pairs = (rng.choices(range(len(learner.graph)), k=2) for _ in range(6))
    outcomes = [check_pair(learner, oracle, *pair) for pair in pairs]
    assert take_snapshot(learner) == before
    return outcomes


@given(draw_sample(), method_strategy, settings_strategy, st.booleans(), st.integers(0, 6))
def test_trials_match_oracle(sample, method, settings, compiled, step):
    learner = create_learner(sample, method, settings, compiled).run().seek(step)
    oracle = Oracle(sample, method, learner.settings)
    assert len(list(islice(oracle.iter_steps(), step))) == learner.position
    check_step(learner, oracle, random.Random(step))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("settings", [Settings("future"), Settings(alergia=Alergia(0.05, 1))])
def test_trials_between_steps_match_oracle_and_preserve_run(settings, method, compiled):
    sample = build_repeated_sample(
        2, letter_count=3, word_count=35, max_length=7, labels=tuple(Label)
    )
    learner, rng = create_learner(sample, method, settings, compiled), random.Random(0)
    oracle, outcomes = Oracle(sample, method, learner.settings), Counter()
    for number, _ in enumerate(oracle.iter_steps(), 1):
        outcomes.update(check_step(learner.seek(number), oracle, rng))
    assert set(outcomes) == set(list(Outcome)[: 4 if settings.alergia else 3])
    assert list_steps(learner) == list_steps(run_learner(sample, method, settings))
