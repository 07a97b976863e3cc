"""The words that the first stage of a search withholds from its candidates."""

from random import Random
from typing import NamedTuple

import numpy as np

from smviz.core.arrays import Bools
from smviz.learning.search.corpus import Corpus
from smviz.learning.search.kernel.uniform import ACCEPT, REJECT

MIN_WORDS, MIN_WORDS_PER_LABEL = 200, 20
_HELD_OUT_FRACTION = 0.1
_MAX_WORDS_PER_LABEL = 1000


class Holdout(NamedTuple):
    """Two disjoint masks over the words of a corpus."""

    validation: Bools
    """The words on which the candidates are compared."""
    test: Bools
    """The words on which the accuracy of the chosen candidate is estimated."""


def draw_holdout(corpus: Corpus, seed: int) -> Holdout | None:
    """Return two random tenths of each label's words, or None if `corpus` has too few words.

    A word with both labels is never held out.
    """
    is_unambiguous = np.bincount(corpus.word_ids)[corpus.word_ids] == 1
    groups = [
        np.flatnonzero(is_unambiguous & (corpus.label == label)) for label in (ACCEPT, REJECT)
    ]
    if sum(map(len, groups)) < MIN_WORDS or min(map(len, groups)) < MIN_WORDS_PER_LABEL:
        return None
    random = Random(f"{seed} holdout")
    holdout = Holdout(np.zeros_like(is_unambiguous), np.zeros_like(is_unambiguous))
    for words in groups:
        shuffled = words[np.argsort([random.random() for _ in words], kind="stable")]
        count = min(round(_HELD_OUT_FRACTION * len(words)), _MAX_WORDS_PER_LABEL)
        holdout.validation[shuffled[:count]] = holdout.test[shuffled[count : 2 * count]] = True
    return holdout
