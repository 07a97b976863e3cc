"""An explanation of the step at which two runs decide differently."""

from typing import NamedTuple

import numpy as np

from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe.log import Step, format_score, get_score_elements
from smviz.learning.blue_fringe.trial import Candidates, Outcome, find_step_score

_REJECTIONS = {
    Outcome.LABEL_CLASH: "would join an accepted and a rejected word",
    Outcome.TWO_REDS: "would join two red states",
    Outcome.ALERGIA: "fails its Alergia test",
    Outcome.FORBIDDEN: "is forbidden by your override",
    Outcome.REFUSED: "is refused by its heuristic",
    Outcome.LOW_SCORE: "scores below its minimum",
    Outcome.SINK: "would join a sink and a state that is none",
}


class Decision(NamedTuple):
    """The next step of the run `name`, with the trials that led to it."""

    name: str
    graph: WordGraph
    step: Step
    candidates: Candidates
    has_scores: bool
    is_overridden: bool

    @property
    def score(self) -> float:
        return find_step_score(self.candidates, self.step)

    @property
    def words(self) -> tuple[str, str | None]:
        """The spelling of the blue state, and that of the red one unless it is a promotion."""
        red = self.step.red
        return self.graph.spell(self.step.blue), None if red is None else self.graph.spell(red)


def _describe_action(decision: Decision, subject: str) -> str:
    red = decision.words[1]
    if red is None:
        return f"{decision.name} promotes {subject}"
    score = f" (score {format_score(decision.score)})" if decision.has_scores else ""
    return f"{decision.name} merges {subject} into {red}{score}"


def _describe_alternative(decision: Decision, other: Decision) -> str:
    """Return why `decision` is not the merge of `other`, as a clause that follows its action."""
    if decision.is_overridden:
        return ", by your override"
    if other.step.red is None:
        return ""
    red = other.words[1]
    symbols = other.graph.alphabet.decode_word(other.graph.get_word(other.step.red))
    rows = np.flatnonzero(decision.candidates.red == decision.graph.state(symbols))
    if len(rows) == 0:
        return f"; {red} is not one of its red states"
    outcome, score = (
        Outcome(decision.candidates.outcome[rows[0]]),
        decision.candidates.score[rows[0]],
    )
    if outcome != Outcome.COMPATIBLE:
        return f"; merging it into {red} {_REJECTIONS[outcome]}"
    if decision.has_scores and get_score_elements(score) != get_score_elements(decision.score):
        return f"; {red} scores {format_score(score)} there"
    return f"; {red} is compatible too, but loses the tie-break"


def describe_decisions(first: Decision, second: Decision) -> str:
    """Explain how the two decisions differ, or return "" if they are the same."""
    if first.words == second.words:
        return ""
    if first.words[0] != second.words[0]:
        actions = (_describe_action(decision, decision.words[0]) for decision in (first, second))
        return f"They take different blue states: {', and '.join(actions)}."
    reasons = (
        f"{_describe_action(decision, 'it')}{_describe_alternative(decision, other)}."
        for decision, other in ((first, second), (second, first))
    )
    return f"They differ on the blue state {first.words[0]}. {' '.join(reasons)}"
