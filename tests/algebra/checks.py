"""Brute-force oracles for the algebra. They read only a DFA's table and accepting states."""

import re
from itertools import product

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.classes import CLASSES, INCLUSIONS
from smviz.core.alphabet import Alphabet

LAWS = {
    "SF": ["x^ω x = x^ω"],
    "SL": ["if u x^ω v and u′ x^ω v′ are accepted, so is u x^ω v′"],
    "coSL": ["if u x^ω v and u′ x^ω v′ are rejected, so is u x^ω v′"],
    "SP": ["if u x v is accepted, so is u v"],
    "coSP": ["if u x v is rejected, so is u v"],
    "LT": ["x x = x", "x y = y x"],
    "LTT": ["u v u′ = u′ v u"],
    "PLT": ["(u v)^ω u v′ (u′ v′)^ω = (u v)^ω (u′ v′)^ω"],
    "PT": ["(x y)^ω x = (x y)^ω", "y (x y)^ω = (x y)^ω"],
    "Zp": ["x^ω = λ", "x y = y x"],
}


def build_random_dfa(rng, states, letters, kind="any"):
    """Build a random DFA of `kind`. Uniform DFAs are rarely star-free; most other kinds are."""
    table = rng.integers(states, size=(states, letters))
    identity = np.arange(states)[:, None]
    if kind == "monotone":
        table = np.sort(table, axis=0)
    elif kind == "acyclic":
        table = np.maximum(table, identity)
    elif kind == "sparse":
        table[rng.random(table.shape) < 0.4] = -1
    elif kind == "group":
        table = rng.permuted(identity.repeat(letters, axis=1), axis=0)
    elif kind == "staged":  # each stage of three states remembers the last letter
        stage = np.where(
            rng.random(table.shape) < 0.7, identity // 3, np.maximum(table, identity) // 3
        )
        table = np.minimum(stage * 3 + np.arange(letters) % 3, states - 1)
    extras = [identity, table[:, :1]][: rng.choice(3, p=[0.6, 0.3, 0.1])]
    table = np.hstack([table, *extras])
    table = table[:, rng.permutation(table.shape[1])]
    return Automaton.from_table(
        Alphabet.from_symbols("abcdefgh"[: table.shape[1]]), table, rng.random(states) < 0.5
    )


def iter_random_dfas(count, max_states, seed):
    rng = np.random.default_rng(seed)
    for i in range(count):
        kind = ["any", "monotone", "acyclic", "sparse", "group", "staged"][i % 6]
        states = rng.integers(1, max_states * (2 if kind in ("staged", "acyclic") else 1) + 1)
        yield build_random_dfa(rng, states, rng.integers(1, 4), kind)


def list_words(letters, max_length):
    return [word for n in range(max_length + 1) for word in product(range(letters), repeat=n)]


def compute_action(dfa, word):
    states = np.arange(len(dfa))
    for letter in word:
        states = dfa.table[states, letter]
    return states


def is_accepted(dfa, word):
    return dfa.accepting[compute_action(dfa, word)[0]]


def compute_omega_power(action):
    power = action
    while (power[power] != power).any():
        power = action[power]
    return power


def evaluate_term(dfa, term, values):
    """Return the transformation of `term`, such as (u v)^ω u, with the variables in `values`."""
    result = np.arange(len(dfa))
    for group, name, power in re.findall(r"(?:\((.*?)\)|([a-z]′?))(\^ω)?", term):
        factor = evaluate_term(dfa, group, values) if group else compute_action(dfa, values[name])
        result = (compute_omega_power(factor) if power else factor)[result]
    return result


def check_witness(dfa, name, witness):
    """Assert that `witness` uses a law of class `name`, meets its premises and violates it."""
    law, values = witness.equation, witness.values
    assert is_accepted(dfa, witness.accepted) and not is_accepted(dfa, witness.rejected)
    if subgroup := re.fullmatch(r"x = λ, if x\^(\d+) = λ", law):
        # In a group of prime order p, only λ has a smaller positive power that is λ.
        assert name == "Zp" and 0 < int(subgroup[1]) < len(dfa)
        assert (compute_action(dfa, values["x"] * int(subgroup[1])) == np.arange(len(dfa))).all()
        law = "x = λ"
    else:
        assert law in LAWS[name.removeprefix("T")]
    if name.endswith(("SL", "LT", "LTT")):
        for loop in (
            [values["x"]] if name.endswith("SL") else [values[e] for e in "ef" if e in values]
        ):
            assert loop
            if name.startswith("T"):
                assert all((dfa.table[:, a] != np.arange(len(dfa))).any() for a in loop)
    if name.endswith(("LT", "LTT")):
        terms = {"e": "e e e", "f": "f f f", "x": "e x e", "y": "e y e"}
        terms |= {"u": "e u f", "u′": "e u′ f", "v": "f v e", "v′": "f v′ e"}
        for variable, word in values.items():
            term = f"{variable} {variable}" if variable in "ef" else terms[variable]
            assert (evaluate_term(dfa, term, values) == compute_action(dfa, word)).all()
    if implication := re.fullmatch(r"if (.*) (?:is|are) (\w+), so is (.*)", law):
        expected = implication[2] == "accepted"
        for term in implication[1].split(" and "):
            assert dfa.accepting[evaluate_term(dfa, term, values)[0]] == expected
        assert dfa.accepting[evaluate_term(dfa, implication[3], values)[0]] != expected
        return
    left, right = witness.context
    assert {left + side + right for side in witness.sides} == {witness.accepted, witness.rejected}
    start = compute_action(dfa, left)[0]
    for term, side in zip(law.split(" = "), witness.sides, strict=True):
        assert evaluate_term(dfa, term, values)[start] == compute_action(dfa, side)[start]
    if name == "SF":
        cycle = witness.cycle
        assert len(set(cycle)) > 1
        assert compute_action(dfa, values["x"])[list(cycle)].tolist() == [*cycle[1:], cycle[0]]


def find_superclasses(name):
    return {name}.union(*(find_superclasses(upper) for lower, upper in INCLUSIONS if lower == name))


def check_answers(analysis):
    dfa, answers = analysis.automaton, analysis.answers
    assert list(answers) == list(CLASSES)
    for lower, upper in INCLUSIONS:
        assert not (answers[lower].member and answers[upper].member is False)
    for name, answer in answers.items():
        assert "".join(answer.reason).endswith(".")
        if answer.member is not False:
            assert answer.witness is None
        elif answer.via:
            assert (
                answer.via in find_superclasses(name)
                and answer.witness is answers[answer.via].witness
            )
        elif (name, len(dfa)) != ("Zp", 1):
            check_witness(dfa, name, answer.witness)


class ReferenceMonoid:
    """The transition monoid, computed by definition with its full multiplication table."""

    def __init__(self, dfa):
        self.dfa, self.words = dfa, [()]
        index = {tuple(range(len(dfa))): 0}
        for word in self.words:
            for letter in range(len(dfa.alphabet)):
                if index.setdefault(tuple(compute_action(dfa, (*word, letter))), len(index)) == len(
                    self.words
                ):
                    self.words.append((*word, letter))
        maps = np.array(list(index))
        self.letters = [index[tuple(column)] for column in dfa.table.T]
        self.table = np.array([[index[tuple(row)] for row in maps[:, x].tolist()] for x in maps])
        self.omega = np.array([index[tuple(compute_omega_power(x))] for x in maps])
        self.accepting = dfa.accepting[maps[:, 0]]
        self.idempotents = np.flatnonzero(self.omega == np.arange(len(maps)))

    def compute_classes(self):
        """Return the classes whose laws hold, by checking every instance of each law."""
        m, w, size = self.table, self.omega, len(self.table)
        elements = np.arange(size)
        classes = {"Reg"}
        if (m[w, elements] == w).all():
            classes.add("SF")
        if (m[w[m], elements[:, None]] == w[m]).all() and (m[elements, w[m]] == w[m]).all():
            classes.add("PT")
        if not w.any() and [d for d in range(2, size + 1) if size % d == 0] == [size]:
            classes.add("Zp")
        for co, accepted in ("", self.accepting), ("co", ~self.accepting):
            if all((accepted[m[m[:, a]]] <= accepted[m]).all() for a in self.letters):
                classes.add(f"{co}SP")
        for tier, letters in ("", self.letters), ("T", [a for a in self.letters if a]):
            s = np.unique(m[:, letters])
            classes |= {
                tier + name
                for name in self._compute_local_classes(
                    np.intersect1d(s, self.idempotents), "SF" in classes
                )
            }
        return classes

    def _compute_local_classes(self, idempotents, aperiodic):
        m, w = self.table, self.omega
        holds = {"SL": True, "coSL": True, "LT": True, "LTT": aperiodic, "PLT": True}
        for e in idempotents:
            for name, accepted in ("SL", self.accepting), ("coSL", ~self.accepting):
                context_matrix = accepted[m[m[:, e]]]
                holds[name] &= (
                    context_matrix
                    == np.outer(context_matrix.any(axis=1), context_matrix.any(axis=0))
                ).all()
            x, y = np.ix_(*[np.unique(m[m[e], e])] * 2)
            holds["LT"] &= (m[x, x] == x).all() and (m[x, y] == m[y, x]).all()
            for f in idempotents:
                u, v, u2, v2 = np.ix_(*[np.unique(m[m[e], f]), np.unique(m[m[f], e])] * 2)
                holds["LTT"] &= (m[m[u, v], u2] == m[m[u2, v], u]).all()
                g, h = w[m[u, v]], w[m[u2, v2]]
                holds["PLT"] &= (m[m[g, u], m[v2, h]] == m[g, h]).all()
        return {name for name, value in holds.items() if value}
