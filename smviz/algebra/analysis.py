"""The combined algebraic analysis of a regular language."""

from dataclasses import dataclass
from functools import cached_property

from smviz.algebra.automaton import Automaton
from smviz.algebra.classes import INCLUSIONS
from smviz.algebra.classes.answer import MembershipAnswer
from smviz.algebra.classes.membership import decide_classes
from smviz.algebra.classes.variety_tests import decide_varieties
from smviz.algebra.enumeration import Enumeration, MonoidTooLargeError
from smviz.algebra.green import Green
from smviz.algebra.language import Language, to_automaton
from smviz.algebra.letters import ForbiddenFactors, LetterAnalysis, find_forbidden_factors
from smviz.algebra.limits import DEFAULT_MAX_ELEMENTS
from smviz.algebra.monoid import Monoid
from smviz.core.cancelling import CancellationCheck, cancelled_by
from smviz.core.display import Displayable
from smviz.core.sentence import Sentence, format_count, format_list


@dataclass(frozen=True, eq=False)
class Analysis(Displayable):
    """The result of `analyse`.

    Attributes
    ----------
    automaton
        The minimal complete DFA.
    monoid, green
        The syntactic monoid and its Green's relations, or None if it exceeds a limit.
    limit_message
        A description of the exceeded limit, or None.
    answers
        The membership answer for each of `CLASSES`, in that order.
    letters
        The neutral letters, the tier and the groups of equivalent letters.
    partial_enumeration
        The elements that were found before a limit was exceeded, or None.
    """

    automaton: Automaton
    monoid: Monoid | None
    green: Green | None
    limit_message: str | None
    answers: dict[str, MembershipAnswer]
    letters: LetterAnalysis
    partial_enumeration: Enumeration | None = None

    def __repr__(self) -> str:
        monoid = format_count(len(self.monoid), "element") if self.monoid else "too many elements"
        return f"<Analysis: {format_count(len(self.automaton), 'DFA state')}, {monoid}>"

    @cached_property
    def forbidden_factors(self) -> ForbiddenFactors:
        """The minimal forbidden factors, computed on first access by a bounded search."""
        return find_forbidden_factors(self.automaton)

    @cached_property
    def varieties(self) -> dict[str, MembershipAnswer]:
        """The membership answer for each of `VARIETIES`, computed on first access."""
        return decide_varieties(self.automaton, self.green, self.answers)

    @cached_property
    def all_answers(self) -> dict[str, MembershipAnswer]:
        """`answers` and `varieties` together."""
        return self.answers | self.varieties

    @property
    def classes(self) -> list[str]:
        """The names of the classes that are known to contain the language."""
        return [name for name, answer in self.answers.items() if answer.member]

    @property
    def least_classes(self) -> list[str]:
        """The members of `classes` that are minimal under inclusion."""
        superclasses = {upper for lower, upper in INCLUSIONS if self.answers[lower].member}
        return [name for name in self.classes if name not in superclasses]

    @property
    def undecided(self) -> list[str]:
        """The names of the classes whose tests exceeded a limit."""
        return [name for name, answer in self.answers.items() if answer.member is None]

    @property
    def left_open(self) -> Sentence:
        """A sentence that lists the undecided results, or an empty tuple if there are none."""
        if not self.limit_message:
            return ("Undecided: ", *format_list(self.undecided), ".") if self.undecided else ()
        missing = format_list(["its size", "Green's relations", *self.undecided])
        return (
            f"{self.limit_message[0].upper()}{self.limit_message[1:]}. Undecided: ",
            *missing,
            ".",
        )


def analyse(
    automaton: Language, cap: int = DEFAULT_MAX_ELEMENTS, check: CancellationCheck | None = None
) -> Analysis:
    """Compute a language's syntactic monoid, Green's relations and classes.

    Parameters
    ----------
    automaton
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    cap
        The maximum number of elements. If it is exceeded, only the tests on the DFA are run.
    check
        Called between batches. It may raise to cancel.

    Returns
    -------
    Analysis

    Raises
    ------
    TypeError
        If `automaton` is not a language.
    """
    with cancelled_by(check):
        minimal = to_automaton(automaton, "automaton").minimize()
        enumeration = Enumeration(minimal, cap)
        monoid = green = limit_message = None
        try:
            enumeration.run()
        except MonoidTooLargeError as error:
            limit_message = error.cause
        else:
            monoid = Monoid(enumeration)
            green = Green(monoid)
        answers = decide_classes(enumeration, green)
    letters = LetterAnalysis.from_automaton(minimal)
    partial_enumeration = enumeration if monoid is None else None
    return Analysis(minimal, monoid, green, limit_message, answers, letters, partial_enumeration)
