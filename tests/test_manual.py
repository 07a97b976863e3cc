"""Runs each manual page's examples in order, beside a copy of samples/, and checks its links."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from smviz.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def extract_examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(kind, text) for kind, text in blocks if kind.startswith("py") or "smviz " in text]


def run_commands(text, with_output):
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE) if with_output else text.split("\n"):
        line, _, expected = example.partition("\n")
        if line.startswith("smviz "):
            assert " '" not in line, f"cmd.exe does not remove single quotes: {line}"
            result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
            assert result.exit_code == 0, f"{line}\n{result.output}"
            assert not with_output or result.stdout == expected, result.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if extract_examples(page)], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch, qapp):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for kind, text in extract_examples(page):
        if text.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(text, namespace, page.name, None, 0)
            assert not doctest.DocTestRunner(verbose=False).run(test, clear_globs=False).failed
            namespace = test.globs
        elif kind == "python":
            exec(text, namespace)
        else:
            run_commands(text, with_output=kind == "console")


def extract_anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for file, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in extract_anchors(target), f"{file}#{anchor}"


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
