import random
from collections import Counter
from itertools import product

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smviz.core.errors import ContradictionError, InputError
from smviz.core.sample import Label, Sample
from smviz.learning.blue_fringe.settings import HEURISTICS, ORDERS, Alergia, Settings
from tests.cases import (
    ALERGIA_SETTINGS,
    METHODS,
    build_full_sample,
    build_random_sample,
    build_repeated_sample,
    create_learner,
    draw_sample,
    is_consistent_with,
    list_steps,
    method_strategy,
    read_test_input,
    run_learner,
    settings_strategy,
    take_snapshot,
)
from tests.learning.oracle import Oracle

LABELLED = Label.ACCEPTED, Label.REJECTED
both_kernels = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])


def assert_same_states(learner, oracle):
    graph, blues = learner.graph, oracle.list_blue_states()
    words = [graph.get_word(state) for state in range(len(graph))]
    assert [words[name] for name in learner.get_names()] == [
        oracle.representative[word] for word in words
    ]
    for name in learner.get_live_states().names.tolist():
        word, state, edges = words[name], learner.get_state(name), learner.get_edges(name)
        expected = oracle.states[word]
        assert state[1:4] == (expected.label, word in oracle.reds, word in blues)
        assert [(action, words[target]) for action, target, _ in edges] == sorted(
            (action, oracle.representative[target]) for action, target in expected.targets.items()
        )
        assert [state.frequency, state.stops, *(flow for *_, flow in edges)] == pytest.approx(
            [expected.frequency, expected.stops, *(expected.flows[action] for action, *_ in edges)]
        )


def compare_with_oracle(sample, method, settings, every_state=False):
    """Compare both kernels with the oracle, stepwise and in one run. Return the oracle."""
    learners = [create_learner(sample, method, settings, compiled) for compiled in (False, True)]
    oracle, word = Oracle(sample, method, learners[0].settings), learners[0].graph.get_word
    for number, expected in enumerate(oracle.iter_steps(), 1):
        for learner in learners:
            blue, red, *numbers = learner.seek(number).step(number)
            assert (word(blue), None if red is None else word(red), *numbers) == expected
            if every_state:
                assert_same_states(learner, oracle)
    uninterrupted = run_learner(sample, method, settings, compiled=True)
    for learner in *learners, uninterrupted:
        assert learner.finished
        assert list_steps(learner) == list_steps(uninterrupted)
        assert_same_states(learner, oracle)
    assert is_consistent_with(uninterrupted.model(), sample)
    return oracle


@hypothesis.settings(max_examples=300)
@given(draw_sample(), method_strategy, settings_strategy)
def test_steps_and_states_match_oracle(sample, method, settings):
    compare_with_oracle(sample, method, settings, every_state=True)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("heuristic", HEURISTICS)
@pytest.mark.parametrize("method", METHODS)
def test_label_check_matches_oracle(method, heuristic, order):
    rejections = Counter()
    for letters in range(1, 6):
        sample = build_random_sample(f"{heuristic} {order} {letters}", letters, word_count=20)
        rejections += compare_with_oracle(
            sample, method, Settings(heuristic, "labels", order)
        ).rejections
    assert rejections["LABEL_CLASH"]
    assert bool(rejections["TWO_REDS"]) == (method == "interfix")


@pytest.mark.parametrize("alergia", ALERGIA_SETTINGS, ids=str)
@pytest.mark.parametrize("method", METHODS)
def test_alergia_matches_oracle(method, alergia):
    rejections, rng = Counter(), random.Random(str(alergia))
    for order, labels in product(ORDERS, [(Label.ACCEPTED,), tuple(Label)]):
        sample = build_repeated_sample(
            rng.random(), rng.randint(1, 3), word_count=10, labels=labels
        )
        settings = Settings(rng.choice(list(HEURISTICS)), "alergia", order, alergia)
        rejections += compare_with_oracle(sample, method, settings).rejections
    assert rejections["ALERGIA"]


@pytest.mark.parametrize(
    ("method", "letters", "words", "longest", "settings"),
    [
        ("interfix", 1, 250, 130, Settings("edsm")),
        ("interfix", 2, 110, 11, Settings("edsm")),
        ("interfix", 2, 110, 11, Settings("frequency", order="rpni")),
        ("interfix", 2, 90, 9, Settings("edsm", order="edsm")),
        ("interfix", 3, 130, 8, Settings("future")),
        ("interfix", 4, 150, 7, Settings("states-merged")),
        ("interfix", 5, 190, 6, Settings("frequency")),
        ("prefix", 2, 500, 12, Settings("edsm")),
        ("prefix", 3, 550, 8, Settings("frequency")),
    ],
)
def test_many_red_states_match_oracle(method, letters, words, longest, settings):
    """The filter grows with the graph, and keeps its red states in words of 32 bits."""
    sample = build_random_sample(letters, letters, words, longest, labels=LABELLED)
    assert len(compare_with_oracle(sample, method, settings).reds) > 32


@pytest.mark.parametrize(
    "alergia", [Alergia(0.5), Alergia(0.9, 0, False), Alergia(0.9, 1)], ids=str
)
def test_alergia_with_many_red_states_matches_oracle(alergia):
    sample = build_repeated_sample(1, letter_count=3, word_count=70, max_length=8)
    oracle = compare_with_oracle(sample, "interfix", Settings("states-merged", alergia=alergia))
    assert len(oracle.reds) > 32
    assert oracle.rejections["ALERGIA"]


def test_frequencies_within_rounding_error_tie():
    sample = Sample.from_words(["bbabcb", "abacc"], ["b", "ca", "ba", "bcb"])
    compare_with_oracle(sample, "interfix", Settings("frequency"))


def test_both_kernels_grow_red_capacity():
    sample = build_random_sample(0, letter_count=3, word_count=900, max_length=14, labels=LABELLED)
    python_learner, compiled = (create_learner(sample, compiled=flag) for flag in (False, True))
    capacity = len(python_learner.arrays.arcs.rows)
    assert list_steps(python_learner.run()) == list_steps(compiled.run())
    assert len(python_learner.arrays.arcs.rows) > capacity
    assert take_snapshot(python_learner) == take_snapshot(compiled.seek(0).run())


def assert_seeking_restores(learner, rng, jumps):
    seen = [take_snapshot(learner)]
    while not learner.finished:
        seen.append(take_snapshot(learner.seek(learner.position + 1)))
    for _ in range(jumps):
        step = rng.randrange(len(seen))
        assert take_snapshot(learner.seek(step)) == seen[step]


@given(draw_sample(), method_strategy, settings_strategy, st.booleans())
def test_seek_backward_restores_state(sample, method, settings, compiled):
    assert_seeking_restores(
        create_learner(sample, method, settings, compiled), random.Random(0), jumps=6
    )


@both_kernels
def test_seek_backward_restores_state_of_long_run(compiled):
    learner = create_learner(build_random_sample(3, 3, 80, 8), compiled=compiled)
    assert_seeking_restores(learner, random.Random(0), jumps=20)


@pytest.mark.parametrize("alergia", [None, Alergia(0.5)], ids=str)
@pytest.mark.parametrize("order", ORDERS)
def test_seek_and_kernel_switch_preserve_steps(order, alergia):
    sample = build_repeated_sample(4, letter_count=3, word_count=70, max_length=8, labels=LABELLED)
    settings, rng = Settings(order=order, alergia=alergia), random.Random(0)
    uninterrupted = run_learner(sample, settings=settings, compiled=True)
    learner = create_learner(sample, settings=settings)
    while not learner.finished:
        learner.compiled = rng.random() < 0.7
        learner.seek(rng.randint(0, len(learner.log))).seek(len(learner.log) + rng.randint(1, 20))
    assert list_steps(learner) == list_steps(uninterrupted)
    assert take_snapshot(learner) == take_snapshot(uninterrupted)


def test_cancelled_run_resumes():
    def cancel(_):
        raise InterruptedError

    sample = build_random_sample(5, 3, 130, 8, labels=LABELLED)
    learner = create_learner(sample)
    with pytest.raises(InterruptedError):
        learner.run(cancel)
    assert not learner.finished
    shares = [learner.progress]
    learner.run(lambda _: shares.append(learner.progress))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert list_steps(learner) == list_steps(run_learner(sample, compiled=True))


@given(draw_sample(), method_strategy, settings_strategy, st.integers(0, 99))
def test_trace_order_does_not_affect_result(sample, method, settings, seed):
    order = random.Random(seed).sample(range(len(sample)), len(sample))
    one, other = (
        run_learner(s, method, settings)
        for s in (sample, Sample.from_traces(map(sample.get_trace, order)))
    )
    assert list_steps(one) == list_steps(other)
    assert take_snapshot(one) == take_snapshot(other)


@given(draw_sample(), method_strategy, settings_strategy, st.integers(0, 8))
def test_model_matches_learner_at_every_step(sample, method, settings, step):
    learner = create_learner(sample, method, settings).seek(step)
    model, names = learner.model(), sorted(learner.get_live_states().names.tolist())
    assert is_consistent_with(model, sample)
    assert [model.get_word(q) for q in range(len(model))] == list(
        map(learner.graph.get_word, names)
    )
    assert model.frequency == pytest.approx([learner.get_state(name).frequency for name in names])
    edges = [(name, *edge) for name in names for edge in learner.get_edges(name)]
    assert [(names[p], a, names[q]) for p, a, q in zip(*model.edges[:3], strict=True)] == [
        edge[:3] for edge in edges
    ]
    assert model.edges.flow == pytest.approx([edge[3] for edge in edges])


def list_names(model):
    return " ".join(map(model.name, range(len(model))))


def test_sparse_sample_yields_non_monoid():
    learner = run_learner(read_test_input("not_a_monoid.txt"))
    spell = learner.graph.spell
    reported = [
        (spell(s.blue), None if s.red is None else spell(s.red)) for s in list_steps(learner)
    ]
    assert reported == [("b", None), ("ab", "λ"), ("bb", "b"), ("a", None)]
    assert learner.states_left == 3


def test_ab_star_monoid_is_learned_in_ten_steps():
    learner = run_learner(build_full_sample("(ab)*", "ab", 4))
    assert (learner.position, list_names(learner.model())) == (10, "λ a b aa ab ba")


@pytest.mark.parametrize("method", METHODS)
def test_label_check_collapses_positive_sample(method):
    assert (
        run_learner(
            read_test_input("only_positive.txt"), method, Settings(check="labels")
        ).states_left
        == 1
    )


@both_kernels
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("words", "states"),
    [
        ({"accepted": [""]}, 1),
        ({"rejected": [""]}, 1),
        ({"unlabelled": ["", ""]}, 1),
        ({"accepted": ["abc"]}, 1),
        ({"rejected": ["ab", "ba", "b"]}, 1),
        ({"accepted": ["", "aaa", "a" * 6], "rejected": ["a", "aa", "a" * 4, "a" * 5]}, 3),
        ({"accepted": ["a" * 40], "rejected": ["a" * n for n in range(40)]}, 41),
    ],
)
def test_degenerate_samples(words, states, method, compiled):
    sample = Sample.from_words(**words)
    model = run_learner(sample, method, compiled=compiled).model()
    assert len(model) == states
    assert is_consistent_with(model, sample)


@pytest.mark.parametrize("method", METHODS)
def test_large_alphabet(method):
    words = [[str(n), str(n + 1)] for n in range(0, 1000, 2)] + [["7"], ["7", "7"], []]
    sample = Sample.from_words(words[::2], words[1::2])
    python_learner, compiled = (
        run_learner(sample, method, compiled=flag) for flag in (False, True)
    )
    assert len(sample.alphabet) == 1000
    assert list_steps(python_learner) == list_steps(compiled)
    assert is_consistent_with(compiled.model(), sample)


def test_contradiction_error_names_both_lines():
    with pytest.raises(ContradictionError, match="line 2 accepts ab but line 4 rejects it"):
        create_learner(read_test_input("both_labels.txt"))


def test_unknown_step_raises():
    learner = create_learner(read_test_input("ab_star.txt")).seek(2)
    for number in 0, 3:
        with pytest.raises(IndexError):
            learner.step(number)


@pytest.mark.parametrize(
    ("name", "check", "heuristic"),
    [("ab_star.txt", "labels", "edsm"), ("unlabelled.txt", "alergia", "frequency")],
)
def test_defaults_depend_on_sample(name, check, heuristic):
    settings = create_learner(read_test_input(name)).settings
    assert (settings.check, settings.heuristic, settings.order) == (check, heuristic, "paper")


@pytest.mark.parametrize(
    "make",
    [
        lambda: Settings(heuristic="best"),
        lambda: Settings(check="none"),
        lambda: Settings(order="random"),
        lambda: Settings(check="labels", alergia=Alergia()),
        lambda: Alergia(alpha=0),
        lambda: Alergia(alpha=float("nan")),
        lambda: Alergia(depth=-1),
    ],
)
def test_invalid_settings_raise(make):
    with pytest.raises(InputError):
        make()


@given(draw_sample(), method_strategy, settings_strategy, st.integers(0, 12))
def test_model_is_quotient_of_graph(sample, method, settings, steps):
    learner = create_learner(sample, method, settings).seek(steps)
    graph, name, model = learner.graph, learner.get_names(), learner.model()
    states = sorted(set(name.tolist()))
    assert list(map(model.get_word, range(len(model)))) == list(map(graph.get_word, states))
    for q, state in enumerate(states):
        assert model.labels[q] == graph.labels[name == state].max()
        assert model.frequency[q] == pytest.approx(graph.frequency[name == state].sum())
        assert model.stops[q] == graph.stops[name == state].sum()
    flows = Counter()
    for source, action, target, flow in zip(*graph.edges, strict=True):
        flows[states.index(name[source]), action, states.index(name[target])] += flow
    assert list(zip(*model.edges[:3], strict=True)) == sorted(flows)
    assert model.edges.flow == pytest.approx([flows[edge] for edge in sorted(flows)])
