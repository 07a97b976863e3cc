"""Tests of every reader on alternative encodings, layouts and corrupted files."""

import json
import random
import struct
import unicodedata
import zipfile
from pathlib import Path

import pytest

import smviz
from smviz import InputError, TooLargeError
from smviz.formats import text
from smviz.formats.model_file import format_model
from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.workspace_file import read_workspace

TESTS = Path(__file__).parents[1]
WORKSPACE = TESTS / "workspaces/version_1.smviz"
ATT = "0\t1\ta\ta\n1\t0\té\té\n0\n"
MODEL = format_model(smviz.learn(smviz.Sample.from_words(["aé", ""], ["a"])).model())


def write_file(directory, name, content):
    (path := directory / name).write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return path


def read_words(path):
    sample = smviz.read_sample(path)
    return [sample.get_trace(i).symbols for i in range(len(sample))]


@pytest.mark.parametrize(
    "content",
    [
        unicodedata.normalize("NFD", ATT),
        ATT.replace("\n", "\r\n").encode("cp1252"),
        ATT.encode("utf-16"),
        "My automaton\n\nfrom\tto\tin\tout\n" + ATT,
        "# 2 states\n0;1;a;a\n1;0;é;é\n;;;\n0;;;\n",
        "0, 1, a\n1, 0, é\n0\n",
        '"0"\t"1"\t"a"\t"a"\n"1"\t"0"\t"é"\t"é"\n"0"\n',
    ],
)
def test_att_files(tmp_path, content):
    language = smviz.read_language(write_file(tmp_path, "a.att", content))
    assert language.alphabet.symbols == ("a", "é")
    assert smviz.shortest_difference(language, smviz.from_regex("(aé)*")) is None


@pytest.mark.parametrize("first", ["start=1", "O 1 a a"])
def test_line_with_digit_is_not_title(tmp_path, first):
    with pytest.raises(InputError, match="line 1: expected an arc"):
        smviz.read_language(write_file(tmp_path, "a.att", f"{first}\n{ATT}"))


def test_model_encodings(tmp_path):
    literal = json.dumps(json.loads(MODEL), ensure_ascii=False, indent=1)
    for content in literal.encode("cp1252"), f"// mine\n```json\n{literal}\n```".encode("utf-16"):
        assert format_model(smviz.load_model(write_file(tmp_path, "m.json", content))) == MODEL


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("+ é e\u0301\n", [("é", "é")]),
        ("+ a b,\n- b,\n+,\n", [("a", "b"), ("b",), ()]),
        ("+ a ;\n- ;\n", [("a", ";"), (";",)]),
        ("+ a; b;\n- b;\n", [("a;", "b;"), ("b;",)]),
        ("+ a,\n- b\n", [("a",), ("b",)]),
    ],
)
def test_symbols_and_padding(tmp_path, content, expected):
    assert read_words(write_file(tmp_path, "t.txt", content)) == expected


def test_non_trace_file_type_is_reported(tmp_path):
    with pytest.raises(InputError, match="is an automaton"):
        read_words(write_file(tmp_path, "a.att", "0 1 a\n1 0 b\n0\n"))
    with pytest.raises(InputError, match="is a workspace"):
        read_words(WORKSPACE)


def test_size_limit_exempts_saved_model(tmp_path, monkeypatch):
    path = write_file(tmp_path, "m.json", MODEL)
    monkeypatch.setattr(text, "MAX_BYTES", len(MODEL))
    assert len(smviz.read_language(path))
    monkeypatch.setattr(text, "MAX_BYTES", len(MODEL) - 1)
    assert format_model(smviz.load_model(path)) == MODEL
    for read in smviz.read_language, smviz.read_solution, smviz.read_sample:
        with pytest.raises(TooLargeError, match=r"m\.json"):
            read(path)


def test_workspace_size_limit(tmp_path):
    data = bytearray(WORKSPACE.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 4_000_000_000)
    with pytest.raises(TooLargeError, match="over 2 GB"):
        read_workspace(write_file(tmp_path, "w.smviz", bytes(data)), KernelLoader())


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"}", b"{"), (b"'<i4'", b"',i4'"), (b"), }" + b" " * 14, b"99999999999999), }")],
)
def test_workspace_with_corrupt_array(tmp_path, old, new):
    with (
        zipfile.ZipFile(WORKSPACE) as original,
        zipfile.ZipFile(tmp_path / "w.smviz", "w") as damaged,
    ):
        for name in original.namelist():
            data = original.read(name)
            damaged.writestr(name, data.replace(old, new, 1) if name == "0.npy" else data)
    with pytest.raises(InputError, match="damaged"):
        read_workspace(tmp_path / "w.smviz", KernelLoader())


PIECES = [*'01+-ab,;|:#"[]{}()<>‹›\\*. \t\n\x1f\xa0²\u0301λ', "", "", "9" * 30, "inf", "null", "->"]


def iter_mutated_copies(original, count=150):
    rng = random.Random(0)
    for _ in range(count):
        index = rng.randrange(len(original))
        yield original[:index] + rng.choice(PIECES) + original[index + rng.randrange(3) :]


def check_step_file(path):
    graph = smviz.build_graph(smviz.Sample.from_words(["ab", ""], ["a"]))
    return smviz.check_steps(graph, path.read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "original", "read"),
    [
        ("a.att", ATT, smviz.read_language),
        ("a.att", "0,1,a\n1,0,<eps>\n1,,\n", smviz.read_language),
        ("m.json", MODEL, smviz.load_model),
        ("s.txt", "3\n0.5\n0.25\n1e-05\n", smviz.read_solution),
        ("r.txt", "(a|<b>)*[a-d]{2,3}.", lambda path: smviz.from_regex(path.read_text("utf-8"))),
        ("s.txt", "1. promote a; merge(ab, λ)\nb -> a (score 2)", check_step_file),
    ],
    ids=["att", "att as csv", "model", "solution", "expression", "steps"],
)
def test_mutation_raises_only_input_error(tmp_path, name, original, read):
    results = []
    for content in iter_mutated_copies(original):
        try:
            results.append(read(write_file(tmp_path, name, content)))
        except InputError as error:
            assert error.cause and "\n" not in error.cause.rstrip(), content
    assert results


@pytest.mark.parametrize("name", ["word_symbols.txt", "accents.txt", "one_row_an_event.csv"])
def test_mutated_traces_round_trip(tmp_path, name):
    for content in iter_mutated_copies((TESTS / "inputs" / name).read_text("utf-8"), 80):
        try:
            sample = smviz.read_sample(path := write_file(tmp_path, name, content))
            smviz.write_sample(sample, tmp_path / "copy.txt", overwrite=True)
        except InputError:
            continue
        assert read_words(tmp_path / "copy.txt") == read_words(path), content
