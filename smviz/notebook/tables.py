"""The table of each public object. Rows are generated lazily, since a notebook shows only a few."""

from collections.abc import Iterator
from functools import cache, singledispatch

from smviz.algebra.analysis import Analysis
from smviz.algebra.automaton import Automaton
from smviz.algebra.green import Green
from smviz.algebra.monoid import Monoid
from smviz.core.sample import Label, Sample
from smviz.core.tables import Table
from smviz.formats.export_graph import build_export_graph
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.evaluation import Confusion, Evaluation
from smviz.learning.minimal import MinimalRun
from smviz.learning.model import Model
from smviz.learning.search import Search

Row = tuple[object, ...]
_LABEL_NAMES = {label.value: label.name.lower() for label in Label}


@singledispatch
def build_table(value: object) -> Table:
    raise TypeError(f"{type(value).__name__} has no table")


@build_table.register
def _build_trace_table(sample: Sample) -> Table:
    def iter_rows() -> Iterator[Row]:
        for index in range(len(sample)):
            symbols, label, line = sample.get_trace(index)
            yield line, sample.alphabet.spell(sample.word(index)), _LABEL_NAMES[label], symbols

    return Table(("line", "word", "label", "trace"), iter_rows())


@build_table.register
def _build_step_table(learner: Learner) -> Table:
    def iter_rows() -> Iterator[Row]:
        spell = learner.graph.spell
        for number in range(1, learner.position + 1):
            step = learner.step(number)
            decision: Row = "promote", spell(step.blue), None, None, None
            if step.red is not None:
                evidence = int(learner.log["evidence"][number - 1])
                decision = "merge", spell(step.blue), spell(step.red), step.score, evidence
            yield number, *decision, step.reds, step.states_left

    columns = "step", "action", "blue", "red", "score", "evidence", "reds", "states_left"
    return Table(columns, iter_rows())


@build_table.register
def _build_edge_table(language: Automaton | Model | Monoid) -> Table:
    graph = build_export_graph(language)

    def iter_rows() -> Iterator[Row]:
        get_name = cache(graph.get_name)
        for index, (source, action, target) in enumerate(zip(*graph.edges, strict=True)):
            is_left, letter = divmod(int(action), len(graph.alphabet))
            yield (
                get_name(int(source)),
                "left" if is_left else "right",
                graph.alphabet.symbols[letter],
                get_name(int(target)),
                _LABEL_NAMES[graph.labels[source]],
                _LABEL_NAMES[graph.labels[target]],
                *([float(graph.model.edges.flow[index])] if graph.model else []),
            )

    columns = ["source", "side", "symbol", "target", "source_label", "target_label"]
    return Table([*columns, "flow"] if graph.model else columns, iter_rows())


@build_table.register
def _build_minimal_table(run: MinimalRun) -> Table:
    return build_table(run.model())


@build_table.register
def _build_move_table(search: Search) -> Table:
    rows = (
        (number, "".join(entry.sentence), entry.moves_tried, entry.score, len(entry.automaton))
        for number, entry in enumerate(search.history)
    )
    return Table(("step", "move", "moves", "score", "states"), rows)


@build_table.register
def _build_score_table(result: Evaluation) -> Table:
    fields = "source", "traces", "accuracy", "balanced_accuracy", "harmonic_bcr", "perplexity"
    row = *(getattr(result, field) for field in fields), *result.confusion
    return Table((*fields, *Confusion._fields), [row])


@build_table.register
def _build_element_table(green: Green) -> Table:
    """Classes are numbered from 1, as in the window."""
    monoid = green.monoid
    rows = (
        (
            monoid.name(element),
            bool(monoid.accepting[element]),
            bool(monoid.is_idempotent[element]),
            *(int(classes[element]) + 1 for classes in (green.j, green.r, green.l, green.h)),
        )
        for element in range(len(monoid))
    )
    columns = "element", "accepted", "idempotent", "j_class", "r_class", "l_class", "h_class"
    return Table(columns, rows)


@build_table.register
def _build_class_table(analysis: Analysis) -> Table:
    rows = ((name, a.member, "".join(a.reason)) for name, a in analysis.answers.items())
    return Table(("class", "member", "reason"), rows)
