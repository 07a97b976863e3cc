"""The printed pages of a worksheet and of its answer key."""

from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING

from smviz.algebra.automaton import Automaton
from smviz.core.construction import build_graph
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label
from smviz.core.sentence import Sentence, Term, format_count
from smviz.core.word_graph import STRUCTURE_NAMES
from smviz.drawing.excerpt import MAX_FULL_GRAPH_STATES, Viewport
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.legend import compute_figure_legend
from smviz.drawing.page_layout import (
    ANSWER_LINE_HEIGHT,
    COLUMN_WIDTH,
    PageBuilder,
    compute_figure_extent,
)
from smviz.drawing.picture import Picture
from smviz.drawing.text import elide_text
from smviz.drawing.typesetting import Paragraph, create_heading
from smviz.exporting.slides import RunPictureBuilder
from smviz.learning.blue_fringe.settings import HEURISTICS
from smviz.learning.kernel_loader import KernelLoader
from smviz.narration.sentences import describe_verdict, format_frequency
from smviz.narration.step_explanations import explain_step
from smviz.teaching.homework import Worksheet
from smviz.teaching.marking import format_step
from smviz.teaching.questions import QUESTIONS
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import METHODS, RESULT_NAMES

if TYPE_CHECKING:
    from smviz.exporting.monoid_questions import MonoidExercise

GRAPH_HEIGHT, RESULT_HEIGHT = 620, 420
_VIEWPORT = Viewport(COLUMN_WIDTH, GRAPH_HEIGHT)
_TIE_BREAK_TEXT = "Ties go to the more frequent state, and then to the first in shortlex order."
_ORDER_TEXTS = {
    "paper": "Take the most frequent blue state. Merge it into the compatible red state {best}, "
    f"or promote it if there is none. {_TIE_BREAK_TEXT}",
    "rpni": "Take the first blue state in shortlex order. Merge it into the first compatible red "
    "state in that order, or promote it if there is none.",
    "edsm": "Promote a blue state that has no compatible red state. If there is none, merge the "
    f"compatible blue and red pair {{best}}. {_TIE_BREAK_TEXT}",
}
_GRAPH_TASK = (
    "Draw both graphs of the sample, with a state for each prefix or for each factor of a trace. "
    "Label the right edges ·a and the left edges a·, and mark the accepting and the rejecting "
    "states. How many states has each graph?"
)
_STEP_TASK = (
    "Write “promote u” or “merge u into v” on each line, and name a state by a word in it. "
    "Some lines may stay empty. Draw the result below them or on the back."
)
_LEARNED_LANGUAGE_TEXT = (
    "L has the words that lead from λ, by right edges, to an accepting state of your result."
)
_MONOID_TASKS = {  # the text, and the height of the space for the answer
    "elements": (
        "Name each element of M by its first word in shortlex order, and give its transformation "
        "of the states of the minimal complete DFA of L. Which elements accept?",
        230,
    ),
    "egg-box": (
        "Draw a box for each J-class of M, with its R-classes as rows and its L-classes as "
        "columns. Mark the idempotents.",
        230,
    ),
    "star-free": ("Is L star-free? Justify your answer by Schützenberger's theorem.", 80),
}


def _join_sentences(items: list[Sentence], separator: str) -> Sentence:
    return tuple(piece for item in items for piece in (separator, *item))[1:] or ("none",)


def _describe_traces(sheet: Worksheet) -> list[Paragraph]:
    sample, paragraphs = sheet.graph.sample, []
    for label in Label.ACCEPTED, Label.REJECTED, Label.UNLABELLED:
        if label == Label.UNLABELLED and not sample.count_label(label):
            continue
        traces = [i for i in range(len(sample)) if sample.labels[i] == label]
        words: list[Sentence] = [(Term(sample.alphabet.spell(sample.word(i))),) for i in traces]
        paragraphs.append(Paragraph((f"{label.name.title()}:  ", *_join_sentences(words, ",  "))))
    return paragraphs


def _describe_settings(sheet: Worksheet) -> list[Paragraph]:
    settings, graph = sheet.settings, sheet.graph
    score = HEURISTICS.get(str(settings.heuristic), f"by {settings.heuristic}")
    best = f"with the best score ({score})" if settings.uses_scores else "that is most frequent"
    compatible = (
        "Two states are compatible if folding them joins neither an accepting with a rejecting "
        "state nor two red states. "
    )
    paragraphs = [
        Paragraph((compatible, _ORDER_TEXTS[settings.order].format(best=best)), space_above=0.2)
    ]
    if settings.order != "rpni":
        counts: list[Sentence] = [
            (Term(f"{graph.spell(state)}:"), f"\xa0{format_frequency(frequency)}")
            for state, frequency in enumerate(graph.frequency.tolist())
        ]
        prefix = "Frequencies (a merged state has their sum):  "
        paragraphs.append(Paragraph((prefix, *_join_sentences(counts, ",  ")), "faint", 0.85))
    return paragraphs


def _select_questions(questions: Collection[str]) -> list[str]:
    """Return `questions` in the order of `QUESTIONS`. Raise `InputError` if one is unknown."""
    if isinstance(questions, str):
        questions = [questions]
    if not questions or not set(questions) <= QUESTIONS.keys():
        given = ", ".join(map(str, questions)) or "none"
        raise InputError(f"choose one or more of the questions {', '.join(QUESTIONS)}; got {given}")
    return [name for name in QUESTIONS if name in questions]


class _WorksheetComposer:
    """Builds the question pages and the answer key of one sheet."""

    def __init__(
        self,
        sheet: Worksheet,
        questions: Sequence[str],
        picture_builder: RunPictureBuilder,
        get_exercise: Callable[[Automaton], "MonoidExercise"],
    ) -> None:
        self._sheet = sheet
        self._questions = questions
        self._picture_builder = picture_builder
        self._monoid_questions = [name for name in questions if name in _MONOID_TASKS]
        self._get_exercise = get_exercise

    @cached_property
    def _exercise(self) -> "MonoidExercise":
        return self._get_exercise(self._picture_builder.run.get_model().automaton().minimize())

    def _start_page(self, title: str, subtitle: str, is_key: bool) -> PageBuilder:
        page = PageBuilder(" · ".join(filter(None, [elide_text(title, 80), subtitle])))
        headings = [create_heading(title, 1.6), create_heading(subtitle)]
        page.add_paragraphs(*(headings if title else [create_heading(subtitle, 1.6)]))
        if not is_key:
            page.add_paragraphs(Paragraph(("Name: " + "_" * 44,), "faint"))
        if self._questions != self._monoid_questions:
            page.add_paragraphs(create_heading("The sample"), *_describe_traces(self._sheet))
        return page

    def _create_question_heading(self, question: str) -> Paragraph:
        method = self._sheet.graph.method
        title = QUESTIONS[question]
        if question == "steps":
            title = f"Learn a {RESULT_NAMES[method]} from the {STRUCTURE_NAMES[method].lower()}"
        number = f"{self._questions.index(question) + 1}. " if self._questions[1:] else ""
        return create_heading(number + title)

    def build_question_pages(self, title: str, subtitle: str, line_count: int) -> list[Picture]:
        page = self._start_page(title, subtitle, False)
        if "graphs" in self._questions:
            page.add_paragraphs(self._create_question_heading("graphs"), Paragraph((_GRAPH_TASK,)))
            page.add_space(GRAPH_HEIGHT)
        if "steps" in self._questions:
            self._add_step_question(page, line_count)
        if self._monoid_questions:
            page.ensure_space(RESULT_HEIGHT)
            has_result = "steps" in self._questions
            origin = _LEARNED_LANGUAGE_TEXT if has_result else "L is the language of this DFA."
            text = Paragraph((f"{origin} M is the syntactic monoid of L.",))
            page.add_paragraphs(create_heading("The monoid"), text)
            exercise = self._exercise  # refuses a large monoid
            if not has_result:
                exercise.add_dfa(page)
        for question in self._monoid_questions:
            task, answer_height = _MONOID_TASKS[question]
            page.ensure_space(70 + answer_height)
            page.add_paragraphs(self._create_question_heading(question), Paragraph((task,)))
            page.add_space(answer_height)
        return page.build_pages()

    def _add_step_question(self, page: PageBuilder, line_count: int) -> None:
        if "graphs" in self._questions:  # the figure is the answer to that question
            page.ensure_space(RESULT_HEIGHT)
            page.add_paragraphs(self._create_question_heading("steps"))
        else:
            page.add_paragraphs(self._create_question_heading("steps"))
            figure = self._picture_builder.build_figure(0, _VIEWPORT)
            page.add_figure(figure, GRAPH_HEIGHT, compute_figure_legend(figure))
        page.add_paragraphs(create_heading("The rule", 1), *_describe_settings(self._sheet))
        page.ensure_space(90 + ANSWER_LINE_HEIGHT * (line_count + 1) // 2)
        page.add_paragraphs(
            create_heading("Your steps", 1), Paragraph((_STEP_TASK,), space_above=0.2)
        )
        page.add_answer_lines(line_count)

    def build_answer_pages(self, title: str, subtitle: str) -> list[Picture]:
        page = self._start_page(title, f"{subtitle}: answer key", True)
        for question in self._questions:
            if question == "egg-box":
                page.ensure_space(100 + self._exercise.egg_box_height)
            page.ensure_space(RESULT_HEIGHT if question == "elements" else 100)
            page.add_paragraphs(self._create_question_heading(question))
            if question == "graphs":
                self._add_graph_answer(page)
            elif question == "steps":
                self._add_step_answer(page)
            else:
                if question == "elements":
                    self._exercise.add_dfa(page)
                self._exercise.add_answer(page, question)
        return page.build_pages()

    def _add_graph_answer(self, page: PageBuilder) -> None:
        sheet, builder = self._sheet, self._picture_builder
        for method in METHODS:
            graph = build_graph(sheet.graph.sample, method)
            name = STRUCTURE_NAMES[method].lower()
            if len(graph) > MAX_FULL_GRAPH_STATES:
                raise TooLargeError(
                    f"the {name} has {len(graph):,} states, and at most {MAX_FULL_GRAPH_STATES} "
                    "can be drawn by hand; choose a smaller sample or language, or omit “graphs”"
                )
            run = Run(graph, sheet.settings, builder.run.kernel_loader)
            figure = RunPictureBuilder(run, builder.layout_engine, None).build_figure(0, _VIEWPORT)
            page.ensure_space(70 + min(compute_figure_extent(figure).height, GRAPH_HEIGHT))
            page.add_paragraphs(
                Paragraph((f"The {name} has {format_count(len(graph), 'state')}.",))
            )
            page.add_figure(figure, GRAPH_HEIGHT, compute_figure_legend(figure))

    def _add_step_answer(self, page: PageBuilder) -> None:
        sheet, picture_builder = self._sheet, self._picture_builder
        stepper = picture_builder.stepper
        page.add_paragraphs(
            Paragraph(("Line numbers are those of the sheet's trace file.",), "faint", 0.85)
        )
        for number, names in enumerate(sheet.answer, 1):
            stepper.go_to_step(number - 1)
            step, candidates = stepper.get_next_step(), stepper.get_candidates()
            assert step and candidates
            decision, *rejections = explain_step(stepper.learner, step, candidates)
            reasons = _join_sentences(
                [decision.text, *((f"{a.title} ", *a.text) for a in rejections)], " "
            )
            page.add_paragraphs(
                Paragraph((f"{number}.  ", *format_step(*names))),
                Paragraph(reasons, "faint", 0.85, 0),
            )
        model = picture_builder.run.get_model()
        states = (f"A DFA with {format_count(len(model), 'state')}.",)
        result = describe_verdict(model) if model.method == "interfix" else states
        viewport = Viewport(COLUMN_WIDTH, RESULT_HEIGHT)
        figure = picture_builder.build_figure(len(sheet.answer), viewport)
        page.ensure_space(90 + min(compute_figure_extent(figure).height, RESULT_HEIGHT))
        page.add_paragraphs(create_heading("The result", 1), Paragraph(result, space_above=0.2))
        page.add_figure(figure, RESULT_HEIGHT)


def build_homework_pages(
    sheets: Sequence[Worksheet], title: str, questions: Collection[str], limit: int | None = None
) -> Generator[tuple[list[Picture], list[Picture]], None, None]:
    """Yield the question pages and the answer key pages of the first `limit` of `sheets`."""
    questions, title = _select_questions(questions), " ".join(title.split())
    line_count = max(len(sheet.answer) for sheet in sheets) + 2
    layout_engine = LayoutEngine()
    exercises: dict[object, MonoidExercise] = {}

    def get_exercise(dfa: Automaton) -> "MonoidExercise":
        from smviz.exporting.monoid_questions import MonoidExercise

        key = dfa.alphabet.symbols, dfa.table.tobytes(), dfa.accepting.tobytes()
        if key not in exercises:
            exercises[key] = MonoidExercise(dfa, layout_engine)
        return exercises[key]

    def compose_sheet(index: int) -> tuple[list[Picture], list[Picture]]:
        sheet, subtitle = sheets[index], f"Worksheet {index + 1}"
        builder = RunPictureBuilder(Run(sheet.graph, sheet.settings, loader), layout_engine, None)
        composer = _WorksheetComposer(sheet, questions, builder, get_exercise)
        pages = composer.build_question_pages(title, subtitle, line_count)
        return pages, composer.build_answer_pages(title, subtitle)

    # One thread composes a sheet while the other waits for Graphviz.
    with (
        closing(layout_engine.graphviz),
        closing(KernelLoader()) as loader,
        ThreadPoolExecutor(2) as executor,
    ):
        yield from executor.map(compose_sheet, range(len(sheets[:limit])))
