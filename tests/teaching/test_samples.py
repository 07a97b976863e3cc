import re
from itertools import product

import pytest
from click.testing import CliRunner

from smviz import InputError, Label, Settings, TooLargeError, from_regex, learn, read_sample
from smviz.cli.main import main
from smviz.learning.blue_fringe.settings import Alergia
from smviz.teaching.samples import teaching_sample
from tests.learning.oracle import Oracle


def list_words(letters, longest):
    return ["".join(w) for n in range(longest + 1) for w in product(letters, repeat=n)]


def is_target_learned(sample, method, settings, expression):
    """Return whether the oracle ends with one state for each class that `re` distinguishes."""
    letters = "".join(sample.alphabet.symbols)
    oracle = Oracle(
        sample, method, settings.resolve_defaults(method, len(sample), sample.has_rejected)
    )
    list(oracle.iter_steps())
    short = list_words(letters, 3)
    contexts = list(product(short if method == "interfix" else [""], short))
    classes = {}
    for word in list_words(letters, 5):
        ends = set()
        for side in range(1 + (method == "interfix")):
            state = ()
            for letter in word[:: -1 if side else 1]:
                action = side * len(letters) + letters.index(letter)
                if action not in oracle.states[state].targets:
                    return False
                state = oracle.representative[oracle.states[state].targets[action]]
            ends.add(state)
        if (oracle.states[state].label == Label.ACCEPTED) != bool(re.fullmatch(expression, word)):
            return False
        key = tuple(bool(re.fullmatch(expression, left + word + right)) for left, right in contexts)
        classes.setdefault(key, set()).update(ends)
    return len(classes) == len(oracle.states) and all(len(c) == 1 for c in classes.values())


@pytest.mark.parametrize(
    "expression, settings, seed",
    [
        ("(ab)*", Settings(), None),
        ("(ab)*", Settings("frequency"), 3),
        ("(aa)*", Settings(order="rpni"), None),
        ("(a|b)*aba(a|b)*", Settings(), None),
        ("a*b*", Settings("states-merged", order="edsm"), 1),
        ("(a|b)*", Settings(), None),
        ("ab", Settings("future"), None),
    ],
)
def test_oracle_learns_target(expression, settings, seed):
    sample = teaching_sample(from_regex(expression), settings=settings, seed=seed)
    for symbols, label, _ in map(sample.get_trace, range(len(sample))):
        assert (label == Label.ACCEPTED) == bool(re.fullmatch(expression, "".join(symbols)))
    assert is_target_learned(sample, "prefix", settings, expression)
    assert is_target_learned(sample, "interfix", settings, expression)


def test_every_word_is_needed():
    sample = teaching_sample(from_regex("(ab)*"), ["interfix"])
    for line in sample.lines:
        assert not is_target_learned(
            sample.select_traces(sample.lines != line), "interfix", Settings(), "(ab)*"
        )


@pytest.mark.parametrize("expression, alphabet", [("λ", ""), ("∅", ""), ("∅", "ab"), ("a*", "b")])
@pytest.mark.parametrize("seed", [None, 0])
def test_trivial_languages(expression, alphabet, seed):
    target = from_regex(expression, alphabet)
    model = learn(teaching_sample(target, seed=seed)).model()
    assert (model.alphabet, len(model)) == (target.alphabet, len(target))


def test_invalid_arguments_raise():
    with pytest.raises(TooLargeError, match="512 states"):
        teaching_sample(from_regex("(a|b)*a(a|b){8}"))
    with pytest.raises(TooLargeError, match="prefix tree alone"):
        teaching_sample(from_regex("(a|b)*a(a|b){6}"))
    with pytest.raises(InputError, match="labels check"):
        teaching_sample(from_regex("(a|b)*aba.*"), settings=Settings(alergia=Alergia(1.0)))


def test_command_writes_sample(tmp_path):
    line = ["generate", "--regex", "(ab)*", "--teaching", "-o", str(tmp_path / "x.txt")]
    assert CliRunner().invoke(main, line).exit_code == 0
    assert is_target_learned(read_sample(tmp_path / "x.txt"), "interfix", Settings(), "(ab)*")
    assert "--force" in CliRunner().invoke(main, line).stderr
