import csv
import math
from collections import Counter
from statistics import harmonic_mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import smviz
from smviz import InputError, Label, Sample, Trace, evaluate, learn, log_probabilities, split
from smviz.learning.evaluation import compute_perplexity

EVEN = Sample.from_words(["", "bb", "bbbb"], ["b", "bbb"])


def list_words(sample):
    return Counter("".join(sample.get_trace(i).symbols) for i in range(len(sample)))


@given(
    st.lists(st.text("abc", max_size=3), max_size=30).filter(lambda words: len(set(words)) > 1),
    st.integers(0, 99),
)
def test_split_partitions_distinct_words_in_any_order(words, seed):
    train, test = map(list_words, split(Sample.from_words(words), seed))
    assert train + test == Counter(words)
    assert train and test and not train.keys() & test.keys()
    assert abs(len(train) - 0.8 * len(set(words))) < 1
    assert list_words(split(Sample.from_words(words[::-1]), seed)[1]) == test


def test_split_is_deterministic():
    sample = Sample.from_words(list("abcdefghij"))
    assert set(list_words(split(sample)[1])) == {"a", "g"}  # the two highest of Random(0)'s draws
    assert set(list_words(split(sample, seed=1)[1])) == {"b", "h"}
    assert len(split(sample, share=0.5)[1]) == 5


def test_invalid_split_raises():
    with pytest.raises(InputError, match="two distinct"):
        split(Sample.from_words(["a", "a"]))
    with pytest.raises(InputError, match="share"):
        split(EVEN, share=1)


def test_scores_count_duplicates_and_skip_unlabelled():
    test = Sample.from_words(["bb", "bb", "b", "ab"], ["bbb", "a", "ba", ""], ["b"])
    result = evaluate(learn(EVEN).model(), test)
    assert result.confusion == (2, 2, 1, 3)
    assert (result.traces, result.accuracy) == (9, 5 / 8)
    assert result.balanced_accuracy == (2 / 4 + 3 / 4) / 2
    assert result.misclassified.tolist() == [2, 3, 7]
    assert result.perplexity is result.perplexity_against is None


@pytest.mark.parametrize("method", ["prefix", "interfix"])
@given(
    st.dictionaries(st.text("bc", max_size=4), st.sampled_from(Label), min_size=1),
    st.lists(st.text("abcd", max_size=6)),
)
def test_classify_traces_matches_accepts(method, training, queried):
    model = learn(Sample.from_traces(Trace(*row) for row in training.items()), method).model()
    queried += training
    assert model.classify_traces(Sample.from_words(queried)).tolist() == list(
        map(model.accepts, queried)
    )


def test_undefined_scores_are_none():
    model = learn(EVEN).model()
    positive = evaluate(model, Sample.from_words(["bb", "b"]))
    assert (positive.accuracy, positive.balanced_accuracy) == (0.5, None)
    unlabelled = evaluate(model, Sample.from_words(unlabelled=["b"]))
    assert (unlabelled.accuracy, unlabelled.perplexity) == (None, 1)
    empty = evaluate(model, Sample.from_words())
    assert empty.accuracy is empty.perplexity is None


def test_perplexity_matches_pautomac():
    model, test = learn(EVEN).model(), Sample.from_words(unlabelled=["", "b", "zb"])
    p = np.exp(log_probabilities(model, test))
    expected = 2 ** -sum(
        t * math.log2(c / p.sum()) for t, c in zip([0.75, 0.25, 0], p, strict=True)
    )
    result = evaluate(model, test, np.array([0.03, 0.01, 0]))
    assert (result.perplexity, result.perplexity_against) == (pytest.approx(expected), "solution")


def test_perplexity_without_solution_uses_counts():
    model = learn(EVEN).model()
    result = evaluate(model, Sample.from_words(["b", "", "b", "b"]))
    solved = evaluate(model, Sample.from_words(["b", ""]), np.array([0.75, 0.25]))
    assert result.perplexity == pytest.approx(solved.perplexity)
    assert result.perplexity_against == "empirical"


def test_perplexity_edge_cases():
    assert compute_perplexity(np.ones(4), np.full(4, -1e4)) == pytest.approx(4)
    assert compute_perplexity(np.ones(2), np.array([0, -1e4])) == math.inf
    assert compute_perplexity(np.ones(2), np.full(2, -np.inf)) == math.inf


@pytest.mark.parametrize("solution", [[1.0], [0.0] * 5, [math.nan] * 5])
def test_mismatched_solution_raises(solution):
    with pytest.raises(InputError, match="solution"):
        evaluate(learn(EVEN).model(), EVEN, np.array(solution))


@pytest.mark.parametrize("method, column", [("prefix", "dfa"), ("interfix", "monoid")])
def test_defaults_beat_paper_perplexity(data, method, column):
    table = (data / "expected/paper_pautomac.tsv").read_text().splitlines()
    paper = next(row for row in csv.DictReader(table, delimiter="\t") if row["instance"] == "5")
    stem = data / "data/pautomac/5.pautomac"
    solution = smviz.read_solution(f"{stem}_solution.txt")
    true = compute_perplexity(solution, np.log(solution))
    assert true == pytest.approx(float(paper["true_perplexity"]), abs=0.005)
    model = learn(f"{stem}.train", method).model()
    actual = evaluate(model, smviz.read_sample(f"{stem}.test"), solution).perplexity
    assert true < actual < float(paper[f"{column}_perplexity"])


def test_harmonic_bcr_counts_distinct_words():
    test = Sample.from_words(["a", "a", "a", "b"], ["aa", "bb", "bb", "ab", "ba"])
    result = evaluate(smviz.from_regex("a*", "ab"), test)
    assert result.harmonic_bcr == pytest.approx(harmonic_mean([1 / 2, 3 / 4]))
    assert evaluate(smviz.from_regex("b"), Sample.from_words(["a"], ["b"])).harmonic_bcr == 0
    assert evaluate(smviz.from_regex("b"), Sample.from_words(["a"])).harmonic_bcr is None
