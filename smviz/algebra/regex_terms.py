"""Regular expressions that are simplified as they are built, and their spelling."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from smviz.core.alphabet import Alphabet
from smviz.core.errors import TooLargeError

MAX_TERM_DEPTH = 75
TermKind = Literal["letters", "product", "union", "star"]


@dataclass(frozen=True, eq=False)
class RegexTerm:
    """An expression. Equal terms of one `TermFactory` are identical."""

    kind: TermKind
    parts: tuple["RegexTerm", ...]
    letters: frozenset[int]
    size: int
    """An estimate of the spelled length."""
    depth: int
    """The nesting of unions and stars."""
    is_nullable: bool
    order: tuple[int, int, int]
    """The sort key among the parts of a union."""

    @property
    def factors(self) -> tuple["RegexTerm", ...]:
        return self.parts if self.kind == "product" else (self,)

    @property
    def summands(self) -> tuple["RegexTerm", ...]:
        return self.parts if self.kind == "union" else (self,)


class TermFactory:
    """Builds terms by identities of Kleene algebra that do not lengthen them."""

    def __init__(self) -> None:
        self._terms: dict[object, RegexTerm] = {}
        self.step_count = 0
        self.empty_word = self._intern_term("product", ())

    def _intern_term(
        self, kind: TermKind, parts: tuple[RegexTerm, ...], letters: frozenset[int] = frozenset()
    ) -> RegexTerm:
        self.step_count += 1 + len(parts)
        if (term := self._terms.get((kind, parts, letters))) is None:
            size = (
                sum(part.size for part in parts)
                + {
                    "letters": min(len(letters), 2),
                    "product": 0,
                    "union": len(parts),
                    "star": 1 + (len(parts[0].factors) > 1) * 2 if parts else 0,
                }[kind]
            )
            nullable = [part.is_nullable for part in parts]
            is_nullable = kind == "star" or (all(nullable) if kind == "product" else any(nullable))
            order = parts[0].order[0] if parts else min(letters, default=-1), size, len(self._terms)
            depth = max((part.depth for part in parts), default=0) + (kind in ("union", "star"))
            if depth > MAX_TERM_DEPTH:
                raise TooLargeError(f"the expression is nested over {MAX_TERM_DEPTH} deep")
            term = RegexTerm(kind, parts, letters, size, depth, is_nullable, order)
            self._terms[kind, parts, letters] = term
        return term

    def create_letters(self, letters: Iterable[int]) -> RegexTerm:
        return self._intern_term("letters", (), frozenset(letters))

    def create_product(self, *terms: RegexTerm) -> RegexTerm:
        factors: list[RegexTerm] = []
        for term in terms:
            factors = self._join_factors(factors, term.factors)
        return factors[0] if len(factors) == 1 else self._intern_term("product", tuple(factors))

    def _join_factors(self, left: list[RegexTerm], right: Sequence[RegexTerm]) -> list[RegexTerm]:
        """Concatenate, with x*x* = x*, x*(yx*)* = (x|y)* and (x*y)*x* = (x|y)* at the boundary."""
        if left and right and left[-1].kind == right[0].kind == "star":
            first, second = left[-1], right[0]
            (x,), (y,) = first.parts, second.parts
            if first is second:
                return [*left, *right[1:]]
            if y.factors[-1] is first or x.factors[0] is second:
                if y.factors[-1] is first:
                    y = self.create_product(*y.factors[:-1])
                else:
                    x = self.create_product(*x.factors[1:])
                return [*left[:-1], self.create_star(self.create_union(x, y)), *right[1:]]
        return [*left, *right]

    def create_star(self, term: RegexTerm) -> RegexTerm:
        summands = [
            (find_repeated_term(part) or part.factors)
            for part in term.summands
            if part is not self.empty_word
        ]
        if not summands:
            return self.empty_word
        parts = (self.create_product(*factors) for factors in summands)
        body = self.create_union(
            *(part.parts[0] if part.kind == "star" else part for part in parts)
        )
        return body if body.kind == "star" else self._intern_term("star", (body,))

    def create_union(self, *terms: RegexTerm) -> RegexTerm:
        parts = list(dict.fromkeys(part for term in terms for part in term.summands))
        if letters := [letter for part in parts for letter in part.letters]:
            parts = [self.create_letters(letters), *(part for part in parts if not part.letters)]
        if self.empty_word in parts:
            for index, part in enumerate(parts):
                if repeated := find_repeated_term(part):  # λ|xx* = x*
                    parts[index] = self.create_star(self.create_product(*repeated))
                    break
            if sum(part.is_nullable for part in parts) > 1:
                parts.remove(self.empty_word)
        for side in 0, -1:
            if factored := self._extract_common_factor(parts, side):
                return factored
        parts = sorted(set(parts), key=lambda part: part.order)
        return parts[0] if len(parts) == 1 else self._intern_term("union", tuple(parts))

    def _extract_common_factor(self, parts: list[RegexTerm], side: int) -> RegexTerm | None:
        """Apply xy|xz = x(y|z) once, to first factors if `side` is 0 and to last ones if -1."""
        seen: dict[RegexTerm, RegexTerm] = {}
        step = -1 if side else 1
        for part in parts:
            if part.factors and (other := seen.setdefault(part.factors[side], part)) is not part:
                first, second = other.factors[::step], part.factors[::step]
                shared_count = min(len(first), len(second))
                length = next(
                    (i for i in range(shared_count) if first[i] is not second[i]), shared_count
                )
                rests = (self.create_product(*item[length:][::step]) for item in (first, second))
                merged = self.create_product(*(*first[:length], self.create_union(*rests))[::step])
                return self.create_union(merged, *(p for p in parts if p not in (part, other)))
        return None


def find_repeated_term(term: RegexTerm) -> tuple[RegexTerm, ...] | None:
    """Return the factors of x if `term` is xx* or x*x."""
    factors = term.factors
    if len(factors) > 1:
        for star, rest in (factors[-1], factors[:-1]), (factors[0], factors[1:]):
            if star.kind == "star" and star.parts[0].factors == rest:
                return rest
    return None


def format_symbol(symbol: str) -> str:
    """Return the spelling of `symbol` in an expression."""
    is_normal = unicodedata.is_normalized("NFC", symbol)
    if len(symbol) == 1 and symbol.isalnum() and is_normal and symbol not in "λεϵΣ":
        return symbol
    return f"<{symbol}>" if re.fullmatch(r"[^<>]+", symbol) else f"‹{symbol.replace('›', '››')}›"


def format_letter_set(alphabet: Alphabet, letters: Iterable[int]) -> str:
    """Return an atom that lists `letters`, with ranges for four or more ASCII characters."""
    spellings = [format_symbol(alphabet.symbols[letter]) for letter in sorted(letters)]

    def get_run_key(item: tuple[int, str]) -> object:
        return ord(item[1]) - item[0] if len(item[1]) == 1 and item[1].isascii() else item

    runs = [[text for _, text in run] for _, run in groupby(enumerate(spellings), get_run_key)]
    text = "".join(f"{run[0]}-{run[-1]}" if len(run) > 3 else "".join(run) for run in runs)
    return text if len(spellings) == 1 else f"[{text}]"


class TermFormatter:
    """Spells terms without “+”, so that both syntaxes read them alike."""

    def __init__(self, format_letters: Callable[[frozenset[int]], str]) -> None:
        self.format_letters = format_letters

    def format_term(self, term: RegexTerm) -> str:
        match term.kind:
            case "letters":
                return self.format_letters(term.letters)
            case "star":
                return self.format_atom(term.parts[0]) + "*"
            case "product":
                return self._format_factors(term.parts) or "λ"
        parts = [part for part in term.parts if part.factors]
        text = "|".join(map(self.format_term, parts))
        if len(parts) == len(term.parts):
            return text or "∅"
        return f"{text}?" if len(parts) == 1 and parts[0].letters else f"({text})?"

    def format_atom(self, term: RegexTerm) -> str:
        text = self.format_term(term)
        return text if term.letters or not term.parts else f"({text})"

    def _format_factors(self, factors: tuple[RegexTerm, ...]) -> str:
        pieces: list[tuple[RegexTerm, str]] = []
        index = 0
        while index < len(factors):
            factor = factors[index]
            index += 1
            body = factor.parts[0].factors if factor.kind == "star" else ()
            previous = pieces[-len(body) :]
            if body and previous == [(part, "") for part in body]:
                pieces[-len(body) :] = [(factor.parts[0], "⁺")]
            elif body and factors[index : index + len(body)] == body:
                pieces.append((factor.parts[0], "⁺"))
                index += len(body)
            else:
                pieces.append((factor, ""))
        return "".join(self._format_run(*piece, len(list(run))) for piece, run in groupby(pieces))

    def _format_run(self, factor: RegexTerm, suffix: str, count: int) -> str:
        is_bare_union = factor.kind == "union" and all(part.factors for part in factor.parts)
        if not (suffix or is_bare_union or factor.letters):
            return self.format_term(factor) * count
        atom = self.format_atom(factor)
        if suffix:
            return (atom + suffix) * count
        return min(atom * count, f"{atom}{{{count}}}", key=len)
