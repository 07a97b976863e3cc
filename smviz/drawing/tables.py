"""The figure of a monoid's presentation."""

from itertools import accumulate

from smviz.algebra.monoid import Monoid
from smviz.drawing.figure import NODE_FONT_SIZE, Box, Diagram, Figure, Layout, Node
from smviz.drawing.text import abbreviate_texts, estimate_text_size

MAX_DRAWN_RULES = 120
ROW_HEIGHT, RULES_PER_COLUMN, MAX_NAME_LENGTH = 26, 20, 60


def build_presentation_figure(monoid: Monoid) -> Figure:
    """Build a grid of the first `MAX_DRAWN_RULES` rewriting rules, column by column."""
    rules, rule_count = monoid.compute_presentation(MAX_DRAWN_RULES)
    spell = monoid.alphabet.spell
    abbreviations = abbreviate_texts((spell(w) for rule in rules for w in rule), MAX_NAME_LENGTH)
    texts = [" = ".join(abbreviations[spell(w)] for w in rule) for rule in rules] or ["no rules"]
    row_count = min(len(texts), RULES_PER_COLUMN)
    texts += [""] * (-len(texts) % row_count)
    columns = [texts[start : start + row_count] for start in range(0, len(texts), row_count)]
    widths = [
        max(estimate_text_size(text, NODE_FONT_SIZE)[0] for text in column) + 14
        for column in columns
    ]
    nodes: list[Node] = []
    boxes = {}
    for column, width, right in zip(columns, widths, accumulate(widths), strict=True):
        for row, text in enumerate(column):
            boxes[len(nodes)] = Box(complex(right - width / 2, ROW_HEIGHT * row), width, ROW_HEIGHT)
            nodes.append(Node(len(nodes), text, "cell"))
    note = ""
    if len(rules) < rule_count:
        note = f"Showing the first {len(rules)} of {rule_count:,} rules."
    return Figure(Diagram(tuple(nodes)), Layout(boxes), note=note)
