"""The refutation index, which excludes most red states for a blue state without folding.

A trial unites the two states that any one path of actions reaches from its first pair. The index
covers a fixed set of short paths. For the state at the end of each path it derives literals: one
for its label, if it has one, and one for each low bit of its rank, if it is red. Literals `c` and
`c ^ 1` are complementary. Each literal has a bit set, or plane, of the red states that satisfy it.
The red states that a blue state cannot merge into include the union of the planes of its literals'
complements.

Invariants:

- A label never changes, and a red state keeps its rank. So a literal stays true for the rest of the
  run, and bits of `planes` are set but never cleared.
- A stale index excludes fewer red states, but never a compatible one.
"""

from smviz.learning.blue_fringe.kernel.fold import find_representative
from smviz.learning.blue_fringe.kernel.memory import (
    BLUE_LITERAL_COUNT,
    INDEXED_COUNT,
    LABEL_MASK,
    RED,
    RED_COUNT,
    UNION_COUNT,
    WORK,
    Array,
    KernelState,
)
from smviz.learning.jit.intrinsics import find_lowest_bit, to_unsigned


def append_literals(
    kernel_state: KernelState, state: int, path: int, literals: Array, literal_count: int
) -> int:
    """Append the literals of `state`, the end of `path`, to `literals`; return the new count.

    `literal_count` is the number of entries already in `literals`.
    """
    flags, rank = kernel_state.states.flags[state], kernel_state.states.rank[state]
    rank_bits = kernel_state.red_index.rank_bits
    first_literal = path * (2 + 2 * rank_bits)
    literals[literal_count] = first_literal + (flags >> 1 & 1)
    literal_count += flags & LABEL_MASK != 0
    for bit in range(rank_bits):
        literals[literal_count + bit] = first_literal + 2 + 2 * bit + (rank >> bit & 1)
    return int(literal_count + rank_bits * (flags & RED != 0))


def collect_literals(kernel_state: KernelState, start: int, literals: Array) -> int:
    """Write the literals of all indexed paths from `start` to `literals`; return their count."""
    red_index, arcs = kernel_state.red_index, kernel_state.arcs
    red_index.visit_state[0] = start
    red_index.visit_path[0] = 0
    visited_count = 0
    reached_count = 1
    while visited_count < reached_count and red_index.visit_path[
        visited_count
    ] * arcs.action_count < len(red_index.child):
        row = red_index.visit_path[visited_count] * arcs.action_count
        edge = arcs.link[arcs.head_offset + red_index.visit_state[visited_count]]
        visited_count += 1
        while edge:
            child_path = red_index.child[row + arcs.action[edge]]
            target = arcs.target[edge] = find_representative(kernel_state.states, arcs.target[edge])
            red_index.visit_state[reached_count] = target
            red_index.visit_path[reached_count] = child_path
            reached_count += child_path != 0
            edge = arcs.link[edge]
    literal_count = 0
    for i in range(reached_count):
        literal_count = append_literals(
            kernel_state, red_index.visit_state[i], red_index.visit_path[i], literals, literal_count
        )
    kernel_state.counters[WORK] += reached_count
    return literal_count


def insert_literals(
    kernel_state: KernelState, rank: int, literals: Array, literal_count: int
) -> None:
    """Set bit `rank` in the plane of each of the first `literal_count` entries of `literals`."""
    for i in range(literal_count):
        kernel_state.red_index.planes[literals[i], rank >> 5] |= 1 << (rank & 31)


def index_red_state(kernel_state: KernelState, rank: int) -> None:
    """Add the current literals of the red state with `rank` to the index."""
    literals = kernel_state.red_index.red_literals
    insert_literals(
        kernel_state,
        rank,
        literals,
        collect_literals(kernel_state, kernel_state.states.reds[rank], literals),
    )


def record_failed_trial(kernel_state: KernelState, rank: int) -> None:
    """Charge the latest trial's unions to the red state with `rank`.

    Reindex that state once its failed trials have cost more than reindexing does.
    """
    red_index = kernel_state.red_index
    red_index.failed_unions[rank] += kernel_state.counters[UNION_COUNT]
    if red_index.failed_unions[rank] > len(red_index.visit_path):
        red_index.failed_unions[rank] = 0
        index_red_state(kernel_state, rank)


def index_promoted_state(kernel_state: KernelState) -> None:
    """Index the state just promoted, reusing its literals from the last `list_candidates` call."""
    insert_literals(
        kernel_state,
        kernel_state.counters[INDEXED_COUNT],
        kernel_state.red_index.blue_literals,
        kernel_state.counters[BLUE_LITERAL_COUNT],
    )
    kernel_state.counters[INDEXED_COUNT] += 1


def exclude_refuted_reds(kernel_state: KernelState, blue: int, known_conflicts: int) -> int:
    """Set the bit in `excluded` of each red state refuted for `blue`; return the words in use.

    Ranks below `known_conflicts` are refuted already. The caller must skip the 32-bit words that
    lie entirely below that rank.
    """
    red_index = kernel_state.red_index
    red_count = kernel_state.counters[RED_COUNT]
    literal_count = kernel_state.counters[BLUE_LITERAL_COUNT] = collect_literals(
        kernel_state, blue, red_index.blue_literals
    )
    word_count: int = (red_count >> 5) + 1
    for word in range(word_count):
        red_index.excluded[word] = 0
    red_index.excluded[word_count - 1] = 0xFFFFFFFF << (red_count & 31) & 0xFFFFFFFF
    red_index.excluded[known_conflicts >> 5] |= (1 << (known_conflicts & 31)) - 1
    first_word = to_unsigned(known_conflicts >> 8 << 3)
    for i in range(0, literal_count, 4):  # unrolled by four; the last literal may repeat
        plane_0 = red_index.blue_literals[i] ^ 1
        plane_1 = red_index.blue_literals[min(i + 1, literal_count - 1)] ^ 1
        plane_2 = red_index.blue_literals[min(i + 2, literal_count - 1)] ^ 1
        plane_3 = red_index.blue_literals[min(i + 3, literal_count - 1)] ^ 1
        planes = red_index.planes
        # The range is rounded to whole SIMD vectors of 8 words.
        for vector_word in range(first_word, to_unsigned(word_count + 7 & ~7)):
            red_index.excluded[vector_word] |= (
                planes[plane_0, vector_word]
                | planes[plane_1, vector_word]
                | planes[plane_2, vector_word]
                | planes[plane_3, vector_word]
            )
    kernel_state.counters[WORK] += literal_count * word_count >> 5
    return word_count


def list_candidates(kernel_state: KernelState, blue: int) -> int:
    """Write the ranks not refuted for `blue` to `candidate_ranks`, and return their count."""
    red_index = kernel_state.red_index
    candidate_count = 0
    known_conflicts = int(red_index.known_conflicts[blue])
    for word in range(
        known_conflicts >> 5, exclude_refuted_reds(kernel_state, blue, known_conflicts)
    ):
        remaining_bits = red_index.excluded[word] ^ 0xFFFFFFFF
        while remaining_bits:
            red_index.candidate_ranks[candidate_count] = 32 * word + find_lowest_bit(remaining_bits)
            candidate_count += 1
            remaining_bits &= remaining_bits - 1
    return candidate_count
