import re
from itertools import product

import pytest

import smviz

aalpy = pytest.importorskip("aalpy")
DFA = pytest.importorskip("automata.fa.dfa").DFA
NFA = pytest.importorskip("automata.fa.nfa").NFA
WORDS = ["".join(word) for length in range(7) for word in product("ab", repeat=length)]
for_each_pattern = pytest.mark.parametrize("pattern", ["(ab)*", "(a|b)*aba(a|b)*", "a?b*|ba"])


def list_accepted(accepts):
    return [word for word in WORDS if accepts(word)]


@for_each_pattern
def test_exports_accept_same_words(pattern):
    language, expected = smviz.from_regex(pattern), list_accepted(re.compile(pattern).fullmatch)
    dfa = smviz.to_aalpy(language)
    assert list_accepted(lambda w: dfa.compute_output_seq(dfa.initial_state, w)[-1]) == expected
    assert dfa.is_input_complete()
    assert smviz.to_automata_lib(language) == DFA.from_nfa(NFA.from_regex(pattern))


@for_each_pattern
def test_imports_automata_lib_nfa_and_partial_dfa(pattern):
    nfa = NFA.from_regex(pattern)
    for automaton in nfa, DFA.from_nfa(nfa).to_partial():
        imported = smviz.from_automata_lib(automaton)
        assert list_accepted(imported.accepts) == list_accepted(re.compile(pattern).fullmatch)


def test_aalpy_learns_exported_language():
    target = smviz.from_regex("(a|b)*ab(a|b)*")
    system = aalpy.AutomatonSUL(smviz.to_aalpy(target))
    oracle = aalpy.WMethodEqOracle(["a", "b"], system, 4)
    learned = aalpy.run_Lstar(["a", "b"], system, oracle, "dfa", print_level=0)
    assert smviz.shortest_difference(smviz.from_aalpy(learned), target) is None


def test_imports_aalpy_integer_symbols_and_later_initial_state():
    dfa = aalpy.Dfa.from_state_setup({"p": (False, {1: "q"}), "q": (True, {10: "p"})})
    dfa.initial_state = dfa.states[1]
    automaton = smviz.from_aalpy(dfa)
    assert [automaton.accepts(w) for w in ([], ["10"], ["10", "1"], ["1"])] == [1, 0, 1, 0]


def test_long_symbols_round_trip():
    model = smviz.learn(smviz.Sample.from_words([["open", "close"]], [["open"]])).model()
    assert smviz.to_automata_lib(model).accepts_input(["open", "close"])
    assert smviz.shortest_difference(smviz.from_aalpy(smviz.to_aalpy(model)), model) is None


def test_rejects_other_objects_and_colliding_symbols():
    with pytest.raises(TypeError, match="got MealyMachine"):
        smviz.from_aalpy(aalpy.MealyMachine.from_state_setup({"p": {"a": ("x", "p")}}))
    with pytest.raises(TypeError, match="got str"):
        smviz.from_automata_lib("(ab)*")
    with pytest.raises(smviz.InputError, match="the same name"):
        smviz.from_aalpy(aalpy.Dfa.from_state_setup({"p": (True, {1: "p", "1": "p"})}))
