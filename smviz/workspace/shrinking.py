"""Builds configurations for a shrunk sample that reproduce a wrong step or divergence."""

from typing import NamedTuple

from smviz.core.sentence import format_count
from smviz.core.word_graph import Method
from smviz.debugging.breakpoints import Breakpoints
from smviz.debugging.shrink import (
    DEFAULT_TIMEOUT,
    ShrinkProgressCallback,
    ShrinkResult,
    shrink_difference,
    shrink_wrong_step,
)
from smviz.debugging.target import Grader, TargetLanguage
from smviz.workspace.run_configuration import RunConfiguration


class ShrunkConfigurations(NamedTuple):
    configurations: list[RunConfiguration]
    message: str


def reduce_to_wrong_step(
    configuration: RunConfiguration,
    method: Method,
    target: TargetLanguage,
    progress: ShrinkProgressCallback,
) -> ShrunkConfigurations:
    run = configuration.runs[method]
    shrunk = shrink_wrong_step(run.create_replay_learner(), target.automaton, progress)
    smaller = configuration.apply_shrunk_sample(shrunk.sample, run)
    run = smaller.runs[method]
    hit = run.run_to_breakpoint(Breakpoints(wrong=True), 1, Grader(target.automaton, run.graph))
    assert hit
    run.annotations.current_step = hit.step - 1
    return ShrunkConfigurations(
        [smaller], _describe_reduction(configuration, shrunk, "The same wrong step is taken")
    )


def reduce_to_divergence(
    first: RunConfiguration,
    second: RunConfiguration,
    method: Method,
    progress: ShrinkProgressCallback,
) -> ShrunkConfigurations:
    first_run, second_run = first.runs[method], second.runs[method]
    shrunk = shrink_difference(
        first_run.create_replay_learner(), second_run.create_replay_learner(), progress
    )
    smaller = first.apply_shrunk_sample(shrunk.sample, first_run)
    configurations = [smaller, smaller.replace_settings(second_run.settings)]
    return ShrunkConfigurations(
        configurations, _describe_reduction(first, shrunk, "The runs diverge in the same way")
    )


def _describe_reduction(configuration: RunConfiguration, shrunk: ShrinkResult, outcome: str) -> str:
    size = f"{len(shrunk.sample):,} of the {format_count(len(configuration.sample), 'trace')}"
    suffix = f"Time ran out after {DEFAULT_TIMEOUT:g} s; shrink again to go on."
    return f"{outcome} on {size}. " + (
        "None of them can be left out." if shrunk.is_minimal else suffix
    )
