"""The part of a figure or map that a zoomed or panned view shows, as a picture."""

from collections.abc import Sequence

from smviz.drawing.figure import Box, Figure
from smviz.drawing.figure_groups import draw_grouped_figure
from smviz.drawing.graph_map import GraphMap, Region
from smviz.drawing.legend_layout import Alias, draw_aliases, filter_used_aliases
from smviz.drawing.picture import Layer, Picture


def _clip_layer(layer: Layer, width: float, height: float) -> Layer:
    centre = (complex(width, height) / 2 - layer.offset) / layer.zoom
    return layer._replace(clip=Box(centre, width / layer.zoom, height / layer.zoom))


def draw_region_picture(
    drawing: Figure | GraphMap, region: Region, aliases: Sequence[Alias]
) -> Picture:
    """Draw `region` of `drawing`, above those of `aliases` that its labels use."""
    if isinstance(drawing, GraphMap):
        layers = [*drawing.draw_region(region), *drawing.draw_overlay(region, None)]
    else:
        layers = [Layer(draw_grouped_figure(drawing), region.origin, region.scale.x)]
    width, height = region.width, region.height
    layers = [_clip_layer(layer, width, height) for layer in layers]
    used_aliases = filter_used_aliases(aliases, Picture(width, height, layers).iter_texts())
    legend = draw_aliases(used_aliases, width)
    layers += [layer.transform(1j * height) for layer in legend.layers]
    return Picture(width, height + (legend.height if legend.layers else 0), layers)
