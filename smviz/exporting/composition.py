"""Composition of an exported figure, with a legend if one is requested or needed."""

from collections.abc import Sequence

from smviz.drawing.legend import LegendEntry
from smviz.drawing.monoid_map.cayley_map import CayleyMap
from smviz.drawing.page_layout import FigurePanel, compose_panels
from smviz.drawing.picture import Picture
from smviz.drawing.run_map.run_map import RunMap


def _needs_legend(panel: FigurePanel) -> bool:
    """Return whether only the legend tells the letters or the classes of `panel` apart."""
    figure = panel.figure
    if isinstance(figure, CayleyMap) and figure.side is not None:
        edge_set = figure.edge_set
        is_labelled = all(edge.label_centre is not None for edge in edge_set.fixed_edges)
        return not (edge_set.is_complete and is_labelled)
    return isinstance(figure, RunMap)


def compose_figure(
    panels: Sequence[FigurePanel], legend: Sequence[LegendEntry], is_legend_requested: bool
) -> Picture:
    has_legend = is_legend_requested or any(map(_needs_legend, panels))
    return compose_panels(panels, legend if has_legend else ())
