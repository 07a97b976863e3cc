"""Train/test splits, and evaluation of a language on test traces."""

import random
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from smviz.algebra.language import Language, to_automaton
from smviz.core.arguments import make_type_error
from smviz.core.arrays import Bools, Floats, Longs
from smviz.core.display import Displayable
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count, format_list
from smviz.learning.model import Model, get_model
from smviz.learning.probability import log_probabilities

PerplexityReference = Literal["solution", "empirical"]


class Confusion(NamedTuple):
    """Counts of labelled traces, including duplicates. The positive class is "accepted"."""

    true_positive: int
    false_negative: int
    false_positive: int
    true_negative: int


@dataclass(frozen=True, eq=False)
class Evaluation(Displayable):
    """The scores of a language on one test sample.

    Attributes
    ----------
    source, traces
        The name of the test sample, and its trace count.
    confusion
        The confusion matrix.
    accuracy
        The fraction of labelled traces classified correctly, or None if no trace has a label.
    balanced_accuracy
        The mean recall of the two labels, or None unless both labels occur.
    perplexity
        None if there is a rejected trace and no solution, or the language has no frequencies.
    perplexity_against
        The reference distribution: "solution" or "empirical".
    misclassified
        The indices of the misclassified traces in the test sample.
    unseen_symbols
        The test symbols that are not in the model's alphabet. A trace with one is rejected.
    harmonic_bcr
        STAMINA's score: the harmonic mean of the two labels' recalls over distinct words, or None
        unless both labels occur.
    """

    source: str
    traces: int
    confusion: Confusion
    accuracy: float | None
    balanced_accuracy: float | None
    perplexity: float | None
    perplexity_against: PerplexityReference | None
    misclassified: Longs
    unseen_symbols: tuple[str, ...]
    harmonic_bcr: float | None = None

    def __repr__(self) -> str:
        parts = [format_count(self.traces, "trace")]
        for name in "accuracy", "balanced_accuracy", "perplexity":
            if (score := getattr(self, name)) is not None:
                parts.append(f"{name.replace('_', ' ')} {score:.4g}")
        return f"<Evaluation: {', '.join(parts)}>"

    @property
    def unseen_symbols_notice(self) -> str:
        unseen = self.unseen_symbols
        symbols = "".join(format_list([f"“{symbol}”" for symbol in unseen[:3]], total=len(unseen)))
        return symbols and f"Traces with a symbol not seen in training are rejected: {symbols}."


def split(sample: Sample, seed: int = 0, share: float = 0.8) -> tuple[Sample, Sample]:
    """Split `sample` into a training and a test sample, both non-empty.

    Duplicates of a word stay in one part, and the result does not depend on the trace order.

    Parameters
    ----------
    sample
        The traces to split.
    seed
        The seed of the shuffle.
    share
        The fraction of the distinct words to train on, in (0, 1).

    Returns
    -------
    tuple of Sample
        The training sample and the test sample.

    Raises
    ------
    InputError
        If `share` is out of range, or `sample` has fewer than two distinct words.
    """
    if not 0 < share < 1:
        raise InputError(f"the training share must be between 0 and 1, got {share}")
    if sample.distinct_word_count < 2:
        raise InputError("a split needs at least two distinct traces", sample.source)
    draw_float = random.Random(seed).random  # the only method that is stable across Python versions
    shuffled = np.argsort([draw_float() for _ in range(sample.distinct_word_count)], kind="stable")
    size = min(max(round(share * sample.distinct_word_count), 1), sample.distinct_word_count - 1)
    is_training = np.isin(sample.word_ids, shuffled[:size])
    return sample.select_traces(is_training), sample.select_traces(~is_training)


def check_solution(test: Sample, solution: Floats, source: str = "") -> None:
    """Raise `InputError` unless `solution`, read from `source`, is a distribution over `test`."""
    if len(solution) != len(test):
        raise InputError(
            f"the solution has {len(solution):,} probabilities, but "
            f"{test.source or 'the test sample'} has {len(test):,} traces",
            source,
        )
    if not (np.isfinite(solution).all() and (solution >= 0).all() and solution.any()):
        raise InputError("a solution's probabilities must be 0 or more, and not all 0", source)


def compute_perplexity(truth: Floats, log_estimate: Floats) -> float:
    """Return PAutomaC's perplexity, after normalising `truth` and `log_estimate` over the words."""
    is_possible = truth > 0
    if np.isneginf(log_estimate[is_possible]).any():
        return float("inf")
    surprisal = np.logaddexp.reduce(log_estimate) - log_estimate[is_possible]
    with np.errstate(over="ignore"):
        return float(np.exp(np.average(surprisal, weights=truth[is_possible])))


def _compute_test_perplexity(
    model: Model, test: Sample, solution: Floats | None
) -> tuple[float, PerplexityReference] | tuple[None, None]:
    if solution is not None:
        check_solution(test, solution)
        return compute_perplexity(solution, log_probabilities(model, test)), "solution"
    if len(test) == 0 or test.count_label(Label.REJECTED):
        return None, None
    _, first, counts = np.unique(test.word_ids, return_index=True, return_counts=True)
    return compute_perplexity(
        counts / len(test), log_probabilities(model, test)[first]
    ), "empirical"


def _compute_harmonic_bcr(test: Sample, cells: list[Bools]) -> float:
    """Return the harmonic mean of the recalls. `cells` has a mask for each `Confusion` field."""
    tp, fn, fp, tn = (int(np.count_nonzero(np.bincount(test.word_ids[cell]))) for cell in cells)
    return 2 * tp * tn / max(tp * (tn + fp) + tn * (tp + fn), 1)


def evaluate(model: Language, test: Sample, solution: Floats | None = None) -> Evaluation:
    """Score a language on test traces.

    Parameters
    ----------
    model
        Any language. Perplexity requires a `Model`, or a finished `Learner` or `Search`.
    test
        The test traces.
    solution
        The true probability of each test trace. By default the empirical distribution is used.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If `model` is an unfinished run, or `solution` does not match `test`.
    TypeError
        If an argument has another type, or `solution` is given and `model` has no frequencies.
    """
    learned = get_model(model, "model")
    classifier = to_automaton(model, "model") if learned is None else learned
    if learned is None and solution is not None:
        expected = "a Model, Learner or Search if `solution` is given"
        raise make_type_error("model", expected, model, "only those have frequencies")
    accepts = classifier.classify_traces(test)
    positive, negative = test.labels == Label.ACCEPTED, test.labels == Label.REJECTED
    cells = [truth & answer for truth in (positive, negative) for answer in (accepts, ~accepts)]
    confusion = tp, fn, fp, tn = Confusion(*(int(cell.sum()) for cell in cells))
    score, reference = (
        (None, None) if learned is None else _compute_test_perplexity(learned, test, solution)
    )
    return Evaluation(
        test.source,
        len(test),
        confusion,
        (tp + tn) / sum(confusion) if any(confusion) else None,
        (tp / (tp + fn) + tn / (tn + fp)) / 2 if tp + fn and tn + fp else None,
        score,
        reference,
        np.flatnonzero(np.where(accepts, negative, positive)),
        tuple(
            symbol for symbol in test.alphabet.symbols if symbol not in classifier.alphabet.index
        ),
        _compute_harmonic_bcr(test, cells) if tp + fn and tn + fp else None,
    )
