import re
from contextlib import suppress
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smviz.algebra.language import shortest_difference
from smviz.algebra.monoid import syntactic_monoid
from smviz.algebra.regex import from_regex
from smviz.algebra.regex_tokens import parse_alphabet
from smviz.core.errors import AmbiguousExpressionError, InputError, TooLargeError

WORDS = ["".join(word) for n in range(5) for word in product("abc", repeat=n)]
REPEATS = ["*", "+", "?", "{0}", "{2}", "{0,2}", "{1,3}", "{2,}", "{,1}"]
expressions = st.recursive(
    st.sampled_from(["a", "b", "c", ".", "()", "[ab]", "[^a]", "[b-c]", "a*", "b+", "c?"]),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("{}|{}".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(REPEATS))
    ),
    max_leaves=6,
)


def is_accepted(automaton, symbols):
    return automaton.accepts(automaton.alphabet.encode_word(symbols))


@settings(max_examples=300)
@given(expressions)
def test_agrees_with_re(text):
    automaton, pattern = from_regex(text, "abc", "posix"), re.compile(text)
    assert [w for w in WORDS if is_accepted(automaton, w)] == list(filter(pattern.fullmatch, WORDS))
    assert len(automaton) == len(automaton.minimize())


@pytest.mark.parametrize(
    "text, symbols, word",
    [
        ("(‹open› <close>)+", ("close", "open"), ["open", "close"]),
        ("[<10><2>]‹a››b›", ("2", "10", "a›b"), ["10", "a›b"]),
        (r"\*\ ‹λ›", (" ", "*", "λ"), "* λ"),
        ("a\u0301+", ("á",), "áá"),
        ("λ|a∅", ("a",), ""),
        ("[a-]", ("-", "a"), "-"),
    ],
)
def test_symbols(text, symbols, word):
    automaton = from_regex(text)
    assert automaton.alphabet.symbols == symbols
    assert is_accepted(automaton, word)


@pytest.mark.parametrize(
    "text, position, cause",
    [
        ("a(b", 2, "never closed"),
        ("ab)", 3, "closes no"),
        ("a|+b", 3, "union is written"),
        ("a+?", 3, "parentheses"),
        ("a{3,2}", 2, "larger"),
        ("a{x}", 2, "counts"),
        ("[b-a]", 2, "range"),
        ("a[b-", 2, "never closed"),
        (r"a\d", 2, "no meaning"),
        ("^a", 1, "whole words"),
        ("a<b", 2, "name"),
        ("(open)*", 2, "<open>"),
    ],
)
def test_errors_name_position_and_cause(text, position, cause):
    with pytest.raises(InputError, match=f"position {position}: .*{cause}"):
        from_regex(text, ["open"])


@pytest.mark.parametrize("text", [".*a.{30}b", "((a{99}){99}){99}", "(){999999999}", "(" * 999])
def test_oversized_expression_is_rejected(text):
    with pytest.raises(TooLargeError, match=r"limit|at most"):
        from_regex(text)


@settings(max_examples=500)
@given(st.text("ab()[]{}|*+?.^-,2\\<>‹›λ ", max_size=9))
def test_invalid_text_raises_only_input_error(text):
    with suppress(InputError):
        from_regex(text)


@pytest.mark.parametrize(
    "text, symbols",
    [
        ("abc", ["a", "b", "c"]),
        ("up, down", ["up", "down"]),
        ("up down", ["up", "down"]),
        ("<up>‹a b›c", ["up", "a b", "c"]),
    ],
)
def test_parse_alphabet(text, symbols):
    assert parse_alphabet(text) == symbols


@pytest.mark.parametrize("syntax, element_count", [("textbook", 12), ("posix", 36)])
def test_ambiguous_plus_offers_both_readings(syntax, element_count):
    text = "(a+b)*aba(a+b)*"
    with pytest.raises(AmbiguousExpressionError) as caught:
        from_regex(text)
    spelling = caught.value.readings[syntax]
    assert spelling in str(caught.value)
    assert len(syntactic_monoid(from_regex(text, syntax=syntax))) == element_count
    assert len(syntactic_monoid(from_regex(spelling))) == element_count


@pytest.mark.parametrize(
    "text", ["a+b", "a + b", "(a+b)?c", "(a+b){2}", "(a+b)*.a", "(a+λ)|b", "a⁺+b", "a\uff0bb"]
)
def test_plus_is_never_silently_a_repetition(text):
    with suppress(AmbiguousExpressionError):
        actual = from_regex(text)
        assert shortest_difference(actual, from_regex(text, syntax="textbook")) is None


@pytest.mark.parametrize(
    "text, expected",
    [
        ("a+b+", "aa*bb*"),
        ("a+b|c", "aa*b|c"),
        ("a+b∪c", "aa*b|c"),
        ("a+b?", "aa*b?"),
        ("a+b{2}", "aa*bb"),
        ("[ab]+c", "[ab][ab]*c"),
        (".+a", "aa*a"),
        ("a*+b*", "a*|b*"),
        ("(a+b)⁺", "[ab][ab]*"),
        ("(a+b)^+c^*", "[ab][ab]*c*"),
        ("(a+ε)b", "a?b"),
        ("(λ+a)b", "a?b"),
        ("(a+a*)*", "a*"),
        (r"a\+b[^+]", r"a\+b[ab]"),
    ],
)
def test_syntax_is_inferred(text, expected):
    assert shortest_difference(from_regex(text), from_regex(expected)) is None


@settings(max_examples=200)
@given(expressions)
def test_textbook_agrees_with_re(text):
    textbook = text.replace("+", "^+").replace("|", "+")
    automaton = from_regex(textbook, "abc", "textbook")
    assert list(filter(automaton.accepts, WORDS)) == list(filter(re.compile(text).fullmatch, WORDS))


@pytest.mark.parametrize("text", ["a+", "+a", "(a+)b", "a++b", "a+*", "a|+b"])
def test_textbook_union_requires_operands(text):
    with pytest.raises(InputError, match=r"the union “\+” has nothing"):
        from_regex(text, syntax="textbook")


def test_unknown_syntax():
    with pytest.raises(InputError, match="`syntax` must be posix or textbook, got 'perl'"):
        from_regex("a", syntax="perl")


@pytest.mark.parametrize("character", "~!&'\"`“”\u2018\u2019\u2032\u223c")
def test_reserved_character_requires_escape(character):
    for text in f"(.*aa.*){character}", f"a{character}", f"[{character}a]":
        with pytest.raises(InputError, match=re.escape(f"write \\{character} for that symbol")):
            from_regex(text)
    for text in f"{character}ab", f"a, {character}":
        with pytest.raises(InputError, match=re.escape(f"write <{character}> for that symbol")):
            parse_alphabet(text)
    for escaped in f"\\{character}", f"<{character}>":
        assert from_regex(escaped).alphabet.symbols == (character,)
        assert parse_alphabet(f"a{escaped}") == parse_alphabet(f"a {escaped}") == ["a", character]


def test_single_quotes_mention_cmd():
    for text, alphabet in ("'(ab)*'", None), ("'(a", None), ("a", "'open,close'"):
        with pytest.raises(InputError, match=r"cmd\.exe"):
            from_regex(text, alphabet)
