"""The search driver, which runs its stages in short batches and records the leading model."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from smviz.algebra.language import Language
from smviz.core.arguments import require_type
from smviz.core.cancelling import checkpoint
from smviz.core.display import Displayable
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.core.sentence import format_count
from smviz.learning.blue_fringe import learner
from smviz.learning.model import Model
from smviz.learning.search import plan
from smviz.learning.search.annealers import PatternAnnealer, SearchCandidate
from smviz.learning.search.beam import EXACT_ERROR_RATE, BeamSearch
from smviz.learning.search.competition import Competition
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.holdout import draw_holdout
from smviz.learning.search.label_review import restore_ignored_label, review_accepted_labels
from smviz.learning.search.merging import needs_blue_fringe_kernel
from smviz.learning.search.move_text import PatternFormula
from smviz.learning.search.results import SearchEntry, WordCode
from smviz.learning.search.selection import METHOD_NAMES, Selection
from smviz.learning.search.stage import SearchStage
from smviz.learning.search.starts import evaluate_start, refit_candidate
from smviz.learning.search.support import count_undetermined_transitions

_BATCH_WORK = plan.WORK_PER_SECOND // 25
_HOLDOUT_STAGE_FRACTION = 0.3
"""The fraction of the budget after which the held-out words are released."""
_HOLDOUT_BUDGET_FACTOR = 1.25
STALL_BUDGET_FRACTION, FITTED_STALL_BUDGET_FRACTION = 0.6, 0.35
"""The fraction of a stage's budget after which it ends without improvement.

The second value applies once the best model classifies every label correctly without overfitting.
"""
_MAX_FITTED_STALL_WORK = 8 * plan.WORK_PER_SECOND
"""A further limit in that case, under the default budget."""
_MIN_IMPROVEMENT = 1.0


class Search(Displayable):
    """A competition of state merging, beam search and annealing for the best DFA for a sample.

    If there are enough labelled words and no `start`, a first stage holds some out, to compare the
    methods and to estimate the winner's accuracy. A second stage continues on all words.

    The search ends at the first limit reached, or after a fixed amount of work if none is given. It
    ends earlier if it stops improving. `best` and `history` may be read from any thread. The
    constructor loads the compiled kernels.

    Parameters
    ----------
    sample
        The training traces.
    seed
        The random seed. Without `seconds`, the result depends only on the arguments.
    start
        Any language, as the initial model. The default has one state.
    moves
        The maximum number of annealing moves, >= 1. Merging gets a share in proportion.
    seconds
        The time limit, > 0.

    Raises
    ------
    InputError
        If `moves` or `seconds` is out of range, or `sample` is empty or exceeds a size limit.
    TypeError
        If `sample` or `start` has another type.
    """

    def __init__(
        self,
        sample: Sample,
        *,
        seed: int = 0,
        start: Language | None = None,
        moves: int | None = None,
        seconds: float | None = None,
    ) -> None:
        require_type("sample", sample, Sample, "search(traces) also takes a path")
        if moves is not None and moves < 1:
            raise InputError(f"the number of moves must be at least 1, got {moves}")
        if seconds is not None and not 0 < seconds < math.inf:
            raise InputError(f"the seconds must be a finite number above 0, got {seconds}")
        self._corpus = Corpus(sample)
        load_compiled_kernel()
        if needs_blue_fringe_kernel(sample):
            learner.load_compiled_kernel()
        start_time = time.perf_counter()
        self.sample, self.seed = sample, seed
        self._move_limit, self._time_limit = moves, seconds
        self.moves_tried = self._work = 0
        self.finished = False
        holdout = draw_holdout(self._corpus, seed) if start is None else None
        self._competition = Competition(self._corpus, holdout)
        self._work_budget = plan.compute_work_budget(self._corpus)
        self._work_budget *= _HOLDOUT_BUDGET_FACTOR if holdout else 1
        corpus = Corpus(sample, self._corpus.word_ids[self._competition.is_held_out])
        self.seconds = 0.0
        """The search time, excluding compilation and loading of the kernels."""
        self.history: Sequence[SearchEntry] = ()
        """The initial model, followed by each new leading model. Entries are only appended."""
        self._start_stage(corpus, evaluate_start(corpus, start))
        self.seconds = time.perf_counter() - start_time

    def __repr__(self) -> str:
        return (
            f"<Search: {format_count(len(self.best.automaton), 'state')} after "
            f"{format_count(self.moves_tried, 'move')}, "
            f"{'finished' if self.finished else 'unfinished'}>"
        )

    @property
    def best(self) -> SearchEntry:
        return self.history[-1]

    @property
    def selection(self) -> Selection | None:
        """The winner, its estimated accuracy and its support, once the search has finished."""
        return self.best.selection

    def model(self) -> Model:
        """Return the best model so far.

        Returns
        -------
        Model
        """
        return self.best.to_model()

    @property
    def progress(self) -> float:
        """The fraction of the budget used, or 1 if the search has finished."""
        if self.finished:
            return 1.0
        limits = (self.moves_tried, self._move_limit), (self.seconds, self._time_limit)
        fractions = [spent / limit for spent, limit in limits if limit]
        return min(max(fractions or [self._work / self._work_budget]), 1.0)

    def run(self, progress: Callable[[Self], None] | None = None) -> Self:
        """Run the search until it finishes.

        Parameters
        ----------
        progress
            Called with the search after each batch. It may raise to stop.

        Returns
        -------
        Search
            This search, finished.
        """
        while not self.finished:
            checkpoint()
            self.advance()
            if progress:
                progress(self)
        return self

    def advance(self) -> None:
        """Run one batch of about 50 ms on each thread, then choose among the best models."""
        if self.finished:
            return
        start_time = time.perf_counter()
        stage_move_limit = math.ceil((self._move_limit or 2**60) * self._stage_end)
        prioritizes_labels = not self._competition.favours_word_codes(self._verdict.contender)
        batch = self._stage.run_batch(
            _BATCH_WORK, stage_move_limit - self.moves_tried, prioritizes_labels
        )
        self._update_leader(batch.records, batch.move_count)
        self._work += batch.work
        self.seconds += time.perf_counter() - start_time
        if not (self._is_stage_over() or self.moves_tried >= stage_move_limit):
            return
        start_time = time.perf_counter()
        if self._competition.is_held_out.any():
            self._competition.release_holdout(self._verdict.contender)
            starts = [refit_candidate(self._corpus, best) for best in self._stage.best.values()]
            starts += [start._replace(method="label") for start in starts if start.code == "label"]
            self._start_stage(self._corpus, starts)
        else:
            self._finish_search()
        self.seconds += time.perf_counter() - start_time

    def _start_stage(self, corpus: Corpus, starts: Sequence[SearchCandidate]) -> None:
        is_first = not self.history
        self._stage = SearchStage(corpus, f"{self.seed}{'' if is_first else ' refit'}", starts)
        self._stage_start = self._last_improvement_progress = self.progress
        self._stage_end = _HOLDOUT_STAGE_FRACTION if self._competition.is_held_out.any() else 1
        self._last_improvement_scores: dict[WordCode, float] = {}
        self._verdict = self._competition.choose_winner(self._stage.best)
        self._append_entry(self._verdict.contender.candidate)

    def _update_leader(self, records: Sequence[tuple[int, SearchCandidate]], moves: int) -> None:
        """Choose the leader after `moves` more moves; add its method's `records` to `history`."""
        previous = self._verdict.contender.candidate
        self._verdict = self._competition.choose_winner(self._stage.best)
        leader = self._verdict.contender.candidate
        entries, last = [], previous
        for offset, candidate in records:
            is_comparable = (candidate.code == "label") == (last.code == "label")
            is_better = not is_comparable or candidate.cost.total < last.cost.total - 1e-6
            if last is not leader and candidate.method == leader.method and is_better:
                entries.append(self._create_entry(candidate, offset))
                last = candidate
        self.history = (*self.history, *entries) if entries else self.history
        self.moves_tried += moves
        if last is not leader:
            sentence = (f"Switch to the best model of {METHOD_NAMES[leader.method]}.",)
            self._append_entry(leader._replace(describe_move=lambda: sentence))

    def _create_entry(self, candidate: SearchCandidate, move_offset: int = 0) -> SearchEntry:
        return SearchEntry(
            self.sample,
            self.seed,
            self.moves_tried + move_offset,
            candidate.cost,
            candidate.code,
            candidate.automaton,
            candidate.describe_move,
            int(np.count_nonzero(self._competition.is_held_out)),
        )

    def _append_entry(self, candidate: SearchCandidate) -> None:
        self.history = (*self.history, self._create_entry(candidate))

    def _is_stage_over(self) -> bool:
        progress, best = self.progress, self.best
        previous_score = self._last_improvement_scores.get(best.code, math.inf)
        if best.score < previous_score - _MIN_IMPROVEMENT:
            self._last_improvement_progress = progress
            self._last_improvement_scores[best.code] = best.score
        if self._stage_end < 1 and self._work >= self._work_budget:
            return True  # a long search is better spent on all words
        fits_labels = self.sample.has_rejected and self._competition.fits_labels(
            self._verdict.contender
        )
        stall_fraction = FITTED_STALL_BUDGET_FRACTION if fits_labels else STALL_BUDGET_FRACTION
        stall_progress = stall_fraction * (self._stage_end - self._stage_start)
        if fits_labels and not (self._move_limit or self._time_limit):
            stall_progress = min(stall_progress, _MAX_FITTED_STALL_WORK / self._work_budget)
        return progress >= min(self._last_improvement_progress + stall_progress, self._stage_end)

    def _finish_search(self) -> None:
        """Review the winner's treatment of single labels, and append it with the selection."""
        corpus, competition = self._corpus, self._competition
        winner = self._verdict.contender.candidate
        for review in review_accepted_labels, restore_ignored_label:
            if (reviewed := review(corpus, winner)) is not winner:
                self._append_entry(winner := reviewed)
        dfa = self.best.automaton
        selection = Selection(
            competition.find_origin(winner),
            self._verdict.reason,
            competition.summarize_candidates(winner),
            competition.validation_word_count,
            competition.estimate,
            dfa.generator_table.size,
            count_undetermined_transitions(corpus, dfa),
        )
        sentence = (selection.describe_winner(),)
        entry = replace(self.best, describe_move=lambda: sentence, selection=selection)
        self.history = (*self.history, entry)
        self.finished = True


def load_compiled_kernel() -> None:
    """Compile the kernel or load it from the cache, by running each entry point once."""
    corpus = Corpus(Sample.from_words(["ab"], ["b"]))
    evaluate_start(corpus, None)
    PatternAnnealer(corpus, 0, (), PatternFormula()).evaluate_start()
    next(BeamSearch(corpus, EXACT_ERROR_RATE).iter_steps(1))
