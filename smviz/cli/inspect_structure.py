"""A monoid's egg-boxes, presentation and table, for `smviz inspect`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from smviz.algebra.green import MAX_ORDERED_CLASSES, Green
from smviz.algebra.groups.regular_class import RegularClass
from smviz.algebra.monoid import Monoid
from smviz.cli.report import Report

MAX_TABLE_ELEMENTS = 1000
MAX_CELL_MEMBERS = 6  # of one H-class, in the text output


def _format_grid(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["    " + " | ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def format_heading(title: str, listed_count: int, total_count: int) -> list[str]:
    return [
        "",
        title
        + (
            f" (the first {listed_count:,} of {total_count:,}; see --limit)"
            if listed_count < total_count
            else ""
        ),
    ]


def _add_rees_matrix(report: Report, regular: RegularClass, limit: int) -> dict[str, Any]:
    """Add the lines of at most `limit` rows and columns, and return their JSON value."""
    name, matrix = regular.green.monoid.name, regular.rees_matrix
    rows, columns = ([*map(name, elements[:limit])] for elements in matrix[:2])
    entries = [[name(x) if x >= 0 else None for x in row] for row in matrix.entries[:limit, :limit]]
    body = [[q, *(x or "–" for x in row)] for q, row in zip(rows, entries, strict=True)]
    report.lines.append("    Rees matrix (row · column; – leaves the class)")
    report.lines += _format_grid([["·", *columns], *body])
    return {"rows": rows, "columns": columns, "entries": entries}


def add_egg_boxes(report: Report, green: Green, limit: int, has_rees: bool) -> None:
    """Add `limit` egg-boxes in descending J-order, with their Rees matrices if `has_rees`.

    With more than `MAX_ORDERED_CLASSES` J-classes, order them by first element instead.
    """
    monoid = green.monoid
    get_name = cache(monoid.name)
    is_ordered = green.counts.j <= MAX_ORDERED_CLASSES
    order = np.argsort(green.ranks, kind="stable") if is_ordered else np.arange(green.counts.j)
    listed_classes = order[:limit].tolist()
    report.fields["egg_boxes"] = []
    report.lines += format_heading("Egg-boxes", len(listed_classes), len(order))
    report.lines.append("  Rows are R-classes, columns L-classes; * idempotent, + accepting.")

    def format_element(element: int) -> str:
        idempotent_mark = "*" if monoid.is_idempotent[element] else ""
        accepting_mark = "+" if monoid.accepting[element] else ""
        return get_name(element) + idempotent_mark + accepting_mark

    def format_cell(members: list[int]) -> str:
        names = [*map(format_element, members[:MAX_CELL_MEMBERS])]
        if len(members) > MAX_CELL_MEMBERS:
            names.append("…")
        return ", ".join(names)

    for j in listed_classes:
        box = green.build_egg_box(j)
        regular = RegularClass(green, j) if green.is_regular[j] else None
        visible_cells = box.cells[:limit, :limit, : max(limit, MAX_CELL_MEMBERS + 1)]
        cells, members = visible_cells.tolist(), visible_cells.ravel()
        covering_classes = green.covers[green.covers[:, 1] == j, 0].tolist() if is_ordered else None
        report.fields["egg_boxes"].append(
            {
                "j_class": j,
                "covered_by": covering_classes,
                "rows": len(box.rows),
                "columns": len(box.columns),
                "cell_size": box.order,
                "group_name": regular.group_name if regular else None,
                "cells": [[[*map(get_name, cell)] for cell in row] for row in cells],
                "groups": box.groups[:limit, :limit].tolist(),
                "idempotents": [*map(get_name, members[monoid.is_idempotent[members]])],
                "accepting": [*map(get_name, members[monoid.accepting[members]])],
            }
        )
        properties = [f"{len(box.rows):,} × {len(box.columns):,}"]
        if visible_cells.shape[:2] != box.groups.shape:
            properties.append(f"cut to {visible_cells.shape[0]:,} × {visible_cells.shape[1]:,}")
        properties.append(f"groups of order {box.order:,}" if regular else "not regular")
        if regular and box.order > 1:
            properties[-1] += f" ({regular.group_name})"
        if covering_classes:
            properties.append("below " + " ".join(f"J{upper + 1}" for upper in covering_classes))
        report.lines.append(f"  J{j + 1}: {', '.join(properties)}")
        report.lines += _format_grid([[*map(format_cell, row)] for row in cells])
        if has_rees:
            report.fields["egg_boxes"][-1]["rees_matrix"] = regular and _add_rees_matrix(
                report, regular, limit
            )


def add_presentation(report: Report, monoid: Monoid, limit: int) -> None:
    rules, total = monoid.compute_presentation(limit)
    spelled = [[*map(monoid.alphabet.spell, rule)] for rule in rules]
    report.fields.update(presentation=spelled, rules=total)
    report.lines += format_heading("Presentation", len(rules), total)
    report.lines += [f"  {word} = {normal_form}" for word, normal_form in spelled]


def add_table(report: Report, monoid: Monoid | None) -> None:
    report.fields["table"] = None
    if monoid is None or len(monoid) > MAX_TABLE_ELEMENTS:
        report.lines += [
            "",
            "The table is omitted: it needs a fully enumerated monoid "
            f"of at most {MAX_TABLE_ELEMENTS:,} elements.",
        ]
        return
    names = [monoid.name(x) for x in range(len(monoid))]
    products = [monoid.compute_table_row(x).tolist() for x in range(len(monoid))]
    report.fields["table"] = {"elements": names, "products": products}
    rows = [[name, *(names[x] for x in row)] for name, row in zip(names, products, strict=True)]
    report.lines += [
        "",
        "Multiplication table (row · column)",
        *_format_grid([["·", *names], *rows]),
    ]
