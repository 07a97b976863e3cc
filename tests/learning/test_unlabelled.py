"""If no trace has a label, the states in which traces stop accept."""

import random
from itertools import product

import pytest

import smviz
from smviz import Label, Sample

METHODS = ["prefix", "interfix"]
TEST_WORDS = ["".join(word) for length in range(7) for word in product("ab", repeat=length)]
WORDS = ["ab" * count for count in range(8) for _ in range(2 ** (10 - count))]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(4))
def test_language_equals_that_of_accepted_traces(method, seed):
    words = random.Random(seed).choices(TEST_WORDS[:: seed + 2], k=30) * 40
    test = Sample.from_words(unlabelled=[*TEST_WORDS, "abc"])
    accepted = smviz.learn(Sample.from_words(words), method)
    unlabelled = smviz.learn(Sample.from_words(unlabelled=words), method)
    for step in accepted.position, accepted.position // 2, 0:
        expected, model = accepted.seek(step).model(), unlabelled.seek(step).model()
        assert model.accepts_by_stops and not expected.accepts_by_stops
        assert model.effective_labels.tolist() == expected.labels.tolist()
        assert smviz.shortest_difference(model, expected) is None
        assert all(map(model.accepts, set(words)))
        answers = expected.classify_traces(test).tolist()
        assert (
            model.classify_traces(test).tolist()
            == unlabelled.classify_traces(test).tolist()
            == answers
        )
        assert unlabelled.get_effective_label(words[0]) == Label.ACCEPTED
        if method == "interfix":
            assert model.cayley.verdict == expected.cayley.verdict


def test_saved_model_keeps_language(tmp_path):
    run = smviz.learn(Sample.from_words(unlabelled=WORDS), "prefix")
    smviz.save_model(run.model(), tmp_path / "model.json")
    model = smviz.load_model(tmp_path / "model.json")
    assert not model.labels.any()
    assert smviz.shortest_difference(model, smviz.from_regex("(ab)*")) is None
    assert len(smviz.syntactic_monoid(model)) == 6


@pytest.mark.parametrize("labelled", [{"accepted": ["b"]}, {"rejected": ["b"]}])
def test_one_label_disables_the_rule(labelled):
    learner = smviz.Learner(smviz.build_graph(Sample.from_words(unlabelled=["a"], **labelled)))
    assert not learner.model().accepts("a")
    assert learner.get_effective_label("a") == Label.UNLABELLED


def test_grader_and_explanation_count_traces_as_accepted():
    learner = smviz.Learner(smviz.build_graph(Sample.from_words(unlabelled=["ab", "ba"])))
    assert smviz.Grader(
        smviz.from_regex("(ab)*"), learner.graph
    ).find_mislabelled_traces().tolist() == [1]
    assert smviz.explain_reading(learner, "ba").trace == 1
    assert smviz.explain_reading(learner, "b").trace is None
