"""The interface of a zoomable drawing of a whole structure.

A map gives every node a position in its own coordinates, and draws one region at a time at the
level of detail that the region's scale allows. The window and the exports draw the same map.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smviz.drawing.figure import Box, Points
from smviz.drawing.legend import LegendEntry
from smviz.drawing.picture import Layer

FIT_MARGIN = 14  # pixels


class Scale(NamedTuple):
    """Pixels for one map unit, on each axis."""

    x: float
    y: float


class Region(NamedTuple):
    """The part of a map that `width` by `height` pixels show around the map point `centre`."""

    centre: complex
    scale: Scale
    width: float
    height: float
    pixel_ratio: float = 1
    """Device pixels for one pixel, which is the resolution that a raster needs."""

    @property
    def box(self) -> Box:
        """The region in map coordinates."""
        return Box(self.centre, self.width / self.scale.x, self.height / self.scale.y)

    @property
    def origin(self) -> complex:
        """The pixel position of the map point 0, from the region's top left corner."""
        return self.to_pixel(0j)

    def to_pixel(self, point: complex) -> complex:
        """Return the pixel position of the map point `point`."""
        offset = point - self.centre
        return complex(
            offset.real * self.scale.x + self.width / 2,
            offset.imag * self.scale.y + self.height / 2,
        )

    def to_pixels(self, points: Points) -> Points:
        """Return the pixel positions of an array of map points."""
        scaled = points.real * self.scale.x + 1j * self.scale.y * points.imag
        return np.asarray(scaled + self.origin)

    def to_pixel_box(self, box: Box) -> Box:
        """Return the map box `box` in pixels."""
        return Box(self.to_pixel(box.centre), box.width * self.scale.x, box.height * self.scale.y)

    def to_map_point(self, pixel: complex) -> complex:
        """Return the map point at the pixel position `pixel`."""
        offset = pixel - complex(self.width, self.height) / 2
        return self.centre + complex(offset.real / self.scale.x, offset.imag / self.scale.y)


class GraphMap(ABC):
    """An immutable drawing of a whole structure. Any thread may call its methods.

    Layers are returned in the region's pixels. A map with one scale for both axes can draw in
    its own coordinates, in `Layer(primitives, region.origin, region.scale.x)`.
    """

    bounds: Box
    """In map coordinates."""
    node_count: int
    layout_key: object
    """Equal for maps with the same positions. A view then keeps its camera."""
    content_key: object
    """Equal for maps whose `draw_region` gives the same result. A view then keeps its pixels."""
    detail_scale = Scale(1, 1)
    """The scale at which every name and edge is drawn at its natural size."""
    max_scale = Scale(4, 4)
    """Each axis stops zooming at its own limit."""
    margin: float = FIT_MARGIN
    """The pixels that the drawing needs on each side of `bounds`."""

    def compute_fit_scale(self, width: float, height: float, max_zoom: float = 1.35) -> Scale:
        """Return the scale that shows all of `bounds` in `width` by `height` pixels.

        It is at most `max_zoom` times `detail_scale`. Both axes get the same scale; a map that
        stretches to fill its view overrides this.
        """
        scale = min(
            max(width - 2 * FIT_MARGIN, 1) / self.bounds.width,
            max(height - 2 * FIT_MARGIN, 1) / self.bounds.height,
            max_zoom * self.detail_scale.x,
        )
        return Scale(scale, scale)

    @abstractmethod
    def draw_region(self, region: Region) -> list[Layer]:
        """Draw the structure in `region`, in time that depends on its pixels and not its nodes."""

    def draw_overlay(self, region: Region, pointed_key: int | None) -> list[Layer]:
        """Draw the highlights, and what belongs to the node under the pointer.

        The window calls this for every frame, so it must return at most a few hundred primitives.
        """
        return []

    @abstractmethod
    def find_key(self, point: complex, scale: Scale) -> int | None:
        """Return the key of the node at the map point `point`, as drawn at `scale`."""

    @abstractmethod
    def get_node_box(self, key: int) -> Box | None:
        """Return the box of the node `key` in map coordinates, or None if it is not drawn."""

    @abstractmethod
    def describe_node(self, key: int) -> str:
        """Return the plain-text tooltip of the node `key`."""

    def find_edge(self, point: complex, scale: Scale) -> tuple[int, int, str] | None:
        """Return the source key, target key and label of the edge at the map point `point`."""
        return None

    def get_node_name(self, key: int) -> str:
        """Return the full name of the node `key`: by default, the first line of its tooltip."""
        return self.describe_node(key).partition("\n")[0]

    def find_adjacent_key(self, key: int | None, direction: int) -> int:
        """Return the key after (`direction` 1) or before (-1) `key`, or the first for None."""
        return 0 if key is None else (key + direction) % self.node_count

    @property
    def legend(self) -> Sequence[LegendEntry]:
        """The signs that this map uses."""
        return ()
