from collections import Counter

import pytest
from hypothesis import given

from smviz.core.sample import Label, Sample
from smviz.debugging.proof import explain_clash
from smviz.debugging.proof_forest import ProofLink
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.trial import Outcome, try_pair
from tests.cases import (
    METHODS,
    build_random_sample,
    create_learner,
    draw_sample,
    method_strategy,
    settings_strategy,
)


def check_conflict(learner, names_after, first, second, conflict):
    graph, sample = learner.graph, learner.graph.sample
    assert sample.labels[list(conflict.traces)].tolist() == [Label.ACCEPTED, Label.REJECTED]
    if conflict.links is None:
        return
    words = [sample.word(conflict.accepted_trace)]
    for link in conflict.links:
        assert link.left + link.before + link.right == words[-1]
        assert graph.method == "interfix" or not link.left
        words.append(link.result)
        x, y = graph.state(link.before), graph.state(link.after)
        if link.step is None:
            assert {x, y} == {first, second}
            continue
        assert 1 <= link.step <= learner.position
        assert names_after[link.step - 1][x] != names_after[link.step - 1][y]
        assert names_after[link.step][x] == names_after[link.step][y]
        assert link.is_direct == ({x, y} == set(learner.step(link.step)[:2]))
    assert words[-1] == sample.word(conflict.rejected_trace)
    assert len(set(words)) == len(words)
    if all(link.step is not None for link in conflict.links):
        # Earlier merges alone can imply the conflict, but only through a word that no fold visits.
        assert graph.method == "interfix" and any(graph.state(word) < 0 for word in words)


def check_all_conflicts(learner):
    """Check each step's conflicts of the next blue state and the last state with every red."""
    fresh = Learner(learner.graph, learner.settings, compiled=False)
    names_after, conflicts = [], []
    for step in range(learner.run().position):
        names_after.append(fresh.seek(step).get_names().tolist())
        names = sorted(learner.seek(step).get_live_states().names.tolist())
        for other in {learner.step(step + 1).blue, names[-1]}:
            for red in (name for name in names if learner.get_state(name).red):
                trial = try_pair(learner, red, other)
                if trial.outcome == Outcome.LABEL_CLASH:
                    conflicts.append(explain_clash(learner, trial))
                    check_conflict(learner, names_after, red, other, conflicts[-1])
    return conflicts


@given(draw_sample(), method_strategy, settings_strategy)
def test_chain_links_accepted_to_rejected_trace(sample, method, settings):
    assert all(
        conflict.links for conflict in check_all_conflicts(create_learner(sample, method, settings))
    )


def test_chain_without_trial_pair_leaves_graph():
    sample = Sample.from_words(["ab", "aa", "abbb", "a"], ["aaaa", "babba"])
    conflicts = check_all_conflicts(create_learner(sample, "interfix"))
    assert any(all(link.step for link in conflict.links) for conflict in conflicts)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("letters", [1, 2, 3])
def test_chain_uses_earlier_steps(letters, method, compiled):
    sample = build_random_sample(
        letters, letters, word_count=30, max_length=20 if letters == 1 else 7
    )
    conflicts = check_all_conflicts(create_learner(sample, method, compiled=compiled))
    assert all(conflict.links for conflict in conflicts)
    assert letters == 1 or any(link.step for conflict in conflicts for link in conflict.links)


def test_long_chain_is_abridged_or_omitted(monkeypatch):
    monkeypatch.setattr("smviz.debugging.proof_forest.MAX_SUBGOALS", 7)
    conflicts = check_all_conflicts(
        create_learner(build_random_sample(2, word_count=40, max_length=8))
    )
    kinds = Counter(c.links and all(link.is_direct for link in c.links) for c in conflicts)
    assert set(kinds) == {True, False, None}


def test_chain_can_need_several_contexts():
    learner = create_learner(Sample.from_words([""], ["bb"]))
    conflict = explain_clash(learner, try_pair(learner, 0, 1))
    assert conflict.traces == (0, 1)
    assert conflict.links[0] == ProofLink((), (), (0,), (), None)
    assert [link.result for link in conflict.links] == [(0,), (0, 0)]
