"""Tests of grading against a target language."""

import re
from itertools import product

import pytest

from smviz.algebra.generation import some_words
from smviz.algebra.regex import from_regex
from smviz.core.construction import build_graph
from smviz.core.sample import Label, Sample
from smviz.debugging.target import Grade, Grader
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Override
from smviz.learning.blue_fringe.settings import Alergia, Settings
from tests.cases import (
    METHODS,
    list_all_words,
    list_steps,
    run_learner,
)
from tests.debugging.helpers import CONTAINS_AB, get_step_words


def compute_signature(pattern, word, method):
    contexts = product(
        list_all_words("ab", 3) if method == "interfix" else [""], list_all_words("ab", 3)
    )
    return [bool(re.fullmatch(pattern, left + word + right)) for left, right in contexts]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("pattern", ["(ab)*", CONTAINS_AB, "(b*ab*a)*b*", "a*b*"])
def test_grades_and_contexts_match_brute_force(pattern, method):
    language, seen = from_regex(pattern), set()
    for seed in range(16):
        graph = build_graph(some_words(language, 6 + seed, 5, seed), method)
        overrides = [Override(1, "promote", 1)] * (seed % 2) + [Override(2, "promote", 2)] * (
            seed % 4 == 1
        )
        learner, grader = (
            Learner(graph, Settings(check="labels"), overrides=overrides).run(),
            Grader(language, graph),
        )
        grader.grade_steps(learner.log[:2])

        def get_kind(state, graph=graph):
            return compute_signature(pattern, graph.spell(state).strip("λ"), method)

        reds, expected = [get_kind(0)], []
        for step in list_steps(learner):
            if Grade.WRONG_MERGE in expected:
                expected.append(Grade.DOWNSTREAM)
            elif step.red is None:
                expected.append(
                    Grade.NEEDLESS_PROMOTION if get_kind(step.blue) in reds else Grade.RIGHT
                )
                reds.append(get_kind(step.blue))
            elif get_kind(step.blue) == get_kind(step.red):
                expected.append(Grade.RIGHT)
                assert grader.find_separating_context(step.blue, step.red) is None
            else:
                expected.append(Grade.WRONG_MERGE)
                traces = grader.find_separating_context(step.blue, step.red).traces
                assert {t.label for t in traces} == {Label.ACCEPTED, Label.REJECTED}
                for trace in traces:
                    accepted = bool(re.fullmatch(pattern, "".join(trace.symbols)))
                    assert accepted == (trace.label == Label.ACCEPTED)
                retrained = run_learner(graph.sample.with_traces(traces), method, learner.settings)
                states = [retrained.graph.state(word) for word in get_step_words(learner, step)]
                assert retrained.get_name(states[0]) != retrained.get_name(states[1])
        assert grader.grade_steps(learner.log).tolist() == expected
        assert len(grader.find_mislabelled_traces()) == 0
        seen.update(expected)
    assert {Grade.RIGHT, Grade.WRONG_MERGE, Grade.DOWNSTREAM} <= seen


def test_grader_detects_needless_promotions_and_label_errors():
    sample = Sample.from_words(["a"] * 400 + ["aaa"] * 400 + ["c"], ["aa"])
    learner = run_learner(sample, "prefix", Settings(alergia=Alergia(0.5)))
    grader = Grader(from_regex("(a|b)*"), learner.graph)
    assert grader.grade_steps(learner.log)[0] == Grade.NEEDLESS_PROMOTION
    assert (grader.first_wrong(learner.log), grader.equivalent_reds[1]) == (1, 0)
    assert grader.find_mislabelled_traces().tolist() == [800, 801]
