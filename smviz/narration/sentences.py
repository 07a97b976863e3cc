"""Sentences that describe trials, proofs and monoid verdicts."""

from typing import NamedTuple

from smviz.core.alphabet import Alphabet
from smviz.core.sample import Label
from smviz.core.sentence import Sentence, Term, format_count
from smviz.debugging.proof import ConflictProof
from smviz.debugging.proof_forest import ProofLink
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import format_score
from smviz.learning.blue_fringe.trial import Outcome, Trial
from smviz.learning.model import Model

MAX_CHAIN_LENGTH = 6  # maximum number of forced pairs that are listed individually

_REFUSAL_REASONS = {
    "k-tails": "the two states have different sequences of at most k events",
    "likelihood": "the p-value of its likelihood ratio is below alpha",
    "aic": "it does not lower the AIC",
    "overlap": "a frequent state would gain a frequent edge",
}


class StepLink(str):
    """Link text that refers to the 1-based `step` and optionally to its trial with `red`."""

    step: int
    red: int | None

    def __new__(cls, step: int, red: int | None = None, overridden: bool = False) -> "StepLink":
        prefix = "your override at " if overridden else ""
        link = super().__new__(cls, f"{prefix}step {step:,}")
        link.step, link.red = step, red
        return link


class EventProbabilities(NamedTuple):
    """The probability of one event, stopping or taking an action, in each of two states."""

    event: str
    first: float
    second: float


class AlergiaComparison(NamedTuple):
    """The frequencies, event probabilities and bound of one Alergia test."""

    names: tuple[str, str]
    counts: tuple[float, float]
    probabilities: list[EventProbabilities]
    bound: float

    @property
    def most_different_event(self) -> EventProbabilities:
        return max(self.probabilities, key=lambda event: abs(event.first - event.second))


def format_frequency(frequency: float) -> str:
    """Format `frequency` with three significant digits, or as an integer from 100 upwards."""
    return f"{frequency:,.0f}" if frequency >= 100 else f"{frequency:.3g}"


def format_action(alphabet: Alphabet, action: int) -> str:
    """Format `action` as ·a for a right edge or a· for a left edge."""
    letter_count = len(alphabet)
    return (
        f"·{alphabet.display_symbols[action]}"
        if action < letter_count
        else f"{alphabet.display_symbols[action - letter_count]}·"
    )


def format_state(learner: Learner, state: int) -> Term:
    return Term(learner.graph.spell(learner.get_name(state)))


def describe_pair(learner: Learner, trial: Trial, index: int) -> Sentence:
    """Describe the pair at `index` of `trial` and the action that forces it."""
    pair, alphabet = trial.get_pair(index), learner.graph.alphabet
    text = format_state(learner, pair.first), " ~ ", format_state(learner, pair.second)
    if pair.forced_by < 0:
        return text
    side, letter = divmod(pair.action, len(alphabet))
    return *text, " (prepend " if side else " (append ", Term(alphabet.display_symbols[letter]), ")"


def describe_chain(learner: Learner, trial: Trial, index: int = -1) -> Sentence:
    """Describe the chain by which the initial pair of `trial` forces the pair at `index`."""
    initial_pair, *forced = trial.get_forcing_chain(index)
    skipped = max(len(forced) - MAX_CHAIN_LENGTH, 0)
    sentence = describe_pair(learner, trial, initial_pair)
    for i, pair in enumerate(forced[skipped:]):
        prefix = (
            f" forces {format_count(skipped, 'pair')} in a row, then " if skipped else " forces "
        )
        sentence += (", then " if i else prefix, *describe_pair(learner, trial, pair))
    return sentence


def find_separating_step(learner: Learner, first: int, second: int) -> StepLink:
    """Return a link to the step that promoted the later of red states `first` and `second`."""
    (_, earlier), (step, _) = sorted(
        (learner.find_promotion_step(red) or 0, red) for red in (first, second)
    )
    return StepLink(step, earlier, learner.is_overridden(step))


def compare_distributions(learner: Learner, first: int, second: int) -> AlergiaComparison:
    """Return the distributions that the Alergia test compares for `first` and `second`."""
    a, b = learner.get_state(first), learner.get_state(second)
    flows = [{action: flow for action, _, flow in learner.get_edges(q)} for q in (first, second)]
    alergia = learner.settings.alergia
    probabilities = [
        EventProbabilities(
            format_action(learner.graph.alphabet, action),
            flows[0].get(action, 0) / a.frequency,
            flows[1].get(action, 0) / b.frequency,
        )
        for action in sorted(flows[0] | flows[1])
    ]
    if alergia and alergia.stopping:
        probabilities.append(
            EventProbabilities("stop", a.stops / a.frequency, b.stops / b.frequency)
        )
    return AlergiaComparison(
        (learner.graph.spell(a.name), learner.graph.spell(b.name)),
        (a.frequency, b.frequency),
        probabilities,
        learner.compute_alergia_bound(a.frequency, b.frequency),
    )


def describe_trial(
    learner: Learner, trial: Trial, conflict: ConflictProof | None = None
) -> Sentence:
    """Describe the outcome of `trial`. For a label conflict, pass its proof as `conflict`."""
    if len(trial) == 0:
        return ("These two are one state already.",)
    if trial.outcome == Outcome.COMPATIBLE:
        forced = format_count(len(trial) - 1, "more pair") if len(trial) > 1 else "no other pair"
        score = f" It scores {format_score(trial.score)}." if learner.has_scores else ""
        initial_pair = describe_pair(learner, trial, 0)
        return *initial_pair, f" forces {forced}, and there is no conflict.{score}"
    if trial.outcome == Outcome.REFUSED and learner.settings.heuristic in _REFUSAL_REASONS:
        reason = _REFUSAL_REASONS[str(learner.settings.heuristic)]
        return *describe_pair(learner, trial, 0), f" folds without a conflict, but {reason}."
    if trial.outcome == Outcome.REFUSED:
        check = (
            " folds without a conflict, but the check in ",
            Term(str(learner.settings.heuristic)),
        )
        return *describe_pair(learner, trial, 0), *check, " refuses it."
    if trial.outcome == Outcome.LOW_SCORE:
        score, minimum = map(format_score, (trial.score, learner.settings.min_score or 0))
        reason = f" folds without a conflict, but its score of {score} is below the minimum"
        return *describe_pair(learner, trial, 0), f"{reason} of {minimum}."
    if trial.outcome == Outcome.SINK:
        reason = (
            " folds without a conflict, but a sink merges only into a state promoted as a sink."
        )
        return *describe_pair(learner, trial, 0), reason
    if trial.outcome == Outcome.FORBIDDEN:
        step = next(
            o.step for o in learner.overrides if o[1:] == ("forbid", *trial.conflict_states)
        )
        one, other = (Term(learner.graph.spell(state)) for state in trial.conflict_states)
        override_text = (
            " joins ",
            one,
            " and ",
            other,
            ", which ",
            StepLink(step, None, True),
            " keeps apart.",
        )
        return *describe_pair(learner, trial, 0), *override_text
    chain = *describe_chain(learner, trial), (". That joins " if len(trial) > 1 else " joins ")
    first, second = trial.joined[-1].tolist()
    a, b = format_state(learner, first), format_state(learner, second)
    if conflict:
        sample = learner.graph.sample
        accepted_word, rejected_word = (
            Term(sample.alphabet.spell(sample.word(t))) for t in conflict.traces
        )
        accepted_line, rejected_line = sample.lines[list(conflict.traces)]
        accepted = accepted_word, f", which line {accepted_line} accepts, with "
        return *chain, *accepted, rejected_word, f", which line {rejected_line} rejects."
    if trial.outcome == Outcome.TWO_REDS:
        link = find_separating_step(learner, first, second)
        return *chain, "the red states ", a, " and ", b, ", which ", link, " separated."
    test = compare_distributions(learner, first, second)
    event, p, q = test.most_different_event
    gap = f" are {p:.3f} and {q:.3f}: a gap of {abs(p - q):.3f}, over the bound {test.bound:.3f}."
    joins = (*chain, a, " and ", b, ", but their") if len(trial) > 1 else (*chain[:-1], ": their")
    share = ("shares of stopping",) if event == "stop" else ("shares of ", Term(event))
    return *joins, " ", *share, gap


def describe_link(learner: Learner, link: ProofLink) -> Sentence:
    """Describe the merge and the context that justify `link`, one equality of a proof."""
    spell = learner.graph.alphabet.spell
    pair = Term(spell(link.before)), " ~ ", Term(spell(link.after))
    if link.step is None:
        origin: Sentence = (" (this trial)",)
    else:
        relation = "" if link.is_direct else "forced by " if link.is_forced else "one state since "
        origin = f" ({relation}", StepLink(link.step, None, learner.is_overridden(link.step)), ")"
    if not link.left and not link.right:
        return *pair, *origin
    context = learner.graph.alphabet.format_context(link.left, link.right)
    return *pair, *origin, " in the context ", Term(context)


def describe_collapse(learner: Learner) -> Sentence | None:
    """Explain why the finished `learner` collapsed to one state, or return None if it did not."""
    sample = learner.graph.sample
    if learner.states_left > 1 or len(learner.graph) == 1:
        return None
    if learner.settings.alergia:
        traces = format_count(len(sample), "trace")
        cause = f"in {traces} the Alergia test found no frequencies that differ"
    else:
        missing = "rejected" if sample.count_label(Label.REJECTED) == 0 else "accepted"
        cause = f"no trace is {missing}, so no merge can cause a conflict of labels"
    return (f"Everything merged into one state: {cause}.",)


def describe_unlabelled_model(model: Model) -> Sentence:
    """Return a notice if `model` was learned from unlabelled traces, and otherwise ()."""
    if not model.accepts_by_stops:
        return ()
    return ("No trace had a label, so every trace counts as accepted. ",)


def format_element(model: Model, element: int) -> str:
    """Return the name of `element`. The index `len(model)` denotes the adjoined zero."""
    return model.name(element) if element < len(model) else "𝟎"


def describe_verdict(model: Model) -> Sentence:
    """Describe whether the graphs of `model` form a monoid, or else the failing square."""
    cayley = model.cayley
    verdict, size = cayley.verdict, format_count(len(cayley), "element")
    if verdict.square is None:
        added = ", with a zero added for the missing edges" if cayley.zero_added else ""
        kind = (
            "No two elements agree in every context, so it is the syntactic monoid of the "
            "learned language."
            if verdict.is_syntactic
            else "Some elements agree in every context, so the syntactic monoid is smaller."
        )
        return (f"A monoid of {size}{added}: every square commutes. {kind}",)
    square = verdict.square
    a, b = (model.alphabet.display_symbols[letter] for letter in (square.a, square.b))
    q, one, other = (format_element(model, e) for e in (square.q, square.aq_b, square.a_qb))
    sides = Term(f"({a}·{q})·{b} = {one}"), " but ", Term(f"{a}·({q}·{b}) = {other}")
    if verdict.kind == "contradictory":
        return "Not a monoid (contradictory): ", *sides, ", although all four edges were learned."
    cause = ". The sample lacks an edge of this square, so that edge goes to the zero."
    return "Not a monoid (incomplete): ", *sides, cause
