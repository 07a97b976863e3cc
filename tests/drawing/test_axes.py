import math
import random
from itertools import pairwise

import pytest

from smviz.drawing.axes import compute_power_ticks, compute_round_ticks, format_tick


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((0, 1, 6), [0, 0.2, 0.4, 0.6, 0.8, 1]),
        ((0, 0.3, 4), [0, 0.1, 0.2, 0.3]),
        ((1, 13, 4, 1), [5, 10]),
        ((1, 3, 20, 1), [1, 2, 3]),
        ((0, 2_600_000, 4), [0, 1e6, 2e6]),
        ((5, 5, 3), [5]),
    ],
)
def test_round_ticks_examples(arguments, expected):
    assert compute_round_ticks(*arguments) == expected


def test_round_ticks_are_evenly_spaced_within_range():
    rng = random.Random(0)
    for _ in range(300):
        low = rng.uniform(-1, 1) * 10 ** rng.randint(-3, 6)
        high = low + rng.uniform(0.1, 1) * 10 ** rng.randint(-2, 6)
        max_count = rng.randint(3, 12)
        ticks = compute_round_ticks(low, high, max_count)
        assert 1 <= len(ticks) <= max_count
        assert low <= ticks[0] and ticks[-1] <= high
        for first, second in pairwise(ticks):
            assert f"{second - first:.3e}"[:5] in ("1.000", "2.000", "5.000")
            assert math.isclose(second - first, ticks[1] - ticks[0], rel_tol=1e-6)


def test_power_ticks_are_thinned_to_max_count():
    assert compute_power_ticks(2500, 9) == [0, 1, 10, 100, 1000]
    assert compute_power_ticks(2e6, 4) == [0, 1, 1e3, 1e6]
    assert compute_power_ticks(0.5, 4) == [0]


def test_tick_labels():
    values = 0, 0.25, 5000, 20_000, 1.5e6
    assert list(map(format_tick, values)) == ["0", "0.25", "5,000", "20k", "1.5M"]
