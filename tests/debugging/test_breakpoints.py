"""Tests of breakpoints."""

from itertools import product

import numpy as np
import pytest

from smviz.debugging.breakpoints import find_next_merge
from tests.cases import (
    METHODS,
    build_random_sample,
    run_learner,
)


@pytest.mark.parametrize("method", METHODS)
def test_find_next_merge_matches_history(method):
    learner = run_learner(build_random_sample(3, word_count=25), method)
    steps = len(learner.log)
    names = [learner.seek(number).get_names() for number in range(steps + 1)]
    for state, first in product(range(len(learner.graph)), range(1, steps + 2, 2)):
        sizes = [np.count_nonzero(each == each[state]) for each in names]
        expected = next((n for n in range(first, steps + 1) if sizes[n] > sizes[n - 1]), None)
        assert find_next_merge(learner, state, first) == expected
