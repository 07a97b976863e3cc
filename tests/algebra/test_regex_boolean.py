"""Boolean operators, against set operations on all words up to a length."""

import random
import re
from contextlib import suppress
from itertools import product

import pytest

from smviz.algebra.language import shortest_difference
from smviz.algebra.regex import from_regex
from smviz.core.errors import AmbiguousExpressionError, InputError, TooLargeError

MAX_LENGTH = 5
WORDS = {"".join(word) for n in range(MAX_LENGTH + 1) for word in product("ab", repeat=n)}
MINUS = "\u2216"
ATOMS = {"a": {"a"}, "b": {"b"}, "Σ": {"a", "b"}, "λ": {""}, "∅": set(), "Σ*": WORDS}


def concatenate(left, right):
    return {u + v for u in left for v in right} & WORDS


def generate_expression(rng, depth):
    """Return a random expression, and its words up to `MAX_LENGTH`."""
    if depth == 0:
        return rng.choice(list(ATOMS.items()))
    (x, xs), (y, ys) = (generate_expression(rng, rng.randrange(depth)) for _ in range(2))
    star = {""}
    for _ in range(MAX_LENGTH):
        star |= concatenate(star, xs)
    return rng.choice(
        [
            (f"({x})({y})", concatenate(xs, ys)),
            (f"({x})|({y})", xs | ys),
            (f"({x}){rng.choice('&∩')}({y})", xs & ys),
            (f"({x}){rng.choice([MINUS, '&!'])}({y})", xs - ys),
            (f"{rng.choice('¬!~')}({x})", WORDS - xs),
            (f"¬({x})({y})", concatenate(WORDS - xs, ys)),
            (f"(¬({x})){{2}}", concatenate(WORDS - xs, WORDS - xs)),
            (f"({x})*", star),
        ]
    )


def test_agrees_with_set_operations():
    rng = random.Random(1)
    for _ in range(300):
        text, expected = generate_expression(rng, 6)
        automaton = from_regex(text, "ab")
        assert set(filter(automaton.accepts, WORDS)) == expected, text
        assert len(automaton) == len(automaton.minimize())


@pytest.mark.parametrize(
    "text, expected",
    [
        ("λ|(a¬∅ ∩ ¬∅b ∩ ¬(¬∅aa¬∅) ∩ ¬(¬∅bb¬∅))", "(ab)*"),
        ("a|b&b", "a|b"),
        ("ab&aΣ", "ab"),
        ("!!a!b", "a(λ|a|[ab]{2,})"),
        (f"Σ{MINUS}a{MINUS}b", "∅"),
        ("Σ* - Σ*aΣ*", "b*"),
        ("Σ* \\ Σ*aΣ*", "b*"),
        ("a+&a", "a"),
        ("¬" * 5_001 + "∅", "[ab]*"),
    ],
    ids=range(9),
)
def test_precedence(text, expected):
    assert shortest_difference(from_regex(text, "ab"), from_regex(expected)) is None


@pytest.mark.parametrize(
    "text, symbols",
    [("a-b", "-ab"), ("[Σ¬∩]", "¬Σ∩"), (r"a\ b\.", " .ab"), (r"a\!\&", "!&a"), ("Σ*<->", "-")],
)
def test_symbols_that_resemble_operators(text, symbols):
    assert set(from_regex(text).alphabet.symbols) == set(symbols)


@pytest.mark.parametrize(
    "text, alphabet, position, cause",
    [
        ("¬a*", "", 1, "¬(x*) or (¬x)*"),
        (f"a|b{MINUS}a", "", 4, "parentheses"),
        (f"a{MINUS}b&a", "", 4, "parentheses"),
        ("&a", "", 1, "nothing before"),
        ("(a∩)", "", 3, "nothing after"),
        ("a!", "", 2, r"write \! for"),
        ("a!b", "<!>", 2, "symbol of the alphabet"),
        ("Σ*", "ΣΔ", 1, "symbol of the alphabet"),
        ("Σ*-a", "", 3, "ambiguous"),
        ("a* - a", "", 4, "ambiguous"),
        ("Σ* - a", "-", 4, "ambiguous"),
        (r"Σ*\Σ*aΣ*", "", 3, "ambiguous"),
    ],
)
def test_doubtful_text_is_refused(text, alphabet, position, cause):
    with pytest.raises(InputError, match=f"position {position}: .*{re.escape(cause)}"):
        from_regex(text, alphabet)


@pytest.mark.parametrize("text", [f"a+b{MINUS}c", "¬a+b", "¬(ab)+¬(ba)"])
def test_missing_parentheses_do_not_select_a_syntax(text):
    with pytest.raises(AmbiguousExpressionError):
        from_regex(text)


@pytest.mark.parametrize(
    "text", ["(a{251})*&(a{257})*", "(¬(a{999})){999}", "¬(" * 51 + "a" + ")" * 51], ids=range(3)
)
def test_limits_hold(text):
    with pytest.raises(TooLargeError):
        from_regex(text)


def test_operands_share_the_step_limit(monkeypatch):
    monkeypatch.setattr("smviz.algebra.nfa.MAX_STEPS", 5_000)
    operand = "¬(Σ*aΣ{5}b∅)"
    assert len(from_regex(operand)) == 1
    with pytest.raises(TooLargeError, match="steps"):
        from_regex(operand * 20)


def test_deepest_nesting_compiles():
    text = "a"
    for _ in range(25):
        text = f"(b|Σ&¬({text})a)*"
    assert from_regex(text).accepts("bb")


def test_invalid_text_raises_only_input_error():
    rng = random.Random(2)
    for _ in range(2_000):
        with suppress(InputError):
            from_regex("".join(rng.choices(f"ab()[]|*+!&Σ-\\ ·{MINUS}", k=rng.randrange(8))))
