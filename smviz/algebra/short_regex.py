"""A short regular expression for a language, by state elimination on several automata."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language, shortest_difference, to_automaton
from smviz.algebra.monoid import Monoid, syntactic_monoid
from smviz.algebra.nfa import Arc, SubsetBudget, from_arcs, intersect_automata
from smviz.algebra.regex import from_regex
from smviz.algebra.regex_terms import RegexTerm, TermFactory, TermFormatter, format_letter_set
from smviz.algebra.state_elimination import MAX_ELIMINATED_STATES, find_smallest_term
from smviz.core.alphabet import WordLike
from smviz.core.arguments import is_integer, make_type_error
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError, TooLargeError

DEFAULT_MAX_LENGTH = 2_000
"""The default limit on the characters of an expression."""
_MAX_CONSTRUCTION_STEPS = 100_000
"""The step limit of the subset constructions for one optional candidate."""
_COMPLEMENT_PENALTY = 1.5
"""A complement is chosen only if it is shorter by this factor."""


def to_regex(
    language: Language, element: int | WordLike | None = None, max_length: int = DEFAULT_MAX_LENGTH
) -> str:
    """Return a short regular expression for a language, or for the words of one element.

    The expression is compiled again and compared with the language before it is returned. It need
    not be the shortest one. `from_regex` reads it without an alphabet, in either syntax.

    Parameters
    ----------
    language
        Any language.
    element
        An element of the syntactic monoid, as its number or any of its words. The expression then
        describes all words that are equivalent to it.
    max_length
        The maximum number of characters.

    Returns
    -------
    str

    Raises
    ------
    TooLargeError
        If no expression within `max_length` is found, or the minimal DFA has over 1,000 states.
    InputError
        If `element` is not an element of the monoid, or `max_length` is not positive.
    TypeError
        If an argument has another type.
    """
    if not is_integer(max_length):
        raise make_type_error("max_length", "an integer", max_length)
    if max_length < 1:
        raise InputError(f"`max_length` must be >= 1, got {max_length}")
    automaton = to_automaton(language)
    if element is not None:
        monoid = language if isinstance(language, Monoid) else syntactic_monoid(automaton)
        automaton = _build_element_automaton(monoid, monoid.resolve_element(element))
    automaton = automaton.minimize()
    if len(automaton) > MAX_ELIMINATED_STATES:
        raise TooLargeError(
            f"the minimal DFA has {len(automaton):,} states, and the limit for an expression is "
            f"{MAX_ELIMINATED_STATES:,}"
        )
    for _, text in sorted(_iter_candidates(automaton, max_length)):
        with suppress(TooLargeError):  # nested too deeply to be parsed, and so to be checked
            if len(text) <= max_length:
                difference = shortest_difference(from_regex(text), automaton)
                if difference is not None:
                    raise AssertionError(f"{text} differs from the language on {difference}")
                return text
    raise TooLargeError(f"no expression of at most {max_length:,} characters was found")


def _build_element_automaton(monoid: Monoid, element: int) -> Automaton:
    """Return the right Cayley graph with `element` accepting, restricted to its prefixes."""
    is_prefix = np.arange(len(monoid)) == element
    prefix_count = 0
    while prefix_count < (prefix_count := int(is_prefix.sum())):
        checkpoint()
        is_prefix |= is_prefix[monoid.right].any(axis=1)
    numbers = np.where(is_prefix, np.cumsum(is_prefix) - 1, -1)
    table = numbers[monoid.right[is_prefix]][:, monoid.automaton.letter_class]
    return Automaton.from_table(monoid.alphabet, table, np.flatnonzero(is_prefix) == element)


def _iter_candidates(automaton: Automaton, max_length: int) -> Iterator[tuple[float, str]]:
    """Yield (cost, expression) for the language, and for the complement of its complement."""
    if not automaton.accepting.any():
        yield 0, "∅"
        return
    for term in _iter_terms(automaton, max_length):
        text = _spell_term(term, automaton, is_negated=False)
        yield len(text), text
    if not automaton.accepting.all():
        for term in _iter_terms(automaton.build_complement(), max_length):
            text = _spell_term(term, automaton, is_negated=True)
            yield _COMPLEMENT_PENALTY * len(text), text


def _iter_terms(automaton: Automaton, max_length: int) -> Iterator[RegexTerm]:
    """Yield terms from the DFA, from its reversal, and in the forms Σ*x and Σ*xΣ*."""
    factory = TermFactory()
    # Counted repetition can spell a term more briefly than its size.
    eliminate = partial(find_smallest_term, factory, 2 * max_length + MAX_ELIMINATED_STATES)
    if term := eliminate(automaton):
        yield term
    with suppress(TooLargeError):
        if term := eliminate(_reverse_language(automaton), is_reversed=True):
            yield term
    if not len(automaton.alphabet):
        return
    any_word = factory.create_star(factory.create_letters(range(len(automaton.alphabet))))
    with suppress(TooLargeError):
        if (generators := _find_left_ideal_generators(automaton)) is None:
            return
        suffix = []
        if automaton.accepting[automaton.table[automaton.accepting]].all():  # a two-sided ideal
            table = np.where(generators.accepting[:, None], -1, generators.table)
            generators = Automaton.from_table(automaton.alphabet, table, generators.accepting)
            suffix = [any_word]
        if term := eliminate(generators.minimize()):
            yield factory.create_product(any_word, term, *suffix)


def _reverse_language(automaton: Automaton) -> Automaton:
    symbols, budget = automaton.alphabet.symbols, SubsetBudget(_MAX_CONSTRUCTION_STEPS)
    budget.consume_steps(automaton.table.size, len(automaton))
    arcs: list[Arc] = [
        (target, symbol, source)
        for source, row in enumerate(automaton.table.tolist())
        for symbol, target in zip(symbols, row, strict=True)
    ]
    starts = np.flatnonzero(automaton.accepting).tolist()
    return from_arcs(arcs, starts, [0], symbols, budget).minimize()


def _find_left_ideal_generators(automaton: Automaton) -> Automaton | None:
    """Return L without ΣL if ΣL is a subset of L, which makes L its left ideal. Otherwise None."""
    table = np.vstack([automaton.table, np.zeros(len(automaton.alphabet), np.int32)])
    accepting = np.append(automaton.accepting, False)
    shifted = Automaton.from_table(automaton.alphabet, table, accepting, len(automaton))
    budget = SubsetBudget(_MAX_CONSTRUCTION_STEPS)
    if intersect_automata(shifted, automaton.build_complement(), budget).accepting.any():
        return None
    return intersect_automata(automaton, shifted.build_complement(), budget)


def _spell_term(term: RegexTerm, automaton: Automaton, is_negated: bool) -> str:
    """Return `term`, or its complement, as text that does not need a separate alphabet."""
    alphabet = automaton.alphabet
    all_letters = frozenset(range(len(alphabet)))
    listed_alphabet = format_letter_set(alphabet, all_letters)
    named_letters: set[int] = set()

    def format_listed(letters: frozenset[int]) -> str:
        named_letters.update(letters)
        return format_letter_set(alphabet, letters)

    def format_relative(letters: frozenset[int]) -> str:
        others = all_letters - letters
        if not others and len(letters) > 1:
            return "." if "Σ" in alphabet.index else "Σ"
        if len(others) + 1 < len(letters):
            return f"[^{format_listed(others).removeprefix('[').removesuffix(']')}]"
        return format_listed(letters)

    def spell_with(format_letters: Callable[[frozenset[int]], str], is_relative: bool) -> str:
        named_letters.clear()
        formatter = TermFormatter(format_letters)
        text = f"¬{formatter.format_atom(term)}" if is_negated else formatter.format_term(term)
        if is_relative and named_letters != all_letters:
            is_union = term.kind == "union" and not is_negated
            return f"{listed_alphabet}* ∩ " + (f"({text})" if is_union else text)
        return text

    listed, relative = spell_with(format_listed, is_negated), spell_with(format_relative, True)
    return min(listed, relative, key=len)
