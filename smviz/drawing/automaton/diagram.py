"""What the drawing of a DFA contains: its states and edges, their labels and their emphasis.

A dense DFA is drawn whole, but only its *major* states and edges determine the layout. The other
edges are faint and get their labels on zooming in, and the other states are small.
"""

import heapq
import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from smviz.core.arrays import Bools, Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.aliases import get_aliases
from smviz.drawing.automaton.graph import AutomatonGraph
from smviz.drawing.figure import NODE_FONT_SIZE
from smviz.drawing.text import elide_text, estimate_text_size

StateLabels = Literal["auto", "names", "numbers"]
EdgeLabels = Literal["letters", "counts", "probabilities"]
LayoutProgram = Literal["auto", "dot", "neato", "sfdp"]

MAX_ROUTED_STATE_COUNT = 250  # a larger DFA gets a grid layout and no major edge
MAX_COUNTED_STATE_COUNT = 1000  # the same limit with frequencies, where most states are minor
MAX_MAJOR_STATE_COUNT = 100  # with more states and frequencies, the rare states are minor
FREQUENT_STATE_COUNT = 30
MAX_MAJOR_EDGE_COUNT = 100
MAX_DRAWN_EDGE_COUNT = 3000  # minor edges in one view, the most frequent first
MAX_EXTRA_EDGE_COUNT = 20  # major edges outside the spanning tree, in a denser DFA
MAX_SINK_EDGE_COUNT = 12  # more edges into the sink are minor
MAX_PLAIN_EDGE_COUNT = 26  # with more major edges, labels are shorter
MIN_MAJOR_SHARE = 0.01  # of the largest count
MIN_USUAL_PATH_LENGTH = 6
MAX_NAME_LENGTH = 12  # characters; "auto" numbers the states if a name is longer
MAX_LABEL_LENGTH, MAX_DENSE_LABEL_LENGTH = 24, 10
MAX_COMPLEMENT_LENGTH = len("all but a, b")
SYMBOL_LINE_LENGTH = 11  # characters; a symbol that is spelled in full wraps
MAX_FULL_SYMBOL_COUNT = 24  # edges that spell a long symbol in full
OTHER_LABEL = "other"  # for the letters that the other edges of a state lack
RARE_COUNT = 5  # an edge with fewer traversals is dotted
MIN_EDGE_WIDTH, PLAIN_EDGE_WIDTH, MAX_EDGE_WIDTH = 1.0, 1.4, 6.0
NODE_HEIGHT, DETAIL_HEIGHT, DETAIL_FONT_SIZE = 32, 13, 11
MINOR_NODE_SCALE = 0.4


@dataclass(frozen=True)
class AutomatonOptions:
    hide_sink: bool = False
    min_frequency: int = 0
    """Transitions with fewer traversals are hidden, with the states that become unreachable."""
    show_widths: bool = True
    state_labels: StateLabels = "auto"
    edge_labels: EdgeLabels = "letters"
    label_all_edges: bool = False
    """Whether minor edges have labels at every zoom."""
    program: LayoutProgram = "auto"


def format_percentage(count: float, total: float) -> str:
    """Return `count` / `total`, which is rounded to 0% or 100% only if it is exactly that."""
    if not total:
        return "–"
    share = 100 * count / total
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"


def _wrap_symbol(symbol: str) -> str:
    """Break `symbol` into short lines, at spaces, punctuation and camel-case boundaries."""
    lines = [""]
    for word in re.split(r"(?<=[\s_/.+-])(?![0-9])|(?<=[a-z])(?=[A-Z])", symbol):
        if lines[-1] and len(lines[-1] + word.rstrip()) > SYMBOL_LINE_LENGTH:
            lines.append("")
        lines[-1] += word
    return "\n".join(" ".join(line.split()) for line in lines)


class AutomatonDiagram:
    """An *edge* joins all visible transitions with the same source and target.

    Arrays by state cover all states of `graph`, including the hidden ones.
    """

    def __init__(self, graph: AutomatonGraph, options: AutomatonOptions) -> None:
        self.graph, self.options = graph, options
        self.aliases = get_aliases(graph.alphabet)
        self.states, self.transition_mask = graph.filter_transitions(
            options.hide_sink, options.min_frequency
        )
        sources, letters = np.nonzero(self.transition_mask)
        pairs, edges = np.unique(
            sources * len(graph) + graph.table[sources, letters], return_inverse=True
        )
        self.sources: Longs = pairs // len(graph)
        self.targets: Longs = pairs % len(graph)
        weights = np.zeros(len(edges)) if graph.counts is None else graph.counts[sources, letters]
        self.counts: Floats = np.bincount(edges, weights, len(pairs)).astype(np.float64)
        self.has_counts = graph.counts is not None
        self.has_widths = self.has_counts and options.show_widths
        max_state_count = MAX_COUNTED_STATE_COUNT if self.has_counts else MAX_ROUTED_STATE_COUNT
        self.is_routed = len(self.states) <= max_state_count

    def find_edge(self, source: int, target: int) -> int | None:
        outgoing = self.get_outgoing_edges(source)
        return next(map(int, outgoing[self.targets[outgoing] == target]), None)

    def get_outgoing_edges(self, state: int) -> Longs:
        return np.arange(*self.sources.searchsorted([state, state + 1]))

    def get_letters(self, edge: int) -> list[int]:
        source = self.sources[edge]
        is_member = self.transition_mask[source] & (self.graph.table[source] == self.targets[edge])
        return np.flatnonzero(is_member).tolist()

    @cached_property
    def _max_count(self) -> float:
        """The largest count outside the sink, whose loop can exceed all others by far."""
        return float(self.counts[~self.graph.is_sink[self.sources]].max(initial=0))

    @cached_property
    def is_dense(self) -> bool:
        return int(self.is_major_edge.sum()) > MAX_PLAIN_EDGE_COUNT or not self.is_routed

    @cached_property
    def widths(self) -> Floats:
        """By edge: the line width, which grows with the square root of the count."""
        if not self.has_widths:
            return np.full(len(self.counts), PLAIN_EDGE_WIDTH)
        shares = np.sqrt(np.minimum(self.counts / max(self._max_count, 10 * RARE_COUNT), 1))
        return np.asarray(np.maximum(MAX_EDGE_WIDTH * shares, MIN_EDGE_WIDTH).round(1))

    @cached_property
    def is_rare(self) -> Bools:
        return np.asarray((self.counts < RARE_COUNT) & self.has_widths)

    @cached_property
    def tree_edges(self) -> dict[int, int]:
        """The last edge of the most probable path to each state, or of the shortest path.

        The start state has no entry, and every other state follows its parent.
        """
        tree: dict[int, int] = {}
        queue = [(0.0, -1, 0)]
        while queue:
            checkpoint()
            distance, last_edge, state = heapq.heappop(queue)
            if state in tree:
                continue
            tree[state] = last_edge
            for edge in self.get_outgoing_edges(state).tolist():
                surprisal = math.log((self.graph.visits[state] + 1) / (self.counts[edge] + 1))
                heapq.heappush(queue, (distance + 0.3 + surprisal, edge, self.targets.item(edge)))
        del tree[0]
        return tree

    @cached_property
    def is_major_state(self) -> Bools:
        is_major = np.isin(np.arange(len(self.graph)), self.states)
        max_count = 3 * len(self.usual_path) or MAX_MAJOR_STATE_COUNT
        if (
            self.is_routed
            and self.has_counts
            and len(self.states) > min(max_count, MAX_MAJOR_STATE_COUNT)
        ):
            visits = self.graph.visits
            order = np.argsort(-visits[self.states], kind="stable")
            is_major[self.states[order[min(FREQUENT_STATE_COUNT, max_count) :]]] = False
            is_major &= visits >= max(MIN_MAJOR_SHARE * self._max_count, RARE_COUNT)
            is_major[[0, *self.usual_path]] = True
            for state, edge in reversed(self.tree_edges.items()):
                is_major[self.sources[edge]] |= is_major[state]
        return is_major

    @cached_property
    def is_major_edge(self) -> Bools:
        if not self.is_routed:
            return np.zeros(len(self.sources), np.bool_)
        is_eligible = self.is_major_state[self.sources] & self.is_major_state[self.targets]
        state_count = int(self.is_major_state.sum())
        budget = min(MAX_MAJOR_EDGE_COUNT, 24 + 2 * state_count)
        is_major = is_eligible.copy()
        enters_sink = self.graph.is_sink[self.targets] & (self.sources != self.targets)
        if enters_sink.sum() > MAX_SINK_EDGE_COUNT:
            is_major &= ~enters_sink
        has_long_tail = bool(self.usual_path) or not self.is_major_state[self.states].all()
        if is_major.sum() > budget or has_long_tail:  # only the tree and the most frequent edges
            is_major &= self.counts >= max(MIN_MAJOR_SHARE * self._max_count, RARE_COUNT)
            is_major[list(self.tree_edges.values())] = False
            order = np.argsort(-self.counts, kind="stable")
            is_major[order[is_major[order]][MAX_EXTRA_EDGE_COUNT:]] = False
        is_major[list(self.tree_edges.values())] = True
        return np.asarray(is_major & is_eligible)

    @cached_property
    def usual_path(self) -> list[int]:
        """The states of the path that most traces follow, or [] if there is no long one."""
        path, trace_count = [0], self.graph.visits[0]
        while self.has_counts and len(path) <= MAX_MAJOR_STATE_COUNT:
            edges = self.get_outgoing_edges(path[-1])
            edges = edges[~np.isin(self.targets[edges], path)]
            if not len(edges) or 2 * self.counts[edges].max() <= trace_count:
                break
            path.append(self.targets.item(edges[self.counts[edges].argmax()]))
        return path if MIN_USUAL_PATH_LENGTH < len(path) <= MAX_MAJOR_STATE_COUNT else []

    @cached_property
    def longest_tree_path(self) -> list[int]:
        """The states of the longest path from the start along the major `tree_edges`."""
        paths = {0: [0]}
        for state, edge in self.tree_edges.items():
            if self.is_major_state[state]:
                paths[state] = [*paths[self.sources.item(edge)], state]
        return max(paths.values(), key=len)

    @cached_property
    def is_numbered(self) -> bool:
        if self.options.state_labels != "auto":
            return self.options.state_labels == "numbers"
        if self.aliases.legend or len(self.graph) > MAX_ROUTED_STATE_COUNT:
            return True
        words = map(self.graph.get_name, range(len(self.graph)))
        return any(len(self.aliases.spell(word)) > MAX_NAME_LENGTH for word in words)

    def get_state_label(self, state: int) -> str:
        if self.is_numbered:
            return f"q{state}"
        name = self.aliases.spell(self.graph.get_name(state))
        # The number keeps elided names distinct.
        return name if len(name) <= 24 else f"q{state} {elide_text(name, 18)}"

    def get_state_detail(self, state: int) -> str:
        """Return the second line of the state's label, with its stops."""
        stops = self.graph.stops
        if stops is None or not stops[state] or self.options.edge_labels == "letters":
            return ""
        return f"stop {self.format_frequency(stops[state], state)}"

    def format_frequency(self, count: float, state: int) -> str:
        """Return `count` events in `state` as `options.edge_labels` requests."""
        if self.options.edge_labels == "probabilities":
            return format_percentage(count, self.graph.visits[state])
        return f"{count:,.0f}"

    @cached_property
    def node_sizes(self) -> Floats:
        """By state: the width and the height of its node."""
        sizes = np.zeros((len(self.graph), 2))
        if not self.is_routed:  # the text shrinks if it does not fit
            has_details = self.has_counts and self.options.edge_labels != "letters"
            sizes[:] = 70 if self.is_numbered else 120, NODE_HEIGHT + has_details * DETAIL_HEIGHT
            return sizes
        for state in self.states.tolist():
            width = estimate_text_size(self.get_state_label(state), NODE_FONT_SIZE)[0]
            height = NODE_HEIGHT
            if detail := self.get_state_detail(state):
                width = max(width, estimate_text_size(detail, DETAIL_FONT_SIZE)[0] + 6)
                height += DETAIL_HEIGHT
            width += 18 if self.graph.accepting[state] else 13
            sizes[state] = (width, height) if width > height + 6 else (height + 4, height + 4)
        sizes[~self.is_major_state] *= MINOR_NODE_SCALE
        return sizes

    @cached_property
    def _full_symbol_edges(self) -> frozenset[int]:
        """The edges that spell their symbol in full: all of a small DFA, or the most frequent."""
        edges = np.flatnonzero(self.is_major_edge)
        if len(edges) > MAX_FULL_SYMBOL_COUNT:
            edges = edges[self.counts[edges] > 0.25 * self._max_count]
        return frozenset(edges.tolist() if len(edges) <= MAX_FULL_SYMBOL_COUNT else ())

    def _find_dominant_letter(self, edge: int) -> int | None:
        """Return the edge's only letter, or the one that has nine tenths of its traversals."""
        letters = self.get_letters(edge)
        if len(letters) == 1:
            return letters[0]
        if self.graph.counts is None:
            return None
        counts = self.graph.counts[self.sources[edge], letters]
        return letters[counts.argmax()] if counts.max() > 0.9 * counts.sum() else None

    def is_spelled_in_full(self, edge: int) -> bool:
        if not self.aliases.legend or edge not in self._full_symbol_edges:
            return False
        letter = self._find_dominant_letter(edge)
        return letter is not None and bool(self.aliases.list_legend([letter]))

    @cached_property
    def uses_other_label(self) -> bool:
        if OTHER_LABEL in self.graph.alphabet.index:
            return False
        labels = map(self.get_edge_label, np.flatnonzero(self.is_major_edge).tolist())
        return any(label.partition(" ")[0] == OTHER_LABEL for label in labels)

    def get_edge_label(self, edge: int) -> str:
        letters, source = self.get_letters(edge), self.sources.item(edge)
        label = self.aliases.format_letters(
            letters, MAX_DENSE_LABEL_LENGTH if self.is_dense else MAX_LABEL_LENGTH
        )
        if self.is_spelled_in_full(edge):
            symbol = elide_text(
                self.graph.alphabet.symbols[self._find_dominant_letter(edge) or 0], 48
            )
            symbol += f" +{len(letters) - 1}" if len(letters) > 1 else ""
            label = _wrap_symbol(symbol)
        elif (
            (
                label != self.aliases.format_letters(letters)
                or (self.is_dense and len(label) > MAX_COMPLEMENT_LENGTH)
            )
            and 2 * len(letters) > len(self.graph.alphabet)
            and self.transition_mask[source].all()
            and OTHER_LABEL not in self.graph.alphabet.index
            and self.is_major_edge[self.get_outgoing_edges(source)].all()
        ):
            label = OTHER_LABEL
        if self.has_counts and self.options.edge_labels != "letters":
            separator = "\n" if "\n" in label else " "
            label += f"{separator}({self.format_frequency(self.counts[edge], source)})"
        return label
