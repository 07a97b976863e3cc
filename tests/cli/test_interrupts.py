import os
import subprocess
import sys
from pathlib import Path

import pytest

from smviz import Learner
from tests.cli.runner import AB_STAR, ROOT, read_files, run_cli


def test_interrupt_during_learning(monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Learner, "advance", raise_interrupt)
    result = run_cli("learn t.txt -o m.json")
    assert (result.exit_code, result.stdout, result.stderr) == (130, "", "Interrupted.\n")
    assert not Path("m.json").exists()


def test_interrupt_during_write(monkeypatch):
    def raise_interrupt(_):
        raise KeyboardInterrupt

    Path("m.json").write_text("old")
    before = read_files()
    monkeypatch.setattr(os, "fsync", raise_interrupt)
    result = run_cli("learn t.txt -o m.json --force")
    assert (result.exit_code, result.stderr, read_files()) == (130, "Interrupted.\n", before)


_INTERRUPTED_RUN = """
import signal, sys
from smviz.cli import interrupts, main
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupts.CLEANUP_TIMEOUT = 0.1
main.main(["learn", sys.argv[1], "--heuristic", sys.argv[2]])
"""
_SUPPRESS_SIGINT = (
    "try: os.kill(os.getpid(), signal.SIGINT); time.sleep(60)\nexcept KeyboardInterrupt: "
)


@pytest.mark.skipif(
    os.name != "posix", reason="on Windows, os.kill terminates instead of sending SIGINT"
)
@pytest.mark.parametrize("code", [_SUPPRESS_SIGINT + "time.sleep(60)", "import suppressor"])
def test_sigint_ends_code_that_suppresses_it(tmp_path, code):
    imports = f"import os, signal, sys, time; sys.path.append({str(tmp_path)!r})\n"
    Path("suppressor.py").write_text(imports + _SUPPRESS_SIGINT + "os._exit(9)")
    (heuristic := tmp_path / "h.py").write_text(imports + code)
    command = [sys.executable, "-c", _INTERRUPTED_RUN, AB_STAR, heuristic]
    process = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (process.returncode, process.stderr) == (130, "Interrupted.\n")
