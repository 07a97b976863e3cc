import os
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smviz.core.errors import InputError, TooLargeError
from smviz.formats import text
from smviz.formats.pautomac import read_solution
from smviz.formats.traces import FORMATS, read_sample

INPUTS = Path(__file__).parents[1] / "inputs"

# Each trace is written as its sign and its symbols, with · between them.
EXPECTED = {
    "ab_star.txt": (
        "abbadingo",
        "+ -a·a +a·b -a·a·b -a·b·a -a·b·b -b·b·b -a·a·b·b -a·b·a·a +a·b·a·b -b·b·a·b",
    ),
    "accents.txt": ("mlregtest", "+a·é·ǎ -à·a +"),
    "both_labels.txt": ("abbadingo", "+a·b -a -a·b"),
    "cut_short.txt": ("abbadingo", "+a·b -a"),
    "empty_word.txt": ("abbadingo", "+ -a"),
    "header_attributes.txt": ("abbadingo", "+0·1 -1"),
    "markup_symbols.txt": ("abbadingo", '+<b>·"q"·a\\n -=1+1·$x_1$'),
    "not_a_monoid.txt": ("abbadingo", "+ +a·b -b·b"),
    "one_row_a_trace.csv": ("csv-traces", "+login·read·logout -read +login·logout"),
    "one_row_an_event.csv": ("csv-events", "+GET /a·x:y -x:y"),
    "only_positive.txt": ("abbadingo", "+1·0·1 +1·1·0"),
    "padded_crlf.txt": ("abbadingo", "+0·1 -1 +"),
    "plus_minus.txt": ("stamina", "+0·1·1 -0·1 +"),
    "ten_and_one.txt": ("abbadingo", "+1·0 -10"),
    "unknown_labels.txt": ("abbadingo", "?0·1 +0 -1"),
    "unlabelled.txt": ("pautomac", "?0 ?0·1 ? ?1·1·0"),
    "word_symbols.txt": ("abbadingo", "+open·read|ok·close -re-open·close"),
}


def format_traces(sample):
    traces = map(sample.get_trace, range(len(sample)))
    return " ".join("?+-"[trace.label] + "·".join(trace.symbols) for trace in traces)


@pytest.fixture(scope="module")
def write_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "sample.txt"

    def write_content(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.mark.parametrize("name", EXPECTED)
def test_inputs(name):
    sample = read_sample(INPUTS / name)
    assert (sample.format, format_traces(sample)) == EXPECTED[name]
    assert sample.source == str(INPUTS / name)
    short = ("The header promises 5 traces, but the file has 2.",)
    assert sample.notices == (short if name == "cut_short.txt" else ())
    assert format_traces(read_sample(INPUTS / name, sample.format)) == format_traces(sample)


CHANGES = {
    "crlf": lambda s: s.replace("\n", "\r\n"),
    "cr": lambda s: s.replace("\n", "\r"),
    "bom": lambda s: s.encode("utf-8-sig"),
    "utf-16": lambda s: s.encode("utf-16"),
    "decomposed": lambda s: unicodedata.normalize("NFD", s),
    "empty rows": lambda s: "\n" + s.replace("\n", "\n\n"),
    "spaces": lambda s: " " + s.replace("\n", "  \n "),
    "no last newline": lambda s: s.rstrip("\n"),
    "title": lambda s: "Traces of the door, March 2024\n\n" + s,
    "column name as title": lambda s: "Trace\n" + s,
    "comment": lambda s: "# label, trace\n" + s + "# the end\n",
    "fence": lambda s: f"```\n{s}```\n",
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - {"cut_short.txt"}))
def test_input_variants(write_file, name, change):
    sample = read_sample(write_file(CHANGES[change]((INPUTS / name).read_text("utf-8"))))
    assert (sample.format, format_traces(sample)) == EXPECTED[name]


@pytest.mark.parametrize(
    "content",
    [
        "3\t2\n1\t2\ta\tb\n0\t1\tb\n1\t0\n",
        "3,2,,\n1,2,a,b\n,,,\n0,1,b,\n1,0,,\n",
        "3 ; 2\n1;2;a b\n0;1;b\n1;0;\n",
        "3 2;;\n1 2 a b;;\n0 1 b;;\n1 0;;\n",
        '"3","2"\n"1","2","a","b"\n"0","1","b"\n"1","0"\n',
        "3 2\nAccept 2 a b\nREJECT 1 b\ntrue 0\n",
        "3:ds/x 2:ds/y,f/z\n1 2:0.5 a:1.0,2.0/u b:0.1,3.0\n0 1:1.5 b:1.0,1.0\n1 0:2.0\n",
        "+,a,b\n-,b,\n+,,\n",
        "\ufeff+\ta b\n−\tb\n+\n",
        "+ a b;;\n- b;;\n+;;\n",
        "ab,true\nb,False\n,TRUE\n",
        "ab TRUE\nb FALSE\nTRUE\n",
        "ab\t1\nb\t0\n\t1\n",
        '"ab"\tTRUE\n"b"\tFALSE\n""\tTRUE\n',
        "TRUE\tab\nFALSE\tb\nTRUE\t\n",
        "ab\tTRUE\tseen twice\nb\tFALSE\t\n\tTRUE\tchecked\n",
        "word\tlabel\nab\tTRUE\nb\tFALSE\n\tTRUE\n",
        'sep=;\n#; Sequence ;Class;Note\n1;"a b" ;Yes;"x;\ny"\n;;;z\n2;b;No;\n3;;Yes;\n',
        'trace,label\n"a, b",1.0\nb,-1\ntrace,label\n,1E+00\n',
        "label|trace\npos|a -> b\nneg|b\npos|\n",
        "label,trace\n1,\"['a', 'b']\"\n0,['b']\n1,[]\n",
        "Activity,Case ID,Outcome\na,x,\nb,y,fail\nb,x,pass\n,z,pass\n",
        "id:run,symb:call,attr/d:size,type:ok\n1,a,3,1\n1,b,3,1\n2,b,3,0\n3,,3,1\n",
    ],
)
def test_other_layouts(write_file, content):
    assert format_traces(read_sample(write_file(content))) == "+a·b -b +"


@pytest.mark.parametrize(
    ("content", "traces", "notice"),
    [
        ("1 1\n1 0\n", "+", "Choose the PAutomaC format"),
        ("1 2\n1 2 a b:1\n", "+a·b:1", "kept whole"),
        ("2 2:1\n1 2 a/x a/y\n0 1 </b>\n", "+a·a -</b>", "data of symbols are ignored"),
        ("1 2 a b\n0 1 a\n1 0\n", "+a·b -a +", "no header"),
        ("1 1\n1 2 a b\n", "+a·b", "promises 1 symbol"),
        ("2 1\n1 1 a\n-1 0\n", "+a ?", "-1 means no label"),
        ("label,trace\n1,a\n-1,b\n", "+a -b", "-1 is read as rejected"),
        ("label,trace\n1,ab\n", "+a·b", "each character"),
        ("trace\n0 1\n1 0 1\n", "?0·1 ?1·0·1", "no labels"),
        ("trace,label\na b\n", "?a·b", "first on line 2"),
        ("id,symb:a,symb:b,cost\n1,x,y,3\n", "?x__y", "ignored: “cost”"),
        ("My traces\n+ , x:y a;b\n", "+,·x:y·a;b", "“My traces”"),
        ("TRUE\nFALSE\n", "+ -", "Every trace is the empty word"),
    ],
)
def test_inferred_choices_have_notices(write_file, content, traces, notice):
    sample = read_sample(write_file(content))
    assert format_traces(sample) == traces
    assert notice in " ".join(sample.notices)


def test_windows_1252(write_file):
    assert (
        format_traces(read_sample(write_file("aé\tTRUE\nàa\tFALSE\n".encode("cp1252"))))
        == "+a·é -à·a"
    )


def test_forced_format(write_file):
    assert format_traces(read_sample(write_file("1 1\n1 0\n"), "pautomac")) == "?0"
    with pytest.raises(InputError, match="not a format"):
        read_sample(INPUTS / "ab_star.txt", "excel")
    for key in FORMATS.keys() - {"abbadingo", "flexfringe", "words"}:
        with pytest.raises(InputError):
            read_sample(INPUTS / "word_symbols.txt", key)


def test_trace_line_numbers(write_file):
    assert read_sample(INPUTS / "one_row_a_trace.csv").lines.tolist() == [2, 3, 5]
    assert read_sample(INPUTS / "one_row_an_event.csv").lines.tolist() == [2, 3]
    assert read_sample(write_file('# x\n\nlabel,trace\n1,"a\nb"\n0,a\n')).lines.tolist() == [4, 6]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ((INPUTS / "bad_length.txt").read_bytes(), 3, "announces 3 symbols and has 2"),
        ("3 2\n2 0 1\n0\n3 1 1\n", 4, "announces 3 symbols and has 2"),
        ("2 2\n1 2 a b\n2 2 a b\n", 3, "“2” is not a label"),
        ("1 3 a b\n0 1 a\n1 0\n", 1, "expected a header"),
        ("+ a\n- b\na b\n", 3, "but found “a”"),
        ("a b\n+ a\n- b\n", 1, "but found “a”"),
        ("ab\tTRU\nb\tFALSE\na\tTRUE\n", 1, "“TRU” is not a label"),
        ("ab\tTRUE\nb\tFALSE\nba\n", 3, "TRUE or FALSE"),
        ("label,trace\nmaybe,a b\n", 2, "“maybe” is not a label"),
        ("label,trace\n1,a,b\n", 2, "3 cells"),
        ('label,trace\n1,"a b\n0,a\n', 2, "quotation mark"),
        ("id,symb,type\n1,a,1\n1,b,0\n", 3, "accepted on line 2"),
        ("id,symb\n1,a\n1,\n", 3, "no symbol"),
        ("id,symb\n,a\n", 2, "no id"),
        ("id,label\n1,1\n", 1, "column for the trace"),
        ("Dear reader\n", 1, "no known format"),
        ("", None, "empty"),
        ("0 2\n", None, "no traces"),
        ("label,trace\n", None, "no traces"),
        (b"PK\x03\x04\x00\x00\x08", None, "binary"),
        ("0\t1\ta\ta\n1\t0\tb\tb\n0\n", None, "automaton"),
        ("digraph g {\n0 -> 1\n}\n", None, "DOT"),
        ('{\n "states": 2\n}\n', None, "JSON"),
        ("2\n0.5\n1e-08\n", None, "solution"),
    ],
)
def test_invalid_file_errors(write_file, content, line, cause):
    path = write_file(content)
    with pytest.raises(InputError, match=cause) as caught:
        read_sample(path)
    assert (caught.value.source, caught.value.line) == (str(path), line)


def test_unreadable_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        read_sample(tmp_path / "missing.txt")
    with pytest.raises(InputError, match="directory"):
        read_sample(tmp_path)
    # Windows reports an over-long path as missing.
    with pytest.raises(InputError, match="no such file" if os.name == "nt" else "cannot be read"):
        read_sample(tmp_path / ("long" * 100))
    monkeypatch.setattr(text, "MAX_BYTES", 10)
    with pytest.raises(TooLargeError, match=r"ab_star\.txt"):
        read_sample(INPUTS / "ab_star.txt")


def test_solution(write_file):
    for content in ("2\n0.5\n1e-08\n", "Solution\r\n2;\r\n\r\n0,5;\r\n1E-08;"):
        assert read_solution(write_file(content)).tolist() == [0.5, 1e-08]
    invalid_contents = {
        "3\n0.5\n": "count is 3",
        "1\nnan\n": "line 2",
        "0.5\n0.5\n": "number of",
        "1": "no ",
    }
    for content, cause in invalid_contents.items():
        with pytest.raises(InputError, match=cause):
            read_solution(write_file(content))


SYMBOLS = ["0", "1", "2", "10", "a", "+", "-", "#", ",", "x:y", '"q"', "<b>"]


def build_trace_strategy(symbols):
    trace = st.tuples(st.booleans(), st.lists(st.sampled_from(symbols), max_size=4))
    return st.lists(trace, max_size=6).map(lambda rest: [*rest, (False, ["a", "1"])])


@given(st.data(), st.sampled_from(sorted(FORMATS.keys() - {"flexfringe", "words", "xes"})))
def test_round_trip(write_file, draw, key):
    needs_plain_symbols = key == "mlregtest" or key.startswith("csv")
    traces = draw.draw(build_trace_strategy(list("012ab+") if needs_plain_symbols else SYMBOLS))
    if key == "stamina":  # a symbol that only ever stands alone could be an unspaced word
        traces.append((True, SYMBOLS))
    lines = {"csv-traces": ["label,trace"], "csv-events": ["id,symb,type"]}.get(key, [])
    if key in ("abbadingo", "pautomac"):
        lines.append(f"{len(traces)} {len(SYMBOLS)}")
    for i, (accepted, word) in enumerate(traces):
        spaced = " ".join(word)
        lines += {
            "abbadingo": [f"{accepted:d} {len(word)} {spaced}"],
            "pautomac": [f"{len(word)} {spaced}"],
            "stamina": [f"{'-+'[accepted]} {spaced}"],
            "mlregtest": [f"{''.join(word)}\t{accepted}"],
            "csv-traces": [f"{accepted},{spaced}"],
            "csv-events": [f"{i},{symbol},{accepted}" for symbol in word or [""]],
        }[key]
    sample = read_sample(write_file("\n".join(lines)))
    signs = "??" if key == "pautomac" else "-+"
    assert sample.format == key
    assert format_traces(sample) == " ".join(
        signs[label] + "·".join(word) for label, word in traces
    )


PIECES = [*'012+-ab,;|:#"[] \t\n\n\n\x1f\xa0²', "TRUE", "label", "trace", "id,symb", "2 2\n"]


@given(st.binary() | st.lists(st.sampled_from(PIECES), min_size=8).map("".join))
def test_only_input_errors_escape(write_file, content):
    path = write_file(content)
    for key in (None, *FORMATS):
        with suppress(InputError):
            read_sample(path, key)
    with suppress(InputError):
        read_solution(path)


@pytest.mark.parametrize(
    ("pattern", "key"),
    [
        ("stamina/*.txt", "abbadingo"),
        ("pautomac/*.pautomac.*", "pautomac"),
        ("mlregtest/small/*.txt", "mlregtest"),
    ],
)
def test_benchmark_files(data, pattern, key):
    paths = list((data / "data").glob(pattern))
    assert paths
    for path in paths:
        sample = read_sample(path)
        assert (sample.format, sample.notices) == (key, ()), path
        if key == "mlregtest":
            words = path.read_text("utf-8").split()[::2]
            assert set(sample.alphabet.symbols) == set("".join(words)), path


def test_benchmark_solutions(data):
    paths = list((data / "data").glob("pautomac/*_solution.txt"))
    assert paths
    for path in paths:
        assert read_solution(path).sum() == pytest.approx(1)
