import errno
import json
import os
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import smviz
from smviz import Alergia, InputError, Label, Sample, Settings, Trace, load_model, save_model

VERSION_1 = Path(__file__).parents[1] / "models/version_1.json"


def are_equal(a, b):
    if isinstance(a, np.ndarray):
        return a.dtype == b.dtype and a.tobytes() == b.tobytes()
    return all(map(are_equal, a, b)) if isinstance(a, tuple) else a == b


@st.composite
def draw_models(draw):
    symbols = st.sampled_from(draw(st.lists(st.text(max_size=3), min_size=1, max_size=3)))
    words = st.lists(symbols, max_size=5).map(tuple)
    rows = draw(st.dictionaries(words, st.sampled_from(Label), min_size=1, max_size=8))
    method = draw(st.sampled_from(["prefix", "interfix"]))
    alergia = draw(st.sampled_from([None, Alergia(1), smviz.AUTHORS_ALERGIA]))
    graph = smviz.build_graph(Sample.from_traces(Trace(*row) for row in rows.items()), method)
    return smviz.Learner(graph, Settings(alergia=alergia)).seek(draw(st.integers(0, 9))).model()


@given(draw_models())
def test_model_round_trip(tmp_path_factory, model):
    path = tmp_path_factory.getbasetemp() / "round_trip.json"
    save_model(model, path)
    loaded = load_model(path)
    for field in fields(model):
        assert are_equal(getattr(model, field.name), getattr(loaded, field.name)), field.name


def test_load_version_1():
    model = load_model(VERSION_1)
    assert [model.name(state) for state in range(len(model))] == ["λ", "a", "b"]
    assert model.settings == Settings("edsm", "alergia", "paper", Alergia(0.05, 2))
    assert [model.accepts(word) for word in ("", "ab", "bb")] == [True, True, False]
    assert model.cayley.verdict.kind == "contradictory"


@pytest.mark.parametrize(
    "key_path, value, message",
    [
        (["version"], 2, "version 2.*update smviz"),
        (["version"], 0, "no version 0"),
        (["format"], "other", "not a saved smviz model"),
        (["method"], "search", "no method"),
        (["alphabet"], ["a", "a"], "listed twice"),
        (["settings", "heuristic"], "luck", "no heuristic"),
        (["settings", "alergia", "alpha"], 7, "alpha"),
        (["states", "name"], [[0], [], [1]], "first state"),
        (["states", "name"], [[], [1], [0]], "shortlex"),
        (["states", "name", 2], [2], "“name”"),
        (["states", "label"], [1], "differ in length"),
        (["states", "label", 0], 3, "“label”"),
        (["states", "stops", 0], float("nan"), "finite"),
        (["states", "stops", 0], 9, "sum"),
        (["edges", "target", 0], 3, "“target”"),
        (["edges", "target", 0], 0.5, "“target”"),
        (["edges", "action", 0], 1, "two with one action"),
    ],
)
def test_inconsistent_files_are_refused(tmp_path, key_path, value, message):
    node = document = json.loads(VERSION_1.read_text())
    for key in key_path[:-1]:
        node = node[key]
    node[key_path[-1]] = value
    (path := tmp_path / "m.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message) as caught:
        load_model(path)
    assert caught.value.source == str(path)


def iter_mutations(node):
    """Yield copies of `node` in which one value, at any depth, is missing or has another type."""
    yield from (None, True, -1, 10**400, "x", [], {})
    if isinstance(node, dict):
        for key, value in node.items():
            yield {other: node[other] for other in node if other != key}
            yield from (node | {key: changed} for changed in iter_mutations(value))
    elif isinstance(node, list) and node:
        yield from ([*node[:-1], changed] for changed in iter_mutations(node[-1]))


def test_mutation_raises_only_input_error(tmp_path):
    for document in iter_mutations(json.loads(VERSION_1.read_text())):
        (path := tmp_path / "m.json").write_text(json.dumps(document))
        try:
            model = load_model(path)
        except InputError:
            continue
        assert smviz.evaluate(model, Sample.from_words(["ab"])).perplexity == 1


@pytest.mark.parametrize(
    "content, message",
    [
        (VERSION_1.read_bytes()[:80], "line 5: .*truncated"),
        (b"", "empty"),
        (b"\x89PNG\xff", "not a saved"),
        (b"1 1\n1 0\n", "not a saved"),
    ],
)
def test_other_files_are_refused(tmp_path, content, message):
    (path := tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_read_sample_identifies_model():
    with pytest.raises(InputError, match="a saved smviz model, not a file of traces"):
        smviz.read_sample(VERSION_1)


def test_failed_write_preserves_directory(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match="no space left"):
        save_model(load_model(VERSION_1), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_links_and_permissions(tmp_path):
    (path := tmp_path / "m.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(path)
    save_model(load_model(VERSION_1), link)
    assert link.is_symlink()
    assert (len(load_model(path)), path.stat().st_mode & 0o777) == (3, 0o600)
