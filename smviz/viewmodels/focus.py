"""The selection that all views of the monoid inspector share."""

from collections.abc import Callable
from dataclasses import dataclass

from smviz.algebra.classes.answer import Witness
from smviz.core.alphabet import Word


@dataclass(frozen=True)
class MonoidFocus:
    word: Word | None = None
    start_index: int | None = None
    """If set, show the path that builds `word` from this index rightwards, then leftwards."""
    other_word: Word | None = None
    """A second word, to compare with `word`."""
    counterexample: Witness | None = None
    """The witness against the selected class or the typed identity."""
    hidden_letters: frozenset[int] = frozenset()

    @property
    def path_word(self) -> Word | None:
        """The word of `counterexample`, in its context, whose path the DFA shows."""
        if self.counterexample is None:
            return None
        if self.word is None:
            return self.counterexample.accepted
        words = self.counterexample.accepted, self.counterexample.rejected
        return self.word if self.word in words else None

    def compute_badges(self, evaluate_word: Callable[[Word], int]) -> dict[int, str]:
        """Return the variables and sides of `counterexample` that each element stands for."""
        labels: dict[int, list[str]] = {}
        for label, word in self.counterexample.labelled_words if self.counterexample else ():
            labels.setdefault(evaluate_word(word), []).append(label)
        return {element: ", ".join(names) for element, names in labels.items()}
