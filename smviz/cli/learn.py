"""`smviz learn`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from smviz.cli.arguments import build_settings, require_regex_for_syntax
from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.import_flags import TRAINING_FIELDS, add_import_flags
from smviz.cli.options import (
    algorithm_option,
    check_option,
    contradictions_option,
    force_option,
    heuristic_option,
    json_option,
    order_option,
    parameter_option,
    solution_option,
    syntax_option,
    test_option,
)
from smviz.cli.outputs import check_outputs
from smviz.core.errors import InputError
from smviz.formats.import_options import ImportOptions
from smviz.learning.blue_fringe.settings import AUTHORS_ALERGIA, Alergia, get_default_alergia

if TYPE_CHECKING:
    from smviz.algebra.regex_syntax import Syntax
    from smviz.core.sample import ContradictionPolicy, Sample
    from smviz.core.word_graph import Method
    from smviz.learning.blue_fringe.learner import Learner
    from smviz.learning.model import ModelMethod

_GRAPH_METHODS = "interfix", "prefix"
_BLUE_FRINGE_OPTIONS = (
    "algorithm",
    "parameters",
    "heuristic",
    "check",
    "order",
    "alpha",
    "depth",
    "authors_alergia",
)


def _build_alergia(
    default: Alergia, alpha: float | None, depth: str | None, authors: bool
) -> Alergia | None:
    """Return `default` or the authors' setting with the overrides, or None if there are none."""
    if alpha is None and depth is None and not authors:
        return None
    alergia = AUTHORS_ALERGIA if authors else default
    if alpha is not None:
        alergia = replace(alergia, alpha=alpha)
    if depth is not None:
        try:
            max_depth = None if depth == "all" else int(depth)
        except ValueError:
            raise click.UsageError(f"--depth must be an integer or all, not “{depth}”") from None
        alergia = replace(alergia, depth=max_depth)
    return alergia


def _check_options(method: str, start: str | None, draws_tests: bool) -> None:
    """Raise `UsageError` for an option that would have no effect."""
    if method == "search":
        requirements = (
            {} if start else dict.fromkeys(_BLUE_FRINGE_OPTIONS, "--start with --method search")
        )
    else:
        requirements = dict.fromkeys(("start", "moves"), "--method search")
        requirements |= {} if draws_tests else {"seed": "--split or --method search, or a target"}
        if method in _GRAPH_METHODS:
            requirements["seconds"] = "--method search, minimal-monoid or minimal-dfa"
        else:
            options = *_BLUE_FRINGE_OPTIONS, "steps"
            requirements |= dict.fromkeys(options, "--method interfix or prefix")
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if name in requirements and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{option.opts[-1]} needs {requirements[name]}")


@click.command(cls=ErrorReportingCommand)
@click.argument("file")
@click.option(
    "--method",
    type=click.Choice([*_GRAPH_METHODS, "search", "minimal-monoid", "minimal-dfa"]),
    default="interfix",
    help="Learn a monoid from the interfix graph (default), a DFA from the prefix tree, the "
    "DFA that predicts the labels best by a search, or a smallest consistent monoid or "
    "DFA by a SAT solver.",
)
@algorithm_option
@parameter_option
@heuristic_option
@check_option
@order_option
@click.option("--alpha", type=float, help="Alergia's significance level. Higher keeps more states.")
@click.option("--depth", metavar="N|all", help="Maximum depth of Alergia's test, in edges.")
@click.option("--authors-alergia", is_flag=True, help="Test only as the paper's own code does.")
@click.option(
    "--start",
    type=click.Choice(_GRAPH_METHODS),
    help="Start the search from this method's result. Default: from one state.",
)
@click.option("--moves", type=click.IntRange(min=1), help="Maximum number of search moves.")
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    help="Time limit of the search, or of the SAT solver (default: 60; inf for none).",
)
@add_import_flags(TRAINING_FIELDS)
@contradictions_option
@test_option
@solution_option
@click.option("--target", metavar="FILE", help="Score on unseen words of this automaton or model.")
@click.option("--regex", metavar="R", help="The same, for an expression.")
@syntax_option
@click.option("--split", is_flag=True, help="Learn from 80 % of the words and test on the rest.")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    help="The seed of --split, the test words and the search. Default: 0.",
)
@click.option("--steps", is_flag=True, help="Print every step.")
@click.option("-o", "--output", metavar="OUT", help="Save as .json, .dot, .gv, .graphml or .att.")
@force_option
@json_option
def learn(
    file: str,
    method: "ModelMethod",
    algorithm: str | None,
    parameters: tuple[str, ...],
    heuristic: str | None,
    check: str | None,
    order: str | None,
    alpha: float | None,
    depth: str | None,
    authors_alergia: bool,
    start: "Method | None",
    moves: int | None,
    seconds: float | None,
    import_options: ImportOptions,
    contradictions: "ContradictionPolicy | None",
    tests: tuple[str, ...],
    solutions: tuple[str, ...],
    target: str | None,
    regex: str | None,
    syntax: "Syntax | None",
    split: bool,
    seed: int | None,
    steps: bool,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Learn a monoid or a DFA from the traces in FILE."""
    target_name = regex if target is None else target
    _check_options(method, start, split or target_name is not None)
    require_regex_for_syntax(syntax, regex)
    if target is not None and regex is not None:
        raise click.UsageError("give either --target FILE or --regex R")

    from smviz import api
    from smviz.cli.inputs import InputReader
    from smviz.cli.learn_runs import run_minimal, run_search
    from smviz.cli.progress import ProgressReporter
    from smviz.cli.report import Report
    from smviz.formats.models import check_destination, get_output_paths, write_model
    from smviz.formats.testing_set import TestSet
    from smviz.learning import evaluation

    reader = InputReader(import_options)
    if not (tests or solutions or split):
        tests = reader.find_sibling_tests(file)
    if output is not None:
        check_destination(output)
        check_outputs(get_output_paths(output), tests)
    settings = build_settings(heuristic, order, check, algorithm, parameters)
    if alpha is not None and "alpha" in settings.get_heuristic_parameters():
        raise click.UsageError("this heuristic has its own alpha; use --parameter alpha=VALUE")
    if method == "search" and not contradictions:
        sample = reader.read_traces(file)
    else:
        sample = reader.read_training_sample(file, contradictions)
    test_sets = reader.read_test_sets(tests, solutions)
    if split:
        sample, held_out = evaluation.split(sample, seed or 0)
        test_sets.append(
            TestSet.from_held_out(replace(held_out, source=f"{file} (held out)"), seed or 0)
        )
    target_language = None
    if target_name is not None:
        target_language = reader.load_language(target, regex, syntax)
        test_sets.append(TestSet.from_target(target_language, target_name, sample, seed or 0))

    def run_blue_fringe(traces: "Sample", structure: "Method") -> "Learner":
        default = settings.alergia or get_default_alergia(structure, len(traces))
        alergia = _build_alergia(default, alpha, depth, authors_alergia) or settings.alergia
        with ProgressReporter() as progress:
            return api.learn(
                traces,
                structure,
                settings=replace(settings, alergia=alergia),
                on_graph=progress.on_graph_built,
                progress=progress.on_merge_progress,
            )

    report = Report(as_json)
    report.add_sample(sample)
    if method == "search":
        learn_start = None if start is None else partial(run_blue_fringe, structure=start)
        search = run_search(sample, seed or 0, learn_start, moves, seconds)
        report.add_model(model := search.model())
        report.add_search(search, steps)
    elif method == "minimal-monoid" or method == "minimal-dfa":
        minimal_run = run_minimal(sample, method, seconds)
        report.add_model(model := minimal_run.model())
        report.add_minimal_run(minimal_run)
    else:
        learner = run_blue_fringe(sample, method)
        report.add_model(model := learner.model())
        report.add_run(learner, steps)
    write_error = None
    if output is not None:
        try:
            check_outputs(get_output_paths(output), tests)  # a file may have appeared since
            write_model(model, output, replace_symbol_table=force)
        except InputError as error:  # print the report even if the write fails
            write_error = error
            output = None
    report.add_verdict(model)
    report.add_tests(model, test_sets)
    if target_language:
        report.add_target(model, target_language)
    report.add_warning(model, reader.get_training_arguments(file, contradictions))
    report.add_output(output)
    report.print_output(reader.notices)
    if write_error:
        raise write_error
