"""The model cost of a transition table, and the walk code for the accepted words.

Under the walk code, each accepted word is a random walk that selects an outgoing edge or the stop
in each state. The model lists only the edges in use, and their probabilities are integrated out.
Under the other codes, the model is a complete table over classes of equivalent letters, whose rows
are cheaper if they resemble a simpler row.

Throughout, the first `state_count` entries of `order` are the reachable states, and the last
column of `counts` is the stop. Costs are in nats.
"""

import math

from smviz.learning.search.kernel.chain import Array, Record
from smviz.learning.search.kernel.uniform import ClassAutomaton

STATE_COST = 2.0
EDGE_PRIOR, STOP_PRIOR = 4, 2
MAX_DEFAULT_ROWS = 255
"""Only this many first rows serve as defaults, so that the cost of a large table is linear time."""


def compute_walk_costs(
    chain: Record, counts: Array, order: Array, state_count: int, log_factorial: Array
) -> None:
    """Set `chain.model` and `chain.words` to the walk code's costs for the edge `counts`.

    The word cost is the lower of those under two Dirichlet priors: a flat one, and one that is
    peaked where the edges of a state are equally probable.
    """
    stop = counts.shape[1] - 1
    edge_count = 0
    model_cost = 0.0
    flat_cost = 0.0
    peaked_cost = 0.0
    for index in range(state_count):
        visit_count = option_count = prior_sum = 0
        for letter in range(stop + 1):
            count = counts[order[index], letter]
            if count:
                prior = STOP_PRIOR if letter == stop else EDGE_PRIOR
                visit_count = visit_count + count
                option_count = option_count + 1
                prior_sum = prior_sum + prior
                flat_cost -= log_factorial[count]
                peaked_cost -= log_factorial[count + prior - 1] - log_factorial[prior - 1]
        if visit_count:
            flat_cost += (
                log_factorial[visit_count + option_count - 1] - log_factorial[option_count - 1]
            )
            peaked_cost += log_factorial[visit_count + prior_sum - 1] - log_factorial[prior_sum - 1]
        degree = option_count - (counts[order[index], stop] > 0)
        edge_count += degree
        model_cost += log_factorial[stop + 1] - log_factorial[degree] - log_factorial[stop - degree]
    model_cost += (
        state_count * math.log(2)
        + edge_count * math.log(state_count)
        - log_factorial[state_count - 1]
    )
    chain.model, chain.words = model_cost, min(flat_cost, peaked_cost)
    chain.work += 30 + 3 * state_count * (stop + 2)


def group_letters(
    table: Array, order: Array, state_index: Array, state_count: int, automaton: ClassAutomaton
) -> int:
    """Fill `automaton` with `table` over classes of equivalent letters; return the class count.

    States are renumbered by `state_index`, which is the inverse of `order`.
    """
    class_count = 0
    for letter in range(table.shape[1]):
        letter_class = 0
        while letter_class < class_count:
            index = 0
            first_letter = automaton.first_letter[letter_class]
            while (
                index < state_count
                and table[order[index], letter] == table[order[index], first_letter]
            ):
                index += 1
            if index == state_count:
                break
            letter_class += 1
        if letter_class == class_count:
            automaton.first_letter[letter_class] = letter
            automaton.class_fraction[letter_class] = 0
            class_count = class_count + 1
            for index in range(state_count):
                automaton.table[index, letter_class] = state_index[table[order[index], letter]]
        automaton.class_of[letter] = letter_class
        automaton.class_fraction[letter_class] += 1 / table.shape[1]
    return class_count


def _count_min_exceptions(table: Array, state: int, class_count: int) -> int:
    """Return the fewest cells in which the row of `state` differs from a default row.

    A default row is all self-loops, a constant, or an earlier row of `table`. A self-loop in an
    earlier row also matches a self-loop.
    """
    min_exceptions = 0
    for letter_class in range(class_count):
        min_exceptions += table[state, letter_class] != state
    for default_class in range(class_count):
        exception_count = 0
        for letter_class in range(class_count):
            exception_count += table[state, letter_class] != table[state, default_class]
        min_exceptions = min(min_exceptions, exception_count)
    for earlier in range(min(state, MAX_DEFAULT_ROWS)):
        exception_count = 0
        for letter_class in range(class_count):
            target = table[state, letter_class]
            earlier_target = table[earlier, letter_class]
            exception_count += (target != earlier_target) & (
                (target != state) | (earlier_target != earlier)
            )
        min_exceptions = min(min_exceptions, exception_count)
    return min_exceptions


def compute_table_cost(
    chain: Record, automaton: ClassAutomaton, state_count: int, class_count: int
) -> float:
    """Return the model cost of `automaton`: its letter classes, then each of its rows.

    A row is coded in full or as exceptions to a default row, whichever is cheaper.
    """
    letter_count = len(automaton.class_of)
    cost = math.lgamma(letter_count + 1.0) + STATE_COST * state_count - math.lgamma(state_count)
    for letter_class in range(class_count):
        cost -= math.lgamma(automaton.class_fraction[letter_class] * letter_count)
    target_cost = math.log(state_count)
    exception_cost = math.log(state_count * class_count)
    for state in range(state_count):
        exception_count = _count_min_exceptions(automaton.table, state, class_count)
        cost += min(class_count * target_cost, target_cost + 1 + exception_count * exception_cost)
    chain.work += (
        state_count * (min(state_count // 2, MAX_DEFAULT_ROWS) + class_count) * (class_count + 2)
        + 2 * state_count * letter_count
    )
    return cost
