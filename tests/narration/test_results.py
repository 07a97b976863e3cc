import re
from itertools import product

import pytest

from smviz import Learner, build_graph, from_regex, read_sample
from smviz.algebra.analysis import analyse
from smviz.algebra.queries import (
    compute_monoid_size,
    compute_word_element,
    find_language_difference,
    find_word_separation,
)
from smviz.core.assets import get_asset_path
from smviz.narration.results import (
    describe_difference,
    describe_word_element,
    describe_word_separation,
    format_monoid_size,
)
from smviz.narration.step_explanations import explain_run_end

EXPRESSIONS = ["(ab)*", "a*b+", "(aa)*", "(a|c)*", "(ab)*|ba"]
WORDS = ["".join(letters) for length in range(5) for letters in product("abc", repeat=length)]


@pytest.mark.parametrize("patterns", list(product(EXPRESSIONS, repeat=2)))
def test_difference_matches_regex_module(patterns):
    difference = find_language_difference(*map(from_regex, patterns))
    expected = "The two languages are equal."
    for word in WORDS:
        in_first, in_second = (bool(re.fullmatch(pattern, word)) for pattern in patterns)
        if in_first != in_second:
            accepting, rejecting = "AB" if in_first else "BA"
            expected = f"is {word or 'λ'}: {accepting} accepts it and {rejecting} rejects it."
            break
    assert "".join(describe_difference(difference, ("A", "B"))).endswith(expected)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("ab", "abab", "They are equal: no context separates them."),
        ("a", "ab", "ab is accepted, and a is rejected."),
        ("ab", "", "The context (a, b) separates them: ab is accepted, and aabb is rejected."),
    ],
)
def test_word_separation(first, second, expected):
    automaton = from_regex("(ab)*")
    separation = find_word_separation(automaton, *map(automaton.alphabet.parse, (first, second)))
    assert "".join(describe_word_separation(separation)) == expected


@pytest.mark.parametrize(
    ("word", "prefix", "suffix"),
    [
        ("aaaa", "aaaa = a is rejected", "power is λ, at exponent 3."),
        ("aaa", "aaa = λ is accepted", "It is idempotent."),
    ],
)
def test_word_element(word, prefix, suffix):
    automaton = from_regex("(aaa)*")
    element = compute_word_element(analyse(automaton), automaton.alphabet.parse(word))
    text = "".join(describe_word_element(element))
    assert text.startswith(prefix) and text.endswith(suffix)


@pytest.mark.parametrize(("limit", "expected"), [(6, "6 elements"), (5, "more than 5 elements")])
def test_monoid_size_limit(limit, expected):
    assert format_monoid_size(compute_monoid_size(from_regex("(ab)*"), limit)) == expected


@pytest.mark.parametrize(
    ("name", "method", "expected"),
    [
        ("ab_star", "prefix", "Finished: a DFA with 3 states"),
        ("ab_star", "interfix", "Finished: a monoid of 6 elements"),
        ("contradictory", "interfix", "Finished: 3 states, not a monoid (contradictory)"),
    ],
)
def test_run_end_title(name, method, expected):
    learner = Learner(build_graph(read_sample(get_asset_path(f"samples/{name}.txt")), method)).run()
    assert explain_run_end(learner, learner.model()).title == expected
