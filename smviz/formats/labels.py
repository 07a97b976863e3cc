"""The spellings of trace labels, and their parsers."""

import re
from collections.abc import Sequence

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label
from smviz.formats.parse_context import ParseContext
from smviz.formats.text import quote_excerpt

_WORDS = {
    Label.ACCEPTED: "1 + true t yes y accept accepted accepting positive pos pass passed "
    "valid wahr waar vrai verdadero vero grammatical attested acceptable legal licit "
    "wellformed well-formed good",
    Label.REJECTED: "0 - − – false f no n reject rejected rejecting negative neg fail failed "
    "invalid falsch onwaar faux falso ungrammatical unattested unacceptable illegal illicit "
    "illformed ill-formed bad",
    Label.UNLABELLED: "-1 ? unknown unlabelled unlabeled none null na n/a nan marginal",
}
LABELS = {word: label for label, words in _WORDS.items() for word in words.split()}
_NUMBER = re.compile(r"\+?(-?[01])(?:[.,]0*)?(?:e[+-]?0+)?")


def normalize_label(word: str) -> str:
    """Return `word` as a key for `LABELS`: in lower case, and with +1, 1.0 or 1E+00 as 1."""
    word = word.lower().replace("−", "-")
    number = _NUMBER.fullmatch(word)
    return number[1] if number else word


def read_label(word: str, line: int) -> Label:
    label = LABELS.get(word.lower())
    if label is None:
        label = LABELS.get(normalize_label(word or "?"))
    if label is None:
        raise InputError(
            f"{quote_excerpt(word)} is not a label; write 1, true or accept, 0, false or reject, "
            "or ? for no label",
            line=line,
        )
    return label


def read_labels(
    context: ParseContext, words: list[str], line_numbers: Sequence[int]
) -> list[Label]:
    """Read a column of labels, in which -1 rejects if some label accepts and no other rejects."""
    labels = {word: LABELS.get(normalize_label(word or "?")) for word in dict.fromkeys(words)}
    for word, label in labels.items():
        if label is None:
            line = line_numbers[words.index(word)]
            if context.columns and not any(labels.values()):
                raise AmbiguousInputError(
                    f"{quote_excerpt(word)} is not a label such as 1, 0, true or false; "
                    "choose another label column, or “none”",
                    line=line,
                    option="label_column",
                )
            read_label(word, line)
    resolved_labels = {word: label or Label.UNLABELLED for word, label in labels.items()}
    minus_ones = [word for word in resolved_labels if normalize_label(word) == "-1"]
    if (
        minus_ones
        and Label.ACCEPTED in resolved_labels.values()
        and Label.REJECTED not in resolved_labels.values()
    ):
        resolved_labels |= dict.fromkeys(minus_ones, Label.REJECTED)
        context.notices.append("The label -1 is read as rejected, because no other label rejects.")
    return list(map(resolved_labels.__getitem__, words))


def is_label(word: str) -> bool:
    return normalize_label(word) in LABELS


def is_class_label(word: str) -> bool:
    """Return whether `word` spells the accepted or the rejected label."""
    return bool(LABELS.get(normalize_label(word)))
