"""The legend of a map. It lists only what the map draws."""

import numpy as np

from smviz.core.sample import Label
from smviz.drawing.aliases import format_legend
from smviz.drawing.figure import Box, NodeShape
from smviz.drawing.legend import LegendEntry, LegendSymbol
from smviz.drawing.monoid_map import styles
from smviz.drawing.monoid_map.edge_set import EdgeSet
from smviz.drawing.monoid_map.edges import Edge
from smviz.drawing.monoid_map.layout import MonoidLayout
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.palette import get_category_colour
from smviz.drawing.picture import Paint, Rectangle
from smviz.drawing.text import elide_text

MAX_LEGEND_GENERATORS = 8
_WIDTH, _HEIGHT = 22, 15


def _create_edge_symbol(edge: Edge) -> LegendSymbol:
    points = np.linspace(-18, 18, 8, dtype=np.complex128)
    return LegendSymbol(lambda centre: styles.draw_edge(edge, centre + points, 1), 36)


def create_swatch(paint: Paint) -> LegendSymbol:
    return LegendSymbol(
        lambda centre: [Rectangle(Box(centre, _WIDTH, _HEIGHT), 2, None, paint)], _WIDTH
    )


def _create_shape_symbol(shape: NodeShape) -> LegendSymbol:
    return LegendSymbol(
        lambda centre: styles.draw_shape(Box(centre, _WIDTH, _HEIGHT), shape, None, 1), _WIDTH
    )


def _list_shapes(layout: MonoidLayout) -> list[NodeShape]:
    structure, model = layout.structure, layout.structure.model
    is_accepting = structure.accepting[layout.elements]
    is_rejecting = ~is_accepting
    if model:
        is_rejecting &= np.append(model.labels == Label.REJECTED, False)[layout.elements]
    flags: dict[NodeShape, bool] = {
        "accepting": bool(is_accepting.any()),
        "rejecting": bool(is_rejecting.any()),
        "unlabelled": not (is_accepting | is_rejecting).all(),
    }
    return [shape for shape, is_drawn in flags.items() if is_drawn]


def _describe_generator(structure: CayleyData, generator: int) -> str:
    """Return the letters of `generator`, with the symbol of a single alias."""
    letters = structure.generator_letters[generator]
    if len(letters) == 1 and (entries := structure.aliases.list_legend(letters)):
        return elide_text(format_legend(entries)[0])
    return structure.format_generators([generator])


def build_legend(edge_set: EdgeSet) -> list[LegendEntry]:
    layout, structure = edge_set.layout, edge_set.layout.structure
    grids, model = layout.geometry.grids, structure.model
    entries: list[LegendEntry] = []
    if edge_set.side is not None:
        entries += [
            (_create_edge_symbol(Edge(0, 0, (index,))), _describe_generator(structure, index))
            for index in edge_set.generators[:MAX_LEGEND_GENERATORS]
        ]
        is_zero_shown = layout.hidden_element is None and not structure.is_contradictory
        if model and is_zero_shown and not model.cayley.is_learned.all():
            symbol = _create_edge_symbol(Edge(0, 0, (0,), is_learned=False))
            entries.append((symbol, "not learned: sent to the zero"))
    if grids and layout.is_block_shown.sum() > 1 and not edge_set.is_complete:
        entries.append((_create_edge_symbol(Edge(0, 0, ())), "J-order"))
    entries += [(_create_shape_symbol(shape), shape) for shape in _list_shapes(layout)]
    if grids:
        entries.append((create_swatch(styles.IDEMPOTENT_FILL), "idempotent"))
        j = grids.classes.j[grids.idempotents]
        if edge_set.side is None:
            is_shaded = grids.element_counts[j] > 1
        else:
            is_shaded = (grids.cell_orders[j] > 1) & ~np.isin(j, grids.ring_classes)
        if is_shaded.any():
            entries.append((create_swatch(styles.GROUP_FILL), "a group"))
    elif model and any(categories.max() >= 0 for categories in structure.component_categories):
        entries.append((create_swatch(Paint(get_category_colour(0), 0.3)), "one tint per SCC"))
    if structure.failing_square:
        entries.append(
            (LegendSymbol(lambda centre: [styles.draw_diamond(centre, 7)], 14), "failing square")
        )
    return entries
