import numpy as np
import pytest

from smviz.algebra import partition
from smviz.algebra.automaton import Automaton
from smviz.algebra.language import shortest_difference
from smviz.algebra.regex import from_regex
from smviz.core.alphabet import Alphabet
from tests.algebra.checks import is_accepted, iter_random_dfas, list_words


@pytest.mark.parametrize("rounds", [0, 1, 24])
def test_minimize_matches_residuals_in_shortlex_order(rounds, monkeypatch):
    monkeypatch.setattr(partition, "MAX_MOORE_ROUNDS", rounds)
    for dfa in iter_random_dfas(120, 5, seed=1):
        minimal, n = dfa.minimize(), len(dfa)
        distinguishable = dfa.accepting[:, None] != dfa.accepting
        for _ in range(n):
            distinguishable = distinguishable | distinguishable[dfa.table[:, None], dfa.table].any(
                axis=2
            )
        least = {}
        for state, word in dfa.access_words.items():
            least.setdefault(distinguishable[state].tobytes(), word)
        assert [minimal.access_words[q] for q in range(len(minimal))] == list(least.values())
        assert all(
            minimal.accepts(w) == is_accepted(dfa, w) for w in list_words(len(dfa.alphabet), 3)
        )


def test_minimize_long_chain():
    n = 20_000
    chain = Automaton.from_table(
        Alphabet.from_symbols("a"), [*range(1, n), -1], np.arange(n) == n // 2
    )
    assert len(chain.minimize()) == n // 2 + 2


def test_from_table_with_start_state_and_missing_edges():
    dfa = Automaton.from_table(
        Alphabet.from_symbols("ab"), [[-1, 1], [0, -1]], [False, True], start=1
    )
    assert [w for w in list_words(2, 4) if dfa.accepts(w)] == [(), (0, 1), (0, 1, 0, 1)]
    assert dfa.build_complement().accepts((1,))


def test_shortest_difference_uses_both_alphabets():
    assert shortest_difference(from_regex("b*"), from_regex("b*", "abc")) is None
    assert shortest_difference(from_regex("b*"), from_regex("b*|bc|ba|aab")) == ("b", "a")
    assert shortest_difference(from_regex("b*"), from_regex("b+")) == ()
