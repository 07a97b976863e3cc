"""Figure panels for the construction, the groups, the order, the classes and a question."""

from smviz.algebra.construction import MonoidConstruction
from smviz.algebra.green import to_green
from smviz.algebra.order import SyntacticOrder
from smviz.drawing.grid_map import GridCell, GridMap
from smviz.drawing.inclusions import build_inclusion_figure
from smviz.drawing.order_map import OrderMap
from smviz.drawing.page_layout import FigurePanel
from smviz.drawing.picture import Paint
from smviz.drawing.text import elide_text
from smviz.viewmodels.construction_scene import ConstructionScene
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.group_scene import GROUP_HEADERS, GroupScene
from smviz.viewmodels.inspection import Inspection
from smviz.viewmodels.monoid_maps import build_highlights
from smviz.viewmodels.questions import Question, answer_question

MAX_TABLE_ROWS, MAX_STATE_COLUMNS, MAX_WORD_LENGTH = 24, 36, 80


def _describe_omissions(listed: range, total: int, noun: str) -> str:
    return (
        f"{noun} {listed.start + 1:,} to {listed.stop:,} of {total:,}."
        if len(listed) < total
        else ""
    )


def build_construction_panels(inspection: Inspection, step_count: int) -> list[FigurePanel]:
    """Build the latest elements and relations after `step_count` products."""
    scene = ConstructionScene(MonoidConstruction(inspection.analysis), step_count)
    indices = range(scene.row_count)[-MAX_TABLE_ROWS:]
    columns = [*range(min(scene.state_count, MAX_STATE_COLUMNS) + 1), -1]
    rows = []
    for row in map(scene.build_row, indices):
        fill = Paint("tint") if scene.step and row.element == scene.step.element else None
        rows.append([GridCell(row.cells[column], fill, column == 0) for column in columns])
    notes = (
        f"{scene.explain_step().title}.",
        _describe_omissions(indices, scene.row_count, "Rows"),
        _describe_omissions(range(len(columns) - 2), len(scene.monoid.automaton), "States"),
    )
    elements = GridMap.from_rows([scene.headers[column] for column in columns], rows)
    indices = range(scene.relation_count)[-MAX_TABLE_ROWS:]
    relations = GridMap.from_rows(
        ["Relation"], [[GridCell(scene.format_relation(i))] for i in indices]
    )
    aliases = inspection.cayley_view_model.maps.structure.aliases.legend
    return [
        FigurePanel(elements, "Elements", " ".join(filter(None, notes)), aliases),
        FigurePanel(
            relations,
            "Relations",
            _describe_omissions(indices, scene.relation_count, "Rows"),
            aliases,
        ),
    ]


def build_group_panels(
    inspection: Inspection, j_class: int | None, focus: MonoidFocus
) -> list[FigurePanel]:
    """Build the table of the regular J-classes, and the Rees matrix of `j_class`."""
    structure = inspection.cayley_view_model.maps.structure
    scene = GroupScene(to_green(inspection.analysis), structure)
    frame, indices = scene.build_frame(j_class, focus), range(len(scene.classes))[:MAX_TABLE_ROWS]
    table = GridMap.from_rows(
        GROUP_HEADERS, [[*map(GridCell, scene.build_row(i))] for i in indices]
    )
    note, aliases = (
        _describe_omissions(indices, len(scene.classes), "Rows"),
        structure.aliases.legend,
    )
    return [
        FigurePanel(table, "Regular J-classes", note, aliases),
        FigurePanel(frame.grid, f"Rees matrix of J{frame.regular_class.j_class + 1}", "", aliases),
    ]


def build_order_panels(inspection: Inspection, focus: MonoidFocus) -> list[FigurePanel]:
    structure = inspection.cayley_view_model.maps.structure
    order_map = OrderMap(structure, SyntacticOrder(inspection.analysis))
    order_map = order_map.with_highlights(build_highlights(structure, None, focus))
    return [FigurePanel(order_map, "Syntactic order", order_map.note, structure.aliases.legend)]


def build_class_panels(inspection: Inspection) -> list[FigurePanel]:
    return [FigurePanel(build_inclusion_figure(inspection.analysis.all_answers, None), "Classes")]


def build_answer_panels(inspection: Inspection, question: Question) -> list[FigurePanel]:
    """Build the answer to `question`: a table of its witness, or else its reason."""
    answer = answer_question(inspection.analysis, question)
    if (witness := answer.witness) is None:
        reason = GridCell(elide_text("".join(answer.reason), 4 * MAX_WORD_LENGTH))
        return [FigurePanel(GridMap.from_rows([answer.title], [[reason]]), "Answer")]
    alphabet = inspection.analysis.automaton.alphabet
    words = [*witness.values.items()]
    if witness.sides and witness.context:
        words += zip(("left side", "right side"), witness.sides, strict=True)
        words += zip(("context before", "context after"), witness.context, strict=True)
    words += ("accepted", witness.accepted), ("rejected", witness.rejected)
    rows = [
        [GridCell(label), GridCell(elide_text(alphabet.spell(word), MAX_WORD_LENGTH), is_bold=True)]
        for label, word in words
    ]
    table = GridMap.from_rows([answer.title, "Word"], rows)
    return [FigurePanel(table, "Answer", f"The law that fails: {witness.equation}")]
