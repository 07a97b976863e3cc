"""AALpy's EDSM as a peer command. It needs the `bench` extra.

It scores every blue state at each step, so the equivalent smviz order is `edsm`.
"""

import json
from time import perf_counter

import click
from aalpy.learning_algs import run_EDSM

from smviz.core.sample import Label
from smviz.formats.traces import read_sample


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.argument("method", type=click.Choice(["prefix"]), required=False, expose_value=False)
@click.argument("heuristic", type=click.Choice(["edsm"]), required=False, expose_value=False)
@click.argument("check", type=click.Choice(["labels"]), required=False, expose_value=False)
def main(file: str) -> None:
    sample = read_sample(file)
    traces = map(sample.get_trace, range(len(sample)))
    pairs = [(symbols, label == Label.ACCEPTED) for symbols, label, _ in traces if label]
    started = perf_counter()
    dfa = run_EDSM(pairs, "dfa", print_info=False)
    seconds = perf_counter() - started
    click.echo(json.dumps({"final_states": len(dfa.states), "learn_seconds": seconds}))


if __name__ == "__main__":
    main()
