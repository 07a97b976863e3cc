"""What hooks receive and may return, and how they are declared."""

import math
import pickle
from itertools import product

import pytest

import smviz
from smviz.core.assets import get_asset_path
from smviz.core.errors import InputError
from smviz.learning.blue_fringe.log import find_ties, format_score, get_score_elements
from smviz.learning.blue_fringe.score_matrix import compute_score_matrix
from smviz.learning.blue_fringe.settings import Settings, combine_settings
from smviz.learning.blue_fringe.trial import Outcome, candidates, find_step_score, try_pair
from smviz.learning.blue_fringe.user_heuristic import HeuristicError, UserHeuristic
from tests.cases import METHODS, build_random_sample, create_learner, list_steps, run_learner
from tests.learning.oracle import Oracle

SAMPLE = build_random_sample(2, word_count=14)
LABEL_CODES = {0: 0, 1: 1, -1: 2}


def describe_state(state):
    actions = list(product(range(state.side_count), range(state.letter_count)))
    counts = [state.get_count(letter, side) for side, letter in actions]
    for label in LABEL_CODES:
        counts += [state.get_frequency(label), state.get_stops(label)]
        counts += [state.get_count(letter, side, label) for side, letter in actions]
    successors = [
        tuple(state.get_successor(letter, side).word) if state.has_edge(letter, side) else None
        for side, letter in actions
    ]
    return tuple(state.word), "".join(state.symbols), successors, [round(x, 6) for x in counts]


def describe_oracle_state(oracle, name, action_count):
    state, actions = oracle.states[name], range(action_count)
    counts = [state.flows[action] for action in actions]
    for label in LABEL_CODES.values():
        counts += [state.label_counts[label, key] for key in ("frequency", "stops", *actions)]
    successors = [oracle.representative.get(state.targets.get(action)) for action in actions]
    return name, "".join("ab"[i] for i in name), successors, [round(float(x), 6) for x in counts]


@pytest.mark.parametrize("method", METHODS)
def test_pairs_and_states_match_oracle(method):
    trials = []
    start = 1 + int((run_learner(SAMPLE, method).log["red"] >= 0).argmax())

    def compatible(pairs):
        if learner.position >= start:  # the counts by label are first computed after a merge
            trials.append([(*map(describe_state, pair[:2]), *pair[3:]) for pair in pairs])
            assert all(pair.first.id == learner.graph.state(pair.first.word) for pair in pairs)
        return True

    heuristic = UserHeuristic.from_functions(compatible=compatible)
    learner = create_learner(SAMPLE, method, Settings(heuristic))
    learner.seek(start)
    oracle, pair_count = Oracle(SAMPLE, method, Settings("edsm", "labels")), 0
    assert learner.states_left < len(learner.graph)
    for step_count, _ in enumerate(oracle.iter_steps(), 1):
        if step_count < start or learner.seek(step_count).finished:
            continue
        blue, expected = oracle.list_blue_states()[0], []
        for _, red, _ in oracle.iter_legal_merges(blue, oracle.rank_states(oracle.reds)):
            latest_unions, rows = {}, []
            for index, (*names, action, parent) in enumerate(oracle.compute_fold(red, blue).unions):
                states = [
                    describe_oracle_state(oracle, q, learner.graph.action_count) for q in names
                ]
                edge = divmod(action, 2) if index else (-1, -1)
                rows.append((*states, *edge, parent, *(latest_unions.get(q, -1) for q in names)))
                latest_unions[names[0]] = index
            expected.append(rows)
        trials.clear()
        candidates(learner, blue)
        assert trials == expected
        pair_count += sum(map(len, trials))
    assert pair_count > 10


def compute_checksum(pairs, *, weight=2, uses_word=True):
    total = 0.0
    for pair in pairs:
        state = pair.second
        total += weight * pair.side + 3 * pair.letter + 5 * pair.parent + 2**-pair.depth
        total += pair.first.id + pair.first_previous + state.get_stops(-1) + state.red
        total += math.floor(64 * state.get_count(1, side=1, label=1) + 0.01)
        if uses_word and state.word[:2] == [0, 1]:
            total += len(state.word)
    return len(pairs), total % 7, pairs[-1].first.label > 0


def test_compiled_function_matches_python():
    settings = Settings(compute_checksum, parameters={"weight": 11})
    plain, fast = (
        run_learner(SAMPLE, "interfix", settings, compiled) for compiled in (False, True)
    )
    assert plain.log.tolist() == fast.log.tolist()
    for index, step in enumerate(list_steps(plain)):
        tables = [candidates(learner.seek(index), step.blue) for learner in (plain, fast)]
        assert [*map(get_score_elements, tables[0].score)] == [
            *map(get_score_elements, tables[1].score)
        ]
    assert settings.heuristic.get_compiled_hooks().is_complete


def test_file_with_its_own_numba_decorator_runs_uncompiled():
    source = "import numba\n@numba.njit\ndef score(pairs):\n    return len(pairs)\n"
    learner = smviz.learn(SAMPLE, heuristic=UserHeuristic("mine.py", source).load())
    assert list_steps(learner) == list_steps(smviz.learn(SAMPLE, heuristic="states-merged"))


def test_label_counts_when_only_empty_word_has_label():
    sample = smviz.Sample.from_words([""], ["a", "aa"])
    learner = smviz.learn(sample, heuristic=lambda pairs: 10 * pairs[0].first.get_stops(-1))
    assert learner.log["score"].max() == 10


def test_function_with_while_loop_is_not_compiled():
    def score(pairs):
        while len(pairs) < 0:
            pass
        return 0

    assert not UserHeuristic.from_functions(score).get_compiled_hooks().is_complete


@pytest.mark.parametrize("order", ["paper", "edsm"])
def test_tuples_order_like_weighted_sums(order):
    tuples, sums = (
        run_learner(SAMPLE, "interfix", Settings(score, order=order))
        for score in (
            lambda pairs: (len(pairs) > 9, 0, pairs[0].first.length),
            lambda pairs: 100 * (len(pairs) > 9) + pairs[0].first.length,
        )
    )
    assert [s[:2] for s in list_steps(tuples)] == [s[:2] for s in list_steps(sums)]
    assert find_ties(tuples.log).tolist() == find_ties(sums.log).tolist()
    is_tied_at_first = (tuples.log["score"] == tuples.log["runner_up"]) & (tuples.log["red"] >= 0)
    index = (is_tied_at_first & ~find_ties(tuples.log)).tolist().index(True)
    step = tuples.seek(index).step(index + 1)
    expected = f"({step.score}, 0, {len(tuples.graph.get_word(step.red))})"
    assert format_score(find_step_score(candidates(tuples, step.blue), step)) == expected
    assert format_score(try_pair(tuples, step.red, step.blue).score) == expected


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [
        ({"score": lambda pairs: ()}, "1 to 8 numbers, not 0"),
        ({"score": lambda pairs: (1, math.nan)}, "must return a finite number"),
        ({"score": lambda pairs: pairs[0].first.get_count(2)}, "`letter` must be in range"),
        ({"score": lambda pairs: pairs[0].first.get_stops(3)}, "`label` must be 1, -1 or 0"),
        ({"prioritize_blue": lambda blue: None}, "prioritize_blue must return a number"),
        ({"prioritize_blue": lambda blue, merge: 1 // 0}, r"lambda\(\), line \d+: ZeroDivision"),
        ({"mark_sink": lambda blue: blue.colour}, "AttributeError"),
    ],
)
def test_hook_error_leaves_fringe_intact(hooks, cause):
    learner = create_learner(SAMPLE, "interfix", Settings(UserHeuristic.from_functions(**hooks)))
    with pytest.raises(HeuristicError, match=cause):
        learner.run()
    assert learner.blue_count == learner.get_live_states().is_blue.sum() > 0


SOURCE = """from smviz import Parameter
def score(pairs, weight=Parameter(2, "The weight", 1, 5), scale=1.0, name="x"):
    return weight * len(pairs)
def compatible(pairs, scale=2.0, strict=False):
    return scale == 2.0
"""


def test_parameters_are_declared_converted_and_pickled():
    heuristic = UserHeuristic("mine.py", SOURCE).load()
    settings = combine_settings(
        None, heuristic=heuristic, parameters={"weight": "3", "strict": "false", "sink_count": 0}
    )
    assert list(settings.get_parameters()) == ["weight", "strict", "min_score", "sink_count"]
    assert (settings.parameters, settings.format_parameters()) == ({"weight": 3}, "weight=3")
    copy = pickle.loads(pickle.dumps(settings))
    assert (copy, hash(copy)) == (settings, hash(settings))
    expected = smviz.learn(SAMPLE, heuristic="states-merged").log["score"] * 3
    assert smviz.learn(SAMPLE, settings=copy).log["score"].tolist() == expected.tolist()
    narrower = UserHeuristic("mine.py", SOURCE.replace("1, 5", "1, 2")).load()
    assert settings.replace_heuristic(heuristic) == settings
    assert settings.replace_heuristic(narrower).parameters == {}


def test_run_continues_with_all_hooks_once_they_are_trusted():
    source = get_asset_path("samples/heuristics/postpone.py").read_text(encoding="utf-8")
    trusted, untrusted = (UserHeuristic("mine.py", source) for _ in range(2))
    options = {"parameters": {"min_evidence": 3}, "min_score": 1}
    expected = run_learner(SAMPLE, "interfix", Settings(trusted.load(), **options))
    learner = create_learner(SAMPLE, "interfix", Settings(untrusted, **options))
    learner.log = expected.log[:2]
    with pytest.raises(HeuristicError, match="not been allowed"):
        learner.run()
    untrusted.load()
    assert learner.run().log.tolist() == expected.log.tolist()


def test_closure_is_pickled_by_value_and_untrusted_code_stays_untrusted():
    weight = 5
    settings = pickle.loads(pickle.dumps(Settings(lambda pairs: weight)))
    assert smviz.learn(SAMPLE, settings=settings).log["score"].max() == 5
    assert not pickle.loads(pickle.dumps(UserHeuristic("mine.py", SOURCE))).is_loaded


@pytest.mark.parametrize(
    ("algorithm", "parameters", "cause"),
    [
        ("k-tails", {"k": 1.5}, "k must be an integer of at least 0"),
        ("k-tails", {"min_score": 1}, "no parameter “min_score”; choose k, stopping, sink_count"),
        ("likelihood", {"alpha": 2}, "at most 1"),
        ("likelihood", {"stopping": "maybe"}, "true or false"),
        ("paper", {"min_score": "nan"}, "min_score must be a number"),
        ("paper", {"sink_count": -1}, "at least 0"),
        ("ktails", {}, "there is no algorithm"),
    ],
)
def test_invalid_parameter_is_refused(algorithm, parameters, cause):
    with pytest.raises(InputError, match=cause):
        combine_settings(None, algorithm=algorithm, parameters=parameters)


def test_score_matrix_matches_oracle():
    settings = Settings("edsm", "labels", "edsm")
    learner, oracle = (
        run_learner(SAMPLE, "interfix", settings),
        Oracle(SAMPLE, "interfix", settings),
    )
    get_word, steps = learner.graph.get_word, oracle.iter_steps()
    for index, step in enumerate(list_steps(learner)):
        matrix = compute_score_matrix(learner.seek(index), step)
        assert matrix.blues[0] == step.blue
        assert {
            (get_word(blue), get_word(int(red)), score)
            for blue, column in zip(*matrix, strict=True)
            for red, outcome, score in zip(*column[:3], strict=True)
            if outcome == Outcome.COMPATIBLE
        } == {
            merge
            for blue in oracle.list_blue_states()
            for merge in oracle.iter_legal_merges(blue, oracle.reds)
        }
        next(steps)
