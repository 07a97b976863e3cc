"""`smviz inspect`."""

import glob
import json
import os
from typing import TYPE_CHECKING, Any

import click

from smviz.algebra.limits import DEFAULT_MAX_ELEMENTS
from smviz.cli.arguments import require_one_source, require_regex_for_syntax
from smviz.cli.errors import ErrorReportingCommand, describe_error
from smviz.cli.import_flags import (
    ALL_FIELDS,
    AUTOMATON_FIELDS,
    TRAINING_FIELDS,
    add_import_flags,
    reject_flags,
)
from smviz.cli.options import (
    alphabet_option,
    contradictions_option,
    force_option,
    make_method_option,
    syntax_option,
)
from smviz.core.errors import InputError
from smviz.formats.import_options import ImportOptions

if TYPE_CHECKING:
    from smviz.algebra.identities import Domain
    from smviz.algebra.regex_syntax import Syntax
    from smviz.core.sample import ContradictionPolicy
    from smviz.core.word_graph import Method


def _expand_wildcards(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """On Windows, whose shells do not, expand * and ?. File names there cannot contain either."""
    if os.name != "nt":
        return patterns
    paths = []
    for pattern in patterns:
        matches = glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207
        paths += sorted(matches) or [pattern]
    return tuple(paths)


@click.command(cls=ErrorReportingCommand)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--regex", metavar="R", help="Inspect this regular expression instead of files.")
@syntax_option
@alphabet_option
@click.option(
    "--word",
    "words",
    metavar="W",
    multiple=True,
    help="Show a word's element. Given twice, also a context that separates the two.",
)
@click.option("--target", metavar="FILE", help="Compare with this automaton or saved model.")
@click.option("--target-regex", metavar="R", help="Compare with this expression.")
@click.option(
    "--identity",
    "identities",
    metavar="LAW",
    multiple=True,
    help="Test an identity or inequality, such as 'x^w x = x^w' or '1 <= x'. Repeatable.",
)
@click.option(
    "--over",
    type=click.Choice(["M", "S"]),
    help="Let an identity's variables be any words (M, the default) or non-empty ones (S).",
)
@click.option("--rees", is_flag=True, help="Add the Rees matrix of each regular J-class.")
@click.option("--order", is_flag=True, help="Add the covering pairs of the syntactic order.")
@click.option(
    "--expression",
    is_flag=True,
    help="Add a short expression for the language, and for the element of each --word.",
)
@click.option("--construction", is_flag=True, help="Add the products that build the monoid.")
@click.option(
    "--generators",
    metavar="OUT",
    help="Write the generating transformations for GAP (.g) or libsemigroups (.py).",
)
@force_option
@click.option("--table", is_flag=True, help="Add the multiplication table.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=20,
    metavar="N",
    help="Maximum J-classes, egg-box rows and columns, rules and other items to list. Default: 20.",
)
@click.option(
    "--cap",
    type=click.IntRange(min=1),
    default=DEFAULT_MAX_ELEMENTS,
    metavar="N",
    help=f"Maximum number of elements to enumerate. Default: {DEFAULT_MAX_ELEMENTS:,}.",
)
@make_method_option("How a trace file is learned. Default: interfix.")
@add_import_flags(ALL_FIELDS)
@contradictions_option
@click.option(
    "--json", "as_json", is_flag=True, help="Print a JSON object, or a list for many files."
)
def inspect(
    files: tuple[str, ...],
    regex: str | None,
    syntax: "Syntax | None",
    alphabet: str | None,
    words: tuple[str, ...],
    target: str | None,
    target_regex: str | None,
    identities: tuple[str, ...],
    over: "Domain | None",
    rees: bool,
    order: bool,
    expression: bool,
    construction: bool,
    generators: str | None,
    force: bool,
    table: bool,
    limit: int,
    cap: int,
    method: "Method",
    import_options: ImportOptions,
    contradictions: "ContradictionPolicy | None",
    as_json: bool,
) -> None:
    """Analyse a language: its syntactic monoid, Green's relations and classes.

    FILE is an automaton (.att, .dot, .gens, .jff, .json), a saved model, or traces to learn from.
    """
    require_one_source(bool(files), regex)
    require_regex_for_syntax(syntax, regex, target_regex)
    if target is not None and target_regex is not None:
        raise click.UsageError("give either --target or --target-regex")
    if alphabet is not None and regex is None and target_regex is None:
        raise click.UsageError("--alphabet needs --regex or --target-regex")
    if len(words) > 2:
        raise click.UsageError("give --word once or twice")
    if over and not identities:
        raise click.UsageError("--over needs --identity")

    from smviz.algebra.analysis import analyse
    from smviz.algebra.identity_syntax import parse_identity
    from smviz.algebra.regex import from_regex
    from smviz.cli.inputs import InputReader
    from smviz.cli.inspect_report import LanguageReport, ReportRequest
    from smviz.cli.inspect_source import load_inspected_language
    from smviz.cli.outputs import check_outputs
    from smviz.formats.generators import check_generator_path, write_generators

    for identity in identities:
        parse_identity(identity)
    request = ReportRequest(table, rees, order, construction, identities, over or "M", expression)
    files = _expand_wildcards(files)
    if generators is not None:
        if len(files) > 1:
            raise click.UsageError("--generators needs a single language")
        check_generator_path(generators)
        check_outputs([generators], files)
    target_reader = InputReader(import_options)
    if not files:
        reject_flags(import_options, TRAINING_FIELDS, "a trace file")
    if not all(map(target_reader.is_trace_file, files)):
        target_reader = InputReader(ImportOptions())  # --start-state refers to FILE
    elif target is None:
        reject_flags(import_options, AUTOMATON_FIELDS, "an automaton file")
    target_language = None
    if target is not None:
        target_language = target_reader.read_language_file(target).automaton
    elif target_regex is not None:
        target_language = from_regex(target_regex, alphabet, syntax)

    def build_report(source: str) -> LanguageReport:
        report = LanguageReport(source, limit)
        reader = InputReader(import_options)
        if files:
            automaton = load_inspected_language(source, reader, report, method, contradictions)
        else:
            automaton = from_regex(source, alphabet, syntax)
        report.fields["notices"] = target_reader.notices + reader.notices
        parsed_words = [report.parse_word(automaton.alphabet, word) for word in words]
        report.add_analysis(analyse(automaton, cap), request, parsed_words, target_language)
        if generators is not None:
            write_generators(automaton, generators)
            report.lines += ["", f"Wrote {generators}"]
        return report

    results: list[dict[str, Any]] = []
    for source in files or [regex or ""]:
        try:
            report = build_report(source)
        except InputError as error:
            if len(files) < 2:
                raise
            message = describe_error(error)
            click.echo(f"Error: {message}", err=True)
            results.append({"source": source, "error": message})
            continue
        if not as_json:
            if results:
                click.echo()
            click.echo("\n".join(report.lines))
        results.append(report.fields)
    if as_json:
        click.echo(json.dumps(results if len(files) > 1 else results[0]))
    if any("error" in result for result in results):
        raise click.exceptions.Exit(1)
