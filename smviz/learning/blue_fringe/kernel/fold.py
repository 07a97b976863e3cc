"""A trial merge: unite two states, then every pair that determinism forces. It can be undone.

States form a union-find forest. A union moves the absorbed state's edges to the kept state.
Where both have an edge for the same action, the pair of targets is queued to be united in turn. The
fold fails on a pair with opposite labels, on two red states, or on a pair that fails the Alergia
test. Each union scores the evidence bits that its two states share.

Invariants:

- At most one trial is pending. `undo_trial` or `commit_trial` must follow each `fold_pair`.
- A red state is never absorbed, so it stays the representative of its class.
- A non-red state's edge list is sorted by action. A red state receives edges in its row only.
- Every change that must be undone is journalled in the `FoldRecord`: unions, links and row cells.
- A trial does not change frequencies, stop counts, names or edge flows.
"""

from math import sqrt

from smviz.learning.blue_fringe.kernel.memory import (
    ABORTED,
    ABSORBED,
    ALERGIA,
    COMPATIBLE,
    CONFLICT_FIRST,
    CONFLICT_SECOND,
    EVIDENCE_SHIFT,
    FILL_COUNT,
    HALT_FLAG,
    LABEL_CLASH,
    LABEL_MASK,
    LAST_PAIR,
    LEVEL_SHIFT,
    OUTCOME,
    QUEUE_LENGTH,
    RED,
    SCORE,
    STACK_COUNT,
    TWO_REDS,
    UNION_COUNT,
    WORK,
    WRITE_COUNT,
    KernelState,
    StateArrays,
)
from smviz.learning.jit.intrinsics import atomic_load, find_lowest_bit, prefetch_item

# Bits of FoldRecord.mark: the link has changed; the edge has moved to another state's list.
JOURNALLED, ADOPTED = 1, 2
PREFETCH_DISTANCE = 30  # in queued pairs
MAX_PRIORITIZED_UNIONS = 5000  # a longer fold is likely to succeed, and continues breadth first


def find_representative(states: StateArrays, state: int) -> int:
    """Return the representative of `state`, and shorten long paths by path halving.

    A state absorbed by a committed union is never linked past a union of the pending trial. So the
    halving needs no journal: `undo_trial` resets every state that the trial absorbed.
    """
    parent, flags = states.parent, states.flags
    root: int = parent[parent[state]]  # two branch-free steps nearly always suffice
    while parent[root] != root:
        next_ancestor = parent[root]
        if flags[root] != ABSORBED or flags[next_ancestor] == ABSORBED:
            parent[root] = parent[next_ancestor]
        root = parent[root]
    return root


def resolve_target(kernel_state: KernelState, edge: int) -> int:
    """Return the representative of the target of `edge`.

    If the stored target is `ABSORBED`, replace it with its parent to save a later cache miss.
    """
    state = kernel_state.arcs.target[edge]
    if kernel_state.states.flags[state] == ABSORBED:
        state = kernel_state.arcs.target[edge] = kernel_state.states.parent[state]
    return find_representative(kernel_state.states, state)


def detect_conflict(first_flags: int, second_flags: int) -> int:
    """Return the outcome of uniting distinct states that have `first_flags` and `second_flags`."""
    return (
        LABEL_CLASH
        if (first_flags | second_flags) & LABEL_MASK == LABEL_MASK
        else TWO_REDS
        if first_flags & second_flags & RED
        else COMPATIBLE
    )


def score_union(first_flags: int, second_flags: int) -> int:
    """Return the number of evidence bits that `first_flags` and `second_flags` share."""
    shared_evidence = (first_flags & second_flags) >> EVIDENCE_SHIFT
    return (shared_evidence & 1) + (shared_evidence >> 1 & 1)


def fold_pair(
    kernel_state: KernelState, first: int, second: int, alergia_depth: int, is_prioritized: bool
) -> int:
    """Unite the representatives `first` and `second` and all forced pairs; return the outcome.

    Pairs at a depth of at most `alergia_depth` must pass the Alergia test. The counters from
    `OUTCOME` on describe the trial afterwards. `undo_trial` or `commit_trial` must follow.

    Pairs are processed breadth first. If `is_prioritized` is true, pairs with red or frequent
    states go first, which finds a conflict after far fewer unions. The order changes neither
    success nor the score, unless the Alergia test applies below the first pair.
    """
    flags = kernel_state.states.flags
    record = kernel_state.fold
    target = kernel_state.arcs.target
    pair = union_count = score = queue_position = stack_mask = 0
    queue_length = 1
    outcome = COMPATIBLE
    while True:
        previous_length = queue_length
        if first != second:
            first_flags, second_flags = flags[first], flags[second]
            outcome = detect_conflict(first_flags, second_flags)
            if (
                not outcome
                and record.depth[pair] <= alergia_depth
                and fails_alergia_test(kernel_state, first, second)
            ):
                outcome = ALERGIA
            if outcome:
                break
            score += score_union(first_flags, second_flags)
            kept, absorbed = (second, first) if second_flags & RED else (first, second)
            queue_length = unite_states(
                kernel_state, kept, absorbed, pair, union_count, queue_length
            )
            union_count += 1
        if is_prioritized and union_count < MAX_PRIORITIZED_UNIONS:
            stack_mask = prioritize_pairs(kernel_state, previous_length, queue_length, stack_mask)
            if not stack_mask:
                break
            stack = find_lowest_bit(stack_mask)
            pair = record.stack_top[stack]
            record.stack_top[stack] = record.stack_next[pair]
            stack_mask ^= (record.stack_next[pair] == 0) << stack
            first, second = record.first[pair], record.second[pair]
        else:
            # The prioritized phase may already have united this pair.
            pair = queue_position = queue_position + 1
            if pair == queue_length:
                break
            if union_count >= MAX_PRIORITIZED_UNIONS and queue_length - pair > PREFETCH_DISTANCE:
                if atomic_load(kernel_state.counters, HALT_FLAG):
                    break
                prefetch_pairs(kernel_state, pair)
            first = target[record.kept_edge[pair]]
            second = target[record.dropped_edge[pair]]
        first = find_representative(kernel_state.states, first)
        second = find_representative(kernel_state.states, second)
    counters = kernel_state.counters
    if atomic_load(counters, HALT_FLAG):
        outcome = ABORTED
    counters[OUTCOME] = outcome
    counters[SCORE] = score
    counters[LAST_PAIR] = pair
    counters[UNION_COUNT], counters[QUEUE_LENGTH] = union_count, queue_length
    counters[CONFLICT_FIRST], counters[CONFLICT_SECOND] = first, second
    counters[WORK] += queue_length
    return outcome


def unite_states(
    kernel_state: KernelState,
    kept: int,
    absorbed: int,
    pair: int,
    union_index: int,
    queue_length: int,
) -> int:
    """Link `absorbed` to `kept`, queue the pairs that this forces, and return the queue's length.

    The union is journalled at `union_index`, as the result of the queue entry `pair`.
    """
    flags, record = kernel_state.states.flags, kernel_state.fold
    kept_flags, absorbed_flags = flags[kept], flags[absorbed]
    record.kept[union_index], record.absorbed[union_index] = kept, absorbed
    record.old_flags[union_index], record.union_pair[union_index] = kept_flags, pair
    kernel_state.states.parent[absorbed], flags[kept] = (
        kept,
        max(kept_flags, absorbed_flags) | (kept_flags | absorbed_flags) & 0xFF,
    )
    if kept_flags & RED:
        return move_edges_to_row(kernel_state, kept, absorbed, pair, queue_length)
    return merge_edge_lists(kernel_state, kept, absorbed, pair, queue_length)


def prioritize_pairs(kernel_state: KernelState, start: int, end: int, stack_mask: int) -> int:
    """Push the queued pairs in `range(start, end)` onto the priority stacks.

    Return `stack_mask`, which has a bit for each non-empty stack.
    """
    record, flags = kernel_state.fold, kernel_state.states.flags
    for pair in range(start, end):
        first = record.first[pair] = resolve_target(kernel_state, record.kept_edge[pair])
        second = record.second[pair] = resolve_target(kernel_state, record.dropped_edge[pair])
        if first != second:
            prefetch_item(
                kernel_state.arcs.link,
                kernel_state.arcs.link[kernel_state.arcs.head_offset + first],
            )
            prefetch_item(
                kernel_state.arcs.link,
                kernel_state.arcs.link[kernel_state.arcs.head_offset + second],
            )
            stack = choose_stack(flags[first], flags[second], record.depth[pair])
            record.stack_next[pair] = record.stack_top[stack] * (stack_mask >> stack & 1)
            record.stack_top[stack] = pair
            stack_mask |= 1 << stack
    return stack_mask


def choose_stack(first_flags: int, second_flags: int, depth: int) -> int:
    """Return the priority stack of a pair at `depth`. The lowest stack is popped first.

    Conflicts go on stack 0. Frequent, shallow and red pairs come next. The less frequent state has
    the larger weight, because it limits how many edges the two states share.
    """
    min_level = min(first_flags, second_flags) >> LEVEL_SHIFT
    max_level = max(first_flags, second_flags) >> LEVEL_SHIFT
    has_red = (first_flags | second_flags) & RED != 0
    priority = (3 * min_level + max_level + max(12 - depth, 0) >> 1) + 4 * has_red  # <= 48
    return (STACK_COUNT - 1 - priority) * (detect_conflict(first_flags, second_flags) == COMPATIBLE)


def prefetch_pairs(kernel_state: KernelState, pair: int) -> None:
    """Prefetch the data of the `PREFETCH_DISTANCE` queue entries after `pair`.

    The loads are pipelined: the nearer an entry is, the more indirections are followed for it.
    """
    parent = kernel_state.states.parent
    link = kernel_state.arcs.link
    target = kernel_state.arcs.target
    for edges in (kernel_state.fold.kept_edge, kernel_state.fold.dropped_edge):
        prefetch_item(target, edges[pair + PREFETCH_DISTANCE])
        prefetch_item(parent, target[edges[pair + 26]])
        prefetch_item(parent, parent[target[edges[pair + 22]]])
        for link_count in range(1, 6):
            edge = (
                kernel_state.arcs.head_offset
                + parent[parent[target[edges[pair + 21 - 3 * link_count]]]]
            )
            for _ in range(link_count):
                edge = link[edge]
            prefetch_item(link, edge)


def enqueue_pair(
    kernel_state: KernelState, position: int, kept_edge: int, dropped_edge: int, parent_pair: int
) -> None:
    """Queue the targets of `kept_edge` and `dropped_edge`, forced by `parent_pair`."""
    kernel_state.fold.kept_edge[position] = kept_edge
    kernel_state.fold.dropped_edge[position] = dropped_edge
    prefetch_item(kernel_state.states.flags, kernel_state.arcs.target[kept_edge])
    prefetch_item(kernel_state.states.flags, kernel_state.arcs.target[dropped_edge])
    kernel_state.fold.forced_by[position], kernel_state.fold.depth[position] = (
        parent_pair,
        kernel_state.fold.depth[parent_pair] + 1,
    )


def move_edges_to_row(
    kernel_state: KernelState, red: int, absorbed: int, pair: int, queue_length: int
) -> int:
    """Move the edges of `absorbed` to the row of `red`, and return the new `queue_length`.

    An edge whose cell is occupied queues a pair forced by `pair`. The linked list of `red` is
    updated only by `commit_trial`.
    """
    arcs = kernel_state.arcs
    row = kernel_state.states.rank[red] * arcs.action_count
    edge, fill_count = arcs.link[arcs.head_offset + absorbed], kernel_state.counters[FILL_COUNT]
    while edge:
        cell = row + arcs.action[edge]
        existing_edge = arcs.rows[cell]
        # A branch would be unpredictable: write both cases, and count only the one that applies.
        enqueue_pair(kernel_state, queue_length, existing_edge, edge, pair)
        kernel_state.fold.filled[fill_count] = cell
        arcs.rows[cell] = existing_edge + edge * (existing_edge == 0)
        queue_length = queue_length + (existing_edge != 0)
        fill_count = fill_count + (existing_edge == 0)
        edge = arcs.link[edge]
    kernel_state.counters[FILL_COUNT] = fill_count
    return queue_length


def merge_edge_lists(
    kernel_state: KernelState, kept: int, absorbed: int, pair: int, queue_length: int
) -> int:
    """Merge the sorted edges of `absorbed` into those of `kept`; return the new `queue_length`.

    An action that is in both lists queues a pair forced by `pair`.
    """
    link, action = kernel_state.arcs.link, kernel_state.arcs.action
    slot = kernel_state.arcs.head_offset + kept
    edge = link[kernel_state.arcs.head_offset + absorbed]
    while edge:
        while link[slot] and action[link[slot]] < action[edge]:
            slot = link[slot]
        existing_edge, next_edge = link[slot], link[edge]
        if existing_edge and action[existing_edge] == action[edge]:
            enqueue_pair(kernel_state, queue_length, existing_edge, edge, pair)
            queue_length += 1
        else:
            write_link(kernel_state, edge, existing_edge, ADOPTED)
            write_link(kernel_state, slot, edge, JOURNALLED)
        edge = next_edge
    return queue_length


def write_link(kernel_state: KernelState, slot: int, edge: int, mark: int) -> None:
    """Set `arcs.link[slot]` to `edge` and add `mark` to the slot, journalling its first change."""
    record = kernel_state.fold
    if not record.mark[slot]:
        journal_index = kernel_state.counters[WRITE_COUNT]
        record.written[journal_index], record.old_link[journal_index] = (
            slot,
            kernel_state.arcs.link[slot],
        )
        kernel_state.counters[WRITE_COUNT] = journal_index + 1
    record.mark[slot] |= mark
    kernel_state.arcs.link[slot] = edge


def undo_trial(kernel_state: KernelState) -> None:
    """Roll back the pending trial. Its pairs and unions stay readable in the `FoldRecord`."""
    record, counters = kernel_state.fold, kernel_state.counters
    for i in range(counters[UNION_COUNT] - 1, -1, -1):
        kernel_state.states.parent[record.absorbed[i]] = record.absorbed[i]
        kernel_state.states.flags[record.kept[i]] = record.old_flags[i]
    for i in range(counters[WRITE_COUNT]):
        kernel_state.arcs.link[record.written[i]] = record.old_link[i]
        record.mark[record.written[i]] = 0
    for i in range(counters[FILL_COUNT]):
        kernel_state.arcs.rows[record.filled[i]] = 0
    counters[WRITE_COUNT] = counters[FILL_COUNT] = 0


def compute_alergia_bound(scale: float, first_frequency: float, second_frequency: float) -> float:
    """Return the Hoeffding bound for states with `first_frequency` and `second_frequency`.

    `scale` is sqrt(ln(2 / alpha) / 2).
    """
    return scale * (1 / sqrt(first_frequency) + 1 / sqrt(second_frequency))


def fails_alergia_test(kernel_state: KernelState, first: int, second: int) -> bool:
    """Return whether an edge or stop probability of `first` and `second` differs significantly.

    The test uses the counts that the two states had before the trial.
    """
    states, settings = kernel_state.states, kernel_state.settings
    first_frequency = states.frequency[first]
    second_frequency = states.frequency[second]
    if min(first_frequency, second_frequency) <= settings.alergia_scale**2:  # bound > 1
        return False
    bound = compute_alergia_bound(settings.alergia_scale, first_frequency, second_frequency)
    if (
        settings.alergia_stopping
        and abs(states.stops[first] / first_frequency - states.stops[second] / second_frequency)
        > bound
    ):
        return True
    add_edge_probabilities(kernel_state, first, 1 / first_frequency)
    add_edge_probabilities(kernel_state, second, -1 / second_frequency)
    return (
        max(pop_max_difference(kernel_state, first), pop_max_difference(kernel_state, second))
        > bound
    )


def add_edge_probabilities(kernel_state: KernelState, state: int, scale: float) -> None:
    """Add `scale` times each edge flow of `state` to `differences`, except `ADOPTED` edges."""
    arcs = kernel_state.arcs
    edge = arcs.link[arcs.head_offset + state]
    while edge:
        if not kernel_state.fold.mark[edge] & ADOPTED:
            kernel_state.differences[arcs.action[edge]] += scale * arcs.flow[edge]
        edge = arcs.link[edge]


def pop_max_difference(kernel_state: KernelState, state: int) -> float:
    """Return the maximum absolute entry of `differences` on the actions of `state`; zero them."""
    arcs = kernel_state.arcs
    max_difference = 0.0
    edge = arcs.link[arcs.head_offset + state]
    while edge:
        max_difference = max(max_difference, abs(kernel_state.differences[arcs.action[edge]]))
        kernel_state.differences[arcs.action[edge]] = 0.0
        edge = arcs.link[edge]
    return max_difference
