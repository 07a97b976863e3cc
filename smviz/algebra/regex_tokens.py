"""The tokens of a regular expression, and the symbols of a typed alphabet."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from smviz.core.alphabet import QUOTED_SYMBOL_PATTERN
from smviz.core.errors import InputError

_TOKEN = re.compile(
    rf"‹(?P<quoted>{QUOTED_SYMBOL_PATTERN})›|<(?P<bracketed>[^<>]+)>|\\(?P<escaped>.)"
    r"|\{[^{}]*\}|\S[\u0300-\u036f]*",
    re.DOTALL,
)
# Unicode variants in text that is pasted from a PDF.
_TYPESET_OPERATORS = dict(zip("∗⋆\uff0b∪∣⋅ϵ", "**+||·ε", strict=True))
_QUOTES = frozenset("'\"`“”„«»\u2018\u2019\u201a\u00b4\u2032\u2033\uff02\uff07")
_RESERVED_OPERATORS = {
    **dict.fromkeys("~!\u223c\u02dc\uff5e\uff01", "¬"),
    **dict.fromkeys("&∧\uff06", "∩"),
}
"""Operators that must be escaped to be symbols, even within [ ] and in an alphabet."""
_RESERVED = "".join(sorted({*_QUOTES, *_RESERVED_OPERATORS}))
DIFFERENCE = "\u2216"
_BOOLEAN_OPERATORS = _RESERVED_OPERATORS | {sign: sign for sign in ("Σ", "¬", "∩", DIFFERENCE)}
"""The normal form of each sign of a Boolean operator or of the alphabet."""
_MINUS_SIGNS = "-", "\u2212"
_OPERAND_STARTS = frozenset([*"Σ¬~!λεϵ∅.([{<‹"])


class RegexToken(NamedTuple):
    text: str
    """The source text or an operator's normal form, so an escaped symbol never equals an operator.

    It is empty for the end-of-input token.
    """
    symbol: str
    position: int


def make_syntax_error(
    cause: str, position: int, error_type: type[InputError] = InputError
) -> InputError:
    return error_type(cause, f"the expression, position {position + 1}")


def _describe_reserved(character: str, escaped: str) -> str:
    """Return why `character` is refused, with `escaped` as the spelling of the symbol."""
    if character in _BOOLEAN_OPERATORS:
        return f"“{character}” is an operator; write {escaped} for that symbol"
    return (
        f"the quotation mark {character} is not a symbol; remove it, or write {escaped} for that "
        "symbol. In cmd.exe only straight double quotes enclose an argument"
    )


def _create_token(match: re.Match[str]) -> RegexToken:
    if match["escaped"] and match["escaped"].isascii() and match["escaped"].isalnum():
        raise make_syntax_error(
            f"“{match[0]}” has no meaning here; list the letters in [ ], "
            f"or write {DIFFERENCE} or &! for a difference",
            match.start(),
        )
    if match[0] == "‹":
        raise make_syntax_error("“‹” is never closed", match.start())
    character = match[0][0]
    if character in _QUOTES or (character in _RESERVED_OPERATORS and match[0] != character):
        raise make_syntax_error(_describe_reserved(character, f"\\{character}"), match.start())
    if match["quoted"] is not None:
        symbol = match["quoted"].replace("››", "›")
    else:
        symbol = match["bracketed"] or match["escaped"] or unicodedata.normalize("NFC", match[0])
    return RegexToken(_TYPESET_OPERATORS.get(match[0], match[0]), symbol, match.start())


def tokenize_expression(text: str, known_symbols: Collection[str]) -> list[RegexToken]:
    """Return the tokens of `text`, refusing any that could also be one of `known_symbols`."""
    if not text.strip():
        raise InputError("the expression is empty; write λ or () for the empty word")
    tokens = [*map(_create_token, _TOKEN.finditer(text)), RegexToken("", "", len(text))]
    starts = {token.position for token in tokens}
    for run in re.finditer(r"\w\w+", text):
        if run[0] in known_symbols and run.start() in starts:
            cause = f"write <{run[0]}> for that symbol, or put spaces between its letters"
            raise make_syntax_error(f"“{run[0]}” is ambiguous; {cause}", run.start())
    indices = _list_indices_outside_sets(tokens)
    has_boolean = any(tokens[index].text in _BOOLEAN_OPERATORS for index in indices)
    for index in indices:
        token = tokens[index]
        if token.text in _BOOLEAN_OPERATORS:
            if token.symbol in known_symbols:
                cause = f"“{token.symbol}” is both an operator and a symbol of the alphabet"
                raise make_syntax_error(
                    f"{cause}; write \\{token.symbol} for that symbol", token.position
                )
            tokens[index] = token._replace(text=_BOOLEAN_OPERATORS[token.text])
        elif index and tokens[index - 1].text not in ("(", "|", "¬", "∩", DIFFERENCE):
            tokens[index] = _resolve_difference(token, text, has_boolean, known_symbols)
    return tokens


def _list_indices_outside_sets(tokens: list[RegexToken]) -> list[int]:
    indices, is_in_set = [], False
    for index, token in enumerate(tokens):
        if not is_in_set:
            indices.append(index)
        elif token.text in _RESERVED_OPERATORS:
            cause = _describe_reserved(token.text, f"\\{token.text}")
            raise make_syntax_error(cause, token.position)
        is_in_set = token.text != "]" if is_in_set else token.text == "["
    return indices


def _resolve_difference(
    token: RegexToken, text: str, has_boolean: bool, known_symbols: Collection[str]
) -> RegexToken:
    """Return `token`, which follows an operand, or the difference operator that it stands for.

    A minus sign or a backslash is the operator if it is between spaces and the expression has a
    Boolean operator. If only one of these holds, it could be the operator or a symbol.
    """
    is_escape = token.text[:1] == "\\" and (token.symbol in _OPERAND_STARTS or token.symbol == " ")
    if token.text not in _MINUS_SIGNS and not is_escape:
        return token
    is_spaced = text[token.position - 1 : token.position + 2 : 2] == "  "
    is_known = token.symbol in known_symbols
    if is_known and not is_spaced and is_escape:
        return token
    if not has_boolean and (is_known or not is_spaced):
        return token
    if has_boolean and is_spaced and not is_known:
        return token._replace(text=DIFFERENCE)
    raise make_syntax_error(
        f"“{token.text[0]}” is ambiguous; write {DIFFERENCE} or &! for a difference, "
        f"or ‹{token.symbol}› for that symbol",
        token.position,
    )


def parse_alphabet(text: str) -> list[str]:
    """Return the symbols in `abc`, `open, close`, `open close` or `<open><close>`.

    Raises
    ------
    InputError
        If a symbol is an unescaped `~`, `!` or `&`, or starts or ends with an unescaped
        quotation mark.
    """
    separated = re.search(
        r"[,\s]", re.sub(rf"‹{QUOTED_SYMBOL_PATTERN}›|<[^<>]+>", "x", text.strip())
    )
    bare = r"[^,\s]+" if separated else rf"\\[{_RESERVED}]|\S[\u0300-\u036f]*"
    return [
        bracketed or _unescape_symbol(plain) or quoted.replace("››", "›")
        for quoted, bracketed, plain in re.findall(
            rf"‹({QUOTED_SYMBOL_PATTERN})›|<([^<>]+)>|({bare})", text
        )
    ]


def _unescape_symbol(text: str) -> str:
    """Return the symbol that `text`, an item of an alphabet without brackets, denotes."""
    if re.fullmatch(rf"\\[{_RESERVED}]", text):
        return text[1]
    for character in text[:1], text[-1:]:
        if character in _QUOTES or text in _RESERVED_OPERATORS:
            raise InputError(_describe_reserved(character, f"<{text}>"), "the alphabet")
    return unicodedata.normalize("NFC", text)
