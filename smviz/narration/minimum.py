"""Sentences about the smallest consistent model, and about a result's distance from it."""

from typing import NamedTuple

from smviz.core.sentence import format_count
from smviz.learning.model import MinimalMethod, MinimalSettings, Model

MODEL_NOUNS: dict[MinimalMethod, str] = {"minimal-monoid": "monoid", "minimal-dfa": "DFA"}
_STATE_NOUNS: dict[MinimalMethod, str] = {"minimal-monoid": "element", "minimal-dfa": "state"}


class ResultSize(NamedTuple):
    """The size of a learned model, and whether it is a DFA or a true monoid."""

    state_count: int
    is_valid: bool = True
    has_added_zero: bool = False

    @classmethod
    def from_model(cls, model: Model) -> "ResultSize":
        if not model.has_left_edges:
            return cls(len(model))
        is_monoid = model.cayley.verdict.is_monoid
        return cls(len(model), is_monoid, is_monoid and model.cayley.zero_added)


def describe_bounds(method: MinimalMethod, bounds: tuple[int, int]) -> str:
    """Return a sentence without its full stop. `bounds` are the lower and the upper bound."""
    lower, upper = bounds
    size = format_count(upper, _STATE_NOUNS[method])
    if lower < upper:
        size = f"between {lower:,} and {size}"
    return f"The smallest consistent {MODEL_NOUNS[method]} has {size}"


def describe_distance(size: ResultSize, bounds: tuple[int, int] | None) -> str:
    """Return text such as "10 states; the minimum is 5", or only the size if `bounds` is None."""
    text = format_count(size.state_count, "state")
    text += " and a zero" if size.has_added_zero else "" if size.is_valid else ", not a monoid"
    if bounds is None:
        return text
    lower, upper = bounds
    if lower < upper:
        return f"{text}; the minimum is at least {lower:,}"
    if size.is_valid and size.state_count + size.has_added_zero == lower:
        return f"{text}, which is the minimum"
    return f"{text}; the minimum is {lower:,}"


def name_minimal_model(model: Model) -> str:
    """Return a noun phrase for a model of `MinimalRun`. Only a proved one is "smallest"."""
    assert isinstance(model.settings, MinimalSettings)
    noun = "monoid" if model.has_left_edges else "DFA"
    if model.settings.is_minimal:
        return f"the smallest consistent {noun}"
    return f"a consistent {noun}, not proved minimal"
