"""Colours for a fold, for the words that it merges wrongly, and for the selection."""

from collections.abc import Sequence

import numpy as np

from smviz.core.arrays import Bytes, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.debugging.word_classes import WordClasses
from smviz.drawing.picture import Paint
from smviz.drawing.run_map.colouring import Colouring, create_swatch_entry
from smviz.learning.blue_fringe.learner import Partition

SELECTED, RECEIVING, ABSORBED, CORRUPTED = range(1, 5)
ROLE_PAINTS = {
    SELECTED: Paint("selected", 0.85),
    RECEIVING: Paint("trial", 0.38),
    ABSORBED: Paint("trial"),
    CORRUPTED: Paint("conflict"),
}


def _resolve_unions(unions: Ints) -> tuple[Ints, Ints]:
    """Return the sorted absorbed roots of `unions` (kept, absorbed), and the final root of each."""
    absorbed = np.sort(unions[:, 1])
    parents = np.empty(unions.max(initial=0) + 1, np.int32)
    parents[unions[:, 0]] = unions[:, 0]
    parents[unions[:, 1]] = unions[:, 0]
    roots = parents[absorbed]
    while not np.array_equal(next_roots := parents[roots], roots):
        checkpoint()
        roots = parents[absorbed] = next_roots
    return absorbed, roots


def add_emphasis(
    base: Colouring,
    partition: Partition,
    unions: Ints,
    selected_states: Sequence[int],
    target_classes: WordClasses | None,
) -> Colouring:
    """Return `base` with the fold `unions` and the `selected_states` painted over it.

    All words of an absorbed or selected state are painted. Of a receiving state only the name is,
    and only if it is not red: red states hold most words of a run. With `target_classes`, an
    absorbed word is corrupted if the target separates it from the name of its receiving state.
    """
    if len(unions) == 0 and not selected_states:
        return base
    absorbed, receiving = _resolve_unions(unions)
    selected = partition.find_roots(np.array(selected_states, np.int64))
    painted_receiving = receiving[~partition.is_red(receiving)]
    roots_by_role = {SELECTED: selected, RECEIVING: painted_receiving, ABSORBED: absorbed}
    root_roles = np.zeros(len(partition.parents), np.uint8)
    for role, roots in roots_by_role.items():
        root_roles[roots] = role

    def compute_roles(states: Longs, roots: Ints) -> Bytes:
        roles: Bytes = root_roles.take(roots)
        indices = np.flatnonzero(roles == RECEIVING)
        roles[indices[partition.names[roots[indices]] != states[indices]]] = 0
        if target_classes is not None:
            indices = np.flatnonzero(roles == ABSORBED)
            new_names = partition.names[receiving[absorbed.searchsorted(roots[indices])]]
            classes = target_classes.indices
            roles[indices[classes[states[indices]] != classes[new_names]]] = CORRUPTED
        return roles

    def compute_codes(states: Longs, roots: Ints) -> Bytes:
        roles = compute_roles(states, roots)
        return np.where(roles, roles + (len(base.palette) - 1), base.compute_codes(states, roots))

    names = {
        role: np.sort(partition.names[roots]).astype(np.int64)
        for role, roots in roots_by_role.items()
    }
    checkpoint()
    roles = compute_roles(names[ABSORBED], partition.find_roots(names[ABSORBED]))
    names[CORRUPTED] = names[ABSORBED][roles == CORRUPTED]
    names[ABSORBED] = names[ABSORBED][roles == ABSORBED]
    texts = {
        ABSORBED: "the fold absorbs",
        RECEIVING: "the fold keeps",
        CORRUPTED: "the fold corrupts",
        SELECTED: "selected",
    }
    legend = [
        create_swatch_entry(text, ROLE_PAINTS[role])
        for role, text in texts.items()
        if len(names[role])
    ]
    return Colouring(
        [*base.palette, *ROLE_PAINTS.values()],
        compute_codes,
        [*base.legend, *legend],
        (*base.prominent_states, *names.values()),
        base.class_legend,
    )
