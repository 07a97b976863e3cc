"""Scores every next step of each hypothesis in a beam of blue-fringe runs.

A hypothesis is a row of choices. Each choice applies to the blue node that the most words pass
through: it is the rank of the red node to merge it with, or `PROMOTE`. Unlike the blue-fringe
learner's folds, these may join opposite labels, at a cost. A node's balance is its accepted words
minus its rejected words, and `log_likelihood` maps that to the log likelihood of its labels.

All hypotheses share one tree. Moving to the next one undoes the choices after their common prefix
and applies the rest, so rows in lexicographic order are the cheapest.

Invariants between trials:

- The tree is the prefix tree after the choices in `path[: position.depth]`.
- The nodes below a blue node form a tree.
"""

import math
from typing import NamedTuple

import numpy as np

from smviz.learning.search.kernel.chain import Array, Record

PROMOTE = -1
CHOICE, JOURNAL_LENGTH, RED_COUNT = range(3)
"""The columns of `MergeTree.path`. The last two hold the values before the choice."""
MAX_DRAWDOWN = 12.0
"""A trial is abandoned once its gain falls this many nats below its maximum so far."""
POSITION_DTYPE = np.dtype([(name, "i8") for name in ("depth", "journal_length", "red_count")])


class MergeTree(NamedTuple):
    """A prefix tree under merging. A node is identified by the index of its first cell."""

    position: Record
    letter_count: int
    cells: Array
    """For each node: its child by each letter or -1, its balance, its word count, its red flag."""
    reds: Array
    path: Array
    journal: Array
    """Rows of (cell, previous value)."""
    stack: Array
    """Scratch buffer: rows of (kept node, absorbed node)."""
    log_likelihood: Array
    """By balance plus half the array's length, up to a term that no merge changes."""


def _write_cell(tree: MergeTree, cell: int, value: int) -> None:
    row = tree.position.journal_length
    tree.journal[row, 0] = cell
    tree.journal[row, 1] = tree.cells[cell]
    tree.position.journal_length = row + 1
    tree.cells[cell] = value


def _undo_writes(tree: MergeTree, journal_length: int) -> None:
    for row in range(tree.position.journal_length - 1, journal_length - 1, -1):
        tree.cells[tree.journal[row, 0]] = tree.journal[row, 1]
    tree.position.journal_length = journal_length


def _find_blue_edge(chain: Record, tree: MergeTree) -> int:
    """Return the cell of the edge to the blue node with the most words, or -1 if there is none."""
    cells, letter_count = tree.cells, tree.letter_count
    best_edge, max_word_count = -1, 0
    for rank in range(tree.position.red_count):
        for edge in range(tree.reds[rank], tree.reds[rank] + letter_count):
            word_count_cell = cells[edge] + letter_count + 1
            is_blue = cells[edge] >= 0 and not cells[word_count_cell + 1]
            if is_blue and cells[word_count_cell] > max_word_count:
                best_edge, max_word_count = edge, cells[word_count_cell]
    chain.work += 20 + 2 * tree.position.red_count * letter_count
    return best_edge


def _fold_subtree(chain: Record, tree: MergeTree, edge: int, red: int, is_trial: bool) -> float:
    """Merge the target of `edge` into `red`, and return the gain in log likelihood.

    If `is_trial`, word counts are not updated, and an abandoned fold returns minus infinity.
    """
    cells, stack, letter_count = tree.cells, tree.stack, tree.letter_count
    log_likelihood, offset = tree.log_likelihood, len(tree.log_likelihood) // 2
    stack[0, 0], stack[0, 1] = red, cells[edge]
    _write_cell(tree, edge, red)
    stack_size, union_count = 1, 0
    gain = max_gain = 0.0
    while stack_size:
        stack_size -= 1
        union_count += 1
        kept, absorbed = stack[stack_size, 0], stack[stack_size, 1]
        balance = cells[absorbed + letter_count]
        if balance:
            kept_balance = cells[kept + letter_count]
            gain += (
                log_likelihood[offset + kept_balance + balance]
                - log_likelihood[offset + kept_balance]
                - log_likelihood[offset + balance]
            )
            max_gain = max(max_gain, gain)
            if is_trial and gain < max_gain - MAX_DRAWDOWN:
                gain = -math.inf
                break
            _write_cell(tree, kept + letter_count, kept_balance + balance)
        if not is_trial:
            cell = kept + letter_count + 1
            _write_cell(tree, cell, cells[cell] + cells[absorbed + letter_count + 1])
        for letter in range(letter_count):
            child = cells[absorbed + letter]
            if child < 0:
                continue
            if cells[kept + letter] < 0:
                _write_cell(tree, kept + letter, child)
            else:
                stack[stack_size, 0], stack[stack_size, 1] = cells[kept + letter], child
                stack_size += 1
    chain.work += 20 + union_count * (20 + letter_count)
    return gain


def _move_to_hypothesis(chain: Record, tree: MergeTree, choices: Array) -> None:
    """Change `tree` to the result of `choices`."""
    position, path = tree.position, tree.path
    common_length = 0
    while (
        common_length < min(position.depth, len(choices))
        and path[common_length, CHOICE] == choices[common_length]
    ):
        common_length += 1
    if common_length < position.depth:
        _undo_writes(tree, path[common_length, JOURNAL_LENGTH])
        position.red_count = path[common_length, RED_COUNT]
    for depth in range(common_length, len(choices)):
        path[depth, CHOICE] = choices[depth]
        path[depth, JOURNAL_LENGTH] = position.journal_length
        path[depth, RED_COUNT] = position.red_count
        edge = _find_blue_edge(chain, tree)
        if choices[depth] == PROMOTE:
            tree.reds[position.red_count] = tree.cells[edge]
            position.red_count += 1
            _write_cell(tree, tree.cells[edge] + tree.letter_count + 2, 1)
        else:
            _fold_subtree(chain, tree, edge, tree.reds[choices[depth]], False)
    position.depth = len(choices)
    chain.work += len(choices)


def _score_merges(chain: Record, tree: MergeTree, choices: Array, gains: Array) -> bool:
    """Move `tree` to the hypothesis `choices`, and return whether it has a blue node.

    If so, set `gains[rank]` to the gain of merging that node with the red node of each rank.
    """
    _move_to_hypothesis(chain, tree, choices)
    edge = _find_blue_edge(chain, tree)
    if edge < 0:
        return False
    journal_length = tree.position.journal_length
    for rank in range(tree.position.red_count):
        gains[rank] = _fold_subtree(chain, tree, edge, tree.reds[rank], True)
        _undo_writes(tree, journal_length)
    return True


def score_hypotheses(
    chain: Record, tree: MergeTree, choices: Array, gains: Array, is_complete: Array, start: int
) -> int:
    """Fill `gains` and `is_complete` for the rows of `choices` from `start`; return the next row.

    This stops at `chain.work_limit`, after at least one row. `tree` is left at the last row done.
    """
    for row in range(start, len(choices)):
        is_complete[row] = not _score_merges(chain, tree, choices[row], gains[row])
        if chain.work >= chain.work_limit:
            return row + 1
    return len(choices)
