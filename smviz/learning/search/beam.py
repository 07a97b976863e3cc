"""A beam search over blue-fringe merges, by the description length of the labels."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Floats, Ints, Longs
from smviz.learning.search import compiler
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.kernel.chain import CHAIN_DTYPE, create_record
from smviz.learning.search.kernel.merge_trials import POSITION_DTYPE, PROMOTE, MergeTree
from smviz.learning.search.kernel.uniform import ACCEPT

EXACT_ERROR_RATE, LOW_ERROR_RATE, HIGH_ERROR_RATE = 1e-9, 0.01, 0.08
"""The assumed probabilities that a label is wrong."""
MAX_CELLS = 2**24
_NARROWING_FRACTION, _NARROWING_FACTOR, _MIN_NARROWED_WIDTH = 0.4, 16, 8
"""The beam narrows once its choices cost this fraction of the labels' entropy. By then, a model
that explains the labels has a clear lead."""
_MAX_SCORE_DEFICIT = 50.0
"""A hypothesis is dropped if it scores this many nats less than a complete one."""
_KERNEL_CALL_WORK = 2_000_000
_LEVEL_WORK = 100_000


class _Hypotheses(NamedTuple):
    choices: Ints
    """By [hypothesis, depth], in lexicographic order."""
    scores: Floats
    """The choices' log prior, uniform at each depth, plus their gains in log likelihood."""
    red_counts: Longs


def fits_memory(corpus: Corpus) -> bool:
    """Return whether the merge tree of `corpus` is sure to have at most `MAX_CELLS` cells."""
    return (corpus.letter_count + 1) * (corpus.width + 3) <= MAX_CELLS


def _build_cells(corpus: Corpus) -> Ints:
    """Return `MergeTree.cells` for the prefix tree of `corpus`, indexed by [node, column]."""
    width, row_size = corpus.width, corpus.width + 3
    cells = np.zeros((corpus.letter_count + 1, row_size), np.int32)
    cells[:, :width] = -1
    nodes, node_count = np.zeros(len(corpus.label), np.int64), 1
    for position, height in enumerate(corpus.column_heights):
        letters = corpus.sample.letters[corpus.starts[:height] + position]
        edges, inverse, counts = np.unique(
            nodes[:height] * row_size + letters, return_inverse=True, return_counts=True
        )
        children = node_count + np.arange(len(edges))
        cells.flat[edges], cells[children, width + 1] = children * row_size, counts
        nodes[:height], node_count = children[inverse], node_count + len(edges)
    np.add.at(cells[:, width], nodes, np.where(corpus.label == ACCEPT, 1, -1))
    cells[0, width + 2] = True
    return cells[:node_count].copy()


def _tabulate_log_likelihood(corpus: Corpus, error_rate: float) -> Floats:
    """Return `MergeTree.log_likelihood`, if each label is wrong with probability `error_rate`."""
    word_count = len(corpus.label)
    prior = (np.count_nonzero(corpus.label == ACCEPT) + 1) / (word_count + 2)
    log_odds = np.arange(-word_count, word_count + 1) * math.log(1 / error_rate - 1) / 2
    return np.asarray(np.logaddexp(math.log(prior) + log_odds, math.log(1 - prior) - log_odds))


class BeamSearch:
    """Beam searches of any width on `corpus`, whose labels are wrong at `error_rate`."""

    def __init__(self, corpus: Corpus, error_rate: float) -> None:
        self.corpus, self.counters = corpus, create_record(CHAIN_DTYPE)
        cells = _build_cells(corpus)
        position = create_record(POSITION_DTYPE)
        position.red_count = 1
        self.tree = MergeTree(
            position,
            corpus.width,
            cells.ravel(),
            np.zeros(len(cells), np.int32),
            np.zeros((len(cells), 3), np.int32),
            np.zeros((cells.size, 2), np.int32),
            np.zeros((len(cells), 2), np.int32),
            _tabulate_log_likelihood(corpus, error_rate),
        )

    def iter_steps(self, width: int) -> Iterator[Automaton | None]:
        """Search with `width` hypotheses. Yield None after each kernel call, then the result."""
        beam = _Hypotheses(np.zeros((1, 0), np.int32), np.zeros(1), np.ones(1, np.int64))
        best_score, best_choices = -math.inf, beam.choices
        narrowed_width = min(width, max(width // _NARROWING_FACTOR, _MIN_NARROWED_WIDTH))
        choice_cost = 0.0
        while len(beam.scores):
            choice_cost += math.log(beam.red_counts.min() + 1)
            if choice_cost > _NARROWING_FRACTION * self.corpus.label_entropy:
                width = narrowed_width
            # Column 0 is the promotion, and column 1 + rank is a merge.
            gains = np.full((len(beam.scores), 1 + beam.red_counts.max()), -math.inf)
            is_complete = np.zeros(len(gains), np.bool_)
            merge_gains, row = gains[:, 1:].copy(), 0
            while row < len(gains):
                row = self._score_hypotheses(beam.choices, merge_gains, is_complete, row)
                yield None
            for row in np.flatnonzero(is_complete).tolist():
                if beam.scores[row] > best_score:
                    best_score, best_choices = beam.scores[row], beam.choices[row : row + 1]
            gains[~is_complete, 0], gains[:, 1:] = 0, merge_gains
            beam = _select_successors(beam, gains, width, best_score - _MAX_SCORE_DEFICIT)
            self.counters.work += _LEVEL_WORK + 10 * gains.size
        self._score_hypotheses(best_choices, np.zeros((1, 0)), np.zeros(1, np.bool_), 0)
        yield self._extract_automaton()

    def _score_hypotheses(self, choices: Ints, *arguments: object) -> int:
        self.counters.work_limit = self.counters.work + _KERNEL_CALL_WORK
        kernel = compiler.get_compiled_kernel()
        return kernel.score_hypotheses(self.counters, self.tree, choices, *arguments)

    def _extract_automaton(self) -> Automaton:
        """Return the DFA of the tree, which must have no blue node."""
        tree, alphabet = self.tree, self.corpus.sample.alphabet
        reds = tree.reds[: tree.position.red_count]
        rows = tree.cells[reds[:, None] + np.arange(tree.letter_count + 1)]
        children, order = rows[:, : len(alphabet)], np.argsort(reds)
        table = np.where(children < 0, -1, order[np.searchsorted(reds, children, sorter=order)])
        return Automaton.from_table(alphabet, table, rows[:, -1] > 0)


def _select_successors(
    beam: _Hypotheses, gains: Floats, width: int, min_score: float
) -> _Hypotheses:
    """Return the `width` best successors of `beam` that score above `min_score`."""
    parent_scores = beam.scores - np.log(beam.red_counts + 1)
    scores = (gains + parent_scores[:, None]).ravel()
    eligible = np.flatnonzero(scores > min_score)
    selected = np.sort(eligible[np.argsort(-scores[eligible], kind="stable")[:width]])
    parents, columns = np.divmod(selected, gains.shape[1])
    choices = columns.astype(np.int32) + PROMOTE
    return _Hypotheses(
        np.column_stack([beam.choices[parents], choices]),
        scores[selected],
        beam.red_counts[parents] + (choices == PROMOTE),
    )
