import random
import re
from itertools import product

import pytest

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import shortest_difference
from smviz.algebra.monoid import syntactic_monoid
from smviz.algebra.regex import from_regex
from smviz.algebra.short_regex import to_regex
from smviz.core.alphabet import Alphabet
from smviz.core.errors import InputError, TooLargeError

WORDS = ["".join(word) for length in range(8) for word in product("ab", repeat=length)]


def generate_automaton(rng, state_count, symbols="ab"):
    table = [[rng.randrange(-1, state_count) for _ in symbols] for _ in range(state_count)]
    accepting = [rng.random() < 0.5 for _ in range(state_count)]
    return Automaton.from_table(Alphabet.from_symbols(symbols), table, accepting)


def match_with_re(text):
    """Return the matching `WORDS`, by Python's own engine."""
    body = text.removeprefix("[ab]* ∩ ")
    pattern = body.removeprefix("¬").translate(str.maketrans({"Σ": ".", "⁺": "+", "λ": "()"}))
    matches = re.compile(pattern.replace("∅", "(?!)")).fullmatch
    return [word for word in WORDS if bool(matches(word)) != body.startswith("¬")]


def test_random_automata_agree_with_re():
    rng = random.Random(3)
    for _ in range(80):
        automaton = generate_automaton(rng, rng.randint(1, 5))
        assert match_with_re(to_regex(automaton)) == list(filter(automaton.accepts, WORDS))


@pytest.mark.parametrize(
    "text",
    [
        *("(ab)*", "Σ*abaΣ*", "¬(Σ*abaΣ*)", "[ab]*a[ab]{4}", "(a(a(ab)*b)*b)*", "a*b*c*", "λ"),
        *("∅", "a{300}", "(0|1(01*0)*1)*", "(<open><close>)*", "[a-z]*ab[a-z]*"),
    ],
)
def test_textbook_expression_is_recovered(text):
    assert to_regex(from_regex(text)) == text


def test_expressions_of_elements_partition_the_words():
    monoid = syntactic_monoid(from_regex("Σ*abaΣ*"))
    for element in range(len(monoid)):
        expected = [word for word in WORDS if monoid.evaluate_word(word) == element]
        assert match_with_re(to_regex(monoid, element)) == expected
    assert to_regex(from_regex("(ab)*"), "abab") == "(ab)⁺"


def test_any_symbols_are_spelled():
    rng = random.Random(4)
    symbols = [*"Σ¬!&-+.*[]^\\<>‹› λε∅'", "\u2216", "\u212b", "a b", "a>b", "ab", "", *"abcde"]
    for _ in range(60):
        automaton = generate_automaton(rng, rng.randint(1, 3), rng.sample(symbols, 5))
        text = to_regex(automaton)
        for syntax in "posix", "textbook":
            assert shortest_difference(from_regex(text, syntax=syntax), automaton) is None


def test_limits():
    with pytest.raises(TooLargeError, match="at most 2,000 characters"):
        to_regex(generate_automaton(random.Random(0), 150))
    with pytest.raises(TooLargeError, match="at most 4 characters"):
        to_regex(from_regex("(ab)*"), max_length=4)
    with pytest.raises(TooLargeError, match="1,002 states"):
        to_regex(from_regex("a{1000}"))
    with pytest.raises(InputError, match="`max_length` must be >= 1"):
        to_regex(from_regex("a"), max_length=0)
