import pytest

from smviz import InputError, Sample, all_words, from_regex, read_sample, write_sample, write_sets
from smviz.formats.mlregtest import sibling_tests


def get_traces(sample):
    return [sample.get_trace(i)[:2] for i in range(len(sample))]


@pytest.mark.parametrize(
    "symbols",
    [
        *["ab", "01", "1", "é", "aáǎ", "λ", "+-", "#%", '",;', "a ", "[]{", "a\u0301", "truefals"],
        "γ→",
        "β−",
        ["open", "close"],
        ["log in", " ", "it's"],
        ["a b", "c\\d"],
        ["x:1", "1", "10"],
    ],
)
@pytest.mark.parametrize("name", ["all.txt", "all.csv"])
@pytest.mark.parametrize("length", [0, 1, 3])
def test_sample_round_trip(tmp_path, symbols, name, length):
    sample = all_words(from_regex("(..)*", list(symbols)), length)
    write_sample(sample, tmp_path / name)
    assert get_traces(read_sample(tmp_path / name)) == get_traces(sample)


def test_mlregtest_form(tmp_path):
    write_sample(all_words(from_regex("a", "b"), 1), path := tmp_path / "all.txt")
    assert path.read_bytes() == b"\tFALSE\na\tTRUE\nb\tFALSE\n"


def test_unlabelled_traces_and_impossible_symbols(tmp_path):
    write_sample(sample := Sample.from_words(unlabelled=["ab", ""]), tmp_path / "a")
    assert get_traces(read_sample(tmp_path / "a")) == get_traces(sample)
    with pytest.raises(InputError, match="hold"):
        write_sample(Sample.from_words(["a\n"]), tmp_path / "b")
    assert not (tmp_path / "b").exists()


def test_existing_file_prevents_all_writes(tmp_path):
    sets = dict.fromkeys(["Train", "Dev", "SR", "LR", "SA", "LA"], Sample.from_words(["a"]))
    sets["SA"] = Sample.from_words()
    (old := tmp_path / "x_TestLA.txt").write_text("old")
    with pytest.raises(InputError, match="exists already"):
        write_sets(sets, tmp_path, "x")
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")
    train, dev, sr, lr, _, la = write_sets(sets, tmp_path, "x", overwrite=True)
    assert (sibling_tests(train), sibling_tests(dev), la) == ([sr, lr, la], [], old)


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        (Sample.from_words([["ab"]], unlabelled=[["cd", "ab"]]), "no label for an unlabelled"),
        (Sample.from_words([["a/x", "b"]]), "a/x"),
        (Sample.from_words([["re-open", "close"]]), "re-open"),
        (Sample.from_words([["été", "b"]]), "ASCII"),
    ],
)
def test_abbadingo_output_stays_within_flexfringe_grammar(tmp_path, sample, cause):
    with pytest.raises(InputError, match=cause):
        write_sample(sample, tmp_path / "forced.txt", format="abbadingo")
    write_sample(sample, tmp_path / "default.txt")
    copy = read_sample(tmp_path / "default.txt")
    assert copy.format != "abbadingo" and get_traces(copy) == get_traces(sample)


@pytest.mark.parametrize("format", ["words", "xes"])
@pytest.mark.parametrize(
    "sample",
    [
        Sample.from_words([["sh", "a"], []], [["a", "a"]]),
        Sample.from_words(unlabelled=[["sh", "a"], [], ["a", "sh", "a"]]),
    ],
)
def test_word_list_and_xes_round_trip(tmp_path, sample, format):
    write_sample(sample, tmp_path / "out", format=format)
    copy = read_sample(tmp_path / "out")
    assert (copy.format, get_traces(copy)) == (format, get_traces(sample))


def test_argument_types(tmp_path):
    with pytest.raises(TypeError, match="`sample`"):
        write_sample(["ab"], tmp_path / "out")
    with pytest.raises(TypeError, match="`sets`"):
        write_sets(Sample.from_words(["ab"]), tmp_path, "x")
