import pytest

from smviz.qt.widgets.elided_label import ClauseLabel


@pytest.mark.parametrize(
    ("fitting_text", "expected"),
    [
        ("1 red, 2 blue, 3,759 white", "1 red, 2 blue, 3,759 white"),
        ("1 red, 2 blue, 3,759 w", "1 red, 2 blue"),
        ("1 red, 2", "1 red"),
    ],
)
def test_clause_label_omits_whole_clauses(qapp, fitting_text, expected):
    label = ClauseLabel("1 red, 2 blue, 3,759 white")
    label.resize(label.fontMetrics().horizontalAdvance(fitting_text) + 1, 20)
    assert label.get_displayed_text() == expected
