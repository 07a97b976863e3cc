"""The colour of each word of a run's graph, and the legend of those colours."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from smviz.core.arrays import Bytes, Ints, Longs
from smviz.core.sample import Label
from smviz.core.word_graph import WordGraph
from smviz.debugging.word_classes import WordClasses
from smviz.drawing.aliases import get_aliases
from smviz.drawing.figure import Box
from smviz.drawing.legend import LegendEntry, LegendSymbol
from smviz.drawing.palette import get_category_colour
from smviz.drawing.picture import Paint, Primitive, Rectangle
from smviz.drawing.text import elide_text
from smviz.learning.blue_fringe.learner import Partition

ColourMode = Literal["state", "label", "frequency", "class", "target", "search"]
COLOUR_MODE_TITLES: dict[ColourMode, str] = {
    "state": "Red, blue, white",
    "label": "Label",
    "frequency": "Frequency",
    "class": "Merged class",
    "target": "Class in the target",
    "search": "Class in the search's result",
}
GREY, PALE_GREY = Paint("faint", 0.5), Paint("faint", 0.24)
CLASS_PAINTS = [
    Paint(get_category_colour(index), alpha)
    for alpha in (0.62, 0.25, 0.42)
    for index in (0, 1, 2, 3, 6, 7, 5, 4)  # the hues nearest to a fold and a conflict come last
]
MAX_LEGEND_CLASSES = 6
FREQUENCY_BOUNDS = 2, 10, 100, 1_000, 10_000
SWATCH_WIDTH = 14  # pixels


class Colouring(NamedTuple):
    palette: list[Paint]
    compute_codes: Callable[[Longs, Ints], Bytes]
    """Takes graph states and their roots, and returns indices into `palette`."""
    legend: list[LegendEntry]
    prominent_states: tuple[Longs, ...] = ()
    """Sorted sets of states that stay visible where a pixel holds many, the most important last."""
    class_legend: Sequence[LegendEntry] = ()
    """The entries for classes, which `legend` omits."""


def _draw_swatches(paints: tuple[Paint, ...], width: float, centre: complex) -> list[Primitive]:
    step = width / len(paints)
    return [
        Rectangle(Box(centre + (index + 0.5) * step - width / 2, step, 12), 0, None, paint)
        for index, paint in enumerate(paints)
    ]


def create_swatch_entry(text: str, *paints: Paint) -> LegendEntry:
    width = max(SWATCH_WIDTH, 5 * len(paints))
    return LegendSymbol(partial(_draw_swatches, paints, width), width), text


def colour_by_state(partition: Partition, has_merges: bool) -> Colouring:
    """Colour each state's name at full strength, and the words merged into it in a pale tint."""
    blue_roots = partition.find_blue_roots()
    red, blue = Paint("red"), Paint("blue")
    palette = [GREY, PALE_GREY, blue, Paint("blue", 0.3), red, Paint("red", 0.24)]

    def compute_codes(states: Longs, roots: Ints) -> Bytes:
        codes: Bytes = (partition.names.take(roots) != states).view(np.uint8)
        codes += partition.is_blue(roots) * np.uint8(2)
        codes += partition.is_red(roots) * np.uint8(4)
        return codes

    legend = [
        create_swatch_entry("red", red),
        create_swatch_entry("blue", blue),
        create_swatch_entry("white", GREY),
    ]
    if has_merges:
        legend.append(create_swatch_entry("merged word", *palette[::-2]))
    names = (np.sort(partition.names[roots]) for roots in (partition.red_roots, blue_roots))
    return Colouring(palette, compute_codes, legend, tuple(n.astype(np.int64) for n in names))


def colour_by_label(graph: WordGraph, partition: Partition) -> Colouring:
    """Colour the sample's words at full strength, and those labelled by a merge in a pale tint."""
    accepted, rejected = get_category_colour(0), get_category_colour(1)
    palette = [PALE_GREY] * 8
    for label, colour in (Label.ACCEPTED, accepted), (Label.REJECTED, rejected):
        palette[label], palette[4 + label] = Paint(colour, 0.35), Paint(colour)

    def compute_codes(states: Longs, roots: Ints) -> Bytes:
        if partition.has_stops is None:
            is_in_sample = graph.labels.take(states) > 0
        else:
            is_in_sample = graph.stops.take(states) > 0
        return partition.get_labels(roots) + is_in_sample * np.uint8(4)

    entries = {"a trace ends here": accepted}
    if partition.has_stops is None:
        entries = {"accepted": accepted, "rejected": rejected}
    legend = [create_swatch_entry(text, Paint(colour)) for text, colour in entries.items()]
    legend.append(create_swatch_entry("by a merge", *(Paint(c, 0.35) for c in entries.values())))
    return Colouring(palette, compute_codes, [*legend, create_swatch_entry("no label", PALE_GREY)])


def colour_by_frequency(graph: WordGraph, partition: Partition) -> Colouring:
    """Colour each word by the frequency of its merged state, in steps of about a factor of 10."""
    highest = partition.frequencies.max()
    bounds = np.array([bound for bound in FREQUENCY_BOUNDS if bound <= highest] or [2], np.float32)
    alphas = np.linspace(0.14, 1, len(bounds) + 1).tolist()
    palette = [Paint(get_category_colour(0), alpha) for alpha in alphas]

    def compute_codes(states: Longs, roots: Ints) -> Bytes:
        return bounds.searchsorted(partition.frequencies.take(roots), "right").astype(np.uint8)

    texts = [f"frequency < {bounds[0]:,.0f}", *(f"≥ {bound:,.0f}" for bound in bounds)]
    return Colouring(palette, compute_codes, list(map(create_swatch_entry, texts, palette)))


def _build_class_legend(graph: WordGraph, names: Longs | Ints) -> list[LegendEntry]:
    aliases = get_aliases(graph.alphabet)
    shown_count = len(names) if len(names) <= MAX_LEGEND_CLASSES + 2 else MAX_LEGEND_CLASSES
    legend = [
        create_swatch_entry(elide_text(aliases.spell(graph.get_word(name)), 12), paint)
        for name, paint in zip(names[:shown_count].tolist(), CLASS_PAINTS, strict=False)
    ]
    if remaining_count := len(names) - shown_count:
        note = " (colours repeat)" if len(names) > len(CLASS_PAINTS) else ""
        paints = CLASS_PAINTS[shown_count : min(shown_count + 4, len(names))]
        legend.append(create_swatch_entry(f"{remaining_count:,} more{note}", *paints))
    return legend


def colour_by_class(graph: WordGraph, partition: Partition) -> Colouring:
    """Give the words of each red state one colour, which it keeps for the rest of the run."""
    codes = np.zeros(len(graph), np.uint8)
    codes[partition.red_roots] = 1 + np.arange(len(partition.red_roots)) % len(CLASS_PAINTS)
    is_finished = len(partition.find_blue_roots()) == 0
    return Colouring(
        [PALE_GREY, *CLASS_PAINTS],
        lambda _, roots: codes.take(roots),
        [] if is_finished else [create_swatch_entry("in no red state yet", PALE_GREY)],
        class_legend=_build_class_legend(graph, partition.names[partition.red_roots]),
    )


def colour_by_reference(
    graph: WordGraph, partition: Partition, classes: WordClasses, mismatch_text: str
) -> Colouring:
    """Colour each word by its class in `classes`, unless its merged state's name has another."""
    mismatch = Paint("conflict")

    def compute_codes(states: Longs, roots: Ints) -> Bytes:
        indices = classes.indices.take(states)
        is_consistent = indices == classes.indices.take(partition.names.take(roots))
        codes: Bytes = ((1 + indices % len(CLASS_PAINTS)) * is_consistent).astype(np.uint8)
        return codes

    return Colouring(
        [mismatch, *CLASS_PAINTS],
        compute_codes,
        [create_swatch_entry(mismatch_text, mismatch)],
        class_legend=_build_class_legend(graph, classes.representatives),
    )


def create_colouring(
    mode: ColourMode,
    graph: WordGraph,
    partition: Partition,
    classes: WordClasses | None,
    has_merges: bool,
) -> Colouring:
    """Return the colouring `mode`. "target" and "search" require `classes`."""
    if mode == "state":
        return colour_by_state(partition, has_merges)
    if mode in ("target", "search"):
        if classes is None:
            raise ValueError(f"`classes` is required for `mode` {mode!r}")
        text = "wrongly merged" if mode == "target" else "merged otherwise by this run"
        return colour_by_reference(graph, partition, classes, text)
    functions = {
        "label": colour_by_label,
        "frequency": colour_by_frequency,
        "class": colour_by_class,
    }
    return functions[mode](graph, partition)
