"""`smviz.experiment`, which converts its arguments to a definition and runs it."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from typing import Any

from smviz.algebra.generation_sparse import DEFAULT_TEST_SIZE, WordDistribution
from smviz.algebra.language import to_automaton
from smviz.core.arguments import require_integer
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.experiments.defaults import DEFAULT_SEED_COUNT, DEFAULT_TIMEOUT, EXPERIMENT_METHODS
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.results import ExperimentResults
from smviz.experiments.results_file import open_journal, read_outcomes
from smviz.experiments.runner import ExperimentProgress, run_experiment
from smviz.experiments.sources import (
    DrawOptions,
    ExperimentSource,
    RandomAutomata,
    TargetSource,
    TraceSource,
    rename_source,
)
from smviz.experiments.variants import build_variants, describe_settings, name_algorithm
from smviz.formats.dataframes import is_dataframe
from smviz.formats.languages import is_language_file, read_language
from smviz.formats.sample_source import to_sample
from smviz.formats.testing_set import TestSet
from smviz.learning.blue_fringe.settings import (
    ALGORITHMS,
    ALL_HEURISTICS,
    Settings,
    combine_settings,
)


def _to_list(values: Any) -> list[Any]:
    """Return the items of `values`. A string, a DataFrame or a non-iterable is one item."""
    is_single = isinstance(values, str) or is_dataframe(values)
    return list(values) if isinstance(values, Iterable) and not is_single else [values]


def _list_named_items(values: Any) -> list[tuple[str, Any]]:
    if isinstance(values, Mapping):
        return [(str(name), value) for name, value in values.items()]
    return [("", value) for value in _to_list(values)]


def _to_sample_or_target(value: Any) -> Sample | TargetSource:
    is_path = isinstance(value, str | os.PathLike)
    if is_path and is_language_file(value):
        return TargetSource(os.fspath(value), to_automaton(read_language(value)))
    if is_path or isinstance(value, Sample) or is_dataframe(value):
        return to_sample(value, "sources")
    return TargetSource("target", to_automaton(value, "sources"))


def _to_source(value: Any) -> ExperimentSource:
    if isinstance(value, RandomAutomata):
        return value
    if not (isinstance(value, tuple) and len(value) == 2):
        item = _to_sample_or_target(value)
        return TraceSource(item.source or "sample", item) if isinstance(item, Sample) else item
    training, second = to_sample(value[0], "sources"), _to_sample_or_target(value[1])
    name = training.source or "sample"
    if isinstance(second, TargetSource):
        return TraceSource(name, training, target=second.target)
    origin = f"from {second.source or 'the test sample'}"
    return TraceSource(name, training, TestSet(second, "test", origin))


def _name_heuristic(value: Any) -> tuple[str, Settings]:
    """Return the name and the settings for one item of the parameter `heuristics`."""
    if isinstance(value, str) and value not in ALL_HEURISTICS:
        if value in ALGORITHMS:
            return name_algorithm(value)
        if value in EXPERIMENT_METHODS:
            raise InputError(f"“{value}” is a method, not a heuristic; pass it in `methods`")
    settings = value if isinstance(value, Settings) else combine_settings(None, heuristic=value)
    return describe_settings(settings), settings


def run_definition(
    definition: ExperimentDefinition,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    job_count: int | None = None,
    on_progress: Callable[[ExperimentProgress], object] | None = None,
) -> ExperimentResults:
    """Run `definition`, resuming from and appending to the CSV file `output` if it is given."""
    definition.check_runnable()
    if job_count is not None:
        require_integer("jobs", job_count, 1)
    outcomes = {} if output is None else read_outcomes(output, definition, overwrite)
    journal = (
        nullcontext(lambda run, outcome: outcomes.update({run.key: outcome}))
        if output is None
        else open_journal(output, definition, outcomes)
    )
    with journal as store_outcome:
        run_experiment(definition, outcomes, store_outcome, on_progress, job_count)
    return ExperimentResults(definition, outcomes)


def experiment(
    sources: Any,
    heuristics: Any = (),
    *,
    algorithms: str | Iterable[str] = (),
    methods: str | Iterable[str] = "interfix",
    parameters: Mapping[str, Any] | None = None,
    train_sizes: int | Iterable[int] = (),
    seeds: int = DEFAULT_SEED_COUNT,
    max_length: int | None = None,
    distribution: WordDistribution = "lengths",
    test_size: int = DEFAULT_TEST_SIZE,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Callable[[ExperimentProgress], object] | None = None,
) -> ExperimentResults:
    """Run every algorithm on every source, training size and seed, in worker processes.

    Parameters
    ----------
    sources
        One source, a list of them, or a dict of them by name. A `Sample`, a DataFrame or a trace
        file is split 80/20 by each seed. In a list or a dict, a tuple of two is a training sample
        with its test sample or its target. Any language, an automaton file or `RandomAutomata` is a
        target to draw samples from.
    heuristics
        One heuristic, a list of them, or a dict of them by name. Each is a `Settings`, anything
        that `learn` takes as its `heuristic`, or else the name of a preset.
    algorithms
        Presets to run as well, such as "rpni".
    methods
        "interfix" or "prefix", on which each of the above runs; "search", "minimal-monoid" or
        "minimal-dfa".
    parameters
        A list of values for each name. Each algorithm runs with every combination of its own.
    train_sizes
        The numbers of training words. Targets require them; trace files are subsampled.
    seeds
        The number of seeds, which start from 0.
    max_length, distribution
        As for `draw_sample`. The default length depends on the target and the training size.
    test_size
        The number of test words that are drawn from a target.
    timeout
        The limit for each run, in seconds.
    jobs
        The number of worker processes. The default is the number of cores.
    output
        A CSV file that receives each run as it ends. Runs that it already has are not repeated.
    overwrite
        Whether to discard content of `output` that does not belong to this experiment.
    progress
        Called with `finished_count` and `run_count` as one object. It may raise to cancel.

    Returns
    -------
    ExperimentResults
        A run that failed or timed out is a row with that `status`.

    Raises
    ------
    InputError
        If a file or a value is invalid, or `output` has other content.
    TypeError
        If an argument has another type.
    """
    named_settings = []
    for name, value in _list_named_items(heuristics):
        default_name, settings = _name_heuristic(value)
        named_settings.append((name or default_name, settings))
    named_settings += map(name_algorithm, _to_list(algorithms))
    grid = {name: _to_list(values) for name, values in (parameters or {}).items()}
    definition = ExperimentDefinition(
        train_sizes=tuple(_to_list(train_sizes)),
        seed_count=seeds,
        draw_options=DrawOptions(max_length, distribution, test_size),
        timeout=timeout,
    ).add_variants(build_variants(named_settings, _to_list(methods), grid))
    for name, value in _list_named_items(sources):
        source = _to_source(value)
        definition = definition.add_sources([rename_source(source, name or source.name)])
    return run_definition(definition, output, overwrite, jobs, progress)
