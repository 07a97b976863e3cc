"""The likelihood ratio, AIC, overlap and k-tails, as hooks that a user could have written.

The definitions are FlexFringe's. An event of a state is a letter on one side, or stopping.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from smviz.core.arrays import Floats
from smviz.learning.blue_fringe.heuristic_interface import HeuristicPair, HeuristicState
from smviz.learning.blue_fringe.parameters import Hook, Parameter

Pairs = list[HeuristicPair]
TOLERANCE = 1e-9  # the counts of an interfix graph are sums of fractions
SCORE_SCALE = 1e6  # scores are rounded, so that rounding errors cannot break a tie
REJECTED = -1

ALPHA: Any = Parameter(0.001, "Refuse a merge whose p-value is below this", 0, 1)
STATE_COUNT: Any = Parameter(10.0, "Ignore a pair in which a state is less frequent than this", 0)
SYMBOL_COUNT: Any = Parameter(5.0, "Pool the events that are less frequent than this", 0)
CORRECTION: Any = Parameter(1.0, "Add this to the count of each event and pool", 0)
# AIC refuses a merge that saves no parameter, so by default it counts every state and event.
AIC_STATE_COUNT: Any = replace(STATE_COUNT, default=0.0)
AIC_SYMBOL_COUNT: Any = replace(SYMBOL_COUNT, default=0.0)
AIC_CORRECTION: Any = replace(CORRECTION, default=0.0)
STOPPING: Any = Parameter(True, "Count stopping as an event")
FREQUENT_STATE: Any = Parameter(25.0, "A state this frequent cannot gain a frequent edge", 0)
FREQUENT_SYMBOL: Any = Parameter(10.0, "The frequency from which an edge is frequent", 0)
TAIL_LENGTH: Any = Parameter(2, "The maximum length of the tails that must be equal", 0, 1000)


def read_counts(state: HeuristicState, previous: int, merged_counts: Floats) -> Floats:
    """Return the counts of `state` after the trial's earlier unions: by action, then the stops.

    Row i of `merged_counts` has those of the kept state after pair i. `previous` is the latest pair
    that kept `state`, or -1.
    """
    if previous >= 0:
        row: Floats = merged_counts[previous]
        return row
    counts = np.empty(merged_counts.shape[1])
    for side in range(state.side_count):
        for letter in range(state.letter_count):
            counts[side * state.letter_count + letter] = state.get_count(letter, side)
    counts[-1] = state.stops
    return counts


def allocate_merged_counts(pairs: Pairs) -> Floats:
    state = pairs[0].first
    return np.empty((len(pairs), state.side_count * state.letter_count + 1))


def merge_counts(pairs: Pairs, index: int, merged_counts: Floats) -> tuple[Floats, Floats]:
    """Return the counts of the two states of `pairs[index]`, and store their sum."""
    pair = pairs[index]
    first = read_counts(pair.first, pair.first_previous, merged_counts)
    second = read_counts(pair.second, pair.second_previous, merged_counts)
    for event in range(len(first)):
        merged_counts[index, event] = first[event] + second[event]
    return first, second


def compute_mixing_loss(first: float, second: float) -> float:
    """Return (a + b) ln(a + b) - a ln a - b ln b for the counts a = `first` and b = `second`."""
    if first <= 0 or second <= 0:
        return 0.0
    return first * math.log1p(second / first) + second * math.log1p(first / second)


def compute_pair_loss(
    first: Floats,
    second: Floats,
    state_count: float,
    symbol_count: float,
    correction: float,
    stopping: bool,
) -> tuple[float, int]:
    """Return the log-likelihood and the number of parameters that joining two states loses.

    An event that is rare in either state goes to that state's pool, and so to both pools if it is
    rare in both. A letter that `first` lacks goes only to the pool of `first`.
    """
    state_count, symbol_count = state_count - TOLERANCE, symbol_count - TOLERANCE
    first_sum = second_sum = 0.0  # without pools and corrections
    first_total = second_total = 0.0  # of the bins that are tested
    event_loss, parameter_count = 0.0, 0
    pools = np.zeros((2, 2))  # by the state in which the event is rare, then by state
    for event in range(len(first) if stopping else len(first) - 1):
        a, b = float(first[event]), float(second[event])
        if a + b == 0:
            continue
        first_sum, second_sum = first_sum + a, second_sum + b
        if a > 0 and b > 0:
            parameter_count += 1
        is_missing_letter = a == 0 and event < len(first) - 1
        if is_missing_letter or a < symbol_count:
            pools[0, 0] += a
            pools[0, 1] += b
        if not is_missing_letter and b < symbol_count:
            pools[1, 0] += a
            pools[1, 1] += b
        if not is_missing_letter and min(a, b) >= symbol_count:
            first_total, second_total = first_total + a + correction, second_total + b + correction
            event_loss += compute_mixing_loss(a + correction, b + correction)
    first_divisor, second_divisor = first_total, second_total
    for pool in range(2):
        a, b = float(pools[pool, 0]), float(pools[pool, 1])
        if a + b == 0:
            continue
        first_divisor += a + correction
        second_divisor += b + correction
        if a > 0 and b > 0:
            parameter_count += 1
        if max(a, b) >= symbol_count:
            first_total, second_total = first_total + a + correction, second_total + b + correction
            event_loss += compute_mixing_loss(a + correction, b + correction)
    if min(first_sum, second_sum, first_divisor, second_divisor) < state_count:
        return 0.0, 0
    if min(first_divisor, second_divisor) == 0:
        return 0.0, 0
    state_loss = first_total * math.log1p(second_divisor / first_divisor)
    state_loss += second_total * math.log1p(first_divisor / second_divisor)
    return state_loss - event_loss, parameter_count


def compute_loss(
    pairs: Pairs, state_count: float, symbol_count: float, correction: float, stopping: bool
) -> tuple[float, int]:
    """Return the log-likelihood and the number of parameters that the whole merge loses."""
    merged_counts = allocate_merged_counts(pairs)
    loss, parameter_count = 0.0, 0
    for index in range(len(pairs)):
        first, second = merge_counts(pairs, index, merged_counts)
        pair_loss, pair_parameter_count = compute_pair_loss(
            first, second, state_count, symbol_count, correction, stopping
        )
        loss, parameter_count = loss + pair_loss, parameter_count + pair_parameter_count
    return loss, parameter_count


def compute_p_value(loss: float, degrees: int) -> float:
    """Return the probability that a χ² variable with `degrees` of freedom exceeds 2 `loss`."""
    if loss < TOLERANCE:
        return 1.0
    probability = math.erfc(math.sqrt(loss)) if degrees % 2 else 0.0
    for index in range(degrees // 2):
        power = index + degrees % 2 / 2
        probability += math.exp(power * math.log(loss) - loss - math.lgamma(power + 1))
    return min(probability, 1.0)


def round_score(score: float) -> float:
    return math.floor(score * SCORE_SCALE + 0.5) / SCORE_SCALE


def score_likelihood_ratio(
    pairs: Pairs,
    alpha: float = ALPHA,
    state_count: float = STATE_COUNT,
    symbol_count: float = SYMBOL_COUNT,
    correction: float = CORRECTION,
    stopping: bool = STOPPING,
) -> float:
    loss, parameter_count = compute_loss(pairs, state_count, symbol_count, correction, stopping)
    p_value = compute_p_value(loss, parameter_count)
    return round_score(p_value) if p_value >= alpha else -math.inf


def score_aic(
    pairs: Pairs,
    state_count: float = AIC_STATE_COUNT,
    symbol_count: float = AIC_SYMBOL_COUNT,
    correction: float = AIC_CORRECTION,
    stopping: bool = STOPPING,
) -> float:
    loss, parameter_count = compute_loss(pairs, state_count, symbol_count, correction, stopping)
    decrease = round_score(2 * (parameter_count - loss))
    return decrease if parameter_count > 0 and decrease > 0 else -math.inf


def count_continuing_traces(state: HeuristicState, previous: int, merged: Floats) -> float:
    """Return the frequency of the traces that leave `state` and are not rejected.

    `previous` and `merged` are as for `read_counts`.
    """
    if previous >= 0:
        return float(merged[previous])
    rejected_count = state.get_frequency(REJECTED) - state.get_stops(REJECTED)
    return state.frequency - state.stops - rejected_count


def score_overlap(
    pairs: Pairs, state_count: float = FREQUENT_STATE, symbol_count: float = FREQUENT_SYMBOL
) -> float:
    merged_counts, merged_totals = allocate_merged_counts(pairs), np.empty(len(pairs))
    state_count, symbol_count = state_count - TOLERANCE, symbol_count - TOLERANCE
    overlap = 0.0
    for index in range(len(pairs)):
        pair = pairs[index]
        first, second = merge_counts(pairs, index, merged_counts)
        first_total = count_continuing_traces(pair.first, pair.first_previous, merged_totals)
        second_total = count_continuing_traces(pair.second, pair.second_previous, merged_totals)
        merged_totals[index] = first_total + second_total
        for action in range(len(first) - 1):
            a, b = first[action], second[action]
            if a == 0 < b and b >= symbol_count and first_total >= state_count:
                return -math.inf
            if b == 0 < a and a >= symbol_count and second_total >= state_count:
                return -math.inf
            if a > 0:
                overlap += 1 if b > 0 else -1
    return overlap


def have_equal_tails(pairs: Pairs, k: int = TAIL_LENGTH, stopping: bool = STOPPING) -> bool:
    """Return whether the same sequences of at most `k` events leave the states of `pairs[0]`."""
    level = [(pairs[0].first, pairs[0].second)]
    for remaining_length in range(k, 0, -1):
        next_level, visited = level[:0], {(-1, -1)}
        for first, second in level:
            if stopping and (first.stops > 0) != (second.stops > 0):
                return False
            for side in range(first.side_count):
                for letter in range(first.letter_count):
                    if first.has_edge(letter, side) != second.has_edge(letter, side):
                        return False
                    if remaining_length > 1 and first.has_edge(letter, side):
                        a, b = first.get_successor(letter, side), second.get_successor(letter, side)
                        if a.id != b.id and (a.id, b.id) not in visited:
                            visited.add((a.id, b.id))
                            next_level.append((a, b))
        level = next_level
    return True


STANDARD_HOOKS: dict[str, dict[str, Hook]] = {
    "likelihood": {"score": score_likelihood_ratio},
    "aic": {"score": score_aic},
    "overlap": {"score": score_overlap},
    "k-tails": {"compatible": have_equal_tails},
}
