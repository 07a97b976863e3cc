import random
from functools import reduce
from operator import or_
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

from smviz.core import construction
from smviz.core.construction import MAX_TRACE_LENGTH, build_graph, check_size
from smviz.core.errors import TooLargeError
from smviz.core.sample import Sample
from tests.cases import METHODS, build_random_sample, draw_sample, method_strategy, read_test_input
from tests.learning import oracle


def check_graph(sample, method):
    graph, expected = build_graph(sample, method), oracle.build_states(sample, method)
    words = sorted(expected, key=oracle.get_shortlex_key)
    states = [expected[word] for word in words]
    assert [graph.get_word(q) for q in range(len(graph))] == words
    assert [graph.state(word) for word in words] == list(range(len(graph)))
    assert [words[q] for q in graph.trace_states] == [sample.word(i) for i in range(len(sample))]
    assert graph.labels.tolist() == [reduce(or_, state.labels, 0) for state in states]
    assert graph.path_labels.tolist() == [reduce(or_, state.passing_labels, 0) for state in states]
    assert graph.stops.tolist() == [state.stops for state in states]
    assert graph.frequency == pytest.approx([state.frequency for state in states], rel=1e-12)
    edges = [(q, a) for q, state in enumerate(states) for a in sorted(state.targets)]
    assert [(q, a, words[t]) for q, a, t in zip(*graph.edges[:3], strict=True)] == [
        (q, a, states[q].targets[a]) for q, a in edges
    ]
    assert graph.edges.flow == pytest.approx([states[q].flows[a] for q, a in edges], rel=1e-12)


@given(draw_sample(), method_strategy)
def test_graph_matches_oracle(sample, method):
    check_graph(sample, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("letters", range(1, 6))
def test_long_word_graph_matches_oracle(letters, method):
    check_graph(build_random_sample(letters, letters, word_count=25, max_length=20), method)


@pytest.mark.parametrize("method", METHODS)
def test_contradictory_sample_graph(method):
    check_graph(read_test_input("both_labels.txt"), method)


def test_figure_1_state_counts():
    sample = Sample.from_words(["101", "110"])
    assert [len(build_graph(sample, method)) for method in METHODS] == [6, 8]


def test_frequencies_of_110():
    graph = build_graph(Sample.from_words(["110"]))
    assert {graph.spell(q): graph.frequency[q] for q in range(len(graph))} == pytest.approx(
        {"λ": 1, "0": 1 / 2, "1": 1 / 2, "10": 2 / 3, "11": 1 / 3, "110": 1}
    )


def test_get_words_matches_get_word():
    graph = build_graph(build_random_sample(0))
    states = np.arange(len(graph))[::-1]
    letters, offsets = graph.get_words(states)
    words = [tuple(part) for part in np.split(letters, offsets[1:-1])]
    assert words == list(map(graph.get_word, states))


def test_missing_word_has_no_state():
    sample = Sample.from_words(["ab"])
    assert build_graph(sample, "prefix").state((1,)) == -1
    assert build_graph(sample, "interfix").state((1, 0, 1)) == -1


@pytest.mark.parametrize("method", METHODS)
def test_progress_increases_to_one(method):
    fractions = []
    build_graph(build_random_sample(0), method, fractions.append)
    assert fractions == sorted(set(fractions))
    assert fractions[-1] == 1


@pytest.mark.parametrize("method", METHODS)
def test_trace_length_error_names_line(method):
    with pytest.raises(TooLargeError, match="line 2: this trace has 50,001 symbols"):
        build_graph(Sample.from_words(["a", "a" * (MAX_TRACE_LENGTH + 1)]), method)


def test_factor_limit_excludes_prefix_tree():
    sample = Sample.from_words(["a" * MAX_TRACE_LENGTH])
    check_size(sample, "prefix")
    with pytest.raises(TooLargeError, match="prefix tree alone"):
        build_graph(sample, "interfix")


def test_factor_limit_ignores_repeats(monkeypatch):
    monkeypatch.setattr(construction, "MAX_FACTORS", 6)
    assert len(build_graph(Sample.from_words(["abc"] * 9))) == 7
    with pytest.raises(TooLargeError, match="7 factors"):
        build_graph(Sample.from_words(["abc", "a"]))


def test_memory_limit_stops_construction_early(monkeypatch):
    word = "".join(random.Random(0).choices("ab", k=200))
    sample = Sample.from_words([word])
    fractions = []
    monkeypatch.setattr("smviz.core.construction.MEMORY_CHECK_THRESHOLD", 100)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=350 * 5000))
    with pytest.raises(TooLargeError, match=r"over 5,000 states.*prefix tree alone"):
        build_graph(sample, "interfix", fractions.append)
    assert 0 < fractions[-1] < 0.5
    assert len(build_graph(Sample.from_words(["ab" * 100]))) == 400
