"""Poor results and memory exhaustion are reported with what to try."""

import re
import shlex
import shutil
from itertools import product
from pathlib import Path

import pytest

import smviz
from smviz.algebra import analysis, generation
from smviz.learning.diagnosis import find_problems
from tests.cases import build_random_sample
from tests.cli.runner import INPUTS, get_error, get_report, run_cli

POOR_SAMPLES = {
    "not_monoid": ("+\n+ a b\n- b b\n", "is not a monoid"),
    "accepts_everything": ("+ a\n+ a b\n+ b\n", "accepts every word"),
    "accepts_nothing": ("- a\n- a b\n", "accepts no word"),
}
COMMANDS = [
    "learn {}",
    "inspect {}",
    "compare {} --heuristic edsm --heuristic future",
    "export {} --view table -o out.svg",
    "export {} -o out.html",
    "export {} --step end -o end.svg",
    "evaluate m.json --test {}",
    "inspect m.json",
    "export m.json -o model.svg",
]


def get_problem_kinds(report):
    return [kind for warning in report["warnings"] for kind in warning["problems"]]


@pytest.mark.parametrize("kind", POOR_SAMPLES)
def test_every_command_warns(kind):
    content, predicate = POOR_SAMPLES[kind]
    Path("x.txt").write_text(content)
    run_cli("learn x.txt -o m.json")
    for template in COMMANDS:
        line = template.format("x.txt")
        result = run_cli(line)
        assert result.exit_code == 0, line
        assert re.search(f"^Warning: .*{predicate}", result.stdout, re.MULTILINE), line
        assert "--method search`" in result.stdout, line
        if not line.startswith("export"):
            assert kind in get_problem_kinds(get_report(line)), line


def test_good_result_has_no_warning():
    run_cli("learn t.txt -o m.json")
    for template in COMMANDS:
        line = template.format("t.txt")
        if not line.startswith("export"):
            assert get_report(line)["warnings"] == [], line
        result = run_cli(line)
        assert result.exit_code == 0 and "Warning" not in result.output, line


def test_export_of_initial_graphs_has_no_warning():
    assert run_cli("export -o out.svg", INPUTS / "not_a_monoid.txt").stdout == "Saved out.svg\n"


@pytest.mark.parametrize(
    ("correct_count", "expected"),
    [
        (0, "scores below chance (0.00 balanced accuracy)"),
        (3, "scores below chance (0.30 balanced accuracy)"),
        (4, "scores near chance (0.40 balanced accuracy)"),
        (5, "scores near chance (0.50 balanced accuracy)"),
        (6, None),
    ],
)
def test_score_thresholds(correct_count, expected):
    lines = []
    for index in range(10):
        accepted_sign, rejected_sign = "+-" if index < correct_count else "-+"
        lines += [accepted_sign + " a b" * (index + 1), rejected_sign + " b" * (index + 1)]
    Path("test.txt").write_text("\n".join(lines))
    messages = [
        warning["message"] for warning in get_report("learn t.txt --test test.txt")["warnings"]
    ]
    assert messages == ([f"The result of the interfix graph {expected}."] if expected else [])


def test_undefined_score_has_no_warning():
    Path("test.txt").write_text("+ b\n+ b b\n")
    report = get_report("learn t.txt --test test.txt")
    assert (report["tests"][0]["accuracy"], report["warnings"]) == (0, [])


@pytest.mark.parametrize("options", ["", "--check labels", "--method search --moves 100"])
def test_suggested_commands_run(options):
    shutil.copy(INPUTS / "only_positive.txt", "my traces.txt")
    Path("FILE").write_text("2 2\n0 1 0\n0 2 0 0\n")
    Path("test.txt").write_text("2 2\n1 1 1\n0 1 2\n")
    report = get_report(f"learn --format abbadingo {options}", "my traces.txt")
    (warning,) = report["warnings"]
    commands = re.findall(r"`smviz (learn [^`]*)`", " ".join(warning["suggestions"]))
    assert len(commands) >= 2
    for command in commands:
        assert command.startswith('learn "my traces.txt" --format abbadingo ')
        limit = ["--moves", 100] if "--method search" in command else []
        assert run_cli("", *shlex.split(command), *limit).exit_code == 0, command


@pytest.mark.parametrize("method", ["interfix", "prefix"])
def test_trivial_language_detection_matches_enumeration(method):
    seen_kinds = set()
    for seed in range(40):
        sample = build_random_sample(seed)
        for subset in sample, sample.select_traces(sample.labels == sample.labels[0]):
            model = smviz.learn(subset, method).model()
            dfa = model.automaton().minimize()
            words = (
                word
                for length in range(min(len(dfa), 2) + 1)
                for word in product(model.alphabet.symbols, repeat=length)
            )
            expected = set()
            if len(dfa) == 1:
                is_accepted = all(map(model.accepts, words))
                expected = {"accepts_everything" if is_accepted else "accepts_nothing"}
            kinds = {problem.kind for problem in find_problems(model)} - {"not_monoid"}
            assert kinds == expected, seed
            seen_kinds |= kinds
    assert len(seen_kinds) == 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("learn t.txt", "--method prefix, which learns from a much smaller graph, or fewer"),
        ("learn t.txt --method prefix", "try fewer or shorter traces"),
        ("inspect --regex ab --cap 500", "try a --cap below 500"),
        ("generate --regex ab --up-to 9 -o out.txt", "try a lower --up-to, or --words N"),
    ],
)
@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_memory_exhaustion(monkeypatch, line, expected, error):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr(smviz.Learner, "run", raise_error)
    monkeypatch.setattr(analysis, "analyse", raise_error)
    monkeypatch.setattr(generation, "all_words", raise_error)
    message = get_error(line)
    assert message.startswith("there is not enough memory") and expected in message


def test_witness_keeps_long_symbols():
    first, second = ("x" * 60 + suffix + "x" * 60 for suffix in "12")
    words = "--word", first, "--word", second
    text = run_cli("inspect --regex", f"<{first}>|<{second}><{second}>", *words).stdout
    assert f"{first} is accepted, and {second} is rejected" in text
    assert not re.search(r"[:,.] (.+) is accepted but \1 is rejected", text)


def test_both_accuracies_are_labelled():
    Path("test.txt").write_text("+ a b\n+ a b a b\n+ b\n- a\n")
    text = run_cli("learn t.txt --test test.txt").stdout
    assert "accuracy 0.7500, balanced accuracy 0.8333" in text


def test_unlabelled_traces_are_accepted():
    text = run_cli("inspect --word 0", INPUTS / "unlabelled.txt").stdout
    assert "every trace counts as accepted" in text and "0 = λ is accepted" in text
    assert "accepts no word" not in text
