"""Backtracking searches for the smallest consistent DFA and monoid, without the product's code."""

from itertools import count


def read_word(table, state, word):
    """Return the state that `word` reaches from `state`, or None at a missing edge."""
    for letter in word:
        state = table.get((state, letter))
    return state


def separates_labels(table, labels):
    accepting = {read_word(table, 0, word) for word in labels if labels[word]}
    rejecting = {read_word(table, 0, word) for word in labels if not labels[word]}
    return accepting & rejecting <= {None}


def is_congruence(table, names):
    """Return whether words that are equal from state 0 are equal from every state."""
    return all(
        len({read_word(table, start, w) for w in (names[state] + letter, names[target])} - {None})
        <= 1
        for (state, letter), target in table.items()
        for start in range(len(names))
    )


def find_minimum(labels, letters, method):
    """Fill the table in breadth-first order, for each size in turn."""

    def can_complete(table, names, size):
        if not separates_labels(table, labels):
            return False
        if method == "minimal-monoid" and not is_congruence(table, names):
            return False
        if len(table) == len(names) * len(letters):
            return True
        state, letter = len(table) // len(letters), letters[len(table) % len(letters)]
        extended_names = [*names, names[state] + letter]
        return any(
            can_complete(
                table | {(state, letter): target},
                names if target < len(names) else extended_names,
                size,
            )
            for target in range(min(len(extended_names), size))
        )

    return next(size for size in count(1) if can_complete({}, [""], size))
