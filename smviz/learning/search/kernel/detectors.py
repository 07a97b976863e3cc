"""Patterns, the small DFAs that detect them, and the product of those DFAs.

A pattern is a sequence of letters with optional gaps, so it can describe a factor, a subsequence, a
prefix or a suffix. It may require a minimum or a modular number of occurrences, and may ignore the
letters outside the tier. Its detector is a Knuth-Morris-Pratt automaton, repeated once per count.
The block of a word is the bit set of the patterns that it matches. The product of the detectors,
built breadth first, is an automaton whose states each belong to one block.

Invariants:

- A pattern of length 0 is an unused slot.
- State 0 is the initial state of every detector and of the product.
- A detector has at most `MAX_DETECTOR_STATES` states, so a product state packs into one byte per
  detector.
"""

from typing import NamedTuple

import numpy as np

from smviz.learning.search.kernel.chain import Array, Record
from smviz.learning.search.kernel.uniform import ClassAutomaton

MAX_PATTERNS, MAX_LETTERS, MAX_COUNT = 6, 14, 7
MAX_DETECTOR_STATES = 128
MAX_PRODUCT_STATES = 1000
HASH_SLOT_COUNT = 4096

PATTERN_DTYPE = np.dtype(
    [
        ("length", "i8"),  # 0 for an unused slot
        ("gaps", "i8"),  # bit i: a gap before letter i; bit `length`: a gap after the last letter
        ("times", "i8"),  # the minimum occurrence count, or its residue modulo `period`
        ("period", "i8"),  # 0 if the count is not modular
        ("on_tier", "i8"),  # whether letters off the tier are skipped
        ("letters", "i8", MAX_LETTERS),
    ]
)


class FormulaArrays(NamedTuple):
    """Up to `MAX_PATTERNS` patterns, their shared tier, and their detectors."""

    patterns: Array
    tier: Array
    tables: Array
    """The detectors' transitions, by [pattern, state, letter]."""
    matches: Array
    """Whether a detector accepts, by [pattern, state]."""


class WordColumns(NamedTuple):
    """The words, longest first, in column-major order so that a detector reads them in parallel."""

    letters: Array
    heights: Array
    """By position: the number of words that have a letter there."""
    states: Array
    """Scratch buffer: the detector state of each word."""
    word: Array
    """Scratch buffer: the letters of one word."""


class DetectorProduct(NamedTuple):
    """The states of the detectors' product."""

    members: Array
    """By product state: the detectors' states, packed one per byte."""
    slots: Array
    """An open-addressing hash table from `members` to the product state."""
    slot_of: Array
    """By product state: its slot. A slot is in use only if this points back to it."""
    size: Array
    """One element: the number of product states."""


def has_gap(pattern: Record, position: int) -> bool:
    """Return whether `pattern` allows arbitrary letters before `position`."""
    return bool(pattern.gaps >> position & 1)


def is_anchored(pattern: Record) -> bool:
    """Return whether `pattern` must match at the start or at the end of a word."""
    return not (has_gap(pattern, 0) and has_gap(pattern, pattern.length))


def _fill_matcher(pattern: Record, table: Array) -> None:
    """Fill `table` with the Knuth-Morris-Pratt automaton of `pattern`, restarted after each gap.

    State i has matched i letters. State `length + 1` is dead: an anchored start did not match.
    """
    length = pattern.length
    fallback = dead_state = length + 1
    for letter in range(table.shape[1]):
        table[dead_state, letter] = dead_state
    for state in range(length + 1):
        follows_gap = state < length and has_gap(pattern, state)
        for letter in range(table.shape[1]):
            table[state, letter] = state if follows_gap else table[fallback, letter]
        if state < length:
            expected_letter = pattern.letters[state]
            fallback = state if follows_gap else table[fallback, expected_letter]
            table[state, expected_letter] = state + 1


def _fill_counter(pattern: Record, table: Array, matches: Array) -> None:
    """Replicate the matcher in `table` for each occurrence count of `pattern`, and fill `matches`.

    Occurrences may overlap, unless the pattern has an inner gap.
    """
    length = pattern.length
    matcher_size = pattern.length + 2
    copy_count = pattern.period if pattern.period else pattern.times + 1
    has_inner_gap = pattern.gaps & ((1 << length) - 2) != 0
    for count in range(copy_count - 1, -1, -1):
        is_saturated = not pattern.period and count == pattern.times
        for state in range(matcher_size):
            matches[count * matcher_size + state] = count == pattern.times
            for letter in range(table.shape[1]):
                target = np.int64(table[state, letter])
                next_count = count
                if target == length:
                    next_count = (count + 1) % copy_count
                    if has_inner_gap or (not pattern.period and next_count == pattern.times):
                        target = np.int64(0)
                table[count * matcher_size + state, letter] = (
                    count * matcher_size if is_saturated else next_count * matcher_size + target
                )


def build_detector(chain: Record, formula: FormulaArrays, pattern_index: int) -> None:
    """Fill the table and the accepting states of the detector at `pattern_index` in `formula`."""
    pattern = formula.patterns[pattern_index]
    table = formula.tables[pattern_index]
    matches = formula.matches[pattern_index]
    state_count = pattern.length + 2
    _fill_matcher(pattern, table)
    if has_gap(pattern, pattern.length):
        _fill_counter(pattern, table, matches)
        state_count *= pattern.period if pattern.period else pattern.times + 1
    else:
        for state in range(state_count):
            matches[state] = state == pattern.length
    for letter in range(table.shape[1] * pattern.on_tier):
        if not formula.tier[letter]:
            for state in range(state_count):
                table[state, letter] = state
    chain.work += 50 + 2 * state_count * table.shape[1]


def read_word(columns: WordColumns, word_index: int) -> int:
    """Copy the word at `word_index` to `columns.word`, and return its length."""
    start = length = 0
    while length < len(columns.heights) and word_index < columns.heights[length]:
        columns.word[length] = columns.letters[start + word_index]
        start, length = start + columns.heights[length], length + 1
    return length


def run_detector(
    chain: Record, formula: FormulaArrays, pattern_index: int, columns: WordColumns, blocks: Array
) -> None:
    """Set bit `pattern_index` in `blocks` for each word of `columns` that matches that pattern."""
    table = formula.tables[pattern_index]
    word_states = columns.states
    start = np.uint64(0)
    for word in range(len(word_states)):
        word_states[word] = 0
    for height in columns.heights:
        for row in range(np.uint64(height)):
            word_states[row] = table[word_states[row], columns.letters[start + row]]
        start += np.uint64(height)
    for word in range(len(word_states)):
        blocks[word] |= formula.matches[pattern_index, word_states[word]] << pattern_index
    chain.work += len(columns.letters) // 2 + len(word_states) + 5 * len(columns.heights)


def group_letters(formula: FormulaArrays, automaton: ClassAutomaton) -> int:
    """Fill the letter classes of `automaton` from `formula`, and return their count.

    Each letter of a pattern is its own class. The other letters form at most two classes: those
    on the tier, and those off it.
    """
    letter_count = len(formula.tier)
    class_count = 0
    tier_class = -1
    off_tier_class = -1
    for letter in range(letter_count):
        automaton.class_of[letter] = 0
    for pattern in formula.patterns:
        for position in range(pattern.length):
            automaton.class_of[pattern.letters[position]] = 1
    for letter in range(letter_count):
        is_in_pattern = automaton.class_of[letter]
        letter_class = (
            -1 if is_in_pattern else tier_class if formula.tier[letter] else off_tier_class
        )
        if letter_class < 0:
            letter_class = class_count
            class_count = class_count + 1
            automaton.first_letter[letter_class] = letter
            automaton.class_fraction[letter_class] = 0
        if not is_in_pattern:
            tier_class, off_tier_class = (
                (letter_class, off_tier_class)
                if formula.tier[letter]
                else (tier_class, letter_class)
            )
        automaton.class_of[letter] = letter_class
        automaton.class_fraction[letter_class] += 1 / letter_count
    return class_count


def _intern_state(product: DetectorProduct, members: int, state_count: int) -> int:
    """Return the state of `product` with `members`, inserting it as `state_count` if it is new."""
    slot = (members * 0x2545F4914F6CDD1D >> 40) & (HASH_SLOT_COUNT - 1)
    while product.slots[slot] < state_count and product.slot_of[product.slots[slot]] == slot:
        if product.members[product.slots[slot]] == members:
            return int(product.slots[slot])
        slot = (slot + 1) & (HASH_SLOT_COUNT - 1)
    product.slots[slot] = state_count
    product.slot_of[state_count] = slot
    product.members[state_count] = members
    return state_count


def build_product(
    chain: Record,
    formula: FormulaArrays,
    product: DetectorProduct,
    automaton: ClassAutomaton,
    class_count: int,
) -> int:
    """Fill `automaton` with the product of the detectors of `formula`, over `class_count` classes.

    Return the number of states, or 0 if it exceeds `MAX_PRODUCT_STATES`.
    """
    state = 0
    state_count = _intern_state(product, 0, 0) + 1
    while state < state_count <= MAX_PRODUCT_STATES:
        for letter_class in range(class_count):
            members = block = 0
            for pattern_index in range(MAX_PATTERNS):
                if formula.patterns[pattern_index].length:
                    detector_state = product.members[state] >> 8 * pattern_index & 255
                    members |= (
                        formula.tables[
                            pattern_index, detector_state, automaton.first_letter[letter_class]
                        ]
                        << 8 * pattern_index
                    )
                    block |= formula.matches[pattern_index, detector_state] << pattern_index
            target = _intern_state(product, members, state_count)
            automaton.table[state, letter_class], automaton.block[state] = target, block
            state_count += target == state_count
        state += 1
    chain.work += 12 * state * class_count
    return state_count if state_count <= MAX_PRODUCT_STATES else 0
