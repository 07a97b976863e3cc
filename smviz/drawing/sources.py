"""Graph sources for a learner at its current step and for a model as an automaton."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from smviz.core.sample import Label
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.aliases import get_aliases
from smviz.drawing.excerpt import SourceEdge
from smviz.drawing.figure import Node, NodeColour, NodeShape, Stroke
from smviz.drawing.text import MAX_LINE_LENGTH, elide_text, wrap_label
from smviz.learning.blue_fringe.learner import Learner
from smviz.narration.sentences import format_frequency

LABEL_SHAPES: dict[int, NodeShape] = {
    Label.UNLABELLED: "unlabelled",
    Label.ACCEPTED: "accepting",
    Label.REJECTED: "rejecting",
}
SIDE_STROKES: dict[int, Stroke] = {RIGHT: "right", LEFT: "left"}


@dataclass(frozen=True)
class DisplayOptions:
    sides: frozenset[int] = frozenset({RIGHT, LEFT})
    frequencies: bool = False


def format_flow(flow: float) -> str:
    """Format one trace's flow with two decimals, or two significant digits if it is below 1."""
    return f"{flow:.2g}" if flow < 1 else f"{round(flow, 2):g}"


def _format_tooltip(name: str, description: str, frequency: float, stops: float) -> str:
    counts = f"frequency {format_frequency(frequency)}, stops {format_frequency(stops)}"
    return f"{elide_text(name, 200)}\n{description}\n{counts}"


class RunSource:
    node_noun = "states"

    def __init__(
        self,
        learner: Learner,
        options: DisplayOptions,
        edge_flows: Mapping[tuple[int, int], float] | None = None,
        is_neutral: bool = False,
    ) -> None:
        """`edge_flows`, by source state and action, replaces the totals in the edge labels.

        If `is_neutral`, no state is drawn red or blue.
        """
        self._is_neutral, self._aliases = is_neutral, get_aliases(learner.graph.alphabet)
        self.learner, self.options, self.edge_flows = learner, options, edge_flows
        self.sides = options.sides & set(range(len(learner.graph.parent)))

    def __len__(self) -> int:
        return self.learner.states_left

    def iter_states(self) -> Iterable[int]:
        return map(int, self.learner.get_live_states().names)

    def build_node(self, state: int) -> Node:
        info = self.learner.get_state(state)
        name = self.learner.graph.spell(state)
        colour: NodeColour = "red" if info.red else "blue" if info.blue else "white"
        shape = LABEL_SHAPES[self.learner.get_effective_label(state)]
        detail = format_frequency(info.frequency) if self.options.frequencies else ""
        tooltip = _format_tooltip(name, f"{colour}, {shape}", info.frequency, info.stops)
        word = self.learner.graph.get_word(state)
        label = self._aliases.spell(word, use_powers=len(word) > MAX_LINE_LENGTH)
        colour = "white" if self._is_neutral else colour
        return Node(state, wrap_label(label), shape, colour, detail, tooltip)

    def get_edges(self, state: int) -> Sequence[SourceEdge]:
        alphabet = self.learner.graph.alphabet
        edges = []
        for action, target, flow in self.learner.get_edges(state):
            if (side := action // len(alphabet)) in self.sides:
                name = self._aliases.names[action % len(alphabet)]
                label = f"·{name}" if side == RIGHT else f"{name}·"
                label += self._format_count(state, action, flow)
                edges.append(SourceEdge(target, SIDE_STROKES[side], label))
        return edges

    def _format_count(self, state: int, action: int, total: float) -> str:
        if not self.options.frequencies:
            return ""
        if self.edge_flows is None:
            return f": {format_frequency(total)}"
        flow = self.edge_flows.get((state, action))
        return f": {format_flow(flow)}" if flow else ""

    def get_parents(self, state: int) -> Sequence[int]:
        parent = self.learner.graph.parent
        return [
            self.learner.get_name(int(parent[side, state])) for side in sorted(self.sides) if state
        ]
