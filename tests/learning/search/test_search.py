import math
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import smviz
from smviz import api
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label, Sample, Trace
from smviz.core.sentence import Term
from smviz.learning.search import Search, corpus, is_cached, load_compiled_kernel, move_text
from smviz.learning.search.kernel import table_moves
from tests.cases import build_full_sample, build_random_sample, run_learner

MOVES = 20_000
INPUTS = Path(__file__).parents[2] / "inputs"


def build_training_set(expression, alphabet):
    language = smviz.from_regex(expression, alphabet=alphabet)
    return language, smviz.mlregtest_sets(language, "small", seed=1)["Train"]


def generate_protocol_walks(count):
    rng = random.Random(0)

    def count_repeats():
        return int(rng.expovariate(0.7))

    return [
        [
            step
            for _ in range(count_repeats())
            for step in ["open", *["read"] * count_repeats(), "close"]
        ]
        for _ in range(count)
    ]


def is_same_language(search, language):
    return smviz.shortest_difference(search.model().automaton(), language) is None


@pytest.mark.parametrize(
    ("expression", "alphabet"),
    [
        (".*abba.*", "abcdefgh"),
        ("[^a]*(a[^a]*a[^a]*a[^a]*)*", "abcd"),
        (".*a.*b.*c.*|d.*", "abcdefgh"),
        (".*a[cd]*b[cd]*a.*", "abcd"),
    ],
)
def test_long_traces_yield_exact_language(expression, alphabet):
    language, sample = build_training_set(expression, alphabet)
    search = api.search(sample, moves=MOVES)
    assert is_same_language(search, language)
    assert len(search.best.disagreements) == 0


def test_flipped_labels_are_reported():
    language, clean = build_training_set(".*aba.*", "abcd")
    flipped = sorted(random.Random(0).sample(range(len(clean)), 50))
    traces = list(map(clean.get_trace, range(len(clean))))
    for index in flipped:
        traces[index] = traces[index]._replace(label=Label(3 - traces[index].label))
    search = api.search(Sample.from_traces(traces), moves=MOVES)
    assert is_same_language(search, language)
    assert search.best.disagreements.tolist() == flipped


def test_positive_uniform_words_yield_language():
    language, sample = build_training_set("(b|c|a+c)*a*", "abc")
    assert is_same_language(
        api.search(sample.select_traces(sample.labels == 1), moves=MOVES), language
    )


@pytest.mark.parametrize("label", [Label.ACCEPTED, Label.UNLABELLED])
def test_walks_yield_language_and_probabilities(label):
    sample = Sample.from_traces(Trace(word, label) for word in generate_protocol_walks(400))
    search = api.search(sample, moves=MOVES)
    assert search.best.code == "walk"
    assert is_same_language(search, smviz.from_regex("(<open><read>*<close>)*"))
    model = search.model()
    assert [model.name(state) for state in range(len(model))] == ["λ", "open"]
    assert model.stops.tolist() == [400, 0]
    empty = smviz.log_probabilities(model, Sample.from_words([[]]), smoothing=0)
    assert math.exp(empty[0]) == pytest.approx(1 - math.exp(-0.7), abs=0.05)


def test_missing_probable_word_is_accepted():
    rng, edges = random.Random(0), [{"a": 1}, {"b": 2, "c": 0, "d": 1}, {"a": 2, "e": 0}]

    def walk():
        state, word = 0, ""
        while state != 1 or rng.random() > 0.2:
            word += (letter := rng.choice(list(edges[state])))
            state = edges[state][letter]
        return word

    sample = Sample.from_words(sorted({walk() for _ in range(1500)} - {"a"}), ["", "b", "ab"])
    assert is_same_language(api.search(sample, moves=MOVES), smviz.from_regex("a(d|ca|ba*ea)*"))


def test_contradiction_resolves_to_majority():
    sample = Sample.from_words(["ab", "ab", "abab", ""], ["ab", "a", "b", "ba", "aba", "bb"])
    assert api.search(sample, moves=MOVES).best.disagreements.tolist() == [4]


def summarize_history(search):
    return [
        (e.moves_tried, e.score, e.sentence, e.scored_automaton.table.tolist())
        for e in search.history
    ]


def test_seed_and_move_limit_determine_result():
    sample = build_random_sample(1, word_count=150, max_length=9)
    first, again, other = (api.search(sample, seed=seed, moves=5001) for seed in (3, 3, 4))
    assert summarize_history(first) == summarize_history(again) != summarize_history(other)
    assert first.moves_tried == again.moves_tried == 5001


@pytest.mark.parametrize("seed", range(12))
def test_history_and_models_are_consistent(seed, tmp_path):
    sample = build_random_sample(seed, letter_count=1 + seed % 4, word_count=5 + 6 * seed)
    search = api.search(sample, seed=seed, moves=3000)
    assert search.finished and search.progress == 1 and search.best is search.history[-1]
    for before, after in pairwise(search.history):
        is_move = not (after.selection or after.sentence[0].startswith(("Switch", "Add a path")))
        if is_move and after.score_basis == before.score_basis:
            assert after.score < before.score
        assert before.moves_tried <= after.moves_tried <= search.moves_tried
    for entry in search.history:
        model = entry.to_model()
        assert "".join(entry.sentence).endswith(".")
        assert smviz.shortest_difference(model.automaton(), entry.scored_automaton) is None
        wrong = [
            index
            for index, (symbols, label, _) in enumerate(map(sample.get_trace, range(len(sample))))
            if label and model.accepts(symbols) != (label == Label.ACCEPTED)
        ]
        assert entry.disagreements.tolist() == wrong
        visits = [
            q
            for index in range(len(sample))
            for q in model.find_path(sample.get_trace(index).symbols)
        ]
        assert model.frequency.tolist() == np.bincount(visits, minlength=len(model)).tolist()
        assert [
            entry.automaton.access_words[entry.automaton.read_word(model.get_word(q))]
            for q in range(len(model))
        ] == [model.get_word(q) for q in range(len(model))]
    smviz.save_model(search.model(), tmp_path / "model.json")
    loaded = smviz.load_model(tmp_path / "model.json")
    assert (loaded.method, loaded.settings) == ("search", search.model().settings)
    assert smviz.shortest_difference(loaded.automaton(), search.best.automaton) is None


def test_stop_keeps_best_and_resume_appends():
    _, sample = build_training_set(".*ab.*ba.*", "abcd")
    search = Search(sample)
    search.advance()
    early = search.history
    assert not search.finished and 0 < search.progress < 1 and len(early) > 1
    search.advance()
    assert search.history[: len(early)] == early


def test_search_stops_without_improvement():
    search = api.search(build_full_sample("(ab)*", "ab", 5), moves=10**6)
    assert search.finished and search.moves_tried < 10**6
    assert is_same_language(search, smviz.from_regex("(ab)*"))


@pytest.mark.parametrize("method", ["prefix", "interfix"])
def test_start_from_blue_fringe_result(method):
    sample = build_full_sample("(aab|b)*", "ab", 7)
    start = run_learner(sample, method).model()
    first = Search(sample, start=start).history[0]
    assert smviz.shortest_difference(first.automaton, start.automaton()) is None
    assert method in "".join(first.sentence)


def test_start_supports_large_automaton_and_other_symbols():
    start = smviz.Learner(smviz.build_graph(build_full_sample("a*", "abx", 5), "prefix")).model()
    assert len(start) > corpus.MIN_STATE_CAPACITY
    search = api.search(build_full_sample("(ac)*", "abc", 4), start=start, moves=5 * MOVES)
    assert is_same_language(search, smviz.from_regex("(ac)*"))


@pytest.mark.parametrize(
    ("words", "accepted"),
    [(([""], []), True), (([], [""]), False), (([], ["a", "b"]), False)],
)
def test_degenerate_samples(words, accepted):
    search = api.search(Sample.from_words(*words), moves=500)
    assert search.model().accepts([]) == accepted


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([[str(symbol) for symbol in range(corpus.MAX_SYMBOLS + 1)]], "256 symbols"),
        (["a" * (corpus.MAX_LENGTH + 1)], "letters in one trace"),
        (["a" * 9999] * 301, "letters and traces"),
    ],
)
def test_limit_errors_state_limits(words, cause):
    with pytest.raises(TooLargeError, match=cause):
        Search(Sample.from_words(words))


def test_largest_alphabet_is_supported():
    symbols = [[str(symbol)] for symbol in range(corpus.MAX_SYMBOLS)]
    sample = Sample.from_words([[*s, "99"] for s in symbols], [[*s, "255"] for s in symbols])
    assert len(api.search(sample, moves=MOVES).best.disagreements) == 0


@pytest.mark.parametrize("budget", [{"moves": 0}, {"seconds": 0}, {"seconds": math.nan}])
def test_budget_must_be_positive(budget):
    with pytest.raises(InputError, match="must be"):
        Search(Sample.from_words(["a"]), **budget)


def test_kernel_is_cached_after_load():
    load_compiled_kernel()
    assert is_cached()


def test_sentences_mark_user_words_as_terms():
    alphabet, table = Sample.from_words([["<b>", "x"]]).alphabet, np.array([[1, 0], [1, 1]])
    move = move_text.TableMove(table_moves.REDIRECT, table_moves.EDGE, 1, 1, 0, 0, 0)
    sentence = move_text.describe_table_move(alphabet, table, move)
    assert "".join(sentence) == "Redirect the edge x from state <b> to state λ."
    assert [piece for piece in sentence if isinstance(piece, Term)] == ["x", "<b>", "λ"]

    old, new = (
        move_text.DetectorPattern((1,), 0b11, 0, 2, False),
        move_text.DetectorPattern((0, 0, 1), 0b1100, 1, 0, True),
    )
    before, after = move_text.PatternFormula((old,)), move_text.PatternFormula((new,), (0, 1))
    assert "".join(move_text.describe_formula_change(alphabet, before, after)) == (
        "Look for <b> <b> then x at the start on the tier instead of x 0 times modulo 2. "
        "The tier is <b> and x."
    )


def test_wrong_accepted_label_is_reported():
    sample = smviz.read_sample(INPUTS / "one_wrong_label.txt")
    search = api.search(sample, moves=MOVES)
    assert is_same_language(search, smviz.from_regex("(o[rw]*c)*"))
    assert sample.lines[search.best.disagreements].tolist() == [201]
    assert search.best.score < search.history[-3].score


@pytest.mark.parametrize("errors", [[], [["close", "read", "open"]], [["read"], ["close"] * 3]])
def test_only_mislabelled_walks_are_dropped(errors):
    walks, rng = generate_protocol_walks(400), random.Random(0)
    language = smviz.from_regex("(<open><read>*<close>)*")
    noise = (rng.choices(language.alphabet.symbols, k=rng.randint(1, 7)) for _ in range(300))
    rejected = [
        word
        for word in noise
        if word not in errors and not language.accepts(language.alphabet.encode_word(word))
    ]
    search = api.search(Sample.from_words([*errors, *walks], rejected), moves=MOVES)
    assert is_same_language(search, language)
    assert search.best.disagreements.tolist() == list(range(len(errors)))


def test_only_accepted_word_is_kept():
    search = api.search(INPUTS / "one_accepted_word.txt", moves=MOVES)
    assert is_same_language(search, smviz.from_regex("aba"))


@pytest.mark.parametrize("word", ["b", "abba", "babba"])
def test_single_word_language_is_learned(word):
    search = api.search(build_full_sample(word, "ab", 6), moves=MOVES)
    assert is_same_language(search, smviz.from_regex(word))
