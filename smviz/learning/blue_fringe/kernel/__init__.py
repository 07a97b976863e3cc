"""The blue-fringe kernel: Python functions over flat arrays, which numba can compile unchanged.

Blue-fringe learns by merging the states of a word graph. Red states are final and pairwise
distinct, blue states are the non-red targets of their edges, and all other states are white. Each
step either merges a blue state into a compatible red state or promotes it to red.

Read the modules in this order: `memory` (the data layout), `fold` (one trial merge), `commit`
(applying a step), `main_loop` (selecting a step). `fringe` orders the blue states, `blue_selection`
applies sinks and priorities to that order, `scoring` calls the heuristic's hooks, and
`initialization` fills the arrays. `refutation_index`, `witness_filter` and `speculative_trials` are
optimisations, and must never change a decision.

Kernel code only indexes arrays: it never slices, allocates or calls an array's methods. Uncompiled,
it receives memoryviews, which index faster than NumPy arrays and yield Python integers.
"""
