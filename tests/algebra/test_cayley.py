from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smviz.algebra.cayley import CayleyGraphs
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample
from smviz.core.word_graph import LEFT, RIGHT
from tests.cases import build_full_sample, build_random_sample, read_test_input, run_learner


def complete_tables(right, left, accepting):
    """Return both tables as dicts completed with the zero, then the zero and the state count."""
    n, k = right.shape
    sinks = [q for q in range(n) if not accepting[q] and {*right[q], *left[q]} <= {q, -1}]
    if not sinks and -1 in [*right.flat, *left.flat]:
        sinks, n = [n], n + 1
    zero = sinks[0] if sinks else None
    cells = dict.fromkeys(product(range(n), range(k)), zero)
    tables = [cells | {index: q for index, q in np.ndenumerate(t) if q >= 0} for t in (right, left)]
    return *tables, zero, n


def are_states_separable(right, left, accepted, n):
    """Return whether a context separates any two states, using the orbit of `accepted`."""
    letters = {a for _, a in right}
    seen = {frozenset(accepted)}
    queue = list(seen)
    for part in queue:
        for table, a in product((right, left), letters):
            if (preimage := frozenset(q for q in range(n) if table[q, a] in part)) not in seen:
                seen.add(preimage)
                queue.append(preimage)
    return len({tuple(q in part for part in queue) for q in range(n)}) == n


def check_tables(right, left, accepting):
    cayley = CayleyGraphs(right, left, accepting)
    r, ell, zero, n = complete_tables(right, left, accepting)
    assert (cayley.zero, len(cayley), cayley.zero_added) == (zero, n, n > len(accepting))
    assert [dict(np.ndenumerate(table)) for table in cayley.tables] == [r, ell]

    failing, contradictory, letters = [], [], range(right.shape[1])
    for q, a, b in product(range(n), letters, letters):
        aq, qb = ell[q, a], r[q, b]
        if r[aq, b] != ell[qb, a]:
            failing.append((a, q, b, aq, qb, r[aq, b], ell[qb, a]))
            if min(left[q, a], right[q, b]) >= 0 and min(right[aq, b], left[qb, a]) >= 0:
                contradictory.append(failing[-1])
    verdict = cayley.verdict
    assert verdict.kind == (
        "contradictory" if contradictory else "incomplete" if failing else "monoid"
    )
    assert verdict.square == next(iter(contradictory + failing), None)
    assert verdict.is_syntactic == (
        not failing and are_states_separable(r, ell, np.flatnonzero(accepting), n)
    )

    for table, numbers in zip((right, left), cayley.components, strict=True):
        graph = nx.empty_graph(n, nx.DiGraph)
        graph.add_edges_from((q, t) for (q, _), t in np.ndenumerate(table) if t >= 0)
        expected = sorted(map(sorted, nx.strongly_connected_components(graph)))
        assert [np.flatnonzero(numbers == i).tolist() for i in range(len(expected))] == expected
    return verdict


def check_model(model):
    return check_tables(
        model.build_table(RIGHT), model.build_table(LEFT), model.labels == Label.ACCEPTED
    )


@settings(max_examples=300)
@given(st.integers(1, 5), st.integers(1, 3), st.sampled_from([0, 0.2, 0.7]), st.integers(0, 9999))
def test_random_tables_match_brute_force(n, k, missing, seed):
    rng = np.random.default_rng(seed)
    tables = rng.integers(n, size=(2, n, k), dtype=np.int32)
    tables[rng.random(tables.shape) < missing] = -1
    check_tables(*tables, rng.random(n) < 0.5)


def test_learned_graphs_match_brute_force():
    samples = (
        build_random_sample(seed, 1 + seed % 3, word_count=3 + seed % 13) for seed in range(150)
    )
    kinds = Counter(check_model(run_learner(sample).model()).kind for sample in samples)
    assert set(kinds) == {"monoid", "contradictory", "incomplete"}


def test_non_syntactic_monoid_verdict():
    modulo_4 = np.array([[1], [2], [3], [0]], np.int32)
    verdicts = [check_tables(modulo_4, modulo_4, np.arange(4) % n == 0) for n in (4, 2)]
    assert [(v.is_monoid, v.is_syntactic) for v in verdicts] == [(True, True), (True, False)]


def test_contradictory_square_example():
    model = run_learner(read_test_input("not_a_monoid.txt")).model()
    verdict = check_model(model)
    a, q, b, *_, aq_b, a_qb = verdict.square
    assert (verdict.kind, a, model.name(q), b) == ("contradictory", 0, "b", 1)
    assert (model.name(aq_b), model.name(a_qb)) == ("b", "λ")


def test_ab_star_has_four_r_and_four_l_classes():
    model = run_learner(read_test_input("ab_star.txt")).model()
    assert check_model(model).is_syntactic
    assert model.name(model.cayley.zero) == "aa"
    assert [len(set(side)) for side in model.cayley.components] == [4, 4]


def test_contains_aba_needs_words_of_length_six():
    short, long = (run_learner(build_full_sample(".*aba.*", "ab", n)).model() for n in (5, 6))
    assert (len(long), check_model(long).is_syntactic) == (12, True)
    assert (len(short), check_model(short).is_syntactic) != (12, True)


@pytest.mark.parametrize("label", ["accepted", "rejected"])
def test_empty_word_yields_trivial_monoid(label):
    model = run_learner(Sample.from_words(**{label: [""]})).model()
    assert check_model(model).is_syntactic
    assert len(model.cayley) == 1


def test_prefix_model_has_no_cayley_graphs():
    with pytest.raises(InputError, match="interfix"):
        _ = run_learner(read_test_input("ab_star.txt"), "prefix").model().cayley
