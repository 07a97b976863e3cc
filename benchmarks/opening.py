"""Opens one trace file as the window does, and prints its sizes and times as JSON.

`benchmarks.building` runs this in a separate process, to measure its peak memory.
"""

import json
from time import perf_counter

import click

from smviz.core.construction import build_graph
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.learner import Learner


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
def main(file: str) -> None:
    start_time = perf_counter()
    sample = read_sample(file)
    read_time = perf_counter()
    graph = build_graph(sample, "interfix")
    _ = graph.frequency, graph.stops, graph.edges  # these are computed lazily
    build_time = perf_counter()
    learners = [Learner(graph), Learner(build_graph(sample, "prefix"))]
    result = {
        "traces": len(sample),
        "symbols": len(sample.alphabet),
        "interfix_states": learners[0].states_left,
        "read_seconds": read_time - start_time,
        "build_seconds": build_time - read_time,
        "open_seconds": perf_counter() - start_time,
    }
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
