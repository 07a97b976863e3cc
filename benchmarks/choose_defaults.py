"""Ranks Alergia settings and smoothings on held-out PAutomaC training traces."""

import json
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np

from smviz.core.construction import build_graph
from smviz.core.sample import Sample
from smviz.core.word_graph import Method, WordGraph
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import Alergia, Settings
from smviz.learning.evaluation import compute_perplexity
from smviz.learning.probability import log_probabilities

GRIDS: dict[str, list[tuple[float, int | None]]] = {
    "prefix": list(product([0.001, 0.01, 0.05, 0.2, 0.5], [0, 1, 2, None])),
    "interfix": list(product([0.001, 0.05, 0.2, 0.5], [0, 1])),
}
SMOOTHINGS = [0.25, 1.0, 4.0, 16.0, 64.0]
TEST_WORDS = 1000
"""The size of a PAutomaC test set."""

Scores = list[tuple[float, float]]
"""For each smoothing, the mock test's perplexity and the held-out perplexity per event."""


def split_held_out(sample: Sample) -> tuple[Sample, Sample]:
    """Hold out a random fifth of the lines. Splitting by distinct word would bias frequencies."""
    is_held_out = np.random.default_rng(0).permutation(len(sample)) < len(sample) // 5
    return sample.select_traces(~is_held_out), sample.select_traces(is_held_out)


def draw_mock_test(held_out: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices and weights of a PAutomaC-style test set drawn from `held_out`.

    The traces are distinct, and each weight is the number of other occurrences of its trace.
    """
    order = np.random.default_rng(1).permutation(len(held_out))
    _, first, repeats = np.unique(held_out.word_ids[order], return_index=True, return_counts=True)
    drawn = np.argsort(first)[:TEST_WORDS]
    return order[first[drawn]], repeats[drawn] - 1.0


def run_with_timeout(learner: Learner, timeout: float) -> bool:
    """Run `learner` for about `timeout` seconds at most, and return whether it finished."""
    while not learner.finished and learner.seconds <= timeout:
        learner.advance()
    return learner.finished


def score_settings(
    graph: WordGraph, alergia: Alergia, held_out: Sample, timeout: float
) -> Scores | None:
    learner = Learner(graph, Settings(alergia=alergia))
    if not run_with_timeout(learner, timeout):
        return None
    model, (traces, weights) = learner.model(), draw_mock_test(held_out)
    event_count = len(held_out.letters) + len(held_out)
    estimates = (log_probabilities(model, held_out, smoothing) for smoothing in SMOOTHINGS)
    return [
        (
            compute_perplexity(weights, estimate[traces]),
            float(np.exp(-estimate.sum() / event_count)),
        )
        for estimate in estimates
    ]


def find_training_files(directory: Path, instances: tuple[int, ...]) -> dict[int, Path]:
    files = {int(file.name.split(".")[0]): file for file in directory.glob("*.pautomac.train")}
    if not files or not files.keys() >= set(instances):
        raise click.UsageError(
            f"{directory} lacks the N.pautomac.train files of the requested instances"
        )
    return {number: files[number] for number in instances or sorted(files)}


@click.command(help=__doc__)
@click.argument("directory", type=click.Path(exists=True, path_type=Path))
@click.option("--method", type=click.Choice(list(GRIDS)), required=True)
@click.option("-i", "instances", type=int, multiple=True, help="Default: all.")
@click.option("--alpha", "alphas", type=float, multiple=True, help="Try only these, at depth 0.")
@click.option("--limit", default=40.0, help="Drop a setting that needs more seconds than this.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep scores here, to resume.")
def main(
    directory: Path,
    method: Method,
    instances: tuple[int, ...],
    alphas: tuple[float, ...],
    limit: float,
    cache: Path | None,
) -> None:
    """Rank the settings by the product of their two mean perplexities, best first."""
    cached_scores = json.loads(cache.read_text()) if cache and cache.exists() else {}
    grid = GRIDS[method] if not alphas else [(alpha, 0) for alpha in alphas]
    scores: dict[Alergia, list[Scores]] = {Alergia(*setting): [] for setting in grid}
    for number, file in find_training_files(directory, instances).items():
        train, held_out = split_held_out(read_sample(file))
        graph = build_graph(train, method)
        for alergia in list(scores):
            if (key := f"{method} {number} {alergia} {SMOOTHINGS}") not in cached_scores:
                cached_scores[key] = score_settings(graph, alergia, held_out, limit)
                if cache:
                    cache.write_text(json.dumps(cached_scores))
            if cached_scores[key] is None:
                click.echo(f"{alergia} is too slow on instance {number}", err=True)
                del scores[alergia]
            else:
                scores[alergia].append(cached_scores[key])
        click.echo(f"instance {number} is done", err=True)
    rows = []
    for (alergia, results), (i, smoothing) in product(scores.items(), enumerate(SMOOTHINGS)):
        mock, per_event = (geometric_mean(result[i][j] for result in results) for j in (0, 1))
        rows.append((mock * per_event, alergia, smoothing, mock, per_event))
    click.echo("alpha\tdepth\tsmoothing\tmock_perplexity\tperplexity_per_event")
    for _, alergia, smoothing, mock, per_event in sorted(rows, key=lambda row: row[0]):
        click.echo(f"{alergia.alpha}\t{alergia.depth}\t{smoothing}\t{mock:.3f}\t{per_event:.4f}")


if __name__ == "__main__":
    main()
