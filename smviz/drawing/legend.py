"""Legends for the node shapes and line styles of figures."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smviz.drawing.figure import (
    SMALL_FONT_SIZE,
    Arrow,
    Box,
    Figure,
    HighlightRole,
    Node,
    Route,
)
from smviz.drawing.figure_renderer import FigureRenderer
from smviz.drawing.marks import draw_mark
from smviz.drawing.picture import Primitive, TextLine
from smviz.drawing.text import estimate_text_size


class LegendSymbol(NamedTuple):
    """A symbol of any appearance."""

    draw: Callable[[complex], Sequence[Primitive]]
    """Returns the primitives around the given centre."""
    width: float


LegendEntry = tuple[Node | Arrow | LegendSymbol, str]

ENTRY_GAP = 14


def _create_mark_symbol(role: HighlightRole) -> LegendSymbol:
    def draw_symbol(centre: complex) -> list[Primitive]:
        box = Box(centre, 12, 12)
        primitives = draw_mark(box, role, 5)
        FigureRenderer(primitives.append).draw_node(Node(0, ""), box)
        return primitives

    return LegendSymbol(draw_symbol, 26)


def _draw_stub_symbol(centre: complex) -> list[Primitive]:
    primitives: list[Primitive] = []
    FigureRenderer(primitives.append).draw_chip(Box(centre, 24, 15), "+n", "faint", filled=False)
    return primitives


_FIGURE_ENTRIES: dict[str, LegendEntry] = {
    "red": (Node(0, "", colour="red"), "red"),
    "blue": (Node(0, "", colour="blue"), "blue"),
    "accepting": (Node(0, "", "accepting"), "accepting"),
    "rejecting": (Node(0, "", "rejecting"), "rejecting"),
    "unlabelled": (Node(0, ""), "unlabelled"),
    "right": (Arrow(0, 0, "", "right"), "·a append"),
    "left": (Arrow(0, 0, "", "left"), "a· prepend"),
    "both": (Arrow(0, 0, "", "both"), "both"),
    "missing": (Arrow(0, 0, "", "missing"), "not learned: sent to the zero"),
    "stub": (LegendSymbol(_draw_stub_symbol, 24), "hidden"),
    "trial": (_create_mark_symbol("trial"), "pair"),
    "conflict": (_create_mark_symbol("conflict"), "conflict"),
    "selected": (_create_mark_symbol("selected"), "selected"),
}


def _list_signs(figure: Figure) -> set[str]:
    signs: set[str] = set()
    highlights = figure.highlights
    for node in figure.diagram.nodes:
        signs |= {node.colour, node.shape, highlights.nodes.get(node.key, "")}
        if node.hidden_successor_count:
            signs.add("stub")
        if node.key == highlights.selected:
            signs.add("selected")
    # An automaton's edges are solid too, but their labels have no dot that needs explaining.
    return signs | {
        arrow.stroke
        for arrow in figure.diagram.arrows
        if arrow.stroke != "right" or arrow.label.startswith("·")
    }


def compute_figure_legend(*figures: Figure) -> list[LegendEntry]:
    """Return the entries for the signs that occur in at least one of `figures`."""
    signs = {sign for figure in figures for sign in _list_signs(figure)}
    return [entry for sign, entry in _FIGURE_ENTRIES.items() if sign in signs]


def merge_legends(legends: Iterable[Sequence[LegendEntry]]) -> list[LegendEntry]:
    """Return the first entry of each text, in an order that agrees with every legend's."""
    merged: list[LegendEntry] = []
    for legend in legends:
        index = len(merged)
        for entry in reversed(legend):
            texts = [text for _, text in merged]
            if entry[1] in texts:
                index = texts.index(entry[1])
            else:
                merged.insert(index, entry)
    return merged


def build_legend_row(
    entries: Sequence[LegendEntry], measure: Callable[[str], float] | None = None
) -> tuple[list[Primitive], float]:
    """Return the primitives of a legend row that starts at the origin, and the row's width.

    `measure` returns the width of a string; by default the width is estimated.
    """
    primitives: list[Primitive] = []
    renderer = FigureRenderer(primitives.append)
    x = float(ENTRY_GAP)
    for symbol, text in entries:
        width = 30 if isinstance(symbol, Arrow) else 20
        if isinstance(symbol, LegendSymbol):
            width = round(symbol.width)
        box = Box(x + width / 2, 16, 16)
        if isinstance(symbol, LegendSymbol):
            primitives += symbol.draw(box.centre)
        elif isinstance(symbol, Node):
            renderer.draw_node(symbol, box)
        else:
            renderer.draw_arrow(
                symbol, Route(np.linspace(x, x + width, 8, dtype=np.complex128), box)
            )
        text_width = measure(text) if measure else estimate_text_size(text, SMALL_FONT_SIZE)[0]
        primitives.append(TextLine((text,), x + width + 5, text_width, "faint", SMALL_FONT_SIZE))
        x += width + 5 + text_width + ENTRY_GAP
    return primitives, x
