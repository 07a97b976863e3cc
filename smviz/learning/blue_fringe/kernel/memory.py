"""The kernel's data layout: flag bits, counter indices, and named tuples of arrays.

`KernelState` holds everything that a run mutates. Python allocates its arrays, and the kernel only
reads and writes their elements. A state is identified by its number in the word graph. An action is
an edge label: over k letters, action a < k appends letter a, and action k + a prepends it.

Invariants:

- The flags, name, counts and edges of a class of merged states are stored at its representative.
- No representative has both labels, which frees that bit pattern to mean `ABSORBED`.
- A state keeps its `BLUE` bit when it is promoted: it is blue only if `RED` is clear.
"""

from typing import Any, NamedTuple

Array = Any  # a NumPy array in the compiled kernel, a memoryview in the Python kernel

# Bit fields of StateArrays.flags. A merged state has the union of its members' bits.
LABEL_MASK = 0b11
PATH_LABELS_SHIFT = 2  # two bits: the labels of the traces through the state
KIND_MASK = 0b1111  # the label and the path labels
EVIDENCE_SHIFT = 4  # two bits: a union scores one point for each bit that its states share
RED = 64
BLUE = 128
LEVEL_SHIFT = 8  # five bits: the frequency's binary exponent, clamped, minus MIN_EXPONENT
MIN_EXPONENT, MAX_EXPONENT = -9, 10
ABSORBED = LABEL_MASK  # the flags of a state that a committed union has absorbed

# The outcome of a trial. ABORTED means that a hook raised or HALT_FLAG was set.
COMPATIBLE, LABEL_CLASH, TWO_REDS, ALERGIA, FORBIDDEN, REFUSED, LOW_SCORE, SINK, ABORTED = range(9)

# Indices into KernelState.counters. Each hook is the address of a callback, or 0, and VIEW_ADDRESS
# is its first argument. Another thread sets HALT_FLAG to end a call early. A hook sets
# NEEDS_LABEL_COUNTS when it reads those counts before HAS_LABEL_COUNTS is set. The counters from
# DEFERRED_COUNT on describe the step being selected, and those from OUTCOME on the latest trial.
(
    STEP_COUNT,
    RED_COUNT,
    BLUE_COUNT,
    MERGE_COUNT,
    INDEXED_COUNT,
    WORK,
    FILTER_BUDGET,
    BLUE_LITERAL_COUNT,
    TRIAL_HOOK,
    PRIORITY_HOOK,
    SINK_HOOK,
    VIEW_ADDRESS,
    HALT_FLAG,
    HAS_LABEL_COUNTS,
    NEEDS_LABEL_COUNTS,
    DEFERRED_COUNT,
    IS_SINK,
    TIE_COUNT,
) = range(18)
(
    OUTCOME,
    SCORE,
    LAST_PAIR,
    UNION_COUNT,
    QUEUE_LENGTH,
    CONFLICT_FIRST,
    CONFLICT_SECOND,
    WRITE_COUNT,
    FILL_COUNT,
) = range(18, 27)
COUNTER_COUNT = 27

# Columns of KernelState.history: the union that absorbed a state. Proofs are built from these.
MERGED_INTO, UNION_INDEX, KEPT_EDGE, DROPPED_EDGE = range(4)

# Columns of HookArrays.pairs. The first three are the kept state's, each followed by the absorbed
# state's. PAIR_PREVIOUS is the latest earlier union that kept the state, or -1.
PAIR_ROOT, PAIR_FLAGS, PAIR_PREVIOUS = 0, 2, 4
PAIR_DEPTH, PAIR_ACTION, PAIR_PARENT, PAIR_VIEW, PAIR_COLUMN_COUNT = range(6, 11)

# Rows of HookArrays.scores. MERGE_SUMMARY is the best score and the runner-up of a blue state.
HOOK_RESULT, BEST_MERGE, BEST_BLUE, MERGE_SUMMARY, SCORE_ROW_COUNT = range(5)
MAX_SCORE_LENGTH = 8

# Bits of LogColumns.flags.
SINK_STEP = 1  # the blue state is a sink
UNTIED_STEP = 2  # a later element of the score is above the runner-up's, and the first is equal

STACK_COUNT = 63  # of a prioritized fold; each has a bit in a signed 64-bit mask
LABEL_COUNT = 3  # unlabelled, accepted, rejected
NO_SCORE = float("-inf")
TIE_RATIO = 1 - 1e-9  # two frequencies are tied if their ratio is at least this


class GraphArrays(NamedTuple):
    """The read-only input of `initialize_arrays`: four arrays by edge, then four by state."""

    source: Array
    action: Array
    target: Array
    flow: Array
    labels: Array
    path_labels: Array
    frequency: Array
    stops: Array


class StateArrays(NamedTuple):
    """A union-find forest over the graph's states. A red state is always a representative."""

    parent: Array
    flags: Array
    name: Array
    """The shortlex-least member of the class."""
    frequency: Array
    stops: Array
    rank: Array
    """The index of a red state in `reds`, which is in order of promotion."""
    reds: Array


class EdgeLists(NamedTuple):
    """The outgoing edges of each state as a linked list, in memory proportional to the edges.

    Edges are numbered from 1, and 0 means none. `link[e]` is the edge after e, and
    `link[head_offset + q]` is the first edge of state q. Lists are sorted by action, except those
    of red states, whose edges are looked up in `rows`.
    """

    link: Array
    head_offset: int
    action: Array
    target: Array
    flow: Array
    rows: Array
    """`rows[rank * action_count + action]` is the edge of the red state with that rank, or 0."""
    action_count: int


class FoldRecord(NamedTuple):
    """The record of the latest trial, from which it is undone, committed or explained."""

    kept_edge: Array
    """By queued pair: the two edges, with one action, whose targets it is. Pair 0 has none."""
    dropped_edge: Array
    forced_by: Array
    depth: Array
    first: Array
    """By queued pair, in a prioritized fold: its two states, and the next pair on its stack.

    Between folds, these three are scratch buffers.
    """
    second: Array
    stack_next: Array
    stack_top: Array
    """By priority: the top pair of that stack."""
    kept: Array
    """By union: the kept state, the absorbed state, the kept state's old flags, and the pair."""
    absorbed: Array
    old_flags: Array
    union_pair: Array
    written: Array
    """The journal of `EdgeLists.link`: each changed slot, and its old value."""
    old_link: Array
    mark: Array
    """By slot of `EdgeLists.link`: the bits `JOURNALLED` and `ADOPTED`."""
    filled: Array
    """The cells of `EdgeLists.rows` that were empty and received an edge."""


class LogColumns(NamedTuple):
    """The columns of the step log, named as in `STEP_DTYPE`."""

    score: Array
    runner_up: Array
    blue: Array
    red: Array
    evidence: Array
    merges: Array
    reds: Array
    flags: Array


class RefutationIndex(NamedTuple):
    """The arrays of the refutation index. The module `refutation_index` states the algorithm."""

    child: Array
    """`child[path * action_count + action]` is the extended path, or 0 if it is not indexed."""
    rank_bits: int
    planes: Array
    """By [literal, 32-bit word]: a bit set of the ranks of the red states with that literal."""
    excluded: Array
    candidate_ranks: Array
    failed_unions: Array
    """By rank: the unions of failed trials since indexing. Its length is the red capacity."""
    known_conflicts: Array
    """By state: every red state of a lower rank than this is known to conflict with it."""
    visit_state: Array
    """The breadth-first queue of `collect_literals`: each state, and the path that reaches it."""
    visit_path: Array
    blue_literals: Array
    red_literals: Array


class KernelSettings(NamedTuple):
    """The learner's settings, in the form that the kernel reads."""

    evidence: Array
    """The evidence bits for each value of `flags & KIND_MASK`."""
    uses_scores: bool
    shortlex: bool
    all_blues: bool
    prioritizes_by_merge: bool
    """Whether the priority hook takes each blue state's best merge. It implies `all_blues`."""
    sink_count: float
    alergia_scale: float
    """sqrt(ln(2 / alpha) / 2)."""
    alergia_depth: int
    """The maximum depth of the pairs that are tested, or -1 to disable the test."""
    alergia_stopping: bool
    forbidden: Array
    """Rows of (step, state, state): from that step on, no trial may unite the two states."""


class HookArrays(NamedTuple):
    """The arrays that only sinks, a minimum score and a heuristic's hooks need."""

    min_score: Array
    """One element. It is `NO_SCORE` while the heuristic is untrusted, and so cannot score."""
    is_sink: Array
    """By state: whether it was promoted as a sink."""
    scores: Array
    """By [row, element]: tuples, padded with `NO_SCORE`."""
    pairs: Array
    """By [union, column]: the latest trial."""
    latest_union: Array
    """By state: scratch buffer of `write_pair_rows`."""
    label_flow: Array
    """At `edge * LABEL_COUNT + label`: the part of the flow from the traces with that label."""
    label_frequency: Array
    """Likewise by state. These three are maintained only if `HAS_LABEL_COUNTS` is set."""
    label_stops: Array


class KernelState(NamedTuple):
    """All the arrays of one run."""

    states: StateArrays
    arcs: EdgeLists
    fold: FoldRecord
    history: Array
    """By [absorbed state, column]. It shares memory with the counts, unused once absorbed."""
    red_index: RefutationIndex
    settings: KernelSettings
    fringe: Array
    """A tournament tree over names, with the weight of each blue state at its leaf."""
    log: LogColumns
    counters: Array
    tied_reds: Array
    """Scratch buffer: the red states that tie for the best score."""
    deferred_blues: Array
    """Scratch buffer: the blue states that `select_step` has temporarily taken off the fringe."""
    differences: Array
    """Scratch buffer of the Alergia test, by action. It is all zero between tests."""
    hooks: HookArrays
