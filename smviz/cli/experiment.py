"""`smviz experiment`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.import_flags import ALL_FIELDS, add_import_flags
from smviz.cli.options import (
    alphabet_option,
    check_option,
    contradictions_option,
    force_option,
    order_option,
    syntax_option,
)
from smviz.experiments.defaults import DEFAULT_SEED_COUNT, DEFAULT_TIMEOUT, EXPERIMENT_METHODS
from smviz.experiments.outcomes import MEASURES
from smviz.learning.blue_fringe.settings import ALGORITHMS, ALL_HEURISTICS

if TYPE_CHECKING:
    from collections.abc import Callable

_FILE_LIST_OPTIONS = "--test", "--solution", "--target"


class _VariadicCommand(ErrorReportingCommand):
    """A command whose repeatable options also take several values after one flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Repeat the flag before each further value. A trace file ends a list of other values."""
        flags = {flag for param in self.params if param.multiple for flag in param.opts}
        expanded: list[str] = []
        flag, expects_value = None, False
        for index, argument in enumerate(args):
            if expects_value:
                expects_value = False
            elif argument == "--":
                expanded += args[index:]
                break
            elif argument.startswith("-"):
                name = argument.partition("=")[0]
                flag, expects_value = name if name in flags else None, argument in flags
            elif flag in _FILE_LIST_OPTIONS or (flag and not _is_trace_path(argument)):
                expanded.append(flag)
            else:
                flag = None
            expanded.append(argument)
        return super().parse_args(ctx, expanded)


def _is_trace_path(argument: str) -> bool:
    return os.path.isfile(argument) and Path(argument).suffix.lower() != ".py"  # noqa: PTH113


def _list_option(*names: str, **attributes: Any) -> "Callable[[Any], Any]":
    return click.option(*names, multiple=True, **attributes)


_COUNT = click.IntRange(min=1)


@click.command(cls=_VariadicCommand)
@click.argument("file", nargs=-1)
@_list_option(
    "--heuristic", metavar="H...", help=f"Each is {', '.join(ALL_HEURISTICS)} or a .py file."
)
@_list_option(
    "--algorithm",
    type=click.Choice(ALGORITHMS),
    metavar="A...",
    help=f"Presets to run as well: {', '.join(ALGORITHMS)}.",
)
@_list_option(
    "--method",
    type=click.Choice(EXPERIMENT_METHODS),
    metavar="M...",
    help=f"Each is {', '.join(EXPERIMENT_METHODS)}. Default: interfix.",
)
@_list_option(
    "-p", "--parameter", metavar="NAME=V,V...", help="Run with each of a parameter's values."
)
@check_option
@order_option
@click.option(
    "--seeds",
    type=_COUNT,
    metavar="N",
    default=DEFAULT_SEED_COUNT,
    help=f"Use the seeds 0 to N-1. Default: {DEFAULT_SEED_COUNT}.",
)
@_list_option(
    "--train-size", type=_COUNT, metavar="N...", help="Words to draw, or to take from each FILE."
)
@_list_option("--regex", metavar="R...", help="Targets to draw from, or to grade the runs on FILE.")
@_list_option("--target", metavar="FILE...", help="The same, as automata or saved models.")
@syntax_option
@alphabet_option
@_list_option(
    "--random", type=int, metavar="STATES...", help="Draw from a new random DFA for each seed."
)
@click.option("--letters", type=int, metavar="N", help="The alphabet of --random. Default: 2.")
@click.option("--max-length", type=_COUNT, metavar="N", help="The longest drawn training word.")
@click.option(
    "--distribution",
    type=click.Choice(["lengths", "uniform", "balanced"]),
    help="What is equally likely in a draw: lengths (default), words, or labels and lengths.",
)
@click.option("--test-size", type=int, metavar="N", help="Test words to draw. Default: 1,000.")
@_list_option("--test", "tests", metavar="FILE...", help="One for each FILE, instead of a split.")
@_list_option("--solution", "solutions", metavar="FILE...", help="One for each --test.")
@add_import_flags(ALL_FIELDS)
@contradictions_option
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    default=DEFAULT_TIMEOUT,
    help=f"The limit for each run. Default: {DEFAULT_TIMEOUT}.",
)
@click.option("--jobs", type=_COUNT, metavar="N", help="Worker processes. Default: all cores.")
@click.option(
    "--measure",
    type=click.Choice(MEASURES),
    metavar="COLUMN",
    help=f"What is compared and plotted: {', '.join(MEASURES)}.",
)
@click.option(
    "--baseline", metavar="NAME", help="What the others are compared with. Default: first."
)
@click.option("-o", "--output", metavar="OUT.csv", help="Save each run as it ends, and resume.")
@click.option("--latex", metavar="OUT.tex", help="Save the printed tables.")
@click.option("--figure", metavar="OUT", help="Save the curves as .svg, .pdf, .png or .tex.")
@click.option("--theme", type=click.Choice(["light", "dark", "print"]), help="Of the figure.")
@force_option
def experiment(**options: Any) -> None:
    """Compare algorithms over samples, sample sizes and seeds.

    Each seed splits each FILE 80/20, or draws a sample from each target.
    """
    from smviz.cli.experiment_run import ExperimentOptions, run_command

    run_command(ExperimentOptions(**options))
