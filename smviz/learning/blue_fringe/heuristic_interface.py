"""The states and pairs that a heuristic's hooks receive.

The functions and methods here run unchanged in Python and, through `hook_compiler`, in compiled
hooks. They only read the graph, between trials.
"""

from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.learning.blue_fringe.kernel.memory import (
    HAS_LABEL_COUNTS,
    LABEL_COUNT,
    MAX_SCORE_LENGTH,
    MERGE_SUMMARY,
    NEEDS_LABEL_COUNTS,
    NO_SCORE,
    RED,
    Array,
    KernelState,
)

ANY_LABEL = 2


class GraphView:
    """The arrays that hooks read, as one-dimensional memoryviews.

    A compiled hook receives the address of `table`, which has a row for each name in
    `ARRAY_DTYPES`: the array's address, length and stride. The values of `INTEGERS` follow.
    """

    ARRAY_DTYPES = (
        dict.fromkeys(("parent", "flags", "name", "rank", "lengths"), "uint32")
        | dict.fromkeys(("head", "link", "action", "target", "rows"), "uint32")
        | dict.fromkeys(("frequency", "stops", "flow", "scores", "parameters"), "float64")
        | dict.fromkeys(("label_flow", "label_frequency", "label_stops"), "float64")
        | dict.fromkeys(("word_parent", "word_letter"), "int32")
        | dict.fromkeys(("counters", "pairs"), "int64")
    )
    INTEGERS = "letter_count", "side_count"

    def __init__(self, graph: WordGraph, kernel_state: KernelState, parameters: Floats) -> None:
        arcs, hooks = kernel_state.arcs, kernel_state.hooks
        arrays = kernel_state.states._asdict() | arcs._asdict() | hooks._asdict()
        arrays.update(
            lengths=np.arange(len(graph.levels) - 1, dtype=np.uint32).repeat(np.diff(graph.levels)),
            head=arcs.link[arcs.head_offset :],
            scores=hooks.scores.ravel(),
            parameters=parameters,
            word_parent=graph.parent[RIGHT].astype(np.int32, copy=False),
            word_letter=graph.letter[RIGHT].astype(np.int32, copy=False),
            counters=kernel_state.counters,
            pairs=hooks.pairs.ravel(),
        )
        self.symbols = graph.alphabet.symbols
        self.letter_count, self.side_count = len(graph.alphabet), len(graph.parent)
        table = []
        for name in self.ARRAY_DTYPES:
            array = arrays[name]
            setattr(self, name, array.data)
            table += [array.ctypes.data, len(array), array.strides[0]]
        self.table = np.array([*table, self.letter_count, self.side_count], np.int64)


View = Array  # a `GraphView`, or its table's address in a compiled hook


class HeuristicState(NamedTuple):
    """A state of the graph. All but `label` and `red` describe it as it was before the trial.

    A `letter` is an index into the alphabet. A `side` is 0 for right edges and 1 for left edges.
    A `label` is 1, -1 or 0, to count only the accepted, rejected or unlabelled traces.
    """

    label: float
    """1 if accepting, -1 if rejecting, otherwise 0, after the trial's earlier unions."""
    red: float
    length: float
    """The length of `word`."""
    frequency: float
    stops: float
    id: int
    """The number of the graph state of `word`."""
    root: int
    graph_view: View

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)}" for name in self._fields[:6])
        return f"HeuristicState({fields})"

    @property
    def word(self) -> list[int]:
        """The letters of the state's shortlex-least word."""
        letters, state = [0] * int(self.length), self.id
        for index in range(len(letters) - 1, -1, -1):
            letters[index] = self.graph_view.word_letter[state]
            state = self.graph_view.word_parent[state]
        return letters

    @property
    def symbols(self) -> list[str]:
        """`word` as strings. A hook that reads this is not compiled."""
        return [self.graph_view.symbols[letter] for letter in self.word]

    @property
    def letter_count(self) -> int:
        """The size of the alphabet."""
        return int(self.graph_view.letter_count)

    @property
    def side_count(self) -> int:
        """1 in a prefix tree, and 2 in an interfix graph."""
        return int(self.graph_view.side_count)

    def get_count(self, letter: int, side: int = RIGHT, label: int = ANY_LABEL) -> float:
        """Return the frequency of the edge with `letter` on `side`, or 0 if there is none."""
        edge = find_edge(self, letter, side)
        if label == ANY_LABEL:
            return float(self.graph_view.flow[edge])
        return float(self.graph_view.label_flow[get_label_index(self.graph_view, edge, label)])

    def get_frequency(self, label: int) -> float:
        """Return the part of `frequency` from the traces with `label`."""
        return float(
            self.graph_view.label_frequency[get_label_index(self.graph_view, self.root, label)]
        )

    def get_stops(self, label: int) -> float:
        """Return the number of traces with `label` that end in the state."""
        return float(
            self.graph_view.label_stops[get_label_index(self.graph_view, self.root, label)]
        )

    def has_edge(self, letter: int, side: int = RIGHT) -> bool:
        return find_edge(self, letter, side) != 0

    def get_successor(self, letter: int, side: int = RIGHT) -> "HeuristicState":
        """Return the target of the edge with `letter` on `side`, which must exist."""
        edge = find_edge(self, letter, side)
        if not edge:
            raise KeyError("the state has no edge with this `letter` and `side`; see has_edge")
        root = self.graph_view.target[edge]
        while self.graph_view.parent[root] != root:
            root = self.graph_view.parent[root]
        return read_state(self.graph_view, root, self.graph_view.flags[root])


class HeuristicPair(NamedTuple):
    """Two states that a trial joins. The trial's first pair has -1 as its indices."""

    first: HeuristicState
    second: HeuristicState
    depth: float
    """The distance in edges from the trial's first pair."""
    side: int
    letter: int
    parent: int
    """The index of the pair whose edges, with `letter` on `side`, lead to this one."""
    first_previous: int
    """The index of the latest earlier pair in which `first` was kept, or -1."""
    second_previous: int


class BestMerge(NamedTuple):
    """The best legal merge of a blue state. A missing score is -inf."""

    exists: bool
    score: float
    runner_up: float


def read_state(view: View, root: int, flags: int) -> HeuristicState:
    name = view.name[root]
    return HeuristicState(
        float(flags & 1) - float(flags >> 1 & 1),
        1.0 if flags & RED else 0.0,
        float(view.lengths[name]),
        view.frequency[root],
        view.stops[root],
        name + 0,  # widens a compiled uint32 to int64
        root + 0,
        view,
    )


def read_best_merge(view: View) -> BestMerge:
    score = view.scores[MERGE_SUMMARY * MAX_SCORE_LENGTH]
    return BestMerge(score != NO_SCORE, score, view.scores[MERGE_SUMMARY * MAX_SCORE_LENGTH + 1])


def get_side(view: View, action: int) -> int:
    return -1 if action < 0 else 1 if action >= view.letter_count else 0


def get_letter(view: View, action: int) -> int:
    return int(action - view.letter_count if action >= view.letter_count else action)


def find_edge(state: HeuristicState, letter: int, side: int) -> int:
    """Return the number of the edge of `state` with `letter` on `side`, or 0 if there is none."""
    view = state.graph_view
    if not (0 <= letter < view.letter_count and 0 <= side <= 1):
        raise IndexError("`letter` must be in range(state.letter_count), and `side` 0 or 1")
    if side >= view.side_count:
        return 0
    action = side * view.letter_count + letter
    if view.flags[state.root] & RED:
        return int(view.rows[view.rank[state.root] * view.side_count * view.letter_count + action])
    edge = view.head[state.root]
    while edge and view.action[edge] != action:
        edge = view.link[edge]
    return int(edge)


def get_label_index(view: View, item: int, label: int) -> int:
    """Return the index of the edge or state `item` and `label` in an array of counts by label.

    These counts are computed on first use: the hook fails here, and the kernel call is repeated.
    """
    if not -1 <= label <= 1:
        raise ValueError("`label` must be 1, -1 or 0")
    if not view.counters[HAS_LABEL_COUNTS]:
        view.counters[NEEDS_LABEL_COUNTS] = 1
        raise LookupError("the counts by label have not been computed")
    return item * LABEL_COUNT + int(label) % LABEL_COUNT
