"""The conversions between the runs of a workspace and those of an experiment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from smviz.core.construction import check_size
from smviz.core.errors import TooManyFactorsError
from smviz.core.word_graph import Method
from smviz.debugging.target import TargetLanguage
from smviz.experiments.analysis import FinishedRun
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.measurement import learn_variant
from smviz.experiments.sources import TargetSource, TraceSource, compute_sample_digest
from smviz.experiments.variants import Variant, describe_settings
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run_configuration import METHODS, RunConfiguration
from smviz.workspace.workspace import Workspace

DEFAULT_TRAIN_SIZES = 20, 40, 80


def create_open_sample_source(workspace: Workspace) -> TraceSource:
    """Return the current sample with its test file and target. A held-out part is put back."""
    configuration, target = workspace.configuration, workspace.target
    tests = () if configuration.unsplit_sample else configuration.test_sets
    return TraceSource(
        configuration.title,
        configuration.unsplit_sample or configuration.sample,
        tests[0] if tests else None,
        target.automaton if target else None,
    )


def suggest_definition(workspace: Workspace) -> ExperimentDefinition:
    """Compare the default settings with the current ones, on the target or else on the sample."""
    configuration, target = workspace.configuration, workspace.target
    baseline = Settings("edsm") if target or configuration.sample.has_rejected else Settings()
    current = configuration.settings
    if current in (baseline, Settings()):
        current = Settings("states-merged")
    definition = ExperimentDefinition().add_variants(
        Variant(describe_settings(settings), workspace.active_method, settings)
        for settings in (baseline, current)
    )
    if target:
        source = TargetSource(target.name, target.automaton)
        return replace(definition, sources=(source,), train_sizes=DEFAULT_TRAIN_SIZES)
    return replace(definition, sources=(create_open_sample_source(workspace),))


def reload_heuristics(definition: ExperimentDefinition) -> ExperimentDefinition:
    """Return `definition` with each heuristic file read again, if it still exists."""

    def reload_variant(variant: Variant) -> Variant:
        path = variant.user_heuristic and variant.user_heuristic.path
        if not (variant.settings and path and path.is_file()):
            return variant
        return variant._replace(
            settings=variant.settings.replace_heuristic(UserHeuristic.read(path))
        )

    variants = tuple(map(reload_variant, definition.variants))
    return definition if variants == definition.variants else replace(definition, variants=variants)


class RebuiltRun(NamedTuple):
    """What the window needs to show a run of an experiment."""

    configurations: list[RunConfiguration]
    """That of the run, and then that of the baseline if it is another blue-fringe variant."""
    target: TargetLanguage | None
    language: LanguageSource | None
    """The result of a successful method that has no steps."""


def rebuild_run(
    definition: ExperimentDefinition,
    run: FinishedRun,
    baseline_index: int,
    open_configurations: Sequence[RunConfiguration],
    loader: KernelLoader,
) -> RebuiltRun:
    """Rebuild the samples of `run`, sharing the graphs of an open configuration that has them."""
    source_index, train_size, seed = run.plan.case
    training, test, target = definition.build_case(run.plan.case)
    variant, name = (
        definition.variants[run.plan.variant_index],
        definition.sources[source_index].name,
    )
    origin = f"seed {seed}" if train_size is None else f"{train_size:,} words, seed {seed}"
    title, digest = f"{name}, {origin}", compute_sample_digest(training)
    matches = [
        item
        for item in open_configurations
        if item.title == title
        and compute_sample_digest(item.sample) == digest
        and [compute_sample_digest(other.sample) for other in item.test_sets]
        == [compute_sample_digest(test.sample)]
    ]
    if matches:
        base = matches[0]
    else:
        methods: tuple[Method, ...] = METHODS
        try:
            check_size(training, "interfix")
        except TooManyFactorsError:
            if variant.method == "interfix":
                raise
            methods = ("prefix",)
        consistent = training.resolve_contradictions("majority")  # only the search allows any
        base = RunConfiguration.from_sample(consistent, title, "", loader, methods)
        base = replace(base, origin=origin, test_sets=(test,))
    all_settings = [variant.settings or Settings(), definition.variants[baseline_index].settings]
    configurations = [base.replace_settings(item) for item in dict.fromkeys(all_settings) if item]
    language = None
    if variant.settings is None and run.outcome.status == "ok":
        model = learn_variant(variant, training, seed).model
        language_name = f"the language that {variant.method} learned from {title}"
        language = LanguageSource(language_name, "learned", model.automaton(), model)
    return RebuiltRun(configurations, TargetLanguage(name, target) if target else None, language)
