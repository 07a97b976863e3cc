"""Options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

from smviz.learning.blue_fringe.settings import ALGORITHMS, ALL_HEURISTICS, CHECKS, ORDERS

HEURISTIC_METAVAR = f"[{'|'.join(ALL_HEURISTICS)}|FILE.py]"

CommandFunction = TypeVar("CommandFunction", bound=Callable[..., object])


def make_method_option(
    help: str, default: str | None = "interfix"
) -> Callable[[CommandFunction], CommandFunction]:
    choice = click.Choice(["interfix", "prefix"])
    return click.option("--method", type=choice, default=default, help=help)


algorithm_option = click.option(
    "--algorithm",
    type=click.Choice(ALGORITHMS),
    help="A preset of --heuristic, --check and --order. Default: paper.",
)
parameter_option = click.option(
    "-p",
    "--parameter",
    "parameters",
    metavar="NAME=VALUE",
    multiple=True,
    help="A parameter of the algorithm or of your heuristic. Repeatable.",
)
heuristic_option = click.option(
    "--heuristic",
    metavar=HEURISTIC_METAVAR,
    help="How a merge is scored. Default: edsm, but frequency for Alergia with no rejected trace.",
)
check_option = click.option(
    "--check",
    type=click.Choice(CHECKS),
    help="What rejects a merge. Default: labels, but alergia if no trace is rejected.",
)
order_option = click.option(
    "--order",
    type=click.Choice(ORDERS),
    help="Which blue state is next. Default: paper, the most frequent.",
)
contradictions_option = click.option(
    "--contradictions",
    type=click.Choice(["drop", "majority"]),
    help="Drop each word that has both labels, or keep its more frequent label.",
)
alphabet_option = click.option("--alphabet", metavar="A", help="More symbols: abc, or open,close.")
force_option = click.option(
    "--force", is_flag=True, help="Replace existing files, but never an input."
)
test_option = click.option(
    "--test", "tests", metavar="FILE", multiple=True, help="Score on these traces. Repeatable."
)
solution_option = click.option(
    "--solution",
    "solutions",
    metavar="FILE",
    multiple=True,
    help="PAutomaC's true probabilities: one file for each --test, in the same order.",
)
syntax_option = click.option(
    "--syntax",
    type=click.Choice(["posix", "textbook"]),
    help='Whether + means "one or more" (posix) or union (textbook). Default: inferred.',
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
