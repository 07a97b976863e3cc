"""Postpone a blue state whose best merge has too little evidence. The score is EDSM's."""

import math

from smviz import Parameter

MIN_EVIDENCE = Parameter(1, "A merge with a lower score waits for the others", minimum=0)


def prioritize_blue(blue, merge, min_evidence=MIN_EVIDENCE):
    if not merge.exists or merge.score >= min_evidence:
        return math.inf  # take this state without trying the less frequent ones
    return merge.score
