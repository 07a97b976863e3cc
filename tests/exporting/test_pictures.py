"""Tests that read exports back with an XML parser, Poppler, TeX and a browser."""

import json
import os
import re
import sys
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

from smviz import InputError, Sample, Settings, TooLargeError, from_regex, read_sample
from smviz.core.assets import get_asset_path
from smviz.exporting.figures import export
from tests.exporting.readers import (
    compile_latex,
    extract_pdf_text,
    get_svg_texts,
    require_programs,
    run_command,
)
from tests.learning.oracle import Oracle

INPUTS = Path(__file__).parents[1] / "inputs"
AB_STAR = get_asset_path("samples/ab_star.txt")
SYMBOLS = {
    "markup_symbols.txt": ["<b>", '"q"', "a\\n", "=1+1", "$x_1$"],
    "accents.txt": ["a", "é", "ǎ", "à"],
}
SPECIAL_SYMBOLS = [
    "</script>",
    "&amp;",
    "--",
    "%#{}",
    "~^`'",
    "\\end{x}",
    "]]>",
    "$title",
    "中",
    "\x07",
]


def read_slide_texts(page):
    return [
        get_svg_texts(svg) for svg in re.findall(r"<svg.*?</svg>", page.read_text("utf-8"), re.S)
    ]


@pytest.mark.parametrize("name", SYMBOLS)
def test_svg_has_every_state_and_symbol_as_text(tmp_path, name):
    export(INPUTS / name, tmp_path / "x.svg", method="interfix")
    actual, sample = (
        get_svg_texts((tmp_path / "x.svg").read_text("utf-8")),
        read_sample(INPUTS / name),
    )
    factors = Oracle(sample, "interfix", Settings()).states
    assert {*SYMBOLS[name], *map(sample.alphabet.spell, factors)} <= set(actual)


def test_html_escapes_markup(tmp_path):
    sample = Sample.from_words([[symbol] for symbol in SPECIAL_SYMBOLS], [[]])
    export(sample, tmp_path / "x.html", method="prefix", steps=1)
    page = (tmp_path / "x.html").read_text("utf-8")
    assert {*SPECIAL_SYMBOLS[:-1], "␇"} <= set(read_slide_texts(tmp_path / "x.html")[0])
    assert page.count("</script>") == 1 and not re.search(r"\b(src|href)=|url\(", page)


def test_slides_match_oracle(tmp_path):
    sample = read_sample(AB_STAR)
    oracle, spell = Oracle(sample, "prefix", Settings("edsm", "labels")), sample.alphabet.spell
    export(sample, tmp_path / "x.html", method="prefix")
    *step_slides, result = read_slide_texts(tmp_path / "x.html")
    states = set(oracle.states)
    for slide, (blue, red, *_) in zip(step_slides, oracle.iter_steps(), strict=True):
        expected = (
            f"{spell(blue)}, so it" if red is None else f"{spell(blue)} merges into {spell(red)}"
        )
        assert expected in " ".join(slide) and set(map(spell, states)) <= set(slide)
        states = set(oracle.states)
    assert result[0] == f"Prefix tree: the result of {len(step_slides)} steps"
    export(sample, tmp_path / "x.html", method="prefix", steps="2-3")
    assert [slide[0] for slide in read_slide_texts(tmp_path / "x.html")] == [
        s[0] for s in step_slides[1:3]
    ]


def test_monoid_views(tmp_path):
    def export_texts(source, view, **options):
        export(source, tmp_path / "x.svg", view=view, **options)
        return get_svg_texts((tmp_path / "x.svg").read_text("utf-8"))

    cyclic, names = from_regex("(aaa)*"), ["λ", "a", "aa"]
    rows = [[names[i], *(names[(i + j) % 3] for j in range(3))] for i in range(3)]
    cells = [text for row in rows for text in row[1:]]
    assert export_texts(cyclic, "table", legend=False) == [*cells, *names, *names, "·"]
    assert export_texts(cyclic, "presentation") == ["aaa = λ"]
    assert {"Left Cayley graph", "Right Cayley graph", *names} <= set(export_texts(cyclic, None))
    dyck = from_regex("(a(a(a(ab)*b)*b)*b)*")
    for view in "left", "right", "egg-box":
        assert {"a⁴b⁴", "b⁴a⁴", "0"} <= set(export_texts(dyck, view))
        assert "0" not in export_texts(dyck, view, hide_sink=True)
    assert {"a", "b", "a group"} <= set(export_texts(AB_STAR, "egg-box", legend=True))
    assert "≠" in export_texts(INPUTS / "not_a_monoid.txt", "square")
    assert "≠" not in export_texts(INPUTS / "not_a_monoid.txt", "right", syntactic=True)


def test_png_uses_scale_and_theme(qapp, tmp_path):
    export(AB_STAR, tmp_path / "x.svg", method="prefix")
    export(AB_STAR, tmp_path / "x.png", method="prefix", scale=2, theme="dark")
    image, svg = QImage(str(tmp_path / "x.png")), ElementTree.parse(tmp_path / "x.svg").getroot()
    assert image.width() == pytest.approx(2 * float(svg.get("width")), abs=1.1)
    row = {image.pixelColor(x, 44).name() for x in range(image.width())}
    assert {"#1a1b1e", "#d63c42"} <= row


def test_default_png_scale_fits_size_limit(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr("smviz.rendering.images.MAX_PIXELS", 100_000)
    export(AB_STAR, tmp_path / "x.png")
    image = QImage(str(tmp_path / "x.png"))
    assert 95_000 < image.width() * image.height() <= 100_000


@pytest.mark.parametrize("options", [{"steps": 3}, {"view": "cayley"}, {"view": "egg-box"}])
def test_print_theme_is_grey_and_serif(qapp, tmp_path, options):
    for suffix in "svg", "tex", "png":
        export(AB_STAR, tmp_path / f"x.{suffix}", theme="print", legend=True, scale=1, **options)
    assert QImage(str(tmp_path / "x.png")).allGray()
    svg, tex = ((tmp_path / f"x.{suffix}").read_text("utf-8") for suffix in ("svg", "tex"))
    colours = re.findall(r'"#(\w{6})"', svg) + re.findall(r"\{HTML\}\{(\w{6})\}", tex)
    assert len(set(colours)) > 4 and all(colour == 3 * colour[:2] for colour in colours)
    assert ElementTree.fromstring(svg).get("font-family").endswith(", serif")
    assert r"\rmfamily" in tex and r"\sffamily" not in tex


@require_programs("pdffonts")
def test_print_theme_changes_pdf_font(qapp, tmp_path):
    fonts = {}
    for theme in "light", "print":
        export(AB_STAR, tmp_path / "x.pdf", method="prefix", theme=theme)
        fonts[theme] = run_command("pdffonts", str(tmp_path / "x.pdf"))
    assert re.search("Serif|Times", fonts["print"]) and not re.search("Serif|Times", fonts["light"])


@require_programs("pdftotext")
@pytest.mark.parametrize("name", SYMBOLS)
def test_pdf_has_a_page_for_each_slide(qapp, tmp_path, name):
    count = export(INPUTS / name, tmp_path / "x.pdf", method="prefix", steps="all")
    *pages, _ = extract_pdf_text(tmp_path / "x.pdf").split("\f")
    assert len(pages) == count > 1 and "step 1 of" in pages[0]
    assert all(symbol in pages[0] for symbol in SYMBOLS[name])


@require_programs("pdflatex", "pdftotext")
def test_tikz_compiles_and_prints_symbols_literally(tmp_path):
    symbols = [*SPECIAL_SYMBOLS[:-2], *(symbol for group in SYMBOLS.values() for symbol in group)]
    sample = Sample.from_words([[symbol] for symbol in [*symbols, "中"]], [[]])
    export(sample, tmp_path / "x.tex", method="prefix", steps=1, legend=True)
    text = extract_pdf_text(compile_latex(tmp_path / "x.tex"))
    assert [symbol for symbol in [*symbols, "[U+4E2D]"] if symbol not in text] == []


@require_programs("chromium")
def test_html_navigation_in_browser(tmp_path):
    export(AB_STAR, tmp_path / "x.html", method="prefix", steps="1-3")
    keys = ["ArrowRight", "PageDown", "PageDown", "PageUp", "Home", " ", "End", "next", "back"]
    script = f"""<script>document.title = JSON.stringify({json.dumps(keys)}.map((key) => {{
        document.getElementById(key)?.click();
        document.body.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
        const shown = [...document.querySelectorAll("section")].filter((s) => s.offsetHeight);
        return shown.map((s) => s.querySelector("text").textContent).join();
    }}))</script>"""
    (tmp_path / "y.html").write_text((tmp_path / "x.html").read_text("utf-8") + script, "utf-8")
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/user"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    page = run_command("chromium", *flags, "--dump-dom", (tmp_path / "y.html").as_uri())
    titles = json.loads(unescape(re.search("<title>(.*?)</title>", page)[1]))
    assert titles == [f"Prefix tree: step {n} of 6" for n in (2, 3, 3, 2, 1, 2, 3, 3, 2)]


def test_text_formats_do_not_import_qt(tmp_path):
    code = f"""
import sys; from smviz import export
for suffix in "svg", "tex", "html":
    export({str(AB_STAR)!r}, {str(tmp_path)!r} + "/x." + suffix, method="prefix", steps=1)
print("PySide6" in sys.modules)"""
    assert run_command(sys.executable, "-c", code).strip() == "False"


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("x.gif", {}, "must end in"),
        ("x.svg", {"steps": "1-2"}, "one picture"),
        ("x.svg", {"steps": 7}, "takes 6 steps"),
        ("x.svg", {"steps": "3-1"}, "empty range"),
        ("x.svg", {"steps": "third"}, "no step or range"),
        ("x.svg", {"view": "square"}, "no square fails"),
        ("x.svg", {"view": "table", "steps": 1}, "has no steps"),
        ("x.svg", {"theme": "blue"}, "no theme"),
        ("x.png", {"scale": 20}, "the limit"),
        ("absent/x.svg", {}, "directory does not exist"),
    ],
)
def test_invalid_export_leaves_files_unchanged(tmp_path, name, options, message):
    (tmp_path / "x.svg").write_text("old")
    with pytest.raises(InputError, match=message):
        export(AB_STAR, tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_too_many_slides_are_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("smviz.exporting.slides.MAX_SLIDES", 6)
    with pytest.raises(TooLargeError, match="choose a range"):
        export(AB_STAR, tmp_path / "x.html", method="prefix")
    assert not list(tmp_path.iterdir())
