"""View data for a whole DFA: its exported panel, its filter steps and its stored options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np

from smviz.algebra.language import Language
from smviz.core.sample import Sample
from smviz.drawing.automaton.automaton_map import AutomatonMap
from smviz.drawing.automaton.descriptions import describe_omissions
from smviz.drawing.automaton.diagram import (
    AutomatonDiagram,
    AutomatonOptions,
    EdgeLabels,
    LayoutProgram,
    StateLabels,
)
from smviz.drawing.automaton.graph import AutomatonGraph, build_automaton_graph
from smviz.drawing.automaton.layout import compute_automaton_layout
from smviz.drawing.graphviz import GraphvizProcess
from smviz.drawing.legend import LegendEntry
from smviz.drawing.page_layout import FigurePanel

EXPORT_SIZE = 1400, 850  # pixels
MAX_THRESHOLD_COUNT = 40
_CHOICES = {"state_labels": StateLabels, "edge_labels": EdgeLabels, "program": LayoutProgram}


class AutomatonExport(NamedTuple):
    panel: FigurePanel
    legend: list[LegendEntry]
    aliases: list[tuple[str, str]]
    """The (alias, symbol) pairs that the labels use."""
    has_frequencies: bool


def build_automaton_export(
    language: Language,
    graphviz: GraphvizProcess,
    options: AutomatonOptions | None = None,
    sample: Sample | None = None,
    minimize: bool = True,
) -> AutomatonExport:
    """Draw the DFA of `language`, with a label on every edge. See `build_automaton_graph`."""
    graph = build_automaton_graph(language, sample, minimize)
    diagram = AutomatonDiagram(graph, replace(options or AutomatonOptions(), label_all_edges=True))
    automaton_map = AutomatonMap(compute_automaton_layout(diagram, *EXPORT_SIZE, graphviz))
    return AutomatonExport(
        FigurePanel(automaton_map, "Automaton", describe_omissions(diagram)),
        list(automaton_map.legend),
        list_used_aliases(diagram),
        diagram.has_counts,
    )


def list_used_aliases(diagram: AutomatonDiagram) -> list[tuple[str, str]]:
    """Return the (alias, symbol) pairs that the labels need, those of major edges first."""
    aliases = diagram.aliases
    if not (aliases.legend and diagram.is_routed and diagram.is_numbered):
        return list(aliases.legend)
    is_needed: dict[str, bool] = {}
    for edge in np.lexsort((-diagram.counts, ~diagram.is_major_edge)).tolist():
        if not diagram.is_spelled_in_full(edge):
            is_needed |= dict.fromkeys(diagram.get_edge_label(edge).replace(",", " ").split(), True)
    symbols = dict(aliases.legend)
    return [(alias, symbols[alias]) for alias in is_needed if alias in symbols]


def list_frequency_thresholds(graph: AutomatonGraph) -> list[int]:
    """Return increasing values of `min_frequency`, from 0, each of which hides more transitions."""
    if graph.counts is None:
        return [0]
    counts = np.unique(graph.counts[graph.table >= 0].astype(np.int64))
    thresholds = counts[:-1] + 1
    if len(thresholds) > MAX_THRESHOLD_COUNT:
        targets = np.geomspace(thresholds[0], thresholds[-1], MAX_THRESHOLD_COUNT).round()
        thresholds = np.unique(thresholds[thresholds.searchsorted(targets)])
    return [0, *thresholds.tolist()]


def parse_options(state: Mapping[str, Any]) -> AutomatonOptions:
    """Return the options in a stored view state. An invalid value gives the default."""
    values = {
        name: state[name]
        for name, default in vars(AutomatonOptions()).items()
        if type(state.get(name)) is type(default)
        and (name not in _CHOICES or state[name] in get_args(_CHOICES[name]))
    }
    return AutomatonOptions(**values)
