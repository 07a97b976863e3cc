"""The two annealers. Each allocates its kernel's arrays and converts results to candidates."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Bools, Ints, Longs
from smviz.core.sentence import Sentence
from smviz.learning.search import compiler, move_text
from smviz.learning.search.corpus import MIN_STATE_CAPACITY, Corpus
from smviz.learning.search.kernel import detectors, patterns, table_moves, tables
from smviz.learning.search.kernel.chain import CHAIN_DTYPE, create_record
from smviz.learning.search.kernel.detectors import MAX_PATTERNS, MAX_PRODUCT_STATES, PATTERN_DTYPE
from smviz.learning.search.kernel.trie import LETTER, WEIGHT, Trie
from smviz.learning.search.kernel.uniform import ACCEPT, REJECT, BlockStatistics, ClassAutomaton
from smviz.learning.search.prefix_tree import WeightedPrefixTree
from smviz.learning.search.results import Cost, WordCode
from smviz.learning.search.selection import SearchMethod

_MAX_GUIDE_WALKS = 8
_MOVE_WEIGHTS: dict[WordCode, dict[tuple[int, int, bool], int]] = {
    "walk": {
        (table_moves.REDIRECT, table_moves.EDGE, True): 14,
        (table_moves.REDIRECT, table_moves.LETTER, True): 2,
        (table_moves.MERGE, table_moves.EDGE, True): 4,
        (table_moves.SPLIT_START, table_moves.EDGE, False): 1,
        (table_moves.REDIRECT, table_moves.EDGE, False): 7,
        (table_moves.REDIRECT, table_moves.LETTER, False): 1,
        (table_moves.MERGE, table_moves.EDGE, False): 3,
        (table_moves.SPLIT, table_moves.EDGE, False): 6,
        (table_moves.SPLIT, table_moves.LETTER, False): 2,
    },
    "uniform": {
        (table_moves.REDIRECT, table_moves.EDGE, False): 4,
        (table_moves.REDIRECT, table_moves.CLASS, False): 10,
        (table_moves.REDIRECT, table_moves.LETTER, False): 4,
        (table_moves.REDIRECT, table_moves.SOURCE, False): 3,
        (table_moves.MERGE, table_moves.EDGE, False): 4,
        (table_moves.SPLIT, table_moves.CLASS, False): 4,
        (table_moves.SPLIT, table_moves.LETTER, False): 3,
        (table_moves.SINK, table_moves.CLASS, False): 1,
        (table_moves.SINK, table_moves.LETTER, False): 1,
        (table_moves.COPY_LETTER, table_moves.EDGE, False): 2,
        (table_moves.NEUTRAL, table_moves.EDGE, False): 1,
    },
}
"""For each word code, the relative frequency of each (kind, scope, is guided by walks) move."""
_MOVE_WEIGHTS["label"] = _MOVE_WEIGHTS["uniform"]


class SearchCandidate(NamedTuple):
    cost: Cost
    code: WordCode
    automaton: Automaton
    describe_move: Callable[[], Sentence]
    formula: move_text.PatternFormula | None
    method: SearchMethod


class Annealer(ABC):
    """An annealing chain whose first move evaluates the initial model.

    If that model is returned as a candidate, `start_description` is its move description.
    """

    def __init__(
        self, corpus: Corpus, code: WordCode, seed: int, start_description: Sentence
    ) -> None:
        self.corpus, self.code, self.start_description = corpus, code, start_description
        self.counters = create_record(CHAIN_DTYPE)
        self.counters.random, self.counters.energy = seed, math.inf

    def run_moves(
        self, work: int, moves: int, temperature: float, record_threshold: float
    ) -> SearchCandidate | None:
        """Run up to `moves` moves or `work` units, and return None unless a candidate is found.

        The run stops at the first model whose description length is below `record_threshold`.
        """
        counters = self.counters
        counters.work_limit, counters.move_limit = counters.work + work, counters.moves + moves
        counters.temperature, counters.record_threshold = temperature, record_threshold
        return self._build_candidate() if self._run_kernel() else None

    def evaluate_start(self) -> SearchCandidate:
        """Return the initial model. No move may have been run."""
        candidate = self.run_moves(1, 1, 1, math.inf)
        assert candidate
        return candidate

    def _build_candidate(self) -> SearchCandidate:
        counters, start_description = self.counters, self.start_description
        cost = Cost(float(counters.model), float(counters.words), float(counters.labels))
        describe_move = (
            self._create_describer() if counters.moves > 1 else lambda: start_description
        )
        automaton, formula = self._extract_automaton(), self.get_formula()
        return SearchCandidate(cost, self.code, automaton, describe_move, formula, self.code)

    def _table_to_automaton(self, table: Ints, accepting: Bools) -> Automaton:
        alphabet = self.corpus.sample.alphabet
        return Automaton.from_table(alphabet, table[:, : len(alphabet)], accepting)

    def get_formula(self) -> move_text.PatternFormula | None:
        return None

    @abstractmethod
    def _run_kernel(self) -> bool: ...

    @abstractmethod
    def _extract_automaton(self) -> Automaton:
        """Return the current automaton. This is valid only after `_run_kernel` returned true."""

    @abstractmethod
    def _create_describer(self) -> Callable[[], Sentence]: ...


def _allocate_zeros(dtype: Any, *shape: int) -> Any:
    return np.zeros(shape, dtype)


def _allocate_class_automaton(corpus: Corpus, state_count: int) -> ClassAutomaton:
    width = corpus.width
    return ClassAutomaton(
        _allocate_zeros(np.uint16, state_count, width),
        _allocate_zeros(np.float64, width),
        _allocate_zeros(np.uint16, width),
        _allocate_zeros(np.uint16, width),
        np.arange(state_count, dtype=np.uint16),
        _allocate_zeros(np.float64, 2, state_count),
    )


def _allocate_block_statistics(corpus: Corpus, block_count: int) -> BlockStatistics:
    rank_count = len(corpus.words.lengths)
    return BlockStatistics(
        _allocate_zeros(np.uint16, len(corpus.label)),
        _allocate_zeros(np.int64, block_count, 2),
        _allocate_zeros(np.uint8, block_count),
        _allocate_zeros(np.int64, block_count, rank_count),
        _allocate_zeros(np.float64, block_count, rank_count),
        _allocate_zeros(np.float64, 2, rank_count, 2),
    )


def _build_bit_sets(members: Longs, set_count: int) -> Longs:
    """Return `set_count` bit sets, in which row i contains the indices where `members` is i."""
    indices, bits = np.arange(len(members)), np.zeros((set_count, -(-len(members) // 64)), np.int64)
    np.bitwise_or.at(bits, (members, indices >> 6), 1 << (indices & 63))
    return bits


def _build_trie(tree: WeightedPrefixTree, width: int, row_count: int) -> Trie:
    """Return the kernel's trie of `tree`, for a table in which every edge leads to state 0."""
    letters = tree.nodes[:, LETTER].astype(np.int64)
    table = _allocate_zeros(np.uint16, row_count, width)
    table[-1] = row_count - 1
    counts = _allocate_zeros(np.int32, row_count, width + 1)
    counts[0] = np.bincount(letters, tree.nodes[:, WEIGHT], width + 1)
    in_state = _build_bit_sets(np.zeros_like(letters), row_count)
    return Trie(
        tree.nodes.astype(np.uint32),
        table,
        counts,
        _allocate_zeros(np.float64, row_count, width + 1),
        in_state,
        _build_bit_sets(letters, width + 1),
        _allocate_zeros(np.int64, in_state.shape[1]),
        _allocate_zeros(np.uint32, len(letters) + 1, 2),
    )


class TableAnnealer(Annealer):
    """An annealer over transition tables, with room for twice the states of `start`."""

    def __init__(
        self,
        corpus: Corpus,
        code: WordCode,
        seed: int,
        start_description: Sentence,
        start: Ints,
        penalty: float = 5,
        hardness: float = 0,
    ) -> None:
        super().__init__(corpus, code, seed, start_description)
        (accepted, rejected), width = corpus.trees, corpus.width
        row_count = 1 + min(max(2 * len(start), MIN_STATE_CAPACITY), corpus.max_state_count)
        tries = (
            _build_trie(corpus.walk_tree if code == "walk" else accepted, width, row_count),
            _build_trie(rejected, width, row_count),
        )
        self.kernel_state = tables.TableKernelState(
            self.counters,
            self._build_proposal(start, row_count),
            *tries,
            accepted.leaves + rejected.leaves,
            _allocate_zeros(np.uint16, row_count),
            _allocate_zeros(np.uint16, row_count),
            tries[REJECT].table.copy(),
            _allocate_zeros(np.uint16, row_count, width),
            self._build_walk_code(penalty),
            code == "label",
            float(hardness),
            corpus.words,
            _allocate_class_automaton(corpus, row_count),
            _allocate_block_statistics(corpus, row_count),
        )

    def _build_walk_code(self, penalty: float) -> tables.WalkCode:
        corpus = self.corpus
        false_positives = _allocate_zeros(np.int64, 2)
        rejected_count = int(corpus.weight[corpus.label == REJECT].sum())
        costs = (
            corpus.rejected_cost + corpus.walk_tree.residual_cost,
            rejected_count,
            float(penalty),
        )
        return tables.WalkCode(self.code == "walk", *costs, false_positives, corpus.log_factorial)

    def get_table(self) -> Ints:
        """Return the current transition table. An edge to an unused state leads to state 0."""
        proposal = self.kernel_state.proposal
        live = proposal.live[: proposal.move.live]
        state_index = np.zeros(len(proposal.table), np.int32)
        state_index[live] = np.arange(len(live))
        return np.asarray(state_index[proposal.table[live]])

    def _build_proposal(self, start: Ints, row_count: int) -> table_moves.TableProposal:
        move = create_record(table_moves.MOVE_DTYPE)
        move.rows = len(start)
        table = _allocate_zeros(np.uint16, row_count, self.corpus.width)
        table[: len(start), : start.shape[1]] = start
        move_weights = _MOVE_WEIGHTS[self.code]
        return table_moves.TableProposal(
            move,
            table,
            table.copy(),
            _allocate_zeros(np.uint16, row_count),
            _allocate_zeros(np.bool_, row_count),
            _allocate_zeros(np.uint16, 4, 2),
            np.repeat(np.array(list(move_weights), np.int64), list(move_weights.values()), axis=0),
            _allocate_zeros(np.int64, _MAX_GUIDE_WALKS),
        )

    def _run_kernel(self) -> bool:
        return compiler.get_compiled_kernel().anneal_tables(self.kernel_state)

    def _extract_automaton(self) -> Automaton:
        kernel_state = self.kernel_state
        live, table = (
            kernel_state.proposal.live[: kernel_state.proposal.move.live],
            self.get_table(),
        )
        if self.code != "walk":
            return self._table_to_automaton(
                table, kernel_state.statistics.label[: len(live)] == ACCEPT
            )
        counts = kernel_state.accepted.counts[live]
        return self._table_to_automaton(np.where(counts[:, :-1], table, -1), counts[:, -1] > 0)

    def _create_describer(self) -> Callable[[], Sentence]:
        move = self.kernel_state.proposal.move
        table_move = move_text.TableMove(*(int(move[name]) for name in move_text.TableMove._fields))
        previous = self.kernel_state.previous[: move.rows].copy()
        return partial(
            move_text.describe_table_move, self.corpus.sample.alphabet, previous, table_move
        )


def evaluate_table(
    corpus: Corpus, code: WordCode, table: Ints, description: Sentence
) -> SearchCandidate:
    """Return the candidate for the transitions `table`. Its accepting states follow `corpus`."""
    return TableAnnealer(corpus, code, 0, description, table).evaluate_start()


def _read_formula(snapshot: patterns.FormulaSnapshot) -> move_text.PatternFormula:
    detector_patterns = (
        move_text.DetectorPattern(
            tuple(letters[:length].tolist()), gaps, times, period, bool(on_tier)
        )
        for length, gaps, times, period, on_tier, letters in snapshot.patterns.tolist()
        if length
    )
    return move_text.PatternFormula(
        tuple(detector_patterns), tuple(np.flatnonzero(snapshot.tier).tolist())
    )


class PatternAnnealer(Annealer):
    """An annealer over pattern formulas. The automaton is the product of their detectors.

    `code` must not be "walk".
    """

    def __init__(
        self,
        corpus: Corpus,
        seed: int,
        start_description: Sentence,
        start: move_text.PatternFormula,
        code: WordCode = "uniform",
    ) -> None:
        super().__init__(corpus, code, seed, start_description)
        state_count, word_count = MAX_PRODUCT_STATES + corpus.width + 1, len(corpus.label)
        self.kernel_state = patterns.PatternKernelState(
            self.counters,
            self._build_proposal(start),
            self._allocate_snapshot(),
            self._allocate_snapshot(),
            _allocate_zeros(np.int64, word_count + 1),
            _allocate_zeros(np.bool_, MAX_PATTERNS),
            corpus.proposal_pool,
            detectors.WordColumns(
                corpus.columns,
                corpus.column_heights,
                _allocate_zeros(np.uint8, word_count),
                _allocate_zeros(np.uint8, len(corpus.column_heights)),
            ),
            detectors.DetectorProduct(
                _allocate_zeros(np.int64, state_count),
                _allocate_zeros(np.uint16, detectors.HASH_SLOT_COUNT),
                _allocate_zeros(np.uint16, state_count),
                _allocate_zeros(np.int64, 1),
            ),
            corpus.words,
            _allocate_class_automaton(corpus, state_count),
            _allocate_block_statistics(corpus, 2**MAX_PATTERNS),
            code == "label",
        )

    def _allocate_snapshot(self) -> patterns.FormulaSnapshot:
        return patterns.FormulaSnapshot(
            _allocate_zeros(PATTERN_DTYPE, MAX_PATTERNS),
            _allocate_zeros(np.bool_, self.corpus.width),
            _allocate_zeros(np.uint16, len(self.corpus.label)),
            np.array([math.inf]),
        )

    def _build_proposal(self, start: move_text.PatternFormula) -> detectors.FormulaArrays:
        rows, tier, *_ = self._allocate_snapshot()
        tier[list(start.tier)] = True
        for index, (letters, *fields) in enumerate(start.patterns):
            padding = [0] * (detectors.MAX_LETTERS - len(letters))
            rows[index] = len(letters), *fields, [*letters, *padding]
        shape = MAX_PATTERNS, detectors.MAX_DETECTOR_STATES
        return detectors.FormulaArrays(
            rows,
            tier,
            _allocate_zeros(np.uint8, *shape, len(tier)),
            _allocate_zeros(np.uint8, *shape),
        )

    def _run_kernel(self) -> bool:
        return compiler.get_compiled_kernel().anneal_patterns(self.kernel_state)

    def get_formula(self) -> move_text.PatternFormula:
        return _read_formula(self.kernel_state.current)

    def _extract_automaton(self) -> Automaton:
        graph, state_count = self.kernel_state.automaton, self.kernel_state.product.size[0]
        accepting = self.kernel_state.statistics.label[graph.block[:state_count]] == ACCEPT
        return self._table_to_automaton(graph.table[:state_count, graph.class_of], accepting)

    def _create_describer(self) -> Callable[[], Sentence]:
        previous, alphabet = _read_formula(self.kernel_state.previous), self.corpus.sample.alphabet
        return partial(move_text.describe_formula_change, alphabet, previous, self.get_formula())
