"""Simulated annealing over transition tables, under the walk, uniform or label code.

Each iteration mutates the table and incrementally updates the tries of accepted and rejected words.
It then computes the energy from the tries' counts, and commits or discards the move. A proposal is
pruned as soon as an estimate of its energy is far above the acceptance limit. Pruning is a
heuristic: it can reject a good move, but it never changes the energy of an accepted one.

Invariants between iterations, once the initial table has been evaluated:

- `proposal.table`, `proposal.previous_table` and `accepted.table` are equal.
- `rejected.table` equals `previous_rejected_table`. Under the walk code, each of its edges that no
  accepted word uses leads to the dead state.
- Both tries are consistent with their tables, and their journals are empty.
"""

import math
from typing import NamedTuple

from smviz.learning.search.kernel import label_code, table_codes, trie, uniform
from smviz.learning.search.kernel.chain import (
    Array,
    Record,
    accept_move,
    draw_energy_limit,
    has_budget,
)
from smviz.learning.search.kernel.codes import compute_disagreement_cost, compute_ignored_label_cost
from smviz.learning.search.kernel.table_moves import TableProposal, get_dead_state, propose_move
from smviz.learning.search.kernel.trie import STATE, Trie
from smviz.learning.search.kernel.uniform import (
    ACCEPT,
    REJECT,
    BlockStatistics,
    ClassAutomaton,
    WordArrays,
)

PRUNING_MARGIN = 60.0
"""A proposal is pruned once its surprisal rises this far beyond the acceptable energy increase."""
MAX_EXPECTED_PENALTY_GAIN = 15.0
"""The largest decrease in the false-positive penalty that pruning expects of one move."""


class WalkCode(NamedTuple):
    """The parameters and the state of the walk code."""

    is_enabled: bool
    base_cost: float
    """The cost of the labels and the rejected words, which does not depend on the table."""
    rejected_count: int
    penalty: float
    """The energy per false positive. Their true cost is concave in their number, which would trap
    the annealer among automata that accept everything."""
    false_positives: Array
    """Two elements: the number of false positives before the move, and after it."""
    log_factorial: Array


class TableKernelState(NamedTuple):
    """All the arrays of one table annealer."""

    chain: Record
    proposal: TableProposal
    accepted: Trie
    rejected: Trie
    leaves: Array
    """By word: its leaf in the trie of its label."""
    order: Array
    """The proposal's reachable states, in breadth-first order."""
    state_index: Array
    """By state: its index in `order`, or the dead state if it is unreachable."""
    previous_rejected_table: Array
    previous: Array
    """The table before the move that set the last record."""
    walk_code: WalkCode
    uses_label_code: bool
    hardness: float
    """See `label_code.compute_label_energy`."""
    words: WordArrays
    automaton: ClassAutomaton
    statistics: BlockStatistics


def _copy_rows(source: Array, destination: Array, row_count: int) -> None:
    """Copy the first `row_count` rows of `source` to `destination`."""
    for state in range(row_count):
        for letter in range(source.shape[1]):
            destination[state, letter] = source[state, letter]


def _update_trie_table(
    chain: Record, proposal: TableProposal, word_trie: Trie, edge_counts: Array, prunes_unused: bool
) -> bool:
    """Copy the table of `proposal` to `word_trie`, and return whether any edge changed.

    If `prunes_unused`, an edge whose entry in `edge_counts` is 0 leads to the dead state instead.
    Each added state takes the surprisals of the state that it copies.
    """
    is_changed = False
    dead_state = get_dead_state(proposal)
    for state in range(proposal.move.rows):
        for letter in range(proposal.table.shape[1]):
            target = (
                dead_state
                if prunes_unused and not edge_counts[state, letter]
                else proposal.table[state, letter]
            )
            if target != word_trie.table[state, letter]:
                trie.set_edge(chain, word_trie, state, letter, target)
                is_changed = True
    for added_index in range(proposal.move.added):
        for letter in range(edge_counts.shape[1]):
            copied = word_trie.surprisal[proposal.added[added_index, 1], letter]
            word_trie.surprisal[proposal.added[added_index, 0], letter] = copied
    chain.work += 40 + 2 * proposal.move.rows * edge_counts.shape[1]
    return is_changed


def _list_reachable_states(
    proposal: TableProposal,
    order: Array,
    state_index: Array,
    edge_counts: Array,
    prunes_unused: bool,
) -> int:
    """List the reachable states of `proposal` in `order` and `state_index`; return their count.

    If `prunes_unused`, skip the edges whose entry in `edge_counts` is 0.
    """
    dead_state = get_dead_state(proposal)
    for state in range(proposal.move.rows):
        state_index[state] = dead_state
    state_index[0] = 0
    order[0] = 0
    state_count = 1
    index = 0
    while index < state_count:
        for letter in range(proposal.table.shape[1]):
            target = proposal.table[order[index], letter]
            if state_index[target] == dead_state and (
                edge_counts[order[index], letter] or not prunes_unused
            ):
                state_index[target], order[state_count] = state_count, target
                state_count += 1
        index += 1
    return state_count


def _count_false_positives(
    accepted_counts: Array, rejected_counts: Array, order: Array, state_count: int
) -> int:
    """Return how many rejected words stop in a state of `order` where an accepted word stops."""
    false_positives = 0
    for index in range(state_count):
        if accepted_counts[order[index], -1]:
            false_positives += rejected_counts[order[index], -1]
    return false_positives


def _compute_complete_table_energy(kernel_state: TableKernelState, state_count: int) -> float:
    """Return the uniform or label code's energy of a proposal with `state_count` states."""
    chain = kernel_state.chain
    automaton = kernel_state.automaton
    words = kernel_state.words
    statistics = kernel_state.statistics
    table = kernel_state.proposal.table
    class_count = table_codes.group_letters(
        table, kernel_state.order, kernel_state.state_index, state_count, automaton
    )
    chain.model = table_codes.compute_table_cost(chain, automaton, state_count, class_count)
    if kernel_state.uses_label_code:
        for index in range(state_count):
            accepted_count = kernel_state.accepted.counts[kernel_state.order[index], -1]
            rejected_count = kernel_state.rejected.counts[kernel_state.order[index], -1]
            statistics.label_counts[index, ACCEPT] = accepted_count
            statistics.label_counts[index, REJECT] = rejected_count
            statistics.label[index] = ACCEPT if accepted_count > rejected_count else REJECT
        return label_code.compute_label_energy(
            chain, statistics.label_counts, state_count, kernel_state.hardness
        )
    for word in range(len(words.label)):
        nodes = (
            kernel_state.accepted.nodes
            if words.label[word] == ACCEPT
            else kernel_state.rejected.nodes
        )
        statistics.block_of_word[word] = kernel_state.state_index[
            nodes[kernel_state.leaves[word], STATE]
        ]
    chain.work += 2 * len(words.label)
    uniform.count_labels(chain, words, statistics, state_count)
    uniform.count_paths(chain, automaton, state_count, class_count, words.lengths, statistics.mass)
    uniform.assign_labels(statistics, state_count, len(words.lengths))
    return uniform.compute_energy(chain, words, statistics, state_count)


def _evaluate_proposal(kernel_state: TableKernelState, energy_limit: float) -> tuple[float, int]:
    """Return the energy and the state count of `kernel_state.proposal`.

    The energy is infinite if the proposal is unchanged, or is pruned because its estimated energy
    exceeds `energy_limit`.
    """
    chain = kernel_state.chain
    proposal = kernel_state.proposal
    walk_code = kernel_state.walk_code
    edge_counts = kernel_state.accepted.counts
    is_initial = chain.energy == math.inf
    max_increase = math.inf if is_initial else energy_limit - chain.energy + PRUNING_MARGIN
    has_changed = (
        _update_trie_table(chain, proposal, kernel_state.accepted, edge_counts, False) or is_initial
    )
    if not (has_changed and trie.update_stale_nodes(chain, kernel_state.accepted, max_increase)):
        return math.inf, 0
    state_count = _list_reachable_states(
        proposal, kernel_state.order, kernel_state.state_index, edge_counts, walk_code.is_enabled
    )
    energy = 0.0
    chain.work += 3 * state_count * edge_counts.shape[1]
    if walk_code.is_enabled:
        table_codes.compute_walk_costs(
            chain, edge_counts, kernel_state.order, state_count, walk_code.log_factorial
        )
        chain.words += walk_code.base_cost
        energy = chain.model + chain.words
        penalty = walk_code.penalty * walk_code.false_positives[0]
        if energy + max(0.7 * penalty, penalty - MAX_EXPECTED_PENALTY_GAIN) >= energy_limit:
            return math.inf, 0
        max_increase = energy_limit - energy - penalty + PRUNING_MARGIN
    _update_trie_table(chain, proposal, kernel_state.rejected, edge_counts, walk_code.is_enabled)
    if not trie.update_stale_nodes(chain, kernel_state.rejected, max_increase):
        return math.inf, 0
    if not walk_code.is_enabled:
        return _compute_complete_table_energy(kernel_state, state_count), state_count
    walk_code.false_positives[1] = _count_false_positives(
        edge_counts, kernel_state.rejected.counts, kernel_state.order, state_count
    )
    chain.labels = compute_disagreement_cost(walk_code.rejected_count, walk_code.false_positives[1])
    chain.labels += compute_ignored_label_cost(
        walk_code.rejected_count, walk_code.false_positives[1]
    )
    return energy + walk_code.penalty * walk_code.false_positives[1], state_count


def _update_surprisal(accepted: Trie, rejected: Trie, state: int, uses_walk_code: bool) -> None:
    """Recompute the surprisals of `state` in `accepted` and `rejected` from its counts."""
    accepted_count = accepted.counts[state, -1]
    rejected_count = rejected.counts[state, -1]
    if uses_walk_code:
        visit_count = 0.5
        for letter in range(accepted.counts.shape[1]):
            visit_count += accepted.counts[state, letter]
        for letter in range(accepted.counts.shape[1]):
            accepted.surprisal[state, letter] = math.log(
                visit_count / (accepted.counts[state, letter] + 0.5)
            )
        rejected.surprisal[state, -1] = 3 * (accepted_count > 0)
    else:
        accepted.surprisal[state, -1] = math.log(
            (accepted_count + rejected_count + 2) / (accepted_count + 1)
        )
        rejected.surprisal[state, -1] = math.log(
            (accepted_count + rejected_count + 2) / (rejected_count + 1)
        )


def _commit_proposal(kernel_state: TableKernelState, state_count: int) -> None:
    """Make the proposal, which has `state_count` reachable states, the current table."""
    chain = kernel_state.chain
    proposal = kernel_state.proposal
    row_count = kernel_state.proposal.move.rows
    trie.commit_changes(chain, kernel_state.accepted)
    trie.commit_changes(chain, kernel_state.rejected)
    _copy_rows(proposal.table, proposal.previous_table, row_count)
    _copy_rows(kernel_state.rejected.table, kernel_state.previous_rejected_table, row_count)
    for state in range(row_count):
        proposal.is_allocated[state] = kernel_state.state_index[state] != get_dead_state(proposal)
    for index in range(state_count):
        proposal.live[index] = kernel_state.order[index]
        _update_surprisal(
            kernel_state.accepted,
            kernel_state.rejected,
            kernel_state.order[index],
            kernel_state.walk_code.is_enabled,
        )
    proposal.move.live = state_count
    kernel_state.walk_code.false_positives[0] = kernel_state.walk_code.false_positives[1]
    chain.work += state_count * (20 + 8 * proposal.table.shape[1])


def _discard_proposal(kernel_state: TableKernelState) -> None:
    """Restore the table and both tries of `kernel_state` to their values before the move."""
    proposal = kernel_state.proposal
    trie.roll_back_changes(kernel_state.accepted)
    trie.roll_back_changes(kernel_state.rejected)
    for state in range(proposal.move.rows):
        for letter in range(proposal.table.shape[1]):
            proposal.table[state, letter] = proposal.previous_table[state, letter]
            kernel_state.accepted.table[state, letter] = proposal.previous_table[state, letter]
            kernel_state.rejected.table[state, letter] = kernel_state.previous_rejected_table[
                state, letter
            ]
    for added_index in range(proposal.move.added):
        proposal.is_allocated[proposal.added[added_index, 0]] = False


def anneal_tables(kernel_state: TableKernelState) -> bool:
    """Try moves on `kernel_state`. Return True at a record, or False at the work or move limit."""
    chain = kernel_state.chain
    while has_budget(chain):
        if chain.energy < math.inf:
            propose_move(chain, kernel_state.proposal, kernel_state.accepted)
        energy_limit = draw_energy_limit(chain)
        energy, state_count = _evaluate_proposal(kernel_state, energy_limit)
        if energy >= energy_limit:
            _discard_proposal(kernel_state)
            continue
        is_record = accept_move(chain, energy)
        if is_record:
            _copy_rows(
                kernel_state.proposal.previous_table,
                kernel_state.previous,
                kernel_state.proposal.move.rows,
            )
        _commit_proposal(kernel_state, state_count)
        if is_record:
            return True
    return False
