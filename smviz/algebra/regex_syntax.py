"""The regular expression parser. `docs/expressions.md` defines the syntax."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from smviz.algebra.regex_nodes import (
    Alternation,
    Complement,
    Concatenation,
    Intersection,
    LetterSet,
    RegexNode,
    Repetition,
)
from smviz.algebra.regex_tokens import (
    DIFFERENCE,
    RegexToken,
    make_syntax_error,
    tokenize_expression,
)
from smviz.core.errors import AmbiguousInputError, InputError, TooLargeError

Syntax = Literal["posix", "textbook"]
SYNTAXES: dict[Syntax, str] = {"posix": "one or more", "textbook": "union"}
"""The meaning of “+” in each syntax. They differ in nothing else."""

MAX_DEPTH = 50
MAX_RANGE = 1_000

_COUNTS = re.compile(r"\{\s*([0-9]{0,18})\s*(?:(,)\s*([0-9]{0,18})\s*)?\}")
_QUANTIFIERS = {"*": (0, None), "+": (1, None), "⁺": (1, None), "?": (0, 1)}
_UNEXPECTED_TOKEN_MESSAGES = {
    "]": "“]” closes no “[”",
    "}": "“}” closes no “{”",
    "›": "“›” closes no “‹”",
    "<": "“<” must be followed by a symbol's name and “>”",
    ">": "“>” closes no “<”",
    "\\": "“\\” is not followed by a character",
    "^": "“^” is not needed: an expression always describes whole words",
    "$": "“$” is not needed: an expression always describes whole words",
    "·": "“·” has nothing before it; write \\· for that symbol",
}
_BINARY_OPERATORS = {"∩": "intersection", DIFFERENCE: "difference"}
_EMPTY_WORDS = "λ", "ε"
_PLUS_SPELLINGS: dict[Syntax, str] = {"posix": "{1,}", "textbook": "|"}


class Reading(NamedTuple):
    """The result of parsing an expression in one syntax."""

    tree: RegexNode
    symbols: set[str]
    """The symbols that occur in the expression."""
    spelling: str
    """An equivalent expression without “+”, which has the same meaning in both syntaxes."""
    precedence_error: InputError | None
    """Set if the expression needs more parentheses. That does not favour the other syntax."""


def parse_readings(
    text: str, known_symbols: Collection[str] = (), syntax: Syntax | None = None
) -> dict[Syntax, Reading]:
    """Parse an expression in each syntax that it can be written in.

    Parameters
    ----------
    text
        The expression.
    known_symbols
        The alphabet's symbols. A multi-character symbol must be bracketed in `text`.
    syntax
        The only syntax to try. By default both are tried.

    Returns
    -------
    dict
        Two readings if `text` has a “+”, is valid in both syntaxes, and its other operators
        indicate neither or both. Otherwise one reading.

    Raises
    ------
    InputError
        If `text` is valid in no syntax. The error is that of the parse that got furthest.
    """
    tokens = tokenize_expression(text, known_symbols)
    parsers = {name: _RegexParser(tokens, name) for name in ([syntax] if syntax else SYNTAXES)}
    readings: dict[Syntax, Reading] = {}
    errors: dict[Syntax, InputError] = {}
    for name, parser in parsers.items():
        try:
            tree = parser.parse_expression()
        except InputError as error:
            errors[name] = error
            continue
        characters = list(text)
        for position in parser.plus_positions:
            characters[position] = _PLUS_SPELLINGS[name]
        readings[name] = Reading(tree, parser.symbols, "".join(characters), parser.precedence_error)
    if not readings:
        raise errors[min(errors, key=lambda name: len(parsers[name].tokens))]
    if len(readings) == 1:
        return readings
    posix = parsers["posix"]
    if not posix.plus_positions:
        return {"posix": readings["posix"]}
    if len(posix.evidence) == 1:
        return {name: readings[name] for name in posix.evidence}
    return readings


def _make_operand_error(operator: RegexToken, side: str) -> InputError:
    name, sign = _BINARY_OPERATORS.get(operator.text, "complement"), operator.symbol
    cause = f"the {name} has nothing {side} it"
    hint = f"; write \\{sign} for that symbol" if sign.strip() else ""
    return make_syntax_error(cause + hint, operator.position)


def _is_quantifier(token: RegexToken) -> bool:
    return token.text in _QUANTIFIERS or token.text.startswith("{")


def _parse_quantifier(token: RegexToken) -> tuple[int, int | None]:
    if token.text in _QUANTIFIERS:
        return _QUANTIFIERS[token.text]
    match = _COUNTS.fullmatch(token.text)
    if not match or not (match[1] or match[3]):
        raise make_syntax_error("expected counts such as {3}, {2,5} or {2,}", token.position)
    min_count = int(match[1] or 0)
    max_count = int(match[3]) if match[3] else None if match[2] else min_count
    if max_count is not None and max_count < min_count:
        raise make_syntax_error(
            f"in {token.text} the first count is larger than the second", token.position
        )
    return min_count, max_count


class _RegexParser:
    def __init__(self, tokens: list[RegexToken], syntax: Syntax) -> None:
        self.tokens = tokens[::-1]
        self.plus_is_union = syntax == "textbook"
        self.terminators = {"", "|", ")", *_BINARY_OPERATORS, *("+" * self.plus_is_union)}
        """The tokens that end a concatenation."""
        self.symbols: set[str] = set()
        self.plus_positions: list[int] = []
        """The position of each “+” that is an operator."""
        self.evidence: set[Syntax] = set()
        """The syntaxes that the other operators indicate."""
        self.precedence_error: InputError | None = None
        self.difference_positions: dict[int, int] = {}
        """By depth, the position of a difference in the union that is being parsed."""

    def parse_expression(self) -> RegexNode:
        tree = self.parse_alternation(0)
        if self.next_token.text:
            raise make_syntax_error("“)” closes no “(”", self.next_token.position)
        return tree

    @property
    def next_token(self) -> RegexToken:
        return self.tokens[-1]

    def accept_token(self, text: str) -> bool:
        return self.next_token.text == text and bool(self.tokens.pop())

    def parse_alternation(self, depth: int) -> RegexNode:
        parts = [self.parse_intersection(depth)]
        while self.next_token.text in ("|", "+"):
            operator = self.tokens.pop()
            if operator.text == "|":
                self.evidence.add("posix")
            elif self.next_token.text in self.terminators or _is_quantifier(self.next_token):
                cause = "the union “+” has nothing after it; write ^+ for one or more"
                raise make_syntax_error(cause, operator.position)
            else:
                self.plus_positions.append(operator.position)
            parts.append(self.parse_intersection(depth))
        if (position := self.difference_positions.pop(depth, None)) is not None and parts[1:]:
            self.require_parentheses("a difference beside a union needs parentheses", position)
        return Alternation(tuple(parts)) if len(parts) > 1 else parts[0]

    def require_parentheses(self, cause: str, position: int) -> None:
        if self.precedence_error is None:
            self.precedence_error = make_syntax_error(cause, position, AmbiguousInputError)

    def parse_intersection(self, depth: int) -> RegexNode:
        """Parse intersections followed by differences, which associate to the left."""
        if self.next_token.text in _BINARY_OPERATORS:
            raise _make_operand_error(self.next_token, "before")
        parts, has_difference = [self.parse_concatenation(depth)], False
        while self.next_token.text in _BINARY_OPERATORS:
            operator = self.tokens.pop()
            if self.next_token.text in self.terminators:
                raise _make_operand_error(operator, "after")
            parts.append(self.parse_concatenation(depth))
            if operator.text == DIFFERENCE:
                parts[-1], has_difference = Complement(parts[-1]), True
                self.difference_positions.setdefault(depth, operator.position)
            elif has_difference:
                cause = "an intersection after a difference needs parentheses"
                self.require_parentheses(cause, operator.position)
        return Intersection(tuple(parts)) if len(parts) > 1 else parts[0]

    def parse_concatenation(self, depth: int) -> RegexNode:
        if self.plus_is_union and self.next_token.text == "+":
            raise make_syntax_error("the union “+” has nothing before it", self.next_token.position)
        parts: list[RegexNode] = []
        while self.next_token.text not in self.terminators:
            if parts and self.accept_token("·") and self.next_token.text in self.terminators:
                raise make_syntax_error("“·” has nothing after it", self.next_token.position)
            parts.append(self.parse_complement(depth))
        return Concatenation(tuple(parts))

    def parse_complement(self, depth: int) -> RegexNode:
        """Parse a factor with the complement signs before it."""
        operators = []
        while self.next_token.text == "¬":
            operators.append(self.tokens.pop())
        if operators and self.next_token.text in self.terminators:
            raise _make_operand_error(operators[-1], "after")
        part = self.parse_factor(depth)
        # Only a repetition without parentheses around it is returned as a bare `Repetition`.
        if operators and isinstance(part, Repetition):
            sign = operators[-1].symbol
            cause = f"“{sign}” before a repetition is ambiguous; write {sign}(x*) or ({sign}x)*"
            self.require_parentheses(cause, operators[-1].position)
        return Complement(part) if len(operators) % 2 else part

    def parse_factor(self, depth: int) -> RegexNode:
        """Parse an atom with its repetition operator, if it has one."""
        first, plus_count = self.next_token, len(self.plus_positions)
        part = self.parse_atom(depth)
        if (operator := self.pop_repeat()) is None:
            return part
        if second := self.peek_repeat():  # elsewhere a+? means a+, not (a+)?
            raise make_syntax_error(
                "to repeat a repetition, put it in parentheses", second.position
            )
        if operator.text == "+":
            self.plus_positions.append(operator.position)
            if first.text in _EMPTY_WORDS or self.next_token.text in _EMPTY_WORDS:
                self.evidence.add("textbook")  # nobody repeats or appends the empty word
            elif first.text == ".":
                self.evidence.add("posix")
        elif operator.text == "⁺":
            self.evidence.add("textbook")
        elif operator.text != "*" and len(self.plus_positions) == plus_count:
            self.evidence.add("posix")  # whereas (a+b)? and (a+b){3} are written in both
        return Repetition(part, *_parse_quantifier(operator))

    def peek_repeat(self) -> RegexToken | None:
        """Return the next repetition operator, if any. ^+ and ^* are superscripts."""
        token = self.next_token
        if token.text == "^" and (superscript := self.tokens[-2].text) in ("+", "*"):
            return token._replace(text=superscript.replace("+", "⁺"))
        return token if _is_quantifier(token) and token.text not in self.terminators else None

    def pop_repeat(self) -> RegexToken | None:
        if operator := self.peek_repeat():
            self.accept_token("^")
            self.tokens.pop()
        return operator

    def parse_atom(self, depth: int) -> RegexNode:
        token = self.tokens.pop()
        if _is_quantifier(token):
            hint = "; union is written |" if token.text == "+" else ""
            raise make_syntax_error(
                f"“{token.text}” has nothing before it to repeat{hint}", token.position
            )
        if token.text in _UNEXPECTED_TOKEN_MESSAGES:
            raise make_syntax_error(_UNEXPECTED_TOKEN_MESSAGES[token.text], token.position)
        match token.text:
            case "(":
                if depth == MAX_DEPTH:
                    cause = f"parentheses may be nested at most {MAX_DEPTH} deep"
                    raise make_syntax_error(cause, token.position, TooLargeError)
                inner = self.parse_alternation(depth + 1)
                if not self.accept_token(")"):
                    raise make_syntax_error("“(” is never closed", token.position)
                return inner
            case "[":
                self.evidence.add("posix")
                return self.parse_letter_set(token.position)
            case "λ" | "ε":
                return Concatenation(())
            case "." | "Σ" | "∅":
                return LetterSet(frozenset(), negated=token.text != "∅")
        self.symbols.add(token.symbol)
        return LetterSet(frozenset([token.symbol]))

    def parse_letter_set(self, position: int) -> LetterSet:
        negated, symbols = self.accept_token("^"), set()
        while not self.accept_token("]"):
            first = self.parse_set_member(position)
            if self.next_token.text == "-" and self.tokens[-2].text != "]":
                self.tokens.pop()
                symbols.update(_expand_range(first, self.parse_set_member(position)))
            else:
                symbols.add(first.symbol)
        if not symbols:
            raise make_syntax_error("there is no letter between “[” and “]”", position)
        self.symbols |= symbols
        return LetterSet(frozenset(symbols), negated)

    def parse_set_member(self, position: int) -> RegexToken:
        token = self.tokens.pop()
        if not token.text:
            raise make_syntax_error("“[” is never closed", position)
        if token.text in ("λ", "ε", "[", "<") or token.text.startswith("{"):
            raise make_syntax_error(
                f"write \\{token.text[0]} to have that symbol in [ ]", token.position
            )
        return token


def _expand_range(first: RegexToken, last: RegexToken) -> list[str]:
    if len(first.symbol) != 1 or len(last.symbol) != 1 or first.symbol > last.symbol:
        raise make_syntax_error(
            "a range goes from one character to a later one, as in [a-d]", first.position
        )
    codes = range(ord(first.symbol), ord(last.symbol) + 1)
    if len(codes) > MAX_RANGE:
        raise make_syntax_error(
            f"a range may have at most {MAX_RANGE:,} letters", first.position, TooLargeError
        )
    return list(map(chr, codes))
