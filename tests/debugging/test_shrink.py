"""Tests of sample shrinking."""

import numpy as np
import pytest

from smviz.algebra.generation import some_words
from smviz.algebra.regex import from_regex
from smviz.core.construction import build_graph
from smviz.core.errors import InputError
from smviz.debugging.comparison import find_first_difference
from smviz.debugging.shrink import shrink_difference, shrink_sample, shrink_wrong_step
from smviz.debugging.target import Grader
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Override
from smviz.learning.blue_fringe.settings import Settings
from tests.cases import (
    build_random_sample,
    create_learner,
    run_learner,
)
from tests.debugging.helpers import CONTAINS_AB


def remove_trace(sample, trace):
    return sample.select_traces(np.arange(len(sample)) != trace)


def test_shrink_wrong_step_is_minimal():
    language = from_regex(CONTAINS_AB)

    def find_first_wrong(sample):
        learner = run_learner(sample, "interfix", Settings("frequency", "labels"))
        number = Grader(language, learner.graph).first_wrong(learner.log)
        return number and [q is None or learner.graph.spell(q) for q in learner.step(number)[:2]]

    sample = some_words(language, 20, 6, 4)
    small, minimal = shrink_wrong_step(
        create_learner(sample, "interfix", Settings("frequency")), language
    )
    assert minimal and len(small) < len(sample) / 2
    assert find_first_wrong(small) == find_first_wrong(sample) == ["baa", "λ"]
    assert all(find_first_wrong(remove_trace(small, t)) != ["baa", "λ"] for t in range(len(small)))
    with pytest.raises(InputError, match="no step of this run is wrong"):
        shrink_wrong_step(create_learner(sample), language)


def test_shrink_difference_preserves_divergence_and_rejects_overrides():
    graph = build_graph(some_words(from_regex(CONTAINS_AB), 20, 6, 4))
    runs = [Learner(graph, Settings(heuristic)) for heuristic in ("edsm", "frequency")]
    small = shrink_difference(*runs).sample
    a, b = (run_learner(small, "interfix", run.settings) for run in runs)
    step = find_first_difference(a, b)
    assert len(small) < 15
    assert [[x.graph.spell(q) for q in x.step(step)[:2]] for x in (a, b)] == [
        ["baa", "ba"],
        ["baa", "λ"],
    ]
    branch = Learner(graph, overrides=[Override(5, "promote", runs[0].step(5).blue)])
    with pytest.raises(InputError, match="comes from an override"):
        shrink_difference(runs[0], branch)


def test_shrink_timeout_is_not_minimal():
    sample = build_random_sample(1)
    shrunk = shrink_sample(sample, lambda _: True, seconds=-1)
    assert (len(shrunk.sample), shrunk.is_minimal) == (len(sample), False)
    assert len(shrink_sample(sample, lambda _: True).sample) == 1
