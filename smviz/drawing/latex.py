"""Escaping of arbitrary text for LaTeX."""

import re
import unicodedata

from smviz.drawing.picture import replace_control_characters

_GREEK_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_GREEK_CAPITAL_COMMANDS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_SYMBOL_COMMANDS = (
    "times bigstar checkmark neq to leq geq emptyset - blacktriangle blacktriangledown "
    "blacktriangleleft blacktriangleright"
)
_MATH_COMMANDS = {
    character: "\\" + name
    for characters, names in (
        ("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK_COMMANDS),
        ("ΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_CAPITAL_COMMANDS),
        ("✕★✓≠→≤≥∅−▲▼◀▶", _SYMBOL_COMMANDS),
        ("¬∩∪\u2216⁺", "neg cap cup setminus relax^+"),
        ("■▨●", "blacksquare boxtimes bullet"),
    )
    for character, name in zip(characters, names.split(), strict=True)
} | {"ο": "o", "·": r"\cdot", "−": "-", "𝟎": r"\mathbf{0}", "⋯": r"\cdots", "⋮": r"\vdots"}
_TEXT_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "'": "textquotesingle",
    "`": "textasciigrave",
    '"': "textquotedbl",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    **{character: character for character in "#$%&_{} "},
}
_NATIVE_CHARACTERS = "–—‘’“”‹›…•†€ıłŁœŒ"  # LaTeX reads these and Latin-1 from UTF-8
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck", strict=True)
)  # fmt: skip

_SUPERSCRIPTS, _SUBSCRIPTS, _DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉", "0123456789"
_SCRIPT_TO_DIGIT = str.maketrans(_SUPERSCRIPTS + _SUBSCRIPTS, 2 * _DIGITS)
_TOKEN = re.compile(
    "(?P<ligature>,(?=,)|[-–](?=[-–]))"  # TeX would join it with the next character
    "|(?P<space>(?<=[^ ]) (?=[^ ]))"  # TeX keeps a single space between other characters
    f"|[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+|."
)

FALLBACK_MACRO = (
    r"\def\smvizchar#1{\ifdefined\Uchar\iffontchar\font"
    r'"#1 \Uchar"#1 \else[U+#1]\fi\else[U+#1]\fi}'
)
"""A macro for characters with no LaTeX command: it prints the glyph, or else the code point."""


def _escape_character(character: str) -> str:
    if character in _TEXT_COMMANDS:
        return f"{{\\{_TEXT_COMMANDS[character]}}}"
    if character in _MATH_COMMANDS:
        return f"${_MATH_COMMANDS[character]}$"
    if character < "\u0100" or character in _NATIVE_CHARACTERS:
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"\\smvizchar{{{ord(character):04X}}}"


def _escape_token(match: re.Match[str]) -> str:
    """Escape one character, or one run of superscript or subscript digits."""
    token = match[0]
    if match["ligature"]:
        return token + "{}"
    if match["space"]:
        return token
    if token[0] in _SUPERSCRIPTS:
        return f"\\textsuperscript{{{token.translate(_SCRIPT_TO_DIGIT)}}}"
    if token[0] in _SUBSCRIPTS:
        return f"\\textsubscript{{{token.translate(_SCRIPT_TO_DIGIT)}}}"
    return _escape_character(token)


def escape_text(text: str) -> str:
    """Return LaTeX source that prints `text` literally.

    The output requires amssymb, `FALLBACK_MACRO` and, under pdfLaTeX, the T1 encoding.
    """
    text = unicodedata.normalize("NFC", replace_control_characters(text))
    return _TOKEN.sub(_escape_token, text)
