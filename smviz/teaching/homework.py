"""Worksheets: distinct samples of one language, of similar difficulty to learn by hand."""

from collections import Counter
from random import Random
from typing import NamedTuple, Unpack

from smviz.algebra.language import Language, to_automaton
from smviz.core.construction import build_graph
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Sample
from smviz.core.sentence import format_count
from smviz.core.word_graph import STRUCTURE_NAMES, Method, WordGraph
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.settings import (
    HEURISTICS,
    STANDARD_HEURISTICS,
    Settings,
    SettingsKeywords,
    combine_settings,
)
from smviz.teaching.samples import TeachingSampleGenerator

MAX_WORKSHEETS = 100
MAX_WORKSHEET_EDGES = 40
"""The limit on the target's right edges. A run has about one step per edge."""
MAX_WORKSHEET_STATES = 50
"""The limit on the states of a worksheet's graph."""
WORK_PER_WORKSHEET = 500
"""The generator's work per worksheet beyond which no further candidate samples are drawn."""
MAX_DIFFICULTY_RANGE = 18
"""Between the easiest and the hardest sheet. Above it, the work limit is doubled."""
DRAWS_PER_WORKSHEET, MAX_FAILED_DRAWS = 4, 60
"""The candidate samples per worksheet, and the limit on consecutive unusable draws."""


class Worksheet(NamedTuple):
    """One exercise and its answer.

    Attributes
    ----------
    graph
        The graph of the exercise's sample.
    settings
        The settings of the expected run.
    answer
        Each step's blue state and red state. The red state is None for a promotion.
    """

    graph: WordGraph
    settings: Settings
    answer: tuple[tuple[str, str | None], ...]

    @property
    def difficulty(self) -> int:
        """The estimated effort, in which one step counts as four graph states."""
        return 4 * len(self.answer) + len(self.graph)


def _solve_worksheet(graph: WordGraph, settings: Settings) -> Worksheet:
    learner = Learner(graph, settings, compiled=False).run()
    steps = map(learner.step, range(1, learner.position + 1))
    answer = ((graph.spell(s.blue), None if s.red is None else graph.spell(s.red)) for s in steps)
    return Worksheet(graph, learner.settings, tuple(answer))


def _select_similar_worksheets(pool: list[Worksheet], count: int) -> list[Worksheet]:
    """Return `count` worksheets from a narrow difficulty range, preferring distinct answers."""
    difficulties = sorted(worksheet.difficulty for worksheet in pool)
    range_size = min((len(pool) + count) // 2, count + count // 2)
    low, high = min(
        zip(difficulties, difficulties[range_size - 1 :], strict=False),
        key=lambda bounds: bounds[1] - bounds[0],
    )
    answer_counts: Counter[object] = Counter()

    def count_occurrence(worksheet: Worksheet) -> int:
        answer_counts[worksheet.answer] += 1
        return answer_counts[worksheet.answer]

    return sorted(
        (worksheet for worksheet in pool if low <= worksheet.difficulty <= high),
        key=count_occurrence,
    )[:count]


def _create_own_worksheet(
    sample: Sample, count: int, method: Method, settings: Settings
) -> Worksheet:
    if count != 1:
        raise InputError(f"a sample gives one worksheet, so the number must be 1, got {count}")
    sample.require_consistent()
    if not sample.has_rejected:
        raise InputError("a worksheet needs a rejected trace: without one, every merge is legal")
    if len(sample) > MAX_WORKSHEET_STATES or sample.lengths.max() >= MAX_WORKSHEET_STATES:
        raise TooLargeError(
            f"a worksheet has at most {MAX_WORKSHEET_STATES} traces, and its graph at most "
            f"{MAX_WORKSHEET_STATES} states; choose a smaller sample"
        )
    # The answer key cites the lines of the sheet's own trace file.
    traces = (sample.get_trace(index)._replace(line=0) for index in range(len(sample)))
    graph = build_graph(Sample.from_traces(traces), method)
    if len(graph) > MAX_WORKSHEET_STATES:
        raise TooLargeError(
            f"the {STRUCTURE_NAMES[method].lower()} has {len(graph):,} states, and a worksheet's "
            f"has at most {MAX_WORKSHEET_STATES}; choose a smaller sample"
        )
    return _solve_worksheet(graph, settings)


def worksheets(
    target: Language | Sample,
    count: int,
    seed: int = 0,
    method: Method = "interfix",
    settings: Settings | None = None,
    **keywords: Unpack[SettingsKeywords],
) -> list[Worksheet]:
    """Draw distinct teaching samples of similar difficulty, each with its answer.

    Parameters
    ----------
    target
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
        A `Sample` is used as it is, and gives one worksheet.
    count
        The number of worksheets, from 1 to 100, or 1 for a `Sample`.
    seed
        Determines the draw.
    method
        "interfix" or "prefix".
    settings, **keywords
        Either a `Settings`, or `heuristic`, `check`, `order` and `alergia`, as in `learn`.

    Returns
    -------
    list of Worksheet

    Raises
    ------
    InputError
        If `target` is trivial or past the limits, or has fewer than `count` small samples.
    TypeError
        If `target` is neither a language nor a sample, or the settings are given in both forms.
    """
    if not 1 <= count <= MAX_WORKSHEETS:
        raise InputError(
            f"the number of worksheets must be from 1 to {MAX_WORKSHEETS}, got {count}"
        )
    settings = combine_settings(settings, **keywords)
    if settings.heuristic in STANDARD_HEURISTICS or settings.format_parameters():
        raise InputError(
            f"a worksheet can state only the heuristics {', '.join(HEURISTICS)}, without parameters"
        )
    if isinstance(target, Sample):
        return [_create_own_worksheet(target, count, method, settings)]
    dfa = to_automaton(target, "target").minimize()
    if len(dfa) == 1:
        raise InputError("this language has all words or none, so there is nothing to tell apart")
    advice = "choose a smaller language"
    if method == "interfix":
        advice += " or the prefix tree"
    generator = TeachingSampleGenerator(dfa, [method], settings)
    if generator.size * len(dfa.alphabet) > MAX_WORKSHEET_EDGES:
        raise TooLargeError(
            f"{generator.size:,} states over {len(dfa.alphabet):,} letters are too many to "
            f"learn by hand (the limit is {MAX_WORKSHEET_EDGES} for their product); {advice}"
        )
    random = Random(seed)
    extra_length = 1.0
    failed_draws = oversized_count = 0
    pool: dict[bytes, Worksheet] = {}
    while len(pool) < DRAWS_PER_WORKSHEET * count + 8 and failed_draws < MAX_FAILED_DRAWS:
        sample = generator.draw_small_graph_sample(random, int(extra_length), MAX_WORKSHEET_STATES)
        graph = build_graph(sample, method)
        key = sample.offsets.tobytes() + sample.letters.tobytes()
        oversized_count += len(graph) > MAX_WORKSHEET_STATES
        if key in pool:  # few unused short samples remain
            extra_length += 0.2
        if key in pool or len(graph) > MAX_WORKSHEET_STATES:
            failed_draws += 1
        else:
            pool[key] = _solve_worksheet(graph, settings)
            failed_draws = 0
        spent_fraction = generator.work / (WORK_PER_WORKSHEET * (count + 2))
        if len(pool) >= count and spent_fraction > 1:
            selected = _select_similar_worksheets(list(pool.values()), count)
            difficulties = [sheet.difficulty for sheet in selected]
            if max(difficulties) - min(difficulties) <= MAX_DIFFICULTY_RANGE or spent_fraction > 2:
                return selected
        if oversized_count >= 12 + 3 * len(pool):
            break
    if len(pool) < count:
        raise TooLargeError(
            f"the search found {format_count(len(pool), 'sample')} "
            f"with at most {MAX_WORKSHEET_STATES} states; "
            + (
                advice
                if oversized_count > len(pool)
                else "ask for fewer, or choose a richer language"
            )
        )
    return _select_similar_worksheets(list(pool.values()), count)
