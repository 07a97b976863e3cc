"""User-facing text, in segments that separate user input from fixed wording."""

from collections.abc import Sequence


class Term(str):
    """A user-supplied word or symbol, which views highlight and never interpret as markup."""


Sentence = tuple[str, ...]
"""A sequence of text segments. Concatenating them gives the plain text."""


def format_count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def format_list(items: Sequence[str], conjunction: str = "and", total: int = 0) -> Sentence:
    """Format `items` as "a, b and c", or as "a, b and 5 more" if `total` is larger."""
    if total > len(items):
        items = [*items, f"{total - len(items):,} more"]
    pieces = [piece for item in items for piece in (", ", item)][1:]
    if len(items) > 1:
        pieces[-2] = f" {conjunction} "
    return tuple(pieces)
