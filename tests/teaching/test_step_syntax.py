from random import Random

import pytest

from smviz.core.alphabet import Alphabet
from smviz.teaching.step_parser import format_answer_key_line, parse_steps

MERGES = """merge ab into λ
1. Merge AB with lambda.
Step 2: merge(ab, eps)
3) ab -> ε
4 - merged "ab" and ""
- ab ~ e
(5) ab is merged into the root
merge blue ab into red λ (score 2)
ab=λ  # no conflict
Merge a b to the empty word, because there is no conflict
6\tM ab, $\\lambda$
ab → Λ;
7.ab => _
8: merge state 'ab' w/ epsilon""".splitlines()
PROMOTIONS = """promote ba
Promote BA.
2. ba -> red
ba becomes red
make ba red
P ba
promote(ba)
* ba is promoted (no merge works)
step 10 - promote ba to red
ba: promote
red: ba
promote ba since it conflicts with λ""".splitlines()


@pytest.mark.parametrize("line", MERGES + PROMOTIONS)
def test_step_syntax_variants(line):
    (step,) = parse_steps(f"Name: Al\n# my try\n\n{line}\n9.\ndone", Alphabet.from_symbols("ab"))
    assert (step.line, step.words) == (4, ((0, 1), ()) if line in MERGES else ((1, 0),))


@pytest.mark.parametrize(
    "symbols, line, steps",
    [
        ("01", "1. merge 10 into 1", [["10", "1"]]),
        ("01", "10 -> 1", [["10", "1"]]),
        ("01", "1: red", [["1"]]),
        ("01", "2 promote 0", [["0"]]),
        ("der", "promote red", [["red"]]),
        ("der", "red -> e", [["red", "e"]]),
        ("ab", "promote a, promote b, then merge ab, λ", [["a"], ["b"], ["ab", "λ"]]),
        ("ab", "promote a, b", [["a"], ["b"]]),
        ("ab", "promote a, merge ac into b", [["a"], []]),
        ("ab", "merge ab", [[]]),
        ("aé", "promote ae\u0301", [["aé"]]),
        (["<b>", "=1+1", '"q"'], 'merge <b> "q" into =1+1', [['<b> "q"', "=1+1"]]),
        (["open", "close"], "Merge open,close with open", [["open close", "open"]]),
    ],
)
def test_alphabet_symbols_take_precedence_over_keywords(symbols, line, steps):
    alphabet = Alphabet.from_symbols(symbols)
    assert [list(map(alphabet.spell, t.words)) for t in parse_steps(line, alphabet)] == steps


@pytest.mark.parametrize("line", ["promote;a;", "1;promote;a;", '"promote a",,', "1,merge,ab,λ"])
def test_spreadsheet_rows_are_parsed(line):
    (step,) = parse_steps(f"Step;Action;Blue;Red\n;;;\n{line}", Alphabet.from_symbols("ab"))
    assert step.words == (((0, 1), ()) if "merge" in line else ((0,),))


@pytest.mark.parametrize("operator", ["!=", "!~", "≠", "/=", "-/->"])
def test_negated_merge_is_not_parsed(operator):
    assert next(parse_steps(f"ab {operator} a", Alphabet.from_symbols("ab"))).words == ()


def test_answer_key_round_trip():
    symbols = ["in", "into", "and", "red", "to", "then", "merge", "1.", "x" * 70, "a b", "#"]
    alphabet, random = Alphabet.from_symbols(symbols), Random(0)
    for _ in range(500):
        words = [tuple(random.choices(range(11), k=random.randrange(4))) for _ in range(2)]
        words = words[: random.randint(1, 2)]
        line = format_answer_key_line(*[*map(alphabet.spell, words), None][:2])
        assert [step.words for step in parse_steps(line, alphabet)] == [tuple(words)], line
