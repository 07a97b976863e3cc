from collections import Counter

import networkx as nx
import numpy as np
import pytest

from smviz.algebra import limits
from smviz.algebra.analysis import analyse
from smviz.algebra.automaton import Automaton
from smviz.algebra.classes import CLASSES, INCLUSIONS, local
from smviz.algebra.regex import from_regex
from smviz.core.alphabet import Alphabet
from tests.algebra.checks import (
    ReferenceMonoid,
    build_random_dfa,
    check_answers,
    check_witness,
    iter_random_dfas,
)


def test_inclusions_are_sorted_covering_pairs():
    graph = nx.DiGraph(INCLUSIONS)
    assert set(graph) == set(CLASSES) and len(CLASSES) == 16
    assert set(nx.transitive_reduction(graph).edges) == set(INCLUSIONS)
    for i, (lower, _) in enumerate(INCLUSIONS):
        assert lower not in [upper for _, upper in INCLUSIONS[i:]]


def test_random_automata_match_oracle():
    seen = Counter()
    for dfa in iter_random_dfas(600, 4, seed=4):
        analysis = analyse(dfa)
        check_answers(analysis)
        assert not analysis.undecided
        if len(analysis.monoid) <= 40:
            assert set(analysis.classes) == ReferenceMonoid(analysis.automaton).compute_classes()
            seen.update((name, a.member) for name, a in analysis.answers.items())
    assert all(seen[name, True] and seen[name, False] for name in CLASSES.keys() - {"Reg"})


def build_random_expression(rng):
    """Build an expression with runs of letters, which yield several maximal idempotents."""
    parts = [
        "a+",
        "b+",
        "c+",
        "a",
        "b",
        "c",
        "d",
        "d",
        "(ab)+",
        "(a|b)*",
        "(a+d|b+d)*",
        "(ca+|cb+)*",
    ]
    return "".join(rng.choice(parts, rng.integers(2, 7)))


def test_local_test_pruning_matches_oracle(monkeypatch):
    monkeypatch.setattr(local, "PRUNING_THRESHOLD", 0)
    tests = {
        "LT": local.decide_locally_testable,
        "LTT": local.decide_threshold_testable,
        "PLT": local.decide_dot_depth_one,
    }
    rng, seen = np.random.default_rng(8), set()
    for _ in range(200):
        analysis = analyse(from_regex(build_random_expression(rng), syntax="posix"))
        if analysis.green.is_aperiodic and len(analysis.monoid) <= 45:
            expected = ReferenceMonoid(analysis.automaton).compute_classes()
            for name, test in tests.items():
                answer = test(local.LocalSets(analysis.green, tier=False), limits.StepBudget())
                assert answer.member == (name in expected)
                if witness := answer.witness:
                    check_witness(analysis.automaton, name, witness)
                seen.add((name, witness and witness.values["e"] == witness.values.get("f")))
    assert seen >= {(name, kind) for name in ("LTT", "PLT") for kind in (None, True, False)}


@pytest.mark.parametrize(
    ("regex", "elements", "name"),
    [("(ab+|ac+)*ab+d(b+d|c+d)*", 31, "PLT"), ("a+bc+da+ec+", 28, "LTT")],
)
def test_counterexamples_to_weaker_identities(regex, elements, name):
    analysis = analyse(from_regex(regex))
    assert len(analysis.monoid) == elements and analysis.answers["SF"].member
    assert analysis.answers[name].member is False
    assert set(analysis.classes) == ReferenceMonoid(analysis.automaton).compute_classes()
    check_answers(analysis)


@pytest.mark.parametrize(("regex", "k"), [("a*", 1), ("(ab)*", 2), ("(aab)*", 3)])
def test_strictly_local_reports_minimal_k(regex, k):
    assert f"k = {k} " in "".join(analyse(from_regex(regex, "ab")).answers["SL"].reason)


@pytest.mark.parametrize("order", range(1, 10))
def test_cyclic_groups(order):
    analysis = analyse(from_regex(f"({'a' * order})*"))
    assert analysis.answers["Zp"].member == (order in (2, 3, 5, 7))
    check_answers(analysis)


@pytest.mark.parametrize(
    ("cap", "steps"), [(3, limits.MAX_TEST_STEPS), (limits.DEFAULT_MAX_ELEMENTS, 150)]
)
def test_limited_answer_is_correct_or_undecided(cap, steps, monkeypatch):
    dfas = list(iter_random_dfas(120, 5, seed=5))
    full = [analyse(dfa) for dfa in dfas]
    monkeypatch.setattr(limits, "MAX_TEST_STEPS", steps)
    limited = [analyse(dfa, cap) for dfa in dfas]
    assert any(analysis.undecided for analysis in limited)
    for expected, actual in zip(full, limited, strict=True):
        check_answers(actual)
        assert all(
            a.member in (None, expected.answers[name].member) for name, a in actual.answers.items()
        )
        assert set(actual.undecided) <= set(actual.left_open)


@pytest.mark.parametrize("states", [50, 10_000])
def test_periodic_element_decides_oversized_monoid(states):
    analysis = analyse(build_random_dfa(np.random.default_rng(6), states, 2), cap=2000)
    assert analysis.monoid is None and "more than 2,000 elements" in "".join(analysis.left_open)
    assert analysis.classes == ["Reg"] and not analysis.undecided
    witness = analysis.answers["SF"].witness
    assert analysis.automaton.accepts(witness.accepted)
    assert not analysis.automaton.accepts(witness.rejected)


def test_long_finite_language_is_decided_from_dfa():
    n = 5000
    table = np.full((n, 2), -1)
    table[np.arange(n - 1), np.random.default_rng(7).integers(2, size=n - 1)] = np.arange(1, n)
    analysis = analyse(
        Automaton.from_table(Alphabet.from_symbols("ab"), table, np.arange(n) == n - 1), cap=100
    )
    assert analysis.least_classes == ["SL", "coSL", "PT"] and not analysis.undecided
