"""A monoid's regular J-classes as a table, and one class's group and Rees matrix."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from smviz.algebra.green import Green
from smviz.algebra.groups.regular_class import ZERO_ENTRY, RegularClass, list_regular_classes
from smviz.core.alphabet import Word
from smviz.core.cancelling import checkpoint
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.drawing.grid_map import HEADER_FILL, GridCell, GridMap, estimate_column_width
from smviz.drawing.monoid_map.map_legend import create_swatch
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.monoid_map.styles import IDEMPOTENT_FILL
from smviz.drawing.picture import Paint
from smviz.narration.explanation import Explanation
from smviz.viewmodels.focus import MonoidFocus

GROUP_HEADERS = "Class", "R × L", "Idempotent", "Maximal subgroup"
MAX_LISTED_ELEMENTS = 12
WIDTH_SAMPLE_SIZE = 200
_FAMILY_TEXTS = {
    "1": "the trivial group",
    "C": "a cyclic group",
    "S": "a symmetric group",
    "A": "an alternating group",
    "D": "a dihedral group",
    "Q": "a quaternion group",
    "Dic": "a dicyclic group",
}
WITNESS_FILL, SELECTION_FILL = Paint("conflict", 0.5), Paint("selected", 0.35)


class ReesFrame(NamedTuple):
    regular_class: RegularClass
    grid: GridMap
    summary: str
    explanation: Explanation

    def get_word(self, key: int) -> Word | None:
        """Return the word of the element in the cell `key`, if it has one."""
        element = _get_cell_element(self.regular_class, *divmod(key, self.grid.column_count))
        return None if element == ZERO_ENTRY else self.regular_class.green.monoid.get_word(element)


def _get_cell_element(regular: RegularClass, row: int, column: int) -> int:
    """Return the element of a cell, where row 0 and column 0 are the headers."""
    matrix = regular.rees_matrix
    if row and column:
        return matrix.entries.item(row - 1, column - 1)
    if row or column:
        return matrix.rows.item(row - 1) if row else matrix.columns.item(column - 1)
    return ZERO_ENTRY


class GroupScene:
    """The regular classes in descending J-order. Construction names every group."""

    def __init__(self, green: Green, structure: CayleyData) -> None:
        self.green, self.structure = green, structure
        self.classes = sorted(list_regular_classes(green), key=lambda c: green.ranks[c.j_class])
        self.row_indices = {regular.j_class: row for row, regular in enumerate(self.classes)}
        self._names = []
        for regular in self.classes:
            checkpoint()
            self._names.append(regular.group_name)
        sizes = np.bincount(green.j)
        self.default_class = max(self.classes, key=lambda c: (len(c.group), sizes[c.j_class]))

    def get_class(self, j_class: int | None) -> RegularClass:
        """Return `j_class` if it is regular, or else the class with the largest group."""
        row = None if j_class is None else self.row_indices.get(j_class)
        return self.default_class if row is None else self.classes[row]

    def build_row(self, row: int) -> list[str]:
        regular = self.classes[row]
        members = self.green.get_members(regular.j_class)
        cell_counts = (
            int((classes[members] == classes[regular.idempotent]).sum()) // len(regular.group)
            for classes in (self.green.l, self.green.r)
        )
        size = " × ".join(f"{count:,}" for count in cell_counts)
        idempotent = self.structure.get_name(regular.idempotent)
        return [f"J{regular.j_class + 1}", size, idempotent, self._names[row]]

    def _explain_class(self, regular: RegularClass) -> Explanation:
        name, order = regular.group_name, len(regular.group)
        family = _FAMILY_TEXTS.get(name.rstrip("0123456789") or name, "a group")
        elements = [
            Term(self.structure.get_name(x)) for x in regular.group[:MAX_LISTED_ELEMENTS].tolist()
        ]
        idempotent = Term(self.structure.get_name(regular.idempotent))
        text: Sentence = (
            *(
                "The H-class of ",
                idempotent,
                f" is {family} with {format_count(order, 'element')}: ",
            ),
            *format_list(elements, total=order),
            ". Each element of the J-class is r·g·q for one column r, one g in the group and one "
            "row q. The matrix gives q·r, and so every product: "
            "(r·g·q)(r′·g′·q′) = r·(g·qr′·g′)·q′.",
        )
        return Explanation(f"The maximal subgroup of J{regular.j_class + 1}: {name}", text)

    def _build_grid(
        self, regular: RegularClass, selected: int | None, badges: Mapping[int, str]
    ) -> GridMap:
        matrix, get_name = regular.rees_matrix, self.structure.get_name

        def get_label(element: int) -> str:
            return (
                f"{get_name(element)} ({badges[element]})"
                if element in badges
                else get_name(element)
            )

        def get_cell(row: int, column: int) -> GridCell:
            element, is_entry = _get_cell_element(regular, row, column), bool(row and column)
            if not (row or column):
                return GridCell("q · r", HEADER_FILL, colour="faint")
            if is_entry:
                q, r = matrix.rows.item(row - 1), matrix.columns.item(column - 1)
                product = f"{get_name(q)} · {get_name(r)}"
                if element == ZERO_ENTRY:
                    return GridCell("–", colour="faint", tooltip=f"{product} leaves the J-class")
                fill = IDEMPOTENT_FILL if element == regular.idempotent else Paint("tint")
                tooltip = f"{product} = {get_name(element)}"
            else:
                fill, tooltip = HEADER_FILL, self.structure.describe_element(element)
            if element == selected or element in badges:
                fill = SELECTION_FILL if element == selected else WITNESS_FILL
            return GridCell(get_label(element), fill, not is_entry, tooltip=tooltip)

        # Elements are in shortlex order, so the last ones have the longest names.
        drawn = np.unique(np.concatenate([part.ravel() for part in matrix]))
        sample = [x for x in drawn[-WIDTH_SAMPLE_SIZE:].tolist() if x != ZERO_ENTRY]
        width = estimate_column_width(["q · r", *map(get_label, sample)])
        legend = [(create_swatch(IDEMPOTENT_FILL), "the group's identity")]
        if np.isin(list(badges), drawn).any():
            legend.append((create_swatch(WITNESS_FILL), "in the witness"))
        pattern = np.pad(matrix.entries != ZERO_ENTRY, (1, 0))
        return GridMap(len(pattern), [width] * pattern.shape[1], get_cell, pattern, legend)

    def build_frame(self, j_class: int | None, focus: MonoidFocus) -> ReesFrame:
        regular, evaluate_word = self.get_class(j_class), self.green.monoid.evaluate_word
        selected = None if focus.word is None else evaluate_word(focus.word)
        grid = self._build_grid(regular, selected, focus.compute_badges(evaluate_word))
        summary = (
            f"of J{regular.j_class + 1}: a row for each L-class, a column for each R-class; "
            "– leaves the J-class"
        )
        return ReesFrame(regular, grid, summary, self._explain_class(regular))
