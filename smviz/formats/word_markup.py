"""Conventions of typed word lists: section headings, asterisks, slashes and names for ε."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from smviz.core.errors import InputError
from smviz.core.sample import Label
from smviz.formats.labels import LABELS
from smviz.formats.text import COMMENT, quote_excerpt

EMPTY_WORD_NAMES = ("eps", "epsilon", "<eps>", "<epsilon>")
_HEADING = re.compile(
    r"[#/%\s]*([a-z-]{3,})(?: (?:examples?|words|strings|traces|samples?|forms))?\s*:?"
)


def parse_section_heading(line: str) -> Label | None:
    """Return the class that a `line` such as `# positive` or `Rejected words:` names, or None."""
    text = line.strip()
    if not (text.startswith(COMMENT) or text.endswith(":")):
        return None
    match = _HEADING.fullmatch(text.lower())
    return (LABELS.get(match[1]) or None) if match else None


def find_section_headings(lines: list[str]) -> dict[int, Label]:
    """Return the class of each heading in `lines` by line number."""
    labels = enumerate(map(parse_section_heading, lines), 1)
    return {line_number: label for line_number, label in labels if label}


def assign_section_labels(headings: dict[int, Label], line_numbers: Sequence[int]) -> list[Label]:
    """Return, for each of `line_numbers`, the class of the last heading above it."""
    heading_lines = list(headings)
    if line_numbers and line_numbers[0] < heading_lines[0]:
        raise InputError(
            f"the heading on line {heading_lines[0]} labels the words below it, but this word has "
            "no heading; add one such as “# accepted”, or choose “none” as the label column",
            line=line_numbers[0],
        )
    return [headings[heading_lines[bisect_left(heading_lines, n) - 1]] for n in line_numbers]


def has_starred_words(words: list[str]) -> bool:
    """Return whether `*` occurs only as a prefix, of some but not all `words`."""
    starred = [word for word in words if "*" in word]
    return 0 < len(starred) < len(words) and all(
        word.rfind("*") == 0 and len(word) > 1 for word in starred
    )


def find_enclosing_mark(words: list[str]) -> str | None:
    """Return `/` or `'` if it encloses all of `words` and occurs nowhere else."""
    mark = words[0][:1] if words else ""
    if mark in ("/", "'") and all(w.count(mark) == 2 and w[0] == w[-1] == mark for w in words):
        return mark
    return None


def replace_empty_word_name(words: list[str], notices: list[str]) -> list[str]:
    """Replace a word such as `eps` by "" if most of its characters occur in no other word."""
    for name in filter(words.__contains__, EMPTY_WORD_NAMES):
        characters = set("".join(word for word in words if word != name))
        if characters and 2 * len(characters & set(name)) < len(set(name)):
            notices.append(f"{quote_excerpt(name)} alone is read as the empty word.")
            return ["" if word == name else word for word in words]
    return words
