"""Text for the results that both the command line and the window display."""

from collections.abc import Iterable

from smviz.algebra.queries import LanguageDifference, MonoidSize, WordElement, WordSeparation
from smviz.core.alphabet import Alphabet
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.debugging.comparison import Comparison
from smviz.learning.metrics import Metrics

METRIC_FORMATS = {
    "States": ",",
    "Accuracy": ".{decimals}f",
    "Balanced accuracy": ".{decimals}f",
    "True positives": ",",
    "False positives": ",",
    "True negatives": ",",
    "False negatives": ",",
    "Perplexity": ",.2f",
}
"""The label and the format specification of each field of `Metrics`, in order."""


def format_metrics_table(
    metrics: Metrics, decimals: int = 3, undefined: str = "–"
) -> dict[str, str]:
    """Return `metrics` as text by label, with `decimals` digits for the accuracies."""
    return {
        label: undefined if value is None else format(value, spec.format(decimals=decimals))
        for (label, spec), value in zip(METRIC_FORMATS.items(), metrics, strict=True)
    }


def describe_difference(difference: LanguageDifference | None, names: tuple[str, str]) -> Sentence:
    """Describe the `difference` of two languages with `names`. None means that they are equal."""
    if difference is None:
        return ("The two languages are equal.",)
    index = difference.accepted_by
    return (
        "A shortest word on which the languages differ is ",
        Term(difference.text),
        ": ",
        names[index],
        " accepts it and ",
        names[1 - index],
        " rejects it.",
    )


def describe_comparison(comparison: Comparison, names: tuple[str, str]) -> str:
    """Describe how the languages learned by the two runs with `names` differ."""
    difference = None
    if comparison.word is not None and comparison.accepted_by is not None:
        alphabet = Alphabet.from_symbols(comparison.word)
        difference = LanguageDifference(comparison.word, comparison.accepted_by, alphabet)
    return "".join(describe_difference(difference, names))


def describe_word_element(element: WordElement) -> Sentence:
    """Describe the membership, Green's classes and idempotent power of a word's `element`."""
    verdict = " is accepted" if element.is_accepted else " is rejected"
    text: Sentence = (Term(element.word),)
    if element.representative is None or element.idempotent_power is None:
        return *text, f"{verdict}. Its element is not computed: that needs the whole monoid."
    if element.representative != element.word:
        text += " = ", Term(element.representative)
    text += (verdict,)
    if element.green_classes is not None:
        classes = zip("RLJ", element.green_classes, strict=True)
        text += ", and lies in ", *format_list([f"{name}{index + 1:,}" for name, index in classes])
    if element.exponent == 1:
        return *text, ". It is idempotent."
    power = Term(element.idempotent_power)
    return *text, ". Its idempotent power is ", power, f", at exponent {element.exponent:,}."


def describe_word_separation(separation: WordSeparation | None) -> Sentence:
    """Describe the context that separates two words. None means that they are congruent."""
    if separation is None:
        return ("They are equal: no context separates them.",)
    left, right, accepted, rejected, alphabet = separation
    spell = alphabet.spell
    outcome = Term(spell(accepted)), " is accepted, and ", Term(spell(rejected)), " is rejected."
    if not left and not right:
        return outcome
    return "The context ", Term(alphabet.format_context(left, right)), " separates them: ", *outcome


def format_monoid_size(size: MonoidSize) -> str:
    if size.element_count is None:
        return f"more than {format_count(size.limit, 'element')}"
    return format_count(size.element_count, "element")


def describe_sibling_tests(names: Iterable[str]) -> str:
    """Return the notice for the test sets with `names` that accompany a training file."""
    return f"Scoring on the test sets beside it: {', '.join(names)}."
