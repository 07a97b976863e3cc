import random
import re
from itertools import combinations, product
from string import ascii_lowercase

import pytest

from smviz.core.alphabet import Alphabet
from smviz.drawing.aliases import get_aliases

DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def test_aliases_are_short_and_distinct():
    rng = random.Random(0)
    words = ["Check", "check", "Confirm", "of", "receipt", "request", "T02", "17", "<b>", "é"]
    for _ in range(200):
        symbols = {" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(30)}
        alphabet = Alphabet.from_symbols([*symbols, "CR", "CR2", "T02", "!" * 40, "?" * 40])
        aliases = get_aliases(alphabet)
        assert len(set(aliases.names)) == len(alphabet)
        assert {symbol for _, symbol in aliases.legend} == {
            symbol for symbol in alphabet.symbols if len(symbol) > 10
        }
        assert all(len(alias) <= 12 and " " not in alias for alias, _ in aliases.legend)


def test_aliases_are_initials():
    alphabet = Alphabet.from_symbols(["Confirmation of receipt", "T02 Check the file", "open"])
    assert get_aliases(alphabet).names == ("CR", "T02", "open")


def test_equal_initials_expand_differing_word():
    alphabet = Alphabet.from_symbols(["Cancel purchase order", "Create purchase order"])
    assert get_aliases(alphabet).names == ("CanPO", "CrePO")


def test_powers_expand_to_original_word():
    aliases = get_aliases(Alphabet.from_symbols("ab"))
    assert aliases.spell([0] * 8 + [1]) == "a⁸b" and aliases.spell([0, 1] * 12) == "(ab)¹²"
    for word in (word for length in range(1, 11) for word in product((0, 1), repeat=length)):
        text = aliases.spell(word).translate(DIGITS)
        expanded = re.sub(r"(\w|\(\w+\))(\d+)", lambda m: m[1].strip("()") * int(m[2]), text)
        assert expanded == aliases.alphabet.spell(word)


def test_superscript_symbol_disables_powers():
    aliases = get_aliases(Alphabet.from_symbols("a³"))
    assert aliases.spell([0, 0, 0]) != aliases.spell([0, 1])


def test_letter_set_labels_denote_their_sets():
    symbols = "abcdeghi"
    aliases = get_aliases(Alphabet.from_symbols(symbols))
    for size in range(1, 9):
        for letters in combinations(range(8), size):
            label = aliases.format_letters(letters)
            pattern = label.replace("all but ", "^").replace("–", "-").replace(", ", "")
            matches = re.findall("." if label == "any" else f"[{pattern}]", symbols)
            assert matches == [symbols[letter] for letter in letters]


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        (range(1, 26), "all but a"),
        (range(6), "a–f"),
        (range(0, 20, 2), "a, c, e +7"),
        ([0, 2, 4, 6, 8, *range(10, 26)], "all but b, d, f and 2 more"),
    ],
)
def test_large_alphabet_labels(letters, expected):
    assert (
        get_aliases(Alphabet.from_symbols(ascii_lowercase)).format_letters(letters, 10) == expected
    )


def test_replace_symbols_agrees_with_spell():
    alphabet = Alphabet.from_symbols(["CheckReceipt", "CheckReceiptAgain", "Send (a) letter", "go"])
    aliases, word = get_aliases(alphabet), (1, 0, 3, 2, 0)
    assert aliases.replace_symbols(alphabet.spell(word)) == aliases.spell(word)
