"""A map view for an `AutomatonMap`, in which edges have keys too."""

from PySide6.QtCore import QPointF

from smviz.drawing.automaton.automaton_map import AutomatonMap
from smviz.qt.canvas.context_menu import EdgeTarget, MenuTarget, NodeTarget
from smviz.qt.canvas.map_view import MapView


class AutomatonView(MapView):
    def find_target_at(self, position: QPointF | None) -> MenuTarget:
        target = super().find_target_at(position)
        if (
            isinstance(target, NodeTarget)
            and target.key < 0
            and isinstance(self.graph_map, AutomatonMap)
        ):
            diagram, edge = self.graph_map.diagram, -1 - target.key
            symbols = (
                diagram.graph.alphabet.symbols[letter] for letter in diagram.get_letters(edge)
            )
            return EdgeTarget(
                diagram.sources.item(edge), diagram.targets.item(edge), ", ".join(symbols)
            )
        return target
