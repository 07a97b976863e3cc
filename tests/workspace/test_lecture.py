import json
from zipfile import ZipFile

import pytest

from smviz import InputError, Sample
from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run_configuration import RunConfiguration
from smviz.workspace.workspace import Lecture, LectureScene, Workspace
from smviz.workspace.workspace_file import read_workspace, write_workspace
from smviz.workspace.workspace_writer import WorkspaceSnapshot


@pytest.fixture
def workspace():
    sample = Sample.from_words(["", "ab"], ["a"])
    workspace = Workspace([RunConfiguration.from_sample(sample, "t", "", KernelLoader())])
    scenes = []
    for step, expression in enumerate(["a*", "b*"]):
        workspace.configuration.runs["prefix"].annotations.current_step = step
        workspace.language_source = LanguageSource.from_expression(expression)
        scenes.append(LectureScene(expression, "note\nλ", "task", workspace.create_copy()))
    workspace.lecture = Lecture("Week 1", tuple(scenes))
    return workspace


def test_scenes_keep_their_state_and_share_their_sample_in_the_file(workspace, tmp_path):
    write_workspace(path := tmp_path / "w.smviz", WorkspaceSnapshot(workspace))
    opened = read_workspace(path, KernelLoader())
    assert opened.lecture.title == "Week 1" and not opened.has_unsaved_changes
    for step, scene in enumerate(opened.lecture.scenes):
        configuration = scene.workspace.configuration
        assert (scene.note, scene.task) == ("note\nλ", "task")
        assert scene.workspace.language_source.expression == scene.title == ["a*", "b*"][step]
        assert configuration.runs["prefix"].annotations.current_step == step
        assert configuration.sample is opened.configuration.sample


@pytest.mark.parametrize("damage", [{"title": 1}, {"workspace": {}}, {"note": None}], ids=str)
def test_damaged_scene_is_refused(workspace, tmp_path, damage):
    write_workspace(tmp_path / "w.smviz", WorkspaceSnapshot(workspace))
    with ZipFile(tmp_path / "w.smviz") as source, ZipFile(tmp_path / "x.smviz", "w") as copy:
        members = {name: source.read(name) for name in source.namelist()}
        manifest = json.loads(members["manifest.json"])
        manifest["lecture"]["scenes"][1] |= damage
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            copy.writestr(name, content)
    with pytest.raises(InputError, match="damaged"):
        read_workspace(tmp_path / "x.smviz", KernelLoader())


def test_scenes_move_as_a_block():
    assert Lecture("", tuple("abcde")).move_scenes([0, 3], 1).scenes == tuple("badce")
