"""Positions for the states of a drawn automaton, whose arrows are nearly straight."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.core.cancelling import checkpoint

STATE_SPACING = 110  # pixels between adjacent states
_ITERATION_COUNT = 120


def _compute_distances(drawing: DrawnAutomaton) -> NDArray[np.float64]:
    """Return the undirected path lengths. Separate components are one step beyond the longest."""
    distances = np.full((len(drawing.states),) * 2, np.inf)
    for source, target in drawing.edges:
        distances[source, target] = distances[target, source] = 1
    np.fill_diagonal(distances, 0)
    for state in range(len(distances)):
        checkpoint()
        np.minimum(distances, distances[:, state, None] + distances[state], out=distances)
    is_connected = np.isfinite(distances)
    return np.where(is_connected, distances, distances[is_connected].max() + 1)


def arrange_states(drawing: DrawnAutomaton) -> DrawnAutomaton:
    """Return `drawing` arranged by stress majorisation, with the start on the left."""
    if len(drawing.states) < 2:
        return drawing
    distances = _compute_distances(drawing)
    # Classical scaling gives the first positions; the spiral separates symmetric states.
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    points = (vectors[:, -2:] * np.sqrt(abs(values[-2:]))) @ np.array([1j, 1])
    points += 0.05 * np.exp(2.4j * np.arange(len(points)))
    weights = np.divide(1, squares, out=np.zeros_like(squares), where=squares > 0)
    for _ in range(_ITERATION_COUNT):
        checkpoint()
        offsets = points[:, None] - points
        ideal = points + distances * offsets / np.maximum(abs(offsets), 1e-9)
        points = (points + (weights * ideal).sum(axis=1) / weights.sum(axis=1)) / 2
    points -= points[(drawing.start_states or [0])[0]]
    # The direction from the start to the farthest state becomes the x axis.
    points *= np.exp(-1j * np.angle(points[abs(points).argmax()]))
    points.imag[abs(points.imag) < 0.2] = 0
    gaps = abs(points[:, None] - points) + np.diag(np.full(len(points), np.inf))
    points *= STATE_SPACING / np.clip(np.median(gaps.min(axis=1)) * 1.1, 0.3, 1)
    positions = _separate_positions((points / 5).round() * 5)
    return replace(drawing.move_states(dict(enumerate(positions))), bends=frozenset())


def _separate_positions(points: NDArray[np.complex128]) -> list[complex]:
    positions: list[complex] = []
    for point in points.tolist():
        positions.append(find_free_position(positions, point, STATE_SPACING * 0.6))
    return positions


def find_free_position(
    occupied: list[complex], preferred: complex, gap: float = STATE_SPACING * 0.9
) -> complex:
    """Return `preferred`, or the nearest grid point around it that is `gap` from `occupied`."""
    others = np.array(occupied, np.complex128)
    radius = 0
    while True:
        steps = range(-radius, radius + 1)
        ring = [complex(x, y) for x in steps for y in steps if radius in (abs(x), abs(y))]
        for offset in sorted(ring, key=lambda item: (abs(item), -item.real, -item.imag)):
            position = preferred + offset * round(gap / 0.9)
            if abs(others - position).min(initial=gap) >= gap:
                return position
        radius += 1


def place_states(drawing: DrawnAutomaton, previous: DrawnAutomaton) -> DrawnAutomaton:
    """Give the states of `drawing` the positions that they have in `previous`.

    States are matched by name, and otherwise by index. A new state goes beside the last one. If
    most states are new or removed, all are arranged.
    """
    indices = {state.name: index for index, state in enumerate(previous.states)}
    matches = {i: indices[s.name] for i, s in enumerate(drawing.states) if s.name in indices}
    if len(previous.states) == len(drawing.states):
        matches |= {
            i: i for i in indices.values() if i not in matches and i not in matches.values()
        }
    if 2 * len(matches) <= max(len(drawing.states), len(previous.states)):
        return arrange_states(drawing)
    positions = {index: previous.states[old].position for index, old in matches.items()}
    for index in range(len(drawing.states)):
        if index not in positions:
            occupied = list(positions.values())
            positions[index] = find_free_position(occupied, occupied[-1])
    new_indices = {old: index for index, old in matches.items()}
    bends = (
        ((new_indices.get(p, -1), new_indices.get(q, -1)), bend) for (p, q), bend in previous.bends
    )
    kept_bends = frozenset(item for item in bends if item[0] in drawing.edges)
    return replace(drawing.move_states(positions), bends=kept_bends)
