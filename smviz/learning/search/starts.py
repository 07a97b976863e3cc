"""The initial candidates of each stage of a search."""

import numpy as np

from smviz.algebra.language import Language, to_automaton
from smviz.core.alphabet import Alphabet
from smviz.core.arrays import Floats, Ints
from smviz.core.word_graph import RIGHT
from smviz.learning.model import get_model
from smviz.learning.search import plan
from smviz.learning.search.annealers import PatternAnnealer, SearchCandidate, evaluate_table
from smviz.learning.search.corpus import Corpus


def evaluate_start(corpus: Corpus, start: Language | None) -> list[SearchCandidate]:
    """Return one candidate per word code for the language `start`."""
    if start is None:
        table, description = plan.ONE_STATE_TABLE, "one state"
    elif (model := get_model(start, "start")) is not None:
        table = _build_start_table(
            model.build_table(RIGHT), model.frequency, model.alphabet, corpus
        )
        description = f"the {model.method} result"
    else:
        dfa = to_automaton(start, "start").minimize()
        table = _build_start_table(dfa.table, np.zeros(len(dfa)), dfa.alphabet, corpus)
        description = "the given language"
    sentence = (f"Start from {description}.",)
    candidates = [evaluate_table(corpus, code, table, sentence) for code in ("uniform", "walk")]
    if corpus.has_both_labels:
        candidates.append(evaluate_table(corpus, "label", table, sentence))
    return candidates


def refit_candidate(corpus: Corpus, candidate: SearchCandidate) -> SearchCandidate:
    """Return the transitions or the formula of `candidate`, evaluated on `corpus`."""
    sentence = ("Add the held-out words, and go on with the whole sample.",)
    if candidate.formula is not None:
        return PatternAnnealer(
            corpus, 0, sentence, candidate.formula, candidate.code
        ).evaluate_start()
    table = plan.truncate_table(candidate.automaton.table, corpus)
    return evaluate_table(corpus, candidate.code, table, sentence)._replace(method=candidate.method)


def _build_start_table(right: Ints, frequency: Floats, alphabet: Alphabet, corpus: Corpus) -> Ints:
    """Return the table `right`, restricted to its most frequent states and to `corpus`'s letters.

    Missing edges lead to a sink state.
    """
    order = np.append(0, 1 + np.argsort(-frequency[1:], kind="stable"))
    state_index = np.append(np.argsort(order) + (np.arange(len(order)) > 0), 1).astype(np.int32)
    letters = [alphabet.index.get(symbol, -1) for symbol in corpus.sample.alphabet.symbols]
    table = np.pad(right, [(0, 1), (0, 1)], constant_values=-1)
    return plan.truncate_table(state_index[table[np.insert(order, 1, -1)][:, letters]], corpus)
