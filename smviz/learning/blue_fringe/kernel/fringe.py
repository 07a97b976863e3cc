"""The blue states, as a priority queue: maximum weight first, then minimum name.

The queue is a tournament tree in one array. Node 1 is the root, node i has the children 2i and
2i + 1, and the second half of the array holds one leaf per name, in shortlex order. Updating a
leaf and finding the maximum both take O(log states).

Invariants:

- A leaf holds the positive weight of the blue state with that name, or `ABSENT`.
- An inner node holds the maximum of its children.
- `BLUE_COUNT` is the number of leaves that are not `ABSENT`.
"""

from smviz.learning.blue_fringe.kernel.fold import find_representative
from smviz.learning.blue_fringe.kernel.memory import BLUE, BLUE_COUNT, RED, TIE_RATIO, KernelState

ABSENT = 0.0
MIN_WEIGHT = 1e-300  # in a very long trace, a frequency can underflow to zero


def get_weight(kernel_state: KernelState, state: int) -> float:
    """Return the priority of `state`: its frequency, or 1 if states are taken in shortlex order."""
    frequency: float = kernel_state.states.frequency[state]
    return 1.0 if kernel_state.settings.shortlex else max(frequency, MIN_WEIGHT)


def set_leaf(kernel_state: KernelState, state: int, value: float) -> None:
    """Set the leaf of `state` to `value`, and update its ancestors and `BLUE_COUNT`."""
    tree = kernel_state.fringe
    node = len(tree) // 2 + kernel_state.states.name[state]
    kernel_state.counters[BLUE_COUNT] += (value != ABSENT) - (tree[node] != ABSENT)
    while node and tree[node] != value:
        tree[node] = value
        value = max(value, tree[node ^ 1])
        node >>= 1


def add_to_fringe(kernel_state: KernelState, state: int) -> None:
    """Flag `state` as blue and store its current weight in the fringe, unless it is red."""
    if not kernel_state.states.flags[state] & RED:
        kernel_state.states.flags[state] |= BLUE
        set_leaf(kernel_state, state, get_weight(kernel_state, state))


def find_next_blue(kernel_state: KernelState) -> int:
    """Return the blue state of maximum weight, or -1 if the fringe is empty.

    Among weights within `TIE_RATIO` of the maximum, the smallest name wins.
    """
    tree = kernel_state.fringe
    node = 1
    if tree[1] == ABSENT:
        return -1
    min_weight, leaf_count = tree[1] * TIE_RATIO, len(tree) // 2
    while node < leaf_count:
        node = 2 * node + (tree[2 * node] < min_weight)
    return find_representative(kernel_state.states, node - leaf_count)
