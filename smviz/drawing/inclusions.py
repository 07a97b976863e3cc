"""MLRegTest's classes and the varieties as one inclusion diagram."""

from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from smviz.algebra.classes.answer import MembershipAnswer
from smviz.algebra.classes.varieties import ALL_CLASSES, ALL_INCLUSIONS
from smviz.drawing.figure import (
    NODE_FONT_SIZE,
    Arrow,
    Box,
    Diagram,
    Figure,
    Highlights,
    Layout,
    Node,
    Route,
)
from smviz.drawing.text import estimate_text_size

CLASS_NAMES = list(ALL_CLASSES)
MEMBERSHIP_SYMBOLS = {True: "✓", False: "✕", None: "?"}
CLASS_ROWS: dict[int, dict[str, tuple[int, str]]] = {  # by y coordinate: x and the label
    0: {"Reg": (800, "regular (Reg)")},
    58: {
        "SF": (570, "star-free (SF)\naperiodic, FO[<]"),
        "commutative": (830, "commutative\nby letter counts"),
        "group": (1005, "group\nlanguages"),
    },
    124: {
        "TPLT": (350, "tier-based piecewise\nlocally testable (TPLT)"),
        "Zp": (920, "prime cyclic\n(Zp)"),
    },
    192: {
        "TLTT": (210, "tier-based locally\nthreshold testable (TLTT)"),
        "PLT": (500, "piecewise locally testable\n(PLT), dot-depth one"),
    },
    260: {
        "TLT": (170, "tier-based locally\ntestable (TLT)"),
        "LTT": (425, "locally threshold\ntestable (LTT)"),
    },
    328: {
        "TSL": (70, "tier-based strictly\nlocal (TSL)"),
        "TcoSL": (274, "tier-based co-strictly\nlocal (TcoSL)"),
        "LT": (468, "locally testable\n(LT)"),
        "da": (760, "unambiguous polynomials\nDA, FO²[<]"),
    },
    408: {
        "SL": (75, "strictly local\n(SL)"),
        "coSL": (240, "co-strictly local\n(coSL)"),
        "generalized_definite": (440, "generalized definite\nby both ends"),
        "l_trivial": (668, "L-trivial\nright deterministic"),
        "r_trivial": (845, "R-trivial\nleft deterministic"),
        "idempotent": (1005, "idempotent\nbands"),
    },
    512: {
        "definite": (220, "definite\nby a suffix"),
        "reverse_definite": (420, "reverse definite\nby a prefix"),
        "PT": (720, "piecewise testable (PT)\nJ-trivial, BΣ₁[<]"),
    },
    582: {
        "nilpotent": (380, "finite or cofinite\nnilpotent"),
        "SP": (720, "strictly piecewise\n(SP)"),
        "coSP": (930, "co-strictly piecewise\n(coSP)"),
    },
}
_BENDS = {("PT", "PLT"): [560 + 468j, 560 + 240j]}
_PORT_SPACING = 22


def _format_label(member: bool | None, label: str) -> str:
    return f"{MEMBERSHIP_SYMBOLS[member]} {label}"


@cache
def _compute_layout() -> Layout:
    boxes = {}
    for y, row in CLASS_ROWS.items():
        for name, (x, label) in row.items():
            width, height = estimate_text_size(_format_label(True, label), NODE_FONT_SIZE)
            boxes[name] = Box(complex(x, y), 0.92 * width + 14, height + 7)

    def compute_port(name: str, other: str, side: int) -> complex:
        """Spread the edges on the top (`side` -1) or the bottom (1) by their other ends."""
        others = [pair[side < 0] for pair in ALL_INCLUSIONS if pair[side > 0] == name]
        others.sort(key=lambda neighbour: boxes[neighbour].centre.real)
        offset = (others.index(other) - (len(others) - 1) / 2) * _PORT_SPACING
        offset += 0.15 * (boxes[other].centre - boxes[name].centre).real
        limit = boxes[name].width / 2 - 8
        return boxes[name].centre + complex(
            min(max(offset, -limit), limit), side * boxes[name].height / 2
        )

    routes = []
    for lower, upper in ALL_INCLUSIONS:
        start, end = compute_port(lower, upper, -1), compute_port(upper, lower, 1)
        corners = [start, *_BENDS.get((lower, upper), ()), end]
        points = np.concatenate(
            [np.linspace(*pair, 24, dtype=np.complex128) for pair in pairwise(corners)]
        )
        routes.append(Route(points, Box(start, 0, 0)))
    return Layout({key: boxes[name] for key, name in enumerate(CLASS_NAMES)}, tuple(routes))


def build_inclusion_figure(
    answers: Mapping[str, MembershipAnswer], selected_class: str | None
) -> Figure:
    """Build the inclusion diagram of `ALL_CLASSES`, marked with the membership `answers`.

    A node's key is its index in `CLASS_NAMES`. Arrows point to the larger class.
    """
    labels = {name: label for row in CLASS_ROWS.values() for name, (_, label) in row.items()}
    nodes = tuple(
        Node(
            key,
            _format_label(answers[name].member, labels[name]),
            "component",
            "member" if answers[name].member else "white",
            tooltip=f"{language_class.title}\n{language_class.definition}",
        )
        for key, (name, language_class) in enumerate(ALL_CLASSES.items())
    )
    pairs = [
        (CLASS_NAMES.index(lower), CLASS_NAMES.index(upper)) for lower, upper in ALL_INCLUSIONS
    ]
    selected = CLASS_NAMES.index(selected_class) if selected_class else None
    highlights = Highlights(
        arrows={pair: "selected" for pair in pairs if selected in pair}, selected=selected
    )
    arrows = tuple(Arrow(*pair, "", "right") for pair in pairs)
    return Figure(Diagram(nodes, arrows), _compute_layout(), highlights)
