"""The scene that builds the frames of a run."""

from smviz.core.arrays import Ints
from smviz.debugging.target import Grader, TargetLanguage
from smviz.drawing.excerpt import MAX_FULL_GRAPH_STATES, ExcerptBuilder, Viewport, build_diagram
from smviz.drawing.figure import Connector, Figure, Highlights
from smviz.drawing.highlights import highlight_flow, highlight_trial
from smviz.drawing.layout import LayoutEngine
from smviz.drawing.run_map.colouring import CLASS_PAINTS
from smviz.drawing.run_map.layout import MAX_SMALL_GRAPH_STATES
from smviz.drawing.run_map.run_map import RunMap
from smviz.drawing.sources import DisplayOptions, RunSource
from smviz.learning.blue_fringe.trial import Trial, try_pair
from smviz.learning.model import Model
from smviz.narration.explanation import Explanation
from smviz.narration.step_explanations import (
    explain_heuristic_error,
    explain_run_end,
    explain_step,
    explain_trial,
)
from smviz.narration.target_verdicts import (
    TargetVerdict,
    explain_pair_grade,
    explain_step_grade,
    explain_word_equality,
)
from smviz.viewmodels.frame import (
    FigureTransition,
    PredictionPrompt,
    RunFrame,
    RunView,
    WordSelection,
)
from smviz.viewmodels.prediction import evaluate_prediction, explain_prompt
from smviz.viewmodels.pseudocode import find_code_location
from smviz.viewmodels.run_map_builder import NO_UNIONS, RunMapBuilder
from smviz.viewmodels.stepper import Stepper

MAX_REVERSE_ANIMATION_STATES = 200_000  # backward steps are animated only up to this state count
MAX_WHOLE_FIGURE_ARROWS = 200  # a denser graph is a map: its layout would be slow and unreadable
WHOLE_VIEW = RunView()
FLOW_PREFIX_COUNT = 4  # prefixes of a selected trace that an excerpt must show


class RunScene:
    """A builder of frames for the cursor of `stepper`. Use it only on the stepper's thread."""

    def __init__(self, stepper: Stepper, layout_engine: LayoutEngine) -> None:
        self.stepper, self.excerpt_builder = stepper, ExcerptBuilder(layout_engine)
        self._map_builder = RunMapBuilder(stepper.run.graph)
        self._drawn_states: list[int] = []
        self._representatives: Ints | None = None
        self._selection: WordSelection | None = None
        self._selection_cursor = stepper.cursor
        self._grader: tuple[TargetLanguage, Grader] | None = None
        self._final_model: Model | None = None

    def expand_stub(self, state: int, options: DisplayOptions) -> None:
        learner = self.stepper.learner
        self.excerpt_builder.expand_stub(RunSource(learner, options), learner.get_name(state))

    def build_whole_graph(
        self,
        viewport: Viewport,
        options: DisplayOptions,
        highlight_step: bool = True,
        view: RunView = WHOLE_VIEW,
        target: TargetLanguage | None = None,
    ) -> Figure | RunMap:
        """Return the whole graph at the cursor for an export: a figure if it is small, or a map."""
        highlights, trial = Highlights(), self.stepper.get_trial()
        if highlight_step:
            self._highlight_step(highlights, trial)
        if figure := self._build_figure(viewport, options, view, [0], highlights):
            return figure
        graph = self.stepper.run.graph
        builder = RunMapBuilder(graph, is_compact=len(graph) <= MAX_SMALL_GRAPH_STATES)
        return self._build_map(builder, highlights, trial, options, view, target)

    def _build_map(
        self,
        builder: RunMapBuilder,
        highlights: Highlights,
        trial: Trial | None,
        options: DisplayOptions,
        view: RunView,
        target: TargetLanguage | None,
    ) -> RunMap:
        stepper, unions = self.stepper, NO_UNIONS
        learner, pair_index = stepper.learner, stepper.cursor.pair
        if highlights.connectors:
            trial = trial or try_pair(learner, *highlights.connectors[0][:2])
            unions = trial.joined[:-1] if trial.has_conflict else trial.joined
            unions = unions if pair_index is None else unions[: pair_index + 1]
        mode = view.colour_mode
        if (mode == "target" and not target) or (mode == "search" and not view.search_result):
            mode = "state"
        if mode == "state" and learner.finished:  # every state is red
            mode = "class" if learner.red_count <= len(CLASS_PAINTS) else "frequency"
        language = target.automaton if target else None
        # In prediction mode, a verdict on the fold would look like a grade for the prediction.
        grades_fold = stepper.predictions is None and not (trial and trial.has_conflict)
        return builder.build_map(
            learner, highlights, options, mode, unions, language, view.search_result, grades_fold
        )

    def _build_figure(
        self,
        viewport: Viewport,
        options: DisplayOptions,
        view: RunView | None,
        required_states: list[int],
        highlights: Highlights,
    ) -> Figure | None:
        """Return the figure of `view`, or None if `view` needs a map."""
        learner, builder = self.stepper.learner, self.excerpt_builder
        context_states = [learner.get_name(state) for state in view.context_states] if view else []
        source = RunSource(learner, options, is_neutral=view is not None and learner.finished)
        builder.set_cache_key(viewport, options, self.stepper.predictions is None, context_states)
        if view is None or view.is_focused:
            builder.visible_states = [learner.get_name(state) for state in builder.visible_states]
            states = [*context_states, *required_states]
            figure = builder.build_figure(source, states, highlights, viewport)
        else:
            if view.colour_mode != "state" or len(source) > MAX_FULL_GRAPH_STATES:
                return None
            diagram = build_diagram(source, source.iter_states())
            if len(diagram.arrows) > MAX_WHOLE_FIGURE_ARROWS:
                return None
            figure = builder.build_whole_figure(diagram, highlights, viewport)
        if highlights.edge_flows is not None and options.frequencies:
            source = RunSource(learner, options, highlights.edge_flows)
            arrows = build_diagram(source, figure.layout.boxes).arrows
            highlights.arrow_labels.update({(a.source, a.target): a.label for a in arrows})
        return figure

    def build_frame(
        self,
        viewport: Viewport,
        options: DisplayOptions,
        selection: WordSelection | None = None,
        target: TargetLanguage | None = None,
        highlight_step: bool = True,
        view: RunView | None = None,
    ) -> RunFrame:
        """Return the frame at the cursor. Without `view`, it is the figure that fits `viewport`."""
        stepper = self.stepper
        highlights = Highlights()
        next_step, candidates = stepper.get_next_step(), stepper.get_candidates()
        learner = stepper.learner
        if selection != self._selection:
            self._selection, self._selection_cursor = selection, stepper.cursor
        selected_states = self._highlight_selection(highlights, selection)
        trial, predictions = stepper.get_trial(), stepper.predictions
        prompt = (
            PredictionPrompt(next_step.blue, candidates.red)
            if next_step and candidates and stepper.is_awaiting_prediction
            else None
        )
        explanations, required_states = self._highlight_step(
            highlights if highlight_step else Highlights(), trial
        )
        # In prediction mode, the target's verdict would look like a grade for the prediction.
        verdict = (
            self._get_target_verdict(target, trial) if target and predictions is None else None
        )
        if verdict:
            explanations.insert(1, verdict.explanation)
        # The excerpt follows the selection until the cursor moves.
        if (
            selected_states
            and self._selection_cursor == stepper.cursor
            and not stepper.probe_states
        ):
            required_states = selected_states

        figure = self._build_figure(viewport, options, view, required_states, highlights)
        graph_map = None
        if figure is None:
            assert view
            figure = Figure(highlights=highlights)
            graph_map = self._build_map(self._map_builder, highlights, trial, options, view, target)
        drawn_states = [node.key for node in figure.diagram.nodes]
        return RunFrame(
            stepper.cursor,
            None if prompt else next_step,
            None if prompt else candidates,
            explanations,
            learner.red_count,
            learner.blue_count,
            learner.states_left,
            figure,
            required_states[0] if selected_states or next_step else None,
            self._compute_transition(drawn_states),
            learner.get_names(learner.graph.trace_states) == highlights.selected
            if selected_states
            else None,
            learner.has_scores,
            stepper.get_available_overrides(),
            verdict.missing_traces if verdict else (),
            find_code_location(stepper, trial),
            prompt,
            predictions.get(stepper.cursor.step) if predictions else None,
            stepper.count_predictions(),
            graph_map,
            self._final_model if learner.finished and trial is None else None,
            stepper.get_score_matrix() if view else None,
        )

    def _get_target_verdict(
        self, target: TargetLanguage, trial: Trial | None
    ) -> TargetVerdict | None:
        stepper = self.stepper
        if self._grader is None or self._grader[0] is not target:
            self._grader = target, Grader(target.automaton, stepper.run.graph)
        if trial is None:
            return (
                explain_step_grade(stepper.learner, self._grader[1])
                if stepper.get_next_step()
                else None
            )
        if len(trial) == 0:
            return None
        return explain_pair_grade(stepper.learner, self._grader[1], *trial.get_pair(0)[:2])

    def _highlight_selection(
        self, highlights: Highlights, selection: WordSelection | None
    ) -> list[int]:
        highlights.selected = self.stepper.find_state(selection.word) if selection else None
        if selection is None or highlights.selected is None:
            return []
        if selection.trace is None:
            return [highlights.selected]
        prefixes = highlight_flow(highlights, self.stepper.learner, selection.trace)
        return [highlights.selected, *prefixes[:FLOW_PREFIX_COUNT]]

    def _highlight_step(
        self, highlights: Highlights, trial: Trial | None
    ) -> tuple[list[Explanation], list[int]]:
        stepper = self.stepper
        learner, cursor = stepper.learner, stepper.cursor
        next_step, candidates = stepper.get_next_step(), stepper.get_candidates()
        if stepper.probe_states and trial is not None and len(trial) == 0:
            first, second = stepper.probe_words or map(learner.graph.get_word, stepper.probe_states)
            explanation = explain_word_equality(learner, first, second)
            assert explanation
            highlights.nodes[state := learner.get_name(stepper.probe_states[0])] = "trial"
            return [explanation], [state]
        if trial is not None:
            heading = "Your pair"
            if cursor.trial is not None:
                heading = f"Trial {cursor.trial + 1:,} of {learner.red_count:,}"
            required_states = highlight_trial(highlights, learner, trial, cursor.pair)
            highlights.dim_unmarked = True
            return [explain_trial(learner, trial, heading, cursor.pair)], required_states or [0]
        if stepper.error and (next_step is None or candidates is None):
            return [explain_heuristic_error(stepper.error)], [0]
        if next_step is None or candidates is None:
            if self._final_model is None:
                self._final_model = learner.model()
            return [explain_run_end(learner, self._final_model)], [0]
        highlights.nodes[next_step.blue] = "trial"
        required_states = [next_step.blue]
        if stepper.is_awaiting_prediction:
            return explain_prompt(learner, next_step.blue), required_states
        if stepper.predictions and (prediction := stepper.predictions[cursor.step]):
            explanations, refuting_trial = evaluate_prediction(
                learner, next_step, candidates, prediction
            )
            if refuting_trial:
                highlights.dim_unmarked = True
                return explanations, highlight_trial(highlights, learner, refuting_trial, None)
        else:
            explanations = explain_step(learner, next_step, candidates)
        if next_step.red is not None:
            required_states.append(next_step.red)
            highlights.nodes[next_step.red] = "trial"
            highlights.connectors.append(Connector(next_step.red, next_step.blue, "trial", "~"))
        return explanations, required_states

    def _compute_transition(self, drawn_states: list[int]) -> FigureTransition:
        learner, previous_names = self.stepper.learner, self._representatives
        transition = FigureTransition(
            {state: learner.get_name(state) for state in self._drawn_states},
            {}
            if previous_names is None
            else {state: int(previous_names[state]) for state in drawn_states},
        )
        self._drawn_states = drawn_states
        is_animated = drawn_states and len(learner.graph) <= MAX_REVERSE_ANIMATION_STATES
        self._representatives = learner.get_names() if is_animated else None
        return transition
