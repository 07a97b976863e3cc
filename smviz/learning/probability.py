"""Word probabilities by the paper's equation 1. `docs/probabilities.md` has the definitions."""

import numpy as np

from smviz.core.arrays import Floats, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.word_graph import LEFT, RIGHT
from smviz.learning.model import Model

DEFAULT_SMOOTHING = 1.0
"""The pseudo-count that `benchmarks/choose_defaults.py` selected."""


class _SmoothedProbabilities:
    """Edge and stop probabilities, smoothed with `smoothing` visits of the average state.

    Letter -1 represents every unseen symbol, so tables indexed by letter have an extra last entry.
    """

    def __init__(self, model: Model, smoothing: float) -> None:
        self.model, self.smoothing = model, smoothing
        self.letter_count = letter_count = len(model.alphabet)
        side_count = 2 if model.has_left_edges else 1
        flows = np.bincount(
            model.edges.action, model.edges.flow, side_count * letter_count
        ).reshape(side_count, letter_count)
        pooled, stops = np.pad(flows, [(0, 0), (0, 1)]) + 1, model.stops.sum() + 1
        self.prior: Floats = smoothing * pooled / (pooled.sum() + stops)
        self.prior_stop = smoothing * stops / (pooled.sum() + stops)
        self.flow = np.append(model.edges.flow, 0)
        self.target = np.append(model.edges.target, -1)
        self.fallback_target = _find_fallback_targets(model)

    def _compute_log_ratio(self, count: Floats, states: Longs) -> Floats:
        visits = self.model.frequency[states] + self.smoothing
        with np.errstate(divide="ignore"):
            log_ratio: Floats = np.log(count / np.where(visits > 0, visits, 1))
        return log_ratio

    def compute_stop_log_probability(self, states: Longs) -> Floats:
        return self._compute_log_ratio(self.model.stops[states] + self.prior_stop, states)

    def compute_edge_log_probability(
        self, side: int, states: Longs, letters: Longs
    ) -> tuple[Floats, Longs]:
        """Return the log probability of adding `letters` on `side`, and the edge indices or -1."""
        edges = self.model.find_edges(
            states, np.where(letters < 0, -1, letters + side * self.letter_count)
        )
        return self._compute_log_ratio(self.flow[edges] + self.prior[side, letters], states), edges

    def follow_edges(self, states: Longs, letters: Longs, edges: Longs) -> Longs:
        """Return the targets of `edges`.

        A missing edge leads to its letter's fallback target, and an unseen symbol keeps the state.
        """
        targets = np.where(edges < 0, self.fallback_target[letters], self.target[edges])
        return np.where(targets < 0, states, targets)


def _find_fallback_targets(model: Model) -> Longs:
    """Return, for each letter, the state that receives the most flow by its right edges, or -1."""
    _, action, target, flow = (
        column[model.edges.action < len(model.alphabet)] for column in model.edges
    )
    pairs, pair = np.unique(action.astype(np.int64) * len(model) + target, return_inverse=True)
    letters, states = np.divmod(
        pairs[np.argsort(-np.bincount(pair, flow), kind="stable")], len(model)
    )
    seen, best = np.unique(letters, return_index=True)
    fallback_targets = np.full(len(model.alphabet) + 1, -1, np.int64)
    fallback_targets[seen] = states[best]
    return fallback_targets


def log_probabilities(model: Model, sample: Sample, smoothing: float = DEFAULT_SMOOTHING) -> Floats:
    """Return the natural logarithm of the probability of each trace.

    This takes O(f log edges) time and linear memory, for f factors of the distinct words (prefixes,
    for a DFA).

    Parameters
    ----------
    model
        The learned model.
    sample
        The traces to score.
    smoothing
        The pseudo-count added to each state, >= 0. Only with 0 can a result be -inf.

    Returns
    -------
    numpy.ndarray
        One value per trace.

    Raises
    ------
    InputError
        If `smoothing` is negative or not finite.
    """
    if not 0 <= smoothing < np.inf:
        raise InputError(f"`smoothing` must be finite and >= 0, got {smoothing}")
    probabilities = _SmoothedProbabilities(model, smoothing)
    letters = sample.translate_letters(model.alphabet)
    is_two_sided = model.has_left_edges
    traces = np.unique(sample.word_ids, return_index=True)[1]
    lengths = sample.lengths[traces]

    # One entry for each factor of the current length, by word and then by start.
    starts = lengths + 1 if is_two_sided else np.ones_like(lengths)
    word = np.repeat(np.arange(len(traces)), starts)
    start_offset = np.arange(len(word)) - np.repeat(np.cumsum(starts) - starts, starts)
    start, max_length = sample.offsets[traces][word] + start_offset, lengths[word] - start_offset
    state, log_reach = np.zeros(len(word), np.int64), np.zeros(len(word))

    result = np.zeros(len(traces))
    for length in range(int(lengths.max(initial=0)) + 1):
        checkpoint()
        is_whole_word = lengths[word] == length
        result[word[is_whole_word]] = log_reach[
            is_whole_word
        ] + probabilities.compute_stop_log_probability(state[is_whole_word])
        extendable = np.flatnonzero(max_length > length)
        word, start, max_length = word[extendable], start[extendable], max_length[extendable]
        last = letters[start + length]
        appended, edges = probabilities.compute_edge_log_probability(RIGHT, state[extendable], last)
        extended_log_reach = log_reach[extendable] + appended
        if is_two_sided:  # the next entry is the longer factor without its first letter
            prepended, _ = probabilities.compute_edge_log_probability(
                LEFT, state[extendable + 1], letters[start]
            )
            extended_log_reach = np.logaddexp(
                extended_log_reach, log_reach[extendable + 1] + prepended
            )
        state, log_reach = (
            probabilities.follow_edges(state[extendable], last, edges),
            extended_log_reach,
        )
    return result[sample.word_ids]
