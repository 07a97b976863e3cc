"""The legends below an exported figure: its symbols, and the aliases that its labels use."""

import re
from collections.abc import Iterable, Sequence

from smviz.core.sentence import Term
from smviz.drawing.legend import LegendEntry, build_legend_row
from smviz.drawing.picture import Layer, Picture, TextLine, flatten_groups
from smviz.drawing.typesetting import estimate_sentence_width

LEGEND_ROW_HEIGHT, ALIAS_ROW_HEIGHT = 26, 18  # pixels
ALIAS_FONT_SIZE, ALIAS_COLUMN_GAP = 13, 24
Alias = tuple[str, str]
"""A short name, and the symbol that it stands for."""


def build_legend_layer(
    entries: Sequence[LegendEntry], centre: complex, max_width: float, max_zoom: float = 1
) -> Layer:
    """Return one row of `entries`, which shrinks to fit `max_width`."""
    primitives, width = build_legend_row(entries)
    zoom = min(max_width / width, max_zoom)
    return Layer(list(flatten_groups(primitives)), centre - zoom * width / 2, zoom)


def draw_legend(entries: Sequence[LegendEntry], max_width: float) -> Picture:
    """Draw `entries` in the fewest rows of equal length that fit `max_width`."""
    rows: list[Sequence[LegendEntry]] = []
    width = 0.0
    for row_count in range(1, len(entries) + 1):
        length = -(-len(entries) // row_count)
        rows = [entries[start : start + length] for start in range(0, len(entries), length)]
        width = max(build_legend_row(row)[1] for row in rows)
        if width <= max_width:
            break
    layers = [
        build_legend_layer(row, complex(width / 2, (index + 0.5) * LEGEND_ROW_HEIGHT), width)
        for index, row in enumerate(rows)
    ]
    return Picture(width, len(rows) * LEGEND_ROW_HEIGHT, layers)


def filter_used_aliases(aliases: Iterable[Alias], texts: Iterable[str]) -> list[Alias]:
    """Return the distinct `aliases` whose short name is a token of one of `texts`."""
    tokens = {token for text in texts for token in re.split(r"[\s,()·…⁰¹²³⁴-⁹]+", text)}
    return [alias for alias in dict.fromkeys(aliases) if alias[0] in tokens]


def draw_aliases(aliases: Sequence[Alias], max_width: float) -> Picture:
    """Draw `aliases` in alphabetical order, in as many columns as fit `max_width`."""
    if not aliases:
        return Picture(0, 0, [])
    sentences = [(Term(name), f" = {symbol}") for name, symbol in sorted(aliases)]
    text_width = max(estimate_sentence_width(pieces, ALIAS_FONT_SIZE) for pieces in sentences)
    pitch = text_width + ALIAS_COLUMN_GAP
    row_count = -(-len(sentences) // max(int(max_width // pitch), 1))
    lines = []
    for index, pieces in enumerate(sentences):
        column, row = divmod(index, row_count)
        start = complex(column * pitch + ALIAS_COLUMN_GAP / 2, (row + 0.5) * ALIAS_ROW_HEIGHT)
        lines.append(TextLine(pieces, start, text_width, "ink", ALIAS_FONT_SIZE))
    width = pitch * -(-len(sentences) // row_count)
    return Picture(width, row_count * ALIAS_ROW_HEIGHT, [Layer(lines)])
