"""Twelve varieties that identities define, and their inclusions with MLRegTest's classes."""

from graphlib import TopologicalSorter
from typing import Literal, NamedTuple

from smviz.algebra.classes import CLASSES, INCLUSIONS, LanguageClass


class Variety(NamedTuple):
    title: str
    languages: str
    """The name of the languages or of their logic."""
    definition: str
    identity: str
    over: Literal["M", "S"] = "M"


VARIETIES = {
    "aperiodic": Variety("aperiodic", "star-free, FO[<]", CLASSES["SF"].definition, "x^ω x = x^ω"),
    "commutative": Variety(
        "commutative", "by letter counts", "The order of the letters is irrelevant.", "x y = y x"
    ),
    "idempotent": Variety(
        "idempotent", "bands", "Repeating a factor never changes membership.", "x x = x"
    ),
    "group": Variety(
        "group", "group languages", "Every letter permutes the minimal DFA's states.", "x^ω = 1"
    ),
    "r_trivial": Variety(
        "R-trivial",
        "left deterministic",
        "The minimal DFA never returns to a state that it has left.",
        "(x y)^ω x = (x y)^ω",
    ),
    "l_trivial": Variety(
        "L-trivial",
        "right deterministic",
        "The reversed language is R-trivial.",
        "y (x y)^ω = (x y)^ω",
    ),
    "j_trivial": Variety(
        "J-trivial",
        "piecewise testable, BΣ₁[<]",
        CLASSES["PT"].definition,
        "(x y)^ω x = (x y)^ω = y (x y)^ω",
    ),
    "da": Variety(
        "DA",
        "unambiguous polynomials, FO²[<]",
        "Definable in first-order logic with two variables.",
        "(x y)^ω x (x y)^ω = (x y)^ω",
    ),
    "definite": Variety(
        "definite", "by a suffix", "Decided by a suffix of bounded length.", "y x^ω = x^ω", "S"
    ),
    "reverse_definite": Variety(
        "reverse definite",
        "by a prefix",
        "Decided by a prefix of bounded length.",
        "x^ω y = x^ω",
        "S",
    ),
    "generalized_definite": Variety(
        "generalized definite",
        "by both ends",
        "Decided by a prefix and a suffix of bounded length.",
        "x^ω y x^ω = x^ω",
        "S",
    ),
    "nilpotent": Variety(
        "nilpotent",
        "finite or cofinite",
        "The language or its complement is finite.",
        "y x^ω = x^ω = x^ω y",
        "S",
    ),
}

EQUAL_CLASSES = {"aperiodic": "SF", "j_trivial": "PT"}
"""The varieties that are among `CLASSES`."""

ALL_CLASSES = CLASSES | {
    key: LanguageClass(variety.title, variety.definition)
    for key, variety in VARIETIES.items()
    if key not in EQUAL_CLASSES
}
"""`CLASSES` and the other ten varieties."""

_COVERED_BY = {
    "nilpotent": "definite reverse_definite PT",
    "definite": "SL coSL generalized_definite l_trivial",
    "reverse_definite": "SL coSL generalized_definite r_trivial",
    "generalized_definite": "LT da",
    "PT": "l_trivial r_trivial",
    "l_trivial": "da",
    "r_trivial": "da",
    "idempotent": "da",
    "da": "SF",
    "Zp": "commutative group",
    "commutative": "Reg",
    "group": "Reg",
}

_PAIRS = [
    *(pair for pair in INCLUSIONS if pair[0] != "Zp"),
    *((lower, upper) for lower, uppers in _COVERED_BY.items() for upper in uppers.split()),
]
_SUBCLASSES = {name: [lower for lower, upper in _PAIRS if upper == name] for name in ALL_CLASSES}

ALL_INCLUSIONS = tuple(
    (lower, upper)
    for upper in TopologicalSorter(_SUBCLASSES).static_order()
    for lower in _SUBCLASSES[upper]
)
"""The covering pairs (subclass, superclass) of `ALL_CLASSES`, in topological order."""
