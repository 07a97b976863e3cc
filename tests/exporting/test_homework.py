import re
from itertools import product

import pytest

from smviz import (
    InputError,
    Label,
    Sample,
    Settings,
    build_graph,
    from_regex,
    read_sample,
)
from smviz.core.errors import ExistingFileError
from smviz.exporting.homework_files import write_homework
from smviz.exporting.worksheet_pages import build_homework_pages
from smviz.teaching.homework import worksheets
from smviz.teaching.marking import check_steps
from smviz.teaching.questions import QUESTIONS
from tests.exporting.readers import extract_pdf_text, require_programs
from tests.learning.oracle import Oracle

LABELS = Settings("edsm", "labels")


@pytest.fixture(scope="module")
def sheets():
    return worksheets(from_regex("(ab)*"), 3, seed=1)


def list_traces(sample):
    return tuple(sample.get_trace(i)[:2] for i in range(len(sample)))


def test_worksheets_are_distinct_and_keys_match_oracle(sheets):
    assert len({list_traces(sheet.graph.sample) for sheet in sheets}) == 3
    lengths = [len(sheet.answer) for sheet in sheets]
    assert max(lengths) - min(lengths) <= 1
    for sheet in sheets:
        sample, spell = sheet.graph.sample, sheet.graph.alphabet.spell
        for symbols, label in list_traces(sample):
            assert (label == Label.ACCEPTED) == bool(re.fullmatch("(ab)*", "".join(symbols)))
        oracle = Oracle(sample, "interfix", LABELS)
        steps = [(spell(b), None if r is None else spell(r)) for b, r, *_ in oracle.iter_steps()]
        assert (tuple(steps), len(oracle.states)) == (sheet.answer, 6)


def test_worksheets_are_determined_by_seed():
    def generate_traces(seed):
        generated = worksheets(from_regex("(a|b)*a"), 2, seed, "prefix")
        return [list_traces(sheet.graph.sample) for sheet in generated]

    assert generate_traces(4) == generate_traces(4) != generate_traces(5)


@require_programs("pdftotext")
def test_files_are_consistent_and_worksheet_omits_answers(qapp, sheets, tmp_path):
    write_homework(sheets[:2], tmp_path / "new")
    sample = read_sample(tmp_path / "new/sheet_2.txt")
    steps = (tmp_path / "new/keys/steps_2.txt").read_text("utf-8")
    assert check_steps(build_graph(sample), steps).verdict == "correct"
    sheet, keys = (
        extract_pdf_text(tmp_path / "new/sheet_2.pdf"),
        extract_pdf_text(tmp_path / "new/keys/keys.pdf"),
    )
    match = re.search("Accepted:(.*)Rejected:(.*)", sheet.replace("\nRej", "Rej"))
    assert len(re.findall("[abλ]+", match[1] + match[2])) == len(sample)
    for step in steps.splitlines():
        assert step in keys.partition("Worksheet 2")[2] and step not in sheet
    with pytest.raises(ExistingFileError):
        write_homework(sheets, tmp_path / "new")
    assert not (tmp_path / "new/sheet_3.txt").exists()


@pytest.mark.parametrize(
    "expression, count, message",
    [("a*", 2, "all words or none"), ("(a|b)*a(a|b){3}", 2, "by hand"), ("ab", 0, "from 1 to")],
)
def test_invalid_worksheet_arguments_are_rejected(expression, count, message):
    with pytest.raises(InputError, match=message):
        worksheets(from_regex(expression), count)


def test_directory_with_another_set_is_rejected(sheets, tmp_path):
    (tmp_path / "sheet_07.txt").write_text("old")
    with pytest.raises(InputError, match="another set"):
        write_homework(sheets, tmp_path, overwrite=True)


def test_own_sample_is_the_worksheet():
    sample = Sample.from_words(["", "ab"], ["a", "abb"], ["ba"])
    (sheet,) = worksheets(sample, 1, method="prefix")
    assert list_traces(sheet.graph.sample) == list_traces(sample)
    assert len(sheet.answer) == len(list(Oracle(sample, "prefix", LABELS).iter_steps()))
    with pytest.raises(InputError, match="must be 1, got 2"):
        worksheets(sample, 2)
    with pytest.raises(InputError, match="needs a rejected trace"):
        worksheets(Sample.from_words(["a"]), 1)
    with pytest.raises(InputError, match="at most 50"):
        worksheets(Sample.from_words(["abcdefghijkl"], ["a"]), 1)
    with pytest.raises(InputError, match="can state only"):
        worksheets(sample, 1, algorithm="k-tails")


def get_page_texts(sheet, questions):
    ((pages, key),) = build_homework_pages([sheet], "Week <3>", questions)
    return (" ".join(text for page in part for text in page.iter_texts()) for part in (pages, key))


@pytest.mark.parametrize("expression, is_star_free", [("(ab)*", True), ("(aa|b)*", False)])
def test_keys_match_brute_force(expression, is_star_free):
    (sheet,) = worksheets(from_regex(expression), 1, method="prefix")
    page, key = get_page_texts(sheet, QUESTIONS)
    traces = ["".join(symbols) for symbols, _ in list_traces(sheet.graph.sample)]
    spans = [(word, end) for word in traces for end in range(len(word) + 1)]
    prefixes = {word[:end] for word, end in spans}
    factors = {word[start:end] for word, end in spans for start in range(end + 1)}
    words = ["".join(word) for length in range(5) for word in product("ab", repeat=length)]

    def get_class(word):
        contexts = product(words[:7], repeat=2)
        return tuple(bool(re.fullmatch(expression, u + word + v)) for u, v in contexts)

    names = {get_class(word): word for word in reversed(words)}.values()
    idempotents = [
        word or "λ" for word in words if word in names and get_class(word) == get_class(2 * word)
    ]
    for answer in (
        f"prefix tree has {len(prefixes)} states",
        f"interfix graph has {len(factors)} states",
        f"{len(names)} elements. Each",
        f"Idempotents: {', '.join(idempotents[:-1])} and {idempotents[-1]}.",
        "Yes. The monoid is aperiodic" if is_star_free else "No: M is not aperiodic",
    ):
        assert answer in key and answer not in page
    assert page.startswith("Week <3>") and "5. Decide whether" in page
    assert "·b" in key and "·b" not in page  # the graph is the first question's answer


def test_invalid_questions_write_nothing(sheets, monkeypatch, tmp_path):
    for questions in [], ["eggbox"]:
        with pytest.raises(InputError, match="one or more of the questions"):
            write_homework(sheets, tmp_path / "new", questions=questions)
    monkeypatch.setattr("smviz.exporting.monoid_questions.MAX_WORKSHEET_ELEMENTS", 5)
    with pytest.raises(InputError, match="more than 5 elements"):
        write_homework(sheets, tmp_path / "new", questions=["egg-box"])
    assert not (tmp_path / "new").exists()
