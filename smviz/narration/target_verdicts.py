"""Explanations of a step's grade against the target, and of the merges behind a state."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from smviz.core.alphabet import Alphabet, Word
from smviz.core.sample import Label, Trace
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.debugging.provenance import Derivation, explain_equality, explain_reading
from smviz.debugging.target import Grade, Grader
from smviz.learning.blue_fringe.learner import Learner
from smviz.narration.explanation import Equality, Explanation
from smviz.narration.sentences import StepLink, describe_link, format_state

MAX_LINKED_STEPS = 60  # maximum number of steps that are listed as links


class TargetVerdict(NamedTuple):
    explanation: Explanation
    missing_traces: tuple[Trace, ...] = ()
    """For a wrong merge, the two traces that would have prevented it."""


def explain_step_grade(learner: Learner, grader: Grader) -> TargetVerdict:
    """Explain the grade that `grader` gives to the next step of `learner`."""
    number = learner.position + 1
    grades, step = grader.grade_steps(learner.log[:number]), learner.step(number)
    blue = format_state(learner, step.blue)
    kind = _get_class_noun(learner)
    if grades[-1] == Grade.DOWNSTREAM:
        cause = int((grades == Grade.WRONG_MERGE).argmax()) + 1
        link = StepLink(cause, None, learner.is_overridden(cause))
        return TargetVerdict(
            Explanation("Downstream", ("This follows the wrong merge of ", link, "."))
        )
    if grades[-1] == Grade.NEEDLESS_PROMOTION:
        equivalent_red = grader.equivalent_reds[number]
        text: Sentence = (
            f"The target has one {kind} for ",
            blue,
            " and ",
            format_state(learner, equivalent_red),
        )
        trial_reference = ". See their trial in ", StepLink(number, equivalent_red), "."
        return TargetVerdict(Explanation("✕ Needless promotion", (*text, *trial_reference)))
    if step.red is None:
        return TargetVerdict(
            Explanation("✓ Right", (f"No red state has the target's {kind} of ", blue, "."))
        )
    text, missing = _describe_pair(learner, grader, step.blue, step.red)
    if not missing:
        return TargetVerdict(Explanation("✓ Right", text))
    return TargetVerdict(
        Explanation("✕ Wrong merge", (*text, *_describe_missing_traces(learner, grader, missing))),
        missing,
    )


def explain_pair_grade(learner: Learner, grader: Grader, first: int, second: int) -> TargetVerdict:
    """Explain whether the target equates the states `first` and `second` of a trial."""
    text, missing = _describe_pair(
        learner, grader, learner.get_name(first), learner.get_name(second)
    )
    return TargetVerdict(
        Explanation("✕ The target disagrees" if missing else "✓ The target agrees", text)
    )


def _get_class_noun(learner: Learner) -> str:
    return "state" if learner.graph.method == "prefix" else "syntactic class"


def _describe_pair(
    learner: Learner, grader: Grader, first: int, second: int
) -> tuple[Sentence, tuple[Trace, ...]]:
    pair_text = format_state(learner, first), " and ", format_state(learner, second)
    if (context := grader.find_separating_context(first, second)) is None:
        return (f"The target has one {_get_class_noun(learner)} for ", *pair_text, "."), ()
    alphabet = grader.alphabet
    context_term = Term(alphabet.format_context(context.left, context.right))
    accepted, rejected = (
        _format_trace(alphabet, t) for t in sorted(context.traces, key=lambda t: t.label)
    )
    text = (
        "The context ",
        context_term,
        " tells ",
        *pair_text,
        " apart: the target accepts ",
        accepted,
    )
    return (*text, " and rejects ", rejected, ". "), context.traces


def _format_trace(alphabet: Alphabet, trace: Trace) -> Term:
    return Term(alphabet.spell(alphabet.encode_word(trace.symbols)))


def _describe_missing_traces(learner: Learner, grader: Grader, traces: Sequence[Trace]) -> Sentence:
    sample, alphabet = learner.graph.sample, grader.alphabet
    missing = []
    for trace in traces:
        labels = sample.get_word_labels(trace.symbols).tolist()
        if learner.accepts_by_stops and labels:
            labels = [Label.ACCEPTED]
        if not any(labels):
            missing.append(_format_trace(alphabet, trace))
        elif trace.label not in labels:
            return "The sample gives ", _format_trace(alphabet, trace), " the other label."
    return "The sample lacks ", missing[0] if len(missing) == 1 else "both", "."


def explain_word_equality(learner: Learner, first: Word, second: Word) -> Explanation | None:
    """Explain why `first` and `second` reach the same state, or return None if they do not."""
    if (derivation := explain_equality(learner, first, second)) is None:
        return None
    one, other = (Term(learner.graph.alphabet.spell(word)) for word in (first, second))
    if first == second:
        return Explanation("One word", ("Both words are ", one, "."))
    text = (
        one,
        " and ",
        other,
        " are one state. That rests on ",
        *_describe_merges(learner, derivation),
        ".",
    )
    return Explanation("Why they are one state", text, _build_proof(learner, derivation))


def explain_trace_path(learner: Learner, trace: Trace) -> Explanation:
    """Explain the merges on which the path of `trace` through the graph depends."""
    sample = learner.graph.sample
    is_known = [symbol in sample.alphabet.index for symbol in trace.symbols]
    prefix_length = [*is_known, False].index(False)
    derivation = explain_reading(
        learner, sample.alphabet.encode_word(trace.symbols[:prefix_length])
    )
    lines = (
        _build_proof(learner, derivation)
        if prefix_length == len(is_known) and derivation.links
        else []
    )
    if lines and derivation.trace is not None:
        label = Label(int(sample.labels[derivation.trace]))
        kind = "a trace" if label == Label.UNLABELLED else label.name.lower()
        origin = f"; {kind} on line {sample.lines[derivation.trace]} of the sample"
        lines[-1] = lines[-1]._replace(reason=(*lines[-1].reason, origin))
    return Explanation("The merges behind it", _describe_ranked_merges(learner, derivation), lines)


def _describe_ranked_merges(learner: Learner, derivation: Derivation) -> Sentence:
    """List the merges of `derivation` in groups of equal evidence, weakest first."""
    steps = derivation.ranked_steps
    if not steps:
        return ("Its path depends on no merge.",)
    order = ", weakest evidence first" if len(steps) > 1 else ""
    text: Sentence = (f"Its path depends on {format_count(len(steps), 'merge')}{order}.",)
    evidence_by_step = learner.log["evidence"]
    for evidence, group in groupby(steps[:MAX_LINKED_STEPS], lambda n: evidence_by_step[n - 1]):
        links = [StepLink(n, None, learner.is_overridden(n)) for n in group]
        heading = f" Evidence {evidence:,}: " if evidence else " No evidence: "
        text += heading, *format_list(links), "."
    if len(steps) > MAX_LINKED_STEPS:
        text += (f" {len(steps) - MAX_LINKED_STEPS:,} more are not listed.",)
    return text


def _describe_merges(learner: Learner, derivation: Derivation) -> Sentence:
    if not derivation.steps:
        return ("no merge",)
    links = [
        StepLink(n, None, learner.is_overridden(n)) for n in derivation.steps[:MAX_LINKED_STEPS]
    ]
    return (
        format_count(len(derivation.steps), "merge"),
        ": ",
        *format_list(links, total=len(derivation.steps)),
    )


def _build_proof(learner: Learner, derivation: Derivation) -> list[Equality]:
    spell = learner.graph.alphabet.spell
    links = [
        Equality(spell(link.result), describe_link(learner, link)) for link in derivation.links
    ]
    return [Equality(spell(derivation.start), ()), *links]
