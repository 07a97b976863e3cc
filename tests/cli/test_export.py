import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from smviz.cli.export import THEME_NAMES, VIEWS
from smviz.drawing import graphviz, graphviz_child
from smviz.drawing.palette import THEMES
from smviz.exporting.figures import ViewName
from tests.cli.runner import INPUTS, run_cli

pytestmark = pytest.mark.usefixtures("qapp")


def test_suffix_selects_format(tmp_path):
    assert get_args(ViewName) == VIEWS and tuple(THEMES) == THEME_NAMES
    starts = {"svg": b"<svg", "pdf": b"%PDF", "png": b"\x89PNG", "tex": b"\\doc", "html": b"<!DOC"}
    for suffix, start in starts.items():
        assert run_cli(f"export t.txt -o y.{suffix}").exit_code == 0
        content = (tmp_path / f"y.{suffix}").read_bytes()
        assert content.startswith(start)
    assert content.count(b"<section>") == 7 + 11
    assert run_cli("export --regex (ab)* --view egg-box -o egg_box.svg").exit_code == 0


@pytest.mark.parametrize(
    "options, expected, unexpected",
    [
        ("construction", "bab = b", "Rees"),
        ("construction --step 6", "bb = aa", "bab = b"),
        ("groups", "Rees matrix of J2", "Relation"),
        ("order", "ba", "Rees"),
        ("classes", "✓ star-free (SF)", "✕ star-free (SF)"),
    ],
)
def test_algebra_views(options, expected, unexpected):
    assert run_cli(f"export --regex (ab)* -o o.svg --view {options}").exit_code == 0
    svg = Path("o.svg").read_text("utf-8")
    assert f">{expected}<" in svg and unexpected not in svg


def test_automaton_options():
    Path("x.txt").write_text("+ x\n" * 5 + "+ yx\n- y\n- xx\n- xy\n-\n")
    line = "export x.txt -o o.tex --view automaton --hide-sink --min-frequency 3 --theme print"
    assert run_cli(line).exit_code == 0
    tex = Path("o.tex").read_text("utf-8")
    assert tex.count(r"\node[state") == 2 and r"\rmfamily" in tex
    assert "] {x}" in tex and "] {y}" not in tex


@pytest.mark.parametrize(
    "line, message",
    [
        ("export -o y.svg", "either"),
        ("export absent.txt -o y.svg", "no such file"),
        ("export --regex a -o y.pdf --steps all", "has no run"),
        ("export t.txt -o y.svg --hide-sink", "no sink"),
        ("export --regex a -o y.svg --view order --hide-sink", "no sink"),
        ("export --regex a -o y.pdf --view construction --steps 1-2", "takes one step"),
        ("export --regex a -o y.svg --view automaton --min-frequency 2", "no transition freq"),
    ],
)
def test_invalid_arguments(tmp_path, line, message):
    result = run_cli(line)
    assert result.exit_code in (1, 2) and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t.txt"]


def test_run_without_steps_has_result_slide():
    Path("x.txt").write_text("+\n")
    assert run_cli("export x.txt -o o.html").stdout.startswith("Saved o.html: 2 slides\n")
    assert "Error: there is no step 1" in run_cli("export x.txt -o o.svg --step 1").stderr


def test_html_preserves_accents():
    Path("x.txt").write_bytes((INPUTS / "accents.txt").read_bytes())
    run_cli("export x.txt -o o.html --method prefix")
    page = Path("o.html").read_text("utf-8")
    assert 'charset="utf-8"' in page and all(f">·{symbol}<" in page for symbol in "aàéǎ")


@pytest.mark.parametrize("child", ["import time; time.sleep(60)", "input()", None])
def test_layout_process_failure(monkeypatch, child):
    started, popen = [], subprocess.Popen

    def start_process(_, **options):
        started.append(popen([sys.executable, "-c", child] if child else ["./none"], **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", start_process)
    monkeypatch.setattr(graphviz, "LAYOUT_TIMEOUT_SECONDS", 0.1)
    assert run_cli("export t.txt -o o.svg").exit_code == 0
    assert "Graphviz failed" in Path("o.svg").read_text("utf-8")
    assert all(process.returncode is not None for process in started)


def test_orphaned_layout_process_times_out():
    edges = "".join(f"{i}->{i * k % 401};" for i in range(401) for k in (2, 3, 5, 7, 11))
    command = [sys.executable, "-P", graphviz_child.__file__, "0.1"]
    process = subprocess.run(command, input=f"digraph{{{edges}}}\n".encode(), capture_output=True)
    assert (process.returncode, process.stdout) == (1, b"") and b"Timeout" in process.stderr
