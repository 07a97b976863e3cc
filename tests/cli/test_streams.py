import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.runner import AB_STAR, ROOT, get_error, get_report


def run_process(*arguments, stdout=subprocess.PIPE):
    """Run `python -m smviz` with a stream encoding that has no λ."""
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "smviz", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env)


def test_redirected_output_is_utf8():
    assert "λ" in run_process("inspect", "--regex", "(ab)*").stdout.decode()
    assert "λ.txt" in run_process("learn", "λ.txt").stderr.decode()
    assert "“language”" in run_process("generate", "--help").stdout.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_full_stdout():
    with Path("/dev/full").open("w") as full_device:
        process = run_process("learn", "t.txt", stdout=full_device)
    assert (process.returncode, process.stderr) == (1, b"Error: no space left on device\n")


@pytest.mark.parametrize("line", ["learn t.txt", "--help"])
def test_closed_pipe_is_silent(line):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with os.fdopen(write_descriptor) as closed_pipe:
        process = run_process(*line.split(), stdout=closed_pipe)
    assert (process.returncode, process.stderr) == (1, b"")


@pytest.mark.parametrize("regex", ["a*b*", "<%PATH%>", "<$PATH>"])
def test_arguments_are_not_expanded(regex):
    Path("about.txt").touch()
    assert json.loads(run_process("inspect", "--regex", regex, "--json").stdout)["source"] == regex


@pytest.mark.skipif(os.name != "nt", reason="other systems' shells expand wildcards")
def test_inspect_expands_file_wildcards():
    names = ["x[1]a.att", "x[1]b.att"]
    for name in names:
        Path(name).write_text("0 0 a\n0\n")
    assert [report["source"] for report in get_report("inspect x[1]*.att")] == names
    assert "y*.att" in get_error("inspect y*.att")


@pytest.mark.skipif(os.name != "posix", reason="only a POSIX shell closes a standard descriptor")
@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("learn {0} <&- 2>&-", 0, "18 states became 6"),
        ("learn {0} >&-", 0, ""),
        ("export {0} -o {1}/o.svg <&- 2>&-", 0, "Saved"),
        ("check {0} - <&-", 1, "standard input: the file is empty"),
    ],
)
def test_closed_file_descriptors(tmp_path, line, status, expected):
    line = line.format(*map(shlex.quote, map(str, (AB_STAR, tmp_path))))
    command = f"{shlex.quote(sys.executable)} -m smviz {line}"
    process = subprocess.run(command, shell=True, capture_output=True, text=True, cwd=ROOT)
    assert process.returncode == status and expected in process.stdout + process.stderr
