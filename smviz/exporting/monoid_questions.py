"""A worksheet's questions on the syntactic monoid, and their answers."""

from collections.abc import Sequence
from functools import cached_property

from smviz.algebra.automaton import Automaton
from smviz.algebra.enumeration import MonoidTooLargeError
from smviz.algebra.monoid import syntactic_monoid
from smviz.core.errors import TooLargeError
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.page_layout import PageBuilder, compose_panels, list_legend_entries
from smviz.drawing.picture import Picture
from smviz.drawing.typesetting import Paragraph
from smviz.exporting.monoid_panels import build_inspection_panels
from smviz.viewmodels.automaton_view import build_automaton_export
from smviz.viewmodels.inspection import inspect_language
from smviz.workspace.language_source import LanguageSource

MAX_WORKSHEET_ELEMENTS = 30
DFA_HEIGHT, EGG_BOX_HEIGHT = 240, 640  # pixels


class MonoidExercise:
    """The DFA and the answers for one language, which all its worksheets share."""

    def __init__(self, dfa: Automaton, layout_engine: LayoutEngine) -> None:
        try:
            self.monoid = syntactic_monoid(dfa, MAX_WORKSHEET_ELEMENTS)
        except MonoidTooLargeError:
            raise TooLargeError(
                f"the syntactic monoid has more than {MAX_WORKSHEET_ELEMENTS} elements, too many "
                "to compute by hand; choose a smaller language, or omit the monoid's questions"
            ) from None
        self._dfa = dfa
        self._layout_engine = layout_engine
        self._inspection = inspect_language(LanguageSource.from_language(dfa))

    @cached_property
    def _dfa_picture(self) -> Picture:
        export = build_automaton_export(self._dfa, self._layout_engine.graphviz)
        return compose_panels([export.panel._replace(aliases=export.aliases)])

    @cached_property
    def _egg_box_picture(self) -> Picture:
        panels = build_inspection_panels(self._inspection, "egg-box")
        return compose_panels(panels, list_legend_entries(panels))

    @property
    def egg_box_height(self) -> float:
        return min(self._egg_box_picture.height, EGG_BOX_HEIGHT)

    def add_dfa(self, page: PageBuilder) -> None:
        page.add_picture(self._dfa_picture, DFA_HEIGHT)

    def _format_names(self, elements: Sequence[int]) -> Sentence:
        return format_list([Term(self.monoid.name(element)) for element in elements])

    def _describe_elements(self) -> list[Paragraph]:
        dfa, monoid = self._dfa, self.monoid
        states = [dfa.alphabet.spell(dfa.access_words[state]) for state in range(len(dfa))]
        count = format_count(len(monoid), "element")
        lines: list[Sentence] = [(f"{count}. Each maps the states ({', '.join(states)}) to:",)]
        for element in range(len(monoid)):
            images = dfa.compute_transformation(monoid.get_word(element)).tolist()
            remarks = ["accepting"] if monoid.accepting[element] else []
            remarks += ["the zero"] if element == monoid.zero else []
            text = f":  ({', '.join(states[state] for state in images)})  {', '.join(remarks)}"
            lines.append((Term(monoid.name(element)), text.rstrip()))
        spell = dfa.alphabet.spell
        rules = [f"{spell(u)} = {spell(v)}" for u, v in monoid.compute_presentation().rules]
        lines.append(("Relations: ", *format_list(list(map(Term, rules))), "."))
        return [Paragraph(line, space_above=0.1) for line in lines]

    def add_answer(self, page: PageBuilder, question: str) -> None:
        analysis = self._inspection.analysis
        assert analysis.green
        if question == "elements":
            for paragraph in self._describe_elements():
                page.add_paragraphs(paragraph)
        elif question == "egg-box":
            idempotents = self._format_names(self.monoid.idempotents.tolist())
            classes = format_count(analysis.green.counts.j, "J-class", "J-classes")
            text = f"{classes}. Idempotents: ", *idempotents, "."
            if self.monoid.zero is not None:
                text += " The zero is ", Term(self.monoid.name(self.monoid.zero)), "."
            page.add_paragraphs(Paragraph(text))
            page.add_picture(self._egg_box_picture, EGG_BOX_HEIGHT)
        else:
            answer = analysis.answers["SF"]
            verdict = "Yes. " if answer.member else "No: M is not aperiodic. "
            page.add_paragraphs(Paragraph((verdict, *answer.reason)))
