"""Tests of the beam search, the choice among candidates, and what a search reports about it."""

import json
import math
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import smviz
from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_automata import random_automaton
from smviz.algebra.generation_sparse import draw_sample
from smviz.core.sample import Label, Sample
from smviz.learning.search import Search, Selection
from smviz.learning.search.annealers import TableAnnealer
from smviz.learning.search.beam import EXACT_ERROR_RATE, BeamSearch
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.holdout import draw_holdout
from smviz.learning.search.kernel.codes import DISAGREEMENT_PENALTY
from smviz.learning.search.kernel.label_code import MAX_PENALIZED_ERRORS
from smviz.learning.search.plan import ONE_STATE_TABLE
from smviz.learning.search.selection import AccuracyEstimate
from smviz.learning.search.support import count_undetermined_transitions
from tests.cases import build_full_sample, build_random_sample, list_all_words

MOVES = 20_000


def label_words(language, words):
    return Sample.from_words(
        [word for word in words if language.accepts(word)],
        [word for word in words if not language.accepts(word)],
    )


def flip_labels(sample, mask):
    return replace(sample, labels=np.where(mask, sample.labels ^ 3, sample.labels))


def run_beam(sample, error_rate, width):
    *_, automaton = BeamSearch(Corpus(sample), error_rate).iter_steps(width)
    return automaton


def measure_agreement(automaton, target):
    test = draw_sample(target, 2000, 15, seed=99, distribution="uniform")
    return np.mean(automaton.classify_traces(test) == (test.labels == Label.ACCEPTED))


@pytest.mark.parametrize("seed", range(8))
def test_exact_beam_fits_every_label(seed):
    sample = build_random_sample(seed, letter_count=1 + seed % 3, word_count=40)
    automaton = run_beam(sample, EXACT_ERROR_RATE, width=1 + 3 * seed)
    is_labelled = sample.labels != Label.UNLABELLED
    is_right = automaton.classify_traces(sample) == (sample.labels == Label.ACCEPTED)
    assert is_right[is_labelled].all()


def test_noisy_beam_ignores_flipped_labels():
    target = random_automaton(20, seed=1)
    sample = draw_sample(target, 3000, 14, distribution="uniform")
    noisy = flip_labels(sample, np.arange(len(sample)) % 10 == 0)
    assert measure_agreement(run_beam(noisy, 0.08, width=16), target) > 0.95
    assert measure_agreement(run_beam(noisy, EXACT_ERROR_RATE, width=1), target) < 0.9


@pytest.mark.parametrize("seed", range(3))
def test_label_code_matches_counted_errors(seed):
    sample = build_random_sample(seed, word_count=70, max_length=6, labels=(1, 2))
    words = {(sample.word(trace), sample.labels[trace] == 1) for trace in range(len(sample))}
    annealer = TableAnnealer(Corpus(sample), "label", seed, (), ONE_STATE_TABLE, hardness=0.5)
    for _ in range(20):
        annealer.run_moves(10**9, 40, 8, -math.inf)
        cost, _, automaton, *_ = annealer.run_moves(10**9, 10_000, 8, math.inf)
        expected, error_count = 0, 0
        for prediction in True, False:
            labels = [label for word, label in words if automaton.accepts(word) == prediction]
            wrong = labels.count(not prediction)
            expected += math.log((wrong + 1) * (wrong + 2) * math.comb(len(labels), wrong))
            error_count += wrong
        expected += DISAGREEMENT_PENALTY * min(error_count, MAX_PENALIZED_ERRORS)
        assert (cost.words, cost.labels) == (0, pytest.approx(expected))


def test_random_dfa_is_learned():
    target = random_automaton(64, seed=0)
    search = smviz.search(draw_sample(target, 3478, 15, distribution="uniform"), moves=MOVES)
    assert measure_agreement(search.best.automaton, target) > 0.99
    assert search.selection.estimate.accuracy > 0.97


def test_word_distribution_buys_no_states():
    rng, language = random.Random(0), smviz.from_regex(".*bca.*", alphabet="abc")
    successors = {context: rng.sample("abc", 2) for context in product("abc", repeat=3)}
    words = set()
    for _ in range(800):
        word = "".join(rng.choices("abc", k=3))
        while rng.random() > 0.1:
            word += rng.choice(successors[tuple(word[-3:])])
        words.add(word)
    search = smviz.search(label_words(language, sorted(words)), moves=3 * MOVES)
    assert smviz.shortest_difference(search.best.automaton, language) is None
    state_counts = {row.method: row.state_count for row in search.selection.candidates}
    assert state_counts["walk"] > len(search.best.automaton)


def test_estimate_is_at_chance_for_random_labels():
    rng, words = random.Random(0), list_all_words("ab", 9)
    sample = flip_labels(Sample.from_words(words), np.array([rng.random() < 0.5 for _ in words]))
    selection = smviz.search(sample, moves=MOVES).selection
    low, high = selection.estimate.interval
    assert low < 0.5 < high and selection.is_sparse


def test_first_stage_cannot_see_held_out_words():
    sample = build_full_sample(".*aba.*", "ab", 8)
    corpus = Corpus(sample)
    validation, test = draw_holdout(corpus, seed=0)
    assert not (validation & test).any() and validation.sum() == test.sum() == 51
    search = Search(sample, moves=MOVES)
    assert len(search._stage.corpus.word_ids) == len(sample) - 102
    assert not np.isin(corpus.word_ids[validation | test], search._stage.corpus.word_ids).any()
    search.run()
    assert (search.history[0].held_out_count, search.best.held_out_count) == (102, 0)
    assert search.selection.estimate.word_count == search.selection.validation_word_count == 51


def test_start_gets_no_estimate_and_keeps_over_255_states():
    lengths = np.arange(300)
    alphabet = Sample.from_words(["a"]).alphabet
    start = Automaton.from_table(alphabet, (lengths + 1) % 300, lengths % 7 == 0)
    search = smviz.search(label_words(start, ["a" * n for n in range(600)]), start=start, moves=50)
    assert smviz.shortest_difference(search.history[0].automaton, start) is None
    assert len(search.history[0].automaton) == 300 and search.selection.estimate is None


def test_only_rejected_word_is_kept_however_long():
    rejected = "ab" * 40 + "a" * 9
    words = list_all_words("ab", 6)
    search = smviz.search(Sample.from_words(words, [rejected]), moves=2000)
    assert not search.model().accepts(rejected) and len(search.best.disagreements) == 0


@pytest.mark.parametrize("seed", range(6))
def test_undetermined_transitions_match_definition(seed):
    dfa, rng = random_automaton(6, seed=seed), random.Random(seed)
    words = {tuple(rng.choices(range(2), k=rng.randint(0, 6))) for _ in range(6 + 8 * seed)}
    words |= {dfa.access_words[int(np.argmax(dfa.accepting == label))] for label in (True, False)}
    sample = label_words(dfa, [dfa.alphabet.decode_word(word) for word in sorted(words)])

    def is_possible(state, letter, target):
        return all(
            dfa.accepting[dfa.read_word(word[index + 1 :], target)] == dfa.accepts(word)
            for word in words
            for index in range(len(word))
            if (dfa.read_word(word[:index]), word[index]) == (state, letter)
        )

    expected = sum(
        sum(is_possible(state, letter, target) for target in range(len(dfa))) > 1
        for state, letter in product(range(len(dfa)), range(2))
    )
    assert count_undetermined_transitions(Corpus(sample), dfa) == expected


def test_wilson_interval_solves_score_equation():
    estimate = AccuracyEstimate(45, 5, 40, 10)
    for bound in estimate.interval:
        assert abs(0.85 - bound) == pytest.approx(1.96 * math.sqrt(bound * (1 - bound) / 100))


def test_selection_survives_json_and_rejects_damage():
    selection = smviz.search(build_full_sample(".*aba.*", "ab", 8), moves=2000).selection
    record = json.loads(json.dumps(selection.to_record()))
    assert Selection.from_record(record) == selection
    for damage in {"winner": "x"}, {"estimate": dict.fromkeys(AccuracyEstimate._fields, 0)}:
        with pytest.raises(ValueError):
            Selection.from_record(record | damage)
