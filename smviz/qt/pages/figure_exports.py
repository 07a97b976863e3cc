"""The exportable figures, maps, slides and charts of the current page."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from string import ascii_uppercase
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from smviz.drawing.aliases import get_aliases
from smviz.drawing.automaton.automaton_map import AutomatonMap
from smviz.drawing.figure import Figure
from smviz.drawing.graph_map import GraphMap
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.legend import LegendEntry
from smviz.drawing.legend_layout import Alias
from smviz.drawing.monoid_map.cayley_map import CayleyMap
from smviz.drawing.monoid_map.table_map import TableMap
from smviz.drawing.page_layout import MAX_NAMED_NODES, FigurePanel, list_legend_entries
from smviz.drawing.picture import Picture
from smviz.drawing.run_map.run_map import RunMap
from smviz.drawing.sources import DisplayOptions
from smviz.exporting.composition import compose_figure
from smviz.exporting.slides import FIGURE_VIEWPORT, build_run_slides
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.chart import Chart
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.canvas.map_view import MapView
from smviz.qt.dialogs.export_choices import ExportChoice, ExportRequest
from smviz.qt.editor.drawing_view import DrawingView
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.widgets.canvas_pane import CanvasPane
from smviz.viewmodels.run_scene import RunScene
from smviz.viewmodels.stepper import Stepper
from smviz.workspace.run import Run

_Widget = TypeVar("_Widget", bound=QWidget)
_PanelBuilder = Callable[[], FigurePanel]
"""A function that accesses no widget, so it can run on a worker thread."""


def compose_figures(
    panels: list[FigurePanel], legend: Sequence[LegendEntry], request: ExportRequest
) -> list[Picture]:
    return [compose_figure(panels, legend, request.legend)]


def _build_pictures(builders: list[_PanelBuilder], request: ExportRequest) -> list[Picture]:
    panels = [build_panel() for build_panel in builders]
    return compose_figures(panels, list_legend_entries(panels), request)


def _wrap_picture(picture: Picture, request: ExportRequest) -> list[Picture]:
    return [picture]


def _build_slides(
    runs: list[Run], layout_engine: LayoutEngine, options: DisplayOptions, request: ExportRequest
) -> list[Picture]:
    return build_run_slides(runs, request.steps, layout_engine, options)


def _find_ancestor(widget: QWidget, widget_type: type[_Widget]) -> _Widget | None:
    parent = widget.parentWidget()
    while parent is not None and not isinstance(parent, widget_type):
        parent = parent.parentWidget()
    return parent


def _get_drawing(view: CanvasView) -> Figure | GraphMap | None:
    if isinstance(view, FigureView | DrawingView):
        return view.figure if view.figure.diagram.nodes else None
    return view.graph_map if isinstance(view, MapView) else None


def _get_aliases(drawing: Figure | GraphMap, run: Run | None) -> Sequence[Alias]:
    if isinstance(drawing, AutomatonMap):
        return drawing.diagram.aliases.legend
    if isinstance(drawing, CayleyMap | TableMap):
        return drawing.structure.aliases.legend
    return get_aliases(run.graph.alphabet).legend if run else ()


def _create_compact_map_builder(pane: RunPane, panel: FigurePanel) -> _PanelBuilder:
    """Return a builder that redraws the map of `pane` with equally wide leaves.

    On the screen, a width is a frequency, so a map with every name could be extremely wide.
    """
    run, frame, controller = pane.run, pane.frame, pane.controller
    assert run and frame
    layout_engine = controller.layout_engine
    # The step's highlights would reveal the answer to a prediction.
    request = controller.options, not frame.prompt, pane.run_view, controller.target

    def build_panel() -> FigurePanel:
        stepper = Stepper(run)
        stepper.go_to_step(frame.cursor.step)
        stepper.cursor = frame.cursor
        scene = RunScene(stepper, layout_engine)
        return panel._replace(figure=scene.build_whole_graph(FIGURE_VIEWPORT, *request))

    return cache(build_panel)


def _create_panel_builder(view: CanvasView, drawing: Figure | GraphMap, name: str) -> _PanelBuilder:
    pane, run_pane = _find_ancestor(view, CanvasPane), _find_ancestor(view, RunPane)
    note = pane.note.text() if pane and isinstance(drawing, GraphMap) else ""
    aliases = _get_aliases(drawing, run_pane.run if run_pane else None)
    panel = FigurePanel(drawing, name, note, aliases)
    if run_pane and isinstance(drawing, RunMap) and drawing.node_count <= MAX_NAMED_NODES:
        return _create_compact_map_builder(run_pane, panel)
    return lambda: panel


def create_view_panel_builder(view: CanvasView) -> Callable[[], FigurePanel] | None:
    """Return a builder of all that `view` draws, for a worker, or None if it draws nothing."""
    drawing = _get_drawing(view)
    return _create_panel_builder(view, drawing, view.accessibleName()) if drawing else None


def _get_view_names(views: list[CanvasView]) -> list[str]:
    """Return the accessible names of `views`, prefixing duplicates with A, B and so on."""
    names = [view.accessibleName() for view in views]
    return [
        f"{ascii_uppercase[names[:index].count(name)]}: {name}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def list_export_choices(
    page: QWidget, layout_engine: LayoutEngine, options: DisplayOptions
) -> list[ExportChoice]:
    """Return the export choices of `page`, with the focused view first.

    Each drawing is whole at any zoom, and includes its highlights and drag offsets.
    """
    drawings = {
        view: drawing
        for view in page.findChildren(CanvasView)
        if view.isVisible() and (drawing := _get_drawing(view))
    }
    views = sorted(drawings, key=lambda view: view.mapTo(page, view.rect().topLeft()).x())
    names = dict(zip(views, _get_view_names(views), strict=True))
    builders = {view: _create_panel_builder(view, drawings[view], names[view]) for view in views}
    focused = page.window().focusWidget()
    choices = [
        ExportChoice(names[view], partial(_build_pictures, [builders[view]]))
        for view in sorted(views, key=lambda view: view is not focused)
    ]
    graphs = [builders[view] for view in views if _find_ancestor(view, CanvasPane)]
    if len(graphs) > 1:
        combined_choice = ExportChoice("Both graphs", partial(_build_pictures, graphs))
        choices.insert(len(choices) if focused in views else 0, combined_choice)

    panes = [pane for view in views if (pane := _find_ancestor(view, RunPane))]
    run_names = _get_view_names([pane.view for pane in panes])
    slide_runs = {name: [pane.run] for name, pane in zip(run_names, panes, strict=True) if pane.run}
    if len(slide_runs) > 1:
        slide_runs["one run after the other"] = [runs[0] for runs in slide_runs.values()]
    choices += [
        ExportChoice(f"Slides: {name}", partial(_build_slides, runs, layout_engine, options), True)
        for name, runs in slide_runs.items()
    ]
    for chart in page.findChildren(Chart):
        if chart.isVisible() and (picture := chart.to_picture()).layers[0].elements:
            choices.append(ExportChoice(picture.title, partial(_wrap_picture, picture)))
    return choices
