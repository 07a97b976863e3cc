"""`smviz export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from smviz.cli.arguments import build_settings, require_one_source, require_regex_for_syntax
from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.import_flags import (
    ALL_FIELDS,
    AUTOMATON_FIELDS,
    TRAINING_FIELDS,
    add_import_flags,
    reject_flags,
)
from smviz.cli.options import (
    algorithm_option,
    alphabet_option,
    check_option,
    contradictions_option,
    force_option,
    heuristic_option,
    make_method_option,
    order_option,
    parameter_option,
    syntax_option,
)
from smviz.cli.outputs import check_outputs
from smviz.core.sentence import format_count
from smviz.formats.import_options import ImportOptions

if TYPE_CHECKING:
    from smviz.algebra.regex_syntax import Syntax
    from smviz.core.sample import ContradictionPolicy
    from smviz.core.word_graph import Method
    from smviz.exporting.figures import ExportSource, ViewName
    from smviz.learning.model import Model

VIEWS = (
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
)
THEME_NAMES = "light", "dark", "print"


@click.command(cls=ErrorReportingCommand)
@click.argument("file", required=False)
@click.option(
    "--regex", metavar="R", help="Draw the language of this expression instead of a file."
)
@syntax_option
@alphabet_option
@click.option(
    "-o", "--output", metavar="OUT", required=True, help="A .svg, .pdf, .png, .tex or .html file."
)
@click.option(
    "--view",
    type=click.Choice(VIEWS),
    metavar="VIEW",
    help=f"One of {', '.join(VIEWS)}. Default: graph for traces, cayley for a language.",
)
@make_method_option("Default: both graphs, prefix for the automaton, interfix for a monoid.", None)
@click.option(
    "--steps",
    "--step",
    metavar="N|A-B|end|all",
    help="One step as a figure, or a range as slides. Default: the start, but all for .html. "
    "For the construction, a number of products. Default: all.",
)
@algorithm_option
@parameter_option
@heuristic_option
@order_option
@check_option
@click.option(
    "--syntactic", is_flag=True, help="The language's own Cayley graphs, not the learned ones."
)
@click.option(
    "--theme",
    type=click.Choice(THEME_NAMES),
    default="light",
    help="print has only greys, and a serif font.",
)
@click.option("--legend", is_flag=True, help="Add a legend to a figure. Slides always have one.")
@click.option("--frequencies", is_flag=True, help="Show frequencies on states and edges.")
@click.option("--hide-sink", is_flag=True, help="Omit an automaton's sink, or a monoid's zero.")
@click.option(
    "--min-frequency",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Omit an automaton's transitions that the traces use fewer than N times.",
)
@click.option(
    "--scale", type=float, help="PNG scale factor. Default: 3 (288 dpi), or less if too large."
)
@force_option
@add_import_flags(ALL_FIELDS)
@contradictions_option
def export(
    file: str | None,
    regex: str | None,
    syntax: "Syntax | None",
    alphabet: str | None,
    output: str,
    view: "ViewName | None",
    method: "Method | None",
    steps: str | None,
    algorithm: str | None,
    parameters: tuple[str, ...],
    heuristic: str | None,
    order: str | None,
    check: str | None,
    syntactic: bool,
    theme: str,
    legend: bool,
    frequencies: bool,
    hide_sink: bool,
    min_frequency: int,
    scale: float | None,
    force: bool,
    import_options: ImportOptions,
    contradictions: "ContradictionPolicy | None",
) -> None:
    """Write a figure or slides, with no display."""
    require_one_source(file is not None, regex)
    require_regex_for_syntax(syntax, regex)
    if alphabet and file:
        raise click.UsageError("--alphabet needs --regex")

    from smviz.cli.inputs import InputReader
    from smviz.cli.report import Report
    from smviz.exporting import figures
    from smviz.exporting.picture_files import check_picture_file
    from smviz.workspace.language_source import LanguageSource

    check_picture_file(output)
    check_outputs([output])
    reader = InputReader(import_options)
    source: ExportSource
    training_arguments = None
    if file is None:
        reject_flags(import_options, TRAINING_FIELDS, "a trace file")
        source = reader.load_language(None, regex, syntax, alphabet)
    elif reader.is_trace_file(file):
        reject_flags(import_options, AUTOMATON_FIELDS, "an automaton file")
        source = reader.read_training_sample(file, contradictions)
        training_arguments = reader.get_training_arguments(file, contradictions)
    else:
        source = language_source = LanguageSource.from_file(Path(file), import_options)
        reader.add_notices(file, language_source.notices)
    models: list[Model] = []
    page_count = figures.export(
        source,
        output,
        view=view,
        method=method,
        settings=build_settings(heuristic, order, check, algorithm, parameters),
        steps=steps,
        syntactic=syntactic,
        theme=theme,
        legend=legend,
        frequencies=frequencies,
        hide_sink=hide_sink,
        min_frequency=min_frequency,
        scale=scale,
        on_result=models.append,
    )
    slides = f": {format_count(page_count, 'slide')}" if page_count > 1 else ""
    report = Report(as_json=False)
    report.lines.append(f"Saved {output}{slides}")
    for model in models:
        report.add_warning(model, training_arguments)
    report.print_output(reader.notices)
