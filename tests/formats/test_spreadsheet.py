from smviz.formats.spreadsheet import escape_cell


def test_escape_cell_keeps_words_as_text():
    words = ["ab", "λ", "=a", "+", "-1", "@x", "010", "'a"]
    assert list(map(escape_cell, words)) == ["ab", "λ", *("'" + word for word in words[2:])]
