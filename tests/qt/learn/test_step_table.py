"""Tests of the debugger's step table."""

from smviz import write_sample
from tests.cases import build_random_sample


def test_step_table_opens_at_current_step(user, tmp_path):
    write_sample(
        build_random_sample(0, word_count=40, max_length=8, labels=[1, 2]), tmp_path / "s.txt"
    )
    user.open_file(tmp_path / "s.txt")
    for key in "End", "Left", "F12":
        user.press_keys(key)
    table = user.learn_page.debugger.step_table.table
    assert table.currentIndex().row() == table.model().rowCount() - 1 > 30
    assert table.viewport().rect().intersects(table.visualRect(table.currentIndex()))
