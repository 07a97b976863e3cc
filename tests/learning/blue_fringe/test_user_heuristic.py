from itertools import product

import pytest

import smviz
from smviz.core.assets import get_asset_path
from smviz.learning.blue_fringe.settings import Alergia, Settings
from smviz.learning.blue_fringe.trial import Outcome, candidates
from smviz.learning.blue_fringe.user_heuristic import HeuristicError, UserHeuristic
from tests.cases import (
    METHODS,
    build_random_sample,
    build_repeated_sample,
    create_learner,
    list_steps,
    run_learner,
)
from tests.learning.oracle import Oracle

EXAMPLES = {
    path.stem: UserHeuristic.read(path)
    for path in get_asset_path("samples/heuristics").glob("*.py")
}
SAMPLE = build_random_sample(2, word_count=25)


def load_heuristic(source):
    return UserHeuristic("mine.py", source).load()


@pytest.mark.parametrize("compiled", [False, True])
def test_evidence_example_equals_edsm(compiled):
    for seed, method, order in product(range(4), METHODS, ["paper", "edsm", "rpni"]):
        sample, alergia = (
            build_repeated_sample(seed, labels=(1, 2)),
            Alergia(0.1, seed) if seed < 2 else None,
        )
        reference, actual = (
            run_learner(sample, method, Settings(heuristic, None, order, alergia), compiled)
            for heuristic in (EXAMPLES["evidence"], "edsm")
        )
        assert reference.log.tolist() == actual.log.tolist()


@pytest.mark.parametrize("name", ["evidence", "shallow", "cautious"])
def test_compiled_example_matches_python(name):
    for seed, method in product(range(4), METHODS):
        sample, settings = (
            build_repeated_sample(seed, word_count=25, labels=(0, 1, 2)),
            Settings(EXAMPLES[name]),
        )
        plain, fast = (
            run_learner(sample, method, settings, compiled) for compiled in (False, True)
        )
        assert [step[:2] for step in list_steps(plain)] == [step[:2] for step in list_steps(fast)]
        assert plain.log["score"] == pytest.approx(fast.log["score"])
    assert EXAMPLES[name].get_compiled_hooks().is_complete


@pytest.mark.parametrize("compiled", [False, True])
def test_pairs_match_oracle_fold(compiled):
    spy = load_heuristic("SEEN = []\ndef score(pairs):\n    SEEN.append(pairs)\n    return 0\n")
    seen, learner = (
        spy.hooks["score"].__globals__["SEEN"],
        create_learner(SAMPLE, "interfix", Settings(spy), compiled),
    )
    oracle, checked = Oracle(SAMPLE, "interfix", Settings("frequency", "labels")), 0
    steps = oracle.iter_steps()
    while not learner.finished:
        blue = oracle.list_blue_states()[0]
        expected = []
        for _, red, _ in oracle.iter_legal_merges(blue, oracle.reds):
            a, b = oracle.states[red], oracle.states[blue]
            sign = [{0: 0, 1: 1, 2: -1}[state.label] for state in (a, b)]
            first = sign[0], 1, len(red), round(float(a.frequency), 6), a.stops
            second = sign[1], 0, len(blue), round(float(b.frequency), 6), b.stops
            expected.append((len(oracle.compute_fold(red, blue).pairs), first, second))
        seen.clear()
        learner.seek(learner.position + 1)
        views = [
            (len(p), *(tuple(round(x, 6) for x in state[:5]) for state in p[0][:2])) for p in seen
        ]
        assert sorted(views) == sorted(expected)
        for pairs in seen:
            depths = [pair.depth for pair in pairs]
            assert depths == sorted(depths) and depths.count(0) == 1
        checked += len(seen)
        next(steps)
    assert checked > 10
    assert not spy.get_compiled_hooks().is_complete


@pytest.mark.parametrize("compiled", [False, True])
def test_compatible_rejects_and_negative_scores_count(compiled):
    strict_heuristic = load_heuristic(
        "def compatible(pairs):\n    return pairs[0].first.length > 0\n"
        "def score(pairs):\n    return -1.5 * len(pairs)\n"
    )
    learner = run_learner(SAMPLE, "prefix", Settings(strict_heuristic), compiled)
    merges, refused = [(n, s) for n, s in enumerate(list_steps(learner)) if s.red is not None], 0
    for taken, step in merges:
        table = candidates(learner.seek(taken), step.blue)
        refused += Outcome.REFUSED in table.outcome
        assert step.red != 0
        assert step.score == -1.5 * table.union_count[table.outcome == Outcome.COMPATIBLE].min()
    assert refused


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return 1 // int(pairs[0].depth)", "line 4: ZeroDivisionError"),
        ("return pairs[len(pairs) + 9].depth", "line 4: IndexError"),
        ("return pairs[0].colour", "line 4: AttributeError"),
        ("return None", "must return a finite number, not None"),
        ("return math.inf", "must return a finite number, not inf"),
        ("raise SystemExit", "line 4: SystemExit"),
        (
            "while len(pairs): pass",
            "line 4: RuntimeError: this loop exceeded 10,000,000 iterations",
        ),
    ],
)
def test_error_names_line_and_keeps_earlier_steps(line, cause, compiled):
    start_of_file = "import math\ndef score(pairs):\n    if pairs[0].second.length > 2:\n"
    faulty = load_heuristic(f"{start_of_file}        {line}\n    return 0\n")
    learner = create_learner(SAMPLE, "interfix", Settings(faulty), compiled)
    with pytest.raises(HeuristicError, match=cause) as raised:
        learner.run()
    assert line in raised.value.details or "finite" in cause
    assert "smviz" not in raised.value.details
    sound = run_learner(SAMPLE, "interfix", Settings("frequency"))
    assert list_steps(learner) == list_steps(sound)[: learner.position] != []
    assert learner.get_names().tolist() == sound.seek(learner.position).get_names().tolist()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"def score(pairs)\n", "mine.py, line 1: SyntaxError"),
        (b"\nimport no_such_module\n", "mine.py, line 2: ModuleNotFoundError"),
        (b"def rank(pairs): return 0\n", "needs a function score"),
        (b"\xff\xfe\x00", "not Python source"),
    ],
)
def test_load_error_names_cause(source, cause, tmp_path):
    (tmp_path / "mine.py").write_bytes(source)
    with pytest.raises(HeuristicError, match=cause):
        UserHeuristic.read(tmp_path / "mine.py")


def test_windows_file_loads_and_model_saves_name(tmp_path):
    source = "from dataclasses import dataclass\n@dataclass\nclass Weight:\n    λ: float\n"
    source += "def score(pairs):\n    return Weight(len(pairs)).λ\n"
    (tmp_path / "Mine.PY").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
    learner = smviz.learn(SAMPLE, heuristic=tmp_path / "Mine.PY")
    assert list_steps(learner) == list_steps(smviz.learn(SAMPLE, heuristic="states-merged"))
    smviz.save_model(learner.model(), tmp_path / "model.json")
    heuristic = smviz.load_model(tmp_path / "model.json").settings.heuristic
    assert (str(heuristic), heuristic.source, heuristic.is_loaded) == ("Mine.PY", "", False)


SCORE_SOURCE = "def score(pairs):\n    return 1\n"


@pytest.mark.parametrize(
    "definition, name",
    [
        ("def compatable(pairs):\n    return False", "compatable"),
        ("def COMPATIBLE(pairs):\n    return False", "COMPATIBLE"),
        ("def is_compatible(pairs):\n    return is_compatible(pairs)", "is_compatible"),
        ("compatibel = lambda pairs: False", "compatibel"),
        ("from operator import not_ as compatble", "compatble"),
    ],
)
def test_misspelled_hook_is_refused(definition, name):
    with pytest.raises(HeuristicError, match=f"line 3: `{name}` .* did you mean `compatible`"):
        load_heuristic(SCORE_SOURCE + definition)


def test_misspelled_score_gets_suggestion():
    with pytest.raises(HeuristicError, match=r"line 1: `Score` .* did you mean `score`"):
        load_heuristic(SCORE_SOURCE.replace("score", "Score"))


@pytest.mark.parametrize(
    "source",
    [
        "def is_compatible(pair): return 1\ndef score(pairs): return is_compatible(pairs[0])",
        SCORE_SOURCE + "def score2(pairs):\n    return 2\ndef compare(a, b):\n    return 0",
        SCORE_SOURCE + "COMPATIBLE = 1\nfrom re import compile",
    ],
)
def test_ordinary_helpers_are_allowed(source):
    assert load_heuristic(source).is_loaded
