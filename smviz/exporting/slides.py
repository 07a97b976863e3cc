"""Pictures of a run: its graph at a step, and a captioned slide for each step of a range."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import Term, format_count
from smviz.core.word_graph import STRUCTURE_NAMES
from smviz.drawing.aliases import format_legend, get_aliases
from smviz.drawing.excerpt import MAX_FULL_GRAPH_STATES, Viewport
from smviz.drawing.figure import Figure, Highlights
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.legend import compute_figure_legend
from smviz.drawing.legend_layout import filter_used_aliases
from smviz.drawing.page_layout import FigurePanel, compose_panels
from smviz.drawing.picture import Picture
from smviz.drawing.sources import DisplayOptions
from smviz.drawing.text import elide_text
from smviz.drawing.typesetting import Paragraph, create_heading
from smviz.exporting.slide_blocks import (
    BlockColumn,
    BlockRow,
    LegendBlock,
    PictureBlock,
    SlideBlock,
    SlideTableRow,
    TableBlock,
    TextBlock,
)
from smviz.exporting.slide_layout import build_slide
from smviz.learning.blue_fringe.learner import NO_STEP_LIMIT
from smviz.learning.blue_fringe.settings import ALGORITHMS, Settings
from smviz.narration.explanation import Explanation
from smviz.narration.sentences import describe_verdict
from smviz.viewmodels.candidate_rows import CANDIDATE_HEADERS, build_candidate_row
from smviz.viewmodels.frame import RunFrame
from smviz.viewmodels.run_scene import RunScene
from smviz.viewmodels.stepper import Stepper
from smviz.viewmodels.trace_groups import LABEL_SYMBOLS
from smviz.workspace.run import Run

MAX_SLIDES = 300
MAX_TABLE_ROWS = 20
SLIDE_COLUMN_WIDTHS = 172, 640, 360  # the sample, the figure and the explanation
SLIDE_VIEWPORT = Viewport(SLIDE_COLUMN_WIDTHS[1], 570)
FIGURE_VIEWPORT = Viewport(800, 640)
FINAL_STEP = NO_STEP_LIMIT
"""The sentinel step number that denotes the result of a run."""


class StepRange(NamedTuple):
    """An inclusive range of 1-based steps. Each step is shown just before it is applied."""

    first: int = 1
    last: int = FINAL_STEP

    @classmethod
    def from_text(cls, text: str) -> "StepRange":
        """Parse `text`, such as 3, 3-7, 3-, 3-end, end or all."""
        if text.strip().lower() == "all":
            return cls()
        number = r"\s*([0-9]{1,15}|end)?\s*"
        match = re.fullmatch(rf"{number}(?:(-|–|\.\.|:){number})?", text.lower())
        if not match or not (match[1] or match[3]):
            raise InputError(f"“{text}” is no step or range; write it like 3, 3-7, 3-end or all")
        first, last = match[1] or "1", (match[3] or "end") if match[2] else match[1]
        steps = cls(*(FINAL_STEP if part == "end" else int(part) for part in (first, last)))
        if not 1 <= steps.first <= steps.last:
            raise InputError(f"“{text}” is an empty range: steps are counted upwards from 1")
        return steps

    def resolve_positions(self, run: Run) -> range:
        """Return the completed step count for each slide, extending `run` only as needed."""
        run.extend_log(min(self.last, self.first + MAX_SLIDES))
        step_count, name = len(run.log), STRUCTURE_NAMES[run.graph.method].lower()
        if step_count < self.first < FINAL_STEP and self != StepRange():
            raise InputError(
                f"there is no step {self.first:,}: the {name} takes "
                f"{format_count(step_count, 'step')}, "
                "and its result is “end”"
            )
        positions = range(min(self.first - 1, step_count), min(self.last, step_count + 1))
        if len(positions) > MAX_SLIDES:
            raise TooLargeError(
                f"that is more than {MAX_SLIDES} steps of the {name}; choose a range such as "
                f"{self.first}-{self.first + 49}"
            )
        return positions


def format_explanation(explanation: Explanation) -> list[Paragraph]:
    lines = [
        Paragraph(
            ("= " if i else "", Term(word), "  by " if i else "  ", *reason), "faint", 0.85, 0.3
        )
        for i, (word, reason) in enumerate(explanation.proof)
    ]
    return [create_heading(explanation.title), Paragraph(explanation.text, space_above=0.2), *lines]


def _format_title(run: Run, position: int, with_total: bool) -> str:
    name = STRUCTURE_NAMES[run.graph.method]
    if run.is_complete and position == len(run.log):
        return f"{name}: the result of {format_count(position, 'step')}"
    title = f"{name}: step {position + 1:,}"
    return f"{title} of {len(run.log):,}" if with_total else title


def describe_algorithm(settings: Settings) -> str:
    """Return the name of the algorithm with the resolved `settings`, and its parameters."""
    parts = [f"score {settings.heuristic}"] if settings.uses_scores else ["no score"]
    if settings.algorithm in (None, "paper"):
        name = "Blue-fringe"
        parts += [f"{settings.order} order"] if settings.order != "paper" else []
        parts += ["Alergia test"] if settings.alergia else []
    else:
        name, parts = ALGORITHMS[settings.algorithm].title, []
    return ", ".join(filter(None, [name, *parts, settings.format_parameters()]))


def find_cited_traces(sample: Sample, texts: Iterable[str]) -> set[int]:
    """Return the indices of the traces whose line numbers `texts` cite."""
    lines = [int(line) for text in texts for line in re.findall(r"\bline (\d{1,9})\b", text)]
    return set(np.flatnonzero(np.isin(sample.lines, lines)).tolist())


def build_trace_table(sample: Sample, cited: set[int]) -> TableBlock:
    """Return the table of the first traces, and of those with the indices `cited`."""
    spell = get_aliases(sample.alphabet).spell
    rows = [
        SlideTableRow(
            (
                str(sample.lines[trace]),
                LABEL_SYMBOLS[Label(int(sample.labels[trace]))],
                elide_text(spell(sample.word(trace), use_powers=False)),
            ),
            trace in cited,
        )
        for trace in sorted(cited.union(range(min(len(sample), MAX_TABLE_ROWS))))
    ]
    return TableBlock(("Line", "", "Trace"), rows, len(sample))


def _build_candidate_blocks(run: Run, frame: RunFrame) -> list[SlideBlock]:
    """Return the table of the next step's trials, or nothing at the end of the run."""
    step, candidates = frame.next_step, frame.candidates
    if not (step and candidates):
        return []
    count = len(candidates.red)
    winners = np.flatnonzero(candidates.red == step.red).tolist()
    indices = sorted({*range(min(count, MAX_TABLE_ROWS)), *winners})
    rows = [SlideTableRow(*build_candidate_row(run.graph, frame, index)) for index in indices]
    blue = Term(run.graph.spell(step.blue))
    heading = Paragraph(("Blue ", blue, f", tried on {format_count(count, 'red state')}"))
    return [TextBlock([heading]), TableBlock(CANDIDATE_HEADERS, rows, count)]


class RunPictureBuilder:
    """A picture builder with a private stepper, so that the window's cursor does not move."""

    def __init__(
        self, run: Run, layout_engine: LayoutEngine, options: DisplayOptions | None
    ) -> None:
        self.run, self.options = run, options or DisplayOptions()
        self.layout_engine = layout_engine
        self.stepper = Stepper(run)
        self.scene = RunScene(self.stepper, layout_engine)
        self._aliases = get_aliases(run.graph.alphabet).legend

    def _build_frame(self, position: int, viewport: Viewport) -> RunFrame:
        checkpoint()
        self.stepper.go_to_step(position)
        return self.scene.build_frame(viewport, self.options)

    def build_figure(self, position: int, viewport: Viewport) -> Figure:
        """Draw the graph after `position` steps; a small one in full, and without highlights."""
        self.stepper.go_to_step(position)
        draw_all = viewport.draw_all or self.stepper.learner.states_left <= MAX_FULL_GRAPH_STATES
        figure = self._build_frame(position, replace(viewport, draw_all=draw_all)).figure
        return replace(figure, highlights=Highlights(), connectors=())

    def build_panel(self, step: int | None) -> FigurePanel:
        """Draw the whole graph at `step`, or the initial graph without highlights if None."""
        position, title = 0, STRUCTURE_NAMES[self.run.graph.method]
        if step is not None:
            (position,) = StepRange(step, step).resolve_positions(self.run)
            title = _format_title(self.run, position, False)
        self.stepper.go_to_step(position)
        graph = self.scene.build_whole_graph(FIGURE_VIEWPORT, self.options, step is not None)
        return FigurePanel(graph, title, aliases=self._aliases)

    def iter_slides(self, positions: range) -> Iterator[Picture]:
        run, complete = self.run, self.run.is_complete
        source = Term(Path(run.graph.sample.source).name or "The sample")
        for position in positions:
            frame = self._build_frame(position, SLIDE_VIEWPORT)
            explanations = frame.explanations
            if frame.next_step is None and run.graph.method == "interfix":
                explanations = [
                    *explanations,
                    Explanation("Verdict", describe_verdict(run.get_model())),
                ]
            caption = [
                paragraph
                for explanation in explanations
                for paragraph in format_explanation(explanation)
            ]
            labels = [
                item.label
                for items in (frame.figure.diagram.nodes, frame.figure.diagram.arrows)
                for item in items
            ]
            texts = (text for part in caption for text in part.text if not isinstance(text, Term))
            traces = build_trace_table(run.graph.sample, find_cited_traces(run.graph.sample, texts))
            labels += [row.cells[-1] for row in traces.rows]
            if aliases := filter_used_aliases(self._aliases, labels):
                caption.append(Paragraph(("; ".join(format_legend(aliases)),), "faint", 0.75))
            white_count = frame.states_left - frame.red_count - frame.blue_count
            counts = f"{frame.red_count:,} red, {frame.blue_count:,} blue, {white_count:,} white"
            subtitle = describe_algorithm(run.settings), counts
            legend = compute_figure_legend(frame.figure)
            figure = PictureBlock(compose_panels([FigurePanel(frame.figure)]))
            columns = [
                BlockColumn([TextBlock([Paragraph((source,))]), traces]),
                BlockColumn([figure, LegendBlock(legend)]),
                BlockColumn([*_build_candidate_blocks(run, frame), TextBlock(caption)]),
            ]
            title = _format_title(run, position, complete)
            yield build_slide(title, subtitle, BlockRow(columns, SLIDE_COLUMN_WIDTHS))


def build_run_slides(
    runs: Sequence[Run],
    steps: StepRange,
    layout_engine: LayoutEngine,
    options: DisplayOptions | None,
) -> list[Picture]:
    """Return the slides of each of `runs` in order. Validate `steps` before drawing any."""
    ranges = [steps.resolve_positions(run) for run in runs]
    for run in runs:
        if not run.is_large:
            run.extend_log(NO_STEP_LIMIT)  # the titles show the total step count
    return [
        picture
        for run, positions in zip(runs, ranges, strict=True)
        for picture in RunPictureBuilder(run, layout_engine, options).iter_slides(positions)
    ]
