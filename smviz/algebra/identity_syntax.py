"""The parser of identities and inequalities between ω-terms."""

import re
from typing import Literal, NamedTuple

from smviz.core.errors import InputError, TooLargeError

MAX_IDENTITY_LENGTH = 200
MAX_VARIABLES = 12

Relation = Literal["=", "≤", "≥"]
_RELATIONS: dict[str, Relation] = {"=": "=", "<=": "≤", "≤": "≤", ">=": "≥", "≥": "≥"}
_EXPONENT = r"(?:\\omega|omega|[wω])(?:\s*[-+−]\s*[0-9]+)?|[0-9]+"
_TOKEN = re.compile(
    rf"\^\s*(?:(?:{_EXPONENT})|\(\s*(?:{_EXPONENT})\s*\)|\{{\s*(?:{_EXPONENT})\s*\}})"
    r"|[A-Za-z][0-9]*['′]*|[<>]=|[^\s·]"
)


class Product(NamedTuple):
    """A product of terms. Without `factors`, it is the identity element."""

    factors: tuple["OmegaTerm", ...]


class PowerTerm(NamedTuple):
    """`base` to the power `offset`, or ω + `offset` if `has_omega`."""

    base: "OmegaTerm"
    has_omega: bool
    offset: int


OmegaTerm = str | Product | PowerTerm
"""A `str` is a variable."""


class TermComparison(NamedTuple):
    left: OmegaTerm
    relation: Relation
    right: OmegaTerm

    def __str__(self) -> str:
        return f"{format_term(self.left)} {self.relation} {format_term(self.right)}"


def format_term(term: OmegaTerm) -> str:
    if isinstance(term, str):
        return term
    if isinstance(term, Product):
        return " ".join(map(format_term, term.factors)) or "1"
    base = term.base if isinstance(term.base, str) else f"({format_term(term.base)})"
    if not term.has_omega:
        return f"{base}^{term.offset}"
    return f"{base}^(ω{term.offset:+})" if term.offset else f"{base}^ω"


def list_variables(term: OmegaTerm, skip_omega_powers: bool = False) -> list[str]:
    """Return the variable occurrences in `term`, except each x^ω if `skip_omega_powers`."""
    if isinstance(term, str):
        return [term]
    if isinstance(term, Product):
        return [name for part in term.factors for name in list_variables(part, skip_omega_powers)]
    if skip_omega_powers and isinstance(term.base, str) and term.has_omega and not term.offset:
        return []
    return list_variables(term.base, skip_omega_powers)


_Link = tuple[OmegaTerm | None, Relation, OmegaTerm | None]


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = list(_TOKEN.finditer(text))
        self._index = 0

    @property
    def _token(self) -> str:
        return self._tokens[self._index][0] if self._index < len(self._tokens) else ""

    def _create_error(self, expected: str) -> InputError:
        if not self._token:
            return InputError(f"the identity ends where {expected} is expected")
        position = self._tokens[self._index].start() + 1
        return InputError(
            f"the identity has “{self._token}” at character {position}, "
            f"where {expected} is expected"
        )

    def parse_chain(self) -> list[_Link]:
        """Parse sides that relations separate. None is the side 0."""
        comparisons: list[_Link] = []
        left = self._parse_side()
        while self._token or not comparisons:
            if (relation := _RELATIONS.get(self._token)) is None:
                raise self._create_error("=, <= or >=")
            self._index += 1
            right = self._parse_side()
            comparisons.append((left, relation, right))
            left = right
        return comparisons

    def _parse_side(self) -> OmegaTerm | None:
        if self._token != "0":
            return self._parse_product()
        self._index += 1
        return None

    def _parse_product(self) -> OmegaTerm:
        factors = [self._parse_factor()]
        while self._token not in ("", ")", *_RELATIONS):
            factors.append(self._parse_factor())
        return factors[0] if len(factors) == 1 else Product(tuple(factors))

    def _parse_factor(self) -> OmegaTerm:
        term: OmegaTerm
        if self._token == "(":
            self._index += 1
            term = self._parse_product()
            if self._token != ")":
                raise self._create_error("“)”")
        elif self._token in ("1", "λ"):
            term = Product(())
        elif re.match("[A-Za-z]", self._token):
            term = self._token.replace("'", "′")
        else:
            raise self._create_error("a variable, 1 or “(”")
        self._index += 1
        while self._token.startswith("^"):
            if self._token == "^":
                raise self._create_error("a power such as ^2, ^w or ^(w+1)")
            offset = re.sub(r"[^-0-9]", "", self._token.replace("−", "-"))
            term = PowerTerm(term, bool(re.search("[wωo]", self._token)), int(offset or 0))
            self._index += 1
        return term


def parse_identity(text: str) -> list[TermComparison]:
    """Parse a chain such as `u = v <= w`. `u = 0` becomes `u z = u` and `z u = u` for a new z.

    Raises
    ------
    InputError
        If `text` is malformed, or exceeds `MAX_IDENTITY_LENGTH` or `MAX_VARIABLES`.
    """
    if len(text) > MAX_IDENTITY_LENGTH:
        raise TooLargeError(
            f"the identity has {len(text):,} characters, and the limit is {MAX_IDENTITY_LENGTH}"
        )
    chain = _Parser(text).parse_chain()
    terms = [term for left, _, right in chain for term in (left, right) if term is not None]
    variables = set(list_variables(Product(tuple(terms))))
    if len(variables) > MAX_VARIABLES:
        raise TooLargeError(
            f"the identity has {len(variables)} variables, and the limit is {MAX_VARIABLES}"
        )
    unused = next(name for name in "zyxtsrqpnmlkj" if name not in variables)
    comparisons = []
    for left, relation, right in chain:
        if left is not None and right is not None:
            comparisons.append(TermComparison(left, relation, right))
        elif relation == "=" and (zero := right if left is None else left) is not None:
            products = Product((zero, unused)), Product((unused, zero))
            comparisons += [TermComparison(product, "=", zero) for product in products]
        else:
            raise InputError("0 must be one side of an equality with a term, as in x^w = 0")
    return comparisons
