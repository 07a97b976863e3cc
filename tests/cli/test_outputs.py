import errno
import os
from itertools import count
from pathlib import Path

import pytest

from smviz import Learner
from smviz.cli.inputs import InputReader
from smviz.cli.main import main
from tests.cli.runner import get_error, read_files, run_cli

WRITING_COMMANDS = [
    ("learn t.txt -o out.json", "out.json"),
    ("learn t.txt -o out.att", "out.att"),
    ("learn t.txt -o out.att", "out.syms"),
    ("export t.txt -o out.tex", "out.tex"),
    ("compare t.txt --order paper --order rpni --shrink out.txt", "out.txt"),
    ("generate --regex ab --up-to 2 -o out.txt", "out.txt"),
    ("generate --regex (ab)* --teaching -o out.txt", "out.txt"),
    ("generate --regex (a|b)*a -o .", "language_TestLA.txt"),
    ("homework --regex (ab)* -n 1 -o .", "sheet_1.txt"),
]


@pytest.mark.parametrize(("line", "name"), WRITING_COMMANDS)
def test_existing_file_is_rejected_before_input_is_read(monkeypatch, line, name):
    Path(name).write_text("hand-written")
    before = read_files()
    monkeypatch.setattr(InputReader, "read_training_sample", None)
    monkeypatch.setattr(InputReader, "load_language", None)
    message = get_error(line)
    assert message.startswith(f"{name}: ") and message.endswith("; add --force to replace it")
    assert read_files() == before


@pytest.mark.parametrize(("line", "name"), WRITING_COMMANDS)
def test_force_replaces_existing_file(qapp, line, name):
    Path(name).write_text("hand-written")
    assert run_cli(line, "--force").exit_code == 0
    assert Path(name).read_bytes() != b"hand-written"


def test_every_writing_command_has_force():
    for command in main.commands.values():
        names = {param.name for param in command.params}
        assert ("force" in names) == bool(names & {"output", "shrink", "generators"}), command.name


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("learn in.att -o ./in.att", "in.att"),
        ("learn t.txt --test in.dot -o in.dot", "in.dot"),
        ("learn t.txt --test t.txt --solution in.json -o in.json", "in.json"),
        ("learn t.txt --rejected in.syms -o in.att", "in.syms"),
        ("export in.tex -o in.tex", "in.tex"),
        ("compare t.txt --order paper --order rpni --target in.att --shrink in.att", "in.att"),
        ("compare t.txt --heuristic edsm --heuristic in.py --shrink in.py", "in.py"),
        ("generate in.att --up-to 1 -o in.syms", "in.syms"),
        ("generate x_Dev.txt --name x -o .", "x_Dev.txt"),
        ("homework sheet_1.txt -n 1 -o .", "sheet_1.txt"),
    ],
)
@pytest.mark.parametrize("force", ["", "--force"])
def test_output_never_replaces_input(line, name, force):
    Path(name).write_text("hand-written")
    before = read_files()
    assert get_error(f"{line} {force}").endswith("the output would replace an input file")
    assert read_files() == before


def test_file_created_during_learning_is_preserved():
    Path("h.py").write_text(
        "import pathlib\npathlib.Path('m.json').write_text('other')\n"
        "def score(pairs):\n    return 1\n"
    )
    assert "--force" in get_error("learn t.txt --heuristic h.py -o m.json")
    assert Path("m.json").read_text() == "other"


def simulate_full_disk(monkeypatch, write_count=0):
    counter = count()

    def fake_fsync(_):
        if next(counter) >= write_count:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fake_fsync)


@pytest.mark.parametrize(
    ("line", "change", "write_count"),
    [
        ("generate --regex (a|b)*a -o out --force", "--seed 1", 3),
        ("homework --regex (ab)* -n 1 -o out --force", "--seed 1", 3),
        ("export t.txt -o o.svg --force", "--theme dark", 0),
    ],
)
def test_full_disk_preserves_existing_files(monkeypatch, qapp, line, change, write_count):
    assert run_cli(line).exit_code == 0
    before = read_files()
    simulate_full_disk(monkeypatch, write_count)
    assert "no space left" in get_error(f"{line} {change}")
    assert read_files() == before


def test_report_is_printed_after_write_error(monkeypatch):
    simulate_full_disk(monkeypatch)
    result = run_cli("learn t.txt -o m.json")
    assert result.exit_code == 1 and "m.json: the file cannot be written" in result.stderr
    assert "18 states became 6" in result.stdout and "Saved" not in result.stdout


def test_read_only_directory_fails_before_learning(monkeypatch):
    def raise_read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "touch", raise_read_only)
    monkeypatch.delattr(Learner, "run")
    assert get_error("learn t.txt -o m.json").endswith("cannot be written: read-only file system")
