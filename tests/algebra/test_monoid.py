import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from smviz.algebra import enumeration, limits
from smviz.algebra import letters as letters_module
from smviz.algebra.analysis import analyse
from smviz.algebra.automaton import Automaton
from smviz.algebra.cayley import CayleyGraphs
from smviz.algebra.enumeration import MonoidTooLargeError
from smviz.algebra.green import Green
from smviz.algebra.letters import LetterAnalysis, find_forbidden_factors
from smviz.algebra.monoid import separating_context, syntactic_monoid
from smviz.algebra.regex import from_regex
from smviz.core.alphabet import Alphabet
from tests.algebra.checks import (
    ReferenceMonoid,
    build_random_dfa,
    compute_action,
    is_accepted,
    iter_random_dfas,
    list_words,
)


@pytest.fixture(scope="module")
def pairs():
    monoids = (syntactic_monoid(dfa) for dfa in iter_random_dfas(150, 4, seed=2))
    return [(monoid, ReferenceMonoid(monoid.automaton)) for monoid in monoids if len(monoid) <= 70]


def number_keys(keys):
    numbers = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def test_elements_products_and_powers(pairs):
    for monoid, reference in pairs:
        elements = np.arange(len(monoid), dtype=np.int32)
        assert [monoid.get_word(x) for x in elements] == reference.words
        assert (monoid.multiply_arrays(elements[:, None], elements) == reference.table).all()
        assert [monoid.multiply_elements(elements[-1], y) for y in elements] == reference.table[
            -1
        ].tolist()
        assert (np.array([monoid.compute_table_row(x) for x in elements]) == reference.table).all()
        assert (
            monoid.tables
            == [reference.table[:, reference.letters], reference.table[reference.letters].T]
        ).all()
        assert monoid.idempotents.tolist() == reference.idempotents.tolist()
        assert (monoid.accepting == reference.accepting).all()
        zeros = [x for x in elements if {*reference.table[x], *reference.table[:, x]} == {x}]
        assert monoid.zero == next(iter(zeros), None)
        assert CayleyGraphs(*monoid.tables, monoid.accepting).verdict.is_syntactic
        for x in elements:
            power, exponent = monoid.compute_idempotent_power(x)
            assert (
                power == reference.omega[x] == monoid.evaluate_word(monoid.get_word(x) * exponent)
            )


def test_greens_relations_match_ideals(pairs):
    for monoid, reference in pairs:
        green, table = Green(monoid), reference.table
        rights, lefts = [*map(frozenset, table.tolist())], [*map(frozenset, table.T.tolist())]
        ideals = [frozenset(table[column].flat) for column in table.T]
        expected = [*map(number_keys, (rights, lefts, ideals, zip(rights, lefts, strict=True)))]
        assert [c.tolist() for c in (green.r, green.l, green.j, green.h)] == expected
        assert list(green.counts) == [max(c) + 1 for c in expected]

        ideal = list(dict.fromkeys(ideals))
        order = nx.DiGraph(
            {i: [j for j, b in enumerate(ideal) if b < a] for i, a in enumerate(ideal)}
        )
        assert [*map(tuple, green.covers)] == sorted(nx.transitive_reduction(order).edges)
        for rank, generation in enumerate(nx.topological_generations(order)):
            assert (green.ranks[generation] == rank).all()
        for j in order:
            box = green.build_egg_box(j)
            assert sorted(box.cells.flat) == np.flatnonzero(green.j == j).tolist()
            assert (green.r[box.cells] == box.rows[:, None, None]).all()
            assert (green.l[box.cells] == box.columns[:, None]).all()
            assert (
                box.groups
                == (green.h[table[box.cells, box.cells]] == green.h[box.cells]).all(axis=2)
            ).all()


def test_presentation_matches_oracle(pairs):
    for monoid, reference in pairs:
        names, letters = set(reference.words), range(len(monoid.alphabet))
        longer = [(*word, a) for word in reference.words for a in letters]
        sides = [word for word in longer if word not in names and word[1:] in names]
        rules = [(word, reference.words[monoid.evaluate_word(word)]) for word in sides]
        assert monoid.compute_presentation() == (rules, len(rules))
        assert monoid.compute_presentation(2) == (rules[:2], len(rules))


def test_separating_context_is_shortest(pairs):
    rng = np.random.default_rng(3)
    for monoid, reference in pairs:
        lengths = np.array([*map(len, reference.words)])
        for x, y in rng.integers(len(monoid), size=(8, 2)).tolist():
            context = separating_context(monoid, x, y)
            assert (context is None) == (x == y)
            if context:
                left, right = context
                assert (
                    len(
                        {
                            is_accepted(reference.dfa, left + reference.words[z] + right)
                            for z in (x, y)
                        }
                    )
                    == 2
                )
                one, other = (
                    reference.accepting[reference.table[reference.table[:, z]]] for z in (x, y)
                )
                assert len(left + right) == (lengths[:, None] + lengths)[one != other].min()


def test_forbidden_factors_and_letters(pairs):
    for monoid, reference in pairs:
        dfa, letters = monoid.automaton, LetterAnalysis.from_automaton(monoid.automaton)
        assert letters.neutral == tuple(a for a, x in enumerate(reference.letters) if x == 0)
        assert [{reference.letters[a] for a in group} for group in letters.groups] == [
            {x} for x in dict.fromkeys(reference.letters)
        ]
        occurs = [
            reference.accepting[reference.table[column]].any() for column in reference.table.T
        ]
        used = {group[0] for group in letters.groups} & set(letters.tier)
        expected = [
            word
            for word in list_words(len(dfa.alphabet), 4)
            if set(word) <= used
            and not occurs[monoid.evaluate_word(word)]
            and (
                not word
                or (
                    occurs[monoid.evaluate_word(word[1:])]
                    and occurs[monoid.evaluate_word(word[:-1])]
                )
            )
        ]
        actual = find_forbidden_factors(dfa, 200)
        assert [word for word in actual.words if len(word) <= 4] == expected


def test_forbidden_factors_report_completeness(monkeypatch):
    assert find_forbidden_factors(from_regex("(ab)*"), 2) == ([(0, 0), (1, 1)], True, False)
    assert find_forbidden_factors(from_regex("(ab)*"), 1) == ([(0, 0)], False, False)
    assert find_forbidden_factors(from_regex("a*b*c*"), 9).is_complete
    assert not find_forbidden_factors(from_regex("(ab+c|db+e)*"), 99).is_complete
    monkeypatch.setattr(letters_module, "MAX_SEARCH_STEPS", 0)
    assert find_forbidden_factors(from_regex("(ab)*")) == ([], False, False)


@pytest.mark.parametrize("batch", [64, enumeration.BATCH_SIZE])
def test_random_automata_agree_with_libsemigroups(batch, monkeypatch):
    peer = pytest.importorskip("libsemigroups_pybind11")
    report_guard = peer.ReportGuard(False)
    monkeypatch.setattr(enumeration, "BATCH_SIZE", batch)
    for dfa in iter_random_dfas(90, 5 if batch == 64 else 7, seed=batch):
        monoid = syntactic_monoid(dfa)
        maps = [list(range(len(monoid.automaton))), *monoid.automaton.table.T.tolist()]
        peer_monoid, green = peer.FroidurePin([*map(peer.Transf, maps)]), Green(monoid)
        assert (len(monoid), len(monoid.idempotents)) == (
            peer_monoid.size(),
            peer_monoid.number_of_idempotents(),
        )
        for classes, graph in (
            (green.r, peer_monoid.right_cayley_graph()),
            (green.l, peer_monoid.left_cayley_graph()),
        ):
            components = peer.Gabow(graph)
            assert classes.tolist() == number_keys(map(components.id, range(len(monoid))))
    del report_guard


def test_more_than_256_states():
    monoid = syntactic_monoid(from_regex("(" + "a" * 300 + ")*"))
    assert len(monoid) == 300 and monoid.compute_idempotent_power(7) == (0, 300)
    assert (monoid.transformations[299] == compute_action(monoid.automaton, (0,) * 299)).all()


@pytest.mark.parametrize("accepting", [True, False])
def test_empty_alphabet(accepting):
    analysis = analyse(Automaton.from_table(Alphabet(()), [], [accepting]))
    assert len(analysis.monoid) == 1 and len(analysis.classes) == 15
    assert analysis.monoid.compute_presentation().rule_count == len(analysis.green.covers) == 0
    assert analysis.forbidden_factors.is_complete


def test_limit_errors_name_limit(monkeypatch):
    assert len(syntactic_monoid(from_regex("(ab)*"), cap=6)) == 6
    with pytest.raises(MonoidTooLargeError, match="more than 5 elements, which is the cap"):
        syntactic_monoid(from_regex("(ab)*"), cap=5)
    monkeypatch.setattr(limits, "MAX_MONOID_BYTES", 2**20)
    with pytest.raises(MonoidTooLargeError, match="fit in 1 MB"):
        syntactic_monoid(build_random_dfa(np.random.default_rng(0), 50, 3))
    monkeypatch.setattr(limits, "MAX_WORD_LENGTH", 3)
    with pytest.raises(MonoidTooLargeError, match="longer than 3 letters"):
        syntactic_monoid(from_regex("aaaa"))


def test_analysis_is_cancellable():
    calls = iter(range(5))
    with pytest.raises(StopIteration):
        analyse(build_random_dfa(np.random.default_rng(0), 50, 3), check=lambda: next(calls))


def test_analysis_does_not_import_numba():
    code = "import smviz, sys; smviz.analyse(smviz.from_regex('(ab)*'))"
    code += "; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
