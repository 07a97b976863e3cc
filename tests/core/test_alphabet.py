import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smviz.core.alphabet import Alphabet
from smviz.core.errors import AmbiguousInputError, InputError

symbols = st.text("ab01λ‹› \t\n\u00a0é", max_size=3) | st.characters()


@settings(max_examples=400)
@given(st.lists(symbols, max_size=6), st.lists(symbols, max_size=2))
def test_parse_inverts_spell(word, others):
    alphabet = Alphabet.from_symbols(word + others)
    letters = alphabet.encode_word(word)
    assert alphabet.parse(alphabet.spell(letters)) == letters


def test_symbols_are_in_natural_order():
    ordered = ("01", "1", "2", "10", "1" + "0" * 5000, "a", "a2", "a10", "b")
    assert Alphabet.from_symbols(reversed(ordered)).symbols == ordered


def test_multi_character_symbols_are_separated():
    alphabet = Alphabet.from_symbols(["0", "1", "10"])
    assert [alphabet.spell(word) for word in [(), (1, 0), (2,)]] == ["λ", "1 0", "10"]


def test_spaces_between_symbols_are_allowed():
    assert Alphabet.from_symbols("ab").parse(" a  ba ") == (0, 1, 0)


def test_unknown_symbol_error():
    with pytest.raises(InputError, match="“c” is not a symbol"):
        Alphabet.from_symbols("ab").parse("abc")


@pytest.mark.parametrize(
    "symbols, word, expected",
    [
        (["open", "close"], "open close", ["open", "close"]),
        (["open", "close"], "open", ["open"]),
        (["a", "b", "close"], "ab", ["a", "b"]),
        (["a", "b", " "], "a b", ["a", " ", "b"]),
        (["0", "1", "10"], "1 0", ["1", "0"]),
        (["0", "1", "10"], ["10"], ["10"]),
        (["0", "1", "10"], (2,), ["10"]),
        (["0", "1"], [1, 0], ["1", "0"]),
        (["1", "2"], (1,), ["2"]),
        (["1", "2"], [], []),
    ],
)
def test_normalize_word(symbols, word, expected):
    alphabet = Alphabet.from_symbols(symbols)
    assert [alphabet.symbols[letter] for letter in alphabet.normalize_word(word)] == expected


@pytest.mark.parametrize(
    "symbols, word",
    [(["0", "1", "10"], "10"), (["a", "b", "ab"], "ab"), (["1", "2"], [1]), (["0", "10"], [10])],
)
def test_normalize_word_refuses_ambiguity(symbols, word):
    with pytest.raises(AmbiguousInputError, match="`word` could be"):
        Alphabet.from_symbols(symbols).normalize_word(word, allow_unknown=True)


def test_normalize_word_refuses_unsplittable_string():
    with pytest.raises(InputError, match="separate the symbols with spaces"):
        Alphabet.from_symbols(["open", "close"]).normalize_word("open,close", allow_unknown=True)


def test_spell_takes_symbols():
    assert Alphabet.from_symbols(["open", "close"]).spell(("open", "close")) == "open close"
