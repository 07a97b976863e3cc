"""Figure data types: the diagram, its layout and its highlights.

Points are complex numbers, in pixels at zoom 1, with y increasing downwards.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
NodeShape = Literal["unlabelled", "accepting", "rejecting", "component", "cell"]
NodeColour = Literal["white", "red", "blue", "member"]
Stroke = Literal["right", "left", "both", "missing"]
HighlightRole = Literal["trial", "conflict", "selected"]

NODE_FONT_SIZE, SMALL_FONT_SIZE = 15, 13  # pixels
EDGE_FONT_SIZE = 16


class Box(NamedTuple):
    centre: complex
    width: float
    height: float

    def add_margin(self, margin: float) -> "Box":
        return Box(self.centre, self.width + 2 * margin, self.height + 2 * margin)

    def contains_point(self, point: complex) -> bool:
        offset = point - self.centre
        return abs(offset.real) <= self.width / 2 and abs(offset.imag) <= self.height / 2


class Node(NamedTuple):
    key: int
    label: str
    shape: NodeShape = "unlabelled"
    colour: NodeColour = "white"
    detail: str = ""
    """An optional second line of text, in a smaller font."""
    tooltip: str = ""
    hidden_successor_count: int = 0
    """The number of successors that are not drawn."""


class Arrow(NamedTuple):
    """One arrow that represents all edges from `source` to `target`."""

    source: int
    target: int
    label: str
    stroke: Stroke
    tooltip: str = ""


@dataclass(frozen=True)
class Diagram:
    nodes: tuple[Node, ...] = ()
    arrows: tuple[Arrow, ...] = ()


class Route(NamedTuple):
    points: Points
    label: Box


@dataclass(frozen=True)
class Layout:
    boxes: Mapping[int, Box] = field(default_factory=dict)
    routes: tuple[Route, ...] = ()
    """The route of each arrow, in the order of `Diagram.arrows`."""


class Connector(NamedTuple):
    """A line between two nodes that a trial would merge or that should be equal."""

    first: int
    second: int
    role: HighlightRole
    text: str


@dataclass
class Highlights:
    """The highlights of a figure. They never affect the layout; absent nodes are ignored."""

    nodes: dict[int, HighlightRole] = field(default_factory=dict)
    arrows: dict[tuple[int, int], HighlightRole] = field(default_factory=dict)
    connectors: list[Connector] = field(default_factory=list)
    badges: dict[int, str] = field(default_factory=dict)
    arrow_labels: dict[tuple[int, int], str] = field(default_factory=dict)
    """Replacements for the labels of arrows, drawn in the same boxes."""
    edge_flows: dict[tuple[int, int], float] | None = None
    """The flow of the selected trace, by source state and action."""
    selected: int | None = None
    dim_unmarked: bool = False
    """Whether to reduce the opacity of arrows that are not highlighted."""


@dataclass(frozen=True)
class Figure:
    diagram: Diagram = field(default_factory=Diagram)
    layout: Layout = field(default_factory=Layout)
    highlights: Highlights = field(default_factory=Highlights)
    note: str = ""
    """A message that states what the figure omits."""
    connectors: tuple[tuple[Connector, Points, int], ...] = ()
    """For each connector with both nodes drawn: the connector, its path and its badge's index."""
