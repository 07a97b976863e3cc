import random

import pytest

from smviz.core.sentence import Term
from smviz.drawing.text import abbreviate_texts, elide_text
from smviz.drawing.typesetting import Paragraph, typeset_paragraphs


@pytest.mark.parametrize("limit", [12, 24, 120])
def test_abbreviations_are_distinct(limit):
    rng = random.Random(limit)
    for _ in range(300):
        texts = set()
        for _ in range(rng.randint(2, 6)):
            letters = ["a"] * rng.randint(398, 402)
            for _ in range(rng.randint(0, 2)):
                letters[rng.choice([0, 100, 101, 200, 300, -1])] = "b"
            texts.add("".join(letters))
        abbreviations = abbreviate_texts(texts, limit)
        assert set(abbreviations) == texts
        assert len(set(abbreviations.values())) == len(texts)


def test_abbreviation_keeps_difference_and_stays_short():
    accepted, rejected = (f"{'open ' * 200}{middle}{' close' * 200}" for middle in ("read", "seek"))
    abbreviations = abbreviate_texts([accepted, rejected, "x" * 500, "ab"], 120)
    assert "read" in abbreviations[accepted] and "seek" in abbreviations[rejected]
    assert max(map(len, abbreviations.values())) < 140
    assert (abbreviations["x" * 500], abbreviations["ab"]) == (elide_text("x" * 500, 120), "ab")


def test_exported_sentence_distinguishes_words():
    sentence = Term("a" * 300), " is accepted but ", Term("a" * 301), " is rejected"
    (line,) = typeset_paragraphs([Paragraph(sentence)], 100_000, 12)
    assert line.pieces[0] != line.pieces[2]
    assert len(line.pieces[0]) < 140
