import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smviz import Alergia, InputError, Learner, Sample, build_graph, learn, log_probabilities

methods = pytest.mark.parametrize("method", ["prefix", "interfix"])
samples = st.lists(st.text("abc", max_size=6), min_size=1, max_size=12)


def compute_probabilities(model, words, smoothing):
    return np.exp(log_probabilities(model, Sample.from_words(words), smoothing))


def build_unmerged_model(words, method):
    return Learner(build_graph(Sample.from_words(words), method), compiled=False).model()


def learn_merged_model(words, method):
    return learn(Sample.from_words(words * 3), method, alergia=Alergia(alpha=1)).model()


def compute_reference_probability(model, word, smoothing):
    """Evaluate the paper's equation 1 with the documented smoothing, by recursion on strings."""
    symbols, k = model.alphabet.symbols, len(model.alphabet)
    sides = "rl" if model.method == "interfix" else "r"
    count, target, pooled, inflow = Counter(), {}, Counter(), Counter()
    for q, action, to, flow in zip(*model.edges, strict=True):
        event = sides[action // k], symbols[action % k]
        count[q, event], target[q, event] = flow, to
        pooled[event] += flow
        inflow[event, to] += flow
    for q, stops in enumerate(model.stops):
        count[q, "stop"] = stops
        pooled["stop"] += stops
    total = pooled.total() + len(sides) * (k + 1) + 1

    def find_state(u):
        if not u:
            return 0
        q, event = find_state(u[:-1]), ("r", u[-1])
        fallback_target = max(range(len(model)), key=lambda to: inflow[event, to])
        return target.get((q, event), fallback_target if inflow[event, fallback_target] else q)

    def compute_event_probability(u, event):
        prior = smoothing * (pooled[event] + 1) / total
        return (count[find_state(u), event] + prior) / (model.frequency[find_state(u)] + smoothing)

    @cache
    def compute_reach_probability(u):
        if not u:
            return 1
        left = (
            compute_reach_probability(u[1:]) * compute_event_probability(u[1:], ("l", u[0]))
            if "l" in sides
            else 0
        )
        return left + compute_reach_probability(u[:-1]) * compute_event_probability(
            u[:-1], ("r", u[-1])
        )

    return compute_reach_probability(word) * compute_event_probability(word, "stop")


@methods
@given(samples)
def test_unmerged_graph_yields_empirical_distribution(method, words):
    queried = [*words, "abcabca", "z", ""]
    shares = [words.count(word) / len(words) for word in queried]
    assert compute_probabilities(build_unmerged_model(words, method), queried, 0) == pytest.approx(
        shares
    )


@methods
@given(samples, st.lists(st.text("0abcz", max_size=6), max_size=5), st.sampled_from([0, 0.5, 9]))
def test_probabilities_match_recursive_definition(method, words, queried, smoothing):
    model = learn_merged_model(words, method)
    expected = [compute_reference_probability(model, word, smoothing) for word in words + queried]
    assert compute_probabilities(model, words + queried, smoothing) == pytest.approx(
        expected, abs=0, rel=1e-9
    )


@methods
def test_smoothed_probabilities_sum_to_one(method):
    model = learn_merged_model(["", "", "", "", "", "a"] * 9, method)
    words = ["".join(word) for n in range(11) for word in product("az", repeat=n)]
    word_probabilities = compute_probabilities(model, words, 2)
    assert word_probabilities.min() > 0
    assert word_probabilities.sum() == pytest.approx(1, abs=1e-6)


@methods
def test_long_words_do_not_underflow(method):
    model = learn(Sample.from_words(["a"]), method).model()  # one state: stop or go on, evenly
    logs = log_probabilities(model, Sample.from_words(["a" * 1500]), 0)
    assert logs == pytest.approx([1501 * math.log(0.5)])


@methods
def test_empty_alphabet(method):
    model = build_unmerged_model([""], method)
    assert compute_probabilities(model, ["", "a"], 0).tolist() == [1, 0]
    assert compute_probabilities(model, ["", "a"], 1).min() > 0
    assert len(compute_probabilities(model, [], 1)) == 0


@pytest.mark.parametrize("smoothing", [-1, math.nan, math.inf])
def test_invalid_smoothing_raises(smoothing):
    with pytest.raises(InputError, match="smoothing"):
        compute_probabilities(build_unmerged_model(["a"], "prefix"), ["a"], smoothing)
