"""Places ranked blocks so that they fill a viewport. A size is the complex width + height·j."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.drawing.figure import Points

READABLE_SCALE = 0.8  # a larger scale does not justify a less conventional arrangement
NAMED_WEIGHT = 1.3  # of an arrangement that has names, and again if they are not tiny
MAX_SEARCHED_BLOCKS = 50_000
MAX_SORTED_BLOCKS = 30_000


class Arrangement(NamedTuple):
    is_horizontal: bool = False
    """Whether the ranks go from left to right instead of from top to bottom."""
    max_line_length: float = math.inf
    """A longer rank is wrapped into several lines."""
    lane_count: int = 1
    """The sequence of ranks is split into this many lanes of alternating direction."""


class Blocks(NamedTuple):
    """Blocks that are sorted by rank."""

    sizes: Points
    margins: Points
    """The space to reserve on the left of each block and above it."""
    ranks: Ints
    block_gap: float
    rank_gap: float


def find_run_starts(values: Ints | Longs) -> Longs:
    """Return the index at which each run of equal non-negative `values` starts."""
    return np.flatnonzero(np.diff(values, prepend=-1))


def _number_runs(values: Ints | Longs) -> Longs:
    return np.cumsum(np.diff(values, prepend=values[0]) != 0)


def transpose_points(points: Points) -> Points:
    return np.asarray(points.imag + 1j * points.real)


def _pack_runs(lengths: Floats, runs: Longs) -> tuple[Floats, Floats]:
    """Lay each run's `lengths` end to end. Return their midpoints and each run's total."""
    totals = np.bincount(runs, lengths)
    return np.cumsum(lengths) - lengths / 2 - (np.cumsum(totals) - totals)[runs], np.asarray(
        totals, np.float64
    )


def place_blocks(blocks: Blocks, arrangement: Arrangement) -> Points:
    """Return the centre of each block."""
    sizes, margins, ranks = blocks.sizes, blocks.margins, _number_runs(blocks.ranks)
    if arrangement.is_horizontal:
        sizes, margins = transpose_points(sizes), transpose_points(margins)
    # A block that is alone in its rank gets its margin on both sides, which centres it.
    side_margins = margins.real * (np.bincount(ranks)[ranks] == 1)
    lengths = sizes.real + margins.real + side_margins + blocks.block_gap
    midpoints, rank_lengths = _pack_runs(lengths, ranks)
    line_counts = np.maximum(np.ceil(rank_lengths / arrangement.max_line_length), 1)
    first_lines = np.cumsum(line_counts) - line_counts
    lines = _number_runs(
        (first_lines[ranks] + midpoints * (line_counts / rank_lengths)[ranks]).astype(np.int64)
    )
    midpoints, line_lengths = _pack_runs(lengths, lines)
    x = midpoints - line_lengths[lines] / 2 + (margins.real - side_margins) / 2

    line_starts = find_run_starts(lines)
    line_ranks = ranks[line_starts]
    line_margins = np.maximum.reduceat(margins.imag, line_starts)
    depths = np.maximum.reduceat(sizes.imag, line_starts) + line_margins + blocks.block_gap
    line_y, rank_depths = _pack_runs(depths, line_ranks)
    line_y -= rank_depths[line_ranks] / 2
    rank_depths += blocks.rank_gap - blocks.block_gap
    rank_y = np.cumsum(rank_depths) - rank_depths / 2
    lanes = _number_runs((rank_y * arrangement.lane_count / rank_depths.sum()).astype(np.int64))
    lane_starts = find_run_starts(lanes)
    # Each lane starts level with the last rank of the previous lane, and runs the other way.
    steps = np.diff(rank_y, prepend=0) * np.where(lanes % 2, -1, 1)
    steps[lane_starts] = 0
    lane_lengths = np.maximum.reduceat(line_lengths, find_run_starts(lanes[line_ranks]))
    lane_lengths += max(blocks.rank_gap - 2 * side_margins.max(), blocks.rank_gap / 3)
    x += (np.cumsum(lane_lengths) - lane_lengths / 2)[lanes[ranks]]
    centres: Points = x + 1j * (np.cumsum(steps)[ranks] + (line_y + line_margins / 2)[lines])
    return transpose_points(centres) if arrangement.is_horizontal else centres


def _iter_arrangements(blocks: Blocks, viewport: complex) -> Iterator[tuple[Arrangement, float]]:
    """Yield candidates, each with a weight that is lower if it is harder to read."""
    outer_sizes = blocks.sizes + blocks.margins + blocks.block_gap * (1 + 1j)
    area = float((outer_sizes.real * outer_sizes.imag).sum())
    rank_count = len(find_run_starts(blocks.ranks))
    is_searched = len(outer_sizes) <= MAX_SEARCHED_BLOCKS
    lane_weight = 0.72 if len(outer_sizes) < 1.3 * rank_count else 0.4
    aspect = 1.5 ** round(math.log(viewport.real / viewport.imag, 1.5))
    for is_horizontal in (False, True) if is_searched else (False,):
        weight = 0.78 if is_horizontal else 1
        yield Arrangement(is_horizontal), weight
        line_length = math.sqrt(area / aspect if is_horizontal else area * aspect)
        for factor in (0.9, 1.15, 1.45, 1.9) if is_searched else (1.15,):
            yield Arrangement(is_horizontal, factor * line_length), 0.7 * weight
        lane_counts = {round(factor * math.sqrt(rank_count)) for factor in (0.4, 0.6, 0.8, 1.1)}
        for lane_count in sorted((lane_counts | {2, 3}) - {0, 1}) if is_searched else ():
            yield Arrangement(is_horizontal, lane_count=lane_count), lane_weight * weight


def choose_arrangement(blocks: Blocks, viewport: complex, name_scale: float) -> Arrangement:
    """Return the arrangement that is easiest to read when it is fitted to the size `viewport`.

    Names are drawn from `name_scale`.
    """

    def compute_score(candidate: tuple[Arrangement, float]) -> float:
        checkpoint()
        centres = place_blocks(blocks, candidate[0])
        low, high = centres - blocks.sizes / 2 - blocks.margins, centres + blocks.sizes / 2
        width, height = high.real.max() - low.real.min(), high.imag.max() - low.imag.min()
        scale = min(viewport.real / width, viewport.imag / height, READABLE_SCALE)
        legibility = sum(scale > factor * name_scale for factor in (1.01, 1.4))
        return float(candidate[1] * scale * NAMED_WEIGHT**legibility)

    return max(_iter_arrangements(blocks, viewport), key=compute_score)[0]


def sort_by_barycentre(groups: Ints, keys: Floats, pairs: Ints, other_keys: Floats) -> Floats:
    """Return each item's new position in its group, from 0 to 1.

    `pairs` joins items to neighbours. An item moves to the mean of its neighbours' `other_keys`;
    one without neighbours keeps its entry in `keys`, which also breaks ties.
    """
    degrees = np.bincount(pairs[:, 0], minlength=len(keys))
    sums = np.bincount(pairs[:, 0], other_keys[pairs[:, 1]], len(keys))
    means = np.where(degrees > 0, sums / np.maximum(degrees, 1), keys)
    indices = compute_group_indices(groups, np.lexsort((keys, means.round(9))))
    return np.asarray((indices + 0.5) / np.bincount(groups)[groups])


def compute_group_indices(groups: Ints, order: Longs) -> Ints:
    """Return each item's index within its group, when the items are listed in `order`."""
    order = order[np.argsort(groups[order], kind="stable")]
    counts = np.bincount(groups)
    indices = np.empty(len(groups), np.int32)
    indices[order] = np.arange(len(groups)) - np.repeat(np.cumsum(counts) - counts, counts)
    return indices


def sort_blocks(ranks: Ints, edges: Ints) -> Longs:
    """Return the blocks by rank, ordered within a rank so that few `edges` cross."""
    keys = (compute_group_indices(ranks, np.arange(len(ranks))) + 0.5) / np.bincount(ranks)[ranks]
    if len(ranks) <= MAX_SORTED_BLOCKS:
        upward = edges[:, ::-1]
        for pairs, sweep_count in (upward, 8), (np.vstack([edges, upward]), 3), (upward, 1):
            for _ in range(sweep_count):
                previous_keys, keys = keys, sort_by_barycentre(ranks, keys, pairs, keys)
                if np.array_equal(previous_keys, keys):
                    break
    return np.lexsort((keys, ranks))
