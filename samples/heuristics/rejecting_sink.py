"""Use sinks: a blue state that only rejected traces reach may be the zero. The score is EDSM's."""

ACCEPTED, REJECTED = 1, -1


def mark_sink(blue, min_rejected=1.0):
    return blue.get_frequency(ACCEPTED) == 0 and blue.get_frequency(REJECTED) >= min_rejected
