import re
from collections import Counter

import pytest

import smviz
from smviz.algebra.generation_automata import random_automaton
from smviz.algebra.generation_sparse import draw_sample, draw_test_sample

DISTRIBUTIONS = "lengths", "uniform", "balanced"


def get_labels(sample):
    traces = [sample.get_trace(index) for index in range(len(sample))]
    labels = {"".join(trace.symbols): trace.label == smviz.Label.ACCEPTED for trace in traces}
    assert len(labels) == len(sample)
    return labels


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("expression", ["(ab)*c", "[abc]*ab[abc]*", "a|bc", "[abc]*"])
def test_full_draw_equals_enumeration(expression, distribution):
    language = smviz.from_regex(expression)
    sample = draw_sample(language, 121, 4, 3, distribution)
    assert list(get_labels(sample).items()) == list(
        get_labels(smviz.all_words(language, 4)).items()
    )


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("max_length", [12, 60, 700])
def test_labels_match_python_regex(max_length, distribution):
    expression = "[abcd]*a[bc]"
    labels = get_labels(draw_sample(smviz.from_regex(expression), 200, max_length, 1, distribution))
    assert len(labels) == 200
    assert max(map(len, labels)) <= max_length
    assert labels == {word: bool(re.fullmatch(expression, word)) for word in labels}
    assert distribution != "balanced" or sum(labels.values()) == 100
    for position in 0, -3:
        letters = Counter(word[position] for word in labels if len(word) > 3)
        assert min(letters[letter] for letter in "abcd") > 20


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [("lengths", {0: 200, 1: 100, 2: 50}), ("uniform", {0: 86, 1: 86, 2: 86})],
)
def test_word_frequencies(distribution, expected):
    language = smviz.from_regex("ab")
    counts = Counter(
        word
        for seed in range(600)
        for word in get_labels(draw_sample(language, 1, 2, seed, distribution))
    )
    assert len(counts) == 7
    for word, count in counts.items():
        assert abs(count - expected[len(word)]) < 3.5 * expected[len(word)] ** 0.5


def test_some_words_over_large_alphabets():
    assert len(get_labels(smviz.some_words(smviz.from_regex("[abcd]*ab"), 200, 12))) == 200
    language = smviz.from_regex("<s0>.*", ",".join(f"s{index}" for index in range(2000)))
    assert smviz.some_words(language, 300, 40).distinct_word_count == 300


@pytest.mark.parametrize(
    ("count", "max_length", "message"),
    [(8, 2, "there are 7 words"), (10**6, 100, "exceed the limit"), (1, 10**9, "<= 1,000")],
)
def test_impossible_draws_are_refused(count, max_length, message):
    with pytest.raises(smviz.InputError, match=message):
        draw_sample(smviz.from_regex("ab"), count, max_length)


@pytest.mark.parametrize(("expression", "accepted_count"), [("[ab]*aa", 50), ("(ab)*", 5)])
def test_test_words_are_unseen_and_balanced(expression, accepted_count):
    language = smviz.from_regex(expression)
    training = smviz.all_words(language, 4)
    labels = get_labels(draw_test_sample(language, training, 100))
    assert not labels.keys() & get_labels(training).keys()
    assert labels == {word: bool(re.fullmatch(expression, word)) for word in labels}
    assert Counter(labels.values()) == {True: accepted_count, False: 50}


def test_test_words_include_symbols_of_training_sample():
    training = smviz.Sample.from_words(["b"], ["a", "ab"])
    labels = get_labels(draw_test_sample(smviz.from_regex("b*"), training, 20))
    assert labels == {word: "a" not in word for word in labels}
    assert set(labels.values()) == {True, False}


def test_random_automata_follow_abbadingo():
    automata = [random_automaton(64, seed=seed) for seed in range(10)]
    assert 58 < sum(map(len, automata)) / 10 < 70
    assert len({automaton.table.tobytes() for automaton in automata}) == 10
    assert random_automaton(64, seed=3).table.tolist() == automata[3].table.tolist()
    depths = []
    for automaton in automata:
        assert len(automaton.minimize()) == len(automaton)
        states, depth = {0}, 0
        while len(states) < len(automaton):
            states |= set(automaton.table[list(states)].ravel().tolist())
            depth += 1
        depths.append(depth)
    assert max(depths) == 10  # minimisation can only reduce the depth
    assert len(random_automaton(10, 5).alphabet) == 5


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_draws_do_not_depend_on_word_tables(distribution):
    """The first draw from a language unranks its words, and later draws read them from a table."""
    target = smviz.from_regex(f"(x|y|{distribution[0]})*xy")

    def draw_samples():
        training = smviz.draw_sample(target, 40, 6, 3, distribution)
        return get_labels(training), get_labels(smviz.draw_test_sample(target, training, 100, 3))

    assert draw_samples() == draw_samples() == draw_samples()


def test_run_is_evaluated_against_target():
    target = smviz.from_regex("(a|b)*ab(a|b)*")
    training = smviz.some_words(target, 20, 6, seed=4)
    test = smviz.draw_test_sample(target, training)
    run = smviz.learn(training, heuristic="frequency")
    scores = smviz.evaluate(run, target)
    assert scores.confusion == smviz.evaluate(run, test).confusion
    assert 0.5 < scores.balanced_accuracy < 1
    assert smviz.evaluate(smviz.find_minimal(training), target).balanced_accuracy == 1
    with pytest.raises(TypeError, match="`test` must be a Sample"):
        smviz.evaluate(run.model(), target)
