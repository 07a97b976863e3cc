"""Prompts and feedback for the mode in which the user predicts each step."""

from dataclasses import replace

from smviz.core.sentence import Sentence
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import Step, format_score
from smviz.learning.blue_fringe.settings import HEURISTICS
from smviz.learning.blue_fringe.trial import Candidates, Outcome, Trial, try_pair
from smviz.narration.explanation import Explanation
from smviz.narration.sentences import format_state
from smviz.narration.step_explanations import describe_tie_break, explain_decision, explain_trial
from smviz.viewmodels.frame import Prediction


def explain_prompt(learner: Learner, blue: int) -> list[Explanation]:
    settings = learner.settings
    question = "Does ", format_state(learner, blue), " merge with a red state, or is it promoted? "
    instructions = "Click a red state or its row, or press its number."
    rule = "A trial fails if it joins an accepting with a rejecting state, or two red states"
    rule += ", or if the Alergia test rejects it. " if settings.alergia else ". "
    if settings.uses_scores:
        score = HEURISTICS.get(str(settings.heuristic), f"what {settings.heuristic} returns")
        rule += f"The best score wins: {score}. A tie goes to the higher row."
    else:
        rule += "Of those that pass, the highest row wins."
    return [
        Explanation("Your prediction", (*question, instructions)),
        Explanation("The rules", (rule,)),
    ]


def evaluate_prediction(
    learner: Learner, step: Step, candidates: Candidates, prediction: Prediction
) -> tuple[list[Explanation], Trial | None]:
    """Compare `prediction` with `step`; return the explanations and any refuting trial."""
    blue = format_state(learner, step.blue)
    decision = explain_decision(learner, step, candidates)
    actual = [replace(decision, title=f"What happens: {decision.title.lower()}")]
    if step.red is not None:
        winner = explain_trial(learner, try_pair(learner, step.red, step.blue), "", None)
        actual.append(replace(winner, title=""))
    if prediction.red == step.red:
        return [replace(decision, title="✓ Your prediction is right"), *actual[1:]], None
    if prediction.red is None:
        assert step.red is not None
        rule = "A state is promoted only when every trial fails, and that of "
        text: Sentence = rule, blue, " with ", format_state(learner, step.red), " passes."
        return [Explanation("✕ It is not promoted", text), *actual], None
    trial = try_pair(learner, prediction.red, step.blue)
    red = format_state(learner, prediction.red)
    trial_explanation = explain_trial(learner, trial, "", None)
    if trial.outcome != Outcome.COMPATIBLE:
        return [replace(trial_explanation, title=f"✕ The merge with {red} fails"), *actual], trial
    text = *trial_explanation.text, " ", *_explain_losing_trial(learner, step, trial)
    return [Explanation(f"✕ The merge with {red} is legal, but loses", text), *actual], None


def _explain_losing_trial(learner: Learner, step: Step, trial: Trial) -> Sentence:
    if step.red is None or learner.is_overridden(learner.position + 1):
        return ("But an override decides this step.",)
    winner = format_state(learner, step.red)
    if not learner.settings.uses_scores:
        return "No score counts here, and the ", describe_tie_break(learner), " wins: ", winner, "."
    if learner.has_scores and trial.score == step.score:
        return "So does ", winner, f", and a tie goes to the {describe_tie_break(learner)}."
    return "But ", winner, f" scores {format_score(step.score)}."
