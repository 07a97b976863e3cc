"""Construction of the prefix tree and the interfix graph, one word length at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bytes, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError, TooLargeError, TooManyFactorsError
from smviz.core.sample import Label, Sample
from smviz.core.word_graph import RIGHT, STRUCTURE_NAMES, Method, WordGraph

MAX_TRACE_LENGTH = 50_000
MAX_FACTORS = 40_000_000
"""The maximum factor count of the distinct words, by position. It bounds time and states."""
BYTES_PER_STATE = 350  # at the peak of learning
MEMORY_CHECK_THRESHOLD = 3_000_000  # states


class _Level(NamedTuple):
    """The states of one word length."""

    parent: Ints
    letter: Ints
    flow: Floats
    path_labels: Bytes


def check_size(sample: Sample, method: Method) -> None:
    """Raise `TooLargeError` if the `method` graph of `sample` exceeds a limit. O(traces)."""
    if sample.lengths.max(initial=0) > MAX_TRACE_LENGTH:
        longest_index = int(sample.lengths.argmax())
        raise TooLargeError(
            f"this trace has {sample.lengths[longest_index]:,} symbols; "
            f"the limit is {MAX_TRACE_LENGTH:,}",
            sample.source,
            int(sample.lines[longest_index]),
        )
    lengths = sample.lengths[np.unique(sample.word_ids, return_index=True)[1]]
    factor_count = int((lengths * (lengths + 1) // 2).sum())
    if method == "interfix" and factor_count > MAX_FACTORS:
        raise TooManyFactorsError(
            f"the interfix graph would be built from {factor_count:,} factors and the limit is "
            f"{MAX_FACTORS:,}; the prefix tree alone can still be used",
            sample.source,
        )


def _check_memory(sample: Sample, state_count: int) -> None:
    """Raise `TooManyFactorsError` if learning on `state_count` states would exhaust memory.

    Long traces share few factors. Construction needs far less memory than learning, so it can run
    until this check fails.
    """
    from psutil import virtual_memory

    if state_count * BYTES_PER_STATE > (memory := virtual_memory().total):
        raise TooManyFactorsError(
            f"the interfix graph has over {memory // BYTES_PER_STATE:,} states, too many for "
            f"{memory / 2**30:.0f} GB of memory; the prefix tree alone can still be used",
            sample.source,
        )


def build_graph(
    sample: Sample, method: Method = "interfix", progress: Callable[[float], None] | None = None
) -> WordGraph:
    """Build the `method` graph of `sample`, with its frequencies.

    O(f log f) for f factors or prefixes of distinct words. `progress` receives the completed
    fraction and may raise to cancel.
    """
    if method not in STRUCTURE_NAMES:
        raise InputError(f"`method` must be {' or '.join(STRUCTURE_NAMES)}, got {method!r}")
    check_size(sample, method)
    side_count = 2 if method == "interfix" else 1
    word_states = np.zeros(sample.distinct_word_count, np.int32)
    root = np.full((side_count, 1), -1, np.int32)
    path_labels = np.bitwise_or.reduce(sample.labels, keepdims=True)
    levels = [_Level(root, root, np.zeros((side_count, 1)), path_labels)]
    state_count = 1
    for level, done in _iter_levels(sample, side_count, word_states):
        levels.append(level)
        state_count += len(level.path_labels)
        if method == "interfix" and state_count > MEMORY_CHECK_THRESHOLD:
            _check_memory(sample, state_count)
        checkpoint()
        if progress:
            progress(done)
    parent, letter, flow, path_labels = (
        np.concatenate(p, axis=-1) for p in zip(*levels, strict=True)
    )
    starts = np.cumsum([0, *(len(level.path_labels) for level in levels)])
    del levels
    graph = WordGraph(
        sample, method, parent, letter, flow, starts, path_labels, word_states[sample.word_ids]
    )
    for table in "edges", "labels", "frequency", "stops":  # precomputed: threads only read
        checkpoint()
        getattr(graph, table)
    return graph


def _group_equal_keys(keys: Longs) -> tuple[Longs, Longs]:
    """Group equal `keys`. Return one index for each group, in key order, and each key's group."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    member = np.empty(len(distinct), np.int64)
    member[inverse] = np.arange(len(keys))
    return member, inverse


def _iter_levels(
    sample: Sample, side_count: int, word_states: Ints
) -> Iterator[tuple[_Level, float]]:
    """Yield each level with the completed fraction, and fill in `word_states`.

    An occurrence is a start position in a distinct word. A node is a factor of one word: the
    paper's Algorithm 2 runs on each word's nodes separately. A state joins the nodes of equal
    factors.
    """
    k = len(sample.alphabet)
    _, traces, repeats = np.unique(sample.word_ids, return_index=True, return_counts=True)
    accepted = sample.count_label_by_word(Label.ACCEPTED) > 0
    rejected = sample.count_label_by_word(Label.REJECTED) > 0
    lengths = sample.lengths[traces]
    occurrences = lengths if side_count == 2 else np.minimum(lengths, 1)
    word = np.repeat(np.arange(len(traces)), occurrences)
    skipped = np.arange(len(word)) - np.repeat(np.cumsum(occurrences) - occurrences, occurrences)
    start = sample.offsets[traces][word] + skipped
    remaining_lengths = lengths[word] - skipped
    node_by_position = np.zeros(len(sample.letters) + 1, np.int64)
    node_by_position[start] = word
    node_state, node_flow = np.zeros(len(traces), np.int64), repeats.astype(np.float64)
    total, done = int(remaining_lengths.sum()), 0
    length, first_state = 0, 1

    while len(start):
        length += 1
        member, node = _group_equal_keys(
            node_by_position[start] * k + sample.letters[start + length - 1]
        )
        positions, word_indices = start[member], word[member]
        parents = np.stack(
            [node_by_position[positions], node_by_position[positions + (length > 1)]][:side_count]
        )
        letters = np.stack(
            [sample.letters[positions + length - 1], sample.letters[positions]][:side_count]
        )
        degree = np.bincount(parents.ravel(), minlength=len(node_flow))
        flows = node_flow[parents] / degree[parents]

        representatives, state = _group_equal_keys(node_state[parents[RIGHT]] * k + letters[RIGHT])
        path_labels = np.zeros(len(representatives), np.uint8)
        path_labels[state[accepted[word_indices]]] = Label.ACCEPTED
        path_labels[state[rejected[word_indices]]] |= np.uint8(Label.REJECTED)
        level = _Level(
            node_state[parents[:, representatives]].astype(np.int32),
            letters[:, representatives],
            np.stack([np.bincount(state, flow) for flow in flows]),
            path_labels,
        )
        node_state, node_flow = state + first_state, flows.sum(axis=0)
        is_whole_word = lengths[word_indices] == length
        word_states[word_indices[is_whole_word]] = node_state[is_whole_word]
        node_by_position[start] = node
        first_state += len(representatives)
        done += len(start)
        yield level, done / total
        is_unfinished = remaining_lengths > length
        start, word, remaining_lengths = (
            start[is_unfinished],
            word[is_unfinished],
            remaining_lengths[is_unfinished],
        )
