"""MLRegTest's 16 classes of regular languages, and the inclusions between them."""

from typing import NamedTuple


class LanguageClass(NamedTuple):
    title: str
    definition: str


_ON_TIER = "{} once the neutral letters are erased."

CLASSES = {
    "SF": LanguageClass("star-free", "Built from letters by union, complement and concatenation."),
    "SL": LanguageClass(
        "strictly local", "Given by finitely many forbidden factors, prefixes and suffixes."
    ),
    "coSL": LanguageClass("co-strictly local", "The complement is strictly local."),
    "TSL": LanguageClass("tier-based strictly local", _ON_TIER.format("Strictly local")),
    "TcoSL": LanguageClass("tier-based co-strictly local", _ON_TIER.format("Co-strictly local")),
    "SP": LanguageClass("strictly piecewise", "Given by finitely many forbidden subsequences."),
    "coSP": LanguageClass("co-strictly piecewise", "The complement is strictly piecewise."),
    "LT": LanguageClass(
        "locally testable", "Decided by a word's two ends and which short factors occur in it."
    ),
    "TLT": LanguageClass("tier-based locally testable", _ON_TIER.format("Locally testable")),
    "PT": LanguageClass("piecewise testable", "Decided by which short subsequences occur."),
    "LTT": LanguageClass(
        "locally threshold testable",
        "Decided by a word's two ends and its short factors, counted up to a threshold.",
    ),
    "TLTT": LanguageClass(
        "tier-based locally threshold testable", _ON_TIER.format("Locally threshold testable")
    ),
    "PLT": LanguageClass(
        "piecewise locally testable",
        "Decided by a word's two ends and which short sequences of factors occur: dot-depth one.",
    ),
    "TPLT": LanguageClass(
        "tier-based piecewise locally testable", _ON_TIER.format("Piecewise locally testable")
    ),
    "Zp": LanguageClass("prime cyclic", "Decided by a weighted count of letters modulo a prime."),
    "Reg": LanguageClass("regular", "Accepted by a finite automaton."),
}

_COVERED_BY = {
    "SL": "TSL LT",
    "coSL": "TcoSL LT",
    "TSL": "TLT",
    "TcoSL": "TLT",
    "SP": "PT",
    "coSP": "PT",
    "LT": "TLT LTT",
    "TLT": "TLTT",
    "PT": "PLT",
    "LTT": "TLTT PLT",
    "TLTT": "TPLT",
    "PLT": "TPLT",
    "TPLT": "SF",
    "SF": "Reg",
    "Zp": "Reg",
}

INCLUSIONS = tuple(
    (lower, upper) for lower, uppers in _COVERED_BY.items() for upper in uppers.split()
)
"""The covering pairs (subclass, superclass), in topological order from the smallest classes."""
