"""The names that each setting accepts, with their descriptions."""

from collections.abc import Mapping

from smviz.core.errors import InputError

HEURISTICS = {
    "edsm": "labelled states before, minus labelled states after",
    "frequency": "no score: the most frequent compatible red state wins",
    "future": "agreements in label, or in the label that all traces through a state share",
    "states-merged": "states before, minus states after",
}
STANDARD_HEURISTICS = {
    "k-tails": "no score: two states must have the same sequences of at most k events",
    "likelihood": "the p-value of a likelihood-ratio test of the whole merge",
    "aic": "the decrease in Akaike's information criterion, which must be positive",
    "overlap": "edges that both states have, minus edges that only the red side has",
}
"""The built-in heuristics that are hooks, unlike `HEURISTICS`, which the fold itself scores."""
ALL_HEURISTICS = HEURISTICS | STANDARD_HEURISTICS
UNSCORED_HEURISTICS = "frequency", "k-tails"
CHECKS = {
    "labels": "never join an accepting and a rejecting state, or two red states",
    "alergia": "also require that joined states have alike frequencies",
}
ORDERS = {
    "paper": "take the most frequent blue state",
    "rpni": "take blue and red states in shortlex order, and the first compatible red",
    "edsm": "promote a blue state with no legal merge, or else commit the best merge of all",
}


def require_choice(name: str, value: object, choices: Mapping[str, object]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"there is no {name} “{value}”; choose {', '.join(choices)}")
