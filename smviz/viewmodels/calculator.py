"""Explanations for the word calculator: elements, separating contexts and provenance."""

import numpy as np

from smviz.algebra.analysis import Analysis
from smviz.algebra.queries import (
    compute_word_element,
    find_language_difference,
    find_word_separation,
)
from smviz.core.alphabet import Word
from smviz.core.sample import Label
from smviz.core.sentence import Sentence, Term, format_count
from smviz.debugging.proof import find_joining_step, find_state_history
from smviz.narration.explanation import Explanation
from smviz.narration.results import (
    describe_difference,
    describe_word_element,
    describe_word_separation,
)
from smviz.narration.sentences import StepLink
from smviz.viewmodels.focus import MonoidFocus
from smviz.workspace.language_source import LanguageSource

MAX_LISTED_ITEMS = 5


def _format_truncated_list(items: list[Sentence], total: int) -> Sentence:
    pieces = [piece for item in items for piece in (", ", *item)][1:]
    if total > len(items):
        pieces.append(f" and {total - len(items):,} more")
    return tuple(pieces)


def _explain_element(analysis: Analysis, word: Word) -> Explanation:
    element = compute_word_element(analysis, word)
    title = "The word" if element.representative is None else "In the syntactic monoid"
    return Explanation(title, describe_word_element(element))


def _explain_word_comparison(analysis: Analysis, first: Word, second: Word) -> Explanation:
    separation = find_word_separation(analysis.automaton, first, second)
    title = "Equal" if separation is None else "Different"
    return Explanation(title, describe_word_separation(separation))


def _explain_provenance(source: LanguageSource, word: Word) -> Explanation:
    """Explain the learned state that `word` reaches: its traces and the steps that formed it."""
    assert source.run and source.model
    learner = source.run.get_final_learner()
    graph, model = source.run.graph, source.model
    sample = graph.sample
    title = "In the learned graph"
    path = model.find_path(model.alphabet.decode_word(word))
    if len(path) <= len(word):
        return Explanation(title, ("This word meets an edge that was not learned.",))
    state = graph.state(model.get_word(path[-1]))
    text: Sentence = "It reaches the state ", Term(model.name(path[-1]))
    promotion, merges = find_state_history(learner, state)
    text += (
        (", which turned red in ", StepLink(promotion), ". ") if promotion else (", the root. ",)
    )
    if graph.state(word) not in (-1, state):
        join_link = StepLink(find_joining_step(learner, graph.state(word), state))
        text += "The word became one state with it in ", join_link, ". "
    if merges:
        merge_links = _format_truncated_list(
            [(StepLink(step),) for step in merges[:MAX_LISTED_ITEMS]], len(merges)
        )
        text += "Words were merged into it in ", *merge_links, ". "
    traces = np.flatnonzero(learner.get_names(graph.trace_states) == state)
    if len(traces) == 0:
        return Explanation(title, (*text, "No trace ends in it."))
    distinct = traces[np.unique(sample.word_ids[traces], return_index=True)[1]].tolist()
    lines: list[Sentence] = [
        (Term(sample.alphabet.spell(sample.word(t))), f" (line {sample.lines[t]})")
        for t in distinct[:MAX_LISTED_ITEMS]
    ]
    label = Label(model.effective_labels[path[-1]]).name.lower()
    support = f"It is {label}, and supported by {format_count(len(traces), 'trace')}: "
    return Explanation(title, (*text, support, *_format_truncated_list(lines, len(distinct)), "."))


def explain_focus(
    source: LanguageSource, analysis: Analysis, focus: MonoidFocus
) -> list[Explanation]:
    if focus.word is None:
        return [Explanation("", ("Type a word, or click an element in any view.",))]
    explanations = [_explain_element(analysis, focus.word)]
    if focus.other_word is not None:
        explanations.append(_explain_word_comparison(analysis, focus.word, focus.other_word))
    if source.run:
        explanations.append(_explain_provenance(source, focus.word))
    return explanations


def describe_language(analysis: Analysis) -> list[Explanation]:
    alphabet = analysis.automaton.alphabet
    letters = tuple(
        piece for s in analysis.letters.describe_letters(alphabet) for piece in (*s, " ")
    )
    return [
        Explanation("Letters", letters),
        Explanation("Forbidden factors", analysis.forbidden_factors.describe_factors(alphabet)),
    ]


def explain_target_difference(source: LanguageSource, target: LanguageSource) -> Explanation:
    difference = find_language_difference(source.automaton, target.automaton)
    title = "Equal to the target" if difference is None else "Not the target"
    return Explanation(title, describe_difference(difference, ("this language", target.term)))
