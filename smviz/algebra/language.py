"""Conversion of any representation of a regular language to an automaton, and comparison.

The representations are matched by protocol, because this package cannot import the learners.
"""

import operator
from collections.abc import Callable
from typing import Protocol, runtime_checkable

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Alphabet
from smviz.core.arguments import make_type_error
from smviz.core.errors import InputError

_MAX_UNMINIMIZED_PAIRS = 500  # searching this many state pairs is faster than minimizing


class HasAutomaton(Protocol):
    """A `Monoid` or an `Analysis` (attribute), or a `Model` (method)."""

    @property
    def automaton(self) -> Automaton | Callable[[], Automaton]: ...


@runtime_checkable
class LearningRun(Protocol):
    """A `Learner` or a `Search`."""

    @property
    def finished(self) -> bool: ...

    def model(self) -> HasAutomaton: ...


Language = Automaton | HasAutomaton | LearningRun
"""An `Automaton`, `Model`, `Monoid`, `Green` or `Analysis`, or a finished `Learner` or `Search`."""


def resolve_run(language: Language, parameter: str = "language") -> Automaton | HasAutomaton:
    """Return the model of a finished run, and any other `language` unchanged.

    Raises
    ------
    InputError
        If `language` is an unfinished run. The message names `parameter`.
    """
    # `hasattr` first, since `isinstance` of a protocol is slow.
    if not hasattr(language, "model") or not isinstance(language, LearningRun):
        return language
    if not language.finished:
        raise InputError(
            f"`{parameter}` is an unfinished {type(language).__name__}; pass {parameter}.run() "
            f"for its result, or {parameter}.model() for its current model"
        )
    return language.model()


def to_automaton(language: Language, parameter: str = "language") -> Automaton:
    """Return a complete DFA of `language`, which need not be minimal.

    Parameters
    ----------
    language
        An `Automaton`, `Model`, `Monoid`, `Green` or `Analysis`, or a finished `Learner` or
        `Search`.
    parameter
        The caller's name for `language`, for error messages.

    Returns
    -------
    Automaton
        `language` itself if it is one.

    Raises
    ------
    TypeError
        If `language` is none of these.
    InputError
        If `language` is an unfinished run.
    """
    source = resolve_run(language, parameter)
    automaton = getattr(source, "automaton", source)
    if callable(automaton) and automaton is not source and not isinstance(source, type):
        automaton = automaton()
    if isinstance(automaton, Automaton):
        return automaton
    raise make_type_error(
        parameter,
        "a language (Automaton, Model, Monoid, Analysis, or finished Learner or Search)",
        language,
        "get one from from_regex(text), read_language(path) or learn(traces)",
    )


def shortest_difference(a: Language, b: Language) -> tuple[str, ...] | None:
    """Return the shortlex-least word that is in exactly one of two languages.

    Parameters
    ----------
    a, b
        Any two languages. Symbols are matched by name, and a language rejects every word with a
        symbol that its alphabet lacks.

    Returns
    -------
    tuple of str or None
        The word's symbols, or None if the languages are equal.

    Raises
    ------
    TypeError
        If an argument is not a language.
    """
    a, b = to_automaton(a, "a"), to_automaton(b, "b")
    alphabet = Alphabet.from_symbols(a.alphabet.symbols + b.alphabet.symbols)
    a, b = a.extend_alphabet(alphabet), b.extend_alphabet(alphabet)
    if len(a) * len(b) > _MAX_UNMINIMIZED_PAIRS:
        a, b = a.minimize(), b.minimize()
    table = np.vstack([a.table, b.table + len(a)])
    union = Automaton(alphabet, table, np.append(a.accepting, b.accepting))
    word = union.find_suffix((0, len(a)), operator.ne)
    return None if word is None else alphabet.decode_word(word)
