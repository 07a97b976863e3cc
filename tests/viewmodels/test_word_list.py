import pytest

from smviz.core.alphabet import Alphabet
from smviz.core.errors import InputError
from smviz.viewmodels.word_list import parse_word_list


@pytest.mark.parametrize(
    ("symbols", "text", "expected"),
    [
        ("ab", "abb, bab", ["a b b", "b a b"]),
        ("", "abb,bab,", ["a b b", "b a b"]),
        ("ab", "{λ; ab}", ["", "a b"]),
        ("ab", "a\nb", ["a", "b"]),
        ("ab", "a b", ["a b"]),
        ("ab", "a ‹,› b", ["a , b"]),
        ("ab,", "a,b", ["a , b"]),
        ("ab,", "a,b; b", ["a , b", "b"]),
        ("{}", "{{}}", ["{ { } }"]),
        ("", "open, open read", ["open", "open read"]),
        (["open", "read"], "open read, read", ["open read", "read"]),
        (["f(x,y)", "go"], "f(x,y) go", ["f(x,y) go"]),
        ("", "(())", ["( ( ) )"]),
        ("a*", "a*a", ["a * a"]),
        ("ab", "a ‹*›", ["a *"]),
        (["open", "read"], "open ?ack", ["open ?ack"]),
    ],
)
def test_parse_word_list(symbols, text, expected):
    assert parse_word_list(text, Alphabet.from_symbols(symbols)) == [
        word.split() for word in expected
    ]


@pytest.mark.parametrize(("text", "cause"), [("open, read", "one word or 2"), (",", "no word")])
def test_invalid_word_list_is_rejected(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_word_list(text, Alphabet.from_symbols(["open", "read"]))


@pytest.mark.parametrize("symbols", ["", "ab", ["open", "read"]])
@pytest.mark.parametrize("text", ["(ab)*", "a|b", "ab+", "ab?, b"])
def test_expression_is_rejected(symbols, text):
    with pytest.raises(InputError, match="looks like an expression"):
        parse_word_list(text, Alphabet.from_symbols(symbols))
