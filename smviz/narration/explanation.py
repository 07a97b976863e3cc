"""An explanation as data, which the window and the exports render."""

from dataclasses import dataclass, field
from typing import NamedTuple

from smviz.core.sentence import Sentence
from smviz.narration.sentences import AlergiaComparison


class Equality(NamedTuple):
    """One line of a proof: a word and the justification of its equality to the previous one."""

    word: str
    reason: Sentence


@dataclass(frozen=True)
class Explanation:
    """A titled explanation, with an optional proof, Alergia comparison and details."""

    title: str = ""
    text: Sentence = ()
    proof: list[Equality] = field(default_factory=list)
    distributions: AlergiaComparison | None = None
    details: str = ""
    """Preformatted text, such as a traceback."""
