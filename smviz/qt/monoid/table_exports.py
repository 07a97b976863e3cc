"""The export choices for the views of the Monoid page that need not be on screen."""

from collections.abc import Callable
from functools import partial

from smviz.drawing.page_layout import FigurePanel, list_legend_entries
from smviz.drawing.picture import Picture
from smviz.exporting import algebra_panels
from smviz.exporting.monoid_panels import build_inspection_panels
from smviz.qt.dialogs.export_choices import ExportChoice, ExportRequest
from smviz.qt.monoid.algebra_view import AlgebraContext
from smviz.qt.monoid.monoid_views import MonoidTab, MonoidViews
from smviz.qt.pages.figure_exports import compose_figures
from smviz.viewmodels.inspection import Inspection

_PanelsBuilder = Callable[[], list[FigurePanel]]


def _compose_pictures(build_panels: _PanelsBuilder, request: ExportRequest) -> list[Picture]:
    panels = build_panels()
    return compose_figures(panels, list_legend_entries(panels), request)


def _list_builders(
    inspection: Inspection, context: AlgebraContext, hide_zero: bool
) -> list[tuple[MonoidTab | None, str, _PanelsBuilder]]:
    focus, step, j_class = context.focus, context.construction_step, context.j_class
    builders: list[tuple[MonoidTab | None, str, _PanelsBuilder]] = []
    if inspection.analysis.green:
        build_table = partial(build_inspection_panels, inspection, hide_zero=hide_zero)
        builders += [
            (MonoidTab.TABLE, "Multiplication table", partial(build_table, "table")),
            (MonoidTab.PRESENTATION, "Presentation", partial(build_table, "presentation")),
            (
                MonoidTab.CONSTRUCTION,
                "Construction",
                partial(algebra_panels.build_construction_panels, inspection, step),
            ),
            (
                MonoidTab.GROUPS,
                "Groups",
                partial(algebra_panels.build_group_panels, inspection, j_class, focus),
            ),
            (
                MonoidTab.ORDER,
                "Syntactic order",
                partial(algebra_panels.build_order_panels, inspection, focus),
            ),
        ]
    question = context.questions.question
    return [
        *builders,
        (MonoidTab.CLASSES, "Classes", partial(algebra_panels.build_class_panels, inspection)),
        (None, "Answer", partial(algebra_panels.build_answer_panels, inspection, question)),
    ]


def insert_table_choices(
    choices: list[ExportChoice], context: AlgebraContext, views: MonoidViews
) -> None:
    """Add each figure that `choices` lacks: the current tab's first, any other at the end."""
    if context.inspection is None:
        return
    titles, hide_zero = {choice.name for choice in choices}, views.zero_checkbox.isChecked()
    for tab, title, build_panels in _list_builders(context.inspection, context, hide_zero):
        if title not in titles:
            choice = ExportChoice(title, partial(_compose_pictures, build_panels))
            choices.insert(0 if tab == views.tabs.currentIndex() else len(choices), choice)
