"""The transition table of a DFA, with a row for each visible state."""

import numpy as np

from smviz.algebra.partition import group_equal_rows
from smviz.drawing.automaton.automaton_map import AutomatonMap
from smviz.drawing.automaton.graph import NO_STATE

MAX_SEPARATE_LETTER_COUNT = 4  # in a larger alphabet, letters with equal columns share one


class TransitionTable:
    def __init__(self, automaton_map: AutomatonMap) -> None:
        self._diagram = diagram = automaton_map.diagram
        self._images = automaton_map.images
        self.states: list[int] = np.sort(diagram.states).tolist()
        classes = np.arange(len(diagram.graph.alphabet))
        if len(classes) > MAX_SEPARATE_LETTER_COUNT:
            classes = group_equal_rows(diagram.graph.table.T).astype(np.int64)
        self._columns: dict[int, list[int]] = {}
        for letter, letter_class in enumerate(classes.tolist()):
            self._columns.setdefault(letter_class, []).append(letter)
        self.headers = ["State"]
        if self._images is not None:
            self.headers.append("Image")
        if diagram.has_counts:
            self.headers += ["Visits", "Stops"]
        self.headers += [
            diagram.aliases.format_letters(letters, 18) for letters in self._columns.values()
        ]

    def get_cells(self, row: int) -> list[str]:
        """Return the cells of `row`. → marks the start state, and ◎ an accepting state."""
        diagram, graph, state = self._diagram, self._diagram.graph, self.states[row]
        prefix = "→ " if state == 0 else ""
        cells = [prefix + self._get_label(state) + (" ◎" if graph.accepting[state] else "")]
        if self._images is not None:
            cells.append(self._get_label(self._images.item(state)))
        if graph.stops is not None:
            stops = diagram.format_frequency(graph.stops[state], state)
            cells += [f"{graph.visits[state]:,.0f}", stops]
        for letters in self._columns.values():
            target = graph.table.item(state, letters[0])
            cell = self._get_label(target)
            has_frequency = target != NO_STATE and diagram.options.edge_labels != "letters"
            if has_frequency and graph.counts is not None:
                cell += f" ({diagram.format_frequency(graph.counts[state, letters].sum(), state)})"
            cells.append(cell)
        return cells

    def _get_label(self, state: int) -> str:
        return "–" if state == NO_STATE else self._diagram.get_state_label(state)
