"""`smviz homework` and `smviz check`."""

import json
from typing import TYPE_CHECKING, Any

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
    alphabet_option,
    force_option,
    heuristic_option,
    json_option,
    make_method_option,
    order_option,
    syntax_option,
)
from smviz.cli.outputs import check_outputs
from smviz.core.errors import InputError
from smviz.formats.import_options import ImportOptions
from smviz.teaching.questions import DEFAULT_QUESTIONS, QUESTIONS

if TYPE_CHECKING:
    from smviz.algebra.automaton import Automaton
    from smviz.algebra.regex_syntax import Syntax
    from smviz.core.sample import Sample
    from smviz.core.word_graph import Method

CHECK_FAILED_STATUS = 3

_graph_option = make_method_option("The graph that the student works on. Default: interfix.")


@click.command(cls=ErrorReportingCommand)
@click.argument("file", required=False)
@click.option("--regex", metavar="R", help="The language, instead of a FILE.")
@syntax_option
@alphabet_option
@click.option("-o", "--output", metavar="DIR", required=True, help="Created if it is missing.")
@click.option("-n", "--count", type=int, help="Number of worksheets. Default: 10, or 1 for traces.")
@click.option("--title", default="", help="The heading of every sheet.")
@click.option(
    "--question",
    "questions",
    type=click.Choice(QUESTIONS),
    multiple=True,
    default=DEFAULT_QUESTIONS,
    help="What the sheets ask. Repeatable. Default: steps.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Default: 0.")
@_graph_option
@heuristic_option
@order_option
@add_import_flags(ALL_FIELDS)
@force_option
def homework(
    file: str | None,
    regex: str | None,
    syntax: "Syntax | None",
    alphabet: str | None,
    output: str,
    count: int | None,
    title: str,
    questions: tuple[str, ...],
    seed: int,
    method: "Method",
    heuristic: str | None,
    order: str | None,
    import_options: ImportOptions,
    force: bool,
) -> None:
    """Write worksheets of similar difficulty, with answer keys.

    FILE is an automaton, whose language is sampled, or traces, which give one sheet as they are.
    """
    require_one_source(file is not None, regex)
    require_regex_for_syntax(syntax, regex)

    from smviz.cli.inputs import InputReader
    from smviz.exporting import homework_files
    from smviz.teaching.homework import MAX_WORKSHEETS, worksheets

    reader = InputReader(import_options)
    trace_file = file if file is not None and reader.is_trace_file(file) else None
    if count is None:
        count = 10 if trace_file is None else 1
    sheet_count = min(count, MAX_WORKSHEETS)
    homework_files.check_homework_directory(output, sheet_count, overwrite=True)
    check_outputs(homework_files.get_homework_paths(output, sheet_count))
    target: Sample | Automaton
    if trace_file is None:
        reject_flags(import_options, TRAINING_FIELDS, "a trace file")
        target = reader.load_language(file, regex, syntax, alphabet)
    else:
        reject_flags(import_options, AUTOMATON_FIELDS, "an automaton file")
        if alphabet is not None:
            raise click.UsageError("--alphabet needs a language, not traces")
        target = reader.read_training_sample(trace_file, None)
    settings = build_settings(heuristic, order)
    sheets = worksheets(target, count, seed, method, settings)
    homework_files.write_homework(sheets, output, force, title=title, questions=questions)
    click.echo(f"Saved in {output}: {homework_files.summarize_homework(sheets)}")
    click.echo(
        f"Print {homework_files.WORKSHEETS_FILE}, and withhold the directory keys, "
        "which has the answers."
    )


def _is_option_given(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source is not click.core.ParameterSource.DEFAULT


@click.command(cls=ErrorReportingCommand)
@click.argument("file")
@click.argument("steps")
@_graph_option
@heuristic_option
@order_option
@click.option("--strict", is_flag=True, help="Fail legal steps that are not the rule's choice.")
@add_import_flags(TRAINING_FIELDS)
@json_option
def check(
    file: str,
    steps: str,
    method: "Method",
    heuristic: str | None,
    order: str | None,
    strict: bool,
    import_options: ImportOptions,
    as_json: bool,
) -> None:
    """Report the first illegal step in a student's list.

    FILE has the traces. STEPS is a file, or - for standard input, with lines such as
    "promote a" and "merge ab into λ". A worksheet's FILE states its own rule.
    """
    from smviz.cli.inputs import InputReader
    from smviz.core.construction import build_graph
    from smviz.core.word_graph import STRUCTURE_NAMES
    from smviz.formats.text import attach_error_path, read_lines, read_stream_lines
    from smviz.formats.worksheet_settings import read_worksheet_settings
    from smviz.teaching.marking import check_steps

    sample = InputReader(import_options).read_training_sample(file, None)
    rule: dict[str, Any] = {"method": method, "order": order, "heuristic": heuristic}
    rule |= {
        name: value
        for name, value in read_worksheet_settings(file).items()
        if not _is_option_given(name)
    }
    graph = build_graph(sample, rule.pop("method"))
    source = "standard input" if steps == "-" else steps
    with attach_error_path(source):
        lines = read_stream_lines(click.open_file("-", "rb")) if steps == "-" else read_lines(steps)
    try:
        marking = check_steps(graph, "\n".join(lines), settings := build_settings(**rule))
    except InputError as error:
        raise (error if error.source else InputError(error.cause, source)) from None
    sentences = {"reason": "".join(marking.reason), "departure": "".join(marking.departure) or None}
    click.echo(json.dumps(vars(marking) | sentences) if as_json else str(marking))
    if marking.verdict != "correct" and not as_json:
        resolved = settings.resolve_for_graph(graph)
        rule_used = f"order {resolved.order} and heuristic {resolved.heuristic}"
        click.echo(
            f"This was checked on the {STRUCTURE_NAMES[graph.method].lower()}, with {rule_used}."
        )
    if marking.verdict not in (["correct"] if strict else ["correct", "legal"]):
        raise SystemExit(CHECK_FAILED_STATUS)
