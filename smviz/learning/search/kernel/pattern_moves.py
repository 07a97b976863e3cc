"""Random mutations of a formula: the proposals of the pattern annealer.

A move creates, deletes, duplicates, concatenates or edits patterns, or edits the tier. New letters
come from existing patterns, from a `ProposalPool` of the sample's statistics, or from one word.

Invariants after `propose_move`:

- A pattern has at most `MAX_LETTERS` letters.
- An anchored pattern has `times == 1` and `period == 0`.
- The tier contains every letter of the patterns that use it, and is empty if none does.
"""

from typing import NamedTuple

from smviz.learning.search.kernel.chain import Array, Record, draw_boolean, draw_integer
from smviz.learning.search.kernel.detectors import (
    MAX_COUNT,
    MAX_LETTERS,
    MAX_PATTERNS,
    FormulaArrays,
    has_gap,
    is_anchored,
)


class ProposalPool(NamedTuple):
    """The letters and factors of the sample from which new patterns are drawn."""

    letters: Array
    """Letters, each repeated more often the further its frequency is from uniform."""
    factors: Array
    """The most over-represented factors. A row holds the length and then the letters."""


def _draw_pattern_index(chain: Record, patterns: Array, is_used: bool) -> int:
    """Return a random used index of `patterns` if `is_used`, and otherwise the first unused.

    Return an arbitrary index if 40 attempts find no such slot.
    """
    pattern_index = draw_integer(chain, MAX_PATTERNS) if is_used else 0
    for _ in range(40):
        if (patterns[pattern_index].length > 0) == is_used:
            break
        pattern_index = (
            draw_integer(chain, MAX_PATTERNS) if is_used else (pattern_index + 1) % MAX_PATTERNS
        )
    return pattern_index


def _draw_letter(chain: Record, patterns: Array, pool: ProposalPool) -> int:
    """Return a random letter from one of `patterns` or from `pool`."""
    pattern = patterns[_draw_pattern_index(chain, patterns, True)]
    if pattern.length and draw_boolean(chain, 0.5):
        return int(pattern.letters[draw_integer(chain, pattern.length)])
    return int(pool.letters[draw_integer(chain, len(pool.letters))])


def _set_inner_gaps(pattern: Record, gaps: int) -> None:
    """Copy the bits of `gaps` that lie between two letters to `pattern`, keeping its anchors."""
    inner_mask = (1 << pattern.length) - 2
    pattern.gaps = pattern.gaps & ~inner_mask | gaps & inner_mask


def _draw_occurrence_count(chain: Record, pattern: Record, is_periodic: bool) -> None:
    """Give `pattern` a random count: a residue and a period if `is_periodic`, else a minimum."""
    pattern.period = (
        2 + draw_integer(chain, 1 + draw_integer(chain, MAX_COUNT - 1)) if is_periodic else 0
    )
    if is_periodic:
        pattern.times = draw_integer(chain, pattern.period) * draw_boolean(chain, 0.5)
    else:
        pattern.times = 1 + draw_integer(chain, 1 + draw_integer(chain, MAX_COUNT))


def _draw_letters(chain: Record, patterns: Array, pattern: Record, pool: ProposalPool) -> int:
    """Fill `pattern.letters` with a factor from `pool` or random letters; return the length."""
    factor, uses_factor = draw_integer(chain, len(pool.factors)), draw_boolean(chain, 0.4)
    length = (
        pool.factors[factor, 0]
        if uses_factor
        else 1 + draw_integer(chain, 1 + draw_integer(chain, 6))
    )
    for position in range(length):
        random_letter = _draw_letter(chain, patterns, pool)
        pattern.letters[position] = (
            pool.factors[factor, position + 1] if uses_factor else random_letter
        )
    return int(length)


def _copy_letters_from_word(
    chain: Record, pattern: Record, word: Array, tier: Array, is_subsequence: bool
) -> int:
    """Fill `pattern.letters` from `word`, and return the length.

    If `is_subsequence`, copy a subsequence over at most three distinct letters. Otherwise copy a
    factor, skipping letters outside `tier` if the pattern is on the tier.
    """
    letter_1, letter_2 = word[draw_integer(chain, len(word))], word[draw_integer(chain, len(word))]
    letter_3 = word[draw_integer(chain, len(word))] if draw_boolean(chain, 0.3) else letter_1
    start = draw_integer(chain, len(word))
    max_length = 2 + draw_integer(chain, 6)
    length = 0
    for position in range(draw_integer(chain, start + 1) if is_subsequence else start, len(word)):
        letter = word[position]
        if is_subsequence:
            is_selected = (letter == letter_1) | (letter == letter_2) | (
                letter == letter_3
            ) and draw_boolean(chain, 0.8)
        else:
            is_selected = tier[letter] or not pattern.on_tier
        if is_selected and length < max_length:
            pattern.letters[length] = letter
            length += 1
    return length


def _create_pattern(
    chain: Record, formula: FormulaArrays, pattern_index: int, pool: ProposalPool, word: Array
) -> None:
    """Overwrite slot `pattern_index` of `formula` with a random pattern from `pool` or `word`."""
    patterns = formula.patterns
    pattern = patterns[pattern_index]
    template = patterns[_draw_pattern_index(chain, patterns, True)]
    pattern.on_tier = (
        template.on_tier
        if template.length and draw_boolean(chain, 0.8)
        else draw_boolean(chain, 0.3)
    )
    is_subsequence = draw_boolean(chain, 0.35)
    if len(word) and draw_boolean(chain, 0.4):
        length = _copy_letters_from_word(chain, pattern, word, formula.tier, is_subsequence)
    else:
        length = _draw_letters(chain, patterns, pattern, pool)
    pattern.length = length
    pattern.gaps = 1 | 1 << length
    pattern.times = 1
    pattern.period = 0
    if is_subsequence and length:
        _set_inner_gaps(
            pattern, -1 if draw_boolean(chain, 0.8) else draw_integer(chain, 1 << length)
        )
    variant = draw_integer(chain, 20)
    if variant < 2:
        pattern.gaps ^= 1 << length * variant
    elif variant < 7:
        _draw_occurrence_count(chain, pattern, variant < 5)


def _insert_letter(chain: Record, pattern: Record, letter: int) -> None:
    """Insert `letter` at a random position of `pattern`, which must not be full."""
    position = draw_integer(chain, pattern.length + 1)
    if draw_boolean(chain, 0.4):
        position = pattern.length * draw_integer(chain, 2)
    for shifted in range(pattern.length, position, -1):
        pattern.letters[shifted] = pattern.letters[shifted - 1]
    gap_position = (
        1
        if position == 0
        else position
        if position == pattern.length
        else position + draw_integer(chain, 2)
    )
    gap = has_gap(pattern, 1 + draw_integer(chain, pattern.length - 1)) != draw_boolean(chain, 0.2)
    low_gaps = pattern.gaps & ((1 << gap_position) - 1)
    pattern.gaps = low_gaps | gap << gap_position | (pattern.gaps - low_gaps) << 1
    pattern.letters[position] = letter
    pattern.length += 1


def _delete_letter(chain: Record, pattern: Record) -> None:
    """Delete a random letter of `pattern`, and one adjacent gap bit."""
    position = draw_integer(chain, pattern.length)
    pattern.length -= 1
    for shifted in range(position, pattern.length):
        pattern.letters[shifted] = pattern.letters[shifted + 1]
    gap_position = max(min(position + draw_integer(chain, 2), pattern.length), 1)
    pattern.gaps = (
        pattern.gaps & ((1 << gap_position) - 1)
        | pattern.gaps >> (gap_position + 1) << gap_position
    )


def _append_pattern(pattern: Record, other: Record, start: int, gap: bool) -> None:
    """Append the letters of `other` from `start` on to `pattern`, after a gap if `gap` is true.

    `other` may be `pattern`. Do nothing if the result would exceed `MAX_LETTERS`.
    """
    length = pattern.length
    added_count = other.length - start
    if length + added_count <= MAX_LETTERS:
        for offset in range(added_count):
            pattern.letters[length + offset] = other.letters[start + offset]
        low_gaps = pattern.gaps & ((1 << length) - 1)
        pattern.gaps = low_gaps | gap << length | other.gaps >> (start + 1) << (length + 1)
        pattern.length = length + added_count
        pattern.times = 1
        pattern.period = 0


def _edit_pattern(chain: Record, pattern: Record, letter: int) -> None:
    """Apply one random edit to `pattern`. An insertion or a substitution uses `letter`."""
    kind, position = draw_integer(chain, 20), draw_integer(chain, pattern.length)
    if kind < 6:
        if pattern.length < MAX_LETTERS:
            _insert_letter(chain, pattern, letter)
    elif kind < 9:
        _delete_letter(chain, pattern)
    elif kind < 12:
        pattern.letters[position] = letter
    elif kind < 13:
        next_position = (position + 1) % pattern.length
        pattern.letters[position], pattern.letters[next_position] = (
            pattern.letters[next_position],
            pattern.letters[position],
        )
    elif kind < 15:
        pattern.gaps ^= 1 << draw_integer(chain, pattern.length + 1)
    elif kind < 16:
        _set_inner_gaps(pattern, -draw_integer(chain, 2))
    elif kind < 18:
        _draw_occurrence_count(chain, pattern, draw_boolean(chain, 0.3))
    elif kind < 19:
        pattern.on_tier ^= 1
    else:
        _append_pattern(
            pattern, pattern, position * draw_integer(chain, 2), draw_boolean(chain, 0.5)
        )


def _edit_tier(chain: Record, formula: FormulaArrays, letter: int) -> None:
    """Toggle `letter` in the tier of `formula`, or else move all patterns on or off the tier."""
    if draw_boolean(chain, 0.85):
        formula.tier[letter] ^= 1
        return
    on_tier = draw_boolean(chain, 0.8)
    clears_gaps = draw_boolean(chain, 0.5)
    reset_mode = draw_integer(chain, 4)
    for pattern in formula.patterns:
        pattern.on_tier = on_tier
        if clears_gaps and pattern.length:
            _set_inner_gaps(pattern, 0)
    for other_letter in range(len(formula.tier) * (reset_mode < 2)):
        formula.tier[other_letter] = reset_mode ^ (other_letter == letter)


def _normalize_formula(formula: FormulaArrays) -> None:
    """Restore the module's invariants on the counts and the tier of `formula`."""
    uses_tier = False
    for pattern in formula.patterns:
        if is_anchored(pattern):
            pattern.times, pattern.period = 1, 0
        for position in range(pattern.length * pattern.on_tier):
            formula.tier[pattern.letters[position]] = uses_tier = True
    for letter in range(0 if uses_tier else len(formula.tier)):
        formula.tier[letter] = False


def propose_move(chain: Record, formula: FormulaArrays, pool: ProposalPool, word: Array) -> None:
    """Apply one random move to `formula`. A new pattern takes its letters from `pool` or `word`."""
    patterns = formula.patterns
    pattern_index, kind = _draw_pattern_index(chain, patterns, True), draw_integer(chain, 20)
    unused_index = _draw_pattern_index(chain, patterns, False)
    should_edit = 0
    if kind < 5 or not patterns[pattern_index].length:
        _create_pattern(chain, formula, pattern_index if kind == 0 else unused_index, pool, word)
    elif kind < 6:
        patterns[pattern_index].length = 0
    elif kind < 8:
        patterns[unused_index] = patterns[pattern_index]
        pattern_index = unused_index
        should_edit = 1
    elif kind < 9:
        other = patterns[_draw_pattern_index(chain, patterns, True)]
        _append_pattern(
            patterns[pattern_index],
            other,
            draw_integer(chain, other.length),
            draw_boolean(chain, 0.7),
        )
        other.length, should_edit = 0, draw_integer(chain, 2)
    elif kind < (13 if patterns[pattern_index].on_tier else 10):
        letter = pool.letters[draw_integer(chain, len(pool.letters))]
        _edit_tier(
            chain,
            formula,
            letter if draw_boolean(chain, 0.5) else draw_integer(chain, len(formula.tier)),
        )
    else:
        should_edit = 1
    while should_edit and patterns[pattern_index].length:
        _edit_pattern(chain, patterns[pattern_index], _draw_letter(chain, patterns, pool))
        should_edit = draw_boolean(chain, 0.35)
    _normalize_formula(formula)
