"""Exports of whole automata, monoids and run graphs."""

import re
from itertools import product
from xml.etree import ElementTree

import pytest

from smviz import InputError, Sample, from_regex
from smviz.drawing import page_layout
from smviz.exporting.figures import export
from tests.exporting.readers import get_svg_texts

LONG_SYMBOLS = "Confirmation of receipt", "Print the <final> report"


@pytest.fixture
def export_svg(tmp_path):
    def export_svg(source, **options):
        export(source, tmp_path / "x.svg", **options)
        return (tmp_path / "x.svg").read_text("utf-8")

    return export_svg


def test_automaton_is_minimal_and_hides_sink(tmp_path):
    def read_edges(**options):
        export(from_regex("(ab|abab)*"), tmp_path / "x.tex", view="automaton", **options)
        tex = (tmp_path / "x.tex").read_text("utf-8")
        pattern = r"^\\draw\[.*?\] \(q(\d).* node\[.*?\] \{(.*)\} .*\(q(\d)[.\d]*\);$"
        return {" ".join(edge) for edge in re.findall(pattern, tex, re.M)}

    assert read_edges(hide_sink=True) == {"0 a 1", "1 b 0"}
    assert read_edges() == {"0 a 1", "1 b 0", "0 b 2", "1 a 2", "2 a, b 2"}


def test_min_frequency_hides_rare_transitions(export_svg):
    sample = Sample.from_words(["x"] * 5 + ["y"] * 2, [""])

    def get_letters(min_frequency):
        texts = get_svg_texts(export_svg(sample, view="automaton", min_frequency=min_frequency))
        return {letter for text in texts for letter in re.findall(r"\b[xy]\b", text)}

    assert [get_letters(count) for count in (0, 2, 3, 5)] == [{"x", "y"}] * 2 + [{"x"}] * 2


@pytest.mark.parametrize(
    "options, message",
    [
        ({"view": "automaton", "min_frequency": 2}, "no transition frequencies"),
        ({"view": "automaton", "frequencies": True}, "no transition frequencies"),
        ({"view": "automaton", "min_frequency": -1}, "must be >= 0, got -1"),
        ({"view": "right", "min_frequency": 2}, "needs the view “automaton”"),
        ({"view": "presentation", "hide_sink": True}, "no sink"),
    ],
)
def test_inapplicable_filter_is_rejected(export_svg, options, message):
    with pytest.raises(InputError, match=message):
        export_svg(from_regex("(ab)*"), **options)


def test_prefix_tree_has_every_name_up_to_limit(export_svg, monkeypatch):
    words = ["".join(letters) for letters in product("abcdefghij", repeat=3)]
    words = [word for word in words if len(set(word)) == 3]
    sample = Sample.from_words(words, [])
    svg = export_svg(sample, method="prefix")
    assert {*words, *(word[:2] for word in words)} <= set(get_svg_texts(svg))
    assert "<image" not in svg
    assert float(ElementTree.fromstring(svg).get("width")) <= page_layout.MAX_PICTURE_SIDE

    monkeypatch.setattr(page_layout, "MAX_NAMED_NODES", 800)
    svg = export_svg(sample, method="prefix")
    assert "<image" in svg and float(ElementTree.fromstring(svg).get("width")) < 1_300


def test_monoid_of_1000_elements_has_every_name(export_svg):
    svg = export_svg(from_regex("(a{1000})*"), view="right")
    superscripts = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    expected = {f"a{exponent}".translate(superscripts) for exponent in range(3, 1000)}
    assert expected <= set(get_svg_texts(svg)) and "<image" not in svg


def test_legend_is_added_where_edges_have_no_labels(export_svg):
    assert "idempotent" not in get_svg_texts(export_svg(from_regex("(ab)*")))
    assert "idempotent" in get_svg_texts(export_svg(from_regex("(a(a(a(ab)*b)*b)*b)*")))


@pytest.mark.parametrize("view", ["graph", "automaton", "right", "egg-box", "table"])
def test_each_alias_is_explained(export_svg, view):
    first, second = LONG_SYMBOLS
    sample = Sample.from_words([[first, second], []], [[first], [second], [second, first]])
    text = " ".join(get_svg_texts(export_svg(sample, view=view))).replace("\n", " ")
    for alias, symbol in zip(("CR", "PFR"), LONG_SYMBOLS, strict=True):
        assert f"{alias} = {symbol}" in text or (symbol in text and alias not in text)
