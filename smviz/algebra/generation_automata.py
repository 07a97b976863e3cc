"""Seeded random DFAs, drawn as in the Abbadingo One competition (Lang et al., 1998)."""

import math
import random

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Alphabet
from smviz.core.arguments import require_integer
from smviz.core.cancelling import checkpoint

MAX_RANDOM_STATES = 4096
MAX_RANDOM_SYMBOLS = 256


def check_random_size(state_count: int, symbol_count: int) -> None:
    """Raise `InputError` or `TypeError` unless `random_automaton` accepts these sizes."""
    require_integer("state_count", state_count, 2, MAX_RANDOM_STATES)
    require_integer("symbol_count", symbol_count, 2, MAX_RANDOM_SYMBOLS)


def _compute_node_count(state_count: int, symbol_count: int) -> int:
    """Return the size of a random graph in which about `state_count` nodes are reachable."""
    if symbol_count == 2:
        return 5 * state_count // 4
    reachable_fraction = 1.0
    for _ in range(20):  # converges to the positive solution of x = 1 - exp(-symbol_count * x)
        reachable_fraction = -math.expm1(-symbol_count * reachable_fraction)
    return round(state_count / reachable_fraction)


def compute_abbadingo_length(state_count: int) -> int:
    """Return the maximum word length in Abbadingo One for a target of `state_count` states."""
    return round(2 * math.log2(state_count)) + 3


def random_automaton(state_count: int, symbol_count: int = 2, seed: int = 0) -> Automaton:
    """Draw a random minimal DFA with about `state_count` states.

    Every transition has a uniform target, and every state accepts with probability 1/2. A draw is
    repeated if its minimal DFA has under 3/4 of `state_count` states. Over two symbols it is also
    repeated unless its depth is 2 log2(`state_count`) - 2, rounded, as in Abbadingo One.

    Parameters
    ----------
    state_count
        The nominal size, from 2 to 4,096.
    symbol_count
        The alphabet size, from 2 to 256. The symbols are "0", "1" and so on.
    seed
        A non-negative integer that determines the draw.

    Returns
    -------
    Automaton

    Raises
    ------
    InputError
        If an argument is out of range.
    TypeError
        If an argument is not an integer.
    """
    check_random_size(state_count, symbol_count)
    require_integer("seed", seed, 0)
    alphabet = Alphabet.from_symbols(map(str, range(symbol_count)))
    node_count = _compute_node_count(state_count, symbol_count)
    required_depth = max(round(2 * math.log2(state_count)) - 2, min(state_count - 1, 2))
    draw_float = random.Random(int(seed)).random  # stable across Python versions
    while True:
        checkpoint()
        floats = np.array([draw_float() for _ in range(node_count * (symbol_count + 1))])
        table = (floats[node_count:] * node_count).astype(np.int32).reshape(node_count, -1)
        automaton = Automaton(alphabet, table, floats[:node_count] < 0.5)
        if symbol_count == 2 and compute_depth(automaton) != required_depth:
            continue
        automaton = automaton.minimize()
        if 4 * len(automaton) >= 3 * state_count:
            return automaton


def compute_depth(automaton: Automaton) -> int:
    """Return the greatest distance from the start state to a reachable state."""
    rows = automaton.table.tolist()
    visited, frontier, depth = {0}, {0}, 0
    while frontier := {target for state in frontier for target in rows[state]} - visited:
        visited |= frontier
        depth += 1
    return depth
