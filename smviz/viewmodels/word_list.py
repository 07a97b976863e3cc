"""A parser for the list of words that the user types into the sample editor."""

import re

from smviz.core.alphabet import QUOTED_SYMBOL_PATTERN, Alphabet
from smviz.core.errors import InputError


def parse_word_list(text: str, alphabet: Alphabet) -> list[list[str]]:
    """Return the symbols of each word in `text`, such as `abb, bab` or `{abb; bab}`.

    Punctuation is literal inside ‹ ›, and where a symbol of `alphabet` contains it.
    """
    literal = set("".join(alphabet.symbols))
    text = text.strip()
    if text.startswith("{") and text.endswith("}") and literal.isdisjoint("{}"):
        text = text[1:-1]
    separators = "".join(sorted({",", ";", "\n"} - literal))
    item_pattern = f"(?:‹{QUOTED_SYMBOL_PATTERN}›|[^{separators}])+" if separators else "(?s).+"
    items = [item for item in re.findall(item_pattern, text) if item.strip()]
    if not items:
        raise InputError(f"“{text}” contains no word; write a punctuation symbol as ‹,›")
    _reject_expression(text, literal)
    if not alphabet.symbols:  # one word with spaces determines how all of them are split
        spaced_items = [item for item in items if len(item.split()) > 1]
        alphabet = Alphabet.from_symbols(
            symbol for item in spaced_items for symbol in alphabet.split_word(item)
        )
    words = [alphabet.split_word(item) for item in items]
    if alphabet.separator and len(words) > 1 and all(len(word) == 1 for word in words):
        raise InputError(
            f"“{text}” can be one word or {len(words)} words; "
            "separate the symbols of one word by spaces, or enter the words one at a time"
        )
    return words


def _reject_expression(text: str, literal: set[str]) -> None:
    """Raise `InputError` if `text` has an unquoted regular operator that is not in `literal`."""
    unquoted = re.sub(f"‹{QUOTED_SYMBOL_PATTERN}›", "x", text)
    # + and ? are operators only after an operand, so that "?ack" is a symbol.
    for operator in re.findall(r"[*|]|(?<=\S)[+?]", unquoted):
        if operator not in literal:
            raise InputError(
                f"“{text}” looks like an expression, and this field takes words. Inspect it on the "
                f"Monoid page, or write a new symbol as ‹{operator}›, with spaces around it"
            )
