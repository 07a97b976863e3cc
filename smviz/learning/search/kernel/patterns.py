"""Simulated annealing over formulas, under the uniform code or the label code.

Each iteration mutates the proposal, and reruns only the detectors of changed patterns to assign
every word to a block. If the blocks predict the labels much worse than before, the proposal is
rejected at once. Otherwise the detectors' product is built and its energy is computed.

Invariants between iterations:

- `proposal` has the same patterns and tier as `current`, the last accepted formula.
- `current.block_of_word` and `misclassified` describe `current`.
- The detector of a used pattern in `proposal` is up to date unless its `dirty` flag is set.

After a record, `automaton` and `statistics` also describe `current`, until the next call.
"""

import math
from typing import NamedTuple

from smviz.learning.search.kernel import detectors, label_code, uniform
from smviz.learning.search.kernel.chain import (
    Array,
    Record,
    accept_move,
    draw_energy_limit,
    draw_integer,
    has_budget,
)
from smviz.learning.search.kernel.codes import compute_log_binomial
from smviz.learning.search.kernel.detectors import (
    MAX_PATTERNS,
    DetectorProduct,
    FormulaArrays,
    WordColumns,
)
from smviz.learning.search.kernel.pattern_moves import ProposalPool, propose_move
from smviz.learning.search.kernel.uniform import (
    ACCEPT,
    REJECT,
    UNDECIDED,
    BlockStatistics,
    ClassAutomaton,
    WordArrays,
)

PATTERN_COST, PERIOD_COST = 2.0, 6.0
PRUNING_MARGIN = 40.0
"""A proposal is pruned if its label entropy rises by more than this plus 5 × temperature."""


class FormulaSnapshot(NamedTuple):
    """An accepted formula, and its partition of the words."""

    patterns: Array
    tier: Array
    block_of_word: Array
    label_entropy: Array
    """One element: the total entropy of the labels given the blocks."""


class PatternKernelState(NamedTuple):
    """All the arrays of one pattern annealer."""

    chain: Record
    proposal: FormulaArrays
    current: FormulaSnapshot
    previous: FormulaSnapshot
    """The patterns and the tier before the last accepted move."""
    misclassified: Array
    """The number of words that `current` misclassifies, followed by their indices."""
    dirty: Array
    """By pattern: whether the detector in `proposal` may be stale for the pattern in `current`."""
    pool: ProposalPool
    columns: WordColumns
    product: DetectorProduct
    words: WordArrays
    automaton: ClassAutomaton
    statistics: BlockStatistics
    uses_label_code: bool


def _compute_shape_cost(pattern: Record) -> float:
    """Return the cost of the length, gaps, anchors and count of `pattern`, without its letters."""
    inner_mask = (1 << pattern.length) - 2
    has_mixed_gaps = 0 < pattern.gaps & inner_mask < inner_mask
    cost = PATTERN_COST + 0.3 * pattern.length + (0.7 * pattern.length if has_mixed_gaps else 0)
    cost += 2 * (2 - detectors.has_gap(pattern, 0) - detectors.has_gap(pattern, pattern.length))
    if pattern.period:
        return float(cost + PERIOD_COST + math.log(pattern.period) * (1 + (pattern.times > 0)))
    return float(cost + 2 * math.log(pattern.times))


def _have_same_letters(first: Record, second: Record) -> bool:
    """Return whether the patterns `first` and `second` have the same sequence of letters."""
    is_equal = first.length == second.length
    for position in range(first.length):
        is_equal &= first.letters[position] == second.letters[position]
    return bool(is_equal)


def _repeats_letters(patterns: Array, pattern_index: int) -> bool:
    """Return whether the pattern at `pattern_index` has the same letters as an earlier one."""
    is_repeated = False
    for earlier in range(pattern_index):
        is_repeated |= _have_same_letters(patterns[earlier], patterns[pattern_index])
    return is_repeated


def _compute_formula_cost(formula: FormulaArrays, is_seen: Array) -> float:
    """Return the model cost of `formula`. `is_seen` is a scratch buffer, indexed by letter.

    Each letter is coded either as new or as a reference to a letter seen earlier.
    """
    letter_count = len(formula.tier)
    seen_count = 0
    cost = 0.0
    pattern_count = 0
    tier_pattern_count = 0
    for letter in range(letter_count):
        is_seen[letter] = False
    for pattern_index, pattern in enumerate(formula.patterns):
        if not pattern.length:
            continue
        cost += _compute_shape_cost(pattern)
        pattern_count = pattern_count + 1
        tier_pattern_count = tier_pattern_count + pattern.on_tier
        if _repeats_letters(formula.patterns, pattern_index):
            cost += math.log(pattern_count)
            continue
        for position in range(pattern.length):
            if is_seen[pattern.letters[position]]:
                cost += math.log(seen_count + 1)
            else:
                cost += math.log((seen_count + 1) * (letter_count - seen_count))
                is_seen[pattern.letters[position]] = True
                seen_count = seen_count + 1
    if tier_pattern_count:
        extra_count = 0
        for letter in range(letter_count):
            extra_count += formula.tier[letter] and not is_seen[letter]
        cost += (
            1
            + math.log(letter_count - seen_count + 1)
            + compute_log_binomial(letter_count - seen_count, extra_count)
        )
    return cost + 2 * (0 < tier_pattern_count < pattern_count)


def _are_patterns_equal(first: Record, second: Record) -> bool:
    """Return whether the patterns `first` and `second` are equal, or are both unused."""
    is_equal = first.gaps == second.gaps and first.on_tier == second.on_tier
    is_equal &= first.times == second.times and first.period == second.period
    return bool(is_equal or not first.length) and _have_same_letters(first, second)


def _find_changed_patterns(proposal: FormulaArrays, current: FormulaSnapshot) -> int:
    """Return a bit mask of the patterns whose detectors differ between `proposal` and `current`."""
    has_new_tier, changed_mask = False, 0
    for letter in range(len(proposal.tier)):
        has_new_tier |= proposal.tier[letter] != current.tier[letter]
    for pattern_index in range(MAX_PATTERNS):
        pattern = proposal.patterns[pattern_index]
        is_affected = has_new_tier and pattern.on_tier and pattern.length
        if is_affected or not _are_patterns_equal(pattern, current.patterns[pattern_index]):
            changed_mask |= 1 << pattern_index
    return changed_mask


def _assign_blocks(kernel_state: PatternKernelState, changed_mask: int) -> int:
    """Recompute the bits in `changed_mask` of each word's block; return a bound on the blocks."""
    block_count = 1
    block_of_word = kernel_state.statistics.block_of_word
    for word in range(len(block_of_word)):
        block_of_word[word] = kernel_state.current.block_of_word[word] & ~changed_mask
    for pattern_index in range(MAX_PATTERNS):
        if kernel_state.proposal.patterns[pattern_index].length:
            block_count = 2 << pattern_index
            is_changed = changed_mask >> pattern_index & 1
            if is_changed or kernel_state.dirty[pattern_index]:
                detectors.build_detector(kernel_state.chain, kernel_state.proposal, pattern_index)
            if is_changed:
                detectors.run_detector(
                    kernel_state.chain,
                    kernel_state.proposal,
                    pattern_index,
                    kernel_state.columns,
                    block_of_word,
                )
            kernel_state.dirty[pattern_index] = is_changed
    return block_count


def _compute_label_entropy(label_counts: Array, block_count: int) -> float:
    """Return the total entropy of the labels given the blocks, from `label_counts`."""
    entropy = 0.0
    for block in range(block_count):
        accepted_count = label_counts[block, ACCEPT]
        rejected_count = label_counts[block, REJECT]
        if accepted_count and rejected_count:
            total_count = accepted_count + rejected_count
            entropy += accepted_count * math.log(
                total_count / accepted_count
            ) + rejected_count * math.log(total_count / rejected_count)
    return entropy


def _resolve_undecided_labels(statistics: BlockStatistics, block_count: int) -> int:
    """Label the `UNDECIDED` blocks in `statistics`, and return the number of non-empty blocks.

    Among the blocks that match one pattern fewer, the one of least mass supplies the label.
    """
    nonempty_count = 0
    for block in range(block_count):
        nonempty_count += (
            statistics.label_counts[block, ACCEPT] + statistics.label_counts[block, REJECT] > 0
        )
        if statistics.label[block] == UNDECIDED:
            min_mass = math.inf
            for pattern_index in range(MAX_PATTERNS):
                parent_block = block & ~(1 << pattern_index)
                if (
                    statistics.label[parent_block] != UNDECIDED
                    and parent_block < block
                    and statistics.mass[parent_block, -1] < min_mass
                ):
                    min_mass = statistics.mass[parent_block, -1]
                    statistics.label[block] = statistics.label[parent_block]
    return nonempty_count


def _evaluate_proposal(kernel_state: PatternKernelState) -> tuple[float, float]:
    """Return the energy and the label entropy of `kernel_state.proposal`.

    The energy is infinite if the proposal is unchanged, is pruned, or has too large a product.
    """
    chain = kernel_state.chain
    proposal = kernel_state.proposal
    automaton = kernel_state.automaton
    statistics = kernel_state.statistics
    is_initial = chain.energy == math.inf
    changed_mask = _find_changed_patterns(proposal, kernel_state.current)
    chain.work += 400 + 4 * len(proposal.tier)
    if not (changed_mask or is_initial):
        return math.inf, 0.0
    block_count = _assign_blocks(kernel_state, changed_mask)
    uniform.count_labels(chain, kernel_state.words, statistics, block_count)
    label_entropy = _compute_label_entropy(statistics.label_counts, block_count)
    if (
        label_entropy
        > kernel_state.current.label_entropy[0] + PRUNING_MARGIN + 5 * chain.temperature
    ):
        return math.inf, 0.0
    chain.model = _compute_formula_cost(proposal, automaton.class_of)
    class_count = detectors.group_letters(proposal, automaton)
    state_count = detectors.build_product(
        chain, proposal, kernel_state.product, automaton, class_count
    )
    if not state_count:
        return math.inf, 0.0
    uniform.count_paths(
        chain, automaton, state_count, class_count, kernel_state.words.lengths, statistics.mass
    )
    uniform.assign_labels(statistics, block_count, len(kernel_state.words.lengths))
    chain.model += math.log(2) * _resolve_undecided_labels(statistics, block_count) + math.log(
        state_count
    )
    kernel_state.product.size[0] = state_count
    energy = uniform.compute_energy(chain, kernel_state.words, statistics, block_count)
    if kernel_state.uses_label_code:
        energy = label_code.compute_label_energy(chain, statistics.label_counts, block_count, 0.0)
    return energy, label_entropy


def _copy_formula(patterns: Array, tier: Array, target_patterns: Array, target_tier: Array) -> None:
    """Copy `patterns` to `target_patterns`, and `tier` to `target_tier`."""
    for pattern_index in range(MAX_PATTERNS):
        target_patterns[pattern_index] = patterns[pattern_index]
    for letter in range(len(tier)):
        target_tier[letter] = tier[letter]


def _store_blocks(
    statistics: BlockStatistics, labels: Array, block_of_word: Array, misclassified: Array
) -> None:
    """Copy the blocks of `statistics` to `block_of_word`, and rebuild `misclassified`.

    `labels` holds the true label of each word.
    """
    misclassified[0] = 0
    for word in range(len(labels)):
        block_of_word[word] = statistics.block_of_word[word]
        if statistics.label[block_of_word[word]] != labels[word]:
            misclassified[0] += 1
            misclassified[misclassified[0]] = word


def _draw_word(chain: Record, misclassified: Array) -> int:
    """Return a random word's index, from `misclassified` with probability 3/4 if it has any."""
    if misclassified[0] and draw_integer(chain, 4):
        return int(misclassified[1 + draw_integer(chain, misclassified[0])])
    return draw_integer(chain, len(misclassified) - 1)


def anneal_patterns(kernel_state: PatternKernelState) -> bool:
    """Try moves on `kernel_state`. Return True at a record, or False at the work or move limit."""
    chain = kernel_state.chain
    proposal = kernel_state.proposal
    current = kernel_state.current
    while has_budget(chain):
        if chain.energy < math.inf:
            length = detectors.read_word(
                kernel_state.columns, _draw_word(chain, kernel_state.misclassified)
            )
            propose_move(chain, proposal, kernel_state.pool, kernel_state.columns.word[:length])
        energy_limit = draw_energy_limit(chain)
        energy, label_entropy = _evaluate_proposal(kernel_state)
        if energy >= energy_limit:
            _copy_formula(current.patterns, current.tier, proposal.patterns, proposal.tier)
            continue
        _copy_formula(
            current.patterns,
            current.tier,
            kernel_state.previous.patterns,
            kernel_state.previous.tier,
        )
        _copy_formula(proposal.patterns, proposal.tier, current.patterns, current.tier)
        current.label_entropy[0] = label_entropy
        _store_blocks(
            kernel_state.statistics,
            kernel_state.words.label,
            current.block_of_word,
            kernel_state.misclassified,
        )
        if accept_move(chain, energy):
            return True
    return False
