"""Learning and scoring for one run."""

from collections.abc import Callable
from typing import NamedTuple, cast

from smviz.algebra.language import shortest_difference
from smviz.core.construction import build_graph
from smviz.core.errors import TooLargeError
from smviz.core.sample import Sample
from smviz.core.word_graph import Method, WordGraph
from smviz.debugging.target import Grader
from smviz.experiments.outcomes import RunOutcome
from smviz.experiments.sources import ExperimentCase
from smviz.experiments.variants import Variant
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.evaluation import evaluate
from smviz.learning.model import MinimalMethod, Model

GraphGetter = Callable[[Sample, Method], WordGraph]


class LearnedModel(NamedTuple):
    model: Model
    seconds: float
    learner: Learner | None = None


def learn_variant(
    variant: Variant,
    training: Sample,
    seed: int,
    compiled: bool | None = None,
    get_graph: GraphGetter = build_graph,
) -> LearnedModel:
    """Run `variant` on `training`. Only the search uses `seed`."""
    if variant.method == "search":
        from smviz.learning.search import Search

        search = Search(training, seed=seed).run()
        return LearnedModel(search.model(), search.seconds)
    if variant.settings is None:
        from smviz.learning.minimal import MinimalRun

        run = MinimalRun(training, cast(MinimalMethod, variant.method)).run()
        if not run.is_minimal:
            bounds = f"the minimum is between {run.lower_bound:,} and {run.upper_bound:,}"
            raise TooLargeError(f"the solver stopped at its {run.stop_reason}; {bounds}")
        return LearnedModel(run.model(), run.seconds)
    graph = get_graph(training, cast(Method, variant.method))
    learner = Learner(graph, variant.settings, compiled).run()
    return LearnedModel(learner.model(), learner.seconds, learner)


def measure_run(
    variant: Variant, case: ExperimentCase, seed: int, compiled: bool, get_graph: GraphGetter
) -> RunOutcome:
    training, test, target = case
    model, seconds, learner = learn_variant(variant, training, seed, compiled, get_graph)
    scores = evaluate(model, test.sample, test.solution)
    return RunOutcome(
        "ok",
        train_size=len(training),
        test_size=len(test.sample),
        initial_states=len(learner.graph) if learner else None,
        final_states=len(model),
        balanced_accuracy=scores.balanced_accuracy,
        accuracy=scores.accuracy,
        harmonic_bcr=scores.harmonic_bcr,
        perplexity=scores.perplexity,
        is_exact=shortest_difference(model, target) is None if target else None,
        is_monoid=model.cayley.verdict.is_monoid if model.has_left_edges else None,
        steps=learner.position if learner else None,
        first_wrong_step=(
            Grader(target, learner.graph).first_wrong(learner.log) if target and learner else None
        ),
        learn_seconds=round(seconds, 6),
        heuristic=str(learner.settings.heuristic) if learner else "",
    )
