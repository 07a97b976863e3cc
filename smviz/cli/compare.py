"""`smviz compare`."""

from typing import TYPE_CHECKING

import click

from smviz.cli.arguments import build_settings, require_regex_for_syntax, split_assignment
from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.import_flags import ALL_FIELDS, AUTOMATON_FIELDS, add_import_flags, reject_flags
from smviz.cli.options import (
    HEURISTIC_METAVAR,
    contradictions_option,
    force_option,
    json_option,
    make_method_option,
    syntax_option,
    test_option,
)
from smviz.cli.outputs import check_outputs
from smviz.formats.import_options import ImportOptions
from smviz.learning.blue_fringe.settings import ALGORITHMS, CHECKS, ORDERS, Settings

if TYPE_CHECKING:
    from smviz.algebra.regex_syntax import Syntax
    from smviz.core.sample import ContradictionPolicy
    from smviz.core.word_graph import Method


def _expand_per_run(name: str, values: tuple[str, ...]) -> list[str | None]:
    """Return the values of option `name` for runs A and B."""
    if len(values) > 2:
        raise click.UsageError(f"give --{name} once for both runs, or once for each")
    return [values[0], values[-1]] if values else [None, None]


def _apply_parameters(settings: list[Settings], assignments: tuple[str, ...]) -> list[Settings]:
    """Return the `settings` of runs A and B with each NAME=VALUE of `assignments`.

    A name that is given twice has a value for each run. Otherwise it applies to each run that has
    such a parameter.
    """
    values_by_name: dict[str, tuple[str, ...]] = {}
    for name, value in map(split_assignment, assignments):
        values_by_name[name] = *values_by_name.get(name, ()), value
    for name, values in values_by_name.items():
        has_name = [name in run_settings.get_parameters() for run_settings in settings]
        is_optional = len(values) == 1 and any(has_name)
        run_values = _expand_per_run(f"parameter {name}=VALUE", values)
        settings = [
            run.replace_parameters({name: value}) if is_known or not is_optional else run
            for run, value, is_known in zip(settings, run_values, has_name, strict=True)
        ]
    return settings


@click.command(cls=ErrorReportingCommand)
@click.argument("file")
@make_method_option("Compare on the interfix graph (default) or on the prefix tree.")
@click.option(
    "--algorithm", type=click.Choice(ALGORITHMS), multiple=True, help="Twice: for run A, then B."
)
@click.option(
    "-p",
    "--parameter",
    "parameters",
    metavar="NAME=VALUE",
    multiple=True,
    help="For both, or twice.",
)
@click.option(
    "--heuristic", metavar=HEURISTIC_METAVAR, multiple=True, help="Twice: for run A, then B."
)
@click.option("--check", type=click.Choice(CHECKS), multiple=True, help="For both, or twice.")
@click.option("--order", type=click.Choice(ORDERS), multiple=True, help="For both, or twice.")
@click.option("--target", metavar="FILE", help="Grade the steps against this automaton.")
@click.option("--regex", metavar="R", help="Grade the steps against this expression.")
@syntax_option
@test_option
@click.option("--shrink", metavar="OUT", help="Write a minimal sample with the same divergence.")
@force_option
@add_import_flags(ALL_FIELDS)
@contradictions_option
@json_option
def compare(
    file: str,
    method: "Method",
    algorithm: tuple[str, ...],
    parameters: tuple[str, ...],
    heuristic: tuple[str, ...],
    check: tuple[str, ...],
    order: tuple[str, ...],
    target: str | None,
    regex: str | None,
    syntax: "Syntax | None",
    tests: tuple[str, ...],
    shrink: str | None,
    force: bool,
    import_options: ImportOptions,
    contradictions: "ContradictionPolicy | None",
    as_json: bool,
) -> None:
    """Find the first step at which two runs on the traces in FILE diverge."""
    options = {"heuristic": heuristic, "order": order, "check": check, "algorithm": algorithm}
    parameter_names = {split_assignment(assignment)[0] for assignment in parameters}
    if max(map(len, options.values())) < 2 and len(parameter_names) == len(parameters):
        raise click.UsageError(
            "give --algorithm, a --parameter, --heuristic, --check or --order twice: "
            "once for each run"
        )
    if target is not None and regex is not None:
        raise click.UsageError("give --target or --regex, not both")
    require_regex_for_syntax(syntax, regex)
    if target is None:
        reject_flags(import_options, AUTOMATON_FIELDS, "--target")
    choices = [_expand_per_run(name, values) for name, values in options.items()]

    from smviz.cli.compare_report import RUN_NAMES, ComparisonReport
    from smviz.cli.inputs import InputReader
    from smviz.cli.progress import ProgressReporter
    from smviz.core.construction import build_graph
    from smviz.debugging import comparison
    from smviz.debugging.shrink import shrink_difference
    from smviz.formats.output import check_writable
    from smviz.formats.sample_files import write_sample
    from smviz.learning.blue_fringe.learner import Learner

    if shrink:
        check_writable(shrink)
        check_outputs([shrink], tests)
    settings = [build_settings(*run_choices) for run_choices in zip(*choices, strict=True)]
    settings = _apply_parameters(settings, parameters)
    reader = InputReader(import_options)
    target_language = None
    if target is not None or regex is not None:
        target_language = reader.load_language(target, regex, syntax)
    sample = reader.read_training_sample(file, contradictions)
    test_sets = reader.read_test_sets(tests, ())
    with ProgressReporter() as progress:
        progress.on_graph_built(graph := build_graph(sample, method))
        first, second = (Learner(graph, run_settings) for run_settings in settings)
        result = comparison.compare(first, second, progress.on_merge_progress)
    models = first.model(), second.model()  # before the report seeks to the divergence
    report = ComparisonReport(as_json)
    report.add_comparison(result, (first, second), target_language)
    report.add_final_scores(models, sample, test_sets, target_language)
    if shrink and result.first_difference:
        shrunk = shrink_difference(first, second)
        write_sample(shrunk.sample, shrink, force)
        report.add_shrunk_sample(shrunk, shrink)
    elif shrink:
        report.lines.append(f"There is nothing to shrink to, so {shrink} is not written.")
    training_arguments = reader.get_training_arguments(file, contradictions)
    for name, model in zip(RUN_NAMES, models, strict=True):
        report.add_warning(model, training_arguments, f"The result of run {name}")
    report.print_output(reader.notices)
