import csv

import numpy as np
import pytest

import smviz
from smviz.core.construction import build_graph
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import AUTHORS_ALERGIA, HEURISTICS, Settings
from smviz.learning.blue_fringe.trial import Outcome, candidates
from tests.cases import METHODS, is_consistent_with, run_learner


def read_expected(data, name):
    lines = (data / "expected" / name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t"))


def read_stamina(data, instance):
    return read_sample(data / "data/stamina" / f"{instance}_train.txt")


@pytest.mark.parametrize("instance", range(1, 26))
def test_stamina_input_sizes_match_paper(data, instance):
    row, sample = (
        read_expected(data, "paper_stamina.tsv")[instance - 1],
        read_stamina(data, instance),
    )
    sizes = [len(build_graph(sample, method)) for method in METHODS]
    assert sizes == [int(row["prefix_tree_states"]), int(row["interfix_states"])]


@pytest.mark.parametrize("line", range(19))
def test_stamina_monoid_sizes_match_reference(data, line):
    row = read_expected(data, "blue_fringe.tsv")[line]
    sample = read_stamina(data, row["instance"])
    learner = Learner(build_graph(sample), Settings(row["heuristic"]), compiled=True).run()
    assert learner.states_left == pytest.approx(int(row["final_states"]), rel=0.01)
    assert is_consistent_with(learner.model(), sample)


@pytest.mark.parametrize(("method", "states"), [("prefix", 21), ("interfix", 228)])
def test_pautomac_4_with_reference_alergia(data, method, states):
    sample = read_sample(data / "data/pautomac" / "4.pautomac.train")
    assert (
        run_learner(sample, method, Settings(alergia=AUTHORS_ALERGIA), True).states_left == states
    )


@pytest.mark.parametrize("heuristic", ["edsm", "frequency"])
def test_refutation_index_preserves_decisions(data, heuristic):
    """`candidates` skips no trial. The red count exceeds the index's initial capacity."""
    learner = run_learner(read_stamina(data, 8), settings=Settings(heuristic), compiled=True)
    assert learner.red_count > 2100
    for number in range(1, len(learner.log) + 1, 3):
        step = learner.seek(number - 1).step(number)
        table = candidates(learner, step.blue)
        legal = np.flatnonzero(table.outcome == Outcome.COMPATIBLE)
        best = max(legal, key=table.score.__getitem__, default=None)
        expected_value = (None, 0) if best is None else (table.red[best], table.score[best])
        assert (step.red, step.score) == expected_value


def test_best_heuristic_matches_paper_dfa_score(data):
    actual, paper = [], read_expected(data, "paper_stamina.tsv")
    for instance in range(1, 26):
        graph = build_graph(read_stamina(data, instance), "prefix")
        test = read_sample(data / "data/stamina" / f"{instance}_test.txt")
        models = (Learner(graph, Settings(heuristic)).run().model() for heuristic in HEURISTICS)
        actual.append(max(smviz.evaluate(model, test).balanced_accuracy for model in models))
    reference = [float(row["dfa_balanced_accuracy"]) for row in paper]
    assert np.mean(actual) == pytest.approx(np.mean(reference), abs=0.005)
