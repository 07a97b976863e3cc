"""The report of `smviz inspect`, as JSON fields and as text lines."""

from collections.abc import Sequence
from typing import NamedTuple

from smviz.algebra.analysis import Analysis
from smviz.algebra.automaton import Automaton
from smviz.algebra.classes import CLASSES
from smviz.algebra.identities import Domain
from smviz.algebra.letters import find_forbidden_factors
from smviz.algebra.queries import (
    compute_word_element,
    find_language_difference,
    find_word_separation,
)
from smviz.cli import inspect_questions, inspect_structure
from smviz.cli.inspect_expression import add_expressions
from smviz.cli.report import Report
from smviz.core.alphabet import Alphabet, Word
from smviz.core.errors import InputError
from smviz.core.sentence import format_count
from smviz.narration.results import (
    describe_difference,
    describe_word_element,
    describe_word_separation,
)

_COUNT_KEYS = "elements", "r_classes", "l_classes", "j_classes", "h_classes", "idempotents"


class ReportRequest(NamedTuple):
    """The optional sections of a report."""

    table: bool = False
    rees: bool = False
    order: bool = False
    construction: bool = False
    identities: Sequence[str] = ()
    over: Domain = "M"
    expression: bool = False


class LanguageReport(Report):
    def __init__(self, source: str, limit: int) -> None:
        super().__init__(as_json=False)
        self.source = source
        self.limit = limit
        self.fields.update(source=source, warnings=[])
        self.lines.append(source)

    def parse_word(self, alphabet: Alphabet, text: str) -> Word:
        try:
            return alphabet.parse(text)
        except InputError:
            symbols = " ".join(alphabet.display_symbols) or "no symbols"
            raise InputError(f"“{text}” is not a word over {symbols}", self.source) from None

    def add_analysis(
        self,
        analysis: Analysis,
        request: ReportRequest,
        words: Sequence[Word],
        target: Automaton | None,
    ) -> None:
        self._add_counts(analysis)
        self._add_classes(analysis)
        inspect_questions.add_varieties(self, analysis)
        self._add_letters(analysis)
        if green := analysis.green:
            inspect_structure.add_egg_boxes(self, green, self.limit, request.rees)
            inspect_structure.add_presentation(self, green.monoid, self.limit)
        if request.construction:
            inspect_questions.add_construction(self, analysis, self.limit)
        if request.order:
            inspect_questions.add_order(self, analysis, self.limit)
        if request.table:
            inspect_structure.add_table(self, analysis.monoid)
        inspect_questions.add_identities(self, analysis, request.identities, request.over)
        if words:
            self._add_words(analysis, words)
        if len(words) == 2:
            self._add_context(analysis.automaton, *words)
        if request.expression:
            add_expressions(self, analysis, words)
        if target:
            self._add_target(analysis.automaton, target)

    def _add_counts(self, analysis: Analysis) -> None:
        dfa = analysis.automaton
        undecided = "".join(analysis.left_open)
        self.fields.update(alphabet=dfa.alphabet.symbols, dfa_states=len(dfa))
        self.fields.update(dict.fromkeys(_COUNT_KEYS), left_open=undecided or None)
        self.lines.append(
            f"Minimal complete DFA: {format_count(len(dfa), 'state')} "
            f"over {format_count(len(dfa.alphabet), 'symbol')}"
        )
        if green := analysis.green:
            size, idempotents = len(green.monoid), len(green.monoid.idempotents)
            self.fields.update(zip(_COUNT_KEYS, (size, *green.counts, idempotents), strict=True))
            classes = (
                format_count(n, f"{name}-class", f"{name}-classes")
                for name, n in zip("RLJH", green.counts, strict=True)
            )
            self.lines += [
                f"Syntactic monoid: {format_count(size, 'element')}, "
                f"{format_count(idempotents, 'idempotent')}",
                f"Green's relations: {', '.join(classes)}",
            ]
        if undecided:
            self.lines.append(undecided)

    def _add_classes(self, analysis: Analysis) -> None:
        alphabet = analysis.automaton.alphabet
        self.fields.update(
            star_free=analysis.answers["SF"].member,
            classes=analysis.classes,
            least_classes=analysis.least_classes,
            undecided=analysis.undecided,
            answers={},
        )
        qualifier = "least known" if analysis.undecided else "least"
        self.lines += ["", f"Classes ({qualifier}: {', '.join(analysis.least_classes)})"]
        first_class_by_reason: dict[str, str] = {}
        for name, answer in analysis.answers.items():
            reason = "".join(answer.reason)
            self.fields["answers"][name] = inspect_questions.serialize_answer(answer, alphabet)
            if answer.member is False and answer.via:
                reason = f"It is not even {answer.via}."
            elif answer.member is False and first_class_by_reason.setdefault(reason, name) != name:
                reason = f"As for {first_class_by_reason[reason]}."
            membership = inspect_questions.MEMBERSHIP_LABELS[answer.member]
            self.lines.append(f"  {name:<5} {membership:<4} ({CLASSES[name].title}) {reason}")

    def _add_letters(self, analysis: Analysis) -> None:
        alphabet, letters = analysis.automaton.alphabet, analysis.letters
        forbidden = find_forbidden_factors(analysis.automaton, max(self.limit, 1))

        self.fields.update(
            letter_groups=[*map(alphabet.decode_word, letters.groups)],
            neutral_letters=alphabet.decode_word(letters.neutral),
            tier=alphabet.decode_word(letters.tier),
            forbidden_factors=[alphabet.spell(word) for word in forbidden.words],
            forbidden_factors_complete=forbidden.is_complete,
        )
        sentences = *letters.describe_letters(alphabet), forbidden.describe_factors(alphabet)
        self.lines += ["", "Letters", *("  " + "".join(sentence) for sentence in sentences)]

    def _add_words(self, analysis: Analysis, words: Sequence[Word]) -> None:
        self.fields["words"] = []
        self.lines += ["", "Words"]
        for word in words:
            element = compute_word_element(analysis, word)
            self.fields["words"].append(
                {
                    "word": element.word,
                    "accepted": element.is_accepted,
                    "element": element.representative,
                    "idempotent_power": element.idempotent_power,
                    "exponent": element.exponent,
                }
            )
            self.lines.append("  " + "".join(describe_word_element(element)))

    def _add_context(self, dfa: Automaton, first: Word, second: Word) -> None:
        separation = find_word_separation(dfa, first, second)
        context = None
        if separation is not None:
            context = [dfa.alphabet.spell(separation.left), dfa.alphabet.spell(separation.right)]
        self.fields.update(equal=separation is None, context=context)
        self.lines.append("  " + "".join(describe_word_separation(separation)))

    def _add_target(self, dfa: Automaton, target: Automaton) -> None:
        difference = find_language_difference(dfa, target)
        self.fields["target"] = {
            "equal": difference is None,
            "difference": None if difference is None else difference.text,
            "accepted": None if difference is None else difference.accepted_by == 0,
        }
        sentence = describe_difference(difference, ("this language", "the target"))
        self.lines += ["", "Target", "  " + "".join(sentence)]
