"""The merges that explain why two words share a state, or why a word has its label."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smviz.core.alphabet import Word, WordLike
from smviz.core.arguments import require_type
from smviz.core.arrays import Ints
from smviz.debugging.proof_forest import ProofDetail, ProofForest, ProofLink, remove_loops
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.log import StepLog, compute_score_margins

MAX_READABLE_LINKS = 12  # a longer chain is expanded only to forced pairs, if that is shorter
MAX_MEMBER_CANDIDATES = 40  # members of a state that are searched for the earliest union


class _EqualityStep(NamedTuple):
    start: int
    end: int
    suffix: Word


@dataclass(frozen=True)
class Derivation:
    """A sequence of rewrites of the word `start`, and the merges that justify them."""

    start: Word
    links: list[ProofLink]
    """The rewrites in order. Each applies to the result of the previous one."""
    steps: list[int]
    """Every merge step that the derivation depends on, including through forced pairs."""
    ranked_steps: list[int]
    """`steps` from the weakest: by evidence, then by lead over the runner-up, then latest first."""
    unread_suffix: Word = ()
    """The suffix of the word from its first missing edge on."""
    trace: int | None = None
    """The trace that gives the last state its label, or stops there if no trace has a label."""


def explain_equality(learner: Learner, first: WordLike, second: WordLike) -> Derivation | None:
    """Return the merges that make two words one state.

    Parameters
    ----------
    learner
        A run at any step.
    first, second
        Two words, in any form that `Alphabet.normalize_word` supports.

    Returns
    -------
    Derivation or None
        None if the words are not one state.

    Raises
    ------
    TypeError
        If an argument has another type.
    """
    require_type("learner", learner, Learner)
    first = learner.graph.alphabet.normalize_word(first, "first", allow_unknown=True)
    second = learner.graph.alphabet.normalize_word(second, "second", allow_unknown=True)
    forest = ProofForest(learner)
    (first_equalities, x, unread), (second_equalities, y, second_unread) = (
        _follow_word(forest, word) for word in (first, second)
    )
    if unread or second_unread or learner.get_name(x) != learner.get_name(y):
        return None
    equalities = [
        *first_equalities,
        _EqualityStep(x, y, ()),
        *(_EqualityStep(end, start, suffix) for start, end, suffix in second_equalities[::-1]),
    ]
    links, steps = _build_links(forest, first, equalities)
    return Derivation(first, links, steps, _rank_steps(learner.log, steps))


def explain_reading(learner: Learner, word: WordLike) -> Derivation:
    """Return the merges that a word's path and its label depend on.

    Parameters
    ----------
    learner
        A run at any step.
    word
        Any form that `Alphabet.normalize_word` supports. An unknown symbol has no edge.

    Returns
    -------
    Derivation

    Raises
    ------
    TypeError
        If an argument has another type.
    """
    require_type("learner", learner, Learner)
    word = learner.graph.alphabet.normalize_word(word, allow_unknown=True)
    forest, graph = ProofForest(learner), learner.graph
    equalities, state, unread = _follow_word(forest, word)
    labelled = np.flatnonzero((graph.sample.labels > 0) | learner.accepts_by_stops)
    labelled = labelled[learner.get_names(graph.trace_states[labelled]) == learner.get_name(state)]
    trace = None
    if len(labelled) and not unread:
        equalities.append(
            _EqualityStep(
                state,
                _find_nearest_member(forest, state, np.unique(graph.trace_states[labelled])),
                (),
            )
        )
        trace = int(labelled[np.argmax(graph.trace_states[labelled] == equalities[-1].end)])
    links, steps = _build_links(forest, word, equalities)
    return Derivation(word, links, steps, _rank_steps(learner.log, steps), unread, trace)


def _follow_word(forest: ProofForest, word: Word) -> tuple[list[_EqualityStep], int, Word]:
    """Return the equalities used to read `word`, the last graph state and the unread suffix.

    An equality within a merged state is used only where the original graph has no edge.
    """
    learner, edges = forest.learner, forest.graph.edges
    equalities: list[_EqualityStep] = []
    state = 0
    for index, letter in enumerate(word):
        if edges.find_target(state, letter) < 0:
            members = edges.source[edges.action == letter]
            members = members[learner.get_names(members) == learner.get_name(state)]
            if len(members) == 0:
                return equalities, state, word[index:]
            equalities.append(
                _EqualityStep(state, _find_nearest_member(forest, state, members), word[index:])
            )
            state = equalities[-1].end
        state = edges.find_target(state, letter)
    return equalities, state, ()


def _find_nearest_member(forest: ProofForest, state: int, members: Ints) -> int:
    if state in members:
        return state
    return int(
        min(
            members[:MAX_MEMBER_CANDIDATES].tolist(),
            key=lambda q: forest.find_joining_union(state, q)[1].union_index,
        )
    )


def _rank_steps(log: StepLog, steps: list[int]) -> list[int]:
    numbers = np.array(steps, np.int64)
    rows = log[numbers - 1]
    # A merge without a runner-up has the lead NaN, which sorts last.
    order = np.lexsort((-numbers, compute_score_margins(rows), rows["evidence"]))
    ranked: list[int] = numbers[order].tolist()
    return ranked


def _build_links(
    forest: ProofForest, start: Word, equalities: list[_EqualityStep]
) -> tuple[list[ProofLink], list[int]]:
    def build_at_detail(detail: ProofDetail) -> list[ProofLink] | None:
        chains = [
            forest.build_chain(equality.start, equality.end, detail, equality.suffix)
            for equality in equalities
        ]
        links = [link for chain in chains for link in chain or ()]
        return None if None in chains else remove_loops(start, links)

    full_chain = build_at_detail("pairs")
    if full_chain is not None and len(full_chain) <= MAX_READABLE_LINKS:
        return full_chain, sorted({link.step for link in full_chain if link.step})
    chains = [chain for chain in (full_chain, build_at_detail("unions")) if chain is not None]
    links = min(chains, key=len) if chains else build_at_detail("steps") or []
    return links, sorted(forest.find_supporting_steps(equality[:2] for equality in equalities))
