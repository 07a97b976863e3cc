"""Figure panels for the exported views of a monoid."""

from collections.abc import Sequence

from smviz.core.errors import InputError, TooLargeError
from smviz.drawing.page_layout import OVERVIEW_SIZE, FigurePanel
from smviz.drawing.tables import build_presentation_figure
from smviz.exporting import algebra_panels
from smviz.exporting.slides import FINAL_STEP
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.inspection import Inspection, build_learned_view_model, inspect_language
from smviz.viewmodels.monoid_maps import MAP_TITLES, MapName, MonoidMaps
from smviz.workspace.language_source import LanguageSource

CAYLEY_VIEWS = "cayley", "left", "right"
ALGEBRA_VIEWS = "construction", "groups", "order", "classes"


def _build_map_panels(maps: MonoidMaps, view_name: str, hide_zero: bool) -> list[FigurePanel]:
    names: Sequence[MapName] = [name for name in MAP_TITLES if name == view_name]
    names = names or ("left", "right")
    width, height = OVERVIEW_SIZE
    viewport = complex(width if len(names) == 1 else height, height)
    options = viewport, MonoidFocus(), hide_zero, len(names) == 1
    frames = [maps.build_frame(name, *options) for name in names]
    return [
        FigurePanel(frame.graph_map, MAP_TITLES[name], frame.note)
        for name, frame in zip(names, frames, strict=True)
    ]


def build_inspection_panels(
    inspection: Inspection, view_name: str, hide_zero: bool = False, product_count: int = FINAL_STEP
) -> list[FigurePanel]:
    """Build the panels of the syntactic monoid's view `view_name`.

    The construction is shown after `product_count` products, or complete if it has fewer.
    """
    if view_name in ("cayley", *MAP_TITLES):
        return _build_map_panels(inspection.cayley_view_model.maps, view_name, hide_zero)
    if view_name == "classes":
        return algebra_panels.build_class_panels(inspection)
    if (monoid := inspection.analysis.monoid) is None:
        message = inspection.analysis.limit_message
        raise TooLargeError(f"the {view_name} cannot be computed: {message}")
    if view_name == "construction":
        return algebra_panels.build_construction_panels(inspection, product_count)
    if view_name == "groups":
        return algebra_panels.build_group_panels(inspection, None, MonoidFocus())
    if view_name == "order":
        return algebra_panels.build_order_panels(inspection, MonoidFocus())
    return [FigurePanel(build_presentation_figure(monoid), "Presentation")]


def build_monoid_panels(
    source: LanguageSource,
    view_name: str,
    syntactic: bool,
    hide_zero: bool = False,
    product_count: int = FINAL_STEP,
) -> list[FigurePanel]:
    """Build the panels of `view_name`, preferring learned Cayley graphs unless `syntactic`."""
    is_learned = view_name == "square" or (view_name in CAYLEY_VIEWS and not syntactic)
    learned = build_learned_view_model(source) if is_learned else None
    if view_name == "square":
        if learned is None or not learned.square_figure.diagram.nodes:
            raise InputError("no square fails: only learned graphs that are no monoid have one")
        return [FigurePanel(learned.square_figure, "The square that fails")]
    if learned:
        return _build_map_panels(learned.maps, view_name, hide_zero)
    return build_inspection_panels(inspect_language(source), view_name, hide_zero, product_count)
