"""A question about a language, which is a class or an identity, and its answer as text."""

from typing import NamedTuple

from smviz.algebra.analysis import Analysis
from smviz.algebra.classes import CLASSES
from smviz.algebra.classes.answer import Witness
from smviz.algebra.classes.varieties import ALL_CLASSES, EQUAL_CLASSES, VARIETIES
from smviz.algebra.identities import Domain, check_identity
from smviz.core.errors import InputError
from smviz.core.sentence import Sentence, format_list
from smviz.narration.explanation import Explanation

MEMBERSHIP_TEXTS = {True: "yes", False: "no", None: "not decided"}
DOMAIN_TEXTS: dict[Domain, str] = {"M": "any words (M)", "S": "non-empty words (S)"}
_OUTCOME_TEXTS = {True: "holds", False: "fails", None: "is not decided"}
IDENTITY_HELP = (
    "Letters are variables, 1 is the empty word, and x^w is the idempotent power of x. "
    "u <= v means that every context that accepts v accepts u."
)


class Question(NamedTuple):
    class_name: str = "SF"
    """A key of `ALL_CLASSES`."""
    identity: str = ""
    """If not empty, this is the question instead of `class_name`."""
    over: Domain = "M"
    is_marked: bool = False
    """Whether every view shows the answer and marks its witness."""


class QuestionAnswer(NamedTuple):
    title: str
    reason: Sentence
    explanations: list[Explanation]
    witness: Witness | None = None


def format_class_name(name: str) -> str:
    title = ALL_CLASSES[name].title
    return f"{name}, {title}" if name in CLASSES else f"{title} ({VARIETIES[name].languages})"


def _describe_witness(analysis: Analysis, reason: Sentence, witness: Witness | None) -> Sentence:
    sides = witness.describe_sides(analysis.automaton.alphabet) if witness else ()
    return (*reason, " ", *sides) if sides else reason


def _answer_class(analysis: Analysis, name: str) -> QuestionAnswer:
    answer = analysis.all_answers[name]
    definition = ALL_CLASSES[name].definition
    for key, variety in VARIETIES.items():
        if EQUAL_CLASSES.get(key, key) == name:
            definition += (
                f" Equivalently, {variety.identity} holds for {DOMAIN_TEXTS[variety.over]}."
            )
    title = f"{format_class_name(name)}: {MEMBERSHIP_TEXTS[answer.member]}"
    reason = _describe_witness(analysis, answer.reason, answer.witness)
    explanations = [
        Explanation(title, (definition,)),
        Explanation("", reason),
        Explanation(
            "Least of MLRegTest's classes" + (" that are known" if analysis.undecided else ""),
            format_list([f"{CLASSES[least].title} ({least})" for least in analysis.least_classes]),
        ),
    ]
    return QuestionAnswer(title, reason, explanations, answer.witness)


def answer_question(analysis: Analysis, question: Question) -> QuestionAnswer:
    """Return the answer to `question`. For a malformed identity, that is the syntax error."""
    if not question.identity:
        return _answer_class(analysis, question.class_name)
    reason: Sentence
    try:
        answer = check_identity(analysis, question.identity, question.over)
    except InputError as error:
        title, reason, witness = "Not tested", (f"T{error.cause.removeprefix('t')}.",), None
    else:
        title = f"{question.identity} {_OUTCOME_TEXTS[answer.holds]} in {question.over}"
        reason, witness = _describe_witness(analysis, answer.reason, answer.witness), answer.witness
    explanations = [Explanation(title, reason), Explanation("Notation", (IDENTITY_HELP,))]
    return QuestionAnswer(title, reason, explanations, witness)
