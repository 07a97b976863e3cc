"""The traces of a sample, grouped by word and label."""

import numpy as np

from smviz.core.arrays import Bools, Longs
from smviz.core.sample import Label, Sample

LABEL_SYMBOLS = {Label.ACCEPTED: "+", Label.REJECTED: "−", Label.UNLABELLED: "?"}


class TraceGroups:
    """The groups are ordered by decreasing size, and then by their first trace."""

    def __init__(self, sample: Sample) -> None:
        keys = sample.word_ids * len(Label) + sample.labels
        traces, key_counts = np.arange(len(sample)), np.bincount(keys)
        first_by_key = np.full(len(key_counts), len(sample))
        np.minimum.at(first_by_key, keys, traces)
        first_traces = traces[first_by_key[keys] == traces]
        order = np.argsort(-key_counts[keys[first_traces]], kind="stable")
        self.first_traces: Longs = first_traces[order]
        self.counts: Longs = key_counts[keys[self.first_traces]]
        group_by_key = np.zeros(len(key_counts), np.int64)
        group_by_key[keys[self.first_traces]] = np.arange(len(order))
        self.group_by_trace: Longs = group_by_key[keys]

    def __len__(self) -> int:
        return len(self.counts)

    def select_groups(self, trace_mask: Bools) -> Bools:
        """Return the mask of the groups that have a trace in `trace_mask`."""
        return np.bincount(self.group_by_trace[trace_mask], minlength=len(self)) > 0
