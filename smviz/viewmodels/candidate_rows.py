"""The rows of a step's candidate table, for the window and for slides."""

from typing import NamedTuple

from smviz.core.word_graph import WordGraph
from smviz.drawing.aliases import get_aliases
from smviz.drawing.text import abbreviate_texts
from smviz.learning.blue_fringe.log import format_score
from smviz.learning.blue_fringe.trial import Candidates, Outcome
from smviz.viewmodels.frame import RunFrame

CANDIDATE_HEADERS = "Red", "Trial"
MAX_CONFLICT_WORD_LENGTH = 24  # the explanation of the trial has longer words
_CONFLICTS = {
    Outcome.LABEL_CLASH: "label conflict",
    Outcome.TWO_REDS: "two reds",
    Outcome.ALERGIA: "Alergia",
    Outcome.FORBIDDEN: "forbidden",
}


class CandidateRow(NamedTuple):
    cells: tuple[str, str]
    is_highlighted: bool = False
    is_dimmed: bool = False


def spell_state(graph: WordGraph, state: int) -> str:
    """Return the word of `state` with the aliases of long symbols, as the drawings have them."""
    return get_aliases(graph.alphabet).spell(graph.get_word(state), use_powers=False)


def describe_outcome(
    graph: WordGraph, candidates: Candidates, i: int, shows_score: bool, is_merged: bool = False
) -> str:
    """Return the outcome of trial `i` of `candidates` in a few words."""
    outcome, score = Outcome(candidates.outcome[i]), candidates.score[i]
    if outcome == Outcome.COMPATIBLE:
        text = "✓ merged" if is_merged else "compatible"
        return f"{text}, score {format_score(score)}" if shows_score else text
    if outcome == Outcome.REFUSED:
        return "✕ refused by the heuristic"
    if outcome == Outcome.LOW_SCORE:
        return f"✕ score {format_score(score)} is too low"
    if outcome == Outcome.SINK:
        return "✕ not a sink"
    states = candidates.conflict_first[i], candidates.conflict_second[i]
    words = [spell_state(graph, int(state)) for state in states]
    abbreviations = abbreviate_texts(words, MAX_CONFLICT_WORD_LENGTH)
    return f"✕ {_CONFLICTS[outcome]}: {', '.join(abbreviations[word] for word in words)}"


def build_candidate_row(graph: WordGraph, frame: RunFrame, i: int) -> CandidateRow:
    assert frame.candidates and frame.next_step
    red, is_dimmed = int(frame.candidates.red[i]), bool(frame.candidates.outcome[i])
    is_merged = red == frame.next_step.red and not is_dimmed
    text = describe_outcome(graph, frame.candidates, i, frame.scores_known, is_merged)
    return CandidateRow((spell_state(graph, red), text), is_merged, is_dimmed)
