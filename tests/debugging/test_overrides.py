"""Tests of the step log and of overrides, against the oracle."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smviz.core.construction import build_graph
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.debugging.comparison import find_first_difference
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Override, compute_score_margins, find_ties
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.blue_fringe.trial import Outcome, candidates
from tests.cases import (
    METHODS,
    build_random_sample,
    draw_sample,
    list_steps,
    method_strategy,
    run_learner,
    settings_strategy,
)
from tests.debugging.helpers import QUICK_SETTINGS, get_step_words
from tests.learning.oracle import Oracle


@QUICK_SETTINGS
@given(draw_sample(), method_strategy, settings_strategy, st.booleans())
def test_runner_up_evidence_and_blue_count_match_oracle(sample, method, chosen, compiled):
    learner = run_learner(sample, method, chosen, compiled)
    log, oracle = learner.log.copy(), Oracle(sample, method, learner.settings)

    def label_words():
        return sum(bool(state.label) for state in oracle.states.values())

    steps = oracle.iter_steps()
    for number, row in enumerate(log):
        assert learner.seek(number).blue_count == len(oracle.list_blue_states())
        blues = (
            oracle.list_blue_states() if chosen.order == "edsm" else oracle.list_blue_states()[:1]
        )
        scores = sorted(
            s for blue in blues for _, _, s in oracle.iter_legal_merges(blue, oracle.reds)
        )
        has_runner_up = row["red"] >= 0 and learner.settings.uses_scores and len(scores) > 1
        assert row["runner_up"] == (scores[-2] if has_runner_up else -np.inf)
        assert find_ties(log)[number] == (has_runner_up and scores[-1] == scores[-2])
        assert np.isnan(compute_score_margins(log)[number]) != has_runner_up
        before = label_words()
        next(steps)
        assert row["evidence"] == before - label_words()


class OverriddenOracle(Oracle):
    """An oracle that applies one given decision, and forbids joining given words from a step on."""

    def __init__(self, *arguments, index, decision=None, forbidden_words=None):
        super().__init__(*arguments)
        self.index, self.decision, self.forbidden_words, self.number = (
            index,
            decision,
            forbidden_words,
            0,
        )

    def choose_step(self):
        self.number += 1
        return (
            (*self.decision, 0)
            if self.decision and self.number == self.index
            else super().choose_step()
        )

    def iter_legal_merges(self, blue, reds):
        for merge in super().iter_legal_merges(blue, reds):
            forbidden_words = (
                {self.representative[w] for w in self.forbidden_words}
                if self.forbidden_words and self.number >= self.index
                else 0
            )
            if not forbidden_words or not any(
                forbidden_words <= set(c)
                for c in self.compute_fold(merge[1], blue).classes.values()
            ):
                yield merge


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["merge", "promote", "forbid"])
def test_overridden_run_matches_oracle(kind, method, compiled):
    branches = 0
    for seed in range(20):
        sample, rng = build_random_sample(seed, word_count=14), random.Random(seed)
        base = run_learner(sample, method, Settings("edsm", "labels"))
        index = rng.choice(
            [n for n, step in enumerate(list_steps(base), 1) if step.red is not None]
        )
        blue, red = base.step(index)[:2]
        table = candidates(base.seek(index - 1), blue)
        others = [q for q in table.red[table.outcome == Outcome.COMPATIBLE].tolist() if q != red]
        if kind == "merge" and not others:
            continue
        red = {"merge": others and others[-1], "promote": None, "forbid": red}[kind]
        branch = Learner(
            base.graph, base.settings, compiled, [Override(index, kind, blue, red)]
        ).run()
        pair = get_step_words(base, (blue, red))
        override_step = {"forbidden_words": pair} if kind == "forbid" else {"decision": pair}
        oracle = OverriddenOracle(sample, method, base.settings, index=index, **override_step)
        assert [get_step_words(branch, s) for s in list_steps(branch)] == [
            s[:2] for s in oracle.iter_steps()
        ]
        assert find_first_difference(base, branch) == index
        assert kind != "forbid" or branch.get_name(blue) != branch.get_name(red)
        branches += 1
    assert branches >= 4


@pytest.mark.parametrize("compiled", [False, True])
def test_illegal_override_or_log_is_rejected(compiled):
    graph = build_graph(Sample.from_words(["", "ab"], ["bb"]))
    b, ab = graph.state((1,)), graph.state((0, 1))
    for override in (
        Override(1, "merge", b, 0),
        Override(1, "promote", ab),
        Override(1, "merge", b, ab),
    ):
        with pytest.raises(InputError, match="override of step 1"):
            Learner(graph, None, compiled, [override]).run()
    learner = Learner(graph, None, compiled)
    learner.log = Learner(graph).run().log.copy()
    learner.log["red"][0] = 0
    with pytest.raises(InputError, match="step 1 of the run is not a legal step"):
        learner.seek(3)
    assert learner.states_left == len(graph)
