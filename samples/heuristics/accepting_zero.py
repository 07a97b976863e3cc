"""Keep apart a state that only accepted traces contain and one that a rejected trace contains.

In a language of the words with some factor, the first is probably the accepting zero and the second
cannot be. The score is EDSM's.
"""

ACCEPTED, REJECTED = 1, -1


def is_only_accepted(state, min_accepted):
    return state.get_frequency(REJECTED) == 0 and state.get_frequency(ACCEPTED) >= min_accepted


def compatible(pairs, min_accepted=3.0):
    for pair in pairs:
        if is_only_accepted(pair.first, min_accepted) and pair.second.get_frequency(REJECTED) > 0:
            return False
        if is_only_accepted(pair.second, min_accepted) and pair.first.get_frequency(REJECTED) > 0:
            return False
    return True
