import pytest
from hypothesis import given

from smviz.core.errors import ContradictionError
from smviz.core.sample import Label, Sample
from tests.cases import draw_sample
from tests.learning.oracle import get_shortlex_key

CONTRADICTORY_SAMPLE = Sample.from_words(
    ["a", "a", "b", "c", "d"], ["a", "b", "c", "c", "e"], ["a", "b"]
)


@given(draw_sample())
def test_word_ids_are_shortlex_ranks(sample):
    words = [sample.word(i) for i in range(len(sample))]
    distinct = sorted(set(words), key=get_shortlex_key)
    assert sample.word_ids.tolist() == list(map(distinct.index, words))
    assert sample.distinct_word_count == len(distinct)


def test_word_ids_are_shortlex_ranks_past_256_letters():
    sample = Sample.from_words([str(n)] for n in range(300))
    assert sample.word_ids.tolist() == list(range(300))


def test_contradiction_error_names_lines_and_count():
    with pytest.raises(ContradictionError, match=r"line 1 accepts a but line 6 .* \(3 words"):
        CONTRADICTORY_SAMPLE.require_consistent()


def test_unlabelled_duplicate_is_consistent():
    sample = Sample.from_words(["a"], ["b"], ["a", "b"])
    sample.require_consistent()
    assert sample.resolve_contradictions("drop") is sample


@pytest.mark.parametrize(
    ("policy", "lines", "symbols"),
    [("drop", [5, 10], "de"), ("majority", [1, 2, 5, 8, 9, 10, 11], "acde")],
)
def test_resolve_contradictions_keeps_lines_and_drops_symbols(policy, lines, symbols):
    resolved = CONTRADICTORY_SAMPLE.resolve_contradictions(policy)
    resolved.require_consistent()
    assert list(map(resolved.get_trace, range(len(resolved)))) == [
        CONTRADICTORY_SAMPLE.get_trace(n - 1) for n in lines
    ]
    assert resolved.alphabet.symbols == tuple(symbols)
    assert (
        f"{len(CONTRADICTORY_SAMPLE) - len(lines)} of {len(CONTRADICTORY_SAMPLE)} traces"
        in resolved.notices[-1]
    )


def test_count_label_includes_repeats():
    assert [CONTRADICTORY_SAMPLE.count_label(label) for label in Label] == [2, 5, 5]


@pytest.mark.parametrize("word", ["ba", ["b", "a"], (1, 0)])
def test_lookup_takes_every_word_form(word):
    sample = Sample.from_words(["ab"], ["ba"])
    assert sample.find_trace(word) == 1
    assert sample.get_word_labels(word).tolist() == [Label.REJECTED]
    assert sample.with_label(word, Label.ACCEPTED).count_label(Label.ACCEPTED) == 2
