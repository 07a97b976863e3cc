"""Immutable snapshots of a run, with everything that the window displays for one cursor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Word
from smviz.core.arrays import Bools, Ints
from smviz.core.sample import Sample, Trace
from smviz.drawing.figure import Figure
from smviz.drawing.run_map.colouring import ColourMode
from smviz.drawing.run_map.run_map import RunMap
from smviz.learning.blue_fringe.log import Override, Step
from smviz.learning.blue_fringe.score_matrix import ScoreMatrix
from smviz.learning.blue_fringe.trial import Candidates
from smviz.learning.model import Model
from smviz.narration.explanation import Explanation
from smviz.narration.step_explanations import summarize_result


class RunCursor(NamedTuple):
    """A position in a run: the completed step count, and a trial and pair of the next step.

    If `trial` is None, the next step is shown as a whole; likewise `pair` for the trial.
    """

    step: int = 0
    trial: int | None = None
    pair: int | None = None


class WordSelection(NamedTuple):
    word: Word
    trace: int | None = None
    """The index of the trace whose flow is shown, if the word was selected as a trace."""

    @classmethod
    def from_symbols(
        cls, symbols: Sequence[str] | None, sample: Sample, as_trace: bool = False
    ) -> "WordSelection | None":
        """Return the selection of `symbols`, or None if one is not in the alphabet of `sample`."""
        if symbols is None or not set(symbols) <= sample.alphabet.index.keys():
            return None
        word = sample.alphabet.encode_word(symbols)
        return cls(word, sample.find_trace(word) if as_trace else None)


class RunView(NamedTuple):
    """How a pane shows its run."""

    is_focused: bool = False
    """Whether to draw an excerpt around the step instead of the whole graph."""
    colour_mode: ColourMode = "state"
    search_result: Automaton | None = None
    """The language for the colour mode "search"."""
    context_states: tuple[int, ...] = ()
    """Graph states that an excerpt must show first, so that two compared runs get the same one."""


class CodeLocation(NamedTuple):
    """The name of a pseudocode line and the values of the variables B and R."""

    line: str = ""
    blue: int | None = None
    red: int | None = None


class Prediction(NamedTuple):
    red: int | None
    """The predicted merge target, or None for a promotion."""


class PredictionPrompt(NamedTuple):
    """The information about the next step that is shown before the user predicts it."""

    blue: int
    red_states: Ints


@dataclass(frozen=True)
class FigureTransition:
    """The correspondence between the node keys of the previous figure and the current one."""

    destinations: Mapping[int, int] = field(default_factory=dict)
    origins: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class RunFrame:
    cursor: RunCursor
    next_step: Step | None
    """None at the end of the run, after a heuristic error, or while `prompt` is set."""
    candidates: Candidates | None
    explanations: list[Explanation]
    red_count: int
    blue_count: int
    states_left: int
    figure: Figure
    """Only the highlights, if `graph_map` is set."""
    focus_node: int | None
    """The key of the node to scroll into view."""
    transition: FigureTransition
    traces_in_selection: Bools | None
    """A mask of the traces that end in the selected state."""
    scores_known: bool
    available_overrides: Mapping[str, Override]
    missing_traces: tuple[Trace, ...]
    """The two traces that would prevent the next merge, if it contradicts the target."""
    code_location: CodeLocation = field(default_factory=CodeLocation)
    prompt: PredictionPrompt | None = None
    prediction: Prediction | None = None
    """The user's prediction for the next step."""
    prediction_score: tuple[int, int] = 0, 0
    """The number of correct predictions and the total number of predictions."""
    graph_map: RunMap | None = None
    """The whole graph, if it is shown as a map instead of `figure`."""
    result: Model | None = None
    """The learned model, if the frame shows the end of the run."""
    score_matrix: ScoreMatrix | None = None
    """The trials of the blue states, if they all compete for the next step."""

    @property
    def summary(self) -> str:
        if self.result:
            return summarize_result(self.result)
        white_count = self.states_left - self.red_count - self.blue_count
        return f"{self.red_count:,} red, {self.blue_count:,} blue, {white_count:,} white"
