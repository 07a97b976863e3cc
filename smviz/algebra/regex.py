"""Compilation of regular expressions to minimal DFAs."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import compress, count, islice

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import shortest_difference
from smviz.algebra.nfa import Arc, SubsetBudget, from_arcs, intersect_automata
from smviz.algebra.regex_nodes import (
    Alternation,
    Complement,
    Concatenation,
    Intersection,
    LetterSet,
    RegexNode,
    Repetition,
)
from smviz.algebra.regex_syntax import SYNTAXES, Reading, Syntax, parse_readings
from smviz.algebra.regex_tokens import parse_alphabet
from smviz.core.alphabet import Alphabet
from smviz.core.arguments import make_type_error, require_type
from smviz.core.errors import (
    AmbiguousExpressionError,
    AmbiguousInputError,
    InputError,
    TooLargeError,
)

MAX_SIZE = 200_000
"""The maximum number of arcs and subexpressions after counted repetitions are expanded."""
_OPERAND_SIZE = 50
"""The size that stands for the fixed cost of compiling an operand of a Boolean operator."""


def from_regex(
    text: str, alphabet: Iterable[str] | Alphabet | None = None, syntax: Syntax | None = None
) -> Automaton:
    """Return the minimal complete DFA of a regular expression.

    Parameters
    ----------
    text
        The expression. `docs/expressions.md` has the operators.
    alphabet
        Symbols to add to those that occur: a list, an `Alphabet`, or a string such as "abc" or
        "open, close". `Σ` and complements are relative to the resulting alphabet.
    syntax
        "posix", where `+` is one or more, or "textbook", where it is union. By default it is
        inferred from `text`.

    Returns
    -------
    Automaton

    Raises
    ------
    AmbiguousExpressionError
        If `syntax` is None, `text` does not indicate one, and the two readings differ.
    InputError
        If `text` is invalid or exceeds a limit.
    TypeError
        If `text` or `alphabet` has another type.
    """
    require_type("text", text, str)
    if syntax is not None and syntax not in SYNTAXES:
        raise InputError(f"`syntax` must be {' or '.join(SYNTAXES)}, got {syntax!r}")
    symbols = _collect_symbols(alphabet)
    readings = parse_readings(text, symbols, syntax)
    if len(readings) == 1:
        return _build_automaton(readings.popitem()[1], symbols)
    posix, textbook = readings["posix"], readings["textbook"]
    # The other reading may be the intended one, and be small and fully parenthesised.
    with suppress(TooLargeError, AmbiguousInputError):
        automaton = _build_automaton(posix, symbols)
        if shortest_difference(automaton, _build_automaton(textbook, symbols)) is None:
            return automaton
    raise AmbiguousExpressionError(
        f"“+” is ambiguous: as union (textbook syntax) the expression is {textbook.spelling}, "
        f"and as one or more (posix syntax) it is {posix.spelling}. "
        "Write one of these, or choose the syntax",
        {name: reading.spelling for name, reading in readings.items()},
    )


def _collect_symbols(alphabet: Iterable[str] | Alphabet | None) -> set[str]:
    if alphabet is None:
        return set()
    if isinstance(alphabet, Alphabet):
        return set(alphabet.symbols)
    if isinstance(alphabet, str):
        return set(parse_alphabet(alphabet))
    if not isinstance(alphabet, Iterable) or isinstance(alphabet, bytes):
        raise make_type_error("alphabet", "a string, a list of symbols or an Alphabet", alphabet)
    return set(map(str, alphabet))


def _build_automaton(reading: Reading, extra_symbols: set[str]) -> Automaton:
    if reading.precedence_error:
        raise reading.precedence_error
    try:
        return _RegexCompiler(reading.symbols | extra_symbols).compile_node(reading.tree)
    except TooLargeError as error:
        raise TooLargeError(error.cause, "the expression") from None


class _RegexCompiler:
    """Builds the minimal DFAs of subexpressions. All of them share one size and one step budget."""

    def __init__(self, symbols: set[str]) -> None:
        self.symbols = symbols
        self.size = 0
        self.budget = SubsetBudget()
        self.automata: dict[int, Automaton] = {}
        """By the `id` of a node, so that a counted repetition compiles its part once."""

    def add_size(self, size: int) -> None:
        self.size += size
        if self.size > MAX_SIZE:
            cause = f"with repetitions expanded, it exceeds the limit of {MAX_SIZE:,} parts"
            raise TooLargeError(cause, "the expression")

    def compile_node(self, node: RegexNode) -> Automaton:
        if id(node) not in self.automata:
            self.automata[id(node)] = self._build_minimal_dfa(node)
        return self.automata[id(node)]

    def _build_minimal_dfa(self, node: RegexNode) -> Automaton:
        match node:
            case Concatenation((part,)):
                return self.compile_node(part)
            case Complement(part):
                return self._compile_operand(part).build_complement()
            case Intersection(parts):
                product = self._compile_operand(parts[0])
                for operand in map(self._compile_operand, parts[1:]):
                    product = intersect_automata(product, operand, self.budget).minimize()
                return product
        builder = _ThompsonBuilder(self)
        end = builder.add_node(node, 0)
        return from_arcs(builder.arcs, [0], [end], self.symbols, self.budget).minimize()

    def _compile_operand(self, node: RegexNode) -> Automaton:
        self.add_size(_OPERAND_SIZE + len(self.symbols))
        return self.compile_node(node)


class _ThompsonBuilder:
    """A builder for Thompson's construction. No arc re-enters a subexpression's start state."""

    def __init__(self, compiler: _RegexCompiler) -> None:
        self.compiler = compiler
        self.symbols = compiler.symbols
        self.arcs: list[Arc] = []
        self.states = count(1)
        self.counted_arc_count = 0

    def join_states(self, *states: int) -> int:
        new = next(self.states)
        self.arcs += ((state, None, new) for state in states)
        return new

    def add_node(self, node: RegexNode, start: int) -> int:
        """Add the arcs of `node` from the state `start`, and return its end state."""
        self.compiler.add_size(1 + len(self.arcs) - self.counted_arc_count)
        self.counted_arc_count = len(self.arcs)
        match node:
            case LetterSet(symbols, negated):
                letters, end = self.symbols - symbols if negated else symbols, self.join_states()
                if negated and not letters:
                    cause = "no letter is left for “Σ”, “.” or “[^ ]” to match; give the alphabet"
                    raise InputError(cause, "the expression")
                self.arcs += ((start, symbol, end) for symbol in letters)
                return end
            case Concatenation(parts):
                for part in parts:
                    start = self.add_node(part, start)
                return start
            case Alternation(parts):
                return self.join_states(*[self.add_node(part, start) for part in parts])
            case Repetition():
                return self.add_repetition(node, start)
            case Complement() | Intersection():
                return self.add_automaton(self.compiler.compile_node(node), start)

    def add_automaton(self, automaton: Automaton, start: int) -> int:
        """Add a copy of `automaton` without its dead state, and return its end state."""
        has_arc = automaton.is_live[automaton.table]
        arc_count = int(has_arc.sum())
        self.compiler.add_size(arc_count)
        self.counted_arc_count += arc_count
        states = [self.join_states(start), *islice(self.states, len(automaton) - 1)]
        self.arcs += (
            (
                states[source],
                automaton.alphabet.symbols[letter],
                states[automaton.table.item(source, letter)],
            )
            for source, letter in np.argwhere(has_arc).tolist()
        )
        return self.join_states(*compress(states, automaton.accepting))

    def add_repetition(self, node: Repetition, start: int) -> int:
        if node.max_count is None:
            for _ in range(node.min_count - 1):
                start = self.add_node(node.part, start)
            end = self.add_node(node.part, loop := self.join_states(start))
            self.arcs.append((end, None, loop))
            return self.join_states(end if node.min_count else loop)
        ends = [start]
        for _ in range(node.max_count):
            ends.append(self.add_node(node.part, ends[-1]))
        return self.join_states(*ends[node.min_count :])
