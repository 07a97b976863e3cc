"""Approximation of a polyline by a few cubic Bézier segments."""

import numpy as np

from smviz.core.arrays import Floats
from smviz.drawing.figure import Points

SAMPLE_COUNT = 24  # points at which each segment is compared with the polyline
REFINEMENT_COUNT = 12
MAX_SPLIT_DEPTH = 4
_PARAMETER_GRID = np.linspace(0, 1, 257)


def _compute_basis(parameters: Floats) -> Floats:
    t = parameters[:, None]
    return np.hstack([(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t**2, t**3])


_GRID_BASIS = _compute_basis(_PARAMETER_GRID)


def find_nearest_point(segments: list[Points], point: complex) -> tuple[int, float, complex]:
    """Return the segment index, parameter and position of the curve's point nearest to `point`.

    Parameters are multiples of 0.05.
    """
    parameters = np.linspace(0.05, 0.95, 19)
    positions = np.array(segments) @ _compute_basis(parameters).T
    index, step = divmod(int(abs(positions - point).argmin()), len(parameters))
    return index, float(parameters[step]), complex(positions[index, step])


def _fit_segment(samples: Points) -> tuple[Points, float]:
    """Return the least-squares controls between the ends of `samples`, and the largest error."""
    controls = np.linspace(samples[0], samples[-1], 4)
    parameters = np.linspace(0, 1, len(samples))
    for _ in range(REFINEMENT_COUNT):
        basis = _compute_basis(parameters)
        remainder = samples - basis[:, ::3] @ controls[::3]
        controls[1:3] = np.linalg.lstsq(basis[:, 1:3], remainder, rcond=None)[0]
        distances = abs(samples[:, None] - _GRID_BASIS @ controls)
        parameters = _PARAMETER_GRID[distances.argmin(axis=1)]
    return controls, float(distances.min(axis=1).max())


def fit_bezier_segments(points: Points, tolerance: float) -> list[Points]:
    """Return the four controls of each segment of a curve within `tolerance` of `points`.

    The curve has the same ends. A straight polyline gives one segment with evenly spaced controls.
    """
    line = np.linspace(points[0], points[-1], 4)
    chord = points[-1] - points[0]
    offsets = (points - points[0]) * np.exp(-1j * np.angle(chord))
    if abs(offsets - np.clip(offsets.real, 0, abs(chord))).max() <= tolerance:
        return [line]
    lengths = np.concatenate([[0], np.cumsum(abs(np.diff(points)))])

    def fit_interval(start: float, end: float, depth: int) -> list[Points]:
        samples = np.interp(np.linspace(start, end, SAMPLE_COUNT), lengths, points)
        controls, error = _fit_segment(samples)
        # The error includes up to half a step of the parameter grid.
        grid_step = (end - start) / len(_PARAMETER_GRID)
        if error <= np.hypot(tolerance, grid_step / 2) or depth == MAX_SPLIT_DEPTH:
            return [controls]
        middle = (start + end) / 2
        return fit_interval(start, middle, depth + 1) + fit_interval(middle, end, depth + 1)

    return fit_interval(0, lengths[-1], 0)
