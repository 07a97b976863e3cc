"""Groups, Rees matrices and the stepwise construction, against definitions and other tools."""

import json
import runpy
import shutil
import subprocess

import numpy as np
import pytest

from smviz import Automaton, analyse, from_regex
from smviz.algebra.construction import MonoidConstruction
from smviz.algebra.groups.regular_class import list_regular_classes
from smviz.core.alphabet import Alphabet
from smviz.formats.generators import write_generators
from tests.algebra.checks import ReferenceMonoid, compute_action, iter_random_dfas

requires_gap = pytest.mark.skipif(not shutil.which("gap"), reason="GAP is not installed")

# Builds the group of a name. GAP's dihedral and dicyclic groups are indexed by their order.
GAP_PRELUDE = """
SetPrintFormattingStatus("*stdout*", false);;
Dic := function(n) local f; f := FreeGroup(2);
  return Image(IsomorphismPermGroup(f / [f.1^(2*n), f.2^2 / f.1^n, f.1^f.2 * f.1])); end;;
IsNamed := function(g, factors) return IdGroup(g) = IdGroup(DirectProduct(factors)); end;;
"""
GAP_CONSTRUCTORS = {
    "C": "CyclicGroup(IsPermGroup, {})",
    "S": "SymmetricGroup({})",
    "A": "AlternatingGroup({})",
    "D": "DihedralGroup(IsPermGroup, 2 * {})",
    "Q": "Dic({} / 4)",
    "Dic": "Dic({})",
}
GAP_GROUPS = {
    "1": "Group(())",
    "C5 : C4": "Group((1,2,3,4,5), (2,3,5,4))",
    "C7 : C3": "Group((1,2,3,4,5,6,7), (2,3,5)(4,7,6))",
    "SL(2,3)": "SL(IsPermGroup, 2, 3)",
    "PSL(2,7)": "PSL(2, 7)",
}


def run_gap(program):
    """Return the JSON value on each line that `program` prints."""
    command = [shutil.which("gap"), "-q", "-b", "-r", "--quitonbreak"]
    result = subprocess.run(
        command, input=GAP_PRELUDE + program, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines() if not line.startswith("#")]


def format_gap_check(group, name):
    """Return a GAP expression for whether `name` is true of `group`."""
    if name.startswith("non-abelian"):
        is_solvable = json.dumps("non-solvable" not in name)
        order = name.rpartition(" ")[2].replace(",", "")
        facts = f"[IsAbelian({group}), IsSolvable({group}), Size({group})]"
        return f"{facts} = [false, {is_solvable}, {order}]"
    factors = []
    for factor in name.split(" x "):
        factor = factor.strip("()") if ":" in factor else factor
        family = factor.rstrip("0123456789")
        factors.append(
            GAP_GROUPS.get(factor) or GAP_CONSTRUCTORS[family].format(factor.removeprefix(family))
        )
    return f"IsNamed({group}, [{', '.join(factors)}])"


def build_automaton(maps):
    alphabet = Alphabet.from_symbols(map(str, range(len(maps))))
    return Automaton.from_table(alphabet, np.transpose(maps), np.arange(len(maps[0])) == 0)


def find_name(maps):
    return list_regular_classes(build_automaton(maps))[0].group_name


@pytest.mark.parametrize(
    ("name", "maps"),
    [
        ("1", [[0]]),
        ("C6", [[1, 2, 3, 4, 5, 0]]),
        ("C2 x C2", [[1, 0, 3, 2], [2, 3, 0, 1]]),
        ("S3", [[1, 2, 0], [1, 0, 2]]),
        ("D4", [[1, 2, 3, 0], [0, 3, 2, 1]]),
        ("Q8", [[1, 2, 3, 0, 7, 4, 5, 6], [4, 5, 6, 7, 2, 3, 0, 1]]),
        ("A4", [[1, 2, 0, 3], [0, 2, 3, 1]]),
        ("S4", [[1, 2, 3, 0], [1, 0, 2, 3]]),
        ("A5", [[1, 2, 3, 4, 0], [1, 2, 0, 3, 4]]),
        ("S7", [[1, 2, 3, 4, 5, 6, 0], [1, 0, 2, 3, 4, 5, 6]]),
        ("non-abelian, solvable, of order 42", [[1, 2, 3, 4, 5, 6, 0], [0, 3, 6, 2, 5, 1, 4]]),
    ],
)
def test_group_names(name, maps):
    assert find_name(maps) == name


def check_small_group_names(orders):
    """Compare the name of every group of one of `orders` with GAP's, and return the names."""
    groups = run_gap(f"""
        for n in {orders} do for g in AllSmallGroups(n) do
          maps := List(GeneratorsOfGroup(Action(g, AsList(g), OnRight)), p -> ListPerm(p, n) - 1);
          Print([IdGroup(g), maps], "\\n");
        od; od;""")
    names = {tuple(key): find_name(maps) for key, maps in groups}
    checks = [format_gap_check(f"SmallGroup{key}", name) for key, name in names.items()]
    results = run_gap("".join(f'Print({check}, "\\n");\n' for check in checks))
    assert dict(zip(names.items(), results, strict=True)) == dict.fromkeys(names.items(), True)
    return names


@requires_gap
def test_names_of_small_groups_match_gap():
    names = check_small_group_names([8, 12, 16, 18, 20, 21, 24, 60])
    assert {"C2 x A4", "C3 x Q8", "C6 x C2", "Dic3", "Q16", "SL(2,3)"} <= set(names.values())


def list_exported_analyses():
    dfas = [from_regex("λ"), *iter_random_dfas(18, 4, 3), build_automaton([[1, 2, 0], [1, 0, 2]])]
    odd_symbols = Alphabet.from_symbols(['"\\', "a\nb", "é;"])
    dfas.append(Automaton.from_table(odd_symbols, [[1, 1, 1], [2, 0, 1], [0, 2, 2]], [1, 0, 0]))
    return [analyse(dfa) for dfa in dfas]


@requires_gap
def test_gap_export_has_the_same_classes_and_groups(tmp_path):
    program, expected = "", []
    for index, analysis in enumerate(list_exported_analyses()):
        write_generators(analysis, tmp_path / f"{index}.g")
        counts = ", ".join(f"Size(Greens{name}Classes(M))" for name in "RLJH")
        program += f'Read("{(tmp_path / f"{index}.g").as_posix()}");\n'
        program += f'Print([Size(M), {counts}], "\\n");\n'
        expected.append([len(analysis.monoid), *analysis.green.counts])
        for regular in list_regular_classes(analysis):
            word = [letter + 1 for letter in analysis.monoid.get_word(regular.idempotent)]
            program += f"""
                e := Product(generators{{{word}}}, x -> x, IdentityTransformation);;
                h := AsList(GreensHClassOfElement(M, e));;
                g := Group(List(h, x -> PermLeftQuoTransformation(e, x)));;
                Print({format_gap_check("g", regular.group_name)}, "\\n");\n"""
            expected.append(True)
    assert run_gap(program) == expected


def test_libsemigroups_export_has_the_same_classes(tmp_path):
    peer = pytest.importorskip("libsemigroups_pybind11")
    report_guard = peer.ReportGuard(False)
    for analysis in list_exported_analyses():
        write_generators(analysis, tmp_path / "monoid.py")
        monoid = runpy.run_path(tmp_path / "monoid.py")["M"]
        konieczny = peer.Konieczny(
            list(map(monoid.generator, range(monoid.number_of_generators())))
        )
        counts = [getattr(konieczny, f"number_of_{name}_classes")() for name in "RLDH"]
        assert (monoid.size(), *counts) == (len(analysis.monoid), *analysis.green.counts)
        orders = [d.size_H_class() for d in konieczny.D_classes() if d.is_regular_D_class()]
        assert sorted(orders) == sorted(len(c.group) for c in list_regular_classes(analysis))
    del report_guard


def test_rees_matrix_gives_coordinates_and_products():
    dfas = [
        *iter_random_dfas(40, 4, 5),
        build_automaton([[1, 2, 3, 0], [1, 0, 2, 3], [0, 0, 2, 3]]),
    ]
    for analysis in map(analyse, dfas):
        m, j = ReferenceMonoid(analysis.automaton).table, analysis.green.j
        for regular in list_regular_classes(analysis):
            qs, rs, entries = regular.rees_matrix
            elements = m[m[rs[:, None], regular.group][:, :, None], qs]
            assert sorted(elements.flat) == np.flatnonzero(j == regular.j_class).tolist()
            products = m[qs[:, None], rs]
            assert (entries == np.where(j[products] == regular.j_class, products, -1)).all()
            assert set(entries.flat) <= {-1, *regular.group}
            for axis in 0, 1:
                assert (entries == regular.idempotent).any(axis=axis).all()


def test_construction_matches_rewriting_by_hand():
    for analysis in map(analyse, iter_random_dfas(30, 3, 9)):
        dfa, words, rules, expected = analysis.automaton, [()], [], []
        known = {tuple(range(len(dfa))): ()}
        for word in ((*w, a) for w in words for a in range(len(dfa.alphabet))):
            if not any(word[-len(left) :] == left for left, _ in rules):
                least = known.setdefault(tuple(compute_action(dfa, word)), word)
                words += [word] if least == word else []
                rules += [] if least == word else [(word, least)]
                expected.append((word, words.index(least), least == word))
        construction = MonoidConstruction(analysis)
        assert [(step.word, step.element, step.is_new) for step in construction] == expected
        assert analysis.monoid.compute_presentation().rules == rules
        assert [construction[i].word for i in construction.relation_steps] == [r[0] for r in rules]
