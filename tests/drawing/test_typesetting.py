from hypothesis import given, settings
from hypothesis import strategies as st

from smviz.core.sentence import Term
from smviz.drawing.typesetting import Paragraph, estimate_sentence_width, typeset_paragraphs


@settings(max_examples=60)
@given(st.lists(st.tuples(st.text("ab W中", max_size=30), st.booleans())), st.integers(30, 300))
def test_wrapped_lines_fit_and_drop_only_spaces(pieces, width):
    sentence = tuple(Term(text) if term else text for text, term in pieces)
    lines = [line.pieces for line in typeset_paragraphs([Paragraph(sentence)], width, 15)]
    assert all(estimate_sentence_width(line, 15) <= width + 1e-6 for line in lines)
    assert "".join(map("".join, lines)).replace(" ", "") == "".join(sentence).replace(" ", "")
