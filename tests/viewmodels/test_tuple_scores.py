import csv

import numpy as np

import smviz
from smviz.learning.kernel_loader import KernelLoader
from smviz.viewmodels.timeline import STEP_COLUMNS, TimelineBuilder
from smviz.workspace.run_configuration import RunConfiguration


def score(pairs):
    return (0.5, len(pairs))


def test_step_rows_show_whole_tuple():
    sample = smviz.some_words(smviz.from_regex("(a|b)*ab(a|b)*"), 20, 6, seed=4)
    configuration = RunConfiguration.from_sample(sample, "sample", "", KernelLoader(), ("prefix",))
    run = configuration.replace_settings(smviz.Settings(score)).runs["prefix"]
    run.get_model()
    timeline = TimelineBuilder(run, None, None).build_timeline()
    indices = np.flatnonzero(timeline.merge_mask)
    expected = [f"(0.5, {count})" for count in timeline.folded_counts[indices]]
    column = STEP_COLUMNS.index("Score")
    assert len(set(expected)) > 1
    assert [timeline.format_row(index)[column] for index in indices.tolist()] == expected
    _, *rows = csv.reader(timeline.format_csv(indices).splitlines())
    assert [row[column] for row in rows] == expected
