import random
from itertools import product

import numpy as np
import pytest

import smviz
from smviz.core.cancelling import cancelled_by
from smviz.learning.minimal import MINIMAL_METHODS, MinimalRun, formula
from smviz.learning.minimal import run as run_module
from tests.learning.minimal.brute_force import find_minimum

for_each_method = pytest.mark.parametrize("method", MINIMAL_METHODS)


class CancelledError(Exception):
    pass


def draw_labels(seed, word_count, max_length, letters="ab"):
    generator = random.Random(seed)
    words = (
        "".join(generator.choices(letters, k=generator.randint(0, max_length)))
        for _ in range(word_count)
    )
    return {word: generator.random() < 0.5 for word in words}


def to_sample(labels):
    return smviz.Sample.from_words(
        [word for word in labels if labels[word]], [word for word in labels if not labels[word]]
    )


def assert_consistent(run):
    model, sample = run.model(), run.sample
    assert len(model) == run.upper_bound == len(model.automaton())
    is_labelled = sample.labels != smviz.Label.UNLABELLED
    expected = sample.labels == smviz.Label.ACCEPTED
    assert (model.classify_traces(sample) == expected)[is_labelled].all()
    assert model.settings.is_minimal == (run.lower_bound == len(model))
    if run.method == "minimal-monoid":
        assert model.cayley.verdict.is_monoid


@for_each_method
@pytest.mark.parametrize("uses_upper_bounds", [True, False])
def test_minimum_matches_brute_force(method, uses_upper_bounds, monkeypatch):
    if not uses_upper_bounds:
        monkeypatch.setattr(MinimalRun, "_offer_language", lambda *_: None)
    sizes = set()
    for seed in range(45):
        letters = ("a", "ab", "ab", "abc")[seed % 4]
        word_count = (6, 8, 9, 6)[seed % 4] * (1 if method == "minimal-monoid" else 2)
        labels = draw_labels(seed, word_count, 6 if letters == "a" else 4, letters)
        run = MinimalRun(to_sample(labels), method).run()
        assert run.is_minimal and run.stop_reason == "proved"
        assert run.upper_bound == find_minimum(labels, run.sample.alphabet.symbols, method), seed
        assert_consistent(run)
        sizes.add(run.upper_bound)
    assert sizes >= {2, 3, 4, 5}


@for_each_method
def test_clique_does_not_change_minimum(method, monkeypatch):
    samples = [to_sample(draw_labels(seed, 22, 6)) for seed in range(5)]
    expected = [MinimalRun(sample, method).run().upper_bound for sample in samples]
    monkeypatch.setattr("smviz.learning.minimal.conflicts.MAX_RANKED_STATES", 1)
    assert [MinimalRun(sample, method).run().upper_bound for sample in samples] == expected


def test_recovers_syntactic_monoid():
    target = smviz.from_regex("(a|b)*aba(a|b)*")
    run = MinimalRun(smviz.all_words(target, 7)).run()
    assert run.upper_bound == len(smviz.syntactic_monoid(target)) == 12
    assert smviz.shortest_difference(run, target) is None
    assert run.model().cayley.verdict.is_syntactic


@for_each_method
@pytest.mark.parametrize(
    ("words", "is_accepted"),
    [
        ((["ab"], [], ["b"]), True),
        (([], ["ab"], []), False),
        (([], [], ["ab"]), True),
        (([""], [], []), True),
        (([], [], []), True),
    ],
)
def test_sample_with_one_label_needs_one_state(method, words, is_accepted):
    run = MinimalRun(smviz.Sample.from_words(*words), method).run()
    assert (len(run.model()), run.is_minimal) == (1, True)
    assert run.model().accepts("") == is_accepted


@for_each_method
def test_model_conserves_frequencies(method):
    sample = smviz.Sample.from_words(["", "ab", "ab"], ["bb", "a"], ["abc"])
    model = MinimalRun(sample, method).run().model()
    outflow = np.bincount(model.edges.source, model.edges.flow)
    assert model.stops.sum() == len(sample)
    assert model.stops[model.find_path("ab")[-1]] >= 2
    assert np.allclose(model.stops + outflow, model.frequency)
    assert np.isfinite(smviz.log_probabilities(model, sample, smoothing=0)).all()


@for_each_method
def test_bounds_narrow_and_enclose_minimum(method):
    history = []

    def record_bounds(run):
        assert_consistent(run)
        history.append(run.bounds)

    run = MinimalRun(to_sample(draw_labels(1, 25, 7)), method).run(record_bounds)
    lower, upper = map(list, zip(*history, strict=True))
    assert len(set(history)) == len(history) > 1
    assert lower == sorted(lower) and upper == sorted(upper, reverse=True)
    assert history[-1] == (run.upper_bound, run.upper_bound)


@for_each_method
@pytest.mark.parametrize("checkpoint_count", [0, 30, 150])
def test_cancelled_run_is_unproved_and_resumes(method, checkpoint_count):
    sample = to_sample(draw_labels(1, 25, 7))
    run, remaining = MinimalRun(sample, method), iter(range(checkpoint_count))

    def cancel_when_exhausted():
        if next(remaining, None) is None:
            raise CancelledError

    with pytest.raises(CancelledError), cancelled_by(cancel_when_exhausted):
        run.run()
    assert not (run.finished or run.is_minimal)
    assert_consistent(run)
    assert run.run().bounds == MinimalRun(sample, method).run().bounds


def test_cancellation_interrupts_solver():
    pigeons = formula.Formula()
    holes = [{} for _ in range(30)]
    for choice in holes:
        pigeons.extend_choice(choice, range(29))
    pigeons.add_clauses(
        [[-a[x], -b[x]] for a, b in product(holes, holes) if a is not b for x in range(29)]
    )

    def cancel():
        raise CancelledError

    with pytest.raises(CancelledError), cancelled_by(cancel):
        pigeons.solve()
    pigeons.close()


@for_each_method
def test_limits_return_unproved_model(method, monkeypatch):
    sample = to_sample(draw_labels(0, 150, 12))
    timed_out = MinimalRun(sample, method, seconds=0.05).run()
    monkeypatch.setattr(formula, "MAX_CLAUSES", 1000)
    exhausted = MinimalRun(sample, method).run()
    assert (timed_out.stop_reason, exhausted.stop_reason) == ("time limit", "formula limit")
    for run in timed_out, exhausted:
        assert run.finished and not run.is_minimal
        assert_consistent(run)


@pytest.mark.parametrize(
    ("limit", "method", "message"),
    [
        ("MAX_GRAPH_STATES", "minimal-dfa", "its prefix tree has 6 states"),
        ("MAX_GRAPH_STATES", "minimal-monoid", "its prefix tree has 6 states"),
        ("MAX_SYMBOLS", "minimal-dfa", "it has 3 symbols"),
        ("MAX_WORD_LENGTH", "minimal-dfa", "its longest trace has 3 symbols"),
    ],
)
def test_refuses_large_sample(limit, method, message, monkeypatch):
    monkeypatch.setattr(run_module, limit, 2)
    with pytest.raises(smviz.TooLargeError, match=f"{message}, and the limit is 2"):
        MinimalRun(smviz.Sample.from_words(["abc"], ["ba"]), method)


def test_refuses_large_interfix_graph_and_large_edsm_result(monkeypatch):
    sample = to_sample(draw_labels(1, 25, 7))
    monkeypatch.setattr(run_module, "MAX_GRAPH_STATES", len(smviz.build_graph(sample, "prefix")))
    monkeypatch.setattr(run_module, "MAX_EDSM_STATES", 2)
    with pytest.raises(smviz.TooLargeError, match="its interfix graph has"):
        MinimalRun(sample)
    with pytest.raises(smviz.TooLargeError, match="EDSM leaves"):
        MinimalRun(sample, "minimal-dfa").run()


def test_rejects_invalid_arguments():
    sample = smviz.Sample.from_words(["a"], ["b"])
    with pytest.raises(smviz.ContradictionError):
        MinimalRun(smviz.Sample.from_words(["a"], ["a"]))
    with pytest.raises(smviz.InputError, match="`method`"):
        MinimalRun(sample, "prefix")
    for seconds in 0, float("nan"):
        with pytest.raises(smviz.InputError, match="`seconds`"):
            MinimalRun(sample, seconds=seconds)


def test_small_upper_bound_prevents_refusal(monkeypatch):
    sample = smviz.some_words(smviz.from_regex("(a|b)*ab(a|b)*"), 16, 8, seed=1)
    monoid_size = len(smviz.syntactic_monoid(smviz.learn(sample, "prefix")))
    assert smviz.learn(sample).states_left > monoid_size + 1
    expected = MinimalRun(sample).run().bounds
    monkeypatch.setattr(run_module, "MAX_EDSM_STATES", monoid_size + 1)
    assert MinimalRun(sample).run().bounds == expected
