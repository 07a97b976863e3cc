"""Conversion of languages to and from the automata of AALpy and automata-lib."""

from collections.abc import Hashable, Iterable
from typing import Any

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language, to_automaton
from smviz.algebra.nfa import Arc, from_arcs
from smviz.core.arguments import make_type_error
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError
from smviz.core.optional import import_optional


def _build_transitions(automaton: Automaton) -> dict[int, dict[str, int]]:
    """Return the successors of the reachable states, in shortlex order of their words."""
    return {
        state: dict(zip(automaton.alphabet.symbols, automaton.table[state].tolist(), strict=True))
        for state in iter_with_checkpoints(automaton.access_words.order.tolist())
    }


def _name_symbols(symbols: Iterable[Hashable]) -> dict[Hashable, str]:
    """Return `str` of each of `symbols`, or raise `InputError` if two get the same name."""
    by_name: dict[str, Hashable] = {}
    for symbol in symbols:
        if (other := by_name.setdefault(str(symbol), symbol)) != symbol:
            raise InputError(f"the symbols {other!r} and {symbol!r} have the same name as strings")
    return {symbol: name for name, symbol in by_name.items()}


def to_aalpy(language: Language) -> Any:
    """Convert a language to a DFA of AALpy.

    Parameters
    ----------
    language
        Any language.

    Returns
    -------
    aalpy.Dfa
        A complete DFA over string symbols. State q has the id "sq", and its least word as `prefix`.

    Raises
    ------
    ImportError
        If AALpy is not installed.
    TypeError
        If `language` is not a language.
    """
    automaton = to_automaton(language)
    aalpy = import_optional("aalpy", "aalpy")
    transitions = _build_transitions(automaton)
    states = {q: aalpy.DfaState(f"s{q}", bool(automaton.accepting[q])) for q in transitions}
    for q, state in states.items():
        state.transitions = {symbol: states[target] for symbol, target in transitions[q].items()}
        state.prefix = automaton.alphabet.decode_word(automaton.access_words[q])
    return aalpy.Dfa(states[0], list(states.values()))


def from_aalpy(dfa: Any) -> Automaton:
    """Convert a DFA of AALpy to an `Automaton`.

    Parameters
    ----------
    dfa
        An `aalpy.Dfa`. Its symbols are converted with `str`, and a missing transition rejects.

    Returns
    -------
    Automaton

    Raises
    ------
    InputError
        If two symbols have the same string.
    TypeError
        If `dfa` has another type, such as a Mealy machine.
    """
    if not isinstance(dfa, import_optional("aalpy", "aalpy").Dfa):
        raise make_type_error("dfa", "an aalpy.Dfa", dfa)
    names = _name_symbols(symbol for state in dfa.states for symbol in state.transitions)
    arcs: list[Arc] = [
        (state, names[symbol], target)
        for state in dfa.states
        for symbol, target in state.transitions.items()
    ]
    return from_arcs(arcs, [dfa.initial_state], [q for q in dfa.states if q.is_accepting])


def to_automata_lib(language: Language) -> Any:
    """Convert a language to a DFA of automata-lib.

    Parameters
    ----------
    language
        Any language.

    Returns
    -------
    automata.fa.dfa.DFA
        A complete DFA whose states are integers, with 0 the initial one.

    Raises
    ------
    ImportError
        If automata-lib is not installed.
    TypeError
        If `language` is not a language.
    """
    automaton = to_automaton(language)
    transitions = _build_transitions(automaton)
    return import_optional("automata.fa.dfa", "automata-lib").DFA(
        states=set(transitions),
        input_symbols=set(automaton.alphabet.symbols),
        transitions=transitions,
        initial_state=0,
        final_states={state for state in transitions if automaton.accepting[state]},
    )


def from_automata_lib(automaton: Any) -> Automaton:
    """Convert a DFA or an NFA of automata-lib to an `Automaton`.

    Parameters
    ----------
    automaton
        A `DFA`, which may be partial, or an `NFA`, which is made deterministic.

    Returns
    -------
    Automaton

    Raises
    ------
    InputError
        If two symbols have the same string, or the deterministic automaton exceeds a limit.
    TypeError
        If `automaton` has another type.
    """
    is_nfa = isinstance(automaton, import_optional("automata.fa.nfa", "automata-lib").NFA)
    if not (
        is_nfa or isinstance(automaton, import_optional("automata.fa.dfa", "automata-lib").DFA)
    ):
        raise make_type_error("automaton", "a DFA or an NFA of automata-lib", automaton)
    names = _name_symbols(automaton.input_symbols)
    arcs: list[Arc] = [
        (state, None if is_nfa and symbol == "" else names[symbol], target)
        for state, row in automaton.transitions.items()
        for symbol, targets in row.items()
        for target in (targets if is_nfa else [targets])
    ]
    return from_arcs(arcs, [automaton.initial_state], automaton.final_states, names.values())
