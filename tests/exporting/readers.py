"""Independent readers of exported files."""

import shutil
import subprocess
import unicodedata
from xml.etree import ElementTree

import pytest


def require_programs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)} is not installed")


def run_command(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, check=True, text=True).stdout


def get_svg_texts(svg):
    return ["".join(t.itertext()) for t in ElementTree.fromstring(svg).findall(".//{*}text")]


def extract_pdf_text(pdf):
    return unicodedata.normalize("NFC", run_command("pdftotext", "-raw", str(pdf), "-"))


def compile_latex(path, program="pdflatex"):
    run_command(program, "-halt-on-error", "-interaction=batchmode", path.name, cwd=path.parent)
    return path.with_suffix(".pdf")


def find_pdf_words(pdf):
    """Return (text, centre) for each word of `pdf`, in pixels from the top left corner."""
    page = ElementTree.fromstring(run_command("pdftotext", "-bbox", str(pdf), "-"))
    words = []
    for word in page.findall(".//{*}word"):
        x, y = (float(word.get(f"{axis}Min")) + float(word.get(f"{axis}Max")) for axis in "xy")
        words.append((word.text, complex(x, y) / 2 * 96 / 72))
    return words
