"""The states and edges that the exporters write, for any representation of a language."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.language import Language, resolve_run, to_automaton
from smviz.algebra.monoid import Monoid
from smviz.core.alphabet import Alphabet
from smviz.core.arrays import Bools, Bytes, Ints
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.sample import Label
from smviz.learning.model import Model


@dataclass(frozen=True, eq=False)
class ExportGraph:
    """State 0 is the start. For k symbols, action a appends letter a and k + a prepends it."""

    alphabet: Alphabet
    method: str
    """The model's learning method, or "monoid" or "automaton"."""
    get_name: Callable[[int], str]
    labels: Bytes
    edges: tuple[Ints, Ints, Ints]
    """Sources, actions and targets, sorted by source and action."""
    model: Model | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def accepting(self) -> Bools:
        return np.asarray(self.labels == Label.ACCEPTED)

    def build_right_table(self) -> Ints:
        """Return the targets of the right edges by [state, letter], with -1 where there is none."""
        sources, actions, targets = self.edges
        is_right = actions < len(self.alphabet)
        table = np.full((len(self), len(self.alphabet)), -1, np.int32)
        table[sources[is_right], actions[is_right]] = targets[is_right]
        return table

    def iter_edges(self) -> Iterator[tuple[int, int, int]]:
        """Yield (source, action, target), with checkpoints."""
        sources, actions, targets = (column.tolist() for column in self.edges)
        return iter_with_checkpoints(zip(sources, actions, targets, strict=True))


def build_export_graph(language: Language) -> ExportGraph:
    """Return a model's own graph, a monoid's Cayley graphs, or else the reachable DFA."""
    source = resolve_run(language, "model")
    if isinstance(source, Model):
        labels = source.effective_labels
        edges = source.edges.source, source.edges.action, source.edges.target
        return ExportGraph(source.alphabet, source.method, source.name, labels, edges, source)
    if isinstance(source, Monoid):
        table = np.hstack(list(source.tables))
        return _build_from_table(source.alphabet, "monoid", source.name, table, source.accepting)
    automaton = _remove_unreachable(to_automaton(source, "model"))
    return _build_from_table(
        automaton.alphabet,
        "automaton",
        lambda state: automaton.alphabet.spell(automaton.access_words[state]),
        automaton.table,
        automaton.accepting,
    )


def _remove_unreachable(automaton: Automaton) -> Automaton:
    reachable = np.sort(automaton.access_words.order)
    if len(reachable) == len(automaton):
        return automaton
    table = np.searchsorted(reachable, automaton.table[reachable])
    return Automaton.from_table(automaton.alphabet, table, automaton.accepting[reachable])


def _build_from_table(
    alphabet: Alphabet, method: str, get_name: Callable[[int], str], table: Ints, accepting: Bools
) -> ExportGraph:
    sources, actions = np.indices(table.shape, np.int32)
    labels = np.where(accepting, Label.ACCEPTED, Label.REJECTED).astype(np.uint8)
    edges = sources.ravel(), actions.ravel(), table.ravel()
    return ExportGraph(alphabet, method, get_name, labels, edges)
