"""Label size estimates without font metrics, wrapping and abbreviation.

Renderers shrink any text that still overflows its estimated size.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from os.path import commonprefix

from smviz.drawing.figure import NODE_FONT_SIZE, SMALL_FONT_SIZE, Node

MAX_LINE_LENGTH = 12  # characters per line of a node label


@lru_cache(4096)
def estimate_text_size(text: str, font_size: int) -> tuple[float, float]:
    def estimate_em_width(character: str) -> float:
        if character in " ·.,:;|!'iljft()":
            return 0.38
        is_wide = character in "mwMW@%★✓✕…" or unicodedata.east_asian_width(character) in "WF"
        return 1.0 if is_wide else 0.74 if character.isupper() else 0.64

    lines = text.split("\n")
    return font_size * max(
        sum(map(estimate_em_width, line)) for line in lines
    ), 1.2 * font_size * len(lines)


def estimate_node_size(node: Node) -> tuple[float, float]:
    width, height = estimate_text_size(node.label, NODE_FONT_SIZE)
    if node.detail:
        detail_size = estimate_text_size(node.detail, SMALL_FONT_SIZE - 1)
        width, height = max(width, detail_size[0]), height + detail_size[1]
    height += 14
    return round(max(width + (16 if height < 40 else 24), height)), round(height)


def wrap_label(word: str) -> str:
    """Wrap `word` into at most three lines, eliding the middle if it is longer."""
    if len(word) <= MAX_LINE_LENGTH:
        return word
    if " " in word:
        lines: list[str] = []
        for symbol in word.split(" "):
            if lines and len(lines[-1]) + len(symbol) < MAX_LINE_LENGTH:
                lines[-1] += " " + symbol
            else:
                lines.append(symbol)
    else:
        width = min(
            MAX_LINE_LENGTH, -(-len(word) // (2 if len(word) <= 2 * MAX_LINE_LENGTH else 3))
        )
        lines = [word[index : index + width] for index in range(0, len(word), width)]
    lines = [lines[0], lines[1] + "…", lines[-1]] if len(lines) > 3 else lines
    return "\n".join(map(elide_text, lines))


def elide_text(text: str, limit: int = 2 * MAX_LINE_LENGTH) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def abbreviate_texts(texts: Iterable[str], limit: int = 2 * MAX_LINE_LENGTH) -> dict[str, str]:
    """Map each text to an abbreviation that no other text in `texts` has.

    Texts that `elide_text` would make equal keep the characters around their first differences, and
    can then exceed `limit`. If that is not enough, each ellipsis states the omitted length.
    """
    groups: dict[str, list[str]] = defaultdict(list)
    for text in sorted(set(texts)):
        groups[elide_text(text, limit)].append(text)
    abbreviations = {}
    for abbreviation, group in groups.items():
        if len(group) == 1:
            abbreviations[group[0]] = abbreviation
            continue
        indices = sorted({len(commonprefix(pair)) for pair in pairwise(group)})  # noqa: RUF071
        for ellipsis in "…", "…[{} more]…":
            excerpts = [_elide_around(text, indices, limit // 4 + 1, ellipsis) for text in group]
            if len(set(excerpts)) == len(group):
                break
        abbreviations.update(zip(group, excerpts, strict=True))
    return abbreviations


def _elide_around(text: str, indices: list[int], radius: int, ellipsis: str) -> str:
    """Keep both ends of `text` and `radius` characters around each of the sorted `indices`."""
    pieces, end = [], 0
    for index in 0, *indices, len(text):
        start = min(index, len(text)) - radius
        if start > end:
            pieces.append(ellipsis.format(start - end))
        pieces.append(text[max(start, end) : index + radius])
        end = max(end, index + radius)
    return "".join(pieces)
