"""Positions for all states of a word graph. They depend on the graph only, not on the step.

Word length runs downwards, one row for each. A row lists its states in shortlex order, between
x = 0 and x = 1, so the states in any interval of a row are consecutive.
"""

from abc import ABC, abstractmethod

import numpy as np

from smviz.core.arrays import Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.drawing.figure import Box

MAX_SMALL_GRAPH_STATES = 1_000
"""Up to this size, a map can show every edge and every whole name at once."""
MAX_UNIFORM_ROWS = 24
MAX_ROW_HEIGHT = 5  # in map units; the lowest row is 1 high
MIN_ROW_WIDTH = 0.12


def _compute_row_heights(graph: WordGraph) -> Floats:
    """Return the height of each row. In a deep graph, rows that few traces reach are lower."""
    row_count = len(graph.levels) - 1
    if row_count <= MAX_UNIFORM_ROWS or len(graph) <= MAX_SMALL_GRAPH_STATES:
        return np.ones(row_count)
    reaching_counts = np.bincount(graph.sample.lengths, minlength=row_count)[::-1].cumsum()[::-1]
    heights = np.maximum(MAX_ROW_HEIGHT * np.sqrt(reaching_counts / len(graph.sample)), 1)
    return np.asarray(heights / heights.min())


def _count_leaves(graph: WordGraph) -> Floats:
    """Return the number of leaves at or below each state of the prefix tree `graph`."""
    counts = np.zeros(len(graph))
    for state in reversed(range(len(graph))):
        counts[state] = max(counts[state], 1)
        if state:
            counts[graph.parent[RIGHT, state]] += counts[state]
    return counts


class WordLayout(ABC):
    """A cell for each state of `graph`."""

    min_cell_width: float

    def __init__(self, graph: WordGraph) -> None:
        self.graph = graph
        self.row_tops: Floats = np.concatenate([[0], _compute_row_heights(graph).cumsum()])
        """The y coordinate of the top of each row, then that of the bottom of the last."""
        height = float(self.row_tops[-1])
        self.bounds = Box(complex(1, height) / 2, 1, height)

    @abstractmethod
    def get_spans(self, states: Longs) -> tuple[Floats, Floats]:
        """Return the left side and the width of the cell of each of `states`."""

    @abstractmethod
    def locate_points(self, rows: Longs, x: Floats) -> Floats:
        """Return the fractional state at each point. `rows` and `x` are broadcast.

        The integer part is the state and the rest is the position in its cell. A point that is in
        no cell gives the number of the next state.
        """

    @abstractmethod
    def compute_covered_widths(self, rows: Longs, positions: Floats) -> Floats:
        """Return the total width of the cells between neighbouring `positions` in each row."""

    def find_rows(self, y: Floats) -> Longs:
        """Return the row at each of `y`: -1 above the first, and the row count below the last."""
        return self.row_tops.searchsorted(y, side="right") - 1

    def get_box(self, state: int) -> Box:
        states = np.array([state])
        (left,), (width,) = self.get_spans(states)
        row = self.graph.get_word_lengths(states)[0]
        top, bottom = self.row_tops[row : row + 2].tolist()
        return Box(complex(left + width / 2, (top + bottom) / 2), float(width), bottom - top)


class IcicleLayout(WordLayout):
    """A prefix tree. A cell's width is the share of the traces that pass through its state."""

    def __init__(self, graph: WordGraph, counts_leaves: bool = False) -> None:
        """If `counts_leaves`, a width is the share of the leaves instead, which is more compact."""
        super().__init__(graph)
        weights = _count_leaves(graph) if counts_leaves else np.maximum(graph.frequency, 1)
        self._unit = 1 / float(weights[0])
        self.min_cell_width = float(weights.min()) * self._unit
        self._totals: Floats = np.concatenate([[0], weights.cumsum()])
        """The sum of the weights of all earlier states. It is an integer, and so exact."""
        parents = graph.parent[RIGHT, 1:]
        first_siblings = parents.searchsorted(parents) + 1
        self._keys = np.zeros(len(graph))
        """The left side of each cell plus twice its row, which increases with the state."""
        # The traces that stop in a state leave equal gaps on both sides of its children.
        self._keys[1:] = 2 if counts_leaves else 2 + graph.stops[parents] * self._unit / 2
        self._keys[1:] += (self._totals[1:-1] - self._totals[first_siblings]) * self._unit
        for start, end in zip(graph.levels[1:], graph.levels[2:], strict=False):
            checkpoint()
            self._keys[start:end] += self._keys[graph.parent[RIGHT, start:end]]

    def _get_widths(self, states: Longs) -> Floats:
        return (self._totals[states + 1] - self._totals[states]) * self._unit

    def get_spans(self, states: Longs) -> tuple[Floats, Floats]:
        lefts = self._keys[states] - 2 * self.graph.get_word_lengths(states)
        return lefts, self._get_widths(states)

    def locate_points(self, rows: Longs, x: Floats) -> Floats:
        keys = 2 * rows + x.clip(-0.25, 1.25)
        states = np.maximum(self._keys.searchsorted(keys, side="right") - 1, 0)
        fractions = (keys - self._keys[states]) / self._get_widths(states)
        positions: Floats = states + fractions.clip(0, 1)
        return positions

    def compute_covered_widths(self, rows: Longs, positions: Floats) -> Floats:
        states = np.minimum(positions.astype(np.int64), len(self.graph) - 1)
        totals = self._totals[states] * self._unit + (positions - states) * self._get_widths(states)
        widths: Floats = np.diff(totals)
        return widths


class RankLayout(WordLayout):
    """An interfix graph. A row's cells are equal, and its width grows with log(cell count)."""

    def __init__(self, graph: WordGraph) -> None:
        super().__init__(graph)
        self._counts = np.diff(graph.levels)
        shares = np.log(self._counts + 1) / np.log(self._counts.max() + 1)
        row_widths = np.maximum(shares, MIN_ROW_WIDTH)
        self._lefts, self._widths = (1 - row_widths) / 2, row_widths / self._counts
        self.min_cell_width = float(self._widths.min())

    def get_spans(self, states: Longs) -> tuple[Floats, Floats]:
        rows = self.graph.get_word_lengths(states)
        widths = self._widths[rows]
        return self._lefts[rows] + (states - self.graph.levels[rows]) * widths, widths

    def locate_points(self, rows: Longs, x: Floats) -> Floats:
        ranks = ((x - self._lefts[rows]) / self._widths[rows]).clip(0, self._counts[rows])
        positions: Floats = self.graph.levels[rows] + ranks
        return positions

    def compute_covered_widths(self, rows: Longs, positions: Floats) -> Floats:
        widths: Floats = np.diff(positions) * self._widths[rows]
        return widths


def create_layout(graph: WordGraph, is_compact: bool = False) -> WordLayout:
    """Return the layout of `graph`. If `is_compact`, frequencies do not widen cells."""
    return IcicleLayout(graph, is_compact) if graph.method == "prefix" else RankLayout(graph)
