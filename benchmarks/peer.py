"""Times a peer's command beside `smviz learn`, one process at a time.

The peer prints a JSON object with `final_states` and `learn_seconds`. Without `learn_seconds`, its
wall time is used. Where {check} is alergia, the setting is that of the paper's own code.
"""

import shlex
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import click

from benchmarks import markdown, process
from benchmarks.data import data_argument, get_instance, instances_option, read_expected_rows
from benchmarks.markdown import BLANK, format_number
from benchmarks.process import ProcessResult

REPEAT_THRESHOLD_SECONDS = 5.0


class Suite(NamedTuple):
    table: str
    competition: str
    method: str
    heuristic: str
    """The default for rows without a heuristic column."""
    check: str


SUITES = {
    "monoid": Suite("blue_fringe", "stamina", "interfix", "edsm", "labels"),
    "monoid-alergia": Suite("blue_fringe_alergia", "pautomac", "interfix", "frequency", "alergia"),
    "dfa": Suite("paper_stamina", "stamina", "prefix", "edsm", "labels"),
    "dfa-alergia": Suite("paper_pautomac", "pautomac", "prefix", "frequency", "alergia"),
}


class PeerComparison(NamedTuple):
    instance: str
    heuristic: str
    smviz_run: ProcessResult
    peer_run: ProcessResult

    @property
    def is_finished(self) -> bool:
        return self.smviz_run.is_successful and self.peer_run.is_successful

    @property
    def ratio(self) -> float:
        return self.peer_run.seconds / self.smviz_run.seconds

    @property
    def size_difference(self) -> float | None:
        """The relative difference of smviz's state count from the peer's, or None if unknown."""
        smviz_size, peer_size = (
            run.output.get("final_states") for run in (self.smviz_run, self.peer_run)
        )
        return smviz_size / peer_size - 1 if smviz_size and peer_size else None


def measure_best_run(command: list[str], repeats: int, timeout: float) -> ProcessResult:
    runs = [process.run_command(command, timeout)]
    while (
        len(runs) < repeats
        and runs[-1].is_successful
        and runs[-1].seconds < REPEAT_THRESHOLD_SECONDS
    ):
        runs.append(process.run_command(command, timeout))
    if runs[-1].error:
        click.echo(f"{shlex.join(command)}: {runs[-1].error}", err=True)
        return runs[-1]
    return min(runs, key=lambda run: run.seconds)


def expand_template(template: str, **fields: str) -> list[str]:
    """Split `template` into arguments and then substitute `fields`, which may contain spaces."""
    parts = shlex.split(template)
    for name, value in fields.items():
        parts = [part.replace(f"{{{name}}}", value) for part in parts]
    return parts


def format_row(comparison: PeerComparison) -> dict[str, str]:
    ratio = format_number(comparison.ratio, 1) if comparison.is_finished else BLANK
    if comparison.smviz_run.is_successful and comparison.peer_run.timed_out:
        ratio = f"> {format_number(comparison.ratio, 1)}"
    return {
        "Instance": comparison.instance,
        "Heuristic": comparison.heuristic,
        "States": format_number(comparison.smviz_run.output.get("final_states")),
        "Peer's states": format_number(comparison.peer_run.output.get("final_states")),
        "Difference": BLANK
        if comparison.size_difference is None
        else f"{comparison.size_difference:+.2%}",
        "Seconds": markdown.format_seconds(comparison.smviz_run),
        "Peer's seconds": markdown.format_seconds(comparison.peer_run),
        "Ratio": ratio,
    }


def format_summary(comparisons: list[PeerComparison]) -> str:
    ratios = [comparison.ratio for comparison in comparisons if comparison.is_finished]
    text = f"Both finished {len(ratios)} of {len(comparisons)}."
    if ratios:
        text += (
            f" On those, the peer's time over ours has geometric mean {geometric_mean(ratios):,.1f}"
            f" and minimum {min(ratios):,.1f}."
        )
    if differences := [
        abs(d) for comparison in comparisons if (d := comparison.size_difference) is not None
    ]:
        text += f" Sizes differ by at most {max(differences):.2%}."
    return text


@click.command(help=__doc__)
@data_argument
@click.option("--command", required=True, help="'CMD {file} {method} {heuristic} {check}'")
@click.option(
    "--suite",
    "suite_name",
    type=click.Choice(list(SUITES)),
    default="monoid",
    show_default=True,
    help="The Alergia suites are on PAutomaC, the others on STAMINA.",
)
@instances_option
@click.option("--order", default="paper", show_default=True, help="Our order of blue states.")
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    help=f"A run under {REPEAT_THRESHOLD_SECONDS:.0f} s is repeated; the minimum is reported.",
)
@process.limit_option
def main(
    data: Path,
    command: str,
    suite_name: str,
    instances: set[int] | None,
    order: str,
    repeats: int,
    limit: float,
) -> None:
    table, competition, method, default_heuristic, check = SUITES[suite_name]
    if not (rows := read_expected_rows(data, table, instances)):
        raise click.UsageError("the suite has none of those instances")
    options = ["--order", order, "--check", check]
    options += ["--authors-alergia"] if check == "alergia" else []
    process.compile_kernel()
    comparisons = []
    for row in rows:
        file = get_instance(data, competition, row["instance"]).train
        heuristic = row.get("heuristic", default_heuristic)
        smviz_command = process.build_learn_command(
            file, method, "--heuristic", heuristic, *options
        )
        peer_command = expand_template(
            command, method=method, heuristic=heuristic, check=check, file=str(file)
        )
        runs = (
            measure_best_run(arguments, repeats, limit)
            for arguments in (smviz_command, peer_command)
        )
        comparisons.append(PeerComparison(row["instance"], heuristic, *runs))
        click.echo("  ".join(format_row(comparisons[-1]).values()), err=True)
    click.echo(markdown.format_table([format_row(comparison) for comparison in comparisons]))
    click.echo(format_summary(comparisons))
    if any(comparison.smviz_run.error or comparison.peer_run.error for comparison in comparisons):
        raise click.ClickException("some runs failed")


if __name__ == "__main__":
    main()
