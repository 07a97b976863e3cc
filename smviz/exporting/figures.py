"""The `export` function, which writes figures or slides and implements `smviz export`."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal, get_args

from smviz.algebra.language import Language
from smviz.core.cancelling import checkpoint
from smviz.core.construction import build_graph, check_size
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.word_graph import Method
from smviz.drawing.aliases import get_aliases
from smviz.drawing.automaton.diagram import AutomatonOptions, EdgeLabels
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.page_layout import FigurePanel, list_legend_entries
from smviz.drawing.palette import THEMES
from smviz.drawing.sources import DisplayOptions
from smviz.exporting.composition import compose_figure
from smviz.exporting.monoid_panels import ALGEBRA_VIEWS, build_monoid_panels
from smviz.exporting.picture_files import check_picture_file, write_pictures
from smviz.exporting.slides import FINAL_STEP, RunPictureBuilder, StepRange, build_run_slides
from smviz.formats.languages import is_language_file
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.settings import Alergia, Settings, combine_settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.kernel_loader import KernelLoader
from smviz.learning.model import Model
from smviz.viewmodels.automaton_view import build_automaton_export
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import METHODS

ViewName = Literal[
    "graph",
    "automaton",
    "cayley",
    "left",
    "right",
    "egg-box",
    "table",
    "presentation",
    "square",
    "construction",
    "groups",
    "order",
    "classes",
]
VIEWS_WITHOUT_SINK = "graph", "presentation", "square", *ALGEBRA_VIEWS
ExportSource = Sample | Language | LanguageSource | str | os.PathLike[str]


def _require_choice(name: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"there is no {name} “{value}”; expected one of {', '.join(choices)}")


def _resolve_source(source: ExportSource) -> Sample | LanguageSource:
    if isinstance(source, Sample | LanguageSource):
        return source
    if not isinstance(source, str | os.PathLike):
        return LanguageSource.from_language(source, "source")
    return (
        LanguageSource.from_file(Path(source)) if is_language_file(source) else read_sample(source)
    )


def _create_runs(
    sample: Sample,
    methods: Sequence[Method],
    settings: Settings,
    loader: KernelLoader,
) -> list[Run]:
    def on_progress(_: float) -> None:
        checkpoint()

    sample.require_consistent()
    for method in methods:
        check_size(sample, method)
    return [Run(build_graph(sample, method, on_progress), settings, loader) for method in methods]


def _select_methods(view: ViewName, method: Method | None) -> Sequence[Method]:
    if method:
        return [method]
    if view == "graph":
        return METHODS
    return ["prefix" if view == "automaton" else "interfix"]


def _build_automaton_panel(
    source: LanguageSource, options: AutomatonOptions, layout_engine: LayoutEngine
) -> FigurePanel:
    sample = source.run.graph.sample if source.run else None
    language = source.model or source.automaton
    automaton = build_automaton_export(language, layout_engine.graphviz, options, sample)
    if not automaton.has_frequencies and (options.min_frequency or options.edge_labels == "counts"):
        raise InputError(
            f"{source.name} has no transition frequencies; export the trace file, or a model "
            "learned from the prefix tree"
        )
    return automaton.panel._replace(aliases=automaton.aliases)


def _build_language_panels(
    source: LanguageSource,
    view: ViewName,
    syntactic: bool,
    options: AutomatonOptions,
    layout_engine: LayoutEngine,
    product_count: int,
) -> list[FigurePanel]:
    if view == "automaton":
        return [_build_automaton_panel(source, options, layout_engine)]
    panels = build_monoid_panels(source, view, syntactic, options.hide_sink, product_count)
    aliases = get_aliases(source.automaton.alphabet).legend
    return [panel._replace(aliases=aliases) for panel in panels]


def _list_final_models(
    source: Sample | LanguageSource, runs: Sequence[Run], steps: StepRange | None, suffix: str
) -> list[Model]:
    """Return the final models that the output shows: of `source`, or at the end of `steps`."""
    if isinstance(source, LanguageSource):
        return [] if source.model is None else [source.model]
    if steps is None and suffix != ".html":
        return []
    last_step = (steps or StepRange()).last
    return [run.get_model() for run in runs if run.is_complete and last_step > len(run.log)]


def export(
    source: ExportSource,
    path: str | os.PathLike[str],
    *,
    view: ViewName | None = None,
    method: Method | None = None,
    settings: Settings | None = None,
    heuristic: str | os.PathLike[str] | UserHeuristic | None = None,
    check: str | None = None,
    order: str | None = None,
    alergia: Alergia | None = None,
    steps: int | str | None = None,
    syntactic: bool = False,
    theme: str = "light",
    legend: bool = False,
    frequencies: bool = False,
    hide_sink: bool = False,
    min_frequency: int = 0,
    scale: float | None = None,
    on_result: Callable[[Model], None] | None = None,
) -> int:
    """Write a figure or slides. On failure, no file is modified.

    Parameters
    ----------
    source
        A `Sample`, any language, or the path of a trace file, automaton file or saved model.
    path
        The output file: .svg, .pdf, .png, .tex or .html. An existing file is replaced.
    view
        By default, traces give both initial graphs (all steps for .html), and a language gives
        its Cayley graphs.
    method
        Draw only the "interfix" or the "prefix" run. By default, "automaton" shows the result of
        the prefix run, and the views of a monoid that of the interfix run.
    settings, heuristic, check, order, alergia
        How to learn from traces, as in `learn`: either `settings` or the other four.
    steps
        One step such as 3 or "end", or a range such as "3-7" or "all" for slides. For the view
        "construction", the number of products, by default all.
    syntactic
        Draw the syntactic monoid instead of the learned Cayley graphs.
    theme
        "light", "dark", or "print": greys and a serif font.
    legend, frequencies
        Whether to draw these. A figure that cannot be read without its legend always has one.
    hide_sink
        Omit the rejecting sink of an automaton, or the zero of a monoid.
    min_frequency
        Omit the transitions of an automaton that the traces use less often than this, and the
        states that become unreachable.
    scale
        The scale of a PNG, from 0.1 to 20, where 1 is 96 DPI. By default 3, or less if the image
        would exceed the size limit.
    on_result
        Called with each final model that the output shows.

    Returns
    -------
    int
        The number of pages.

    Raises
    ------
    InputError
        If the input or an option is invalid, or the file cannot be written.
    TypeError
        If `source` has another type, or the settings are given in both forms.
    """
    _require_choice("view", view, get_args(ViewName))
    _require_choice("method", method, METHODS)
    _require_choice("theme", theme, list(THEMES))
    if scale is not None and not 0.1 <= scale <= 20:
        raise InputError(f"`scale` must be from 0.1 to 20, got {scale}")
    if min_frequency < 0:
        raise InputError(f"`min_frequency` must be >= 0, got {min_frequency}")
    settings = combine_settings(
        settings, heuristic=heuristic, check=check, order=order, alergia=alergia
    )
    step_range = None if steps is None else StepRange.from_text(str(steps))
    product_count = FINAL_STEP
    if view == "construction" and step_range:
        if step_range.first != step_range.last:
            raise InputError(f"the view “construction” takes one step, got the range “{steps}”")
        product_count, step_range = step_range.first, None
    is_multipage = step_range is not None and step_range.first != step_range.last
    suffix = check_picture_file(path, is_multipage)
    resolved = _resolve_source(source)
    view = view or ("graph" if isinstance(resolved, Sample) else "cayley")
    if isinstance(resolved, LanguageSource) and (view == "graph" or step_range or method):
        raise InputError("a language has no run: steps, methods and the view “graph” need traces")
    if step_range and view != "graph":
        raise InputError(f"the view “{view}” is of the result, and has no steps")
    if min_frequency and view != "automaton":
        raise InputError(f"a minimum frequency needs the view “automaton”, got “{view}”")
    if hide_sink and view in VIEWS_WITHOUT_SINK:
        raise InputError(f"the view “{view}” has no sink to hide")

    layout_engine = LayoutEngine()
    with closing(layout_engine.graphviz), closing(KernelLoader()) as loader:
        runs = []
        options = DisplayOptions(frequencies=frequencies)
        if isinstance(resolved, Sample):
            runs = _create_runs(resolved, _select_methods(view, method), settings, loader)
            if view != "graph":
                resolved = LanguageSource.from_run(runs[0])
        if isinstance(resolved, LanguageSource):
            edge_labels: EdgeLabels = "counts" if frequencies else "letters"
            automaton_options = AutomatonOptions(hide_sink, min_frequency, edge_labels=edge_labels)
            panels = _build_language_panels(
                resolved, view, syntactic, automaton_options, layout_engine, product_count
            )
            pictures = [compose_figure(panels, list_legend_entries(panels), legend)]
        elif is_multipage or suffix == ".html":
            pictures = build_run_slides(runs, step_range or StepRange(), layout_engine, options)
        else:
            step = step_range.first if step_range else None
            panels = [
                RunPictureBuilder(run, layout_engine, options).build_panel(step) for run in runs
            ]
            pictures = [compose_figure(panels, list_legend_entries(panels), legend)]
        if on_result:
            for model in _list_final_models(resolved, runs, step_range, suffix):
                on_result(model)
    write_pictures(pictures, path, THEMES[theme], scale)
    return len(pictures)
