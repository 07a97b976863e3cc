"""Times hooks beside the built-in heuristic that takes the same steps, and each algorithm."""

from pathlib import Path
from time import perf_counter

import click

import smviz
from benchmarks import markdown
from smviz.core.assets import get_asset_path
from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe.settings import ALGORITHMS

# numba cannot compile a call of `vars`.
IN_PYTHON = "\ndef compatible(pairs):\n    return vars is not None and vars() is not None\n"
NEUTRAL_HOOKS = """
import math
def prioritize_blue(blue):
    return math.inf
def mark_sink(blue):
    return blue.frequency < 0
"""


def measure_seconds(graph: WordGraph, settings: smviz.Settings, repeats: int = 3) -> float:
    return min(smviz.Learner(graph, settings, compiled=True).run().seconds for _ in range(repeats))


def compile_hooks(heuristic: smviz.UserHeuristic) -> float:
    """Compile `heuristic`, and return the duration in seconds."""
    start_time = perf_counter()
    if not heuristic.get_compiled_hooks().is_complete:
        raise click.ClickException(f"expected numba to compile {heuristic}")
    return perf_counter() - start_time


def build_hook_rows(graphs: dict[str, WordGraph]) -> list[dict[str, str]]:
    evidence = smviz.UserHeuristic.read(get_asset_path("samples/heuristics/evidence.py"))
    all_hooks = smviz.UserHeuristic("all.py", evidence.source + NEUTRAL_HOOKS).load()
    interpreted = smviz.UserHeuristic("plain.py", evidence.source + IN_PYTHON).load()
    click.echo(f"Compiling evidence.py takes {compile_hooks(evidence):.2f} s.\n")
    compile_hooks(all_hooks)
    if interpreted.get_compiled_hooks().is_complete:
        raise click.ClickException("expected numba not to compile plain.py")
    columns = {
        "Compiled, times that": (evidence, 3),
        "With every hook, times that": (all_hooks, 3),
        "Plain Python, times that": (interpreted, 1),
    }
    rows = []
    for name, graph in graphs.items():
        builtin_seconds = measure_seconds(graph, smviz.Settings("edsm"))
        row = {"Graph": name, "Built in (s)": markdown.format_number(builtin_seconds, 4)}
        for title, (heuristic, repeats) in columns.items():
            seconds = measure_seconds(graph, smviz.Settings(heuristic), repeats)
            row[title] = markdown.format_number(seconds / builtin_seconds, 2)
        rows.append(row)
    return rows


def build_algorithm_rows(graphs: dict[str, WordGraph]) -> list[dict[str, str]]:
    rows = []
    for name, algorithm in ALGORITHMS.items():
        hooks = algorithm.settings.get_hooks()
        compilation = markdown.format_number(compile_hooks(hooks), 1) if hooks else ""
        row = {"Algorithm": name, "Compiling (s)": compilation}
        for title, graph in graphs.items():
            seconds = measure_seconds(graph, algorithm.settings, 1)
            row[f"{title} (s)"] = markdown.format_number(seconds, 3)
        rows.append(row)
    return rows


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    graphs = {
        f"{file.name}, {method}": smviz.build_graph(file, method)
        for file in files
        for method in ("prefix", "interfix")
    }
    click.echo(markdown.format_table(build_hook_rows(graphs)))
    prefix_trees = {name: graph for name, graph in graphs.items() if graph.method == "prefix"}
    click.echo("\n" + markdown.format_table(build_algorithm_rows(prefix_trees)))


if __name__ == "__main__":
    main()
