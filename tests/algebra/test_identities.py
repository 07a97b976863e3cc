"""Identities, varieties and the syntactic order, against a full multiplication table."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from smviz import InputError, analyse, from_regex
from smviz.algebra import identities
from smviz.algebra.classes.varieties import ALL_CLASSES, ALL_INCLUSIONS, VARIETIES
from smviz.algebra.identities import check_identity
from smviz.algebra.identity_syntax import parse_identity
from smviz.algebra.order import SyntacticOrder
from tests.algebra.checks import (
    ReferenceMonoid,
    compute_action,
    evaluate_term,
    is_accepted,
    iter_random_dfas,
)

EXPRESSIONS = [
    *("ab|b", "(a|b)*ab", "ab(a|b)*", "a(a|b)*a|b(a|b)*b", "(a|b)*a(a|b)*", "(a|b|c)*ab*"),
    *("a*b(a|b|c)*", "(a|b)*ac(b|c)*", "(aa)*", "λ", "(ab)*", "(a|b)*aba(a|b)*"),
]
# Each law is a function of the product m, the idempotent power w and two elements.
VARIETY_LAWS = {
    "aperiodic": lambda m, w, x, y: m(w[x], x) == w[x],
    "commutative": lambda m, w, x, y: m(x, y) == m(y, x),
    "idempotent": lambda m, w, x, y: m(x, x) == x,
    "group": lambda m, w, x, y: w[x] == 0,
    "r_trivial": lambda m, w, x, y: m(w[m(x, y)], x) == w[m(x, y)],
    "l_trivial": lambda m, w, x, y: m(y, w[m(x, y)]) == w[m(x, y)],
    "j_trivial": lambda m, w, x, y: w[m(x, y)] == m(w[m(y, x)], x),
    "da": lambda m, w, x, y: m(m(w[m(x, y)], x), w[m(x, y)]) == w[m(x, y)],
    "definite": lambda m, w, x, y: m(y, w[x]) == w[x],
    "reverse_definite": lambda m, w, x, y: m(w[x], y) == w[x],
    "generalized_definite": lambda m, w, x, y: m(m(w[x], y), w[x]) == w[x],
    "nilpotent": lambda m, w, x, y: (m(y, w[x]) == w[x]) & (m(w[x], y) == w[x]),
}
SEMIGROUP_VARIETIES = "definite", "reverse_definite", "generalized_definite", "nilpotent"


@cache
def list_cases():
    dfas = [*map(from_regex, EXPRESSIONS), *iter_random_dfas(90, 4, 17)]
    analyses = [analyse(dfa) for dfa in dfas]
    return [(a, ReferenceMonoid(a.automaton)) for a in analyses if len(a.monoid) <= 60]


def list_elements(reference, over):
    is_semigroup = over == "S"
    table = reference.table
    return np.unique(table[:, reference.letters]) if is_semigroup else np.arange(len(table))


def compute_reference_order(reference):
    contexts = reference.accepting[reference.table[reference.table]]  # by [l, u, r]
    return (contexts[:, :, None] >= contexts[:, None]).all(axis=(0, 3))


def check_witness(dfa, witness, over):
    assert is_accepted(dfa, witness.accepted) and not is_accepted(dfa, witness.rejected)
    left, right = witness.context
    assert {left + side + right for side in witness.sides} == {witness.accepted, witness.rejected}
    assert over == "M" or all(witness.values.values())
    start = compute_action(dfa, left)[0]
    for term, side in zip(witness.equation.split(" = "), witness.sides, strict=True):
        assert evaluate_term(dfa, term, witness.values)[start] == compute_action(dfa, side)[start]


@pytest.mark.parametrize("key", VARIETY_LAWS)
def test_variety_matches_typed_identity_and_brute_force(key):
    over, outcomes = "S" if key in SEMIGROUP_VARIETIES else "M", set()
    for analysis, reference in list_cases():
        elements, table = list_elements(reference, over), reference.table
        law = VARIETY_LAWS[key]
        expected = law(lambda x, y, t=table: t[x, y], reference.omega, *np.ix_(elements, elements))
        answer = analysis.varieties[key]
        typed = check_identity(analysis, VARIETIES[key].identity, VARIETIES[key].over)
        assert answer.member == typed.holds == expected.all()
        if not answer.member:
            check_witness(analysis.automaton, answer.witness, over)
            check_witness(analysis.automaton, typed.witness, over)
        outcomes.add(answer.member)
    assert outcomes == {True, False}


def test_inclusions_hold_and_are_in_topological_order():
    assert {name for pair in ALL_INCLUSIONS for name in pair} == set(ALL_CLASSES)
    for index, (lower, _) in enumerate(ALL_INCLUSIONS):
        assert lower not in [upper for _, upper in ALL_INCLUSIONS[index:]]
    for analysis, _ in list_cases():
        answers = analysis.answers | analysis.varieties
        assert all(answers[low].member <= answers[high].member for low, high in ALL_INCLUSIONS)


@pytest.mark.parametrize("expression", ["c+a[abc]*|a[abc]*c[abc]*", "[abc]*ac+|[abc]*c[abc]*a"])
def test_bands_are_not_within_the_local_classes(expression):
    answers = analyse(from_regex(expression)).all_answers
    assert answers["idempotent"].member and answers["TPLT"].member is False


def test_varieties_without_the_monoid_are_correct_or_undecided():
    for analysis, _ in list_cases()[:40]:
        for key, answer in analyse(analysis, cap=2).varieties.items():
            assert answer.member in (None, analysis.varieties[key].member)
            assert (answer.witness is not None) == (answer.member is False)
    capped = analyse(from_regex("(aaaaa)*b"), cap=3)
    assert capped.varieties["da"].member is False
    assert check_identity(capped, "x = x").holds is None


def test_order_and_covers_match_all_contexts():
    for analysis, reference in list_cases():
        order, expected = SyntacticOrder(analysis), compute_reference_order(reference)
        assert (order.matrix == expected).all()
        strict = expected & ~np.eye(len(expected), dtype=bool)
        assert order.covers.tolist() == np.argwhere(strict & ~(strict @ strict)).tolist()


@pytest.mark.parametrize("first_pass", [4096, 1], ids=["without table", "with table"])
def test_inequalities_and_powers_match_brute_force(monkeypatch, first_pass):
    monkeypatch.setattr(identities, "FIRST_PASS_ASSIGNMENTS", first_pass)
    monkeypatch.setattr(identities, "BATCH_SIZE", 50)
    for (analysis, reference), over in product(list_cases()[:45], "MS"):
        m, w, order = reference.table, reference.omega, compute_reference_order(reference)
        x, y, z = np.ix_(*[list_elements(reference, over)] * 3)
        is_inverse = (m[:, :] == w[None]) & (m[w, np.arange(len(m))] == np.arange(len(m)))[:, None]
        inverse = (is_inverse & (w[:, None] == w)).argmax(axis=0)
        for text, expected in {
            "x <= 1": order[x, 0],
            "x^w y x^w ≥ x^w": order[w[x], m[m[w[x], y], w[x]]],
            "x y z = x z y": m[m[x, y], z] == m[m[x, z], y],
            "x^3 y^{w+1} = x y": m[m[m[x, x], x], m[w[y], y]] == m[x, y],
            "x^(w-1) y = x^w x y": m[inverse[x], y] == m[m[w[x], x], y],
            "x^w = 0": (m[w[x], y] == w[x]) & (m[y, w[x]] == w[x]),
        }.items():
            answer = check_identity(analysis, text, over)
            assert answer.holds == expected.all(), text
            if witness := answer.witness:
                assert analysis.automaton.accepts(witness.accepted)
                assert not analysis.automaton.accepts(witness.rejected)
                if "<=" in text:
                    assert witness.accepted == witness.context[0] + witness.context[1]


def test_too_many_assignments_give_a_witness_or_no_answer():
    language = from_regex("(abcdefghij)*")
    assert check_identity(language, "x y z t u = u t z y x").holds is False
    answer = check_identity(language, "(x y) z t u = x (y z t u)")
    assert answer.holds is None and "11,040,808,032 assignments" in answer.reason[0]


def test_large_exponent_gives_a_short_witness():
    witness = check_identity(from_regex("(aaa)*"), "x^1000000000000 = 1").witness
    assert (witness.sides, witness.accepted) == (((0,), ()), ())


def test_spellings_of_one_identity():
    spellings = "(xy')^wx1=1", "(x·y′)^ω x1 = λ", r"(x y')^{\omega} x1 = 1", "(x y')^(omega) x1 = 1"
    assert {str(*parse_identity(text)) for text in spellings} == {"(x y′)^ω x1 = 1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends where a variable"),
        ("x y", "ends where =, <= or >="),
        ("x^y = x", "“\\^” at character 2, where a power"),
        ("(x = x", "“=” at character 4, where “\\)”"),
        ("x < y", "“<” at character 3"),
        ("x <= 0", "0 must be one side of an equality"),
        ("abcdefghijklm = 1", "13 variables"),
        ("(" * 300, "300 characters"),
        ("(" * 200, "ends where a variable"),
    ],
)
def test_malformed_identity(text, message):
    with pytest.raises(InputError, match=message):
        check_identity(from_regex("a"), text)
