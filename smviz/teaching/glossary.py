"""The glossary, and the markup with which lessons and notes refer to it."""

import re
import tomllib
from functools import cache
from typing import Any

from smviz.core.assets import get_asset_path
from smviz.core.sentence import Sentence, Term

_MARKUP_PATTERN = re.compile(r"(`[^`]+`|\[[^\]\[`]+\])")


class GlossaryReference(str):
    """A string that refers to the glossary entry `entry`."""

    entry: str

    def __new__(cls, text: str, entry: str) -> "GlossaryReference":
        reference = super().__new__(cls, text)
        reference.entry = entry
        return reference


@cache
def _load_glossary() -> dict[str, Any]:
    return tomllib.loads(get_asset_path("resources/glossary.toml").read_text(encoding="utf-8"))


def is_defined(entry: str) -> bool:
    glossary = _load_glossary()
    return isinstance(glossary.get(entry), str) or entry in glossary["aliases"]


def get_definition(entry: str) -> str:
    entry = _load_glossary()["aliases"].get(entry, entry)
    return f"{entry}: {_load_glossary()[entry]}"


def parse_markup(text: str) -> Sentence:
    """Parse `text`, where `ab` is a word, and [fold] or [folding|fold] is a glossary reference.

    Brackets around anything but a glossary entry are plain text.
    """

    def parse_token(token: str) -> str:
        if not _MARKUP_PATTERN.fullmatch(token):
            return token
        if token.startswith("`"):
            return Term(token[1:-1])
        display_text, _, entry = token[1:-1].partition("|")
        entry = entry or display_text
        return GlossaryReference(display_text, entry) if is_defined(entry) else token

    return tuple(map(parse_token, filter(None, _MARKUP_PATTERN.split(" ".join(text.split())))))


def parse_paragraphs(text: str) -> list[Sentence]:
    """Parse each non-blank line of `text` with `parse_markup`."""
    return list(filter(None, map(parse_markup, text.splitlines())))
