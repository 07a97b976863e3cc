from random import Random

import pytest

from smviz import Sample, Settings, build_graph, read_sample
from smviz.teaching.marking import check_steps
from tests.exporting.test_pictures import AB_STAR
from tests.learning.oracle import Oracle

LABELS = Settings("edsm", "labels")


@pytest.mark.parametrize("method", ["prefix", "interfix"])
@pytest.mark.parametrize("seed", range(20))
def test_first_illegal_step_matches_oracle(method, seed):
    random, sample = Random(seed), read_sample(AB_STAR)
    oracle, spell = Oracle(sample, method, LABELS), sample.alphabet.spell
    lines, verdict, all_words = [], "correct", sorted(oracle.states)
    while oracle.list_blue_states() and verdict != "illegal":
        blue = random.choice(oracle.list_blue_states()) if seed % 3 else oracle.choose_step()[0]
        legal = [red for _, red, _ in oracle.iter_legal_merges(blue, sorted(oracle.reds))] or [None]
        red = random.choice(legal) if seed % 3 else oracle.choose_step()[1]
        if seed % 2 and random.random() < 0.3:
            if random.random() < 0.3:
                blue = random.choice(sorted(oracle.states.keys() - oracle.reds))
            red = random.choice([None, *sorted(oracle.reds)])
            legal = [red for _, red, _ in oracle.iter_legal_merges(blue, sorted(oracle.reds))] or [
                None
            ]
        member = random.choice([word for word in all_words if oracle.representative[word] == blue])
        lines.append(f"promote {spell(member)}" if red is None else f"{spell(red)}~{spell(member)}")
        if blue not in oracle.list_blue_states() or red not in legal:
            verdict = "illegal"
            break
        verdict = verdict if (blue, red) == oracle.choose_step()[:2] else "legal"
        if red is None:
            oracle.reds.add(blue)
        else:
            oracle.commit_fold(oracle.compute_fold(red, blue))
    marking = check_steps(build_graph(sample, method), "\n".join(lines))
    line = len(lines) if verdict == "illegal" else None
    assert (marking.verdict, marking.line) == (verdict, line)


@pytest.mark.parametrize(
    "steps, verdict, reason",
    [
        ("merge a into λ", "illegal", "which line 1 accepts, with aa, which line 3 rejects"),
        ("promote ab", "illegal", "ab is not blue: no red state has an edge to it. The blue state"),
        ("promote a; promote ab", "illegal", "ab can merge into λ"),
        ("promote a; merge aa into ab", "illegal", "ab is not red. The red states are λ and a."),
        ("promote a; promote a", "illegal", "a is red already"),
        ("promote ba", "illegal", "no trace has it as a prefix"),
        ("p a; m ab λ; m ab λ", "illegal", "ab (now part of λ) and λ are one state already"),
        ("p a; m ab λ; m aa a; p a", "illegal", "the run is over"),
        ("Name: Bo\n\npromote a\npromote c", "unreadable", "Step 2, on line 4 (promote c)"),
        ("promote a", "unfinished", "The blue states are aa and ab."),
        ("p a; m ab λ; m aa a", "legal", "the rule chooses to merge aa into a"),
    ],
)
def test_verdict_reasons(steps, verdict, reason):
    graph = build_graph(Sample.from_words(["", "ab"], ["aa"]), "prefix")
    marking = check_steps(graph, steps)
    assert marking.verdict == verdict and reason in str(marking)
