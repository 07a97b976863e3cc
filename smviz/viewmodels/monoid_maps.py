"""Builds the maps of one structure for a viewport, with the highlights of a focus."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from smviz.core.sentence import format_count
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.figure import HighlightRole
from smviz.drawing.monoid_map.cayley_map import CayleyMap
from smviz.drawing.monoid_map.edges import Edge
from smviz.drawing.monoid_map.layout import MonoidGeometry
from smviz.drawing.monoid_map.overlay import ElementHighlights
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.monoid_map.table_map import TableMap
from smviz.viewmodels.focus import MonoidFocus

MapName = Literal["left", "right", "egg-box", "table"]
MAP_TITLES: dict[MapName, str] = {
    "left": "Left Cayley graph",
    "right": "Right Cayley graph",
    "egg-box": "Egg-box",
    "table": "Multiplication table",
}
MAP_SIDES: dict[MapName, int | None] = {"left": LEFT, "right": RIGHT, "egg-box": None}
POINTING_HINT = "Point at an element for all its edges."
MAX_PATH_ELEMENTS = 32  # counted from the end of a word's path


class MapFrame(NamedTuple):
    graph_map: CayleyMap | TableMap
    summary: str
    note: str
    """What the map omits."""
    hint: str = ""
    """How to see it in the window."""


class MonoidMaps:
    """The maps of `structure`. Use one instance from one thread at a time."""

    def __init__(self, structure: CayleyData) -> None:
        self.structure, self.geometry = structure, MonoidGeometry(structure)
        self._get_layout = lru_cache(4)(self.geometry.compute_layout)
        self._get_cayley_map = lru_cache(4)(CayleyMap)
        self._get_table_map = lru_cache(1)(TableMap)

    def build_frame(
        self,
        name: MapName,
        viewport: complex,
        focus: MonoidFocus,
        hide_zero: bool = False,
        is_alone: bool = False,
    ) -> MapFrame:
        """Return the map `name`, arranged for a viewport of the size `viewport`.

        All maps share the positions that show the right graph's symmetry within a group. If the
        left graph `is_alone`, it shows its own.
        """
        if name == "table":
            table = self._get_table_map(self.geometry, hide_zero)
            highlighted = table.with_highlights(build_highlights(self.structure, None, focus))
            return MapFrame(highlighted, *self._describe_table(table))
        side = MAP_SIDES[name]
        layout = self._get_layout(viewport, hide_zero, LEFT if is_alone and side == LEFT else RIGHT)
        if side is None and self.structure.classes is None:
            side = RIGHT
        graph_map = self._get_cayley_map(layout, side, focus.hidden_letters)
        graph_map = graph_map.with_highlights(build_highlights(self.structure, side, focus))
        summary, note = self._summarize_map(graph_map), self._describe_omissions(graph_map)
        has_hint = note and not self.structure.is_partial
        return MapFrame(graph_map, summary, note, POINTING_HINT if has_hint else "")

    def _describe_table(self, table: TableMap) -> tuple[str, str]:
        note = ""
        if self.structure.classes is None:
            note = f"Only the first {format_count(table.size, 'element')} have known products."
        return "each cell is its row's element times its column's", note

    def _summarize_map(self, graph_map: CayleyMap) -> str:
        grids, model, side = self.geometry.grids, self.structure.model, graph_map.side
        if grids is None:
            if model is None:
                return "elements by the length of their words"
            components = model.cayley.components[side, : len(model)]
            parts = [
                format_count(len(model), "state"),
                format_count(len(np.unique(components)), "SCC"),
            ]
            if count := int(self.structure.failing_square_counts.sum()):
                parts.append(format_count(count, "failing square"))
            return ", ".join(parts)
        cell_count = int((grids.row_counts * grids.column_counts).sum())
        counts = {
            "R": len(grids.rows),
            "L": len(grids.columns),
            "J": len(grids.sizes),
            "H": cell_count,
        }
        texts = {x: format_count(n, f"{x}-class", f"{x}-classes") for x, n in counts.items()}
        if side is None:
            return ", ".join([*texts.values(), format_count(len(grids.idempotents), "idempotent")])
        action, relation, strips = (
            ("append", "R", "rows") if side == RIGHT else ("prepend", "L", "columns")
        )
        if cell_count > 1:
            is_ruled = counts[relation] > 1
            return f"{action} a letter; " + (
                f"{strips} are the {texts[relation]}" if is_ruled else "one SCC"
            )
        is_foreign = any(edge.is_pale for edge in graph_map.edge_set.fixed_edges)
        is_foreign = (
            is_foreign or bool(grids.coset_trees)
        ) and side != graph_map.layout.symmetric_side
        return f"{action} a letter; " + (
            "enlarge it for its own symmetry" if is_foreign else "a group, so one SCC"
        )

    def _describe_omissions(self, graph_map: CayleyMap) -> str:
        if self.structure.is_partial:
            count = format_count(len(self.structure), "element")
            return f"Enumeration stopped at {count}, so the classes are unknown."
        if graph_map.side is None or graph_map.edge_set.is_complete:
            return ""
        margins = self.geometry.block_margins
        if graph_map.side == RIGHT and margins.imag.any():
            return "Arcs above a class are the edges within each row."
        if graph_map.side == LEFT and margins.real.any():
            return "Arcs beside a class are the edges within each column."
        return "Some edges are omitted."


def build_highlights(
    structure: CayleyData, side: int | None, focus: MonoidFocus
) -> ElementHighlights:
    """Return the highlights of `focus` in the graph on `side`, or without edges for None."""
    labels = focus.compute_badges(lambda word: structure.compute_path(word)[-1])
    roles: dict[int, HighlightRole] = dict.fromkeys(labels, "conflict")
    if focus.other_word is not None:
        roles[structure.compute_path(focus.other_word)[-1]] = "trial"
    if focus.word is None:
        return ElementHighlights(roles=roles, badges=labels)
    start = focus.start_index or 0
    suffix, reversed_prefix = focus.word[start:], focus.word[:start][::-1]
    right_path = structure.compute_path(suffix, RIGHT)
    left_path = structure.compute_path(reversed_prefix, LEFT, right_path[-1])
    highlights = ElementHighlights(left_path[-1], roles, badges=labels)
    if focus.start_index is None or side is None:
        return highlights
    path, letters = (left_path, reversed_prefix) if side == LEFT else (right_path, suffix)
    edges = []
    for (source, target), letter in zip(pairwise(path), letters, strict=True):
        generator = int(structure.letter_generators[letter])
        is_learned = structure.is_edge_learned(side, source, generator)
        edges.append((source, target, generator, is_learned))
    # Each element's badge is the number of letters read when the path first reaches it.
    badges: dict[int, str] = {}
    for letter_count, element in enumerate(path, len(suffix) if side == LEFT else 0):
        badges.setdefault(element, str(letter_count))
    return replace(
        highlights,
        path_edges=tuple(
            Edge(source, target, (generator,), is_learned=is_learned)
            for source, target, generator, is_learned in dict.fromkeys(edges[-MAX_PATH_ELEMENTS:])
        ),
        badges={element: badges[element] for element in path[-MAX_PATH_ELEMENTS:]},
    )
