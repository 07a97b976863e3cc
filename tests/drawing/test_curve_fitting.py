import numpy as np
import pytest

from smviz.drawing.curve_fitting import fit_bezier_segments
from smviz.drawing.geometry import sample_bezier


def sample_densely(segments):
    return np.concatenate([sample_bezier(controls, 2_000) for controls in segments])


@pytest.mark.parametrize("seed", range(12))
def test_fitted_curve_stays_near_polyline(seed):
    generator = np.random.default_rng(seed)
    steps = 30 * np.exp(1j * np.cumsum(generator.uniform(-1, 1, 3 * (seed % 4 + 1) + 1)))
    points = sample_bezier(np.cumsum(steps))
    segments = fit_bezier_segments(points, 1.5)
    assert (segments[0][0], segments[-1][-1]) == pytest.approx((points[0], points[-1]))
    assert abs(points[:, None] - sample_densely(segments)).min(axis=1).max() < 2.5
    assert len(segments) <= 2 * (seed % 4 + 1)


@pytest.mark.parametrize("controls", [[0, 1, 2, 3], [0, 2 + 3j, -2 + 3j, 0], [0, 1j, 3 + 1j, 3]])
def test_line_loop_and_arc_need_one_segment(controls):
    assert len(fit_bezier_segments(sample_bezier(20 * np.array(controls, complex)), 1.5)) == 1
