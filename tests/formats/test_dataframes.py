import numpy as np
import pytest

import smviz
from smviz import InputError, Label, Sample

pandas = pytest.importorskip("pandas")
ACCEPTED, REJECTED, UNLABELLED = Label.ACCEPTED, Label.REJECTED, Label.UNLABELLED


def list_traces(sample):
    return [tuple(sample.get_trace(index)[:2]) for index in range(len(sample))]


def read_columns(columns, **options):
    return list_traces(smviz.from_dataframe(pandas.DataFrame(columns), **options))


@pytest.mark.parametrize(
    "words",
    [
        ["", "ab", "b"],
        [[" ", "a b"], ["λ"], ["#", ""]],
        [["open"], ["close"], []],
        [[10, 2], [1], [0]],
    ],
)
def test_sample_round_trips(words):
    sample = Sample.from_words(*([word] for word in words))
    assert list_traces(smviz.from_dataframe(sample.to_dataframe())) == list_traces(sample)


@pytest.mark.parametrize(
    "labels",
    [
        [True, False, None],
        [1, 0, np.nan],
        ["accept", "reject", ""],
        pandas.array([True, False, pandas.NA]),
        pandas.Categorical(["yes", "no", None]),
    ],
)
@pytest.mark.parametrize(
    "words", [["ab", None, "b"], ["a b", "λ", "b"], [np.array(["a", "b"]), (), ["b"]]]
)
def test_reads_row_for_each_trace(words, labels):
    expected = [(("a", "b"), ACCEPTED), ((), REJECTED), (("b",), UNLABELLED)]
    assert read_columns({"id": [7, 8, 9], "word": words, "label": labels}) == expected


def test_reads_named_columns_and_counts():
    columns = {0: ["x;y", "y"], 1: [1, 0], "n": [2, 1]}
    options = {"symbol_column": 0, "label_column": 1, "count_column": "n", "symbol_separator": ";"}
    assert read_columns(columns, **options) == [(("x", "y"), ACCEPTED)] * 2 + [(("y",), REJECTED)]


def test_reads_events_in_time_order():
    columns = {
        "case:concept:name": [1, 2, 1],
        "concept:name": ["pay bill", "order", "order"],
        "time:timestamp": pandas.to_datetime(["2024-01-03", "2024-01-02", "2024-01-01"], utc=True),
    }
    assert read_columns(columns) == [(("order", "pay bill"), UNLABELLED), (("order",), UNLABELLED)]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"word": []}, {}, "DataFrame: there are no rows"),
        ({"x": ["a"]}, {}, "DataFrame: no header names a column"),
        ({"word": ["a"]}, {"label_column": "y"}, "there is no column “y”"),
        ({"word": ["a", "b"], "label": [1, 7]}, {}, "DataFrame, line 2: “7” is not a label"),
        ({"word": ["a", "b"], "ok": [True, False]}, {}, "may hold the labels"),
        ({"word": [101, 11]}, {}, "dtype=str"),
        ({"word": [["a"], "b"]}, {}, "line 2: expected a list"),
        ({"word": ["a"], "t": [1]}, {"time_column": "t"}, "`time_column` does not apply"),
    ],
)
def test_rejects_invalid_frame(columns, options, message):
    with pytest.raises(InputError, match=message):
        read_columns(columns, **options)


def test_learns_from_frame_and_logs_words():
    run = smviz.learn(pandas.DataFrame({"word": ["", "ab", "bb"], "label": [1, 1, 0]}))
    log = run.to_dataframe()
    assert list(log.blue) == ["b", "ab", "bb", "a"]
    assert list(log[log.action == "merge"].red) == ["λ", "b"]
    assert list(log.states_left) == [5, 4, 3, 3]
    edges = run.model().to_dataframe().set_index(["source", "side", "symbol"])
    assert list(edges.loc["a", "right", "b"][["target", "target_label"]]) == ["λ", "accepted"]
    assert edges.flow.sum() == pytest.approx(run.model().edges.flow.sum())
