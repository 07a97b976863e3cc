"""Two corrections of how a finished search treats single labels.

The walk code has an edge for every step of every accepted word, so annealing alone absorbs a
wrong "accepted" label. And any code can drop the only word of a label, if that word is long.
"""

import math
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Longs
from smviz.core.sample import Label
from smviz.core.sentence import Sentence, format_count
from smviz.learning.search import plan
from smviz.learning.search.annealers import SearchCandidate, TableAnnealer
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.kernel.codes import compute_disagreement_cost
from smviz.learning.search.kernel.uniform import ACCEPT

_ANNEALING_WORK = plan.WORK_PER_SECOND // 10
_TEMPERATURE = 0.5
_MAX_ROUNDS = 4


def _find_suspect_words(corpus: Corpus, automaton: Automaton) -> Longs:
    """Return the indices in `corpus` of the accepted words that are probably mislabelled.

    Such a word is the only user of an edge or a stop, and its estimated cost as a walk, with
    those edges, exceeds the cost of spelling it and naming it as an error.
    """
    accepted = np.flatnonzero(corpus.label == ACCEPT)
    lengths, option_count = corpus.lengths[accepted], corpus.width + 1
    states = np.zeros(len(accepted), np.int64)
    word_parts, edge_parts = [], []
    for position in range(int(lengths.max(initial=0))):
        words = np.flatnonzero(lengths > position)
        letters = corpus.sample.letters[corpus.starts[accepted[words]] + position]
        word_parts.append(words)
        edge_parts.append(states[words] * option_count + letters)
        states[words] = automaton.table[states[words], letters]
    words = np.concatenate([*word_parts, np.arange(len(accepted))])
    edges = np.concatenate([*edge_parts, states * option_count + corpus.width])

    edge_count = len(automaton) * option_count
    flow = np.bincount(edges, minlength=edge_count)
    visits = flow.reshape(-1, option_count).sum(axis=1)
    walk_cost = np.bincount(words, np.log(visits[edges // option_count] / flow[edges]))
    used_words, used_edges = np.divmod(np.unique(words * edge_count + edges), edge_count)
    is_private = np.bincount(used_edges)[used_edges] == 1
    private_counts = np.bincount(used_words, is_private)
    error_cost = lengths * math.log(corpus.width) + compute_disagreement_cost(len(accepted), 1)
    saving = walk_cost + private_counts * math.log(edge_count) - error_cost
    return accepted[(private_counts > 0) & (saving > 0)]


def _anneal_walks(corpus: Corpus, start: Automaton, max_cost: float) -> SearchCandidate | None:
    """Return the cheapest candidate under `max_cost` of a low-temperature run from `start`."""
    annealer = TableAnnealer(corpus, "walk", 0, (), plan.truncate_table(start.table, corpus))
    result = None
    while (work := _ANNEALING_WORK - int(annealer.counters.work)) > 0:
        if candidate := annealer.run_moves(work, work, _TEMPERATURE, max_cost):
            result, max_cost = candidate, candidate.cost.total
    return result


def review_accepted_labels(corpus: Corpus, best: SearchCandidate) -> SearchCandidate:
    """Return a cheaper candidate that rejects some accepted traces, or else `best`.

    The suspect words are coded as rejected words, plus the cost of naming them as errors.
    Removing one word can leave another as the only user of an edge, so this takes several rounds.
    """
    sample = corpus.sample
    if best.code != "walk" or not (sample.has_rejected and sample.count_label(Label.ACCEPTED)):
        return best
    accepted_count, error_count = int(np.count_nonzero(corpus.label == ACCEPT)), 0
    for _ in range(_MAX_ROUNDS):
        suspects = _find_suspect_words(corpus, best.automaton)
        error_count += len(suspects)
        if not len(suspects) or 2 * error_count >= accepted_count:
            break
        is_suspect = np.isin(sample.word_ids, corpus.word_ids[suspects])
        labels = np.where(is_suspect, np.uint8(Label.REJECTED), corpus.sample.labels)
        corpus = Corpus(replace(sample, labels=labels))
        error_cost = compute_disagreement_cost(accepted_count, error_count)
        result = _anneal_walks(corpus, best.automaton, best.cost.total - error_cost)
        if result is None:
            break
        cost = result.cost._replace(labels=result.cost.labels + error_cost)
        best = result._replace(cost=cost, describe_move=partial(_describe_review, error_count))
    return best


def _describe_review(error_count: int) -> Sentence:
    words = format_count(error_count, "accepted word")
    return (f"Treat {words} as mislabelled, and drop the edges that no other word uses.",)


def restore_ignored_label(corpus: Corpus, best: SearchCandidate) -> SearchCandidate:
    """Return `best`, with an exception for the shortest word of a label that it always gets wrong.

    Annealing cannot add the path of a long word in one move. The cost stays the same, since it
    includes `IGNORED_LABEL_COST` for such an exception.
    """
    automaton = best.automaton
    predictions = automaton.classify_traces(corpus.sample)[corpus.traces]
    is_right = predictions == (corpus.label == ACCEPT)
    is_ambiguous = np.bincount(corpus.word_ids)[corpus.word_ids] > 1
    is_ignored = np.bincount(corpus.label, is_right)[corpus.label] == 0
    if not len(words := np.flatnonzero(is_ignored & ~is_ambiguous)):
        return best
    word = corpus.sample.word(int(corpus.traces[words[-1]]))
    path = list(accumulate(word, automaton.table.item, initial=0))
    table = np.concatenate([automaton.table[path], automaton.table]) + len(path)
    table[np.arange(len(word)), list(word)] = np.arange(1, len(path))
    accepting = np.append(automaton.accepting[path], automaton.accepting)
    accepting[len(word)] ^= True
    return best._replace(
        automaton=Automaton.from_table(automaton.alphabet, table, accepting),
        describe_move=lambda: (
            "Add a path for one word, so that its label is right at least once.",
        ),
    )
