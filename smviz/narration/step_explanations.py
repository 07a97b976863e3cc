"""Explanations of steps, trials and forced pairs."""

from dataclasses import replace

from smviz.core.errors import InputError
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.debugging.proof import ConflictProof, explain_clash, find_supporting_overrides
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Step, find_sink_steps, format_score, get_score_elements
from smviz.learning.blue_fringe.trial import Candidates, Outcome, Trial, find_step_score, try_pair
from smviz.learning.model import Model
from smviz.narration.explanation import Equality, Explanation
from smviz.narration.sentences import (
    StepLink,
    compare_distributions,
    describe_chain,
    describe_collapse,
    describe_link,
    describe_trial,
    format_state,
)


def summarize_result(model: Model) -> str:
    """Return the kind and size of `model` and, for the interfix graph, its monoid verdict."""
    states = format_count(len(model), "state")
    if not model.has_left_edges:
        return f"a DFA with {states}"
    if model.cayley.verdict.is_monoid:
        return f"a monoid of {format_count(len(model.cayley), 'element')}"
    return f"{states}, not a monoid ({model.cayley.verdict.kind})"


def explain_run_end(learner: Learner, model: Model) -> Explanation:
    """Summarize the finished `learner`, whose result is `model`."""
    before, after = (
        format_count(size, "state") for size in (len(learner.graph), learner.states_left)
    )
    text = f"No blue state is left. {before} became {after}. "
    title = f"Finished: {summarize_result(model)}"
    if model.method == "interfix" and not model.cayley.verdict.is_monoid:
        text += (
            "On a sparse sample, the left and right edges often disagree. "
            "The prefix tree's run gives a DFA, whose language always has a syntactic monoid. "
        )
    return Explanation(title, (text, *(describe_collapse(learner) or ())))


def explain_heuristic_error(error: InputError) -> Explanation:
    text = f"{error}. The steps before this one are kept."
    return Explanation("The heuristic failed", (text,), details=error.details)


def explain_step(learner: Learner, step: Step, candidates: Candidates) -> list[Explanation]:
    """Explain `step` and one rejected trial: the first forbidden one, or else the first."""
    explanations = [explain_decision(learner, step, candidates)]
    forbidden = candidates.red[candidates.outcome == Outcome.FORBIDDEN]
    for red in [*forbidden[:1].tolist(), *candidates.red[candidates.outcome > 0][:1].tolist()][:1]:
        rejection = explain_trial(learner, try_pair(learner, red, step.blue), "", None)
        explanations.append(replace(rejection, title=f"Why not {format_state(learner, red)}?"))
    return explanations


def describe_tie_break(learner: Learner) -> str:
    return "first in shortlex order" if learner.settings.order == "rpni" else "most frequent"


def explain_decision(learner: Learner, step: Step, candidates: Candidates) -> Explanation:
    blue, is_compatible = format_state(learner, step.blue), candidates.outcome == Outcome.COMPATIBLE
    removal = f" This removes {format_count(learner.states_left - step.states_left, 'state')}."
    if learner.is_overridden(learner.position + 1):
        if step.red is None:
            return Explanation("Promote", ("By your override, ", blue, " turns red."))
        red = format_state(learner, step.red)
        return Explanation(
            "Merge", ("By your override, ", blue, " merges into ", red, ".", removal)
        )
    if step.red is None:
        text: Sentence = "No red state is compatible with ", blue, ", so it turns red."
        return Explanation("Promote", (*_describe_blue_choice(learner, step), *text))
    settings = learner.settings
    compatible_count = int(is_compatible.sum())
    step_score = find_step_score(candidates, step)
    scores = list(map(get_score_elements, candidates.score[is_compatible].tolist()))
    tied_count = scores.count(get_score_elements(step_score))
    tie_break, score = describe_tie_break(learner), format_score(step_score)
    if settings.uses_scores and not learner.has_scores:
        reason = f"with a score of {score}"
    elif compatible_count == 1:
        reason = "the only compatible red state"
    elif not settings.uses_scores:
        reason = f"the {tie_break} of {compatible_count:,} compatible red states"
    elif tied_count > 1:
        reason = f"the {tie_break} of {tied_count:,} red states that tie at a score of {score}"
    else:
        reason = f"whose score of {score} is the best of {compatible_count:,} compatible red states"
    text = blue, " merges into ", format_state(learner, step.red), f", {reason}.", removal
    return Explanation("Merge", (*_describe_blue_choice(learner, step), *text))


def _describe_blue_choice(learner: Learner, step: Step) -> Sentence:
    """Return why the next `step` takes its blue state, unless the default order decided that."""
    text: Sentence = ()
    has_alternatives = (
        learner.blue_count > 1 and learner.has_scores and not learner.settings.has_sinks
    )
    if find_sink_steps(learner.log[learner.position : learner.position + 1]).any():
        text += ("Every blue state is a sink, so only the red sinks are candidates. ",)
    if learner.settings.has_priorities and learner.blue_count > 1:
        heuristic, blue = Term(str(learner.settings.heuristic)), format_state(learner, step.blue)
        text += heuristic, " gives ", blue, " the highest priority. "
    elif has_alternatives and step.red is not None and learner.settings.compares_all_blues:
        text += ("No other blue state has a better merge. ",)
    return text


def explain_trial(learner: Learner, trial: Trial, heading: str, pair: int | None) -> Explanation:
    """Explain `trial`, or its chain up to `pair`. The outcome is shown only at the last pair."""
    if pair is not None:
        heading += f", pair {pair + 1:,} of {len(trial):,}"
        if pair < len(trial) - 1:
            return Explanation(heading, (*describe_chain(learner, trial, pair), "."))
    conflict = explain_clash(learner, trial) if trial.outcome == Outcome.LABEL_CLASH else None
    text = describe_trial(learner, trial, conflict)
    if pair and trial.outcome == Outcome.COMPATIBLE:
        text = *describe_chain(learner, trial, pair), ". In all, ", *text
    if conflict and conflict.links is None:
        text += (" The chain of equalities between them is too long to list.",)
    if trial.has_conflict and (steps := find_supporting_overrides(learner, trial, conflict)):
        text += " That rests on ", *format_list([StepLink(step, None, True) for step in steps]), "."
    alergia = trial.outcome == Outcome.ALERGIA
    return Explanation(
        f"{heading}: {'compatible' if trial.outcome == Outcome.COMPATIBLE else 'rejected'}",
        text,
        _build_proof(learner, conflict) if conflict else [],
        compare_distributions(learner, *trial.joined[-1].tolist()) if alergia else None,
    )


def _build_proof(learner: Learner, conflict: ConflictProof) -> list[Equality]:
    if not conflict.links:
        return []
    sample, alphabet = learner.graph.sample, learner.graph.alphabet
    accepts, rejects = sample.lines[list(conflict.traces)]
    start = alphabet.spell(sample.word(conflict.accepted_trace))
    lines = [Equality(start, (f"accepted on line {accepts}",))]
    lines += [Equality(alphabet.spell(k.result), describe_link(learner, k)) for k in conflict.links]
    lines[-1] = Equality(lines[-1].word, (*lines[-1].reason, f"; rejected on line {rejects}"))
    return lines
