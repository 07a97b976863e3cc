import hashlib
import json
import random
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from smviz.core.errors import InputError
from smviz.formats.model_file import format_model
from smviz.learning.blue_fringe.learner import NO_STEP_LIMIT
from smviz.learning.blue_fringe.log import Override
from smviz.learning.kernel_loader import KernelLoader
from smviz.viewmodels.stepper import Stepper
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.workspace_file import compute_file_digest, read_workspace, write_workspace
from smviz.workspace.workspace_migration import FORMAT_VERSION
from smviz.workspace.workspace_writer import WorkspaceSnapshot

TESTS = Path(__file__).parents[1]
FIXTURES = {v: TESTS / f"workspaces/version_{v}.smviz" for v in range(1, FORMAT_VERSION + 1)}
CURRENT_FIXTURE = FIXTURES[FORMAT_VERSION]


def load_workspace(path):
    return read_workspace(path, KernelLoader())


def save_workspace(workspace, path):
    write_workspace(path, WorkspaceSnapshot(workspace))
    return path


def read_members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def iter_slots(node):
    """Yield the container and the key of every value nested in `node`."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from iter_slots(node[key])


@pytest.mark.parametrize("version", FIXTURES)
def test_fixture_opens_completely(version):
    assert json.loads(read_members(FIXTURES[version])["manifest.json"])["version"] == version
    workspace = load_workspace(FIXTURES[version])
    assert [configuration.name for configuration in workspace.configurations] == [
        "edsm",
        "frequency",
        "frequency, merge baa ~ ba at 5",
        "shallow.py",
        "edsm, 80 %, seed 3",
    ]
    assert (workspace.current_index, workspace.active_method) == (2, "interfix")
    run = workspace.configuration.runs["interfix"]
    baa, ba = run.graph.state((1, 0, 0)), run.graph.state((1, 0))
    assert run.overrides == (Override(5, "merge", baa, ba),)
    assert (run.annotations.current_step, run.annotations.bookmarks) == (6, {2, 5})
    assert run.annotations.node_offsets == {35: {ba: 12.5 - 3j}}
    assert (len(run.log), len(run.get_model())) == (9, 5)
    assert run.graph is workspace.configurations[0].runs["interfix"].graph
    split = workspace.configurations[-1]
    samples = split.sample, split.test_sets[0].sample, split.unsplit_sample
    assert list(map(len, samples)) == [16, 4, 20]
    assert split.test_sets[0].solution.tolist() == [0.1, 0.2, 0.3, 0.4]
    assert workspace.target.name == "(a|b)*ab(a|b)*"
    assert [workspace.target.automaton.accepts(w) for w in ((1, 0), (0, 1))] == [False, True]
    (heuristic,) = workspace.untrusted_heuristics
    assert "DISCOUNT" in heuristic.source
    (history,) = workspace.search_histories
    assert "".join(history[0].sentence) == "Start from one state."
    assert history[-1].score < history[0].score
    assert not workspace.has_unsaved_changes


def test_version_2_has_language_and_view_state():
    workspace = load_workspace(FIXTURES[2])
    source = workspace.language_source
    assert (source.expression, source.extra_symbols, source.syntax) == ("a+b", "c", "textbook")
    accepted = [source.automaton.accepts(word) for word in ("a", "b", "c", "ab")]
    assert accepted == [True, True, False, False]
    assert workspace.view_state == {"example": {"word": "λ", "zoom": 1.5, "states": [0, None]}}


def test_version_2_has_drawing_lecture_and_experiment():
    workspace = load_workspace(FIXTURES[2])
    assert [state.position for state in workspace.drawing.states] == [0, 120 + 40j]
    assert set(workspace.drawing.edges[0, 1]) == {"a", None}
    assert workspace.drawing.bends == {((0, 1), 30j)}
    (scene,) = workspace.lecture.scenes
    assert (workspace.lecture.title, scene.task) == ("Monoids", "Which is the zero?")
    assert scene.workspace.view_state == {"window": {"page": "monoid"}}
    assert scene.workspace.configuration.sample is workspace.configuration.sample
    assert (workspace.experiment.train_sizes, workspace.experiment.seed_count) == ((10,), 2)
    assert set(workspace.experiment_outcomes) == {run.key for run in workspace.experiment.runs}


def test_migration_from_version_1_only_adds_keys(tmp_path):
    expected = read_members(FIXTURES[1])
    actual = read_members(save_workspace(load_workspace(FIXTURES[1]), tmp_path / "w.smviz"))
    added_keys = {"version": 2, "view_state": {}, "language": None, "drawing": None}
    added_keys["lecture"] = {"title": "", "scenes": []}
    expected_manifest = json.loads(expected.pop("manifest.json")) | added_keys
    assert json.loads(actual.pop("manifest.json")) == expected_manifest
    assert actual == expected


def test_round_trip_preserves_members(tmp_path):
    path = save_workspace(load_workspace(CURRENT_FIXTURE), tmp_path / "w.smviz")
    assert read_members(path) == read_members(CURRENT_FIXTURE)


@pytest.mark.parametrize("kind", ["posix", "textbook", "automaton", "model", "search"])
def test_language_source_round_trip(tmp_path, kind):
    workspace = load_workspace(FIXTURES[1])
    if kind == "automaton":
        (tmp_path / "é.att").write_text("0 1 a\n1 0 b\n0\n", encoding="utf-8")
        expected = replace(LanguageSource.from_file(tmp_path / "é.att"), notices=("A notice.",))
        (tmp_path / "é.att").unlink()
    elif kind == "model":
        expected = LanguageSource.from_file(TESTS / "models/version_1.json")
    elif kind == "search":
        expected = LanguageSource.from_search_model(workspace.search_histories[0][-1].to_model())
    else:
        expected = LanguageSource.from_expression("a+b", "c", kind)
    workspace.language_source = expected
    actual = load_workspace(save_workspace(workspace, tmp_path / "w.smviz")).language_source
    for name in {field.name for field in fields(LanguageSource)} - {"automaton", "model"}:
        assert getattr(actual, name) == getattr(expected, name)
    assert actual.automaton.alphabet == expected.automaton.alphabet
    assert np.array_equal(actual.automaton.table, expected.automaton.table)
    assert np.array_equal(actual.automaton.accepting, expected.automaton.accepting)
    if expected.model is None:
        assert actual.model is None
    else:
        assert format_model(actual.model) == format_model(expected.model)


def test_snapshot_ignores_later_changes(tmp_path):
    workspace = load_workspace(CURRENT_FIXTURE)
    snapshot = WorkspaceSnapshot(workspace)
    workspace.view_state["example"]["states"].append(1)
    annotations = workspace.configuration.runs["interfix"].annotations
    annotations.bookmarks.add(1)
    annotations.node_offsets[35].clear()
    write_workspace(tmp_path / "w.smviz", snapshot)
    assert read_members(tmp_path / "w.smviz") == read_members(CURRENT_FIXTURE)


def test_file_digests_match_content(tmp_path):
    path = tmp_path / "w.smviz"
    assert compute_file_digest(path) is None
    written_digest = write_workspace(path, WorkspaceSnapshot(load_workspace(CURRENT_FIXTURE)))
    expected = hashlib.sha256(path.read_bytes()).hexdigest()
    assert {written_digest, compute_file_digest(path), load_workspace(path).file_digest} == {
        expected
    }


@pytest.mark.parametrize("version", FIXTURES)
def test_corrupted_file_is_rejected_or_intact(tmp_path, version):
    content = FIXTURES[version].read_bytes()
    path = tmp_path / "w.smviz"
    expected = read_members(save_workspace(load_workspace(FIXTURES[version]), path))
    rng = random.Random(0)
    rejected_count = 0
    for attempt in range(150):
        corrupted = bytearray(content)
        index = rng.randrange(len(content))
        stop = None if attempt % 5 == 0 else index + 1
        corrupted[index:stop] = [content[index] ^ rng.randrange(1, 256)]
        path.write_bytes(corrupted)
        try:
            save_workspace(load_workspace(path), path)
        except InputError as error:
            assert str(error).startswith(f"{path}: this workspace is damaged")
            rejected_count += 1
        else:
            assert read_members(path) == expected
    assert rejected_count > 75


def test_edited_manifest_is_rejected_or_usable(tmp_path):
    members = read_members(CURRENT_FIXTURE)
    rng = random.Random(1)
    numbers = [-1, 0, 3, 40, 10**12, 0.5]
    values = [None, *numbers, True, "", "x", "3.npy", "9.npy", "17.npy", [], {}, [[]]]
    rejected_count = 0
    for _ in range(400):
        manifest = json.loads(members["manifest.json"])
        node, key = rng.choice(list(iter_slots(manifest)))
        node[key] = rng.choice(values)
        edited = members | {"manifest.json": json.dumps(manifest)}
        try:
            workspace = load_workspace(write_members(tmp_path / "w.smviz", edited))
            for run in workspace.configuration.runs.values():
                stepper = Stepper(run)
                stepper.go_to_step(run.annotations.current_step)
                stepper.go_to_step(NO_STEP_LIMIT)
                assert stepper.learner.finished or stepper.error
            WorkspaceSnapshot(workspace)
        except InputError:
            rejected_count += 1
    assert 200 < rejected_count < 400


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": FORMAT_VERSION + 1}, f"has version {FORMAT_VERSION + 1}"),
        ({"version": 0}, "damaged"),
        ({"view_state": []}, "damaged"),
        ({"view_state": {"example": 1}}, "damaged"),
        ({"language": {}}, "damaged"),
    ],
)
def test_invalid_manifest_is_rejected(tmp_path, changes, message):
    members = read_members(CURRENT_FIXTURE)
    members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | changes)
    with pytest.raises(InputError, match=message):
        load_workspace(write_members(tmp_path / "w.smviz", members))


def test_pickled_array_is_rejected(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    members = read_members(CURRENT_FIXTURE) | {"0.npy": (tmp_path / "objects.npy").read_bytes()}
    with pytest.raises(InputError, match="damaged"):
        load_workspace(write_members(tmp_path / "w.smviz", members))
