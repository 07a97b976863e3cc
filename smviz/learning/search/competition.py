"""The choice among the best candidates of all methods, by how well they predict labels.

The uniform and walk codes also model how the words were drawn. That helps on a sparse sample if
the assumption holds, and buys useless states if not. So their leader wins only if it predicts
held-out labels about as well as any candidate, and no far smaller model explains the labels.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bools, Floats
from smviz.learning.search.annealers import SearchCandidate
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.holdout import Holdout
from smviz.learning.search.kernel.label_code import compute_label_cost
from smviz.learning.search.kernel.uniform import ACCEPT
from smviz.learning.search.plan import MAX_COST_GAP_PER_WORD
from smviz.learning.search.selection import (
    AccuracyEstimate,
    CandidateSummary,
    SearchMethod,
    SelectionReason,
)

_MAX_Z_SCORE = 2.0
"""A method is eliminated if a paired test on the validation words puts it this far behind."""
_MAX_COMPRESSION_RATIO = 0.75
"""A model explains the labels if its label cost is below this fraction of their entropy."""
_DECISIVE_RATIO, _DECISIVE_MARGIN = 0.7, 30.0
"""A label cost is decisively lower than another if it is so both by this ratio and in nats."""
_MAX_FITTED_ERROR_RATE = 0.05
"""A model with a higher error rate on the validation words overfits."""
_MAX_WALK_ERROR_FRACTION = 0.25
"""A walk model is promising with fewer errors than this fraction of the rarer label's words."""


class Contender(NamedTuple):
    candidate: SearchCandidate
    predictions: Bools
    """Whether it accepts each word of the whole corpus, held out or not."""
    training_errors: int
    label_cost: float


class Verdict(NamedTuple):
    contender: Contender
    reason: SelectionReason


def _count_outcomes(predictions: Bools, is_accepted: Bools) -> AccuracyEstimate:
    tn, fn, fp, tp = np.bincount(2 * predictions + is_accepted, minlength=4).tolist()
    return AccuracyEstimate(tp, fp, tn, fn)


def _rank_by_label_cost(contender: Contender) -> tuple[float, bool]:
    """Return a sort key. In a tie, a merging method precedes the annealer that it started."""
    return round(contender.label_cost, 6), contender.candidate.method == contender.candidate.code


class Competition:
    """The scores of candidates for `corpus`, before and after `holdout` is released."""

    def __init__(self, corpus: Corpus, holdout: Holdout | None) -> None:
        self._corpus, self._is_accepted = corpus, corpus.label == ACCEPT
        empty = np.zeros(len(corpus.label), np.bool_)
        self._validation, self._test = holdout or Holdout(empty, empty)
        self.is_held_out = self._validation | self._test
        self.validation_word_count = int(self._validation.sum())
        self.estimate: AccuracyEstimate | None = None
        self._first_stage_cost = 0.0
        """The least label cost that the first stage would be expected to reach on all words."""
        self._contenders: dict[SearchMethod, Contender] = {}
        self._validated: dict[SearchMethod, Contender] = {}
        """The last contender of each method that was fitted without the held-out words."""

    def choose_winner(self, best: Mapping[SearchMethod, SearchCandidate]) -> Verdict:
        """Return the winner among `best`, which are fitted on the words that are not held out."""
        for method, candidate in best.items():
            if (
                method not in self._contenders
                or self._contenders[method].candidate is not candidate
            ):
                self._contenders[method] = self._score_candidate(candidate)
        contenders = self._contenders
        if self.is_held_out.any():
            self._validated = dict(contenders)
        survivors = [contenders[method] for method in self._list_survivors()]
        generative, reason = self._choose_word_code(survivors)
        shortest = min(survivors, key=_rank_by_label_cost)
        if not any(item is generative for item in survivors):
            most_accurate = min(survivors, key=self._rank_by_validation_loss)
            is_explained = self._explains_labels(shortest)
            verdict = Verdict(shortest if is_explained else most_accurate, "validation")
        elif self._is_decisively_shorter(shortest, generative.label_cost):
            verdict = Verdict(shortest, "label-cost")
        else:
            verdict = Verdict(generative, reason)
        return verdict if self.estimate is None else self._review_after_refit(verdict)

    def _choose_word_code(self, survivors: list[Contender]) -> Verdict:
        """Return the leader of the uniform and walk codes.

        On walks, the uniform code can lead narrowly just by coding the lengths better. The label
        cost then decides.
        """
        uniform, walk = self._contenders["uniform"], self._contenders["walk"]
        gap = walk.candidate.cost.total - uniform.candidate.cost.total
        if gap < 0:
            return Verdict(walk, "description-length")
        is_close = gap < MAX_COST_GAP_PER_WORD * len(self._is_accepted)
        is_plausible = self._corpus.has_geometric_lengths and any(
            item is walk for item in survivors
        )
        if (
            self.validation_word_count
            and is_close
            and is_plausible
            and walk.label_cost < uniform.label_cost
        ):
            return Verdict(walk, "tie")
        return Verdict(uniform, "description-length")

    def _review_after_refit(self, verdict: Verdict) -> Verdict:
        """Let a model win that is decisively shorter than all that the validation words judged.

        Near the limit of learnability, a method can fail without the held-out words and succeed
        with them.
        """
        shortest = min(self._contenders.values(), key=_rank_by_label_cost)
        is_improved = self._is_decisively_shorter(shortest, self._first_stage_cost)
        if is_improved and self._is_decisively_shorter(shortest, verdict.contender.label_cost):
            return Verdict(shortest, "refit")
        if self._is_decisively_shorter(verdict.contender, self._first_stage_cost):
            return verdict._replace(reason="refit")
        return verdict

    def release_holdout(self, winner: Contender) -> None:
        """Estimate the accuracy of `winner`. Later candidates are fitted on all words."""
        self.estimate = _count_outcomes(
            winner.predictions[self._test], self._is_accepted[self._test]
        )
        shortest = min(self._contenders.values(), key=_rank_by_label_cost)
        self._first_stage_cost = shortest.label_cost
        if not self._explains_labels(shortest):  # such a cost grows with the number of words
            self._first_stage_cost /= float(np.mean(~self.is_held_out))
        self.is_held_out = np.zeros_like(self.is_held_out)
        self._contenders = {}

    def fits_labels(self, leader: Contender) -> bool:
        """Return whether `leader` has no training error, and is not known to overfit."""
        method = leader.candidate.method
        error_count = self._find_validation_errors(method).sum() if method in self._validated else 0
        is_accurate = error_count <= _MAX_FITTED_ERROR_RATE * self.validation_word_count
        return bool(is_accurate and not leader.training_errors)

    def favours_word_codes(self, leader: Contender) -> bool:
        """Return whether `leader` shows that a code for the words suits the sample.

        A uniform-code model that merely equals a result of merging does not, unless the words look
        like walks.
        """
        if leader.candidate.code == "walk":
            rarer_count = int(np.bincount(self._is_accepted, minlength=2).min())
            return leader.training_errors < _MAX_WALK_ERROR_FRACTION * rarer_count
        if leader.candidate.code == "label" or not self._explains_labels(leader):
            return False
        return self._corpus.has_geometric_lengths or all(
            leader.label_cost < _DECISIVE_RATIO * other.label_cost
            for method, other in self._contenders.items()
            if method != other.candidate.code
        )

    def _explains_labels(self, contender: Contender) -> bool:
        entropy = self._corpus.label_entropy * float(np.mean(~self.is_held_out))
        return contender.label_cost < _MAX_COMPRESSION_RATIO * entropy

    def find_origin(self, winner: SearchCandidate) -> SearchMethod:
        """Return a surviving merging method with the language of `winner`, or else its method."""
        dfa = winner.automaton.minimize()
        for method in self._list_survivors():
            candidate = self._contenders[method].candidate
            if method != candidate.code:
                other = candidate.automaton.minimize()
                is_same_table = np.array_equal(other.table, dfa.table)
                if is_same_table and np.array_equal(other.accepting, dfa.accepting):
                    return method
        return winner.method

    def summarize_candidates(self, winner: SearchCandidate) -> tuple[CandidateSummary, ...]:
        """Return a row for each method, with the reviewed `winner` as the model of its method."""
        contenders = self._contenders | {winner.method: self._score_candidate(winner)}
        return tuple(
            CandidateSummary(
                method,
                len(contender.candidate.automaton.minimize()),
                contender.training_errors,
                contender.label_cost,
                int(self._find_validation_errors(method).sum())
                if method in self._validated
                else None,
            )
            for method, contender in contenders.items()
        )

    def _score_candidate(self, candidate: SearchCandidate) -> Contender:
        corpus, is_training = self._corpus, ~self.is_held_out
        predictions = candidate.automaton.classify_traces(corpus.sample)[corpus.traces]
        outcomes = _count_outcomes(predictions[is_training], self._is_accepted[is_training])
        error_count = outcomes.false_positives + outcomes.false_negatives
        label_cost = candidate.cost.model + compute_label_cost(*outcomes)
        return Contender(candidate, predictions, error_count, label_cost)

    def _is_decisively_shorter(self, contender: Contender, label_cost: float) -> bool:
        limit = min(_DECISIVE_RATIO * label_cost, label_cost - _DECISIVE_MARGIN)
        return contender.label_cost < limit and self._explains_labels(contender)

    def _find_validation_errors(self, method: SearchMethod) -> Bools:
        errors: Bools = self._validated[method].predictions != self._is_accepted
        return errors[self._validation]

    def _compute_validation_losses(self, method: SearchMethod) -> Floats:
        """Return the error on each validation word, weighted so that both labels count equally."""
        labels = self._is_accepted[self._validation].astype(np.int64)
        return np.asarray(self._find_validation_errors(method) / np.bincount(labels)[labels])

    def _rank_by_validation_loss(self, contender: Contender) -> tuple[float, float]:
        method = contender.candidate.method
        loss = (
            self._compute_validation_losses(method).sum() if method in self._validated else np.inf
        )
        return round(loss, 9), contender.label_cost

    def _list_survivors(self) -> list[SearchMethod]:
        """Return the methods whose validation loss is not significantly above the least.

        A method that has no validated model survives.
        """
        losses = {method: self._compute_validation_losses(method) for method in self._validated}
        least = min(losses.values(), key=np.sum, default=np.zeros(0))
        differences = {method: loss - least for method, loss in losses.items()}
        return [
            method
            for method in self._contenders
            if method not in differences
            or differences[method].sum() <= _MAX_Z_SCORE * np.linalg.norm(differences[method])
        ]
