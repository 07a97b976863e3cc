import pytest

import smviz
from smviz.narration.minimum import ResultSize, describe_distance
from smviz.narration.sentences import StepLink
from smviz.narration.target_verdicts import explain_trace_path


@pytest.mark.parametrize(
    ("size", "bounds", "expected"),
    [
        (ResultSize(10), (5, 5), "10 states; the minimum is 5"),
        (ResultSize(5), (5, 5), "5 states, which is the minimum"),
        (ResultSize(9), (5, 9), "9 states; the minimum is at least 5"),
        (ResultSize(5, False), (5, 5), "5 states, not a monoid; the minimum is 5"),
        (ResultSize(4, True, True), (5, 5), "4 states and a zero, which is the minimum"),
        (ResultSize(5, True, True), (5, 5), "5 states and a zero; the minimum is 5"),
    ],
)
def test_distance_claims_minimum_only_if_proved(size, bounds, expected):
    assert describe_distance(size, bounds) == expected


def test_merges_of_trace_are_ranked_weakest_first():
    target = smviz.from_regex("(a|b)*abba(a|b)*")
    learner = smviz.learn(smviz.some_words(target, 120, 12, 1), heuristic="frequency")
    trace = smviz.Trace("abbabaabbbaababbab")
    explanation = explain_trace_path(learner, trace)
    steps = [piece.step for piece in explanation.text if isinstance(piece, StepLink)]
    evidence = [learner.log["evidence"][step - 1] for step in steps]
    assert sorted(steps) == smviz.explain_reading(learner, trace).steps != steps
    assert evidence == sorted(evidence) and evidence[0] < evidence[-1]
    assert f"Evidence {evidence[-1]}: " in "".join(explanation.text)
