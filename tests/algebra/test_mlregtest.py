import csv
import re

from smviz.algebra.analysis import analyse
from smviz.algebra.classes import INCLUSIONS
from smviz.formats.languages import read_language
from tests.algebra.checks import check_answers


def read_expected_table(data, name):
    lines = (data / "expected" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return {row.pop("name"): row for row in csv.DictReader(lines, delimiter="\t")}


def test_monoids_and_classes_match_expected_tables(data):
    monoids, classes = (
        read_expected_table(data, "mlregtest_monoids"),
        read_expected_table(data, "mlregtest_classes"),
    )
    assert (len(monoids), len(classes)) == (1470, 1800)
    for name, row in classes.items():
        base = re.sub(r"co(?=S[LP])", "", name)
        dfa = read_language(data / "data" / "mlregtest" / "att" / f"{base}.att")
        analysis = analyse(dfa if name == base else dfa.build_complement())
        monoid, answers = analysis.monoid, analysis.answers
        counts = (
            len(analysis.automaton),
            len(monoid),
            *analysis.green.counts,
            len(monoid.idempotents),
        )
        star_free = "yes" if answers["SF"].member else "no"
        assert [*map(str, counts), star_free] == list(monoids[base].values()), name
        assert {c: a.member for c, a in answers.items()} == {c: row[c] == "1" for c in row}, name
        assert all(row[lower] <= row[upper] for lower, upper in INCLUSIONS), name
        check_answers(analysis)
