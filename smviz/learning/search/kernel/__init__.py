"""The search kernel: simulated annealing over automata, in Python that numba compiles.

The objective is a description length in nats: the cost of the model, of the words given the model,
and of the labels that the model gets wrong. There are two annealers, which share `chain`:

- `tables` mutates a transition table, using `table_moves`, `similarity`, `trie` and `table_codes`.
- `patterns` mutates a formula of a few patterns, using `pattern_moves` and `detectors`.

Words are coded as random walks (`table_codes`), uniformly (`uniform`) or not at all (`label_code`).
`merge_trials` scores the steps of the beam search. Kernel code never allocates: the caller provides
every array, including scratch buffers.
"""
