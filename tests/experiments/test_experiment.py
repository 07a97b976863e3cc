import csv
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

import smviz
from smviz.experiments import results_file, runner

SAMPLES = Path(__file__).parents[2] / "samples"
TARGET = smviz.from_regex("(a|b)*ab(a|b)*")
NAME = "=<b>&50%_$x$"


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_heuristic(directory, name, body):
    path = directory / f"{name}.py"
    path.write_text(f"import ctypes, os, time\n\ndef score(pairs):\n    {body}\n", encoding="utf-8")
    return path


def list_workers(process=None):
    children = (process or psutil.Process()).children(recursive=True)
    return [child for child in children if "serve_runs" in "".join(child.cmdline())]


@pytest.fixture(scope="module")
def results():
    return smviz.experiment(
        {NAME: TARGET, "random": smviz.RandomAutomata(3), "file": SAMPLES / "ab_star.txt"},
        {"edsm": "edsm", NAME: "frequency"},
        methods=["interfix", "prefix"],
        train_sizes=[6, 8],
        seeds=2,
        test_size=60,
        jobs=2,
    )


def test_every_row_matches_direct_calls(results):
    assert len(results) == 3 * 2 * 2 * 2 * 2
    for index, row in enumerate(results.rows):
        training, test, target = results.build_case(index)
        learner = smviz.learn(training, row["method"], heuristic=row["heuristic"])
        model = learner.model()
        words = [test.sample.get_trace(trace) for trace in range(len(test.sample))]
        correct = [model.accepts([*w.symbols]) == (w.label == smviz.Label.ACCEPTED) for w in words]
        assert not any(training.find_trace([*word.symbols]) is not None for word in words)
        assert (row["status"], row["train_size"]) == ("ok", len(training))
        assert row["final_states"] == len(model)
        assert row["accuracy"] == pytest.approx(sum(correct) / len(words))
        is_interfix = row["method"] == "interfix"
        assert row["is_monoid"] == (model.cayley.verdict.is_monoid if is_interfix else None)
        if row["source"] == "file":
            assert row["is_exact"] is row["first_wrong_step"] is None
        else:
            grader = smviz.Grader(target, learner.graph)
            assert row["first_wrong_step"] == grader.first_wrong(learner.log)
            assert row["is_exact"] == (smviz.shortest_difference(model, target) is None)
    assert results.replay(index).log.tobytes() == learner.log.tobytes()
    assert {row["is_monoid"] for row in results.rows} == {True, False, None}


def test_summary_and_comparison_match_rows(results):
    frame = pytest.importorskip("pandas") and results.to_dataframe()
    states = frame[frame.method == "prefix"].set_index(["variant", "train_size"]).final_states
    summary = results.summarize("final_states")
    assert summary["edsm, prefix", 8].mean == pytest.approx(states.sort_index()["edsm", 8].mean())
    interfix, prefix = (
        frame[(frame.method == method) & (frame.variant == "edsm")].final_states.to_numpy()
        for method in ("interfix", "prefix")
    )
    comparison = results.compare("final_states", "edsm, prefix")[0]
    assert comparison[2:5] == (
        sum(interfix < prefix),
        sum(interfix == prefix),
        sum(interfix > prefix),
    )
    with pytest.raises(smviz.InputError, match="no variant “x”"):
        results.compare(baseline="x")


def test_names_stay_text_in_exports(results, tmp_path):
    results.write_csv(tmp_path / "runs.csv")
    assert read_rows(tmp_path / "runs.csv")[1]["variant"] == f"'{NAME}"
    smviz.write_curves(results, tmp_path / "curves.svg", "final_states")
    texts = [
        text.strip() for text in ElementTree.parse(tmp_path / "curves.svg").getroot().itertext()
    ]
    assert {f"{NAME}, prefix", "Training words", "6", "8"} <= set(texts)
    assert "<b>" not in results._repr_html_()
    assert repr(results) == "<ExperimentResults: 48 runs>"
    results.write_latex(tmp_path / "tables.tex")
    latex = (tmp_path / "tables.tex").read_text(encoding="utf-8")
    assert latex.count(r"\begin{tabular}") == 2
    assert r"{\&}50{\%}{\_}{\$}x{\$}, prefix &" in latex
    if shutil.which("pdflatex"):
        document = r"\documentclass{article}\usepackage{amssymb}\usepackage[T1]{fontenc}"
        document += r"\begin{document}\input{tables}\end{document}"
        (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True)


def test_interrupted_experiment_resumes(tmp_path, monkeypatch):
    output, progress = tmp_path / "runs.csv", []

    def run(**options):
        options = {"seeds": 3, "train_sizes": 8, "jobs": 1, "output": output} | options
        return smviz.experiment(TARGET, ["edsm", "future"], test_size=20, **options)

    def interrupt(state):
        if state.finished_count == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(progress=interrupt)
    assert list_workers() == []
    first_rows = read_rows(output)
    with output.open("a", encoding="utf-8") as file:
        file.write("target,interfix,ed")
    resumed = run(progress=lambda state: progress.append(state.finished_count))
    assert progress == [4, 5, 6]
    assert read_rows(output)[:4] == first_rows

    monkeypatch.setattr(runner, "execute_runs", lambda _, runs, *__: progress.append(len(runs)))
    assert run().rows == resumed.rows
    content = output.read_bytes()
    for change in {"seeds": 2}, {"max_length": 5}, {"train_sizes": 9}:
        with pytest.raises(smviz.InputError, match="have other inputs"):
            run(**change)
    assert output.read_bytes() == content
    assert len(run(seeds=2, overwrite=True)) == 4
    run(seeds=5)
    monkeypatch.setattr(results_file, "compute_code_version", lambda: "other")
    run(seeds=5, overwrite=True)
    assert progress[3:] == [0, 0, 6, 10]


def test_failures_and_timeouts_are_recorded(tmp_path):
    bodies = {
        "raises": "return 1 / 0",
        "exits": "os._exit(3)",
        "prints": "print('noise'); os.write(1, b'noise'); return 1",
    }
    paths = [write_heuristic(tmp_path, name, body) for name, body in bodies.items()]
    rows = smviz.experiment(TARGET, paths, train_sizes=8, seeds=1, jobs=1).rows
    assert [(row["status"], row["error"]) for row in rows] == [
        ("failed", "raises.py, line 4: ZeroDivisionError: division by zero"),
        ("failed", "the worker process exited with status 3"),
        ("ok", ""),
    ]
    paths = [
        write_heuristic(tmp_path, f"sleeps_{n}", f"time.sleep({n}); return 1") for n in (0.2, 999)
    ]
    rows = smviz.experiment(TARGET, paths, train_sizes=8, seeds=1, timeout=0.1, jobs=1).rows
    assert [(row["status"], row["timeout"], row["accuracy"]) for row in rows] == 2 * [
        ("timeout", 0.1, None)
    ]
    assert list_workers() == []


def test_unguarded_script_with_closure_and_killed_parent(tmp_path):
    (tmp_path / "script.py").write_text(
        "import pathlib, time, smviz\n"
        "def create_score(marker):\n"
        "    return lambda pairs: pathlib.Path(marker).touch() or time.sleep(999)\n"
        "print('started', flush=True)\n"
        "smviz.experiment(smviz.from_regex('ab'), create_score('marker'), train_sizes=8)\n",
        encoding="utf-8",
    )
    with psutil.Popen(
        [sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE
    ) as parent:
        try:
            while not (tmp_path / "marker").exists():
                assert parent.poll() is None
                time.sleep(0.02)
            workers = list_workers(parent)
        finally:
            # A Windows virtual environment runs the interpreter as the child of a launcher.
            for process in {parent, *parent.children()} - {*list_workers(parent)}:
                process.kill()
        assert parent.stdout.read().split() == [b"started"]
    deadline = time.monotonic() + 60
    while any(map(is_alive, workers)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert workers
    assert not any(map(is_alive, workers))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ([], {}, "at least one source"),
        (TARGET, {}, "needs at least one training size"),
        (TARGET, {"train_sizes": 9, "max_length": 2}, "target: there are 7 words"),
        (TARGET, {"train_sizes": [5, 6], "seeds": 60_000}, "120,000 runs exceed"),
        (TARGET, {"train_sizes": 5, "parameters": {"k": [1]}}, "parameter “k”"),
        (TARGET, {"train_sizes": 5, "methods": "suffix"}, "no method “suffix”"),
        (TARGET, {"train_sizes": 5, "timeout": float("nan")}, "`timeout` must be"),
        (TARGET, {"train_sizes": 5, "jobs": 0}, "`jobs` must be"),
        (TARGET, {"train_sizes": 5, "methods": "search", "algorithms": "rpni"}, "need the method"),
        (SAMPLES / "ab_star.txt", {"train_sizes": 999}, "training traces, so not 999"),
    ],
)
def test_invalid_definition_is_refused_before_writing(sources, options, message, tmp_path):
    with pytest.raises(smviz.InputError, match=message):
        smviz.experiment(sources, output=tmp_path / "runs.csv", **options)
    assert list(tmp_path.iterdir()) == []


def test_sources_take_dataframes_and_targets():
    pytest.importorskip("pandas")
    sample = smviz.some_words(TARGET, 30, 6, seed=1)
    frame = sample.to_dataframe()[["trace", "label"]].rename(columns={"trace": "word"})
    results = smviz.experiment([frame, (sample, TARGET)], ["edsm", "rpni"], seeds=1, jobs=1)
    assert results.variants == ["edsm", "RPNI"]
    assert [row["train_size"] for row in results.rows] == 4 * [24]
    is_exact = [smviz.shortest_difference(results.replay(i), TARGET) is None for i in (2, 3)]
    assert [row["is_exact"] for row in results.rows] == [None, None, *is_exact]
    with pytest.raises(smviz.InputError, match="pass it in `methods`"):
        smviz.experiment(frame, "minimal-dfa")


def test_search_row_matches_replay():
    results = smviz.experiment(TARGET, methods=["prefix", "search"], train_sizes=12, seeds=1)
    assert results.variants == ["The paper's, prefix", "search"]
    model, row = results.replay(1), results.rows[1]
    scores = smviz.evaluate(model, results.build_case(1).test.sample)
    assert (row["final_states"], row["accuracy"]) == (len(model), scores.accuracy)
