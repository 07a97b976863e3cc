"""A lenient parser for steps that students type."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from smviz.core.alphabet import Alphabet, Word
from smviz.core.errors import InputError

_EMPTY_WORD_SPELLINGS = {
    *("λ", "ε", "ϵ", "𝜆", "𝜀", "lambda", "lamda", "epsilon", "eps", "e", "l", "_", "()"),
    *('""', "''", "“”", "<>", "[]"),
    *("empty", "empty word", "empty string", "root", "\\lambda", "\\epsilon", "\\varepsilon"),
}  # fmt: skip
_DELIMITER_PAIRS = "()", "[]", "{}", "<>", '""', "''", "``", "“”", "‘’", "$$", "**"
_NUMBER = re.compile(r"(?:[-*•–]\s+)?(?:step\s*\d+\s*[.):–-]?|\(?\d+\s*[.):](?!\d))?\s*", re.I)
_BARE_NUMBER = re.compile(r"\d+\s*(?:[-–,]\s*)?")
_PREAMBLE = re.compile(
    r"(?:#|//|%).*|[-=_*\s,;\"]*|step\W+action\b.*"
    r"|(?:name|student|id|date|class|e-?mail)\b[\w ]*:.*"
    r"|(?:worksheet|sheet|homework|exercise)\b.*|(?:my )?(?:steps|answers?|solution):?"
    r"|(?:done|end|finished|stop)[.!]?",
    re.I,
)
_COMMENT = re.compile(r"\s+(?:\(|\[|#|//|--|[-–—] |because\b|since\b|as\b|score\b)|[,:;]\s", re.I)
_MERGE = r"(?:merge[ds]?|merging|fold(?:ed|s)?|join(?:ed|s)?|m)"
_PROMOTE = r"(?:promote[ds]?|promoting|promotion(?: of)?|prom|p)"
_OPERATOR = r"(?:<?[-=]+>|[→⇒↦~=≈≡∼])"
_PREPOSITION = r"\s+(?:in ?to|onto|with|and|to|in|w/)\s+"
_STEP_PATTERNS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_MERGE}\s*\((.+?)\s*,\s*(.+)\)",
        rf"{_MERGE}[:\s]\s*(.+?){_PREPOSITION}(.+)",
        rf"{_MERGE}[:\s]\s*(.+?)\s+(?:{_OPERATOR}|[&+])\s+(.+)",
        rf"{_MERGE}[:\s]\s*(.+?)\s*(?:{_OPERATOR}|[,&+])\s*(.+)",
        rf"{_MERGE}[:\s]\s*(\S+)\s+(\S+)",
        rf"(.+?):?\s+(?:is |gets )?{_MERGE}{_PREPOSITION}(.+)",
        rf"{_PROMOTE}(?:[:\s]\s*|(?=\())(.+?)(?:\s+to red)?",
        rf"(.+?)\s*(?:{_OPERATOR}|[:\s])\s*(?:is |gets )?{_PROMOTE}(?:\s+to red)?",
        r"(?:make|turn|mark|colou?r)\s+(.+?)\s+(?:as )?red",
        rf"(.+?)\s*(?:{_OPERATOR}|[:\s])\s*(?:is |becomes |turns |goes )?(?:now )?red",
        r"red[:\s]\s*(.+)",
        rf"(.+?)(?:\s+{_OPERATOR}\s+|{_PREPOSITION})(.+)",
        rf"(.+?)\s*{_OPERATOR}\s*(.+)",
    )
]
_ANSWER_KEY_LINE = re.compile(r"promote (.+)|merge (“.+?”|.+?) into (.+)")
"""The format of an answer key. It is tried first, since a symbol can be a word such as “and”."""
_STEP_SEPARATOR = r"(?:[;,.]?\s+(?:and )?then\s+|[;,.]\s+)"
_VERB = re.compile(rf"(?:{_MERGE}|{_PROMOTE})[\s(]", re.I)
MAX_STEP_LENGTH = 200  # characters


class ParsedStep(NamedTuple):
    line: int
    text: str
    words: tuple[Word, ...]
    """One word for a promotion, two for a merge, and none if `text` cannot be parsed."""


def _parse_word(text: str, alphabet: Alphabet) -> Word | None:
    """Parse `text` as a word, or return None. The symbols of `alphabet` take precedence."""
    text = text.strip()
    spaced = re.sub(r"[,.·]", " ", text)
    for spelling in text, spaced, unicodedata.normalize("NFC", text):
        with suppress(InputError):
            if spelling.strip():
                return alphabet.parse(spelling)
    if text.lower() in _EMPTY_WORD_SPELLINGS:
        return ()
    simplified = re.sub(r"(?i)^(?:the|state|node|blue|red)\s+|\s+(?:state|node)$|\.$", "", text)
    if len(text) > 2 and text[0] + text[-1] in _DELIMITER_PAIRS:
        simplified = text[1:-1]
    simplified = text.lower() if simplified == text else simplified
    return None if simplified == text else _parse_word(simplified, alphabet)


def _parse_step(text: str, alphabet: Alphabet) -> tuple[Word, ...]:
    """Return the words of the optionally numbered step `text`, or () if it cannot be parsed."""
    if len(text := " ".join(text.split())) > MAX_STEP_LENGTH:
        return ()
    numbers = (pattern.match(text) for pattern in (_NUMBER, _BARE_NUMBER))
    unnumbered, *bare = (text[number.end() :] for number in numbers if number)
    for body in unnumbered, text, *bare:
        for match in (
            pattern.fullmatch(b) for b in (body, body.rstrip(".!")) for pattern in _STEP_PATTERNS
        ):
            words = [_parse_word(part, alphabet) for part in match.groups()] if match else [None]
            if None not in words:
                return tuple(word for word in words if word is not None)
    return ()


def _parse_line(text: str, alphabet: Alphabet) -> list[tuple[str, tuple[Word, ...]]]:
    """Return the text and the words of each step on a line, which may end in a comment."""
    if (key := _ANSWER_KEY_LINE.fullmatch(text)) and alphabet.separator:
        key_words = [_parse_word(part, alphabet) for part in key.groups() if part]
        if None not in key_words:
            return [(text, tuple(word for word in key_words if word is not None))]
    if listing := re.fullmatch(
        rf"{_PROMOTE}\s+(.+(?:,|\band\b).+)", text[_find_number_end(text) :], re.I
    ):
        states = [
            _parse_word(part, alphabet) for part in re.split(r",\s*(?:and )?|\band\b", listing[1])
        ]
        if None not in states and not alphabet.separator:
            return [(text, (state,)) for state in states if state is not None]
    if words := _parse_step(text, alphabet):
        return [(text, words)]
    for separator in r";", rf"(?i){_STEP_SEPARATOR}(?={_VERB.pattern})", rf"(?i){_STEP_SEPARATOR}":
        parts = [
            p.strip() for p in re.split(separator, text[_find_number_end(text) :]) if p.strip()
        ]
        steps = [(part, _parse_step(part, alphabet)) for part in parts]
        if sum(bool(words or _VERB.match(part)) for part, words in steps) > 1:
            return [step for step in steps if step[1] or not _PREAMBLE.fullmatch(step[0])]
    for comment in _COMMENT.finditer(text):
        if comment.start() > MAX_STEP_LENGTH:
            break
        if words := _parse_step(text[: comment.start()], alphabet):
            return [(text, words)]
    cells = re.sub(r'[,;"]', " ", text)  # as a spreadsheet saves them
    return [(text, _parse_step(text.rstrip(",;"), alphabet) or _parse_step(cells, alphabet))]


def _find_number_end(text: str) -> int:
    number = _NUMBER.match(text)
    return number.end() if number else 0


def format_answer_key_line(blue: str, red: str | None) -> str:
    """Format a step so that `parse_steps` can parse it, for any symbols."""
    if red is None:
        return f"promote {blue}"
    return f"merge {f'“{blue}”' if ' into ' in f' {blue} ' else blue} into {red}"


def parse_steps(text: str, alphabet: Alphabet) -> Iterator[ParsedStep]:
    """Yield the steps in `text`, skipping comments, headings and lines with only a number."""
    for number, raw_line in enumerate(text.splitlines(), 1):
        line = " ".join(raw_line.split())
        heading = _PREAMBLE.fullmatch(line[_find_number_end(line) :])
        for part, words in _parse_line(line, alphabet):
            if words or not heading:
                yield ParsedStep(number, part[_find_number_end(part) :], words)
