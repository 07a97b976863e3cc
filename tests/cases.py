"""Samples, settings and learner helpers that the tests share."""

import random
import re
from itertools import product
from pathlib import Path

from hypothesis import strategies as st

from smviz.core.construction import build_graph
from smviz.core.sample import Label, Sample, Trace
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import HEURISTICS, ORDERS, Alergia, Settings

METHODS = ["prefix", "interfix"]
ALERGIA_SETTINGS = [
    Alergia(alpha, depth, stopping)
    for alpha, depth, stopping in product([0.001, 0.05, 0.9], [None, 0, 1, 2], [True, False])
]


def list_all_words(letters, max_length):
    return ["".join(word) for n in range(max_length + 1) for word in product(letters, repeat=n)]


def build_full_sample(pattern, letters, max_length):
    return Sample.from_traces(
        Trace(word, Label.ACCEPTED if re.fullmatch(pattern, word) else Label.REJECTED)
        for word in list_all_words(letters, max_length)
    )


def build_random_sample(
    seed, letter_count=2, word_count=12, max_length=6, repeats=(1, 1, 2, 3), labels=tuple(Label)
):
    """Build a sample of random words with random labels, which no small automaton fits."""
    rng, labels_by_word = random.Random(seed), {}
    for _ in range(word_count):
        word = "".join(rng.choices("abcde"[:letter_count], k=rng.randint(0, max_length)))
        labels_by_word[word] = rng.choice(labels)
    return Sample.from_traces(
        Trace(word, label)
        for word, label in labels_by_word.items()
        for _ in range(rng.choice(repeats))
    )


def build_repeated_sample(
    seed, letter_count=2, word_count=14, max_length=6, labels=(Label.ACCEPTED,)
):
    """Build a random sample with enough repeats for the Alergia check to reject merges."""
    return build_random_sample(seed, letter_count, word_count, max_length, (1, 5, 30, 150), labels)


def read_test_input(name):
    return read_sample(Path(__file__).parent / "inputs" / name)


def create_learner(sample, method="interfix", settings=None, compiled=False):
    return Learner(build_graph(sample, method), settings, compiled)


def run_learner(sample, method="interfix", settings=None, compiled=False):
    return create_learner(sample, method, settings, compiled).run()


def list_steps(learner):
    return [learner.step(number) for number in range(1, len(learner.log) + 1)]


def take_snapshot(learner):
    """Return the complete observable state of `learner`, with exact floats."""
    names = sorted(learner.get_live_states()[0].tolist())
    states = [(learner.get_state(name), learner.get_edges(name)) for name in names]
    return learner.position, learner.red_count, learner.get_names().tolist(), states


def is_consistent_with(model, sample):
    """Return whether the right edges of `model` lead each trace to a state with its label."""
    for symbols, label, _ in map(sample.get_trace, range(len(sample))):
        path = model.find_path(symbols)
        if len(path) <= len(symbols) or (label and model.labels[path[-1]] != label):
            return False
    return True


@st.composite
def draw_sample(draw):
    """Draw a small consistent sample. A labelled word may also occur unlabelled."""
    word = st.text("abc"[: draw(st.integers(1, 3))], max_size=7)
    counts = st.sampled_from([1, 1, 2, 40]), st.sampled_from([0, 0, 1])
    rows = draw(st.dictionaries(word, st.tuples(st.sampled_from(Label), *counts), min_size=1))
    return Sample.from_traces(
        trace
        for word, (label, labelled, unlabelled) in rows.items()
        for trace in [Trace(word, label)] * labelled + [Trace(word)] * unlabelled
    )


method_strategy = st.sampled_from(METHODS)
settings_strategy = st.builds(
    lambda heuristic, order, alergia: Settings(
        heuristic, "alergia" if alergia else "labels", order, alergia
    ),
    st.sampled_from(list(HEURISTICS)),
    st.sampled_from(list(ORDERS)),
    st.none() | st.sampled_from(ALERGIA_SETTINGS),
)
