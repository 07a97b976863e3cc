"""Line breaking for sentences, based on estimated text widths."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from smviz.core.sentence import Sentence, Term
from smviz.drawing.picture import TextLine
from smviz.drawing.text import abbreviate_texts, estimate_text_size

LEADING = 1.4
BOLD_WIDTH_FACTOR = 1.1  # width of bold text relative to regular text
MAX_TERM_LENGTH = 120


class Paragraph(NamedTuple):
    text: Sentence
    colour: str = "ink"
    scale: float = 1
    space_above: float = 0.6
    """The vertical space above the paragraph, in ems."""


def create_heading(text: str, scale: float = 1.15) -> Paragraph:
    return Paragraph((Term(text),), scale=scale, space_above=1.1)


def estimate_sentence_width(pieces: Iterable[str], size: int) -> float:
    return sum(
        estimate_text_size(p, size)[0] * (BOLD_WIDTH_FACTOR if isinstance(p, Term) else 1)
        for p in pieces
    )


_StyledCharacter = tuple[str, bool]  # a character and whether it belongs to a `Term`


def _group_characters(characters: Iterable[_StyledCharacter]) -> Sentence:
    runs = groupby(characters, lambda character: character[1])
    return tuple((Term if is_term else str)("".join(c for c, _ in run)) for is_term, run in runs)


def abbreviate_terms(sentences: Iterable[Sentence]) -> dict[str, str]:
    """Map each term of `sentences`, which are displayed together, to a distinct abbreviation."""
    terms = (piece for sentence in sentences for piece in sentence if isinstance(piece, Term))
    return abbreviate_texts(terms, MAX_TERM_LENGTH)


def _wrap_sentence(
    sentence: Sentence, abbreviations: Mapping[str, str], width: float, size: int
) -> Iterator[Sentence]:
    """Yield the lines of `sentence`, each at most `width` wide.

    Prefer a break at a space outside terms, then at any space, then between any characters.
    """
    characters = [
        (character, isinstance(piece, Term))
        for piece in sentence
        for character in (abbreviations[piece] if isinstance(piece, Term) else piece)
    ]
    while characters:
        line_width, end = 0.0, 0
        for character, is_term in characters:
            factor = BOLD_WIDTH_FACTOR if is_term else 1
            line_width += factor * estimate_text_size(character, size)[0]
            if line_width > width and end:
                break
            end += 1
        if end == len(characters):
            yield _group_characters(characters)
            return
        spaces = [m.start() for m in re.finditer(" ", "".join(c for c, _ in characters[: end + 1]))]
        break_index = max(
            (index for index in spaces if not characters[index][1]), default=0
        ) or max(spaces, default=0)
        yield _group_characters(characters[: break_index or end])
        characters = characters[break_index + 1 if break_index else end :]


def typeset_paragraphs(paragraphs: Iterable[Paragraph], width: float, size: int) -> list[TextLine]:
    """Lay out `paragraphs` in a column of `width` whose top left corner is the origin."""
    lines: list[TextLine] = []
    y = 0.0
    paragraphs = list(paragraphs)
    abbreviations = abbreviate_terms(paragraph.text for paragraph in paragraphs)
    for text, colour, scale, space in paragraphs:
        font_size = round(size * scale)
        if lines:
            y += space * size
        for line in _wrap_sentence(text, abbreviations, width, font_size):
            lines.append(
                TextLine(line, 1j * (y + LEADING * font_size / 2), width, colour, font_size)
            )
            y += LEADING * font_size
    return lines


def compute_text_height(lines: list[TextLine]) -> float:
    return lines[-1].start.imag + LEADING * lines[-1].size / 2 if lines else 0


def fit_paragraphs(
    paragraphs: list[Paragraph], width: float, height: float, size: int
) -> list[TextLine]:
    """Typeset `paragraphs` within `width` and `height`, shrinking the font, then truncating."""
    for font_size in range(size, round(0.6 * size), -1):
        lines = typeset_paragraphs(paragraphs, width, font_size)
        if compute_text_height(lines) <= height:
            return lines
    *visible_lines, last = (line for line in lines if compute_text_height([line]) <= height)
    return [*visible_lines, last._replace(pieces=("… (the rest does not fit)",), colour="faint")]
