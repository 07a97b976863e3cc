"""Word lists, event logs, import options and the preview."""

import gzip
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from smviz.core.errors import AmbiguousInputError, InputError, TooLargeError
from smviz.formats import text, xes
from smviz.formats.import_options import ImportOptions
from smviz.formats.preview import preview_traces
from smviz.formats.traces import FORMATS, import_sample, read_sample
from smviz.formats.worksheet_settings import read_worksheet_settings

MISREAD = Path(__file__).parents[1] / "inputs" / "misread"


def format_traces(sample):
    traces = map(sample.get_trace, range(len(sample)))
    return " ".join("?+-"[trace.label] + "·".join(trace.symbols) for trace in traces)


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="sample.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


def assert_reads(path, expected, **options):
    """Also check that the preview agrees, and that its resolved options give the same traces."""
    assert format_traces(read_sample(path, **options)) == expected
    preview = preview_traces(path, ImportOptions(**options))
    assert format_traces(preview.sample) == expected
    assert format_traces(import_sample(path, preview.resolved)) == expected


CASES = {
    "word_list.txt": "?p·a·t ?t·a·p·a ?sh·a ?p·a·t",
    "counts.csv": " ".join(12 * ["?p·l"] + 30 * ["?t·r"] + 5 * ["?s"]),
    "judged.txt": "+p·a -p·t·a +a·p·a",
    "log.xes": "?order·ship ?order·call back·ship",
    "unsorted.csv": "?order·ship ?order·ship",
    "unspaced_words.txt": "+a·b +a·b·a·b +a·b·a·b·a·b -a -b·a -a·a·b -a·b·b",
    "semicolon_events.csv": "+Create Order·Pay Bill -Pay Bill +Create Order·Pay Bill·Ship",
    "one_spaced_name.csv": "+login·read -read·login +login·read file",
    "numpy_lists.csv": "+a·b -b·a +a·b·a·b -a",
    "list_blank.csv": "+a·b -b·a +",
    "quoted_cells.csv": '+say "hi" , now -say "hi", now',
    "minus_one.tsv": "+a·b -b -a·a +a·b·a·b",
    "commented.tsv": "+a·b -b",
    "no_header.txt": "+ -a +a·a -a·a·a",
}
ENCODINGS = {
    "plain": str.encode,
    "gzip": lambda content: gzip.compress(content.encode()),
    "windows": lambda content: content.replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", CASES)
def test_reference_cases(write_file, name, encoding):
    assert_reads(write_file(ENCODINGS[encoding]((MISREAD / name).read_text("utf-8"))), CASES[name])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("pat\ntapa\nλ\n", "?p·a·t ?t·a·p·a ?"),
        ("t͡ʃaː\npʰa\n", "?t͡ʃ·aː ?pʰ·a"),
        ("S T\nCH\ny\nS\n", "?S·T ?CH ?y ?S"),
        ("w o r d\np a t h\n", "?w·o·r·d ?p·a·t·h"),
        ("at\nword\ntrue\nno\n", "?a·t ?w·o·r·d ?t·r·u·e ?n·o"),
        ("2 3\n1 2 /login /home\n0 1 /api/v1\n", "+/login·/home -/api/v1"),
        ("/pat/\n/ta/\n", "?p·a·t ?t·a"),
        ("'ab'\n'ba'\n''\n", "?a·b ?b·a ?"),
        ("pa\n*pta\nap\n", "+p·a -p·t·a +a·p"),
        ("p a\n* p t\n", "+p·a -p·t"),
        ("word\npa\n*pt\n", "+p·a -p·t"),
        ("a*\n*a\nb\n", "?a·* ?*·a ?b"),
        ("blik\tgood\nbn\tbad\n", "+b·l·i·k -b·n"),
        ("ab: accept\nba: reject\n", "+a·b -b·a"),
        ("ab -> accept\nba -> reject\n", "+a·b -b·a"),
        ("pa: 2\nta: 3\n", "?p·a ?p·a ?t·a ?t·a ?t·a"),
        ("pa: 2\nt 1\n", "?p·a·: ?p·a·: ?t"),
        ("# positive\nab\n# negative\na\nba\n", "+a·b -a -b·a"),
        ("Accepted words:\nab\n\nRejected words:\na\nba\n", "+a·b -a -b·a"),
        ("reject:\nb\naccept:\nab\n", "-b +a·b"),
        ("eps\t1\nab\t1\nb\t0\n", "+ +a·b -b"),
        ("<eps>\nab\nba\n", "? ?a·b ?b·a"),
        ("+ epsilon\n+ a b\n- b\n", "+ +a·b -b"),
        ("eps\npes\nse\n", "?e·p·s ?p·e·s ?s·e"),
        ("0110\n1\n10\n", "?0·1·1·0 ?1 ?1·0"),
        ("(())\n()\n", "?(·(·)·) ?(·)"),
        ("open read close\nopen close\n", "?open·read·close ?open·close"),
        ("p,a,t\nt,a\na,p,a,n\n", "?p·a·t ?t·a ?a·p·a·n"),
        ("p\ta\tt\nt\ta\n", "?p·a·t ?t·a"),
        ('"p a",\n"t a",\n,\n', "?p·a ?t·a"),
        ("Onsets of English\np l\nt r\n", "?p·l ?t·r"),
        ("# onsets\np l\t2\n# t\t9\nt r\t1\n", "?p·l ?p·l ?t·r"),
        ("ab\t1\nb\t1\na\t2\n", "?a·b ?b ?a ?a"),
        ("p l,2e+00\nt,1\nTotal,3\n", "?p·l ?p·l ?t"),
        ("grammatical\tp a\nungrammatical\tt\n", "+p·a -t"),
        ("word,valid\nab,1\nb,0\n", "+a·b -b"),
        ("word,valid\nab,yes\nb,no\n", "+a·b -b"),
        ("p l 2\nt 1\n", "?p·l ?p·l ?t"),
        ("word,freq,label\nab,2,1\nb,0,1\na,1,0\n", "+a·b +a·b -a"),
        ("p a\tattested\np t\tunattested\nt p\tmarginal\n", "+p·a -p·t ?t·p"),
        ("form\tjudgment\np a\tgrammatical\nt\tungrammatical\n", "+p·a -t"),
        ("p a\t0.9\tgrammatical\nt\t0.1\tungrammatical\n", "+p·a -t"),
        ("a b TRUE\nb FALSE\n", "+a·b -b"),
        ("1 a b\n0 b a b\n", "+a·b -b·a·b"),
        ("a,b,1\nb,0\nb,a,a,0\n", "+a·b -b -b·a·a"),
        ("open,read\tTRUE\nread\tFALSE\n", "+open·read -read"),
        ("ab\t1\nb\t-1\na\t1\n", "+a·b -b +a"),
        ("a#\tTRUE\n#a\tFALSE\n", "+a·# -#·a"),
        ("2 a b\n1 b\n0\n", "?a·b ?b ?"),
        ("0 0\n1 1 a\n", "- +a"),
        ("+ a, b\n- b, a\n", "+a·b -b·a"),
        ("label,trace\n1,a b\n#0,a\n0,b\n", "+a·b -b"),
        ("trace\nopen read|ok close\nopen close\n", "?open·read|ok·close ?open·close"),
        ("trace,label\n\"('a', 'b c')\",1\n\"('a',)\",0\n(),0\n", "+a·b c -a -"),
        ('trace,label\n"[np.str_(\'a\'), np.int64(10)]",1\n"[0 10\n 2]",0\n', "+a·10 -0·10·2"),
        ("case:concept:name,concept:name,time:timestamp\n1,b,2\n1,a,1\n", "?a·b"),
        ("Case ID;Activity;Complete Timestamp\n1;b;2021/03/02\n1;a;2021/03/01\n", "?a·b"),
        ("id,event,date,time\n1,b,2021-03-02,08:00\n1,a,2021-03-01,09:00\n", "?a·b"),
        ("id,event,time\n1,a,01/02/2021\n1,b,03/02/2021\n", "?a·b"),
        ("id,event,time\n1,b,5\n1,a,5\n1,c,\n", "?b·a·c"),
        ("id,event,time\n1,b,1700000000000000001\n1,a,1700000000000000000\n", "?a·b"),
        ("id,symb\n1,a\nid,symb\n2,b\n", "?a ?b"),
    ],
)
def test_inferred_readings(write_file, content, expected):
    assert_reads(write_file(content), expected)


@pytest.mark.parametrize(
    ("content", "line", "option", "value", "expected"),
    [
        ("trace\nab\nba\na b\n", 4, "symbol_separator", "none", "?a·b ?b·a ?a·b"),
        ("+ a b\n- b a\n+ abab\n", 3, "symbol_separator", "space", "+a·b -b·a +abab"),
        ("+ ab\n- ba\n+ a a\n", 3, "symbol_separator", "none", "+a·b -b·a +a·a"),
        ("trace,y\nGo On;Pay Up,1\n", 2, "symbol_separator", ";", "+Go On·Pay Up"),
        ("2 2\n0 0\n1 2 GET/a GET/b\n", 3, "format", "abbadingo", "- +GET/a·GET/b"),
        ("2 1\n0 0\n1 2 GET/a GET/b\n", 3, "format", "flexfringe", "- +GET·GET"),
        ("1 2 GET/a PUT/b\n0 0\n", 1, "format", "flexfringe", "+GET·PUT -"),
        ("id,user,event\n1,u,a\n2,u,b\n3,v,a\n", 1, "id_column", "user", "?a·b ?a"),
        ("p a,1.5\nt,2\n", 1, "count_column", "none", "?p·a ?t"),
        ("p a,#DIV/0!\nt,2\ns,3\n", 1, "count_column", "none", "?p·a ?t ?s"),
        ("item,valid\nab,1\nb,0\n", 1, "symbol_column", "item", "+a·b -b"),
        ("Wort;Anzahl\np l;2\nt;1\n", 2, "count_column", "2", "?p·l ?p·l ?t"),
        ("id,event,when\n1,b,2021-01-02\n1,a,2021-01-01\n", 3, "time_column", "when", "?a·b"),
        ("2 p a\n1 t a p\n", 1, "count_column", "1", "?p·a ?p·a ?t·a·p"),
        ("p a\ttrue\t2\nt\tfalse\t1\n", 1, "count_column", "3", "+p·a +p·a -t"),
        ("cat\tk a t\nat\ta t\n", 1, "symbol_column", "2", "?k·a·t ?a·t"),
        ("word,good\nab,yes\nb,no\n", 1, "label_column", "good", "+a·b -b"),
        ("id,event,status\n1,a,open\n", 2, "label_column", "none", "?a"),
        ("order,activity\nx,a\nx,b\n", 1, "id_column", "order", "?a·b"),
        ("id,event,time\n1,a,noon\n1,b,late\n", 2, "time_column", "none", "?a·b"),
        ("id,event,time\n1,a,01/02/2021\n1,b,02/01/2021\n", 2, "time_column", "none", "?a·b"),
        ("id,event,time\n1,a,2\n1,b,\n1,c,1\n", 3, "time_column", "none", "?a·b·c"),
    ],
)
def test_ambiguity_is_settled_by_its_option(write_file, content, line, option, value, expected):
    path = write_file(content)
    with pytest.raises(AmbiguousInputError) as caught:
        read_sample(path)
    assert (caught.value.source, caught.value.line, caught.value.option) == (
        str(path),
        line,
        option,
    )
    assert preview_traces(path, ImportOptions()).error.option == option
    assert_reads(path, expected, **{option: value})


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("k,a,2\nk,b,1\n", {"id_column": "1", "symbol_column": "2", "time_column": "3"}, "?b·a"),
        ("Fall,Was\nk,a\nk,b\n", {"id_column": "Fall", "symbol_column": "was"}, "?a·b"),
        ("Fall,Was\nk,a\n", {"format": "csv-events", "id_column": "1", "symbol_column": "2"}, "?a"),
        ("id,event\n1,ab\n1,b\n", {"id_column": "none", "symbol_column": "event"}, "?a·b ?b"),
        ("who|n\nu|b\nu|a\n", {"id_column": "who", "symbol_column": "2"}, "?b·a"),
        ("a.b::1\nb::0\n", {"separator": "::", "symbol_separator": "."}, "+a·b -b"),
        ("trace label\nab 1\n", {"separator": "space"}, "+a·b"),
        ("a\n*b\n", {"label_column": "none"}, "?a ?*·b"),
        ("/a/\n/b/\n", {"symbol_separator": "none"}, "?/·a·/ ?/·b·/"),
        ("a,b\nb,a\n", {"separator": "none"}, "?a·b ?b·a"),
        ("0 1\n1 1 0\n", {"format": "words"}, "?0·1 ?1·1·0"),
        ("# a #\n# b #\n", {"format": "words"}, "?#·a·# ?#·b·#"),
        ("ab\t1\nb\t0\n", {"count_column": "2"}, "?a·b"),
    ],
)
def test_explicit_options(write_file, content, options, expected):
    assert_reads(write_file(content), expected, **options)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ((MISREAD / "joined_logs.csv").read_text("utf-8"), {}, "line 5: a second log"),
        ("id,symb\n1,a\nsymb,id\nb,2\n", {}, "line 3: the header is repeated"),
        ("trace\n[1 2]\n[1 ... 2]\n", {}, "line 3: the list was abbreviated"),
        ("trace\n[1 2]\n[2]\n[1\n", {}, "line 4: expected a list"),
        ("p a\tyes\nt a\tyes\np t\n", {}, "line 3: expected a word and a label"),
        ("ab,9000000\nb,9000000\n", {}, "limits are"),
        ("It was late.\nThe door, as ever, was open.\n", {}, "no known format"),
        ("import os\nprint(os.getcwd())\n", {}, "no known format"),
        ("ab\n# negative\nba\n", {}, "line 1: the heading on line 2"),
        ("x = 1\ny = 2\n", {}, "no known format"),
        ("0.25\n0.75\n", {}, "no known format"),
        ("+ab\n-ba\n", {}, "and then a space"),
        ("0\t1\ta\tb\t1\n1\t0\tb\ta\t0\n1\n", {}, "automaton"),
        ("1 1\n1 1 a\n", {"label_column": "1"}, "does not apply"),
        ("trace\nab\n", {"time_column": "1"}, "does not apply"),
        ("a b\nb a\n", {"time_column": "1"}, "does not apply"),
        ("id,symb\n1,a\n", {"symbol_separator": ","}, "does not apply"),
        ("trace\nab\n", {"label_column": "7"}, "no column “7”"),
        ("trace\nab\n", {"separator": ""}, "non-empty"),
        ("1 -1 2 3 -1 -2\n2 -1 -2\n", {}, "SPMF"),
        ("- abab\n- ba\n", {}, "bullet"),
        (gzip.compress(b"a b\nb a\n", mtime=0)[:-6], {}, "gzip file is damaged"),
        ("<log>\n<trace>\n<event>", {}, "line 3: the XML is damaged"),
        ('<!DOCTYPE log [<!ENTITY a "b">]><log><trace/></log>', {"format": "xes"}, "entities"),
    ],
)
def test_invalid_file_errors(write_file, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read_sample(write_file(content), **options)


def test_automata_are_not_word_lists():
    paths = [path for path in MISREAD.iterdir() if path.suffix in (".att", ".dot", ".jff")]
    for path in [*paths, MISREAD / "dieck_verwer_model.txt"]:
        with pytest.raises(InputError):
            read_sample(path)


def test_rejected_file(write_file):
    accepted = write_file("p a\nsh a\n")
    assert_reads(accepted, "+p·a +sh·a -sh -ng", rejected=str(write_file("sh\nng\n", "bad.txt")))
    assert_reads(
        write_file("ab\nba\n", "c.txt"),
        "+a·b +b·a -a·a",
        rejected=str(write_file("a a\n", "bad.txt")),
    )
    with pytest.raises(InputError, match=r"bad\.txt, line 2: .* accepted trace"):
        read_sample(accepted, rejected=write_file("- a\n+ p\n", "bad.txt"))


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%S%z",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M:%S.%f",
        "%d.%m.%Y %H:%M",
        "%d-%m-%Y %H:%M:%S %z",
        "%m/%d/%y %I:%M %p",
        "%d %b %Y %H:%M",
        "%a, %B %d, %Y %H:%M",
    ],
)
def test_events_are_sorted_by_time(write_file, pattern):
    generator, rows = random.Random(0), []
    for index in range(200):
        zone = timezone(timedelta(hours=generator.randint(-9, 9))) if "%z" in pattern else UTC
        moment = datetime(2020, 12, 1, tzinfo=UTC) + timedelta(minutes=401 * index)
        rows.append(f"k;{index};{moment.astimezone(zone):{pattern}}")
    generator.shuffle(rows)
    sample = read_sample(write_file("\n".join(["case;activity;timestamp", *rows])))
    assert sample.get_trace(0).symbols == tuple(map(str, range(200)))


LOG = """<?xml version="1.0" encoding="UTF-8" ?>
<!-- exported -->
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="lifecycle:transition" value="complete"/></global>
<classifier name="Who" keys="'org unit' concept:name"/>
<string key="concept:name" value="the log"/>
<trace><string key="concept:name" value="1"/><boolean key="pdc:isPos" value="true"/>
<event><string key="concept:name" value="a &amp; b"/><string key="org unit" value="x"/>
<list key="parts"><values><string key="concept:name" value="nested"/></values></list>
<date key="time:timestamp" value="2021-03-01T09:00:00.000+00:00"/></event>
<event><string key="concept:name" value="c"><string key="concept:name" value="nested"/></string>
<string key="lifecycle:transition" value="start"/><string key="org unit" value="y"/>
<date key="time:timestamp" value="2021-03-01T10:00:00.000+02:00"/></event>
</trace>
<trace><boolean key="pdc:isPos" value="false"/></trace>
</log>"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "+c+start·a & b+complete -"),
        ({"symbol_column": "concept:name", "time_column": "none"}, "+a & b·c -"),
        ({"symbol_column": "Who", "label_column": "none"}, "?y+c·x+a & b ?"),
    ],
)
def test_xes_attributes(write_file, options, expected):
    assert_reads(path := write_file(LOG), expected, **options)
    assert read_sample(path).lines.tolist() == [7, 15]
    assert read_worksheet_settings(write_file(gzip.compress(LOG.encode()))) == {}


def test_limits_apply_after_decompression(write_file, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 5000)
    monkeypatch.setattr(xes, "MAX_BYTES", 5000)
    for content in "a b\n" * 2000, LOG + " " * 5000:
        with pytest.raises(TooLargeError):
            read_sample(write_file(gzip.compress(content.encode())))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("header", "row"), [("99999 2\n", "1 2 é b\n"), ("label,trace\n", '1,"é\nb"\n')]
)
def test_preview_reads_only_the_beginning(write_file, header, row, encoding):
    path = write_file(("\ufeff" + header + row * 99_999 + "\0").encode(encoding))
    preview = preview_traces(path, ImportOptions())
    assert preview.error is None and preview.lines[0] == header.strip()
    assert set(format_traces(preview.sample).split()) == {"+é·b"}
    assert len(preview.sample) < 99_999 and not preview.sample.notices


def test_preview_of_a_large_log(write_file):
    trace = '<trace><event><string key="concept:name" value="a"/></event></trace>\n'
    metadata = '<int key="size" value="1"/>\n' * 10_000
    preview = preview_traces(
        write_file('<log xes.version="1.0">\n' + metadata + trace * 10_000), ImportOptions()
    )
    assert (preview.resolved.format, preview.columns) == ("xes", ("concept:name",))
    assert set(format_traces(preview.sample).split()) == {"?a"}


def test_preview_keeps_columns_after_an_error(write_file, tmp_path):
    preview = preview_traces(write_file("order;activity\nx;a\n"), ImportOptions())
    assert (preview.columns, preview.sample) == (("order", "activity"), None)
    assert (preview.resolved.separator, preview.resolved.symbol_column) == (";", "activity")
    assert "no such file" in str(preview_traces(tmp_path / "missing", ImportOptions()).error)


def test_random_input_raises_only_input_errors(write_file):
    generator = random.Random(0)
    pieces = [*'012+-ab,;|#"[] \t\n\n\n', "TRUE", "trace", "id,symb,time\n", "1/2/21", "2 2\n", "λ"]
    choices = {"format": list(FORMATS), "separator": [",", "space", "none", "::"]}
    choices["symbol_separator"] = [",", "space", "none"]
    for role in "id", "symbol", "label", "count", "time":
        choices[f"{role}_column"] = ["1", "2", "none", "trace"]
    sample_count = 0
    for _ in range(1500):
        path = write_file("".join(generator.choices(pieces, k=generator.randrange(1, 25))))
        names = generator.sample(sorted(choices), generator.randrange(3))
        options = replace(ImportOptions(), **{n: generator.choice(choices[n]) for n in names})
        preview = preview_traces(path, options)
        assert (preview.sample is None) != (preview.error is None)
        sample_count += preview.sample is not None
    assert sample_count > 100
