"""The public functions that take traces, as a `Sample`, a DataFrame or a trace file's path."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeGuard, get_args

import numpy as np
from numpy.typing import ArrayLike

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_sparse import draw_test_sample
from smviz.algebra.language import Language, LearningRun
from smviz.core import construction
from smviz.core.arguments import make_type_error
from smviz.core.arrays import Floats
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.word_graph import Method, WordGraph
from smviz.formats.dataframes import is_dataframe
from smviz.formats.sample_source import SampleSource, to_sample
from smviz.learning import evaluation, probability
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import Alergia, HeuristicSource, Settings, combine_settings
from smviz.learning.model import DEFAULT_MINIMAL_SECONDS, MinimalMethod, get_model

if TYPE_CHECKING:
    from smviz.learning.minimal import MinimalRun
    from smviz.learning.search import Search


def build_graph(
    sample: SampleSource,
    method: Method = "interfix",
    progress: Callable[[float], None] | None = None,
) -> WordGraph:
    """Build the interfix graph or the prefix tree of a sample.

    Parameters
    ----------
    sample
        A `Sample` or the path of a trace file.
    method
        "interfix" or "prefix".
    progress
        Called with the fraction of the work that is done. It may raise to cancel.

    Returns
    -------
    WordGraph

    Raises
    ------
    InputError
        If the file or `method` is invalid, or the graph exceeds the size limits.
    TypeError
        If `sample` has another type.
    """
    return construction.build_graph(to_sample(sample, "sample"), method, progress)


def learn(
    traces: SampleSource,
    method: Method = "interfix",
    *,
    settings: Settings | None = None,
    heuristic: "HeuristicSource | None" = None,
    check: str | None = None,
    order: str | None = None,
    alergia: Alergia | None = None,
    algorithm: str | None = None,
    parameters: Mapping[str, float] | None = None,
    on_graph: Callable[[WordGraph], None] | None = None,
    progress: Callable[[Learner], None] | None = None,
) -> Learner:
    """Run blue-fringe to completion. A setting that is None is chosen to suit the sample.

    Parameters
    ----------
    traces
        A `Sample` or the path of a trace file.
    method
        "interfix" or "prefix".
    settings
        The next six parameters as one object. Pass either it or them.
    heuristic
        The name of a built-in heuristic, a `score` function, a `UserHeuristic`, or the path of a
        .py file, which is run.
    check
        "labels" or "alergia".
    order
        "paper" (the default), "rpni" or "edsm".
    alergia
        The parameters of the Alergia check.
    algorithm
        The name of a preset, such as "rpni", which the four parameters above override.
    parameters
        Values for the parameters of the algorithm or the heuristic, by name.
    on_graph
        Called once the graph is built. It may raise to cancel.
    progress
        Called between short batches of merging. It may raise to cancel.

    Returns
    -------
    Learner
        The finished run. `.model()` gives its result.

    Raises
    ------
    InputError
        If the file or a setting is invalid, labels contradict, or the graph exceeds a limit.
    TypeError
        If `traces` has another type, or the settings are given in both forms.
    """
    if method not in get_args(Method):
        choices = f"choose {', '.join(get_args(Method))}, or call search() or find_minimal()"
        raise InputError(f"there is no method “{method}” of blue-fringe; {choices}")
    settings = combine_settings(
        settings,
        heuristic=heuristic,
        check=check,
        order=order,
        alergia=alergia,
        algorithm=algorithm,
        parameters=parameters,
    )
    sample = to_sample(traces, "traces")
    sample.require_consistent()
    graph = construction.build_graph(sample, method)
    if on_graph:
        on_graph(graph)
    return Learner(graph, settings).run(progress)


def search(
    traces: SampleSource,
    *,
    seed: int = 0,
    start: Language | None = None,
    moves: int | None = None,
    seconds: float | None = None,
    progress: "Callable[[Search], None] | None" = None,
) -> "Search":
    """Run the search learner to completion.

    Parameters
    ----------
    traces
        A `Sample` or the path of a trace file. Labels may contradict each other.
    seed
        Determines the result, unless `seconds` is given.
    start
        The language that the search starts from.
    moves, seconds
        The maximum move count and duration. If both are None, the search does a fixed
        amount of work.
    progress
        Called after each batch. It may raise to cancel.

    Returns
    -------
    Search
        The finished search. `.model()` gives its result.

    Raises
    ------
    InputError
        If the file or a limit is invalid.
    TypeError
        If `traces` or `start` has another type.
    """
    from smviz.learning.search import Search

    sample = to_sample(traces, "traces")
    return Search(sample, seed=seed, start=start, moves=moves, seconds=seconds).run(progress)


def find_minimal(
    traces: SampleSource,
    method: MinimalMethod = "minimal-monoid",
    *,
    seconds: float | None = DEFAULT_MINIMAL_SECONDS,
    progress: "Callable[[MinimalRun], None] | None" = None,
) -> "MinimalRun":
    """Find a smallest monoid or DFA that agrees with every labelled trace, with a SAT solver.

    Parameters
    ----------
    traces
        A `Sample` or the path of a trace file.
    method
        "minimal-monoid" or "minimal-dfa".
    seconds
        The time limit, or None for no limit.
    progress
        Called after each change of the bounds. It may raise to cancel.

    Returns
    -------
    MinimalRun
        The finished run. `.model()` gives its result, which is minimal if `.is_minimal` is true.

    Raises
    ------
    TooLargeError
        If the sample exceeds a limit.
    InputError
        If the file, `method` or `seconds` is invalid, or labels contradict.
    TypeError
        If `traces` has another type.
    """
    from smviz.learning.minimal import MinimalRun

    return MinimalRun(to_sample(traces, "traces"), method, seconds).run(progress)


def split(sample: SampleSource, seed: int = 0, share: float = 0.8) -> tuple[Sample, Sample]:
    """Split a sample at random. Repeats of a word stay together, and line order is irrelevant.

    Parameters
    ----------
    sample
        A `Sample` or the path of a trace file.
    seed
        Determines the split.
    share
        The fraction of the distinct words that are for training.

    Returns
    -------
    tuple of Sample
        The training part and the test part. Neither is empty.

    Raises
    ------
    InputError
        If the file or `share` is invalid, or there are fewer than two distinct words.
    TypeError
        If `sample` has another type.
    """
    return evaluation.split(to_sample(sample, "sample"), seed, share)


def _is_language(value: object) -> TypeGuard[Language]:
    has_automaton = hasattr(value, "automaton") and not is_dataframe(value)
    return has_automaton or isinstance(value, Automaton | LearningRun)


def evaluate(
    model: Language, test: SampleSource | Language, solution: ArrayLike | None = None
) -> evaluation.Evaluation:
    """Score a language on test traces, or a run against its target.

    Parameters
    ----------
    model
        Any language. Only a `Model`, `Learner` or `Search` has frequencies, and so a perplexity.
    test
        A `Sample` or the path of a trace file. If `model` is a run, also the target language, from
        which `draw_test_sample` draws words that the run has not seen.
    solution
        The true probability of each test trace, as `read_solution` gives it.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If the file is invalid, or `solution` does not match `test`.
    TypeError
        If an argument has another type, or `solution` is given and `model` has no frequencies.
    """
    if solution is not None and np.ndim(solution) != 1:
        hint = "read_solution(path) reads a file"
        raise make_type_error("solution", "a sequence of probabilities", solution, hint)
    probabilities = None if solution is None else np.asarray(solution, np.float64)
    training = model.graph.sample if isinstance(model, Learner) else getattr(model, "sample", None)
    if isinstance(training, Sample) and _is_language(test):
        test = draw_test_sample(test, training)
    return evaluation.evaluate(model, to_sample(test, "test"), probabilities)


def log_probabilities(
    model: Language, sample: SampleSource, smoothing: float = probability.DEFAULT_SMOOTHING
) -> Floats:
    """Return the natural logarithm of each trace's probability.

    Parameters
    ----------
    model
        A `Model`, or a finished `Learner` or `Search`.
    sample
        A `Sample` or the path of a trace file.
    smoothing
        The pseudo-count added to each state, distributed like the average state's counts.

    Returns
    -------
    numpy.ndarray
        One value for each trace. Only with `smoothing` 0 can it be -inf.

    Raises
    ------
    InputError
        If the file is invalid, or `smoothing` is negative.
    TypeError
        If an argument has another type.
    """
    if (learned := get_model(model, "model")) is None:
        expected = "a Model, or a finished Learner or Search"
        raise make_type_error("model", expected, model, "only those have frequencies")
    return probability.log_probabilities(learned, to_sample(sample, "sample"), smoothing)
