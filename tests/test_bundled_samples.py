"""Checks each claim in samples/index.toml against the engine's results."""

import re
import tomllib
from itertools import product
from pathlib import Path

import pytest

from smviz.core.sample import Label
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.settings import Settings
from tests.cases import METHODS, run_learner

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "samples"
INDEX = tomllib.loads((SAMPLE_DIRECTORY / "index.toml").read_text(encoding="utf-8"))["sample"]
DESCRIPTIONS = {entry["file"]: entry["shows"] for entry in INDEX}


def compute_counts(file):
    """Return the counts that a description of `file` may cite, keyed by the noun that follows."""
    sample = read_sample(SAMPLE_DIRECTORY / file)
    dfa, monoid = (run_learner(sample, method) for method in METHODS)
    return {
        "traces": len(sample),
        "words": sample.distinct_word_count,
        "prefixes": len(dfa.graph),
        "factors": len(monoid.graph),
        "interfix states": len(monoid.graph),
        "states": dfa.states_left,
        "elements": monoid.states_left,
    }


def learn_model(file, method="interfix", settings=None):
    return run_learner(read_sample(SAMPLE_DIRECTORY / file), method, settings).model()


def test_index_lists_all_samples_with_ab_star_first():
    assert sorted(entry["file"] for entry in INDEX) == sorted(
        f.name for f in SAMPLE_DIRECTORY.iterdir() if f.suffix in (".txt", ".csv")
    )
    assert all(set(entry) == {"file", "title", "shows"} for entry in INDEX)
    assert INDEX[0]["file"] == "ab_star.txt"


@pytest.mark.parametrize("entry", INDEX, ids=list(DESCRIPTIONS))
def test_sample_has_no_notices_and_matches_cited_counts(entry):
    assert not read_sample(SAMPLE_DIRECTORY / entry["file"]).notices
    counts = compute_counts(entry["file"])
    claims = re.findall(rf"(\d[\d,]*) ({'|'.join(counts)})", f"{entry['title']}. {entry['shows']}")
    assert claims == [(f"{counts[noun]:,}", noun) for _, noun in claims]


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        ("ab_star.txt", "(ab)*"),
        ("even_length.txt", "(aa)*"),
        ("contains_aba.txt", ".*aba.*"),
        ("ends_with_a.txt", ".*a"),
        ("positive_only.txt", "a*b+"),
        ("file_protocol.txt", "(open(read)*close)*"),
        ("three_thousand.txt", "(?!.*bc)[bc]*(a[bc]*a[bc]*)*"),
    ],
)
def test_teaching_sample_yields_syntactic_monoid(file, pattern):
    model = learn_model(file)
    assert model.cayley.verdict.is_syntactic
    words = [word for n in range(8) for word in product(model.alphabet.symbols, repeat=n)]
    expected = [word for word in words if re.fullmatch(pattern, "".join(word))]
    assert list(filter(model.accepts, words)) == expected


@pytest.mark.parametrize("method", METHODS)
def test_figure_1_merges_to_one_state(method):
    assert len(learn_model("figure_1.txt", method)) == 1


def test_even_length_yields_group_of_order_2():
    assert learn_model("even_length.txt").cayley.tables.tolist() == [[[1], [0]]] * 2


def test_aba_is_accepting_zero():
    model = learn_model("contains_aba.txt")
    aba = model.find_path("aba")[-1]
    assert model.labels[aba] == Label.ACCEPTED
    assert (model.cayley.tables[:, aba] == aba).all()


def test_ends_with_a_left_and_right_components_differ():
    assert learn_model("ends_with_a.txt").cayley.components.tolist() == [[0, 1, 1], [0, 1, 2]]


def test_contradictory_square_matches_description():
    model = learn_model("contradictory.txt")
    verdict = model.cayley.verdict
    a, b = (model.alphabet.spell([letter]) for letter in verdict.square[:3:2])
    q, first_product, second_product = map(model.name, (verdict.square.q, *verdict.square[-2:]))
    assert verdict.kind == "contradictory"
    expected = f"({a}·{q})·{b} = {first_product} and {a}·({q}·{b}) = {second_product}"
    assert expected in DESCRIPTIONS["contradictory.txt"]


def test_sparse_sample_yields_incomplete_verdict():
    assert learn_model("incomplete.txt").cayley.verdict.kind == "incomplete"


def test_frequencies_separate_positive_only_states():
    model = learn_model("positive_only.txt")
    assert [model.name(q) for q in range(len(model))] == ["λ", "a", "b", "ab"]
    assert len(learn_model("positive_only.txt", settings=Settings(check="labels"))) == 1
