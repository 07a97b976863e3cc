import random

import numpy as np
import pytest
from scipy import stats

from smviz.experiments.analysis import ExperimentAnalysis
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.outcomes import MEASURES, RunOutcome
from smviz.experiments.sources import RandomAutomata
from smviz.experiments.statistics import adjust_by_holm, estimate_mean, run_wilcoxon_test
from smviz.experiments.tables import build_comparison_table
from smviz.experiments.variants import Variant
from smviz.learning.blue_fringe.settings import Settings


@pytest.mark.parametrize(("count", "method"), [(6, "exact"), (40, "exact"), (500, "approx")])
def test_wilcoxon_matches_scipy(count, method):
    differences = np.random.default_rng(count).normal(0.1, 1, count)
    expected = stats.wilcoxon(differences, method=method).pvalue
    assert run_wilcoxon_test([*differences, 0, 0])[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_with_ties_matches_enumeration(seed):
    differences = np.array(random.Random(seed).choices([-2, -1, 1, 1, 2, 3], k=9))
    ranks = stats.rankdata(abs(differences))
    signs = 2 * (np.arange(512)[:, None] >> np.arange(9) & 1) - 1
    observed = np.sign(differences) @ ranks
    expected = (abs(signs @ ranks) >= abs(observed)).mean(), observed
    assert run_wilcoxon_test(differences) == pytest.approx(expected)


def test_wilcoxon_without_differences():
    assert run_wilcoxon_test([]) == run_wilcoxon_test([0.0, 0.0]) == (1, 0)


def test_intervals_match_scipy():
    values = [31, 40, 35, 52, 38]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert estimate_mean(values, MEASURES["final_states"])[1:3] == pytest.approx(expected)
    expected = stats.binomtest(7, 9).proportion_ci(method="wilson")
    assert estimate_mean([1] * 7 + [0] * 2, MEASURES["is_exact"])[1:3] == pytest.approx(expected)
    assert estimate_mean([1, 1, 0.5], MEASURES["accuracy"]).high == 1
    assert estimate_mean([0.5], MEASURES["accuracy"]) == (0.5, None, None, 1)


def test_holm_adjustment():
    assert adjust_by_holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def build_analysis(get_outcome, seed_count=7):
    variants = tuple(Variant(name, "prefix", Settings(name)) for name in ("edsm", "future"))
    definition = ExperimentDefinition((RandomAutomata(4),), variants, (10, 20), seed_count)
    return ExperimentAnalysis(definition, {run.key: get_outcome(run) for run in definition.runs})


def test_sizes_of_one_seed_count_once_in_the_test():
    def get_outcome(run):
        if run.variant_index and run.case.seed == 6:
            return RunOutcome("timeout", timeout=1)
        return RunOutcome("ok", final_states=9 - run.variant_index, accuracy=1 - run.variant_index)

    analysis = build_analysis(get_outcome)
    [smaller] = analysis.compare_variants(MEASURES["final_states"], 0)
    assert smaller[:8] == ("future", "edsm", 12, 0, 0, 2, -1, 2 / 2**6)
    verdicts = [
        build_comparison_table(analysis, MEASURES[name], 0).rows[0][-1]
        for name in ("final_states", "accuracy", "perplexity")
    ]
    assert verdicts == ["better", "worse", "no pairs"]


def test_run_without_wrong_step_beats_one_with():
    def get_outcome(run):
        wrong_step, steps = (None, 5) if run.variant_index else (30, 40)
        return RunOutcome("ok", is_exact=False, steps=steps, first_wrong_step=wrong_step)

    [comparison] = build_analysis(get_outcome, 1).compare_variants(MEASURES["first_wrong_step"], 0)
    assert (comparison.wins, comparison.losses) == (2, 0)
