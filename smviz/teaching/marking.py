"""Validation of a student's steps, by replaying them on a learner."""

from dataclasses import dataclass
from typing import Literal, Unpack

from smviz.core.arguments import require_type
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.core.word_graph import WordGraph
from smviz.debugging.proof import explain_clash
from smviz.learning.blue_fringe.compiler import MIN_COMPILED_STATES
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Override
from smviz.learning.blue_fringe.settings import Settings, SettingsKeywords, combine_settings
from smviz.learning.blue_fringe.trial import Outcome, candidates, try_pair
from smviz.narration.sentences import describe_trial, format_state
from smviz.teaching.step_parser import ParsedStep, parse_steps

MAX_LISTED_ITEMS = 8
MarkingVerdict = Literal["correct", "legal", "unfinished", "illegal", "unreadable"]


@dataclass(frozen=True)
class Marking:
    """The result of checking a student's steps.

    Attributes
    ----------
    verdict
        "correct", "unfinished", "illegal", "unreadable", or "legal" for a finished run of legal
        steps that differs from the heuristic's.
    legal_steps
        The number of steps before the first illegal or unreadable one.
    line
        The line number of the first illegal or unreadable step, or None.
    reason
        The explanation of `verdict`.
    departure
        A description of the first legal step that differs from the heuristic's choice.
    """

    verdict: MarkingVerdict

    legal_steps: int
    line: int | None

    reason: Sentence
    departure: Sentence = ()

    def __str__(self) -> str:
        return "\n".join("".join(part) for part in (self.reason, self.departure) if part)


def format_step(blue: str, red: str | None) -> Sentence:
    return ("promote ", Term(blue)) if red is None else ("merge ", Term(blue), " into ", Term(red))


def _list_states_by_colour(learner: Learner, colour: Literal["red", "blue"]) -> Sentence:
    states = [
        q
        for q in sorted(learner.get_live_states().names.tolist())
        if getattr(learner.get_state(q), colour)
    ]
    terms = format_list(
        [format_state(learner, q) for q in states[:MAX_LISTED_ITEMS]], total=len(states)
    )
    return f" The {colour} state{'s are' if len(states) > 1 else ' is'} ", *terms, "."


def _format_state_name(learner: Learner, state: int) -> Sentence:
    """Return the name that the student gave `state`, plus its current name if that differs."""
    given_name, name = Term(learner.graph.spell(state)), format_state(learner, state)
    return (given_name,) if given_name == name else (given_name, " (now part of ", name, ")")


def _describe_illegal_step(learner: Learner, blue: int, red: int | None) -> Sentence:
    """Return why merging `blue` into `red` (None: promoting it) is illegal, or () if it is not."""
    if learner.finished:
        return ("no blue state is left, so the run is over.",)
    if red is not None and learner.get_name(red) == learner.get_name(blue):
        return (
            *_format_state_name(learner, blue),
            " and ",
            *_format_state_name(learner, red),
            " are one state already.",
        )
    if not (state := learner.get_state(blue)).blue:
        reason = (
            " is red already." if state.red else " is not blue: no red state has an edge to it."
        )
        return *_format_state_name(learner, blue), reason, *_list_states_by_colour(learner, "blue")
    if red is None:
        table = candidates(learner, blue)
        for compatible_red in table.red[table.outcome == Outcome.COMPATIBLE][:1].tolist():
            merge = " can merge into ", format_state(learner, compatible_red)
            return (
                *_format_state_name(learner, blue),
                *merge,
                ", and only a state that cannot is promoted.",
            )
        return ()
    if not learner.get_state(red).red:
        return (
            *_format_state_name(learner, red),
            " is not red.",
            *_list_states_by_colour(learner, "red"),
        )
    trial = try_pair(learner, red, blue)
    if trial.outcome == Outcome.COMPATIBLE:
        return ()
    conflict = explain_clash(learner, trial) if trial.outcome == Outcome.LABEL_CLASH else None
    return describe_trial(learner, trial, conflict)


def _apply_parsed_step(learner: Learner, parsed_step: ParsedStep) -> Sentence:
    """Apply `parsed_step` and return (), or return why it is illegal.

    The two states of a merge may be given in either order.
    """
    graph = learner.graph
    for word in parsed_step.words:
        if graph.state(word) < 0:
            kind = "prefix" if graph.method == "prefix" else "factor"
            return Term(graph.alphabet.spell(word)), f" is no state: no trace has it as a {kind}."
    blue, *reds = sorted(
        map(graph.state, parsed_step.words), key=lambda q: learner.get_state(q).red
    )
    red = reds[0] if reds else None
    if error := _describe_illegal_step(learner, blue, red):
        return error
    number, blue = learner.position + 1, learner.get_name(blue)
    if red is None:
        learner.overrides += (Override(number, "promote", blue),)
    else:
        learner.overrides += (Override(number, "merge", blue, learner.get_name(red)),)
    learner.seek(number)
    return ()


def check_steps(
    graph: WordGraph,
    text: str,
    settings: Settings | None = None,
    **keywords: Unpack[SettingsKeywords],
) -> Marking:
    """Check a student's steps by taking them, up to the first that is illegal.

    A legal step merges a blue state into a compatible red one, or promotes one that has none.

    Parameters
    ----------
    graph
        The result of `build_graph`, or a worksheet's `graph`.
    text
        The steps, such as "promote a", one on each line.
    settings, **keywords
        Either a `Settings`, or `heuristic`, `check`, `order` and `alergia`, as in `learn`.

    Returns
    -------
    Marking

    Raises
    ------
    InputError
        If `text` has no step, or `graph` is past the limit.
    TypeError
        If an argument has another type, or the settings are given in both forms.
    """
    require_type("graph", graph, WordGraph, "call build_graph(traces) first")
    require_type("text", text, str)
    settings = combine_settings(settings, **keywords)
    if len(graph) >= MIN_COMPILED_STATES:
        raise TooLargeError(
            f"the graph has {len(graph):,} states; steps by hand are checked on fewer than "
            f"{MIN_COMPILED_STATES:,}",
            graph.sample.source,
        )
    student, reference = Learner(graph, settings), Learner(graph, settings)
    departure: Sentence = ()
    for number, parsed_step in enumerate(parse_steps(text, graph.alphabet), 1):
        checkpoint()
        step_prefix = (
            f"Step {number}, on line {parsed_step.line} (",
            Term(parsed_step.text[:80]),
            "),",
        )
        if not parsed_step.words:
            symbols = format_list(
                [Term(symbol) for symbol in graph.alphabet.display_symbols[:MAX_LISTED_ITEMS]]
            )
            advice = " cannot be read. Write “promote u” or “merge u into v”, with λ or words over "
            reason = *step_prefix, advice, *symbols, "."
            return Marking("unreadable", number - 1, parsed_step.line, reason, departure)
        if error := _apply_parsed_step(student, parsed_step):
            reason = *step_prefix, " is illegal: ", *error
            return Marking("illegal", number - 1, parsed_step.line, reason, departure)
        if (
            not departure
            and (expected_step := reference.seek(number).step(number))[:2]
            != student.step(number)[:2]
        ):
            red = None if expected_step.red is None else graph.spell(expected_step.red)
            choice = format_step(graph.spell(expected_step.blue), red)
            departure = *step_prefix, " is legal, but the rule chooses to ", *choice, "."
    steps = format_count(student.position, "step")
    if student.finished:
        states = format_count(student.states_left, "state")
        summary = f"{steps}, all legal, and the run ends with {states}."
        reason = (summary if departure else f"Correct: {summary}",)
        return Marking(
            "legal" if departure else "correct", student.position, None, reason, departure
        )
    if not student.position:
        raise InputError("there is no step to check")
    reason = (
        f"{steps}, all legal, but the run is not over.",
        *_list_states_by_colour(student, "blue"),
    )
    return Marking("unfinished", student.position, None, reason, departure)
