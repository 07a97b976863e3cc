"""Definitions shared by the debugging tests."""

from hypothesis import settings

QUICK_SETTINGS = settings(max_examples=60, deadline=None, derandomize=True)


CONTAINS_AB = "(a|b)*ab(a|b)*"


def get_step_words(learner, step):
    return tuple(None if q is None else learner.graph.get_word(q) for q in step[:2])
