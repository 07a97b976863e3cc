"""The map of a run at one step."""

from collections.abc import Sequence

import numpy as np

from smviz.core.sample import Label
from smviz.drawing.figure import Box, Highlights
from smviz.drawing.graph_map import GraphMap, Region, Scale
from smviz.drawing.legend import LegendEntry
from smviz.drawing.picture import Layer, Paint, Pen, Primitive, Rectangle
from smviz.drawing.run_map.colouring import Colouring
from smviz.drawing.run_map.density import MIN_SHAPE_WIDTH, RegionSampler, draw_density
from smviz.drawing.run_map.detail import (
    MAX_CHARACTER_WIDTH,
    MIN_EDGE_CELL_WIDTH,
    compute_cells,
    draw_edges,
    draw_incident_edges,
    draw_nodes,
    draw_short_names,
)
from smviz.drawing.run_map.labels import Labeller, list_suffixes
from smviz.drawing.run_map.layout import MAX_SMALL_GRAPH_STATES
from smviz.drawing.run_map.markers import AXIS_WIDTH, Marker, draw_axis, draw_markers
from smviz.drawing.sources import LABEL_SHAPES, DisplayOptions
from smviz.drawing.text import elide_text
from smviz.learning.blue_fringe.learner import Partition
from smviz.narration.sentences import format_frequency

# Sizes in pixels:
DETAIL_CELL_WIDTH, MAX_CELL_WIDTH = 110, 260  # of the narrowest cell, unless names need more
MIN_DETAIL_ROW_HEIGHT, DETAIL_ROW_HEIGHT, MAX_FIT_ROW_HEIGHT = 26, 46, 64  # of the lowest row
MAX_ROW_PIXELS = 130  # of the highest row
FIT_MARGIN_X, FIT_MARGIN_Y = AXIS_WIDTH + 4, 24
PICK_RADIUS = 3
MAX_MARKERS = 6


class RunMap(GraphMap):
    """Every word of a graph, in the colour of the state that it has been merged into.

    A node's key is its graph state, which may have been merged away.
    """

    margin = FIT_MARGIN_X

    def __init__(
        self,
        sampler: RegionSampler,
        partition: Partition,
        colouring: Colouring,
        highlights: Highlights,
        options: DisplayOptions,
        content_key: object,
    ) -> None:
        layout = self.layout = sampler.layout
        self._sampler = sampler
        self.partition, self.colouring = partition, colouring
        self._options = options
        self.bounds, self.node_count = layout.bounds, len(layout.graph)
        self.layout_key, self.content_key = layout.graph, content_key
        highest = float(np.diff(layout.row_tops).max())
        row_scale = min(max(MAX_ROW_PIXELS / highest, MIN_DETAIL_ROW_HEIGHT), DETAIL_ROW_HEIGHT)
        self.detail_scale = Scale(DETAIL_CELL_WIDTH / layout.min_cell_width, row_scale)
        label_length = Labeller(layout.graph).estimate_max_length(len(layout.row_tops) - 2)
        label_width = max(label_length * MAX_CHARACTER_WIDTH + 16, MIN_EDGE_CELL_WIDTH + 4)
        if self.node_count <= MAX_SMALL_GRAPH_STATES:
            self.detail_scale = Scale(label_width / layout.min_cell_width, MAX_FIT_ROW_HEIGHT)
        max_cell_width = max(label_width, MAX_CELL_WIDTH)
        self.max_scale = Scale(max_cell_width / layout.min_cell_width, self.detail_scale.y)
        self.markers = self._build_markers(highlights)

    def _build_markers(self, highlights: Highlights) -> list[Marker]:
        """Return markers for the first pair, the conflict and the selection in `highlights`."""
        roles = dict(list(highlights.nodes.items())[:2])
        roles |= {state: role for state, role in highlights.nodes.items() if role == "conflict"}
        roles = dict(list(roles.items())[: MAX_MARKERS - 1])
        if highlights.selected is not None:
            roles.setdefault(highlights.selected, "selected")
        states = np.array(list(roles), np.int64)
        labeller, markers = Labeller(self.layout.graph), []
        suffixes = list_suffixes(self.layout.graph, states)
        for (state, role), suffix in zip(roles.items(), suffixes, strict=True):
            name, colour = labeller.format_name(suffix), self._get_colour(state)
            if role == "conflict":
                markers.append(Marker(state, f"✕ {name}", role))
            elif role == "selected" or colour == "white":
                markers.append(Marker(state, name, role))
            else:
                markers.append(Marker(state, f"{colour} {name}", colour))
        return markers

    def _get_colour(self, state: int) -> str:
        root = self.partition.find_roots(np.array([state]))
        if self.partition.is_red(root)[0]:
            return "red"
        return "blue" if self.partition.is_blue(root)[0] else "white"

    def get_name(self, state: int) -> int:
        """Return the name of the merged state that contains the graph state `state`."""
        return int(self.partition.names[self.partition.find_roots(np.array([state]))[0]])

    @property
    def legend(self) -> Sequence[LegendEntry]:
        return [*self.colouring.class_legend, *self.colouring.legend]

    def compute_fit_scale(self, width: float, height: float, max_zoom: float = 1.35) -> Scale:
        return Scale(
            min(max(width - 2 * FIT_MARGIN_X, 1), max_zoom * self.max_scale.x),
            min(max(height - 2 * FIT_MARGIN_Y, 1) / self.bounds.height, MAX_FIT_ROW_HEIGHT),
        )

    def draw_region(self, region: Region) -> list[Layer]:
        layout, partition, colouring = self.layout, self.partition, self.colouring
        visible, samples = self._sampler.sample_region(region)
        nodes = draw_nodes(layout, partition, colouring, region, visible, self._options)
        return [
            Layer(draw_density(partition, colouring, region, visible, samples)),
            Layer(draw_edges(layout, region, visible, self._options)),
            Layer(nodes + draw_short_names(layout, partition, colouring, region, visible)),
        ]

    def draw_overlay(self, region: Region, pointed_key: int | None) -> list[Layer]:
        primitives: list[Primitive] = []
        markers = self.markers
        if pointed_key is not None:
            primitives += self._draw_pointed_cell(region, pointed_key)
            name = self.get_name(pointed_key)
            if name != pointed_key and all(marker.state != name for marker in markers):
                suffix = list_suffixes(self.layout.graph, np.array([name]))[0]
                text = f"merged into {Labeller(self.layout.graph).format_name(suffix)}"
                markers = [*markers, Marker(name, text, "ink")]
        primitives += draw_axis(self.layout, region)
        return [Layer(primitives + draw_markers(self.layout, region, markers))]

    def _draw_pointed_cell(self, region: Region, state: int) -> list[Primitive]:
        cells = compute_cells(self.layout, region, np.array([state]))
        lefts, rights = (x.clip(-9, region.width + 9) for x in (cells.lefts, cells.rights))
        box = cells._replace(lefts=lefts, rights=rights).get_box(0).add_margin(1.5)
        frame = Rectangle(box, 0, Pen(Paint("ink"), 1.5), Paint("ink", 0.1))
        if self.layout.graph.method == "prefix" or box.width < MIN_SHAPE_WIDTH:
            return [frame]
        return [*draw_incident_edges(self.layout, region, state, self._options), frame]

    def find_key(self, point: complex, scale: Scale) -> int | None:
        """Return the state at `point`. Among cells too narrow to aim at, a prominent one wins."""
        layout = self.layout
        rows = layout.find_rows(np.array([point.imag]))
        if not 0 <= rows[0] < len(layout.row_tops) - 1:
            return None
        x = point.real + np.array([-PICK_RADIUS, 0, PICK_RADIUS]) / scale.x
        start, middle, end = layout.locate_points(rows, x).tolist()
        if end == start:
            return None
        state = min(int(middle), int(np.ceil(end)) - 1)
        if layout.get_box(state).width * scale.x < PICK_RADIUS:
            marked = np.sort(np.array([marker.state for marker in self.markers], np.int64))
            for prominent in marked, *reversed(self.colouring.prominent_states):
                first, last = prominent.searchsorted([int(start), int(np.ceil(end))])
                if len(nearby := prominent[first:last]):
                    return int(nearby[abs(nearby + 0.5 - middle).argmin()])
        return state

    def get_node_box(self, key: int) -> Box | None:
        return self.layout.get_box(key) if 0 <= key < self.node_count else None

    def describe_node(self, key: int) -> str:
        graph, name = self.layout.graph, self.get_name(key)
        root = self.partition.find_roots(np.array([key]))
        shape = LABEL_SHAPES[Label(self.partition.get_labels(root)[0])]
        frequency = format_frequency(self.partition.frequencies[root[0]])
        lines = [
            elide_text(graph.spell(key), 200),
            f"frequency {format_frequency(graph.frequency[key])} in the sample",
        ]
        if name != key:
            lines.append(f"merged into {elide_text(graph.spell(name), 200)}")
        return "\n".join([*lines, f"{self._get_colour(key)}, {shape}, frequency {frequency} now"])
