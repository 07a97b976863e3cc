"""One step of the construction of a transition monoid, as tables and as an explanation."""

from typing import NamedTuple

from smviz.algebra.construction import MonoidConstruction
from smviz.core.alphabet import Word
from smviz.core.sentence import Sentence, Term, format_count
from smviz.drawing.aliases import get_aliases
from smviz.drawing.text import elide_text
from smviz.narration.explanation import Explanation

MAX_STATE_COLUMNS = 200
MAX_EXPLAINED_STATES = 6
MAX_NAME_LENGTH = 48


class ElementRow(NamedTuple):
    word: Word
    element: int
    cells: list[str]
    """The word, its target from each state, and its role in the step."""


class ConstructionScene:
    """The elements and relations that are known after `step_count` products."""

    def __init__(self, construction: MonoidConstruction, step_count: int) -> None:
        self.construction, self.monoid = construction, construction.monoid
        self.step_count = step_count = min(step_count, len(construction))
        self.step = construction[step_count - 1] if step_count else None
        self.element_count: int = construction.element_counts.item(step_count)
        self.relation_count = step_count + 1 - self.element_count
        self.row_count = self.element_count + int(self.step is not None and not self.step.is_new)
        """A product that gives a relation has a row after the elements."""
        self.state_count = min(len(self.monoid.automaton), MAX_STATE_COLUMNS)
        self.headers = "Word", *(f"q{state}" for state in range(self.state_count)), ""

    def _spell_word(self, word: Word) -> Term:
        spelled = get_aliases(self.monoid.alphabet).spell(word, use_powers=len(word) > 8)
        return Term(elide_text(spelled, MAX_NAME_LENGTH))

    def _name_element(self, element: int) -> Term:
        return self._spell_word(self.monoid.get_word(element))

    def build_row(self, index: int) -> ElementRow:
        step, role = self.step, ""
        if step and index == self.element_count:
            word, element, role = step.word, step.element, f"= {self._name_element(step.element)}"
        else:
            word, element = self.monoid.get_word(index), index
            if step and index == step.element:
                role = "new" if step.is_new else "the same"
        targets = self.monoid.transformations[element, : self.state_count].tolist()
        return ElementRow(
            word, element, [self._spell_word(word), *(f"q{q}" for q in targets), role]
        )

    def format_relation(self, index: int) -> str:
        step = self.construction[self.construction.relation_steps.item(index)]
        return f"{self._spell_word(step.word)} = {self._name_element(step.element)}"

    def format_summary(self) -> str:
        summary = f"{format_count(self.element_count, 'element')}, each with its target states"
        is_cut = self.state_count < len(self.monoid.automaton)
        return f"{summary} from the first {self.state_count}" if is_cut else summary

    def explain_step(self) -> Explanation:
        step, total = self.step, len(self.construction)
        text: Sentence
        if step is None:
            title = "Start with the empty word"
            text = (
                Term("λ"),
                " leaves every state where it is. Each step appends a letter to a known element, "
                "and compares the product's row with the earlier rows.",
            )
        else:
            factor, letter = self._name_element(step.factor), self._spell_word((step.letter,))
            word, element = self._spell_word(step.word), self._name_element(step.element)
            outcome = "is a new element" if step.is_new else f"= {element} is a relation"
            title = f"Step {self.step_count:,} of {total:,}: {factor} · {letter} {outcome}"
            middles, ends = self.monoid.transformations[[step.factor, step.element]].tolist()
            paths = [f"q{q} → q{middles[q]} → q{ends[q]}" for q in range(self.state_count)]
            paths[MAX_EXPLAINED_STATES:] = ["and so on"] if paths[MAX_EXPLAINED_STATES:] else []
            text = "Read ", factor, " and then ", letter, f": {'; '.join(paths)}. "
            if step.is_new:
                text += ("No earlier word has these targets.",)
            else:
                text += (
                    "These are the targets of ",
                    element,
                    ", so words with ",
                    word,
                    " are skipped.",
                )
        if self.step_count == total:
            elements = format_count(self.element_count, "element")
            relations = format_count(self.relation_count, "relation")
            text += (f" No product is left: the monoid has {elements} and {relations}.",)
        return Explanation(title, text)
