"""The work of `smviz experiment`: building its definition, running it and reporting."""

from collections import Counter
from itertools import zip_longest
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import click

from smviz.algebra.generation_sparse import DEFAULT_TEST_SIZE, WordDistribution
from smviz.algebra.regex import from_regex
from smviz.algebra.regex_syntax import Syntax
from smviz.cli.arguments import build_settings, split_assignment
from smviz.cli.import_flags import AUTOMATON_FIELDS, TRAINING_FIELDS, reject_flags
from smviz.cli.inputs import InputReader
from smviz.cli.outputs import check_outputs
from smviz.cli.progress import ProgressReporter
from smviz.core.errors import InputError
from smviz.core.sample import ContradictionPolicy
from smviz.core.sentence import format_count
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.entry_points import run_definition
from smviz.experiments.results import ExperimentResults, find_variant_index
from smviz.experiments.runner import ExperimentProgress
from smviz.experiments.sources import (
    DrawOptions,
    ExperimentSource,
    RandomAutomata,
    TargetSource,
    TraceSource,
)
from smviz.experiments.variants import (
    Variant,
    build_variants,
    describe_settings,
    name_algorithm,
    split_values,
)
from smviz.exporting.experiment_figures import write_curves
from smviz.exporting.picture_files import check_picture_file
from smviz.formats.import_options import ImportOptions
from smviz.formats.output import check_writable
from smviz.learning.blue_fringe import compiler

LOG_INTERVAL = 10  # seconds between progress lines where there is no terminal
MAX_PRINTED_ERRORS = 3


class ExperimentOptions(NamedTuple):
    file: tuple[str, ...]
    heuristic: tuple[str, ...]
    algorithm: tuple[str, ...]
    method: tuple[str, ...]
    parameter: tuple[str, ...]
    check: str | None
    order: str | None
    seeds: int
    train_size: tuple[int, ...]
    regex: tuple[str, ...]
    target: tuple[str, ...]
    syntax: Syntax | None
    alphabet: str | None
    random: tuple[int, ...]
    letters: int | None
    max_length: int | None
    distribution: WordDistribution | None
    test_size: int | None
    tests: tuple[str, ...]
    solutions: tuple[str, ...]
    import_options: ImportOptions
    contradictions: ContradictionPolicy | None
    timeout: float
    jobs: int | None
    measure: str | None
    baseline: str | None
    output: str | None
    latex: str | None
    figure: str | None
    theme: str | None
    force: bool


class _ExperimentReporter(ProgressReporter):
    def __init__(self) -> None:
        super().__init__("Starting")
        self._log_time: float | None = None

    def on_experiment_progress(self, progress: ExperimentProgress) -> None:
        finished_count, run_count, is_compiling = progress
        text = f"{finished_count:,} of {format_count(run_count, 'run')}"
        if self._log_time is None:
            self._log_time = monotonic()
            if finished_count:
                self._print_line(f"Resuming with {text} finished.")
        if is_compiling:
            self.announce_compilation("the learner", compiler.get_cache_directory())
        self._update_bar(text, finished_count / run_count)
        if not self._bar and monotonic() > self._log_time + LOG_INTERVAL:
            self._log_time = monotonic()
            self._print_line(f"{text} finished.")

    def _print_line(self, text: str) -> None:
        if self._bar:
            self._bar.console.print(text, markup=False)
        else:
            click.echo(text, err=True)


def _check_options(options: ExperimentOptions) -> None:
    """Raise `UsageError` for a missing option, or one that would have no effect."""
    target_count = len(options.regex) + len(options.target)
    is_drawing = options.random or (target_count and not options.file)
    if not (options.file or is_drawing):
        raise click.UsageError("give FILE, --regex R, --target FILE or --random STATES")
    if is_drawing and not options.train_size:
        raise click.UsageError("drawing samples needs --train-size N...")
    if options.file and target_count not in (0, 1, len(options.file)):
        raise click.UsageError("give one target for all files, or one for each FILE")
    if options.tests and len(options.tests) != len(options.file):
        raise click.UsageError("give one --test for each FILE, or none")
    drawing = "samples drawn from --regex, --target or --random"
    requirements = {
        "syntax": (options.regex, "--regex"),
        "alphabet": (target_count, "--regex or --target"),
        "letters": (options.random, "--random"),
        "theme": (options.figure, "--figure"),
        "contradictions": (options.file, "FILE"),
        **dict.fromkeys(["max_length", "distribution", "test_size"], (is_drawing, drawing)),
    }
    for name, (is_met, requirement) in requirements.items():
        if getattr(options, name) is not None and not is_met:
            raise click.UsageError(f"--{name.replace('_', '-')} needs {requirement}")
    if not options.file:
        reject_flags(options.import_options, TRAINING_FIELDS, "FILE")
    if not options.target:
        reject_flags(options.import_options, AUTOMATON_FIELDS, "--target")


def _check_output_paths(options: ExperimentOptions) -> None:
    """Check the outputs before any run. `read_outcomes` decides on an existing CSV file."""
    if options.figure is not None:
        check_picture_file(options.figure)
    if options.latex is not None:
        check_writable(options.latex)
    paths = [path for path in (options.latex, options.figure) if path is not None]
    check_outputs(paths)
    if options.output is not None:
        paths.append(options.output)
        if options.force:
            check_outputs([options.output])
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("--output, --latex and --figure must name different files")


def _read_sources(options: ExperimentOptions) -> list[ExperimentSource]:
    reader = InputReader(options.import_options)
    targets = [
        TargetSource(regex, from_regex(regex, options.alphabet, options.syntax))
        for regex in options.regex
    ]
    targets += [
        TargetSource(path, reader.load_language(path, None, None, options.alphabet))
        for path in options.target
    ]
    letters = 2 if options.letters is None else options.letters
    sources: list[ExperimentSource] = [] if options.file else [*targets]
    test_sets = reader.read_test_sets(options.tests, options.solutions)
    for index, (path, test) in enumerate(zip_longest(options.file, test_sets)):
        if set(options.method) == {"search"} and not options.contradictions:
            sample = reader.read_traces(path)
        else:
            sample = reader.read_training_sample(path, options.contradictions)
        target = targets[index % len(targets)].target if targets else None
        sources.append(TraceSource(path, sample, test, target))
    return sources + [RandomAutomata(state_count, letters) for state_count in options.random]


def _build_variants(options: ExperimentOptions) -> list[Variant]:
    heuristics = options.heuristic or ([None] if options.order or options.check else [])
    all_settings = [build_settings(name, options.order, options.check) for name in heuristics]
    named_settings = [(describe_settings(settings), settings) for settings in all_settings]
    named_settings += map(name_algorithm, options.algorithm)
    grid: dict[str, list[str]] = {}
    for name, text in map(split_assignment, options.parameter):
        grid.setdefault(name, []).extend(split_values(text))
    return build_variants(named_settings, options.method or ["interfix"], grid)


def _print_errors(results: ExperimentResults) -> None:
    errors = Counter(row["error"] for row in results.rows if row["error"])
    for error, count in errors.most_common(MAX_PRINTED_ERRORS):
        click.echo(f"Warning: {format_count(count, 'run')} failed: {error}", err=True)


def run_command(options: ExperimentOptions) -> None:
    _check_options(options)
    _check_output_paths(options)
    draw_options = DrawOptions(
        options.max_length,
        options.distribution or "lengths",
        DEFAULT_TEST_SIZE if options.test_size is None else options.test_size,
    )
    definition = (
        ExperimentDefinition(
            (), (), options.train_size, options.seeds, draw_options, options.timeout
        )
        .add_variants(_build_variants(options))
        .add_sources(_read_sources(options))
    )
    find_variant_index(definition, options.baseline)
    is_fixed = any(map(definition.has_fixed_samples, definition.sources))
    if is_fixed and options.seeds > 1 and "search" not in options.method:
        click.echo("Note: with --test and no --train-size, only seed 0 is run.", err=True)
    with _ExperimentReporter() as reporter:
        results = run_definition(
            definition, options.output, options.force, options.jobs, reporter.on_experiment_progress
        )
    click.echo(results.format_text(options.measure, options.baseline))
    _print_errors(results)
    check_outputs(filter(None, [options.latex, options.figure]))  # one may have appeared since
    if options.latex:
        results.write_latex(options.latex, options.measure, options.baseline)
    if options.figure:
        write_curves(results, options.figure, options.measure, options.theme or "light")
    for path in filter(None, [options.output, options.latex, options.figure]):
        click.echo(f"Saved {path}")
