"""Builds the map of a run, and caches what does not change between frames."""

from functools import cached_property

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.arrays import Ints
from smviz.core.word_graph import WordGraph
from smviz.debugging.word_classes import WordClasses, compute_word_classes
from smviz.drawing.figure import Highlights, Node, NodeShape
from smviz.drawing.run_map.colouring import ColourMode, create_colouring
from smviz.drawing.run_map.density import RegionSampler
from smviz.drawing.run_map.emphasis import add_emphasis
from smviz.drawing.run_map.layout import create_layout
from smviz.drawing.run_map.run_map import RunMap
from smviz.drawing.sources import DisplayOptions
from smviz.learning.blue_fringe.learner import Learner, Partition

NO_UNIONS: Ints = np.zeros((0, 2), np.int32)


class RunMapBuilder:
    def __init__(self, graph: WordGraph, is_compact: bool = False) -> None:
        self._graph, self._is_compact = graph, is_compact
        self._partition: tuple[int, Partition] | None = None
        self._classes: list[tuple[Automaton, WordClasses]] = []

    @cached_property
    def _sampler(self) -> RegionSampler:
        return RegionSampler(create_layout(self._graph, self._is_compact))

    def _get_classes(self, language: Automaton | None) -> WordClasses | None:
        """Return the classes in `language`. Those of the last two languages are cached."""
        if language is None:
            return None
        if all(cached is not language for cached, _ in self._classes):
            classes = compute_word_classes(language, self._graph)
            self._classes = [*self._classes[-1:], (language, classes)]
        return next(classes for cached, classes in self._classes if cached is language)

    def build_map(
        self,
        learner: Learner,
        highlights: Highlights,
        options: DisplayOptions,
        mode: ColourMode = "state",
        unions: Ints = NO_UNIONS,
        target: Automaton | None = None,
        search_result: Automaton | None = None,
        grades_fold: bool = True,
    ) -> RunMap:
        """Return the map of `learner` at its current step.

        `unions` has the kept and the absorbed representative of each union of the fold to show.
        If `grades_fold`, the words that it merges against `target` get their own colour.
        """
        if self._partition is None or self._partition[0] != learner.position:
            self._partition = learner.position, learner.copy_partition()
        partition = self._partition[1]
        reference = {"target": target, "search": search_result}.get(mode)
        classes, has_merges = self._get_classes(reference), learner.states_left < len(self._graph)
        colouring = create_colouring(mode, self._graph, partition, classes, has_merges)
        selected = [] if highlights.selected is None else [highlights.selected, *highlights.badges]
        target_classes = self._get_classes(target if grades_fold and len(unions) else None)
        colouring = add_emphasis(colouring, partition, unions, selected, target_classes)
        shapes: list[NodeShape] = ["accepting"]
        if self._graph.sample.has_rejected:
            shapes.append("rejecting")
        shape_entries = [(Node(0, "", shape), shape) for shape in shapes]
        colouring = colouring._replace(legend=[*colouring.legend, *shape_entries])
        fold_key = len(unions), unions[:1].tolist(), grades_fold
        content_key = self, learner.position, options, mode, fold_key, selected, target, reference
        return RunMap(self._sampler, partition, colouring, highlights, options, content_key)
