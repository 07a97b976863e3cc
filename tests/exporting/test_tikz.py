"""TikZ output, checked against the automaton's table and against what TeX draws."""

import re

import numpy as np
import pytest
from PySide6.QtGui import QImage

from smviz import Sample, from_regex
from smviz.drawing.figure import Box
from smviz.drawing.latex import escape_text
from smviz.drawing.palette import LIGHT_THEME
from smviz.drawing.picture import CentredText, Layer, Paint, Picture, Raster, flatten_groups
from smviz.drawing.tikz import render_tikz
from smviz.exporting.figures import export
from tests.exporting.readers import compile_latex, find_pdf_words, require_programs, run_command

NODE = re.compile(r"^\\node\[(.*)\] \((\w+)\) at \((.*?)\) \{(.*)\};$", re.MULTILINE)
EDGE = re.compile(r"^\\draw\[.*?\] \((\w+)[.)].* node\[.*?\] \{(.*?)\} .*\((\w+)[.\d]*\);$", re.M)
SAMPLE = Sample.from_words(["ab", "ba"], ["b"])


def export_tikz(tmp_path, source, **options):
    export(source, tmp_path / "x.tex", **options)
    return (tmp_path / "x.tex").read_text("utf-8")


def read_graph(tex):
    """Return the styles of each node, and the edges (source, label, target), by node label."""
    labels = {name: label.replace(r"$\lambda$", "") for _, name, _, label in NODE.findall(tex)}
    styles = {labels[name]: keys.split(", ") for keys, name, _, _ in NODE.findall(tex)}
    edges = {(labels[source], text, labels[target]) for source, text, target in EDGE.findall(tex)}
    return styles, edges


def test_prefix_tree_has_named_nodes_and_edges(tmp_path):
    styles, edges = read_graph(export_tikz(tmp_path, SAMPLE, method="prefix"))
    assert edges == {(word[:-1], rf"$\cdot${word[-1]}", word) for word in ("a", "b", "ab", "ba")}
    for style, expected in {
        "state": {"", "a", "b", "ab", "ba"},
        "accepting": {"ab", "ba"},
        "rejecting": {"b"},
        "red state": {""},
        "blue state": {"a", "b"},
    }.items():
        assert {label for label, keys in styles.items() if style in keys} == expected


def test_panels_have_distinct_names_and_shared_styles(tmp_path):
    tex = export_tikz(tmp_path, from_regex("(ab)*"))
    names = [name for _, name, _, _ in NODE.findall(tex)]
    assert len(set(names)) == len(names) == 12 and len(EDGE.findall(tex)) == 22
    assert tex.count("  state/.style") == 1 and "state v2" not in tex


@require_programs("pdflatex", "pdftotext")
@pytest.mark.parametrize("options", [{"method": "interfix"}, {"view": "right"}])
def test_tex_places_labels_as_in_picture(tmp_path, monkeypatch, options):
    pictures = []
    monkeypatch.setattr(
        "smviz.exporting.picture_files.render_tikz",
        lambda pages, theme: pictures.extend(pages) or render_tikz(pages, theme),
    )
    export(Sample.from_words(["", "ab", "abab"], ["a", "b", "aa"]), tmp_path / "x.tex", **options)
    words = find_pdf_words(compile_latex(tmp_path / "x.tex"))
    texts = [
        (primitive.text, layer.offset + layer.zoom * primitive.centre)
        for layer in pictures[0].layers
        for primitive in flatten_groups(layer.elements)
        if isinstance(primitive, CentredText) and re.fullmatch("·?[ab]+·?", primitive.text)
    ]
    assert len(texts) >= 3
    for text, expected in texts:
        assert min(abs(centre - expected) for word, centre in words if word == text) < 5, text


@require_programs("pdflatex", "pdftotext")
def test_moving_node_moves_its_edge(tmp_path):
    tex = export_tikz(tmp_path, Sample.from_words(["x"], []), method="prefix")
    _, name, position, _ = NODE.findall(tex)[1]
    x, y = map(float, position.split(","))
    before = dict(find_pdf_words(compile_latex(tmp_path / "x.tex")))
    edited = tex.replace(f"({name}) at ({position})", f"({name}) at ({x + 100},{y - 100})")
    (tmp_path / "x.tex").write_text(edited, "utf-8")
    after = dict(find_pdf_words(compile_latex(tmp_path / "x.tex")))
    assert after["x"] - before["x"] == pytest.approx(100 + 100j, abs=1)
    assert after["·x"] - before["·x"] == pytest.approx(50 + 50j, abs=20)


@require_programs("pdflatex", "pdftoppm")
def test_raster_is_drawn_as_rectangles(tmp_path):
    codes = np.array([[0, 1, 1], [0, 1, 1], [1, 0, 2]], np.uint8)
    raster = Raster(Box(48 + 48j, 96, 96), codes, [Paint("ink", 0), Paint("red"), Paint("blue")])
    (tmp_path / "x.tex").write_text(render_tikz([Picture(96, 96, [Layer([raster])])], LIGHT_THEME))
    pdf = compile_latex(tmp_path / "x.tex")
    run_command("pdftoppm", "-r", "96", "-png", "-singlefile", pdf.name, "x", cwd=tmp_path)
    image, colours = QImage(str(tmp_path / "x.png")), ["#ffffff", LIGHT_THEME.red, LIGHT_THEME.blue]
    for (row, column), code in np.ndenumerate(codes):
        actual = image.pixelColor(16 + 32 * column, 16 + 32 * row).getRgb()[:3]
        assert actual == pytest.approx(tuple(bytes.fromhex(colours[code][1:])), abs=9)


def test_noisy_raster_is_reduced(monkeypatch):
    monkeypatch.setattr("smviz.drawing.tikz.rasters.MAX_RUNS", 500)
    codes = np.random.default_rng(0).integers(0, 2, (99, 101), np.uint8)
    raster = Raster(Box(50 + 50j, 100, 100), codes, [Paint("ink", 0), Paint("ink")])
    tex = render_tikz([Picture(100, 100, [Layer([raster])])], LIGHT_THEME)
    assert 100 < tex.count(") rectangle (") <= 501


def test_only_large_picture_requires_luatex(tmp_path, monkeypatch):
    assert "LuaTeX" not in export_tikz(tmp_path, SAMPLE)
    monkeypatch.setattr("smviz.drawing.tikz.document.MAX_PDFTEX_STATEMENTS", 20)
    tex = export_tikz(tmp_path, SAMPLE)
    assert tex.startswith("% !TeX program = lualatex\n") and r"\RequireLuaTeX" in tex


def test_powers_are_superscripts():
    assert (
        escape_text("a¹²b⁴q₁₀") == r"a\textsuperscript{12}b\textsuperscript{4}q\textsubscript{10}"
    )


def test_only_spaces_and_ligatures_that_tex_would_change_are_escaped():
    assert escape_text("a, b-c") == "a, b-c"
    assert escape_text(" a,,b--c  d") == r"{\ }a,{},b-{}-c{\ }{\ }d"
