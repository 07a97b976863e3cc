"""The syntax tree of a regular expression."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LetterSet:
    """A node that matches one letter in `symbols`, or one outside it if `negated` is true."""

    symbols: frozenset[str]
    negated: bool = False


@dataclass(frozen=True)
class Concatenation:
    parts: tuple["RegexNode", ...]


@dataclass(frozen=True)
class Alternation:
    parts: tuple["RegexNode", ...]


@dataclass(frozen=True)
class Repetition:
    part: "RegexNode"
    min_count: int
    max_count: int | None


@dataclass(frozen=True)
class Complement:
    part: "RegexNode"


@dataclass(frozen=True)
class Intersection:
    parts: tuple["RegexNode", ...]


RegexNode = LetterSet | Concatenation | Alternation | Repetition | Complement | Intersection
