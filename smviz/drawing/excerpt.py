"""Selection of the states to draw: the full graph if it is readable, otherwise an excerpt."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from smviz.drawing.figure import Arrow, Diagram, Figure, Highlights, Node, Stroke
from smviz.drawing.geometry import compute_fit_zoom, route_connectors
from smviz.drawing.layout import (
    MIN_READABLE_ZOOM,
    LayoutEngine,
    Spacing,
    compute_layered_layout,
    strip_diagram,
)
from smviz.drawing.text import abbreviate_texts

EXCERPT_ZOOM = 0.8  # minimum zoom of an excerpt, higher than that of a full graph
MAX_FULL_GRAPH_STATES, MAX_FULL_GRAPH_ARROWS = 60, 90  # larger graphs never fit a viewport
MAX_DRAWN_ARROWS = 500  # with `draw_all`; above it dot takes seconds
MAX_KEPT_SPACING_RATIO = 1.5  # of state counts; within it, whole figures share their spacing
EXCERPT_SIZES = (20, 15, 11, 8, 5, 3)  # candidate state counts, tried in order
MAX_EXPANDED_SUCCESSORS = 12  # successors shown by one click on a stub
MAX_ARROW_LETTERS = 4  # maximum number of letters in one arrow label


class SourceEdge(NamedTuple):
    target: int
    stroke: Stroke
    label: str


class GraphSource(Protocol):
    """A graph whose nodes and edges are computed on demand, per state."""

    node_noun: str

    def __len__(self) -> int: ...
    def iter_states(self) -> Iterable[int]: ...
    def build_node(self, state: int) -> Node: ...
    def get_edges(self, state: int) -> Sequence[SourceEdge]: ...
    def get_parents(self, state: int) -> Sequence[int]:
        """Return some predecessors of `state` that are closer to λ."""
        ...


@dataclass(frozen=True)
class Viewport:
    width: float = 600
    height: float = 600
    draw_all: bool = False
    """Whether up to `MAX_FULL_GRAPH_STATES` states are drawn even if they are then too small."""


def _build_arrow(source: int, target: int, edges: list[SourceEdge]) -> Arrow:
    labels = [edge.label for edge in edges if edge.label]
    strokes = {edge.stroke for edge in edges}
    if len(strokes) > 1:
        strokes.discard("missing")
    abbreviations = abbreviate_texts(labels[:MAX_ARROW_LETTERS])
    visible_labels = [abbreviations.get(label, label) for label in labels]
    if len(visible_labels) > MAX_ARROW_LETTERS:
        visible_labels[MAX_ARROW_LETTERS - 1 :] = [
            f"+{len(visible_labels) - MAX_ARROW_LETTERS + 1}"
        ]
    if sum(map(len, visible_labels)) <= 8:
        visible_labels = [
            " ".join(visible_labels[index : index + 2])
            for index in range(0, len(visible_labels), 2)
        ]
    stroke = strokes.pop() if len(strokes) == 1 else "both"
    return Arrow(source, target, "\n".join(visible_labels), stroke, ",  ".join(labels))


def build_diagram(source: GraphSource, states: Iterable[int]) -> Diagram:
    visible_states = sorted(states)
    visible_set = set(visible_states)
    nodes, arrows = [], []
    for state in visible_states:
        edges_by_target = defaultdict(list)
        for edge in source.get_edges(state):
            edges_by_target[edge.target].append(edge)
        nodes.append(
            source.build_node(state)._replace(
                hidden_successor_count=len(edges_by_target.keys() - visible_set)
            )
        )
        arrows += [
            _build_arrow(state, target, edges_by_target[target])
            for target in sorted(edges_by_target.keys() & visible_set)
        ]
    return Diagram(tuple(nodes), tuple(arrows))


def find_neighbourhood(
    source: GraphSource, required_states: Sequence[int], max_states: int
) -> list[int]:
    """Return `required_states`, extended breadth-first to at most `max_states` states."""
    visited = dict.fromkeys(required_states)
    queue = deque(visited)
    while queue and len(visited) < max_states:
        state = queue.popleft()
        for neighbour in (
            *source.get_parents(state),
            *(edge.target for edge in source.get_edges(state)),
        ):
            if neighbour not in visited and len(visited) < max_states:
                visited[neighbour] = None
                queue.append(neighbour)
    return list(visited)


class ExcerptBuilder:
    """A figure builder that reuses its last excerpt while that contains the required states."""

    def __init__(self, layout_engine: LayoutEngine) -> None:
        self.layout_engine = layout_engine
        self.visible_states: list[int] = []
        self._excerpt_size = 0
        self._cache_key: tuple[object, ...] = ()
        self._spacings: dict[int, tuple[Spacing, float]] = {}
        """Of the whole figures, by state count, with the least zoom at which each is reused."""

    def set_cache_key(self, *conditions: object) -> None:
        """Discard the cached excerpt if `conditions` differ from those of the previous call."""
        if conditions != self._cache_key:
            self.clear_cache()
            self._spacings = {}
        self._cache_key = conditions

    def clear_cache(self) -> None:
        self.visible_states = []

    def expand_stub(self, source: GraphSource, state: int) -> None:
        hidden = dict.fromkeys(
            e.target for e in source.get_edges(state) if e.target not in self.visible_states
        )
        self.visible_states = [
            *self.visible_states,
            state,
            *list(hidden)[:MAX_EXPANDED_SUCCESSORS],
        ][-2 * MAX_FULL_GRAPH_STATES :]

    def build_whole_figure(
        self, diagram: Diagram, highlights: Highlights, viewport: Viewport
    ) -> Figure:
        """Return the figure of a whole graph. Graphs of similar sizes reuse one spacing."""
        self.clear_cache()
        count, stripped = len(diagram.nodes), strip_diagram(diagram)
        # Only an earlier step's spacing is reused, so two runs look alike until they diverge.
        keys = (key for key in self._spacings if count <= key < MAX_KEPT_SPACING_RATIO * count)
        key = next(keys, count)
        engine, size = self.layout_engine, complex(viewport.width, viewport.height)
        spacing, min_zoom = self._spacings.get(key, (None, 0))
        if spacing is None or engine.estimate_zoom(stripped, spacing, size) < min_zoom:
            spacing = engine.choose_spacing(stripped, size, MIN_READABLE_ZOOM)
            zoom = engine.estimate_zoom(stripped, spacing, size)
            self._spacings.setdefault(key, (spacing, min(0.85 * zoom, MIN_READABLE_ZOOM)))
        figure = self._create_figure(diagram, stripped, spacing, highlights)
        return route_connectors(figure, viewport.width / viewport.height)

    def build_figure(
        self,
        source: GraphSource,
        required_states: Sequence[int],
        highlights: Highlights,
        viewport: Viewport,
    ) -> Figure:
        """Return the whole graph if it is readable, or an excerpt around `required_states`."""
        return route_connectors(
            self._build_base_figure(source, required_states, highlights, viewport),
            viewport.width / viewport.height,
        )

    def _create_figure(
        self, diagram: Diagram, stripped: Diagram, spacing: Spacing, highlights: Highlights
    ) -> Figure:
        if layout := self.layout_engine.get_layout(stripped, spacing):
            return Figure(diagram, layout, highlights)
        note = "Graphviz failed, so a simple layout is used."
        return Figure(diagram, compute_layered_layout(diagram), highlights, note)

    def _build_base_figure(
        self,
        source: GraphSource,
        required_states: Sequence[int],
        highlights: Highlights,
        viewport: Viewport,
    ) -> Figure:
        def lay_out_diagram(diagram: Diagram) -> tuple[Figure, bool]:
            is_excerpt, stripped = len(diagram.nodes) < len(source), strip_diagram(diagram)
            min_zoom = EXCERPT_ZOOM if is_excerpt else MIN_READABLE_ZOOM
            size = complex(viewport.width, viewport.height)
            spacing = self.layout_engine.choose_spacing(stripped, size, min_zoom, is_excerpt)
            figure = self._create_figure(diagram, stripped, spacing, highlights)
            zoom = compute_fit_zoom(figure.layout, viewport.width, viewport.height)
            is_readable = zoom >= min_zoom or bool(figure.note)  # the fallback is not retried
            if is_excerpt:
                note = f"Showing {len(diagram.nodes):,} of {len(source):,} {source.node_noun}."
                figure = replace(figure, note=f"{figure.note} {note}".strip())
            return figure, is_readable

        if len(source) <= MAX_FULL_GRAPH_STATES:
            full_diagram = build_diagram(source, source.iter_states())
            if len(full_diagram.arrows) <= (
                MAX_DRAWN_ARROWS if viewport.draw_all else MAX_FULL_GRAPH_ARROWS
            ):
                figure, is_readable = lay_out_diagram(full_diagram)
                if is_readable or viewport.draw_all:
                    self.clear_cache()
                    return figure
        if self.visible_states and set(required_states) <= set(self.visible_states):
            return lay_out_diagram(build_diagram(source, set(self.visible_states)))[0]
        for index, max_states in list(enumerate(EXCERPT_SIZES))[max(self._excerpt_size - 1, 0) :]:
            self.visible_states = find_neighbourhood(source, required_states, max_states)
            diagram = build_diagram(source, self.visible_states)
            is_last = max_states == EXCERPT_SIZES[-1] or max_states <= len(set(required_states))
            if is_last or len(diagram.arrows) <= MAX_FULL_GRAPH_ARROWS:
                figure, is_readable = lay_out_diagram(diagram)
                if is_readable or is_last:
                    self._excerpt_size = index
                    break
        return figure
