import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from smviz.cli.main import main
from tests.cli.runner import ROOT, run_cli


@pytest.mark.parametrize("line, path", [("", None), ("t.txt", "t.txt")])
def test_no_command_opens_window(monkeypatch, line, path):
    opened = []
    app = SimpleNamespace(run_application=lambda path: opened.append(path) or 7)
    monkeypatch.setitem(sys.modules, "smviz.qt.app", app)
    assert (run_cli(line).exit_code, opened) == (7, [path])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("platform", ["", "none-such"])
def test_window_without_display(platform):
    env = os.environ | {"DISPLAY": "", "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": platform}
    command = [sys.executable, "-m", "smviz"]
    process = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=env)
    assert process.returncode == 1 and process.stderr.endswith("`smviz learn` needs none\n")


@pytest.mark.parametrize(
    "line, forbidden_modules",
    [
        ("--help", {"numpy", "PySide6"}),
        ("learn t.txt -o m.json", {"numba", "scipy", "networkx", "PySide6", "rich"}),
    ],
)
def test_lazy_imports(line, forbidden_modules):
    command = [sys.executable, "-X", "importtime", "-m", "smviz", *line.split()]
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "cp1252"}
    log = subprocess.run(command, capture_output=True, check=True, env=env).stderr.decode()
    imported = {row.split("|")[-1].strip().split(".")[0] for row in log.splitlines()}
    assert "click" in imported and not imported & forbidden_modules


def test_command_help_does_not_import_numpy():
    code = """
import sys
from smviz.cli.main import main
for name in main.commands:
    main([name, "--help"], standalone_mode=False)
sys.exit("numpy" in sys.modules)
"""
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=ROOT)
    assert (process.returncode, process.stdout.count(b"Usage:")) == (0, len(main.commands))
